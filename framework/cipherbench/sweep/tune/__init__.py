"""Searches for the compiler, flags and parameters that suit one cell best."""
