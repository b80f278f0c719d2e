"""Runs the preprocessor on sources, with the values that `-p` gives."""

import os
import re
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.cache import cache_folder, is_intact, note_use, store
from aicore_sim.base.leftovers import scratch_folder
from aicore_sim.cxx.build import overrides
from aicore_sim.cxx.build.cache import Manifest, cached_path
from aicore_sim.cxx.build.errors.diagnostics import explain_preprocessing
from aicore_sim.cxx.build.headers import INCLUDE, included_by, stand_in
from aicore_sim.cxx.build.syntax.text import hides_backslash, source_bytes, source_text
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.cxx.build.toolchain import find_compiler
from aicore_sim.run.stopwatch import stopwatches_paused

Macros = tuple[tuple[str, int], ...]
"""The macros that tell the sources which kind of core they are built for, with their values."""

_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH")


@dataclass(frozen=True)
class Sources:
    files: tuple[Path, ...]
    includes: tuple[Path, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    overrides: Mapping[str, str] = field(default_factory=dict)
    """New values for constants and macros that the sources define."""
    instance: str | None = None
    """A template entry to make callable, with its arguments: `add<half>`."""
    host: bool = False
    """They are an operator's host side, which starts with the precompiled standard headers."""


class Preprocessed(NamedTuple):
    units: list[Unit]
    constants: frozenset[str]
    """The names that `overrides` can set. They are looked for only if it sets any."""


def preprocess(sources: Sources, macros: Macros) -> list[Unit]:
    """A unit for each source file."""
    return preprocess_with_constants(sources, macros).units


@stopwatches_paused()
def preprocess_with_constants(sources: Sources, macros: Macros) -> Preprocessed:
    """Only changed files are read again. With overrides, one changed file makes all of them
    stale."""
    together = sources.files if sources.overrides else ()
    manifests = {
        file: manifest_of(replace(sources, files=(file,), instance=None), macros, together)
        for file in sources.files
    }
    units: dict[Path, Unit] = {}
    constants: frozenset[str] = frozenset()
    for file, manifest in manifests.items():
        if kept := manifest.load():
            text = zlib.decompress((cache_folder() / kept["file"]).read_bytes())
            units[file], constants = Unit(text.decode("latin-1")), frozenset(kept["constants"])
    if stale := tuple(file for file in manifests if file not in units):
        started, stale = time.time_ns(), together or stale
        fresh, constants = _Preprocessor(replace(sources, files=stale), macros).run()
        for file, unit in zip(stale, fresh, strict=True):
            units[file], text = unit, unit.data
            store(path := cached_path(".ii.z", text), zlib.compress(text, 1))
            answer = {"file": path.name, "constants": sorted(constants)}
            manifests[file].save(answer, fresh if together else [unit], started)
    return Preprocessed([units[file] for file in sources.files], constants)


def manifest_of(sources: Sources, macros: Macros, question: object) -> Manifest:
    """`question` tells this manifest from the others for the same sources."""
    searched = [os.environ.get(name) for name in _SEARCH_PATHS]
    folders = (*sources.includes, INCLUDE)
    return Manifest(folders, question, sources, macros, find_compiler(), searched, Path.cwd())


class _Preprocessor:
    def __init__(self, sources: Sources, macros: Macros) -> None:
        self._compiler, self._sources, self._macros = find_compiler(), sources, macros
        self._stand_ins = cached_path(".include")

    def run(self) -> Preprocessed:
        sources = self._sources
        for file in sources.files:
            source_text(file)  # refuses one that cannot be read
        overrides.require_simple(sources.overrides)
        self._write_stand_ins({*included_by(sources.files), *self._kept_stand_ins()})
        # A header that was misread can end the preprocessor's work, so errors wait for the copies.
        units, errors = self._units(sources)
        read = (path for unit in units for path in unit.users_files() if path.is_file())
        files = {Path(os.path.normpath(path)) for path in (*sources.files, *read)}
        constants: frozenset[str] = frozenset()
        if sources.overrides or any(map(hides_backslash, files)):
            texts = {path: source_text(path) for path in files}
            tested = overrides.tested_macros(texts.values())
            units, errors = self._from_copies(texts, self._defines(units, tested))
            if sources.overrides and not errors:
                units, constants = overrides.with_constants(units, sources.overrides)
                constants |= {*tested, *sources.defines}
        if errors:
            raise explain_preprocessing(errors)
        return Preprocessed(units, constants)

    def _defines(self, units: list[Unit], tested: set[str]) -> dict[str, str]:
        """The -D macros, with the overrides for macros that the sources test but do not define."""
        values, defines = self._sources.overrides, self._sources.defines
        outside = tested & values.keys()
        if outside:
            outside -= overrides.defined_names(units)
        return {**defines, **{k: v for k, v in values.items() if k in outside or k in defines}}

    def _from_copies(
        self, texts: Mapping[Path, str], defines: Mapping[str, str]
    ) -> tuple[list[Unit], bytes]:
        """Preprocess copies of the files, which are in UTF-8 and have the macros' new values."""
        sources = self._sources
        with scratch_folder() as scratch:

            def copy_of(path: Path) -> Path:
                return Path(scratch, os.path.abspath(path).lstrip("/"))  # noqa: PTH100

            roots = set(map(copy_of, sources.files))
            for path, text in texts.items():
                edited = overrides.with_macros(text, sources.overrides)
                if sources.overrides and copy_of(path) in roots:
                    edited += overrides.postscript(sources.overrides)
                copy_of(path).parent.mkdir(parents=True, exist_ok=True)
                copy_of(path).write_bytes(source_bytes(edited))
            folders = (*sources.includes, *sorted({path.parent for path in texts}))
            copies = replace(
                sources,
                files=tuple(map(copy_of, sources.files)),
                includes=(*map(copy_of, sources.includes), *folders),
                defines=defines,
            )
            return self._units(copies, scratch)

    def _units(self, sources: Sources, copies: Path | None = None) -> tuple[list[Unit], bytes]:
        """A unit for each source, and the compiler's errors for the first one that failed."""
        first = ["aicore_sim/host/standard.h"] if sources.host else []
        options = [
            *self._compiler.flags,
            *(f"-D{name}={value}" for name, value in (*sources.defines.items(), *self._macros)),
            *(f"-I{folder}" for folder in (*sources.includes, INCLUDE, self._stand_ins)),
            *(f"-include{INCLUDE / header}" for header in (*first, "aicore_sim/runtime/dialect.h")),
            *(["-dD"] if sources.overrides else []),
            "-xc++",
        ]
        jobs = [([*options, "-E", str(file)], b"") for file in sources.files]
        answers = self._compiler.run_all(jobs)
        for index, file in enumerate(sources.files):
            if answers[index].returncode:
                needed = self._compiler.run([*options, "-M", "-MG", str(file)]).stdout
                self._write_stand_ins(os.fsdecode(needed).split())
                answers[index] = self._compiler.run(jobs[index][0])
            # The list has too few where a stand-in defines what an #if tests.
            while self._write_stand_ins(_missing(answers[index].stderr)):
                answers[index] = self._compiler.run(jobs[index][0])
        texts = (_plain_qualifiers(self._with_real_paths(each.stdout, copies)) for each in answers)
        units = [Unit(text.decode("latin-1")) for text in texts]
        failures = (each.stderr or b"no message" for each in answers if each.returncode)
        return units, self._with_real_paths(next(failures, b""), copies)

    def _kept_stand_ins(self) -> list[str]:
        """The names of those in the cache, which are written again if they are damaged."""
        note_use(self._stand_ins)
        kept = (str(path.relative_to(self._stand_ins)) for path in self._stand_ins.rglob("*.h*"))
        return [name for name in kept if not name.endswith(".seal")]

    def _write_stand_ins(self, headers: Iterable[str]) -> bool:
        """Write one for each header that is the vendor's. The result says whether any was new."""
        new = False
        for header in headers:
            path, text = self._stand_ins / header, stand_in(header)
            if text is not None and not is_intact(path):
                store(path, text.encode())
                new = True
        return new

    def _with_real_paths(self, text: bytes, copies: Path | None) -> bytes:
        """The compiler's output, with the paths of copies and stand-ins turned back into real
        ones."""
        for scratch, real in ((copies, b""), (self._stand_ins, bytes(INCLUDE))):
            for spelling in _spellings(scratch) if scratch else ():
                text = text.replace(spelling, real)
        return text


def _plain_qualifiers(text: bytes) -> bytes:
    """The vendor's compiler also spells them in brackets, as `inline [host, aicore]`."""
    if b"aicore]" not in text:
        return text
    text = re.sub(rb"\[ *host *, *aicore\]", b" __host_aicore__ ", text)
    return re.sub(rb"(\binline|\s)\[aicore\]", rb"\1 __aicore__ ", text)


def _missing(errors: bytes) -> list[str]:
    return re.findall(r"fatal error: '?([\w/.]+)", os.fsdecode(errors))


def _spellings(path: Path) -> set[bytes]:
    """How a path is spelt in messages, in g++'s line markers and in clang's."""
    quoted = re.sub(rb'["\\]', rb"\\\g<0>", bytes(path))
    return {bytes(path), quoted, re.sub(rb"[^ -~]", lambda odd: b"\\%03o" % ord(odd[0]), quoted)}
