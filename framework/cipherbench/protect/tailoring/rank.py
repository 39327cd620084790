"""Measures what an attacker must guess by rank, for random inputs or for chosen ones.

To predict a bit up to a constant, the attacker needs the XOR of key bits at each input of each gate
that leads to it. The rank of those XORs is the size of the guess.

With chosen inputs, a gate whose inputs stay the same gives only a constant. That merges with the
key at the next gate that does vary, so only the gates that vary count. The fewest vary when one bit
does: a bit of the block, or one of the XORs of its bits that the first gates read.
"""

from __future__ import annotations

import ctypes
import functools
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherbench.build.native import build_native
from cipherbench.model.attacker import Inputs
from cipherbench.protect.tailoring.cipher import UnrolledCipher
from cipherbench.protect.tailoring.circuit import Node
from cipherbench.protect.tailoring.forms import PRODUCT, Form, Forms
from cipherbench.protect.tailoring.span import Span, members

#: The numbers of variables that are tried in turn, until the forms reach far enough.
CAPACITIES = (3072, 6144, 12288)
_SPARE_BITS = 32  # key parts are hashed to vectors this much longer than any rank that matters


@dataclass(frozen=True)
class Ranks:
    forms: Forms
    least: Mapping[Form, int]
    most: int  # ranks are counted no higher

    def of(self, direction: str, node: Node, bit: int) -> int:
        form = self.forms.bits[direction].get(node, {}).get(bit)
        return self.most if form is None else self.least[form]


@functools.lru_cache(maxsize=4)
def ranks_from(cipher: UnrolledCipher, known: str, inputs: Inputs, most: int) -> Ranks | None:
    """Returns the ranks for an attacker who has the input of the direction `known`.

    Returns None if the forms cannot be followed to where every bit has the rank `most`.
    """
    sizes = cipher.build.cipher
    for capacity in CAPACITIES:
        if capacity < 16 * (sizes.bytes_of("key") + sizes.bytes_of("block")):
            continue
        forms = Forms(cipher, known, capacity)
        if forms.frontier is None:
            continue
        least, may_rest = _find_ranks(forms, inputs, most)
        varying = (form for form in forms.frontier if form & (forms.of_block | forms.of_gates))
        if all(least[form] == most and form not in may_rest for form in varying):
            return Ranks(forms, least, most)
    return None


def _differences(forms: Forms) -> list[Form]:
    """Returns the changes of the block that flip one bit, or one input of the first gates."""
    single = [1 << bit for bit in members(forms.of_block)]
    read = (form & forms.of_block for gate in forms.gates.values() for form in gate.inputs)
    span = Span()
    basis = [form for form in (*read, *single) if span.add(form)]
    # Each bit is labelled with itself, and placed by the members of the basis that it flips.
    width = forms.of_block.bit_length()
    flips = (sum(1 << n for n, form in enumerate(basis) if form & bit) for bit in single)
    inverse = Span((each << width | bit for each, bit in zip(flips, single, strict=True)), width)
    dual = (inverse.reduced(1 << width + n) for n in range(len(basis)))
    return list(dict.fromkeys([*single, *dual]))


def _varying(forms: Forms, listed: Sequence[Form], inputs: Inputs) -> NDArray[np.bool_]:
    """Returns, for each way to vary the block, whether each form's part of the block varies."""
    if inputs == Inputs.random:
        return np.array([[bool(form & forms.of_block) for form in listed]])
    words = forms.of_block.bit_length() // 64 + 1
    differences, parts = (
        np.unpackbits(_rows(each, words).view(np.uint8), axis=1).astype(np.float32)
        for each in (_differences(forms), (form & forms.of_block for form in listed))
    )
    return np.asarray(differences @ parts.T % 2, bool)


def _rows(vectors: Iterable[int], words: int) -> NDArray[np.uint64]:
    data = b"".join(vector.to_bytes(8 * words, "little") for vector in vectors)
    return np.frombuffer(data, np.uint64).reshape(-1, words)


class _Problem(ctypes.Structure):
    _fields_ = (("arrays", ctypes.c_void_p * 8), ("sizes", ctypes.c_uint32 * 7))


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(build_native([Path(__file__).with_suffix(".c")], ["-O3"])))
    library.find_ranks.restype = ctypes.c_bool
    return library


def _find_ranks(forms: Forms, inputs: Inputs, most: int) -> tuple[dict[Form, int], set[Form]]:
    """Returns each form's least rank, and the forms that stay still under some choice."""
    numbers: dict[Form, int] = {}
    gates, read = [], list[int]()
    for variable, gate in forms.gates.items():
        if forms.of_gates >> variable & 1:
            gates.append((variable, len(read), len(gate.inputs), gate.table == PRODUCT))
            read += (numbers.setdefault(form, len(numbers)) for form in gate.inputs)
    words = (word for nodes in forms.bits.values() for word in nodes.values())
    listed = list(dict.fromkeys([*numbers, *(form for word in words for form in word.values())]))
    parts = {0: -1}
    for form in numbers:
        parts.setdefault(form & forms.of_key, len(parts) - 1)
    key_words, variable_words = (most + _SPARE_BITS) // 64 + 1, forms.count // 64 + 1
    draw = random.Random(0)
    hashes = {variable: draw.getrandbits(64 * key_words) for variable in members(forms.of_key)}
    keys = (functools.reduce(int.__xor__, map(hashes.__getitem__, members(p))) for p in parts if p)
    varies = _varying(forms, listed, inputs)
    least, may_rest = np.full(len(listed), most, np.uint32), np.zeros(len(listed), bool)
    arrays: tuple[NDArray[Any], ...] = (
        _rows((form & forms.of_gates for form in listed), variable_words),
        np.array([parts[form & forms.of_key] for form in numbers], np.int32),
        _rows(keys, key_words),
        *(np.array(each, np.uint32) for each in (gates, read)),
        *(varies, least, may_rest),
    )
    sizes = (len(listed), len(gates), len(parts), len(varies), variable_words, key_words, most)
    problem = _Problem(tuple(array.ctypes.data for array in arrays), sizes)
    if not _library().find_ranks(ctypes.byref(problem)):
        raise MemoryError
    resting = {form for form, rests in zip(listed, may_rest.tolist(), strict=True) if rests}
    return dict(zip(listed, least.tolist(), strict=True)), resting
