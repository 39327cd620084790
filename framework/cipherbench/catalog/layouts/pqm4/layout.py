"""Compiles and calls a folder in the layout of pqm4."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cipherbench.catalog.kinds.nist_signature import OPEN, SIGN
from cipherbench.catalog.layouts import text
from cipherbench.catalog.layouts.pqm4.api import Api
from cipherbench.catalog.layouts.pqm4.place import SharedCode, our_code
from cipherbench.catalog.layouts.processors import other_processor
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure, Overrun
from cipherbench.model.image import reached, read_objects
from cipherbench.model.job import Argument, Call, Job, long_long
from cipherbench.model.layout import Allowance, CallCost, Layout, Recipe, SourceGroup
from cipherbench.model.record import OwnSize, Record
from cipherbench.model.scenario import Scenario

#: The shared randombytes.h renames that function, and this renames it back.
_RANDOMBYTES = "-DPQCLEAN_randombytes=randombytes"
_AS_PQM4 = ("-std=gnu99", "-fno-common", "-ffreestanding")


@dataclass(frozen=True)
class Pqm4(Layout):
    name = "pqm4's layout"

    api: Api
    sources: tuple[Path, ...] = ()  # the folder's own
    macros: tuple[str, ...] = ()
    portable: SharedCode = SharedCode((), ())  # noqa: RUF009 (it is frozen)
    optimised: SharedCode | None = None
    uses_intrinsics: bool = False
    opens_beyond_message: bool = False  # set by an allowance

    def _shared(self, build: Build) -> SharedCode:
        has_m4 = {"armv7em", "fpu"} <= build.features
        return self.optimised if self.optimised and has_m4 else self.portable

    def recipe(self, build: Build, scenario: Scenario | None) -> Recipe:
        shared, is_bare = self._shared(build), "armv6m" in build.features
        features = sorted(build.features) if self.uses_intrinsics and not is_bare else []
        extensions = (flag for name in features for flag in build.platform.features.get(name, ()))
        as_pqm4 = is_bare and self.optimised
        # pqm4 has newlib's fast memcpy, where we have its small one.
        libraries = ("-lc", "-lm") if as_pqm4 else ("-lm",) if "hosted" in build.features else ()
        folders = (build.variant.folder, *shared.folders, our_code())
        return Recipe(
            (*extensions, *self.macros, _RANDOMBYTES, *(_AS_PQM4 if as_pqm4 else ())),
            has_spare_files=True,
            functions=frozenset(each.name for each in self.api.functions.values()),
            left_out=frozenset(self.hashing_sources()) - frozenset(shared.sources),
            groups=(
                SourceGroup(self.sources, (), folders),
                SourceGroup(shared.sources, (), shared.folders),
            ),
            libraries=libraries,
        )

    def hashing_sources(self) -> Collection[Path]:
        optimised = self.optimised.sources if self.optimised else ()
        return tuple(dict.fromkeys([*optimised, *self.portable.sources]))

    def adapt(self, build: Build, job: Job) -> Job:
        buffers = dict(job.buffers)
        if self.opens_beyond_message and "signed" in buffers:
            buffers["message"] = replace(buffers["message"], size=buffers["signed"].size)
        return replace(job, buffers=buffers, calls=tuple(map(self._adapted, job.calls)))

    def _adapted(self, call: Call) -> Call:
        if not (function := self.api.functions.get(call.function)):
            return call
        given: list[Argument] = list(call.arguments)
        if self.api.has_long_lengths and call.function in (SIGN, OPEN):
            given = [long_long(each) if isinstance(each, int) else each for each in given]
        arguments = (given[at] if isinstance(at, int) else int(at) for at in function.arguments)
        return replace(call, function=function.name, arguments=tuple(arguments))

    def allowance(self, build: Build, failure: CellFailure) -> Allowance | None:
        if failure.cause != Overrun("message") or self.opens_beyond_message:
            return None
        layout = replace(self, opens_beyond_message=True)
        return Allowance(
            replace(build, variant=replace(build.variant, layout=layout)),
            "writes past the message when it verifies. NIST's interface permits that up to the "
            "signed message's length, so the buffer was given that length.",
        )

    def as_reference(self) -> Layout:
        return replace(self, opens_beyond_message=True)

    def explained(self, build: Build, failure: CellFailure) -> CellFailure:
        if reason := other_processor(build, failure):
            return CellFailure("unsupported", reason)
        if failure.status != "build_failed":
            return failure
        if link := text.broken_link(build.variant.folder):
            return failure.extended(f"{link} Run `git submodule update --init --recursive`.")
        return failure

    def with_own_figures(
        self,
        record: Record,
        build: Build,
        job: Job,
        objects: Mapping[Path, Path],
        costs: Iterable[CallCost],
    ) -> Record:
        images = read_objects(objects)
        linked = reached(images, [call.function for call in job.calls if call.measured])[0]
        if any(our_code() in source.parents for source in linked):
            record = record.with_warnings(
                "SHA-3, SHA-2 and AES are cipherbench's plain C, which is slower than that of a "
                "pqm4 checkout."
            )
        if len(images) < len(objects):  # under -flto, objects have no sizes
            return record
        sections = [
            s for source in self.sources if source in images for s in images[source].sections
        ]
        writable = [each for each in sections if each.writable]
        size = OwnSize(
            sum(
                s.size
                for s in sections
                if not s.writable and not re.match(r"\.(eh_frame|note)", s.name)
            ),
            sum(each.size for each in writable if each.offset is not None),
            sum(each.size for each in writable if each.offset is None),
        )
        return replace(record, own_size=size)
