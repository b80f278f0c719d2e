"""Advice for launches with Cube cores, against what following it really gains."""

import re
from functools import cache

import numpy as np
import pytest
from harness import example

import aicore_sim
from aicore_sim import asc
from aicore_sim.analysis.remedies import prediction
from aicore_sim.asc import adv
from aicore_sim.timing import time_program

HALF, FLOAT = asc.float16, asc.float32
MATMUL = example("matmul")
in_gm, copy_in, split, multiply, copy_out = (
    MATMUL[name] for name in ("in_gm", "copy_in", "split", "multiply", "copy_out")
)
LARGE = {"m": 1024, "n": 3072, "k": 1024, "cores": 24}


@cache
def bundled(name="matmul", cores=1, l2="cold", **params):
    case = example(name)["case"](**params)
    arrays = [np.zeros(spec.shape, spec.dtype) for spec in (case.inputs | case.outputs).values()]
    options = {"cores": cores, "l2": l2, "values": False}
    return aicore_sim.simulate(case.kernel, *arrays, **case.scalars, **options)


def of_kind(result, kind):
    assert result.ok, result.findings
    return next((advice for advice in result.advice if advice.kind == kind), None)


def assert_gains(advice, before, after):
    gain = before.task_us - after.task_us
    if advice.estimate == "prediction":
        assert advice.gain_us == pytest.approx(gain, rel=0.2)
    else:
        assert 0 < gain <= advice.gain_us


def recipe(advice):
    """The parameters of `matmul` that a piece of advice asks for."""
    pattern = r"blocks of (\d+) x (\d+) x (\d+), .* (\d+) of k .*dbL0C=(\d)"
    names = "tile_m", "tile_n", "step_k", "tile_k", "c_buffers"
    params = dict(zip(names, map(int, re.search(pattern, advice.fix).groups()), strict=True))
    if launch := re.search(r"launch (\d+) blocks", advice.fix):
        params["cores"] = int(launch[1])
    return params | {"l1_buffers": 2, "l0_buffers": 2}


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("base-blocks", {"tile_m": 64, "tile_n": 64}),
        ("base-blocks", {"tile_k": 64, "l2": "warm"}),
        ("base-blocks", {"m": 200, "n": 328, "k": 448, "tile_m": 32, "step_k": 32}),
        ("base-blocks", LARGE | {"m": 512, "tile_m": 64, "tile_n": 128}),
        ("idle-cores", {}),
        ("idle-cores", LARGE | {"cores": 8}),
        ("idle-cores", {"m": 256, "n": 512, "k": 4096, "cores": 24}),
    ],
)
def test_a_tiling_gains_what_it_says(kind, params):
    before = bundled(**params)
    advice = of_kind(before, kind)
    after = bundled(**params | recipe(advice))
    assert advice.estimate == "prediction"
    assert_gains(advice, before, after)
    assert of_kind(after, kind) is None


@pytest.mark.parametrize(
    ("params", "cure", "fix"),
    [
        ({"l1_buffers": 1}, "l1_buffers", "give a_l1 and b_l1 two buffers: 192 KiB more L1"),
        ({"l0_buffers": 1}, "l0_buffers", "16 KiB more L0A and 32 KiB more L0B, which fits"),
        ({"tile_n": 128, "k": 256}, "c_buffers", "dbL0C=2"),
        (LARGE | {"l1_buffers": 1}, "l1_buffers", "depthA1"),
        (LARGE | {"l0_buffers": 1, "l2": "warm"}, "l0_buffers", "dbL0A=2"),
    ],
)
def test_a_second_buffer_gains_what_it_says(params, cure, fix):
    before, after = bundled(**params), bundled(**params | {cure: 2})
    advice = of_kind(before, "double-buffer")
    assert fix in advice.fix
    assert advice.estimate == "prediction"
    assert_gains(advice, before, after)
    assert of_kind(before, "base-blocks") is None
    assert of_kind(after, "double-buffer") is None


