"""`bank-conflict`: vector operands meet in a memory's banks, and another layout would part them."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence, duration
from aicore_sim.analysis.remedies.layout import BankLayout, Move, Pattern, rearranged, walks
from aicore_sim.analysis.remedies.prediction import is_long, saved_by
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.base.phrases import listed
from aicore_sim.program.op import Kind, Location, Op, VectorWork
from aicore_sim.program.stream import Program
from aicore_sim.report.advice import Advice

_MOST_PATTERNS = 16
"""The search tries its moves on this many of the heaviest instructions."""


def bank_conflict(run: Evidence) -> Advice | None:
    losses = {pipe: int(spans["conflict"].sum()) for pipe, spans in run.spans.items()}
    pipe = max(losses, key=losses.__getitem__)
    lost = losses[pipe]
    if not _may_gain(run, lost):
        return None
    ops = [(op, count) for op, count in run.every(Kind.VECTOR) if op.pipe == pipe]
    spaces = (access.space for op, _ in ops for access in op.reads + op.writes)
    memory = next(map(run.chip.arch.memories.get, spaces), None)
    if not (memory and memory.banks):
        return None
    layout, patterns = BankLayout(run, memory.space, memory.banks), _patterns(ops)
    moves = layout.search(_heaviest(layout, patterns))
    if not moves:
        return None

    lines: Counter[Location] = Counter()
    names, left = [], 0.0
    for where, work, count in patterns:
        if conflict := layout.conflict(work):
            lines[where] += round(conflict * count)
            buffers = (layout.buffer_at(walk.address) for walk in walks(work))
            names += [buffer.name for buffer in buffers if buffer]
        left += layout.conflict(rearranged(work, moves)) * count
    if not run.worth(run.launch_wide(lost - left), "prediction"):
        return None
    fix = "; ".join(move.text for move in moves)
    if left > 0.01 * lost:
        fix += f", which removes {1 - left / lost:.0%} of them"
    return run.advice(
        "bank-conflict",
        f"{lost / duration(run.spans[pipe]):.0%} of {run.pipes[pipe].name}'s time goes on "
        f"bank conflicts in {listed(names or [memory.name])}",
        fix,
        [
            *((where, f"loses {cycles:,} cycles") for where, cycles in lines.most_common(2)),
            *((move.where, "laid out here") for move in moves if move.where not in lines),
        ],
        saved_by(run, lambda program, chip: (_changed(program, moves), chip), _lost_by_a_core),
        "prediction",
    )


def _may_gain(run: Evidence, lost: int) -> bool:
    """Quick tests that spare most runs the search. The cheapest comes first."""
    return (
        run.worth(run.launch_wide(lost), "prediction")
        and run.worth(run.room(*map(run.floor, run.pipes)), "prediction")
        # For a long run, the prediction itself is quicker than finding the critical path.
        and (is_long(run) or run.worth(run.critical["conflict"].sum(), "prediction"))
    )


def _lost_by_a_core(run: Evidence) -> float:
    return sum(int(block.spans["conflict"].sum()) for block in run.timeline.cores) / run.cores


def _patterns(ops: list[tuple[Op, int]]) -> list[Pattern]:
    """Ops that differ only in what the banks do not see, such as a mask, are one pattern."""
    counts: Counter[tuple[Location, VectorWork]] = Counter()
    for op, count in ops:
        if isinstance(op.work, VectorWork) and op.work.repeats > 0:
            counts[op.where, op.work] += count
    return [Pattern(where, work, count) for (where, work), count in counts.items()]


def _heaviest(layout: BankLayout, patterns: list[Pattern]) -> list[Pattern]:
    """The patterns to search on. Those that differ by whole rounds of the banks count as one."""
    alike: dict[object, list[Pattern]] = defaultdict(list)
    for each in patterns:
        short = layout.folded(each.work)
        alike[each.where, each.work.repeats, short.sources, short.destination].append(each)
    sample = []
    for same in alike.values():
        ends = same[:1] if len(same) == 1 else [same[0], same[-1]]  # a queue's two buffers
        total = sum(each.runs for each in same)
        sample += [each._replace(runs=total // len(ends)) for each in ends]
    return sorted(sample, key=lambda each: -each.work.repeats * each.runs)[:_MOST_PATTERNS]


def _changed(program: Program, moves: list[Move]) -> Program:
    """The program after the moves, with its vector operands shifted and any new InitBuffer
    added."""
    ops = [
        op._replace(work=rearranged(op.work, moves)) if isinstance(op.work, VectorWork) else op
        for op in program.ops
    ]
    ops += [Op(Kind.BOOKKEEPING, SCALAR, "InitBuffer", m.where) for m in moves if m.new_buffer]
    added = np.arange(len(program.ops), len(ops), dtype=np.int32)
    return replace(program, ops=ops, streams=[stream.behind(added) for stream in program.streams])
