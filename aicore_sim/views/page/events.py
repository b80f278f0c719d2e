"""A timeline as compressed columns, which a browser unpacks into typed arrays.

A track is one physical core, with the blocks that it ran one after another. A series is all the
events of one role on one pipe of a track. They are in time order and never overlap, so the page
finds what is in view by bisection.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.accounting import dispatched_spans, scalar_work, waits_of
from aicore_sim.analysis.kinds import block_of, is_mixed
from aicore_sim.analysis.path import LOSSES, critical_path
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.views.colours import PATH, WAIT_STYLES, pipe_colour
from aicore_sim.views.wording import core_name, printable

WORK, ON_PATH = len(Stall), len(Stall) + 1
"""An event's role is one of these, or else the Stall for which its pipe waits."""
ROLES = {int(cause): wait for cause, wait in WAIT_STYLES.items()}
ROLES |= {WORK: ("work", ""), ON_PATH: ("critical path", PATH)}
EVENT = np.dtype(
    [
        ("track", "i4"),
        ("pipe", "u1"),
        ("role", "u1"),
        ("start", "i8"),
        ("end", "i8"),
        ("site", "i4"),
        ("tile", "i4"),
        *((name, "i8") for name in ("nbytes", *LOSSES)),
    ]
)
_ARRAYS = {"Uint8Array": "u1", "Uint16Array": "<u2", "Uint32Array": "<u4"}


class Events:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.tracks: list[list[int]] = []
        """For each physical core, the indices of the streams that it ran."""
        track_of: list[int] = []
        for index, core in enumerate(timeline.cores):
            if core.follows < 0:
                self.tracks.append([])
            track_of.append(track_of[core.follows] if core.follows >= 0 else len(self.tracks) - 1)
            self.tracks[track_of[-1]].append(index)
        rows = np.concatenate(list(_tables(timeline, track_of)))
        series = (rows["track"] * len(timeline.pipes) + rows["pipe"]) * (ON_PATH + 1) + rows["role"]
        order = np.argsort(series, kind="stable")
        self.rows = rows.take(order[(rows["end"] > rows["start"])[order]])

    def encoded(self, files: list[str]) -> dict[str, Any]:
        """What the page's scripts get. A site names its file by its index in `files`."""
        timeline, rows = self.timeline, self.rows
        keys = rows[["track", "pipe", "role"]]
        firsts = np.flatnonzero(np.r_[len(rows) > 0, keys[1:] != keys[:-1]])
        steps = np.diff(rows["start"], prepend=0)  # a loop repeats these, so they compress well
        steps[firsts] = rows["start"][firsts]
        columns = {"step": steps, "length": rows["end"] - rows["start"]}
        columns |= {name: rows[name] + 1 for name in ("site", "tile")}
        columns |= {name: rows[name] for name in ("nbytes", *LOSSES)}
        counts = np.diff(firsts, append=len(rows)).tolist()
        numbers = {file: number for number, file in enumerate(files)}
        return {
            "end": max(core.end for core in timeline.cores),
            "mhz": float(timeline.clock_mhz),
            "roles": {role: {"name": n, "colour": c} for role, (n, c) in ROLES.items()},
            "work": WORK,
            "path": ON_PATH,
            "pipes": [
                {"name": printable(f"{pipe.stage} {pipe.name}"), "colour": pipe_colour(pipe)}
                for pipe in timeline.pipes
            ],
            "sites": [
                {
                    "call": printable(call),
                    "subject": printable(subject),
                    "file": numbers.get(where.file),
                    "line": where.line,
                }
                for call, where, subject in timeline.sites
            ],
            "tracks": [self._track(streams) for streams in self.tracks],
            "slowest": next(n for n, own in enumerate(self.tracks) if timeline.slowest in own),
            "series": [(*key, n) for key, n in zip(keys[firsts].tolist(), counts, strict=True)],
            "columns": {name: _packed(column) for name, column in columns.items()},
        }

    def _track(self, streams: list[int]) -> dict[str, Any]:
        timeline = self.timeline
        return {
            "name": printable(core_name(timeline, streams[0])),
            "kind": printable(timeline.cores[streams[0]].kind) if is_mixed(timeline) else "core",
            "pipes": [pipe.number for pipe in timeline.pipes_of(streams[0])],
            "blocks": [block_of(timeline, stream) for stream in streams],
            "starts": [timeline.cores[stream].start for stream in streams],
        }


def legend(events: Events) -> list[tuple[str, str]]:
    """The name and colour of each wait that occurs, and of the critical path."""
    roles = np.flatnonzero(np.bincount(events.rows["role"])).tolist()
    return [ROLES[role] for role in roles if role != WORK]


def _tables(timeline: Timeline, track_of: list[int]) -> Iterator[NDArray[np.void]]:
    for track, core in zip(track_of, timeline.cores, strict=True):
        spans = dispatched_spans(core)
        stalls = waits_of(core)
        starts, ends, sites = scalar_work(core)
        yield _table(starts, track=track, role=WORK, pipe=SCALAR, end=ends, site=sites)
        details = {name: spans[name] for name in ("pipe", "end", "site", "tile", "nbytes", *LOSSES)}
        yield _table(spans["start"], track=track, role=WORK, **details)
        details = {name: stalls[name] for name in ("pipe", "end", "site")}
        yield _table(stalls["start"], track=track, role=stalls["cause"], **details)
    path = critical_path(timeline)
    details = {name: path[name] for name in ("pipe", "end", "site")}
    yield _table(path["start"], track=np.take(track_of, path["core"]), role=ON_PATH, **details)


def _table(starts: NDArray[Any], **columns: Any) -> NDArray[np.void]:
    table = np.zeros(len(starts), EVENT)
    for name, column in {"start": starts, "tile": -1, **columns}.items():
        table[name] = column
    return table


def _packed(column: NDArray[Any]) -> tuple[str, str]:
    """The narrowest typed array that holds the column, and its deflated bytes."""
    least, most = column.min(initial=0), column.max(initial=0)
    fitting = (each for each in _ARRAYS.items() if least >= 0 and most <= np.iinfo(each[1]).max)
    name, dtype = next(fitting, ("Float64Array", "<f8"))
    return name, b64encode(zlib.compress(column.astype(dtype).tobytes(), 3)).decode()
