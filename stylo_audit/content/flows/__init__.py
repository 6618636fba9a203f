"""Follows values through code and shell commands, without running anything.

A reader walks a syntax tree and works out a `Value` for each expression: as much of its text as
is known, and where it comes from. Readers of all languages share one `Machine`, which notes a
deed when a value is run, sent or saved. Conditions are ignored, so every branch counts.
"""
