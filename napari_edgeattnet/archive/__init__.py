"""Fetching frames from GONG's archive: the only place that uses the network."""
