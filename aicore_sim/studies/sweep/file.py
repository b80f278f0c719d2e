"""Sweeps written down as TOML."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast, get_args

from aicore_sim.base import bundled
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.toml_file import read_table
from aicore_sim.program.timeline import L2State
from aicore_sim.studies.sweep import Sweep
from aicore_sim.studies.sweep.versions import find_version, find_versions
from aicore_sim.targets.arguments.reference import Reference
from aicore_sim.targets.arguments.tensors import TensorSource

_KEYS = (
    "format",
    "target",
    "against",
    "chip",
    "cores",
    "l2",
    "params",
    "variants",
    "inputs",
    "attributes",
    "reference",
)


def bundled_sweeps() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled.SWEEPS.glob("*.toml"))}


def find_sweep(name: str) -> Path | None:
    """The sweep file that `name` stands for, or None if it is not meant as one."""
    path = Path(name)
    is_toml = path.suffix.lower() == ".toml"
    if is_toml and path.exists():
        return path
    sweeps = bundled_sweeps()
    if (is_toml or not path.suffix) and path.parent in (Path(), Path("configs", "sweeps")):
        if path.stem.lower() in sweeps:
            return sweeps[path.stem.lower()]
        if path.parent != Path():
            raise UsageError(unknown("sweep", path.stem, sweeps))
    return path if is_toml else None


def open_sweep(names: Sequence[str]) -> Sweep:
    """A sweep's file or name, or a target with nothing yet to vary."""
    if len(names) == 1 and (file := find_sweep(names[0])):
        return load_sweep(file)
    label, target = find_version(names)
    return Sweep(target, label=label)


def load_sweep(path: Path) -> Sweep:
    table = read_table(path, "sweep")
    try:
        return _sweep(table, path.parent)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _sweep(table: Mapping[str, Any], folder: Path) -> Sweep:
    for key in table:
        if key not in _KEYS:
            raise UsageError(unknown("key", key, _KEYS))
    if "target" not in table:
        raise UsageError('the file names no kernel; add a line such as `target = "add"`')
    reference = table.get("reference")
    l2 = _text(table["l2"]).lower() if "l2" in table else None
    if l2 is not None and l2 not in get_args(L2State):
        raise UsageError(unknown("L2 state", l2, get_args(L2State)))
    label, target = find_version(_values(table, "target", str, "a name or path"), folder)
    return Sweep(
        target,
        label=label,
        against=find_versions(_values(table, "against", str, "a name or path"), folder),
        params=_lists(table, "params"),
        variants=[
            {name: _text(value) for name, value in variant.items()}
            for variant in _values(table, "variants", dict, "a table")
        ],
        chips=[
            str(folder / chip) if chip.lower().endswith(".toml") else chip
            for chip in _values(table, "chip", str, "a name or path")
        ],
        cores=_values(table, "cores", int, "a whole number"),
        inputs={
            name: [TensorSource.parse(text, folder) for text in texts]
            for name, texts in _lists(table, "inputs").items()
        },
        attributes=_lists(table, "attributes"),
        reference=None if reference is None else Reference.parse(_text(reference), folder),
        l2=cast(L2State | None, l2),
    )


def _lists(table: Mapping[str, Any], key: str) -> dict[str, list[str]]:
    section = table.get(key, {})
    if not isinstance(section, dict):
        raise UsageError(f"{key} must be a table: write [{key}], and its values below")
    return {name: [_text(value) for value in _values(section, name)] for name in section}


def _values(
    table: Mapping[str, Any], key: str, kind: type | None = None, wanted: str = ""
) -> list[Any]:
    """A key's list of values, where one value counts as a list."""
    if key not in table:
        return []
    values = table[key] if isinstance(table[key], list) else [table[key]]
    if not values:
        raise UsageError(f"{key} has no values")
    for value in values:
        if kind and type(value) is not kind:
            raise UsageError(f"{key} must be {wanted} or a list of them, not {value!r}")
    return values


def _text(value: object) -> str:
    """A value as it would be typed after -p."""
    return str(value).strip()
