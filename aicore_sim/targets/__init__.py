"""From a name or a path to something that can be simulated.

Each kind of target has a folder: `python`, `cxx` and `operators`. They all take the Bindings of
`target`, whose parts are in `arguments`, and give an Outcome.
"""

from collections.abc import Sequence
from pathlib import Path

from aicore_sim.base import bundled
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.targets.python.case_file import PythonCase
from aicore_sim.targets.python.program import PythonProgram
from aicore_sim.targets.target import Bindings, Outcome, Target
from aicore_sim.targets.user_code import defines_case

__all__ = ["Bindings", "Outcome", "Target", "bundled_kernels", "find_operator", "find_target"]

CXX_SUFFIXES = {".asc", ".cpp", ".cc", ".cxx"}


def bundled_kernels() -> dict[str, Path]:
    operators = sorted(filter(_is_operator, bundled.KERNELS.iterdir()))
    return {path.stem: path for path in (*sorted(bundled.KERNELS.glob("[!_]*.py")), *operators)}


def find_target(names: Sequence[str], folder: Path = Path()) -> Target:
    """The target that `names` stand for. Relative paths start from `folder`."""
    paths = [_locate(name, folder) for name in names]
    if all(path.suffix.lower() in CXX_SUFFIXES for path in paths):
        from aicore_sim.targets.cxx.files import CxxFiles

        return CxxFiles(tuple(paths))
    if len(paths) > 1:
        raise UsageError(f"give one target, not {len(paths)}; a program's arguments follow --")
    [path] = paths
    if _is_operator(path):
        from aicore_sim.targets.operators.folder import OperatorFolder

        return OperatorFolder(path)
    if path.is_dir() or path.suffix.lower() != ".py":
        raise UsageError(
            f"{names[0]} is not a kernel: give a .py, .asc or .cpp file, "
            "a folder with op_kernel in it, or a bundled kernel's name"
        )
    return PythonCase(path) if defines_case(path) else PythonProgram(path)


def find_operator(name: str) -> Path:
    """The folder of a bundled operator, or of the user's."""
    if not _is_operator(path := _locate(name, Path())):
        raise UsageError(f"{name} is not an operator: give a folder with op_kernel in it")
    return path


def _is_operator(path: Path) -> bool:
    return (path / "op_kernel").is_dir()


def _locate(name: str, folder: Path) -> Path:
    path = folder / name
    if path.is_file() or _is_operator(path):
        return path.absolute()
    kernels = bundled_kernels()
    for stem, kernel in kernels.items():
        if name.lower() == stem.lower():
            return kernel
    if path.exists():
        return path.absolute()
    if (example := bundled.or_example(Path(name))).is_absolute() and example.exists():
        return example
    if path.suffix or len(Path(name).parts) > 1:
        raise UsageError(f"{path}: no such file")
    raise UsageError(unknown("kernel", name, kernels))
