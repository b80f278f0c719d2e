"""`base-blocks` and `idle-cores`: another tiling would keep the Cube busier, or more Cubes busy."""

from collections.abc import Iterable, Iterator

from aicore_sim.analysis.remedies.cube.buffers import cube_idle
from aicore_sim.analysis.remedies.cube.mixed import own_time
from aicore_sim.analysis.remedies.cube.model_kernel import Tiling, has_unit_flag
from aicore_sim.analysis.remedies.cube.pipeline import Pipeline
from aicore_sim.analysis.remedies.cube.product import (
    SIDE,
    Product,
    find_product,
    main_mmad,
    starts_a_result,
)
from aicore_sim.analysis.remedies.evidence import Estimate, Evidence, duration, size_text
from aicore_sim.analysis.remedies.traffic import GmCopy
from aicore_sim.arch.language import round_up
from aicore_sim.program.op import MatrixWork, Op
from aicore_sim.report.advice import Advice

_EVEN = 0.85
"""Cores count as idle if the mean Cube has less than this share of the busiest one's work."""
_BETTER = 1.05
"""Another tiling is suggested only if it is this many times quicker in the same pipeline."""
_TRIED = 2
"""How many of the most promising tilings are timed."""
_SMALL = 64 * 128
"""Results of up to so many elements need more time to load than to multiply."""


def tiling_advice(
    run: Evidence, vector: Evidence | None, held_up: Advice | None
) -> Iterator[Advice | None]:
    """The blocks are not blamed where the vector half explains most of the Cube's waiting."""
    if not (main := main_mmad(run)):
        return
    use = _Use(run, *main)
    if use.evenness >= _EVEN and not run.worth(cube_idle(run)):
        return
    if vector and not any(len(vector.spans[pipe]) for pipe in vector.workers):
        vector = None
    explained = held_up.gain_us * run.chip.clock_mhz if held_up else 0.0
    if product := find_product(run):
        yield from _other_tilings(use, product, vector, explained)
    else:
        yield from _bounds(use, explained)


class _Use:
    """How a launch uses the chip's Cubes."""

    def __init__(self, run: Evidence, mmad: Op, work: MatrixWork) -> None:
        self.run, self.mmad, self.work = run, mmad, work
        self.cubes = run.chip.cores // run.chip.arch.kinds[run.core.kind].vector_cores
        busy: dict[int, int] = {}  # blocks that take turns on a core are added up
        for peer in run.peers:
            core = run.timeline.cores[peer]
            own = duration(core.spans[core.spans["pipe"] == mmad.pipe])
            busy[peer] = own + busy.pop(core.follows, 0)
        self.working = sum(map(bool, busy.values()))
        self.evenness = sum(busy.values()) / max(busy.values()) / self.cubes
        """The mean Cube's work against the busiest one's."""
        self.excess = self.working / self.cubes / self.evenness
        """The busiest one's work against the mean of those that have any."""
        self.tiles = run.launch_wide(sum(n for op, n in run.executed if starts_a_result(op)))
        """How many result tiles the busiest Cube computes."""
        self._marks = [(mmad.where, f"{len(run.spans[mmad.pipe]):,} Mmads on a core")]

    def idle_cores(self, fix: str, saved: float, estimate: Estimate) -> Advice | None:
        summary = f"only {self.working} of the {self.cubes} Cube cores multiply anything"
        if self.excess > self.cubes / self.working:
            summary = f"one of {self.working} Cubes has {self.excess:.1f} times the mean work"
        launch = self.run.seen_from(self.run.block)  # more blocks relieve the vector half too
        if not launch.worth(saved):
            return None
        return launch.advice("idle-cores", summary, fix, self._marks, saved, estimate)

    def base_blocks(
        self, fix: str, saved: float, estimate: Estimate, loads: Iterable[GmCopy] = ()
    ) -> Advice | None:
        run, (m, n, k, *_) = self.run, self.work
        busy = duration(run.spans[self.mmad.pipe]) / run.core.cycles
        summary = f"with blocks of {m} x {n} x {k} (m, n, k), the Cube is busy for {busy:.0%}"
        marks = self._marks + [
            (each.op.where, f"{size_text(each.gm.nbytes)} a copy") for each in loads
        ]
        if not run.worth(saved):
            return None
        return run.advice("base-blocks", f"{summary} of the time", fix, marks, saved, estimate)


