"""Every view of a core that has one more pipe, MTE1, and one more memory, L1."""

import csv
import io
import json
import pickle
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

from aicore_sim import load_runs
from aicore_sim.analysis.advice import advise
from aicore_sim.arch.chip import load_chip
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Cost, Flag, Kind, Location, Op, VectorWork
from aicore_sim.program.stream import Buffer, Instruction, Region, assemble
from aicore_sim.report.finding import Finding
from aicore_sim.report.result import MemoryUse, memory_use
from aicore_sim.timing import time_program
from aicore_sim.views.comparison.data import comparison_csv
from aicore_sim.views.comparison.standings import standings
from aicore_sim.views.comparison.table import print_comparison
from aicore_sim.views.exports.msprof import profiler_files
from aicore_sim.views.exports.saved_run import write_runs
from aicore_sim.views.exports.trace import write_trace
from aicore_sim.views.figures.comparison import plot_comparison
from aicore_sim.views.figures.timeline import save_figure
from aicore_sim.views.notebook import comparison_html
from aicore_sim.views.result import Result
from aicore_sim.views.terminal.run import print_run

CHIP = load_chip(Path(__file__).parents[1] / "arch" / "two_memories_chip.toml")
MTE2, MTE1, V, MTE3 = map(CHIP.arch.pipe_named, ("MTE2", "MTE1", "V", "MTE3"))
UB, L1, X, Y = -1, -2, 0, 1
TILES, TILE = 4, 16384
SPLIT_CYCLES = 30 + TILE // 64  # the latency and the rate of the route from L1 to UB


def line(number):
    return Location("split.py", number)


def hand_over(source, target):
    flag = Flag(source, target, 0)
    yield Op(Kind.SET_FLAG, source, "SetFlag", line(1), flag=flag), 0
    yield Op(Kind.WAIT_FLAG, target, "WaitFlag", line(2), flag=flag), 0


