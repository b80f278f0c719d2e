"""Faults reported from real kernels. Each has a corrected twin, which must be clean.

A kernel is wrong when `bad` is true, and `# !` marks the lines that its finding must point to.
"""

import inspect
import time

import numpy as np
import pytest
from harness import VECIN, VECOUT, drain, gm

import aicore_sim
from aicore_sim import asc

E, F16, F32 = asc.HardEvent, asc.float16, asc.float32
NONE, LINE = asc.RoundMode.CAST_NONE, asc.CacheLine.SINGLE_CACHE_LINE
FAULTS = []


def fault(rule, *words, values=False, also=(), **options):
    """`values` says that the fault needs them; `also` lists the other rules that it breaks."""

    def register(kernel):
        FAULTS.append(pytest.param(kernel, rule, words, values, also, options, id=kernel.__name__))
        return kernel

    return register


def flag(event):
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


def scratch(size=64, filled=True):
    """Two neighbours in UB, `first` and `second`."""
    pipe, first, second = asc.TPipe(), asc.TBuf(), asc.TBuf()
    pipe.init_buffer(first, 4 * size)
    pipe.init_buffer(second, 4 * size)
    tensors = first.get(F32), second.get(F32)
    for tensor in tensors if filled else ():
        asc.duplicate(tensor, 300.0, size)
    drain()
    return tensors


def queue(buffers=1):
    pipe, rows = asc.TPipe(), asc.TQue(VECIN, 1)
    pipe.init_buffer(rows, buffers, 256)
    return rows


@fault("race", "first", "overtake", "MTE3_MTE2", cores=4)
def next_load_overtakes_the_store(x, z, bad):
    a, _ = scratch()
    for start in range(128 * asc.get_block_idx(), 128 * asc.get_block_idx() + 128, 64):
        asc.data_copy(a, gm(x + start), 64)  # !
        flag(E.MTE2_MTE3)
        asc.data_copy(gm(z + start), a, 64)  # !
        if not bad:
            flag(E.MTE3_MTE2)


@fault("race", "wrong pipe", "MTE2_S", "V_MTE3", "V_MTE2", also=["race"] * 2)
def flag_to_the_wrong_pipe(x, z, bad):
    a, b = scratch()
    for start in (0, 64, 128):
        asc.data_copy(a, gm(x + start), 64)
        flag(E.MTE2_S if bad else E.MTE2_V)
        asc.abs(b, a, 64)  # !
        bad or (flag(E.V_MTE3), flag(E.V_MTE2))
        asc.data_copy(gm(z + start), b, 64)  # !
        bad or flag(E.MTE3_V)


@fault("race", "TBuf", "synchronises nothing")
def barrier_too_late(x, z, bad):
    a, b = scratch()
    asc.data_copy(a, gm(x), 64)  # !
    bad or drain()
    asc.cast(b.reinterpret_cast(F16), a, NONE, 64)  # !
    drain()


@fault("race", "VECIN queue rows", "V before MTE3")
def store_from_a_vecin_queue(x, z, bad):
    rows = queue()
    a = rows.alloc_tensor(F32)
    asc.data_copy(a, gm(x), 64)
    rows.enque(a)
    a = rows.deque(F32)
    asc.abs(a, a, 64)  # !
    bad or flag(E.V_MTE3)
    asc.data_copy(gm(z), a, 64)  # !
    rows.free_tensor(a)


@fault("race", "PIPE_V", auto_sync=False)
def dependent_vector_calls(x, z, bad):
    a, b = scratch()
    asc.abs(a, b, 64)  # !
    bad or asc.pipe_barrier(asc.PipeID.PIPE_V)
    asc.mul_add_dst(a, b, b, 64)  # !


@fault("race", "V_S", auto_sync=False)
def scalar_reads_a_sum(x, z, bad):
    a, b = scratch(128)
    asc.reduce_sum(b, a, b[64:], count=64)  # !
    bad or flag(E.V_S)
    b.get_value(0)  # !


@fault("race", "MTE2_S", auto_sync=False)
def scalar_reads_a_copy(x, z, bad):
    a, _ = scratch()
    asc.data_copy(a, gm(x), 64)  # !
    bad or flag(E.MTE2_S)
    a.get_value(5)  # !


@fault("race", "read z", "MTE3_MTE2")
def load_of_what_was_stored(x, z, bad):
    a, b = scratch()
    asc.data_copy(gm(z), a, 64)  # !
    asc.data_copy(b, gm(z + (56 if bad else 64)), 64)  # !


