"""What a record says of the simulator that made it, and of how far that can be trusted."""

import re
from dataclasses import replace

import pytest

from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError
from cipherbench.model.chips import RUNNERS
from cipherbench.model.platform import Platform
from cipherbench.targets.sites.local import LOCAL, runner_of


def described(name: str, **settings: int) -> dict[str, object]:
    platform = Catalog().platform(name)
    return LOCAL.describe(replace(platform, settings={**platform.settings, **settings}))


def derived(workspace, text: str) -> Platform:
    workspace.write("platforms/mine/platform.toml", f'extends = "arduino-due"\n{text}')
    return Catalog().platform("mine")


@pytest.mark.parametrize("name", ["cortex-m3", "atmega128", "msp430f1611", "vexriscv", "mips32"])
def test_a_simulator_is_named_with_its_version(name: str) -> None:
    facts = described(name)
    assert re.fullmatch(r"\w+ \d+(\.\d+)+(, which has no plugins .*)?", str(facts["simulator"]))
    assert facts["model_revision"]


def test_the_host_has_no_simulator() -> None:
    assert not {"simulator", "model_revision"} & described("host").keys()


@pytest.mark.parametrize("runner", RUNNERS)
def test_every_runner_can_name_its_simulator(runner: str) -> None:
    assert callable(runner_of(replace(Catalog().platform("host"), runner=runner)).simulator)


def test_the_revision_follows_the_description_of_the_flash_and_no_setting(workspace) -> None:
    revision = described("arduino-due")["model_revision"]
    assert described("arduino-due", wait_states=2)["model_revision"] == revision
    refitted = derived(workspace, "model.flash.ram_wake_cycles = 2")
    assert LOCAL.describe(refitted)["model_revision"] != revision


@pytest.mark.parametrize(
    ("name", "validated"),
    [("cortex-m3", 0), ("cortex-m4", 0), ("stm32f4discovery", 0), ("arduino-due", 4)],
)
def test_an_error_is_quoted_only_for_the_settings_validated(name: str, validated: int) -> None:
    for wait_states in range(6):
        note = str(described(name, wait_states=wait_states)["accuracy"])
        assert ("%" in note) == (wait_states == validated)
        assert ("not validated" in note) == (wait_states != validated)


def test_a_derived_platform_has_only_its_own_validations(workspace) -> None:
    assert "not validated" in derived(workspace, "").accuracy
    own = '[[validated]]\nsettings = { wait_states = 4 }\naccuracy = "Within 1%."'
    assert derived(workspace, own).accuracy == "Within 1%."
    with pytest.raises(CipherbenchError, match="wait_states"):
        derived(workspace, own.replace("wait_states", "wait_state"))
