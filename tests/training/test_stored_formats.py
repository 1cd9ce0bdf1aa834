"""Records, tuned parameters and sweeps that a release stored still open."""

import shutil

import pytest

from euchre_agents import make
from euchre_agents.bots.parameters import load_parameters
from euchre_env.records import read_record
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, sweep
from tests.app.commands import run
from tests.helpers import FIXTURES

pytestmark = pytest.mark.x86

# These are the settings of the stored sweeps.
STORED_SWEEP = {
    "hands": 100,
    "network": "mlp",
    "inputs": "observation",
    "width": 1,
    "depth": 1,
    "candidates": False,
    "hands_per_round": 128,
    "report_hands": 2,
}


def test_released_records_still_open():
    assert read_record(FIXTURES / "game.egn").final_score == [8, 11]


def test_tuned_parameters_open_and_play():
    path = FIXTURES / "tuned.json"
    assert load_parameters(path)["with_partner.left_bower"] == 82
    assert make(path).fingerprint != make("heuristic").fingerprint
    assert evaluate(path, "novice", hands=2000, seed=7).points_per_hand == 0.276


def test_a_sweep_of_format_1_goes_on_without_training_or_playing(tmp_path):
    folder = shutil.copytree(FIXTURES / "sweep-1", tmp_path / "sweep")
    config = TrainConfig.of(STORED_SWEEP)
    result = sweep(folder, {"tie_share": [1]}, config, seeds=2, rating_hands=10)
    (variant,) = result.variants
    assert variant.final.reused == 2
    state = "tie_share=1/seed-0/state.safetensors"
    assert (folder / state).read_bytes() == (FIXTURES / "sweep-1" / state).read_bytes()
    assert result.seed == 7
    assert [point.hands for point in variant.curve] == [100]
    assert variant.final.by_seed == [-1.1, -0.8]
    assert result.held_equal == "hands"
    assert variant.curve[0].cpu_seconds is None
    assert variant.final.cpu_seconds is None

    # The folder's manifest has been rewritten by now, and the reports cope without CPU times.
    settings = [f"--set={name}={value}" for name, value in STORED_SWEEP.items()]
    run("sweep", "--out", folder, "--vary=tie_share=1", "--seeds=2", "--eval-hands=10", *settings)
    header, row = (folder / "results.csv").read_text().splitlines()
    assert header.endswith(",difference_high,cpu_seconds")
    assert row.endswith(",,,,")
