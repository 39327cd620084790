"""Simulated power analysis. docs/power.md describes the models, the tests and the attack."""
