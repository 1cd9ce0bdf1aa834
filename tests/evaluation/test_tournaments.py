"""Tournaments: their intervals, and the file that keeps their matches."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import sem

from euchre_agents import make
from euchre_env import EuchreError, Rules
from euchre_evaluation import Watcher, evaluate, tournament
from euchre_evaluation.matches.comparisons import gaps_to_best, paired_mean
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.tally import Tally
from tests.app.commands import run
from tests.evaluation.players import timid, users_bot
from tests.helpers import FIXTURES


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.json"


def reused(result):
    return {standing.agent: set(standing.reused) for standing in result.standings}


def gauntlet(agents, results, against="club", **options):
    return tournament(agents, against=[against], results=results, hands=200, threads=1, **options)


def stored_matches(results):
    return len(json.loads(results.read_text())["entries"])


def test_the_deals_are_common_and_a_newcomer_plays_only_its_own_matches(results):
    options = {"against": ["novice", "club"], "results": results, "hands": 2000}
    first = tournament(["heuristic"], **options)
    assert first.matches[1] == evaluate("heuristic", "club", hands=2000, seed=first.seed)

    second = tournament(["heuristic", timid(10), "club"], **options)
    assert reused(second) == {"heuristic": {"novice", "club"}, "timid": set(), "club": set()}
    assert second.seed == first.seed
    assert second.matches[:2] == first.matches
    assert second.cross_table()["club"]["club"].value == 0
    _, close, far = second.standings
    assert np.ptp(close.behind_ci) < np.ptp(close.points_per_hand_ci) / 1.5
    assert far.agent == "club"
    assert far.behind > 0


def test_text_and_json_say_which_matches_were_reused(results):
    command = ["tournament", "--hands=20", "--results", results]
    assert "reused" not in run(*command, "heuristic", "--against=club").stdout
    output = run(*command, "heuristic", "novice", "--against=club,random", "--json").stdout
    rows = json.loads(output)["standings"]
    assert {row["agent"]: row["reused"] for row in rows} == {"heuristic": ["club"], "novice": []}
    lines = run(*command, "heuristic", "random-cards", "--against=club,random").stdout.splitlines()
    last_words = {line.split()[1]: line.split()[-1] for line in lines[2:4]}
    assert last_words.items() >= {"heuristic": "all", "random-cards": "none"}.items()


def test_a_content_hash_identifies_an_agent_under_any_name(results):
    gauntlet(["heuristic"], results)
    result = gauntlet([timid(0), timid(10)], results)
    assert reused(result) == {"timid #1": {"club"}, "timid #2": set()}


@pytest.mark.parametrize("role", ["entrant", "opponent"])
def test_an_agent_without_a_fingerprint_plays_again_unless_it_is_assumed_unchanged(role, results):
    def play_as(name, **options):
        bot = users_bot(name, label=None)
        a, b = (bot, "club") if role == "entrant" else ("club", bot)
        result = gauntlet([a], results, against=b, **options)
        return result, evaluate(a, b, hands=200, seed=result.seed)

    first, _ = play_as("random")
    assert "--assume-unchanged" not in str(first)
    second, fresh = play_as("heuristic")
    assert second.matches == [fresh]
    assert "--assume-unchanged would have reused 1 more" in str(second)
    assert stored_matches(results) == 1
    third, _ = play_as("random", assume_unchanged=True)
    assert (third.matches, third.replayed) == ([fresh], 0)


def test_entrants_of_one_name_are_known_by_their_specs_in_any_order(results, tmp_path):
    code = tmp_path / "bots.py"
    code.write_text(
        "def first(view): return view.legal[0]\n"
        "def last(view): return view.legal[-1]\n"
        "first.name = last.name = 'bot'"
    )
    specs = [f"{code}:first", f"{code}:last"]
    command = ["tournament", "--against=club", "--hands=40", "--json", "--results", results]
    before = json.loads(run(*command, *specs).stdout)["standings"]
    after = json.loads(run(*command, *specs[::-1], "--assume-unchanged").stdout)["standings"]
    assert [row["reused"] for row in after] == [["club"], ["club"]]
    assert [row["agent"] for row in before] == ["bot #1", "bot #2"]
    assert [row["agent"] for row in after] == ["bot #2", "bot #1"]


def test_a_declared_fingerprint_counts_only_together_with_the_name(results):
    were_reused = []
    for name, label in (("mine", "v1"), ("mine", "v1"), ("yours", "v1"), ("mine", "v2")):
        result = gauntlet([users_bot("novice", label, name)], results)
        assert result.agents[name].hash == label
        were_reused.append(bool(reused(result)[name]))
    assert were_reused == [False, True, False, False]


def test_a_borrowed_content_hash_does_not_stand_in_for_its_owner(results):
    gauntlet([users_bot("random", make("heuristic").fingerprint, "heuristic")], results)
    assert reused(gauntlet(["heuristic"], results)) == {"heuristic": set()}


def test_two_entrants_with_one_name_and_label_both_play(results):
    bots = [users_bot("random", "v1"), users_bot("heuristic", "v1")]
    assert gauntlet(bots, results, seed=0).standings[0].agent == "bot #2"
    assert gauntlet(bots[::-1], results).standings[0].agent == "bot #1"


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"hands": 100}, "with --hands 20, not --hands 100: .* or choose a new file"),
        ({"hands": None, "games": 20}, "with --hands 20, not --games 20"),
        ({"seed": 1}, "with --seed 0, not --seed 1"),
        ({"rules": Rules(stick_the_dealer=True)}, "with --rule stick_the_dealer=false"),
    ],
)
def test_a_file_of_other_deals_is_refused_with_the_option_to_give(change, advice, results):
    options = {"against": ["club"], "results": results, "hands": 20, "seed": 0}
    tournament(["heuristic"], **options)
    before = results.read_bytes()
    with pytest.raises(EuchreError, match=advice):
        tournament(["heuristic"], **options | change)
    assert results.read_bytes() == before


def test_a_results_file_is_locked_for_the_whole_tournament(results):
    def start_a_second(_):
        with pytest.raises(EuchreError, match="another command is using"):
            gauntlet(["novice"], results)

    gauntlet(["heuristic"], results, progress=start_a_second)
    assert stored_matches(results) == 1


def test_matches_are_saved_as_they_finish_and_when_the_tournament_is_interrupted(results):
    def interrupt_the_fourth_match(fraction):
        if fraction > 3 / 5:
            assert stored_matches(results) > 0
            raise KeyboardInterrupt

    bots = [users_bot("novice", None, name) for name in "abcde"]
    with pytest.raises(KeyboardInterrupt):
        gauntlet(bots, results, progress=interrupt_the_fourth_match)
    resumed = reused(gauntlet(bots, results, assume_unchanged=True))
    assert {name for name in resumed if resumed[name]} == {"a", "b", "c"}


@pytest.mark.x86
def test_results_of_format_1_open_and_stay_whole(results):
    shutil.copy(FIXTURES / "results.json", results)
    (stored,) = json.loads(results.read_text())["entries"]
    result = tournament(["heuristic", "club"], against=["novice"], hands=10, results=results)
    assert reused(result) == {"heuristic": {"novice"}, "club": set()}
    fresh = evaluate("heuristic", "novice", hands=10, seed=7)
    # The last digits of an interval depend on SciPy's version.
    interval = pytest.approx(fresh.points_per_hand_ci)
    expected = fresh.to_dict() | {"version": "0.1.0", "points_per_hand_ci": interval}
    assert result.matches[0].to_dict() == expected
    assert json.loads(results.read_text())["entries"][0] == stored


def test_a_round_robin_resumes_in_any_order_and_takes_a_late_entry(results):
    options = {"results": results, "games": 10}
    first = tournament(["heuristic", "club", "novice"], **options)
    assert len({match.seed for match in first.matches}) == 3
    second = tournament(["novice", "random", "club", "heuristic"], **options)
    assert second.between("club", "heuristic") == first.between("club", "heuristic")
    for match in second.matches:
        a, b = (match.agents[role].name for role in "ab")
        again = evaluate(a, b, games=10, seed=match.seed)
        assert (match.points_per_hand, match.win_rate) == pytest.approx(
            (again.points_per_hand, again.win_rate)
        )
        assert match.win_rate_ci == pytest.approx(again.win_rate_ci)
    assert (reused(second)["club"], reused(second)["random"]) == ({"heuristic", "novice"}, set())

    # Matches on deals of their own must not stand in for those on common deals.
    assert reused(tournament(["heuristic"], against=["club"], **options)) == {"heuristic": set()}


def test_an_entrant_that_is_an_opponent_too_has_its_matches_kept(results, tmp_path):
    code = tmp_path / "bot.py"
    code.write_text("def act(view): return view.legal[0]\nact.fingerprint = 'v1'")
    tournament([f"{code}:act", "club"], against=[f"{code}:act"], hands=2, results=results)
    assert stored_matches(results) == 2


def test_an_entrant_is_told_apart_from_an_opponent_of_its_name():
    result = tournament([timid(5)], against=[timid(9)], hands=2)
    assert result.agents["timid #1"].hash != result.agents["timid"].hash


def test_two_copies_of_an_opponent_do_not_narrow_the_interval():
    result = tournament(["club", timid(3), timid(3)], hands=200)
    club = next(standing for standing in result.standings if standing.agent == "club")
    assert club.points_per_hand_ci == pytest.approx(result.between("club", "timid #2").ci)


@pytest.mark.x86
def test_results_of_format_2_open_and_stay_whole(results):
    shutil.copy(FIXTURES / "results-2.json", results)
    stored = json.loads(results.read_text())["entries"]
    result = tournament(["heuristic", "club", "novice"], hands=10, results=results)
    assert sum(map(len, reused(result).values())) == 2
    assert json.loads(results.read_text())["entries"][:1] == stored


def test_cross_play_partners_every_pair_on_common_deals(results):
    names = ["heuristic", "club", "novice"]
    result = tournament(names, cross_play=True, hands=2000, results=results)
    assert len(result.matches) == 6
    cells = {
        (a, partner): evaluate(a, "heuristic", partner_a=partner, hands=2000, seed=result.seed)
        for a in names
        for partner in names
    }
    matrix = result.cross_play.matrix
    for a, partner in cells:
        either_seating = [cells[a, partner].points_per_hand, cells[partner, a].points_per_hand]
        assert matrix[a][partner] == matrix[partner][a]
        assert matrix[a][partner].points_per_hand in either_seating
    values = np.array([[matrix[a][partner].points_per_hand for partner in names] for a in names])
    gap = np.trace(values) / 3 - (values.sum() - np.trace(values)) / 6
    assert result.cross_play.gap.points_per_hand == pytest.approx(gap)
    assert result.standings[0].points_per_hand == pytest.approx(values[0, 1:].mean())

    again = tournament(names[::-1], cross_play=True, hands=2000, results=results)
    assert reused(again) == {name: set(names) for name in names}


def test_other_files_are_left_alone(results):
    results.write_text(json.dumps({"precious": 1}))
    with pytest.raises(EuchreError, match="not a file of results"):
        gauntlet(["heuristic"], results)
    assert json.loads(results.read_text()) == {"precious": 1}


@pytest.mark.parametrize("hands", [4, 400])
@pytest.mark.parametrize("against", [[], ["club"]])
def test_a_mean_over_one_opponent_has_the_interval_of_its_match(against, hands):
    result = tournament(["heuristic", "club"], against=against, hands=hands, seed=0)
    table = result.cross_table()
    for standing in result.standings:
        (cell,) = filter(None, table[standing.agent].values())
        assert (standing.points_per_hand, standing.points_per_hand_ci) == cell


class PointsByDeal(Watcher):
    def __init__(self):
        self.points = {}

    def see(self, boards):
        self.points.update(zip(boards.numbers.tolist(), boards.points.mean(1), strict=True))


def points_by_deal(a, b, seed, partner=None):
    """A's points a hand on each of the 10,000 deals of a match, in the order of the deals."""
    watcher = PointsByDeal()
    play(Match(a, b, Size.hands(20_000), seed, partner_a=partner), [watcher], threads=1)
    return np.array([watcher.points[deal] for deal in range(10_000)])


