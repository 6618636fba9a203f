"""Tables 3 to 6 of Gurioli, Gabbrielli and Zacchiroli, PeerJ Comput. Sci. 10:e2429 (CC BY 4.0)."""

AUTHORS = (5, 10, 20, 104)
NEAREST = {
    "test": {
        "soft-attention": ((67.2, 8.9), (61.8, 3.3), (49.6, 6.0), (35.2, 0.1)),
        "self-attention": ((69.1, 10.3), (52.0, 6.7), (43.4, 6.0), (31.6, 0.1)),
        "infonce": ((62.0, 7.8), (61.6, 6.0), (51.0, 6.7), (35.5, 0.1)),
    },
    "unseen": {
        "soft-attention": ((65.6, 5.6), (54.5, 4.6), (46.4, 2.9), (31.6, 0.1)),
        "self-attention": ((71.4, 8.4), (59.1, 6.9), (45.8, 4.9), (36.9, 0.1)),
        "infonce": ((51.4, 5.2), (44.2, 1.8), (34.2, 1.3), (22.9, 0.1)),
    },
}
"""Per cent, and its standard deviation, for each number of authors."""
HEAD = {"soft-attention": 42.5, "self-attention": 44.8}
COST = {"soft-attention": (18e6, 245.1, 76 * 3600), "self-attention": (114e6, 1526.4, 295 * 3600)}
"""Parameters, seconds for an epoch and seconds to converge, on an NVIDIA A100."""
