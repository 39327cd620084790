"""Writes the C file of a masked variant, and counts the randomness that it draws."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cipherbench.protect.masking.lower import Gadget, Step, Value
from cipherbench.protect.masking.steps import Sizes, StepText, type_bits, write_steps

_UNALIGNED_KEY = """\
CB_INLINE word unaligned_key(const uint8_t *k, unsigned size)
{
    word value = 0;

    while (size--)
        value = value << 8 | cb_round_key8(k + size);
    return value;
}
"""
_KEY_SCHEDULE = """\
void plain_{name}_key(void *round_keys, const uint8_t *key);

void cb_masked_{name}_key(void *round_keys, const uint8_t *key_shares, const uint32_t *random)
{{
    _Alignas(8) uint8_t key[CB_KEY_BYTES];

    (void)random;
    for (unsigned at = 0; at < CB_KEY_BYTES; at++) {{
        key[at] = 0;
        for (unsigned i = 0; i < CB_SHARES; i++)
            key[at] ^= key_shares[CB_KEY_BYTES * i + at];
    }}
    plain_{name}_key(round_keys, key);
}}
"""


@dataclass(frozen=True)
class Program:
    text: str
    random_bytes: Mapping[str, int]  # by direction
    gadgets: Mapping[str, Counter[str]]
    has_tables: bool


def write_program(directions: Mapping[str, Sequence[Step]], shares: int) -> Program:
    values = {name: [v for s in steps for v in s.values] for name, steps in directions.items()}
    every = [value for each in values.values() for value in each]
    lookups = [value for value in every if value.op is Gadget.masked_lookup]
    sizes = Sizes(
        word_bits=max([32, *(type_bits(value.live) for value in every)]),
        entry_bits=max([8, *(type_bits(value.live) for value in lookups)]),
    )
    texts = {name: list(write_steps(steps, sizes)) for name, steps in directions.items()}
    functions = _Functions([text for each in texts.values() for text in each], sizes)
    parts = [
        _preamble(sizes, max((len(value.table) for value in lookups), default=0)),
        *([_UNALIGNED_KEY] if any("unaligned_key" in text for text in functions.names) else []),
        *(_array(f"uint{bits}_t {name}[]", table) for (table, bits), name in sizes.tables.items()),
        *functions.definitions(),
    ]
    for name, steps in texts.items():
        parts += [_KEY_SCHEDULE.format(name=name), _entry_point(name, steps, functions)]
    return Program(
        "\n".join(parts),
        {name: sum(_drawn(v, shares, sizes) for v in each) for name, each in values.items()},
        {
            name: Counter(value.op.value for value in each if isinstance(value.op, Gadget))
            for name, each in values.items()
        },
        bool(sizes.tables),
    )


def _drawn(value: Value, shares: int, sizes: Sizes) -> int:
    """Returns the number of random bytes that gadgets.h uses to compute the value."""
    word_bytes = sizes.word_bits // 8
    pairs = shares * (shares - 1) // 2 * word_bytes
    match value.op:
        case Gadget.share:
            return (shares - 1) * word_bytes
        case Gadget.refresh | Gadget.masked_and:
            return pairs
        case Gadget.masked_add:
            doublings = max(value.live.bit_length() - 2, 0).bit_length()
            return 2 * pairs * max(2 * doublings, 1)
        case Gadget.masked_lookup:
            rows = len(value.table) * sizes.entry_bits // 8 * (shares - 1) ** 2
            return -(-rows // 4) * 4 + pairs
    return 0


def _preamble(sizes: Sizes, table_entries: int) -> str:
    tables = (
        f"typedef uint{sizes.entry_bits}_t entry;\n"
        f"#define read_entry cb_flash{sizes.entry_bits}\n"
        f"#define TABLE_ENTRIES {table_entries}\n"
    )
    return (
        "#include <cipherbench/masked.h>\n\n"
        f"typedef uint{sizes.word_bits}_t word;\n{tables if table_entries else ''}\n"
        "/* What one step leaves for the next. */\n"
        "struct state {\n"
        "    const uint32_t *random;\n"
        "    uint8_t *block;\n"
        f"    word shared[{sizes.shared_slots}][CB_SHARES];\n"
        f"    word plain[{sizes.plain_slots}];\n"
        "};\n\n"
        '#include "gadgets.h"\n'
    )


def _array(declaration: str, numbers: Iterable[int]) -> str:
    listed = ", ".join(f"{number:#x}" for number in numbers)
    rows = textwrap.fill(listed, 100, initial_indent="    ", subsequent_indent="    ")
    return f"static const {declaration} CB_FLASH = {{\n{rows}\n}};\n"


class _Functions:
    """One C function for each distinct step text, with a table for the constants that vary."""

    def __init__(self, steps: Sequence[StepText], sizes: Sizes) -> None:
        self._word_bits = sizes.word_bits
        self._uses: dict[str, list[StepText]] = {}
        for step in steps:
            self._uses.setdefault(step.text, []).append(step)
        self.names = {text: f"step{at}" for at, text in enumerate(self._uses, 1)}
        self._varying = {
            text: [
                at
                for at, column in enumerate(zip(*(use.constants for use in uses), strict=True))
                if len(set(column)) > 1
            ]
            for text, uses in self._uses.items()
        }

    def definitions(self) -> Iterator[str]:
        for text, uses in self._uses.items():
            name, varying = self.names[text], self._varying[text]
            parameters = ["struct state *s"]
            if _reads_key(text):
                parameters.append("const uint8_t *k")
            if varying:
                parameters.append("const word *c")
                table = (use.constants[at] for use in uses for at in varying)
                yield _array(f"word {name}_constants[]", table)
            placeholders = [f"{constant:#x}" for constant in uses[0].constants]
            for column, at in enumerate(varying):
                placeholders[at] = f"cb_flash{self._word_bits}(&c[{column}])"
            about = f"{'Masked' if uses[0].masked else 'Plain'}. {uses[0].lines}".strip()
            body = text.format(*placeholders)
            body += "" if re.search(r"\bs\b", body) else "    (void)s;\n"
            if uses[0].is_round:
                body = f"    CB_WINDOW_OPEN(round);\n{body}    CB_WINDOW_CLOSE(round);\n"
            yield f"/* {about} */\nSTEP {name}({', '.join(parameters)})\n{{\n{body}}}\n"

    def calls(self, steps: Sequence[StepText]) -> Iterator[str]:
        """Yields the C that calls consecutive steps of the same text.

        The calls become a loop if their offsets in the round keys are evenly spaced.
        """
        first, last = steps[0], steps[-1]
        stride = (last.key_offset - first.key_offset) // max(len(steps) - 1, 1)
        if any(b.key_offset - a.key_offset != stride for a, b in itertools.pairwise(steps)):
            for step in steps:
                yield from self.calls([step])
            return
        name, width = self.names[first.text], len(self._varying[first.text])
        row = next(at for at, use in enumerate(self._uses[first.text]) if use is first)
        looped = len(steps) > 1
        arguments = ["&s"]
        if _reads_key(first.text):
            moving = f" {'+' if stride >= 0 else '-'} {abs(stride)} * n"
            arguments.append(f"k + {first.key_offset}{moving if looped else ''}")
        if width:
            moving = f" + {width} * n"
            arguments.append(f"{name}_constants + {row * width}{moving if looped else ''}")
        if looped:
            yield f"for (unsigned n = 0; n < {len(steps)}; n++)"
        yield f"{'    ' if looped else ''}{name}({', '.join(arguments)});"


def _reads_key(text: str) -> bool:
    return re.search(r"\(k \+", text) is not None


def _entry_point(name: str, steps: Sequence[StepText], functions: _Functions) -> str:
    lines = []
    for masked, stretch in itertools.groupby(steps, lambda step: step.masked):
        alike = itertools.groupby(stretch, lambda step: step.text)
        calls = [call for _, group in alike for call in functions.calls(list(group))]
        lines += (
            ["CB_WINDOW_OPEN(masked);", *calls, "CB_WINDOW_CLOSE(masked);"] if masked else calls
        )
    return (
        f"void cb_masked_{name}(uint8_t *block_shares, const void *round_keys, "
        "const uint32_t *random)\n{\n"
        "    const uint8_t *const k __attribute__((unused)) = round_keys;\n"
        "    struct state s;\n\n"
        "    s.random = random;\n"
        "    s.block = block_shares;\n" + "".join(f"    {line}\n" for line in lines) + "}\n"
    )
