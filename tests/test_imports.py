"""import-linter compares neighbours, so it misses a circle through a package's `__init__.py`."""

from graphlib import TopologicalSorter

import grimp


def test_the_modules_can_be_ordered_by_their_imports():
    graph = grimp.build_graph("aicore_sim", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the circle
    assert order.index("aicore_sim.run.simulation") < order.index("aicore_sim.cli")
