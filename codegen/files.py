"""Which files are generated, and what each should hold."""

from pathlib import Path

from codegen.exports import export_modules, find_exports
from codegen.headers import headers
from codegen.hosts import host_headers
from codegen.reference import page

ROOT = Path(__file__).parents[1]
HEADERS = ROOT / "aicore_sim/cxx/include/aicore_sim/generated"


def generated_files() -> dict[Path, str]:
    exports = find_exports()
    modules = export_modules(exports)
    return {
        **{HEADERS / name: text for name, text in (headers(exports) | host_headers()).items()},
        **{ROOT / f"{name.replace('.', '/')}.py": text for name, text in modules.items()},
        ROOT / "docs/reference.md": page(exports),
    }
