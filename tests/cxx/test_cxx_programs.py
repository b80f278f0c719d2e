"""C++ from the command line: programs, entries, overrides, and what goes wrong."""

from pathlib import Path

import numpy as np
import pytest

from aicore_sim.targets.cxx.files import CxxFiles
from aicore_sim.targets.target import Bindings

COPY = """\
#include "kernel_operator.h"
#include "size.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void exp(GM_ADDR x, __gm__ float *z, uint32_t count)
{
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> through;
    pipe.InitBuffer(through, BUFFERS, kSize * sizeof(float));
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float *)x + block_idx * count);
    zGm.SetGlobalBuffer(z + GetBlockIdx() * count);
    LocalTensor<float> local = through.AllocTensor<float>();
    DataCopy(local, xGm, count);
    through.EnQue(local);
    local = through.DeQue<float>();
    DataCopy(zGm, local, count);
    through.FreeTensor(local);
    SyncAll();
}
#ifdef WITH_LAUNCHER
void launch(void *x, float *z) { exp<<<2, nullptr, nullptr>>>(x, z, 8); }
#endif
"""

HOST = """\
#include <cstdio>
#include "aclrtlaunch_exp.h"
#include "tikicpulib.h"
void launch(void *x, float *z);
extern "C" __global__ __aicore__ void exp(GM_ADDR x, float *z, uint32_t count);

int main(int argc, char **argv)
{
    float *x = (float *)AscendC::GmAlloc(64), *z = (float *)AscendC::GmAlloc(64);
    for (int style = 0; style < 3; style++) {
        x[15] = style + 1;
        if (style == 0) launch(x, z);
        if (style == 1) ACLRT_LAUNCH_KERNEL(exp)(2, nullptr, x, z, 8);
        if (style == 2) ICPU_RUN_KF(exp, 2, (uint8_t *)x, z, 8);
        std::printf("<<<%g>>>(", z[15]);
    }
    return argc - 1;
}
"""

FAULTS = """\
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void faulty(GM_ADDR z, int kind)
{
    TPipe pipe;
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(scratch, 512);
    GlobalTensor<half> zGm;
    zGm.SetGlobalBuffer((__gm__ half *)z + (kind == 6 ? -100000 : 0));
    LocalTensor<half> local = scratch.Get<half>();
    DataCopy(local, zGm, 128);
    if (kind == 1) *(volatile int *)nullptr = 1;
    if (kind == 2) kind = 7 / (kind - 2);
    while (kind == 3) {}
    while (kind == 4) try { PipeBarrier<PIPE_V>(); } catch (...) {}
    if (kind != 5) set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0), wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
    DataCopy(zGm, local, 128);
    if (kind == 7) ((__gm__ half *)z)[200] = local(3);
}
"""  # noqa: E501


def write(**files):
    for name, text in files.items():
        path = Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def copy(cli):
    write(copy_cpp=COPY, inc__size_h="#define BUFFERS 1 // 2\nconstexpr int kOne = 1, kSize{8};\n")
    np.save("x.npy", np.arange(16, dtype="f4"))
    return "copy.cpp -I inc --cores 2 --input x=x.npy"


def test_a_program_launches_in_every_style(cli, copy):
    write(main_cpp=HOST)
    reply = cli("run main.cpp copy.cpp -I inc -D WITH_LAUNCHER --json")
    assert reply.status == 0
    assert reply.err == "<<<1>>>(<<<2>>>(<<<3>>>("
    assert [(run["kernel"], run["cores"]) for run in reply.json["runs"]] == [("exp", 2)] * 3

    reply = cli("run main.cpp copy.cpp -I inc -D WITH_LAUNCHER --json -- one two")
    assert reply.status == 1
    assert "returned 2" in reply.json["findings"][0]["message"]


def test_an_entry_takes_tensors_and_scalars_by_name(cli, copy):
    assert cli(f"run {copy} --output z=z.npy --expect z=x.npy -p count=8").status == 0
    assert np.load("z.npy").tolist() == list(range(16))
    assert "-p count=" in cli(f"run {copy} --output z=z.npy").err
    assert "--output z=" in cli(f"run {copy} -p count=8").err
    assert "whole number" in cli(f"run {copy} --output z=z.npy -p count=1.5").err


