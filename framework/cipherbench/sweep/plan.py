"""Turns a request into cells, and reports any mistake in it before the first cell runs."""

from __future__ import annotations

import dataclasses
import itertools
import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from cipherbench import limits
from cipherbench.build.cache import file_digest
from cipherbench.build.toolchain import compiler_for
from cipherbench.catalog.catalog import Catalog
from cipherbench.catalog.kinds import kinds_of, validate_scenario
from cipherbench.catalog.settings import expected_values
from cipherbench.errors import CipherbenchError, nearest, unknown
from cipherbench.model.cell import Build, Cell
from cipherbench.model.platform import Compiler, Platform
from cipherbench.model.record import Setting
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Variant
from cipherbench.sweep.references import References
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import LOCAL

DEFAULT_PLATFORM = "cortex-m3"
DEFAULT_FLAGS = "-O3"

Value = TypeVar("Value")


@dataclass(frozen=True)
class Request:
    """What the user asked to run. Each combination is a cell, and empty fields take defaults."""

    variants: Sequence[str] = ()
    platforms: Sequence[str] = ()
    scenarios: Sequence[str] = ()
    flags: Sequence[str] = ()
    compilers: Sequence[str] = ()
    params: Mapping[str, Sequence[int]] = field(default_factory=dict)
    settings: Mapping[str, Sequence[Setting]] = field(default_factory=dict)
    message_bytes: Sequence[int] = ()  # these two replace the scenarios' own lengths
    ad_bytes: Sequence[int] = ()
    inputs: int | None = None  # how many are timed, where the time varies with the input


@dataclass(frozen=True)
class _Target:
    platform: Platform
    features: frozenset[str]
    compiler: Compiler


class Plan:
    """The cells of a request. They are generated lazily, so a large plan uses little memory."""

    def __init__(
        self,
        request: Request,
        site: Site = LOCAL,
        *,
        catalog: Catalog | None = None,
        without_scenarios: bool = False,
    ) -> None:
        """Validates the request, and raises CipherbenchError if it has a mistake.

        With `without_scenarios`, each cell tries every mode briefly, as those of `check` do.
        """
        catalog = catalog or Catalog()
        names = dict.fromkeys(request.platforms or site.platforms or [DEFAULT_PLATFORM])
        platforms = [site.own_platform(name) or catalog.platform(name) for name in names]
        scenarios: Sequence[Scenario | None]
        scenarios = [None] if without_scenarios else _scenarios(catalog, request.scenarios)
        self.variants = catalog.select(request.variants)
        if not without_scenarios:
            scenarios = _resized(scenarios, self.variants, request)
        self._flags = [_checked_flags(f) for f in dict.fromkeys(request.flags or [DEFAULT_FLAGS])]
        self._params = _parameter_values(self.variants, request.params)
        self._scenarios = {v.name: set(_suitable(v, scenarios)) for v in self.variants}
        self._order = scenarios
        self._targets = list(_targets(platforms, request, site))
        settled = list(map(References(catalog).settle, self.variants))
        self.variants = [variant for variant, _ in settled]
        self._references = {variant.name: reference for variant, reference in settled}
        manifests = _manifests(self.variants, platforms, scenarios)
        self._digests = {path: file_digest(path) for path in manifests}

    def __len__(self) -> int:
        builds = sum(
            len(self._scenarios[v.name]) * math.prod(map(len, self._params[v.name].values()))
            for v in self.variants
        )
        return builds * len(self._targets) * len(self._flags)

    def __iter__(self) -> Iterator[Cell]:
        """Yields the cells, keeping those that share object files far apart.

        That makes it unlikely that two workers compile the same file at once.
        """
        for scenario, variant in itertools.product(self._order, self.variants):
            if scenario not in self._scenarios[variant.name]:
                continue
            for params, flags, target in itertools.product(
                _combinations(self._params[variant.name]), self._flags, self._targets
            ):
                build = Build(
                    variant, params, target.platform, target.features, target.compiler, flags
                )
                manifests = _manifests([variant], [target.platform], [scenario])
                as_read = {path: self._digests[path] for path in manifests}
                yield Cell(build, scenario, self._references[variant.name], as_read)


def _manifests(
    variants: Sequence[Variant], platforms: Sequence[Platform], scenarios: Sequence[Scenario | None]
) -> list[str]:
    own = [each.manifest for each in (*variants, *scenarios) if each and each.manifest]
    inherited = [folder for platform in platforms for folder in platform.include_folders]
    return [*map(str, own), *(f"{folder}/platform.toml" for folder in inherited)]


def _combinations(values: Mapping[str, Sequence[Value]]) -> Iterator[dict[str, Value]]:
    for chosen in itertools.product(*(dict.fromkeys(each) for each in values.values())):
        yield dict(zip(values, chosen, strict=True))


def _scenarios(catalog: Catalog, names: Sequence[str]) -> Sequence[Scenario | None]:
    named = [catalog.scenario(name) for name in names]
    chosen = list(dict.fromkeys(named or [s for s in catalog.scenarios() if s.default]))
    for scenario in chosen:
        validate_scenario(scenario)
    return chosen


