"""What the pipes need to know of an instruction. All its repeats, on any core, share one Op."""

from array import array
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.chip import ScalarTiming
from aicore_sim.program.instruction import (
    Await,
    Barrier,
    Bookkeeping,
    Copy,
    Flag,
    Instruction,
    Pipe,
    ScalarAccess,
    SetFlag,
    Signal,
    Vector,
    WaitFlag,
)
from aicore_sim.program.op import Action, Location, QueueStep
from aicore_sim.program.stream import Region
from aicore_sim.program.timeline import Site, Stall

# These are plain numbers because enum members are slow to look up.
SET, WAIT, COPY, VECTOR, BARRIER, SIGNAL, AWAIT, NOTE, ACCESS = range(9)
"""NOTE only marks how far a pipe has got. It takes no room in the pipe's queue."""

NO_SITE = NO_STEP = -1

_KINDS = {
    SetFlag: SET,
    WaitFlag: WAIT,
    Copy: COPY,
    Vector: VECTOR,
    Barrier: BARRIER,
    Signal: SIGNAL,
    Await: AWAIT,
    Bookkeeping: NOTE,
    ScalarAccess: ACCESS,
}
_WAIT_CAUSES = {Action.DEQUE: Stall.DATA, Action.ALLOC: Stall.BUFFER, Action.SETTLE: Stall.BUFFER}


@dataclass(slots=True)
class Op:
    kind: int
    pipe: int
    site: int
    call: str
    where: Location
    cycles: float = 0.0
    """Scalar's."""
    flag: int = 0
    source: int = 0
    cause: int = int(Stall.FLAG)
    """The flag's number, the pipe that sets it, and what a wait for it counts as."""
    action: int = NO_STEP
    queue: int = 0
    buffer: int = 0
    """The step of a buffer's round that it takes."""


END = Op(BARRIER, int(Pipe.S), NO_SITE, "", Location("", 0), cause=int(Stall.BARRIER))
"""What follows a block's last instruction."""


def op_columns(ops: list[Op], *fields: str) -> NDArray[np.float64]:
    """For each of two or more fields, its value in every op."""
    return np.array(list(map(attrgetter(*fields), ops)), np.float64).reshape(-1, len(fields)).T


class Decoder:
    """Numbers ops, sites, flags and queues in the order in which a launch meets them."""

    def __init__(self, timing: ScalarTiming, regions: list[Region]) -> None:
        self._timing = timing
        self._names = {space: region.name for space, region in enumerate(regions)}
        self._flags: dict[Flag, int] = {}
        self._numbers: dict[object, int] = {}
        self._by_identity: dict[int, int] = {}
        """A loop's flags are the same few objects over and over."""
        self.ops: list[Op] = []
        self.sites: dict[Site, int] = {}
        self.queues: dict[str, int] = {}

    def decode(self, instructions: list[Instruction]) -> "array[int]":
        """The number of each one's Op."""
        seen = zip(map(self._by_identity.get, map(id, instructions)), instructions, strict=True)
        return array("q", [self._number(each) if known is None else known for known, each in seen])

    def site_of_full_queue(self, op: Op) -> int:
        """That of Scalar's waits for room to dispatch the op."""
        return self._site(op.call, op.where, Pipe(op.pipe).name)

    def _site(self, call: str, where: Location, subject: str) -> int:
        return self.sites.setdefault(Site(call, where, subject), len(self.sites))

    def _number(self, instruction: Any) -> int:
        form = type(instruction)
        detail: object
        is_flag = form is SetFlag or form is WaitFlag
        if is_flag:
            detail = instruction.flag, instruction.step
        elif form is Copy:
            detail = instruction.gm.space
        else:
            detail = instruction.step if form is Bookkeeping else None
        key = form, instruction.pipe, instruction.call, instruction.where, detail
        number = self._numbers.get(key)
        if number is None:
            number = self._numbers[key] = len(self.ops)
            self.ops.append(self._new_op(instruction))
        if is_flag and instruction.step is not None:
            self._by_identity[id(instruction)] = number
        return number

    def _new_op(self, instruction: Instruction) -> Op:
        timing, kind = self._timing, _KINDS[type(instruction)]
        op = Op(kind, int(instruction.pipe), NO_SITE, instruction.call, instruction.where)
        op.cycles, subject = timing.dispatch_cycles, ""
        match instruction:
            case Copy(gm=gm):
                subject = self._names.get(gm.space, "")
            case SetFlag(flag=flag) | WaitFlag(flag=flag):
                op.flag = self._flags.setdefault(flag, len(self._flags))
                op.source, subject = int(flag.source), flag.event
            case Bookkeeping(call="InitBuffer", step=None):
                op.cycles = timing.init_buffer_cycles
            case Bookkeeping():
                op.cycles = timing.bookkeeping_cycles
            case Barrier():
                op.cause = int(Stall.BARRIER)
            case Await():
                op.cause = int(Stall.OTHER_CORES)
            case ScalarAccess():
                op.cycles = 0  # each run has its own length

        step: QueueStep | None = getattr(instruction, "step", None)
        if step is not None:
            subject, op.cause = step.queue, int(_WAIT_CAUSES.get(step.action, Stall.FLAG))
            if step.action is not Action.SETTLE:
                op.cycles = timing.queue_call_cycles
                op.action, op.buffer = int(step.action), step.buffer
                op.queue = self.queues.setdefault(step.queue, len(self.queues))
        op.cycles = float(op.cycles)  # Python adds numbers of one type faster
        op.site = self._site(instruction.call, instruction.where, subject)
        return op
