"""What an operator's CMakeLists.txt files say of its build for Atlas A2.

They call functions that only the vendor's toolkit can run, so the calls are read, not run.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SOC = "ascend910b"
"""What the vendor's build calls Atlas A2."""

_NO_AUTO_SYNC = "--cce-auto-sync=off"
_COMMENT = re.compile(r'("[^"]*")|#.*')
_COMMAND = re.compile(r'(\w+)\s*\(((?:"[^"]*"|[^()"]|\([^()]*\))*)\)')
_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEYWORD = re.compile(r"[A-Z][A-Z_]{2,}")
_SOC_NAME = re.compile(r"ascend\d\w*|kirin\w+")


@dataclass
class Recipe:
    dependencies: list[str] = field(default_factory=list)
    """The names of the folders whose code the operator uses."""
    tiling_folders: dict[str, str] = field(default_factory=dict)
    """For each chip, the folder in op_host that has its tiling function."""
    kernel_file: str | None = None
    options: list[str] = field(default_factory=list)
    """The kernel compiler's."""
    named_files: set[Path] = field(default_factory=set)

    @property
    def auto_sync(self) -> bool:
        """Whether the compiler adds the synchronisation that it can work out itself."""
        said = [each for each in self.options if each.startswith("--cce-auto-sync")]
        return said[-1:] != [_NO_AUTO_SYNC]

    @property
    def defines(self) -> dict[str, str]:
        pairs = (each[2:].partition("=") for each in self.options if each.startswith("-D"))
        return {name: value if equals else "1" for name, equals, value in pairs}


def read_recipe(folder: Path) -> Recipe:
    recipe = Recipe()
    for part in (folder, folder / "op_host", folder / "op_kernel"):
        for command, words in _commands(part / "CMakeLists.txt"):
            given = _by_keyword(words)
            recipe.dependencies += given.get("DEPENDENCIES", ())
            if command == "set" and words and words[0].endswith("_depends"):
                recipe.dependencies += (Path(word).name for word in words[1:] if "/" in word)
            if "TILING_DIR" in given:
                pairs = zip(given.get("COMPUTE_UNIT", ()), given["TILING_DIR"], strict=False)
                recipe.tiling_folders.update(pairs)
            chips = given.get("COMPUTE_UNITS") or given.get("COMPUTE_UNIT") or [SOC]
            if command in ("add_kernel_sources", "add_ops_compile_options") and SOC in _lower(
                chips
            ):
                recipe.kernel_file = next(iter(given.get("KERNEL_SRC", ())), recipe.kernel_file)
                recipe.options += " ".join(given.get("OPTIONS", words)).split()
                if _lower(given.get("AUTO_SYNC", [])) == ["false"]:
                    recipe.options.append(_NO_AUTO_SYNC)
            if part == folder:
                recipe.named_files.update(folder / word for word in words if "op_host/" in word)
    return recipe


def _commands(script: Path) -> Iterator[tuple[str, list[str]]]:
    """Each call with its arguments, but for those in a branch for another chip."""
    text = script.read_bytes().decode("utf-8", "replace") if script.is_file() else ""
    variables = {"CMAKE_CURRENT_SOURCE_DIR": str(script.parent)}
    skipping: list[bool] = []
    for name, arguments in _COMMAND.findall(_COMMENT.sub(lambda match: match[1] or "", text)):
        command = name.lower()
        expanded = _VARIABLE.sub(lambda match: variables.get(match[1], ""), arguments)
        words = [quoted or bare for quoted, bare in _WORD.findall(expanded)]
        if command in ("elseif", "else", "endif"):
            del skipping[-1:]
        if command in ("if", "elseif", "else"):
            chips = list(filter(_SOC_NAME.fullmatch, words))
            skipping.append(bool(chips) and (SOC in chips) == ("NOT" in words))
        elif not any(skipping):
            if command == "set" and words:
                variables[words[0]] = " ".join(f'"{word}"' for word in words[1:])
            yield command, words


def _by_keyword(words: list[str]) -> dict[str, list[str]]:
    """As cmake_parse_arguments has them."""
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if _KEYWORD.fullmatch(word):
            values = given.setdefault(word, [])
        else:
            values.append(word)
    return given


def _lower(words: list[str]) -> list[str]:
    return [word.lower() for word in words]
