"""Snapshots, opponent pools, sweeps and datasets."""

import csv
import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.stats import ttest_ind
from torch.utils.data import DataLoader

from euchre_agents import make
from euchre_app.reports import sweep as sweep_report
from euchre_env import EuchreError, Rules, Table, action_id, decode
from euchre_env._support.locks import locked_folder
from euchre_evaluation import evaluate
from euchre_evaluation.matches.tally import Tally
from euchre_training import TrainConfig, open_dataset, resume, sweep, train, write_dataset
from euchre_training.datasets import writing
from euchre_training.sweeps.results import across_seeds
from tests.app.commands import run
from tests.helpers import FIXTURES, TINY
from tests.training.sweeps import USER_ALGORITHM, begin, train_here


def test_snapshots_are_agents_at_exact_counts_and_go_on_after_a_resume(tmp_path):
    result = train(tmp_path, TrainConfig.of(TINY | {"hands": 650, "keep_every": 300}))
    assert list(result.snapshots) == [300, 600]
    assert result.progress.rounds == 7  # of 128 hands, but cut at 300, 600 and 650
    snapshots = resume(tmp_path, hands=900).snapshots
    hashes = [make(path).fingerprint for path in snapshots.values()]
    assert len(set(hashes)) == 3
    assert hashes[-1] == make(tmp_path).fingerprint


def test_co_players_are_drawn_by_weight_and_can_be_replaced(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.py").write_text(
            "def bot(view):\n"
            f"    with open({str(tmp_path / name)!r}, 'a') as log: log.write('.')\n"
            "    return view.legal[0]"
        )
    a, b, c = (f"{tmp_path / name}.py:bot" for name in "abc")
    settings = TINY | {
        "hands": 1024,
        "guest": {"novice": 1, a: 3, b: 1},
        "guest_opponents_share": 0.8,
    }

    def next_guest(progress):
        return [c, tmp_path / "run"] if progress.rounds == 5 else None

    result = train(tmp_path / "run", TrainConfig.of(settings), next_guest=next_guest)
    asked = {name: (tmp_path / name).stat().st_size for name in "abc"}
    assert 2 < asked["a"] / asked["b"] < 4.5
    assert asked["c"] > 0
    assert result.config.guest == {c: 1, str(tmp_path / "run"): 1}
    assert resume(tmp_path / "run").config.guest == result.config.guest
    assert resume(tmp_path / "run", guest="club").config.guest == "club"
    with pytest.raises(EuchreError, match="spec or path"):
        TrainConfig.of({"guest": [make("club")]})


def test_a_sweep_rates_every_run_at_the_same_counts_and_goes_on_where_it_was(tmp_path):
    shared = [f"--set={name}={value}" for name, value in TINY.items() if name != "threads"]
    command = ["sweep", "--out", tmp_path, "--seeds=2", "--hands=500", "--eval-hands=400", *shared]
    guests = {"guest": ["club", {"club": 1, "novice": 2}]}
    club, pool = begin(tmp_path, guests, TINY | {"hands": 500})
    train_here([*club.runs, pool.runs[0]])
    text = run(*command, "--vary", "guest=club").stdout
    assert "guest=club" in text
    assert "reused" not in text

    saved_at = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*/state.safetensors")}
    result = json.loads(run(*command, "--vary", "guest=club, {club=1, novice=2}", "--json").stdout)
    assert [path.stat().st_mtime_ns for path in saved_at] == list(saved_at.values())
    assert result == json.loads((tmp_path / "results.json").read_text())
    first, second = result["variants"]
    assert (first["final"]["reused"], second["final"]["reused"]) == (2, 0)
    assert [point["hands"] for point in second["curve"]] == [100, 200, 300, 400, 500]
    assert result["held_equal"] == "hands"
    cpu_seconds = [point["cpu_seconds"] for point in second["curve"]]
    assert 0 < cpu_seconds[0] < cpu_seconds[-1] == second["final"]["cpu_seconds"]
    again = [
        evaluate(folder, "heuristic", hands=400, seed=result["seed"]) for folder in second["runs"]
    ]
    assert second["final"]["by_seed"] == [match.points_per_hand for match in again]
    gain = second["final"]["points_per_hand"] - first["final"]["points_per_hand"]
    assert second["final"]["difference"] == pytest.approx(gain)
    assert len(list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))) == 10
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(EuchreError, match=r"with hands=500.*, not hands=600"):
        run(*command, "--hands=600")
    with pytest.raises(EuchreError, match="target_score=10, not --rule target_score=5"):
        run(*command, "--rule=target_score=5")
    with pytest.raises(EuchreError, match=r"with --eval-hands 400, .* or delete that file"):
        run(*command, "--eval-hands=200")
    assert "2 of 2" in run(*command, "--vary", "guest=club").stdout


