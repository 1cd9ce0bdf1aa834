"""The manual's code runs, its links lead somewhere, and its generated tables are current."""

import importlib
import inspect
import re
import runpy
import shlex

import pytest
import typer

from euchre_app.cli import app
from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("checkpoints/*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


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


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@every_page
def test_links_name_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / target if target else page).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@every_page
def test_generated_tables_are_current(page):
    """`make docs` rewrites them."""
    filled = runpy.run_path(str(ROOT / "docs" / "generate.py"))["filled"]
    assert filled(page.read_text("utf-8")) == page.read_text("utf-8")


def test_the_reference_is_current_and_every_public_name_is_described():
    """`make docs` rewrites it."""
    script = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert script["undocumented"]() == []
    assert script["reference"]() == (ROOT / "docs" / "reference.md").read_text("utf-8")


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