@fault("race", "PIPE_MTE2")
def strided_loads_that_meet(x, z, bad):
    a, _ = scratch(128)
    asc.data_copy(a, gm(x), asc.DataCopyParams(4, 1, 0, 1))  # !
    asc.data_copy(a[16 if bad else 8 :], gm(x), asc.DataCopyParams(4, 1, 0, 1))  # !


@fault("race", "V_MTE3")
def masked_lanes_that_meet(x, z, bad):
    a, _ = scratch()
    asc.duplicate(a, 1.0, [0x1FF00FF if bad else 0xFF00FF, 0], 1)  # !
    asc.data_copy(gm(z), a[8:], asc.DataCopyParams(2, 1, 1, 0))  # !


@fault("use-after-free", "rows")
def use_after_free(x, z, bad):
    rows = queue()
    a = rows.alloc_tensor(F32)
    bad and rows.free_tensor(a)  # !
    asc.duplicate(a[8:], 1.0, 8)  # !
    bad or rows.free_tensor(a)


@fault("cross-core-race", "cores 0 and 1", "elements 56-63 of z", cores=8)
def overlapping_shares(x, z, bad):
    a, _ = scratch()
    asc.data_copy(gm(z + asc.get_block_idx() * (56 if bad else 64)), a, 64)  # !


@fault("cross-core-race", "atomic", cores=3)
def sum_without_atomics(x, z, bad):
    a, _ = scratch()
    bad or asc.set_atomic_add(F32)
    asc.data_copy(gm(z), a, 64)  # !
    asc.set_atomic_none()


@fault("cross-core-race", "SyncAll", cores=4)
def read_of_a_neighbours_share(x, z, bad):
    a, b = scratch()
    asc.data_copy(gm(z + 64 * asc.get_block_idx()), a, 64)  # !
    drain() if bad else asc.sync_all()
    asc.data_copy(b, gm(z + 64 * ((asc.get_block_idx() + 1) % 4)), 64)  # !


@fault("truncated", "200 bytes asked, 192 moved", "DataCopyPad")
def copy_of_100_halves(x, z, bad):
    a = scratch()[0].reinterpret_cast(F16)
    asc.data_copy(a, gm(x).reinterpret_cast(F16), 100 if bad else 96)  # !


@fault("out-of-bounds", "28 means 896 bytes")
def ub_gap_in_bytes(x, z, bad):
    a, _ = scratch(128)
    asc.data_copy_pad(a, gm(x), asc.DataCopyExtParams(4, 4, 0, 28 if bad else 0))  # !


@fault("misaligned", "12 bytes into first", "UB address")
def unaligned_ub_address(x, z, bad):
    a, _ = scratch()
    asc.data_copy_pad(a[3 if bad else 8 :], gm(x), asc.DataCopyExtParams(1, 20))  # !


@fault("truncated", "256")
def compare_of_40_floats(x, z, bad):
    a, b = scratch()
    asc.compare(b.reinterpret_cast(asc.uint8), a, a, asc.CMPMODE.LT, 40 if bad else 64)  # !


@fault("deadlock", "allocation 3 from rows", cores=2)
def buffers_never_freed(x, z, bad):
    rows = queue(2)
    for _ in range(3):
        a = rows.alloc_tensor(F32)  # !
        bad or rows.free_tensor(a)


@fault("flag-misuse", "queues[0]", "queues[7]", "TBuf")
def nine_queues(x, z, bad):
    pipe, queues = asc.TPipe(), [asc.TQue(VECIN, 1) for _ in range(9 if bad else 8)]
    for each in queues:
        pipe.init_buffer(each, 1, 32)
        each.enque(each.alloc_tensor(F32))  # !
    for each in queues:
        each.free_tensor(each.deque(F32))


@fault("deadlock", "MTE2 waits", "V_MTE2 flag 1")
def one_id_primed(x, z, bad):
    for id in range(1 if bad else 2):
        asc.set_flag(E.V_MTE2, id)
    for tile in range(4):
        asc.wait_flag(E.V_MTE2, tile % 2)  # !
        flag(E.MTE2_V)
        asc.set_flag(E.V_MTE2, tile % 2)
    for id in range(2):
        asc.wait_flag(E.V_MTE2, id)


@fault("deadlock", "cores 0-2", "core 3 left", cores=4)
def idle_core_skips_sync_all(x, z, bad):
    if not bad or asc.get_block_idx() < 3:
        asc.sync_all()  # !


@fault("leak", "next kernel")
def flag_left_set(x, z, bad):
    asc.set_flag(E.MTE3_V, 2)  # !
    bad or asc.wait_flag(E.MTE3_V, 2)


