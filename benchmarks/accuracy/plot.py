"""Predicted against measured, and the error that a log scale hides."""

from itertools import cycle

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from aicore_sim.studies.calibrate import predict
from benchmarks.accuracy import public
from benchmarks.accuracy.suite import ROWS

FAMILIES = {
    "add": "Add with flags",
    "read": "Matrix reads",
    "nd_to_nz": "ND to NZ",
    "queues": "Add with queues",
    "warm_mul": "Mul, L2 warm",
    "loop": "Instruction loops",
    "cube_read": "Cube: ND2NZ reads",
    "cube_loop": "Cube: instruction loops",
    "cube_mixed": "Cube, then Vector",
    "cube_matmul": "Cube: matmul",
    "cube_library": "Cube: Matmul library",
    "cube_grouped": "Cube: grouped matmul",
}


def correlation(predicted, curve):
    left_out = {
        family.capitalize(): [(run.card_us, run.model_us) for run in runs]
        for family, runs in public.grouped("family").items()
    }
    fitted = {label: [] for label in FAMILIES.values()}
    for name, times in predicted.items():
        fitted[FAMILIES[ROWS[name].family]].append((ROWS[name].task_us, times.task_us))
    fitted["Empty kernel"] = [(point.task_us, predict(point).task_us) for point in curve]

    figure = Figure(figsize=(10, 8.4), layout="constrained")
    above, below = figure.subplots(2, 2)
    _draw(*above, left_out, "Other authors' kernels, each left out of the fit")
    _draw(*below, fitted, "The benchmark's own kernels, fitted")
    return figure


def _draw(times, errors, points, title):
    errors.sharex(times)
    times.axline((1, 1), (10, 10), color="#BBBBBB", linewidth=1, zorder=0)
    errors.axhspan(-0.1, 0.1, color="#EEEEEE", zorder=0)
    errors.axhline(0, color="#BBBBBB", linewidth=1, zorder=0)
    looks = zip(cycle("osD^vPX<>*."), cycle(colormaps["tab10"].colors))
    for (label, pairs), (marker, colour) in zip(points.items(), looks, strict=False):
        card, model = zip(*pairs, strict=True)
        style = {"marker": marker, "color": colour, "s": 22, "alpha": 0.85}
        times.scatter(card, model, label=label, **style)
        errors.scatter(card, [m / c - 1 for c, m in pairs], **style)
    times.set(xscale="log", yscale="log", ylabel="Predicted Task Duration, µs", title=title)
    times.legend(frameon=False, fontsize=7)
    errors.set(title="Error; the band is ±10%")
    errors.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in (times, errors):
        axes.set_xlabel("Measured on a card, µs")
        axes.spines[["top", "right"]].set_visible(False)
