"""The C++ for each declared enumeration, struct and call."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any

from aicore_sim.asc.declarations import DECLARATIONS, Overload
from codegen.exports import Export
from codegen.signatures import (
    DeclarationError,
    Parameter,
    Signature,
    alternatives,
    cxx_name,
    implied,
    literal,
    parse,
    place_of,
    type_of,
)

_WIDTH = 110
_NOTICE = "// Written by `python -m codegen` from the declarations in aicore_sim/asc. Do not edit."
_BY_VALUE = re.compile(r"(Scalar<.*|Mask|OptionalCount|[A-Z]|[a-z].*|.*[&*])")


def headers(exports: list[Export]) -> dict[str, str]:
    """The text of each header, by name. The calls have one for each package of `asc`."""
    enums: list[str] = []
    host_enums: list[str] = []
    structs: list[str] = []
    calls: dict[str, list[str]] = {}
    first_names: dict[object, Export] = {}
    for export in exports:
        if export.value in DECLARATIONS and export.value.__module__ == export.module:
            first_names.setdefault(export.value, export)
    for export in first_names.values():
        try:
            if isinstance(export.value, type) and issubclass(export.value, Enum):
                if export.package == "matmul":
                    continue  # kernels compute with these while they compile; see matmul_config.h
                on_host = DECLARATIONS[export.value].on_host
                (host_enums if on_host else enums).append(_enumeration(export.value))
            elif isinstance(export.value, type):
                structs += _structs(export)
            elif DECLARATIONS[export.value].names:
                calls.setdefault(export.package, []).extend(_overloads(export))
        except DeclarationError as error:
            raise DeclarationError(f"{export.module}.{export.name}: {error}") from None
    files = {f"{name}.h": file_of(["generated/structs.h"], parts) for name, parts in calls.items()}
    included = [*(f"generated/{name}" for name in sorted(files)), "runtime/addresses.h"]
    files["calls.h"] = file_of(included, [_addressable(first_names.values())])
    files["structs.h"] = file_of(["runtime/arguments.h", "runtime/library_types.h"], structs)
    files["host_enums.h"] = file_of(["runtime/bridge.h"], host_enums)
    files["enums.h"] = file_of(
        ["generated/host_enums.h"],
        [each for each in enums if "enum class" in each],
        [each for each in enums if "enum class" not in each],
    )
    return files


def file_of(includes: list[str], parts: list[str], unscoped: list[str] | None = None) -> str:
    included = "\n".join(f'#include "aicore_sim/{each}"' for each in includes)
    scoped = ["namespace AscendC {", *parts, "}  // namespace AscendC"] if parts else []
    return "\n\n".join([f"{_NOTICE}\n#pragma once", included, *(unscoped or []), *scoped]) + "\n"


def _addressable(exports: Iterable[Export]) -> str:
    """The calls that compute on tensors may be passed as function pointers."""
    calls = (each.value for each in exports if each.package in ("vector", "adv"))
    names = {
        name for each in calls if not isinstance(each, type) for name in DECLARATIONS[each].names
    }
    return "\n".join(f"AICORE_SIM_ADDRESSABLE({name})" for name in sorted(names))


def _enumeration(enum: type[Enum]) -> str:
    """An enum whose name ends in `_t` is the compiler's own, so it is plain and outside the
    namespace."""
    name = cxx_name(enum)
    keywords = "enum" if name.endswith("_t") else "enum class"
    aliases = (f"{key} = {each.name}" for key, each in enum.__members__.items() if key != each.name)
    members = *(each.name for each in enum), *DECLARATIONS[enum].unsimulated, *aliases
    return wrapped_list("AICORE_SIM_ENUM(", [keywords, name, f'"{enum.__name__}"', *members], ")")


def _structs(export: Export) -> Iterator[str]:
    by_name: dict[str, list[Overload]] = {}
    for layout in DECLARATIONS[export.value].overloads:
        by_name.setdefault(layout.name or export.name, []).append(layout)
    for name, (layout, *constructors) in by_name.items():
        signature = parse(layout.signature, export.value)
        fields = signature.parameters
        lines = [*_template(signature), f"struct {name} {{"]
        lines += [f"    {_field(each, export.value)}" for each in fields]
        lines += [f"    uint32_t {each} = 0;" for each in DECLARATIONS[export.value].reserved]
        lines.append("")
        if not signature.aggregate:
            lines.append(f"    {name}() = default;")
            lines.append(
                wrapped_list(f"    constexpr {name}(", list(map(_declarator, fields)), ")")
            )
            lines.append(wrapped_list("        : ", list(map(_initializer, fields)), " {}"))
        for constructor in constructors:
            lines += _constructor(name, fields, parse(constructor.signature, export.value))
        arguments = _arguments(signature, layout, export.value)
        lines.append(wrapped_list("    AICORE_SIM_STRUCT(", [f'"{export.path}"', *arguments], ")"))
        yield "\n".join([*lines, "};"])


def _constructor(name: str, fields: tuple[Parameter, ...], signature: Signature) -> list[str]:
    """A further constructor, which takes some of the fields in an order of its own."""
    by_name, given = {each.name: each for each in fields}, [p.name for p in signature.parameters]
    declarators = [_declarator(by_name[each]) for each in given]
    initializers = [_initializer(each) for each in fields if each.name in given]
    return [
        wrapped_list(f"    constexpr {name}(", declarators, ")"),
        wrapped_list("        : ", initializers, " {}"),
    ]


def _field(field: Parameter, struct: type) -> str:
    python = inspect.signature(struct).parameters.get(field.name.lstrip("_"))
    known = python and isinstance(python.default, int | float)
    default = field.default or (literal(python.default) if python and known else "{}")
    kind, length = _qualified(field.type), f"[{field.length}]" if field.length else ""
    names = ", ".join([f"{field.spelling}{length} = {default}", *field.spellings[1:]])
    return f"union {{ {kind} {names}; }};" if field.spellings[1:] else f"{kind} {names};"


def _initializer(field: Parameter) -> str:
    name = field.spelling
    if not field.length:
        return f"{name}({name})"
    return f"{name}{{{', '.join(f'{name}[{i}]' for i in range(int(field.length)))}}}"


def _overloads(export: Export) -> Iterator[str]:
    declaration = DECLARATIONS[export.value]
    for overload in declaration.overloads or [Overload(implied(export.value))]:
        for name in [overload.name] if overload.name else declaration.names:
            for signature in parse(overload.signature, export.value).variants():
                result = _result(signature, export.value)
                head = _template(signature)
                opening = f"{'' if head else 'inline '}{_join(result, name)}("
                parameters = [_declarator(each) + _default(each) for each in signature.parameters]
                head.append(wrapped_list(opening, [*parameters, "AICORE_SIM_HERE"], ")"))
                lines = [*head, "{", *_body(export, overload, signature, result), "}"]
                yield "\n".join(lines).replace("$name", name)


def _result(signature: Signature, function: Callable[..., Any]) -> str:
    annotation = inspect.signature(function).return_annotation
    if annotation is None or any(each.out for each in signature.parameters):
        return "void"
    return signature.result or type_of(annotation)


def _body(export: Export, overload: Overload, signature: Signature, result: str) -> Iterator[str]:
    outputs = [each for each in signature.parameters if each.out]
    if len(outputs) > 1:
        names = ", ".join(each.spelling for each in outputs)
        result, body = "aicore_sim::Object", f"aicore_sim::unpack($call, {names});"
    elif outputs:
        result, body = outputs[0].type, f"{outputs[0].spelling} = $call;"
    else:
        body = "$call;" if result == "void" else "return $call;"
    if overload.body or overload.arguments:
        yield "    using namespace aicore_sim;"
    for condition, feature in overload.refuses.items():
        yield f'    static_assert(!({condition}), "not simulated: {feature}");'
    for line in textwrap.dedent(overload.body or body).strip().splitlines():
        before, calls, after = line.partition("$call")
        if not calls:
            yield f"    {line}"
            continue
        # A pointer comes back as a GlobalAddress, which the body has to convert.
        returned = "aicore_sim::Object" if result.endswith("*") else result
        callee = "aicore_sim::call" + ("" if result == "void" else f"<{returned}>")
        arguments = ["here", f'"{export.path}"', *_arguments(signature, overload, export.value)]
        yield wrapped_list(f"    {before}{callee}(", arguments, f"){after}")


def _arguments(signature: Signature, overload: Overload, function: Callable[..., Any]) -> list[str]:
    """What Python receives: by position as far as that is possible, since keywords are slower."""
    passed = (each for each in signature.template + signature.parameters if each.reaches_python)
    given = {place_of(each.name, function): _argument(each) for each in passed}
    given |= overload.arguments
    arguments: list[str] = []
    by_position = True
    for name, python in inspect.signature(function).parameters.items():
        by_position &= python.kind is not python.KEYWORD_ONLY
        required = python.default is python.empty
        if python.kind is python.VAR_POSITIONAL:
            arguments += [given.pop(name)] if name in given else []
        elif python.kind is python.VAR_KEYWORD:
            arguments += [_keyword(each, given.pop(each)) for each in list(given)]
        elif name in given:
            arguments.append(given.pop(name) if by_position else _keyword(name, given.pop(name)))
        elif required and type(None) not in alternatives(python.annotation):
            raise DeclarationError(f"{overload.signature} gives Python no {name}")
        elif by_position and (required or (python.default is None and _follows(given, function))):
            arguments.append("nullptr")
        else:
            by_position = False
    if given:
        raise DeclarationError(f"Python has no parameter {', '.join(given)}")
    return arguments


def _follows(given: dict[str, str], function: Callable[..., Any]) -> bool:
    """Whether a positional argument is still to come."""
    python = inspect.signature(function).parameters.values()
    return any(each.name in given and each.kind is each.POSITIONAL_OR_KEYWORD for each in python)


def _keyword(name: str, value: str) -> str:
    return f'aicore_sim::keyword("{name}", {value})'


def _argument(parameter: Parameter) -> str:
    name = parameter.spelling
    if parameter.type == "class":
        return f"aicore_sim::type<{name}>()"
    if parameter.length:
        return f"aicore_sim::span({name}, {parameter.length})"
    return f"aicore_sim::address(here, {name})" if parameter.type.endswith("*") else name


def _template(signature: Signature) -> list[str]:
    parameters = [_join(each.type, each.spelling) + _default(each) for each in signature.template]
    return [wrapped_list("template <", parameters, ">")] if parameters else []


def _declarator(parameter: Parameter) -> str:
    kind, name = _qualified(parameter.type), parameter.spelling
    enums = (cxx_name(each) for each in DECLARATIONS if isinstance(each, type(Enum)))
    if parameter.length and "Tensor" in kind:
        return f"const {kind} (&{name})[{parameter.length}]"
    if parameter.length:
        return f"const {kind} {name}[]"
    if parameter.out:
        return f"{kind} &{name}"
    if _BY_VALUE.fullmatch(parameter.type) or kind in enums:
        return _join(kind, name)
    return f"const {kind} &{name}"


def _default(parameter: Parameter) -> str:
    return f" = {parameter.default}" if parameter.default else ""


def _qualified(kind: str) -> str:
    kind = re.sub(r"\b(Local|Global)<", r"\1Tensor<", kind)
    return re.sub(r"\b(Scalar|Mask|OptionalCount)\b", r"aicore_sim::\1", kind)


def _join(kind: str, name: str) -> str:
    return kind + name if kind.endswith(("&", "*", "...")) else f"{kind} {name}"


def wrapped_list(opening: str, items: list[str], closing: str) -> str:
    """The items between commas, on as many lines as they need."""
    lines = [opening]
    for item in [f"{each}," for each in items[:-1]] + ["".join(items[-1:]) + closing]:
        if lines[-1] == opening:
            lines[-1] += item
        elif len(lines[-1]) + len(item) < _WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(" " * len(opening) + item)
    return "\n".join(lines)
