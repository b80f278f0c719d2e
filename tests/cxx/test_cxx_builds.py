"""Code that clang takes and g++ refuses, honest exit statuses, and the build cache."""

from pathlib import Path

import pytest

from aicore_sim.cxx.build.library import build
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.cxx.build.toolchain import Compiler

TENSOR = "AscendC::LocalTensor<half> x;"
FOR_CLANG = {
    "template found by its arguments": (
        "namespace n { struct S {}; template <int v> int Of(S) { return v; } }",
        "Of<7>(n::S{})",
    ),
    "no template keyword": (
        "struct S { template <class T> int Get() { return sizeof(T) + 3; } };\n"
        "template <class Q> int Of(Q q) { return q.Get<float>(); }",
        "Of(S{})",
    ),
    "template that nothing uses": (
        "template <class T> struct S { AscendC::TQue<AscendC::TPosition::VECIN, 1> q;\n"
        "void Unused() { AscendC::LocalTensor<T> x = q.DeQue(); }\n int Of() { return 7; } };",
        "S<half>().Of()",
    ),
    "designators out of order": (
        "struct S { int a, b; }; S s = {\n.b = 9,\n.a = 2,\n};",
        "s.b - s.a",
    ),
    "attribute after the declarator": ("int Of() __attribute__((noinline)) { return 7; }", "Of()"),
    "specialisation in a class": (
        "struct S { template <class T> int Of(T) { return 1; }\n"
        "template <> int Of<half>(half) { return 4; }\n"
        "template <bool b> int If() { return 0; }\n template <> int If<true>() { return 2; } };",
        "S().Of(half(1)) + S().Of(1.0f) + S().If<true>() + S().If<false>()",
    ),
    "API function as a pointer": (
        "using namespace AscendC; using X = const LocalTensor<float> &;\n"
        "template <void (*op)(X, X, const int32_t &), int n> int Of() {\n"
        "TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 32); auto x = b.Get<float>();\n"
        "Duplicate(x, 1.0f * n, 8); op(x, x, 8); return x.GetValue(0); }\n"
        "int Both() { return Of<Abs, -4>() + Of<\n&AscendC::Sqrt<float>,\n9>(); }",
        "Both()",
    ),
    "narrowing": ("long n = 7; struct S { short a; };", "S{n}.a"),
    "half in mixed arithmetic": (
        "half h = 3; int Of(float x) { return x; }",
        "Of(h > 0 ? h : 0.0f) + Of(h + 1)",
    ),
    "jump over an initialisation": (
        "int Of(int n) { switch (n) { case 0: int a; a = 1; return a; default: return 7; } }",
        "Of(1)",
    ),
    "Cube call that nothing reaches": (
        '#include "lib/matmul_intf.h"\nusing namespace matmul;\n'
        "using A = MatmulType<AscendC::TPosition::GM, CubeFormat::ND, half>;\n"
        "struct S { Matmul<A, A, A> mm;\n void Cube() { mm.GetOffsetC(); }\n int n = 7; };",
        "S().n",
    ),
    "TBuf's default position": (
        "int Of(AscendC::TBuf<> &) { return 7; } AscendC::TBuf<AscendC::TPosition::VECCALC> b;",
        "Of(b)",
    ),
}


def kernel(declarations, value):
    Path("k.asc").write_text(
        f'#include "kernel_operator.h"\n{declarations}\n'
        f'__global__ __aicore__ void k() {{ AscendC::printf("%d %d", int({value}),\n'
        "__builtin_LINE()); }\n"
    )


@pytest.mark.parametrize("kind", FOR_CLANG)
def test_what_clang_takes_runs_with_its_line_numbers(cli, kind):
    declarations, value = FOR_CLANG[kind]
    kernel(declarations, value)
    reply = cli("run k.asc --json")
    assert reply.status == 0, reply.json
    assert reply.err.split() == ["7", str(4 + declarations.count("\n"))]


@pytest.mark.parametrize(
    ("declarations", "status", "words"),
    [
        ("int Of() { AscendC::Conv2D(); return 1; }", 4, "Conv2D exists on a card"),
        ("int Of() { return AscendC::MicroAPI::Anything(); }", 4, "MicroAPI"),
        ("int Of() { return __builtin_bitreverse32(1) + (int)(_BitInt(7))1; }", 4, "clang"),
        (f"int Of() {{ {TENSOR} AscendC::Copy(x, x, 8); return 1; }}", 4, "Copy with 3"),
        (f"int Of() {{ {TENSOR} AscendC::Select(x, x, x); return 1; }}", 3, "Select"),
        ("#include <algorithm>\nint Of() { return std::max(); }", 3, "max"),
        ("int Of() { return AscendC::AscendCUtils::Anything(); }", 4, "Anything"),
        ("int Of() { return GetBlockIdx(); }", 3, "GetBlockIdx"),
        ("int Of() { return AscendC::GetBlockIndex(); }", 3, "GetBlockIndex"),
        ("int Of() { return 1; }\nint Unused() { return lenght; }", 3, "k.asc:3"),
        ("struct S {}; int Of() { return S().Mmad(); }", 3, "Mmad"),
    ],
)
def test_a_failure_names_its_cause(cli, declarations, status, words):
    kernel(declarations, "Of()")
    reply = cli("run k.asc --json")
    assert (reply.status, words in reply.json["error"]) == (status, True), reply.json


def test_a_missing_include_gets_a_hint(cli):
    Path("k.asc").write_text("__global__ __aicore__ void k() { AscendC::TPipe pipe; }")
    reply = cli("run k.asc")
    assert (reply.status, '#include "kernel_operator.h"' in reply.err) == (3, True)


def test_a_dead_branch_decides_nothing(cli):
    dead = "constexpr int DEAD = 1;\n#define GONE 1\nint main() {}\n__global__ void other() {}"
    kernel(f"#if 0\n{dead}\n#endif\n#define NINE 9\nconstexpr int N = 1;", "N")
    assert cli("run k.asc -p N=NINE --json").err.split()[0] == "9"
    assert [cli(f"run k.asc -p {name}=2").status for name in ("DEAD", "GONE")] == [2, 2]


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """The compiler's command lines."""
    seen, run_all = [], Compiler.run_all

    def spy(compiler, jobs):
        seen.extend(arguments for arguments, _ in jobs if "--version" not in arguments)
        return run_all(compiler, jobs)

    monkeypatch.setattr(Compiler, "run_all", spy)
    for name in "abc":
        (tmp_path / f"{name}.cpp").write_text(f'#include "n.h"\nint {name}() {{ return N; }}')
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
    (tmp_path / "second/n.h").write_text("#define N 1")
    return seen


def built(folder, names):
    files = tuple(folder / f"{name}.cpp" for name in names)
    return build(Sources(files, (folder / "first", folder / "second")), ()).path


def test_a_source_compiles_once_and_a_second_build_starts_no_compiler(tmp_path, commands):
    first = built(tmp_path, "ab")
    commands.clear()
    assert built(tmp_path, "ab") == first
    assert commands == []
    built(tmp_path, "ac")
    assert sum("-c" in each for each in commands) == 1


def test_the_cache_notices_a_header_that_hides_another(tmp_path, commands):
    first = built(tmp_path, "a")
    (tmp_path / "first/n.h").write_text("#define N 2")
    assert built(tmp_path, "a") != first
