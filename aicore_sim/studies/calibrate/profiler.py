"""Reads the vendor profiler's CSV files. Columns go by name, since their order varies."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.studies.calibrate.measurement import Times
from aicore_sim.views.wording import printable

_DURATION, _BLOCK = "Task Duration(us)", "block_id"
_PIPE_COLUMNS = {
    "S": "aiv_scalar_time(us)",
    "MTE2": "aiv_mte2_time(us)",
    "V": "aiv_vec_time(us)",
    "MTE3": "aiv_mte3_time(us)",
}
_FILE = re.compile(r"(OpBasicInfo|PipeUtilization|op_summary)(.*\.csv)", re.IGNORECASE)
_LARGEST = 1e15
"""No real profile has a number this large, and sums of larger ones would overflow."""
_NOT_GIVEN = {"", "NA", "N/A"}


@dataclass(frozen=True)
class Task:
    """One profiled launch."""

    op: str
    task_us: float
    blocks: int | None
    clock_mhz: float | None
    shapes: str
    pipe_us: Mapping[str, float]
    per_block: bool = False
    """`pipe_us` is the mean over the blocks, and a core may have run several."""


def read_tasks(paths: Sequence[Path], op: str | None = None) -> list[Task]:
    """The launches of one operator in these files and folders."""
    folders: dict[Path, list[Path]] = {}
    for file in sorted({file.absolute() for path in paths for file in _files(path, len(paths))}):
        folders.setdefault(file.parent, []).append(file)
    tasks = [task for files in folders.values() for task in _read_folder(files)]

    names = list(dict.fromkeys(task.op for task in tasks))
    # A C++ kernel's name is mangled, so a part of it is enough.
    chosen = [op] if op in names else [n for n in names if (op or "").lower() in n.lower()]
    if not chosen:
        raise UsageError(unknown("op", op or "", names))
    if len(chosen) > 1:
        raise UsageError(f"the profile has several ops; choose an op from: {', '.join(chosen)}")
    tasks = [task for task in tasks if task.op == chosen[0]]
    if len({task.shapes for task in tasks} - {""}) > 1:
        raise UsageError(f"{chosen[0]} was profiled with several input shapes; give one at a time")
    return tasks


def median_times(tasks: Sequence[Task], blocks_per_core: float) -> Times:
    pipes: dict[str, list[float]] = {}
    for task in tasks:
        for pipe, us in task.pipe_us.items():
            pipes.setdefault(pipe, []).append(us * blocks_per_core if task.per_block else us)
    return Times(
        median(task.task_us for task in tasks), {pipe: median(us) for pipe, us in pipes.items()}
    )


def _files(path: Path, given: int) -> list[Path]:
    if path.is_dir():
        found = [file for file in path.rglob("*") if _FILE.fullmatch(file.name)]
        if not found:
            raise UsageError(f"{path} holds no OpBasicInfo, PipeUtilization or op_summary file")
        return found
    named = _FILE.fullmatch(path.name)
    if given > 1 or not named or named[1].lower() == "op_summary":
        return [path]
    pair = (path.with_name(kind + named[2]) for kind in ("OpBasicInfo", "PipeUtilization"))
    return [path, *(file for file in pair if file.is_file() and file.name != path.name)]


def _read_folder(files: list[Path]) -> list[Task]:
    """Pipe times are in the task's own row, or in a file beside it that has a row a block."""
    tasks: list[Task] = []
    block_means = []
    for file in files:
        rows = _read_rows(file)
        if rows[0].has(_DURATION):
            tasks += map(_task, rows)
        else:
            block_means.append(_pipe_times(rows))
    if not block_means:
        return tasks
    bare = [task for task in tasks if not task.pipe_us]
    if len(bare) != len(block_means):
        raise UsageError(
            f"{files[0].parent}: each PipeUtilization file needs an OpBasicInfo file of one launch "
            "beside it, for the Task Duration"
        )
    return [task for task in tasks if task.pipe_us] + [
        replace(task, pipe_us=means, per_block=True)
        for task, means in zip(bare, block_means, strict=True)
    ]


@dataclass(frozen=True)
class _Row:
    where: str
    cells: Mapping[str, str]

    def has(self, column: str) -> bool:
        return _key(column) in self.cells

    def text(self, column: str) -> str:
        return self.cells.get(_key(column), "")

    def number(self, column: str) -> float | None:
        if (text := self.text(column)).upper() in _NOT_GIVEN:
            return None
        try:
            if 0 <= (number := float(text)) < _LARGEST:
                return number
        except ValueError:
            pass
        raise UsageError(f"{self.where}: {column} must be a number such as 1234.5, not {text!r}")


def _task(row: _Row) -> Task:
    if not row.text("Op Name"):
        raise UsageError(f"{row.where}: the launch has no Op Name")
    blocks = row.number("Block Dim") or row.number("Block Num")
    return Task(
        printable(row.text("Op Name")),
        row.number(_DURATION) or 0.0,
        int(blocks) if blocks else None,
        row.number("Current Freq"),
        row.text("Input Shapes"),
        _pipe_times([row]),
    )


def _pipe_times(rows: Sequence[_Row]) -> dict[str, float]:
    means = {}
    for pipe, column in _PIPE_COLUMNS.items():
        cells = (row.number(column) for row in rows)
        if times := [us for us in cells if us is not None]:
            means[pipe] = fmean(times)
    return means if any(means.values()) else {}  # all 0: the counters were not collected


def _key(column: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", column).lower())


def _read_rows(path: Path) -> list[_Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        rows = list(_rows(path, lines))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from None
    except csv.Error as error:
        raise UsageError(f"{path} is not valid CSV: {error}") from None
    if not rows:
        raise UsageError(f"{path} has no rows below its header")
    return rows


def _rows(path: Path, lines: list[str]) -> Iterator[_Row]:
    # A spreadsheet may have saved the file again, with its own separator or a title on top.
    for separator in ",;\t":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for header in ([_key(cell) for cell in cells] for cells in reader):
            if _key(_DURATION) in header or _key(_BLOCK) in header:
                break
        else:
            continue
        width = max(index for index, name in enumerate(header) if name) + 1
        for cells in ([cell.strip() for cell in cells] for cells in reader):
            where = f"{path}, line {reader.line_num}"
            if not any(cells) or cells[0].startswith("#") or list(map(_key, cells)) == header:
                continue
            if len(cells) < width or any(cells[width:]):
                raise UsageError(f"{where}: there are {len(cells)} cells, but {width} columns")
            row = _Row(where, dict(zip(header, cells, strict=False)))
            if row.has(_BLOCK) and not row.has(_DURATION) and row.number(_BLOCK) is None:
                raise UsageError(f"{where}: the row has no {_BLOCK}")
            yield row
        return
    raise UsageError(f"{path} is not from the profiler: it has no {_DURATION} or {_BLOCK} column")
