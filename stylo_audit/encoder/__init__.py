"""Turns code into features and vectors. Nothing here needs torch."""
