"""Outputs against their references."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import UsageError
from aicore_sim.checks.outputs import Output
from aicore_sim.checks.tolerance import Tolerance, as_doubles, choose_tolerance, usual_tolerance
from aicore_sim.report.faults import Fault
from aicore_sim.report.finding import Journal
from aicore_sim.report.result import Comparison

_CHUNK = 1 << 15
"""Elements compared at a time: few enough that the temporaries stay in the cache."""

_SLIGHT_FIX = (
    "if the values are small only because larger ones cancel, give a tolerance with --atol"
)


def compare(
    name: str,
    actual: NDArray[Any],
    expected: NDArray[Any],
    tolerances: tuple[float | None, float | None],
    output: Output,
    journal: Journal,
    spoilt: Mapping[Fault, NDArray[np.intp]],
) -> Comparison:
    """Check one output. `spoilt` has the elements that each other fault left unwritten or junk."""
    if actual.size != expected.size:
        raise UsageError(
            f"{name} has {actual.size} elements, but its reference has {expected.size}"
        )
    got, wanted = actual.reshape(-1), expected.reshape(-1)
    tolerance = choose_tolerance(actual.dtype, wanted, *tolerances)
    indices, exact, max_error = _differences(got, wanted, tolerance)
    if indices.size:
        first = int(indices[0])
        writer = output.writer(first)
        usual = usual_tolerance(actual.dtype)
        slight = tolerances[1] is None and tolerance.atol < max_error <= usual
        slight = slight and bool((got != got[0]).any())  # a constant is no rounding error
        fault = journal.add(
            "mismatch",
            f"{indices.size} of {got.size} elements of {name} differ from the reference "
            f"({tolerance}): {output.pattern(indices)}; "
            f"the first, {name}[{first}], is {got[first]!s} and should be {wanted[first]!s}"
            + "".join(f" ({note})" for _, note in writer),
            *writer,
            fix=_SLIGHT_FIX if slight else "",
            cause=name,
        )
        fault.subject, fault.causes = name, _causes(indices, spoilt)
        fault.first_element = name, first
    elif tolerances != (None, None) and tolerance.passes_zeros(wanted):
        journal.add(
            "mismatch",
            f"the tolerance for {name} ({tolerance}) is so wide that zeros would match too",
            fix="give a smaller one, or none: the default follows the size of the reference",
            severity="warning",
        )
    return Comparison(name, got.size, indices.size, exact, max_error, *tolerance)


def _causes(wrong: NDArray[np.intp], spoilt: Mapping[Fault, NDArray[np.intp]]) -> list[Fault]:
    """The faults that explain a mismatch. Junk explains only its own elements, but a read that
    overruns may have shifted all of them."""
    if spoilt and np.isin(wrong, np.concatenate(list(spoilt.values()))).all():
        return list(spoilt)
    return [fault for fault in spoilt if fault.rule == "out-of-bounds"]


def _differences(
    got: NDArray[Any], wanted: NDArray[Any], tolerance: Tolerance
) -> tuple[NDArray[np.intp], bool, float]:
    """The elements outside the tolerance, whether all are equal, and the largest finite error."""
    rtol, atol = tolerance
    exact, max_error = True, 0.0
    wrong = [np.empty(0, np.intp)]
    for start in range(0, got.size, _CHUNK):
        ours, theirs = got[start : start + _CHUNK], wanted[start : start + _CHUNK]
        if ours.dtype == theirs.dtype and ours.tobytes() == theirs.tobytes():
            continue
        with np.errstate(all="ignore"):
            a, b = as_doubles(ours), as_doubles(theirs)
            error = np.abs(a - b)
            largest = float(error.max())
            # The usual case: nothing is NaN or infinite, and all is within the tolerance.
            if 0 < largest < np.inf and (atol or rtol) and (error <= atol + rtol * np.abs(b)).all():
                exact, max_error = False, max(max_error, largest)
                continue
            equal = (ours == theirs) | (np.isnan(a) & np.isnan(b))
            finite = np.isfinite(error)
            close = equal | (finite & (error <= atol + rtol * np.abs(b)) & bool(atol or rtol))
        exact &= bool(equal.all())
        max_error = max(max_error, float(error[finite].max(initial=0)))
        wrong.append(start + np.flatnonzero(~close))
    return np.concatenate(wrong), exact, max_error