@pytest.mark.parametrize("params", [LARGE, {"m": 16, "n": 16, "k": 64}])
def test_a_well_tuned_product_gets_no_advice(params):
    assert bundled(**params).advice == []


def test_blocks_beyond_the_chips_cores_are_told_to_share_evenly():
    before = bundled(**LARGE | {"cores": 25})
    advice = of_kind(before, "idle-cores")
    assert "times the mean work" in advice.summary
    assert "launch 24 blocks" in advice.fix
    assert_gains(advice, before, bundled(**LARGE | recipe(advice)))


def test_a_mixed_product_gains_no_more_than_its_bound():
    before = bundled("matmul_gelu", m=512, n=512)
    assert_gains(of_kind(before, "idle-cores"), before, bundled("matmul_gelu", 16, m=512, n=512))


def test_a_long_launch_is_predicted_from_a_small_part_of_it(monkeypatch):
    timed = []

    def counting(program, chip, **options):
        timed.append(len(program))
        return time_program(program, chip, **options)

    monkeypatch.setattr(prediction, "time_program", counting)
    result = bundled(**LARGE | {"k": 4000, "tile_m": 64, "l0_buffers": 1})
    assert {"base-blocks", "double-buffer"} <= {advice.kind for advice in result.advice}
    assert sum(timed) < result.instructions / 2


ROWS, DEPTH, STEP = 128, 256, 64


class Strip:
    """Multiplies one tile of a by the tiles of b in turn."""

    def __init__(self, a, b, columns, pitch=DEPTH):
        self.a, self.b, self.columns, self.pitch = in_gm(a), in_gm(b), columns, pitch
        pipe = asc.TPipe()
        self.a_l1, self.b_l1 = asc.TQue(asc.TPosition.A1, 2), asc.TQue(asc.TPosition.B1, 2)
        self.a_l0, self.b_l0 = asc.TQue(asc.TPosition.A2, 1), asc.TQue(asc.TPosition.B2, 1)
        self.c_l0 = asc.TQue(asc.TPosition.CO1, 1)
        pipe.init_buffer(self.a_l1, 2, 2 * ROWS * DEPTH)
        pipe.init_buffer(self.b_l1, 2, 2 * DEPTH * columns)
        pipe.init_buffer(self.a_l0, 2, 2 * ROWS * STEP)
        pipe.init_buffer(self.b_l0, 2, 2 * STEP * columns)
        pipe.init_buffer(self.c_l0, 2, 4 * ROWS * columns)

    def fetch_a(self):
        copy_in(self.a_l1, self.a, ROWS, DEPTH, self.pitch)

    def fetch_b(self, tile):
        copy_in(self.b_l1, self.b[tile * DEPTH * self.columns :], DEPTH, *[self.columns] * 2)

    def multiply(self, a_tile):
        b_tile, total = self.b_l1.deque(HALF), self.c_l0.alloc_tensor(FLOAT)
        for k in range(0, DEPTH, STEP):
            split(self.a_l0, a_tile, (ROWS, DEPTH), (0, ROWS), (k, STEP))
            split(self.b_l0, b_tile, (DEPTH, self.columns), (k, STEP), (0, self.columns))
            multiply(total, self.a_l0, self.b_l0, ROWS, self.columns, STEP, is_first=k == 0)
        self.b_l1.free_tensor(b_tile)
        self.c_l0.enque(total)

    def store(self, c):
        copy_out(self.c_l0, c, ROWS, self.columns, self.columns)


@asc.jit(kernel_type=asc.KernelType.AIC_ONLY)
def strip(a, b, c, tiles, pitch, keeps_a, ahead):
    work = Strip(a, b, 64, pitch)
    for i in range(-ahead, tiles):
        if i + ahead < tiles:
            if i + ahead == 0 or not keeps_a:
                work.fetch_a()
            work.fetch_b(i + ahead)
        if i >= 0:
            if i == 0 or not keeps_a:
                a_tile = work.a_l1.deque(HALF)
            work.multiply(a_tile)
            if i == tiles - 1 or not keeps_a:
                work.a_l1.free_tensor(a_tile)
            work.store(in_gm(c)[i * ROWS * 64 :])


