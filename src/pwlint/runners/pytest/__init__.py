"""Starts a Python file as pytest would, with pytest-playwright and xdist."""
