"""A job on a machine that lacks the client's files.

The files are laid out below a scratch folder, the root, as they are on the client. Paths gain the
root on the way out and lose it on the way back. Each job has a process of its own: a worker's
threads share one current folder and one set of modules, and a crash must not end the worker.
"""

import io
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aicore_sim.base.errors import SimError
from aicore_sim.base.leftovers import die_with_parent
from aicore_sim.studies.sweep.job import remember_lines

_POLL_SECONDS = 0.1


class Surroundings(NamedTuple):
    """What all of a sweep's jobs expect of their process."""

    folder: Path
    import_folders: Sequence[Path]
    lines: Mapping[str, list[str]]
    """The text of code that is sent as functions, such as a notebook's cells."""


class Reply(NamedTuple):
    status: int
    answer: bytes | None
    """A JobResult or a SimError, pickled. None if the process died."""
    out: str
    err: str


def unpack(answer: bytes) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, text: str) -> str:
            return text

    return Unpacker(io.BytesIO(answer)).load()


def run_packed(
    scratch: Path,
    job: bytes,
    surroundings: bytes,
    bundles: Sequence[bytes],
    wanted: Callable[[], bool],
) -> Reply:
    """Run the job among the bundles' files, for as long as its answer is wanted."""
    root = scratch / "root"
    root.mkdir(parents=True)
    try:
        for bundle in bundles:
            for path, content in pickle.loads(bundle).items():
                _below(root, path).parent.mkdir(parents=True, exist_ok=True)
                _below(root, path).write_bytes(content)
        (scratch / "job").write_bytes(surroundings + job)
        with subprocess.Popen(
            [sys.executable, "-m", __name__, scratch],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONIOENCODING": "utf-8", "TMPDIR": str(scratch)},
            encoding="utf-8",
            errors="replace",
        ) as process:
            printed = None
            while printed is None:
                if not wanted():
                    process.kill()
                with suppress(subprocess.TimeoutExpired):
                    printed = process.communicate(timeout=_POLL_SECONDS)
        answer = (scratch / "answer").read_bytes() if (scratch / "answer").exists() else None
    finally:
        shutil.rmtree(scratch)
    return Reply(process.returncode, answer, *(text.replace(str(root), "") for text in printed))


def _below(root: Path, path: str | Path) -> Path:
    return root.joinpath(*Path(path).parts[1:])


def _serve(scratch: Path) -> None:
    die_with_parent()
    root = scratch / "root"
    prefix = str(root)

    class Arrival(pickle.Unpickler):
        def persistent_load(self, path: str) -> Path:
            return _below(root, path)

    class Departure(pickle.Pickler):
        def persistent_id(self, thing: object) -> str | None:
            return thing.replace(prefix, "") if type(thing) is str and prefix in thing else None

    file = io.BytesIO((scratch / "job").read_bytes())
    folder, import_folders, lines = pickle.load(file)
    _below(root, folder).mkdir(parents=True, exist_ok=True)
    os.chdir(_below(root, folder))
    sys.path[:0] = (str(_below(root, each)) for each in import_folders)
    remember_lines(lines)
    try:
        answer = Arrival(file).load().run()
    except SimError as error:
        answer = error
    with (scratch / "draft").open("wb") as draft:
        Departure(draft).dump(answer)
    (scratch / "draft").replace(scratch / "answer")


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
