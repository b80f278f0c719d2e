"""A run as the CSV files of the vendor's profiler, `msprof op`.

The columns are those of github.com/Ascend/msopprof at d6c29dfa.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from aicore_sim.program.instruction import Pipe
from aicore_sim.program.timeline import CoreTimeline
from aicore_sim.report.result import RunRecord
from aicore_sim.views.usage import on_pipe, pipe_usage
from aicore_sim.views.wording import spreadsheet_text

UNITS = {Pipe.S: "scalar", Pipe.MTE2: "mte2", Pipe.V: "vec", Pipe.MTE3: "mte3"}
"""The profiler's name for each pipe."""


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
        if not (result.ok or result.cycles):
            continue
        name = re.sub(r"[^\w-]", "_", result.kernel)
        folder = Path(name, str(index)) if len(results) > 1 else Path()
        basics = _basics(result)
        clock = result.timeline.clock_mhz
        blocks = (_block(*each, clock) for each in enumerate(result.timeline.cores))
        files[folder / "OpBasicInfo.csv"] = _table(list(basics), [basics])
        files[folder / "PipeUtilization.csv"] = _table(_PIPE_COLUMNS, blocks)
    return files


def _basics(result: RunRecord) -> dict[str, object]:
    return {
        "Op Name": spreadsheet_text(result.kernel),
        "Op Type": "vector",
        "Task Duration(us)": float(result.task_us),
        "Block Dim": result.cores,
        "Mix Block Dim": "NA",
        "Device Id": 0,
        "Pid": "NA",
        "Current Freq": round(result.timeline.clock_mhz),
        "Rated Freq": round(result.timeline.clock_mhz),
    }


def _block(index: int, core: CoreTimeline, clock_mhz: float) -> dict[str, object]:
    row: dict[str, object] = {
        "block_id": index,
        "sub_block_id": "vector0",
        "aiv_time(us)": core.cycles / clock_mhz,
        "aiv_total_cycles": core.cycles,
    }
    for pipe, unit in UNITS.items():
        usage = pipe_usage(core, pipe)
        busy_us = usage.busy_cycles / clock_mhz
        row[f"aiv_{unit}_time(us)"] = busy_us
        row[f"aiv_{unit}_ratio"] = usage.busy_ratio
        if pipe in (Pipe.MTE2, Pipe.MTE3) and busy_us:
            nbytes = int(on_pipe(core.spans, pipe)["nbytes"].sum())
            row[f"aiv_{unit}_active_bw(GB/s)"] = nbytes / busy_us / 1000
    return row


def _table(columns: list[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*columns, ""])  # the profiler ends every line with a comma
    for row in rows:
        cells = (row.get(column, "NA") for column in columns)
        writer.writerow([*(f"{c:.6f}" if isinstance(c, float) else c for c in cells), ""])
    return text.getvalue()
