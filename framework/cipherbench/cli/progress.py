"""Shows a sweep's progress on stderr, and works out its exit status."""

from __future__ import annotations

import contextlib
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from cipherbench.cli.options import WIDTH
from cipherbench.model.record import NO_SCENARIO, Record, effective_status

#: What each check tests, and the command that repeats it.
_BROKEN = {
    "constant-time": ("its claim to be constant-time", "leak timing"),
    "masking": ("its masking", "leak power"),
}


def label(record: Record) -> str:
    params = [f"{name}={value}" for name, value in record.params.items()]
    scenario = [] if record.scenario == NO_SCENARIO else [record.scenario]
    return " ".join(
        [record.variant, *params, *scenario, *lengths_of(record), record.platform, record.flags]
    )


def lengths_of(record: Record) -> list[str]:
    """Returns the options that gave the cell other lengths than its scenario has."""
    words = record.provenance.get("command", "").split()
    return [word for word in words if word.startswith(("--bytes=", "--ad-bytes="))]


def progress_bar() -> Progress:
    """Returns a bar that shows only on a terminal. Its console prints to stderr, above it."""
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    # No refreshing thread: workers are forked, and a thread's locks would be copied into them.
    return Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )


@contextlib.contextmanager
def interruptible(records: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"Interrupted. Go on with --out {records} --resume.", file=sys.stderr)
        raise typer.Exit(130) from None


def follow(records: Iterable[Record], total: int, statuses: Counter[str]) -> Iterator[Record]:
    """Yields the records, counts them in `statuses`, and prints each new failure or warning.

    On a terminal, it also shows a progress bar.
    """
    progress = progress_bar()
    console = progress.console
    bar = progress.add_task("", total=total)
    warned: set[str] = set()
    told: set[tuple[str, str, str]] = set()

    def tell(record: Record, what: str, reason: str) -> None:
        if (cause := (record.variant, record.compiler, reason)) not in told:
            told.add(cause)
            indented = textwrap.indent(reason, "    ")
            console.print(f"{label(record)} ({record.compiler}): {what}\n{indented}")

    with progress:
        for record in records:
            statuses[effective_status(record.status, record.checks)] += 1
            for claim in (claim for claim, found in record.checks.items() if found == "broken"):
                what, command = _BROKEN[claim]
                reason = f"{record.provenance['checks'][claim]}; `cipherbench {command}` shows all"
                tell(record, f"{what} is broken", reason)
            retries = [f"retried after: {f}" for f in record.provenance.get("retried_after", ())]
            for warning in (*record.provenance.get("warnings", ()), *retries):
                if warning not in warned:
                    warned.add(warning)
                    console.print(f"warning: {warning}")
            for note in record.provenance.get("notes", ()):
                if note not in warned:
                    warned.add(note)
                    console.print(f"note: {note}")
            if record.failed:
                tell(record, record.status, record.reason or "")
            progress.update(bar, advance=1, refresh=True)
            yield record


def print_prose(text: str, indent: str = "") -> None:
    """Prints sentences, wrapped to the terminal or to 100 columns."""
    width = max(40, min(WIDTH, shutil.get_terminal_size((WIDTH, 0)).columns))
    wrapper = textwrap.TextWrapper(
        width, indent, indent + "  ", break_long_words=False, break_on_hyphens=False
    )
    print(wrapper.fill(text), flush=True)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def tally(statuses: Counter[str]) -> str:
    return ", ".join(f"{count} {status}" for status, count in statuses.most_common()) or "no cells"


def exit_for(statuses: Counter[str], unsupported: str | None) -> typer.Exit:
    """Returns the exit to raise: status 1 if a cell failed or none was supported, or else 0.

    If none was supported, it prints `unsupported`, which is the reason that one of them gave.
    """
    if set(statuses) == {"unsupported"}:
        print(f"Nothing ran{f': {unsupported}' if unsupported else ''}.", file=sys.stderr)
        return typer.Exit(1)
    return typer.Exit(1 if set(statuses) - {"ok", "unsupported"} else 0)
