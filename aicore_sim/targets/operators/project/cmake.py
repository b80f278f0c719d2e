"""What an operator's CMakeLists.txt files say of its build for Atlas A2.

They call functions that only the vendor's toolkit can run, so the calls are read, not run.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aicore_sim.base.errors import UsageError

SOC = "ascend910b"
"""What the vendor's build calls Atlas A2."""
BINARIES = f"op_host/config/{SOC}/*_binary.json"
OPTIONS_TABLE = "scripts/kernel/binary_config/ascendc_config.json"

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
    """The options for the kernel's compiler."""
    host_includes: list[Path] = field(default_factory=list)
    """The include folders of its tiling code, without the toolkit's."""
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
            if command == "target_include_directories" and words[:1] == ["optiling"]:
                recipe.host_includes += (
                    Path(word) for word in words if word.startswith(f"{part}/")
                )
            if part == folder:
                recipe.named_files.update(folder / word for word in words if "op_host/" in word)
    return recipe


def listed_options(root: Path, operator: str) -> list[str]:
    """The kernel compiler's options in a repository's table of its operators, if it has one."""
    table = root / OPTIONS_TABLE
    options: list[str] = []
    try:
        for row in json.loads(table.read_bytes()) if table.is_file() else ():
            if row.get("name") == operator and SOC in row.get("compute_units", [SOC]):
                options += " ".join(_for_this_chip(row.get("compile_options")) or ()).split()
                options += [_NO_AUTO_SYNC] * (_for_this_chip(row.get("auto_sync")) is False)
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{table} is not a list of operators: {error}") from None
    return options


def _for_this_chip(setting: Any) -> Any:
    return setting.get(SOC) if isinstance(setting, dict) else setting


def _commands(script: Path) -> Iterator[tuple[str, list[str]]]:
    """Each call with its arguments, but for those in a branch that is known not to be taken."""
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
            skipping.append(_is_false(words, variables))
        elif not any(skipping):
            if command == "set" and words:
                variables[words[0]] = " ".join(f'"{word}"' for word in words[1:])
            yield command, words


def _is_false(condition: list[str], variables: dict[str, str]) -> bool:
    """Whether an `if` tests for another chip, or for a switch that a plain build leaves off."""
    if len(condition) == 1:
        return condition[0] not in ("BUILD_OPEN_PROJECT", *variables)
    chips = list(filter(_SOC_NAME.fullmatch, condition))
    return bool(chips) and (SOC in chips) == ("NOT" in condition)


def _by_keyword(words: list[str]) -> dict[str, list[str]]:
    """Group a call's words under the keywords before them, as cmake_parse_arguments does."""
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
