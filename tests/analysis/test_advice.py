"""Each kind of advice: a kernel that earns it, and a twin that follows it and gains as promised."""

import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc, load_runs
from aicore_sim.analysis import advice as adviser
from aicore_sim.analysis.remedies import prediction
from aicore_sim.timing import time_program
from aicore_sim.views.exports.saved_run import write_runs

HALF = asc.float16


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def queued(x, y, z, tiles, tile, buffers, pads, adds, pitch, offset, fault):
    """Add through queues. `tiles` has each core's count."""
    x_gm, y_gm, z_gm = in_gm(x), in_gm(y), in_gm(z)
    pipe = asc.TPipe()
    in_x = asc.TQue(asc.TPosition.VECIN, 1)
    in_y = asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(in_x, buffers, 2 * tile + pads[0])
    pipe.init_buffer(in_y, buffers, 2 * tile + pads[1])
    pipe.init_buffer(out_z, buffers, 2 * tile + pads[2])
    core = asc.get_block_idx()
    for i in range(tiles[core]):
        start = offset + (sum(tiles[:core]) + i) * pitch
        for queue, source in (in_x, x_gm), (in_y, y_gm):
            local = queue.alloc_tensor(HALF)
            asc.data_copy(local, source[start:], tile)
            queue.enque(local)
        a, b, c = in_x.deque(HALF), in_y.deque(HALF), out_z.alloc_tensor(HALF)
        for _ in range(adds):
            asc.add(c, a, b, tile)
        out_z.enque(c)
        in_x.free_tensor(a)
        in_y.free_tensor(b)
        c = out_z.deque(HALF)
        asc.data_copy(z_gm[start:], c, tile)
        out_z.free_tensor(c)
    if fault:
        in_x.deque(HALF)


def add(tiles=(32,), tile=8192, buffers=2, pads=(0, 0, 0), adds=1, pitch=None, offset=0, **options):
    pitch, fault = pitch or tile, options.pop("fault", False)
    arrays = [np.zeros(offset + sum(tiles) * pitch, np.float16) for _ in "xyz"]
    arguments = tiles, tile, buffers, pads, adds, pitch, offset, fault
    return aicore_sim.simulate(
        queued, *arrays, *arguments, cores=len(tiles), values=False, **options
    )


def run(kernel, *arguments, length=32 * 8192):
    return aicore_sim.simulate(kernel, *np.ones((2, length), np.float16), *arguments)


def flagged(x, z, sides):
    """Static tensors and flags by hand: `sides` sets of buffers take the tiles in turn."""
    x_gm, z_gm, tile = in_gm(x), in_gm(z), 8192
    data = [asc.LocalTensor(HALF, asc.TPosition.VECIN, 2 * tile * i, tile) for i in range(sides)]
    for i in range(32):
        side = i % sides
        if i >= sides:
            asc.wait_flag(asc.HardEvent.MTE3_MTE2, side)
        asc.data_copy(data[side], x_gm[i * tile :], tile)
        asc.set_flag(asc.HardEvent.MTE2_V, side)
        asc.wait_flag(asc.HardEvent.MTE2_V, side)
        asc.abs(data[side], data[side], tile)
        asc.set_flag(asc.HardEvent.V_MTE3, side)
        asc.wait_flag(asc.HardEvent.V_MTE3, side)
        asc.data_copy(z_gm[i * tile :], data[side], tile)
        if i + sides < 32:
            asc.set_flag(asc.HardEvent.MTE3_MTE2, side)


