"""Where a tensor comes from: a file, an array, zeros or seeded random data."""

import math
import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, data_type, float16, int4, uint8
from aicore_sim.arch.language import ceil_div
from aicore_sim.arch.torch_tensors import as_arrays
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError
from aicore_sim.base.phrases import shape_text
from aicore_sim.machine.memory.gm import MAX_TENSOR_BYTES, Blank
from aicore_sim.run.settings import Settings
from aicore_sim.targets.arguments.int4 import packed, unpacked
from aicore_sim.targets.arguments.tensor_files import (
    SUFFIXES,
    is_typed,
    open_tensor,
    require_library,
    save_tensor,
)
from aicore_sim.targets.case import TensorSpec

_CHUNK = 1 << 16  # elements of random data made at a time, so that temporaries stay in cache
_MOST_DIGITS = 18  # so that an extent fits in 64 bits
_LARGEST_FILLED = 16 << 20  # bytes

_TYPE_AND_SHAPE = r"(?P<dtype>\w+)?\s*(?:\[(?P<shape>[^\]]*)\])?"
_PATH = rf"(?P<path>.+(?:{'|'.join(map(re.escape, SUFFIXES))}))"
_FILE = re.compile(rf"{_PATH}(?:#(?P<key>[^:]+))?(?::{_TYPE_AND_SHAPE})?", re.IGNORECASE)
_ZEROS = re.compile(rf"zeros(?::{_TYPE_AND_SHAPE})?")
_RANDOM = re.compile(_TYPE_AND_SHAPE)


class MisfitError(UsageError):
    """A tensor is not of the type or size that the kernel declares."""


class Layout(NamedTuple):
    """A tensor's type and shape."""

    dtype: DataType
    shape: tuple[int, ...]

    @classmethod
    def of(cls, name: str, tensor: TensorSpec | NDArray[Any]) -> Self:
        tensor = as_arrays(tensor)
        if not isinstance(tensor, TensorSpec | np.ndarray):
            raise UsageError(f"{name} must be a TensorSpec or array, not {type(tensor).__name__}")
        shape = tuple(np.atleast_1d(tensor.shape).tolist())
        if not all(isinstance(extent, int) and extent >= 0 for extent in shape):
            raise UsageError(f"{name} cannot have the shape {tensor.shape}")
        layout = cls(data_type(tensor.dtype), shape)
        if layout.nbytes > MAX_TENSOR_BYTES:
            raise UsageError(f"{name} is {layout}, over the limit of {MAX_TENSOR_BYTES >> 30} GiB")
        return layout

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.size

    def __str__(self) -> str:
        return shape_text(self.shape, self.dtype.name)


