"""The chain of calls behind an element. Where it should lead comes from NumPy's own indexing."""

import json
import linecache

import numpy as np
import pytest
from harness import VECCALC, drain, example, gm, in_ub, rules

import aicore_sim
from aicore_sim import asc, load_runs
from aicore_sim.cli import main
from aicore_sim.run.debug import history, questions


def distinct(count, dtype=np.float32):
    return (np.random.default_rng(0).permutation(count) + 1).astype(dtype)


def calls(result):
    return [step.call for step in result.lineage]


def step_of(result, call):
    return next(step for step in result.lineage if step.call == call)


def taken_from(result, tensor):
    operands = (each for step in result.lineage for each in step.operands)
    return sorted({each.index for each in operands if each.tensor == tensor})


def buffers(*counts):
    pipe = asc.TPipe()
    for count in counts:
        buffer = asc.TBuf(VECCALC)
        pipe.init_buffer(buffer, 4 * count)
        yield buffer.get(asc.float32)


def doubling(x, z, covered=64):
    a, b = buffers(64, 64)
    asc.data_copy(a, gm(x), 64)
    drain()
    asc.muls(b, a, 2.0, covered)
    drain()
    asc.data_copy(gm(z), b, 64)


def test_a_mismatch_shows_each_call_with_its_line_operands_and_result():
    x, z = distinct(64), np.zeros(64, np.float32)
    result = aicore_sim.simulate(doubling, x, z, reference=lambda x: np.where(x == x[9], 0, 2 * x))
    assert result.lineage_of[:3] == ("z[9]", 2 * x[9], 0)
    assert [(step.call, step.value) for step in result.lineage] == [
        ("DataCopy", x[9]),
        ("Muls", 2 * x[9]),
        ("DataCopy", 2 * x[9]),
    ]
    muls = result.lineage[1]
    assert "asc.muls" in linecache.getline(muls.file, muls.line)
    assert [each.value for each in muls.operands] == [x[9], 2]
    [mismatch] = result.findings
    assert "Muls" in mismatch.message
    assert muls.line in [mark.line for mark in mismatch.locations]
    np.testing.assert_array_equal(z, 2 * x)


def test_a_right_run_is_not_run_again(monkeypatch):
    monkeypatch.setattr(questions, "answer", None)
    x, z = distinct(64), np.zeros(64, np.float32)
    result = aicore_sim.simulate(doubling, x, z, reference=lambda x: 2 * x)
    assert result.ok
    assert (result.to_dict()["lineage"], result.lineage_of) == ([], None)


MOVES = {
    "strides and a mask": (
        lambda dst, src: asc.adds(dst, src, 0.0, 16, 4, asc.UnaryRepeatParams(1, 2, 2, 8)),
        lambda x: x.reshape(4, 8, 8)[:, [0, 2]],
    ),
    "rows' maxima": (
        lambda dst, src: asc.whole_reduce_max(
            dst, src, 24, 8, 1, 1, 4, asc.ReduceOrder.ORDER_ONLY_VALUE
        ),
        lambda x: x.reshape(8, 32)[:, :24].max(1),
    ),
    "blocks' minima": (
        lambda dst, src: asc.block_reduce_min(dst, src, 4, 64, 1, 1, 8),
        lambda x: x.reshape(32, 8).min(1),
    ),
    "a tensor's maximum": (
        lambda dst, src: asc.reduce_max(dst, src, dst[64:], count=256),
        lambda x: x.max(keepdims=True),
    ),
    "a broadcast": (
        lambda dst, src: asc.brcb(dst, src, 2, asc.BrcbRepeatParams()),
        lambda x: x[:16].repeat(8),
    ),
    "a copy with gaps": (
        lambda dst, src: asc.data_copy(dst, src, asc.DataCopyParams(4, 1, 2, 0)),
        lambda x: x[:96].reshape(4, 24)[:, :8],
    ),
}


