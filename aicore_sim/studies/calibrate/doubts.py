"""Signs that a fit is making up for a wrong measurement, and does not describe the card."""

import math
from collections.abc import Iterator

from aicore_sim.arch.chip import bundled_chips, load_chip
from aicore_sim.base.phrases import counted
from aicore_sim.studies.calibrate.fitting import LEAST_SLOPE, Fit, independent_columns
from aicore_sim.studies.calibrate.parameters import ranges, value_of

FAR = 3.0
"""A larger factor than this, between two cards of a series or a card and its model, is suspect."""
LARGE_ERROR = 0.1
"""A task's time that is still further off than this after the fit is suspect."""
LARGE_PIPE_ERROR = 0.25
"""The same for a pipe's time, as a share of the task's."""


def doubts(fit: Fit) -> list[str]:
    """A sentence for each sign of trouble."""
    return [*_of_measurements(fit), *_of_values(fit), *_of_freedom(fit)]


def _of_measurements(fit: Fit) -> Iterator[str]:
    for each, before, after in zip(fit.measurements, fit.before, fit.after, strict=True):
        yield from (f"{each.name}: {doubt}" for doubt in each.doubts)
        if not 1 / FAR < before.task_us / each.task_us < FAR:
            yield (
                f"{each.name}: {each.task_us:g} us were measured, where {each.chip.name} gives "
                f"{before.task_us:.3g}; check the unit, and that it is the same launch"
            )
        if abs(error := each.error(after)) > LARGE_ERROR:
            yield (
                f"{each.name}: the error is still {error:+.0%} after the fit; "
                "check its l2, its cores and its parameters"
            )
        for pipe, us in each.pipe_us.items():
            if abs(after.pipe_us[pipe] - us) > LARGE_PIPE_ERROR * each.task_us:
                yield (
                    f"{each.name}: {pipe} takes {after.pipe_us[pipe]:.3g} us after the fit, "
                    f"but {us:g} were measured"
                )


def _of_values(fit: Fit) -> Iterator[str]:
    """Values are compared with the bundled chips, so that one fit after another cannot drift."""
    chips = [load_chip(name) for name in bundled_chips()]
    for name, value in fit.values.items():
        usual = min((value_of(chip, name) for chip in chips), key=lambda own: abs(own - value))
        at_limit = any(math.isclose(value, limit, abs_tol=1e-9) for limit in ranges()[name])
        if at_limit and not math.isclose(value, usual, abs_tol=1e-9):
            yield f"{name} was driven to its limit of {value:.4g}, from a bundled {usual:g}"
        elif usual and not usual / FAR <= value <= usual * FAR:
            yield (
                f"{name} is {value:.4g}, far from the bundled {usual:g}; "
                "it may be making up for something else"
            )


def _of_freedom(fit: Fit) -> Iterator[str]:
    # Slopes change during the search, so a number that was just determined gets some leeway.
    known = independent_columns(fit.jacobian, LEAST_SLOPE / 3) if fit.values else []
    if loose := [name for column, name in enumerate(fit.values) if column not in known]:
        yield (
            f"the measurements determine only {len(known)} of "
            f"{counted(len(fit.values), 'number')}; measure other kernels, or leave "
            f"{', '.join(loose)} out of the fit"
        )
