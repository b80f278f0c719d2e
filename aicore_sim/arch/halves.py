"""Quick work on halves. On x86, NumPy converts them one element at a time, in software.

Where there is a C compiler, `halves.c` is built once and the processor converts them. Anywhere
else NumPy does. The bits are the same but for a NaN's payload, which no call keeps.
"""

import ctypes
import zlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.cache import cache_folder, draft_of, is_intact
from aicore_sim.base.errors import UsageError

Array = NDArray[Any]
Function = Callable[..., Array]

_HALF, _FLOAT = np.dtype(np.float16), np.dtype(np.float32)
_FEWEST = 256
"""For fewer elements than this, NumPy's own conversion is quicker than going round it."""
_SOURCE = Path(__file__).with_suffix(".c")
_NUMPY = import_module("numpy._core._multiarray_umath")


def widened(values: Array) -> Array:
    """Halves as floats, and any other type as it is."""
    if values.dtype != _HALF:
        return values
    return _conversions()[0](values) if values.size >= _FEWEST else values.astype(_FLOAT)


def narrowed(values: Array, dtype: np.dtype[Any]) -> Array:
    """Undo `widened`, for results that are to be of this type."""
    return as_type(values, dtype) if dtype == _HALF else values


def as_type(values: Array, dtype: np.dtype[Any]) -> Array:
    """Like `astype`, with the result in C order."""
    if dtype == _HALF and values.dtype.kind in "iu" and values.itemsize <= 2:
        values = values.astype(_FLOAT)  # which is exact
    if values.size >= _FEWEST and (values.dtype, dtype) in ((_HALF, _FLOAT), (_FLOAT, _HALF)):
        return _conversions()[dtype == _HALF](values, order="C")
    return values.astype(dtype, order="C")


def through_floats(function: Function) -> Function:
    """Speed up a function of halves by computing in floats. If it rounds only once, the bits are
    NumPy's, which also computes in floats and rounds the result."""

    def compute(*inputs: Array) -> Array:
        if inputs[0].size < _FEWEST:
            return function(*inputs)
        widen, narrow = _conversions()
        return narrow(function(*map(widen, inputs)))

    return compute


@cache
def tabulated(function: Function) -> Function:
    """Speed up a function of one half with a table of all its results."""

    @cache
    def table() -> Array:
        with np.errstate(all="ignore"):
            return function(_every_half())

    def compute(values: Array) -> Array:
        if values.size >= _FEWEST:
            results = table().take(values.view(np.uint16), mode="wrap")
            if np.isfinite(widened(results)).all():
                return results
        return function(values)  # which also raises the flags that an inf or a NaN calls for

    return compute


def _every_half() -> Array:
    return np.arange(1 << 16, dtype=np.uint16).view(_HALF)


@cache
def _conversions() -> tuple[Function, Function]:
    """The functions from half to float, and from float to half."""
    if library := _library():
        return _ufunc(library.widen, _HALF, _FLOAT), _ufunc(library.narrow, _FLOAT, _HALF)
    with np.errstate(invalid="ignore"):
        floats = _every_half().astype(_FLOAT)  # looking one up is quicker than converting it
    return (
        lambda values, order="C": floats.take(values.view(np.uint16), mode="wrap"),
        lambda values, order="C": values.astype(_HALF, order="C"),
    )


def _library() -> ctypes.CDLL | None:
    """The built `halves.c`. None if the processor lacks F16C, or if it cannot be built and
    loaded."""
    if not _NUMPY.__cpu_features__.get("F16C"):
        return None
    try:
        path = cache_folder() / f"halves-{zlib.crc32(_SOURCE.read_bytes()):08x}.so"
        if not is_intact(path):
            import subprocess  # slow to import

            with draft_of(path) as draft:
                options = "-O2", "-mf16c", "-shared", "-fPIC", "-o", str(draft)
                if subprocess.run(("cc", *options, str(_SOURCE)), capture_output=True).returncode:
                    raise UsageError("halves.c does not build")
        return ctypes.CDLL(str(path))
    except (OSError, UsageError):
        return None


_kept: list[object] = []
"""Keeps alive the C arrays that the ufuncs point to."""


def _ufunc(loop: Any, source: np.dtype[Any], target: np.dtype[Any]) -> Function:
    """Call PyUFunc_FromFuncAndData, the second entry in the table that NumPy gives extensions."""
    pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
    open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(pointer), ctypes.py_object, text)
    table = open_capsule(("PyCapsule_GetPointer", ctypes.pythonapi))(_NUMPY._UFUNC_API, None)  # noqa: SLF001
    parameters = pointer, pointer, text, number, number, number, number, text, text, number
    make = ctypes.PYFUNCTYPE(ctypes.py_object, *parameters)(table[1])
    loops, data = (pointer * 1)(ctypes.cast(loop, pointer)), (pointer * 1)()
    types, name = bytes((source.num, target.num)), b"cast"  # NumPy's warnings name it
    _kept.append((loops, data, types, name))
    one_loop, one_input, one_output, no_identity = 1, 1, 1, -1
    made: Function = make(
        loops, data, types, one_loop, one_input, one_output, no_identity, name, None, 0
    )
    return made
