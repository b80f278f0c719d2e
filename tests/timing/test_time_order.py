"""Simulated time alone decides who comes first, however SimPy orders the processes."""

import random
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simpy import Environment
from test_critical_path import instant
from test_timing_properties import cramped, instructions
from timing_programs import (
    MTE2,
    MTE3,
    REAL,
    ROUND,
    UB,
    S,
    V,
    add_stream,
    await_tokens,
    bookkeeping,
    load,
    program,
    run,
    set_flag,
    signal,
    spans,
    store,
    vector,
    wait_flag,
)

from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Kind
from aicore_sim.timing.launch import Replay
from aicore_sim.timing.memory.banks import LoadPort

# A repeat loses one cycle while 32 bytes a cycle are loaded into the banks that it reads.
CLASHING = replace(
    ROUND,
    pipes=replace(ROUND.pipes, vector_queue=64),
    vector=replace(ROUND.vector, copy_conflict_cycles=8),
)
READER = vector(reads=(Access(UB, 4096, 2560),))
SCATTER = vector(16, destination=Walk(0, 16, 1), reads=(Access(UB, 0, 4096),))


class Shuffled(Environment):
    """Runs simultaneous events in a random order."""

    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)

    def schedule(self, event, priority=1, delay=0):
        super().schedule(event, self.random.random(), delay)


class NoLookahead(LoadPort):
    """Makes the vector pipe wait for SimPy's clock before every instruction."""

    idle_until = lookahead = property(lambda self: -1, lambda self, value: None)


def outcome(streams, chip, env):
    timeline = Replay(env, program(*streams), chip, l2="cold").run()
    tables = ("spans", "stalls", "handoffs", "leases", "links", "calls")
    rows = [[getattr(core, name).tolist() for name in tables] for core in timeline.cores]
    return rows, timeline.sites, timeline.task_us


def each_token_once(streams):
    sent = set()

    def repeats(each):
        return each.op.kind is Kind.SIGNAL and (each.operand in sent or sent.add(each.operand))

    return [[each for each in stream if not repeats(each)] for stream in streams]


def conflicts(timeline):
    rows = timeline.cores[0].spans
    return rows[rows["pipe"] == V]["conflict"].tolist()


busy = st.sampled_from([load(), load(4096, 8192), store(), READER, SCATTER]) | st.sampled_from(
    [
        flag(*pipes)
        for flag in (set_flag, wait_flag)
        for pipes in ((V, MTE2), (MTE2, V), (V, S), (V, MTE3), (MTE3, MTE2))
    ]
)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    st.lists(st.lists(busy | instructions, min_size=10, max_size=40), min_size=1, max_size=3),
    st.sampled_from([CLASHING, REAL, cramped, replace(instant, vector=CLASHING.vector)]),
)
def test_neither_the_order_of_processes_nor_running_ahead_changes_a_time(streams, chip):
    streams = each_token_once(streams * 2)  # twins tie at every step
    expected = outcome(streams, chip, Environment())
    assert outcome(streams, chip, Shuffled(1)) == expected
    with patch("aicore_sim.timing.core.LoadPort", NoLookahead):
        assert outcome(streams, chip, Shuffled(2)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_add_takes_the_same_time_in_any_order(seed):
    streams = [add_stream(6, 4096, 2, 6 * core) for core in range(6)]
    assert outcome(streams, CLASHING, Shuffled(seed)) == outcome(streams, CLASHING, Environment())


def test_a_tie_at_gm_goes_to_the_lower_block_whoever_asked_first():
    # Both loads start at 7. Block 0 has to pass a flag from V first, and block 1 knows at once.
    flagged = [set_flag(V, MTE2), wait_flag(V, MTE2), bookkeeping("A"), bookkeeping("B"), load()]
    direct = [bookkeeping("A"), bookkeeping("B"), bookkeeping("C"), load(1024)]
    timeline = run(flagged, direct)
    assert [spans(timeline, MTE2, core) for core in (0, 1)] == [[(7, 139)], [(7, 171)]]


def test_within_a_block_a_tie_goes_to_the_earlier_instruction():
    chip = replace(ROUND, scalar=replace(ROUND.scalar, dispatch_cycles=0))
    assert spans(run([store(space=0), load()], chip=chip), MTE2) == [(0, 16 + 40)]  # a hit
    assert spans(run([load(), store(space=0)], chip=chip), MTE2) == [(0, 32 + 100)]


def test_copies_keep_their_order_after_a_hang():
    # Nobody signals, so both awaits give up at 1. By then SimPy has gone on to READER's start.
    hung = [load(), vector(500), READER, await_tokens(S, 0), bookkeeping("A"), load(1024)]
    timeline = run(hung, [await_tokens(S, 0), load(2048)], chip=CLASHING)
    assert spans(timeline, MTE2, 1) == [(2, 1 + 2 * 32 + 100)]
    assert spans(timeline, MTE2, 0)[1] == (133, 1 + 3 * 32 + 100)


def test_a_vector_instruction_meets_a_load_that_comes_later_in_the_program():
    # The load runs from 3 to 135, and the second instruction starts at 61.
    assert conflicts(run([vector(50), READER, load()], chip=CLASHING)) == [0, 10]


def test_it_does_not_meet_one_that_begins_after_its_start():
    assert conflicts(run([READER, load()], chip=CLASHING)) == [0]


def test_it_meets_a_load_that_it_has_itself_released():
    stream = [set_flag(V, MTE2), vector(), READER, wait_flag(V, MTE2), load()]
    assert conflicts(run(stream, chip=CLASHING)) == [0, 10]


def test_in_a_tie_the_vector_instruction_comes_before_the_load():
    chip = replace(CLASHING, scalar=replace(CLASHING.scalar, dispatch_cycles=0))
    assert conflicts(run([load(), READER, READER], chip=chip)) == [0, 10]


def test_a_group_is_read_once_however_many_cores_await_it():
    class Counted(tuple):
        reads = 0

        def __iter__(self):
            Counted.reads += 1
            return super().__iter__()

    meeting = program(
        *([vector(10 * core), signal(V, core), await_tokens(S, 0, 1, 2, 3)] for core in range(4))
    )
    meeting.groups = [Counted(group) for group in meeting.groups]
    timeline = Replay(Environment(), meeting, ROUND, l2="cold").run()
    assert [core.end for core in timeline.cores] == [1 + 10 + 30 + 2] * 4
    assert Counted.reads == 1
