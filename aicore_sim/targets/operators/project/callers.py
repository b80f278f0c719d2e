"""The attributes of an operator whose OpDef lists none, read from the wrapper that launches it.

A few of the vendor's operators, such as FlashAttentionScore, declare theirs only in the toolkit.
Their own op_api still passes them all, in order, to OP_ATTR.
"""

import re
from pathlib import Path

from aicore_sim.cxx.build.syntax.unit import closing_bracket
from aicore_sim.targets.operators.opdef.attributes import AttributeDef
from aicore_sim.targets.operators.opdef.definition import REQUIRED
from aicore_sim.targets.operators.project.sources import code_of

_KINDS = {
    "double|float": "float",
    r"u?int\d*_t|int": "int",
    "bool": "bool",
    r"char\s*\*": "string",
    r"aclIntArray\s*\*": "list of int",
}
_CAST = re.compile(r"\w+_cast\s*<[^>]*>|[()\s]")


def passed_attributes(folder: Path) -> list[AttributeDef]:
    """The attributes that OP_ATTR passes. Empty unless each is a variable of a known type."""
    for path in sorted(folder.glob(f"**/op_api/{folder.name}.cpp")):
        code = code_of(path)
        if call := re.search(r"\bOP_ATTR\s*\(", code):
            names = _CAST.sub("", code[call.end() : closing_bracket(code, call.end() - 1)]).split(
                ","
            )
            kinds = [_kind(name, code) for name in names]
            if all(kinds):
                pairs = zip(map(_as_in_an_opdef, names), kinds, strict=True)
                return [AttributeDef(name, kind, REQUIRED, None) for name, kind in pairs]
    return []


def _as_in_an_opdef(name: str) -> str:
    """scaleValueOptional is scale_value."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.removesuffix("Optional")).lower()


def _kind(name: str, code: str) -> str:
    for spellings, kind in _KINDS.items():
        if name.isidentifier() and re.search(rf"\b({spellings})\s*\b{name}\b", code):
            return kind
    return ""
