"""Races that hide among very many overlaps, and races on other architectures."""

from pathlib import Path

import numpy as np
import pytest
from harness import VECIN, VECOUT, gm, program_of

from aicore_sim import asc
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import load_chip
from aicore_sim.checks import check_program
from aicore_sim.program.access import Access
from aicore_sim.program.op import Flag, Kind, Location, Op
from aicore_sim.program.stream import Buffer, Instruction, Region, assemble
from aicore_sim.report.finding import Journal

ARCH = load_chip(str(Path(__file__).parents[1] / "arch" / "two_memories_chip.toml")).arch
MTE1, MTE2, MTE3, V = map(ARCH.pipe_named, ["MTE1", "MTE2", "MTE3", "V"])
X, UB, L1 = 0, ARCH.positions["VECIN"].space, ARCH.positions["A1"].space
HERE = Location("kernel", 1)


def findings_of(program):
    journal = Journal()
    check_program(program, journal)
    return journal.findings


def check(*blocks, buffers=(), groups=()):
    program = assemble(ARCH, blocks, [Region("x", 0, 1 << 30, 1)], groups)
    program.streams[0].buffers = list(buffers)
    return findings_of(program)


def copy(pipe, read, write, offset=0, atomic=False):
    op = Op(Kind.COPY, pipe, "DataCopy", HERE, (Access(*read),), (Access(*write),), atomic=atomic)
    return Instruction(op, offset)


def flag(source, target):
    pair = (Kind.SET_FLAG, source), (Kind.WAIT_FLAG, target)
    return [Instruction(Op(*each, "", HERE, flag=Flag(source, target, 0))) for each in pair]


def growing_rows(x, z, rows, unqueued):
    """Row r is the first r + 1 elements. One row is stored without going through its queue."""
    pipe, loads, stores = asc.TPipe(), asc.TQue(VECIN, 1), asc.TQue(VECOUT, 1)
    pipe.init_buffer(loads, 1, 2 * rows)
    pipe.init_buffer(stores, 1, 2 * rows)
    for row in range(asc.get_block_idx(), rows, asc.get_block_num()):
        size = asc.DataCopyExtParams(1, 2 * (row + 1))
        source = loads.alloc_tensor(x.dtype)
        asc.data_copy_pad(source, gm(x), size, asc.DataCopyPadExtParams(x.dtype))
        loads.enque(source)
        source, result = loads.deque(x.dtype), stores.alloc_tensor(x.dtype)
        asc.abs(result, source, row + 1)
        loads.free_tensor(source)
        if row != unqueued:
            stores.enque(result)
            result = stores.deque(x.dtype)
        asc.data_copy_pad(gm(z)[row * rows :], result, size)
        stores.free_tensor(result)


@pytest.mark.parametrize("unqueued", [None, 3071])
def test_one_race_among_thousands_of_ragged_rows(unqueued):
    x, z = np.ones(3072, np.float16), np.zeros((3072, 3072), np.float16)
    found = findings_of(program_of(growing_rows, 5, x=x, z=z, rows=3072, unqueued=unqueued))
    assert [(each.rule, each.cores) for each in found] == (
        [("race", (unqueued % 5,))] if unqueued else []
    )
    assert all("MTE3 may read stores before Vector has written it" in f.summary for f in found)


def test_one_plain_store_among_thousands_of_atomic_ones():
    blocks = [[copy(MTE3, (UB, 0, 32), (X, 0, 32), atomic=block != 2999)] for block in range(3000)]
    assert check(*blocks[:-1]) == []
    [finding] = check(*blocks)
    assert finding.summary.startswith("cores 2998 and 2999 both write elements 0-31 of x")


def test_a_store_under_thousands_of_sliding_windows():
    windows = [copy(MTE2, (X, 0, 4000), (L1, 4000 * i, 4000), i) for i in range(4000)]
    assert check([*windows, copy(MTE3, (UB, 0, 1), (X, 0, 1), 7999)]) == []
    [finding] = check([*windows, copy(MTE3, (UB, 0, 1), (X, 0, 1), 7998)])
    assert finding.locations[0].note == "MTE2 reads element 7998 of x"


def test_cores_with_the_same_calls_differ_by_their_offsets_in_gm():
    def block(base, step):
        return [copy(MTE3, (UB, 0, 64), (X, 0, 64), base + i * step) for i in range(2)]

    [finding] = check(block(0, 64), block(1024, 32), block(2048, 64))
    assert (finding.rule, finding.cores) == ("race", (1,))


def test_a_race_in_another_memory_is_told_in_its_names():
    load, split = copy(MTE2, (X, 0, 64), (L1, 0, 64)), copy(MTE1, (L1, 32, 64), (UB, 0, 64))
    buffers = [Buffer("in_ub", 0, 128, HERE, UB), Buffer("in_l1", 0, 128, HERE, L1)]
    assert check([load, *flag(MTE2, MTE1), split]) == []
    [finding] = check([load, split], buffers=buffers)
    assert finding.summary == "MTE1 may read in_l1 before MTE2 has written it"
    assert finding.locations[0].note == "MTE2 writes L1 0x0020-0x003f"
    assert "WaitFlag(MTE2_MTE1)" in finding.fix
    assert "A1 queue" in finding.fix


def test_each_memory_has_addresses_of_its_own():
    assert check([copy(MTE2, (X, 0, 64), (L1, 0, 64)), copy(V, (UB, 64, 64), (UB, 0, 64))]) == []


@pytest.mark.parametrize(("kib", "rules"), [(0, []), (255, []), (511, ["race"])])
def test_a_ub_of_512_kib(kib, rules):
    load = copy(MTE2, (X, 0, 64), (UB, 511 * 1024, 64))
    found = check([load, copy(MTE3, (UB, kib * 1024, 64), (X, 64, 64))])
    assert [each.rule for each in found] == rules


def signal(token):
    return [Instruction(Op(kind, SCALAR, "", HERE), token) for kind in (Kind.BARRIER, Kind.SIGNAL)]


def wait_for(group):
    return Instruction(Op(Kind.AWAIT, SCALAR, "", HERE), group)


def test_order_passes_through_a_third_core():
    store = copy(MTE3, (UB, 0, 32), (X, 0, 32))
    first, last, groups = [store, *signal(0)], [wait_for(1), store], [(0,), (1,)]
    assert check(first, [wait_for(0), *signal(1)], last, groups=groups) == []
    [finding] = check(first, [*signal(1), wait_for(0)], last, groups=groups)
    assert finding.summary.startswith("cores 0 and 2 both write")


def test_a_store_must_wait_for_every_reader_and_not_just_the_last():
    load, store = copy(MTE2, (X, 0, 32), (UB, 0, 32)), copy(MTE3, (UB, 0, 32), (X, 0, 32))
    blocks = [load, *signal(0)], [load, *signal(1)], [wait_for(0), store]
    assert check(*blocks, groups=[(0, 1)]) == []
    [finding] = check(*blocks, groups=[(1,)])
    assert finding.summary.startswith("core 2 writes and core 0 reads")
