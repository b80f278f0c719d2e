import json
import zipfile
from dataclasses import asdict

import numpy as np
import pytest

from aicore_sim import load_runs
from aicore_sim.base.errors import UsageError
from aicore_sim.views.exports.saved_run import is_saved_run, write_runs


@pytest.fixture
def path(tmp_path, make_run, race):
    path = tmp_path / "运行.py"
    with path.open("wb") as file:
        write_runs([make_run(3, 2, "加", findings=[race]), make_run(0, values=False)], file)
    return path


def edit(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    description = json.loads(members["aicore-sim-runs.json"])
    change(description)
    members["aicore-sim-runs.json"] = json.dumps(description)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_round_trip_loses_nothing(path, make_run, race):
    assert is_saved_run(path)
    first, second = load_runs(path)
    np.testing.assert_equal(asdict(first), asdict(make_run(3, 2, "加", findings=[race])))
    np.testing.assert_equal(asdict(second), asdict(make_run(0, values=False)))
    assert first.findings == [race]


def test_a_field_that_an_older_file_lacks_gets_its_default(path):
    edit(path, lambda description: description["runs"][0].pop("comparisons"))
    assert load_runs(path)[0].comparisons == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda description: description.update(version=3), "newer"),
        (lambda description: description["runs"][0].pop("chip"), "damaged.*chip"),
        (lambda description: description["runs"][0].update(params=3), "damaged"),
        (lambda description: description["runs"][0]["timeline"].update(sites=[]), "damaged"),
        (lambda description: description["runs"][0]["timeline"].update(kinds={}), "damaged"),
        (lambda description: description["runs"][0]["timeline"]["pipes"].pop(3), "damaged"),
        (lambda description: description["runs"][0]["timeline"]["pipes"].reverse(), "damaged"),
        (lambda description: description["runs"][0].update(instructions="3"), "damaged"),
    ],
)
def test_a_wrong_description_is_refused(path, change, cause):
    edit(path, change)
    with pytest.raises(UsageError, match=cause):
        load_runs(path)


def test_a_file_cut_short_is_called_damaged(path):
    path.write_bytes(path.read_bytes()[:-200])
    assert is_saved_run(path)
    with pytest.raises(UsageError, match="cut short"):
        load_runs(path)


def test_other_files_are_not_saved_runs(tmp_path):
    np.savez(tmp_path / "x.npz", x=np.zeros(3))
    for name, cause in (("x.npz", "not a saved run"), ("none", "cannot read"), ("", "cannot read")):
        assert not is_saved_run(tmp_path / name)
        with pytest.raises(UsageError, match=cause):
            load_runs(tmp_path / name)
