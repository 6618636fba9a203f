"""Views: each turns a commit into bags of features, or into habits that can be counted."""
