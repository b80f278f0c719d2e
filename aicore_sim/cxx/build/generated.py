"""Sources and headers that we write for a build. Each is cached under a hash of its text."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from aicore_sim.base.cache import cache_folder, is_intact, note_use, store, writing


def stored_source(text: str) -> Path:
    path = cache_folder() / f"operator-{_digest(text)}.cpp"
    _write(path, text)
    return path


def stored_headers(texts: Mapping[str, str], depth: int = 0) -> Path:
    """An include folder with these headers. It lies `depth` folders deep, so that names which start
    with that many `..` stay inside the cache."""
    root = cache_folder() / f"headers-{_digest(repr(sorted(texts.items())))}"
    folder = root.joinpath(*"_" * depth)
    with writing():
        folder.mkdir(parents=True, exist_ok=True)
    note_use(root)
    for header, text in texts.items():
        _write(folder / header, text)
    return folder


def forwarding_folders(moved: Mapping[str, Path], root: Path) -> tuple[Path, ...]:
    """Include folders through which each header name in `moved` reaches its real file in `root`."""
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
    if not is_intact(path):
        store(path, os.fsencode(text))
