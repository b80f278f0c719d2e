"""What import-linter cannot see: circles through an `__init__.py`, and what a run really loads."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp


def test_the_modules_can_be_ordered_by_their_imports():
    graph = grimp.build_graph("aicore_sim", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("aicore_sim.run.simulation") < order.index("aicore_sim.cli")


def test_a_python_kernel_runs_without_the_slow_imports():
    script = "import sys, aicore_sim.cli as cli; cli.main(['run', 'add']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "matches the reference" in ran.stdout
    assert {"clang", "jinja2", "matplotlib", "pydantic", "scipy"}.isdisjoint(ran.stdout.split())