def arrays(tiles, columns, pitch=DEPTH):
    a, b = np.zeros((ROWS, pitch), np.float16), np.zeros((tiles, DEPTH, columns), np.float16)
    return a, b, np.zeros((tiles, ROWS, columns), np.float32)


def alone(tiles=24, pitch=DEPTH, keeps_a=False, ahead=1):
    given = *arrays(tiles, 64, pitch), tiles, pitch, keeps_a, ahead
    return aicore_sim.simulate(strip, *given, values=False)


def fused(a, b, c, tiles, passes, buffers, lead, batch, sharers):
    """The Cube core hands over `batch` tiles at a time, and leads by `lead` hand-overs at most."""
    full, free, count = 0, 1, tiles // batch
    if asc.ascend_is_aic():
        work = Strip(a, b, 128)
        work.fetch_a()
        work.fetch_b(0)
        a_tile = work.a_l1.deque(HALF)
        for i in range(tiles):
            if i % batch == 0 and i // batch > lead:
                asc.cross_core_wait_flag(free)
            if i + 1 < tiles:
                work.fetch_b(i + 1)
            work.multiply(a_tile)
            work.store(in_gm(c)[i * ROWS * 128 :])
            if (i + 1) % batch == 0:
                asc.cross_core_set_flag(full, 2, asc.PipeID.PIPE_FIX)
        work.a_l1.free_tensor(a_tile)
        return
    pipe, piece = asc.TPipe(), 4096
    in_c, out_c = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_c, buffers, 4 * piece)
    pipe.init_buffer(out_c, buffers, 4 * piece)
    for i in range(count):
        asc.cross_core_wait_flag(full)
        starts = range(i * batch * ROWS * 128, (i + 1) * batch * ROWS * 128, piece)
        own = asc.get_sub_block_idx()
        for start in starts[own::sharers] if own < sharers else ():
            x = in_c.alloc_tensor(FLOAT)
            asc.data_copy(x, in_gm(c)[start:], piece)
            in_c.enque(x)
            x, y = in_c.deque(FLOAT), out_c.alloc_tensor(FLOAT)
            for _ in range(passes):
                asc.exp(y, x, piece)
            out_c.enque(y)
            in_c.free_tensor(x)
            y = out_c.deque(FLOAT)
            asc.data_copy(in_gm(c)[start:], y, piece)
            out_c.free_tensor(y)
        if i + lead + 1 < count:
            asc.cross_core_set_flag(free, 2, asc.PipeID.PIPE_MTE3)


def mixed(tiles=12, passes=2, buffers=2, lead=8, batch=1, sharers=2, kind="MIX_AIC_1_2"):
    kernel = asc.jit(kernel_type=asc.KernelType[kind])(fused)
    given = *arrays(tiles, 128), tiles, passes, buffers, lead, batch, sharers
    return aicore_sim.simulate(kernel, *given, values=False)


TWINS = {
    "kept": ("repeated-load", "64 KiB of a in L1", alone, {}, {"keeps_a": True}),
    "kept for long": ("repeated-load", "depthA1", alone, {"tiles": 300}, {"keeps_a": True}),
    "rows": ("misaligned-gm", "a from 264 to 320", alone, {"pitch": 264}, {"pitch": 320}),
    "many rows": ("misaligned-gm", "pad", alone, {"tiles": 300, "pitch": 264}, {"pitch": 320}),
    "prefetch": ("late-prefetch", "before the Mmads", alone, {"ahead": 0}, {"ahead": 1}),
    "turns": ("vector-bound", "further ahead", mixed, {"lead": 0}, {"lead": 1}),
    "many turns": ("vector-bound", "ahead", mixed, {"lead": 0, "tiles": 100}, {"lead": 1}),
    "one hand-over": ("vector-bound", "each tile as it", mixed, {"batch": 12}, {"batch": 1}),
    "one of two": ("vector-bound", "equally", mixed, {"sharers": 1, "passes": 4}, {"sharers": 2}),
    "one beside it": (
        "vector-bound",
        "launch as MIX_AIC_1_2",
        mixed,
        {"sharers": 1, "passes": 4, "kind": "MIX_AIC_1_1"},
        {"sharers": 2, "kind": "MIX_AIC_1_2"},
    ),
    "heavy": ("vector-bound", "shorten the vector work", mixed, {"passes": 16}, {"passes": 1}),
    "vector queues": (
        "double-buffer",
        "give in_c and out_c two buffers: 32 KiB more UB",
        mixed,
        {"buffers": 1, "passes": 8},
        {"buffers": 2},
    ),
}


