"""The audit of one repository with all its refs: which commits to judge, and what refs did."""
