"""Reductions against a model that works one element at a time."""

import numpy as np
import pytest
from harness import in_ub, rules, same_bits

from aicore_sim import asc

FLOATS = pytest.mark.parametrize("dtype", [np.float16, np.float32])
SEEDS = pytest.mark.parametrize("seed", range(6))
KINDS = pytest.mark.parametrize("kind", ["sum", "max", "min"])


def numbers(rng, dtype, size, edges=False):
    values = (rng.standard_normal(size) * 9).astype(dtype)
    if edges:
        values[rng.integers(size, size=12)] = [np.inf, -np.inf, np.nan, 6e4, 6e-8, 0] * 2
    return values


def some_mask(rng, lanes):
    """A mask in either form, and its active lanes."""
    if rng.random() < 0.5:
        count = int(rng.integers(1, lanes + 1))
        return count, set(range(count))
    active = set(rng.integers(lanes, size=rng.integers(1, lanes)).tolist())
    bits = sum(1 << lane for lane in active)
    return [bits % 2**64, bits >> 64], active


def tree(values):
    if len(values) == 1:
        return values[0]
    with np.errstate(all="ignore"):
        return tree(values[: len(values) // 2]) + tree(values[len(values) // 2 :])


def model(kind, elements, span, dtype):
    """The result and its position, from a dict of the active elements."""
    if kind == "sum":
        return tree([elements.get(lane, dtype(0)) for lane in span]), 0
    live = [lane for lane in span if lane in elements]
    nans = [lane for lane in live if np.isnan(elements[lane])]
    best = nans[0] if nans else {"max": max, "min": min}[kind](live, key=elements.get)
    return elements[best], best


@FLOATS
@SEEDS
@pytest.mark.parametrize(
    "name",
    ["pair_reduce_sum", "repeat_reduce_sum", "reduce_pair_elem"]
    + [
        form.format(kind)
        for kind in ("sum", "max", "min")
        for form in (
            "whole_reduce_{}",
            "block_reduce_{}",
            "reduce_repeat {}",
            "reduce_data_block {}",
        )
    ],
)
def test_one_instruction(name, dtype, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    width = np.dtype(dtype).itemsize
    lanes, per_block = 256 // width, 32 // width
    kind = name[-3:] if name[-3:] in ("max", "min") else "sum"
    group = 2 if "pair" in name else per_block if "block" in name else lanes
    mask, active = some_mask(rng, lanes)
    times, dst_rep, blk, rep = rng.integers([1, 1, 0, 0], [5, 3, 3, 12]).tolist()
    order = asc.ReduceOrder(seed % 4)
    indexed = group == lanes and kind != "sum"
    src, dst = numbers(rng, dtype, 1024, edges=True), numbers(rng, dtype, 512)
    expected = dst.copy()
    for r in range(times):
        elements = {
            i: src[(r * rep + i // per_block * blk) * per_block + i % per_block] for i in active
        }
        for g in {lane // group for lane in active}:
            value, lane = model(kind, elements, range(g * group, (g + 1) * group), dtype)
            raw = np.array([lane], np.uint32).view(dtype)
            out = [[value, raw[0]], [raw[0], value], [value], raw][order if indexed else 2]
            start = (r * dst_rep * lanes // group + g) * len(out)
            expected[start : start + len(out)] = out

    call, _, typed = name.partition(" ")
    arguments = (times, mask) if name.startswith(("block", "pair")) else (mask, times)
    arguments += (dst_rep, blk, rep) + (order,) * indexed
    if name == "repeat_reduce_sum":
        arguments = times, mask, 0, blk, dst_rep, rep
    keywords = {"reduce_type": asc.ReduceType[typed.upper()]} if typed else {}
    assert in_ub(lambda d, s: getattr(asc, call)(d, s, *arguments, **keywords), dst, src).ok
    np.testing.assert_array_equal(dst, expected)


@FLOATS
@SEEDS
@KINDS
@pytest.mark.parametrize("counted", [True, False])
def test_whole_tensor(kind, counted, dtype, seed):
    rng = np.random.default_rng(seed)
    lanes = 256 // np.dtype(dtype).itemsize
    src, dst = numbers(rng, dtype, 12288, edges=seed == 5), np.zeros(16, dtype)
    if counted:
        count = int(rng.integers(1, [60, 600, 12288][seed % 3]))
        arguments, repeats = (count,), -(-count // lanes)
        elements = dict(enumerate(src[:count]))
    else:
        (mask, active), repeats = some_mask(rng, lanes), int(rng.integers(1, 90))
        arguments = mask, repeats, 8
        elements = {r * lanes + i: src[r * lanes + i] for r in range(repeats) for i in active}
    value, position = model(kind, elements, range(16384), dtype)
    if counted and kind == "sum":
        value = dtype(0)
        for r in range(repeats):
            value = tree(
                [value, model(kind, elements, range(r * lanes, (r + 1) * lanes), dtype)[0]]
            )
    arguments += (True,) * (kind != "sum")
    call = getattr(asc, f"reduce_{kind}")
    assert in_ub(lambda *tensors: call(*tensors, *arguments), dst, src, np.zeros(512, dtype)).ok
    np.testing.assert_array_equal(dst[0], value)
    assert dst.view(f"u{dst.itemsize}")[1] == position


def test_saturation_clamps_each_partial_sum():
    src, dst = np.zeros((2, 16), np.float16)
    src[:4] = 60000, 60000, -30000, 96

    def body(d, s):
        asc.reduce_sum(d, s, d, 4)
        asc.set_saturation_flag(True)
        asc.reduce_sum(d[1:], s, d, 4)

    assert in_ub(body, dst, src).ok
    same_bits(dst[:2], [np.inf, 65504 - 29904])


def test_registers_hold_the_latest_results():
    src, seen = np.arange(256, dtype=np.float32) % 200, []

    def body(d, s):
        asc.reduce_sum(d, s, d, count=100)
        asc.whole_reduce_max(d, s, 64, 4, 1, 1, 8)
        seen.extend([asc.get_acc_val(asc.float32), *asc.get_reduce_repeat_max_min_spr()])

    assert in_ub(body, np.zeros(8, np.float32), src).ok
    assert seen[:2] == [4950, 199]
    same_bits(np.array(seen[2:]).view(np.uint32), [199])


@pytest.mark.parametrize(("used", "expected"), [(False, []), (True, ["uninitialized"])])
def test_junk_is_an_error_only_once_it_is_used(used, expected):
    def body(d):
        junk = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 4096, 128)
        asc.reduce_sum(d, junk, junk, 100)
        d.get_value(0 if used else 1)
        d.set_value(0, 0)  # d goes back to GM

    assert rules(in_ub(body, np.zeros(8, np.float32))) == expected


@KINDS
def test_timing_needs_no_values(kind):
    def run(values):
        arrays = (np.ones(size, np.float32) for size in (8, 1024, 64))
        return in_ub(lambda *t: getattr(asc, f"reduce_{kind}")(*t, 1000), *arrays, values=values)

    assert not run(False).values
    assert run(False).cycles == run(True).cycles


@pytest.mark.parametrize(
    ("dtype", "body"),
    [
        (np.int32, lambda t: asc.reduce_sum(t, t, t, 8)),
        (np.int16, lambda t: asc.block_reduce_max(t, t, 1, 8, 1, 1, 8)),
        (np.float32, lambda t: asc.whole_reduce_sum(t, t, 8, 1, -1, 1, 8)),
        (np.float32, lambda t: asc.reduce_pair_elem(t, t, 8, 1, 1, 1, 8, reduce_type=1)),
        (np.float32, lambda t: asc.get_acc_val()),
    ],
)
def test_invalid_arguments(dtype, body):
    result = in_ub(body, np.zeros(64, dtype))
    assert rules(result) == ["invalid-argument"]
    assert __file__ in repr(result.findings[0])
