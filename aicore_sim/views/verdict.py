"""The sentences that say what limits a run."""

from collections.abc import Iterator

from aicore_sim.analysis.feeding import FED, find_feeding
from aicore_sim.analysis.limit import Limit, gap
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.base.phrases import capital, listed
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.result import RunRecord

NEAR_BOUND = 1.05
OTHER_RESOURCES = {
    "gm-latency": "GM latency",
    "gm-bandwidth": "contention for GM bandwidth",
    "synchronisation": "synchronisation",
    "vector-cores": "work on the vector cores",
    "start-up": "the start-up",
}


def verdict(result: RunRecord, limit: Limit) -> list[str]:
    """What limits the run, whether the Cube is fed, how far it is from perfect overlap, and why.

    A run with errors has none, since its timing is not to be trusted.
    """
    if result.has_errors or not limit.cycles:
        return []
    timeline = result.timeline
    first, most = next(iter(limit.shares.items()))
    resources = OTHER_RESOURCES | {pipe.name: _resource(pipe) for pipe in timeline.pipes}
    runner_up = _runner_up(limit, resources)
    share = f"{most / limit.cycles:.0%} of the critical path"
    if limit.resource == "single-buffer":
        have = "have one buffer each" if len(limit.lone_queues) > 1 else "has one buffer"
        sentences = [
            f"The stages take turns, because {listed(limit.lone_queues)} {have}.",
            f"{capital(resources[first])} is {share}{runner_up}.",
        ]
    elif most < limit.cycles / 2:
        sentences = [f"No one resource limits the run: {resources[first]} is {share}{runner_up}."]
    else:
        sentences = [
            f"{capital(resources[first])} limits the run, with {share}"
            f"{_detail(first, limit) or runner_up}."
        ]
    waves = any(core.follows >= 0 for core in timeline.cores)
    taken = f"all the waves of blocks take {limit.cycles:,}," if waves else "the run takes"
    ratio = limit.cycles / max(limit.bound, 1)
    longer = "about as long" if ratio < NEAR_BOUND else f"{ratio:,.1f} times as long"
    pipe = limit.bound_pipe.title if limit.bound_pipe.number == SCALAR else limit.bound_pipe.name
    return [
        *sentences,
        *_feeding(timeline, limit, resources),
        f"With perfect overlap {pipe} would need {limit.bound:,} cycles; {taken} {longer}.",
        *(_reasons(limit, resources) if limit.is_far else ()),
    ]


def _reasons(limit: Limit, resources: dict[str, str]) -> Iterator[str]:
    """Where the time beyond the bound goes, and which tested fix would save it."""
    # The latency of a pipe that stays inside the core is part of its share, but not of the bound.
    own = limit.bound_pipe.name
    names = resources | {own: f"waiting for {own}'s results"}
    parts = [
        f"{names[name]} ({cycles / limit.cycles:.0%})"
        for place, (name, cycles) in enumerate(gap(limit).items())
        if not place or (place < 3 and cycles >= limit.cycles / 20)
    ]
    yield f"The rest is mostly {listed(parts or [f'{own} on one core after another'])}."
    if cause := limit.cause:
        yield f"Timed again with the fix for {cause.kind}, it takes {cause.gain:.0%} less."


def _feeding(timeline: Timeline, limit: Limit, resources: dict[str, str]) -> list[str]:
    if not (feeding := find_feeding(timeline, limit.path)):
        return []
    if not feeding.busy:
        return ["The Cube is not used."]
    busy = f"busy for {feeding.busy / limit.cycles:.0%} of the run"
    if feeding.busy >= FED * limit.cycles:
        return [f"The Cube is fed: it is {busy}."]
    causes = [
        resources[name]
        for place, (name, cycles) in enumerate(feeding.delays.items())
        if not place or cycles >= limit.cycles / 10
    ]
    by = f" by {', then by '.join(causes[:2])}" if causes else ""
    return [f"The Cube is starved{by}: it is {busy}."]


def _resource(pipe: Pipe) -> str:
    return pipe.title if pipe.number == SCALAR else f"{pipe.activity} ({pipe.name})"


def _runner_up(limit: Limit, resources: dict[str, str]) -> str:
    _, *others = limit.shares.items()
    if not others or others[0][1] < limit.cycles / 10:
        return ""
    return f"; {resources[others[0][0]]} is {others[0][1] / limit.cycles:.0%}"


def _detail(resource: str, limit: Limit) -> str:
    """What most of a pipe's share goes on, if one thing stands out."""
    lines = [line for line in limit.lines if line.pipe.name == resource]
    conflict = sum(line.conflict for line in lines)
    if conflict > limit.cycles / 10:
        return f"; bank conflicts alone are {conflict / limit.cycles:.0%}"
    calls = dict.fromkeys(line.call for line in lines if line.pipe.unit != "copy")
    for call in calls:
        if sum(line.work for line in lines if line.call == call) > limit.shares[resource] / 2:
            return f", mostly in {call or 'starting up'}"
    return ""
