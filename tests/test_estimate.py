"""Estimates against full runs. The sample and the chip are small, to keep the full runs quick."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.base import bundled
from aicore_sim.run.estimate import launch

CHIP = load_chip("910B2")
TILE = 4096


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(launch, "FIRST_SAMPLE", 2000)
    monkeypatch.setattr(launch, "LEAST_FOR_A_CORE", 600)
    monkeypatch.setattr(launch, "WHOLE_IF_IN_DOUBT", 0)


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def copier(x, z, tiles, length=lambda tile: TILE):
    """`tiles` gives a block's tiles, and `length` the part of one that it copies."""
    local = asc.LocalTensor(asc.float16, asc.TPosition.VECIN, 0, TILE)
    for tile in tiles(asc.get_block_idx()):
        asc.data_copy(local, gm(x)[tile * TILE :], length(tile))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(gm(z)[tile * TILE :], local, length(tile))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def copy(count, *arguments, kernel=copier, **options):
    x, z = np.zeros((2, count * TILE), np.float16)
    return aicore_sim.simulate(kernel, x, z, *arguments, **options)


@pytest.mark.parametrize(
    "line",
    [
        "add -p length=5000001 --cores 3",
        "add -p length=4000000 --cores 800",
        "softmax -p rows=1000 --cores 2",
        "sum_cores -p length=8000000 --cores 4",
        "matmul -p m=2048 -p n=2048 -p k=512 --cores 3",
        "matmul_gelu -p m=1024 -p n=2048 -p k=256 --cores 2",
        "flash_attention -p heads=16 --cores 2",
        "add.asc --input x=float16[9000000] --input y=float16[9000000] --output z=float16[9000000]"
        " -p length=x.size --cores 4",
    ],
)
def test_an_estimate_is_within_three_percent(cli, line):
    [estimate] = cli(f"run {line} --estimate --json").json["runs"]
    [full] = cli(f"run {line} --timing-only --json").json["runs"]
    assert (estimate["ok"], estimate["estimated"], full["estimated"]) == (True, True, False)
    assert estimate["sample"]["doubts"] == []
    share = estimate["instructions"] / full["instructions"]
    assert estimate["sample"]["share"] == pytest.approx(share, rel=0.1)
    assert share < 0.5
    assert estimate["task_us"] == pytest.approx(full["task_us"], rel=0.03)
    low, high = np.divide(estimate["task_us_range"], estimate["task_us"])
    assert low < full["task_us_range"][0] / full["task_us"]
    assert high > full["task_us_range"][1] / full["task_us"]


@pytest.mark.parametrize("l2", ["cold", "warm", "dirty"])
def test_l2_fills_after_the_sample(l2):
    chip = replace(CHIP, l2_bytes=32 << 20, hbm_gb_per_s=20)
    job = 6000, lambda block: range(block, 6000, 4)
    estimate, full = (
        copy(*job, cores=4, chip=chip, l2=l2, values=False, estimate=each) for each in (True, False)
    )
    roomy = copy(*job, cores=4, chip=replace(chip, l2_bytes=1 << 30), values=False)
    assert full.task_us > 1.2 * roomy.task_us
    assert estimate.sample.share < 0.2
    assert estimate.task_us == pytest.approx(full.task_us, rel=0.03)


def test_the_core_with_the_most_work_decides():
    starts = 0, 700, 3500, 4200, 5000
    job = 5000, lambda block: range(starts[block], starts[block + 1])
    estimate = copy(*job, cores=4, estimate=True)
    assert estimate.sample.is_partial
    assert estimate.task_us == pytest.approx(copy(*job, cores=4, values=False).task_us, rel=0.03)


def two_phases(x, z, tiles):
    copier(x, z, tiles)
    local = asc.LocalTensor(asc.float16, asc.TPosition.VECIN, 0, TILE)
    for _ in range(2000):
        asc.exp(local, local, TILE)


def with_a_barrier(x, z, tiles):
    copier(x, z, tiles)
    asc.sync_all()
    copier(x, z, tiles)


def in_turn(block):
    return range(block, 4000, 2)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ((in_turn, lambda tile: 64 if tile < 2000 else TILE), {"cores": 2}),
        ((in_turn,), {"cores": 2, "kernel": two_phases}),
        ((in_turn,), {"cores": 2, "kernel": with_a_barrier}),
        ((lambda block: [block], lambda tile: 16 + tile // 16 * 16), {"cores": 1000}),
    ],
    ids=["ragged rows", "two phases", "a barrier", "ragged blocks"],
)
def test_an_unlike_rest_is_noticed_and_a_moderate_launch_then_runs_whole(
    monkeypatch, arguments, options
):
    doubtful = copy(4000, *arguments, estimate=True, **options)
    assert doubtful.sample.doubts
    assert doubtful.task_us_range[1] > 1.25 * doubtful.task_us
    monkeypatch.setattr(launch, "WHOLE_IF_IN_DOUBT", 100_000)
    whole = copy(4000, *arguments, estimate=True, **options)
    assert (whole.estimated, whole.sample.share) == (True, 1)
    assert whole.task_us == copy(4000, *arguments, values=False, **options).task_us


def test_control_flow_that_depends_on_data_is_noticed():
    def kernel(x, z, counts):
        copier(x, z, lambda block: in_turn(block)[: gm(counts).get_value(block)])

    result = copy(4000, np.array([2000, 2000], np.int32), kernel=kernel, cores=2, estimate=True)
    assert "depend on data" in result.sample.doubts[0]


def test_settings_that_every_core_reads_first_are_not_taken_for_data():
    def kernel(x, z, counts):
        copier(x, z, lambda block: in_turn(block)[: gm(counts).get_value(0)])

    result = copy(4000, np.array([2000], np.int32), kernel=kernel, cores=2, estimate=True)
    assert (result.sample.is_partial, result.sample.doubts) == (True, ())


def test_a_fault_in_the_sample_is_found():
    result = copy(4000, lambda block: range(4000), cores=2, estimate=True)
    assert "cross-core-race" in [finding.rule for finding in result.findings]


def test_a_kernel_keeps_a_parameter_of_the_same_name():
    given = []
    result = aicore_sim.simulate(lambda estimate: given.append(estimate), estimate=7)
    assert (given, result.estimated) == ([7], False)


def test_the_reports_say_that_it_is_an_estimate(cli):
    size = "-p length=1610612736 -p tile=8192"
    assert "estimate from 0.06% of" in cli(f"run add {size} --estimate --save add.zip").out
    assert "estimate from 0.06% of" in cli("plot add.zip -o add.png").out
    assert "ranks estimates" in cli(f"compare add {size} -p buffers=1,2 --estimate -j 1").out
    case = runpy.run_path(str(bundled.KERNELS / "add.py"))["case"]
    assert aicore_sim.compare(case, estimate=True, jobs=1).results[0].estimated
