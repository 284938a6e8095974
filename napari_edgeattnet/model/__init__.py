"""Networks, weights, proposing, tracing and training: the only place with torch."""
