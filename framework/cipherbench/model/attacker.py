"""What an attacker is assumed to be able to do with a cipher's inputs."""

from __future__ import annotations

from enum import StrEnum


class Inputs(StrEnum):
    chosen = "chosen"
    random = "random"

    @property
    def assumption(self) -> str:
        """A sentence for the user."""
        if self is Inputs.chosen:
            return "Assumed: the attacker chooses the inputs, which covers counters too."
        return (
            "Assumed: random inputs, as in the paper. This gives up protection against chosen "
            "inputs and counters, as in CTR mode."
        )
