"""The text transformations, without a compiler."""

import pytest

from aicore_sim import UsageError
from aicore_sim.cxx.build.dialect import translate
from aicore_sim.cxx.build.overrides import apply_overrides


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#define N 2 // two\r\nint a;", "#define N 7  // two\r\nint a;"),
        ("#  define N (1 + \\\n 2)\nint a;", "#  define N 7 \\\n\nint a;"),
        ("static constexpr std::size_t N = f(1, 2);", "static constexpr std::size_t N = 7 ;"),
        ("constexpr int M = 1, N = 2, K = N;", "constexpr int M = 1, N = 7 , K = N;"),
        ("const uint32_t N{2};", "const uint32_t N{ 7 };"),
        ('// constexpr int N = 1;\nconst char *s = "const int N = 1;";', None),
        ("void f(const int N = 1); void g() { if constexpr (N == 1) { N = 2; } }", None),
        ("template <const int N = 1> struct A { int a; };", None),
        ("#define N(x) x\n#define NN 1", None),
    ],
)
def test_only_definitions_are_overridden(tmp_path, before, after):
    path = tmp_path / "k.h"
    path.write_bytes(before.encode())
    assert apply_overrides([path], {"N": "7"}, ()).texts[path] == (after or before)


def test_a_value_cannot_bring_code_of_its_own():
    with pytest.raises(UsageError, match="simple expression"):
        apply_overrides([], {"N": "1; int a = 2"}, ())


def test_a_launch_keeps_its_lines_and_its_template_arguments():
    text, *_ = translate('puts("<<<a>>>(");\nops::k<A<B>, 2>\n  <<<n >> 1, 0, s>>>(x);\nend')
    assert text.splitlines()[0] == 'puts("<<<a>>>(");'
    assert "{ ops::k<A<B>, 2>" in text.splitlines()[1]
    assert text.splitlines()[2:] == ["  (aicore_sim_a...); }, n >> 1, 0, s)(x);", "end"]


def test_an_entrys_parameters_are_found():
    source = (
        "__global__ void k(const uint8_t * x, Pair<int, 2> p, int n = f(1, 2), float) {}"
    )
    (entry,) = translate(source)[1]
    assert entry.parameters == [
        ("x", "uint8_t *"),
        ("p", "Pair"),
        ("n", "int"),
        ("argument3", "float"),
    ]