@fault("queue-misuse", "out_z")
def deque_without_enque(x, z, bad):
    class Kernel:
        def __init__(self):
            self.pipe, self.out_z = asc.TPipe(), asc.TQue(VECOUT, 1)
            self.pipe.init_buffer(self.out_z, 1, 32)

        def process(self):
            a = self.out_z.alloc_tensor(F32)
            bad or self.out_z.enque(a)
            self.out_z.free_tensor(self.out_z.deque(F32))  # !

    Kernel().process()


@fault("ub-overflow", "212992", "small", "large")
def buffers_outgrow_ub(x, z, bad):
    pipe, small, large = asc.TPipe(), asc.TBuf(), asc.TQue(VECIN, 1)
    pipe.init_buffer(small, 16 * 1024)
    pipe.init_buffer(large, 2, (96 if bad else 80) * 1024)  # !


@fault("out-of-bounds", "128 bytes past", "into second")
def mask_wider_than_the_tensor(x, z, bad):
    a, _ = scratch(32)
    asc.duplicate(a, 0.0, 64 if bad else 32, 1)  # !


@fault("out-of-bounds", "96 bytes past the end of x", "reaches", values=True)
def last_tile_at_full_size(x, z, bad):
    a, _ = scratch()
    asc.data_copy(a, gm(x + 984), 64 if bad else 40)  # !
    drain()
    asc.data_copy(gm(z), a, 64)  # !


@fault("uninitialized", "elements 8-63 of first", "of z", values=True)
def sum_over_junk(x, z, bad):
    a, b = scratch(128, filled=False)
    asc.data_copy_pad(a, gm(x), asc.DataCopyExtParams(1, 20))
    drain()
    asc.reduce_sum(b, a, b[64:], count=64 if bad else 5)  # !
    drain()
    asc.data_copy_pad(gm(z), b, asc.DataCopyExtParams(1, 4))


@fault("queue-misuse", "temporary", "InitBuffer")
def get_without_memory(x, z, bad):
    pipe, temporary = asc.TPipe(), asc.TBuf()
    bad or pipe.init_buffer(temporary, 32)
    temporary.get(F32)  # !


@fault("non-finite", "Cast", values=True)
def half_overflows(x, z, bad):
    a, b = scratch()
    half = b.reinterpret_cast(F16)
    bad and asc.mul(a, a, a, 64)
    asc.cast(half, a, NONE, 64)  # !
    asc.sub(half, half, half, 64)


@fault("invalid-argument", "CAST_NONE")
def rounded_widening(x, z, bad):
    a, b = scratch()
    asc.cast(a, b.reinterpret_cast(asc.bfloat16), asc.RoundMode.CAST_RINT if bad else NONE, 8)  # !


@fault("invalid-argument", "bfloat16", "float32")
def add_of_bfloat16(x, z, bad):
    a = scratch()[0].reinterpret_cast(asc.bfloat16 if bad else F32)
    asc.add(a, a, a, 8)  # !


@fault("truncated", "256 became 0", "nothing was done")
def repeat_count_wraps(x, z, bad):
    a, _ = scratch(64 * 256)
    asc.duplicate(a, 0.0, 64, 256 if bad else 255)  # !


@fault("truncated", "65536 became 0")
def block_len_wraps(x, z, bad):
    a, _ = scratch()
    asc.data_copy_pad(a, gm(x), asc.DataCopyParams(1, 65536 if bad else 256))  # !


@fault("out-of-bounds", "-2147483648", "of z")
def offset_overflows(x, z, bad):
    a, _ = scratch()
    asc.data_copy(gm(z)[np.int32(65536) * np.int32(32768 if bad else 0) :], a, 64)  # !


@fault("scalar-cache", "still in the scalar cache")
def copy_of_a_cached_write(x, z, bad):
    a, _ = scratch()
    gm(z).set_value(0, 1.0)  # !
    bad or asc.data_cache_clean_and_invalid(LINE, dst=gm(z))
    drain()
    asc.data_copy(a, gm(z), 8)  # !


@fault("scalar-cache", "64-byte line", cores=4)
def cores_share_a_cache_line(x, z, bad):
    gm(z).set_value(asc.get_block_idx() * (1 if bad else 16), 1.0)  # !


@fault("deadlock", "scalar cache", cores=2, also=["scalar-cache"], values=True)
def spin_on_a_cached_flag(x, z, bad):
    if asc.get_block_idx():
        gm(z).set_value(0, 1.0)
        return
    ready = gm(z)
    while not ready.get_value(0):  # !
        bad or asc.data_cache_clean_and_invalid(LINE, dst=ready)


