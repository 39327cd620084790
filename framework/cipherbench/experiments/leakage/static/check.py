"""`leak static`: follows the secrets of every mode that a variant has through its LLVM IR."""

from __future__ import annotations

from cipherbench.build.ir.reader import read_build
from cipherbench.experiments.leakage.static.arithmetic import Core
from cipherbench.experiments.leakage.static.flow import Flow
from cipherbench.experiments.leakage.static.values import PUBLIC, Fact, Region, Taint, Target
from cipherbench.experiments.leakage.verdict import Finding, Verdict
from cipherbench.experiments.reference import NoReference
from cipherbench.experiments.run_cell import Bench
from cipherbench.model.job import Job

LIMITS = (
    "This is clang's IR, not the measured binary: a back end or another compiler can add "
    "branches, which `leak timing` sees."
)
_GAPS_SHOWN = 3


def examine(bench: Bench) -> Verdict:
    """Runs `leak static`, and returns its verdict. No code is run, so no reference is needed."""
    build = bench.cell.build
    trials = list(build.kind.trials(build))
    jobs = [build.adapted(mode.job(build, each, NoReference(build))) for mode, each in trials]
    sources = dict.fromkeys(source for mode, _ in trials for source in mode.sources(build))
    module = read_build(build, {call.function for job in jobs for call in job.calls}, [*sources])
    flow = Flow(module, Core.of(build))
    kept: Taint = {}
    before = None
    while kept != before:  # a secret that one call leaves in a static variable meets every other
        before = dict(kept)
        for job in jobs:
            _follow(flow, job, kept)
    return _verdict(flow).with_scope(varied="every secret byte, on every path")


def _follow(flow: Flow, job: Job, kept: Taint) -> None:
    """Analyses the job's calls in order. Numeric arguments count as public, with any value.

    `kept` has the secrets that calls may leave in global variables, and gains those of this job.
    """
    regions = {name: Region(job.label, name, each.size) for name, each in job.buffers.items()}
    pointers = {name: Fact(False, (Target.to(region),)) for name, region in regions.items()}
    taint = dict(kept)
    for call in job.calls:
        for name in call.inputs:
            buffer = job.buffers[name]
            public = sum((1 << len(part)) - 1 << part.start for part in buffer.public)
            taint[regions[name]] = (1 << buffer.size) - 1 & ~public if buffer.secret else 0
        flow.run(call.function, [pointers.get(str(a), PUBLIC) for a in call.arguments], taint)
        kept |= {r: kept.get(r, 0) | taint[r] for r in flow.writable if taint.get(r)}


def _verdict(flow: Flow) -> Verdict:
    findings = [
        Finding(kind, place.function, place.file, place.line, detail)
        for (place, kind), detail in flow.leaks.items()
    ]
    findings.sort(key=lambda finding: (finding.file, finding.line, finding.kind))
    figures = {"gaps": list(flow.gaps), "selects": sorted(map(str, flow.selects))}
    gaps = "; ".join(list(flow.gaps)[:_GAPS_SHOWN])
    if findings:
        summary = f"secrets reach {len(findings)} {'place' if len(findings) == 1 else 'places'}"
        summary += f", and not all was followed: {gaps}" if gaps else ""
        return Verdict("broken", summary, tuple(findings), LIMITS, figures)
    if gaps:
        return Verdict("unchecked", gaps, (), LIMITS, figures)
    summary = "no path takes a secret to a branch, an address or a division"
    if flow.selects:
        summary += f"; a select on one, as at {min(map(str, flow.selects))}, may become a branch"
    return Verdict("checked", summary, (), LIMITS, figures)
