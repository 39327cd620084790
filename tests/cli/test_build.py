"""`cipherbench build`."""

import pytest

from cipherbench.model.image import Image


@pytest.mark.parametrize(
    ("platform", "compiler"), [("cortex-m4", "gcc"), ("msp430f1611", "clang"), ("host", "gcc")]
)
def test_it_leaves_the_image_that_is_timed_and_what_explains_it(workspace, platform, compiler):
    variant = workspace.speck("idle", encrypt="int forgotten;")
    cell = (variant, "-p", platform, "-s", "block", "--cc", compiler, "--format=json")
    done = workspace.cli("build", *cell, "--out=out")
    out = workspace.path / "out"
    assert done.status == 0, done
    assert {workspace.path / each["file"] for each in done.records} == set(out.iterdir())
    assert "<cb_encrypt>:" in (out / "firmware.lst").read_text()
    assert "speck.c.o" in (out / "firmware.map").read_text()
    assert "inside.h:1:5: warning: unused variable" in (out / "warnings.txt").read_text()
    image = Image(out / "firmware.elf")
    (record,) = workspace.cli("run", *cell).records
    assert (
        image.read(image.symbols["cb_build_id"].value, 8).hex() == record["provenance"]["build_id"]
    )
    assert workspace.cli("build", *cell, "--out=out").refused("not empty")


def test_several_cells_get_a_folder_each(workspace):
    done = workspace.cli("build", "speck-64-128/ref", "--flags=-O2", "--flags=-Os", "--out=out")
    assert done.status == 0, done
    names = sorted(path.name for path in (workspace.path / "out").iterdir())
    assert names == ["cbc_-O2", "cbc_-Os", "ctr_-O2", "ctr_-Os"]


def test_a_cell_that_does_not_build_leaves_nothing(workspace):
    done = workspace.cli("build", workspace.speck("bad", encrypt="no C"), "-s", "ctr", "--out=out")
    assert done.status == 1 and "inside.h:1" in done.stderr
    assert not (workspace.path / "out").exists()
