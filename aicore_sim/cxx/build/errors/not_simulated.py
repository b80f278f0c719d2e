"""Tells whether a compiler's error is about a real feature that the simulator lacks."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path

from aicore_sim.asc.missing import METHODS, documented_names
from aicore_sim.cxx.build.headers import is_vendor_header
from aicore_sim.cxx.build.syntax.unit import Unit, without_comments_and_strings

IN_REPOSITORY = "struct aicore_sim_in_repository;"
"""Marks a kernel of a repository in the vendor's layout, which may use undocumented names."""

_MISSING_HEADER = re.compile(r"'?([^' ]+?)'?(?:: No such file| file not found)")
_REFUSAL = re.compile(r"not simulated: (.*?)[\"']?$")
"""How our headers refuse a real overload, in a static_assert."""
_MISSING_NAMES = (
    r"no \w+ named '(?P<name>\w+)' in (?:namespace )?'(?P<scope>.*?)'",
    r"(?:undeclared identifier|unknown type name|no template named) '(?P<name>\w+)'",
    r"'(?P<name>\w+)' is not a (?:member of|namespace-name)(?: '(?P<scope>.*?)')?",
    r"'(?P<name>\w+)' in namespace '(?P<scope>.*?)' does not name",
    r"'(?:(?P<scope>[\w:]+)::)?(?P<name>\w+)' (?:was not decl|has not been decl|does not name)",
    r"'(?P<scope>[^']*)'(?: \{aka '.*?'\})? has no member named '(?P<name>\w+)'",
)
"""As clang says it, and as g++ does."""
_NO_OVERLOAD = re.compile(
    r"no matching (?P<member>member )?function for call to '(?P<name>\w+)' of the API"
    r"(?: with (?P<count>\d+) arguments)?"
)
_INCOMPLETE = re.compile(
    r"(?:incomplete type|undefined template) '(?:const |class |struct )*([\w:]+)"
)
_JSON = re.compile(r"nlohmann::json\b|'(const )?json\b")

_CLOSED_SCOPES = re.compile(
    r"(AscendC::)?([Mm]atmul\w*|MicroAPI|Reg|Simt|Impl|AscendCUtils|Hccl\w*|Te|Conv\w*)\b"
)
"""Scopes that we simulate only in part or not at all. A name missing from one is taken to be
real."""
_HOST_SCOPES = re.compile(r"(ge|gert|fe|op|ops|Ops::Base|platform_ascendc|AscendC::tiling)\b")
"""The toolkit's host namespaces, for which there is no complete list of names."""
_FAMILIES = re.compile(
    r"(asc_|vconv_|copy_\w+_to_|__\w+__$|acl[A-Za-z]|ACL_"
    r"|Hccl|HCCL_|OPS?_(LOG|CHECK|REPORT)|REGIST_MATMUL)\w*"
)


def missing_name(message: str) -> str | None:
    return _scope_and_name(message)[1]


def missing_feature(message: str, unit: Unit) -> str | None:
    """The name of the feature that a message is about, or None if it is the user's mistake."""
    if refusal := _REFUSAL.search(message):
        return refusal[1]
    if (header := _MISSING_HEADER.match(message)) and is_vendor_header(header[1]):
        return f"the header {header[1]}"
    if (incomplete := _INCOMPLETE.search(message)) and _CLOSED_SCOPES.match(incomplete[1]):
        return incomplete[1]
    if _JSON.search(message) and "aicore_sim/host/json.h" in unit.text:
        return "this use of nlohmann::json"
    if call := _NO_OVERLOAD.search(message):
        return _missing_overload(call["name"], call["count"], bool(call["member"]))
    scope, name = _scope_and_name(message)
    if name is None:
        return None
    if _CLOSED_SCOPES.match(scope) or (scope == "AscendC" and _FAMILIES.fullmatch(name)):
        return f"{scope}::{name}"
    if _HOST_SCOPES.match(scope) or (not scope and _FAMILIES.fullmatch(name)):
        real = _is_documented(name) or not _is_misspelt(name, unit)
        return f"{scope}::{name}".lstrip(":") if real else None
    if scope.partition("::")[0] == "AscendC" and IN_REPOSITORY in unit.text:
        words = _library_words(unit) | set(documented_names().values())
        if not get_close_matches(name, words, n=1, cutoff=0.85):
            return f"{scope}::{name}"
    if scope and not _is_ours(scope, unit):
        return None
    is_method = name in METHODS and scope not in ("", "AscendC")
    return name if is_method or _is_absent(name, unit) else None


def _scope_and_name(message: str) -> tuple[str, str | None]:
    for pattern in _MISSING_NAMES:
        if found := re.search(pattern, message):
            scope = found.groupdict().get("scope") or ""
            return re.sub(r"^(const |class |struct |enum )+", "", scope), found["name"]
    return "", None


@cache
def _overloads() -> dict[str, list[str]]:
    text = Path(__file__).with_name("overloads.txt").read_text(encoding="utf-8")
    return {name: counts.split(",") for name, counts in re.findall(r"(\w+):([\d,]+)", text)}


def _missing_overload(name: str, count: str | None, is_member: bool) -> str | None:
    if name not in _overloads():  # an internal or older function, whose forms are not listed
        return None if is_member else f"this form of {name}"
    return f"{name} with {count} arguments" if count in _overloads()[name] else None


def _is_ours(scope: str, unit: Unit) -> bool:
    outermost = re.split(r"\W", scope)[0]
    return bool(re.search(rf"(namespace|class|struct) {outermost}\s*[{{:]", _library_text(unit)))


def _is_documented(name: str) -> bool:
    return name in documented_names().values()


def _is_absent(name: str, unit: Unit) -> bool:
    """Whether the vendor documents the name and our headers lack it. If they have it, the user only
    looked in the wrong scope."""
    return _is_documented(name) and name not in _library_words(unit)


def _is_misspelt(name: str, unit: Unit) -> bool:
    return bool(get_close_matches(name, _library_words(unit) - {name}, n=1, cutoff=0.92))


@lru_cache(maxsize=1)
def _library_words(unit: Unit) -> set[str]:
    return set(re.findall(r"\w+", _library_text(unit)))


@lru_cache(maxsize=1)
def _library_text(unit: Unit) -> str:
    """The text of those of our headers that the unit includes."""
    ours = (each for each in unit.regions if not (each.is_users or each.is_system))
    return without_comments_and_strings("\n".join(unit.text[start:end] for start, end, *_ in ours))
