"""`calibrate` on virtual chips, and the files of `tests/formats/calibrations` in today's model."""

from pathlib import Path

import pytest

from cipherbench.experiments.calibration.file import Calibration, errors_by_kind, replay
from support.virtual.chips import Sam3x, Samd21, Stm32f407

FILES = sorted((Path(__file__).parents[2] / "formats/calibrations").glob("*.json"))


def calibrate(lab, *arguments):
    result = lab.cli("calibrate", "--board", "mine", "--out", "found.json", *arguments)
    assert result.status == 0, result
    return result, Calibration.model_validate_json((lab.workspace.path / "found.json").read_text())


@pytest.mark.parametrize(("chip", "variants"), [(Samd21, []), (Stm32f407, ["speck-64-128/ref"])])
def test_a_virtual_chip_does_not_differ_from_its_model(lab, chip, variants):
    lab.add("mine", chip())
    result, found = calibrate(lab, *variants)
    assert "No difference. This chip is simulated" in result.stdout
    assert "-100" not in result.stdout  # of a phase that costs nothing
    assert 200 <= len(found.sequences) <= 350
    assert len({each.variant for each in found.phases}) == (len(variants) or 4)
    assert replay(found) == found.sequences
    assert str(lab.workspace.path) not in found.model_dump_json()
    assert lab.cli("calibrate", "--board", "mine", "--out", "found.json").refused("exists already")


def test_the_kinds_that_were_altered_are_named(lab):
    """The Due with a Cortex-M4 in it. By Arm's manuals, a long multiply takes 1 and not 3 to 7."""
    lab.add("mine", Sam3x(core="cortex-m4", wait_states=0))
    settings = ("--set", "wait_states=0", "--set", "clock_hz=16500000")
    result, _ = calibrate(lab, "speck-64-128/ref", *settings, "--format", "json")
    kinds = {row["kind"]: row for row in result.records if "kind" in row}
    assert kinds["long multiply"]["differing"] == kinds["long multiply"]["sequences"]
    assert 2 <= kinds["long multiply"]["mean_error"] <= 6
    assert [kinds[name]["differing"] for name in ("arithmetic", "divide")] == [0, 0]
    assert "long multiply" in result.stderr.partition("They differ in:")[2]


def test_stored_calibrations_are_no_further_from_the_model_than_they_were():
    def differing(sequences):
        return sum(each.differing for each in errors_by_kind(sequences))

    assert FILES
    for path in FILES:
        stored = Calibration.model_validate_json(path.read_text())
        assert differing(replay(stored)) <= differing(stored.sequences), path.name
