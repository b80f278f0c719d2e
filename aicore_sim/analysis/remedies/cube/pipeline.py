"""How long a matrix product takes with a given tiling, in a plain pipeline with double buffers.

`model_kernel` writes the pipeline out as a Program, which is timed. A formula ranks the tilings
beforehand, and carries the time of a small product over to a large one.
"""

from itertools import product as combinations

from aicore_sim.analysis.remedies.cube.model_kernel import (
    QUEUE_FLAGS,
    RESULT_BYTES,
    A,
    B,
    ModelKernel,
    Tiling,
    count_tiles,
)
from aicore_sim.analysis.remedies.cube.product import SIDE, Product
from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.prediction import timed
from aicore_sim.arch.language import BLOCK, ceil_div, round_up
from aicore_sim.program.op import (
    Op,
)
from aicore_sim.timing.decode import scalar_cycles
from aicore_sim.timing.memory.gm import Port, Request
from aicore_sim.timing.units import cost_of

_SIDES = (16, 32, 64, 128, 256)
_STEP_INSTRUCTIONS = 11
"""Two loads of L0, an Mmad, and four flags with their waits."""
_QUICK = 5000
"""A model may have this many instructions, however short the launch is."""


class Pipeline:
    def __init__(self, run: Evidence, product: Product) -> None:
        self._run, self._product, self._chip = run, product, run.chip
        self._kind = run.chip.arch.kinds[run.core.kind]
        self._kernel = ModelKernel(run, product)
        self._times: dict[Tiling, float] = {}

    def tilings(self, cores: int) -> list[Tiling]:
        """The tilings that fit the memories on at most `cores` cores, the most promising first."""
        whole = self._product
        sides = ({min(side, round_up(n, SIDE)) for side in _SIDES} for n in (whole.m, whole.n))
        found = []
        for m, n in combinations(*map(sorted, sides)):
            k = 8 * BLOCK // whole.a.bits if whole.a.bits < 16 else SIDE
            # A longer row than this moves no faster, and only makes the first copy longer.
            row = 8 * self._chip.arch.gm.row_bytes // whole.a.bits
            longest = min(row, round_up(whole.k, k))
            while 2 * k <= longest and self.fitted(m, n, 2 * k, 2 * k, cores):
                k *= 2
            chunk = k
            while chunk < longest and self.fitted(m, n, k, 2 * chunk, cores):
                chunk *= 2
            if tiling := self.fitted(m, n, k, chunk, cores):
                found.append(tiling)
        return sorted(found, key=self.estimate)

    def fitted(self, m: int, n: int, k: int, chunk: int, cores: int) -> Tiling | None:
        """This tiling on as few of `cores` as take no more turns. None if it does not fit."""
        room, both = self._chip.capacity, 2 * self._product.a.bits / 8
        c_buffers = min(room(self._kernel.l0c) // (m * n * RESULT_BYTES), 2)
        needs = zip(
            (*self._kernel.l0, self._kernel.l1), (m * k, n * k, (m + n) * chunk), strict=True
        )
        if not c_buffers or any(both * count > room(space) for space, count in needs):
            return None
        tiling = Tiling(m, n, k, chunk, c_buffers, cores)
        tiles = count_tiles(self._product, tiling)
        return tiling._replace(cores=ceil_div(tiles, ceil_div(tiles, cores)))

    def turns(self, tiling: Tiling) -> int:
        """The most tiles of the result that one core takes."""
        return ceil_div(count_tiles(self._product, tiling), tiling.cores)

    def cycles(self, tiling: Tiling) -> float:
        """The timed cycles from the first copy to the end, plus those of launching the cores."""
        if tiling not in self._times:
            small = self._shrunk(tiling)
            turns = min(self.turns(tiling), 2)  # a second shows what passes between two tiles
            part = tiling._replace(
                cores=min(tiling.cores, ceil_div(count_tiles(small, tiling), turns))
            )
            model = timed(self._kernel.program(small, part), self._chip, self._run.l2)
            scale = self._working(self._product, tiling) / self._working(small, part)
            self._times[tiling] = (model.end - model.lead_in) * scale + self.launch(tiling.cores)
        return self._times[tiling]

    def estimate(self, tiling: Tiling) -> float:
        """The same as `cycles`, but from the formula alone."""
        return self._working(self._product, tiling) + self.launch(tiling.cores)

    def launch(self, cores: int) -> float:
        return cores * self._chip.launch.per_core_us * self._chip.clock_mhz

    def _working(self, whole: Product, tiling: Tiling) -> float:
        """The busiest pipe's time, with the first load and the last store, which nothing hides."""
        chip, tiles = self._chip, count_tiles(whole, tiling)
        m, n = whole.m / ceil_div(whole.m, tiling.m), whole.n / ceil_div(whole.n, tiling.n)
        m, n, chunk, k = round(m), round(n), min(tiling.chunk, whole.k), min(tiling.k, whole.k)
        turns, chunks, steps = ceil_div(tiles, tiling.cores), whole.k / chunk, whole.k / k
        loads = self._kernel.load(A, 0, 0, m, chunk), self._kernel.load(B, 0, 0, chunk, n)
        hit, miss = (sum(self._held(each.op, missed) for each in loads) for missed in (0, 1))
        distinct = whole.batch * (whole.m + whole.n) * whole.k * whole.a.bits / 8
        loaded = tiles * (m + n) * whole.k * whole.a.bits / 8
        fetched = distinct if self._run.l2 != "warm" else max(distinct - chip.l2_bytes, 0)
        load = hit + (miss - hit) * fetched / loaded
        split = self._held(self._kernel.split(A, m * k)) + self._held(self._kernel.split(B, k * n))
        multiply = self._held(self._kernel.mmad(m, n, k))
        # Two buffers hide the delays of one step behind the work of the next, and no further.
        delays = chip.cube.mmad_latency_cycles + 2 * chip.pipes.flag_cycles
        issue = self._scalar_cycles(chunks, steps)
        step = max(split, multiply, (split + multiply + delays) / 2)
        store = self._held(self._kernel.store(0, 0, m, n).op)
        compute = steps * step + store if tiling.c_buffers == 1 else max(steps * step, store)
        latency = chip.memory.l2_latency_ns * chip.clock_mhz / 1000
        per_ns, memory = chip.clock_mhz / 1000, chip.memory
        body = max(
            turns * issue,
            turns * compute - (store if tiling.c_buffers == 1 else 0),
            (turns * chunks - 1) * max(load, (load + latency + chunk / k * step) / 2)
            + chunk / k * step,
            loaded * per_ns / (chip.l2_gb_per_s * memory.l2_efficiency),
            fetched * per_ns / (chip.hbm_gb_per_s * memory.hbm_efficiency),
        )
        return (miss if fetched else hit) + latency + body + store

    def _scalar_cycles(self, chunks: float, steps: float) -> float:
        """Scalar's cycles for one tile of the result."""
        style, scalar = self._kernel.style, self._chip.scalar
        call = scalar.queue_call_cycles if style.has_queues else scalar.dispatch_cycles
        calls = len(QUEUE_FLAGS) * (len(style.flags) * (steps + chunks) + 1)
        routines = (style.each_tile, 1), (style.each_step, steps), (style.each_load, 2 * chunks)
        thinking = sum(
            n * scalar_cycles(each.op, self._chip) for own, n in routines for each in own
        )
        return thinking + calls * call + (3 * steps + 2 * chunks + 1) * scalar.dispatch_cycles

    def _held(self, op: Op, missed: int = 0) -> float:
        """The cycles for which an instruction holds its pipe, with the chip to itself."""
        cost = cost_of(op, self._chip, self._kind)
        cycles = float(cost.cycles)  # type: ignore[attr-defined]
        if isinstance(way := getattr(cost, "way", None), Request):
            _, _, length, stride, count, _ = way.access
            port = Port(self._chip, way.port)
            demand = port.demand(way.write, 0, length, stride, count, (1, missed, 0), 0)
            return max(cycles, demand.cycles)
        return cycles

    def _shrunk(self, tiling: Tiling) -> Product:
        """A smaller product that is quick to time. It loses turns first, then depth, then cores."""
        small, most = self._product, max(_QUICK, len(self._run.program) // 30)
        while count_tiles(small, tiling) * ceil_div(small.k, tiling.k) * _STEP_INSTRUCTIONS > most:
            down, across = ceil_div(small.m, tiling.m), ceil_div(small.n, tiling.n)
            tiles = count_tiles(small, tiling)
            if tiles == 1 or (tiles <= 2 * tiling.cores and small.k > 4 * tiling.chunk):
                small = small._replace(k=small.k // 2)
            elif small.batch > 1:
                small = small._replace(batch=small.batch // 2)
            elif down > across:
                small = small._replace(m=down // 2 * tiling.m)
            else:
                small = small._replace(n=across // 2 * tiling.n)
        return small
