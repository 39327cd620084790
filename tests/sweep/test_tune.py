"""`cipherbench tune`: the search on made-up figures, and the command on real builds."""

import shlex

import pytest

from cipherbench.model.record import Record
from cipherbench.sweep.plan import Request
from cipherbench.sweep.tune.goal import Goal
from cipherbench.sweep.tune.search import Search
from cipherbench.sweep.tune.trials import spaces_of
from cipherbench.targets.sites.local import LOCAL

CELL = ("-p", "cortex-m4", "-s", "block", "--cc", "gcc")
GAINS = {"-fno-ivopts": 300, "-fno-tree-ter": 200, "-fno-gcse": 100, "-fno-tree-pre": -400}


def space_of(variant="speck-64-128/ref", platform="cortex-m4", **more):
    (space,) = spaces_of(Request([variant], [platform], ["block"], **more), LOCAL)
    return space


@pytest.fixture(scope="module")
def space():
    return space_of(compilers=["gcc"])


def searched(space, goal=None, budget=120, seed=0, check=lambda words: "checked", order=list):
    """Three flags gain cycles and cost as much ROM, one does harm, and the others do nothing."""

    def measure(cells):
        for position, cell in order(list(enumerate(cells))):
            words = cell.build.flag_words
            gain = sum(GAINS.get(word, 0) for word in words)
            figures = {"cycles": 1000 - gain + 50 * ("-O2" not in words), "rom_bytes": 1000 + gain}
            figures["checks"] = {"constant-time": check(words)}
            record = Record("v", "c", "s", "p", "cc", cell.build.flags, "ok", **figures)
            yield position, record.to_dict()

    search = Search(space, goal or Goal("cycles"), budget, seed, measure)
    assert len(list(search.run())) == len(search.trials) <= budget
    return search


def test_it_finds_the_flags_that_matter_and_drops_the_others(space):
    winner = searched(space).winner
    assert winner["flags"] == "-O2 -fno-ivopts -fno-tree-ter -fno-gcse"


@pytest.mark.parametrize("outcome", ["broken", "unchecked"])
def test_a_trial_that_does_not_pass_its_claim_cannot_win(space, outcome):
    search = searched(space, check=lambda words: outcome if "-fno-ivopts" in words else "checked")
    assert any("-fno-ivopts" in trial["flags"] for trial in search.trials.values())
    assert search.winner["flags"] == "-O2 -fno-tree-ter -fno-gcse"


def test_a_budget_of_rom_holds(space):
    assert searched(space, Goal("cycles", 1200)).winner["cycles"] == 800
    assert searched(space, Goal("cycles", 500), budget=20).winner is None


def test_trials_depend_on_the_seed_and_not_on_which_ends_first(space):
    first = list(searched(space, budget=50).trials)
    assert list(searched(space, budget=50, order=reversed).trials) == first
    assert list(searched(space, budget=50, seed=1).trials) != first


@pytest.mark.parametrize("budget", [1, 3, 6, 9, 14, 25])
def test_a_small_budget_leaves_no_idle_flag(space, budget):
    _, *flags = searched(space, budget=budget).winner["flags"].split()
    assert all(GAINS.get(flag, 0) > 0 for flag in flags)


def test_the_front_holds_what_nothing_beats():
    pairs = [(5, 9), (5, 8), (7, 8), (9, 3), (6, 4), (9, 4)]
    front = Goal("rom").front({"cycles": cycles, "rom_bytes": rom} for cycles, rom in pairs)
    assert [tuple(trial.values()) for trial in front] == [(5, 8), (6, 4), (9, 3)]


def every_flag(space):
    start = space.starts()[0]
    sizes = enumerate(space.sizes(start.compiler))
    points = [start.with_pick(knob, pick) for knob, size in sizes for pick in range(size)]
    return {space.cell(point).build.flags for point in points}


def test_only_flags_that_the_compiler_takes_are_tried(space):
    flags = every_flag(space)
    assert {"-O3 -mslow-flash-data", "-O3 -falign-loops=16", "-Os"} <= flags
    assert "-O3 -mcall-prologues" not in flags
    assert "-O3 -mcall-prologues" in every_flag(space_of(platform="atmega128"))


def test_the_users_flags_stay_and_are_not_overruled():
    flags = every_flag(space_of(compilers=["gcc"], flags=["-O2 -fno-lto -falign-loops=4"]))
    assert all(each.startswith("-O2 -fno-lto -falign-loops=4") for each in flags)
    assert not any("-flto" in each or "loops=16" in each for each in flags)
    assert "-O2 -fno-lto -falign-loops=4 -fno-ivopts" in flags


def test_protection_is_not_tuned_away_unasked():
    assert space_of("fantomas/masked_ct").sizes(0)[1] == 1
    assert space_of("fantomas/masked_ct", params={"shares": [3, 4]}).sizes(0)[1] == 2
    assert space_of("x25519/radix32").sizes(0)[1] == 1


def test_the_command_tunes_a_parameter_resumes_and_prints_how_to_repeat(workspace):
    """A higher `hurry` is faster. At 3 a secret decides a branch, and at 4 the output is wrong."""
    variant = workspace.speck(
        "hurried",
        manifest='claims = ["constant-time"]\n[params]\n'
        "hurry = { default = 0, minimum = 0, maximum = 4 }",
        encrypt="for (volatile int i = 0; i < 400 - 100 * CB_PARAM_HURRY; i++) {}\n"
        'if (CB_PARAM_HURRY == 3 && (x & 1)) __asm__ volatile("dmb");\n'
        "block[0] ^= CB_PARAM_HURRY == 4;",
    )
    command = ("tune", variant, *CELL, "--budget=14", "--out=t.jsonl")
    done = workspace.cli(*command, "--format=json")
    assert done.status == 0, done
    assert "broke a claim" in done.stderr and "wrong_output" in done.stderr
    (repeat,) = (line for line in done.stderr.splitlines() if line.startswith("cipherbench run"))
    (winner,) = workspace.cli(*shlex.split(repeat)[1:], "--format=json").records
    sound = [r for r in done.records if r["checks"] == {"constant-time": "checked"}]
    assert winner["params"] == {"hurry": 2}
    assert winner["cycles"] == min(record["cycles"] for record in sound)

    lines = (workspace.path / "t.jsonl").read_text().splitlines(keepends=True)
    assert len(lines) == len(done.records) <= 14
    workspace.write("t.jsonl", "".join(lines[:8]))
    again = workspace.cli(*command, "--resume", "-j1")
    assert repeat in again.stdout and "Pareto front" in again.stdout
    resumed = (workspace.path / "t.jsonl").read_text().splitlines(keepends=True)
    assert resumed[:8] == lines[:8] and len(resumed) == len(lines)


def test_without_a_winner_the_status_is_1(workspace):
    done = workspace.cli("tune", "speck-64-128/ref", *CELL, "--budget=2", "--max-rom=10")
    assert done.status == 1 and "No trial fits in 10 bytes" in done.stdout
    done = workspace.cli("tune", "fantomas/shuffle16_neon", *CELL)
    assert done.status == 1 and "unsupported: needs neon" in done.stdout
    assert workspace.cli("tune", "speck-64-128/ref", "--param=x=1").refused("parameter")
