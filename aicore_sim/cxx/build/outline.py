"""What clang found in a unit, kept in the build cache so that the unit is parsed only once."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from aicore_sim.base.cache import is_intact, store
from aicore_sim.cxx.build.cache import cached_path
from aicore_sim.cxx.build.syntax.tree import Function, Member, Parameter, Tree
from aicore_sim.cxx.build.syntax.unit import Unit


class Outline:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._path = cached_path(".json", "outline", unit.data)
        self._answers: dict[str, Any] = {}
        if is_intact(self._path):
            self._answers = json.loads(self._path.read_bytes())

    @cached_property
    def entries(self) -> list[Function]:
        return [_function(*each) for each in self._ask("entries", lambda tree: tree.entries)]

    @cached_property
    def defined(self) -> set[str]:
        """The unqualified names of what the user defines outside functions and classes."""

        def find(tree: Tree) -> list[str]:
            return [each.spelling for each in tree.declarations if each.is_definition()]

        return set(self._ask("defined", find))

    def struct(self, name: str) -> list[Member] | None:
        members = self._ask(f"struct {name}", lambda tree: tree.struct(name))
        return None if members is None else [Member(*each) for each in members]

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._unit)

    def _ask(self, question: str, answer: Callable[[Tree], object]) -> Any:
        if question not in self._answers:
            self._answers[question] = answer(self._tree)
            store(self._path, json.dumps(self._answers).encode())
        return self._answers[question]


def _function(
    name: str, scope: str, parameters: Any, template: Any, offset: int, body: Any
) -> Function:
    """Rebuild a Function from the lists that JSON makes of its tuples."""
    return Function(
        name,
        scope,
        [Parameter(*each) for each in parameters],
        template and [Parameter(*each) for each in template],
        offset,
        body and tuple(body),
    )
