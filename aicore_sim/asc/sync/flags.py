"""Flags and barriers between the pipes of one core."""

from operator import index

from aicore_sim.asc.arguments import require
from aicore_sim.asc.enums import HardEvent, PipeID
from aicore_sim.asc.sync.events import EVENT_IDS, pipes_of
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core, enter
from aicore_sim.program.instruction import Barrier, Flag, Pipe, SetFlag, WaitFlag

_V_V = HardEvent.V_V
_PIPES = {
    PipeID.PIPE_V: Pipe.V,
    PipeID.PIPE_MTE2: Pipe.MTE2,
    PipeID.PIPE_MTE3: Pipe.MTE3,
    PipeID.PIPE_ALL: Pipe.S,
}


def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """Raise a flag once the source pipe's earlier work is complete. V_V is a barrier instead."""
    core = enter("SetFlag")
    if event == _V_V:
        core.sync.emit_barrier(Barrier(Pipe.V, core.call, core.where))
    else:
        flag = _flag(core, event, event_id)
        core.sync.emit(SetFlag(flag.source, core.call, core.where, flag))


def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """Hold the target pipe until the flag is raised, then lower it."""
    core = enter("WaitFlag")
    if event != _V_V:
        flag = _flag(core, event, event_id)
        core.sync.emit(WaitFlag(flag.target, core.call, core.where, flag))


def pipe_barrier(pipe: PipeID) -> None:
    """Make a pipe's later work wait for its earlier work. PIPE_ALL does so across all pipes."""
    core = enter("PipeBarrier")
    require(core, pipe != PipeID.PIPE_S, "does not take PIPE_S", "drop it: Scalar runs in order")
    core.sync.emit_barrier(Barrier(pipe_of(pipe), core.call, core.where))


def pipe_of(pipe: PipeID) -> Pipe:
    if pipe not in _PIPES:
        raise NotSimulatedError(
            f"{PipeID(pipe).name} belongs to the Cube unit, which is not simulated"
        )
    return _PIPES[pipe]


def _flag(core: Core, event: HardEvent, event_id: int) -> Flag:
    flag = Flag(*pipes_of(event), index(event_id))
    if not 0 <= flag.id < EVENT_IDS:
        core.report(
            "flag-misuse",
            f"{flag.event} has the IDs 0-{EVENT_IDS - 1}, and no {flag.id}",
            fix="keep to IDs 0-5, since the compiler uses the others",
            cause=flag,
        )
    return flag
