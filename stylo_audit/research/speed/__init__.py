"""Times the commands against baselines, side by side in one run."""