@pytest.mark.parametrize("cross_play", [False, True])
def test_a_lead_on_common_deals_is_the_mean_of_the_differences_deal_by_deal(cross_play):
    agents = {"heuristic": make("heuristic"), "timid": timid(30), "club": make("club")}
    opponents = [make("novice"), make("random-cards")]
    options = {"against": opponents, "cross_play": cross_play, "hands": 20_000, "seed": 5}
    result = tournament(list(agents.values()), **options)
    if cross_play:
        teams = {
            (match.agents["a"].name, match.agents["partner_a"].name) for match in result.matches
        }
        teams = [team for team in teams if len(set(team)) == 2]
    else:
        teams = [(name, name) for name in agents]

    def mean_by_deal(name):
        own = [(agents[a], agents[partner]) for a, partner in teams if name in (a, partner)]
        return np.mean(
            [points_by_deal(a, b, 5, partner) for a, partner in own for b in opponents], 0
        )

    first, second, last = result.standings
    upper, lower = mean_by_deal(first.agent), mean_by_deal(second.agent)
    assert first.lead == pytest.approx(np.mean(upper - lower))
    margin = np.ptp(first.lead_ci) / 2
    # Ours comes from 100 blocks of deals, which estimate the margin to within about 7%.
    assert margin == pytest.approx(1.96 * sem(upper - lower), rel=0.2)
    assert margin < 0.6 * 1.96 * np.hypot(sem(upper), sem(lower))
    assert (last.lead, last.lead_ci) == (None, None)


