"""What each clock counts. It does not import pandas."""

INSTEAD_OF_CYCLES = {"instructions": "instructions", "timer": "nanoseconds"}
#: The clocks whose figures are medians of samples, and so vary from run to run.
SAMPLED_CLOCKS = ("tsc", "timer")


def time_unit(clock: str) -> str:
    """Returns `cycles`, `instructions` or `nanoseconds`, which is also the field of a phase."""
    return INSTEAD_OF_CYCLES.get(clock, "cycles")
