"""Code that g++ takes and a card's compiler refuses, and kernels that read what nothing sets."""

import json
import re
import shutil

import numpy as np
import pytest

import aicore_sim
from aicore_sim.arch.chip import load_chip
from aicore_sim.base import bundled
from aicore_sim.cli import main
from aicore_sim.cxx.build import library
from aicore_sim.cxx.build.device.check import check_units
from aicore_sim.cxx.build.dialect import translate
from aicore_sim.cxx.build.preprocessor import Sources, preprocess

MACROS = library.core_macros(load_chip("910B2").arch)
HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
FUNCTION = "__aicore__ inline"
HOLDER = (
    "struct Plan {{ int rows, skip; }};\n"
    "struct Op {{ __aicore__ Op() {{}} __aicore__ void Init(GM_ADDR t) {{ {} }}\n"
    "__aicore__ int Run() {{ return plan.rows + plan.skip; }} Plan plan; }};"
)
USE_HOLDER = "Op op; op.Init(x); op.Run();"

# What is said; the declarations and the kernel's body; and the same once mended.
FAULTS = [
    ("uint32_t to float", ("", "float v = (float)n;"), ("", "float v = (int32_t)n + (float)8u;")),
    ("uint64_t to float", ("", "f = float(n * 8ul);"), ("", "f = float(1.0f * n) / (n * 8ul);")),
    ("float to uint16_t", ("", "auto v = uint16_t(f);"), ("", "uint16_t v = int32_t(f);")),
    ("double sum", ("", "double sum = f; f = sum;"),
     ("constexpr double HALF = 0.5;", "f = f * HALF + 0.25;")),
    ("cast to double", ("", "f = (double)f * 3;"), ("", "f = (double)2 * 3;")),
    ("scalar half", ("", "half h = f; h += h;"), ("", "half h = f; h = float(h) * 2;")),
    ("bfloat16_t", ("", "bfloat16_t b = f;"), ("", "bfloat16_t b = ToBfloat16(f), c = 0, d = b;")),
    ("bfloat16_t", ("", "f = ToBfloat16(f);"), ("", "f = ToFloat(ToBfloat16(f));")),
    ("bfloat16_t", ("", "if (n) f = (float)ToBfloat16(f);"), ("", "if (n) f = ToBfloat16(f);")),
    ("host function Twice", ("int Twice(int a) { return 2 * a; }", "Twice(n);"),
     ("constexpr int Twice(int a) { return 2 * a; }", "Twice(2); [&] { n++; }(); likely(n);")),
    ("lives on the host", ("int rows = 3;", "n = rows;"), ("const int rows = 3;", "n = rows;")),
    ("std::vector", ("#include <vector>", "std::vector<int> v;"),
     ("#include <limits>", "f = std::numeric_limits<float>::max();")),
    ("malloc", ("#include <cstdlib>", "malloc(n);"), ("#include <cstdlib>", "abs(int(n));")),
    ("new", ("", "new int;"), ("#include <new>", "new (&f) float;")),
    ("virtual function Go", ("struct A { __aicore__ virtual void Go() {} };", "A a; a.Go();"),
     ("struct A { __aicore__ void Go() {} };", "A a; a.Go();")),
    ("virtual base", ("struct A {}; struct B : virtual A {};", "B b;"),
     ("struct A {}; struct B : A {};", "B b;")),
    ("recursion", (f"{FUNCTION} int F(int a) {{ return a ? F(a - 1) : 0; }}", "F(n);"),
     (f"template <int N> {FUNCTION} void F() {{ if constexpr (N > 0) F<N - 1>(); }}", "F<3>();")),
    ("drops __gm__", ("", "auto p = x + 4; f = *(float *)p;"),
     ("using Real = __gm__ float;", "f = *(__gm__ float *)x + *(Real *)x + *(float *)&n;")),
    ("uint16_t blockLen", ("", "DataCopyParams p{1, n, 0, 0};"),
     ("", "DataCopyParams p{1, uint16_t(n), 0, 0}, q(1, n, 0, 0);")),
    ("to uint8_t", ("struct A { uint8_t a; };", "A a{n};"),
     ("struct A { uint8_t a; };", "A a{7};")),
    ("uint32_t to the", ("", "DataCopyExtParams e; DataCopyParams p{1, e.blockLen, 0, 0};"),
     ("struct A { uint16_t a; };",
      "DataCopyParams p; A a{p.blockLen}; DataCopyExtParams e{p.blockCount, 32, 0, 0, 0};")),
    ("40,000 bytes", ("", "float a[5000]; { float b[5000]; }"),
     ("", "{ float a[5000]; } { float b[5000]; }")),
    ("sum is read", ("", "float sum; sum += f;"), ("", "float sum; float &same = sum; f = sum;")),
    ("plan.skip is read", (HOLDER.format("plan.rows = 1;"), USE_HOLDER),
     (HOLDER.format("__builtin_memcpy(&plan, t, 8);"), USE_HOLDER)),
    ("not checked", ("", "int *p = n;"), ("", "int *p = nullptr;")),
]  # fmt: skip


