"""Flags and barriers between the pipes of one core."""

from operator import index

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import (
    NAMES,
    declare,
)
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import HardEvent, PipeID
from aicore_sim.asc.memory.events import pipes_of
from aicore_sim.machine.core import Core, enter
from aicore_sim.program.op import Flag, Kind


@declare("SetFlag", "<event>(event_id: int32_t)")
@decoded
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """Raise a flag once the source pipe's earlier work is complete. V_V is a barrier instead."""
    core = enter(NAMES[set_flag])
    if event == HardEvent.V_V:
        core.barrier(core.pipe("V"))
    else:
        flag = _flag(core, event, event_id)
        core.emit(Kind.SET_FLAG, flag.source, flag=flag)


@declare("WaitFlag", "<event>(event_id: int32_t)")
@decoded
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """Hold the target pipe until the flag is raised, then lower it."""
    core = enter(NAMES[wait_flag])
    if event != HardEvent.V_V:
        flag = _flag(core, event, event_id)
        core.emit(Kind.WAIT_FLAG, flag.target, flag=flag)


@declare("PipeBarrier", "<pipe>()")
@decoded
def pipe_barrier(pipe: PipeID) -> None:
    """Make a pipe's later work wait for its earlier work. PIPE_ALL does so across all pipes."""
    core = enter(NAMES[pipe_barrier])
    require(core, pipe != PipeID.PIPE_S, "does not take PIPE_S", "drop it: Scalar runs in order")
    core.barrier(SCALAR if pipe == PipeID.PIPE_ALL else pipe_of(core, pipe))


def pipe_of(core: Core, pipe: PipeID) -> int:
    name = PipeID(pipe).name
    return core.pipe(name.removeprefix("PIPE_"), name)


def _flag(core: Core, event: HardEvent, event_id: int) -> Flag:
    flag, ids = Flag(*pipes_of(core, event), index(event_id)), core.kind.event_ids
    if not 0 <= flag.id < ids:
        core.report(
            "flag-misuse",
            f"{HardEvent(event).name} has the IDs 0-{ids - 1}, and no {flag.id}",
            fix=f"keep to IDs 0-{ids - 3}, since the compiler uses the others",
            cause=flag,
        )
    return flag
