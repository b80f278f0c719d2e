"""A Chrome trace, laid out like the vendor profiler's trace.json.

A process is a core and a thread is a pipe. Times are microseconds.

Events are put together as text, because json.dumps of each takes several times as long. Their
times are whole nanoseconds, as Perfetto's are, so that neighbours meet there without overlapping.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.accounting import scalar_work, waits_of
from aicore_sim.analysis.kinds import block_of, cube_pipe
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.program.op import Location
from aicore_sim.program.timeline import CoreTimeline, Site, Stall, Timeline
from aicore_sim.report.result import RunRecord
from aicore_sim.views.exports.msprof import sub_block_name
from aicore_sim.views.usage import cross_core_links, on_pipe
from aicore_sim.views.wording import WAIT_PHRASES

FIRST_THREAD = 1
"""Perfetto takes thread 0 for the one numbered like its process, which would merge two pipes."""
BANDWIDTHS = {(True, False): "GM read", (False, True): "GM write", (True, True): "GM traffic"}
"""The counter that a pipe's copies add to, by whether it reads GM and whether it writes GM."""
DISPATCH = Site("Dispatch", Location("", 0))
"""Stands last among the sites, for site -1: work of Scalar's that belongs to no line."""
CHUNK = 20_000  # events formatted at a time, which bounds the memory


def write_trace(results: Sequence[RunRecord], file: TextIO) -> None:
    """Write the launches one after another on one time axis, as they would run on a card."""
    file.write('{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":1,"traceEvents":[')
    events, separator = _events(results), "\n"
    while chunk := ",\n".join(islice(events, CHUNK)):
        file.write(separator + chunk)
        separator = ",\n"
    file.write("\n]}\n")


def _events(results: Sequence[RunRecord]) -> Iterator[str]:
    processes: dict[str, dict[int, Pipe]] = {}
    for timeline in (result.timeline for result in results):
        for index, name in enumerate(_process_names(timeline)):
            pipes = {pipe.number: pipe for pipe in timeline.pipes_of(index)}
            processes.setdefault(name, {}).update(pipes)
    ids = {name: pid for pid, name in enumerate(processes)}
    for name, pid in ids.items():
        yield _metadata("process_name", pid, 0, name=name)
        yield _metadata("process_sort_index", pid, 0, sort_index=pid)
        for place, pipe in enumerate(processes[name].values()):
            thread = FIRST_THREAD + pipe.number
            yield _metadata("thread_name", pid, thread, name=pipe.title.upper())
            yield _metadata("thread_sort_index", pid, thread, sort_index=place)
    launch_us, flow_ids = 0.0, count(1)
    for result in results:
        timeline, launch = result.timeline, _Launch(result, launch_us)
        pids = [ids[name] for name in _process_names(timeline)]
        # Of events at one time, a flow binds to the slice that was written just before it.
        if cube_pipe(timeline):
            yield from launch.cross_core_flags(pids, flow_ids)
        for pid, core in zip(pids, timeline.cores, strict=True):
            yield from launch.flags(core, pid, flow_ids)
            yield from launch.instructions(core, pid)
            yield from launch.stalls(core, pid)
            yield from launch.occupancy(core, pid)
            yield from launch.bandwidth(core, pid)
        last_us = max(core.end for core in timeline.cores) / timeline.clock_mhz
        launch_us += max(result.task_us, last_us)


def _process_names(timeline: Timeline) -> list[str]:
    cores = range(len(timeline.cores))
    if cube_pipe(timeline):
        return [f"block{block_of(timeline, i)}.{sub_block_name(timeline, i)}" for i in cores]
    return [f"core{index}" for index in cores]


def _metadata(kind: str, pid: int, thread: int, **args: object) -> str:
    return json.dumps({"ph": "M", "name": kind, "pid": pid, "tid": thread, "args": args})


