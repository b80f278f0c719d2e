"""What one core has executed so far, and where in the kernel it is."""

import struct
from array import array
from typing import Any

import numpy as np

from aicore_sim.arch.architecture import Architecture
from aicore_sim.machine.lineup import Lineup
from aicore_sim.machine.stream.table import OpTable, ScalarRun
from aicore_sim.program.code import EXECUTED
from aicore_sim.program.op import Location
from aicore_sim.program.stream import NO_TILE, Buffer, Stream
from aicore_sim.report.finding import Journal, Severity

COLUMNS = 3
_OPEN_RUN = -1, 0, NO_TILE
"""Holds the place of a run of scalar accesses, until it ends and its Op is known."""


class Halt(BaseException):
    """Ends a core that a reported fault leaves no way to go on. Kernels cannot catch it."""


class Return(BaseException):
    """Ends a Python kernel on one core from inside a call, as a macro's `return` does in C++."""


class NeedsCube(BaseException):
    """A Python kernel that declares no type uses Matmul, so it starts again as a mixed one."""


class Recorder:
    """A position in the stream is a length that `rows` has had."""

    def __init__(
        self, index: int, arch: Architecture, lineup: Lineup, table: OpTable, journal: Journal
    ) -> None:
        self.index, self.arch, self.lineup = index, arch, lineup
        self.kind, self.block, self.sub_block = lineup.place(index)
        self.table, self.journal = table, journal
        self.rows: list[int] = []
        """The numbers of every Row, end to end. Nothing is quicker to add to."""
        self.executed = bytearray()
        """Rows of EXECUTED, which native code adds."""
        self.buffers: list[Buffer] = []
        self.polled: set[int] = set()
        """The positions of the reads that turned out to be a loop's wait for another core."""

        self.call = ""
        """The API call in progress."""
        self.where = Location("", 0)
        """The kernel's line that made it."""

        self.scalar_reads = 0
        self.runs: dict[object, ScalarRun] = {}
        """The runs that further accesses may join, as long as the stream ends at `runs_end`."""
        self.runs_end = 0
        self.windows: dict[object, Any] = {}
        """The short cuts through which accesses join those runs; see `scalar.window`."""
        self._open_runs: list[ScalarRun] = []

    def __len__(self) -> int:
        return len(self.rows) // COLUMNS

    @property
    def last_position(self) -> int:
        return len(self.rows) - COLUMNS

    def op_numbers(self, since: int = 0) -> list[int]:
        """Less the runs of scalar accesses that are still open, which have no Op yet."""
        return [number for number in self.rows[since::COLUMNS] if number != _OPEN_RUN[0]]

    def latest_operands(self, since: int) -> list[tuple[int, int]]:
        """Each op since a position, with its operand, by the order of its latest execution."""
        rows = zip(self.rows[since::COLUMNS], self.rows[since + 1 :: COLUMNS], strict=True)
        latest: dict[int, int] = {}
        for number, operand in rows:
            latest.pop(number, None)
            latest[number] = operand
        latest.pop(_OPEN_RUN[0], None)
        return list(latest.items())

    def report(
        self,
        rule: str,
        summary: str,
        *marks: tuple[Location, str],
        fix: str = "",
        severity: Severity | None = None,
        cause: object = None,
    ) -> None:
        """Note a finding, at the current line unless `marks` says where."""
        marks = marks or ((self.where, ""),)
        self.journal.add(
            rule, summary, *marks, fix=fix, core=self.index, severity=severity, cause=cause
        )

    def halt(self, rule: str, summary: str, *marks: tuple[Location, str], fix: str = "") -> Halt:
        """Note a finding that ends this core. The caller raises what is returned."""
        self.report(rule, summary, *marks, fix=fix)
        return Halt()

    def start_run(self, key: object, space: int, write: bool, width: int, first: int) -> ScalarRun:
        offsets = array("q", (first,))
        run = ScalarRun(self.call, self.where, space, write, width, len(self.rows), offsets)
        if run.loads_from_ub and self._open_runs:
            before = self._open_runs[-1]
            run.follows = before if before.loads_from_ub and len(before.offsets) == 1 else None
        self._open_runs.append(run)
        self.rows += _OPEN_RUN
        self.runs[key], self.runs_end = run, len(self.rows)
        return run

    def end_runs(self) -> None:
        """Keep later scalar accesses apart from the earlier ones."""
        if self.windows:
            self.close_windows()
        for run in self._open_runs:
            self.rows[run.position], self.rows[run.position + 1] = self.table.op_of_run(run)
        self._open_runs.clear()
        self.runs.clear()

    def close_windows(self) -> None:
        for window in self.windows.values():
            window.close()
        self.windows.clear()

    def stream(self, *, finished: bool) -> Stream:
        self.end_runs()
        rows, table = self.rows, self.table
        for position in self.polled:
            rows[position] = table.number(table.ops[rows[position]]._replace(polled=True))
        packed = struct.pack(f"{len(rows)}q", *rows)  # quicker than NumPy at reading a list
        ops, operands, tiles = np.frombuffer(packed, np.int64).reshape(-1, COLUMNS).T
        columns = ops.astype(np.int32), operands.copy(), tiles.astype(np.int32)
        code = np.frombuffer(self.executed, EXECUTED).copy()
        code["position"] //= COLUMNS
        place = self.kind.name, self.block, self.sub_block
        return Stream(*columns, *place, self.buffers, finished, code)
