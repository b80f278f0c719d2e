"""The folder in which builds are kept."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aicore_sim.base.errors import UsageError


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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, so that a build running beside this one sees a whole file or none."""
    import tempfile  # slow to import, and most runs build nothing

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if draft.exists():
            draft.replace(path)
