"""Runs on disk: a zip archive of one JSON description and the timelines' tables as .npy files.

Records and tables are stored by field name, so the format follows the classes. A new field needs
only a type annotation and a default, which older files then get; a new column reads as zeros.
Raise VERSION only when an older release would misread the file.
"""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from aicore_sim.report.result import RunRecord
from aicore_sim.views.json import plain

VERSION = 2
"""Format 1 had no pipes, kinds of core or memories. Their defaults describe its vector core."""
DESCRIPTION = "aicore-sim-runs.json"
NEVER_SAVED = {"program", "profile", "strict"}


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
