"""What the front end sees in a preprocessed unit, and the rewrites of its text."""

import pytest

from aicore_sim import UsageError
from aicore_sim.cxx.build.dialect import translate
from aicore_sim.cxx.build.overrides import postscript, require_simple, with_constants, with_macros
from aicore_sim.cxx.build.syntax.tree import Tree
from aicore_sim.cxx.build.syntax.unit import Unit


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#define N 2 // two\r\nint a;", "#define N 7  // two\r\nint a;"),
        ("#  define N (1 + \\\n 2)\nint a;", "#  define N 7 \\\n\nint a;"),
        ("#define N(x) x\n#define NN 1\n/*\n#define N 1 */", None),
    ],
)
def test_only_a_macros_definitions_are_overridden(before, after):
    assert with_macros(before, {"N": "7"}) == (after or before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("static constexpr long N = (1,\n2);", "static constexpr long N = 7 \n;"),
        ("constexpr int M = 1, N = 2, K = N;", "constexpr int M = 1, N = 7 , K = N;"),
        ("const unsigned N{2};", "const unsigned N{ 7 };"),
        ("template <int> void f() { const int N = 1; }",
         "template <int> void f() { const int N = 7 ; }"),
        ('const char *s = "const int N = 1;";', None),
        ("void f(const int N = 1); void g() { int N = 1; N = 2; }", None),
        ("template <const int N = 1> struct A { int a; };", None),
    ],
)  # fmt: skip
def test_only_a_constants_definitions_are_overridden(before, after):
    values = [line for line in postscript({"N": "7"}).splitlines() if not line.startswith("#")]
    (unit,), _ = with_constants([Unit("\n".join([before, *values]))], ["N"])
    assert unit.text.rstrip() == (after or before)


def test_a_value_cannot_bring_code_of_its_own():
    with pytest.raises(UsageError, match="simple expression"):
        require_simple({"N": "1; int a = 2"})


def test_a_launch_keeps_its_lines_and_its_template_arguments():
    source = 'puts("<<<a>>>(");\nops::k<A<B>, 2>\n  <<<n >> 1, 0, s>>>(x);\nend'
    lines = translate(Unit(source)).unit.text.splitlines()
    assert lines[0] == 'puts("<<<a>>>(");'
    assert "{ ops::k<A<B>, 2>" in lines[1]
    assert lines[2:] == ["  (aicore_sim_a...); }, n >> 1, 0, s)(x);", "end"]


def test_an_entrys_parameters_are_found_through_aliases():
    source = """template <class, int> struct Pair {}; using Halves = const __gm__ _Float16 *;
    template <class T, bool fast> __global__ __mix__(1, 2) void
    k(Halves x, T *y, Pair<int, 2> p = {}, float = 1) {}"""
    (entry,) = Tree(Unit(source)).entries
    assert entry.parameters == [
        ("x", "half *"),
        ("y", "T *"),
        ("p", "Pair<int, 2>"),
        ("argument3", "float"),
    ]
    assert entry.template == [("T", "typename"), ("fast", "bool")]
    assert source[slice(*entry.body)] == "{}"
    assert entry.body[1] == len(source)


def test_only_a_comparison_of_numbers_is_settled_at_compile_time():
    source = "if (((1) == 2ULL)) a(); else if (1 == n) b(); else if (0) c();"
    assert translate(Unit(source)).unit.text == source.replace("if", "if constexpr", 1)


def test_only_the_programs_own_main_counts():
    assert translate(Unit("auto main() -> int { return 0; }")).has_main
    others = "int main(); struct A { int main() { return 0; } }; namespace n { void main() {} }"
    assert not translate(Unit(others)).has_main


def test_a_struct_is_laid_out_as_the_compiler_would():
    unit = Unit("namespace n { struct T { char a; long b[2]; short c; }; }")
    assert Tree(unit).struct("n::T") == [
        ("a", "char", 0, 1),
        ("b", "int64_t", 8, 16),
        ("c", "int16_t", 24, 2),
    ]
