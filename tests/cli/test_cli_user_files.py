from pathlib import Path

import numpy as np
import pytest

CASE = """
def case(factor=2.0):
    return aicore_sim.Case(
        scale, {"x": vector}, {"z": vector}, {"count": 64}, lambda x: {"z": x * factor}
    )
"""
LAUNCH = """
import sys
x, z = np.ones(64, np.float32), np.zeros(64, np.float32)
scale[1](x, z, 64)
"""


def test_a_kernel_is_judged_by_its_own_reference(cli, user_file):
    user_file(CASE, "我的 kernels/mine.py")
    assert cli("run", "我的 kernels/mine.py").status == 0
    assert cli("run -p factor=2.5", "我的 kernels/mine.py").status == 1


def test_a_kernel_imports_its_siblings(cli, user_file):
    user_file(CASE, "project/sibling_with_case.py")
    Path("project/main.py").write_text("from sibling_with_case import case\n")
    assert cli("run project/main.py --json").json["runs"][0]["params"] == {"factor": 2.0}


def test_a_tensor_may_be_updated_in_place(cli, user_file):
    user_file("""
        def case():
            x = np.arange(64, dtype=np.float32)
            double = lambda x: scale.__wrapped__(x, x, 64)
            return aicore_sim.Case(
                double, {"x": x}, {"x": vector}, reference=lambda x: {"x": np.add(x, x, out=x)}
            )
    """)
    assert cli("run mine.py --output x=x.npy").status == 0
    assert np.load("x.npy").tolist() == list(range(0, 128, 2))


def test_json_keeps_what_the_file_prints_out_of_stdout(cli, user_file):
    user_file(CASE + "import os; print('from Python'); os.write(1, b'from C')")
    reply = cli("run mine.py --json")
    assert reply.json["ok"]
    assert reply.err.count("from Python") == reply.err.count("from C") == 1


def test_an_exception_shows_the_users_frames_alone(cli):
    Path("bad.py").write_text(
        "import aicore_sim\n"
        "def kernel():\n"
        "    int('x')\n"
        "def case():\n"
        "    return aicore_sim.Case(kernel)\n"
    )
    reply = cli("run bad.py --json")
    [finding] = reply.json["runs"][0]["findings"]
    assert (reply.status, finding["rule"], finding["locations"][0]["line"]) == (1, "crash", 3)
    assert reply.err.count('File "') == 1
    assert "ValueError" in reply.err
    assert "error[crash]" in cli("run bad.py").out


def test_a_syntax_error_does_not_compile(cli):
    Path("broken_sibling.py").write_text("x = 1\ndef case(:\n")
    Path("importer.py").write_text("import broken_sibling\n")
    for name in ("broken_sibling.py", "importer.py"):
        reply = cli("run --json", name)
        assert reply.status == 3
        assert 'broken_sibling.py", line 2' in reply.json["error"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"count"', '"cuont"', "did you mean 'count'"),
        ('{"count": 64}', "{}", "takes count"),
        ('{"z": x * factor}', "(x, x)", "returns 2 values, but the outputs are: z"),
        ("x * factor", "x[:3]", "its reference is (3,)"),
        ("return ", "", "must return an aicore_sim.Case"),
        ("factor=2.0", "factor", "-p factor=VALUE"),
        ("def case", "def cases", "launched no kernel"),
    ],
)
def test_a_wrong_case_is_explained(cli, user_file, old, new, cause):
    user_file(CASE.replace(old, new))
    reply = cli("run mine.py")
    assert reply.status == 2
    assert cause in reply.err


def test_a_program_runs_once_with_its_arguments(cli, user_file):
    user_file(
        LAUNCH + "for case in [1]: aicore_sim.simulate(scale, x, z, 64)\n"
        "print(__name__, sys.argv[1:])"
    )
    reply = cli("run mine.py --json --chip 910B4 -- -p --help")
    assert [run["chip"] for run in reply.json["runs"]] == ["910B4", "910B4"]
    assert (reply.status, reply.err) == (0, "__main__ ['-p', '--help']\n")
    assert cli("run mine.py -p count=1").status == 2


@pytest.mark.parametrize(
    ("ending", "rules"),
    [("sys.exit(0)", []), ("sys.exit(3)", ["crash"]), ("assert (z == 3).all()", ["crash"])],
)
def test_a_programs_ending_decides_the_run(cli, user_file, ending, rules):
    user_file(LAUNCH + ending)
    reply = cli("run mine.py --json")
    assert [finding["rule"] for finding in reply.json["findings"]] == rules
    assert reply.json["runs"][0]["ok"]
    assert reply.status == cli("compare mine.py").status == len(rules)


def test_a_programs_wrong_launch_is_reported_once(cli, user_file):
    user_file(LAUNCH.replace("z, 64", "z, 1 << 20"))
    reply = cli("run mine.py --json")
    assert (reply.status, reply.json["findings"]) == (1, [])
    assert [run["ok"] for run in reply.json["runs"]] == [False]
