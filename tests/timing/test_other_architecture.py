"""The engine follows the architecture: here, one whose vector core also has MTE1 and L1."""

from dataclasses import replace
from pathlib import Path

import pytest
from timing_programs import (
    MTE2,
    MTE3,
    ROUND,
    UB,
    S,
    V,
    barrier,
    instruction,
    load,
    run,
    set_flag,
    spans,
    stalls,
    store,
    vector,
    wait_flag,
)

from aicore_sim.arch.chip import load_chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Kind

ARCH = load_chip(Path(__file__).parent.parent / "arch" / "two_memories_chip.toml").arch
CHIP = replace(ROUND, arch=ARCH, vector=replace(ROUND.vector, copy_conflict_cycles=8))
MTE1, L1 = ARCH.pipe_named("MTE1"), ARCH.positions["A1"].space


def move(nbytes=1024, source=L1, target=UB):
    ends = {"reads": (Access(source, 0, nbytes),), "writes": (Access(target, 0, nbytes),)}
    return instruction(Kind.COPY, MTE1, "DataCopy", tile=0, **ends)


def test_a_copy_between_local_memories_takes_its_routes_time():
    stream = [load(into=L1), set_flag(MTE2, MTE1), wait_flag(MTE2, MTE1), move(), move(64)]
    timeline = run([*stream, set_flag(MTE1, V), wait_flag(MTE1, V), vector()], chip=CHIP)
    # 64 bytes a cycle and a latency of 30, which the second overlaps. It is held to issue_cycles.
    assert spans(timeline, MTE1) == [(135, 135 + 16 + 30), (181, 181 + 8)]
    assert stalls(timeline, MTE1) == [(0, 3, "DISPATCH"), (3, 135, "FLAG"), (189, 211, "FINISHED")]
    assert spans(timeline, V) == [(191, 211)]
    rows = timeline.cores[0].spans
    assert rows[rows["pipe"] == MTE1][["nbytes", "latency"]].tolist() == [(0, 30), (0, 0)]


def test_the_timeline_names_the_pipes_of_each_core():
    timeline = run([vector()], chip=CHIP)
    assert [pipe.name for pipe in timeline.pipes_of(0)] == ["S", "MTE2", "MTE1", "V", "MTE3"]


def test_a_barrier_on_scalar_drains_the_further_pipe():
    assert spans(run([move(), barrier(S), vector()], chip=CHIP), V)[0][0] == 1 + 16 + 30 + 3 + 1


def test_a_queue_is_as_deep_as_the_architecture_says():
    timeline = run([move(6400)] * 34, chip=CHIP)  # one runs and 32 wait
    assert stalls(timeline, S)[0] == (34, 101, "QUEUE_FULL")


@pytest.mark.parametrize(("copy", "lost"), [(load(into=L1), 0), (load(), 10), (move(), 20)])
def test_only_a_copy_into_the_same_memory_shares_its_banks(copy, lost):
    timeline = run([copy, vector(reads=(Access(UB, 0, 2560),))], chip=CHIP)
    assert spans(timeline, V) == [(2, 22 + lost)]


def test_a_copys_direction_is_that_of_its_accesses():
    timeline = run([store(pipe=MTE2)], [load(pipe=MTE3)])
    assert (spans(timeline, MTE2, 0), spans(timeline, MTE3, 1)) == ([(1, 83)], [(1, 133)])


def test_a_memory_without_banks_has_no_conflicts():
    flat = replace(ARCH, memories={**ARCH.memories, UB: ARCH.memories[UB]._replace(banks=None)})
    scatter = vector(16, destination=Walk(0, 16, 1))
    assert spans(run([scatter], chip=replace(CHIP, arch=flat)), V) == [(1, 1 + 10 + 16)]


def test_a_burst_is_rounded_up_to_the_architectures_sector():
    wide = replace(ARCH, gm=ARCH.gm._replace(sector_bytes=512))
    assert spans(run([load(0, 600)], chip=replace(CHIP, arch=wide)), MTE2) == [(1, 1 + 32 + 100)]


def test_a_route_without_a_speed_is_an_error():
    with pytest.raises(UsageError, match='route "UB -> L1" no bytes_per_cycle'):
        run([move(source=UB, target=L1)], chip=CHIP)


def test_work_for_a_pipe_that_the_core_lacks_is_an_error():
    with pytest.raises(UsageError, match="DataCopy needs a pipe that an AIV core of 910B2 lacks"):
        run([move()])