def one_tile(offset, splits):
    """From x into L1, on to UB `splits` times, through Abs, and out to y. The pipes take turns."""
    x, y, staged, held = ((Access(space, 0, TILE),) for space in (X, Y, L1, UB))
    work = VectorWork(Cost.SIMPLE, 2, TILE // 256, (Walk(0),), Walk(0))
    yield Op(Kind.COPY, MTE2, "DataCopy", line(3), x, staged), offset
    for _ in range(splits):
        yield from hand_over(MTE2, MTE1)
        yield Op(Kind.COPY, MTE1, "DataCopy", line(4), staged, held), 0
        yield from hand_over(MTE1, V)
        yield Op(Kind.VECTOR, V, "Abs", line(5), held, held, work), 0
        yield from hand_over(V, MTE2)
    yield from hand_over(V, MTE3)
    yield Op(Kind.COPY, MTE3, "DataCopy", line(6), held, y), offset
    yield from hand_over(MTE3, MTE2)


def split(splits=8):
    instructions = [
        Instruction(op, operand, tile)
        for tile in range(TILES)
        for op, operand in one_tile(tile * TILE, splits)
    ]
    regions = Region("x", 0, TILES * TILE, 2), Region("y", TILES * TILE, TILES * TILE, 2)
    program = assemble(CHIP.arch, [instructions], regions)
    buffers = [Buffer("held", 0, TILE, line(7), UB), Buffer("staged", 0, 4 * TILE, line(8), L1)]
    program.streams[0].buffers = buffers
    timeline = time_program(program, CHIP)
    return Result(
        *("split", "two_memories", {"splits": splits}, [], timeline, buffers, CHIP.ub_bytes),
        advice=advise(program, timeline, CHIP, "cold"),
        instructions=len(program),
        memories=memory_use(program, CHIP),
    )


def words(figure):
    file = io.BytesIO()
    save_figure(figure, file, "svg")
    return {text.text for text in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")}


def test_the_json_has_the_pipe_and_the_memory():
    entry = split().to_dict()
    assert list(entry["pipes"]) == ["S", "MTE2", "MTE1", "V", "MTE3"]
    assert entry["pipes"]["MTE1"]["busy_cycles"] == 32 * SPLIT_CYCLES
    assert (entry["bottleneck"], entry["limit"]) == ("MTE1", "MTE1")
    assert "loading l0 (mte1)" in entry["verdict"].lower()
    assert entry["critical_path"]["shares"]["MTE1"] == entry["pipes"]["MTE1"]["busy_cycles"]
    assert sum(entry["critical_path"]["shares"].values()) == entry["cycles"]
    assert entry["instructions"] == TILES * (6 + 8 * 8)
    assert entry["ub_bytes"] == entry["memories"]["UB"]["bytes"] == TILE
    assert entry["memories"]["L1"] == {"bytes": 4 * TILE, "capacity": 524_288}


def test_the_text_has_a_row_for_each(printed):
    text = printed(partial(print_run, explain=True), split())
    assert "  UB      16 KiB of 192 KiB (8%)\n  L1      64 KiB of 512 KiB (12%)\n" in text
    assert text.count("\n  Split   MTE1 ") == 2  # in the timeline, and in the table of cycles


def test_advice_names_the_memory_that_a_second_buffer_needs():
    (advice,) = (each for each in split().advice if each.kind == "double-buffer")
    assert advice.fix.endswith("16 KiB more UB and 64 KiB more L1, which fits")


def test_the_plots_have_a_lane_for_the_pipe(make_run):
    assert {"Split (MTE1)", "Split"} <= words(split().plot())
    shown = words(plot_comparison([make_run(), split()], 0))
    assert {"Split", "4 KiB of UB", "16 KiB of UB, 64 KiB of L1"} <= shown


def test_the_trace_has_a_thread_for_the_pipe(make_run):
    file = io.StringIO()
    write_trace([make_run(), split()], file)
    events = json.loads(file.getvalue())["traceEvents"]
    (thread,) = (event["tid"] for event in events if event.get("args") == {"name": "MTE1"})
    copies = [e for e in events if e["name"] == "DataCopy" and e["tid"] == thread]
    assert [event["args"]["code"] for event in copies] == ["split.py:4"] * 32


def test_the_profilers_table_gains_columns():
    result = split()
    (row,) = csv.DictReader(io.StringIO(profiler_files([result])[Path("PipeUtilization.csv")]))
    expected = 32 * SPLIT_CYCLES / result.cycles
    assert float(row["aiv_mte1_ratio"]) == pytest.approx(expected, abs=1e-6)
    assert "aiv_mte1_active_bw(GB/s)" not in row


def test_a_comparison_leaves_blank_what_a_row_lacks(make_run, printed):
    runs = [make_run(), split()]
    plain, wider = csv.DictReader(io.StringIO(comparison_csv(runs, 0)))
    assert (plain["l1_bytes"], plain["MTE1_busy_ratio"], plain["V_busy_ratio"]) == ("", "", "0.15")
    assert (wider["l1_bytes"], wider["ub_bytes"]) == ("65536", "16384")
    header = printed(print_comparison, runs, 0, width=200).splitlines()[2]
    assert header.split()[-7:] == ["UB", "L1", "S", "MTE2", "MTE1", "V", "MTE3"]
    assert "<th>MTE1</th>" in comparison_html(runs, 0)


def test_a_comparison_names_the_pipe_that_makes_the_difference():
    assert standings([split(8), split(2)], 1)[1].why.startswith("less loading L0")


def test_a_comparison_names_the_memory_that_is_too_small(make_run, printed):
    memories = [MemoryUse("UB", 4096, 16384), MemoryUse("L1", 8192, 4096)]
    run = make_run(0, findings=[Finding("ub-overflow", "error", "too much")], memories=memories)
    assert "does not fit L1 (needs at least 8 KiB of 4 KiB)" in printed(
        print_comparison, [run], None
    )


def test_saving_and_pickling_keep_the_pipes_and_memories(tmp_path):
    result = split()
    with (tmp_path / "run").open("wb") as file:
        write_runs([result], file)
    for copy in (*load_runs(tmp_path / "run"), pickle.loads(pickle.dumps(result))):
        assert copy.timeline.pipes == CHIP.arch.pipes
        assert copy.to_dict() == result.to_dict()


def test_the_profilers_gigabyte_is_2_to_the_30():
    (row,) = csv.DictReader(io.StringIO(profiler_files([split()])[Path("PipeUtilization.csv")]))
    seconds = float(row["aiv_mte2_time(us)"]) / 1e6
    moved = float(row["aiv_mte2_active_bw(GB/s)"]) * 2**30 * seconds
    assert moved == pytest.approx(TILES * TILE, rel=1e-4)
