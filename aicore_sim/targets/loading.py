"""`load`: C++ sources or an operator's folder, as a kernel for Python code."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from aicore_sim.arch.architecture import load_architecture
from aicore_sim.asc.kernel import Kernel
from aicore_sim.base import bundled
from aicore_sim.base.errors import UsageError
from aicore_sim.cxx.build.library import build_kernels
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.cxx.kernel import CxxKernel, choose_entry
from aicore_sim.targets.arguments.parameters import cxx_literal
from aicore_sim.targets.operators.loaded import LoadedOperator

PathLike = str | os.PathLike[str]


def load(
    *files: PathLike,
    entry: str | None = None,
    params: Mapping[str, object] | None = None,
    includes: Iterable[PathLike] = (),
    defines: Mapping[str, object] | None = None,
) -> Kernel:
    """Build Ascend C sources, and give one of their `__global__` functions to `simulate`.

    `entry` chooses among several, with a template's arguments if it has any: `"add<half>"`.
    `params` overrides constants and macros that the sources define. Given a custom operator's
    folder, it builds the whole operator, and `params` can set tiling fields too.

    The build is for the default architecture. A launch on a chip with other macros builds again.
    """
    paths = tuple(bundled.or_example(Path(file)).absolute() for file in files)
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: no such file")
    sources = Sources(
        paths,
        tuple(Path(folder).absolute() for folder in includes),
        {name: cxx_literal(value) for name, value in (defines or {}).items()},
        {name: cxx_literal(value) for name, value in (params or {}).items()},
        entry if entry and "<" in entry else None,
    )
    if len(paths) == 1 and paths[0].is_dir():
        return LoadedOperator(sources, entry)
    library = build_kernels(sources, load_architecture())
    library.require_known(sources.overrides)
    return CxxKernel(library, choose_entry(library, entry))
