"""Finds what `asc` and `asc.adv` offer, and writes the modules that export it."""

import pkgutil
import textwrap
from collections.abc import Hashable
from importlib import import_module
from itertools import groupby
from typing import Any, NamedTuple

from aicore_sim import asc
from aicore_sim.asc.declarations import DECLARATIONS

BASIC, LIBRARY = "aicore_sim.asc.basic", "aicore_sim.asc.adv.exports"
"""The modules that are written here."""

_HEAD = '''"""{}

Written by `python -m codegen` from the declarations. It imports this file, so a name that no
longer exists has to be deleted here before it can run. Make no other edit.
"""

# ruff: noqa: I001, RUF022
# fmt: off
'''


class Export(NamedTuple):
    module: str
    name: str
    value: Any

    @property
    def package(self) -> str:
        """The package of `asc` that defines it, or "system" for a module outside the packages."""
        parts = self.module.split(".")
        return parts[2] if len(parts) > 3 else "system"

    @property
    def in_library(self) -> bool:
        return self.package in ("adv", "matmul")

    @property
    def path(self) -> str:
        """Its dotted name inside `asc`, such as `adv.softmax`."""
        return f"adv.{self.name}" if self.in_library else self.name


def find_exports() -> list[Export]:
    """Every name that a module gives to something it declares, or has in its `__all__`."""
    exports = []
    for found in pkgutil.walk_packages(asc.__path__, f"{asc.__name__}."):
        if found.ispkg or found.name in (BASIC, LIBRARY):
            continue
        module = import_module(found.name)
        for name, value in vars(module).items():
            declared = isinstance(value, Hashable) and value in DECLARATIONS
            own = declared and value.__module__ == found.name and not name.startswith("_")
            if own or name in vars(module).get("__all__", ()):
                exports.append(Export(found.name, name, value))
    return exports


def export_modules(exports: list[Export]) -> dict[str, str]:
    """The text of each generated module, by its dotted name."""
    return {
        BASIC: _module("All of `asc` but the library.", [e for e in exports if not e.in_library]),
        LIBRARY: _module("All of `asc.adv`.", [each for each in exports if each.in_library]),
    }


def _module(title: str, exports: list[Export]) -> str:
    imports = [
        f"from {module} import (\n{_filled(sorted(each.name for each in group))}\n)\n"
        for module, group in groupby(exports, lambda each: each.module)
    ]
    names = _filled([f'"{name}"' for name in sorted(each.name for each in exports)])
    return f"{_HEAD.format(title)}{''.join(imports)}\n__all__ = [\n{names}\n]\n"


def _filled(items: list[str]) -> str:
    return textwrap.indent(textwrap.fill(", ".join(items) + ",", 96), "    ")
