"""Runs every example briefly."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest
import torch

from euchre_evaluation import evaluate
from tests.helpers import ROOT

EXAMPLES = ROOT / "examples"
RESULT = r"against \S+: [+-]\d\.\d+ points a hand"
SCRIPTS = {
    "rule_bot": [],
    "cleanrl_ppo": ["2"],
    "maskable_ppo": ["0.02"],
    "selfplay_ppo": ["0.05"],
    "ismcts": ["4"],
    "clone": ["200"],
    "compare_settings": ["300"],
    "client": [],
}
HEAVY = ["torchrl_ppo", "rllib_ppo"]
TRAINED_WITH = ["custom_network", "custom_reward"]  # in tests/training


def output_of(name, arguments, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    return capsys.readouterr().out


def test_no_example_is_left_out():
    names = {path.stem for path in EXAMPLES.glob("*.*")}
    assert names == {*SCRIPTS, *HEAVY, *TRAINED_WITH, "bot", "packets"}


@pytest.mark.parametrize("name", SCRIPTS)
def test_examples_end_with_a_duplicate_result(name, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch, "set_float32_matmul_precision", lambda _: None)  # it would last
    assert re.search(RESULT, output_of(name, SCRIPTS[name], monkeypatch, capsys).splitlines()[-1])


@pytest.mark.heavy
@pytest.mark.parametrize("name", HEAVY)
def test_heavy_examples(name):
    run = subprocess.run(
        [sys.executable, EXAMPLES / f"{name}.py", "2"], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert re.search(RESULT, run.stdout)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_bot_beats_random():
    assert (
        evaluate(f"exec:node '{EXAMPLES}/bot.js'", "random", games=60, seed=0).win_rate_ci[0] > 0.7
    )


def test_packets_matter_only_after_a_poor_shuffle(monkeypatch, capsys):
    lines = output_of("packets", ["4000"], monkeypatch, capsys).splitlines()
    (once, once_margin), *_, (fair, margin) = (
        map(float, re.findall(r"[+-]?[\d.]+(?=%)", line)[2:]) for line in lines[1:]
    )
    assert once > once_margin
    assert abs(fair) < 2 * margin
