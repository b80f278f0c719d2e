"""The `list` command."""

import ast
from pathlib import Path

from aicore_sim.arch.chip import bundled_chips, load_chip
from aicore_sim.cli import options, report
from aicore_sim.targets import bundled_kernels


def list_bundled(as_json: options.Json = False) -> int:
    """List the bundled kernels, chips and sweeps."""
    from aicore_sim.studies.sweep.file import bundled_sweeps

    chips = [load_chip(name) for name in bundled_chips()]
    sections = {
        "kernels": {name: _summary(path) for name, path in bundled_kernels().items()},
        "chips": {
            chip.name: f"{chip.cores} vector cores at {chip.clock_mhz:g} MHz, "
            f"{chip.ub_bytes / 2**10:g} KiB of UB each, {chip.l2_bytes / 2**20:g} MiB of L2"
            for chip in chips
        },
        "sweeps": {
            name: _first_line(path.read_text(encoding="utf-8")).removeprefix("# ")
            for name, path in bundled_sweeps().items()
        },
    }
    if as_json:
        print(report.json_report(True, (), (), **sections))
        return 0
    width = max(len(name) for entries in sections.values() for name in entries)
    for title, entries in sections.items():
        print(title.capitalize())
        for name, summary in entries.items():
            print(f"  {name:{width}}  {summary}")
    return 0


def _summary(kernel: Path) -> str:
    if kernel.is_dir():
        [source] = kernel.glob("op_kernel/*.cpp")
        return _first_line(source.read_text(encoding="utf-8")).removeprefix("// ")
    return _first_line(ast.get_docstring(ast.parse(kernel.read_bytes())) or "")


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
