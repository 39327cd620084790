"""Tracks secrets in a host program by marking them as undefined for Valgrind's Memcheck."""

from __future__ import annotations

import contextlib
import functools
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from cipherbench import limits
from cipherbench.build import cache
from cipherbench.build.firmware import Firmware
from cipherbench.experiments.leakage import acceptance, operands
from cipherbench.experiments.leakage.secrets import (
    buffers_to_mark,
    declassifying_places,
    secret_symbols,
)
from cipherbench.experiments.leakage.verdict import Finding, Verdict, has_source, tally
from cipherbench.experiments.program import Program
from cipherbench.experiments.run_cell import Bench, Running
from cipherbench.model.failure import CellFailure, Trap
from cipherbench.model.image import Image
from cipherbench.model.job import Call, Job
from cipherbench.targets.link.session import Session
from cipherbench.targets.runners.pipes import ProcessLink, spawn
from cipherbench.targets.sites.local import Local
from cipherbench.tools import require_tool

LIMITS = (
    "Valgrind sees branches and addresses in the code that ran, and the operands of the first "
    f"{operands.MOST_STOPS:,} runs of each division or prefetch outside shared libraries. It does "
    "not see cache lines, and it takes memory that was never written for a secret too."
)
_KINDS = {"UninitCondition": "branch", "UninitValue": "address"}
_MEMCHECK = (
    "--error-limit=no",
    "--leak-check=no",
    "--read-inline-info=no",
    # Without these, a load whose value is not used is dropped before Memcheck sees it.
    "--px-default=allregs-at-each-insn",
    "--px-file-backed=allregs-at-each-insn",
    "--xml=yes",
    "--xml-file=",
)
_LIST_INSTRUCTIONS = ("--tool=lackey", "--basic-counts=no", "--trace-mem=yes", "--log-file=")


def valgrind() -> str:
    return require_tool("valgrind", ["valgrind"], "`leak timing` on the host")


