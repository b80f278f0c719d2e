"""The page's charts, as the traces and layout that Plotly takes."""

from collections.abc import Sequence
from html import escape
from math import log10
from typing import Any

from aicore_sim.analysis.breakdown import find_breakdown
from aicore_sim.arch.language import ceil_div
from aicore_sim.base.phrases import counted
from aicore_sim.report.result import RunRecord, is_timed
from aicore_sim.views.colours import FAINT, INK, TRACK, pipe_colour
from aicore_sim.views.page.memories import launch_ns
from aicore_sim.views.verdict import OTHER_RESOURCES
from aicore_sim.views.wording import printable

Chart = dict[str, Any]

GIGA = 1e9
_SHARES = OTHER_RESOURCES | {"conflict": "bank conflicts", "launch": "the launch"}
_SHARE_COLOURS = {
    "gm-latency": "#88CCEE",
    "gm-bandwidth": "#332288",
    "synchronisation": "#CC6677",
    "conflict": "#999933",
}


def roofline(result: RunRecord) -> Chart | None:
    """A flat roof for each unit, sloping ones for L2 and HBM, and a point for each pair."""
    if not (result.cycles and (counters := result.counters)):
        return None
    from_hbm = counters.nbytes("HBM")
    levels = [
        ("L2", counters.nbytes("L2") - from_hbm, counters.l2_gb_per_s * GIGA, "circle", "solid"),
        ("HBM", from_hbm, counters.hbm_gb_per_s * GIGA, "diamond-open", "dash"),
    ]
    seconds, hertz = launch_ns(result) / GIGA, result.timeline.clock_mhz * 1e6
    units = counters.arithmetic
    intensities = [
        unit.operations / nbytes for unit in units for _, nbytes, *_ in levels if nbytes > 0
    ]
    if not intensities:
        return None
    peaks = [unit.peak_per_cycle * hertz for unit in units]
    ridges = [peak / bandwidth for peak in peaks for _, _, bandwidth, *_ in levels]
    left, right = min(intensities + ridges) / 4, max(intensities + ridges) * 4
    colours = {pipe.title: pipe_colour(pipe) for pipe in result.timeline.pipes}

    traces = [
        _line(f"{name}, {rate / GIGA:,.0f} GB/s", FAINT, dash)
        | {"x": [left, max(peaks) / rate], "y": [left * rate, max(peaks)]}
        for name, _, rate, _, dash in levels
    ]
    for unit, peak in zip(units, peaks, strict=True):
        colour, reached = colours.get(unit.unit, INK), unit.operations / seconds
        name = f"{unit.unit} on {counted(unit.cores, 'core')}, {peak / 1e12:.3g} Top/s"
        ridge = peak / max(rate for _, _, rate, *_ in levels)
        traces.append(_line(name, colour, "solid") | {"x": [ridge, right], "y": [peak, peak]})
        for level, nbytes, rate, symbol, _ in (level for level in levels if level[1] > 0):
            intensity = unit.operations / nbytes
            share = reached / min(peak, intensity * rate)
            name = _literal(f"{unit.unit} against {level}: {share:.1%} of its roof")
            figures = f"{intensity:.3g} operations a byte, {reached / 1e12:.3g} Top/s"
            marker = {"color": colour, "symbol": symbol, "size": 10 if level == "L2" else 14}
            point = {"x": [intensity], "y": [reached], "mode": "markers", "marker": marker}
            hover = {"hovertext": f"{name}<br>{figures}", "hoverinfo": "text"}
            traces.append({"name": name, **point, **hover})
    lowest = min(unit.operations for unit in units) / seconds
    layout = {
        "height": 300 + 20 * ceil_div(len(traces), 2),
        "xaxis": _log_axis("operations a byte", left, right, "~g"),
        "yaxis": _log_axis("operations a second", lowest / 4, max(peaks) * 2.5, "~s"),
    }
    return {"data": traces, "layout": layout}


def comparison_chart(results: Sequence[RunRecord], labels: list[str]) -> Chart | None:
    """Each correct row's task time, split as its critical path is."""
    shares = {
        index: (result.breakdown or find_breakdown(result)).shares
        for index, result in enumerate(results)
        if is_timed(result)
    }
    if not shares:
        return None
    colours = _SHARE_COLOURS | {
        pipe.name: pipe_colour(pipe) for result in results for pipe in result.timeline.pipes
    }
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": _literal(_SHARES.get(name, name)),
            "x": [row.get(name, 0) for row in shares.values()],
            "y": list(shares),
            "marker": {"color": colours.get(name, TRACK)},
            "hoverinfo": "x+name",
        }
        for name in dict.fromkeys(name for row in shares.values() for name in row if row[name])
    ]
    rows = {"tickvals": list(shares), "ticktext": [_literal(labels[index]) for index in shares]}
    layout = {
        "height": 90 + 22 * len(shares),
        "barmode": "stack",
        "xaxis": {"title": {"text": "task time in µs"}, "hoverformat": ".2f"},
        "yaxis": rows
        | {"type": "category", "autorange": "reversed", "automargin": True, "ticksuffix": " "},
    }
    return {"data": traces, "layout": layout}


def _line(name: str, colour: str, dash: str) -> Chart:
    line = {"color": colour, "dash": dash}
    return {"name": _literal(name), "mode": "lines", "line": line, "hoverinfo": "skip"}


def _log_axis(title: str, least: float, most: float, numbers: str) -> Chart:
    ticks = {"tickformat": numbers, "dtick": 1 if most > 1000 * least else "D2"}  # D2 is 1, 2, 5
    return {"type": "log", "title": {"text": title}, "range": [log10(least), log10(most)], **ticks}


def _literal(text: str) -> str:
    """Escape a label, since Plotly reads HTML tags in it."""
    return escape(printable(text), quote=False)
