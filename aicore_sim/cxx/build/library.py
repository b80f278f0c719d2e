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
from typing import Any, NamedTuple

from aicore_sim.arch.architecture import Architecture
from aicore_sim.base import progress
from aicore_sim.base.cache import cache_folder, draft_of, is_intact
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.cxx.build.cache import cached_path
from aicore_sim.cxx.build.compilation import compile_units
from aicore_sim.cxx.build.device.check import check_launches, check_units
from aicore_sim.cxx.build.device.remarks import Remark
from aicore_sim.cxx.build.dialect import Entry, translate
from aicore_sim.cxx.build.errors.diagnostics import compiler_errors, failure
from aicore_sim.cxx.build.kernel_types import may_use_cube
from aicore_sim.cxx.build.preprocessor import (
    Macros,
    Sources,
    manifest_of,
    preprocess_with_constants,
)
from aicore_sim.cxx.build.scalar.instrument import CountedUnits
from aicore_sim.cxx.build.syntax.device_code import DeviceCodes
from aicore_sim.cxx.build.syntax.tree import Parameter
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.cxx.build.toolchain import find_compiler
from aicore_sim.machine.lineup import CUBE
from aicore_sim.program.code import Operations, Statement
from aicore_sim.program.kernel_type import KernelType
from aicore_sim.program.op import Location
from aicore_sim.run.stopwatch import stopwatches_paused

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
    """What a card's compiler would refuse, or build differently."""
    statements: list[Statement]
    """The kernels' scalar statements. A statement's index is the number of its counter."""
    is_counted: bool
    """False if some of its kernels' code has no counters, as a remark then says."""
    cube_path: Path | None = None
    """The build for Cube cores, if an entry may need one. `path` serves the host and the rest."""

    @property
    def is_intact(self) -> bool:
        """False if the cache has been emptied or damaged since the build."""
        return all(is_intact(path) for path in (self.path, self.cube_path) if path)

    def require_known(self, names: Iterable[str], arguments: Iterable[str] = ()) -> None:
        known = self.constants.union(arguments)
        for name in sorted(set(names) - known):
            raise UsageError(unknown("parameter, constant or macro", name, sorted(known)))


def core_macros(arch: Architecture, kind: str = "") -> Macros:
    """The macros of the architecture and of one kind of core, which by default is the first."""
    return tuple((arch.macros | arch.kinds[kind or next(iter(arch.kinds))].macros).items())


def build_kernels(sources: Sources, arch: Architecture) -> Library:
    """Build for each kind of core that the entries need."""
    return build(sources, core_macros(arch), core_macros(arch, CUBE) if CUBE in arch.kinds else ())


@progress.busy("compiling")
@stopwatches_paused()
def build(sources: Sources, macros: Macros, cube_macros: Macros = ()) -> Library:
    manifest = manifest_of(sources, macros, ("library", cube_macros))
    built = manifest.load()
    if built is None or (built["cube"] and not is_intact(cache_folder() / built["cube"])):
        started = time.time_ns()
        built, units = _build(sources, macros, cube_macros)
        manifest.save(built, units, started)
    entries = [_entry(*each) for each in built["entries"]]
    path, constants = cache_folder() / built["file"], frozenset(built["constants"])
    cube_path = cache_folder() / built["cube"] if built["cube"] else None
    remarks = [Remark(*each) for each in built["remarks"]]
    statements = [Statement(Location(*at), Operations(*work)) for at, work in built["statements"]]
    return Library(
        path=path,
        entries=entries,
        has_main=built["main"],
        constants=constants,
        sources=sources,
        macros=macros,
        remarks=remarks,
        statements=statements,
        is_counted=built["counted"],
        cube_path=cube_path,
    )


def _build(
    sources: Sources, macros: Macros, cube_macros: Macros
) -> tuple[dict[str, Any], list[Unit]]:
    """What the cache keeps of the library, and the units that were read for it."""
    # These lists have an item for vector cores and, if they need a build too, one for Cube cores.
    views = [preprocess_with_constants(sources, macros)]
    builds = [[translate(unit, sources.instance) for unit in views[0].units]]
    types = [entry.kernel_type for each in builds[0] for entry in each.entries]
    if has_cube := _needs_cube(views[0].units, types, set(cube_macros).difference(macros)):
        views.append(preprocess_with_constants(sources, cube_macros))
        builds.append([translate(unit, sources.instance) for unit in views[1].units])
    entries = {e.name: e for translated in builds[::-1] for t in translated for e in t.entries}
    has_main = [any(each.has_main for each in translated) for translated in builds]
    if has_main[0] == has_main[-1] and not any(each.vector_cores for each in types):
        builds = builds[-1:]  # no entry asks for vector cores, so one build serves for all

    units = [each.unit for translated in builds for each in translated]
    if sources.host:
        compiled = _Compiled(compile_units(find_compiler(), units), [], [], [])
    else:
        compiled = _compile_kernels(units, has_cube)
        compiled.remarks.extend(check_launches(views[0].units, sources, macros))
    objects = iter(compiled.objects)
    files = [_link([next(objects) for _ in translated]).name for translated in builds]
    built = {
        "file": files[0],
        "cube": files[-1] if has_cube else None,
        "entries": list(entries.values()),
        "main": has_main[0],
        "constants": sorted({name for view in views for name in view.constants}),
        "remarks": compiled.remarks + compiled.gaps,
        "statements": compiled.statements,
        "counted": not compiled.gaps,
    }
    return built, [unit for view in views for unit in view.units]


class _Compiled(NamedTuple):
    objects: list[Path]
    remarks: list[Remark]
    gaps: list[Remark]
    """They name the code that has no counters."""
    statements: list[Statement]


def _compile_kernels(units: list[Unit], has_cube: bool) -> _Compiled:
    """Add the counters and compile. Meanwhile, look for what a card's compiler would refuse."""
    distinct = {unit.code.strip(): unit for unit in units}.values() if has_cube else units
    codes = DeviceCodes()
    counted = CountedUnits(units, codes)
    with ThreadPoolExecutor(1) as beside:
        checked = beside.submit(check_units, distinct, codes)
        objects = counted.compile(find_compiler())
    return _Compiled(objects, checked.result(), counted.gaps, counted.statements)


def _needs_cube(units: list[Unit], types: list[KernelType], macros: set[tuple[str, int]]) -> bool:
    """`macros` are those that only a build for Cube cores has."""
    if not macros:
        return False
    return any(each.cube_cores for each in types) or (
        not all(each.spelling for each in types)
        and any(may_use_cube(unit, dict(macros)) for unit in units)
    )


def _entry(name: str, parameters: list[Any], symbol: str, declared: list[Any]) -> Entry:
    """Rebuild an Entry from the lists that the cache's JSON makes of it."""
    cube, vector, flags, spelling, where, *_ = declared
    kernel_type = KernelType(cube, vector, flags, spelling, where and Location(*where))
    return Entry(name, [Parameter(*each) for each in parameters], symbol, kernel_type)


def _link(objects: list[Path]) -> Path:
    library = cached_path(".so", [each.name for each in objects])
    if not is_intact(library):
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []  # thrice as fast, for these
        with draft_of(library) as draft:
            options = ["-shared", *linker, *_LINK_FLAGS, "-o", str(draft)]
            done = find_compiler().run([*options, *map(str, objects)])
            if done.returncode:
                raise failure(compiler_errors(done.stderr))
    return library
