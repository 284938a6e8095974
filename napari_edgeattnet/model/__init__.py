"""Networks, weights, proposing, tracing and batches of frames."""
