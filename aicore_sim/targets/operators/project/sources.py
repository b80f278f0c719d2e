"""Which files an operator's build takes, and where they find their headers.

File names and text only make a file a candidate. What it really defines is learnt from the
compiler.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from aicore_sim.cxx.build.generated import forwarding_folders
from aicore_sim.cxx.build.headers import INCLUDE, stand_in
from aicore_sim.cxx.build.kernel_types import names_cube_work
from aicore_sim.cxx.build.syntax.unit import without_comments_and_strings
from aicore_sim.targets.operators.project.cmake import (
    BINARIES,
    OPTIONS_TABLE,
    SOC,
    Recipe,
    listed_options,
    read_recipe,
)
from aicore_sim.targets.operators.project.repository import Repository

_SOURCES = (".cpp", ".cc", ".asc")
_HEADERS = (".h", ".hpp")
_CLOSED_LIBRARIES = INCLUDE / "aicore_sim" / "host" / "closed"
"""Our sources for the parts of the toolkit that ops-nn links with, and the headers for them that a
repository may lack."""
_PARTS = ("op_host", "op_kernel", "")
_CHIP_FOLDERS = ("arch22", "arch32", SOC)
_OTHER_CHIPS = r"arch(?!22|32)\d\d|(ascend)?(950|910_95|310[pb]?)|kirin\w*|regbase|simt|apt"
_FOREIGN_FOLDER = re.compile(rf"{_OTHER_CHIPS}|op_api|op_graph|framework|tests?|build|build_out")
_OTHER_CHIPS_FILE = re.compile(rf"_({_OTHER_CHIPS})(_|$)")
_OTHER_LAYERS_FILE = re.compile(
    r"^(aclnn|fallback)_|_(fallback|graph_infer|graph_plugin|aicpu|aicpu_def|gen_task)$"
)
_CALLING_LAYER = re.compile(r'#\s*include\s*["<](opdev|aclnn)')
_QUOTED_HEADER = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
_HOST_CODE = re.compile(r"gert::|OP_ADD|IMPL_OP|REGISTER_|optiling")
_GROUP_OF_CARDS = re.compile(r"\bHcclGroup\s*\(")
_ADDED = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")
_REGISTRATION = re.compile(r'\b((?:IMPL_OP|REGISTER_)\w*)\s*\(\s*"?(\w+)"?\s*[,)]')


@dataclass(frozen=True)
class Project:
    folder: Path

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.folder.resolve())

    @property
    def name(self) -> str:
        return self.repository.operator.name

    @cached_property
    def recipe(self) -> Recipe:
        return read_recipe(self.folder)

    @cached_property
    def dependencies(self) -> list[Path]:
        """The siblings that its CMakeLists.txt names, and those that theirs name."""
        found: list[Path] = []
        names = list(self.recipe.dependencies)
        for name in names:
            folder = next(self.repository.siblings(name), None)
            if folder and folder not in (*found, self.repository.operator):
                found.append(folder)
                names += read_recipe(folder).dependencies
        return found

    @cached_property
    def host_sources(self) -> list[Path]:
        """Its own sources for this chip, and those of its siblings that register code for it."""
        chosen = self.own_host_sources
        listed = [path for path in chosen if path in self.recipe.named_files]
        stale: set[Path] = set()
        if any("OP_ADD" in code_of(path) for path in listed):  # CMakeLists.txt names its sources
            chosen, stale = listed, {path.resolve() for path in chosen if path not in listed}
        if chosen and self.repository.above:
            for folder in self.dependencies:
                chosen += filter(self._registers, Project(folder).own_host_sources)
            for macro in ("IMPL_OP_OPTILING", "IMPL_OP_INFERSHAPE"):
                if not any(self._registers(path, macro) for path in chosen):
                    chosen += islice(self._registering_nearby(macro, stale), 1)
        return list({path.resolve(): path for path in chosen}.values())

    @property
    def own_host_sources(self) -> list[Path]:
        found = self._files("op_host", _SOURCES)
        return [path for path in found if self._is_for_this_chip(path) and _is_host_code(path)]

    @property
    def communicates(self) -> bool:
        """Whether its OpDef names a group of cards."""
        return any(_GROUP_OF_CARDS.search(code_of(path)) for path in self.own_host_sources)

    @property
    def host_headers(self) -> list[Path]:
        return list(filter(self._is_for_this_chip, self._files("op_host", _HEADERS)))

    def spare_sources(self) -> list[Path]:
        """Further sources that may define what its host sources use, the likeliest first."""
        reached = sorted(path.resolve() for path in self._reach("op_host", self.host_sources)[0])
        owners = (up.parent for path in reached for up in path.parents if up.name == "op_host")
        homes = [
            home
            for home in dict.fromkeys((*self.dependencies, *owners))
            if home != self.repository.operator
        ]
        shared = (_files_in(folder, _SOURCES) for folder in self.repository.shared_sources)
        declares_them = any((folder / "op_host").is_dir() for folder in self.repository.shared)
        ours = _files_in(_CLOSED_LIBRARIES, _SOURCES) if declares_them else []
        theirs = (Project(home).own_host_sources for home in homes)
        # A tiling function may ask the 310P's code whether it applies.
        hosts = (home / "op_host" for home in (self.folder, *homes))
        older = (sorted(host.glob("**/arch20/*.cpp")) for host in hosts)
        return [*ours, *chain(*theirs, *shared, *older)]

    def kernel_sources(self, operator: str, stem: str | None) -> list[Path]:
        """The sources that may hold its entry, the likeliest first. The OpDef may give a file's
        `stem`."""
        own = self._files("op_kernel", _SOURCES)
        named = [self.folder / "op_kernel" / (self.recipe.kernel_file or "")]
        if stem:
            homes = (self.folder, *self.dependencies, *self.repository.siblings(stem))
            named += (home / "op_kernel" / f"{stem}.cpp" for home in homes)
        named += (path for path in own if same_name(path.stem, operator))
        found = chain(filter(Path.is_file, named), filter(self._is_for_this_chip, own))
        return list(dict.fromkeys(found))

    @cached_property
    def uses_cube(self) -> bool:
        files = filter(self._is_for_this_chip, self._files("op_kernel", _SOURCES + _HEADERS))
        return any(names_cube_work(code_of(path)) for path in files)

    def kernel_recipe(self, operator: str) -> Recipe:
        """The recipe with the repository's options too. The operator's own come last, and so
        win."""
        experimental = any(each.name == "experimental" for each in self.repository.above)
        listed = [] if experimental else listed_options(self.repository.root, operator)
        return replace(self.recipe, options=listed + self.recipe.options)

    def includes(self, part: str, files: Iterable[Path]) -> tuple[Path, ...]:
        """The folders in which these sources of op_host or op_kernel find their headers."""
        moved = self._reach(part, files)[1]
        forwarding = forwarding_folders(moved, self.repository.root)
        return *self._folders(part), *forwarding, _CLOSED_LIBRARIES

    def needs(self) -> set[Path]:
        """Every file that a build of it may read."""
        host = [*self._files("op_host", _SOURCES + _HEADERS), *self.host_sources]
        homes = (self.folder, *self.dependencies)
        scripts = (home / part / "CMakeLists.txt" for home in homes for part in _PARTS)
        return {
            *self._reach("op_host", host + self.spare_sources())[0],
            *self._reach("op_kernel", self._files("op_kernel", _SOURCES + _HEADERS))[0],
            *filter(Path.is_file, (*scripts, self.repository.root / OPTIONS_TABLE)),
            *self.folder.glob(BINARIES),
        }

    def _registering_nearby(self, macro: str, stale: set[Path]) -> Iterator[Path]:
        """The sources, here or in a neighbouring operator, that use `macro` for this operator."""
        near = sorted(self.repository.operator.parent.glob("*/op_host/*.cpp"))
        others = chain(self._files("op_host", _SOURCES), filter(self._is_for_this_chip, near))
        found = (path for path in others if self._registers(path, macro))
        return (path for path in found if path.resolve() not in stale or self._has_headers(path))

    def _files(self, part: str, suffixes: tuple[str, ...]) -> list[Path]:
        """The files in op_host or op_kernel, without the folders for other chips and layers."""
        folders = self.recipe.tiling_folders
        foreign = set(folders.values()) - {folders[SOC]} if SOC in folders else set()
        return [
            path
            for path in _files_in(self.folder / part, suffixes, folders.get(SOC))
            if part != "op_host" or foreign.isdisjoint(path.relative_to(self.folder / part).parts)
        ]

    def _folders(self, part: str) -> list[Path]:
        repository = self.repository
        shared = repository.host_includes if part == "op_host" else repository.kernel_includes
        named = self.recipe.host_includes if part == "op_host" else []
        own = (self.folder / each for each in (part, *_PARTS))
        return list(dict.fromkeys((*own, *shared, *named)))

    def _reach(self, part: str, files: Iterable[Path]) -> tuple[set[Path], dict[str, Path]]:
        homes = (self.repository.operator, *self.dependencies)
        friends = [home / part / inner for home in homes for inner in ("", *_CHIP_FOLDERS)]
        friends += (each / part for each in self.repository.shared)
        friends += (each / "common" / part for each in self.repository.above)
        if self.repository.above:
            friends += sorted(self.repository.operator.parent.glob(f"*/{part}"))
        return self.repository.reach(files, self._folders(part), filter(Path.is_dir, friends))

    def _has_headers(self, source: Path) -> bool:
        """A host source that its project no longer builds may include one that is gone."""
        folders = (source.parent, *self.includes("op_host", [source]), INCLUDE)
        return all(
            stand_in(header) or any((folder / header).is_file() for folder in folders)
            for header in _QUOTED_HEADER.findall(_raw_text(source))
        )

    def _is_for_this_chip(self, path: Path) -> bool:
        return not _OTHER_CHIPS_FILE.search(path.stem.removeprefix(self.name))

    def _registers(self, path: Path, macro: str = "") -> bool:
        """Whether a source seems to register something for this operator, with `macro` if given."""
        return any(
            found[1].startswith(macro)
            and any(same_name(found[2], name) for name in self._operators)
            and code_of(path).startswith(found[1], found.start())  # it is not in a comment
            for found in _REGISTRATION.finditer(_raw_text(path))
        )

    @cached_property
    def _operators(self) -> set[str]:
        added = (_ADDED.findall(code_of(path)) for path in self.own_host_sources)
        return set(chain(*added)) or {self.name}


def is_register_based(chip: str) -> bool:
    """Whether it is the 950 or one of its kin, whose kernels are written in another way."""
    return chip.startswith(("ascend950", "ascend910_95", "mc62"))


def same_name(first: str, second: str) -> bool:
    """AddCustom is add_custom."""
    return first.replace("_", "").lower() == second.replace("_", "").lower()


def code_of(path: Path) -> str:
    return without_comments_and_strings(_raw_text(path))


def _raw_text(path: Path) -> str:
    """Only ASCII matters here, and Latin-1 takes the bytes of any encoding."""
    return path.read_bytes().decode("latin-1")


def _files_in(folder: Path, suffixes: tuple[str, ...], wanted: str | None = None) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(
            part != wanted and _FOREIGN_FOLDER.fullmatch(part)
            for part in path.relative_to(folder).parent.parts
        )
    )


def _is_host_code(path: Path) -> bool:
    """False for the layers that call an operator from a program or a graph, as the simulator
    does."""
    if path.stem.endswith("_proto"):  # older projects keep their shape inference there
        return "IMPL_OP" in code_of(path)
    if _OTHER_LAYERS_FILE.search(path.stem):
        return False
    return not _CALLING_LAYER.search(_raw_text(path)) or bool(_HOST_CODE.search(code_of(path)))
