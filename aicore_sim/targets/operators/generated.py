"""Sources that we write for a build. Each is kept in the cache under a name that its text gives."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from aicore_sim.base.cache import cache_folder


def stored(text: str) -> Path:
    path = cache_folder() / f"operator-{_digest(text)}.cpp"
    _write(path, text)
    return path


def stored_headers(texts: Mapping[str, str], depth: int = 0) -> Path:
    """An include folder with these headers in it, whose names may lead `depth` levels up."""
    folder = cache_folder().joinpath(
        f"headers-{_digest(repr(sorted(texts.items())))}", *"_" * depth
    )
    folder.mkdir(parents=True, exist_ok=True)
    for header, text in texts.items():
        _write(folder / header, text)
    return folder


def forwarding_folders(moved: Mapping[str, Path], root: Path) -> tuple[Path, ...]:
    """Include folders in which each of these paths leads to its file under `root`."""
    if not moved:
        return ()
    texts = {
        header: f"#include <{os.path.relpath(path, root)}>\n" for header, path in moved.items()
    }
    depth = max(Path(header).parts.count("..") for header in moved)
    return stored_headers(texts, depth), root


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _write(path: Path, text: str) -> None:
    """Renamed into place, so that a build running beside this one sees the whole file or none."""
    data = os.fsencode(text)
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(data)
        Path(file.name).replace(path)
