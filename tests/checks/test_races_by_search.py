"""The race check against a search of every order that a small program's flags allow."""

import random

import numpy as np
import pytest
from harness import VECCALC, gm

import aicore_sim
from aicore_sim import asc

PIPES = ("MTE2", "V", "MTE3")
BLOCKS = 6


def random_program(rng):
    """Steps of (pipe, kind, detail). Every wait has a set before it, and none is set twice."""
    steps, raised = [], []

    def stretch(space):
        count, gap = rng.choice([(1, 0), (1, 0), (2, 0), (2, 1)])
        first = rng.randrange(BLOCKS - (count - 1) * (gap + 1))
        return space, first, count, gap

    for _ in range(rng.randint(2, 4)):
        pipe = rng.choice(PIPES)
        dst = stretch("gm" if pipe == "MTE3" else "ub")
        src = "gm" if pipe == "MTE2" else "ub", rng.randrange(BLOCKS - dst[2] + 1), dst[2], 0
        steps.append((pipe, "move", (dst, src)))
        for _ in range(rng.randint(0, 4)):
            flag = (*rng.sample([*PIPES, pipe, "S"], 2), rng.randrange(2))
            if rng.random() < 0.15:
                steps.append((rng.choice([*PIPES, "S"]), "barrier", None))
            elif raised and rng.random() < 0.6:
                flag = raised.pop(rng.randrange(len(raised)))
                steps.append((flag[1], "wait", flag))
            elif flag[0] != flag[1] and flag not in raised:
                raised.append(flag)
                steps.append((flag[0], "set", flag))
    return steps + [(flag[1], "wait", flag) for flag in raised]


def blocks(stretch):
    space, first, count, gap = stretch
    return {(space, first + row * (gap + 1)) for row in range(count)}


def conflict(first, second):
    (writes, reads), (other_writes, other_reads) = map(blocks, first), map(blocks, second)
    return bool(writes & (other_writes | other_reads) or reads & other_writes)


def can_race(steps):
    """Whether, in any reachable state, a move starts before a conflicting earlier one has ended."""
    moves = [i for i, step in enumerate(steps) if step[1] == "move"]

    def may_start(i, started, ended):
        pipe, kind, detail = steps[i]
        if any(j not in started for j in range(i) if steps[j][0] in (pipe, "S")):
            return False
        if kind == "barrier":
            return all(j in ended for j in range(i) if pipe in (steps[j][0], "S"))
        if kind == "wait":
            return max(j for j in range(i) if steps[j][1:] == ("set", detail)) in ended
        return True

    def may_end(i, ended):
        pipe, kind, _ = steps[i]
        return kind != "set" or all(j in ended for j in range(i) if steps[j][0] == pipe)

    def settle(started, ended):
        """Flags and barriers only ever enable more, so they go as soon as they can."""
        for i in range(len(steps)):
            if i not in moves and (i in started or may_start(i, started, ended)):
                started |= {i}
                if may_end(i, ended):
                    ended |= {i}
        return started, ended

    seen, todo = set(), [settle(frozenset(), frozenset())]
    while todo:
        started, ended = state = todo.pop()
        if state in seen:
            continue
        seen.add(state)
        for i in moves:
            if i in started:
                todo.append(settle(started, ended | {i}))
            elif may_start(i, started, ended):
                earlier = (j for j in moves if j < i and j not in ended)
                if any(conflict(steps[j][2], steps[i][2]) for j in earlier):
                    return True
                todo.append(settle(started | {i}, ended))
    return False


def as_kernel(steps):
    def kernel(x):
        tensors = {"gm": gm(x), "ub": asc.LocalTensor(asc.int32, VECCALC, 0, 8 * BLOCKS)}
        for pipe, kind, detail in steps:
            if kind == "move":
                (to, first, count, gap), (from_, start, _, _) = detail
                rows = asc.DataCopyParams(count, 1, 0, gap)
                asc.data_copy(tensors[to][8 * first :], tensors[from_][8 * start :], rows)
            elif kind == "barrier":
                asc.pipe_barrier(asc.PipeID["PIPE_ALL" if pipe == "S" else f"PIPE_{pipe}"])
            else:
                call = asc.set_flag if kind == "set" else asc.wait_flag
                call(asc.HardEvent[f"{detail[0]}_{detail[1]}"], detail[2])

    return kernel


@pytest.mark.parametrize("seed", range(4))
def test_the_check_agrees_with_the_search(seed):
    rng, verdicts = random.Random(seed), []
    for _ in range(150):
        steps = random_program(rng)
        x = np.zeros(8 * BLOCKS, np.int32)
        result = aicore_sim.simulate(as_kernel(steps), x, auto_sync=False, values=False)
        verdicts.append(can_race(steps))
        assert {finding.rule for finding in result.findings} == (
            {"race"} if verdicts[-1] else set()
        ), steps
    assert 20 < sum(verdicts) < 130
