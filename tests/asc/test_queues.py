"""TPipe, its queues and its buffers."""

import numpy as np
import pytest
from harness import VECIN, VECOUT, gm, program_of, rules

import aicore_sim
from aicore_sim import asc
from aicore_sim.program.op import Kind


def flags(kernel):
    program = program_of(kernel)
    return [
        (
            "set" if op.kind is Kind.SET_FLAG else "wait",
            program.arch.event(*op.flag[:2]),
            op.flag.id,
        )
        for op, _, _ in program.instructions(program.streams[0])
        if op.flag
    ]


def test_buffers_are_rounded_and_packed_in_call_order():
    def kernel():
        pipe, first, second = asc.TPipe(), asc.TQue(VECIN, 1), asc.TQue(VECOUT, 1)
        pipe.init_buffer(first, 2, 100)
        pipe.init_buffer(second, 1, 64)

    layout = [buffer[:3] for buffer in aicore_sim.simulate(kernel).buffers]
    assert layout == [("first", 0, 128), ("first", 128, 128), ("second", 256, 64)]


@pytest.mark.parametrize(
    ("make", "filled", "freed"),
    [
        (lambda: asc.TQue(VECIN, 1), "MTE2_V", "V_MTE2"),
        (lambda: asc.TQue(VECOUT, 1), "V_MTE3", "MTE3_V"),
        (lambda: asc.TQueBind(VECIN, VECOUT, 1), "MTE2_MTE3", "MTE3_MTE2"),
    ],
)
def test_the_position_chooses_the_flags(make, filled, freed):
    def kernel():
        pipe, queue = asc.TPipe(), make()
        pipe.init_buffer(queue, 1, 32)
        queue.enque(queue.alloc_tensor(asc.half))
        queue.free_tensor(queue.deque(asc.half))

    assert flags(kernel) == [
        ("set", filled, 0),
        ("wait", filled, 0),
        ("set", freed, 0),
        ("wait", freed, 0),
    ]


def test_a_freed_buffer_holds_its_id_until_it_is_allocated_again():
    def kernel():
        pipe, queue = asc.TPipe(), asc.TQue(VECIN, 1)
        pipe.init_buffer(queue, 2, 32)
        for _ in range(3):
            queue.free_tensor(queue.alloc_tensor(asc.half))

    sets_and_waits = [(kind, id) for kind, _, id in flags(kernel)]
    assert sets_and_waits[:4] == [("set", 0), ("set", 1), ("wait", 0), ("set", 0)]


@pytest.mark.parametrize(
    ("depth", "buffers", "expected"), [(2, 2, []), (1, 2, ["queue-misuse"]), (2, 1, ["deadlock"])]
)
def test_depth_and_buffers_are_separate_limits(depth, buffers, expected):
    def kernel():
        pipe, queue = asc.TPipe(), asc.TQue(VECIN, depth)
        pipe.init_buffer(queue, buffers, 32)
        for _ in range(2):
            queue.enque(queue.alloc_tensor(asc.half))
        for _ in range(2):
            queue.free_tensor(queue.deque(asc.half))

    assert rules(aicore_sim.simulate(kernel)) == expected


def test_depth_zero_binds_the_tensor_it_is_given():
    def kernel(x, z):
        pipe, queue = asc.TPipe(), asc.TQueBind(VECIN, VECOUT, 0)
        pipe.init_buffer(queue, 2, 32)
        tensor = asc.LocalTensor(asc.int32)
        for i in range(3):
            queue.alloc_tensor(tensor)
            asc.data_copy(tensor, gm(x)[8 * i :], 8)
            queue.enque(tensor)
            queue.deque(tensor)
            asc.data_copy(gm(z)[8 * i :], tensor, 8)
            queue.free_tensor(tensor)

    z = np.zeros(24, np.int32)
    assert rules(aicore_sim.simulate(kernel, np.arange(24, dtype=np.int32), z)) == []
    assert z.tolist() == list(range(24))


def test_fetching_an_event_id_does_not_reserve_it():
    seen = []

    def kernel():
        pipe, event = asc.TPipe(), asc.HardEvent.V_S
        seen.extend([pipe.fetch_event_id(event), pipe.fetch_event_id(event)])
        seen.extend([pipe.alloc_event_id(event), pipe.alloc_event_id(event)])
        pipe.release_event_id(0, event)
        seen.append(pipe.fetch_event_id(event))

    aicore_sim.simulate(kernel)
    assert seen == [0, 0, 0, 1, 0]


def test_pools_that_share_memory_deal_out_the_same_addresses():
    addresses = []

    def kernel():
        pipe, before = asc.TPipe(), asc.TBuf()
        pipe.init_buffer(before, 64)
        first, second = asc.TBufPool(), asc.TBufPool()
        pipe.init_buf_pool(first, 256)
        pipe.init_buf_pool(second, 256, first)
        for pool in (first, second):
            buffer = asc.TBuf()
            pool.init_buffer(buffer, 128)
            addresses.append(buffer.get(asc.half).get_phy_addr())
            pool.reset()

    assert rules(aicore_sim.simulate(kernel)) == []
    assert addresses == [64, 64]
