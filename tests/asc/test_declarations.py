"""A call is declared once: its C++, its exports and its reference follow from that."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from aicore_sim import asc
from aicore_sim.asc import declarations
from aicore_sim.asc.declarations import declare, struct
from codegen.exports import Export
from codegen.files import HEADERS, ROOT, generated_files
from codegen.headers import headers
from codegen.signatures import DeclarationError


def test_the_generated_files_are_fresh():
    files = generated_files()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert stale == [], "run python -m codegen"
    assert set(HEADERS.iterdir()) <= set(files), "run python -m codegen"


ROW = """
copy_sign = _binary("CopySign", {"*": FLOATS, "narrow": (float16,)}, np.copysign, Cost.SIMPLE,
                    "dst = src0 with the sign of src1")
"""

PYTHON_KERNEL = """
import numpy as np
from aicore_sim import Case, asc

assert "copy_sign" in asc.__all__

@asc.jit
def sign(x: asc.GlobalAddress, z: asc.GlobalAddress):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    a = asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 0, 256)
    asc.data_copy(a, source, 256)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.copy_sign(a, a, a[128:], 64)
    asc.copy_sign(a[64:], a[64:], a[192:], 64, 1, asc.BinaryRepeatParams())
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(target, a, 128)

def case():
    return Case(sign, inputs={"x": np.load("x.npy")}, outputs={"z": np.zeros(128, np.float32)})
"""

CXX_KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void sign(__gm__ float *x, __gm__ float *z) {
    GlobalTensor<float> source, target;
    source.SetGlobalBuffer(x);
    target.SetGlobalBuffer(z);
    LocalTensor<float> a(TPosition::VECCALC, 0, 256);
    DataCopy(a, source, 256);
    PipeBarrier<PIPE_ALL>();
    CopySign(a, a, a[128], 64);
    CopySign<float, true>(a[64], a[64], a[192], 64, 1, {});
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, a, 128);
}
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A copy of the project with one more row in the table of elementwise calls."""
    root = tmp_path_factory.mktemp("project")
    for folder in ("aicore_sim", "codegen", "configs", "kernels"):
        shutil.copytree(ROOT / folder, root / folder)
    (root / "docs").mkdir()
    with (root / "aicore_sim/asc/vector/elementwise.py").open("a") as table:
        table.write(ROW)
    done = python(root, "-m codegen")
    assert done.returncode == 0, done.stderr
    (root / "sign.py").write_text(PYTHON_KERNEL)
    (root / "sign.asc").write_text(CXX_KERNEL)
    np.save(root / "x.npy", np.random.default_rng(0).normal(size=256).astype(np.float32))
    return root


def python(root, arguments):
    return subprocess.run(
        [sys.executable, *arguments.split()],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root)},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("kernel", ["sign.py", "sign.asc"])
def test_one_row_makes_a_call_in_both_languages(extended, kernel):
    output = f"{kernel}.npy"
    files = f"--input x=x.npy --output z={output}:float32[128]"
    done = python(extended, f"-m aicore_sim run {kernel} {files}")
    assert done.returncode == 0, done.stdout + done.stderr
    x = np.load(extended / "x.npy")
    expected = np.where(x[128:] < 0, -1, 1) * np.abs(x[:128])
    np.testing.assert_array_equal(np.load(extended / output), expected)


def test_the_new_call_is_in_the_reference(extended):
    page = (extended / "docs/reference.md").read_text("utf-8")
    meaning = "dst = src0 with the sign of src1."
    assert f"| CopySign | {meaning} | float16, float32; on narrow: float16 |" in page


def test_an_architecture_may_have_other_legal_types(extended):
    (extended / "narrow.toml").write_text('extends = "2201"\n')
    (extended / "chip.toml").write_text('extends = "910B2"\narch = "narrow.toml"\n')
    files = "--input x=x.npy --output z=z.npy:float32[128]"
    done = python(extended, f"-m aicore_sim run sign.py --chip chip.toml {files}")
    assert done.returncode == 1
    assert "CopySign does not take float32 on this chip, only float16" in done.stdout


@pytest.fixture
def cxx():
    """Declares a function or a struct for one test, and gives its C++ without line breaks."""
    before = set(declarations.DECLARATIONS)

    def generate(declaration, value):
        value.__module__ = "aicore_sim.asc.trial.module"
        files = headers([Export(value.__module__, value.__name__, declaration(value))])
        return " ".join(files.get("trial.h", files["structs.h"]).split()).replace(
            "aicore_sim::", ""
        )

    yield generate
    for added in set(declarations.DECLARATIONS) - before:
        del declarations.DECLARATIONS[added]


def scale(
    dst: asc.LocalTensor,
    factor: float,
    temp_buffer: asc.LocalTensor | None = None,
    row_count: int = 1,
    is_set_mask: bool = True,
) -> None: ...


def test_an_overload_follows_from_the_python_signature(cxx):
    assert (
        "template <class T, bool isSetMask = true> void Scale(const LocalTensor<T> &dst, "
        "Scalar<T> factor, const LocalTensor<uint8_t> &tempBuffer, int64_t rowCount, "
        'AICORE_SIM_HERE) { call(here, "scale", dst, factor, tempBuffer, rowCount, isSetMask); }'
    ) in cxx(declare("Scale"), scale)


def test_arguments_reach_python_by_name(cxx):
    text = cxx(declare("Scale", "<T, _fast: bool>(row_count, temp_buffer?, factor, dst)"), scale)
    assert 'call(here, "scale", dst, factor, tempBuffer, rowCount);' in text
    assert 'call(here, "scale", dst, factor, nullptr, rowCount);' in text
    text = cxx(declare("Scale", "<T, is_set_mask>(dst, factor)"), scale)
    assert 'keyword("is_set_mask", isSetMask));' in text


def test_a_struct_has_the_fields_and_defaults_of_its_dataclass(cxx):
    @dataclass
    class Window:
        row_count: int = 4
        is_padded: bool = False

    assert (
        "struct Window { uint16_t rowCount = 4; bool isPadded = false; "
        'AICORE_SIM_STRUCT("Window", rowCount, isPadded) };'
    ) in cxx(struct("{...}", integer="uint16_t"), Window)


@pytest.mark.parametrize(
    ("overload", "problem"),
    [
        ("<T>(dst, factor, rows)", "Python has no parameter rows"),
        ("<T>(dst, factor, rows: uint8_t)", "Python has no parameter rows"),
        ("<T>(dst)", "gives Python no factor"),
        ("dst, factor", "is not of the form"),
    ],
)
def test_a_declaration_that_does_not_fit_is_refused(cxx, overload, problem):
    with pytest.raises(DeclarationError, match=f"scale: .*{problem}"):
        cxx(declare("Scale", overload), scale)
