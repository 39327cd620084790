"""`cipherbench build`."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.model.failure import CellFailure

if TYPE_CHECKING:
    from cipherbench.model.record import Record


def command(
    variants: options.RequiredVariants,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder. Several cells each get one in it.")
    ],
    platforms: options.Platforms = None,
    scenarios: options.Scenarios = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    lengths: options.Lengths = None,
    ad_lengths: options.AdLengths = None,
    boards: options.Boards = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Leave a cell's image, link map, disassembly and compiler warnings. The image is not run."""
    from cipherbench.cli.printing import exit_for, label
    from cipherbench.cli.request import request_from
    from cipherbench.experiments.artefacts import WARNINGS, artefacts
    from cipherbench.experiments.provenance import blank_record
    from cipherbench.experiments.run_cell import run_cell
    from cipherbench.outfile import new_folder, write_files
    from cipherbench.sweep.plan import Plan
    from cipherbench.targets.sites.choose import choose_site

    request = request_from(
        variants, platforms, scenarios, flags, compilers, params, settings, lengths, ad_lengths
    )
    site = choose_site(boards, None, platforms, elsewhere=True)
    cells = list(Plan(request, site))
    records = [blank_record(cell, site) for cell in cells]
    statuses: Counter[str] = Counter()
    written, reason = [], None
    with new_folder(out) as folder:
        for cell, record, name in zip(cells, records, _folder_names(records), strict=True):
            try:
                files, _ = run_cell(cell, site, artefacts)
            except CellFailure as failure:
                statuses[failure.status] += 1
                reason = failure.reason
                print(f"{label(record)}: {failure.status}\n    {reason}", file=sys.stderr)
                continue
            statuses["ok"] += 1
            write_files({folder / name / file: data for file, data in files.items()})
            written += [out / name / file for file in files]
            if files[WARNINGS]:
                print(f"The compiler warned: see {out / name / WARNINGS}", file=sys.stderr)
        if not written:
            raise exit_for(statuses, reason)
    for path in written:
        print(json.dumps({"file": str(path)}) if output == Format.json else path)
    raise exit_for(statuses, reason)


def _folder_names(records: list[Record]) -> list[str]:
    """Names each cell by what sets it apart from the others. A single cell needs no name."""
    from cipherbench.cli.printing import lengths_of

    facts = [
        {
            **{key: str(value) for key, value in record.cell.items() if isinstance(value, str)},
            **{key: f"{key}={value}" for key, value in (record.params | record.settings).items()},
            **{word.partition("=")[0]: word[2:] for word in lengths_of(record)},
        }
        for record in records
    ]
    words = [""] * len(facts)
    for key in dict.fromkeys(key for each in facts for key in each):
        values = [each.get(key, "") for each in facts]
        if len(set(zip(words, values, strict=True))) > len(set(words)):
            words = [
                f"{text}_{value}".strip("_") for text, value in zip(words, values, strict=True)
            ]
    names = [re.sub(r"[^\w.=+-]+", "-", text).strip("-.")[:200] for text in words]
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        seen[name.lower()] += 1
        if seen[name.lower()] > 1:
            names[position] = f"{name}~{seen[name.lower()]}"
    return names
