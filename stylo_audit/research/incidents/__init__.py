"""Real impersonation commits, re-created as inert ones on other histories."""
