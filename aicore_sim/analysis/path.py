"""The critical path: the chain of work and hand-overs that decides when a launch ends.

It is found backwards from the last block's end. A pipe that was working is followed to the start of
that work; one that was waiting is left for the pipe, on whichever core, that ended the wait.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.timeline import CoreTimeline, Stall, Timeline

WORK = len(Stall)
"""The kind of a step in which a pipe works. Any other kind is the Stall that the step ends."""
LOSSES = ("latency", "contention", "conflict")
STEP = np.dtype(
    [
        ("core", "i4"),
        ("pipe", "u1"),
        ("start", "i8"),
        ("end", "i8"),
        ("site", "i4"),  # -1 for a block's start-up and its last wait
        ("kind", "u1"),
        *((loss, "i8") for loss in LOSSES),  # parts of end - start, as in a span
    ]
)

Numbers = NDArray[np.int64]


def critical_path(timeline: Timeline) -> NDArray[np.void]:
    """The STEPs in time order. Each starts where the last ended, from 0 to the last block's end.

    So they add up to the run's cycles, or with more blocks than cores to those of all the waves.
    A wait's step is only the hand-over, which may take no time: before it, the path is on the pipe
    that was awaited. A copy's step starts at its issue, which may be before its span does.

    There are no steps for a launch that was not timed, or was saved without its links and calls.
    """
    cores = timeline.cores
    if not len(cores[0].calls):
        return np.zeros(0, STEP)
    block = max(range(len(cores)), key=lambda block: cores[block].end)
    pipe, time, instant = SCALAR, cores[block].end, True
    copying = np.array([pipe.unit == "copy" for pipe in timeline.pipes])
    graphs: dict[int, _Graph] = {}
    legs: list[tuple[int, list[int]]] = []
    while block >= 0:
        if block not in graphs:
            graphs[block] = _Graph(cores[block], block, copying)
        graph = graphs[block]
        nodes = graph.walk(pipe, time, instant)
        legs.append((block, nodes))
        if nodes and (sender := graph.sender(nodes[-1])):
            block, pipe, time, instant = sender
        elif (block := cores[block].follows) >= 0:
            pipe, time, instant = SCALAR, cores[block].end, True

    steps = np.zeros(sum(len(nodes) for _, nodes in legs), STEP)
    blocks = np.repeat([block for block, _ in legs], [len(nodes) for _, nodes in legs])
    columns = np.hstack([graphs[block].nodes[:, nodes] for block, nodes in legs])[:, ::-1]
    steps["core"] = blocks[::-1]
    steps["pipe"], steps["start"], steps["site"], steps["kind"], *losses = columns
    steps["end"][:-1] = steps["start"][1:]
    steps["end"][-1:] = max(core.end for core in cores)
    room = steps["end"] - steps["start"]
    for name, loss in zip(LOSSES, losses, strict=True):
        steps[name] = np.minimum(loss, room)
        room -= steps[name]
    return steps


class _Graph:
    """Every step that the path could take on one core, and the one that would come before each.

    All of that is worked out on whole arrays, so the walk costs one look-up a step. Nodes are
    numbered through three groups: periods, issues of copies, and links.
    """

    def __init__(self, core: CoreTimeline, block: int, copying: NDArray[np.bool_]) -> None:
        """`copying` says, for each pipe, whether it is a copy pipe."""
        self._copying = copying
        self._start, self._width, self._block = core.start, core.end + 1, block
        self._links = links = core.links
        self._ends, periods = self._periods(core)

        # While a copy waits for its data, the pipe has gone on to issue the next ones.
        copies = core.spans[copying[core.spans["pipe"]]]
        pipe, issued = copies["pipe"], copies["start"] - copies["lead"]
        issues = _rows(pipe, issued, copies["site"], WORK, 0, copies["contention"], 0)
        self._issues = self._key(pipe, issued)

        waits = _rows(links["pipe"], links["since"], links["site"], links["cause"], 0, 0, 0)
        self._passes = self._key(links["pipe"], links["time"])
        self._instant = links["since"] == links["time"]
        self._first_link = periods.shape[1] + len(copies)
        self.nodes = np.hstack([periods, issues, waits])
        """A column for each node: pipe, start, site, kind and the losses."""

        # Two hand-overs that take no time could lead to each other for ever. So one may follow
        # another only where the later of them goes from Scalar to another pipe.
        onward = np.ones(self.nodes.shape[1], np.bool_)
        onward[self._first_link :] = ~self._instant | (
            (links["pipe"] != SCALAR) & (links["source"] == SCALAR)
        )
        sources = np.r_[self.nodes[0, : self._first_link], links["source"]]
        before = self._find(sources, self.nodes[1], onward)
        before[self._first_link :][links["core"] != block] = -1
        self._before = before.data

    def walk(self, pipe: int, time: int, instant: bool) -> list[int]:
        """The nodes from `time` back to the block's start, or to a wait for another core."""
        nodes, before = [], self._before
        node = int(self._find(np.array([pipe]), np.array([time]), np.array([instant]))[0])
        while node >= 0:
            nodes.append(node)
            node = before[node]
        return nodes

    def sender(self, node: int) -> tuple[int, int, int, bool] | None:
        """If the node is a wait for another core: its block, and where to `walk` from there."""
        if node < self._first_link:
            return None
        _, time, _, _, block, pipe, since = self._links[node - self._first_link].item()
        return (block, pipe, since, since < time) if block != self._block else None

    def _key(self, pipe: NDArray[Any], time: NDArray[Any]) -> Numbers:
        """One number that sorts by pipe and then by time."""
        return np.asarray(pipe.astype(np.int64) * self._width + time)

    def _periods(self, core: CoreTimeline) -> tuple[Numbers, Numbers]:
        """Scalar's calls, the spans and the stalls, in order: their ends as keys, and nodes."""
        calls, spans, stalls = core.calls, core.spans, core.stalls
        # A copy without latency or contention was held up only by the copy before it, so its
        # step starts where that one ends, not at its own issue.
        lead = spans["lead"] * (spans["latency"] + spans["contention"] > 0)
        losses = spans["latency"] + lead, spans["contention"], spans["conflict"]
        pipes = np.r_[np.zeros(len(calls), "u1"), spans["pipe"], stalls["pipe"]]
        ends = self._key(pipes, np.r_[calls["end"], spans["end"], stalls["end"]])
        nodes = np.hstack(
            [
                _rows(pipes[: len(calls)], 0, calls["site"], WORK, 0, 0, 0),
                _rows(spans["pipe"], -lead, spans["site"], WORK, *losses),
                _rows(stalls["pipe"], 0, stalls["site"], stalls["cause"], 0, 0, 0),
            ]
        )
        ends, order = np.unique(ends, return_index=True)
        nodes = nodes.take(order, axis=1)
        nodes[1] += np.maximum(np.r_[0, ends[:-1]] - nodes[0] * self._width, core.start)
        return ends, nodes

    def _find(self, pipe: Numbers, time: Numbers, instant: NDArray[np.bool_]) -> Numbers:
        """For each pipe and time, the node that ends there, or -1 at the block's start.

        A hand-over that takes no time is chosen only where `instant` is set.
        """
        if not len(self._ends):
            return np.full(len(time), -1)
        key = self._key(pipe, time)
        node = np.searchsorted(self._ends, key).clip(max=len(self._ends) - 1)
        amid = (self._ends[node] != key) & (self.nodes[3, node] == WORK)
        amid &= self._copying[pipe]
        node[amid] = len(self._ends) + np.searchsorted(self._issues, key[amid]) - 1
        if len(self._passes):
            link = np.searchsorted(self._passes, key, "right") - 1
            waited = (self._passes[link] == key) & (instant | ~self._instant[link])
            node[waited] = self._first_link + link[waited]
        node[time <= self._start] = -1
        return node


def _rows(first: NDArray[Any], *others: Any) -> Numbers:
    rows = np.empty((1 + len(others), len(first)), np.int64)
    for index, row in enumerate((first, *others)):
        rows[index] = row
    return rows
