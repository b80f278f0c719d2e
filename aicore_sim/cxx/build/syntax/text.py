"""A C++ source as text. Compilers take UTF-8, but editors on Chinese Windows save GBK."""

import codecs
import re
from pathlib import Path

from aicore_sim.base.errors import UsageError

_BACKSLASH_AFTER_HIGH_BYTE = re.compile(rb"[\x81-\xfe]\\")


def source_text(path: Path) -> str:
    """A file as UTF-8, or else as GBK. `source_bytes` restores any bytes that are neither."""
    try:
        data = path.read_bytes()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UsageError(f"{path} is UTF-16 text; save it as UTF-8")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        return data.decode("gbk", "surrogateescape")


def source_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def source_lines(path: Path) -> list[str]:
    """Split where the compiler counts a new line. A file that is gone has none."""
    return re.split(r"\r\n?|\n", source_text(path)) if path.is_file() else []


def hides_backslash(path: Path) -> bool:
    """A GBK character can end in a backslash's byte, which joins the next line to a comment."""
    data = path.read_bytes()
    return bool(_BACKSLASH_AFTER_HIGH_BYTE.search(data)) and (
        source_text(path).count("\\") < data.count(b"\\")
    )
