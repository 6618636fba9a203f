"""Each rule gives signals, and changes no verdict. Also here: which settings count."""
