"""Where the example kernels and the configuration files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# A wheel carries both folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent

KERNELS = _ROOT / "kernels"
ARCHS = _ROOT / "configs" / "archs"
CHIPS = _ROOT / "configs" / "chips"
SWEEPS = _ROOT / "configs" / "sweeps"


def or_example(path: Path) -> Path:
    """`add.asc` and `kernels/add.asc` stand for the bundled file, where there is no such file."""
    example = KERNELS / path.name
    if not path.exists() and path.parent in (Path(), Path("kernels")) and example.exists():
        return example
    return path
