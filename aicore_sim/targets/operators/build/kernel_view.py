"""What an operator's kernel is, as the compiler sees it after preprocessing."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from aicore_sim.cxx.build.outline import Outline
from aicore_sim.cxx.build.syntax.tree import Function
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.targets.operators.build.template_keys import TemplateKeys, holds

_REPORT = re.compile(r'static_assert\(true, "aicore_sim " "(\w+)" "(.*?)"\);')
"""What AICORE_SIM_REPORT of operator_kernel.h leaves in the text."""
_TILING_CAST = re.compile(
    r"""[(<] \s* (?:(?:const|__gm__)\s+)+ ([\w:]+) \s* \* \s* [)>]  # (__gm__ T *) or <const T *>
        \s* \(? \s* \w*tiling\w* \s* [);]                           # of the tiling pointer""",
    re.IGNORECASE | re.VERBOSE,
)


class KernelView:
    def __init__(self, path: Path, unit: Unit) -> None:
        self.path, self.unit, self.outline = path, unit, Outline(unit)

    @property
    def entries(self) -> dict[str, Function]:
        return {each.name: each for each in self.outline.entries if each.body}

    @cached_property
    def template_keys(self) -> TemplateKeys:
        declared, selected = (next(self._reported(each), "") for each in ("declares", "selects"))
        return TemplateKeys.parse(declared, selected)

    @cached_property
    def default_struct(self) -> str | None:
        """The struct that the kernel names in REGISTER_TILING_DEFAULT."""
        return next(self._reported("tiling"), None)

    @cached_property
    def cast_struct(self) -> str | None:
        """The one struct to which the kernel casts the tiling pointer, if it is clear which."""
        structs = set(filter(self.outline.struct, set(_TILING_CAST.findall(self.unit.code))))
        return structs.pop() if len(structs) == 1 else None

    def own_struct(self, key: int = 0, arguments: tuple[int, ...] = ()) -> str | None:
        """The kernel's own tiling struct, if it does not take one generated from the host's."""
        names = {"TILING_KEY_VAR": key, **self.template_keys.named(arguments)}
        pairs = (each.partition('\\", ') for each in self._reported("tiling_if"))
        by_key = (struct for condition, _, struct in pairs if holds(condition[2:], names))
        selection = self.template_keys.selection(arguments)
        selected = selection.struct if selection else None
        return selected or next(by_key, None) or self.default_struct or self.cast_struct

    def _reported(self, topic: str) -> Iterator[str]:
        return (text.strip() for each, text in self._reports if each == topic)

    @cached_property
    def _reports(self) -> list[tuple[str, str]]:
        return _REPORT.findall(self.unit.text)