def test_a_sweep_in_minutes_compares_its_variants_at_equal_cpu_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(USER_ALGORITHM)
    variants = [{"minutes": 0.005}, {"minutes": 0.01, "reuse": "03", "hands_per_round": 50}]
    config = TINY | {"algorithm": "mine.py:Mine"}
    for variant in begin(tmp_path / "out", variants, config, points=2):
        train_here(variant.runs)
    result = sweep(tmp_path / "out", variants, config, seeds=2, points=2, rating_hands=100)

    short, long = result.variants
    assert result.held_equal == "cpu_seconds"
    assert long.name == "hands_per_round=50,minutes=0.01,reuse=3"
    # A point lies at the end of the round in which it falls due.
    cpu_seconds = [point.cpu_seconds for point in short.curve + long.curve]
    assert cpu_seconds == pytest.approx([0.2, 0.35, 0.35, 0.65], abs=0.05)
    assert long.curve[0].difference == 0  # It is compared with the end of the shorter runs.
    assert long.curve[1].difference is None

    for save in sweep_report.saves(tmp_path):
        save(result)
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    assert [float(row["cpu_seconds"]) for row in rows] == cpu_seconds


@pytest.mark.parametrize(
    ("variants", "options", "cause"),
    [
        ({"widht": [1]}, {}, "no such setting"),
        ({"width": [16, "16"]}, {}, "given twice"),
        ({"seed": [1, 2]}, {}, "cannot be varied"),
        ({"clock": ["wall"]}, {}, "cannot be varied"),
        ({}, {"config": {"clock": "wall"}}, "counts CPU time"),
        ({}, {"config": {"keep_every": 100, "keep_count": 2}}, "give only one"),
        ({"algorithm": ["rollouts", "dqn"]}, {}, "must be rollouts, ppo, clone"),
        ({"algorithm": ["rollouts", "mine.py:Yours"]}, {}, "defines no 'Yours'"),
        ({"algorithm": ["ppo", "rollouts"], "clip": [0.1]}, {}, "clip: there is no such"),
        ({"algorithm": ["ppo", "clone"]}, {"config": {"reuse": 2}}, "reuse: .* clone or ppo"),
        ({"algorithm": ["mine.py:Mine"], "reuse": [1, "x"]}, {}, "reuse: .* integer"),
        ({"algorithm": ["mine.py:Mine"], "reuse": [1, "1"]}, {}, "given twice"),
        ({"algorithm": ["mine.py:Mine"]}, {"config": {"device": "cuda"}}, "cannot run on"),
        ({"algorithm": ["clone"], "teacher": ["club", "nobody"]}, {}, "unknown agent"),
        ({"algorithm": ["ppo"], "reference": ["no.safetensors"]}, {}, "no checkpoint"),
        ({"width": []}, {}, "1 to 10,000 runs"),
        ({"width": [16]}, {"seeds": 1}, "seeds"),
        ({"width": [16]}, {"rating_hands": 3}, "--eval-hands .* must be even"),
        ({"width": [16]}, {"seed": -1}, "seed"),
        ({"width": [16]}, {"against": "nobody"}, "unknown agent"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_made(
    tmp_path, monkeypatch, variants, options, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(USER_ALGORITHM)
    with pytest.raises(EuchreError, match=cause):
        sweep(tmp_path / "out", variants, **options)
    assert not (tmp_path / "out").exists()


def test_intervals_are_welchs_across_seeds():
    def rated(points):
        figures = {"points_per_hand": points, "points_per_hand_ci": None, "hands": 10**9}
        match = SimpleNamespace(**figures, rules=Rules())
        return Tally(match, [points * 10**7] * 100, [10**7] * 100)

    ours = [0.05, 0.07, 0.02]
    theirs = [0.01, 0.015, 0.0, 0.012]
    found = across_seeds(list(map(rated, ours)), list(map(rated, theirs)))
    welch = ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert found.ci == pytest.approx(tuple(welch))


@pytest.mark.parametrize("suits", ["absolute", "relative"])
def test_a_dataset_holds_the_games_that_the_agent_plays(tmp_path, monkeypatch, suits):
    monkeypatch.setattr(writing, "HANDS_PER_SHARD", 7)
    info = write_dataset("champion", 30, tmp_path, suits=suits, seed=3)
    dataset = open_dataset(tmp_path)
    assert dataset.info == info
    assert len(info.shards) == 5
    agent = make("champion")
    rows = iter(dataset)
    game = 0
    table = Table(seed=3)
    for hand in range(30):
        rows_of_hand = []
        while not table.hand_is_over:
            action = action_id(agent(table.view()))
            if len(table.legal) > 1:
                row = next(rows)
                rows_of_hand.append(row)
                observations, masks = table.views().observations(suits)
                assert row["observation"].tolist() == observations[0].tolist()
                assert row["mask"].tolist() == masks[0].tolist()
                assert (row["seat"], row["hand"]) == (table.turn, hand)
                assert row["action"] == row["action_values"].argmax()
                assert suits == "relative" or row["action"] == action
                assert (row["action_values"].isfinite() == row["mask"]).all()
                for offset in range(4):
                    held = decode(table.views((table.turn + offset) % 4).observations(suits)[0][0])
                    assert ((row["hidden_cards"] == offset).numpy() == held["hand"]).all()
            table.step(action)
        for row in rows_of_hand:
            team = int(row["seat"]) % 2
            assert row["return"] == table.points[team] - table.points[1 - team]
        if table.game_is_over:
            game += 1
            table = Table(seed=3, game=game)
        else:
            table.next_hand()
    assert next(rows, None) is None


def test_a_dataset_is_the_same_on_any_threads_and_loads_in_batches(tmp_path):
    for threads in (1, 2):
        write_dataset("heuristic", 400, tmp_path / str(threads), seed=1, threads=threads)
    one = open_dataset(tmp_path / "1")
    two = pickle.loads(pickle.dumps(open_dataset(tmp_path / "2")))
    batch = next(iter(DataLoader(one, batch_size=64)))
    assert "action_values" not in batch
    for picked in (two[:64], two[torch.arange(64)], two[np.arange(64) - len(two)]):
        assert all(torch.equal(batch[name], picked[name]) for name in batch)
    assert torch.equal(one[:]["observation"], two[:]["observation"])
    with pytest.raises(EuchreError, match="not an empty folder"):
        write_dataset("heuristic", 1, tmp_path / "1")
    (tmp_path / "1" / "shard-00000.safetensors").write_bytes(b"cut")
    with pytest.raises(EuchreError, match="cannot read"):
        open_dataset(tmp_path / "1")


def test_a_dataset_has_one_writer(tmp_path, monkeypatch):
    with locked_folder(tmp_path), pytest.raises(EuchreError, match="another command is using"):
        write_dataset("heuristic", 1, tmp_path)

    def lock_after_another_writer(folder):
        monkeypatch.undo()
        write_dataset("novice", 2, folder)
        return locked_folder(folder)

    monkeypatch.setattr(writing, "locked_folder", lock_after_another_writer)
    with pytest.raises(EuchreError, match="not an empty folder"):
        write_dataset("heuristic", 1, tmp_path)
    assert open_dataset(tmp_path).info.hands == 2


@pytest.mark.x86
def test_a_dataset_of_format_1_opens(tmp_path):
    write_dataset("champion-v1", 1, tmp_path, seed=7)
    stored = open_dataset(FIXTURES / "dataset")[:]
    fresh = open_dataset(tmp_path)[:]
    torch.testing.assert_close(stored, fresh, atol=1e-3, rtol=0)
