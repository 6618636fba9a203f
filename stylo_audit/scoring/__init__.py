"""Scores commits against a trusted history, and turns the scores into signals with reasons."""
