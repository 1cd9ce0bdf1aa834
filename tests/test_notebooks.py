"""How results and positions show in Jupyter, and a shortened run of the tutorial."""

import io
import re
import sys

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient
from PIL import Image

import euchre_evaluation
import euchre_training
from euchre_agents import make
from euchre_env import Table
from euchre_env.render.report import Reported, TextTable, report_text
from euchre_evaluation import evaluate, table_stats, tournament, verify
from euchre_evaluation.matches.provenance import Result
from tests.app.commands import run
from tests.helpers import ROOT, play_out, reshuffled

TUTORIAL = ROOT / "docs" / "tutorial.ipynb"
SHORT_SIZES = """
LEARNER_HANDS = [0, 100]
RATING_HANDS = 200
BENCHMARK_MINUTES = 0.02
NETWORK_HANDS = 1000
MATCH_SIZE = 20
"""
# These run in the tutorial's kernel, after its last cell.
CHECKS = """
assert sum(rewards["player_0"]) == final_score[0] - final_score[1]
untrained, trained = learner_curve.values()
assert trained.points_per_hand_ci[0] > untrained.points_per_hand_ci[1]
assert evaluate(exported, folder, hands=200).points_per_hand == 0
"""


def displayed(thing):
    data, _ = DisplayFormatter().format(thing)
    return data


@pytest.mark.parametrize(
    ("command", "compute"),
    [
        ("evaluate club novice", lambda **options: evaluate("club", "novice", **options)),
        ("tournament club novice", lambda **options: tournament(["club", "novice"], **options)),
        ("stats club", lambda **options: table_stats("club", **options)),
        ("verify", verify),
    ],
)
def test_a_result_prints_as_its_command_does(command, compute):
    def without_timings(text):
        return re.sub(r"[\d.]+ [nµm]s\b *", "", text)

    result = compute(games=20, seed=0)
    printed = run(*command.split(), "--games=20", "--seed=0").stdout
    assert without_timings(printed) == without_timings(f"{result}\n")
    shown = displayed(result)
    assert shown["text/plain"] == str(result)
    assert "[" in shown["text/html"]


def test_every_public_result_has_a_report():
    names = [
        (package, name)
        for package in (euchre_evaluation, euchre_training)
        for name in package.__all__
    ]
    classes = [getattr(package, name) for package, name in names]
    results = [item for item in classes if isinstance(item, type) and issubclass(item, Result)]
    assert len(results) > 10
    assert all(result.report is not Reported.report for result in results)


def test_a_narrow_terminal_drops_no_column():
    names = list("abcdefghijklmnopqrstuvwx")
    text = report_text([TextTable(names, [["0.123"] * len(names)])], terminal_width=40)
    assert text.count("0.123") == len(names)


def test_a_name_stays_text():
    agent = make("club")
    agent.name = "<img src=x>"
    html = displayed(tournament([agent, "novice"], hands=2))["text/html"]
    assert "<img" not in html
    assert "&lt;img src=x&gt;" in html


def test_a_view_is_drawn_without_the_hidden_cards():
    table = Table(seed=1, history=["pass"])
    other = reshuffled(table, 0, np.random.default_rng(0))
    assert displayed(table.view(0))["image/png"] == displayed(other.view(0))["image/png"]
    assert displayed(table)["image/png"] != displayed(other)["image/png"]
    assert displayed(table)["text/plain"] == str(table)
    assert displayed(table.view(0))["text/plain"] == str(table.view(0))


def test_a_replay_has_a_frame_for_each_move():
    table = play_out(Table(seed=1, score=(9, 9)), make("club"))
    replay = table.replay()
    assert Image.open(io.BytesIO(replay.gif)).n_frames == len(table.history) + 1
    assert "data:image/gif" in displayed(replay)["text/html"]
    assert f"{len(table.history)} moves" in displayed(replay)["text/plain"]


def test_the_links_of_the_tutorial_lead_somewhere():
    cells = nbformat.read(TUTORIAL, as_version=4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([^)]+)\)", text)
    assert targets
    assert [target for target in targets if not (TUTORIAL.parent / target).exists()] == []


def test_the_tutorial(tmp_path, monkeypatch):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    (sizes,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    sizes.source = SHORT_SIZES
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    # The kernel is started as `python`, which must be this one. It needs no network port.
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=":")
    client = NotebookClient(notebook, timeout=400, resources={"metadata": {"path": tmp_path}})
    client.km = client.create_kernel_manager()
    client.km.transport = "ipc"
    client.km.ip = str(tmp_path / "k")
    client.execute(cleanup_kc=True)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    assert kinds.count("image/png") >= 4
    assert kinds.count("text/html") >= 6
