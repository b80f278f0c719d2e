"""The two halves of a mixed launch, and `vector-bound`: the vector half holds up the Cube."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from aicore_sim.analysis.accounting import dispatched_spans, lengths
from aicore_sim.analysis.remedies.cube.buffers import mmads
from aicore_sim.analysis.remedies.cube.product import starts_a_result
from aicore_sim.analysis.remedies.evidence import Evidence, duration
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import edited
from aicore_sim.program.op import Kind
from aicore_sim.program.stream import Program, Stream
from aicore_sim.program.timeline import CoreTimeline, Stall
from aicore_sim.report.advice import Advice

_LOPSIDED = 1.3
"""It is a fault if one vector core has this many times an equal share of its block's work."""


def hardest_worked(launch: Evidence) -> list[int]:
    """The core of each kind that works longest. The slowest may only be waiting for another."""
    cores = launch.timeline.cores
    kinds = defaultdict(list)
    for number, core in enumerate(cores):
        kinds[core.kind].append(number)
    return [max(own, key=lambda n: _covered(cores[n])) for own in kinds.values()]


def own_time(run: Evidence) -> int:
    """The cycles in which some pipe of the core works."""
    return _covered(run.core)


def _covered(core: CoreTimeline) -> int:
    spans = core.spans[np.argsort(core.spans["start"], kind="stable")]
    ends = np.maximum.accumulate(spans["end"])
    return int((ends - np.maximum(spans["start"], np.r_[0, ends[:-1]])).sum())


def limit_halves(launch: Evidence, cube: Evidence, vector: Evidence) -> None:
    """Cap what each half can save: no more than its part of the critical path, and no more than
    would leave the other half's busiest pipe as the limit."""
    steps = cube.critical = vector.critical = launch.critical
    for half, other in (cube, vector), (vector, cube):
        on_path = int(lengths(steps)[np.isin(steps["core"], half.peers)].sum())
        half.ceiling = min(on_path, launch.end - _busiest_pipe(other))


def _busiest_pipe(run: Evidence) -> float:
    return run.launch_wide(max(run.floor(pipe) - run.lead_in for pipe in run.workers))


def vector_bound(cube: Evidence, vector: Evidence) -> Advice | None:
    if not mmads(cube):
        return None
    found = (each(cube, vector) for each in (_taking_turns, _one_hand_over, _one_vector_core))
    best = max(filter(None, found), key=lambda advice: advice.gain, default=None)
    return best or _more_work(cube, vector)


def _taking_turns(cube: Evidence, vector: Evidence) -> Advice | None:
    stalls = cube.core.stalls[cube.core.stalls["cause"] == Stall.OTHER_CORES]
    overlap = min(cube.end - _busiest_pipe(half) for half in (cube, vector))
    # The time in which signals travel is saved too, and that belongs to neither half.
    launch = cube.seen_from(cube.block)
    if len(stalls) < 2 or not launch.worth(min(overlap, cube.launch_wide(duration(stalls)))):
        return None
    site = cube.timeline.sites[np.bincount(stalls["site"], lengths(stalls)).argmax()]
    kind = cube.core.kind
    return launch.advice(
        "vector-bound",
        "the Cube core and the vector cores take turns, each waiting for the other's tile",
        "let the Cube core work one tile further ahead, into another workspace. "
        "With the Matmul library, use the asynchronous Iterate<false> or IterateAll<false>",
        [(site.where, "the Cube core waits here")],
        saved_by(cube, lambda program, chip: (_a_tile_ahead(program, kind), chip), mmads),
        "prediction",
    )


def _a_tile_ahead(program: Program, kind: str) -> Program:
    """Let the Cube core run one tile ahead: each of its waits takes the signal of the round
    before."""
    kinds = np.array([op.kind for op in program.ops])
    senders = {
        token: number
        for number, stream in enumerate(program.streams)
        for token in stream.operands[kinds[stream.ops] == Kind.SIGNAL].tolist()
    }

    def ahead(stream: Stream) -> Stream:
        operands, stays = stream.operands.copy(), np.ones(len(stream), np.bool_)
        first_mmad = np.argmax(kinds[stream.ops] == Kind.MATRIX)
        rounds = defaultdict(list)
        for row in np.flatnonzero(kinds[stream.ops] == Kind.AWAIT).tolist():
            sources = frozenset(map(senders.get, program.groups[stream.operands[row]]))
            rounds[stream.ops[row], sources].append(row)
        for first, *later in rounds.values():
            operands[later] = stream.operands[[first, *later][:-1]]
            stays[first] = first < first_mmad or not later  # nothing can come before the start
        return replace(stream, operands=operands).select(stays)

    return edited(program, kind, ahead)


def _one_hand_over(cube: Evidence, vector: Evidence) -> Advice | None:
    """The vector cores start when the Cube has all but finished."""
    results = sum(count for op, count in cube.executed if starts_a_result(op))
    last = max(int(cube.spans[n]["end"].max(initial=0)) for n in cube.local_pipes)
    spans = dispatched_spans(vector.core)
    after = spans[spans["start"] >= last]
    if results < 2 or duration(after) < 0.9 * duration(spans) or not len(after):
        return None
    hidden = min(own_time(cube), vector.core.end - last) * (1 - 1 / results)
    return vector.advice(
        "vector-bound",
        f"the vector cores start only when the Cube has finished all {results} of its tiles",
        "hand over each tile as it is finished. "
        "With the Matmul library, use Iterate<false> and GetTensorC in place of IterateAll",
        vector.busiest_lines(after),
        vector.launch_wide(hidden),
    )


def _one_vector_core(cube: Evidence, vector: Evidence) -> Advice | None:
    cores = vector.timeline.cores
    beside = [cores[n] for n in vector.peers if cores[n].block == vector.core.block]
    work = [duration(dispatched_spans(core)) for core in beside]
    room = cube.chip.arch.kinds[cube.core.kind].vector_cores
    if max(work) <= _LOPSIDED * sum(work) / room:
        return None
    fix = f"share each tile's rows equally among the {room} vector cores, by GetSubBlockIdx"
    return vector.advice(
        "vector-bound",
        f"one vector core does {max(work) / sum(work):.0%} of its block's vector work",
        fix if len(beside) == room else f"launch as MIX_AIC_1_{room}, and {fix}",
        vector.busiest_lines(dispatched_spans(vector.core)),
        vector.launch_wide(own_time(vector) * (1 - sum(work) / room / max(work))),
    )


def _more_work(cube: Evidence, vector: Evidence) -> Advice | None:
    excess = own_time(vector) - own_time(cube)
    if not vector.worth(vector.launch_wide(excess)):
        return None
    return vector.advice(
        "vector-bound",
        f"a vector core works for {own_time(vector):,} cycles, "
        f"and its Cube core for only {own_time(cube):,}",
        "shorten the vector work: fewer calls or a narrower type, "
        "and leave a bias, a scale, ReLU or a cast to Mmad and Fixpipe",
        vector.busiest_lines(dispatched_spans(vector.core)),
        vector.end - cube.launch_wide(own_time(cube)),
    )
