"""The functions that the package offers at its top level."""