@fault("deadlock", "cannot change", values=True)
def spin_on_ub(x, z, bad):
    a, _ = scratch()
    while a.get_value(0) == (300 if bad else 0):  # !
        pass


@fault("deadlock", "V waits", "MTE3_V flag 0")
def nothing_primed_or_drained(x, z, bad):
    bad or asc.set_flag(E.MTE3_V, 0)
    for _ in range(3):
        asc.wait_flag(E.MTE3_V, 0)  # !
        flag(E.V_MTE3)
        asc.set_flag(E.MTE3_V, 0)
    bad or asc.wait_flag(E.MTE3_V, 0)


@fault("deadlock", "core 0", "left", cores=3)
def one_sync_all_too_many(x, z, bad):
    for _ in range(2 if bad and asc.get_block_idx() == 0 else 1):
        asc.sync_all()  # !


@fault("race", "rows", "between its queue calls")
def compute_before_deque(x, z, bad):
    rows = queue(2)
    for start in range(0, 256, 64):
        a = rows.alloc_tensor(F32)
        asc.data_copy(a, gm(x + start), 64)  # !
        rows.enque(a)
        bad or rows.deque(F32)
        asc.abs(a, a, 64)  # !
        bad and rows.deque(F32)
        rows.free_tensor(a)


@fault("race", "PIPE_MTE3")
def tail_stored_over_the_last_tile(x, z, bad):
    a, b = scratch()
    asc.data_copy(gm(z), a, 64)  # !
    bad or asc.pipe_barrier(asc.PipeID.PIPE_MTE3)
    asc.data_copy(gm(z + 60), b, 8)  # !


@fault("cross-core-race", "of z", cores=4)
def columns_that_meet(x, z, bad):
    rows = asc.DataCopyParams(4, 2, 0, 2) if bad else asc.DataCopyParams(4, 1, 0, 3)
    asc.data_copy(gm(z + 8 * asc.get_block_idx()), scratch()[0], rows)  # !


@fault("cross-core-race", "of z", cores=3)
def atomics_overtake_the_clearing(x, z, bad):
    a, _ = scratch()
    asc.get_block_idx() or asc.data_copy(gm(z), a, 64)  # !
    drain() if bad else asc.sync_all()
    drain()
    asc.set_atomic_add(F32)
    asc.data_copy(gm(z), a, 64)  # !
    asc.set_atomic_none()


@fault("use-after-free", "DataCopy", "out_z", cores=2)
def store_after_free(x, z, bad):
    pipe, out_z = asc.TPipe(), asc.TQue(VECOUT, 1)
    pipe.init_buffer(out_z, 2, 256)
    for start in range(256 * asc.get_block_idx(), 256 * asc.get_block_idx() + 256, 64):
        a = out_z.alloc_tensor(F32)
        asc.duplicate(a, 1.0, 64)
        out_z.enque(a)
        a = out_z.deque(F32)
        bad and out_z.free_tensor(a)  # !
        asc.data_copy(gm(z + start), a, 64)  # !
        bad or out_z.free_tensor(a)


@fault("uninitialized", "element 9 of first", "Scalar", values=True)
def scalar_reads_junk(x, z, bad):
    a, _ = scratch(filled=False)
    asc.duplicate(a, 1.0, 9)
    a.get_value(9 if bad else 8)  # !


@fault("scalar-cache", "stale", values=True)
def read_of_a_stale_line(x, z, bad):
    a, _ = scratch()
    gm(z).get_value(0)  # !
    asc.data_copy(gm(z), a, 8)
    drain()
    bad or asc.data_cache_clean_and_invalid(LINE, dst=gm(z))
    gm(z).get_value(1)  # !


def run(kernel, bad, **options):
    x, z = np.ones(1024, np.float32), np.zeros(1024, np.float32)
    return aicore_sim.simulate(kernel, x, z, bad, timeout=20, **options)


@pytest.mark.parametrize(("kernel", "rule", "words", "values", "also", "options"), FAULTS)
def test_a_fault_and_its_twin(kernel, rule, words, values, also, options):
    findings = run(kernel, True, **options).findings
    assert sorted(each.rule for each in findings) == sorted([rule, *also])
    said = " ".join(each.message for each in findings if each.rule == rule)
    assert [word for word in words if word not in said] == []
    source, start = inspect.getsourcelines(kernel)
    marked = {line for line, text in enumerate(source, start) if text.endswith("# !\n")}
    first = next(each for each in findings if each.rule == rule)
    assert marked <= {mark.line for mark in first.locations}
    assert run(kernel, False, **options).findings == []
    if not values:
        assert run(kernel, True, values=False, **options).findings == findings


