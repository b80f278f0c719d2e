"""The sizes, fonts and axes that all the figures share."""

from functools import cache
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from aicore_sim.views.colours import FAINT, INK
from aicore_sim.views.wording import printable

WIDTH = 10.0  # inches
AXIS_POINTS = 590  # about what the labels leave of that width

# A buffer's round: each phase lies between two columns of its lease.
PHASES = (
    ("alloc", "enque", "buffer being filled", "#C9D1DC"),
    ("enque", "deque", "buffer queued", "#F6EEA8"),
    ("deque", "free", "buffer being read", "#8795A8"),
)
_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei"),
    *("WenQuanYi Zen Hei", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei"),
)


def tint(colour: str, white: float) -> str:
    red, green, blue = (part + (1 - part) * white for part in to_rgb(colour))
    return to_hex((red, green, blue))


def font(size: float, colour: str = INK) -> dict[str, Any]:
    """Text properties under which a name is drawn as typed, dollar signs included."""
    literal = {"parse_math": False, "usetex": False}
    return {"fontsize": size, "color": colour, "fontfamily": _families(), **literal}


def label(text: object, limit: int) -> str:
    line = printable(text)
    return line if len(line) <= limit else line[: limit - 1] + "…"


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used, so this draws itself."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(height: float, title: str) -> Figure:
    figure = _NotebookFigure(figsize=(WIDTH, height), layout="constrained", facecolor="white")
    figure.suptitle(title, x=0.008, ha="left", linespacing=1.5, **font(10.5))
    return figure


def style_axes(axes: Axes) -> None:
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)
    axes.tick_params(axis="x", labelsize=8, colors=FAINT)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#EBEBEB", linewidth=0.6)
    axes.set_axisbelow(True)


@cache
def _families() -> list[str]:
    installed = {entry.name for entry in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed), "sans-serif"]