def test_a_lead_in_a_round_robin_counts_the_match_between_the_two_twice():
    result = tournament(["heuristic", "club", "novice"], hands=20_000, seed=5)
    heuristic_club, heuristic_novice, club_novice = (
        points_by_deal(make(match.agents["a"].name), make(match.agents["b"].name), match.seed)
        for match in result.matches
    )
    samples = (heuristic_club + heuristic_novice) / 2 - (club_novice - heuristic_club) / 2
    lead, margin = samples.mean(), 1.96 * sem(samples)
    first = result.standings[0]
    assert first.lead == pytest.approx(lead)
    assert first.lead_ci == pytest.approx((lead - margin, lead + margin), abs=0.03 * margin)


def test_ranks_that_are_not_clearly_apart_are_marked():
    result = tournament(["heuristic", timid(1), "novice", "random"], hands=2000, seed=0)
    rows = str(result).splitlines()[2:6]
    assert [row.split()[0] for row in rows] == ["1?", "2?", "3.", "4."]
    assert [row.count("?") for row in rows] == [2, 1, 0, 0]
    assert "over all opponents" in str(result)


def test_the_intervals_of_two_real_agents_cover_the_truth():
    heuristic, club, novice = map(make, ("heuristic", "club", "novice"))

    def mean_and_gap_of_club(hands, seed):
        tallies = [
            [play(Match(a, b, Size.hands(hands), seed), threads=1) for b in (novice, club)]
            for a in (heuristic, club)
        ]
        return paired_mean(tallies[1]), gaps_to_best(tallies)[1]

    truths = mean_and_gap_of_club(300_000, 10**6)
    samples = [mean_and_gap_of_club(2000, seed) for seed in range(150)]
    for truth, estimates in zip(truths, zip(*samples, strict=True), strict=True):
        low, high = np.transpose([estimate.ci for estimate in estimates])
        assert 0.91 <= np.mean((low <= truth.value) & (truth.value <= high)) < 1


