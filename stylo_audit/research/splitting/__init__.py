"""Training and measuring the splitter of run-together identifiers."""
