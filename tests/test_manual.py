"""The manual's Python examples run."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def test_the_first_kernel():
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "kernels.md").read_text("utf-8"), re.S):
        exec(block, names)
    assert names["result"].findings == []
