"""A C++ kernel's own statements are counted and timed, and its raw pointers are followed."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from harness import VECCALC, rules

import aicore_sim
from aicore_sim import asc
from aicore_sim.analysis.accounting import core_lines, path_lines
from aicore_sim.analysis.path import critical_path
from aicore_sim.arch.chip import load_chip
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch
from aicore_sim.timing import time_program

CHIP = load_chip("910B2")
LOAD = CHIP.scalar.access_cycles * CHIP.scalar.ub_load_share
N = 100

# A comment gives what its line executes in all, worked by hand: integer operations, floating-point
# ones, divisions and branches. A round of a loop is an increment, a comparison and a branch.
COUNTED = """\
#include "kernel_operator.h"
constexpr int WIDTH = 16;
template <class T> __aicore__ constexpr T Up(T a, T b) { return (a + b - 1) / b; }
template <bool SCALE> struct Walker {
    int step, total = 0;
    __aicore__ int Step() const { return step; }
    __aicore__ void Visit(int i, int width) {
        total += i / width + Step() * 3;                  // 300 0 0 0
        if constexpr (SCALE) total *= 5;
    }
};
__global__ __vector__ void counted(__gm__ float *z, int n, int d) {
    int folded = Up(WIDTH * 4, 8) + sizeof(float);
    int rounded = Up(n, d);                               // 2 0 1 0
    float x = 1;
    for (int i = 0; i < n; i++) {                         // 201 0 0 100
        int dead = i * 7 / d;
        x = x * 0.5f + 1;                                 // 0 200 0 0
        rounded += n * d;                                 // 100 0 0 0
        if (i % 4 == 0)                                   // 200 0 0 100
            rounded ^= (i + d) * (i + d);                 // 75 0 0 0
        else
            continue;
    }
    for (int i = 0; i < 4; i++) x += x;                   // 0 4 0 0
    Walker<false> walker{d};
    int left = n;
#pragma unroll
    while (left > 0)                                      // 100 0 0 100
        walker.Visit(--left, WIDTH);                      // 100 0 0 0
    *z = x + (folded + rounded + walker.total);           // 2 2 0 0
}
"""

RAW = """\
#include "kernel_operator.h"
using namespace AscendC;
struct __attribute__((packed)) Tiling { uint8_t flag; int32_t scale; int32_t steps[2]; };
struct Pair { int32_t a, b; };
template <class T> __aicore__ void Swap(T &a, T &b) { T old = a; a = b; b = old; }
__aicore__ void Repeat(__gm__ Pair *__restrict &pairs) { pairs[3] = pairs[2]; pairs++; }
__global__ __vector__ void raw(GM_ADDR t, __gm__ int32_t *x, __gm__ int32_t *z, int fault) {
    Tiling tiling;
    for (uint32_t i = 0; i < sizeof tiling; i++) ((uint8_t *)&tiling)[i] = t[i];
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 16);
    auto ub = (__ubuf__ int32_t *)local.GetPhyAddr();
    for (int i = 0; i < 16 - (fault == 1); i++) ub[i] = x[i] * ((__gm__ Tiling *)t)->scale;
    z += fault == 2 ? 0 : 16 * GetBlockIdx();
    for (int i = 0; i < 16; i++) z[i] = *ub++;
    z[0] += tiling.steps[1], z[1] = z[0]++;
    Swap(z[2], z[3]);
    __gm__ Pair *__restrict pairs = (__gm__ Pair *)z;
    Repeat(pairs);
    [&] { --pairs[3].b; }();
    if (fault == 3) z[32] = 0;
    GlobalTensor<int32_t> zGm;
    zGm.SetGlobalBuffer(z);
    if (fault == 4) DataCopy(local, zGm, 16);
}
"""

UNCOUNTED = """\
#include <cstring>
#include "kernel_operator.h"
__global__ __vector__ void uncounted(GM_ADDR x, GM_ADDR z) { memcpy(z, x, 8); }
"""


def load(folder, text):
    (folder / "kernel.asc").write_text(text)
    return aicore_sim.load(folder / "kernel.asc")


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    kernel = load(tmp_path_factory.mktemp("counted"), COUNTED)
    launch = Launch(kernel, {"z": np.zeros(1, np.float32), "n": N, "d": 3}, "counted", 1)
    return run_launch(launch, Settings(CHIP, keep_program=True))


def by_hand():
    lines = enumerate(COUNTED.splitlines(), 1)
    found = ((number, re.search(r"// ([\d ]+)$", line)) for number, line in lines)
    return {number: [*map(int, each[1].split())] for number, each in found if each}


def test_each_line_has_what_an_optimising_compiler_would_leave(counted):
    program, totals = counted.program, defaultdict(lambda: np.zeros(4))
    for _, number, times in program.streams[0].code.tolist():
        where, operations = program.statements[number]
        totals[where.line] += times * np.array(operations)
    assert {line: total.tolist() for line, total in totals.items()} == by_hand()
    assert rules(counted) == []


def test_the_chip_turns_the_counts_into_each_lines_cycles(counted):
    scalar = replace(CHIP.scalar, operation_cycles=2, float_cycles=7, division_cycles=30)
    timeline = time_program(counted.program, replace(CHIP, scalar=scalar))
    expected = {line: np.dot(counts, (2, 7, 30, 2)) for line, counts in by_hand().items()}
    for lines in (core_lines(timeline, 0), path_lines(timeline, critical_path(timeline))):
        own = {each.where.line: each.work for each in lines if each.call == "scalar code"}
        assert own == expected


def test_advice_names_the_busiest_line(counted):
    [advice] = [each for each in counted.advice if each.kind == "scalar-bound"]
    assert "own arithmetic" in advice.summary
    assert advice.locations[0].line in (16, 18, 20)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    kernel = load(tmp_path_factory.mktemp("raw"), RAW)

    def run(fault):
        tiling = np.frombuffer(b"\1" + np.int32([3, 0, 50]).tobytes(), np.uint8)
        x, z = np.arange(16, dtype=np.int32), np.zeros((2, 16), np.int32)
        return aicore_sim.simulate(kernel, tiling, x, z, fault, cores=2), z

    return run


def test_raw_accesses_keep_their_meaning_and_are_timed(raw):
    result, z = raw(0)
    assert rules(result) == []
    assert z.tolist() == 2 * [[51, 50, 9, 6, 12, 15, 12, 15, 24, 26, 30, 33, 36, 39, 42, 45]]
    work = {(each.where.line, each.call): each.work for each in core_lines(result.timeline, 0)}
    assert work[14, "raw load"] == pytest.approx(16 * LOAD, abs=2)
    assert work[14, "raw store"] > CHIP.scalar.miss_cycles


@pytest.mark.parametrize(
    ("fault", "rule"),
    [(1, "uninitialized"), (2, "cross-core-race"), (3, "out-of-bounds"), (4, "scalar-cache")],
)
def test_raw_accesses_are_checked(raw, fault, rule):
    assert rule in rules(raw(fault)[0])


def test_code_that_cannot_be_counted_makes_the_time_incomplete(tmp_path):
    x, z = np.ones(8, np.uint8), np.zeros(8, np.uint8)
    result = aicore_sim.simulate(load(tmp_path, UNCOUNTED), x, z)
    assert z.all()
    assert any(
        "incomplete" in each.summary and "memcpy" in each.summary for each in result.findings
    )
    assert "some of the kernel's scalar code is not timed" in result.omissions


@pytest.mark.parametrize(("together", "waits"), [(True, N), (False, 2 * N)])
def test_the_loads_of_one_round_share_a_wait(together, waits):
    def kernel():
        a, b = (asc.LocalTensor(asc.int32, VECCALC, start, N) for start in (0, 1024))
        for each in (a, b):
            asc.duplicate(each, 1, N)
        loads = [(each, i) for i in range(N) for each in (a, b)]
        for each, i in loads if together else loads[::2] + loads[1::2]:
            each.get_value(i)

    lines = core_lines(aicore_sim.simulate(kernel).timeline, 0)
    work = sum(each.work for each in lines if each.call == "GetValue")
    hits = (2 * N - waits) * CHIP.scalar.access_cycles * CHIP.scalar.hit_share
    allowance = 2 * N * 3 * CHIP.scalar.operation_cycles
    assert work == pytest.approx(waits * LOAD + hits + allowance, abs=2)
