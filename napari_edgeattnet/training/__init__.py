"""Recipes, crops, training runs and the paper's experiment."""
