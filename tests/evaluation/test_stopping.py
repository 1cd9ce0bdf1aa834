"""`until_clear`, and matches against fixed opponents."""

import json
import shutil

import numpy as np
import pytest

from euchre_agents import Agent, make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.style import load_parameters
from euchre_env import EuchreError, Rules
from euchre_evaluation import evaluate, tournament
from euchre_evaluation.matches import ledger
from tests.helpers import FIXTURES


def timid(by):
    parameters = load_parameters()
    changes = {name: value + by for name, value in parameters.items() if name.startswith("order.")}
    bot = Bot("heuristic", parameters | changes)
    bot.name = "timid"
    return bot


def clear(a, b, seeds, **options):
    return [
        evaluate(a, b, hands=10**7, until_clear=True, seed=s, threads=1, **options)
        for s in range(seeds)
    ]


@pytest.mark.parametrize(
    ("a", "b", "margin"), [("club", "novice", 0.01), (timid(20), "heuristic", 0.03)]
)
def test_the_interval_holds_wherever_it_stops(a, b, margin):
    truth = evaluate(a, b, hands=2_000_000, seed=10**6).points_per_hand
    results = clear(a, b, 300, margin=margin)
    assert (
        np.mean([r.points_per_hand_ci[0] <= truth <= r.points_per_hand_ci[1] for r in results])
        >= 0.95
    )
    for result in results:
        low, high = result.points_per_hand_ci
        assert low * high > 0 if result.stopped_by == "sign" else high - low <= 2 * margin


def test_equal_players_are_seldom_told_apart_however_often_it_looks():
    class OtherCoins(Agent):
        def act(self, views):
            views.records["seed"] = views.records["seed"].astype(np.int64) * 40503 % 2**31
            return random.act(views)

    random, twin = Bot("random"), make(OtherCoins())
    results = [evaluate(twin, random, hands=4000, until_clear=True, seed=s) for s in range(80)]
    assert sum(result.stopped_by == "sign" for result in results) <= 4  # fixed intervals: 1 in 3


def test_an_edge_of_a_twentieth_takes_a_fifth_of_the_hands():
    results = clear("heuristic", "heuristic", 100, partner_b="club")
    assert evaluate(
        "heuristic", "heuristic", partner_b="club", hands=10**6, seed=0
    ).points_per_hand == pytest.approx(0.05, abs=0.01)
    assert np.mean([result.hands for result in results]) < 8000


def test_where_it_stops_does_not_depend_on_batches_or_threads():
    options = {"hands": 10**6, "until_clear": True, "seed": 1}
    first = evaluate("heuristic", "club", threads=1, batch_size=7, **options)
    assert first == evaluate("heuristic", "club", threads=2, **options)
    assert evaluate("heuristic", "club", hands=20, until_clear=True).stopped_by == "limit"


def test_a_gauntlet_is_on_common_deals_and_a_newcomer_plays_only_its_own_matches(
    tmp_path, monkeypatch
):
    options = {"against": ["novice", "club"], "results": tmp_path / "results.json", "hands": 2000}
    first = tournament(["heuristic"], **options)
    assert first.matches[1] == evaluate("heuristic", "club", hands=2000, seed=first.seed)

    played = []
    monkeypatch.setattr(
        ledger, "evaluate", lambda a, b, **rest: played.append(a.name) or evaluate(a, b, **rest)
    )
    second = tournament(["heuristic", timid(10), "club"], **options)
    assert (second.seed, len(played), second.matches[:2]) == (first.seed, 4, first.matches)
    assert second.cross_table()["club"]["club"].value == 0
    _, close, far = second.standings
    assert np.ptp(close.behind_ci) < np.ptp(close.points_per_hand_ci) / 1.5
    assert (far.agent, far.behind_ci[0] > 0) == ("club", True)

    kept = options["results"].read_bytes()
    for change in ({"hands": 100}, {"seed": 1}, {"rules": Rules(True)}):
        with pytest.raises(EuchreError, match="other deals"):
            tournament(["heuristic"], **options | change)
    assert options["results"].read_bytes() == kept


def test_the_intervals_of_a_gauntlet_hold():
    def run(hands, seed):
        result = tournament(
            ["heuristic", "club"], against=["novice", "club"], hands=hands, seed=seed, threads=1
        )
        return result.standings

    (_, truth), samples = run(10**6, 10**6), [run(3000, seed)[1] for seed in range(200)]
    for name in ("points_per_hand", "behind"):
        intervals = np.array([getattr(sample, f"{name}_ci") for sample in samples])
        held = (intervals[:, 0] <= getattr(truth, name)) & (getattr(truth, name) <= intervals[:, 1])
        assert 0.91 <= held.mean() < 1


def test_results_of_format_1_open_and_other_files_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "evaluate", None)
    path = shutil.copy(FIXTURES / "results.json", tmp_path)
    result = tournament(["heuristic"], against=["novice"], hands=10, results=path)
    assert result.matches[0] == evaluate("heuristic", "novice", hands=10, seed=7)
    (tmp_path / "mine.json").write_text(json.dumps({"precious": 1}))
    with pytest.raises(EuchreError, match="not a file of results"):
        tournament(["heuristic"], against=["novice"], results=tmp_path / "mine.json")
