"""A bundled kernel, broken in one way, has one finding. Broken in two ways, it has two."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import drain, gm

from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

KERNELS = Path(__file__).parents[2] / "kernels"
SIZE = "buffers, tile * self.dtype.sizeof())"
SHORT_X = f"self.in_x, {SIZE}", "self.in_x, buffers, tile)"
SHORT_Y = f"self.in_y, {SIZE}", "self.in_y, buffers, tile)"
SHORT_Z = f"self.out_z, {SIZE}", "self.out_z, buffers, tile)"
SHORT_STORE = "z_local, count)", "z_local, count // 2)"
WRONG_CALL = "asc.add(", "asc.sub("
UNQUEUED_Z = (
    ("self.out_z.enque(z_local)", "self.z_local = z_local"),
    ("self.out_z.deque(self.dtype)", "self.z_local"),
)


@pytest.fixture
def broken(cli):
    def run(*edits, kernel="add.py", options="-p length=1024 -p tile=256 --cores 2"):
        text = (KERNELS / kernel).read_text("utf-8")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        Path(f"broken_{kernel}").write_text(text, "utf-8")
        return json.loads(cli(f"run broken_{kernel} --json {options}").out)["runs"][0]["findings"]

    return run


@pytest.mark.parametrize(
    ("edits", "rules"),
    [
        ([], []),
        ([SHORT_X], ["out-of-bounds"]),
        ([SHORT_Z], ["out-of-bounds"]),
        ([(SIZE, "buffers, tile)")], ["out-of-bounds"] * 3),
        ([("(x + start", "(x + 16 + start")], ["out-of-bounds"]),
        ([("(z + start", "(z + 16 + start")], ["out-of-bounds"]),
        ([(" + start,", " + 16 + start,")], ["out-of-bounds"]),
        ([("(z + start", "(z")], ["cross-core-race"]),
        ([("z_local, count)", "z_local, count * 2)")], ["out-of-bounds"]),
        ([SHORT_STORE], ["unwritten-output"]),
        ([("y_local, self.count(i))", "y_local, 128)")], ["uninitialized"]),
        (UNQUEUED_Z, ["race"]),
        ([SHORT_X, SHORT_Y], ["out-of-bounds"] * 2),
        ([SHORT_X, *UNQUEUED_Z], ["out-of-bounds", "race"]),
        ([SHORT_STORE, WRONG_CALL], ["unwritten-output", "mismatch"]),
        ([*UNQUEUED_Z, WRONG_CALL], ["race", "mismatch"]),
    ],
)
def test_one_finding_for_each_cause(broken, edits, rules):
    assert [finding["rule"] for finding in broken(*edits)] == rules


@pytest.mark.parametrize(
    ("kernel", "edit", "options", "sizes"),
    [
        ("add.py", SHORT_X, "-p tile=256", "256 bytes here, and needs 512"),
        (
            "add.asc",
            ("inX, BUFFER_NUM, TILE * sizeof(half)", "inX, BUFFER_NUM, TILE"),
            "-p TILE=256",
            "256 bytes here, and needs 512",
        ),
    ],
)
def test_a_short_buffer_is_named_where_it_is_made(broken, kernel, edit, options, sizes):
    (finding,) = broken(edit, kernel=kernel, options=options)
    line = (KERNELS / kernel).read_text("utf-8").partition(edit[0])[0].count("\n") + 1
    (mark,) = (each for each in finding["locations"] if each["line"] == line)
    assert sizes in mark["note"]
    assert "InitBuffer" in finding["fix"]


def test_an_ignored_cause_hides_no_wrong_result(broken):
    (finding,) = broken(SHORT_STORE, options="")
    assert [echo["rule"] for echo in finding["echoes"]] == ["mismatch"]
    for edit, rule in (SHORT_STORE, "unwritten-output"), (SHORT_X, "out-of-bounds"):
        assert "mismatch" in [each["rule"] for each in broken(edit, options=f"--ignore {rule}")]


@pytest.mark.parametrize("event", ["V_MTE2", "MTE2_V", "MTE3_V", "V_MTE3"])
def test_a_missing_wait_is_one_race(broken, event):
    edit = f"asc.wait_flag(asc.HardEvent.{event}, side)", "pass"
    (finding,) = broken(edit, kernel="add_flags.py", options="")
    assert finding["rule"] == "race"
    assert event in finding["fix"]


@pytest.mark.parametrize("synchronised", [False, True])
def test_a_missing_sync_all_is_one_race(synchronised):
    def rotate(x, workspace, z):
        pipe, buffer, core = asc.TPipe(), asc.TBuf(), asc.get_block_idx()
        pipe.init_buffer(buffer, 256)

        def move(target, source):
            asc.data_copy(buffer.get(asc.float32), gm(source), 64)
            drain()
            asc.data_copy(gm(target), buffer.get(asc.float32), 64)
            drain()

        move(workspace + 64 * core, x + 64 * core)
        if synchronised:
            asc.sync_all()
        move(z + 64 * core, workspace + 64 * ((core + 1) % 4))

    x = np.arange(256, dtype=np.float32)
    arguments = {"x": x, "workspace": np.zeros_like(x), "z": np.zeros_like(x)}
    launch = Launch(
        rotate, arguments, "k", 4, frozenset(["workspace", "z"]), {"z": np.roll(x, -64)}
    )
    result = run_launch(launch, Settings(load_chip("910B2")))
    assert [each.rule for each in result.findings] == ([] if synchronised else ["cross-core-race"])


def test_a_short_buffer_that_reaches_a_library_calls_scratch(broken):
    edit = "out_z, 2, tile * z.dtype.sizeof()", "out_z, 2, tile * z.dtype.sizeof() // 2"
    (finding,) = broken(edit, kernel="gelu.py", options="")
    assert (finding["rule"], finding["severity"]) == ("out-of-bounds", "error")
