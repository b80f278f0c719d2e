"""Tensor files that carry their own types and shapes. Reading one never runs code from it."""

import pickle
import warnings
import zipfile
from collections.abc import Callable, Collection, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import bfloat16
from aicore_sim.arch.torch_tensors import as_arrays, as_tensors, has_tensor
from aicore_sim.base.errors import UsageError, unknown

_Choose = Callable[[Collection[str]], str]
"""Picks one of the names in a file."""
_MOST_NAMES = 8
_LONGEST_CAUSE = 120


def is_typed(path: Path | None) -> bool:
    """Whether the file carries its tensor's type and shape. A raw .bin file does not."""
    return path is not None and path.suffix.lower() in _FORMATS


def require_library(path: Path) -> None:
    if path.suffix.lower() == ".pt" and find_spec("torch") is None:
        raise UsageError(f"{path.name} needs torch; install it, or use a .safetensors file")


def open_tensor(path: Path, name: str, key: str | None) -> NDArray[Any]:
    """The file's tensor `key`, or without a key the one called `name`, or its only one."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    suffix = path.suffix.lower()
    try:
        with warnings.catch_warnings(action="ignore"):
            return _FORMATS[suffix].read(path, partial(_choose, path, name, key))
    except UsageError:
        raise
    except Exception as error:  # these parsers raise almost any kind on a damaged file
        cause = str(error).partition("\n")[0][:_LONGEST_CAUSE] or type(error).__name__
        raise UsageError(f"{path} is not a whole {suffix} file of numbers: {cause}") from None


def save_tensor(tensor: NDArray[Any], name: str, path: Path, file: IO[bytes]) -> None:
    _FORMATS[path.suffix.lower()].write(file, name, tensor)


def _choose(path: Path, name: str, key: str | None, keys: Collection[str]) -> str:
    if (key or name) in keys:
        return key or name
    if key is None and len(keys) == 1:
        return next(iter(keys))
    if not keys:
        raise UsageError(f"{path} holds no tensor")
    if key is not None and len(keys) <= _MOST_NAMES:
        raise UsageError(unknown(f"tensor in {path.name}", key, keys))
    names = ", ".join(sorted(keys)[:_MOST_NAMES]) + ", ..." * (len(keys) > _MOST_NAMES)
    raise UsageError(
        f"{path} has no tensor {key or name!r}, but has {names}; "
        f"choose one, as in {name}={path.name}#{min(keys)}"
    )


def _read_npy(path: Path, _: _Choose) -> NDArray[Any]:
    # A memory map cannot hold a pickle, and lets us check the size before reading any data.
    return np.asarray(np.lib.format.open_memmap(path, mode="r"))


def _read_npz(path: Path, choose: _Choose) -> NDArray[Any]:
    with zipfile.ZipFile(path) as archive:
        members = {each.removesuffix(".npy"): each for each in archive.namelist()}
        with archive.open(members[choose(members)]) as member:
            return np.lib.format.read_array(member, allow_pickle=False)


def _read_safetensors(path: Path, choose: _Choose) -> NDArray[Any]:
    from safetensors import safe_open

    _ = bfloat16.numpy  # safetensors asks NumPy for this type by name, which must be known by then
    with safe_open(path, framework="numpy") as tensors:
        return np.asarray(tensors.get_tensor(choose(tensors.keys())))


def _read_pt(path: Path, choose: _Choose) -> NDArray[Any]:
    import torch

    try:
        held = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError:
        raise ValueError("it is damaged, or holds objects other than weights") from None
    if isinstance(held, torch.Tensor):
        return np.asarray(as_arrays(held))
    tensors = _by_dotted_name(held)
    return np.asarray(as_arrays(tensors[choose(tensors)]))


def _by_dotted_name(held: Any, *place: object) -> dict[str, Any]:
    """The tensors in a checkpoint's nested dicts and lists."""
    if not isinstance(held, Mapping | list | tuple):
        return {".".join(map(str, place)): held} if has_tensor(held) else {}
    parts = held.items() if isinstance(held, Mapping) else enumerate(held)
    return {k: v for key, part in parts for k, v in _by_dotted_name(part, *place, key).items()}


def _write_npy(file: IO[bytes], _: str, tensor: NDArray[Any]) -> None:
    np.save(file, tensor, allow_pickle=False)


def _write_npz(file: IO[bytes], name: str, tensor: NDArray[Any]) -> None:
    with (
        zipfile.ZipFile(file, "w") as archive,
        archive.open(f"{name}.npy", "w", force_zip64=True) as member,
    ):
        _write_npy(member, name, tensor)


def _write_safetensors(file: IO[bytes], name: str, tensor: NDArray[Any]) -> None:
    from safetensors.numpy import save

    if tensor.dtype.name == "int4":
        raise UsageError(f"{name} is int4, which safetensors lacks; write it as .npy or .bin")
    file.write(save({name: np.ascontiguousarray(tensor)}))


def _write_pt(file: IO[bytes], _: str, tensor: NDArray[Any]) -> None:
    import torch

    torch.save(as_tensors(tensor), file)


class _Format(NamedTuple):
    read: Callable[[Path, _Choose], NDArray[Any]]
    write: Callable[[IO[bytes], str, NDArray[Any]], None]


_FORMATS = {
    ".npy": _Format(_read_npy, _write_npy),
    ".npz": _Format(_read_npz, _write_npz),
    ".safetensors": _Format(_read_safetensors, _write_safetensors),
    ".pt": _Format(_read_pt, _write_pt),
}
SUFFIXES = (*_FORMATS, ".bin")
