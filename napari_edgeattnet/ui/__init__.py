"""The window: its state and commands, which know no Qt, and the canvas and docks that draw them."""
