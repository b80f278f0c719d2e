"""Flags and barriers between the pipes of one core."""

from operator import index

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.asc.arguments import require
from aicore_sim.asc.declarations import NAMES, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import HardEvent, PipeID
from aicore_sim.asc.memory.events import PrimedFlags, pipes_of
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.lineup import CUBE
from aicore_sim.program.op import Flag, Kind


@declare("SetFlag", "<event>(event_id: int32_t)")
@decoded
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """Raise a flag once the source pipe's earlier work is done. V_V or FIX_FIX is a barrier."""
    core = enter(NAMES[set_flag])
    if not (flag := _flag(core, event, event_id)):
        return
    if flag.source == flag.target:
        core.barrier(flag.source)
    else:
        if event == HardEvent.M_MTE1:
            core.do(lambda core: core.state(PrimedFlags).use(core, flag, None))
        core.emit(Kind.SET_FLAG, flag.source, flag=flag)


@declare("WaitFlag", "<event>(event_id: int32_t)")
@decoded
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """Hold the target pipe until the flag is raised, then lower it."""
    core = enter(NAMES[wait_flag])
    if (flag := _flag(core, event, event_id)) and flag.source != flag.target:
        if event == HardEvent.M_MTE1:
            where = core.where
            core.do(lambda core: core.state(PrimedFlags).use(core, flag, where))
        core.emit(Kind.WAIT_FLAG, flag.target, flag=flag)


@declare("PipeBarrier", "<pipe>()")
@decoded
def pipe_barrier(pipe: PipeID) -> None:
    """Make a pipe's later work wait for its earlier work. PIPE_ALL does so across all pipes."""
    core = enter(NAMES[pipe_barrier])
    require(core, pipe != PipeID.PIPE_S, "does not take PIPE_S", "drop it: Scalar runs in order")
    number = SCALAR if pipe == PipeID.PIPE_ALL else pipe_of(core, pipe)
    if number is not None:
        core.barrier(number)
    elif pipe == PipeID.PIPE_FIX:
        core.report(
            "deadlock",
            f"PipeBarrier<PIPE_FIX> hangs an {core.kind.name}, which has no such pipe",
            fix="make the call only on the Cube core, under ASCEND_IS_AIC",
        )
    elif pipe != PipeID.PIPE_V:
        core.leave_to_other_kind(f"PipeBarrier<{PipeID(pipe).name}>")


def pipe_of(core: Core, pipe: PipeID) -> int | None:
    """None for a pipe that this kind of core lacks."""
    number = core.arch.pipe_named(PipeID(pipe).name.removeprefix("PIPE_"))
    return number if number in core.kind.pipes else None


def _flag(core: Core, event: HardEvent, event_id: int) -> Flag | None:
    """None for a flag that this kind of core lacks."""
    flag, ids = Flag(*pipes_of(core, event), index(event_id)), core.kind.event_ids
    pipes, name = {flag.source, flag.target}, HardEvent(event).name
    if not pipes.issubset(core.kind.pipes):
        if any(pipes.issubset(kind.pipes) for kind in core.arch.kinds.values()):
            core.leave_to_other_kind(f"the flag {name}", "flag-misuse")
        else:
            core.report(
                "flag-misuse",
                f"there is no flag {name} on this chip, where those pipes lie in different cores",
                fix="pass the data through GM, with CrossCoreSetFlag and CrossCoreWaitFlag",
                cause=name,
            )
        return None
    if SCALAR in pipes and core.kind.name == CUBE:
        core.report(
            "flag-misuse",
            f"the reference gives a Cube core no flags to or from Scalar, such as {name}",
            fix="use PipeBarrier<PIPE_ALL>, or make the call only under ASCEND_IS_AIV",
            severity="warning",
            cause=name,
        )
    if len(pipes) > 1 and not 0 <= flag.id < ids:
        core.report(
            "flag-misuse",
            f"{name} has the IDs 0-{ids - 1}, and no {flag.id}",
            fix=f"keep to IDs 0-{ids - 3}, since the compiler uses the others",
            cause=flag,
        )
    return flag
