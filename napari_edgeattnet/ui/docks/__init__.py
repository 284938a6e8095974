"""The docks, their tabs, and the windows that they open."""
