"""`double-buffer` and `late-prefetch` on a Cube core: its pipes take turns, and could overlap."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise

from aicore_sim.analysis.remedies.evidence import Evidence, size_text
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import primed
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.base.phrases import listed
from aicore_sim.program.op import Flag, Kind, Op, Routine
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice

_SAMPLE = 20_000
"""How many instructions at the start of a stream are read to see how it uses its buffers."""
_ENDLESS = 2**20
"""An instruction queue that never fills."""

_TILING_FIELDS = {
    "L1": "depthA1 of twice stepM x stepKa, and depthB1 likewise",
    "L0A": "dbL0A=2",
    "L0B": "dbL0B=2",
    "L0C": "dbL0C=2",
}
_AHEAD = "start each tile's loads from GM before the Mmads of the tile before it"


@dataclass
class _Operand:
    """What one pipe writes to one memory from one source. A round lasts from one flag to or
    from the memory's readers until the next."""

    op: Op
    rounds: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The first and last address that each round fills."""
    flags: set[Flag] = field(default_factory=set)
    """The flags that the pipe waits for before it writes."""

    @property
    def space(self) -> int:
        return self.op.writes[0].space

    @property
    def nbytes(self) -> int:
        return max(end - start for start, end in self.rounds.values())

    @property
    def has_one_buffer(self) -> bool:
        pairs = list(pairwise(self.rounds.values()))
        return 2 * sum(a[0] < b[1] and b[0] < a[1] for a, b in pairs) > len(pairs)


def single_buffers(run: Evidence) -> Advice | None:
    if not run.worth(cube_idle(run), "prediction"):
        return None
    single = [each for each in _operands(run) if each.has_one_buffer and each.flags]
    extra: Counter[int] = Counter()
    for each in single:
        extra[each.space] += each.nbytes
    # Where a second buffer does not fit, it takes other blocks, which is other advice.
    single = [each for each in single if extra[each.space] <= run.spare_bytes(each.space)]
    if not single:
        return None
    flags = {flag for each in single for flag in each.flags}
    memories = {each.space: run.chip.arch.memory_name(each.space) for each in single}
    prefetches = can_prefetch(run) and any(each.op.gm for each in single)
    needs = listed(f"{size_text(extra[space])} more {name}" for space, name in memories.items())
    names = [_name(run, each) for each in single]
    fix = f"give {listed(names)} two buffers: {needs}, which fits"
    if prefetches:
        fix += f"; and {_AHEAD}"
    if fields := [_TILING_FIELDS[name] for name in memories.values() if name in _TILING_FIELDS]:
        fix += f". In a Matmul tiling: {'; '.join(fields)}"

    def change(program: Program, chip: Chip) -> tuple[Program, Chip]:
        program = primed(program, run.core.kind, flags)
        return program, _never_full(chip, run.core.kind) if prefetches else chip

    marks = [
        (each.op.where, f"fills {size_text(each.nbytes)} of {memories[each.space]}")
        for each in single
    ]
    return run.advice(
        "double-buffer",
        f"with one buffer for {listed(names)}, the Cube waits between tiles",
        fix,
        marks,
        saved_by(run, change, mmads),
        "prediction",
    )


def late_loads(run: Evidence) -> Advice | None:
    """Scalar stands at a full queue, while a load that it has yet to send could be under way."""
    late = max(run.waited(pipe, Stall.DISPATCH) for pipe in run.loaders) - run.lead_in
    late = min(late, run.waited(SCALAR, Stall.QUEUE_FULL))
    if not (can_prefetch(run) and run.worth(min(run.launch_wide(late), cube_idle(run)))):
        return None
    loads = [each for each in _operands(run) if each.op.gm and len(each.rounds) > 1]
    if not loads or any(each.has_one_buffer for each in loads):
        return None
    return run.advice(
        "late-prefetch",
        "loads from GM start late, since Scalar first has to send a tile's LoadData and Mmad calls",
        _AHEAD,
        ((each.op.where, f"fills {_name(run, each)}") for each in loads),
        saved_by(run, lambda program, chip: (program, _never_full(chip, run.core.kind)), mmads),
        "prediction",
    )


def can_prefetch(run: Evidence) -> bool:
    """False if the Matmul library sends the loads, since the kernel then cannot move them."""
    return Routine.MATMUL_LOAD not in run.routines


def cube_idle(run: Evidence) -> float:
    """The most that can be saved while the Cube has the same work."""
    return run.room(*(run.floor(n) for n, pipe in run.pipes.items() if pipe.unit == "matrix"))


def mmads(run: Evidence) -> float:
    """Counts a core's Mmads, which tells how much of its work a scale model has."""
    return sum(count for _, count in run.every(Kind.MATRIX))


def _operands(run: Evidence) -> list[_Operand]:
    operands: dict[tuple[int, int, int], _Operand] = {}
    consumers = _consumers(run)
    rounds: Counter[int] = Counter()
    awaited: dict[int, set[Flag]] = defaultdict(set)  # by pipe, before its latest writes
    has_written: set[int] = set()
    for op in map(run.program.ops.__getitem__, run.stream.ops[:_SAMPLE].tolist()):
        if op.flag and {op.flag.source, op.flag.target} & consumers[op.pipe]:
            rounds[op.pipe] += 1
            if op.kind is Kind.WAIT_FLAG:
                if op.pipe in has_written:
                    has_written.remove(op.pipe)
                    awaited[op.pipe] = set()
                awaited[op.pipe].add(op.flag)
        elif op.kind in (Kind.COPY, Kind.MATRIX) and op.reads and not op.writes[0].in_gm:
            has_written.add(op.pipe)
            target = op.writes[0]
            operand = operands.setdefault((op.pipe, op.reads[0].space, target.space), _Operand(op))
            start, end = operand.rounds.get(rounds[op.pipe], (target.base, target.end))
            operand.rounds[rounds[op.pipe]] = min(start, target.base), max(end, target.end)
            operand.flags |= awaited[op.pipe]
    return list(operands.values())


def _consumers(run: Evidence) -> dict[int, set[int]]:
    """For each pipe, the others that read a memory which it fills."""
    readers: dict[int, set[int]] = defaultdict(set)
    for op, _ in run.executed:
        for access in op.reads:
            readers[access.space].add(op.pipe)
    consumers: dict[int, set[int]] = defaultdict(set)
    for op, _ in run.executed:
        if op.writes and not op.writes[0].in_gm:
            consumers[op.pipe] |= readers[op.writes[0].space] - {op.pipe}
    return consumers


def _name(run: Evidence, operand: _Operand) -> str:
    """What to call an operand: its queue's name, or else its tensor and memory."""
    buffer = run.buffer_at(operand.space, operand.op.writes[0].base)
    if buffer and buffer.name in run.timeline.queues:
        return buffer.name
    memory = run.chip.arch.memory_name(operand.space)
    gm = operand.op.gm
    return f"{run.program.regions[gm.space].name} in {memory}" if gm else memory


def _never_full(chip: Chip, kind: str) -> Chip:
    """The chip with endless instruction queues, so that a load starts as soon as it has a
    buffer."""
    queues = {pipe.name: _ENDLESS for pipe in chip.arch.pipes}
    kinds = {**chip.arch.kinds, kind: replace(chip.arch.kinds[kind], queues=queues)}
    return replace(chip, arch=replace(chip.arch, kinds=kinds))
