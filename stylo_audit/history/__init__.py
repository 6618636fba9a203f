"""Reads git: commits, changes, ranges and identities."""
