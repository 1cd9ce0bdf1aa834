"""The manual's code runs, its links lead somewhere, and its generated tables are current."""

import importlib
import inspect
import re
import shlex

import pytest
import typer

from docs import figures, reference
from euchre_app.cli import app
from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("checkpoints/*.md")])
PACKAGE_FOLDERS = ("euchre_env", "agents", "evaluation", "training", "euchre_app")


def name_of(page):
    return str(page.relative_to(ROOT))


every_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@every_page
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {"__name__": "docs"})


@every_page
def test_commands_parse(page):
    commands = typer.main.get_command(app).commands
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["euchre"]:
            commands[words[1]].make_context(words[1], words[2:])


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    return list(map(reference.anchor, re.findall(r"^#+ (.*)", prose, re.MULTILINE)))


def leads_somewhere(folder, link):
    path, _, anchor = link.partition("#")
    return (folder / path).exists() and (not anchor or anchors(folder / path).count(anchor) == 1)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs" / "tutorial.ipynb"], ids=name_of)
def test_links_lead_to_a_file_and_to_one_heading(page):
    links = re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text("utf-8"))
    links = [page.name + link if link.startswith("#") else link for link in links]
    assert [link for link in links if not leads_somewhere(page.parent, link)] == []


def test_the_pages_that_the_source_names_exist():
    folders = (*PACKAGE_FOLDERS, "benchmarks", "examples")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    files += [*ROOT.glob("examples/*.js"), *ROOT.glob("examples/web/*.js")]
    source = "".join(path.read_text("utf-8") for path in files)
    links = re.findall(r"docs/[\w/]+\.md(?:#[\w-]+)?", source)
    assert links
    assert [link for link in links if not leads_somewhere(ROOT, link)] == []


@every_page
def test_measured_tables_are_those_that_are_stored(page):
    """`make docs` rewrites them."""
    assert figures.filled(page.read_text("utf-8")) == page.read_text("utf-8")


def test_the_reference_is_current_and_every_public_name_is_described():
    """A new name needs a place in docs/reference.toml. `make docs` rewrites the pages."""
    assert reference.missing() == []
    written = [ROOT / "docs" / "reference.md", *ROOT.glob("docs/reference/*")]
    assert reference.pages() == {page: page.read_text("utf-8") for page in written}


@pytest.mark.parametrize("package", ["env", "agents", "evaluation", "training"])
def test_every_public_name_can_be_imported(package):
    module = importlib.import_module(f"euchre_{package}")
    assert not any(inspect.ismodule(getattr(module, name)) for name in module.__all__)


def test_the_examples_import_only_public_names():
    imports = "".join(path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py"))
    assert set(re.findall(r"from (euchre_\w+\.\S+)", imports)) == {
        "euchre_agents.envs.sb3",
        "euchre_agents.openspiel",
        "euchre_env.openspiel",
    }
