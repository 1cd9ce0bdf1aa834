"""The standard suite."""

import hashlib
import json
import time
from types import SimpleNamespace

import pytest

from euchre_agents import make
from euchre_env import EuchreError
from euchre_evaluation import benchmark
from euchre_evaluation.matches.timing import seconds_per_decision
from euchre_evaluation.suite import budget, definition
from euchre_evaluation.suite import run as suite_run
from euchre_evaluation.suite.definition import DIAGNOSIS, OPPONENTS, PARTNERS, SELF_PLAY, Section
from tests.app.commands import run


def test_the_suite_is_frozen():
    """If this fails, published results no longer compare: undo the change, or raise the version."""
    sizes = [
        section.size for section in (*OPPONENTS.values(), *PARTNERS.values(), SELF_PLAY, DIAGNOSIS)
    ]
    fingerprints = [make(name).fingerprint for name in (*OPPONENTS, *PARTNERS)]
    digest = hashlib.sha256(repr((sizes, fingerprints)).encode()).hexdigest()
    assert (definition.VERSION, digest[:16]) == (1, "ccb38f44479a0852")


@pytest.fixture
def short_suite(monkeypatch):
    for name, section in OPPONENTS.items():
        monkeypatch.setitem(OPPONENTS, name, section._replace(size=4 if name == "pimc" else 400))
    for name, section in PARTNERS.items():
        monkeypatch.setitem(PARTNERS, name, section._replace(size=4000))
    monkeypatch.setattr(suite_run, "SELF_PLAY", SELF_PLAY._replace(size=100))
    monkeypatch.setattr(suite_run, "DIAGNOSIS", DIAGNOSIS._replace(size=40))
    monkeypatch.setattr(suite_run, "_TIMING_SECONDS", 0.001)


@pytest.mark.usefixtures("short_suite")
def test_the_command_sets_agents_side_by_side(tmp_path):
    page = tmp_path / "page.html"
    output = run("benchmark", "heuristic", "random-cards", "--seed=0", "--json", "--html", page)
    heuristic, random_cards = json.loads(output.stdout)["benchmarks"]
    assert heuristic["suite"] == 1
    assert list(heuristic["opponents"]) == list(OPPONENTS)
    assert heuristic["opponents"]["heuristic"]["points_per_hand"] == 0
    assert heuristic["opponents"]["novice"]["win_rate_ci"][0] > 0.5
    assert (heuristic["verdict"], random_cards["verdict"]) == ("holds", "unclear")
    for name in PARTNERS:
        assert heuristic["partners"][name]["points_per_hand"] == 0
        assert random_cards["partners"][name]["points_per_hand_ci"][1] < -0.1
    assert random_cards["parts"]["bids"]["points_per_hand"] == 0
    assert random_cards["parts"]["trick 1"]["points_per_hand"] < 0
    assert len(heuristic["figures"]) == 9
    assert page.read_text().count("<svg") == 3


@pytest.mark.usefixtures("short_suite")
def test_a_name_stays_text_and_a_weak_agent_fails_the_claim(capsys):
    from euchre_app.pages.benchmark import benchmark_page

    agent = make("random")
    agent.name = "<script>$\\frac$ 中"
    result = benchmark(agent, seed=0)
    assert "<script" not in benchmark_page([result, result]).decode()
    print(result)
    assert "of games, below 97%" in capsys.readouterr().out


@pytest.mark.usefixtures("short_suite")
def test_a_slow_agent_gets_short_luck_adjusted_matches(monkeypatch):
    # The agent only claims to be slow, so the budget must not learn its true speed.
    monkeypatch.setattr(budget, "_PRIOR_FRACTION", 1e9)
    timing = SimpleNamespace(value=0.5, ci=(0.4, 0.6))
    monkeypatch.setattr(suite_run, "seconds_per_decision", lambda *_: timing)
    result = benchmark("club", minutes=6, seed=0, threads=1)
    adjusted = {name for name, match in result.opponents.items() if match.luck_adjusted}
    assert adjusted == set(OPPONENTS) - {"pimc", "random"}
    assert all(partner.luck_adjusted for partner in result.partners.values())
    assert result.opponents["random"].win_rate is None
    assert result.verdict == "unclear"
    with pytest.raises(EuchreError, match=r"needs about 2\.7 minutes"):
        benchmark("club", minutes=1, threads=1)


@pytest.mark.parametrize("slowdown", [0.5, 1, 3])
def test_the_budget_ends_on_time_even_if_its_costs_are_wrong(slowdown, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])
    plans = budget.Budget(600, make("club"), decision_seconds=0.01, cores=1)
    for _ in range(10):
        section = Section(10**9, definition.TOTAL_TIME_SHARE / 10)
        now[0] += slowdown * plans.plan(section, section.size, 2).hands * plans.seconds_for(2)
    assert now[0] == pytest.approx(600, rel=0.05)


def test_a_decision_is_timed_without_the_start():
    calls = []

    def slow_to_start(view):
        time.sleep(0.002 if calls else 0.5)
        calls.append(len(view.legal))
        return view.legal[0]

    timing = seconds_per_decision(make(slow_to_start), 0.01)
    assert min(calls) > 1
    assert 0.002 <= timing.value < 0.045
