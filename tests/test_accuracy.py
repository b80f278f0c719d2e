"""The quick part of benchmarks/accuracy: the model against what real cards measured."""

import re
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

from aicore_sim.base.bundled import CHIPS
from aicore_sim.report.uncertainty import LEFT_OUT, TIE_MARGIN
from aicore_sim.studies.calibrate import predict
from benchmarks.accuracy import public
from benchmarks.accuracy.fitting import FITTED, FROM_PUBLIC_KERNELS, READ_OFF
from benchmarks.accuracy.suite import ROWS, bank_cycles, launch_curve, rankings

# By how much each is shortened.
QUICK = {
    "add_1_core": 128,
    "add_two_buffers": 8,
    "add_bypass": 4,
    "read_wide_tiles": 2,
    "read_misaligned": 2,
    "read_same_order": 8,
    "read_rotated": 8,
    "queues_1_core": 256,
    "queues_8_cores": 16,
    "queues_tiny": 1,
    "warm_mul_1": 1,
    "warm_mul_8": 1,
    "loop_mul": 10,
    "loop_copy": 32,
}
QUICK_CUBE = {
    "nd2nz_narrow_tiles": 8,
    "nd2nz_wide_tiles": 8,
    "nd2nz_misaligned": 8,
    "nd2nz_same_order": 4,
    "nd2nz_rotated": 4,
    "cube_tiles": 10,
    "cube_fixpipe": 4,
    "cube_l1_to_l0": 4,
    "cube_gm_to_l1": 4,
    "cube_then_add_4": 1,
    "matmul": 16,
    "library_one_core": 32,
    "library_deep_l1": 16,
}


@cache
def predicted(name):
    return predict(ROWS[name].measurement((QUICK | QUICK_CUBE)[name]))


def error(name):
    return abs(predicted(name).task_us / ROWS[name].task_us - 1)


def test_task_durations():
    assert max(map(error, QUICK)) < 0.15
    assert mean(map(error, QUICK)) < 0.05


def test_task_durations_on_the_cube_core():
    assert max(map(error, QUICK_CUBE)) < 0.15
    assert mean(map(error, QUICK_CUBE)) < 0.06


@pytest.mark.parametrize(
    ("name", "pipe"),
    [("matmul", "M"), *(("cube_tiles", pipe) for pipe in ("MTE2", "MTE1", "M", "FIX"))],
)
def test_the_cube_cores_pipes(name, pipe):
    assert predicted(name).pipe_us[pipe] == pytest.approx(ROWS[name].pipe_us[pipe], rel=0.05)


def test_vector_times():
    for name in QUICK:
        if (measured := ROWS[name].pipe_us.get("V", 0)) > 1:
            assert predicted(name).pipe_us["V"] == pytest.approx(measured, rel=0.05), name


def test_configurations_rank_as_on_the_card():
    assert set(rankings({name: predicted(name).task_us for name in QUICK}).values()) == {True}


def test_bank_layouts():
    cycles = bank_cycles().values()
    assert all(model == pytest.approx(card, rel=0.1) for card, model in cycles)
    assert sum(model == card for card, model in cycles) >= 7


def test_launch_curve():
    assert mean(abs(point.error(predict(point))) for point in launch_curve()) < 0.06


def test_the_range_holds_four_left_out_measurements_in_five():
    assert 0.8 <= public.within_range(LEFT_OUT) < 0.85


def test_left_out_runs_rank_as_on_the_card():
    assert mean(public.in_order()) >= 0.95


def test_a_tie_is_the_left_out_error_of_a_ratio():
    assert round(public.ratio_error(), 2) == TIE_MARGIN


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/accuracy.md"])
def test_the_headline_is_the_left_out_error(page):
    text = (Path(__file__).parents[1] / page).read_text("utf-8")
    assert f"{mean(abs(run.error) for run in public.RUNS):.1%}" in text


def test_under_50_numbers_are_fitted_and_the_chip_file_marks_them():
    marked = re.findall(r"^\w.*# .*\bfitted\b", (CHIPS / "core.toml").read_text(), re.MULTILINE)
    assert len(marked) == len(FITTED) + len(FROM_PUBLIC_KERNELS) + len(READ_OFF) < 50
