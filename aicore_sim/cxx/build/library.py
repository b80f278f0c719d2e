"""From sources to a shared library.

Each source is preprocessed, rewritten from the dialect into C++, and compiled. The preprocessed
text is all that the build reads, so the cache is keyed on it, with the compiler and its flags.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aicore_sim.arch.architecture import Architecture
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.cxx.build import dialect
from aicore_sim.cxx.build.diagnostics import explain
from aicore_sim.cxx.build.dialect import Entry, Parameter
from aicore_sim.cxx.build.headers import INCLUDE, LOG_HEADERS, included_by, stand_in
from aicore_sim.cxx.build.overrides import apply_overrides
from aicore_sim.cxx.build.text import hides_backslash, source_bytes, source_text
from aicore_sim.cxx.build.toolchain import Compiler, Completed, find_compiler
from aicore_sim.cxx.build.unit import ADDRESS_SPACES, QUALIFIERS, Unit

# No optimisation: the time goes to the facade anyway, and real kernels lean on undefined
# behaviour, such as a missing return, that an optimiser turns into a crash.
_FLAGS = ("-std=gnu++17", "-O0", "-fPIC", "-w", "-fwrapv", "-ffp-contract=off")
_QUICK_FLAGS = ("-pipe", "-fvisibility-inlines-hidden", "-fno-asynchronous-unwind-tables")
_GCC_FLAGS = ("-fpermissive", "-Wno-narrowing", "-ftrack-macro-expansion=0", "-fmax-errors=20")
_CLANG_FLAGS = ("-Wno-c++11-narrowing", "-fno-strict-return", "-fdelayed-template-parsing")
_LINK_FLAGS = ("-undefined", "dynamic_lookup") if sys.platform == "darwin" else ("-Wl,-Bsymbolic",)
_ENTERED_FILE = re.compile(rb'^# 1 "(.+)" 1$', re.MULTILINE)

Macros = tuple[tuple[str, int], ...]
"""Those that tell the sources which kind of core they are built for, with their values."""


@dataclass(frozen=True)
class Sources:
    files: tuple[Path, ...]
    includes: tuple[Path, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    overrides: Mapping[str, str] = field(default_factory=dict)
    """New values for constants and macros that the sources define."""
    instance: str | None = None
    """A template entry to make callable, with its arguments: `add<half>`."""
    fallbacks: tuple[Path, ...] = ()
    """Folders that are searched only for a header that is nowhere else."""


@dataclass(frozen=True)
class Library:
    path: Path
    entries: list[Entry]
    has_main: bool
    constants: frozenset[str]
    """The names that `overrides` can set. They are looked for only if it sets any."""
    sources: Sources
    macros: Macros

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
    compiler = find_compiler()
    with tempfile.TemporaryDirectory(prefix="aicore-sim-") as scratch:
        preprocessor = _Preprocessor(compiler, Path(scratch), sources.fallbacks, macros)
        units, constants = preprocessor.run(sources)
        key = hashlib.sha256(repr((compiler, _flags(compiler), sources.instance)).encode())
        for part in (Path(dialect.__file__).read_bytes(), *units):
            key.update(hashlib.sha256(part).digest())
        library = cache_folder() / f"{key.hexdigest()[:32]}.so"
        manifest = library.with_suffix(".json")
        if not (library.exists() and manifest.exists()):
            _compile(compiler, units, sources.instance, Path(scratch), library)
    described = json.loads(manifest.read_bytes())
    entries = [
        Entry(name, [Parameter(*each) for each in parameters], symbol)
        for name, parameters, symbol in described["entries"]
    ]
    return Library(library, entries, described["main"], constants, sources, macros)


def preprocess(sources: Sources, macros: Macros) -> list[Unit]:
    """The compiler's view of each source."""
    with tempfile.TemporaryDirectory(prefix="aicore-sim-") as scratch:
        preprocessor = _Preprocessor(find_compiler(), Path(scratch), sources.fallbacks, macros)
        return [Unit(text.decode("latin-1")) for text in preprocessor.run(sources)[0]]


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("AICORE_SIM_CACHE") or Path(base, "aicore-sim")).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the build cache {folder}: {error.strerror}; set AICORE_SIM_CACHE"
        ) from None
    return folder


def _flags(compiler: Compiler) -> tuple[str, ...]:
    return _FLAGS + _QUICK_FLAGS + (_CLANG_FLAGS if compiler.is_clang else _GCC_FLAGS)


