"""Duplicate matches, their watchers, self-play statistics and round robins."""

import csv
import json
import shlex
import sys
from functools import partial

import numpy as np
import pytest

from euchre_agents import PolicyAgent, make
from euchre_env import EuchreError, Rules, Table
from euchre_env._support.locks import locked_file, locked_folder
from euchre_env.records import read_record
from euchre_evaluation import (
    Breakdown,
    Recorder,
    evaluate,
    per_deal_csv,
    table_stats,
    tournament,
    verify,
)
from euchre_evaluation.matches.match import Match
from euchre_evaluation.matches.play import play
from tests.app.commands import run
from tests.evaluation.players import users_bot
from tests.helpers import play_out


@pytest.mark.parametrize("agent", ["heuristic", "champion"])
def test_a_deterministic_agent_ties_itself_exactly(agent):
    result = evaluate(agent, agent, games=100)
    assert (result.points_per_hand, result.points_per_hand_ci) == (0, (0, 0))
    assert (result.win_rate, result.variance_saved) == (0.5, 1)


@pytest.mark.parametrize("label", [None, "v1"])
def test_different_agents_that_happen_to_tie_keep_an_interval(label):
    first = users_bot("novice", label)
    second = users_bot("novice", label)
    low, high = evaluate(first, second, hands=20, seed=0).points_per_hand_ci
    assert low < 0 < high
    assert evaluate(first, first, hands=20, seed=0).points_per_hand_ci == (0, 0)


def test_two_agents_with_one_content_hash_tie_exactly():
    assert evaluate(make("novice"), make("novice"), hands=20).points_per_hand_ci == (0, 0)


@pytest.mark.parametrize("agent", ["random-cards", "champion", "pimc:2"])
def test_threads_and_batch_size_change_nothing(agent):
    results = [
        evaluate(agent, "novice", games=24, seed=3, threads=threads, batch_size=size)
        for threads, size in ((1, None), (2, 6), (3, 1))
    ]
    assert results[0] == results[1] == results[2]


def test_a_match_is_what_single_tables_give():
    players = [make(name) for name in ("heuristic", "novice", "random-cards", "random")]
    points = 0
    for game in range(30):
        for sign, seating in ((1, (0, 1, 2, 3)), (-1, (1, 0, 3, 2))):
            table = play_out(Table(seed=9, game=game), lambda v, s=seating: players[s[v.seat]](v))
            points += sign * (table.points[0] - table.points[1])
    result = evaluate(*players[:2], partner_a=players[2], partner_b=players[3], hands=60, seed=9)
    assert (result.points_per_hand, result.win_rate, result.games) == (points / 60, None, 0)


@pytest.mark.parametrize("opponent", ["novice", "random-cards"])
def test_intervals_cover_the_truth_95_times_in_100(opponent):
    agents = make("heuristic"), make(opponent)
    truth = evaluate(*agents, games=100_000, seed=10**6)
    results = [evaluate(*agents, games=200, seed=seed, threads=1) for seed in range(400)]
    for figure in ("points_per_hand", "win_rate"):
        intervals = np.array([getattr(result, f"{figure}_ci") for result in results])
        value = getattr(truth, figure)
        assert 0.925 <= np.mean((intervals[:, 0] <= value) & (value <= intervals[:, 1])) <= 0.98


def test_winning_all_of_a_few_games_is_not_certainty():
    result = evaluate("heuristic", "random", games=20, seed=0)
    assert result.win_rate == 1
    assert result.win_rate_ci[0] < 0.9