def weighted(x, z, keeps):
    """Multiply each tile by the first."""
    pipe, tile = asc.TPipe(), 8192
    in_x, in_w = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    out_z = asc.TQue(asc.TPosition.VECOUT, 1)
    for queue in in_x, in_w, out_z:
        pipe.init_buffer(queue, 2, 2 * tile)

    def load(queue, start):
        local = queue.alloc_tensor(HALF)
        asc.data_copy(local, in_gm(x)[start:], tile)
        queue.enque(local)
        return queue.deque(HALF)

    for i in range(1, 32):
        if i == 1 or not keeps:
            w = load(in_w, 0)
        a, c = load(in_x, i * tile), out_z.alloc_tensor(HALF)
        asc.mul(c, a, w, tile)
        out_z.enque(c)
        in_x.free_tensor(a)
        if i == 31 or not keeps:
            in_w.free_tensor(w)
        c = out_z.deque(HALF)
        asc.data_copy(in_gm(z)[i * tile :], c, tile)
        out_z.free_tensor(c)


def scratch(x, z, work):
    """`work` on a TBuf of 64 KiB, between one load and one store."""
    pipe, tmp = asc.TPipe(), asc.TBuf()
    pipe.init_buffer(tmp, 65536)
    local = tmp.get(HALF)
    asc.data_copy(local, in_gm(x), 32768)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    work(local)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(in_gm(z), local, 4096)


