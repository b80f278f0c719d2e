"""Outputs against their references."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import UsageError
from aicore_sim.checks.outputs import Output
from aicore_sim.report.finding import Journal
from aicore_sim.report.result import Comparison

_TOLERANCES = {"float16": 1e-3, "bfloat16": 8e-3, "float32": 1e-4, "float64": 1e-9}
_TOLERANCES["complex64"] = _TOLERANCES["float32"]
"""Relative and absolute alike. Integers must be equal."""

_CHUNK = 1 << 15
"""Elements compared at a time: few enough that the temporaries stay in the cache."""


def compare(
    name: str,
    actual: NDArray[Any],
    expected: NDArray[Any],
    tolerances: tuple[float | None, float | None],
    output: Output,
    journal: Journal,
) -> Comparison:
    if actual.size != expected.size:
        raise UsageError(
            f"{name} has {actual.size} elements, but its reference has {expected.size}"
        )
    default = _TOLERANCES.get(actual.dtype.name, 0.0)
    rtol, atol = (default if given is None else given for given in tolerances)
    got, wanted = actual.reshape(-1), expected.reshape(-1)
    exact, max_error = True, 0.0
    wrong = [np.empty(0, np.intp)]
    for start in range(0, got.size, _CHUNK):
        ours, theirs = got[start : start + _CHUNK], wanted[start : start + _CHUNK]
        if ours.dtype == theirs.dtype and ours.tobytes() == theirs.tobytes():
            continue
        with np.errstate(all="ignore"):
            wide = np.complex128 if np.iscomplexobj(ours) else np.float64
            a, b = ours.astype(wide), theirs.astype(wide)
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
    indices = np.concatenate(wrong)
    if indices.size:
        first = int(indices[0])
        writer = output.writer(first)
        journal.add(
            "mismatch",
            f"{indices.size} of {got.size} elements of {name} differ from the reference "
            f"(rtol {rtol:g}, atol {atol:g}): {output.pattern(indices)}; "
            f"the first, {name}[{first}], is {got[first]!s} and should be {wanted[first]!s}"
            + "".join(f" ({note})" for _, note in writer),
            *writer,
            cause=name,
        )
    return Comparison(name, got.size, indices.size, exact, max_error)
