"""A translation unit after preprocessing, and helpers for scanning its text.

The text is decoded as Latin-1, so that any encoding comes back byte for byte, and an index into it
is the offset that clang reports.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

QUALIFIERS = (
    *("__global__", "__aicore__", "__host__", "__host_aicore__", "__vector__", "__cube__"),
    *("__mix__(...)", "__schedmode__(...)", "__have_workspace__(...)"),
)
"""Ascend C's qualifiers for functions. Preprocessing leaves them in place: see dialect.h."""
ADDRESS_SPACES = (
    *("__gm__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__"),
    *("__kfc_workspace__", "__BLOCK_LOCAL__"),
)

_NOT_CODE = re.compile(
    r"""R"(?P<tag>\w*)\((?s:.*?)\)(?P=tag)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
    r"|//[^\r\n]*|/\*(?s:.*?)\*/"
)
_DIRECTIVE = re.compile(r"^#.*", re.MULTILINE)
_LINE_MARKER = re.compile(r'\n# (\d+) "(.*)"(.*)')
_OURS = "/aicore_sim/cxx/include/"
_CLOSER = {"(": ")", "{": "}", "[": "]", "<": ">"}

Edit = tuple[int, int, str]
"""The start and end of the text to replace, and its replacement."""


class Region(NamedTuple):
    """The text between two line markers."""

    start: int
    end: int
    file: str
    line: int
    is_system: bool
    is_users: bool


class Unit:
    def __init__(self, text: str, standard: str = "gnu++17") -> None:
        self.text, self.standard = text, standard

    @cached_property
    def regions(self) -> list[Region]:
        text = "\n" + self.text
        markers = list(_LINE_MARKER.finditer(text))
        ends = [*(each.start() for each in markers), len(self.text)]
        regions = [Region(0, ends[0], "", 1, False, True)]
        for marker, end in zip(markers, ends[1:], strict=True):
            line, file, flags = marker.groups()
            foreign = "3" in flags or _OURS in file or file.startswith("<")
            regions.append(
                Region(min(marker.end(), end), end, file, int(line), "3" in flags, not foreign)
            )
        return regions

    @cached_property
    def code(self) -> str:
        """The text with everything but the user's own code blanked: headers, comments and
        strings."""
        pieces: list[str] = []
        position = 0
        for start, end, *_, is_users in self.regions:
            if is_users:
                code = without_comments_and_strings(self.text[start:end])
                pieces += " " * (start - position), _DIRECTIVE.sub(_blank, code)
                position = end
        return "".join(pieces).ljust(len(self.text))

    @property
    def data(self) -> bytes:
        """The text as the compiler reads it."""
        return self.text.encode("latin-1")

    @property
    def has_kernel(self) -> bool:
        return "__global__" in self.code

    def region_at(self, offset: int) -> Region:
        return self.regions[bisect_right(self.regions, offset, key=lambda each: each.start) - 1]

    def place(self, offset: int) -> tuple[Path, int]:
        """The file and line from which the text at `offset` came."""
        region = self.region_at(offset)
        return unescape(region.file), region.line + self.text.count("\n", region.start, offset)

    def files(self) -> list[Path]:
        """Every file that the preprocessor read."""
        names = dict.fromkeys(each.file for each in self.regions)
        return [unescape(name) for name in names if name and not name.startswith("<")]

    def users_files(self) -> list[Path]:
        names = dict.fromkeys(each.file for each in self.regions if each.is_users)
        return [unescape(name) for name in names if name]

    def lines(self, file: Path, line: int) -> Iterator[tuple[int, int]]:
        """The start and end of one of the user's lines, for each time that it was included."""
        for region in self.regions:
            if region.is_users and region.line <= line and unescape(region.file) == file:
                *before, rest = self.text[region.start : region.end].split("\n", line - region.line)
                if len(before) == line - region.line:
                    start = region.end - len(rest)
                    yield start, start + len(rest.partition("\n")[0])

    def edited(self, edits: Iterable[Edit]) -> "Unit":
        pieces: list[str] = []
        position = 0
        for start, end, replacement in sorted(edits):
            if start >= position:
                pieces += self.text[position:start], replacement
                position = end
        return Unit("".join(pieces) + self.text[position:], self.standard)


def without_comments_and_strings(text: str) -> str:
    """Blank them with spaces, so that every offset and line number stays the same."""
    return _NOT_CODE.sub(_blank, text)


def closing_bracket(code: str, opening: int) -> int:
    """Where the bracket at `opening` closes, or else the end of the code."""
    opener, depth = code[opening], 0
    for mark in re.compile(f"[{re.escape(opener + _CLOSER[opener])}]").finditer(code, opening):
        depth += 1 if mark[0] == opener else -1
        if depth == 0:
            return mark.start()
    return len(code) - 1


def statement_start(code: str, offset: int, marks: str = ";{}") -> int:
    """Where the declaration or statement that holds `offset` begins: after the last of `marks`."""
    return max(code.rfind(mark, 0, offset) for mark in marks) + 1


def line_breaks(text: str) -> str:
    """The line breaks and line markers in a text. A replacement keeps them, so that no line
    moves."""
    return "".join(re.findall(r"\n#.*(?=\n)|\n", text))


@cache
def unescape(name: str) -> Path:
    """A file's name from a line marker, where it is a C string."""
    return Path(os.fsdecode(name.encode("latin-1").decode("unicode_escape").encode("latin-1")))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0])
