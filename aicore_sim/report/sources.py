"""A kernel's text as it was when it ran. A report never opens a path that a saved run names."""

import linecache
from pathlib import Path

from aicore_sim.report.finding import Mark
from aicore_sim.report.result import RunRecord


def all_marks(result: RunRecord) -> list[Mark]:
    marks = [mark for finding in result.findings for mark in finding.locations]
    return marks + [mark for advice in result.advice for mark in advice.locations]


def named_files(result: RunRecord) -> list[str]:
    """The files that a run's findings, advice, instructions and buffers point into."""
    files = [mark.file for mark in all_marks(result)]
    files += [site.where.file for site in result.timeline.sites]
    files += [buffer.where.file for layout in result.layouts for buffer in layout.buffers]
    return [file for file in dict.fromkeys(files) if file]


def read_sources(result: RunRecord) -> dict[str, str]:
    return {file: _text(file) for file in named_files(result)}


def _text(file: str) -> str:
    try:
        return Path(file).read_text("utf-8-sig", errors="replace")
    except OSError:  # a notebook's cell is no file
        return "".join(linecache.getlines(file))
