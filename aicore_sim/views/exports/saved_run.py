"""Runs on disk: a zip archive of one JSON description and the timelines' tables as .npy files.

Records and tables are stored by field name, so the format follows the classes. A new field needs
only a type annotation and a default, which older files then get; a new column reads as zeros. Raise
VERSION only when an older release would misread the file.
"""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from types import UnionType
from typing import Any, BinaryIO, Literal, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.base.errors import UsageError
from aicore_sim.program.timeline import CALL, HANDOFF, LEASE, LINK, SPAN, STALL, Stall
from aicore_sim.report.result import RunRecord
from aicore_sim.views.exports.json import plain

VERSION = 2
"""Format 1 had no pipes, kinds of core or memories. Their defaults describe its vector core."""
DESCRIPTION = "aicore-sim-runs.json"
NEVER_SAVED = {"program", "breakdown", "strict"}
TABLES = {
    "spans": SPAN,
    "stalls": STALL,
    "handoffs": HANDOFF,
    "leases": LEASE,
    "links": LINK,
    "calls": CALL,
}
Run = TypeVar("Run", bound=RunRecord)
_NAME_OFFSET = 30  # where a zip archive has the name of its first member
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(ValueError, TypeError, LookupError, OverflowError, SyntaxError, TokenError),
)


def write_runs(results: Sequence[RunRecord], file: BinaryIO) -> None:
    tables: dict[str, NDArray[np.void]] = {}
    description = {"version": VERSION, "runs": _encode(list(results), tables)}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Opened by name, a member gets a fixed date, so the same runs give the same bytes.
        with archive.open(DESCRIPTION, "w") as member:
            member.write(json.dumps(description).encode())
        for name, table in tables.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, table, allow_pickle=False)


def _encode(value: Any, tables: dict[str, NDArray[np.void]], field: str = "") -> Any:
    """`value` as JSON. Each table in it moves to `tables` and leaves its name behind."""
    if isinstance(value, np.ndarray):
        name = f"{field}/{len(tables)}.npy"
        tables[name] = value
        return name
    if is_dataclass(value) or hasattr(value, "_fields"):
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        kept = (name for name in names if name not in NEVER_SAVED)
        return {name: _encode(getattr(value, name), tables, name) for name in kept}
    if isinstance(value, list | tuple):
        return [_encode(item, tables) for item in value]
    return plain(value)


def is_saved_run(path: str | PathLike[str]) -> bool:
    """Whether the file begins as a saved run does. One that is cut short still counts."""
    try:
        return Path(path).is_file() and _has_signature(path)
    except OSError:
        return False


def read_runs(path: str | PathLike[str], kind: type[Run]) -> list[Run]:
    """The runs in a file, as instances of `kind`."""
    try:
        if not _has_signature(path):
            raise UsageError(f"{path} is not a saved run; --save makes one")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    try:
        with zipfile.ZipFile(path) as archive:
            description = json.loads(archive.read(DESCRIPTION))
            if description["version"] > VERSION:
                raise UsageError(
                    f"{path} was saved by a newer aicore-sim (format {description['version']}; "
                    f"this one reads up to {VERSION}), so upgrade to open it"
                )
            results = [_decode(run, kind, archive) for run in _expect(description["runs"], list)]
        for result in results:
            _check(result)
    except UsageError:
        raise
    except _DAMAGE as error:
        cause = "it is cut short or corrupt" if isinstance(error, zipfile.BadZipFile) else error
        raise UsageError(f"the saved run {path} is damaged: {cause}") from error
    return results


def _has_signature(path: str | PathLike[str]) -> bool:
    with Path(path).open("rb") as file:
        head = file.read(_NAME_OFFSET + len(DESCRIPTION))
    return head.startswith(b"PK") and head[_NAME_OFFSET:] == DESCRIPTION.encode()


