"""Huawei's documented bank examples, and the measurements of its bank_conflict_ub example."""

import numpy as np
import pytest
from timing_programs import BANKS, REAL, vector

from aicore_sim.program.access import Walk
from aicore_sim.program.op import Cost
from aicore_sim.timing.memory.banks import bank, vector_cycles


def cycles_of(instruction):
    return vector_cycles(instruction.op.work, REAL.vector, BANKS)


def cycles_per_repeat(sources, destination, cost=Cost.SIMPLE):
    one, none = (cycles_of(vector(repeats, sources, destination, cost))[0] for repeats in (1, 0))
    return one - none


def test_addresses_map_to_banks():
    addresses = np.array([0x10000, 0x10020, 0x10100, 0x10E20, 0x20020])
    assert bank(addresses // 32, BANKS).tolist() == [16, 17, 24, 17, 33]


@pytest.mark.parametrize(
    ("source", "destination", "cycles"),
    [
        pytest.param(Walk(0), Walk(0x1FE00, 16), 8, id="D1"),
        pytest.param(Walk(0), Walk(0x1FE00, 8), 4, id="D2"),
        pytest.param(Walk(0x1FE00, 16), Walk(0), 8, id="D3"),
        pytest.param(Walk(0x1FE00, 8), Walk(0), 4, id="D4"),
        pytest.param(Walk(0), Walk(0x12000, 144, 1), 8, id="D5"),
        pytest.param(Walk(0), Walk(0x12000, 145, 1), 1, id="D6"),
    ],
)
def test_documented_strides(source, destination, cycles):
    assert cycles_per_repeat((source,), destination) == cycles


@pytest.mark.parametrize(
    ("src0", "src1", "dst", "measured", "tolerance"),
    [
        (Walk(0), 0x10100, 0x20000, 86, 0),
        (Walk(0), 0x4000, 0x10000, 150, 0),
        (Walk(0), 0x10000, 0x14100, 150, 0),
        (Walk(0), 0x10100, 0x4000, 86, 0),
        (Walk(0), 0x10100, 0x4020, 135, 0.01),
        (Walk(0), 0x10100, 0x10100, 86, 0),
        (Walk(0, 0, 1), 0x10100, 0x10100, 129, 0.1),
        (Walk(0, 0, 8), 0x10100, 0x10100, 86, 0),
    ],
)
def test_measured_layouts(src0, src1, dst, measured, tolerance):
    cycles, conflict = cycles_of(vector(64, (src0, Walk(src1)), Walk(dst), width=4))
    assert cycles == pytest.approx(measured, rel=tolerance)
    assert cycles - conflict == pytest.approx(86)


def test_masked_blocks_do_not_conflict():
    assert cycles_per_repeat((Walk(0, 16, blocks=0b111),), None) == 3


def test_one_block_is_read_once_for_both_sources():
    assert cycles_per_repeat((Walk(0), Walk(0)), Walk(0x10000)) == 1


def test_a_source_that_stands_still_is_read_once():
    instruction = vector(64, (Walk(0), Walk(0x4000, 1, 0)), Walk(0x10000))
    assert cycles_of(instruction) == (22 + 64 + 1, 1)


def test_a_slow_operation_hides_a_conflict():
    assert cycles_per_repeat((Walk(0), Walk(0x4000)), Walk(0x10000), Cost.TRANSCENDENTAL) == 4
