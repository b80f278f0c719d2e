"""A kernel's declared type, and the registers that one launch leaves to the next."""

from pathlib import Path

import pytest

from aicore_sim.cxx.build.dialect import translate
from aicore_sim.cxx.build.syntax.unit import Unit

PROGRAM = """\
#include <cstdio>
#include "kernel_operator.h"
#include "tikicpulib.h"
using namespace AscendC;
template <int mode>
__aicore__ void Meet() { CrossCoreSetFlag<mode, PIPE_MTE3>(0); CrossCoreWaitFlag(0); }

__global__ __vector__ void vector_sync() { SyncAll(); }
__global__ __aicore__ void vector_flag()
{ Meet<0>(); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }
__global__ __mix__(0, 1) void fine() { SyncAll(); Meet<0>(); }
__global__ __mix__(0, 1) void pair() { Meet<1>(); }
__global__ __mix__(0, 1) void with_cube() { SyncAll<false>(); }
__global__ __aicore__ void undeclared() { SyncAll<false>(); }

__global__ __vector__ void leaves_atomic() { TPipe pipe; SetAtomicAdd<float>(); }
__global__ __vector__ void store(__gm__ float *z, bool resets)
{
    if (resets) InitSocState();
    LocalTensor<float> a(TPosition::VECCALC, 0, 8);
    GlobalTensor<float> out;
    out.SetGlobalBuffer(z);
    Duplicate(a, 3.0f, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, a, 8);
}

int main()
{
    vector_sync<<<2>>>(); vector_flag<<<2>>>(); fine<<<2>>>(); pair<<<2>>>();
    with_cube<<<2>>>(); undeclared<<<2>>>();
    float *z = (float *)GmAlloc(32);
    z[0] = 10;
    leaves_atomic<<<1>>>();
    store<<<1>>>(z, false);
    float inherited = z[0];
    store<<<1>>>(z, true);
    std::fprintf(stderr, "stored %g, then %g", inherited, z[0]);
}
"""


def test_each_launch_of_a_program(cli):
    Path("types.asc").write_text(PROGRAM)
    reply = cli("run types.asc --json")
    found = {
        run["kernel"]: [(each["rule"], each["severity"]) for each in run["findings"]]
        for run in reply.json["runs"]
    }
    assert found == {
        "vector_sync": [("flag-misuse", "warning")],
        "vector_flag": [("flag-misuse", "error")],
        "fine": [],
        "pair": [("flag-misuse", "error")],
        "with_cube": [("deadlock", "error")],
        "undeclared": [("deadlock", "warning")],
        "leaves_atomic": [("leak", "warning")],
        "store": [],
    }
    assert "stored 13, then 3" in reply.err


@pytest.mark.parametrize(("key", "cores"), [(7, (1, 2, True)), (8, (0, 1, False))])
def test_a_tiling_keys_type_comes_before_the_default(key, cores):
    text = f"""
    __global__ __cube__ void other() {{}}
    __global__ void op() {{
        aicore_sim_default_type(KERNEL_TYPE_AIV_ONLY);
        aicore_sim_key_type(0x7UL, {key}ULL, KERNEL_TYPE_MIX_AIC_1_2);
    }}
    __global__ void caller() {{ op(); }}
    """
    types = [entry.kernel_type[:3] for entry in translate(Unit(text)).entries]
    assert types == [(1, 0, False), cores, cores]
