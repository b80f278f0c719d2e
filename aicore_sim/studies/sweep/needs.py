"""The files that a point's sources import, include or name."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aicore_sim.studies.sweep.grid import Point
from aicore_sim.targets import CXX_SUFFIXES
from aicore_sim.targets.cxx.files import CxxFiles
from aicore_sim.targets.operators.folder import OperatorFolder
from aicore_sim.targets.operators.project.sources import Project
from aicore_sim.targets.python.case_file import CaseFunction, PythonCase
from aicore_sim.targets.python.program import PythonProgram

_CXX = (*CXX_SUFFIXES, ".h", ".hpp", ".inc", ".inl")
_QUOTED = re.compile(rb'"([^"\n]+)"|#\s*include\s*<([^>\n]+)>')


def absolute(path: Path) -> Path:
    """An absolute path without `..`. Links are kept, since findings spell a path as the user
    does."""
    return Path(os.path.normpath(path.absolute()))


def import_folders(point: Point) -> list[Path]:
    """Where a `case` function's own modules are. A file's folder is added when it is loaded."""
    target = point.target
    return [absolute(target.path.parent), Path.cwd()] if isinstance(target, CaseFunction) else []


def tensor_files(point: Point) -> set[Path]:
    sources = (*point.bindings.inputs.values(), *point.bindings.expected.values())
    return {absolute(source.path) for source in sources if source.path}


def source_files(point: Point) -> set[Path]:
    bindings = point.bindings
    folders = [*bindings.includes, *import_folders(point), Path.cwd()]
    waiting = list(_named(bindings.argv, [Path.cwd()]))
    match point.target:
        case CaseFunction(path):
            waiting += [path, *_modules(list(sys.modules), import_folders(point))]
        case PythonCase(path) | PythonProgram(path):
            waiting.append(path)
            folders.append(path.parent)
        case CxxFiles(files):
            waiting += (*files, *bindings.operators)
        case OperatorFolder(folder):
            waiting.append(folder)
    if bindings.reference:
        waiting.append(bindings.reference.path)
        folders.append(bindings.reference.path.parent)

    found: set[Path] = set()
    while waiting:
        path = absolute(waiting.pop())
        if path.is_dir():
            waiting += Project(path).needs()
        elif path not in found and path.is_file():
            found.add(path)
            waiting += _mentioned(path, [path.parent, *folders])
    return found


def _mentioned(path: Path, folders: Sequence[Path]) -> Iterator[Path]:
    if path.suffix.lower() in _CXX:
        quoted = _QUOTED.findall(path.read_bytes())
        yield from _named({os.fsdecode(b"".join(groups)) for groups in quoted}, folders)
    elif path.suffix.lower() == ".py":
        with suppress(SyntaxError, ValueError):  # the run itself reports it
            for node in ast.walk(ast.parse(path.read_bytes())):
                match node:
                    case ast.Constant(str(text)):
                        yield from _named([text], folders)
                    case ast.Import(aliases):
                        yield from _modules((each.name for each in aliases), folders)
                    case ast.ImportFrom(module, aliases, level):
                        names = (f"{module or ''}.{each.name}".lstrip(".") for each in aliases)
                        yield from _modules(names, path.parents[level - 1 : level] or folders)


def _named(texts: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    """The files and operators that any of these texts names, as a path from one of the folders."""
    for text in texts:
        for path in () if Path(text).is_absolute() else (folder / text for folder in folders):
            with suppress(OSError):  # most texts are no path, and some are too long for one
                if path.is_file() or (path / "op_kernel").is_dir():
                    yield path


def _modules(names: Iterable[str], folders: Sequence[Path]) -> Iterator[Path]:
    """The files that importing these names could run."""
    for parts in (name.split(".") for name in names):
        if parts[0] != "aicore_sim":
            stems = ["/".join(parts[: count + 1]) for count in range(len(parts))]
            files = (stem + end for stem in stems for end in (".py", "/__init__.py"))
            yield from _named(files, folders)
