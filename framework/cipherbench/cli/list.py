"""`cipherbench list`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from enum import StrEnum
from fnmatch import fnmatch
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.errors import unknown

if TYPE_CHECKING:
    from cipherbench.catalog.catalog import Catalog


class Listed(StrEnum):
    variants = "variants"
    ciphers = "ciphers"
    scenarios = "scenarios"
    platforms = "platforms"


def command(
    kind: Annotated[Listed | None, typer.Argument(help="Default: the names of all four.")] = None,
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME", help="Only these, or these ciphers' variants; a glob will do."
        ),
    ] = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Show the variants, ciphers, scenarios and platforms that exist."""
    from cipherbench.catalog.catalog import Catalog
    from cipherbench.cli.listing import print_rows

    catalog = Catalog()
    if kind is None and output == Format.terminal:
        _print_names(catalog)
        return
    for each in [kind] if kind else Listed:
        rows = _named(list(_rows(catalog, each)), patterns or [], each)
        if each == Listed.variants and output == Format.terminal:
            _print_variants(rows, in_full=bool(patterns))
        else:
            print_rows(each.capitalize(), rows, output)


def _named(rows: list[dict[str, Any]], patterns: list[str], listed: Listed) -> list[dict[str, Any]]:
    def matches(name: str, pattern: str) -> bool:
        return any(fnmatch(each, pattern) for each in (name, name.partition("/")[0]))

    names = [row["name"] for row in rows]
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            raise unknown(listed.removesuffix("s"), pattern, names)
    return [row for row in rows if any(matches(row["name"], each) for each in patterns or ["*"])]


def _print_names(catalog: Catalog) -> None:
    from cipherbench.cli.printing import print_prose

    variants = catalog.select([])
    kinds = sorted({variant.cipher.kind.name for variant in variants})
    groups = {
        f"Variants of the kind {kind}": [v.name for v in variants if v.cipher.kind.name == kind]
        for kind in kinds
    }
    groups["Scenarios"] = [scenario.name for scenario in catalog.scenarios()]
    groups["Platforms"] = list(catalog.platform_names())
    print(
        f"{len(catalog.cipher_folders)} ciphers in {len(variants)} variants, "
        f"{len(groups['Scenarios'])} scenarios and {len(groups['Platforms'])} platforms.\n"
    )
    for title, names in groups.items():
        print_prose(f"{title}: {'  '.join(names)}")
    print("\nFor details: cipherbench list variants|ciphers|scenarios|platforms [NAME]")


def _print_variants(rows: list[dict[str, Any]], *, in_full: bool) -> None:
    from cipherbench.cli.printing import print_prose

    width = max(len(row["name"]) for row in rows)
    for row in rows:
        if not in_full:
            room = max(20, options.WIDTH - width - 2)
            print(f"{row['name']:<{width}}  {textwrap.shorten(row['description'], room)}".rstrip())
            continue
        facts = {**row, "params": [f"{name}={values}" for name, values in row["params"].items()]}
        print_prose(f"{row['name']}: {row['description']}")
        for name in ("claims", "requires", "params"):
            if facts[name]:
                print_prose(f"{name}: {', '.join(facts[name])}", "    ")
    if not in_full:
        print("\nFor claims, requirements and parameters: cipherbench list variants NAME")


def _rows(catalog: Catalog, listed: Listed) -> Iterator[dict[str, Any]]:
    if listed == Listed.variants:
        for variant in catalog.select([]):
            yield {
                "name": variant.name,
                "claims": variant.claims,
                "requires": variant.requires,
                "params": {n: f"{p.minimum}..{p.maximum}" for n, p in variant.params.items()},
                "description": variant.description,
            }
    elif listed == Listed.ciphers:
        for cipher in map(catalog.cipher, catalog.cipher_folders):
            yield {
                "name": cipher.name,
                "kind": cipher.kind.name,
                "block_bits": cipher.sizes.get("block_bits"),
                "key_bits": cipher.sizes.get("key_bits"),
                "description": cipher.description,
            }
    elif listed == Listed.scenarios:
        for scenario in catalog.scenarios():
            yield {
                "name": scenario.name,
                "aliases": scenario.aliases,
                "description": scenario.description,
            }
    else:
        for platform in map(catalog.platform, catalog.platform_names()):
            yield {
                "name": platform.name,
                "clock": platform.clock,
                "description": platform.description,
                "settings": platform.settings,
            }
