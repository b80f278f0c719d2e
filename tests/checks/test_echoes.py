"""A bundled kernel, broken in one way, has one finding. Broken in two ways, it has two."""

import json
from pathlib import Path

import pytest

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