@pytest.mark.parametrize(
    "kernel", [dependent_vector_calls, scalar_reads_a_sum, scalar_reads_a_copy]
)
def test_the_compiler_orders_these(kernel):
    assert run(kernel, True).findings == []
    assert not run(asc.jit(auto_sync=False)(kernel), True).ok


def test_a_silenced_rule_is_no_error():
    result = run(barrier_too_late, True, ignore="race")
    assert (result.ok, result.findings) == (True, [])


def discarded_overread(x, z, bad):
    a, _ = scratch()
    asc.data_copy(a, gm(x + 984), 64)
    drain()
    asc.data_copy(gm(z), a, 40)


def understated_size(x, z, bad):
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, 8)
    asc.data_copy(scratch()[0], x_gm, 64)


def write_into_unused_ub(x, z, bad):
    asc.duplicate(scratch(32)[1], 0.0, 64)


def read_back_from_unused_ub(x, z, bad):
    last = scratch(32)[1]
    asc.duplicate(last, 1.0, 48 if bad else 64)
    drain()
    asc.data_copy(gm(z), last, 64)


def test_reading_further_than_a_write_has_overrun_is_an_error():
    assert not run(read_back_from_unused_ub, True).ok


def discarded_padding(x, z, bad):
    a, b = scratch(filled=False)
    asc.data_copy(a, gm(x), 8)
    drain()
    asc.exp(b, a, 64)
    drain()
    asc.data_copy(gm(z), b, 8)


def result_in_a_whole_block(x, z, bad):
    a, b = scratch(filled=False)
    asc.data_copy(a, gm(x), 64)
    drain()
    asc.whole_reduce_sum(b, a, 64, 1, 1, 1, 8)
    drain()
    asc.data_copy(gm(z), b, 16 if bad else 8)


def test_junk_beyond_the_results_block_is_an_error():
    assert not run(result_in_a_whole_block, True).ok


def shared_block(x, z, bad):
    asc.data_copy_pad(gm(z + 5 * asc.get_block_idx()), scratch()[0], asc.DataCopyExtParams(1, 20))


@pytest.mark.parametrize(
    ("kernel", "cores", "warnings"),
    [
        (discarded_overread, 1, ["out-of-bounds"]),
        (understated_size, 1, []),
        (write_into_unused_ub, 1, ["out-of-bounds"]),
        (read_back_from_unused_ub, 1, ["out-of-bounds"]),
        (discarded_padding, 1, []),
        (result_in_a_whole_block, 1, ["uninitialized"]),
        (shared_block, 4, ["cross-core-race"]),
    ],
)
def test_habits_of_working_kernels_are_warnings_at_most(kernel, cores, warnings):
    result = run(kernel, False, cores=cores)
    assert (result.ok, [each.rule for each in result.findings]) == (True, warnings)


@pytest.mark.parametrize("guilty", [(0,), (2,), (1, 3), (0, 1, 2, 3)])
@pytest.mark.parametrize("fault", ["order", "address"])
def test_a_race_is_found_on_just_those_of_several_like_cores_that_have_it(fault, guilty):
    def kernel(x):
        wrong = asc.get_block_idx() in guilty
        local = asc.LocalTensor(asc.float32, VECIN, 0, 128)
        asc.data_copy(local, gm(x), 64)
        asc.set_flag(asc.HardEvent.MTE2_V, 0)
        asc.data_copy(local[64:], gm(x), 64)
        for early in (True, False):
            if early == (wrong and fault == "order"):
                asc.abs(local, local[64 if wrong and fault == "address" else 0 :], 64)
            if early:
                asc.wait_flag(asc.HardEvent.MTE2_V, 0)

    (finding,) = aicore_sim.simulate(kernel, np.ones(64, np.float32), cores=4).findings
    assert (finding.rule, finding.cores) == ("race", guilty)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_watchdog_outlives_a_kernel_of_nothing_but_scalar_accesses(monkeypatch):
    monkeypatch.setattr("aicore_sim.run.recording.SAMPLE", 1)

    def kernel(z):
        cells, end = gm(z), time.monotonic() + 20
        while time.monotonic() < end:
            cells.set_value(0, 1.0)

    result = aicore_sim.simulate(kernel, np.zeros(64, np.float32), timeout=0.5)
    assert "timeout" in [each.rule for each in result.findings]
