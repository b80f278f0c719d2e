"""What architecture, chip, sweep and calibration files have in common."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aicore_sim.base.errors import UsageError, unknown

FORMAT = 1

Table = dict[str, Any]


def read_table(path: Path, what: str, *, format_required: bool = True) -> Table:
    """The file's keys, once its `format` is known to be one that this release reads."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"cannot read the {what} file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}{_culprit(text, error)}") from None

    if "format" not in table and format_required:
        misspelt = (unknown("key", key, ["format"]) for key in table)
        plain = f"the file must start with `format = {FORMAT}`"
        raise UsageError(f"{path}: {next((each for each in misspelt if '?' in each), plain)}")
    if (version := table.get("format", FORMAT)) != FORMAT:
        hint = "; write the number without quotes" if isinstance(version, str) else ""
        raise UsageError(f"{path}: this release reads format {FORMAT}, not {version!r}{hint}")
    return table


def read_extended(
    path: Path, what: str, locate: Callable[[str, Path], Path], children: tuple[Path, ...] = ()
) -> Table:
    """The file's table, laid over that of the file it `extends`. It is named after the file."""
    table = read_table(path, what, format_required=False)
    table.pop("format", None)
    table.setdefault("name", path.stem)
    if isinstance(arch := table.get("arch"), str) and arch.endswith(".toml"):
        # It starts from this file's folder, wherever the file that extends this one is.
        table["arch"] = str(path.parent.absolute() / arch)
    if (parent := table.pop("extends", None)) is None:
        return table
    if not isinstance(parent, str):
        raise UsageError(f'{path}: extends must be a name in quotes, such as "910B2"')
    if path.resolve() in children:
        raise UsageError(f"{path} extends itself")
    base = read_extended(locate(parent, path.parent), what, locate, (*children, path.resolve()))
    return _merge(base, table)


def _merge(base: Table, changes: Table) -> Table:
    merged = base | changes
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge(base[key], value)
    return merged


def _culprit(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The faulty line, with a hint where it is hard to see: full-width punctuation looks like
    ASCII."""
    import unicodedata

    place = re.search(r"line (\d+), column (\d+)", str(error))
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    found = line[int(place[2]) - 1 :][:1]
    hint = ""
    if not found.isascii():
        hint = f"\nTOML takes no {unicodedata.name(found, ascii(found)).lower()} there"
    elif "\\" in line:
        hint = "\nwrite a path with / between its folders"
    return f"\n    {line.strip()[:160]}{hint}"
