"""From profiles and a commit to a calibrated verdict with reasons."""