def test_constants_and_macros_are_overridden_in_copies(cli, copy):
    reply = cli(f"compare {copy} --expect z=x.npy -p count=8 -p BUFFERS=1,2 -p kSize=16 --json")
    assert [run["ub_bytes"] for run in reply.json["runs"]] == [64, 128]
    assert "BUFFERS 1" in Path("inc/size.h").read_text()
    reply = cli(f"run {copy} --expect z=x.npy -p count=8 -p BUFERS=2")
    assert (reply.status, "did you mean 'BUFFERS'" in reply.err) == (2, True)


def test_the_cache_notices_a_changed_header(cli, copy):
    line = f"run {copy} --expect z=x.npy -p count=8 --json"
    assert cli(line).json["runs"][0]["ub_bytes"] == 32
    write(inc__size_h="#define BUFFERS 3\nconstexpr int kSize = 8;\n")
    assert cli(line).json["runs"][0]["ub_bytes"] == 96


def test_faults_are_contained_and_the_sweep_goes_on(cli):
    write(faults_asc=FAULTS)
    kinds = "-p kind=0,1,2,3,4,5,6,7 --ignore device-compile"
    runs = cli(f"compare faults.asc --input z=half[256] {kinds} --timeout 0.3 --json").json["runs"]
    found = [
        [(each["rule"], *(mark["line"] for mark in each["locations"])) for each in run["findings"]]
        for run in runs
    ]
    assert found[:6] == [
        [],
        [("crash", 12)],
        [("crash", 11)],
        [("timeout", 11)],
        [("timeout", 15)],
        [("race", 11, 17)],
    ]
    assert ("out-of-bounds", 17, 11) in found[6]
    assert "division by zero" in runs[2]["findings"][0]["message"]
    assert "scratch" in runs[5]["findings"][0]["message"]
    assert runs[5]["findings"][0]["locations"][0]["file"] == str(Path("faults.asc").absolute())


@pytest.mark.parametrize(
    ("statement", "status", "words"),
    [
        ("local.Fill(0);", 3, "Fill"),
        ("AscendC::VecAdd(local);", 3, "VecAdd"),
        ("AscendC::DataCopy(local, other, 8);", 3, "DataCopy"),
        ("AscendC::MmadWithSparse(local);", 4, "MmadWithSparse"),
        ("AscendC::AippParams<half> params;", 4, "AippParams"),
        ('\n#include "catlass/catlass.hpp"\n', 4, "catlass/catlass.hpp"),
        ('\n#include "mine.h"\n', 3, "mine.h"),
    ],
)
def test_a_mistake_is_told_from_a_feature_that_is_not_simulated(cli, statement, status, words):
    write(
        k_asc='#include "kernel_operator.h"\n__global__ void k() {\n'
        f"AscendC::LocalTensor<half> local; AscendC::LocalTensor<float> other;\n{statement} }}\n"
    )
    reply = cli("run k.asc --json")
    assert reply.status == status
    assert words in reply.json["error"]
    assert "k.asc:" in reply.json["error"]
    assert len(reply.json["error"].splitlines()) < 6
    assert "aicore_sim" not in reply.json["error"]


def test_a_template_entry_is_chosen_with_its_arguments(cli):
    write(
        k_asc='#include "kernel_operator.h"\n__global__ void other() {}\n'
        'template <class T> __global__ void k(T n) { AscendC::printf("%d\\n", sizeof(T) * n); }\n'
    )
    assert "other, k" in cli("run k.asc").err
    assert cli("run k.asc --entry k<int16_t> -p n=4 --json").err == "8\n"


