"""The incremental cache of what each commit looks like."""
