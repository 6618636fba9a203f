"""Data sets, training and benchmarks. The rest of the package never imports this."""