def _opening(site: Site, kernel: str) -> str:
    """The JSON text that all a site's events share. It stops in the middle of `detail`."""
    args = {"code": _code(site), "detail": f"{site.call} {site.subject}".strip()}
    event = {"ph": "X", "name": site.call, "cat": kernel, "args": args}
    return json.dumps(event, separators=(",", ":")).removesuffix('"}}')


def _stall_opening(cause: Stall, site: Site) -> str:
    """The JSON text that all the stalls of one cause at a site share."""
    name = WAIT_PHRASES[cause].format(site.subject)
    args = {"code": _code(site), "detail": site.call if site.where.file else ""}
    event = {"ph": "X", "name": name, "cat": "stall", "args": args}
    return json.dumps(event, separators=(",", ":")).removesuffix("}")


def _code(site: Site) -> str:
    return f"{site.where.file}:{site.where.line}" if site.where.file else ""


def _rows(*columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    for first in range(0, len(columns[0]), CHUNK):
        yield from zip(*(each[first : first + CHUNK].tolist() for each in columns), strict=True)


class _Launch:
    def __init__(self, result: RunRecord, start_us: float) -> None:
        self._timeline, self._start_us = result.timeline, start_us
        sites = *result.timeline.sites, DISPATCH
        self._openings = [_opening(site, result.kernel) for site in sites]
        self._stall_opening = cache(lambda cause, site: _stall_opening(Stall(cause), sites[site]))

    def instructions(self, core: CoreTimeline, pid: int) -> Iterator[str]:
        openings = self._openings
        closing = f'e-3,"pid":{pid},"tid":{FIRST_THREAD + SCALAR}}}'
        starts, ends, sites = scalar_work(core)
        for site, start, end in _rows(sites, self._ns(starts), self._ns(ends)):
            yield f'{openings[site]}"}},"ts":{start}e-3,"dur":{end - start}{closing}'
        for pipe in self._timeline.kinds[core.kind]:
            if pipe == SCALAR:
                continue
            spans = on_pipe(core.spans, pipe)
            closing = f'e-3,"pid":{pid},"tid":{FIRST_THREAD + pipe}}}'
            times = self._ns(spans["start"]), self._ns(spans["end"])
            for site, tile, nbytes, start, end in _rows(
                spans["site"], spans["tile"], spans["nbytes"], *times
            ):
                yield (
                    f"{openings[site]}{f', tile {tile}' if tile >= 0 else ''}"
                    f"{f', {nbytes} bytes' if nbytes else ''}"
                    f'"}},"ts":{start}e-3,"dur":{end - start}{closing}'
                )

    def stalls(self, core: CoreTimeline, pid: int) -> Iterator[str]:
        """What fills the gaps between a pipe's instructions, until it has finished."""
        stalls = waits_of(core)
        times = self._ns(stalls["start"]), self._ns(stalls["end"])
        for pipe, cause, site, start, end in _rows(
            stalls["pipe"], stalls["cause"], stalls["site"], *times
        ):
            yield (
                f'{self._stall_opening(cause, site)},"ts":{start}e-3,"dur":{end - start}e-3,'
                f'"pid":{pid},"tid":{FIRST_THREAD + pipe}}}'
            )

    def flags(self, core: CoreTimeline, pid: int, ids: Iterator[int]) -> Iterator[str]:
        """A slice of no length for each set and each wait, and the arrow that joins them."""
        openings, flags = self._openings, core.handoffs
        # A run that was saved without Scalar's calls lacks the sets' sites too.
        set_sites = flags["set_site" if len(core.calls) else "site"]
        sets = FIRST_THREAD + flags["source"], self._ns(flags["set"]), set_sites
        waits = FIRST_THREAD + flags["target"], self._ns(flags["passed"]), flags["site"]
        for source, raised, set_site, target, passed, site in _rows(*sets, *waits):
            flow = f'"name":"flag","cat":"flag","id":{next(ids)}'
            tail = f'"ts":{raised}e-3,"pid":{pid},"tid":{source}}}'
            head = f'"ts":{passed}e-3,"pid":{pid},"tid":{target}}}'
            yield (
                f'{openings[set_site]}, set"}},"dur":0,{tail},\n{{"ph":"s",{flow},{tail},\n'
                f'{openings[site]}, wait"}},"dur":0,{head},\n{{"ph":"f","bp":"e",{flow},{head}'
            )

    def cross_core_flags(self, pids: list[int], ids: Iterator[int]) -> Iterator[str]:
        """As `flags`, for each wait that another core ended. `pids` has each core's process."""
        for pid, links in zip(pids, cross_core_links(self._timeline), strict=True):
            sets = links["core"], FIRST_THREAD + links["source"], self._ns(links["since"])
            waits = FIRST_THREAD + links["pipe"], self._ns(links["time"]), links["site"]
            for sender, source, raised, target, passed, site in _rows(*sets, *waits):
                opening = self._openings[site]
                flow = f'"name":"cross-core flag","cat":"flag","id":{next(ids)}'
                tail = f'"ts":{raised}e-3,"pid":{pids[sender]},"tid":{source}}}'
                head = f'"ts":{passed}e-3,"pid":{pid},"tid":{target}}}'
                yield (
                    f'{{"ph":"X","name":"Signal","dur":0,{tail},\n{{"ph":"s",{flow},{tail},\n'
                    f'{opening}, wait"}},"dur":0,{head},\n{{"ph":"f","bp":"e",{flow},{head}'
                )

    def occupancy(self, core: CoreTimeline, pid: int) -> Iterator[str]:
        """For each queue, its buffers that are allocated, and those between EnQue and DeQue."""
        for queue in np.unique(core.leases["queue"]).tolist():
            leases = core.leases[core.leases["queue"] == queue]
            name, ones = self._timeline.queues[queue], np.ones(len(leases), np.int64)
            for series, first, last in (("in use", "alloc", "free"), ("queued", "enque", "deque")):
                yield from self._counter(name, series, pid, leases[first], leases[last], ones)

    def bandwidth(self, core: CoreTimeline, pid: int) -> Iterator[str]:
        """Each copy's bytes, spread evenly from its issue to its completion."""
        own = [self._timeline.pipes[pipe] for pipe in self._timeline.kinds[core.kind]]
        for direction, name in BANDWIDTHS.items():
            pipes = [pipe.number for pipe in own if (pipe.reads_gm, pipe.writes_gm) == direction]
            spans = core.spans[np.isin(core.spans["pipe"], pipes)]
            starts, ends = spans["start"] - spans["lead"], spans["end"]
            rates = spans["nbytes"] / np.maximum(ends - starts, 1) * self._timeline.clock_mhz / 1000
            yield from self._counter(name, "GB/s", pid, starts, ends, rates)

    def _counter(
        self,
        name: str,
        series: str,
        pid: int,
        starts: NDArray[Any],
        ends: NDArray[Any],
        amounts: NDArray[Any],
    ) -> Iterator[str]:
        """The sum of the amounts whose intervals are open, wherever it changes."""
        times, moment = np.unique(self._ns(np.r_[starts, ends]), return_inverse=True)
        levels = np.abs(np.bincount(moment, np.r_[amounts, -amounts]).cumsum().round(3))
        changed = np.diff(levels, prepend=-1) != 0
        opening = f'{{"ph":"C","name":{json.dumps(name)},"pid":{pid},"args":{{"{series}":'
        for level, time in _rows(levels[changed], times[changed]):
            yield f'{opening}{level}}},"ts":{time}e-3}}'

    def _ns(self, cycles: NDArray[Any]) -> NDArray[np.int64]:
        microseconds = self._start_us + cycles / self._timeline.clock_mhz
        return np.asarray((microseconds * 1000).round(), np.int64)
