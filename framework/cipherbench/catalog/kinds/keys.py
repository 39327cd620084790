"""The manifest keys, and the checks of them, that several kinds have in common."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from cipherbench import limits
from cipherbench.errors import CipherbenchError
from cipherbench.model.arithmetic import evaluate
from cipherbench.model.variant import Variant
from cipherbench.schema import Strict

#: The size of a key, a nonce, a tag or a digest.
Bits = Annotated[int, Field(gt=0, le=limits.KEY_BITS, multiple_of=8)]
BitsOrNone = Annotated[int, Field(ge=0, le=limits.KEY_BITS, multiple_of=8)]


def checked_size(variant: Variant, keys: Strict, key: str, allowed: range) -> str:
    """Returns a key's size expression, or raises CipherbenchError if its value is not allowed.

    The expression is evaluated with the parameters at their defaults, minima and maxima.
    """
    expression = str(getattr(keys, key) or 0)
    for end in ("default", "minimum", "maximum"):
        params = {name: getattr(parameter, end) for name, parameter in variant.params.items()}
        try:
            size = evaluate(expression, params)
        except ValueError:
            size = -1
        if size not in allowed:
            what = "a number" if allowed.step == 1 else f"a multiple of {allowed.step}"
            raise CipherbenchError(
                f"{variant.manifest}: '{key}' is {getattr(keys, key)!r}: it should be {what} from "
                f"{allowed[0]} to {allowed[-1]:,}, or arithmetic over the variant's params."
            )
    return expression
