"""Fits and measures the model that gives verdicts."""
