"""`python -m codegen` brings every generated file up to date."""

import sys

from codegen.files import HEADERS, ROOT, generated_files
from codegen.signatures import DeclarationError

try:
    files = generated_files()
except DeclarationError as error:
    sys.exit(f"error: {error}")

for stale in set(HEADERS.iterdir()) - set(files):
    stale.unlink()
    print(f"removed {stale.relative_to(ROOT)}")
for path, text in files.items():
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")
        print(f"wrote {path.relative_to(ROOT)}")
