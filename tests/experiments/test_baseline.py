"""The simulated figures that the docs quote are those that the code gives today."""

import pytest

from cipherbench.catalog.catalog import Catalog
from cipherbench.experiments.provenance import identify, source_digest
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.protection import protected_folders
from cipherbench.sweep.tasks import Task
from cipherbench.targets.sites.local import LOCAL
from support import ROOT, require_compiler
from support.processes import records_in

FIGURES = ("status", "cycles", "rom_bytes", "ram_bytes", "phases")


def simulated_records(baseline):
    return [r for r in records_in(baseline) if r["clock"] in ("model", "rtl", "instructions")]


BASELINES = [p for p in sorted(ROOT.glob("results/baseline/*.jsonl")) if simulated_records(p)]
each_baseline = pytest.mark.parametrize("baseline", BASELINES, ids=lambda path: path.stem)


def cell_of(record, catalog):
    variant = record["variant"]
    if variant not in catalog.variant_folders:
        variant = protected_folder(record)
    request = Request(
        [variant],
        *([record[name]] for name in ("platform", "scenario", "flags")),
        compilers=["clang" if "clang" in record["compiler"] else "gcc"],
        params={name: [value] for name, value in record["params"].items()},
        settings={name: [value] for name, value in record["settings"].items()},
    )
    (cell,) = Plan(request, catalog=catalog)
    require_compiler(identify(cell).compiler, record["compiler"])
    return cell


def protected_folder(record):
    """Writes again what `protect` made for a study. The description starts with its origin."""
    origin, technique = record["description"].partition(",")[0], record["variant"].split("/")[1]
    (folders,) = protected_folders([origin], [record["params"]["order"]])
    return next(folder for folder in folders if folder.endswith(technique))


def assert_no_drift(record, cell):
    now = Task(cell, LOCAL, 600, checks_claims=False).perform().to_dict()
    for name in FIGURES:
        assert now[name] == record[name], f"{record['provenance']['command']}: run `make baseline`"


def test_there_are_baselines_to_compare():
    assert {"bench", "curves", "masking", "softcore"} <= {path.stem for path in BASELINES}


@each_baseline
def test_figures_have_not_drifted(baseline, workspace):
    """Compares the cells whose sources have changed, and a few others for the simulators' sake."""
    catalog, records = Catalog(), simulated_records(baseline)
    shipped = [record for record in records if record["variant"] in catalog.variant_folders]
    # Writing a masked variant takes long, so of those only the quickest is compared.
    records = shipped or [min(records, key=lambda record: record["cycles"])]
    compared = set()
    for number, record in enumerate(records):
        cell = cell_of(record, catalog)
        changed = source_digest(cell) != record["provenance"]["source_digest"]
        if changed or number % 16 == 0 or record["platform"] not in compared:
            assert_no_drift(record, cell)
            compared.add(record["platform"])
    assert compared and compared == {record["platform"] for record in records}


@pytest.mark.exhaustive
@each_baseline
def test_no_figure_has_drifted(baseline, workspace):
    catalog = Catalog()
    for record in simulated_records(baseline):
        assert_no_drift(record, cell_of(record, catalog))


def test_a_drift_or_another_compiler_would_be_noticed():
    record = simulated_records(ROOT / "results/baseline/bench.jsonl")[0]
    catalog = Catalog(ROOT)
    with pytest.raises(AssertionError, match="make baseline"):
        assert_no_drift({**record, "cycles": record["cycles"] + 1}, cell_of(record, catalog))
    with pytest.raises((AssertionError, pytest.skip.Exception), match=r"another compiler|1\.0\.0"):
        cell_of({**record, "compiler": "arm-none-eabi-gcc 1.0.0"}, catalog)
