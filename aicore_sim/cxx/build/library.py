"""From sources to a shared library.

Each source is preprocessed, rewritten from the dialect into C++, and compiled. An object is cached
under its preprocessed text, and a whole library under the files that were read for it.
"""

import shutil
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aicore_sim.arch.architecture import Architecture
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.cxx.build.cache import cache_folder as cache_folder
from aicore_sim.cxx.build.cache import cached_path, replacing
from aicore_sim.cxx.build.compilation import compile_units
from aicore_sim.cxx.build.device.check import Remark, check_launches, check_units
from aicore_sim.cxx.build.diagnostics import compiler_errors, failure
from aicore_sim.cxx.build.dialect import Entry, translate
from aicore_sim.cxx.build.front import Parameter
from aicore_sim.cxx.build.preprocessor import Macros as Macros
from aicore_sim.cxx.build.preprocessor import Preprocessed, preprocessed, record_of
from aicore_sim.cxx.build.preprocessor import Sources as Sources
from aicore_sim.cxx.build.preprocessor import preprocess as preprocess
from aicore_sim.cxx.build.toolchain import find_compiler
from aicore_sim.program.kernel_type import KernelType
from aicore_sim.program.op import Location

_LINK_FLAGS = ("-undefined", "dynamic_lookup") if sys.platform == "darwin" else ("-Wl,-Bsymbolic",)


@dataclass(frozen=True)
class Library:
    path: Path
    entries: list[Entry]
    has_main: bool
    constants: frozenset[str]
    """The names that `overrides` can set. They are looked for only if it sets any."""
    sources: Sources
    macros: Macros
    remarks: list[Remark]
    """What a card's compiler would refuse, or build otherwise."""

    def require_known(self, names: Iterable[str], arguments: Iterable[str] = ()) -> None:
        known = self.constants.union(arguments)
        for name in sorted(set(names) - known):
            raise UsageError(unknown("parameter, constant or macro", name, sorted(known)))


def core_macros(arch: Architecture) -> Macros:
    """The macros of the architecture, and of the kind of core that its launches run on."""
    kind = next(iter(arch.kinds.values()))
    return tuple((arch.macros | kind.macros).items())


@progress.busy("compiling")
def build(sources: Sources, macros: Macros) -> Library:
    record = record_of(sources, macros, "library")
    if (built := record.recall()) is None:
        started = time.time_ns()
        view = preprocessed(sources, macros)
        built = _build(view, sources, macros)
        record.keep(built, view.units, started)
    entries = [_entry(*each) for each in built["entries"]]
    path, constants = cache_folder() / built["file"], frozenset(built["constants"])
    remarks = [Remark(*each) for each in built["remarks"]]
    return Library(path, entries, built["main"], constants, sources, macros, remarks)


def _build(view: Preprocessed, sources: Sources, macros: Macros) -> dict[str, Any]:
    translated = [translate(unit, sources.instance) for unit in view.units]
    units, remarks = [each.unit for each in translated], []
    with ThreadPoolExecutor(1) as beside:
        checked = beside.submit(check_units, [] if sources.host else units)
        objects = compile_units(find_compiler(), units)
    if not sources.host:
        remarks = [*checked.result(), *check_launches(view.units, sources, macros)]
    entries = {entry.name: entry for each in translated for entry in each.entries}
    return {
        "file": _link(objects).name,
        "entries": list(entries.values()),
        "main": any(each.has_main for each in translated),
        "constants": sorted(view.constants),
        "remarks": remarks,
    }


def _entry(name: str, parameters: list[Any], symbol: str, declared: list[Any]) -> Entry:
    """From its record in the cache."""
    cube, vector, flags, spelling, where = declared
    kernel_type = KernelType(cube, vector, flags, spelling, where and Location(*where))
    return Entry(name, [Parameter(*each) for each in parameters], symbol, kernel_type)


def _link(objects: list[Path]) -> Path:
    library = cached_path(".so", [each.name for each in objects])
    if not library.exists():
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []  # thrice as fast, for these
        with replacing(library) as draft:
            options = ["-shared", *linker, *_LINK_FLAGS, "-o", str(draft)]
            done = find_compiler().run([*options, *map(str, objects)])
            if done.returncode:
                raise failure(compiler_errors(done.stderr))
    return library