def test_without_a_compiler_python_kernels_still_work(cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    reply = cli("run add.asc")
    assert (reply.status, "apt install g++" in reply.err) == (2, True)
    assert cli("run add").status == 0


def test_blocks_that_store_the_same_values_only_warn_in_a_program(cli):
    write(
        k_asc="""#include "tikicpulib.h"
        __global__ void k(__gm__ int *z, int step) {
            AscendC::GlobalTensor<int> zGm;
            zGm.SetGlobalBuffer(z);
            AscendC::InitGlobalMemory(zGm, 8, 1 + step * block_idx);
        }
        int main() { for (int step = 0; step < 2; step++) k<<<2>>>(AscendC::GmAlloc(32), step); }
        """
    )
    runs = cli("run k.asc --json").json["runs"]
    found = [[(each["rule"], each["severity"]) for each in run["findings"]] for run in runs]
    assert found == [[("cross-core-race", "warning")], [("cross-core-race", "error")]]


@pytest.mark.parametrize(("defines", "expected"), [({}, False), ({"ALONE": "1"}, True)])
def test_a_main_in_a_dead_branch_makes_no_program(tmp_path, defines, expected):
    source = tmp_path / "k.cpp"
    source.write_text("struct A { void main() {} };\n#ifdef ALONE\nint main() {}\n#endif\n")
    assert CxxFiles((source,)).is_program(Bindings(defines=defines)) == expected


WORKSPACE = """\
#include "kernel_operator.h"
__global__ __vector__ void where(__gm__ int64_t *z, MARK GM_ADDR scratch, GM_ADDR tiling)
{
    AscendC::GlobalTensor<int64_t> zGm;
    zGm.SetGlobalBuffer(z);
    zGm.SetValue(0, GetSysWorkSpacePtr() ? scratch - GetSysWorkSpacePtr() : -1);
}
"""


@pytest.mark.parametrize(
    ("macros", "distance"),
    [
        ("-D MARK=__kfc_workspace__", 16 << 20),
        ("-D MARK=__gm__ -D HAVE_WORKSPACE -D HAVE_TILING", 16 << 20),
        ("-D MARK=__gm__ -D HAVE_TILING", -1),
    ],
)
def test_an_entry_gives_the_system_its_part_of_the_workspace(cli, macros, distance):
    Path("where.asc").write_text(WORKSPACE)
    inputs = "--input scratch=uint8[64] --input tiling=uint8[8]"
    reply = cli(f"run where.asc {macros} {inputs} --output z=z.npy:int64[1] --strict")
    assert reply.status == 0, reply
    assert np.load("z.npy") == [distance]


FORGIVEN = """\
#include "acl/acl.h"
#include "kernel_operator.h"
struct Ring { int size : 8; };
__aicore__ constexpr int operator%(int index, const Ring &ring) { return index % ring.size; }
template <int... N>
constexpr int chained = (100 % ... % N);
static_assert(chained<30, 4> == 2 && 9 % Ring{5} == 4);

__global__ __vector__ void wrap(__gm__ int64_t *z, uint8_t count)
{
    AscendC::GlobalTensor<int64_t> zGm;
    zGm.SetGlobalBuffer(z);
    zGm.SetValue(0, 1000 % count * 2);
    zGm.SetValue(1, -17 % (int)(count + 5) * 2);
}

int main()
{
    int64_t *z, *host, stack;
    aclrtMalloc((void **)&z, 16, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMallocHost((void **)&host, 16);
    wrap<<<1, nullptr, nullptr>>>(z, 0);
    aclrtMemcpy(host, 16, z, 16, ACL_MEMCPY_DEVICE_TO_HOST);
    return host[0] != 2000 || host[1] != -4 || !aclrtFreeHost(&stack) || aclrtFreeHost(host);
}
"""


def test_a_remainder_by_zero_and_a_stray_free_do_not_end_the_program(cli):
    Path("forgiven.asc").write_text(FORGIVEN)
    reply = cli("run forgiven.asc --json")
    assert reply.status == 0, reply
    (finding,) = reply.json["runs"][0]["findings"]
    assert (finding["rule"], finding["locations"][0]["line"]) == ("invalid-argument", 13)


BLOCK_LOCAL = """\
#include "kernel_operator.h"
using namespace AscendC;
__BLOCK_LOCAL__ __inline__ int64_t mine;
__BLOCK_LOCAL__ __inline__ int64_t counts[2];
__global__ __mix__(0, 1) void remember(__gm__ int64_t *z)
{
    mine = 10 * GetBlockIdx();
    counts[1] += 1;
    SyncAll();
    GlobalTensor<int64_t> zGm;
    zGm.SetGlobalBuffer(z);
    zGm.SetValue(8 * GetBlockIdx(), mine + counts[1]);
}
"""


def test_each_core_has_its_own_block_local_variables(cli):
    Path("own.asc").write_text(BLOCK_LOCAL)
    reply = cli("run own.asc --cores 3 --output z=z.npy:int64[24] --input z=zeros --strict")
    assert reply.status == 0, reply
    assert np.load("z.npy")[::8].tolist() == [1, 11, 21]
