"""The race check against the happens-before graph, with every pair of accesses compared by byte."""

import random
from itertools import count, product
from pathlib import Path

import pytest

from aicore_sim.arch.architecture import SCALAR, load_architecture
from aicore_sim.checks import cells, check_program
from aicore_sim.program.access import Access
from aicore_sim.program.op import Flag, Kind, Location, Op
from aicore_sim.program.stream import Instruction, Region, assemble
from aicore_sim.report.finding import Journal

ARCHS = {
    "2201": load_architecture(),
    "two_memories": load_architecture("two_memories.toml", Path(__file__).parents[1] / "arch"),
}
REGIONS = [Region("x", 0, 4096, 1), Region("y", 4096, 4096, 1)]
NOWHERE = Location("kernel", 0)


def random_access(rng, space, room):
    base, length = rng.randrange(room), rng.randint(1, rng.choice([3, 12, 40]))
    match rng.randrange(4):
        case 0:  # ragged rows from one place
            return Access(space, base - base % 32, length)
        case 1:
            return Access(space, base, length)
        case 2:
            return Access(space, base, length // 8 + 1, rng.randrange(12), rng.randint(2, 5))
    runs = tuple((offset, 1) for offset in rng.sample(range(8), 3))
    return Access(space, base, 8, rng.choice([0, 8, 16]), rng.randint(1, 3), runs)


def random_work(rng, arch, line, room):
    where = Location("kernel", line)
    if rng.random() < 0.2:
        access = (random_access(rng, rng.choice([-1, 0]), room),)
        ends = (access, ()) if rng.random() < 0.5 else ((), access)
        return Op(Kind.SCALAR_ACCESS, SCALAR, "Value", where, *ends)
    ends, route = rng.choice(list(arch.kinds["AIV"].routes.items()))
    read, write = (random_access(rng, e if e < 0 else rng.randrange(2), room) for e in ends)
    atomic = write.in_gm and rng.random() < 0.3
    return Op(Kind.COPY, route.pipe, "DataCopy", where, (read,), (write,), atomic=atomic)


def random_launch(rng, arch):
    """The program, and its instructions with their cores in an order in which they could run."""
    cores, room = rng.randint(1, 4), rng.choice([30, 200, 1000])
    pipes = range(len(arch.pipes))
    work = [random_work(rng, arch, line, room) for line in range(1, rng.randint(3, 8))]
    steps, groups, tokens, care = [], [], count(), rng.choice([0.5, 0.9, 1])

    def emit(core, kind, pipe, operand=0, flag=None):
        steps.append((core, Instruction(Op(kind, pipe, "", NOWHERE, flag=flag), operand)))

    def meet(senders, receivers):
        groups.append(tuple(next(tokens) for _ in senders))
        for core, token in zip(senders, groups[-1], strict=True):
            if rng.random() < care:
                emit(core, Kind.BARRIER, SCALAR)
            emit(core, Kind.SIGNAL, rng.choice([SCALAR, rng.choice(pipes)]), token)
        for core in receivers:
            emit(core, Kind.AWAIT, SCALAR, len(groups) - 1)

    for _ in range(rng.randint(2, 14)):
        op = rng.choice(work)
        for core in rng.choice([range(cores), [rng.randrange(cores)]]):
            steps.append((core, Instruction(op, rng.choice([0, 0, 5, 64 * core]))))
            if rng.random() < care / 2:
                emit(core, Kind.BARRIER, rng.choice([SCALAR, op.pipe]))
            for target in pipes:
                if target != op.pipe and rng.random() < care / 2:
                    emit(core, Kind.SET_FLAG, op.pipe, flag=Flag(op.pipe, target, 0))
                    emit(core, Kind.WAIT_FLAG, target, flag=Flag(op.pipe, target, 0))
        if cores > 1 and rng.random() < 0.4:
            some = [rng.sample(range(cores), rng.randint(1, 2)) for _ in range(2)]
            meet(*rng.choice([some, [range(cores)] * 2]))
    blocks = [[step for owner, step in steps if owner == core] for core in range(cores)]
    return assemble(arch, blocks, REGIONS, groups), steps


def complete_before(program, steps):
    """For each instruction, the set of those that must have ended before it starts."""
    before, passed_on = [], {}
    for i, (core, (op, operand, _)) in enumerate(steps):
        mine = [(j, step.op.pipe) for j, (owner, step) in enumerate(steps[:i]) if owner == core]
        done = set().union(*(before[j] for j, pipe in mine if pipe in (op.pipe, SCALAR)))
        own_pipe = {j for j, pipe in mine if pipe == op.pipe}
        if op.kind is Kind.BARRIER and op.pipe == SCALAR:
            done |= {j for j, _ in mine}
        elif op.kind is Kind.BARRIER:
            done |= own_pipe
        elif op.kind is Kind.SET_FLAG:
            passed_on[core, op.flag] = done | own_pipe
        elif op.kind is Kind.WAIT_FLAG:
            done |= passed_on[core, op.flag]
        elif op.kind is Kind.SIGNAL:
            passed_on[operand] = done | own_pipe
        elif op.kind is Kind.AWAIT:
            done = done.union(*(passed_on[token] for token in program.groups[operand]))
        before.append(done)
    return before


def bytes_of(core, accesses):
    return {
        (None if access.in_gm else core, access.space, access.base + row * access.stride + byte)
        for access in accesses
        for row in range(access.count)
        for offset, length in access.runs or [(0, access.length)]
        for byte in range(offset, offset + length)
    }


def races(program, steps):
    """The pairs of lines that race: with their core if on one core, and then those on two."""
    before, within, between = complete_before(program, steps), set(), set()
    work = [
        (i, core, step.op, bytes_of(core, step.reads), bytes_of(core, step.writes))
        for i, (core, step) in enumerate(steps)
        if step.op.where != NOWHERE
    ]
    for (i, core, op, reads, writes), (j, other, later, its_reads, its_writes) in product(
        work, work
    ):
        both_write = writes & its_writes and not (op.atomic and later.atomic)
        if i >= j or i in before[j] or not (both_write or writes & its_reads or reads & its_writes):
            continue
        if core != other:
            between.add(frozenset([op.where.line, later.where.line]))
        elif op.pipe != SCALAR or (writes and later.pipe != SCALAR):
            within.add((core, op.where.line, later.where.line))
    return within, between


@pytest.mark.parametrize(("arch", "batch"), list(product(ARCHS, [4, 1 << 18])))
def test_the_check_agrees_with_the_graph(arch, batch, monkeypatch):
    monkeypatch.setattr(cells, "_BATCH_ROWS", batch)
    rng, verdicts = random.Random(f"{arch} {batch}"), []
    for _ in range(150):
        program, steps = random_launch(rng, ARCHS[arch])
        within, between = races(program, steps)
        check_program(program, journal := Journal())
        errors = [each for each in journal.faults if each.severity == "error"]
        local = [each for each in journal.findings if each.rule == "race"]
        across = {frozenset(at.line for at in each.lines) for each in errors if each.rule != "race"}

        # After a race the check assumes its fix, so it may name fewer lines, but no fewer cores.
        assert {core for each in local for core in each.cores} == {core for core, *_ in within}
        lines = {(first, second) for _, first, second in within}
        assert {tuple(mark.line for mark in each.locations) for each in local} <= lines
        assert across <= between if within else across == between
        verdicts.append((bool(within), bool(between)))
    assert all(verdicts.count(each) >= 4 for each in product([False, True], repeat=2))