class _ValgrindLink(ProcessLink):
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        super().__init__(process)
        self._log = log
        self.secret_operands: Future[set[int]] | None = None

    def log(self) -> Path:
        """Ends the program, and returns the file that Valgrind wrote of it."""
        assert self._process.stdin
        self._process.stdin.close()
        try:
            self._process.wait(limits.CELL_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise CellFailure("runner_failed", f"Valgrind gave no report: {error}") from error
        return self._log


@dataclass(frozen=True)
class _UnderValgrind(Local):
    """The site that is this machine, with the program started by Valgrind."""

    tool_options: tuple[str, ...]  # the last ends with `=`, and is given the name of the log
    watched: operands.Watched = field(default_factory=dict)

    @contextlib.contextmanager
    def open(self, firmware: Firmware, timeout_s: float | None) -> Iterator[Session]:
        # Valgrind 3.19 gives up on clang's DWARF 5. Lines are looked up here, so hide it.
        program = cache.store(_without_debugging(firmware.image.data), ".elf")
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log")
            *options, log_option = self.tool_options
            log_option += str(log).replace("%", "%%")
            pipes = Path(folder, "pipe")
            options += operands.valgrind_options(pipes) if self.watched else ["--vgdb=no"]
            command = [valgrind(), *options, log_option, str(program)]
            with ThreadPoolExecutor(1) as thread, contextlib.ExitStack() as processes:
                process = processes.enter_context(spawn(command, {"DEBUGINFOD_URLS": ""}))
                link = _ValgrindLink(process, log)
                if self.watched:
                    relay = operands.relay_command(valgrind(), pipes, process.pid)
                    debugger = processes.enter_context(spawn(relay))
                    link.secret_operands = thread.submit(
                        operands.secret_operands, debugger, self.watched
                    )
                yield Session(link, firmware, timeout_s or limits.CELL_SECONDS)


def track(bench: Bench, program: Program) -> Verdict:
    """Returns the verdict of running the program's jobs under Valgrind. Raises CellFailure."""
    image = program.firmware.image
    valgrind()  # raises if it is not installed
    if "hal_mark" not in image.symbols:
        return Verdict("unchecked", "this check needs x86-64, and gcc 11 or clang 13 or later")
    try:
        work = functools.partial(_mark_and_run, program.jobs)
        site = _UnderValgrind(_MEMCHECK, operands.watched_instructions(image))
        report, secret = replace(bench, site=site).run(program, work).result
    except CellFailure as failure:
        if failure.cause != Trap(signal.SIGILL):
            raise
        cause = "Valgrind cannot run some of its instructions, such as AVX-512 or GFNI"
        return Verdict("unchecked", f"{cause}: {failure.reason}")
    found = dict.fromkeys(_findings(image, report))
    branches = {each.address or 0 for each in found if each.kind == "branch" and not each.detail}
    public = _branches_on_acceptance(bench, program, branches)
    findings = tuple(each for each in found if each.kind != "branch" or each.address not in public)
    for address in sorted(secret):
        instruction = site.watched[address]
        text = f"{instruction.mnemonic} {instruction.op_str}"
        findings += (Finding.at(image, address, operands.kind_of(instruction), text),)
    summary = (
        tally(findings) or "no branch, address or division depends on a secret, under Valgrind"
    )
    summary += acceptance.remark(len(public))
    verdict = Verdict("broken" if findings else "checked", summary, findings, LIMITS)
    declassified = sorted(set(map(image.locate, declassifying_places(image))))
    return verdict.with_scope(varied="every secret bit", declassified=declassified)


def _without_debugging(data: bytes) -> bytes:
    """Returns the ELF file with `.debug_info` renamed, so that Valgrind ignores it.

    The table of section names comes last in the file, so the last occurrence is the one to change.
    """
    before, name, after = data.rpartition(b"\0.debug_info\0")
    return before + name.replace(b"debug", b"aside") + after


def _mark_and_run(jobs: Sequence[Job], running: Running) -> tuple[ElementTree.Element, set[int]]:
    """Returns Memcheck's report, and the watched instructions that had a secret operand."""
    session = running.session
    assert isinstance(session.link, _ValgrindLink)
    constants = [(s.name, s.size, True) for s in secret_symbols(session.firmware.image, jobs)]
    for job in jobs:
        session.arrange(job)
        for call in job.calls:
            # Writing an input makes it defined, so that comes before the marks.
            write = Call(call.phase, "hal_empty", (), call.inputs)
            marks = [
                Call(call.phase, "hal_mark", (name, size, int(secret)))
                for name, size, secret in (*constants, *buffers_to_mark(job, call))
            ]
            session.make(job, [write, *marks, replace(call, inputs={})])
    try:
        report, watching = (
            ElementTree.parse(session.link.log()).getroot(),
            session.link.secret_operands,
        )
        return report, watching.result(limits.CELL_SECONDS) if watching else set()
    except (ElementTree.ParseError, OSError, EOFError) as error:
        raise CellFailure("runner_failed", f"Valgrind gave no report: {error}") from error


def _branches_on_acceptance(bench: Bench, program: Program, branches: set[int]) -> set[int]:
    """Runs the jobs again under a tool that lists each instruction, since Memcheck lists none."""
    if not (branches and acceptance.has_forgeries(program.jobs)):
        return set()
    symbols = program.firmware.image.symbols
    calls = [call for job in program.jobs for call in job.calls]

    def work(running: Running) -> set[int]:
        for job in program.jobs:
            running.session.run(job)
        assert isinstance(running.session.link, _ValgrindLink)
        listed = re.findall(rb"(?m)^I +([0-9a-f]+)", running.session.link.log().read_bytes())
        path = np.array([int(address, 16) for address in listed], np.int64)
        starts, ends = (
            np.flatnonzero(path == symbols[name].value)[-len(calls) :]
            for name in ("hal_call_enter", "hal_call_return")
        )
        paths = (path[start:end] for start, end in zip(starts, ends, strict=True))
        return acceptance.branches_on_acceptance(
            branches, program.jobs, zip(calls, paths, strict=True)
        )

    site = _UnderValgrind(_LIST_INSTRUCTIONS)
    return replace(bench, site=site).run(replace(program, known_answers=()), work).result


def _findings(image: Image, report: ElementTree.Element) -> Iterator[Finding]:
    counts = {
        pair.findtext("unique"): int(pair.findtext("count", "1"))
        for pair in report.iterfind("errorcounts/pair")
    }
    for error in report.iterfind("error"):
        if kind := _KINDS.get(error.findtext("kind", "")):
            frames = error.findall("stack[1]/frame")
            places = [int(frame.findtext("ip", "0"), 16) for frame in frames]
            blamed = next((place for place in places if has_source(image, place)), places[0])
            routine = "" if blamed == places[0] else f"in {frames[0].findtext('fn', 'a library')}"
            yield Finding.at(image, blamed, kind, routine, counts.get(error.findtext("unique"), 1))
