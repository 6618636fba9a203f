"""What the content view looks for, as tables. Each row has a test in tests/content."""
