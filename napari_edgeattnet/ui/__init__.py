"""Layers, mouse tools and docks: the only place with napari or Qt."""