def simulated_gaps(strengths, random):
    """Simulate 100 blocks of 1,000 hands. Some luck is common, and the agents' own noise varies."""
    common_luck = random.normal(0, 60, 100)
    matches_by_agent = []
    for strength, noise in zip(strengths, np.linspace(20, 50, len(strengths)), strict=True):
        points = 1000 * strength + common_luck + random.normal(0, noise, 100)
        match = SimpleNamespace(points_per_hand=points.mean() / 1000, hands=10**5, rules=Rules())
        matches_by_agent.append([Tally(match, points, np.full(100, 1000))])
    return gaps_to_best(matches_by_agent)


@pytest.mark.parametrize(
    "strengths",
    [np.zeros(20), np.linspace(0, 0.01, 20), np.linspace(0.5, 0, 20)],
    ids=["equal", "close", "far apart"],
)
def test_the_gaps_of_twenty_agents_are_all_covered_at_once(strengths):
    random = np.random.default_rng(0)
    true_gaps = strengths.max() - strengths
    all_covered = []
    for _ in range(300):
        low, high = np.transpose([gap.ci for gap in simulated_gaps(strengths, random)])
        all_covered.append(np.all((low <= true_gaps) & (true_gaps <= high)))
    assert np.mean(all_covered) >= 0.93


def test_clearly_weaker_agents_are_shown_to_be_behind():
    gaps = simulated_gaps([0.05, 0, 0, 0], np.random.default_rng(0))
    assert gaps[0] == (0, (0, 0))
    assert all(0.02 < gap.ci[0] < gap.value < gap.ci[1] < 0.08 for gap in gaps[1:])
