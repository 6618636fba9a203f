"""Zero-shot code stylometry: the data set, the networks, their training and the benchmark."""
