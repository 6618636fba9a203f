"""Decides what to check, and against which history, for git hooks and GitHub events."""
