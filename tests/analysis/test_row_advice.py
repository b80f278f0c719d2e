"""Advice for kernels that reduce a row at a time, or that order their pipes by hand."""

import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc

FLOAT, WIDTH, ROWS = asc.float32, 4096, 12
EVENT, PIPE = asc.HardEvent, asc.PipeID


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def hand_over(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


def plain_max(work, row):
    asc.reduce_max(work, row, work, WIDTH)


def max_and_index(work, row):
    asc.reduce_max(work, row, work, WIDTH, cal_index=True)


def folded_max(work, row):
    asc.duplicate(work, -np.inf, 64)
    asc.max(work, row, work, 64, WIDTH // 64, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))
    asc.whole_reduce_max(work, work, 64, 1, 1, 1, 8)


def sums_of_repeats(work, row):
    asc.whole_reduce_sum(work, row, 64, WIDTH // 64, 1, 1, 8)


def sum_in_two_steps(work, row):
    sums_of_repeats(work, row)
    asc.whole_reduce_sum(work, work, 64, 1, 1, 1, 8)


def folded_sum(work, row):
    asc.duplicate(work, 0.0, 64)
    asc.add(work, row, work, 64, WIDTH // 64, asc.BinaryRepeatParams(1, 1, 1, 0, 8, 0))
    asc.whole_reduce_sum(work, work, 64, 1, 1, 1, 8)


def shifted(x, z, reduce=plain_max, buffers=1, ahead=0, depth=1):
    """Subtract from each row what `reduce` makes of it. The row's buffer is held until then."""
    pipe, scratch = asc.TPipe(), asc.TBuf()
    in_x, out_z = asc.TQue(asc.TPosition.VECIN, depth), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_x, buffers, 4 * WIDTH)
    pipe.init_buffer(out_z, 2, 4 * WIDTH)
    pipe.init_buffer(scratch, 1024)
    work = scratch.get(FLOAT)

    def load(i):
        local = in_x.alloc_tensor(FLOAT)
        asc.data_copy(local, in_gm(x)[i * WIDTH :], WIDTH)
        in_x.enque(local)

    for i in range(ROWS):
        if i == 0 or not ahead:
            load(i)
        row = in_x.deque(FLOAT)
        if ahead and i + 1 < ROWS:
            load(i + 1)
        reduce(work, row)
        value = work.get_value(0)
        result = out_z.alloc_tensor(FLOAT)
        asc.adds(result, row, -value, WIDTH)
        in_x.free_tensor(row)
        out_z.enque(result)
        result = out_z.deque(FLOAT)
        asc.data_copy(in_gm(z)[i * WIDTH :], result, WIDTH)
        out_z.free_tensor(result)


def doubled(x, z, before_load=None, after_load=None, after_store=None):
    """Each row has its own place in UB, so only a row's own three steps need an order."""
    half = WIDTH // 2
    for i in range(2 * ROWS):
        local = asc.LocalTensor(FLOAT, asc.TPosition.VECIN, 4 * half * i, half)
        if before_load:
            before_load()
        asc.data_copy(local, in_gm(x)[i * half :], half)
        (after_load or (lambda: hand_over(EVENT.MTE2_V)))()
        asc.muls(local, local, 2.0, half)
        hand_over(EVENT.V_MTE3)
        asc.data_copy(in_gm(z)[i * half :], local, half)
        if after_store:
            after_store()


def gathered(x, z, rows_a_copy=1):
    """Tiles of 32 short rows, with a gap after each row in GM."""
    pipe, width = asc.TPipe(), 128
    in_x, out_z = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    for queue in in_x, out_z:
        pipe.init_buffer(queue, 2, 4 * WIDTH)
    rows = asc.DataCopyParams(rows_a_copy, width // 8, width // 8, 0)
    for i in range(ROWS // 2):
        local = in_x.alloc_tensor(FLOAT)
        for row in range(0, 32, rows_a_copy):
            asc.data_copy(local[row * width :], in_gm(x)[2 * (i * WIDTH + row * width) :], rows)
        in_x.enque(local)
        local, result = in_x.deque(FLOAT), out_z.alloc_tensor(FLOAT)
        asc.abs(result, local, WIDTH)
        in_x.free_tensor(local)
        out_z.enque(result)
        result = out_z.deque(FLOAT)
        asc.data_copy(in_gm(z)[i * WIDTH :], result, WIDTH)
        out_z.free_tensor(result)


def summed(x, z, rows_a_tile=1):
    """Scale short rows by their sums, which takes a call for each row however they are copied."""
    pipe, scratch, width = asc.TPipe(), asc.TBuf(), 256
    in_x, out_z = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    tile = rows_a_tile * width
    for queue in in_x, out_z:
        pipe.init_buffer(queue, 2, 4 * tile)
    pipe.init_buffer(scratch, 1024)
    work = scratch.get(FLOAT)
    for start in range(0, ROWS * WIDTH, tile):
        local = in_x.alloc_tensor(FLOAT)
        asc.data_copy(local, in_gm(x)[start:], tile)
        in_x.enque(local)
        local, result = in_x.deque(FLOAT), out_z.alloc_tensor(FLOAT)
        for row in range(0, tile, width):
            asc.reduce_sum(work, local[row:], work, width)
            asc.muls(result[row:], local[row:], 1 / work.get_value(0), width)
        in_x.free_tensor(local)
        out_z.enque(result)
        result = out_z.deque(FLOAT)
        asc.data_copy(in_gm(z)[start:], result, tile)
        out_z.free_tensor(result)


def drain():
    asc.pipe_barrier(PIPE.PIPE_ALL)


def run(kernel, **options):
    result = aicore_sim.simulate(kernel, *np.ones((2, ROWS * WIDTH), np.float32), **options)
    assert not result.findings
    return result


def of_kind(result, kind):
    return next((advice for advice in result.advice if advice.kind == kind), None)


TWINS = {
    "a held buffer": (
        "late-prefetch",
        "give in_x one more buffer: 16 KiB",
        shifted,
        {},
        {"buffers": 2, "ahead": 1},
    ),
    "a spare buffer": (
        "late-prefetch",
        "loads of x before that wait",
        shifted,
        {"buffers": 2},
        {"buffers": 2, "ahead": 1},
    ),
    "maximum": ("slow-reduction", "64 elements with Max", shifted, {}, {"reduce": folded_max}),
    "two steps": (
        "slow-reduction",
        "64 elements with Add",
        shifted,
        {"reduce": sum_in_two_steps},
        {"reduce": folded_sum},
    ),
    "a copy for each row": ("small-transfers", "in one copy", gathered, {}, {"rows_a_copy": 32}),
    "a row for a tile": ("small-transfers", "16 times as large", summed, {}, {"rows_a_tile": 16}),
    "barrier": ("needless-sync", "orders nothing", doubled, {"after_store": drain}, {}),
    "flag": (
        "needless-sync",
        "orders nothing",
        doubled,
        {"before_load": lambda: hand_over(EVENT.MTE3_MTE2)},
        {},
    ),
    "wide barrier": ("needless-sync", "MTE2_V would do", doubled, {"after_load": drain}, {}),
}


@pytest.mark.parametrize(("kind", "words", "kernel", "slow", "mended"), TWINS.values(), ids=TWINS)
def test_following_advice_gains_what_it_predicts(kind, words, kernel, slow, mended):
    before, after = run(kernel, **slow), run(kernel, **mended)
    advice = of_kind(before, kind)
    assert words in " ".join([advice.fix, *(mark.note for mark in advice.locations)])
    assert advice.estimate == "prediction"
    assert advice.gain_us == pytest.approx(before.task_us - after.task_us, rel=0.2)
    assert of_kind(after, kind) is None


def test_a_second_buffer_is_not_asked_for_where_there_is_one():
    assert "buffer" not in of_kind(run(shifted, buffers=2), "late-prefetch").fix


@pytest.mark.parametrize("reduce", [max_and_index, sums_of_repeats])
def test_a_reduction_that_a_fold_would_spoil_is_left_alone(reduce):
    assert of_kind(run(shifted, reduce=reduce), "slow-reduction") is None


def test_a_barrier_that_only_a_late_round_needs_is_left_alone():
    def reusing(x, z):
        for i in range(400):
            local = asc.LocalTensor(FLOAT, asc.TPosition.VECIN, 256 * (i % 399), 64)
            asc.data_copy(local, in_gm(x)[i * 64 :], 64)
            hand_over(EVENT.MTE2_MTE3)
            asc.data_copy(in_gm(z)[i * 64 :], local, 64)
            drain()

    assert of_kind(run(reusing), "needless-sync") is None
