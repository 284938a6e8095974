"""Everything a person can ask for. `table` lists it all, with its keys and menus."""
