"""What a vector instruction costs, from its repeats and the UB banks that they touch.

UB has 16 groups of 3 banks. Consecutive 32-byte blocks go round the groups, and each 64 KiB of
addresses has its own bank in every group.
"""

from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.chip import OperationTiming, VectorTiming
from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.instruction import Vector

GROUPS = 16
TIER = 65536
BLOCKS_PER_TIER = TIER // BLOCK

Blocks = NDArray[np.int64]
"""Block numbers, a row for each repeat. Negative where nothing is touched."""

_SAMPLE = 4096
"""More repeats than a walk through all of UB has. Any further ones are taken to cost the same."""


def vector_cycles(instruction: Vector, timing: VectorTiming) -> tuple[float, float]:
    """The instruction's cycles, and how many of them are lost to bank conflicts."""
    operation: OperationTiming = getattr(timing, instruction.cost)
    rate = operation.repeat16 if instruction.width <= 2 else operation.repeat32
    repeats = max(instruction.repeats, 0)
    conflict = 0.0
    if repeats:
        sample = min(repeats, _SAMPLE)
        for (turns, clash), count in _turns(instruction.sources, instruction.destination, sample):
            cycles = max(turns, 1 + clash * timing.read_write_cycles)
            # A slow operation hides the turns that fit inside its own cycles.
            conflict += count * max(cycles - max(rate, 1), 0)
        conflict *= timing.conflict_weight * repeats / sample
    return operation.start + repeats * rate + conflict, conflict


@lru_cache(maxsize=4096)
def tiers(accesses: tuple[Access, ...]) -> int:
    """A bit for each 64 KiB of UB that is touched. Only accesses to the same one share banks."""
    bits = 0
    for access in accesses:
        first, last = (min(max(a // TIER, 0), 63) for a in (access.base, access.end - 1))
        bits |= (2 << max(first, last)) - (1 << first)
    return bits


def blocked_share(destination: Walk | None) -> float:
    """The share of a load that waits while V writes several blocks of each repeat to one group.

    A load arrives in pieces of four blocks, so one piece in four needs that group.
    """
    return 4 / GROUPS if destination is not None and destination.block_stride % 4 == 0 else 0.0


def bank(block: Blocks) -> Blocks:
    return block % GROUPS + GROUPS * (block // BLOCKS_PER_TIER)


@lru_cache(maxsize=16384)
def _turns(
    sources: tuple[Walk, ...], destination: Walk | None, repeats: int
) -> tuple[tuple[tuple[int, bool], int], ...]:
    """How many repeats there are of each kind.

    A kind is the turns that the busiest group needs, and whether a read and a write meet in a bank.
    """
    reads = [_blocks(source, repeats) for source in sources]
    for source, blocks in zip(sources, reads, strict=True):
        if source.repeat_stride == 0:
            blocks[1:] = -1  # read once, and kept for the other repeats
    turns = _busiest_group(np.hstack(reads)) if reads else np.ones(repeats, np.int64)
    clash = np.zeros(repeats, np.bool_)
    if destination is not None:
        writes = _blocks(destination, repeats)
        turns = np.maximum(turns, _busiest_group(writes))
        for blocks in reads:
            clash |= _meet_in_a_bank(blocks, writes)
    return tuple(Counter(zip(turns.tolist(), clash.tolist(), strict=True)).items())


def _blocks(walk: Walk, repeats: int) -> Blocks:
    lanes = np.arange(BLOCKS_PER_REPEAT)
    firsts = walk.address // BLOCK + walk.repeat_stride * np.arange(repeats)
    return np.where(walk.blocks >> lanes & 1, firsts[:, None] + walk.block_stride * lanes, -1)


def _busiest_group(blocks: Blocks) -> NDArray[np.int64]:
    """For each repeat, the most different blocks that it asks of one group."""
    blocks = np.sort(blocks, axis=1)
    wanted = blocks >= 0
    wanted[:, 1:] &= blocks[:, 1:] != blocks[:, :-1]
    cells = blocks % GROUPS + GROUPS * np.arange(len(blocks))[:, None]
    counts = np.bincount(cells[wanted], minlength=GROUPS * len(blocks))
    return np.asarray(counts.reshape(-1, GROUPS).max(axis=1), np.int64)


def _meet_in_a_bank(reads: Blocks, writes: Blocks) -> NDArray[np.bool_]:
    read_banks, write_banks = bank(reads), bank(writes)
    meet = (read_banks[:, :, None] == write_banks[:, None, :]) & (reads >= 0)[:, :, None]
    # Where they line up block for block, the card puts the write off by a repeat, at no cost.
    lined_up = (read_banks == write_banks) | (writes < 0)
    return np.asarray(meet.any(axis=(1, 2)) & ~lined_up.all(axis=1))
