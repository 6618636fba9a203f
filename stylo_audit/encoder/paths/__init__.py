"""The path-context encoders of Gurioli, Gabbrielli and Zacchiroli (2024). They need torch."""
