"""Rewrites for code that clang accepts and g++ refuses. Every line keeps its number.

Each is made only at a line that the compiler has complained about. Where none helps, the function's
body becomes a refusal: the rest of the source runs, and a call of that function exits with 4.
"""

import json
import re
from collections.abc import Callable, Iterator

from aicore_sim.cxx.build.errors.diagnostics import (
    Diagnostic,
    brief,
    clang_diagnostics,
    missing_include,
)
from aicore_sim.cxx.build.errors.not_simulated import missing_feature
from aicore_sim.cxx.build.syntax.tree import Tree
from aicore_sim.cxx.build.syntax.unit import (
    Edit,
    Unit,
    closing_bracket,
    line_breaks,
    statement_start,
)

_MEMBER_TEMPLATE = re.compile(r"(?:\.|->)\s*(?=\w+\s*<(?:[^;&|(){}]|\([^;()]*\))*>\s*\()")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(")
_SPECIALISATION = re.compile(
    r"(template\s*<\s*>)[^;{}(]*?\b(?P<name>operator\(\)|\w+)\s*(?P<given><[^;{}()]*>)?\s*\("
)
_LITERAL = re.compile(r"true|false|-?\d\w*|[\w:]*::[A-Z_\d]+")
_DEFAULTED = re.compile(r"(?<![~\w:])(\w+)\(\)\s*=\s*default\s*;")
_DESIGNATOR = re.compile(r"\s*\.(\w+)")
_WIDE, _NARROW = "(?:const )?int64_t&", r"(?:const )?(u?int(?:8|16|32)_t)&?"
_WITH_WIDE_FIELD = re.compile(rf"call to '(\w+)\((?:{_WIDE}, {_NARROW}|{_NARROW}, {_WIDE})\)'")
_REFUSAL = "::aicore_sim::refuse"
_COUNTED = re.compile(r"::aicore_sim::(count|loaded|stored)\(")
_ABOUT_COUNTING = re.compile(r"\b(loaded|[sS]tored|load_raw|move_raw|__builtin_addressof)\b")


def repaired(unit: Unit, errors: list[Diagnostic], retried: bool) -> Unit | None:
    """The unit to try next, or None if nothing more can be done. A retry is in C++20."""
    edits = {
        edit
        for error in errors
        for pattern, rewrite in _REWRITES
        if re.search(pattern, error.message)
        for start, end in unit.lines(error.file, error.line)
        for edit in rewrite(unit, start, end, error.message)
    }
    if edits:
        return Unit(unit.edited(edits).text, "gnu++20")
    from_clang = clang_diagnostics(unit)
    if missing_include(unit, from_clang):
        return None
    if not retried and not {each.place for each in errors} <= {e.place for e in from_clang}:
        return unit
    refusals = list(_refusals(unit, errors, from_clang))
    return unit.edited(refusals) if refusals else None


def _template_keyword(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """`queue.DeQue<T>()` becomes `queue.template DeQue<T>()`."""
    for call in _MEMBER_TEMPLATE.finditer(unit.code, start, end + 400):
        if call.start() < end:
            yield call.end(), call.end(), "template "


def _plain_tiling(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """A card's tiling_api.h has a global TCubeTiling. Ours would clash with optiling's."""
    for name in re.compile(r"(?<!:)\bTCubeTiling\b").finditer(unit.code, start, end):
        yield name.start(), name.start(), "::AscendC::tiling::"


def _global_address(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """A card's GlobalTensor keeps its pointer in a public member."""
    for member in re.compile(r"(?<=\.)address_\b").finditer(unit.code, start, end):
        yield *member.span(), "GetPhyAddr()"


def _narrow_field(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """The API's fields are wider than a card's, so `f(params.n, uint16_t(16))` deduces no type."""
    call = _WITH_WIDE_FIELD.search(message)
    assert call
    for found in re.compile(rf"\b{call[1]}(?=\(([^;]*))").finditer(unit.code, start, end):
        if any(f"int64_t {name} = " in unit.text for name in re.findall(r"\.(\w+)", found[1])):
            yield found.end(), found.end(), f"<{call[2] or call[3]}>"


def _no_attributes(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    for attribute in _ATTRIBUTE.finditer(unit.code, start, unit.code.find("{", start)):
        close = closing_bracket(unit.code, attribute.end() - 1) + 1
        yield attribute.start(), close, line_breaks(unit.text[attribute.start() : close])


def _constrained(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """A method's specialisation inside its class becomes an overload for the same arguments."""
    for found in _SPECIALISATION.finditer(unit.code, start, end + 600):
        if found.start() >= end:
            break
        parameters, conditions, primary = [], [], _primary_parameters(unit.code, found)
        for index, given in enumerate(
            _items(unit.code, *found.span("given")) if found["given"] else ()
        ):
            name, argument = f"aicore_sim_{index}", " ".join(unit.code[slice(*given)].split())
            declared, _, default = primary.get(index, "class").partition("=")
            default = default.strip() or argument
            if _LITERAL.fullmatch(argument) or not declared.startswith(("class", "typename")):
                parameters.append(f"decltype({argument}) {name} = {default}")
                conditions.append(f"{name} == {argument}")
            else:
                parameters.append(f"class {name} = {default}")
                conditions.append(f"__is_same({name}, {argument})")
        head = f"template <{', '.join(parameters)}> requires ({' && '.join(conditions)})"
        yield *found.span(1), (head if parameters else "") + line_breaks(found[1])
        if found["given"]:
            yield *found.span("given"), line_breaks(found["given"])


def _primary_parameters(code: str, specialisation: re.Match[str]) -> dict[int, str]:
    """The parameters of the template that is specialised, by position."""
    name, end = re.escape(specialisation["name"]), specialisation.start()
    primary = re.compile(rf"template\s*(<[^;{{}}<>]+>)[^;{{}}(]*?\b{name}\s*\(")
    for found in [*primary.finditer(code, max(end - 100_000, 0), end)][-1:]:
        spans = enumerate(_items(code, *found.span(1)))
        return {place: " ".join(code[start:stop].split()) for place, (start, stop) in spans}
    return {}


def _aggregates(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    """In C++20, a struct whose one constructor is `= default` can no longer be filled by a list."""
    code, named = unit.code, set(re.findall(r"\w+", message))
    for found in _DEFAULTED.finditer(code):
        if found[1] in named and not re.search(rf"\b{found[1]}\s*\(\s*[^)\s]", code):
            first = statement_start(code, found.start(), ";{}:")
            yield first, found.end(), line_breaks(unit.text[first : found.end()])


def _designators_in_order(unit: Unit, start: int, end: int, message: str) -> Iterator[Edit]:
    struct = re.search(r"declaration order in '(?:const )?([\w:]+)'", message)
    order = [each.name for each in (struct and Tree(unit).struct(struct[1])) or ()]
    lists = re.compile(r"\{(?=\s*\.\w)").finditer(unit.code, max(start - 4000, 0), end + 1)
    for opening in (each.start() for each in lists):
        close = closing_bracket(unit.code, opening)
        items = [unit.text[a:b] for a, b in _items(unit.code, opening, close + 1)]
        named = {found[1]: item for item in items if (found := _DESIGNATOR.match(item))}
        ordered = [named[name] for name in order if name in named]
        if close >= start and len(ordered) == len(items) and ordered != items:
            last = unit.text[opening:close].rstrip()
            tail = unit.text[opening + len(last) : close] if last.endswith(",") else ""
            yield opening + 1, close, ",".join(ordered) + tail


def _items(code: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans between the commas of the bracketed list that is `code[start:end]`."""
    brackets = "([{<" if code[start] == "<" else "([{"
    position = first = start + 1
    while position < end:
        if code[position] in brackets:
            position = closing_bracket(code, position)
        elif code[position] == "," or position == end - 1:
            if code[first:position].strip():
                yield first, position
            first = position + 1
        position += 1


_REWRITES: tuple[tuple[str, Callable[[Unit, int, int, str], Iterator[Edit]]], ...] = (
    (r"expected primary-expression|unresolved overloaded|'template' keyword", _template_keyword),
    (r"attributes are not allowed|attributes? .*function.definition", _no_attributes),
    (r"explicit specialization in non-namespace scope", _constrained),
    (r"brace-enclosed initializer list", _aggregates),
    (r"'TCubeTiling' (does not name|was not decl)|type name 'TCubeTiling'", _plain_tiling),
    (_WITH_WIDE_FIELD.pattern, _narrow_field),
    (r"GlobalTensor<.*no member named 'address_'|'address_' in '.*GlobalTensor", _global_address),
    (r"designator order", _designators_in_order),
)


def _refusals(unit: Unit, errors: list[Diagnostic], from_clang: list[Diagnostic]) -> Iterator[Edit]:
    """Replace the body of each function whose errors are not the user's mistakes."""
    tree = Tree(unit)
    entries = {each.body for each in tree.entries}
    bodies = [each for each in tree.bodies() if each not in entries]

    def by_body(found: list[Diagnostic]) -> dict[tuple[int, int], list[Diagnostic]]:
        grouped: dict[tuple[int, int], list[Diagnostic]] = {}
        for error in found:
            for start, end in unit.lines(error.file, error.line):
                around = [each for each in bodies if each[0] < end and start < each[1]]
                if len(around) == 1:
                    grouped.setdefault(around[0], []).append(error)
        return grouped

    confirmed = by_body(from_clang)
    for (start, end), found in by_body(errors).items():
        agreed = confirmed.get((start, end), [])
        if _COUNTED.search(unit.code, start, end) and all(
            _ABOUT_COUNTING.search(each.message) for each in agreed
        ):
            continue  # the counters may be to blame, so the unit is built again without them
        reason = _reason(unit, found, agreed, bool(from_clang))
        if reason and _REFUSAL not in unit.code[start:end]:
            call = f"{_REFUSAL}({json.dumps(reason)});"
            yield start + 1, end - 1, call + line_breaks(unit.text[start:end])


def _reason(
    unit: Unit, errors: list[Diagnostic], confirmed: list[Diagnostic], invalid: bool
) -> str | None:
    """Why a function cannot run, or None if the user may be to blame.

    `invalid` means that clang found an error somewhere. Clang then skips the templates that this
    error keeps from being used, so its silence about this function proves nothing.
    """
    for error in (*confirmed, *errors):
        if feature := missing_feature(error.message, unit):
            return f"{error.place}: {feature} exists on a card, but is not simulated"
    if invalid:
        return None
    return (
        f"{errors[0].place}: this is valid for the vendor's compiler, which is clang, but not for "
        f"the one here ({brief(errors[0].message)}); try CXX=clang++"
    )