def slices(gap):
    return lambda t: [asc.add(t, t, t[8192 + gap // 2 :], 8192) for _ in range(50)]


def strided(stride):
    params = asc.UnaryRepeatParams(stride, stride, 1, 1)
    return lambda t: [asc.abs(t, t, 128, 16, params) for _ in range(50)]


def by_element(local):
    for i in range(1024):
        local.set_value(i, 2 * local.get_value(i))


def by_vector(local):
    asc.muls(local, local, 2.0, 1024)


def of_kind(result, kind):
    assert result.ok, result.findings
    return next((advice for advice in result.advice if advice.kind == kind), None)


TWINS = {
    "queues": (
        "double-buffer",
        "give in_x, in_y and out_z two buffers: 48 KiB more UB, which fits",
        lambda: add(buffers=1),
        lambda: add(buffers=2),
    ),
    "paced by Scalar": (
        "double-buffer",
        "two buffers",
        lambda: add((128,), 256, 1, adds=6, l2="warm"),
        lambda: add((128,), 256, 2, adds=6, l2="warm"),
    ),
    "full UB": (
        "double-buffer",
        "halve the tile",
        lambda: add((16,), 32768, 1),
        lambda: add((32,), 16384, 2),
    ),
    "flags": (
        "double-buffer",
        "give data two buffers, and let tiles alternate",
        lambda: run(flagged, 1),
        lambda: run(flagged, 2),
    ),
    "one buffer": (
        "bank-conflict",
        "pad in_x by 256 bytes",
        lambda: add(buffers=1, adds=4),
        lambda: add(buffers=1, adds=4, pads=(256, 0, 0)),
    ),
    "two buffers": (
        "bank-conflict",
        "pad each buffer of in_x, in_y and out_z by 128 bytes",
        lambda: add((16,) * 4, adds=8),
        lambda: add((16,) * 4, adds=8, pads=(128, 128, 128)),
    ),
    "slices": (
        "bank-conflict",
        "leave a gap of 256 bytes at byte 16384 of tmp",
        lambda: run(scratch, slices(0)),
        lambda: run(scratch, slices(256)),
    ),
    "stride": (
        "bank-conflict",
        "the block stride is 17, not 16",
        lambda: run(scratch, strided(16)),
        lambda: run(scratch, strided(17)),
    ),
    "tiles": (
        "small-transfers",
        "make the tile 16 times as large, 8192 elements",
        lambda: add((256,), 512),
        lambda: add((16,), 8192),
    ),
    "tiles in one buffer": (
        "small-transfers",
        "make the tile 4 times as large",
        lambda: add((30,) * 4, 2048, 1, adds=3),
        lambda: add((8, 7, 8, 7), 8192, 1, adds=3),
    ),
    "pitch": (
        "misaligned-gm",
        "the tile or row of x, now 8208 elements, a multiple of 256",
        lambda: add(pitch=8208),
        lambda: add(pitch=8448),
    ),
    "offset": (
        "misaligned-gm",
        "not at element 16",
        lambda: add((8,) * 48, offset=16),
        lambda: add((8,) * 48, offset=256),
    ),
    "weights": (
        "repeated-load",
        "load each part once and keep it",
        lambda: run(weighted, False),
        lambda: run(weighted, True),
    ),
    "elements": (
        "scalar-bound",
        "vector calls",
        lambda: run(scratch, by_element),
        lambda: run(scratch, by_vector),
    ),
    "calls": (
        "scalar-bound",
        "larger tile",
        lambda: add((256,), 128, 4),
        lambda: add((4,), 8192, 4),
    ),
    "shares": (
        "core-imbalance",
        "each of the 4 cores an equal share",
        lambda: add((40, 8, 8, 8)),
        lambda: add((16,) * 4),
    ),
    "waves": (
        "core-imbalance",
        "launch 48 blocks",
        lambda: add((4,) * 60, 2048, adds=16),
        lambda: add((5,) * 48, 2048, adds=16),
    ),
    "one core": (
        "bandwidth-bound",
        "more of the 48 cores",
        lambda: add((48,), 16384),
        lambda: add((2,) * 24, 16384),
    ),
    "HBM": (
        "bandwidth-bound",
        "fewer bytes",
        lambda: add((8,) * 48),
        lambda: add((8,) * 48, 512),
    ),
}


BOUNDED = {"full UB", "elements", "calls", "shares", "waves", "one core", "HBM"}
"""The changes that cannot be made to a recording."""


@pytest.mark.parametrize("name", TWINS)
def test_following_advice_gains_what_it_says(name):
    kind, fix, slow, mended = TWINS[name]
    before, after = slow(), mended()
    advice = of_kind(before, kind)
    assert fix in advice.fix
    assert {mark.file for mark in advice.locations} == {__file__}
    assert of_kind(after, kind) is None
    gain = before.task_us - after.task_us
    assert advice.gain == pytest.approx(advice.gain_us / before.task_us)
    if name not in BOUNDED:
        assert advice.estimate == "prediction"
        assert gain == pytest.approx(advice.gain_us, rel=0.2)
    else:
        assert advice.estimate == "bound"
        assert 0 < gain <= advice.gain_us


def test_larger_tiles_that_cores_take_in_turn_still_read_every_byte():
    def load(x, tile):
        pipe, queue = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1)
        pipe.init_buffer(queue, 1, 2 * tile)
        for start in range(asc.get_block_idx() * tile, 48 * 65536, 48 * tile):
            local = queue.alloc_tensor(HALF)
            asc.data_copy(local, in_gm(x)[start:], tile)
            queue.enque(local)
            queue.free_tensor(queue.deque(HALF))

    x = np.zeros(48 * 65536, np.float16)
    before, after = (aicore_sim.simulate(load, x, tile, cores=48) for tile in (2048, 8192))
    gain = before.task_us - after.task_us
    assert of_kind(before, "small-transfers").gain_us == pytest.approx(gain, rel=0.05)


def test_a_short_row_that_every_round_loads_again_is_not_taken_for_a_poll(cli):
    line = "run add_norm -p rows=64 -p columns=1024 --cores 2 --json"
    (before,), (after,) = (cli(line + more).json["runs"] for more in ("", " -p keep_gamma=true"))
    (gain,) = (each["gain_us"] for each in before["advice"] if each["kind"] == "repeated-load")
    assert gain == pytest.approx(before["task_us"] - after["task_us"], rel=0.2)


def test_a_single_tile_gets_no_advice():
    assert add((1,), 2048, 1).advice == []


def test_a_kernel_with_errors_gets_no_advice():
    result = add(buffers=1, fault=True)
    assert not result.ok
    assert result.advice == []


def test_conflicts_that_cost_little_are_not_timed_again(monkeypatch):
    monkeypatch.delattr(prediction, "time_program")
    monkeypatch.setattr(adviser, "_FOR_A_VECTOR_LAUNCH", [adviser.bank_conflict])
    for result in add((64,), 2048, 1), add((8,) * 48):
        assert result.timeline.cores[0].spans["conflict"].any()
        assert of_kind(result, "bank-conflict") is None


@pytest.fixture
def timed(monkeypatch):
    """The instructions of each program that the advice times."""
    sizes = []

    def counting(program, chip, **options):
        sizes.append(len(program))
        return time_program(program, chip, **options)

    monkeypatch.setattr(prediction, "time_program", counting)
    return sizes


def test_all_the_advice_for_a_large_run_times_less_than_the_run_itself(timed):
    result = add((80,) * 48, 2048, 1)
    assert {"double-buffer", "small-transfers"} <= {each.kind for each in result.advice}
    assert sum(timed) < result.instructions / 2


@pytest.mark.parametrize(
    ("kind", "fault", "cure"),
    [
        ("bank-conflict", {"tiles": (600,), "adds": 2}, {"pads": (128, 128, 128)}),
        ("misaligned-gm", {"tiles": (600,), "tile": 4096, "offset": 16}, {"offset": 0}),
        ("misaligned-gm", {"tiles": (20,) * 40, "offset": 16}, {"offset": 0}),
        ("double-buffer", {"tiles": (80,) * 8, "buffers": 1}, {"buffers": 2}),
    ],
)
def test_a_long_run_is_predicted_from_a_small_part_of_it(kind, fault, cure, monkeypatch, timed):
    remedy = getattr(adviser, kind.replace("-", "_"))
    monkeypatch.setattr(adviser, "_FOR_A_VECTOR_LAUNCH", [remedy])
    monkeypatch.setattr(adviser, "_QUICKLY_TIMED", 0)
    before, after = add(**fault), add(**fault | cure)
    gain = before.timeline.task_us - after.timeline.task_us
    assert of_kind(before, kind).gain_us == pytest.approx(gain, rel=0.2)
    assert max(timed) < 2000


def test_a_long_run_whose_start_is_unlike_the_rest_is_predicted_as_well():
    def phases(gap):
        def work(t):
            for _ in range(2000):
                asc.add(t, t, t[8192 + gap // 2 :], 8192)
            for _ in range(6000):
                asc.abs(t, t, 8192)

        return aicore_sim.simulate(scratch, *np.ones((2, 32768), np.float16), work, values=False)

    before, after = phases(0), phases(256)
    gain = before.timeline.task_us - after.timeline.task_us
    assert of_kind(before, "bank-conflict").gain_us == pytest.approx(gain, rel=0.2)


def test_cores_that_all_read_from_one_misaligned_offset_are_told_to_move_it():
    def load(x):
        pipe, buffer, source = asc.TPipe(), asc.TBuf(), asc.GlobalTensor()
        pipe.init_buffer(buffer, 131072)
        source.set_global_buffer(x)
        asc.data_copy(buffer.get(np.float16), source[16:], 65536)

    result = aicore_sim.simulate(load, np.ones(66000, np.float16), cores=2)
    assert of_kind(result, "misaligned-gm").fix.endswith("of x, not at element 16")


def test_advice_is_reported_largest_first_and_saved(tmp_path):
    result = add(buffers=1, adds=4)
    entries = result.to_dict()["advice"]
    assert [entry["kind"] for entry in entries] == ["double-buffer", "bank-conflict"]
    assert entries[0]["gain"] > entries[1]["gain"]
    assert "pad in_x by 256 bytes" in entries[1]["message"]
    assert "asc.add(c, a, b" in result.advice[1].locations[0].code
    with (tmp_path / "run").open("wb") as file:
        write_runs([result], file)
    assert load_runs(tmp_path / "run")[0].advice == result.advice


def test_a_library_call_is_blamed_on_the_kernels_line():
    result = run(scratch, lambda t: asc.adv.tanh(t, t[8192:], 4096))
    assert {site.where.file for site in result.timeline.sites} == {__file__}
