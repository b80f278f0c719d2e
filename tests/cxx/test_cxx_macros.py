"""C++ is built for the kind of core that the chip's architecture describes."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import aicore_sim
from aicore_sim.base import bundled

TELLER = """
#include "kernel_operator.h"
#ifndef NEW_CORE
#define NEW_CORE 0
#endif
#ifndef NEW_KIND
#define NEW_KIND 0
#endif
__global__ __aicore__ void tell(__gm__ int32_t *z) {
    z[0] = __NPU_ARCH__, z[1] = __DAV_C220_VEC__, z[2] = NEW_CORE, z[3] = NEW_KIND;
}
"""
ARCH = """
extends = "2201"
macros = { NEW_CORE = 7 }
kinds.AIV.macros = { NEW_KIND = 9 }
"""


@pytest.fixture(autouse=True)
def files(cli):
    Path("tell.asc").write_text(TELLER)
    Path("arch.toml").write_text(ARCH)
    Path("new.toml").write_text('extends = "910B2"\narch = "arch.toml"\n')


def test_a_loaded_kernel_follows_each_launchs_chip():
    kernel, z = aicore_sim.load("tell.asc"), np.zeros(4, np.int32)
    for chip, macros in [("910B2", [0, 0]), ("new.toml", [7, 9]), ("910B4", [0, 0])]:
        assert aicore_sim.simulate(kernel, z, chip=chip).ok
        assert z.tolist() == [2201, 1, *macros]


def test_the_command_builds_for_its_chip(cli):
    assert cli("run tell.asc --chip new.toml --output z=z.npy:int32[4]").status == 0
    assert np.load("z.npy").tolist() == [2201, 1, 7, 9]


def test_a_loaded_operator_follows_each_launchs_chip():
    shutil.copytree(bundled.KERNELS / "ScaledAdd", "Op")
    [source] = Path("Op/op_kernel").glob("*.cpp")
    source.write_text("#if NEW_KIND == 9\n#error not for this core\n#endif\n" + source.read_text())
    operator, x = aicore_sim.load("Op"), np.ones(64, np.float16)
    assert operator(x, x, alpha=2.0).tolist() == [3] * 64
    with pytest.raises(aicore_sim.CompileError, match="not for this core"):
        operator(x, x, chip="new.toml")
