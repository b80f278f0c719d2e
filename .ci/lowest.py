"""Print the lowest version that pyproject.toml allows of each library that the product uses."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["dask"]):
    name, versions = requirement.split(">=")
    print(f"{name}=={versions.partition(',')[0]}")
