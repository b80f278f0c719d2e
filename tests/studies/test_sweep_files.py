import pickle

import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.run.settings import Settings
from aicore_sim.studies.sweep import Sweep
from aicore_sim.studies.sweep.file import load_sweep
from aicore_sim.targets import Bindings, find_target

SWEEP = """\
# 队列深度
format = 1
target = "add"
cores = 2
variants = [{ depth = 1 }, { depth = 2, buffers = 3 }]
[params]
tile = [256, 512]
"""


def points(sweep):
    return sweep.points(Bindings(), Settings(load_chip("910B2")))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_variants_are_crossed_with_the_grid(tmp_path, encoding, newline):
    path = tmp_path / "sweep.toml"
    path.write_text(SWEEP, encoding, newline=newline)
    assert [point.bindings.params for point in points(load_sweep(path))] == [
        {"tile": "256", "depth": "1"},
        {"tile": "256", "depth": "2", "buffers": "3"},
        {"tile": "512", "depth": "1"},
        {"tile": "512", "depth": "2", "buffers": "3"},
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("cores", "coers", "did you mean 'cores'"),
        ("cores = 2", "cores = 2.5", "cores must be a whole number"),
        ("format = 1", "format = 2", "reads format 1"),
        ("format = 1", "", "format = 1"),
        ('target = "add"', "", "names no kernel"),
        ("[256, 512]", "[]", "tile has no values"),
        ("[params]", "[params", "line 6"),
    ],
)
def test_a_wrong_file_names_its_cause(tmp_path, old, new, cause):
    path = tmp_path / "sweep.toml"
    path.write_text(SWEEP.replace(old, new), "utf-8")
    with pytest.raises(UsageError, match=cause):
        load_sweep(path)


def test_paths_start_from_the_file(tmp_path):
    (tmp_path / "mine.py").write_text("def case(): ...")
    (tmp_path / "sweep.toml").write_text('format = 1\ntarget = "mine.py"')
    assert load_sweep(tmp_path / "sweep.toml").target.path == tmp_path / "mine.py"


def test_a_point_pickles_without_its_tensors():
    [point] = points(Sweep(find_target(["add"]), {"length": ["65536"]}))
    packed = pickle.dumps(point)
    assert len(packed) < 10_000
    assert pickle.loads(packed).run().results[0].to_dict() == point.run().results[0].to_dict()


def test_a_huge_grid_is_refused():
    with pytest.raises(UsageError, match="1000000 configurations"):
        points(Sweep(find_target(["add"]), {name: ["1"] * 100 for name in "abc"}))
