"""Phrases that several views share."""

import re
import unicodedata
from collections import Counter

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.base.phrases import counted
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.report.finding import NOT_BUILT, Finding
from aicore_sim.report.result import MemoryUse, RunRecord

# Controls, lone surrogates, invisible formatting such as bidi overrides, and line separators.
_UNPRINTABLE = {"Cc", "Cs", "Cf", "Zl", "Zp"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

WAIT_PHRASES = {
    Stall.DATA: "waiting for data in {}",
    Stall.BUFFER: "waiting for a free buffer of {}",
    Stall.FLAG: "waiting for flag {}",
    Stall.DISPATCH: "waiting for dispatch",
    Stall.QUEUE_FULL: "waiting for room in the instruction queue of {}",
    Stall.BARRIER: "at a barrier",
    Stall.OTHER_CORES: "waiting for other cores",
    Stall.FINISHED: "finished",
}


def printable(text: object, encoding: str = "utf-8") -> str:
    """One line in which control characters, and those that `encoding` lacks, are escaped."""
    line = "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _UNPRINTABLE else char
        for char in str(text).replace("\t", " ")
    )
    return line.encode(encoding, "backslashreplace").decode(encoding)


def spreadsheet_text(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text."""
    text = printable(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def kibibytes(nbytes: int) -> str:
    return f"{nbytes / 1024:.1f}".removesuffix(".0") + " KiB" if nbytes >= 1024 else f"{nbytes} B"


def shown_range(result: RunRecord) -> tuple[float, float] | None:
    """The range of times to show. An incomplete time has none, since its range does not hold."""
    return None if result.incomplete else result.task_us_range


def time_range(result: RunRecord, between: str = " to ") -> str:
    """Its range in microseconds, without digits that mean nothing. Empty if it has none."""
    ends = shown_range(result) or ()
    return between.join(f"{end:,.{1 if result.task_us < 100 else 0}f}" for end in ends)


def assignments(settings: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def headline(result: RunRecord) -> str:
    cores = counted(result.cores, "core")
    if cube_pipe(result.timeline):
        kinds = Counter(core.kind for core in result.timeline.cores)
        cores = " and ".join(counted(number, kind) for kind, number in kinds.items())
    return f"{result.kernel} on {result.chip}, {cores}"


def core_name(timeline: Timeline, core: int) -> str:
    """Such as "core 3". With Cube cores it is the kind and its GetBlockIdx, such as "AIV 3"."""
    if not cube_pipe(timeline):
        return f"core {core}"
    kinds = [each.kind for each in timeline.cores[: core + 1]]
    return f"{kinds[-1]} {kinds.count(kinds[-1]) - 1}"


def first_error(result: RunRecord) -> Finding:
    """The first error, or the first warning if that is all that fails a strict run."""
    return min(result.findings, key=lambda finding: finding.severity != "error")


def failure(result: RunRecord) -> str:
    """In a few words, why a run is not ok."""
    if not result.has_errors:
        return f"{result.findings[0].rule} (a warning, under --strict)"
    rule = first_error(result).rule
    if rule == "ub-overflow":
        return f"does not fit {(overfull(result) or result.memories[0]).name}"
    return {"mismatch": "wrong values", NOT_BUILT: "does not build"}.get(rule, rule)


def overfull(result: RunRecord) -> MemoryUse | None:
    return next((memory for memory in result.memories if memory.used > memory.capacity), None)
