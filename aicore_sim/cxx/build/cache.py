"""Names for the files in the build cache, and manifests that tell whether a build is up to date."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from aicore_sim.base.cache import cache_folder, is_intact, store
from aicore_sim.cxx.build.headers import included_by
from aicore_sim.cxx.build.syntax.unit import Unit, unescape


def cached_path(suffix: str, *inputs: object) -> Path:
    """The path in the cache of the file that is made from `inputs`."""
    key = hashlib.sha256(_version_of_this_code())
    for each in inputs:
        key.update(
            hashlib.sha256(each if isinstance(each, bytes) else ascii(each).encode()).digest()
        )
    return cache_folder() / f"{key.hexdigest()[:32]}{suffix}"


class Manifest:
    """The result of a build step, with the files that it read. It holds while the preprocessor
    would read the same files again, with the same text."""

    def __init__(self, folders: Sequence[Path], *question: object) -> None:
        self._folders, self._path = folders, cached_path(".json", folders, *question)

    def load(self) -> dict[str, Any] | None:
        """The saved result. None if there is none, if it is stale, or if its `file` is damaged."""
        if not is_intact(self._path):
            return None
        try:
            kept = json.loads(self._path.read_bytes())
            fresh = kept["state"] == self._state(kept["files"], kept["system"], kept["headers"])
        except (OSError, ValueError):
            return None
        answer: dict[str, Any] = kept["answer"]
        return answer if fresh and is_intact(cache_folder() / answer["file"]) else None

    def save(self, answer: dict[str, Any], units: Iterable[Unit], since: int) -> None:
        """`since` is when the preprocessor started. Nothing is saved if a file has changed
        since."""
        files = {each.file: each.is_system for unit in units for each in reversed(unit.regions)}
        system = [unescape(name) for name, is_system in files.items() if is_system]
        others = (unescape(name) for name, is_system in files.items() if not is_system)
        paths = [path for path in others if path.is_file()]
        read = {
            "files": list(map(str, paths)),
            "system": [str(path) for path in system if path.is_file()],
            "headers": sorted(included_by(paths)),
        }
        kept = {**read, "state": self._state(**read), "answer": answer}
        if all(path.stat().st_ctime_ns < since for path in paths):
            store(self._path, json.dumps(kept).encode())

    def _state(self, files: list[str], system: list[str], headers: list[str]) -> str:
        """A hash of the files. It also covers where each header can be found, since a new file can
        hide an old one of the same name."""
        state = hashlib.sha256()
        for file in files:
            state.update(hashlib.sha256(Path(file).read_bytes()).digest())
        state.update(repr([Path(file).stat().st_mtime_ns for file in system]).encode())
        for folder in dict.fromkeys((*self._folders, *(Path(file).parent for file in files))):
            present = {"", ".", "..", *(os.listdir(folder) if folder.is_dir() else ())}  # noqa: PTH208
            likely = (name for name in headers if name.partition("/")[0] in present)
            state.update(ascii([name for name in likely if (folder / name).exists()]).encode())
        return state.hexdigest()


@cache
def _version_of_this_code() -> bytes:
    """Part of every key, since another version of this package may build the same text
    differently."""
    modules = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in modules)).digest()