def test_games_that_are_cut_off_count_as_half_a_win():
    result = evaluate(lambda _: "pass", lambda view: "pass", games=2)
    assert (result.unfinished, result.win_rate, result.hands) == (2, 0.5, 400)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 3}, "even"),
        ({"games": 2, "hands": 2}, "not both"),
        ({"hands": 0}, "hands"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_counts(options, cause):
    with pytest.raises(EuchreError, match=cause):
        evaluate("random", "random", **options)


def test_the_csv_records_and_breakdown_agree_with_the_result(tmp_path):
    breakdown = Breakdown()
    recorder = Recorder(tmp_path / "games", ["a", "b", "a", "b"])
    with per_deal_csv(tmp_path / "deals.csv") as rows:
        watchers = [rows, breakdown, recorder]
        result = evaluate("heuristic", "novice", games=20, batch_size=8, seed=0, watchers=watchers)
    deals = list(csv.DictReader((tmp_path / "deals.csv").read_text().splitlines()))
    points = sum(int(deal["points_1"]) + int(deal["points_2"]) for deal in deals)
    assert points / result.hands == result.points_per_hand
    for deal in deals:
        for table in (1, 2):
            record = read_record(tmp_path / f"games/deal-{deal['deal']}-table-{table}.egn")
            score = record.final_score
            assert score[table - 1] - score[2 - table] == int(deal[f"points_{table}"])
    for parts in breakdown.result().groups.values():
        assert sum(part.points_per_hand for part in parts) == pytest.approx(result.points_per_hand)
        assert sum(part.share for part in parts) == pytest.approx(1)
    worst, states = breakdown.costliest_hands()[0]
    first, second = (Table.from_state(state) for state in states)
    assert first.deal == second.deal
    assert worst.points == np.subtract(*first.points) - np.subtract(*second.points) < 0


def test_a_folder_of_records_has_one_writer(tmp_path):
    command = ["evaluate", "novice", "random", "--hands=2", "--record", tmp_path]
    with locked_folder(tmp_path), pytest.raises(EuchreError, match="another command is using"):
        run(*command)
    late_recorder = Recorder(tmp_path, ["a", "b", "a", "b"])
    run(*command)
    assert [file.suffix for file in tmp_path.iterdir()] == [".egn", ".egn"]
    with pytest.raises(EuchreError, match="not empty"), late_recorder.locked():
        pass


def test_a_single_record_has_one_writer(tmp_path):
    path = tmp_path / "game.egn"
    command = ["evaluate", "novice", "random", "--hands=2", "--record", path]
    with locked_file(path), pytest.raises(EuchreError, match="another command is using"):
        run(*command)
    late_recorder = Recorder(path, ["a", "b", "a", "b"])
    run(*command)
    assert list(tmp_path.iterdir()) == [path]
    first_record = path.read_bytes()
    with pytest.raises(EuchreError, match="exists already"):
        evaluate("club", "random", hands=2, watchers=[late_recorder])
    assert path.read_bytes() == first_record


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--until-clear"], "give --games 10000 or fewer"),
        (["--margin=0.1"], "give --games 10000 or fewer"),
        (["--hands=20000"], "give --hands 10000 or fewer"),
        (["--margin=0.1", "--breakdown"], "leave out --until-clear and --margin"),
    ],
)
def test_options_that_clash_are_named_with_a_way_out(options, advice, tmp_path):
    with pytest.raises(EuchreError, match=advice):
        run("evaluate", "novice", "random", "--record", tmp_path / "games", *options)
    assert not (tmp_path / "games").exists()


def test_table_figures_are_those_counted_by_hand():
    agent = make("novice")
    hands = []
    for game in range(20):
        table = Table(seed=1, game=game)
        hands.append(play_out(table, agent).view())
        while not table.game_is_over:
            table.next_hand()
            hands.append(play_out(table, agent).view())
    played = [view for view in hands if view.trump]
    tricks = np.array([view.tricks_won[view.maker % 2] for view in played])
    alone = np.array([bool(view.sitting_out) for view in played])
    figures = {
        name: figure.value for name, figure in table_stats(agent, 20, seed=1).figures.items()
    }
    assert figures == pytest.approx(
        {
            "euchred": np.mean(tricks < 3),
            "march": np.mean(tricks == 5),
            "hands_per_game": len(hands) / 20,
            "round_one": sum(view.round == 1 for view in played) / len(hands),
            "round_two": sum(view.round == 2 for view in played) / len(hands),
            "thrown_in": 1 - len(played) / len(hands),
            "dealer_side_makes": np.mean([view.maker % 2 == view.dealer % 2 for view in played]),
            "alone": alone.mean(),
            "lone_march": np.mean(tricks[alone] == 5),
        }
    )
    dealer_must_bid = table_stats(agent, 50, rules=Rules(stick_the_dealer=True))
    assert dealer_must_bid.figures["thrown_in"].value == 0


