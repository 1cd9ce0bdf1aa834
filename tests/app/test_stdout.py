"""Only a command's result reaches stdout, whatever a user's code prints and however it prints."""

import json
import os
import subprocess

import pytest

from euchre_env import Table
from tests.helpers import EUCHRE, TINY, euchre

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it loads the C library the POSIX way")

# The C library holds its line in a buffer until the process exits.
NOISY_NETWORK = """
import atexit, ctypes, os, sys
from torch import nn

def network(inputs, outputs):
    print("noise from print")
    print("noise from the original stream", file=sys.__stdout__)
    os.write(1, b"noise from the descriptor\\n")
    os.system("echo noise from a child")
    ctypes.CDLL(None).puts(b"noise from C")
    atexit.register(print, "noise from an exit handler")
    return nn.Linear(inputs, outputs)
"""
SOURCES = ("print", "the original stream", "the descriptor", "a child", "C", "an exit handler")


def result_of(*arguments, **options):
    """Run a command, check that all the noise went to stderr, and return its stdout."""
    process = euchre(*arguments, **options)
    assert process.returncode == 0, process.stderr
    assert "noise" not in process.stdout
    for source in SOURCES:
        assert f"noise from {source}\n" in process.stderr
    return process.stdout


def test_a_noisy_network_is_trained_served_and_asked_for_advice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "noisy.py").write_text(NOISY_NETWORK)
    settings = [f"--set={name}={TINY[name]}" for name in ("hands_per_round", "report_hands")]
    training = ["--out=run", "--network=noisy.py:network", "--hands=32", "--init=none", *settings]
    assert json.loads(result_of("train", *training, "--json"))

    view = Table().view()
    answers = result_of("serve", "run", input=f"{view.to_json()}\n" * 2).splitlines()
    assert len(answers) == 2
    assert set(answers) <= set(view.legal)

    position = ["--hand=JC QD 9D AC 10C", "--upcard=9C", "--position=1", "--deals=4"]
    advice = json.loads(result_of("advise", *position, "--judge=run", "--json"))
    assert len(advice["options"]) == 3


def test_what_an_agent_prints_stays_out_of_the_json(tmp_path):
    code = "import os\ndef bot(view):\n    os.write(1, b'noise')\n    return view.legal[0]"
    (tmp_path / "noisy.py").write_text(code)
    process = euchre("evaluate", "noisy.py:bot", "random", "--hands=2", "--json", cwd=tmp_path)
    assert json.loads(process.stdout)["hands"] == 2
    assert "noise" in process.stderr


def test_the_result_is_printed_though_stderr_is_closed():
    command = [*EUCHRE, "evaluate", "random", "novice", "--hands=2", "--json"]
    printed = subprocess.check_output(["sh", "-c", '"$@" 2>&-', "sh", *command], timeout=300)
    assert json.loads(printed)["hands"] == 2
