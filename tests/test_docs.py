"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest

import ruleshift
from ruleshift.cli.commands import app

ROOT = Path(__file__).parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [*ROOT.glob("*.md"), *DOCS, *ROOT.glob("benchmarks/*.md"), *ROOT.glob("examples/**/*.md")]
COMMANDS = [name for name in app if not name.startswith("-")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", prose(ROOT / "README.md"))
    assert sorted(listed) == [page.name for page in DOCS]


def test_every_public_name_is_there_and_has_its_line():
    named = set(re.findall(r"`(\w+)[`(]", prose(ROOT / "docs" / "python.md")))
    assert set(ruleshift.__all__) - named == set()
    assert all(getattr(ruleshift, name).__name__ == name for name in ruleshift.__all__)


def test_the_python_page_runs(capsys):
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert "['1', '2', '3', '4', '5', '6']" in capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manual(command):
    manual = " ".join(page.read_text("utf-8") for page in DOCS)
    arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
    options = {name for each in arguments for name in each.names if name.startswith("--")}
    assert options
    assert options - set(re.findall(r"--[\w-]+", manual)) == set()