@pytest.mark.parametrize(("kind", "fix", "launch", "fault", "cure"), TWINS.values(), ids=TWINS)
def test_following_advice_gains_what_it_says(kind, fix, launch, fault, cure):
    before, after = launch(**fault), launch(**fault | cure)
    advice = of_kind(before, kind)
    assert fix in advice.fix
    assert_gains(advice, before, after)
    left = [each.gain_us for each in after.advice if each.kind == kind and fix in each.fix]
    assert sum(left) < advice.gain_us / 2  # a third workspace can still gain a little


def test_a_vector_half_that_keeps_up_gets_no_advice():
    kinds = {advice.kind for advice in mixed(tiles=48, passes=1).advice}
    assert kinds <= {"idle-cores", "base-blocks"}


NORM, MDL = adv.get_normal_config(), adv.get_mdl_config()


def with_library(m=512, n=1024, k=1024, cores=1, served=False, config=MDL, **fields):
    """Each caller multiplies a strip of a's rows. `fields` are those of the tiling."""
    callers = cores * (2 if served else 1)
    shape = {"m": m, "n": n, "k_a": k, "k_b": k, "single_core_k": k, "used_core_num": callers}
    shape |= {"single_core_m": m // callers, "single_core_n": n, "step_m": 1, "step_n": 1}
    tuned = {"base_m": 128, "base_n": 256, "base_k": 64, "db_l0a": 2, "db_l0b": 2, "db_l0c": 1}
    tuned |= {"step_k_a": 4, "step_k_b": 4, "depth_a1": 8, "depth_b1": 8}

    def kernel(a, b, c):
        types = (
            adv.MatmulType(asc.TPosition.GM, adv.CubeFormat.ND, t) for t in (HALF, HALF, FLOAT)
        )
        matmul, top = adv.Matmul(*types, matmul_config=config), asc.get_block_idx() * m // callers
        adv.register_matmul(asc.TPipe(), None, matmul, adv.TCubeTiling(**shape | tuned | fields))
        matmul.set_tensor_a(in_gm(a + top * k))
        matmul.set_tensor_b(in_gm(b))
        matmul.iterate_all(in_gm(c + top * n))
        matmul.end()

    marked = asc.jit(kernel, kernel_type=asc.KernelType["MIX_AIC_1_2" if served else "AIC_ONLY"])
    given = np.zeros((m, k), np.float16), np.zeros((k, n), np.float16), np.zeros((m, n), np.float32)
    return aicore_sim.simulate(marked, *given, cores=cores, values=False)


def tiling_fields(advice):
    """Those that a piece of advice names, as Python spells them."""
    names = {"baseM": "base_m", "baseN": "base_n", "baseK": "base_k"}
    names |= {"stepKa": "step_k_a", "stepKb": "step_k_b", "depthA1": "depth_a1"}
    names |= {"depthB1": "depth_b1", "dbL0A": "db_l0a", "dbL0B": "db_l0b", "dbL0C": "db_l0c"}
    found = {own: re.search(rf"{name}(?:=\w+)?=(\d+)", advice.fix) for name, own in names.items()}
    return {own: int(match[1]) for own, match in found.items() if match}


ONE_STEP = {"step_k_a": 1, "step_k_b": 1, "depth_a1": 2, "depth_b1": 2}


@pytest.mark.parametrize(
    ("kind", "params", "cure"),
    [
        ("base-blocks", {"base_m": 64, "base_n": 64}, {}),
        ("base-blocks", {"base_m": 64, "base_n": 64, "served": True}, {}),
        ("base-blocks", {"config": NORM}, {"config": adv.get_mdl_config(en_unit_flag=True)}),
        ("base-blocks", {"m": 3072, "n": 256, "cores": 24, "base_n": 64, **ONE_STEP}, {}),
        (
            "repeated-load",
            {"m": 128, "base_n": 64, "db_l0c": 2},
            {"depth_a1": 16, "iterate_order": 1},
        ),
        ("double-buffer", {"db_l0a": 1, "db_l0b": 1}, {}),
        ("double-buffer", {"base_n": 128, "k": 256}, {}),
        ("double-buffer", {"depth_a1": 4, "depth_b1": 4}, {"depth_a1": 8, "depth_b1": 8}),
    ],
)
def test_the_librarys_tiling_gains_what_it_says(kind, params, cure):
    before = with_library(**params)
    advice = of_kind(before, kind)
    assert advice.estimate == "prediction"
    assert {mark.file for mark in advice.locations} == {__file__}
    assert_gains(advice, before, with_library(**params | tiling_fields(advice) | cure))


@pytest.mark.parametrize("served", [False, True])
def test_a_well_tuned_tiling_of_the_library_gets_no_advice(served):
    assert with_library(m=6144, n=256, k=4096, cores=24, served=served).advice == []


def iterated(sync, tiles=8, passes=4):
    """The vector cores take each tile of the library's result into UB."""
    m, n, k = 256, 128 * tiles, 768  # too deep to stay in L1, which would be a further gain
    shape = {"m": m, "n": n, "k_a": k, "k_b": k, "single_core_k": k, "used_core_num": 2}
    shape |= {"single_core_m": m // 2, "single_core_n": n, "step_m": 1, "step_n": 1}
    shape |= {"base_m": 128, "base_n": 128, "base_k": 128, "db_l0a": 2, "db_l0b": 2, "db_l0c": 2}
    shape |= {"step_k_a": 2, "step_k_b": 2, "depth_a1": 4, "depth_b1": 4}

    def kernel(a, b, c, workspace):
        half = adv.MatmulType(asc.TPosition.GM, adv.CubeFormat.ND, HALF)
        result = adv.MatmulType(asc.TPosition.VECIN, adv.CubeFormat.ND, FLOAT)
        matmul = adv.Matmul(half, half, result, matmul_config=MDL)
        pipe, queue, top = asc.TPipe(), asc.TQue(asc.TPosition.VECOUT), asc.get_block_idx() * 128
        adv.register_matmul(pipe, None, matmul, adv.TCubeTiling(**shape))
        pipe.init_buffer(queue, 2, 4 * 128 * 128)
        matmul.set_tensor_a(in_gm(a + top * k))
        matmul.set_tensor_b(in_gm(b))
        matmul.set_workspace(workspace + top * n)
        for count in matmul.iterate(sync=sync):
            tile = queue.alloc_tensor(FLOAT)
            matmul.get_tensor_c(tile, en_sequential_write=True, sync=sync)
            if not sync:
                matmul.wait_get_tensor_c()
            for _ in range(passes):
                asc.exp(tile, tile, 128 * 128)
            queue.enque(tile)
            asc.data_copy(in_gm(c + top * n + count * 128 * 128), queue.deque(FLOAT), 128 * 128)
            queue.free_tensor(tile)
        matmul.end()

    given = np.zeros((m, k), np.float16), np.zeros((k, n), np.float16)
    return aicore_sim.simulate(kernel, *given, *np.zeros((2, m, n), np.float32), values=False)


@pytest.mark.parametrize("params", [{}, {"passes": 1}, {"tiles": 60}])
def test_an_asynchronous_iterate_gains_what_it_says(params):
    before, after = iterated(True, **params), iterated(False, **params)
    advice = of_kind(before, "vector-bound")
    assert "Iterate<false>" in advice.fix
    assert_gains(advice, before, after)
    assert of_kind(after, "vector-bound") is None
