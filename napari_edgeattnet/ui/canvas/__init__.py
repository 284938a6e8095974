"""What is in napari's canvas: our layers, the lines over them, and the toolbar."""