@pytest.fixture
def remarks(tmp_path):
    def check(text):
        (tmp_path / "k.asc").write_text(HEAD + text)
        (unit,) = preprocess(Sources((tmp_path / "k.asc",)), MACROS)
        return check_units([translate(unit).unit])

    return check


def kernel(declarations, body):
    entry = "__global__ __aicore__ void k(GM_ADDR x, uint32_t n, float f)"
    return f"{declarations}\n{entry} {{\n{body}\n}}\n"


@pytest.mark.parametrize(("said", "faulty", "mended"), FAULTS, ids=[each[0] for each in FAULTS])
def test_a_fault_is_named_and_its_twin_is_clean(remarks, said, faulty, mended):
    (found,) = remarks(kernel(*faulty))
    assert said in found.summary
    assert found.rule == ("uninitialized" if "is read" in said else "device-compile")
    assert found.code in "\n".join(faulty).splitlines()
    assert remarks(kernel(*mended)) == []


def test_a_template_is_judged_for_the_types_that_it_is_launched_with(remarks):
    text = """template <class T> struct Op { __aicore__ T Square(T a) {
        if constexpr (sizeof(T) == 4) return a * a;
        else return a + a; } };
    template <class T> __global__ __aicore__ void k(T a) { Op<T>().Square(a); }
    template <class T> void launch() { k<T><<<1, nullptr, nullptr>>>(T(1)); }
    int main() { launch<%s>(); }"""
    assert remarks(text % "float") == []
    assert [each.line for each in remarks(text % "half")] == [5]


def test_host_code_and_dead_branches_are_left_alone(remarks):
    host = "double Mean(unsigned n) { double sum = (float)n; return sum; }"
    body = "if constexpr (false) { f = (float)n; char c{n}; }\n#if 0\nf = (float)n;\n#endif"
    assert remarks(kernel(host, body)) == []


def test_an_entry_takes_only_plain_data(remarks):
    text = "struct A { int a = 1; };\n__global__ __aicore__ void k(A %s) {}"
    assert remarks(text % "a") == []
    assert ["not plain data" in each.summary for each in remarks(text % "&a")] == [True]


def test_a_loaded_kernel_keeps_its_findings_with_its_build(tmp_path, monkeypatch):
    source = tmp_path / "k.asc"
    source.write_text(HEAD + kernel("", "f = (float)n;"))
    arguments = np.zeros(8, np.uint8), 1, 1.0
    first = aicore_sim.simulate(aicore_sim.load(source), *arguments)
    assert first.ok
    assert [(each.rule, each.locations[0].line) for each in first.findings] == [
        ("device-compile", 5)
    ]
    monkeypatch.delattr(library, "check_units")
    again = aicore_sim.load(source)
    assert aicore_sim.simulate(again, *arguments).findings == first.findings
    assert aicore_sim.simulate(again, *arguments, ignore="device-compile").findings == []


@pytest.mark.parametrize(
    ("condition", "options", "lines"),
    [
        ("__CCE_AICORE__ >= 220", [], [6]),
        ("__CCE_AICORE__ >= 220", ["--ignore", "device-compile"], []),
        ("!defined(__CCE_AICORE__) || __CCE_AICORE__ >= 220", [], []),
    ],
)
def test_a_launch_that_only_the_device_pass_sees(tmp_path, capfd, condition, options, lines):
    source = tmp_path / "k.asc"
    source.write_text(
        f"{HEAD}__global__ __aicore__ void k() {{}}\nint main() {{\n#if {condition}\n"
        "k<<<1, nullptr, nullptr>>>();\n#endif\nreturn 0; }"
    )
    assert main(["run", str(source), "--json", *options]) == 0
    found = json.loads(capfd.readouterr().out)["findings"]
    assert [each["locations"][0]["line"] for each in found] == lines


def test_an_operators_kernel_is_checked_and_its_host_side_is_not(tmp_path):
    folder = shutil.copytree(bundled.KERNELS / "ScaledAdd", tmp_path / "ScaledAdd")
    (source,) = (folder / "op_kernel").glob("*.cpp")
    fault = r"\g<0> float blocks = (float)(uint32_t)AscendC::GetBlockNum();"
    source.write_text(re.sub(r"GET_TILING_DATA.*;", fault, source.read_text(), count=1))
    x = np.ones(64, np.float32)
    (found,) = aicore_sim.simulate(aicore_sim.load(folder), x, x).findings
    assert (found.rule, found.locations[0].file) == ("device-compile", str(source))
