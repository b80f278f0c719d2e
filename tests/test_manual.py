"""The manual's Python examples run."""

import re
import runpy
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def test_the_first_kernel():
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "kernels.md").read_text("utf-8"), re.S):
        exec(block, names)
    assert names["result"].findings == []


def test_the_reference_page_is_that_of_the_code():
    script = runpy.run_path(str(DOCS / "make_reference.py"))
    page = (DOCS / "reference.md").read_text("utf-8")
    assert page == script["page"](), "run python docs/make_reference.py"
