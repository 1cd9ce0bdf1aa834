"""A run's mixed policy is the one that is rated, stored, exported and swept."""

import csv
import json
import pickle

import numpy as np
import onnx
import pytest

from euchre_agents import copy_checkpoint, export, make
from euchre_agents.external.trust import trust
from euchre_env import EuchreError, Views
from euchre_env.core.rng import child_seed
from euchre_evaluation import evaluate
from euchre_training import exploit, resume, train
from euchre_training.runs.run import REPORT_STREAM
from tests.agents.test_onnx import SEQUENCE_MODEL, checkpoint
from tests.app.commands import run
from tests.helpers import FIXTURES, ROOT, positions
from tests.training.runs import TINY_OPTIONS, reports, tiny

MIXED = FIXTURES / "network-4.safetensors"  # It is an `mlp` on the observation, stored at 0.5.
PORTABLE = ROOT / "checkpoints" / "portable.onnx"


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(200)])


def test_a_run_its_snapshots_and_its_progress_matches_play_at_its_temperature(tmp_path):
    config = tiny(play_temperature=0.5, keep_every=128, hands=128, report_hands=400)
    train(tmp_path, config)
    result = resume(tmp_path, hands=256)
    assert [make(path).temperature for path in (tmp_path, *result.snapshots.values())] == [0.5] * 3

    def rating(spec):
        seed = child_seed(config.seed, REPORT_STREAM)
        return evaluate(spec, "heuristic", hands=400, seed=seed).points_per_hand

    reported = result.progress.reports[-1]["points_per_hand"]
    assert reported == rating(tmp_path) == rating(f"{tmp_path}@0.5") != rating(f"{tmp_path}@0")


@pytest.mark.x86
def test_every_name_of_a_mixed_checkpoint_is_a_spec_of_that_agent(views):
    mixed = make(MIXED)
    agents = [mixed, mixed.at_temperature(0), make(f"{MIXED}@0").at_temperature(2)]
    assert [agent.name for agent in agents] == [str(MIXED), f"{MIXED}@0", f"{MIXED}@2"]
    assert [agent.temperature for agent in agents] == [0.5, 0, 2]
    assert len({agent.fingerprint for agent in agents}) == 3
    for agent in agents:
        assert make(agent.name).fingerprint == agent.fingerprint
        assert (make(agent.name).act(views) == agent.act(views)).all()
    assert mixed.fingerprint.startswith("f91528c1935e")


def test_earlier_formats_are_greedy():
    assert make(FIXTURES / "network-3.safetensors").temperature == 0


def test_a_copied_checkpoint_stays_mixed(tmp_path):
    network = f"{ROOT}/examples/custom_network.py:Residual"
    train(tmp_path / "run", tiny(network=network, hands=8, play_temperature=0.3))
    copy_checkpoint(tmp_path / "run", tmp_path / "copy.safetensors", network)
    assert make(tmp_path / "copy.safetensors").temperature == 0.3


@pytest.mark.heavy
def test_exploit_tries_the_greedy_network_against_its_mixed_policy():
    result = exploit(MIXED, hands=64, eval_hands=20, search_hands=0, threads=1, seed=0)
    assert f"{MIXED}@0" in result.baselines


def assert_same_policy(first, second, views):
    np.testing.assert_allclose(first.probabilities(views), second.probabilities(views), atol=2e-3)
    assert (first.act(views) == second.act(views)).mean() > 0.99


def test_an_exported_mixed_policy_plays_as_its_source(tmp_path, views):
    out = tmp_path / "mixed.onnx"
    export(MIXED, out)
    assert_same_policy(make(out), make(MIXED), views)
    greedy = make(f"{out}@0")
    assert_same_policy(greedy, make(f"{MIXED}@0"), views)
    assert greedy.name == f"{out}@0"
    assert greedy.fingerprint != make(out).fingerprint


@pytest.mark.heavy
def test_an_exported_network_with_separate_scores_samples_by_its_points(tmp_path, views):
    (tmp_path / "sequence_model.py").write_text(SEQUENCE_MODEL.replace("-values", "values.sin()"))
    network = f"{tmp_path}/sequence_model.py:Net"
    trust(network)
    source = checkpoint(tmp_path / "net.safetensors", network) + "@2"
    export(source, tmp_path / "net.onnx")
    assert_same_policy(make(tmp_path / "net.onnx"), make(source), views)


def test_an_onnx_model_samples_from_the_softmax_of_its_logits_over_the_temperature(views):
    warm, hot = make("portable@2"), pickle.loads(pickle.dumps(make("portable@4")))
    assert (hot.name, hot.fingerprint) == ("portable@4", make("portable@4").fingerprint)
    assert warm.fingerprint != hot.fingerprint
    assert make("portable@0").fingerprint == make("portable").fingerprint
    policy = warm.probabilities(views)
    assert (policy.argmax(1) == make("portable").act(views)).all()
    squares = hot.probabilities(views) ** 2
    np.testing.assert_allclose(policy, squares / squares.sum(1, keepdims=True), atol=1e-9)

    row = policy.max(1).argmin()
    repeated = views.records[[row] * 2000]
    repeated["seed"] = np.arange(2000)
    frequencies = np.bincount(warm.act(Views(repeated)), minlength=33) / 2000
    np.testing.assert_allclose(frequencies, policy[row], atol=0.035)


def test_a_bad_temperature_in_an_onnx_file_is_refused(tmp_path):
    model = onnx.load(PORTABLE)
    model.metadata_props.add(key="play_temperature", value="-1")
    onnx.save(model, tmp_path / "bad.onnx")
    with pytest.raises(EuchreError, match=r"play_temperature in the metadata .* not '-1'"):
        make(tmp_path / "bad.onnx")


def test_a_sweep_rates_the_mixed_policy_and_has_a_row_for_each_seed_and_point(tmp_path):
    options = ["--vary=play_temperature=0.5", "--seeds=2", "--hands=256", "--keep-every=128"]
    options += ["--eval-hands=200", "--seed=3", "--threads=1", "--set=seed=5", "--json"]
    settings = [option for option in TINY_OPTIONS if "threads" not in option]
    printed = json.loads(run("sweep", "--out", tmp_path, *options, *settings).stdout)
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    keys = [(float(row["settings.play_temperature"]), row["seed"], row["hands"]) for row in rows]
    assert keys == [(0.5, seed, hands) for seed in "56" for hands in ("128", "256")]

    finals = [row for row in rows if row["final"] == "True"]
    assert [row["run"] for row in finals] == [r for v in printed["variants"] for r in v["runs"]]
    for row in finals:
        spec = f"{row['run']}@{row['settings.play_temperature']}"
        match = evaluate(spec, "heuristic", hands=200, seed=3)
        assert float(row["points_per_hand"]) == match.points_per_hand
        assert float(row["cpu_seconds"]) == reports(tmp_path / row["run"])[-1]["cpu_seconds"]
