"""Loops of GetValue and SetValue take short cuts, which must change nothing."""

from collections import Counter

import numpy as np
import pytest
from harness import VECCALC, gm, rules

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.program.op import Kind
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

SHARE = 9008  # more than the scalar cache holds
SOURCE = """\
#include "kernel_operator.h"
using namespace AscendC;
__global__ void loops(__gm__ int32_t *x, __gm__ half *z, int share, int written)
{
    GlobalTensor<int32_t> xGm;
    GlobalTensor<half> zGm;
    xGm.SetGlobalBuffer(x + GetBlockIdx() * share);
    zGm.SetGlobalBuffer(z + GetBlockIdx() * 2 * share);
    LocalTensor<int32_t> local(TPosition::VECCALC, 64, share);
    for (int i = 0; i < written; i++) {
        int32_t value = xGm.GetValue(i);
        local(i) = value - xGm.GetValue(0);
    }
    SyncAll();
    Adds(local, local, 1, share);
    for (int i = 0; i < share; i++) {
        zGm.SetValue(2 * i, local.GetValue((share + 39 - i) % share));
    }
}
"""


def in_python(x, z, share, written):
    x_gm, z_gm = gm(x + asc.get_block_idx() * share), gm(z + asc.get_block_idx() * 2 * share)
    local = asc.LocalTensor(asc.int32, VECCALC, 64, share)
    for i in range(written):
        value = x_gm.get_value(i)
        local.set_value(i, value - x_gm.get_value(0))
    asc.sync_all()
    asc.adds(local, local, 1, share)
    for i in range(share):
        z_gm.set_value(2 * i, float(local.get_value((share + 39 - i) % share)))


@pytest.fixture(scope="module", params=["C++", "Python"])
def kernel(request, tmp_path_factory):
    if request.param == "Python":
        return in_python
    path = tmp_path_factory.mktemp("loops") / "loops.asc"
    path.write_text(SOURCE)
    return aicore_sim.load(path)


def test_every_access_is_made_and_recorded(kernel):
    x = np.random.default_rng(0).integers(-999, 999, (2, SHARE), np.int32)
    z = np.full((2, SHARE, 2), 7, np.float16)
    launch = Launch(kernel, {"x": x, "z": z, "share": SHARE, "written": SHARE}, "loops", 2)
    result = run_launch(launch, Settings(load_chip("910B2"), keep_program=True))
    assert rules(result) == []
    np.testing.assert_array_equal(z[..., 0], np.roll(x - x[:, :1] + 1, -40, axis=1)[:, ::-1])
    assert (z[..., 1] == 7).all()
    for stream in result.program.streams:
        counts = Counter()
        for op, _, _ in result.program.instructions(stream):
            if op.kind is Kind.SCALAR_ACCESS:
                [access] = op.reads + op.writes
                counts[access.space, bool(op.writes)] += op.work.accesses
        assert sorted(counts.values()) == [SHARE, SHARE, SHARE, 2 * SHARE]


def test_junk_in_the_middle_of_a_loop_is_still_found(kernel):
    x, z = np.zeros(64, np.int32), np.zeros(128, np.float16)
    assert rules(aicore_sim.simulate(kernel, x, z, 64, 63)) == ["uninitialized"]
