"""A NumPy function that says what a kernel's outputs must hold."""

import inspect
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from keyword import iskeyword
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import CompileError, UsageError, unknown
from aicore_sim.targets.lists import flattened
from aicore_sim.targets.parameters import named_parameters
from aicore_sim.targets.python_source import loaded

Tensors = dict[str, NDArray[Any]]
Answers = Mapping[str, NDArray[Any] | None]
"""None is for an output that the kernel need not write in this mode."""


@dataclass(frozen=True)
class Reference:
    """`FILE.py:FUNCTION`. It holds no loaded code, so it pickles."""

    path: Path
    function: str

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> Self:
        file, _, function = (part.strip() for part in text.rpartition(":"))
        if not file or not function.isidentifier():
            raise UsageError(f"a reference is FILE.py:FUNCTION, not {text!r}")
        path = (folder / Path(file).expanduser()).absolute()
        if not path.is_file():
            raise UsageError(f"the reference's file {path} does not exist")
        return cls(path, function)

    def answers(
        self,
        inputs: Tensors,
        scalars: Mapping[str, Any],
        outputs: Sequence[str] | None,
        lists: Collection[str] = (),
    ) -> Answers:
        """As `consult`. A failure here is bad input, and not the kernel's fault."""
        try:
            with loaded(self.path, "__reference__") as module:
                functions = {k: v for k, v in vars(module).items() if callable(v)}
                if self.function not in functions:
                    what = f"function in {self.path.name}"
                    raise UsageError(unknown(what, self.function, functions))
                answers = consult(functions[self.function], inputs, scalars, outputs, lists)
                if any(each is not None for each in answers.values()):
                    return answers
                raise UsageError("the reference returns no arrays")
        except UsageError:
            raise
        except CompileError as error:
            raise UsageError(f"the reference {error}") from None
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
            where = f" at line {lines[-1]}" if lines else ""
            raise UsageError(
                f"the reference {self.path.name}:{self.function} raised "
                f"{type(error).__name__}{where}: {error}".removesuffix(": ")
            ) from None


def consult(
    function: Callable[..., object],
    inputs: Tensors,
    scalars: Mapping[str, Any],
    outputs: Sequence[str] | None,
    lists: Collection[str] = (),
) -> Answers:
    """Call a reference, and name what it returns.

    Where nothing tells outputs from inputs, `outputs` is None: they are what it does not take.
    The answers for `lists` are named by member, as `y[0]`.
    """
    given = {**scalars, **inputs}
    by_position, by_keyword = _choose_arguments(function, list(inputs), list(scalars))

    def value(name: str) -> Any:
        # Copies, because a reference may change its arguments or return one of them.
        return deepcopy(given[name])

    with np.errstate(all="ignore"):
        answer = function(
            *map(value, by_position), **{key: value(name) for key, name in by_keyword.items()}
        )
    if outputs is None:
        outputs = [name for name in inputs if name not in (*by_position, *by_keyword.values())]
    if not isinstance(answer, Mapping):
        several = isinstance(answer, tuple) or (isinstance(answer, list) and len(outputs) > 1)
        several &= not (len(outputs) == 1 and outputs[0] in lists)
        if answer is None and len(outputs) == 1:
            _numbers(outputs[0], answer)  # refuses a function that lacks its `return`
        arrays: Any = answer if several else [answer]
        if len(arrays) != len(outputs):
            raise UsageError(
                f"the reference returns {len(arrays)} value{'s' * (len(arrays) != 1)}, but the "
                f"outputs are: {', '.join(outputs) or 'none'}; return one for each, or a dict"
            )
        answer = dict(zip(outputs, arrays, strict=True))
    for name in answer:
        if name not in inputs and name not in outputs:
            raise UsageError(unknown("output of the reference", str(name), [*outputs, *inputs]))
    members: dict[str, Any] = {}
    for name, each in answer.items():
        if name in lists and not isinstance(each, list | tuple):
            raise UsageError(f"the reference must give {name} a list of arrays")
        members |= flattened({name: list(each)}) if name in lists else {name: each}
    return {name: None if each is None else _numbers(name, each) for name, each in members.items()}


def _choose_arguments(
    function: Callable[..., object], inputs: list[str], scalars: list[str]
) -> tuple[list[str], dict[str, str]]:
    """The names of what to pass by position, and of what to pass for each keyword."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # a ufunc
        return inputs, {}
    parameters = named_parameters(signature)
    spelled = {f"{name}_" if iskeyword(name) else name: name for name in (*scalars, *inputs)}
    chosen = {key: spelled[key] for key in parameters if key in spelled}
    tensors = [
        key
        for key, each in parameters.items()
        if chosen.get(key) in inputs or (key not in chosen and each.default is each.empty)
    ]
    if strangers := [key for key in tensors if key not in chosen]:
        in_order = dict(zip(tensors, inputs, strict=False))
        if len(tensors) > len(inputs) or any(chosen.get(k, v) != v for k, v in in_order.items()):
            raise UsageError(unknown("input of the reference", strangers[-1], spelled))
        chosen |= in_order

    rest = [name for name in inputs if name not in chosen.values()]
    kinds = {each.kind for each in signature.parameters.values()}
    starred = inspect.Parameter.VAR_POSITIONAL in kinds
    by_position = []
    for key, each in parameters.items():
        leads = each.kind is each.POSITIONAL_ONLY or (starred and each.kind < each.KEYWORD_ONLY)
        if not leads or key not in chosen:
            break
        by_position.append(chosen.pop(key))
    if starred:
        by_position += rest
    elif inspect.Parameter.VAR_KEYWORD in kinds:
        chosen |= {name: name for name in rest}
    return by_position, chosen


def _numbers(name: str, value: object) -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in "biufcV":
        what = array.dtype if value is array else type(value).__name__
        raise UsageError(f"the reference must give {name} an array of numbers, not {what}")
    return array.view(np.uint8) if array.dtype == np.bool_ else array
