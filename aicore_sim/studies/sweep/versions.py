"""Finds the versions of a kernel that a comparison names."""

import glob
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import CompileError, UsageError
from aicore_sim.targets import find_target
from aicore_sim.targets.python.case_file import PythonCase
from aicore_sim.targets.target import Target


class Version(NamedTuple):
    label: str
    """As the user wrote it."""
    target: Target


def find_version(names: Sequence[str], folder: Path = Path()) -> Version:
    try:
        target = find_target(names, folder)
    except CompileError:  # Python that does not parse, which its run will say again
        target = PythonCase((folder / names[0]).absolute())
    return Version(" ".join(names), target)


def find_versions(texts: Iterable[str], folder: Path = Path()) -> list[Version]:
    """Each text is a target, a pattern such as `tries/*.asc`, or one target's files with spaces
    between."""
    groups: list[list[str]] = []
    for text in texts:
        if text and (folder / text).exists():
            groups.append([text])
        elif set("*?[").intersection(text):
            if not (names := sorted(glob.glob(text, root_dir=folder))):  # noqa: PTH207
                raise UsageError(f"no file matches {text}")
            groups += ([name] for name in names)
        else:
            groups.append(_words(text))
    return [find_version(names, folder) for names in groups]


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text) or [text]
    except ValueError:  # a lone quote, which is then part of a name
        return [text]
