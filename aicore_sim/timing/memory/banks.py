"""What a vector instruction costs, from its repeats and the banks that they touch.

Consecutive blocks of a memory go round its groups of banks, and each tier of addresses has its own
bank in every group.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import gcd, inf

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import Architecture, Banks
from aicore_sim.arch.chip import OperationTiming, VectorTiming
from aicore_sim.arch.language import BLOCK, BLOCKS_PER_REPEAT
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import VectorWork

Blocks = NDArray[np.int64]
"""Block numbers, a row for each repeat. Negative where nothing is touched."""

_SAMPLE = 4096
"""More repeats than a walk through a whole memory has. Further ones are taken to cost the same."""


_TIER_BITS = 256
"""For each memory, in a set of tiers. Any further tiers count as the last."""


class LoadPort:
    """Where one pipe's loads enter the banks. It describes the latest of them."""

    def __init__(self, lookaheads: Iterable[int]) -> None:
        self.tiers = 0
        self.rate = 0.0
        """Bytes a cycle."""
        self.busy_until = 0.0
        self.blocked = 0.0
        """Bytes that vector instructions have kept out. The next load makes up for them."""
        self.idle_until = 0.0
        """The next load does not begin before this time,"""
        self._lookaheads = iter(lookaheads)
        self.lookahead: float = next(self._lookaheads)
        """nor before the vector instructions up to this position have started."""

    def begin(self, tiers: int, rate: float, released: float, done: float) -> None:
        self.tiers, self.rate, self.busy_until, self.blocked = tiers, rate, done, 0.0
        self.idle_until, self.lookahead = released, next(self._lookaheads, inf)


def vector_cycles(
    work: VectorWork, timing: VectorTiming, banks: Banks | None
) -> tuple[float, float]:
    """The instruction's cycles, and how many of them are lost to bank conflicts."""
    operation: OperationTiming = getattr(timing, work.cost)
    rate = operation.repeat16 if work.width <= 2 else operation.repeat32
    repeats = max(work.repeats, 0)
    conflict = 0.0
    if repeats and banks:
        sample = min(repeats, _SAMPLE)
        for (turns, clash), count in _turns(work.sources, work.destination, sample, banks):
            cycles = max(turns, 1 + clash * timing.read_write_cycles)
            # A slow operation hides the turns that fit inside its own cycles.
            conflict += count * max(cycles - max(rate, 1), 0)
        conflict *= timing.conflict_weight * repeats / sample
    return operation.start + repeats * rate + conflict, conflict


def tiers(accesses: Iterable[Access], arch: Architecture) -> int:
    """A bit for each tier that is touched. Only accesses to the same tier share banks."""
    bits = 0
    for access in accesses:
        if not access.in_gm and (banks := arch.memories[access.space].banks):
            first, last = (
                min(max(address // banks.tier_bytes, 0), _TIER_BITS - 1)
                for address in (access.base, access.end - 1)
            )
            bits |= (2 << max(first, last)) - (1 << first) << ~access.space * _TIER_BITS
    return bits


def blocked_share(destination: Walk | None, banks: Banks | None) -> float:
    """The share of a load that waits while several blocks of each repeat go to one group.

    A load arrives a few blocks at a time, and only the pieces that need that group have to wait.
    """
    if destination is None or banks is None:
        return 0.0
    groups_used = banks.groups // gcd(destination.block_stride, banks.groups)
    return banks.load_blocks / banks.groups if groups_used < BLOCKS_PER_REPEAT else 0.0


def bank(block: Blocks, banks: Banks) -> Blocks:
    return block % banks.groups + banks.groups * (block * BLOCK // banks.tier_bytes)


@lru_cache(maxsize=16384)
def _turns(
    sources: tuple[Walk, ...], destination: Walk | None, repeats: int, banks: Banks
) -> tuple[tuple[tuple[int, bool], int], ...]:
    """How many repeats there are of each kind.

    A kind is the turns that the busiest group needs, and whether a read and a write meet in a bank.
    """
    reads = [_blocks(source, repeats) for source in sources]
    for source, blocks in zip(sources, reads, strict=True):
        if source.repeat_stride == 0:
            blocks[1:] = -1  # read once, and kept for the other repeats
    turns = _busiest_group(np.hstack(reads), banks.groups) if reads else np.ones(repeats, np.int64)
    clash = np.zeros(repeats, np.bool_)
    if destination is not None:
        writes = _blocks(destination, repeats)
        turns = np.maximum(turns, _busiest_group(writes, banks.groups))
        for blocks in reads:
            clash |= _meet_in_a_bank(blocks, writes, banks)
    return tuple(Counter(zip(turns.tolist(), clash.tolist(), strict=True)).items())


def _blocks(walk: Walk, repeats: int) -> Blocks:
    lanes = np.arange(BLOCKS_PER_REPEAT)
    firsts = walk.address // BLOCK + walk.repeat_stride * np.arange(repeats)
    return np.where(walk.blocks >> lanes & 1, firsts[:, None] + walk.block_stride * lanes, -1)


def _busiest_group(blocks: Blocks, groups: int) -> NDArray[np.int64]:
    """For each repeat, the most different blocks that it asks of one group."""
    blocks = np.sort(blocks, axis=1)
    wanted = blocks >= 0
    wanted[:, 1:] &= blocks[:, 1:] != blocks[:, :-1]
    cells = blocks % groups + groups * np.arange(len(blocks))[:, None]
    counts = np.bincount(cells[wanted], minlength=groups * len(blocks))
    return np.asarray(counts.reshape(-1, groups).max(axis=1), np.int64)


def _meet_in_a_bank(reads: Blocks, writes: Blocks, banks: Banks) -> NDArray[np.bool_]:
    read_banks, write_banks = bank(reads, banks), bank(writes, banks)
    meet = (read_banks[:, :, None] == write_banks[:, None, :]) & (reads >= 0)[:, :, None]
    # Where they line up block for block, the card puts the write off by a repeat, at no cost.
    lined_up = (read_banks == write_banks) | (writes < 0)
    return np.asarray(meet.any(axis=(1, 2)) & ~lined_up.all(axis=1))
