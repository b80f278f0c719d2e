"""Which accesses touch the same bytes. Loops repeat theirs, so each pair is worked out once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.language import BLOCK
from aicore_sim.program.access import UB, Access
from aicore_sim.program.instruction import Await, Copy, Instruction, Pipe, ScalarAccess, Vector
from aicore_sim.program.legacy import Program

_MOST_PAIRS = 4_000_000
"""Beyond this many overlaps in one space, each access is paired only with those nearest to it."""

_WORK = {Copy, Vector, ScalarAccess, Await}
_MTE2 = Pipe.MTE2
Index = NDArray[np.int64]


class Use:
    """One pipe's reads, or its writes, of one set of bytes."""

    __slots__ = (
        *("access", "atomic", "core", "pipe", "write"),
        *("instruction", "neighbours", "position", "rivals"),
    )

    def __init__(self, access: Access, pipe: Pipe, write: bool, core: int, atomic: bool) -> None:
        self.access, self.pipe, self.write, self.atomic = access, pipe, write, atomic
        self.core = core
        """-1 in UB, where the cores are checked one by one and can share their uses."""
        self.rivals: list[Use] = []
        """The uses that must be ordered against this one."""
        self.neighbours: list[Use] = []
        """Other cores' stores into a 32-byte block of GM that this one fills in part."""
        self.position = -1
        self.instruction: Instruction | None = None
        """The latest so far, and its position."""


def find_uses(program: Program) -> list[list[tuple[Use, ...]]]:
    """For each stream, the uses of each copy, vector instruction and scalar access, in order."""
    known: dict[object, Use] = {}
    groups: dict[object, tuple[Use, ...]] = {}

    def use(access: Access, pipe: Pipe, write: bool, core: int, atomic: bool = False) -> Use:
        key = access, pipe, write, core, atomic
        return known.get(key) or known.setdefault(key, Use(*key))

    work = [[step for step in each.instructions if type(step) in _WORK] for each in program.streams]
    contested = _contested_regions(work)
    per_core_ub = any(Await in map(type, steps) for steps in work)  # their checks interleave
    streams = []
    for core, steps in enumerate(work):
        owner = core if per_core_ub else -1
        found: list[tuple[Use, ...]] = []
        for step in steps:
            if type(step) is Copy:
                inward = step.pipe is _MTE2
                local = use(step.ub, step.pipe, inward, owner)
                if step.gm.space in contested and not step.polled:
                    found.append((local, use(step.gm, step.pipe, not inward, core, step.atomic)))
                else:
                    found.append((local,))
            elif type(step) is Vector:
                key = step.reads, step.writes, owner
                if (group := groups.get(key)) is None:
                    group = groups[key] = (
                        *(use(access, step.pipe, False, owner) for access in step.reads),
                        *(use(access, step.pipe, True, owner) for access in step.writes),
                    )
                found.append(group)
            elif type(step) is ScalarAccess:
                checked = step.space == UB or (step.space in contested and not step.polled)
                who = owner if step.space == UB else core
                found.append((use(step.access(), step.pipe, step.write, who),) if checked else ())
        streams.append(found)

    spaces = defaultdict(list)
    for each in known.values():
        spaces[each.access.space, each.core if each.access.space == UB else -1].append(each)
    for (space, _), uses in spaces.items():
        _link(uses, shared=space != UB)
    return streams


def shared_bytes(first: Access, second: Access) -> tuple[int, int]:
    """From the first byte that both touch to the end of the last."""
    (starts, ends), (other_starts, other_ends) = first.intervals(), second.intervals()
    low = np.searchsorted(other_ends, starts, "right")
    high = np.searchsorted(other_starts, ends, "left")
    head, tail = np.flatnonzero(low < high)[[0, -1]]
    start = max(starts[head], other_starts[low[head]])
    return int(start), int(min(ends[tail], other_ends[high[tail] - 1]))


