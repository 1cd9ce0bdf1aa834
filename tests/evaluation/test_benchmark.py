"""The standard suite."""

import hashlib
import json
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from euchre_agents import make
from euchre_env import EuchreError
from euchre_env.render.report import TextTable
from euchre_evaluation import Benchmarks, benchmark
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.stopping import TimeLimit
from euchre_evaluation.suite import definition
from euchre_evaluation.suite.budget import Budget
from euchre_evaluation.suite.definition import DIAGNOSIS, OPPONENTS, PARTNERS, SELF_PLAY, Section
from euchre_evaluation.timing import seconds_per_decision
from tests.app.commands import run
from tests.app.phone import check_phone_layout, page_on_a_phone


def test_the_suite_is_frozen():
    """If this fails, published results no longer compare: undo the change, or raise the version."""
    sizes = [
        section.size for section in (*OPPONENTS.values(), *PARTNERS.values(), SELF_PLAY, DIAGNOSIS)
    ]
    fingerprints = [make(name).fingerprint for name in (*OPPONENTS, *PARTNERS)]
    digest = hashlib.sha256(repr((sizes, fingerprints)).encode()).hexdigest()
    assert (definition.VERSION, digest[:16]) == (1, "ccb38f44479a0852")


@contextmanager
def short_suite():
    """Give the suite's matches a small fraction of their size."""
    with pytest.MonkeyPatch.context() as patch:
        for name, section in OPPONENTS.items():
            patch.setitem(OPPONENTS, name, section._replace(size=4 if name == "pimc" else 400))
        for name, section in PARTNERS.items():
            patch.setitem(PARTNERS, name, section._replace(size=4000))
        patch.setattr(definition, "SELF_PLAY", SELF_PLAY._replace(size=100))
        patch.setattr(definition, "DIAGNOSIS", DIAGNOSIS._replace(size=40))
        yield


@short_suite()
def test_the_command_sets_agents_side_by_side(tmp_path):
    page = tmp_path / "page.html"
    (tmp_path / "bot.py").write_text("def crashes(view): 1 / 0")
    agents = ["heuristic", f"{tmp_path}/bot.py:crashes", "random-cards"]
    output = run("benchmark", *agents, "--seed=0", "--json", "--html", page)
    assert output.exit_code == 1
    result = json.loads(output.stdout)
    (missing,) = result["missing"]
    assert missing["agent"] == agents[1]
    assert missing["cause"].endswith("ZeroDivisionError('division by zero') at bot.py:1")
    heuristic, random_cards = result["benchmarks"]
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
    with page_on_a_phone(page.read_text("utf-8")) as phone:
        check_phone_layout(phone)
        assert phone.locator("svg").count() == 3
        phone.get_by_role("link", name="Missing").tap()
        expect(phone.get_by_text("ZeroDivisionError")).to_be_in_viewport()


@pytest.fixture(scope="module")
def result_of_random():
    agent = make("random")
    agent.name = "<script>$\\frac$ 中"
    with short_suite():
        return benchmark(agent, seed=0)


def test_after_ctrl_c_the_report_says_who_was_not_reached(result_of_random, monkeypatch):
    def interrupted(agents, **options):
        yield result_of_random
        raise KeyboardInterrupt

    monkeypatch.setattr("euchre_evaluation.benchmark_each", interrupted)
    output = run("benchmark", "random", "club", "novice")
    assert output.stdout.startswith("Not rated: club, novice.")
    assert output.stdout.count("the command was stopped") == 2


def test_a_name_stays_text_and_every_row_has_its_size(result_of_random):
    result = result_of_random
    assert "<script" not in Benchmarks([result, result])._repr_html_()
    assert "of games, below 97%" in str(result)
    tables = [block for block in result.report() if isinstance(block, TextTable)]
    sizes = [{row[-1] for row in table.rows} for table in tables]
    matches = {"400 games", "4 games"}
    assert sizes == [matches, matches, {"4,000 hands"}, {"40 hands"}, {"100 games"}]


def slow_club(seconds):
    club = make("club")

    def act(view):
        time.sleep(seconds)
        return club(view)

    return act


def test_a_slow_agent_gets_short_luck_adjusted_matches():
    result = benchmark(slow_club(0.001), minutes=0.04, seed=0, threads=1)
    adjusted = {name for name, match in result.opponents.items() if match.luck_adjusted}
    assert adjusted == set(OPPONENTS) - {"pimc", "random"}
    assert all(partner.luck_adjusted for partner in result.partners.values())
    assert result.opponents["random"].win_rate is None
    assert result.verdict == "unclear"
    assert all(4 <= match.hands < 400 for match in result.opponents.values())


def test_too_few_minutes_are_refused():
    with pytest.raises(EuchreError, match="give more minutes"):
        benchmark(slow_club(0.001), minutes=0.001)


def test_a_match_that_ran_out_of_time_is_the_match_of_the_size_that_it_reached():
    match = Match(make("club"), make("novice"), Size.games(10_000), seed=0)
    tally = play(match, stopping=TimeLimit(seconds=0, batch_size=30), threads=2)
    assert tally == play(replace(match, size=Size.games(60)))


def test_time_that_a_section_leaves_goes_to_the_later_ones():
    club = make("club")
    match = Match(club, club, Size.hands(2), seed=0)
    budget = Budget(1000, {club: 0.001})
    quarter = Section(2, definition.TOTAL_TIME_SHARE / 4)
    first = budget.boards_that_fit(quarter, match)
    assert first == pytest.approx(250 / (2 * 4 * 3.9 * 0.001), rel=0.05)
    budget.start(quarter, match)
    assert budget.boards_that_fit(quarter, match) == pytest.approx(first * 4 / 3, rel=0.05)


def test_a_decision_is_timed_without_the_start():
    calls = []

    def slow_to_start(view):
        time.sleep(0.002 if calls else 0.5)
        calls.append(len(view.legal))
        return view.legal[0]

    timing = seconds_per_decision(make(slow_to_start), 0.01)
    assert min(calls) > 1
    assert 0.002 <= timing.value < 0.045
