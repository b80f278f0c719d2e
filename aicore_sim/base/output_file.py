"""Writes a user's output file, which is replaced only once the new one is complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aicore_sim.base.errors import UsageError


@contextmanager
def replacing(path: Path, mode: str) -> Iterator[Any]:
    """Open a file that takes the place of `path` when the block succeeds."""
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    real = path.resolve()
    draft = real.with_name(f".aicore-sim-{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # a device or pipe must stay what it is
            with path.open(mode, **text) as file:
                yield file
            return
        try:
            with draft.open(mode, **text) as file:
                yield file
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror or error}") from None