@dataclass(frozen=True)
class TensorSource:
    """`x.npy`, `all.npz#x`, `x.bin:float16[8,2048]`, `zeros`, or a random `float16[8,2048]`."""

    path: Path | None = None
    dtype: DataType | None = None
    shape: tuple[int, ...] | None = None
    zeros: bool = False
    key: str | None = None
    """The name of the tensor inside its file, or the number of its array in a sweep's list."""
    array: NDArray[Any] | None = field(default=None, compare=False, repr=False)
    """Data that Python code has given, in place of a file."""

    @classmethod
    def of(cls, name: str, tensor: TensorSpec | NDArray[Any]) -> Self:
        """The data of an array or a torch tensor, or random data for a TensorSpec."""
        array = None if isinstance(tensor, TensorSpec) else as_arrays(tensor)
        return cls(None, *Layout.of(name, tensor), array=array)

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> Self:
        match = _FILE.fullmatch(text) or _ZEROS.fullmatch(text) or _RANDOM.fullmatch(text)
        if not match or not text or "\0" in text:
            raise UsageError(
                f"{text!r} is not a tensor; write x.npy, x.bin:float16[8,2048], float16[8,2048] "
                f"or zeros; a file ends in {', '.join(SUFFIXES)}"
            )
        path, shape = match.groupdict().get("path"), None
        if match["shape"] is not None:
            extents = match["shape"].replace(",", " ").split()
            if not all(extent.isdecimal() and len(extent) <= _MOST_DIGITS for extent in extents):
                raise UsageError(f"{text!r}: a shape is whole numbers, as in [8,2048]")
            shape = tuple(map(int, extents))
        dtype = data_type(match["dtype"]) if match["dtype"] else None
        file = (folder / os.path.expanduser(path)).absolute() if path else None  # noqa: PTH111
        if file:
            require_library(file)
        return cls(file, dtype, shape, match.re is _ZEROS, match.groupdict().get("key"))

    def __str__(self) -> str:
        """As it would be typed in the current folder."""
        dtype = self.dtype.name if self.dtype else ""
        stated = dtype if self.shape is None else shape_text(self.shape, dtype)
        key = f"#{self.key}" if self.key else ""
        if self.path is None:
            return f"zeros:{stated}".rstrip(":") if self.zeros else stated + key
        near = self.path.is_relative_to(Path.cwd())
        path = self.path.relative_to(Path.cwd()) if near else self.path
        return f"{path}{key}:{stated}".rstrip(":")

    @property
    def is_random(self) -> bool:
        return self.path is None and self.array is None and not self.zeros

    @property
    def takes_any_shape(self) -> bool:
        """It is plain `zeros`, which fill an output whatever its shape turns out to be."""
        return self.zeros and self.shape is None

    def layout(self, name: str, declared: Layout) -> Layout:
        """This source's type and shape, which must match the declared type and number of
        elements."""
        stated = Layout(self.dtype or declared.dtype, self.shape or declared.shape)
        if (stated.dtype, stated.size) != (declared.dtype, declared.size):
            raise _misfit(name, declared, f"it is given as {stated}")
        return stated

    def own_layout(self, name: str, dtype: DataType | None) -> Layout:
        """Its type and shape, for a kernel that declares no shape and at most a type."""
        dtype, shape = self.dtype or dtype, self.shape
        try:
            if self.path is not None and is_typed(self.path):
                array = open_tensor(self.path, name, self.key)
                nameless = int4 if array.itemsize == 1 else bfloat16
                dtype = dtype or (nameless if array.dtype.kind == "V" else data_type(array.dtype))
                shape = shape or array.shape
            elif self.path is not None and shape is None:
                dtype = dtype or uint8
                shape = (self.path.stat().st_size // dtype.size,)
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from None
        if dtype is None or shape is None:
            example = TensorSource(None, float16, (8, 2048), self.zeros)
            raise UsageError(f"give {name}'s type and shape, as in {name}={example}")
        return Layout.of(name, TensorSpec(shape, dtype))

    def input_for(self, name: str, declared: Layout, settings: Settings) -> NDArray[Any]:
        """As `read`, except that an estimate does not fill a large tensor that no file gives."""
        if (
            settings.estimate
            and (self.is_random or self.zeros)
            and declared.nbytes > _LARGEST_FILLED
        ):
            self.layout(name, declared)
            return np.zeros(declared.shape, declared.dtype.numpy).view(Blank)
        return self.read(name, declared, settings.seed)

    def read(self, name: str, declared: Layout, seed: int) -> NDArray[Any]:
        """A new array in the declared layout."""
        self.layout(name, declared)
        if self.zeros:
            return np.zeros(declared.shape, declared.dtype.numpy)
        if self.array is not None:
            return _as_declared(name, self.array, declared, "its array")
        if self.path is None:
            return random_tensor(name, declared, seed)
        if is_typed(self.path):
            return _as_declared(name, open_tensor(self.path, name, self.key), declared, self.path)
        try:
            return _read_raw(name, self.path, declared).reshape(declared.shape)
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from None


def leading_input(layouts: Mapping[str, Layout]) -> str:
    """The input whose shape --edge-shapes varies: the first, or a later one that it broadcasts
    to."""
    first = next(iter(layouts.values())).shape
    ranks = {k: len(v.shape) for k, v in layouts.items() if v.shape[-len(first) :] == first}
    return max(ranks, key=ranks.__getitem__, default=next(iter(layouts)))


def stated_by(name: str, *sources: TensorSource | None) -> TensorSource:
    """As much of a tensor's type and shape as the sources say, or their files hold."""
    known = [
        TensorSource(None, *each.own_layout(name, None)) if is_typed(each.path) else each
        for each in sources
        if each
    ]
    dtype = next((each.dtype for each in known if each.dtype), None)
    shape = next((each.shape for each in known if each.shape is not None), None)
    return TensorSource(None, dtype, shape)


@progress.busy("making random inputs")
def random_tensor(name: str, layout: Layout, seed: int) -> NDArray[Any]:
    """Floats between -1 and 1, or integers small enough that two add without overflow.

    The name is part of the seed, so that giving one input leaves the others as they were.
    """
    generator = np.random.default_rng([seed, zlib.crc32(name.encode())])
    dtype = layout.dtype
    tensor = np.empty(layout.size, dtype.numpy)
    if not dtype.is_int() and dtype.bits > 16:
        floats = tensor.view(tensor.real.dtype)  # a complex number is two
        generator.random(dtype=floats.dtype, out=floats)
        floats *= 2
        floats -= 1
        return tensor.reshape(layout.shape)
    # Drawing from a table avoids rounding each element to 16 bits, which NumPy does slowly.
    if dtype.is_float():
        table = np.linspace(-1, 1, 1 << 16).astype(dtype.numpy)
    else:
        limit = min(64, 1 << (dtype.bits - 2))
        table = np.arange(-limit if dtype.is_signed() else 0, limit).astype(dtype.numpy)
    for start in range(0, tensor.size, _CHUNK):
        chunk = tensor[start : start + _CHUNK]
        chunk[:] = table.take(generator.integers(table.size, size=chunk.size, dtype=np.uint16))
    return tensor.reshape(layout.shape)


def native_copy(tensor: Any) -> NDArray[Any]:
    """An array or a torch tensor, as a writable, contiguous array in this machine's byte order."""
    array = as_arrays(tensor)
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def write_tensor(tensor: NDArray[Any], path: Path, file: IO[bytes], name: str = "tensor") -> None:
    """Write `tensor` to `file`, in the format that `path` names."""
    if is_typed(path):
        save_tensor(tensor, name, path, file)
    else:
        file.write(packed(tensor).reshape(-1).view(np.uint8).data)


def _as_declared(name: str, array: NDArray[Any], declared: Layout, origin: object) -> NDArray[Any]:
    wanted = declared.dtype.numpy
    if wanted.kind == "V" and array.dtype == np.dtype((np.void, wanted.itemsize)):
        array = array.view(wanted)  # .npy has no name for bfloat16, and stores it as plain bytes
    elif array.dtype == np.bool_ and wanted == np.uint8:
        array = array.view(wanted)
    if (array.dtype.name, array.size) != (wanted.name, declared.size):
        raise _misfit(name, declared, f"{origin} holds {shape_text(array.shape, array.dtype.name)}")
    return native_copy(array).reshape(declared.shape)


def _read_raw(name: str, path: Path, declared: Layout) -> NDArray[Any]:
    nbytes, wanted = path.stat().st_size, ceil_div(declared.size * declared.dtype.bits, 8)
    if nbytes != wanted:
        raise _misfit(name, declared, f"{path} has {nbytes} bytes, not {wanted}")
    raw = np.fromfile(path, np.uint8)
    if declared.dtype is int4:
        return unpacked(raw, declared.size)
    return raw.view(declared.dtype.numpy)


def _misfit(name: str, declared: Layout, reason: str) -> UsageError:
    return MisfitError(
        f"the kernel's {name} is {declared}, but {reason}; -p sets the kernel's parameters"
    )
