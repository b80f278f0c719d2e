"""The compiler's complaints, cut down to the user's own lines."""

import os
import re
from pathlib import Path

from aicore_sim.asc.missing import METHODS, documented_names
from aicore_sim.base.errors import CompileError, NotSimulatedError, SimError
from aicore_sim.cxx.build.headers import is_vendor_header
from aicore_sim.cxx.build.text import source_lines

_MOST_ERRORS = 5
_MESSAGE = re.compile(r"(?P<file>.+?):(?P<line>\d+):(?:\d+:)?\s+(?P<text>.*)")
_ERROR = re.compile(r"(?:fatal )?error: (.*)")
_MISSING_HEADER = re.compile(r"'?([^' ]+?)'?(?:: No such file| file not found)")
_MISSING_NAME = re.compile(
    r"'(?:[\w:]*::)?(\w+)'(?: in namespace '[\w:]+')? "
    r"(?:is not a member of '(?:AscendC|matmul|platform)"
    r"|was not declared|has not been declared|does not name a)"
    r"|no (?:member|type|template) named '(\w+)' in namespace '(?:AscendC|matmul|platform)"
    r"|(?:undeclared identifier|unknown type name|no template named) '(\w+)'"
)
_MISSING_METHOD = re.compile(r"no member named '(\w+)'")
_REFUSAL = re.compile(r"not simulated: (.*?)[\"']?$")
"""How our headers refuse a real overload, in a static_assert."""


def explain(output: bytes, ours: tuple[str, ...]) -> SimError:
    """`ours` are the folders whose lines mean nothing to the user."""
    text = os.fsdecode(output)
    errors = _errors(text, ours)
    for place, message in errors:
        if feature := _real_feature(message):
            return NotSimulatedError(f"{place}: {feature} exists on a card, but is not simulated")
    shown = [f"{place}: {_brief(message)}{_source(place)}" for place, message in errors]
    if len(shown) > _MOST_ERRORS:
        shown[_MOST_ERRORS:] = ["... and more"]
    return CompileError(
        "the source does not compile\n" + ("\n".join(shown) or text[-2000:].strip())
    )


def _errors(text: str, ours: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each error, placed at the user's line that led to it."""
    messages = [match for line in text.splitlines() if (match := _MESSAGE.fullmatch(line))]
    theirs = [not each["file"].startswith((*ours, "/usr/")) for each in messages]
    errors: dict[tuple[str, str], None] = {}
    for index, message in enumerate(messages):
        if error := _ERROR.match(message["text"]):
            # The chain of instantiations, innermost first: g++ gives it before, clang after.
            before = range(index - 1, -1, -1)
            chain: list[int] = []
            for other in before:
                if "required from" not in messages[other]["text"]:
                    break
                chain.insert(0, other)
            nearby = (index, *chain, *range(index + 1, len(messages)), *before)
            place = next((messages[each] for each in nearby if theirs[each]), message)
            errors[f"{place['file']}:{place['line']}", error[1]] = None
    return list(errors)


def _real_feature(message: str) -> str | None:
    if refusal := _REFUSAL.search(message):
        return refusal[1]
    if (header := _MISSING_HEADER.match(message)) and is_vendor_header(header[1]):
        return f"the header {header[1]}"
    if (method := _MISSING_METHOD.search(message)) and method[1] in METHODS:
        return method[1]
    if missing := _MISSING_NAME.search(message):
        name = next(filter(None, missing.groups()))
        if name in documented_names().values() or name.startswith(("asc_", "aclrt", "aclmdl")):
            return name
    return None


def _brief(message: str) -> str:
    message = re.sub(r" \{aka '[^']*'\}| \[-[^\]]*\]| \[with .*\]", "", message)
    message = re.sub(r"(, )?(aicore_sim::)?Here\b", "", message).replace("_Float16", "half")
    return message.replace("AscendC::", "")[:300]


def _source(place: str) -> str:
    file, _, line = place.rpartition(":")
    lines = source_lines(Path(file))
    text = lines[int(line) - 1].strip() if 0 < int(line) <= len(lines) else ""
    return f"\n    {''.join(filter(str.isprintable, text))[:160]}" if text else ""
