"""What timing needs to know of an Op. It is worked out once, for all the cores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR, CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.code import ALLOWANCE, SCALAR_CODE, CodeSize, Operations
from aicore_sim.program.op import (
    Action,
    Flag,
    Kind,
    LibraryWork,
    Location,
    Op,
    ScalarWork,
    VectorWork,
)
from aicore_sim.program.stream import Program, Stream
from aicore_sim.program.timeline import Site, Stall

# These are plain numbers because enum members are slow to look up.
WORK, SET, WAIT, BARRIER, SIGNAL, AWAIT, MARK = range(7)
"""WORK is whatever the pipe's unit executes. A MARK only notes how far its pipe has got."""

NO_SITE = NO_ACTION = -1

_ROLES = {
    Kind.SET_FLAG: SET,
    Kind.WAIT_FLAG: WAIT,
    Kind.BARRIER: BARRIER,
    Kind.SIGNAL: SIGNAL,
    Kind.AWAIT: AWAIT,
    Kind.BOOKKEEPING: MARK,
    Kind.SCALAR_ACCESS: MARK,
}
_CAUSES = {Kind.BARRIER: Stall.BARRIER, Kind.AWAIT: Stall.OTHER_CORES}
_QUEUE_CAUSES = {Action.DEQUE: Stall.DATA, Action.ALLOC: Stall.BUFFER, Action.SETTLE: Stall.BUFFER}


@dataclass(slots=True)
class Step:
    """An Op with its costs on one chip."""

    op: Op
    role: int
    pipe: int
    site: int
    cause: int
    """What it counts as when it holds up its pipe."""
    queued: bool = True
    """Whether it takes room in its pipe's queue."""
    scalar_cycles: float = 0.0
    cost: Any = None
    """Of work: whatever its unit wants to know."""
    setup_cycles: float = 0.0
    """For which its pipe waits for Scalar to write registers, before the work starts."""
    gm_bytes: int = 0
    loads: bool = False
    """A copy into a memory that has banks."""
    waits_for_ub: bool = False
    """Loads by Scalar that share no earlier load's wait."""
    flag: int = 0
    source: int = SCALAR
    """The number of its flag, and the pipe that sets it."""
    unit_flag: bool = False
    action: int = NO_ACTION
    queue: int = 0
    buffer: int = 0


_DRAIN = Op(Kind.BARRIER, SCALAR, "", Location("", 0))
END = Step(_DRAIN, BARRIER, SCALAR, NO_SITE, int(Stall.BARRIER))
"""What follows a block's last instruction: a wait for all its pipes."""


class Code(NamedTuple):
    """Columns with a row for each stretch of a kernel's own code."""

    positions: NDArray[np.int32]
    """Of the instruction that it comes before."""
    cycles: NDArray[np.float64]
    sites: NDArray[np.int64]


