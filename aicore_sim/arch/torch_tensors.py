"""Torch tensors as NumPy arrays, and back. Torch is optional, so only its users import it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from aicore_sim.arch.dtypes import bfloat16
from aicore_sim.base.errors import UsageError


def has_tensor(value: Any) -> bool:
    """Whether it is a torch tensor, or a list or tuple with one in it."""
    torch = sys.modules.get("torch")
    if torch and type(value) in (list, tuple):
        return any(map(has_tensor, value))
    return torch is not None and isinstance(value, torch.Tensor)


def as_arrays(value: Any) -> Any:
    """Replace each torch tensor with a NumPy view of it, so that writing one updates the other."""
    return _each(_as_array, value) if has_tensor(value) else value


def as_tensors(value: Any) -> Any:
    """Replace each array with a torch tensor that shares its memory."""
    return _each(_as_tensor, value)


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_each(convert, member) for member in value)
    return convert(value)


def _as_array(value: Any) -> Any:
    if not has_tensor(value):
        return value
    import torch

    if value.device.type != "cpu":
        raise UsageError(f"a torch tensor must be on the CPU, not on {value.device}")
    try:
        if value.dtype == torch.bfloat16:  # which NumPy itself lacks
            return value.detach().view(torch.int16).numpy().view(bfloat16.numpy)
        return value.detach().numpy()
    except (TypeError, RuntimeError):
        what = f"{value.dtype} and {value.layout}"
        raise UsageError(f"a torch tensor of {what} is not a plain array of numbers") from None


def _as_tensor(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    import torch

    if value.dtype.name == bfloat16.name:
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    if value.dtype.kind == "V":
        raise UsageError(f"torch has no type for {value.dtype.name}")
    return torch.from_numpy(value)
