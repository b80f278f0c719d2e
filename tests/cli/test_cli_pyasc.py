"""Scripts that import pyasc's modules."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

import aicore_sim

LAUNCH = """
x, z = np.ones(64, np.float32), np.zeros(64, np.float32)
scale[1, rt.current_stream()](x, z, 64)
rt.synchronize()
assert (z == 2).all()
"""
CASE = """
def case():
    return aicore_sim.Case(
        scale, {"x": vector}, {"z": vector}, {"count": 64}, lambda x: {"z": x + x}
    )
"""
IMPORTS = "import asc\nimport asc.runtime.config as config\nimport asc.lib.runtime as rt\n"
ON_B4 = "config.set_platform(config.Backend.Model, config.Platform.Ascend910B4)\n"


@pytest.fixture
def script(user_file):
    def write(rest, imports=IMPORTS):
        user_file(rest)
        path = Path("mine.py")
        text = path.read_text("utf-8").replace("from aicore_sim import asc\n", imports)
        path.write_text(text, "utf-8")

    return write


def chips(reply):
    assert reply.status == 0, reply
    return [run["chip"] for run in reply.json["runs"]]


def asc_modules():
    return {name: module for name, module in sys.modules.items() if name.split(".")[0] == "asc"}


@pytest.mark.parametrize(
    "imports",
    [
        IMPORTS,
        "import asc\nfrom asc.runtime import config\nfrom asc.lib import runtime as rt\n",
        "import asc.language as asc\nfrom asc.runtime.config import *\n"
        "import asc.lib.runtime as rt\n"
        "from asc import runtime\nconfig = runtime.config\nassert Backend is config.Backend\n",
        "import asc\nconfig, rt = asc.runtime.config, asc.lib.runtime\n",
        IMPORTS + "from asc import *\nfrom asc.language.fwk import TQue as Q\nassert TQue is Q\n",
        IMPORTS
        + "import asc.adv\nfrom asc.language.adv import tanh\nassert asc.adv.tanh is tanh\n",
    ],
)
def test_every_style_of_import(cli, script, imports):
    script(ON_B4 + LAUNCH, imports)
    assert chips(cli("run mine.py --json")) == ["910B4"]


@pytest.mark.parametrize("rest", [LAUNCH, CASE])
def test_the_users_chip_beats_the_scripts(cli, script, rest):
    script(ON_B4 + rest)
    assert chips(cli("run mine.py --json")) == ["910B4"]
    assert chips(cli("run mine.py --json --chip 910B2")) == ["910B2"]


def test_the_chips_of_a_comparison_beat_the_scripts(cli, script):
    script(ON_B4 + CASE)
    assert chips(cli("compare mine.py --json --chip 910B1,910B2")) == ["910B1", "910B2"]


def test_every_platform_is_a_chip_and_holds_for_later_launches(cli, script):
    script(
        'config.set_platform("Model", None)\n'
        + LAUNCH
        + "for platform in config.Platform:\n"
        + '    config.set_platform("Model", platform)\n'
        + "    assert rt.get_soc_version() is platform\n"
        + LAUNCH
    )
    assert chips(cli("run mine.py --json")) == ["910B2", "910_9392"]


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("1 / 0", 1)])
def test_the_alias_ends_with_the_run(cli, script, ending, status):
    script(LAUNCH + ending)
    assert cli("run mine.py").status == status
    assert asc_modules() == {}
    assert "runtime" not in vars(aicore_sim.asc)


def test_a_real_pyasc_is_hidden_and_put_back(cli, script, monkeypatch):
    real = {name: ModuleType(name) for name in ("asc", "asc.codegen")}
    for name, module in real.items():
        monkeypatch.setitem(sys.modules, name, module)
    script(LAUNCH + "import sys\nassert 'asc.codegen' not in sys.modules")
    assert cli("run mine.py").status == 0
    assert asc_modules() == real


def test_what_is_not_simulated_says_so(cli, script):
    name = "asc.lib.runtime.malloc"
    script(f"import asc.lib.runtime\n{name}()")
    reply = cli("run mine.py --json")
    assert reply.status == 4
    assert name in reply.json["error"]
