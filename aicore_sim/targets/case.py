"""How a kernel file describes itself: its tensors, scalars and reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class TensorSpec:
    """A tensor's shape and type, without its data."""

    shape: int | tuple[int, ...]
    dtype: Any
    """A NumPy or torch type, an `asc` type, or a name such as "float16"."""


@dataclass(frozen=True)
class Case:
    """What a file's `case` function returns. Names are those of the kernel's parameters."""

    kernel: Callable[..., object]
    inputs: Mapping[str, TensorSpec | NDArray[Any]] = field(default_factory=dict)
    """A TensorSpec stands for seeded random data."""
    outputs: Mapping[str, TensorSpec | NDArray[Any]] = field(default_factory=dict)
    """The kernel must write every element of each, unless it is also an input, updated in place."""
    scalars: Mapping[str, Any] = field(default_factory=dict)
    reference: Callable[..., object] | None = None
    """Takes the inputs by name, and returns the outputs: an array, a tuple in order, or a dict."""
    cores: int = 1
    """Blocks to launch, unless the user asks for another number."""
    rtol: float | None = None
    atol: float | None = None
    """Tolerances against the reference; None takes the default of each output's type."""
