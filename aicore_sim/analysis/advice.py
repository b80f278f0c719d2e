"""What to change next, and what each change would gain."""

from collections.abc import Iterable, Iterator

from aicore_sim.analysis.kinds import cube_pipe, is_cube_core
from aicore_sim.analysis.remedies.alignment import misaligned_gm
from aicore_sim.analysis.remedies.banks import bank_conflict
from aicore_sim.analysis.remedies.buffering import double_buffer
from aicore_sim.analysis.remedies.cores import bandwidth_bound, core_imbalance
from aicore_sim.analysis.remedies.cube.blocks import tiling_advice
from aicore_sim.analysis.remedies.cube.buffers import late_loads, single_buffers
from aicore_sim.analysis.remedies.cube.mixed import hardest_worked, limit_halves, vector_bound
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.prediction import MODEL_TILES, is_long
from aicore_sim.analysis.remedies.prefetch import late_prefetch
from aicore_sim.analysis.remedies.reductions import slow_reduction
from aicore_sim.analysis.remedies.reloads import repeated_load
from aicore_sim.analysis.remedies.scalar import scalar_bound
from aicore_sim.analysis.remedies.small_copies import small_transfers
from aicore_sim.analysis.remedies.syncs import needless_sync
from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import L2State, Timeline
from aicore_sim.report.advice import Advice

_FOR_A_VECTOR_CORE = (
    double_buffer,
    late_prefetch,
    bank_conflict,
    small_transfers,
    scalar_bound,
    repeated_load,
    slow_reduction,
    needless_sync,
)
_FOR_A_VECTOR_LAUNCH = (*_FOR_A_VECTOR_CORE, misaligned_gm, core_imbalance, bandwidth_bound)
_FOR_A_CUBE_CORE = (single_buffers, late_loads, repeated_load)

_QUICKLY_TIMED = 50_000
"""Instructions. Timing that many once more takes a fraction of a second."""
_FEW_ROUNDS = 3 * MODEL_TILES
"""Cores that start together crowd each other for a few rounds, which a scale model cannot show."""


def advise(program: Program, timeline: Timeline, chip: Chip, l2: L2State) -> list[Advice]:
    """For each kind of core at most one piece of advice of each kind, the largest gain first."""
    if not all(stream.finished for stream in program.streams):
        return []
    run = Evidence(program, timeline, chip, l2)
    found = _with_cube(run) if cube_pipe(timeline) else _for_vector_cores(run)
    return sorted(filter(None, found), key=lambda advice: -advice.gain)


def _for_vector_cores(run: Evidence) -> Iterable[Advice | None]:
    """The best prediction is the one that will be followed, so it is worth a closer look."""
    found = {remedy: remedy(run) for remedy in _FOR_A_VECTOR_LAUNCH}
    gains = {each: it.gain for each, it in found.items() if it and it.estimate == "prediction"}
    has_few_rounds = run.stream.tiles.max(initial=0) < _FEW_ROUNDS
    if gains and has_few_rounds and is_long(run) and len(run.program) <= _QUICKLY_TIMED:
        run.is_thorough = True
        best = max(gains, key=gains.__getitem__)
        found[best] = best(run)
    return found.values()


def _with_cube(launch: Evidence) -> Iterator[Advice | None]:
    yield misaligned_gm(launch)
    halves = {is_cube_core(launch.timeline, n): launch.seen_from(n) for n in hardest_worked(launch)}
    cube, vector = halves[True], halves.get(False)
    held_up = None
    if vector:
        limit_halves(launch, cube, vector)
        yield (held_up := vector_bound(cube, vector))
        if vector.worth(vector.ceiling, "prediction"):
            yield from (remedy(vector) for remedy in _FOR_A_VECTOR_CORE)
    yield from (remedy(cube) for remedy in _FOR_A_CUBE_CORE)
    yield from tiling_advice(cube, vector, held_up)