class Decoder:
    """Also numbers the sites and queues, in the order in which it meets them."""

    def __init__(
        self, program: Program, chip: Chip, cost_of: Callable[[Op, Chip, CoreKind], object]
    ) -> None:
        self._program, self._chip, self._cost_of = program, chip, cost_of
        self._names = {space: region.name for space, region in enumerate(program.regions)}
        self._steps: dict[tuple[int, str], Step] = {}
        self._flags: dict[Flag, int] = {}
        self.sites: dict[Site, int] = {}
        self.queues: dict[str, int] = {}
        self._statement_cycles = np.zeros(len(program.statements))
        self._statement_sites = np.full(len(program.statements), NO_SITE)

    def code(self, stream: Stream) -> Code:
        """The kernel's own statements in a stream."""
        numbers = stream.code["statement"]
        for number in dict.fromkeys(numbers[self._statement_sites[numbers] == NO_SITE].tolist()):
            where, operations = self._program.statements[number]
            site = self.sites.setdefault(Site(SCALAR_CODE, where), len(self.sites))
            self._statement_sites[number] = site
            self._statement_cycles[number] = code_cycles(operations, self._chip)
        cycles = self._statement_cycles[numbers] * stream.code["times"]
        return Code(stream.code["position"], cycles, self._statement_sites[numbers])

    def step(self, number: int, kind: str) -> Step:
        """For one of the Program's ops, on a kind of core."""
        if (number, kind) not in self._steps:
            self._steps[number, kind] = self._decode(self._program.ops[number], kind)
        return self._steps[number, kind]

    def site_of_full_queue(self, op: Op) -> int:
        """That of Scalar's waits for room to dispatch the op."""
        return self._site(op, self._chip.arch.pipes[op.pipe].name)

    def _site(self, op: Op, subject: str) -> int:
        return self.sites.setdefault(Site(op.call, op.where, subject), len(self.sites))

    def _subject(self, op: Op) -> str:
        if op.step:
            return op.step.queue
        if op.flag:
            return self._chip.arch.event(op.flag.source, op.flag.target)
        return self._names.get(gm.space, "") if op.kind is Kind.COPY and (gm := op.gm) else ""

    def _decode(self, op: Op, kind: str) -> Step:
        chip = self._chip
        if op.pipe not in chip.arch.kinds[kind].pipes:
            raise UsageError(f"{op.call} needs a pipe that an {kind} core of {chip.name} lacks")
        cause = _QUEUE_CAUSES.get(op.step.action) if op.step else _CAUSES.get(op.kind)
        allowance = self._program.allowances(op) * code_cycles(ALLOWANCE, chip)
        step = Step(
            op,
            role=_ROLES.get(op.kind, WORK),
            pipe=op.pipe,
            site=self._site(op, self._subject(op)),
            cause=int(Stall.FLAG if cause is None else cause),
            scalar_cycles=float(scalar_cycles(op, chip) + allowance),
        )
        if op.flag:
            step.flag = self._flags.setdefault(op.flag, len(self._flags))
            step.source, step.unit_flag = op.flag.source, op.flag.id < 0
        if op.kind is Kind.BARRIER and op.automatic and chip.arch.pipes[op.pipe].unit == "matrix":
            step.role, step.scalar_cycles = MARK, 0.0  # the Cube keeps this order by itself
        if step.unit_flag:
            step.scalar_cycles = 0.0  # it is a field of the Mmad or the Fixpipe
        step.queued = step.role != MARK and not step.unit_flag
        if step.role == WORK:
            step.cost = self._cost_of(op, chip, chip.arch.kinds[kind])
        if op.kind is Kind.COPY:
            step.gm_bytes = gm.nbytes if (gm := op.gm) else 0
            written = (chip.arch.memories[each.space] for each in op.writes if not each.in_gm)
            step.loads = any(memory.banks for memory in written)
        if isinstance(op.work, ScalarWork):
            step.waits_for_ub = not (op.writes or op.gm or op.work.overlapped)
        if isinstance(op.work, VectorWork) and op.work.counted:
            step.setup_cycles = float(chip.vector.count_form_cycles)
        if op.step and op.step.action is not Action.SETTLE:
            step.action, step.buffer = int(op.step.action), op.step.buffer
            step.queue = self.queues.setdefault(op.step.queue, len(self.queues))
        return step


def code_cycles(operations: Operations, chip: Chip) -> float:
    timing = chip.scalar
    return (
        (operations.integer + operations.branch) * timing.operation_cycles
        + operations.real * timing.float_cycles
        + operations.division * timing.division_cycles
    )


def scalar_cycles(op: Op, chip: Chip) -> float:
    timing = chip.scalar
    if isinstance(op.work, LibraryWork):
        share = chip.cube.constant_tiling_share if op.work.is_constant else 1
        return float(getattr(chip.cube, f"{op.work.routine}_cycles")) * share
    if isinstance(op.work, ScalarWork):
        accesses, misses, sequential, overlapped = op.work
        load_share = timing.hit_share if op.gm or overlapped else timing.ub_load_share
        share = timing.store_share if op.writes else load_share
        whole_misses = misses - sequential * (1 - timing.next_line_share)
        return accesses * share * timing.access_cycles + whole_misses * timing.miss_cycles
    if op.step and op.step.action is not Action.SETTLE:
        return timing.queue_call_cycles
    if op.kind is Kind.VECTOR:
        return timing.dispatch_cycles + timing.vector_call_cycles
    if op.kind is not Kind.BOOKKEEPING:
        return timing.dispatch_cycles
    if op.call == "InitBuffer" and not op.step:
        return timing.init_buffer_cycles
    return timing.bookkeeping_cycles + (timing.pipe_cycles if op.call == "TPipe" else 0)


def fetch_cycles(size: CodeSize, chip: Chip, *, cores: int, cold: bool) -> float:
    """What a core spends on getting the kernel's code, while `cores` blocks start together."""
    timing = chip.scalar
    ns = size.calls * timing.call_fetch_ns + size.operations * timing.operation_fetch_ns
    if cold and size.calls:
        # The code and the tiling data come from HBM, and every core asks for the same lines.
        ns += timing.cold_start_ns + size.kinds * timing.fetch_ns
        ns += size.calls * cores * timing.crowded_fetch_ns
    return ns * chip.clock_mhz / 1000
