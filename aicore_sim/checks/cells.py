"""Shadow cells, which turn "these bytes overlap" into "these numbers are equal".

Two intervals overlap just when one holds the other's first byte, so only first bytes need cells.
With one cell for each, a ragged row or a sliding window would touch thousands. So they are the
leaves of a segment tree. The leaves inside an interval are tiled by at most two nodes of each
level, and its own first byte lies under one node of each level. Intervals overlap when some node
tiles the one and is above the start of the other.

A node therefore has two cells, one for each of those roles. An access marks the cell of its own
role, and probes the other cell for the marks of earlier accesses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from aicore_sim.checks.accesses import Intervals
from aicore_sim.checks.ragged import Ints, groups_of, offsets_of, ranges

_TILE, _START, _LEAF = range(3)
"""The roles. All that touch a leaf overlap each other, so there one cell is enough."""

_MARKED, _PROBED = np.array([0, 1, 0]), np.array([1, 0, 0])
"""Which of a node's two cells, by role."""

_BATCH_ROWS = 1 << 18


class Touches(NamedTuple):
    """A row for each node that each access touches, sorted by node. Each batch counts from 0."""

    nodes: Ints
    accesses: Ints
    marks: Ints
    probes: Ints


def touches(intervals: Intervals, footprints: Ints) -> Iterator[Touches]:
    """The cells of the accesses with these footprints, in batches that share no node."""
    uses = np.bincount(footprints, minlength=intervals.footprints.max(initial=0) + 1)
    intervals = _without_lone(intervals.select(uses[intervals.footprints] > 0), uses)
    if not len(intervals.starts):
        return
    nodes, members = _without_repeats(*_tree(intervals))
    owners, roles = np.divmod(members, 3)
    by_footprint, firsts = np.argsort(footprints, kind="stable"), offsets_of(uses)
    starts, lengths = groups_of(nodes)
    batches = np.repeat(offsets_of(uses[owners])[starts] // _BATCH_ROWS, lengths)
    for start, length in zip(*groups_of(batches), strict=True):
        batch = owners[start : start + length]
        indices, rows = ranges(firsts[batch], uses[batch])
        node, role = nodes[start + rows] - nodes[start], roles[start + rows]
        yield Touches(
            node, by_footprint[indices], 2 * node + _MARKED[role], 2 * node + _PROBED[role]
        )


def _without_lone(intervals: Intervals, uses: Ints) -> Intervals:
    """Drop the intervals that are accessed once and overlap no other, as most in an output are."""
    intervals = intervals.select(np.argsort(intervals.starts, kind="stable"))
    overlaps = intervals.starts[1:] < np.maximum.accumulate(intervals.ends)[:-1]
    kept = uses[intervals.footprints] > 1
    kept[1:] |= overlaps
    kept[:-1] |= overlaps
    return intervals.select(kept)


def _tree(intervals: Intervals) -> tuple[Ints, Ints]:
    """Each node that has both roles, with each of its members: 3 * footprint + role. Sorted."""
    points, above = np.unique(intervals.starts, return_inverse=True)
    low, high = above, np.searchsorted(points, intervals.ends)
    tiled, width = intervals.footprints, 3 * (int(intervals.footprints.max()) + 1)
    rows, level = [], 0
    while len(low):
        left, right = low % 2 == 1, high % 2 == 1
        tiles = np.concatenate([low[left], high[right] - 1])
        is_tile = np.zeros(len(points), np.bool_)
        is_tile[tiles] = True
        starting = is_tile[above]
        for nodes, owners, role in (
            (tiles, np.concatenate([tiled[left], tiled[right]]), _TILE),
            (above[starting], intervals.footprints[starting], _START),
        ):
            members = 3 * owners + (role if level else _LEAF)
            rows.append((level * len(points) + nodes) * width + members)
        low, high, above, level = (low + 1) // 2, high // 2, above // 2, level + 1
        unfinished = low < high
        low, high, tiled = low[unfinished], high[unfinished], tiled[unfinished]
    keys = np.sort(np.concatenate(rows))
    nodes, members = np.divmod(keys[groups_of(keys)[0]], width)
    return nodes, members


def _without_repeats(nodes: Ints, members: Ints) -> tuple[Ints, Ints]:
    """Keep one of the nodes with the same members, such as those of a strided access's rows.

    Sorting by a checksum brings them together, and then each is compared with the one before.
    """
    starts, lengths = groups_of(nodes)
    checksums = np.add.reduceat((members + 1) ** 3, starts)
    order = np.lexsort((checksums, lengths))
    lengths = lengths[order]
    rows, nodes = ranges(starts[order], lengths)
    members = members[rows]
    differs = members != members[np.arange(len(members)) - lengths[nodes]]
    is_new = np.logical_or.reduceat(differs, offsets_of(lengths))
    is_new[groups_of(lengths)[0]] = True
    return nodes[is_new[nodes]], members[is_new[nodes]]
