"""From signals to a verdict. Nothing here reads git or the disk."""
