"""The source files of a run, with what each line cost and what is said about it."""

from collections import defaultdict
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CppLexer, PythonLexer

from aicore_sim.program.op import Location
from aicore_sim.report.result import RunRecord
from aicore_sim.report.sources import all_marks, named_files
from aicore_sim.views.colours import pipe_colour
from aicore_sim.views.page.events import ON_PATH, ROLES, WORK, Events
from aicore_sim.views.wording import printable


class _Part(NamedTuple):
    """One thing on which a line spends time."""

    where: Location
    column: str
    pipe: str
    name: str
    colour: str


class Listings:
    """Coloured texts. The rows of a comparison share them, so the page holds each only once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self.lines: list[list[Markup]] = []

    def add(self, file: str, text: str) -> int:
        if text not in self._numbers:
            self._numbers[text] = len(self.lines)
            # A notebook's cell has a name such as <ipython-input-1>.
            lexer = PythonLexer if file.endswith((".py", ">")) else CppLexer
            shown = "\n".join(printable(line.expandtabs(4)) for line in text.split("\n"))
            html = highlight(shown, lexer(stripnl=False), HtmlFormatter(nowrap=True))
            self.lines.append([Markup(line) for line in html.split("\n")[:-1]])
        return self._numbers[text]


def source_files(
    result: RunRecord, events: Events, listings: Listings
) -> dict[str, dict[str, Any]]:
    """Each file's listing and figures, by path. The one with most of the critical path is first."""
    lines: dict[str, dict[int, dict[str, list[Any]]]] = {
        file: defaultdict(lambda: {"work": [], "waits": [], "path": [], "notes": []})
        for file in named_files(result)
    }
    for (where, column, pipe, name, colour), (count, cycles, share) in _costs(events).items():
        part = {"pipe": pipe, "name": name, "colour": colour}
        figures = {"count": count, "cycles": cycles, "share": share}
        lines[where.file][where.line][column].append(part | figures)
    remarks = [
        (str(each.severity), each.rule, each.summary, each.locations) for each in result.findings
    ]
    remarks += [("advice", each.kind, each.summary, each.locations) for each in result.advice]
    for sort, name, summary, marks in remarks:
        for mark in (mark for mark in marks if mark.file):
            text = printable(f"{sort}[{name}]: {mark.note or summary}")
            lines[mark.file][mark.line]["notes"].append({"sort": sort, "text": text})

    def on_path(file: str) -> float:
        return sum(part["share"] for line in lines[file].values() for part in line["path"])

    return {
        file: {
            "name": printable(PurePath(file).name),
            "listing": listings.add(file, result.sources.get(file) or _outline(result, file)),
            "lines": lines[file],
        }
        for file in sorted(lines, key=on_path, reverse=True)
    }


def _costs(events: Events) -> dict[_Part, list[float]]:
    """How many events a line has of each sort, their cycles, and their share of the time.

    A share is of all the cores of a kind, so 100% is a pipe that does nothing else on any of them.
    """
    timeline, rows = events.timeline, events.rows
    kinds = list(timeline.kinds)
    time = [sum(core.cycles for core in timeline.cores if core.kind == kind) for kind in kinds]
    end = max(core.end for core in timeline.cores)
    kind_of = np.array([kinds.index(timeline.cores[own[0]].kind) for own in events.tracks])
    shape = len(timeline.sites) + 1, len(kinds), len(timeline.pipes), ON_PATH + 1
    columns = rows["site"] + 1, kind_of[rows["track"]], rows["pipe"], rows["role"]
    keys = np.ravel_multi_index(columns, shape)
    counts, cycles = np.bincount(keys), np.bincount(keys, rows["end"] - rows["start"])

    costs: dict[_Part, list[float]] = {}
    for key in np.flatnonzero(counts).tolist():
        number, kind, pipe_number, role = map(int, np.unravel_index(key, shape))
        if not number or not (site := timeline.sites[number - 1]).where.file:
            continue
        pipe = timeline.pipes[pipe_number]
        who = f"{kinds[kind]} {pipe.name}" if len(kinds) > 1 else pipe.name
        column, (name, colour) = "path" if role == ON_PATH else "waits", ROLES[role]
        if role == WORK:
            column, name, colour = "work", site.call, pipe_colour(pipe)
        share = cycles[key] / (end if role == ON_PATH else time[kind])
        entry = _Part(site.where, column, printable(who), printable(name), colour)
        costs[entry] = np.add(costs.get(entry, 0), [counts[key], cycles[key], share]).tolist()
    return costs


def _outline(result: RunRecord, file: str) -> str:
    """What is known of a file whose text the run lacks: its calls, and its findings' lines."""
    known = {
        site.where.line: site.call for site in result.timeline.sites if site.where.file == file
    }
    known |= {mark.line: mark.code for mark in all_marks(result) if mark.file == file}
    return "\n".join(known.get(line, "") for line in range(1, max(known, default=0) + 1))