def _resized(
    scenarios: Sequence[Scenario | None], variants: Sequence[Variant], request: Request
) -> list[Scenario]:
    """Returns each scenario at each of the lengths asked for, if it has a message."""
    kinds = {variant.cipher.kind for variant in variants}
    chosen = [each for each in scenarios if each]
    used = [kind.modes[each.mode] for each in chosen for kind in kinds if each.mode in kind.modes]
    for option, lengths, what, is_taken in (
        ("--bytes", request.message_bytes, "a message", any(m.has_length for m in used)),
        (
            "--ad-bytes",
            request.ad_bytes,
            "associated data",
            any(m.has_associated_data for m in used),
        ),
    ):
        for length in lengths:
            if type(length) is not int or not 0 <= length <= limits.MESSAGE_BYTES:
                most = f"{limits.MESSAGE_BYTES:,}"
                raise CipherbenchError(f"{option} is {length}; give a number from 0 to {most}.")
        if lengths and not is_taken:
            raise CipherbenchError(f"{option} is given, but no chosen scenario has {what}.")
    if request.inputs is not None:
        if type(request.inputs) is not int or not 1 <= request.inputs <= limits.INPUTS:
            raise CipherbenchError(
                f"--inputs is {request.inputs}; give from 1 to {limits.INPUTS:,}."
            )
        if not any(mode.takes_inputs for mode in used):
            raise CipherbenchError("--inputs is given, but no chosen variant draws randomness.")
    resized = []
    for scenario in chosen:
        mode = kinds_of(scenario)[0].modes[scenario.mode]
        modes = [kind.modes[scenario.mode] for kind in kinds if scenario.mode in kind.modes]
        inputs = request.inputs if any(each.takes_inputs for each in modes) else None
        messages = request.message_bytes if any(m.has_length for m in (mode, *modes)) else ()
        data = request.ad_bytes if mode.has_associated_data else ()
        usual = (
            scenario.message_bytes,
            (scenario.ad_bytes or 0) if mode.has_associated_data else None,
        )
        for size, ad_bytes in itertools.product(messages or usual[:1], data or usual[1:]):
            resized.append(
                dataclasses.replace(
                    scenario,
                    message_bytes=size,
                    ad_bytes=ad_bytes,
                    inputs=inputs or scenario.inputs,
                    is_resized=(size, ad_bytes) != usual,
                )
            )
    return list(dict.fromkeys(resized))


def _suitable(variant: Variant, scenarios: Sequence[Scenario | None]) -> Sequence[Scenario | None]:
    """Returns the scenarios whose mode the variant's kind has.

    If there are none, it returns them all, so that each gives an `unsupported` record.
    """
    modes = variant.cipher.kind.modes
    return [each for each in scenarios if each is None or each.mode in modes] or scenarios


def _checked_flags(flags: str) -> str:
    try:
        words = shlex.split(flags)
    except ValueError as error:
        raise CipherbenchError(f"--flags={flags}: {str(error).lower()}") from error
    if words and not words[0].startswith(("-", "@")):
        raise CipherbenchError(f"--flags={flags}: flags start with a dash, as in --flags=-O2")
    return flags.strip()


def _parameter_values(
    variants: Sequence[Variant], asked: Mapping[str, Sequence[int]]
) -> dict[str, dict[str, list[int]]]:
    known = {name for variant in variants for name in variant.params}
    for name in asked.keys() - known:
        raise unknown("parameter", name, known)
    values: dict[str, dict[str, list[int]]] = {variant.name: {} for variant in variants}
    for variant in variants:
        for name, parameter in variant.params.items():
            values[variant.name][name] = list(dict.fromkeys(asked.get(name, [parameter.default])))
            for value in values[variant.name][name]:
                if type(value) is not int or not parameter.minimum <= value <= parameter.maximum:
                    raise CipherbenchError(
                        f"{variant.name} takes {name} from {parameter.minimum} "
                        f"to {parameter.maximum}, not {value}."
                    )
    return values


def _targets(platforms: Sequence[Platform], request: Request, site: Site) -> Iterator[_Target]:
    known = {name for platform in platforms for name in platform.settings}
    for name in request.settings.keys() - known:
        raise unknown("setting", name, known)
    for default in platforms:
        found = dict.fromkeys(compiler_for(default, cc) for cc in request.compilers or [""])
        asked = {n: values for n, values in request.settings.items() if n in default.settings}
        if math.prod(map(len, asked.values())) > limits.PARAMETER_VALUES:
            raise CipherbenchError(f"over {limits.PARAMETER_VALUES} combinations of settings")
        for changes in _combinations(asked):
            platform = _with_settings(default, changes)
            site.require(platform)
            features = site.features(platform)
            yield from (_Target(platform, features, compiler) for compiler in found)


def _with_settings(platform: Platform, changes: Mapping[str, Setting]) -> Platform:
    for name, value in changes.items():
        usual, choices = type(platform.settings[name]), platform.choices.get(name, ())
        if wanted := expected_values(value, usual, choices):
            near = nearest(value, map(str, choices)) if isinstance(value, str) else []
            hint = f" Did you mean {near[0]}?" if near else ""
            raise CipherbenchError(
                f"the setting {name} of {platform.name} is {wanted}, not {value}.{hint}"
            )
    return dataclasses.replace(platform, settings={**platform.settings, **changes})
