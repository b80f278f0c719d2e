"""`base-blocks` and `idle-cores`: another tiling would keep the Cube busier, or more Cubes busy."""

from collections.abc import Iterator

from aicore_sim.analysis.remedies.cube.buffers import cube_idle
from aicore_sim.analysis.remedies.cube.halves import own_time
from aicore_sim.analysis.remedies.cube.pipeline import Pipeline, Tiling
from aicore_sim.analysis.remedies.cube.product import (
    SIDE,
    Product,
    find_product,
    main_mmad,
    starts_a_result,
)
from aicore_sim.analysis.remedies.evidence import Estimate, Evidence, duration, size
from aicore_sim.arch.language import round_up
from aicore_sim.program.op import MatrixWork, Op
from aicore_sim.report.advice import Advice

_EVEN = 0.85
"""The mean Cube's work against the busiest one's, below which cores count as idle."""
_BETTER = 1.05
"""How many times quicker another tiling has to be, in the same pipeline."""
_TRIED = 3
"""How many of the most promising tilings are timed."""
_SMALL = 64 * 128
"""Results of up to so many elements need more time to load than to multiply."""


def tiling_advice(run: Evidence, vector: Evidence | None) -> Iterator[Advice | None]:
    if not (main := main_mmad(run)):
        return
    mmad, work = main
    cubes = run.chip.cores // run.chip.arch.kinds[run.core.kind].vector_cores
    loads = _work_by_core(run, mmad.pipe)
    working, evenness = sum(map(bool, loads)), sum(loads) / max(loads) / cubes
    idle = f"only {working} of the {cubes} Cube cores multiply anything"
    if working == cubes:
        idle = f"the busiest Cube core has {1 / evenness:.1f} times the mean work"
    starved = (
        f"with blocks of {work.m} x {work.n} x {work.k} (m, n, k), "
        f"the Cube is busy for {duration(run.spans[mmad.pipe]) / run.core.cycles:.0%} of the time"
    )
    marks = [(mmad.where, f"{len(run.spans[mmad.pipe]):,} Mmads on a core")]
    has_idle_cores, has_idle_cube = evenness < _EVEN, run.worth(cube_idle(run))
    if not (has_idle_cores or has_idle_cube):
        return

    if not (product := find_product(run)):
        results = sum(count for op, count in run.executed if starts_a_result(op))
        if has_idle_cores and run.launch_wide(results) > 1:
            fix = f"launch {cubes} blocks, and give each an equal share of the results"
            left = max(run.lead_in + (run.end - run.lead_in) * evenness, run.shared_floor)
            yield run.seen_from(run.block).advice("idle-cores", idle, fix, marks, run.end - left)
        if work.m * work.n <= _SMALL and results >= 4:
            fix = "multiply larger blocks, towards 128 x 256 (baseM and baseN in a Matmul tiling)"
            yield run.advice("base-blocks", starved, fix, marks, _unfed(run, mmad))
        return

    pipeline = Pipeline(run, product)
    is_alone = not (vector and any(len(vector.spans[pipe]) for pipe in vector.workers))
    now = run.end - run.lead_in + pipeline.launch(run.cores)
    here = _best(pipeline, working, now)
    wider = _best(pipeline, cubes, now) if has_idle_cores else None
    if (
        wider
        and here
        and working < cubes
        and pipeline.cycles(here) < _BETTER * pipeline.cycles(wider)
    ):
        wider = None
    if wider and run.seen_from(run.block).worth(now - pipeline.cycles(wider)):
        fix = f"launch {wider.cores} blocks with equal shares, and {_recipe(run, product, wider)}"
        saved = now - pipeline.cycles(wider)
        if is_alone:
            yield run.advice("idle-cores", idle, fix, marks, saved, "prediction")
        elif wider.cores > working:  # more blocks bring more vector cores too
            yield run.seen_from(run.block).advice("idle-cores", idle, fix, marks, saved)
    if here and here != wider and _beats_the_present(pipeline, product, work, here, working):
        marks += [(copy.op.where, f"{size(copy.gm.nbytes)} a copy") for copy in product.loads]
        fix, saved = _recipe(run, product, here), now - pipeline.cycles(here)
        if here.cores != working:
            fix = f"launch {here.cores} blocks, and {fix}"
        if vector and not is_alone:
            saved = min(saved, run.end - run.launch_wide(own_time(vector)))
        estimate: Estimate = "prediction" if is_alone else "bound"
        if run.worth(saved):
            yield run.advice("base-blocks", starved, fix, marks, saved, estimate)


def _work_by_core(run: Evidence, pipe: int) -> list[int]:
    """Each Cube's busy cycles, with the blocks that take turns on it added up."""
    totals: dict[int, int] = {}
    for peer in run.peers:
        core = run.timeline.cores[peer]
        totals[peer] = duration(core.spans[core.spans["pipe"] == pipe]) + totals.pop(
            core.follows, 0
        )
    return list(totals.values())


def _unfed(run: Evidence, mmad: Op) -> float:
    """The cycles beyond those of the Cube's fractals."""
    issuing = len(run.spans[mmad.pipe]) * run.chip.cube.mmad_issue_cycles
    return run.room(run.floor(mmad.pipe) - issuing)


def _best(pipeline: Pipeline, cores: int, now: float) -> Tiling | None:
    """The quickest of the tilings that the formula expects to take less than `now`."""
    ranked = pipeline.tilings(cores)[:_TRIED]
    limit = min([now / _BETTER, *(pipeline.estimate(each) * 1.15 for each in ranked)])
    hopeful = [each for each in ranked if pipeline.estimate(each) < limit]
    return min(hopeful, key=pipeline.cycles, default=None)


def _beats_the_present(
    pipeline: Pipeline, product: Product, work: MatrixWork, best: Tiling, cores: int
) -> bool:
    """Whether the gain is owed to the blocks, and not only to the pipeline's buffers."""
    m, n, k = (round_up(each, SIDE) for each in (work.m, work.n, work.k))
    sides = zip(product.loads, (work.m, work.n), strict=True)
    depth = min(8 * copy.gm.nbytes // work.bits // side for copy, side in sides)
    present = pipeline.fitted(m, n, k, min(max(round_up(depth, k), k), best.chunk), cores)
    if not present or pipeline.estimate(present) > 1.5 * pipeline.estimate(best):
        return True
    return pipeline.cycles(present) > _BETTER * pipeline.cycles(best)


def _recipe(run: Evidence, product: Product, tiling: Tiling) -> str:
    m, n, k, chunk, c_buffers, _ = tiling
    l1, steps = run.chip.arch.memory_name(product.loads[0].local.space), chunk // k
    buffers = "two buffers in every memory" + (" but L0C" if c_buffers == 1 else "")
    return (
        f"multiply blocks of {m} x {n} x {k}, with {buffers}, and load {l1} one copy ahead with "
        f"{chunk} of k in each. In a Matmul tiling: baseM={m}, baseN={n}, baseK={k}, "
        f"stepKa=stepKb={steps}, depthA1=depthB1={2 * steps} and dbL0C={c_buffers}, "
        "with the MDL schedule"
    )