def _contested_regions(work: list[list[Instruction]]) -> set[int]:
    """Those in which a write may race. Most outputs are only stored, and each block only once."""
    stores: dict[int, list[Access]] = defaultdict(list)
    scalars: dict[int, set[int]] = defaultdict(set)
    loaded, set_by_scalar = set(), set()
    for core, steps in enumerate(work):
        for step in steps:
            if type(step) is Copy:
                if step.pipe is _MTE2:
                    loaded.add(step.gm.space)
                else:
                    stores[step.gm.space].append(step.gm)
            elif type(step) is ScalarAccess:
                scalars[step.space].add(core)
                if step.write:
                    set_by_scalar.add(step.space)
    return {
        *(space for space in stores if space in loaded or space in scalars or _meet(stores[space])),
        *(space for space in set_by_scalar if space in loaded or len(scalars[space]) > 1),
    }


def _meet(accesses: list[Access]) -> bool:
    """Whether the extents of any two share a block."""
    pairs = pairwise(sorted(accesses, key=attrgetter("base")))
    return any(second.base - second.base % BLOCK < first.end for first, second in pairs)


def _link(uses: Sequence[Use], *, shared: bool) -> None:
    starts, ends, owners = _intervals(uses)
    writes = np.array([use.write for use in uses])[owners]
    atomic = np.array([use.atomic for use in uses])[owners]
    plain, reads = writes & ~atomic, ~writes
    for use in uses:
        if use.write and not use.atomic:
            use.rivals.append(use)
    exact = set()
    for these, those in ((plain, plain | reads | atomic), (atomic, reads)):
        exact |= _pairs(starts, ends, owners, these, those)
    for first, second in sorted(exact):
        uses[first].rivals.append(uses[second])
        uses[second].rivals.append(uses[first])

    partial = plain & ((starts | ends) % BLOCK != 0)
    if shared and partial.any():
        partial &= np.array([use.pipe is Pipe.MTE3 for use in uses])[owners]
        blocks = starts - starts % BLOCK, ends + -ends % BLOCK
        for first, second in sorted(_pairs(*blocks, owners, partial, partial) - exact):
            if uses[first].core != uses[second].core:
                uses[first].neighbours.append(uses[second])
                uses[second].neighbours.append(uses[first])


def _intervals(uses: Sequence[Use]) -> tuple[Index, Index, Index]:
    """Every stretch of bytes touched, and the index of its use."""
    dense, parts = [], []
    for index, use in enumerate(uses):
        _, base, length, _, count, runs = use.access
        if count == 1 and not runs:
            dense.append((base, base + length, index))
        else:
            starts, ends = use.access.intervals()
            parts.append(np.stack([starts, ends, np.full(len(starts), index)], axis=1))
    starts, ends, owners = np.concatenate([np.array(dense, np.int64).reshape(-1, 3), *parts]).T
    return starts, ends, owners


def _pairs(
    starts: Index, ends: Index, owners: Index, these: NDArray[np.bool_], those: NDArray[np.bool_]
) -> set[tuple[int, int]]:
    """The pairs of different owners, lower first, of which one of `these` meets one of `those`."""

    def starting_inside(outer: Index, inner: Index) -> Iterator[tuple[int, int]]:
        inner = inner[np.argsort(starts[inner], kind="stable")]
        low = np.searchsorted(starts[inner], starts[outer], "left")
        counts = np.searchsorted(starts[inner], ends[outer], "left") - low
        if counts.sum() > _MOST_PAIRS:
            counts = np.minimum(counts, _MOST_PAIRS // len(outer) + 2)
        within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        first, second = (
            np.repeat(owners[outer], counts),
            owners[inner[np.repeat(low, counts) + within]],
        )
        apart = first != second
        low, high = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
        return zip(low.tolist(), high.tolist(), strict=True)

    left, right = np.flatnonzero(these), np.flatnonzero(those)
    return {*starting_inside(left, right), *starting_inside(right, left)}
