"""The folder in which builds are kept.

Beside each file lies an empty marker, its seal, whose name has the file's checksum. A file without
its seal is damaged, and is built again. A seal's date is that of the file's latest use.
"""

import os
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from aicore_sim.base.errors import UsageError

MOST_BYTES = 2 << 30
_IN_USE_SECONDS = 3600
"""What was used this recently may belong to a run that is still going, so it is never removed."""
_TRIM_SECONDS = 600
_OURS = re.compile(r"([0-9a-f]{32}|(?:operator|headers|halves)-[0-9a-f]{8,16})(\..*)?")
"""The names that we write. Only these are removed, since the folder may hold other things too."""


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folder = Path(os.environ.get("AICORE_SIM_CACHE") or Path(base, "aicore-sim")).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot make the build cache {folder}: {error.strerror}; set AICORE_SIM_CACHE"
        ) from None
    return folder


def is_intact(path: Path) -> bool:
    """Whether the file is there, as it was written. Asking counts as a use."""
    try:
        seal = _seal(path, path.read_bytes())
    except OSError:
        return False
    note_use(seal)
    return seal.exists()


def note_use(path: Path) -> None:
    """Renew a file's date, so that trimming the cache spares it."""
    with suppress(OSError):  # a cache that is read-only can still be read
        os.utime(path)


def store(path: Path, data: bytes) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(data)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path to write to, which replaces `path` when the block ends. So a build that runs beside
    this one sees a whole file or none."""
    from aicore_sim.base.leftovers import scratch_folder  # slow to import, and seldom needed

    with writing() as folder:
        if not _stays_inside(path, folder):
            raise UsageError(f"{path} is not in the build cache, so it is not written")
        _trim(folder, time.time() // _TRIM_SECONDS)
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            draft = scratch / path.name
            yield draft
            if draft.exists():
                _seal(path, draft.read_bytes()).touch()
                draft.replace(path)


@contextmanager
def writing() -> Iterator[Path]:
    """The cache's folder. A failure to write to it becomes a message for the user."""
    folder = cache_folder()
    try:
        yield folder
    except OSError as error:
        raise UsageError(
            f"cannot write to the build cache {folder}: {error.strerror}; "
            "AICORE_SIM_CACHE can name another folder"
        ) from None


def _stays_inside(path: Path, folder: Path) -> bool:
    """Whether the path never leaves the folder. Each folder on its way may be made, so one that
    goes out with `..` and comes back does not count."""
    if not path.is_relative_to(folder):
        return False
    rest = path.relative_to(folder)
    return all(".." not in Path(os.path.normpath(step)).parts for step in (rest, *rest.parents))


def _seal(path: Path, data: bytes) -> Path:
    return path.with_name(f"{path.name}.{zlib.crc32(data):08x}.seal")


@cache
def _trim(folder: Path, period: float) -> None:
    """Remove what has been unused for longest, until the rest fits. It runs once for each
    `period`."""
    import shutil

    entries: dict[str, list[tuple[Path, os.stat_result]]] = {}
    for path in folder.iterdir():
        if ours := _OURS.fullmatch(path.name):
            with suppress(OSError):  # another run is trimming too
                entries.setdefault(ours[1], []).append((path, path.stat()))
    used = {key: max(stat.st_mtime for _, stat in files) for key, files in entries.items()}
    excess = sum(stat.st_size for files in entries.values() for _, stat in files) - MOST_BYTES
    for key in sorted(used, key=used.__getitem__):
        if excess <= 0 or time.time() - used[key] < _IN_USE_SECONDS:
            break
        for path, stat in entries[key]:
            excess -= stat.st_size
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
