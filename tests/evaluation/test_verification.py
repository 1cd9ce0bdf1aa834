"""The claim that an agent wins 97% of its games against random play."""

import json

import pytest

from euchre_evaluation import evaluate, verify
from tests.app.commands import run


@pytest.mark.parametrize(
    ("arguments", "verdict", "exit_code", "first_line"),
    [
        (["--games=2000"], "holds", 0, "The claim holds: heuristic wins at least 97%"),
        (["--games=20"], "unclear", 1, "These games are too few"),
        (["novice"], "holds", 0, "The claim holds: novice wins"),
        (["random", "--games=200"], "fails", 1, "The claim fails: random wins less than 97%"),
    ],
)
def test_the_verdict_comes_first_and_decides_the_exit_status(
    arguments, verdict, exit_code, first_line
):
    text = run("verify", *arguments, "--seed=0")
    assert text.stdout.startswith(first_line)
    assert text.exit_code == exit_code
    result = json.loads(run("verify", *arguments, "--seed=0", "--json").stdout)
    assert (result["verdict"], result["holds"]) == (verdict, exit_code == 0)


def test_an_agent_plays_only_its_own_two_matches():
    result = verify(40, agent="novice", seed=1)
    assert result.random_cards == evaluate("novice", "random-cards", games=40, seed=1)
    controls = {"club", "club-random-cards", "control"}
    assert verify(40).to_dict().keys() - result.to_dict().keys() == controls


@pytest.mark.parametrize(
    "command",
    [
        ["verify", "--games=2"],
        ["stats", "--games=1"],
        ["tournament", "novice", "builtin:club", "--cross-play", "--hands=2"],
    ],
    ids=lambda command: command[0],
)
def test_our_own_agents_are_the_built_in_ones_beside_files_of_their_names(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    expected = json.loads(run(*command, "--json").stdout)["agents"]
    for name in ("heuristic", "random", "random-cards", "club"):
        (tmp_path / f"{name}.safetensors").touch()
    assert json.loads(run(*command, "--json").stdout)["agents"] == expected