def test_a_tournament_ranks_the_levels():
    result = tournament(["novice", "random", "heuristic"], hands=4000, seed=0)
    assert [standing.agent for standing in result.standings] == ["heuristic", "novice", "random"]
    assert (
        result.between("novice", "heuristic").value == -result.between("heuristic", "novice").value
    )


def test_entrants_may_share_a_name_but_not_be_the_same():
    def choosing(choose):
        return PolicyAgent(lambda _, masks: choose(masks))

    first = choosing(lambda masks: masks.argmax(1))
    last = choosing(lambda masks: 32 - masks[:, ::-1].argmax(1))
    result = tournament([last, "random", first], hands=400, seed=0)
    assert list(result.agents) == ["<lambda> #1", "random", "<lambda> #3"]
    assert result.between("<lambda> #3", "<lambda> #1").value > 0.5
    for twice in ([first, first], ["Novice", "novice"]):
        with pytest.raises(EuchreError, match="entered twice"):
            tournament(twice, hands=2)


@pytest.mark.parametrize(
    "rate",
    [
        partial(evaluate, "novice", "random", games=4),
        partial(verify, 4),
        partial(table_stats, "novice", 4),
        partial(tournament, ["novice", "random"], hands=20),
    ],
    ids=lambda rate: rate.func.__name__,
)
def test_a_fresh_seed_is_drawn_and_reported(rate):
    first = rate()
    second = rate()
    assert first.seed != second.seed
    assert str(first.seed) in str(first)
    as_javascript_reads_it = json.loads(json.dumps(first.to_dict()), parse_int=float)["seed"]
    assert rate(seed=int(as_javascript_reads_it)) == first


@pytest.mark.parametrize("size", [{"hands": 40}, {"games": 8}])
@pytest.mark.parametrize("others", ["random", None])
def test_no_batch_holds_two_views_of_one_deal(size, others):
    class Spy:
        def act(self, views):
            batches.append([deal_of.get((view.seat, tuple(view.hand))) for view in views])
            return [view.legal[-1] for view in views]

    deal_of = {}
    batches = []
    spy = Spy()
    for game in range(20):
        table = Table(seed=5, game=game)
        deal_of |= {(seat, tuple(table.view(seat).hand)): game for seat in range(4)}
    evaluate(spy, others or spy, partner_a=others, partner_b=spy, seed=5, **size)
    known = [[deal for deal in batch if deal is not None] for batch in batches]
    assert max(map(len, known)) > 1
    assert all(len(set(deals)) == len(deals) for deals in known)


LOGS_ITS_SEATS = """
import json, os, sys
for line in sys.stdin:
    view = json.loads(line)
    with open(f"{os.getpid()}.log", "a") as log:
        print(view["seat"], file=log)
    print(view["legal"][0], flush=True)
"""


@pytest.mark.parametrize(
    ("rate", "processes"),
    [
        (lambda bot: evaluate(bot, "novice", games=2, seed=0), 4),
        (lambda bot: evaluate(bot, bot, hands=4, seed=0), 8),
        (lambda bot: table_stats(bot, 1, seed=0), 4),
        # One more process is timed after the two matches.
        (lambda bot: tournament([bot, "novice", "heuristic"], hands=20, seed=0), 9),
    ],
)
def test_a_process_sits_in_one_seat_of_one_table(rate, processes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rate("exec:" + shlex.join([sys.executable, "-S", "-c", LOGS_ITS_SEATS]))
    assert [len(set(log.read_text().split())) for log in tmp_path.iterdir()] == [1] * processes


def test_a_match_at_one_table_has_that_tables_win_rate():
    result = play(Match.self_play(make("heuristic"), games=400, seed=0)).result
    assert result.win_rate == pytest.approx(0.5, abs=0.1)
    assert result.variance_saved is None
