"""The host side's link: shared sources are added only for the symbols that it lacks."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from aicore_sim.cxx.build.generated import stored_source
from aicore_sim.cxx.build.library import Library
from aicore_sim.targets.operators.project.sources import code_of

_OWNER = re.compile(r"(?:vtable|typeinfo|VTT) for (?:\w+::)*(\w+)")
_NAME = re.compile(r"(?:(\w+)::)?(~?\w+)(?:\[abi:\w+\])?(?:<.*?>)?(?:\(|$)")


def link(
    build: Callable[..., Library], files: Iterable[Path], spare: Callable[[], list[Path]]
) -> Library:
    """Build the files, with those of the `spare` ones that define what they use.

    A symbol that is still undefined belongs to another chip or to the toolkit. It becomes a trap,
    which stops the run if it is ever called.
    """
    files = list(files)
    while missing := _undefined(library := build(*files)):
        unused = {path: code_of(path) for path in spare() if path not in files}
        found = (_definer(name, unused) for name in missing.values())
        if not (more := list(dict.fromkeys(filter(None, found)))):
            return build(*files, stored_source(_traps(missing)))
        files += more
    return library


def _undefined(library: Library) -> dict[str, str]:
    """The C++ symbols that no system library gives, with their names as a source spells them."""

    def listed(*options: str) -> list[list[str]]:
        dynamic = () if sys.platform == "darwin" else ("-D",)
        command = ["nm", "-u", "-p", *dynamic, *options, str(library.path)]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [line.split(None, 1) for line in text.splitlines()]

    return {
        symbol[-1]: name[-1]
        for symbol, name in zip(listed(), listed("-C"), strict=True)
        if symbol[0] == "U" and symbol[-1].startswith("_Z") and "@" not in symbol[-1]
    }


def _definer(name: str, sources: dict[Path, str]) -> Path | None:
    """The first source that seems to define it. The next link shows whether it does."""
    body = r"\s*\([^;{}]*\)[\s\w]*(?::[^;]*)?\{"
    if owner := _OWNER.match(name):
        word, patterns = owner[1], [rf"\b{owner[1]}::~?\w+{body}"]
    elif named := _NAME.search(name):
        scope, word = named.groups()
        rest = body if "(" in name else r"\s*(?:\[\w*\]\s*)?[={]"
        patterns = [rf"\b{scope}::{word}{rest}", rf"[\w>][\s*&]+{word}{rest}"]
    else:
        return None
    for pattern in patterns:
        for path, code in sources.items():
            if word in code and re.search(pattern, code):
                return path
    return None


def _traps(missing: dict[str, str]) -> str:
    return "".join(
        f'extern "C" void {symbol}() {{ aicore_sim::not_simulated({{}}, '
        f'"{name.partition("(")[0]}, which no source for this chip defines,"); }}\n'
        for symbol, name in missing.items()
    )
