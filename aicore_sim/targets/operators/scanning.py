"""What can be told from an operator's text, before anything is built.

The kernel cannot be compiled until its tiling struct and its entry are known, so these are found by
pattern. `code` is always text whose comments and strings are blanked.
"""

import re
from pathlib import Path

from aicore_sim.cxx.build.dialect import ENTRY_MARK, Entry, translate, without_comments_and_strings

_CALLING_LAYER = re.compile(r'#\s*include\s*["<](opdev|aclnn)')
_BLOCK_INDEX = re.compile(r"GetBlockIdx|block_idx")
_REGISTERED = re.compile(r"\bREGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)")
_NAMESPACE = re.compile(r"\bnamespace\s+\w+\s*\{")
_ENTRY_TEXT = re.compile(r"__global__.*?^\}", re.DOTALL | re.MULTILINE)
_TILING_CAST = re.compile(
    r"""[(<] \s* (?:(?:const|__gm__)\s+)+ ([\w:]+) \s* \* \s* [)>]  # (__gm__ T *) or <const T *>
        \s* \(? \s* \w*tiling\w* \s* [);]                           # of the tiling pointer""",
    re.IGNORECASE | re.VERBOSE,
)
_MACRO_FIELD = re.compile(
    r"""\bTILING_DATA_FIELD_DEF(?:_ARR)? \s* \( [^;]*? (\w+) \s* \)  # its last argument
        \s* ;? \s* (?=TILING|END_)                                   # the semicolon is optional""",
    re.VERBOSE,
)
_DECLARED = re.compile(r"(?<![\w.])(\w+)\s*(?=[\[=;,{])")
"""A word that stands where a declaration's name would."""
_NOT_NAMES = ("true", "false", "nullptr", "default", "delete", "const")
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
"""A struct's body, with at most one level of braces inside it."""


def code_of(path: Path) -> str:
    return without_comments_and_strings(_text_of(path))


def is_calling_layer(path: Path) -> bool:
    """The aclnn functions call an operator from a host program. The simulator does that itself."""
    return path.name.startswith("aclnn_") or bool(_CALLING_LAYER.search(_text_of(path)))


def asks_for_block(code: str) -> bool:
    return bool(_BLOCK_INDEX.search(code))


def registered_struct(code: str) -> str | None:
    found = _REGISTERED.search(code)
    return found[1] if found else None


def cast_structs(code: str) -> set[str]:
    """The types to which the tiling pointer is cast."""
    if _NAMESPACE.search(code):
        # Only a name that the entry spells is sure to mean the same outside the file.
        code = "".join(each for each in _ENTRY_TEXT.findall(code) if "using" not in each)
    return set(_TILING_CAST.findall(code))


def macro_fields(code: str) -> list[str]:
    """The fields of the structs that BEGIN_TILING_DATA_DEF opens."""
    return _MACRO_FIELD.findall(code)


def defines_struct(struct: str, code: str) -> bool:
    return bool(re.search(_struct_head(struct) + r"\{", code))


def struct_body(struct: str, code: str) -> str:
    """Empty if there is no such struct."""
    found = re.search(_struct_head(unqualified(struct)) + _BRACED, code)
    return found[1] if found else ""


def members(struct: str, code: str) -> list[str]:
    """The names that a plain struct's definition seems to declare."""
    words = dict.fromkeys(_DECLARED.findall(struct_body(struct, code)))
    return [word for word in words if word.isidentifier() and word not in _NOT_NAMES]


def entries(code: str) -> list[Entry]:
    return translate(code.replace("__global__", ENTRY_MARK)).entries


def template_parameters(function: str, code: str) -> str:
    """What stands between a template's angle brackets; empty for a plain function."""
    found = re.search(r"template\s*<([^;{}]*)>[^;{}<>]*\b" + function + r"\s*\(", code)
    return found[1] if found else ""


def unqualified(name: str) -> str:
    return name.rpartition(":")[2]


def _struct_head(name: str) -> str:
    return rf"\b(?:struct|class)\s+{name}\s*"


def _text_of(path: Path) -> str:
    """Only ASCII matters here, and Latin-1 takes the bytes of any encoding."""
    return path.read_bytes().decode("latin-1")
