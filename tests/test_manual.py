"""The manual's examples run, its links lead somewhere, and it describes all of the product."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
README = ROOT / "README.md"
READMES = [README, ROOT / "README.zh-CN.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def tasks(page):
    """The commands in a README's table."""
    return re.findall(r"\| `aicore-sim (.*?)` \|", prose(page))


TRANSCRIPTS = sorted(
    {
        block
        for page in [*READMES, *DOCS.glob("*.md")]
        if page.name != "tutorial.md"  # it has tests of its own
        for block in blocks(page, "console")
    }
)


def keys(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys, value.values()))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("page", [*READMES, *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS.glob("*.md")} <= {path for path, _ in links(README)}


@pytest.mark.parametrize("block", TRANSCRIPTS, ids=lambda block: block.splitlines()[0])
def test_the_manual_shows_real_output(cli, block):
    command, *shown = (line for line in block.splitlines() if line != "...")
    printed = iter(cli("", *shlex.split(command)[2:]).out.splitlines())
    assert [line for line in shown if line not in printed] == []


@pytest.mark.parametrize("command", sorted({each for page in READMES for each in tasks(page)}))
def test_the_readmes_tasks_run(cli, command):
    assert cli("", *shlex.split(command)).status == 0


def test_both_readmes_install_alike():
    english, chinese = (blocks(page, "sh") for page in READMES)
    assert chinese == english


def test_the_first_kernel():
    names = {}
    for block in blocks(DOCS / "kernels.md", "python"):
        exec(block, names)
    assert names["result"].findings == []


@pytest.mark.parametrize("command", ["run", "plot", "compare", "calibrate", "list"])
def test_every_option_is_described(cli, command):
    options = set(re.findall(r"--[\w-]+", cli(f"{command} --help").out))
    described = set(re.findall(r"--[\w-]+", prose(DOCS / "commands.md")))
    assert options - described == {"--help"}


def test_every_json_key_is_described(cli):
    report = cli("compare add -p length=65536 -p tile=2048,65536 --jobs 1 --json").json
    assert report["runs"][0]["advice"]
    assert report["runs"][1]["findings"]
    text = prose(DOCS / "commands.md") + prose(DOCS / "plots.md")
    assert keys(report) - set(re.findall(r"`([\w-]+)`", text)) == set(report["runs"][0]["params"])


def test_the_architecture_has_every_folder():
    named = set(re.findall(r"^\| `(\w+)/`", prose(DOCS / "architecture.md"), re.M))
    assert named == {path.parent.name for path in (ROOT / "aicore_sim").glob("*/__init__.py")}
