"""A Chrome trace, laid out like the vendor profiler's trace.json.

A process is a core and a thread is a pipe. Times are microseconds.
"""

import json
from collections.abc import Iterator, Sequence
from typing import TextIO

from aicore_sim.isa.instruction import Location, Pipe
from aicore_sim.isa.timeline import CoreTimeline, Site
from aicore_sim.result import Result
from aicore_sim.views.usage import on_pipe

__all__ = ["write_trace"]

THREADS = {Pipe.S: "SCALAR", Pipe.MTE2: "MTE2", Pipe.V: "VECTOR", Pipe.MTE3: "MTE3"}
DISPATCH = Site("Dispatch", Location("", 0))
"""Stands last among the sites, for site -1: a span of Scalar's, which covers many lines."""
PICOSECONDS = 1_000_000  # in a microsecond
CHUNK = 20_000  # events formatted at a time, which bounds the memory


def write_trace(results: Sequence[Result], file: TextIO) -> None:
    """Write the launches one after another on one time axis, as they would run on a card."""
    file.write('{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":1,"traceEvents":[\n')
    for index, events in enumerate(_events(results)):
        file.write(",\n" if index else "")
        file.write(events)
    file.write("\n]}\n")


def _events(results: Sequence[Result]) -> Iterator[str]:
    for block in range(max((result.cores for result in results), default=0)):
        yield _metadata("process_name", block, 0, name=f"core{block}")
        yield _metadata("process_sort_index", block, 0, sort_index=block)
        for pipe, thread in THREADS.items():
            yield _metadata("thread_name", block, pipe, name=thread)
            yield _metadata("thread_sort_index", block, pipe, sort_index=pipe)
    launch_us = 0.0
    for result in results:
        timeline = result.timeline
        openings = [_opening(site, result.kernel) for site in (*timeline.sites, DISPATCH)]
        for block, core in enumerate(timeline.cores):
            yield from _instructions(core, block, openings, timeline.clock_mhz, launch_us)
        last_us = max(core.end for core in timeline.cores) / timeline.clock_mhz
        launch_us += max(result.task_us, last_us)


def _metadata(kind: str, block: int, thread: int, **args: object) -> str:
    return json.dumps({"ph": "M", "name": kind, "pid": block, "tid": thread, "args": args})


def _opening(site: Site, kernel: str) -> str:
    """The start of an event, up to the middle of its `detail`: all that a site's events share."""
    args = {
        "code": f"{site.where.file}:{site.where.line}" if site.where.file else "",
        "detail": f"{site.call} {site.subject}".strip(),
    }
    event = {"ph": "X", "name": site.call, "cat": kernel, "args": args}
    return json.dumps(event, separators=(",", ":")).removesuffix('"}}')


def _instructions(
    core: CoreTimeline, block: int, openings: list[str], clock_mhz: float, launch_us: float
) -> Iterator[str]:
    # Events are put together as text, because json.dumps of each takes several times as long.
    # Whole picoseconds print faster than floats, and let neighbours meet without overlapping.
    for pipe in Pipe:
        spans = on_pipe(core.spans, pipe)
        closing = f'e-6,"pid":{block},"tid":{pipe.value}}}'
        for first in range(0, len(spans), CHUNK):
            chunk = spans[first : first + CHUNK]
            starts, ends = (
                ((launch_us + chunk[edge] / clock_mhz) * PICOSECONDS).round().astype("i8")
                for edge in ("start", "end")
            )
            columns = chunk["site"], chunk["tile"], chunk["nbytes"], starts, ends - starts
            yield ",\n".join(
                f"{openings[site]}{f', tile {tile}' if tile >= 0 else ''}"
                f"{f', {nbytes} bytes' if nbytes else ''}"
                f'"}},"ts":{start}e-6,"dur":{duration}{closing}'
                for site, tile, nbytes, start, duration in zip(
                    *(column.tolist() for column in columns), strict=True
                )
            )