def _bounds(use: _Use, explained: float) -> Iterator[Advice | None]:
    """Advice with upper bounds, for work that is not recognised as one matrix product."""
    run = use.run
    if use.evenness < _EVEN and use.tiles > 1:
        fix = f"share the results equally among {use.cubes} blocks, in smaller parts if need be"
        left = max(run.set_up + (run.end - run.set_up) * use.evenness, run.shared_floor)
        yield use.idle_cores(fix, run.end - left, "bound")
    unfed = _unfed(run, use.mmad)
    if use.work.m * use.work.n <= _SMALL and use.tiles >= 4 and unfed > 2 * explained:
        fix = "multiply larger blocks, towards 128 x 256 (baseM and baseN in a Matmul tiling)"
        yield use.base_blocks(fix, unfed, "bound")


def _other_tilings(
    use: _Use, product: Product, vector: Evidence | None, explained: float
) -> Iterator[Advice | None]:
    """The best tiling for the cores that work now, and the best for the whole chip."""
    run, pipeline = use.run, Pipeline(use.run, product)
    # Vector cores that only wait for the result still have to hear of it afterwards.
    tail = run.end - max(run.timeline.cores[peer].end for peer in run.peers)
    # A block that waits for its turn on a core finds the code there, and so starts sooner.
    first = run if run.core.follows < 0 else run.seen_from(run.peers[0])
    now = run.end - (0 if vector else tail) - first.lead_in + pipeline.launch(run.cores)
    estimate: Estimate = "bound" if vector else "prediction"
    here = _best(pipeline, use.working, now)
    wider = _best(pipeline, use.cubes, now) if use.working < _EVEN * use.cubes else None
    if wider and wider.cores <= use.working:
        wider = None
    if wider and here and pipeline.cycles(here) < _BETTER * pipeline.cycles(wider):
        wider = None

    if here and _beats_the_present(pipeline, product, use.work, here, use.working):
        saved = now - pipeline.cycles(here)
        if vector:
            if here.m * here.n >= use.work.m * use.work.n:  # their last tile takes no less time
                saved -= tail
            saved = min(saved, run.end - run.launch_wide(own_time(vector)))
        if saved > 2 * explained:
            yield use.base_blocks(_recipe(run, product, here), saved, estimate, product.loads)
    elif here and not wider and use.excess * _EVEN > 1 and use.tiles > pipeline.turns(here):
        wider = here  # the blocks are good, but they are dealt out unevenly
    if wider:
        yield use.idle_cores(_recipe(run, product, wider), now - pipeline.cycles(wider), estimate)


def _unfed(run: Evidence, mmad: Op) -> float:
    """The cycles that could be saved if the Cube did nothing but multiply."""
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
    """Whether the gain comes from the new blocks, and not only from the model's double buffers."""
    m, n, k = (round_up(each, SIDE) for each in (work.m, work.n, work.k))
    sides = zip(product.loads, (work.m, work.n), strict=True)
    depth = min(8 * copy.gm.nbytes // work.bits // side for copy, side in sides)
    present = pipeline.fitted(m, n, k, min(max(round_up(depth, k), k), best.chunk), cores)
    if not present or pipeline.estimate(present) > 1.5 * pipeline.estimate(best):
        return True
    return pipeline.cycles(present) > _BETTER * pipeline.cycles(best)


def _recipe(run: Evidence, product: Product, tiling: Tiling) -> str:
    m, n, k, chunk, c_buffers, cores = tiling
    l1, steps = run.chip.arch.memory_name(product.loads[0].local.space), chunk // k
    buffers = "two buffers in every memory" + (" but L0C" if c_buffers == 1 else "")
    launch = f"launch {cores} blocks with equal shares, and " if cores != len(run.peers) else ""
    if cores == len(run.peers) > 1:
        launch = "give the cores equal shares, and "
    return (
        f"{launch}multiply blocks of {m} x {n} x {k}, with {buffers}, "
        f"and load {l1} one copy ahead with {chunk} of k in each. "
        f"In a Matmul tiling: baseM={m}, baseN={n}, baseK={k}, "
        f"stepKa=stepKb={steps}, depthA1=depthB1={2 * steps} and dbL0C={c_buffers}, "
        f"with the MDL schedule{' and the unit flag still on' if has_unit_flag(run) else ''}"
    )
