"""Shows a sweep's progress on stderr."""

from __future__ import annotations

import contextlib
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from cipherbench.cli.printing import label
from cipherbench.model.record import Record, effective_status

#: What each check tests, and the command that repeats it.
_BROKEN = {
    "constant-time": ("its claim to be constant-time", "leak timing"),
    "masking": ("its masking", "leak power"),
}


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
