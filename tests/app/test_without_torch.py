"""Whoever does not train can install the package without torch."""

import subprocess
import sys

MISSING_TORCH = """raise ModuleNotFoundError("No module named 'torch'", name="torch")"""

# One process does it all, because starting one takes longer than any of these steps.
USE_THE_PACKAGE = """
import shlex
import sys

import gymnasium

from euchre_app.cli import app, main
from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.server import create_app
from euchre_env import euchre_v0

euchre_v0.env().reset()
gymnasium.make("euchre_agents:Euchre-v0", partner="champion").reset()
create_app(GameInProgress(Setup()))
for command in (
    "evaluate champion heuristic --hands 2",
    "verify --games 2",
    "benchmark novice --minutes 0.02",
    "advise --hand 'JC QD 9D AC 10C' --upcard 9C --position 1 --deals 100",
):
    app(shlex.split(command), standalone_mode=False)

sys.argv = ["euchre", "train", "--out", "run"]
main()
"""


def test_only_training_needs_torch(tmp_path):
    # Python looks for a module in the working folder first.
    (tmp_path / "torch.py").write_text(MISSING_TORCH)
    command = [sys.executable, "-c", USE_THE_PACKAGE]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2, result.stderr
    assert result.stderr.endswith("needs torch, which is missing: pip install torch\n")
    assert not (tmp_path / "run").exists()
