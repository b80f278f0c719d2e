"""The kinds of core in a launch. A core is known by its index in the timeline's `cores`."""

from aicore_sim.arch.architecture import Pipe
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.result import RunRecord


def all_pipes(timeline: Timeline) -> list[Pipe]:
    """The pipes of each kind of core in the launch."""
    return [timeline.pipes[number] for own in timeline.kinds.values() for number in own]


def cube_pipe(timeline: Timeline) -> Pipe | None:
    """The pipe that multiplies matrices, if a core of the launch has one."""
    return next((pipe for pipe in all_pipes(timeline) if pipe.unit == "matrix"), None)


def is_mixed(timeline: Timeline) -> bool:
    """Whether a block runs on cores of more than one kind."""
    return len(timeline.kinds) > 1


def is_cube_core(timeline: Timeline, core: int) -> bool:
    return any(pipe.unit == "matrix" for pipe in timeline.pipes_of(core))


def slowest_by_kind(timeline: Timeline) -> dict[str, int]:
    """Each kind's slowest core, the first in a tie. The kinds are in a block's order."""
    slowest: dict[str, int] = {}
    for index, core in enumerate(timeline.cores):
        if core.cycles > timeline.cores[slowest.setdefault(core.kind, index)].cycles:
            slowest[core.kind] = index
    return slowest


def buffer_bytes(result: RunRecord) -> int:
    """What a comparison weighs against time: UB, or with Cube cores all the memories together."""
    if cube_pipe(result.timeline):
        return sum(memory.used for memory in result.memories)
    return result.ub_bytes


def block_of(timeline: Timeline, core: int) -> int:
    return timeline.cores[core].block if is_mixed(timeline) else core


def cores_of(timeline: Timeline, block: int) -> list[int]:
    return [core for core in range(len(timeline.cores)) if block_of(timeline, core) == block]
