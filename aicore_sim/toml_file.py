"""What chip, sweep and calibration files have in common."""

import re
import tomllib
from pathlib import Path
from typing import Any

from aicore_sim.errors import UsageError, unknown

FORMAT = 1


def read_table(path: Path, what: str, *, format_required: bool = True) -> dict[str, Any]:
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


def _culprit(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line, and what is hard to see in it: an input method's punctuation looks like ASCII."""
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
