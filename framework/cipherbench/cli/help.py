"""Words each command's `--help` for someone who knows no Python, and ends it with examples."""

from __future__ import annotations

import re
from typing import Any

from typer.core import TyperCommand

from cipherbench.resources import manual_page

#: For each command: its page of the manual, and examples of what follows its name.
EXAMPLES = {
    "run": (
        "cli",
        "aes-128/ttable speck-64-128 -p cortex-m4",
        "./my-folder -p cortex-m0plus -p cortex-m3 --flags=-O2 --flags=-Os",
        "ascon-aead128 --bytes 16,64,1024 --out ascon.jsonl",
    ),
    "check": ("known-answers", "aes-128", "ascon-aead128/ref --vectors LWC_AEAD_KAT_128_128.txt"),
    "profile": ("profiling", "aes-128/ttable -p cortex-m4 -s ctr", "./my-folder --listing"),
    "build": ("tuning", "aes-128/ttable -p cortex-m4 -s ctr --out build"),
    "tune": ("tuning", "speck-64-128/ref -p cortex-m4 -s ctr", "./my-folder --goal rom"),
    "new": ("adding-a-variant", "aes-128/mine --from aes-128/ref", "my-cipher/ref --kind aead"),
    "list": ("cli", "", "variants aes-128", "platforms"),
    "doctor": ("cli", "", "-p atmega128"),
    "calibrate": ("probes", "--board my-board"),
    "table": (
        "reports",
        "",
        "-s ctr --published --out table.tex",
        "--name aes-128/mine='This work' --no-notes --out table.tex",
    ),
    "fom": ("reports", "", "-s ctr --ranking small --out ranking.tex"),
    "plot": ("reports", "-s ctr --published --out speed-size.pdf", "--kind length"),
    "report": ("reports", "", "results/runs --title 'My ciphers' --out report.html"),
    "compare": ("reports", "old.jsonl new.jsonl --fail-over 1", "--published"),
    "analyze": ("tailored-masking", "aes-128/ref"),
    "protect": ("tailored-masking", "simon-128-128/ref --order 1 --out masked"),
    "leak timing": ("leakage", "aes-128/ttable -p cortex-m4", "./my-folder --flags=-Os"),
    "leak static": ("leakage", "aes-128/ttable"),
    "leak dudect": ("leakage", "aes-128/ttable"),
    "leak power": ("power", "fantomas/masked1_armv7m -p cortex-m4"),
    "leak cpa": ("power", "aes-128/ttable -p cortex-m4"),
}

_PLAIN_WORDS = (
    (r" <(list\[\w+\]|str)>", ""),
    (r"<([\w|-]+)>", r"\1"),
    (r"([\d.]+)<=x<=([\d.]+)", r"\1 to \2"),
    (r"x>=([\d.]+)", r"at least \1"),
)


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, kind in (("Arguments", "argument"), ("Options", "option")):
            params = (each for each in self.get_params(ctx) if each.param_type_name == kind)
            records = filter(None, (param.get_help_record(ctx) for param in params))
            if lines := [(_plain(name), _plain(text)) for name, text in records]:
                with formatter.section(title):
                    formatter.write_dl(lines)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        name = ctx.command_path.partition(" ")[2]
        page, *examples = EXAMPLES[name]
        with formatter.section("Examples"):
            for example in examples:
                formatter.write(f"  cipherbench {name} {example}".rstrip() + "\n")
        formatter.write(f"\nMore: {manual_page(page)}\n")


def _plain(text: str) -> str:
    for pattern, words in _PLAIN_WORDS:
        text = re.sub(pattern, words, text)
    return text
