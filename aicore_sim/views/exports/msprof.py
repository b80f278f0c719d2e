"""A run as the CSV files of the vendor's profiler, `msprof op`.

The columns are those of github.com/Ascend/msopprof at d6c29dfa.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from aicore_sim.analysis.kinds import block_of, cube_pipe, is_cube_core, is_mixed
from aicore_sim.arch.architecture import Pipe
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.result import RunRecord, has_timeline
from aicore_sim.views.usage import on_pipe, pipe_usage
from aicore_sim.views.wording import spreadsheet_text

_GIGABYTE = 2**30
"""The profiler's GB is a binary one."""
_UNIT_NAMES = {"scalar": "scalar", "vector": "vec", "matrix": "cube"}
_PIPE_NAMES = {"FIX": "fixpipe"}


def profiler_name(pipe: Pipe) -> str:
    """What the profiler's columns call a pipe."""
    return _UNIT_NAMES.get(pipe.unit) or _PIPE_NAMES.get(pipe.name, pipe.name.lower())


def sub_block_name(timeline: Timeline, core: int) -> str:
    """What the profiler calls a core within its block."""
    if is_cube_core(timeline, core):
        return "cube0"
    return f"vector{timeline.cores[core].sub_block}"


def _busy(*units: str) -> list[str]:
    return [f"{unit}_{figure}" for unit in units for figure in ("time(us)", "ratio")]


def _moving(*units: str) -> list[str]:
    return [column for unit in units for column in (*_busy(unit), f"{unit}_active_bw(GB/s)")]


def _side(prefix: str, pipes: list[str], stalls: list[str]) -> list[str]:
    """The columns of the cube core or of the vector core."""
    scalar = [f"scalar_{part}_time(us)" for part in ("single", "dual", *stalls, "wait_ib", "wait")]
    columns = ["time(us)", "total_cycles", *pipes, "icache_miss_rate", *_busy("scalar"), *scalar]
    return [f"{prefix}_{column}" for column in columns]


_PIPE_COLUMNS = [
    "block_id",
    "sub_block_id",
    *_side(
        "aic",
        _busy("cube", "mte1", "mte2") + _moving("mte3", "fixpipe"),
        ["mte1_stall", "mte2_stall", "mte3_stall", "cube_stall"],
    ),
    *_side(
        "aiv",
        _busy("vec") + _moving("mte2", "mte3"),
        ["mte2_stall", "mte3_stall", "stall_by_ub", "vector_stall"],
    ),
]


def profiler_files(results: Sequence[RunRecord]) -> dict[Path, str]:
    """Each file's text by its relative path. Several launches get a folder each: KERNEL/INDEX."""
    files = {}
    for index, result in enumerate(results):
        if not has_timeline(result):
            continue
        name = re.sub(r"[^\w-]", "_", result.kernel)
        folder = Path(name, str(index)) if len(results) > 1 else Path()
        basics = _basics(result)
        rows = [_row(result.timeline, core) for core in range(len(result.timeline.cores))]
        # A pipe that the profiler does not know gets its columns after the profiler's own.
        columns = dict.fromkeys(chain(_PIPE_COLUMNS, *rows))
        files[folder / "OpBasicInfo.csv"] = _table(list(basics), [basics])
        files[folder / "PipeUtilization.csv"] = _table(list(columns), rows)
    return files


def _basics(result: RunRecord) -> dict[str, object]:
    timeline = result.timeline
    mixed = is_mixed(timeline)
    return {
        "Op Name": spreadsheet_text(result.kernel),
        "Op Type": "mix" if mixed else "cube" if cube_pipe(timeline) else "vector",
        "Task Duration(us)": float(result.task_us),
        "Block Dim": result.cores,
        "Mix Block Dim": len(timeline.cores) - result.cores if mixed else "NA",
        "Device Id": 0,
        "Pid": "NA",
        "Current Freq": round(timeline.clock_mhz),
        "Rated Freq": round(timeline.clock_mhz),
    }


def _row(timeline: Timeline, index: int) -> dict[str, object]:
    core, clock_mhz = timeline.cores[index], timeline.clock_mhz
    side = core.kind.lower()
    row: dict[str, object] = {
        "block_id": block_of(timeline, index),
        "sub_block_id": sub_block_name(timeline, index),
        f"{side}_time(us)": core.cycles / clock_mhz,
        f"{side}_total_cycles": core.cycles,
    }
    for pipe in timeline.pipes_of(index):
        usage, column = pipe_usage(core, pipe.number), f"{side}_{profiler_name(pipe)}"
        busy_us = usage.busy_cycles / clock_mhz
        row[f"{column}_time(us)"] = busy_us
        row[f"{column}_ratio"] = usage.busy_ratio
        # The profiler has no such column for a Cube core's loads.
        if pipe.reaches_gm and busy_us and column != "aic_mte2":
            nbytes = int(on_pipe(core.spans, pipe.number)["nbytes"].sum())
            row[f"{column}_active_bw(GB/s)"] = nbytes / _GIGABYTE / (busy_us / 1e6)
    return row


def _table(columns: list[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*columns, ""])  # the profiler ends every line with a comma
    for row in rows:
        cells = (row.get(column, "NA") for column in columns)
        writer.writerow([*(f"{c:.6f}" if isinstance(c, float) else c for c in cells), ""])
    return text.getvalue()
