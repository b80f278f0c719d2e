"""Seeded junk for each of our own parsers, which must take it or refuse it with a message."""

import io
import json
import math
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from rich.console import Console

from aicore_sim import UsageError, load_runs
from aicore_sim.cxx.build.dialect import translate
from aicore_sim.cxx.build.overrides import with_macros
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.studies.calibrate.profiler import median_times, read_tasks
from aicore_sim.targets.arguments.tensors import TensorSource
from aicore_sim.views.exports.saved_run import DESCRIPTION
from aicore_sim.views.terminal.run import print_run

ODD = ["", "-1", "1e308", "nan", "9" * 20, "9" * 5000, *"0 \n\0²٣张~#:,\"'\\"]

SOURCE = """\
#define N 4
__BLOCK_LOCAL__ int count = 0;
template <class T> __global__ __aicore__ void exp(__gm__ T *x, int n) { if (1 == 2) n %= n % n; }
extern "C" __global__ __mix__(1, 2) __have_workspace__(1) void k(__kfc_workspace__ char *w) {
    aicore_sim_key_type(1, 0x1, KERNEL_TYPE_AIV_ONLY); /* a "remark" */
}
int main() { ::exp<float><<<8, 0,
    0>>>(0, 1); k<<<1>>>(R"x(<<<)x"); }
"""
PROFILE = """\
Op Name,Task Duration(us),Block Dim,Current Freq,Input Shapes,aiv_vec_time(us),aiv_mte2_time(us)
add,9.5,2,1800,"8,2048",0.3,4.1
add,9.7,2,1800,"8,2048",0.4,N/A
"""


def mutants(text, count):
    """Each has a few of the text's tokens dropped, moved or replaced."""
    chance, tokens = random.Random(0), re.findall(r"<<<|>>>|[\w.]+|\s+|.", text)
    for _ in range(count):
        changed = tokens[:]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(changed) + 1)
            changed[at : at + chance.randrange(3)] = [chance.choice(chance.choice((tokens, ODD)))]
        yield "".join(changed)


def test_tensor_specifications(tmp_path):
    (tmp_path / "x.bin").write_bytes(bytes(32))
    np.savez(tmp_path / "all.npz", x=np.zeros(16, np.float16))
    taken = 0
    for seed in ("x.bin:float16[2,8]", "zeros:int4[3]", "half[8, 2]", "all.npz#x:float16[16]"):
        for text in mutants(seed, 600):
            with suppress(UsageError):
                source = TensorSource.parse(text, tmp_path)
                layout = source.own_layout("x", None)
                if layout.size < 10_000:
                    assert source.read("x", layout, 0).shape == layout.shape, text
                    taken += 1
    assert taken > 100


def test_rewriting_keeps_every_line():
    for mutant in mutants(SOURCE, 600):
        text = '# 1 "k.asc"\n' + mutant.encode().decode("latin-1")
        assert translate(Unit(text), "exp<float>").unit.text.count("\n") == text.count("\n"), text
        assert with_macros(text, {"N": "7"}).count("\n") == text.count("\n"), text


def test_profiles(tmp_path):
    path, taken = tmp_path / "op_summary.csv", 0
    for text in (*mutants(PROFILE, 1500), re.sub(r"\d\.\d", "1e308", PROFILE)):
        path.write_text(text, "utf-8")
        with suppress(UsageError):
            times = median_times(read_tasks([path]), 1)
            assert all(0 <= us < math.inf for us in (times.task_us, *times.pipe_us.values())), text
            taken += 1
    assert taken > 100


def places(tree):
    """Each list or dict in it, with each of its keys."""
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def test_saved_runs(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "stored/format-2.run") as archive:
        original = {name: archive.read(name) for name in archive.namelist()}
    chance, path, taken = random.Random(0), tmp_path / "junk.run", 0
    junk = [None, -1, 0, 10**400, 1e308, math.inf, math.nan, "", "inf", "[/x]", [], [0], {}, True]
    for _ in range(400):
        members = dict(original)
        if chance.random() < 0.7:
            description = json.loads(members[DESCRIPTION])
            parent, key = chance.choice(list(places(description)))
            parent[key] = chance.choice(junk)
            members[DESCRIPTION] = json.dumps(description)
        else:
            name = chance.choice(list(members))
            members[name] = data = bytearray(members[name])
            data[chance.randrange(len(data))] = chance.randrange(256)
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        try:
            runs = load_runs(path)
        except UsageError:
            continue
        for run in runs:
            assert run.to_dict()["kernel"] == run.kernel
            print_run(run, Console(file=io.StringIO(), markup=False))
            taken += 1
    assert taken > 40
