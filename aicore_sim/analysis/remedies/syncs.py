"""`needless-sync`: barriers and flags that order nothing, or hold up more pipes than they need to.

The race check is the judge: a line may go if the program has no new finding without it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from aicore_sim.analysis.remedies.evidence import Evidence
from aicore_sim.analysis.remedies.prediction import saved_by
from aicore_sim.analysis.remedies.rewriting import (
    SPARE_FLAG_ID,
    handshake,
    ops_of,
    paired,
    substituted,
)
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.checks import check_program
from aicore_sim.program.op import Flag, Kind, Location, Op
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Journal

_SAMPLE = 1500
"""Each line is tried on this many instructions. What passes is then checked on the whole launch."""
_MOST_TRIED = 8

_WORK = (Kind.COPY, Kind.VECTOR, Kind.SCALAR_ACCESS)
_CALLS = (*_WORK, Kind.BOOKKEEPING, Kind.SIGNAL, Kind.AWAIT)
"""A barrier or a flag on the same line as one of these is a part of that call."""

Line = tuple[Location, int, int]
"""A barrier's or a flag's place in the source, with the pipes that it is from and to."""


class Edit(NamedTuple):
    """Lines to remove together, and the Ops that take their place."""

    lines: frozenset[Line]
    """A barrier, or sets and waits that pair with each other."""
    instead: tuple[Op, ...] = ()


def needless_sync(run: Evidence) -> Advice | None:
    costs = _costs(run)
    if not run.may_save(costs.total()):
        return None
    start = replace(run.stream.select(slice(_SAMPLE)), finished=False)
    sample = replace(run.program, streams=[start])
    ops, known = ops_of(sample, start), _findings(sample)
    edits: list[Edit] = []
    groups = sorted(_groups(run, ops, set(costs)), key=lambda each: -sum(costs[n] for n in each))
    for group in groups[:_MOST_TRIED]:
        for edit in _options(ops, group):
            if _findings(_with(sample, run, [*edits, edit])) <= known:
                edits.append(edit)
                break
    lines = {line for edit in edits for line in edit.lines}
    if not run.may_save(sum(costs[line] for line in lines)):
        return None
    saved = saved_by(
        run,
        lambda program, chip: (_with(program, run, edits), chip),
        lambda each: each.times(lambda op: _line(op) in lines),
    )
    if not run.worth(saved, "prediction"):
        return None
    found = _findings(_with(run.program, run, edits))
    if found and not found <= _findings(run.program):
        return None

    gone, narrowed = (any(bool(edit.instead) is wide for edit in edits) for wide in (False, True))
    faults = ["order nothing"] * gone + ["stop every pipe where one or two would do"] * narrowed
    changes = ["remove"] * gone + ["narrow"] * narrowed
    marks = [(line[0], _note(run, edit)) for edit in edits for line in sorted(edit.lines)]
    return run.advice(
        "needless-sync",
        f"barriers or flags {', or '.join(faults)}",
        f"{' or '.join(changes)} them as marked: this run then has no race, but try other shapes",
        marks,
        saved,
        "prediction",
        most_marks=len(marks),
    )


def _line(op: Op) -> Line | None:
    """None unless it is a barrier or a flag that the kernel may have written itself."""
    if op.automatic or op.step or op.call not in ("PipeBarrier", "SetFlag", "WaitFlag"):
        return None
    if op.flag:
        return op.where, op.flag.source, op.flag.target
    return (op.where, op.pipe, op.pipe) if op.kind is Kind.BARRIER else None


def _costs(run: Evidence) -> Counter[Line]:
    """For each line that the kernel itself has written, the most that it can cost the core."""
    kind = run.chip.arch.kinds[run.core.kind]
    ops = [op for op, _ in run.executed]
    in_calls = {op.where for op in ops if op.kind in _CALLS}
    in_calls |= {op.where for op in ops if op.flag and op.flag.id == kind.compiler_event_id}
    # The check does not see what Scalar reads from V's registers, nor when an atomic mode ends.
    reads_registers = any(op.flag and op.where in in_calls and _line(op) for op in ops)
    is_atomic = any(op.atomic for op in ops)
    # A flag that doubles the compiler's is still needed by a build without automatic flags.
    doubled = {(op.flag.source, op.flag.target) for op in ops if op.flag and op.automatic}
    costs: Counter[Line] = Counter()
    for op, count in run.executed:
        if not (line := _line(op)) or op.where in in_calls:
            continue
        _, source, target = line
        if reads_registers and target == SCALAR and source in run.local_pipes:
            continue
        if (source, target) in doubled:
            continue
        if not is_atomic or source in run.local_pipes:
            drain = run.chip.vector.add.start if op.kind is Kind.BARRIER else 0
            costs[line] += round(count * (run.chip.scalar.dispatch_cycles + drain))
    stalls = run.stalls_by_line(Stall.FLAG, Stall.BARRIER) if costs else Counter()
    for line in costs:
        costs[line] += stalls[line[0]]
    return costs


def _groups(run: Evidence, ops: list[Op], lines: set[Line]) -> list[frozenset[Line]]:
    """The lines that have to go together, of those that the sample reaches."""
    groups = {line: frozenset([line]) for op in ops if (line := _line(op))}
    pairs = {(_line(ops[wait]), _line(ops[its_set])) for wait, its_set in paired(ops).items()}
    # A wait after the loop collects the last sets, and the sample may end before it.
    by_flag: dict[Flag, Line] = {}
    late = [op for op, _ in run.executed if op.flag and _line(op) not in groups]
    for op in ops:
        if op.flag and op.kind is Kind.SET_FLAG and (line := _line(op)):
            by_flag[op.flag] = line
    pairs |= {(_line(op), by_flag.get(op.flag)) for op in late if op.flag}
    for first, second in pairs:
        if first and second:
            group = groups.get(first, frozenset([first])) | groups[second]
            groups |= dict.fromkeys(group, group)
    # A vector call with no destination leaves its result in a register.
    blind = {
        _line(after)
        for before, after in pairwise(ops)
        if before.kind is Kind.VECTOR and not before.writes
    }
    return [group for group in dict.fromkeys(groups.values()) if group <= lines - blind]


def _options(ops: list[Op], group: frozenset[Line]) -> Iterator[Edit]:
    """The edits to try: remove the lines, or narrow a PIPE_ALL to the pipes on either side of
    it."""
    yield Edit(group)
    where, source, target = line = min(group)
    if source == target == SCALAR:
        position = next(n for n, op in enumerate(ops) if _line(op) == line)
        before, after = (
            next((op.pipe for op in side if op.kind in _WORK), SCALAR)
            for side in (reversed(ops[:position]), ops[position:])
        )
        if before != after:
            yield Edit(group, handshake(Flag(before, after, SPARE_FLAG_ID), where))
        elif before != SCALAR:
            yield Edit(group, (Op(Kind.BARRIER, before, "PipeBarrier", where),))


def _with(program: Program, run: Evidence, edits: Sequence[Edit]) -> Program:
    instead: dict[Line | None, Sequence[Op]]
    instead = {line: edit.instead for edit in edits for line in edit.lines}
    return substituted(program, run.core.kind, lambda op: instead.get(_line(op), [op]))


def _findings(program: Program) -> set[tuple[str, str, frozenset[Location]]]:
    journal = Journal()
    check_program(program, journal)
    return {
        (each.rule, each.severity, frozenset(Location(m.file, m.line) for m in each.locations))
        for each in journal.findings
    }


def _note(run: Evidence, edit: Edit) -> str:
    if not edit.instead:
        return "orders nothing"
    op = edit.instead[0]
    if op.flag:
        return f"the flag {run.chip.arch.event(op.flag.source, op.flag.target)} would do"
    return f"PIPE_{run.pipes[op.pipe].name} would do"
