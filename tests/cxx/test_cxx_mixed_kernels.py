"""C++ on Cube cores: a build for each kind, and the type of a kernel that declares none."""

from pathlib import Path

import numpy as np

import aicore_sim
from aicore_sim.arch.architecture import load_architecture
from aicore_sim.cxx.build.library import build_kernels
from aicore_sim.cxx.build.preprocessor import Sources

HALVES = """\
#include "kernel_operator.h"
using namespace AscendC;

template <TPosition position>
inline [aicore] void Copy(__gm__ half *from, __gm__ half *to)
{
    LocalTensor<half> held(position, 0, 16);
    GlobalTensor<half> source, target;
    source.SetGlobalBuffer(from + 16 * GetBlockIdx());
    target.SetGlobalBuffer(to + 16 * GetBlockIdx());
    DataCopy(held, source, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, held, 16);
}

struct Ends {
    __aicore__ Ends() = default;
    __gm__ half *from, *to;
};

template <bool cube, bool vector>
struct Halves {
    template <int32_t kind = g_coreType>
    __aicore__ void operator()(__gm__ half *x, __gm__ half *z);
    template <>
    __aicore__ void operator()<AIC>(__gm__ half *x, __gm__ half *z)
    {
        Ends ends;
        ends = {x, z};
        if (cube) Copy<TPosition::A1>(ends.from, ends.to);
    }
    template <>
    __aicore__ void operator()<AIV>(__gm__ half *x, __gm__ half *z)
    {
        if (vector) Copy<TPosition::VECCALC>(x, z + 32);
    }
};
"""

PROGRAM = """\
#include <cstdio>
#include "tikicpulib.h"

template <bool cube, bool vector>
__global__ __aicore__ void unmarked(__gm__ half *x, __gm__ half *z)
{
    Halves<cube, vector>()(x, z);
}

__global__ __mix__(1, 2) void who()
{
#ifdef __DAV_C220_CUBE__
    const char *build = "cube";
#else
    const char *build = "vector";
#endif
    bool cube = false;
    if ASCEND_IS_AIC { cube = true; }
    SyncAll<false>();
    std::fprintf(stderr, "%s %d %d %d %d %d\\n", build, cube, int(block_idx), int(GetBlockIdx()),
                 int(GetSubBlockIdx()), int(GetTaskRation()));
}

template <bool cube, bool vector>
void Try()
{
    half *x = (half *)GmAlloc(128), *z = (half *)GmAlloc(192);
    for (int i = 0; i < 64; ++i) x[i] = 1;
    unmarked<cube, vector><<<2>>>(x, z);
    int copied[2] = {};
    for (int i = 0; i < 96; ++i) copied[i >= 32] += z[i] == 1;
    std::fprintf(stderr, "copied %d %d\\n", copied[0], copied[1]);
}

int main() { Try<true, false>(); Try<false, true>(); Try<true, true>(); who<<<2>>>(); }
"""


def test_each_core_of_a_program_runs_its_own_build(cli):
    Path("mixed.asc").write_text(HALVES + PROGRAM)
    reply = cli("run mixed.asc --json")
    assert [run["findings"] for run in reply.json["runs"]] == [[]] * 4
    lines = reply.err.splitlines()
    assert lines[:3] == ["copied 32 0", "copied 0 32", "copied 32 64"]
    assert sorted(lines[3:]) == [
        *("cube 1 0 0 0 1", "cube 1 1 1 0 1"),
        *("vector 0 0 0 0 2", "vector 0 0 1 1 2", "vector 0 1 2 0 2", "vector 0 1 3 1 2"),
    ]


def test_an_entry_with_one_vector_core_a_block(tmp_path):
    entry = """
    __global__ __aicore__ void both(__gm__ half *x, __gm__ half *z)
    {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
        Halves<true, true>()(x, z);
    }"""
    (tmp_path / "both.asc").write_text(HALVES + entry)
    x, z = np.arange(32, dtype=np.float16), np.zeros(64, np.float16)
    result = aicore_sim.simulate(aicore_sim.load(tmp_path / "both.asc"), x, z, cores=2)
    assert result.findings == []
    np.testing.assert_array_equal(z, np.tile(x, 2))


def test_a_kernel_for_one_kind_of_core_is_built_once(tmp_path):
    def built(qualifier):
        (source := tmp_path / f"{qualifier}.asc").write_text(
            f"__global__ {qualifier} void f() {{}}"
        )
        return build_kernels(Sources((source,)), load_architecture())

    assert built("__aicore__").cube_path is None
    cube = built("__cube__")
    assert cube.cube_path == cube.path


def test_a_cube_core_dumps_through_a_pointer_and_fails_the_c_librarys_assert(tmp_path, capfd):
    entry = """
    #include <cassert>
    __global__ __cube__ void checked(__gm__ half *x)
    {
        Copy<TPosition::A1>(x, x + 16);
        LocalTensor<half> held(TPosition::A1, 0, 16);
        asc_dump_l1buf((__cbuf__ half *)held.GetPhyAddr() + 2, 9, 2);
        assert(GetBlockNum() == 2);
    }"""
    (tmp_path / "checked.asc").write_text(HALVES + entry)
    kernel = aicore_sim.load(tmp_path / "checked.asc")
    result = aicore_sim.simulate(kernel, np.arange(32, dtype=np.float16))
    assert result.findings[0].rule == "crash"
    printed = capfd.readouterr().out
    assert "float16 in L1\n[2., 3.]" in printed
    assert "GetBlockNum() == 2" in printed
