"""Asking a function, written in NumPy or in torch, what a kernel's outputs must hold."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from keyword import iskeyword
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.torch_tensors import as_arrays, as_tensors
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.signatures import named_parameters
from aicore_sim.base.tensor_names import flattened, is_workspace, split_member
from aicore_sim.run.launch import Launch

Tensors = dict[str, NDArray[Any]]
Answers = Mapping[str, NDArray[Any] | None]
"""None is for an output that the kernel need not write in this mode."""


class ShapeError(UsageError):
    """A reference's answer does not fit the tensor `name`."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def fitted(answers: Answers, tensors: Tensors, resized: Collection[str] = ()) -> Tensors:
    """A reference's answers, each in the shape of its tensor."""
    arrays = {name: answer for name, answer in answers.items() if answer is not None}
    for name in [each for each in arrays if each not in resized]:
        if name not in tensors:
            raise ShapeError(f"the reference gives {name}, but there is no such tensor", name)
        answer, tensor = arrays[name], tensors[name]
        if answer.size != tensor.size:
            raise ShapeError(
                f"{name} is {tensor.dtype}[{','.join(map(str, tensor.shape))}], "
                f"but its reference is {answer.shape}",
                name,
            )
        arrays[name] = answer.reshape(tensor.shape)
    return arrays


def require_tolerances(**tolerances: float | None) -> None:
    for name, tolerance in tolerances.items():
        if tolerance is not None and not tolerance >= 0:
            raise UsageError(f"{name} must be 0 or more, not {tolerance}")


def judged(
    launch: Launch, ask: Callable[..., Answers], rtol: float | None, atol: float | None
) -> Launch:
    """The launch, with what a reference says of its arguments as they are now.

    `ask` is `consult` with its function given.
    """
    tensors, scalars = {}, {}
    for name, value in launch.arguments.items():
        members = value if isinstance(value, list) and value else [value]
        if not all(isinstance(member, np.ndarray) for member in members):
            scalars[name] = value
        elif not is_workspace(name):
            tensors[name] = value
    made = {split_member(name)[0] for name in launch.outputs}
    answers = ask(
        {name: value for name, value in tensors.items() if name not in made},
        scalars,
        [name for name in tensors if name in made] or None,
        [name for name, value in tensors.items() if isinstance(value, list)],
    )
    unused = {name for name, answer in answers.items() if answer is None}
    expected = fitted(answers, flattened(tensors))
    return replace(
        launch, expected=expected, optional=launch.optional | unused, rtol=rtol, atol=atol
    )


def consult(
    function: Callable[..., object],
    inputs: Tensors,
    scalars: Mapping[str, Any],
    outputs: Sequence[str] | None,
    lists: Collection[str] = (),
    from_torch: bool = False,
) -> Answers:
    """Call a reference, and name what it returns.

    Where nothing tells outputs from inputs, `outputs` is None: they are what it does not take.
    The answers for `lists` are named by member, as `y[0]`. `from_torch` says that the user gave
    the inputs as torch tensors.
    """
    given = {**scalars, **inputs}
    by_position, by_keyword = _choose_arguments(function, list(inputs), list(scalars))

    def call(in_torch: bool) -> object:
        def value(name: str) -> Any:
            # Copies, because a reference may change its arguments or return one of them.
            return as_tensors(deepcopy(given[name])) if in_torch else deepcopy(given[name])

        with np.errstate(all="ignore"):
            return function(
                *map(value, by_position), **{key: value(name) for key, name in by_keyword.items()}
            )

    answer = _in_either(call, _is_in_torch(function, from_torch))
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


def _in_either(call: Callable[[bool], object], in_torch: bool) -> object:
    """A function's text does not always tell which it takes: it may start with torch.from_numpy."""
    try:
        return call(in_torch)
    except Exception:
        if sys.modules.get("torch"):
            with suppress(Exception):
                return call(not in_torch)
        raise


def _is_in_torch(function: Callable[..., object], from_torch: bool) -> bool:
    """By the library that it names itself, or else by its inputs, or else by its file's imports."""
    function = inspect.unwrap(getattr(function, "func", function))
    if not inspect.isfunction(function):  # such as np.add, torch.add or a torch.nn.Module
        named = _libraries([function, *type(function).__mro__])
        return "torch" in named if named else from_torch
    outer, names = inspect.getclosurevars(function), function.__code__.co_names
    used = *outer.globals.values(), *outer.nonlocals.values(), *function.__annotations__.values()
    if named := _libraries([function, *used]) | {"numpy", "torch"}.intersection(names):
        return "torch" in named
    return from_torch or _libraries(function.__globals__.values()) == {"torch"}


def _libraries(things: Iterable[object]) -> set[str]:
    """Which of NumPy and torch these modules, functions and classes come from."""
    homes = (
        each.__name__ if isinstance(each, ModuleType) else getattr(each, "__module__", None)
        for each in things
    )
    return {str(home).partition(".")[0] for home in homes} & {"numpy", "torch"}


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
    array = np.asarray(as_arrays(value))
    if array.dtype.kind not in "biufcV":
        what = array.dtype if value is array else type(value).__name__
        raise UsageError(f"the reference must give {name} an array of numbers, not {what}")
    return array.view(np.uint8) if array.dtype == np.bool_ else array