class _Preprocessor:
    """Works in a scratch folder, whose name is kept out of the text so that the cache can hit."""

    def __init__(
        self, compiler: Compiler, scratch: Path, fallbacks: tuple[Path, ...], macros: Macros
    ) -> None:
        self._compiler, self._fallbacks, self._macros = compiler, fallbacks, macros
        self._generated = scratch / "generated"
        self._copies = scratch / "copies"

    def run(self, sources: Sources) -> tuple[list[bytes], frozenset[str]]:
        for file in sources.files:
            source_text(file)  # refuses one that cannot be read
        self._generate(included_by(sources.files) | LOG_HEADERS)
        answers = [self._unit(file, sources.includes, sources.defines) for file in sources.files]
        entered = (name for each in answers for name in _ENTERED_FILE.findall(each.stdout))
        headers = map(_unescape, dict.fromkeys(entered))
        ours = INCLUDE, self._generated
        theirs = [
            path for path in headers if not any(map(path.is_relative_to, ours)) and path.is_file()
        ]
        files = dict.fromkeys(Path(os.path.normpath(path)) for path in (*sources.files, *theirs))
        if not sources.overrides and not any(map(hides_backslash, files)):
            return self._texts(answers), frozenset()
        # Start again from copies, which have the new values and are UTF-8.
        texts, macros, names = apply_overrides(files, sources.overrides, sources.defines)
        for path, text in texts.items():
            self._copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            self._copy_of(path).write_bytes(source_bytes(text))
        folders = (*sources.includes, *(path.parent for path in texts))
        includes = (*map(self._copy_of, sources.includes), *folders)
        defines = {**sources.defines, **macros}
        answers = [self._unit(self._copy_of(file), includes, defines) for file in sources.files]
        return self._texts(answers), names

    def _unit(
        self, file: Path, includes: tuple[Path, ...], defines: Mapping[str, str]
    ) -> Completed:
        arguments = [
            *_flags(self._compiler),
            *(f"-D{name}={value}" for name, value in (*defines.items(), *self._macros)),
            *(f"-I{folder}" for folder in (*includes, INCLUDE, self._generated)),
            *(f"-idirafter{folder}" for folder in self._fallbacks),
            *(
                "-include",
                str(INCLUDE / "aicore_sim/runtime/dialect.h"),
                "-E",
                "-x",
                "c++",
                str(file),
            ),
        ]
        while (done := self._compiler.run(arguments)).returncode:
            wanted = re.findall(r"fatal error: '?([\w/.]+)", done.stderr.decode(errors="replace"))
            if not self._generate(set(wanted)):
                break
        return done

    def _texts(self, answers: list[Completed]) -> list[bytes]:
        for done in answers:
            if done.returncode:
                raise explain(self._as_users(done.stderr), (str(INCLUDE),))
        return [self._as_users(done.stdout) for done in answers]

    def _generate(self, headers: set[str]) -> bool:
        """Write stand-ins for those that are the vendor's. True if any is new."""
        new = False
        for header in headers:
            path, text = self._generated / header, stand_in(header)
            if text is not None and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                new = True
        return new

    def _copy_of(self, path: Path) -> Path:
        return self._copies / path.relative_to(path.anchor)

    def _as_users(self, text: bytes) -> bytes:
        for scratch, real in ((self._copies, b""), (self._generated, bytes(INCLUDE))):
            for spelling in _spellings(scratch):
                text = text.replace(spelling, real)
        return text


def _compile(
    compiler: Compiler, units: list[bytes], instance: str | None, scratch: Path, library: Path
) -> None:
    texts = [unit.decode("latin-1") for unit in units]  # any encoding comes back byte for byte
    translated = [dialect.translate(text, instance) for text in texts]

    def run(*jobs: tuple[list[str], bytes]) -> None:
        for done in compiler.run_all(jobs):
            if done.returncode:
                raise explain(done.stderr, (str(INCLUDE),))

    objects = [str(scratch / f"{index}.o") for index in range(len(units))]
    options = [*_flags(compiler), "-c", "-xc++", "-undef", "-nostdinc", "-"]
    options += (f"-D{each}=" for each in (*QUALIFIERS, *ADDRESS_SPACES))
    run(
        *(
            ([*options, "-o", target], each.text.encode("latin-1"))
            for target, each in zip(objects, translated, strict=True)
        )
    )
    entries = {entry.name: entry for each in translated for entry in each.entries}
    described = {
        "entries": list(entries.values()),
        "main": any(each.has_main for each in translated),
    }
    # Renamed into place, so that a build running beside this one sees whole files or none.
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []  # thrice as fast, for these
        run((["-shared", *linker, *_LINK_FLAGS, "-o", f"{folder}/library", *objects], b""))
        Path(folder, "manifest").write_text(json.dumps(described), encoding="utf-8")
        Path(folder, "library").replace(library)
        Path(folder, "manifest").replace(library.with_suffix(".json"))


def _spellings(path: Path) -> set[bytes]:
    """As messages have it, and as the line markers of g++ and of clang do."""
    quoted = re.sub(rb'["\\]', rb"\\\g<0>", bytes(path))
    return {bytes(path), quoted, re.sub(rb"[^ -~]", lambda odd: b"\\%03o" % ord(odd[0]), quoted)}


def _unescape(name: bytes) -> Path:
    """A file's name from a line marker, where it is a C string."""
    return Path(os.fsdecode(name.decode("unicode_escape").encode("latin-1")))
