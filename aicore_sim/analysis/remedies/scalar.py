"""`scalar-bound`: Scalar sets the pace, with arithmetic, loops over elements or too many calls."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from aicore_sim.analysis.remedies.evidence import Evidence, duration
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.base.phrases import listed
from aicore_sim.program.code import ALLOWANCE
from aicore_sim.program.op import Kind, Location, ScalarWork
from aicore_sim.program.timeline import Stall
from aicore_sim.report.advice import Advice
from aicore_sim.timing.decode import code_cycles, scalar_cycles

SCALAR_SHARE = 0.75
"""Scalar sets the pace when it is busy for this share of a block's time after the set-up."""


_ByCall = Counter[tuple[Location, str]]
"""A figure for each source line and call."""


class _Load(NamedTuple):
    """How Scalar spends a core's time."""

    work: float
    """Its busy cycles after the set-up."""
    available: float
    """All the core's cycles after the set-up."""
    summary: str


def scalar_bound(run: Evidence) -> Advice | None:
    busy = duration(run.spans[SCALAR])
    set_up = min(run.set_up, busy)
    summary = f"Scalar is busy for {busy / max(run.core.cycles, 1):.0%} of the time"
    load = _Load(busy - set_up, run.core.cycles - set_up, summary)
    if not run.worth(run.launch_wide(load.work)):
        return None
    code, (calls, cycles) = _code_by_line(run), _element_accesses(run)
    repeated = sum(cycles[line] for line, count in calls.items() if count > 1)
    if 2 * code.total() > load.work and code.total() > 4 * repeated:
        return _own_arithmetic(run, load, code)
    # A loop over elements has arithmetic of its own, which goes when the loop does.
    looping = cycles.total() + min(code.total(), 4 * cycles.total())
    if 2 * looping > load.work:
        return _element_loops(run, load, calls, cycles) if 4 * looping >= load.available else None
    return _many_calls(run, load)


def _own_arithmetic(run: Evidence, load: _Load, code: Counter[Location]) -> Advice | None:
    if 4 * code.total() < load.available:
        return None
    return run.advice(
        "scalar-bound",
        f"{load.summary}, mostly with the kernel's own arithmetic",
        "compute with vector calls, move what does not change out of the loop, "
        "and let the host work out the divisions",
        ((where, f"{each:,} cycles") for where, each in code.most_common()),
        min(run.room(run.bulk_floor - run.fetch), run.launch_wide(code.total())),
    )


def _element_loops(run: Evidence, load: _Load, calls: _ByCall, cycles: _ByCall) -> Advice | None:
    lines = [line for line, _ in cycles.most_common()]
    # Other calls have other code, so fetching it may take less time too.
    removable = load.work + run.fetch + run.waited(SCALAR, Stall.FLAG) + _loop_work(run)
    return run.advice(
        "scalar-bound",
        f"{load.summary}, mostly with {calls.total():,} calls of {listed(c for _, c in lines)}",
        "replace the loop over elements with vector calls, and reach GM with DataCopy",
        ((line[0], f"{calls[line]:,} calls") for line in lines),
        min(run.room(run.bulk_floor - run.fetch), run.launch_wide(removable)),
    )


def _many_calls(run: Evidence, load: _Load) -> Advice | None:
    if load.work < SCALAR_SHARE * load.available:
        return None
    issued: Counter[Location] = Counter()
    for op, count in (*run.every(Kind.COPY), *run.every(Kind.VECTOR)):
        issued[op.where] += count
    if max(issued.values(), default=0) < 2:
        return None
    return run.advice(
        "scalar-bound",
        f"{load.summary}, issuing {len(run.stream):,} instructions",
        "do more in each call, with a larger tile or with repeats in place of a loop",
        ((where, f"{count:,} calls") for where, count in issued.most_common()),
        run.room(run.bulk_floor),
    )


def _element_accesses(run: Evidence) -> tuple[_ByCall, _ByCall]:
    """How many elements each GetValue, SetValue or the like reaches, and its cycles. Reading the
    tiling data does not count, since no vector call could replace that."""
    calls: _ByCall = Counter()
    cycles: _ByCall = Counter()
    for op, count in run.executed:
        if isinstance(op.work, ScalarWork) and not op.polled and op.call != "GET_TILING_DATA":
            allowance = run.program.allowances(op) * code_cycles(ALLOWANCE, run.chip)
            calls[op.where, op.call] += count * op.work.accesses
            cycles[op.where, op.call] += round(count * (scalar_cycles(op, run.chip) + allowance))
    return calls, cycles


def _code_by_line(run: Evidence) -> Counter[Location]:
    """The cycles of the slowest block's own statements."""
    code = run.stream.code
    times = np.bincount(code["statement"], code["times"])
    cycles: Counter[Location] = Counter()
    for number in np.flatnonzero(times).tolist():
        where, operations = run.program.statements[number]
        cycles[where] += round(times[number] * code_cycles(operations, run.chip))
    return cycles


def _loop_work(run: Evidence) -> float:
    """The start-ups of the vector instructions, which also go when one call replaces a loop."""
    pipes = (pipe.number for pipe in run.pipes.values() if pipe.unit == "vector")
    return sum(duration(run.spans[pipe]) for pipe in pipes) - run.repeat_cycles
