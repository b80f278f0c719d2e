"""What every kind of target takes and gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, Self

from numpy.typing import NDArray

from aicore_sim.base.errors import UsageError
from aicore_sim.report.finding import Finding
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.targets.arguments.parameters import guess_values
from aicore_sim.targets.arguments.reference import Reference
from aicore_sim.targets.arguments.tensor_files import is_typed
from aicore_sim.targets.arguments.tensors import Layout, TensorSource, stated_by
from aicore_sim.views.result import Result

_FOLLOWER = re.compile(r"(?P<input>\w+)\.(?P<what>size|dtype|shape\[(?P<axis>-?\d+)\])")


def _followers(texts: Mapping[str, str]) -> dict[str, re.Match[str]]:
    return {name: match for name, text in texts.items() if (match := _FOLLOWER.fullmatch(text))}


@dataclass(frozen=True)
class Bindings:
    """What the user gives a target, by name. It names files, and does not hold their data."""

    params: Mapping[str, str] = field(default_factory=dict)
    """The text of each -p, since only the target knows each parameter's type."""
    inputs: Mapping[str, TensorSource] = field(default_factory=dict)
    outputs: Mapping[str, TensorSource] = field(default_factory=dict)
    expected: Mapping[str, TensorSource] = field(default_factory=dict)
    rtol: float | None = None
    atol: float | None = None
    argv: tuple[str, ...] = ()
    """A program's arguments."""
    entry: str | None = None
    includes: tuple[Path, ...] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    """This, `entry` and `includes` are only for C++."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """The text of each of an operator's attributes."""
    reference: Reference | None = None
    operators: tuple[Path, ...] = ()
    """The folders of the operators that a C++ program calls."""
    scalars: Mapping[str, Any] = field(default_factory=dict)
    """In a comparison: the first version's scalars, for a C++ entry's that `params` lacks."""
    case_tolerances: bool = True
    """Whether a `case` function may set the tolerances that are None here."""

    @property
    def followers(self) -> dict[str, re.Match[str]]:
        """The parameters that are given as `x.size`, `x.shape[1]` or `x.dtype`."""
        return _followers(self.params)

    @property
    def reported(self) -> dict[str, Any]:
        """The attributes and parameters, as the values that a report shows."""
        return guess_values({**self.attributes, **self.params})

    def resolved(self) -> Self:
        """A copy in which each `x.size` and the like is replaced by its value."""
        values = {name: self._follow(match) for name, match in self.followers.items()}
        attributes = {
            name: self._follow(match)
            for name, match in _followers(self.attributes).items()
            if match["input"] in self.inputs  # otherwise it is a string's own text
        }
        return replace(
            self, params={**self.params, **values}, attributes={**self.attributes, **attributes}
        )

    def _follow(self, match: re.Match[str]) -> str:
        name, source = match["input"], self.inputs.get(match["input"], TensorSource())
        if not source.dtype and not is_typed(source.path):
            raise UsageError(
                f"{match[0]} needs {name}'s type and shape, as in --input {name}=float16[8,2048]"
            )
        layout = source.own_layout(name, None)
        if match["axis"] is None:
            return str(layout.size) if match["what"] == "size" else layout.dtype.name
        try:
            return str(layout.shape[int(match["axis"])])
        except IndexError:
            raise UsageError(f"there is no {match[0]}: {name} is {layout}") from None

    def stated(self, output: str) -> TensorSource:
        """As much of an output's type and shape as --output, --input and --expect say."""
        sink = self.outputs.get(output)
        sources = self.inputs.get(output), self.expected.get(output)
        return stated_by(output, sink and replace(sink, path=None), *sources)

    def refuse_operators(self, target: str) -> None:
        if self.operators:
            raise UsageError(f"--operator is for a C++ program with a main, which {target} is not")

    def refuse_attributes(self, target: str) -> None:
        if self.attributes:
            raise UsageError(f"--attr is for an operator's folder, which {target} is not")


@dataclass
class Outcome:
    """What one run of a target gave."""

    results: list[Result] = field(default_factory=list)
    """One for each launch."""
    findings: list[Finding] = field(default_factory=list)
    """The findings that belong to no launch."""
    tensors: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The outputs that are to be written to files."""
    layouts: dict[str, Layout] = field(default_factory=dict)
    """The types and shapes of the tensors."""
    refused: bool = False
    """An operator's host side declined these inputs, so nothing was launched."""
    launch: Launch | None = None
    """The launch, with its arguments as the kernel left them. A program's are not kept."""
    inputs: dict[str, TensorSource] = field(default_factory=dict)
    """The inputs that a `case` declares, in a form that can be given to another version."""

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.results) and all(
            finding.severity != "error" for finding in self.findings
        )


class Target(Protocol):
    """Something to simulate. It names its sources and holds no loaded code, so it pickles."""

    @property
    def name(self) -> str: ...

    def run(self, bindings: Bindings, settings: Settings) -> Outcome: ...

    def is_program(self, bindings: Bindings) -> bool:
        """Whether it makes its own launches, and so may use files in the current folder."""

    def following_shape(self, bindings: Bindings) -> Bindings:
        """For --edge-shapes: bindings in which the kernel's size follows its first input's
        shape."""


class RefusedError(UsageError):
    """The target understands its parameters, but does not take these values."""

    def __init__(self, message: str, params: dict[str, Any]) -> None:
        super().__init__(message, params)
        self.message = message
        self.params = params

    @property
    def finding(self) -> Finding:
        return Finding("invalid-argument", "error", self.message)

    def __str__(self) -> str:
        return self.message
