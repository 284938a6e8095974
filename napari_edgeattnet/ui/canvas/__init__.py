"""What is drawn on the Sun, and what the mouse does there."""