def _decode(stored: Any, kind: Any, archive: zipfile.ZipFile) -> Any:
    """Rebuild a value of the annotated type `kind`. The file never chooses a type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return stored
    if origin is UnionType and hasattr(arguments[0], "_fields"):  # a record or None
        return None if stored is None else _decode(stored, arguments[0], archive)
    if origin is UnionType:  # of plain types, such as int | None
        infinite = float in arguments and stored == "inf"
        return float(stored) if infinite else _expect(stored, kind)
    if origin is dict:
        items = _expect(stored, dict).items()
        return {key: _decode(item, arguments[1], archive) for key, item in items}
    if origin in (list, tuple):
        return origin(_decode(item, arguments[0], archive) for item in _expect(stored, list))
    if origin is Literal:
        if stored not in arguments:
            raise ValueError(f"{stored!r} is not one of {arguments}")
        return stored
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        return _record(_expect(stored, dict), kind, archive)
    if kind in (int, float, bool):
        if kind is int and abs(int(stored)) >= 1 << 64:
            raise ValueError("a number is too large")
        return kind(stored)
    return _expect(stored, origin or kind)


def _record(stored: dict[str, Any], kind: Any, archive: zipfile.ZipFile) -> Any:
    values = {
        name: _table(archive, stored[name], TABLES[name])
        if name in TABLES
        else _decode(stored[name], annotation, archive)
        for name, annotation in get_type_hints(kind).items()
        if name in stored and name not in NEVER_SAVED
    }
    return kind(**values)


def _table(archive: zipfile.ZipFile, name: str, dtype: np.dtype[np.void]) -> NDArray[np.void]:
    with archive.open(name) as member:
        stored = np.lib.format.read_array(member, allow_pickle=False)
    if stored.dtype.names is None:
        raise ValueError(f"{name} is not a table")
    table = np.zeros(len(stored), dtype)
    for column in set(stored.dtype.names).intersection(dtype.names or ()):
        table[column] = stored[column]
    return table


def _expect(stored: Any, kind: Any) -> Any:
    if not isinstance(stored, kind):
        raise TypeError(
            f"found {type(stored).__name__} in place of {getattr(kind, '__name__', kind)}"
        )
    return stored


def _check(result: RunRecord) -> None:
    """Refuse a run whose tables contradict each other, which would crash the views."""
    timeline = result.timeline
    capacities = [memory.capacity for memory in result.memories]
    if not (timeline.cores and timeline.clock_mhz > 0 and min(capacities) > 0):
        raise ValueError("a run has no cores, no clock or a memory of no size")
    numbers = [pipe.number for pipe in timeline.pipes]
    if numbers != list(range(len(numbers))):
        raise ValueError("the pipes are out of order")
    for name, own in timeline.kinds.items():
        if not {SCALAR} < set(own) <= set(numbers):
            raise ValueError(f"the pipes of the kind of core {name!r} are missing")
    for block, core in enumerate(timeline.cores):
        tables = core.spans, core.stalls, core.handoffs, core.links, core.calls
        sites = np.concatenate([core.handoffs["set_site"], *(table["site"] for table in tables)])
        pipes = [table["pipe"] for table in (core.spans, core.stalls, core.links)]
        pipes += core.handoffs["source"], core.handoffs["target"]
        if not -1 <= core.follows < block or (core.links["since"] > core.links["time"]).any():
            raise ValueError("a timeline runs backwards")
        own = timeline.kinds.get(core.kind, ())
        if not (own and np.isin(np.concatenate(pipes), own).all()):
            raise ValueError("a timeline refers to a pipe that its core lacks")
        for indices, count in (
            (core.links["source"], len(numbers)),
            (core.links["core"], len(timeline.cores)),
            (core.links["cause"], len(Stall)),
            (sites[sites != -1], len(timeline.sites)),  # Scalar's spans have none
            (core.stalls["cause"], len(Stall)),
            (core.leases["queue"], len(timeline.queues)),
        ):
            if ((indices < 0) | (indices >= count)).any():
                raise ValueError("a timeline refers to something that the file lacks")
