"""Turns preprocessed Ascend C into C++. Every line keeps its number."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aicore_sim.cxx.build.front import Parameter as Parameter

_NOT_CODE = re.compile(
    r"""R"(?P<tag>\w*)\((?s:.*?)\)(?P=tag)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"""
    r"|//[^\r\n]*|/\*(?s:.*?)\*/"
)
_DIRECTIVE = re.compile(r"^#.*", re.MULTILINE)
_LINE_MARKER = re.compile(r'(\n# \d+ ".*)')
_OURS = "/aicore_sim/cxx/include/"
ENTRY_MARK = "__global__"
"""What `__global__` expands to."""

_ENTRY_NAME = re.compile(r"\bvoid\b(?:\s|\w|__attribute__\s*\(\(.*?\)\))*?\b([\w:]+)\s*\((?!\()")
# With \b before the word, the search would stop at every character of the headers.
_MAIN = re.compile(r"main(?<!\wmain)\s*\([^;{}()]*\)\s*(?:->\s*\w+\s*)?(?:try\s*)?\{")
_CLOSER = {"(": ")", "{": "}", "[": "]", "<": ">"}

_LIBC = frozenset(
    """abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh div erf erfc exp exp2
    expm1 floor fma fmax fmin fmod gamma hypot index isinf isnan ldexp lgamma log log10 log1p log2
    pow remainder rint round select sin sinh sqrt tan tanh trunc""".split()  # noqa: SIM905
)
"""C functions that an `extern "C"` entry of the same name would clash with."""


class Entry(NamedTuple):
    """A `__global__` function."""

    name: str
    parameters: list[Parameter]
    symbol: str
    """The exported function that calls it with a tuple of arguments; empty for a template."""


class Translation(NamedTuple):
    text: str
    entries: list[Entry]
    has_main: bool


Edit = tuple[int, int, str]


def without_comments_and_strings(text: str) -> str:
    """The same length and lines, so that positions in it are positions in `text`."""
    return _NOT_CODE.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]), text)


def translate(text: str, instance: str | None = None) -> Translation:
    """The C++, and what it defines. `instance` names a template's, as `add<half>`."""
    code = _users_code(text)
    edits: list[Edit] = []
    entries = list(_entries(code, instance, edits))
    for launch in re.finditer("<<<", code):
        if not code[launch.start() - 16 : launch.start()].rstrip().endswith("operator"):
            edits += _launch(code, launch.start())
    pieces: list[str] = []
    position = 0
    for start, end, replacement in sorted(edits):
        pieces += text[position:start], replacement
        position = end
    return Translation("".join(pieces) + text[position:], entries, bool(_MAIN.search(code)))


def _users_code(text: str) -> str:
    """Blanks for all but the user's own code. Library headers are most of the text, by far."""
    parts = _LINE_MARKER.split(text)
    pieces = [without_comments_and_strings(parts[0])]
    for marker, body in zip(parts[1::2], parts[2::2], strict=True):
        foreign = marker.endswith((" 3", " 3 4")) or _OURS in marker
        pieces += (
            " " * len(marker),
            " " * len(body) if foreign else without_comments_and_strings(body),
        )
    return _DIRECTIVE.sub(lambda line: " " * len(line[0]), "".join(pieces))


def _entries(code: str, instance: str | None, edits: list[Edit]) -> Iterator[Entry]:
    for mark in re.finditer(ENTRY_MARK, code):
        edits.append((*mark.span(), ""))
        start = max(code.rfind(stop, 0, mark.start()) for stop in ";{}") + 1
        found = _ENTRY_NAME.search(code, start)
        if found is None:
            continue
        name, close = found[1], _matching(code, found.end() - 1)
        edits.append((*found.span(1), safe_name(name)))
        body = re.compile(r"[{;]").search(code, close)
        if body is None or body[0] == ";":
            continue
        parameters = _parameters(code[found.end() : close])
        function, symbol = safe_name(name), "aicore_sim_entry_" + name.replace(":", "_")
        if re.search(r"\btemplate\s*<", code[start : found.start(1)]):
            if instance is None or instance.partition("<")[0].strip() != name:
                yield Entry(name, parameters, "")
                continue
            function += "<" + instance.partition("<")[2]
        end = _matching(code, body.start()) + 1
        edits.append(
            (
                end,
                end,
                f' extern "C" __attribute__((weak)) void {symbol}(void *arguments)'
                f" {{ ::aicore_sim::invoke(&{function}, arguments); }}",
            )
        )
        yield Entry(name, parameters, symbol)


def _launch(code: str, opening: int) -> list[Edit]:
    """`f<T><<<n, l2, stream>>>(a, b)` becomes `launcher("f", <a lambda of f<T>>, n, ...)(a, b)`."""
    closing = re.compile(r">>>\s*\(").search(code, opening)
    before = code[max(opening - 2000, 0) : opening]
    end = len(before.rstrip())
    if before[end - 1 : end] == ">":
        mirrored = before[:end][::-1].translate(str.maketrans("<>", "><"))
        end -= _matching(mirrored, 0) + 1
    callee = re.search(r"(?:(?:\b\w+)?::\s*)*\b(\w+)\s*$", before[max(end - 200, 0) : end])
    if closing is None or callee is None:
        return []
    shift = opening - len(before) + max(end - 200, 0)
    start, name = shift + callee.start(), callee[1]
    head = f'::aicore_sim::launcher("{name}", [&](auto &&...aicore_sim_a) {{ '
    return [
        (start, start, head),
        (shift + callee.start(1), shift + callee.end(1), safe_name(name)),
        (opening, opening + 3, "(aicore_sim_a...); }, "),
        (closing.start(), closing.start() + 3, ")"),
    ]


def _parameters(text: str) -> list[Parameter]:
    flat = text
    while (simpler := re.sub(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}", " ", flat)) != flat:
        flat = simpler
    parameters = []
    for index, declaration in enumerate(flat.split(",")):
        words = re.findall(r"[\w:]+|[*&]", declaration.partition("=")[0])
        words = [word for word in words if word not in ("const", "volatile", "__attribute__")]
        if words in ([], ["void"]):
            continue
        named = len(words) > 1 and words[-1].isidentifier()
        name = words.pop() if named else f"argument{index}"
        parameters.append(Parameter(name, " ".join(words)))
    return parameters


def _matching(code: str, opening: int) -> int:
    """Where the bracket at `opening` closes, or else the end of the code."""
    opener, depth = code[opening], 0
    for mark in re.compile(f"[{re.escape(opener + _CLOSER[opener])}]").finditer(code, opening):
        depth += 1 if mark[0] == opener else -1
        if depth == 0:
            return mark.start()
    return len(code) - 1


def safe_name(name: str) -> str:
    """What an entry is called after rewriting."""
    return f"{name}_kernel" if name in _LIBC else name
