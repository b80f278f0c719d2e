"""Printing to a console. Users' text is never read as markup, and never steers the terminal."""

from collections.abc import Callable, Iterable
from io import StringIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from aicore_sim.views.wording import printable


def say(console: Console, *parts: str | tuple[str, str]) -> None:
    """Print one line of (text, style) parts. It is never wrapped, so that grep works."""
    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(printable(text, console.encoding), style)
    line.rstrip()
    console.print(line, soft_wrap=True)


def microseconds(console: Console) -> str:
    return "us" if console.options.ascii_only else "µs"


def as_printed(show: Callable[[Console], None], width: int) -> str:
    """The plain text that `show` prints to a console of that width."""
    out = StringIO()
    show(Console(file=out, width=width, color_system=None, force_jupyter=False))
    return out.getvalue()


def padded(cells: Iterable[str], encoding: str, *, right: bool = False) -> list[str]:
    """The cells of one column, each padded to the width of the widest."""
    texts = [printable(cell, encoding) for cell in cells]
    width = max(map(cell_len, texts), default=0)
    gaps = (" " * (width - cell_len(text)) for text in texts)
    return [gap + text if right else text + gap for text, gap in zip(texts, gaps, strict=True)]
