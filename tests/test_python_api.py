"""What the commands do, from Python and from a notebook."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from jupyter_client import KernelManager

import aicore_sim

ROOT = Path(__file__).parent.parent
X = np.linspace(-1, 1, 4096).astype(np.float16)


def add(**options):
    return aicore_sim.simulate(aicore_sim.load("add.asc"), X, X * 2, X * 0, X.size, **options)


def test_a_reference_judges_a_launch():
    assert add(reference=lambda x, y: x + y).comparisons[0].exact
    wrong = add(reference=lambda x, y: x + y + 0.25)
    assert [finding.rule for finding in wrong.findings] == ["mismatch"]
    assert add(reference=lambda x, y: x + y + 0.25, atol=0.3).ok


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": X}, "must be a function"),
        ({"reference": np.add, "values": False}, "computes no values"),
        ({"reference": np.add, "atol": -1}, "atol must be 0 or more"),
        ({"reference": lambda x, y: x[:3]}, "but its reference is"),
    ],
)
def test_a_reference_that_cannot_work_is_refused(options, cause):
    with pytest.raises(aicore_sim.UsageError, match=cause):
        add(**options)


def test_a_kernel_keeps_its_own_keywords():
    seen = []
    aicore_sim.simulate(lambda reference, atol: seen.append((reference, atol)), reference=1, atol=2)
    assert seen == [(1, 2)]


def test_a_result_is_saved_and_traced(cli):
    result = add()
    result.save("add.run")
    result.save_trace(Path("add.json"))
    assert [each.to_dict() for each in aicore_sim.load_runs("add.run")] == [result.to_dict()]
    assert cli("plot add.run -o add.svg --trace again.json").status == 0
    assert json.loads(Path("add.json").read_text()) == json.loads(Path("again.json").read_text())
    with pytest.raises(aicore_sim.UsageError, match="cannot write"):
        result.save("nowhere/add.run")


def test_a_fresh_jupyter_kernel_shows_reports_and_figures(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    manager = KernelManager(transport="ipc", connection_file=str(tmp_path / "k"))
    manager.start_kernel(cwd=ROOT)
    client = manager.client()
    client.start_channels()

    def shown(cell):
        messages = []
        client.execute_interactive(cell, output_hook=messages.append, timeout=120)
        (output,) = (each["content"]["data"] for each in messages if "data" in each["content"])
        return output

    try:
        client.wait_for_ready(120)
        start = "import aicore_sim\nsweep = aicore_sim.compare('add', {'buffers': [1, 2]})\n"
        assert "<table>" in shown(start + "sweep")["text/html"]
        for cell in ("sweep.results[0].plot()", "sweep.plot()"):
            assert base64.b64decode(shown(cell)["image/png"]).startswith(b"\x89PNG")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_with_torch():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run([*command, ROOT / "tests/with_torch.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
