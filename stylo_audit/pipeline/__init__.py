"""The one way to a verdict. A command only chooses commits, and what each is compared with."""
