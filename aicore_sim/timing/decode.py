"""What the pipes need to know of an instruction. All its repeats, on any core, share one Op."""

from dataclasses import dataclass
from typing import Any

from aicore_sim.chip import ScalarTiming
from aicore_sim.isa.instruction import (
    Action,
    Await,
    Barrier,
    Bookkeeping,
    Copy,
    Flag,
    Instruction,
    Location,
    QueueStep,
    ScalarAccess,
    SetFlag,
    Signal,
    Vector,
    WaitFlag,
)
from aicore_sim.isa.program import Region
from aicore_sim.isa.timeline import Site, Stall

# These are plain numbers because enum members are slow to look up.
SET, WAIT, COPY, VECTOR, BARRIER, SIGNAL, AWAIT, NOTE, ACCESS, DRAIN = range(10)
"""NOTE only marks how far a pipe has got. Neither it nor DRAIN takes room in a pipe's queue."""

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
    number: int
    kind: int
    pipe: int
    site: int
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
    queue_full: int = NO_SITE
    """The site of Scalar's waits for room to dispatch it, once there has been one."""


class Decoder:
    """Numbers ops, sites, flags and queues in the order in which a launch meets them."""

    def __init__(self, timing: ScalarTiming, regions: list[Region]) -> None:
        self._timing = timing
        self._names = {space: region.name for space, region in enumerate(regions)}
        self._flags: dict[Flag, int] = {}
        self.ops: dict[object, Op] = {}
        self.sites: dict[Site, int] = {}
        self.queues: dict[str, int] = {}

    def decode(self, instruction: Any) -> Op:
        form = type(instruction)
        if form is Copy:
            detail = instruction.gm.space
        elif form is SetFlag or form is WaitFlag:
            detail = instruction.flag, instruction.step
        else:
            detail = instruction.step if form is Bookkeeping else None
        key = form, instruction.pipe, instruction.call, instruction.where, detail
        return self.ops.get(key) or self.ops.setdefault(key, self._new_op(instruction))

    def site(self, call: str, where: Location, subject: str) -> int:
        return self.sites.setdefault(Site(call, where, subject), len(self.sites))

    def _new_op(self, instruction: Instruction) -> Op:
        timing, kind = self._timing, _KINDS[type(instruction)]
        op = Op(len(self.ops), kind, int(instruction.pipe), NO_SITE, timing.dispatch_cycles)
        subject = ""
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

        step: QueueStep | None = getattr(instruction, "step", None)
        if step is not None:
            subject, op.cause = step.queue, int(_WAIT_CAUSES.get(step.action, Stall.FLAG))
            if step.action is not Action.SETTLE:
                op.cycles = timing.queue_call_cycles
                op.action, op.buffer = int(step.action), step.buffer
                op.queue = self.queues.setdefault(step.queue, len(self.queues))
        op.cycles = float(op.cycles)  # Python adds numbers of one type faster
        op.site = self.site(instruction.call, instruction.where, subject)
        return op
