"""`bank-conflict`: V's operands meet in the banks of UB, and another layout would part them."""

from collections import Counter, defaultdict
from dataclasses import replace

from aicore_sim.analysis.remedies.evidence import Evidence, duration, listed
from aicore_sim.analysis.remedies.layout import Move, folded, rearranged, search, walks
from aicore_sim.analysis.remedies.prediction import is_long, saved_by
from aicore_sim.program.instruction import Bookkeeping, Instruction, Pipe, Vector
from aicore_sim.program.legacy import Program
from aicore_sim.program.op import Location
from aicore_sim.report.advice import Advice
from aicore_sim.timing.banks import vector_cycles

_MOST_PATTERNS = 16
"""The search tries its moves on this many of the heaviest instructions."""


def bank_conflict(run: Evidence) -> Advice | None:
    spans = run.spans[Pipe.V]
    lost = int(spans["conflict"].sum())
    if not run.worth(run.launch_wide(lost), "prediction"):
        return None
    if not run.worth(run.room(*map(run.floor, Pipe)), "prediction"):
        return None
    if not is_long(run) and not run.worth(run.critical["conflict"].sum(), "prediction"):
        return None  # of a long run, the prediction itself is cheaper than the critical path
    patterns = _patterns(run)
    moves = search(run, _heaviest(patterns))
    if not moves:
        return None

    lines: Counter[Location] = Counter()
    names, left = [], 0.0
    for instruction, count in patterns:
        if conflict := vector_cycles(instruction, run.chip.vector)[1]:
            lines[instruction.where] += round(conflict * count)
            buffers = (run.buffer_at(walk.address) for walk in walks(instruction))
            names += [buffer.name for buffer in buffers if buffer]
        left += vector_cycles(rearranged(instruction, moves), run.chip.vector)[1] * count
    if not run.worth(run.launch_wide(lost - left), "prediction"):
        return None
    fix = "; ".join(move.text for move in moves)
    if left > 0.01 * lost:
        fix += f", which removes {1 - left / lost:.0%} of them"
    return run.advice(
        "bank-conflict",
        f"{lost / duration(spans):.0%} of V's time goes on bank conflicts in "
        + listed(names or ["UB"]),
        fix,
        [
            *((where, f"loses {cycles:,} cycles") for where, cycles in lines.most_common(2)),
            *((move.where, "laid out here") for move in moves if move.where not in lines),
        ],
        saved_by(run, lambda program, chip: (_changed(program, moves), chip), _lost_by_a_core),
        "prediction",
    )


def _lost_by_a_core(run: Evidence) -> float:
    return sum(int(block.spans["conflict"].sum()) for block in run.timeline.cores) / run.cores


def _patterns(run: Evidence) -> list[tuple[Vector, int]]:
    """The different instructions of each line, and how often each one runs."""
    alike: dict[object, list[Vector]] = defaultdict(list)
    for each in run.every(Vector):
        if each.repeats > 0:
            alike[each.where, each.cost, each.repeats, each.sources, each.destination].append(each)
    return [(same[0], len(same)) for same in alike.values()]


def _heaviest(patterns: list[tuple[Vector, int]]) -> list[tuple[Vector, int]]:
    """A sample. Rows that differ only by whole rounds of the banks count as one pattern."""
    alike: dict[object, list[tuple[Vector, int]]] = defaultdict(list)
    for each, count in patterns:
        short = folded(each)
        alike[each.where, each.repeats, short.sources, short.destination].append((each, count))
    sample = []
    for same in alike.values():
        ends = same[:1] if len(same) == 1 else [same[0], same[-1]]  # a queue's two buffers
        total = sum(count for _, count in same)
        sample += [(each, total // len(ends)) for each, _ in ends]
    return sorted(sample, key=lambda pair: -pair[0].repeats * pair[1])[:_MOST_PATTERNS]


def _changed(program: Program, moves: list[Move]) -> Program:
    """The program as it would be recorded after the moves, as far as V and Scalar can tell."""
    known: dict[object, Vector] = {}

    def change(each: Vector) -> Vector:
        key = each.where, each.cost, each.width, each.repeats, each.sources, each.destination
        if key not in known:
            known[key] = rearranged(each, moves)
        return known[key]

    added: list[Instruction] = [
        Bookkeeping(Pipe.S, "InitBuffer", move.where) for move in moves if move.new_buffer
    ]
    streams = [
        replace(
            stream,
            instructions=added
            + [change(each) if type(each) is Vector else each for each in stream.instructions],
        )
        for stream in program.streams
    ]
    return replace(program, streams=streams)
