"""Checks what a repository takes from other repositories, and what an upgrade of that brings."""
