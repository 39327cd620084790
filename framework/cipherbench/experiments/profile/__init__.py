"""Attributes a cell's cycles on a simulated core to functions, lines and instructions."""
