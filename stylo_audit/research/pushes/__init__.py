"""Measures the rule on pushers, with records that are simulated from real histories."""
