"""Every view of a launch with Cube cores, on the two bundled matrix products."""

import csv
import io
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from harness import example
from matplotlib.patches import FancyArrowPatch

import aicore_sim
from aicore_sim import load_runs
from aicore_sim.analysis.path import critical_path
from aicore_sim.views.comparison.data import comparison_csv
from aicore_sim.views.exports.msprof import profiler_files
from aicore_sim.views.exports.saved_run import write_runs
from aicore_sim.views.exports.trace import write_trace
from aicore_sim.views.figures.comparison import plot_comparison
from aicore_sim.views.terminal.run import print_run

AIC_PIPES = ["S", "MTE2", "MTE1", "M", "FIX", "MTE3"]
AIV_PIPES = ["S", "MTE2", "V", "MTE3"]


@cache
def product(name, cores=1, **params):
    case = example(name)["case"](**params)
    arrays = [np.ones(spec.shape, spec.dtype) for spec in (case.inputs | case.outputs).values()]
    result = aicore_sim.simulate(case.kernel, *arrays, **case.scalars, cores=cores, l2="warm")
    assert result.findings == []
    return result


@pytest.fixture
def mixed():
    """Two blocks, with two tiles each."""
    return product("matmul_gelu", 2, m=256, n=256, k=256)


@pytest.fixture
def cube():
    return product("matmul", m=128, n=256, k=8192)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_json_counts_blocks_and_describes_each_kind(mixed):
    entry = mixed.to_dict()
    kinds = entry["core_kinds"]
    assert entry["cores"] == 2
    assert {kind: list(own["pipes"]) for kind, own in kinds.items()} == {
        "AIC": AIC_PIPES,
        "AIV": AIV_PIPES,
    }
    assert kinds["AIV"] == {"cycles": entry["cycles"], "pipes": entry["pipes"]}
    for own in kinds.values():
        for pipe in own["pipes"].values():
            assert pipe["busy_cycles"] + sum(pipe["stall_cycles"].values()) == own["cycles"]


def test_a_vector_kernel_has_one_kind(make_run):
    entry = make_run(cores=2).to_dict()
    assert entry["core_kinds"] == {"AIV": {"cycles": 400, "pipes": entry["pipes"]}}


def test_the_text_has_each_kind_and_the_memories_in_use(mixed, printed):
    lines = printed(lambda console: print_run(mixed, console, explain=True)).splitlines()
    assert lines[0].startswith("matmul_gelu on 910B2, 2 AICs and 4 AIVs")
    assert "  L0C     128 KiB of 128 KiB (100%)" in lines
    assert not any(line.startswith("  BT") for line in lines)
    assert [line.split()[0] for line in lines if " busy 0 " in line] == ["AIC", "AIV"]
    assert [line.split()[3] for line in lines if "Every cycle" in line] == ["AIC", "AIV"]


def test_the_verdict_says_what_starves_the_cube(cube):
    assert "The Cube is fed" in cube.to_dict()["verdict"]
    for result, cause in (
        (product("matmul", m=128, n=256, k=8192, l1_buffers=1), "copying in (MTE2)"),
        (product("matmul", m=128, n=256, k=8192, l0_buffers=1), "loading L0 (MTE1)"),
        (product("matmul", m=512, n=512, k=16), "copying results out (FIX)"),
        (product("matmul_gelu", m=1024, n=512, k=16), "work on the vector cores"),
    ):
        assert f"The Cube is starved by {cause}" in result.to_dict()["verdict"]


def test_one_buffer_is_blamed_only_where_it_costs_much():
    assert (
        product("matmul", m=128, n=256, k=8192, l1_buffers=1).to_dict()["limit"] == "single-buffer"
    )
    # L0C has one buffer here too, but the time goes to many small copies.
    result = product("matmul", m=256, n=256, k=4096, tile_k=32)
    assert result.to_dict()["limit"] != "single-buffer"


def test_the_critical_path_goes_from_the_cube_core_to_a_vector_core(mixed):
    path, cores = critical_path(mixed.timeline), mixed.timeline.cores
    assert [cores[core].kind for core in path["core"][[0, -1]]] == ["AIC", "AIV"]
    assert (path["end"] - path["start"]).sum() == mixed.cycles


def test_the_plot_has_the_aic_above_its_aivs(mixed):
    axes = mixed.plot(cores=[3, 4, 5]).axes[0]
    names = [label.get_text().partition(":")[0] for label in axes.get_yticklabels()]
    assert list(dict.fromkeys(names)) == ["AIC 1", "AIV 2", "AIV 3"]
    # Each vector core waits for each of the two tiles.
    assert sum(isinstance(each, FancyArrowPatch) for each in axes.get_children()) == 4
    assert len(mixed.plot().axes[0].get_yticklabels()) == len(names)
    assert len(mixed.plot(cores=range(6)).axes[0].get_yticklabels()) == 6


def test_the_trace_joins_the_cores(mixed, make_run):
    file = io.StringIO()
    write_trace([make_run(), mixed], file)
    events = json.loads(file.getvalue())["traceEvents"]
    names = {each["pid"]: each["args"]["name"] for each in events if each["name"] == "process_name"}
    cores = [f"block{i}.{core}" for i in (0, 1) for core in ("cube0", "vector0", "vector1")]
    assert list(names.values()) == ["core0", *cores]
    assert {names[each["pid"]] for each in events if each["name"] == "Mmad"} == set(cores[::3])
    ends = [names[each["pid"]] for each in events if each["name"] == "cross-core flag"]
    assert set(zip(ends[::2], ends[1::2], strict=True)) == {
        (f"block{i}.cube0", f"block{i}.vector{j}") for i in (0, 1) for j in (0, 1)
    }


def test_the_profiler_has_a_row_for_each_core(mixed, cube):
    files = profiler_files([mixed])
    [basics], cores = rows(files[Path("OpBasicInfo.csv")]), rows(files[Path("PipeUtilization.csv")])
    assert [basics[key] for key in ("Op Type", "Block Dim", "Mix Block Dim")] == ["mix", "2", "4"]
    assert [(row["block_id"], row["sub_block_id"]) for row in cores] == [
        (block, core) for block in "01" for core in ("cube0", "vector0", "vector1")
    ]
    assert len(cores[0]) == 48 + 1  # the profiler's columns, and the last comma
    for column in ("aic_cube_ratio", "aic_mte1_ratio", "aic_fixpipe_active_bw(GB/s)"):
        assert [row[column] != "NA" for row in cores] == [True, False, False] * 2
    assert rows(profiler_files([cube])[Path("OpBasicInfo.csv")])[0]["Op Type"] == "cube"


def test_a_saved_run_gives_the_same_report(mixed, tmp_path):
    with (tmp_path / "mixed.run").open("wb") as file:
        write_runs([mixed], file)
    assert load_runs(tmp_path / "mixed.run")[0].to_dict() == mixed.to_dict()


def test_a_comparison_weighs_the_cube_cores_memories(cube, mixed):
    single = product("matmul", m=128, n=256, k=8192, l1_buffers=1)
    table = rows(comparison_csv([single, cube], 1))
    assert [row["l1_bytes"] for row in table] == [str(n * 384 * 256 * 2) for n in (1, 2)]
    assert [row["pareto"] for row in table] == ["true", "true"]
    assert "free buffer" in table[1]["why"]
    [row] = rows(comparison_csv([mixed], 0))
    assert {"AIC.M_busy_ratio", "AIV.V_busy_ratio", "ub_bytes"} <= set(row)
    figure = plot_comparison([single, cube, mixed], 1, "pareto")
    assert figure.axes[0].get_xlabel() == "buffer use (KiB)"