@pytest.mark.parametrize("name", MOVES)
def test_the_chain_leads_to_the_element_that_was_moved(name):
    body, reference = MOVES[name]
    x = distinct(256)
    expected = reference(x).ravel()
    for index in {0, len(expected) * 2 // 3, len(expected) - 1}:
        result = in_ub(body, np.zeros(256, np.float32), x, why=f"addresses[0][{index}]")
        assert result.lineage[-1].value == expected[index]
        assert x[taken_from(result, "addresses[1]")].tolist() == [expected[index]]
        assert not any(step.note for step in result.lineage)


def test_a_transpose_is_followed_by_place_though_its_values_are_equal():
    arrays = np.zeros(256, np.float16), np.ones(256, np.float16)
    result = in_ub(asc.transpose, *arrays, why=f"addresses[0][{3 * 16 + 5}]")
    assert taken_from(result, "addresses[1]") == [5 * 16 + 3]


def test_a_sorted_score_leads_to_where_it_stood():
    scores, records = distinct(32, np.float16), np.zeros(128, np.float16)
    arrays = records, scores, np.zeros(32, np.uint32)
    result = in_ub(lambda *tensors: asc.sort32(*tensors, 1), *arrays, why="addresses[0][12]")
    assert taken_from(result, "addresses[1]") == [np.argsort(-scores)[3]]


def test_a_gather_leads_to_its_offset_and_to_what_that_picks():
    order = np.random.default_rng(1).permutation(64).astype(np.uint32)
    arrays = np.zeros(64, np.float32), np.ones(64, np.float32), 4 * order
    result = in_ub(lambda *tensors: asc.gather(*tensors, 0, 64), *arrays, why="addresses[0][7]")
    assert taken_from(result, "addresses[1]") == [order[7]]
    assert taken_from(result, "addresses[2]") == [7]


@pytest.mark.parametrize("index", [10, 50])
def test_a_select_leads_to_its_comparison_and_only_to_what_it_chose(index):
    def body(dst, key, high, low, bits):
        asc.compare_scalar(bits, key, 31.5, asc.CMPMODE.GT, 64)
        asc.select(dst, bits, high, low, asc.SelMode.VSEL_TENSOR_TENSOR_MODE, 64)

    ramps = [np.arange(64, dtype=np.float32) for _ in range(4)]
    result = in_ub(body, *ramps, np.zeros(32, np.uint8), why=f"addresses[0][{index}]")
    assert step_of(result, "CompareScalar").value == (index > 31.5)
    reached = [taken_from(result, f"addresses[{at}]") for at in (1, 2, 3)]
    assert reached == ([[index], [index], []] if index > 31.5 else [[index], [], [index]])


def test_a_nan_is_followed_through_a_sum_and_scalar_to_where_it_starts():
    def kernel(x, z):
        a, b, work = buffers(256, 256, 64)
        asc.data_copy(a, gm(x), 256)
        drain()
        asc.ln(b, a, 256)
        asc.reduce_sum(b, b, work, count=256)
        asc.muls(a, a, 1 / b.get_value(0), 256)
        drain()
        asc.data_copy(gm(z), a, 256)

    x = distinct(256)
    x[200] = -3
    result = aicore_sim.simulate(kernel, x, np.zeros(256, np.float32))
    assert calls(result) == ["DataCopy", "Ln", "ReduceSum", "GetValue", "Muls", "DataCopy"]
    assert taken_from(result, "x") == [200]
    assert "nan starts here" in step_of(result, "Ln").note


def test_junk_leads_to_the_call_that_stopped_short():
    result = aicore_sim.simulate(doubling, distinct(64), np.zeros(64, np.float32), 52)
    assert (rules(result), result.lineage_of.element) == (["uninitialized"], "z[52]")
    muls = step_of(result, "Muls")
    assert muls.value is None
    assert "[0..51], and leaves out" in muls.note


def test_an_old_value_leads_to_the_call_that_passed_it_over():
    x = distinct(64)
    result = in_ub(lambda a: asc.adds(a, a, 1.0, 56), x.copy(), why="addresses[0][60]")
    assert [(step.call, step.value) for step in result.lineage] == [
        ("DataCopy", x[60]),
        ("Adds", None),
        ("DataCopy", x[60]),
    ]


def test_an_unwritten_element_leads_to_the_store_that_stopped_short(tmp_path, capsys):
    (tmp_path / "short.py").write_text(
        "import numpy as np\nfrom aicore_sim import asc, Case, TensorSpec\n"
        "def kernel(z):\n"
        "    out = asc.GlobalTensor()\n"
        "    ones = asc.LocalTensor(asc.float16, asc.TPosition.VECCALC, 0, 64)\n"
        "    out.set_global_buffer(z)\n"
        "    asc.duplicate(ones, 1.0, 64)\n"
        "    asc.pipe_barrier(asc.PipeID.PIPE_ALL)\n"
        "    asc.data_copy(out[64 * asc.get_block_idx():], ones, 48)\n"
        "def case():\n"
        "    return Case(kernel, inputs={}, outputs=dict(z=TensorSpec((128,), 'half')), cores=2)\n"
    )
    assert main(["run", str(tmp_path / "short.py"), "--json"]) == 1
    [run] = json.loads(capsys.readouterr().out)["runs"]
    [step] = run["lineage"]
    assert (step["line"], step["call"], step["value"]) == (9, "DataCopy", None)
    assert step["note"] == "it writes z[0..47], and leaves out z[48]"


def test_the_chain_crosses_cores():
    def kernel(x, shared, z):
        [a], own = buffers(8), asc.get_block_idx()
        asc.data_copy(a, gm(x + 8 * own), 8)
        drain()
        asc.data_copy(gm(shared + 8 * own), a, 8)
        drain()
        asc.sync_all()
        gm(z).set_value(16 * own, gm(shared).get_value(8 * (3 - own) + 2))

    arrays = distinct(32), np.zeros(32, np.float32), np.zeros(64, np.float32)
    result = aicore_sim.simulate(kernel, *arrays, cores=4, why="z[16]")
    assert taken_from(result, "x") == [8 * 2 + 2]
    assert [step.core for step in result.lineage] == ["core 2"] * 2 + ["core 1"] * 2


def test_the_chain_crosses_the_cube_to_a_row_of_a_and_a_column_of_b(capsys):
    case = example("matmul")["case"](m=128, n=256, k=128)
    k, n = case.inputs["b"].shape
    row, column = 37, 201
    sizes = [f"-p{size}" for size in ("m=128", "n=256", "k=128")]
    assert main(["run", "matmul", *sizes, "--why", f"c[{row * n + column}]", "--json"]) == 0
    [run] = json.loads(capsys.readouterr().out)["runs"]
    operands = [each for step in run["lineage"] for each in step["operands"]]
    assert {each["index"] // k for each in operands if each["tensor"] == "a"} == {row}
    assert {each["index"] % n for each in operands if each["tensor"] == "b"} == {column}
    assert {step["call"] for step in run["lineage"]} == {"DataCopy", "LoadData", "Mmad", "Fixpipe"}


def test_asking_changes_nothing_and_prints_nothing_twice(capsys):
    def kernel(x):
        print("once")
        doubling(x, x)

    x, plain = distinct(64), distinct(64)
    asked = aicore_sim.simulate(kernel, x, why="x[3]")
    assert capsys.readouterr().out == "once\n"
    np.testing.assert_array_equal(x, 2 * plain)
    assert asked.lineage[0].value == plain[3]
    assert asked.cycles == aicore_sim.simulate(kernel, plain).cycles


def test_it_says_when_an_input_was_overwritten():
    x = np.full(64, -1, np.float32)
    result = in_ub(lambda a: asc.ln(a, a, 64), x)
    assert result.lineage == []
    assert "overwrites addresses[0]; ask --why" in result.lineage_of.notes[0]


def test_it_says_when_the_history_is_too_long(monkeypatch):
    def body(a, b):
        for _ in range(50):
            asc.adds(b, b, 1.0, 64)
        asc.add(a, a, b, 64)

    monkeypatch.setattr(history, "MOST_BYTES", 20_000)
    result = in_ub(body, distinct(64), distinct(64), why="addresses[0][0]")
    assert "too far back" in step_of(result, "Add").note


def test_a_watch_gives_a_lines_operands_and_results(tmp_path):
    x, line = distinct(64), doubling.__code__.co_firstlineno + 4
    lines = [f"test_lineage.py:{line}", f"test_lineage.py:{line + 1}", "other.py:3"]
    result = aicore_sim.simulate(doubling, x, np.zeros(64, np.float32), watch=lines, why="z[1]")
    muls, barrier, other = result.watches
    [call] = muls.hits
    assert [each.values for each in call.operands] == [tuple(x), (2,)]
    assert [each.values for each in call.results] == [tuple(2 * x)]
    assert "no call on this line" in barrier.note
    assert "its calls are in test_lineage.py" in other.note
    result.save(tmp_path / "run")
    [saved] = load_runs(tmp_path / "run")
    assert (saved.watches, saved.lineage) == (result.watches, result.lineage)


def test_a_kernel_keeps_its_own_keywords():
    seen = []
    aicore_sim.simulate(lambda why, watch: seen.append((why, watch)), why=1, watch=2)
    assert seen == [(1, 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--why", "z"], "a tensor and a flat index"),
        (["--why", "z[-1]"], "a tensor and a flat index"),
        (["--why", "w[0]"], "cannot explain w[0]"),
        (["--why", "z[99999999]"], "z has"),
        (["--watch", "add.py"], "FILE:LINE"),
        (["--why", "z[0]", "--timing-only"], "need values"),
    ],
)
def test_a_bad_question_is_refused(options, message, capsys):
    assert main(["run", "add", *options]) == 2
    assert message in capsys.readouterr().err


WRONG_SQUARES = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)x);
    out.SetGlobalBuffer((__gm__ float*)z);
    LocalTensor<float> a(TPosition::VECCALC, 0, 64);
    LocalTensor<float> b(TPosition::VECCALC, 256, 64);
    DataCopy(a, in, 64);
    PipeBarrier<PIPE_ALL>();
    Add(b, a, a, 64);
    printf("once\\n");
    float sum = 0;
    for (int i = 0; i < 64; i++) sum += b.GetValue(i);
    Muls(a, a, 1.0f / sum, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, a, 64);
}
"""


def test_in_ascend_c_the_chain_passes_through_scalar_to_the_wrong_call(tmp_path, capfd):
    (tmp_path / "k.asc").write_text(WRONG_SQUARES)
    (tmp_path / "ref.py").write_text("def f(x): return x / (x * x).sum()")
    options = ["--input", "x=float32[64]", "--reference", f"{tmp_path / 'ref.py'}:f"]
    assert main(["run", str(tmp_path / "k.asc"), *options, "--watch", "k.asc:14"]) == 1
    text = capfd.readouterr().out
    assert text.count("once\n") == 1
    watch, chain = text.split("watch k.asc:14")[1].split("why z[0] is")
    assert watch.count("GetValue on core 0") == 8
    places = [line.split()[0] for line in chain.splitlines() if line.startswith("  k.asc")]
    assert places == [f"k.asc:{line}" for line in (9, 11, 14, 15, 17)]
