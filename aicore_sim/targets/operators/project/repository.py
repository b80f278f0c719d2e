"""The checkout round an operator: the code that its operators share, and its siblings."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aicore_sim.cxx.build.headers import INCLUDE, stand_in

_SHARED = ("common/inc", "common/include", "utils/inc")
"""Where repositories keep the headers that their operators share."""
_DEEPEST = 4
"""How many folders deep an operator may lie."""
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]', re.MULTILINE)


@dataclass(frozen=True)
class Repository:
    operator: Path
    """The operator's folder, as an absolute path."""

    @cached_property
    def above(self) -> tuple[Path, ...]:
        """The folders from the operator's parent up to the repository's root. Empty if it stands
        alone."""
        parents: list[Path] = []
        for folder in (self.operator, *self.operator.parents[:_DEEPEST]):
            parents.append(folder)
            if (folder / ".git").exists():
                break
        while parents and not _existing(parents[-1:], _SHARED):
            parents.pop()
        return tuple(parents[1:])

    @property
    def root(self) -> Path:
        return self.above[-1] if self.above else self.operator.parent

    @property
    def host_includes(self) -> list[Path]:
        return [*self.shared, *self.above[-1:]]

    @property
    def kernel_includes(self) -> list[Path]:
        return [*_existing(self.shared, ("kernel",)), *self.shared]

    @cached_property
    def shared(self) -> list[Path]:
        """The folders of the headers that its operators share."""
        return _existing((self.operator, *self.above), _SHARED)

    @property
    def shared_sources(self) -> list[Path]:
        """The folders of the sources behind the shared headers."""
        return _existing(self.above, ("common/src", "common/op_host", "utils/src"))

    def siblings(self, name: str) -> Iterator[Path]:
        """The folders of that name, nearest first. The vendor installs them all side by side."""
        for folder in self.above or (self.operator.parent,):
            groups = sorted(folder.iterdir()) if folder in self.above[1:] else []
            yield from _existing((folder, *groups), (name,))

    def installed(self, header: str, friends: Iterable[Path]) -> Path | None:
        """The file that an include means once each op_kernel is installed under its operator's
        name.

        The folders in `friends` are searched too, as in a build that has them all on its path.
        """
        if Path(header).is_absolute():
            return None
        first, *rest = [part for part in Path(header).parts if part != ".."] or [""]
        places = [folder / first for folder in (*friends, *self.above)]
        if rest and header.startswith(".."):
            places += _existing(self.siblings(first), ("op_kernel", "op_host", "."))
        if first in ("inc", "common") or not rest:
            shared = _existing(self.shared, ("op_kernel", "kernel", "."))
            places += (folder if rest else folder / first for folder in shared)
        found = (place.joinpath(*rest) for place in places)
        return next(filter(Path.is_file, found), None)

    def reach(
        self, files: Iterable[Path], includes: Iterable[Path], friends: Iterable[Path]
    ) -> tuple[set[Path], dict[str, Path]]:
        """Every file that these may include, and by name the headers that only `installed` finds.

        This reads dead branches too, which is harmless: it only puts headers within the
        preprocessor's reach.
        """
        waiting, folders, friends = list(files), list(includes), list(friends)
        reached: set[Path] = set()
        moved: dict[str, Path] = {}
        while waiting:
            path = Path(os.path.normpath(waiting.pop()))
            if path in reached or not path.is_file():
                continue
            reached.add(path)
            for bracket, name in _INCLUDE.findall(path.read_bytes()):
                header = os.fsdecode(name)
                places = (folder / header for folder in (path.parent, *folders))
                if found := next(filter(Path.is_file, places), None):
                    waiting.append(found)
                elif bracket == b"<" or stand_in(header) or (INCLUDE / header).is_file():
                    continue
                elif elsewhere := moved.get(header) or self.installed(header, friends):
                    moved[header] = elsewhere
                    waiting.append(elsewhere)
        return reached, moved


def _existing(folders: Iterable[Path], names: Iterable[str]) -> list[Path]:
    return [folder / name for folder in folders for name in names if (folder / name).is_dir()]
