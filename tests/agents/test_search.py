from collections import Counter
from itertools import combinations, islice

import numba
import numpy as np
import pytest
from scipy.stats import chisquare

from euchre_agents import make, sample_tables, solve, solve_tricks
from euchre_agents.search.beliefs import likely_worlds
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.master import Master
from euchre_env import CARD_NAMES, EuchreError, Rules, Table
from euchre_env._support.bits import lowest, to_list, without_lowest
from euchre_env.core import engine
from euchre_env.core.knowledge import view_record
from euchre_env.core.state import OVER
from euchre_evaluation import evaluate
from tests.helpers import FIXTURES, SOUTH_MARCHES, positions


@numba.njit
def minimax(line, depth, team, by_tricks, low, high):
    """Plain alpha-beta on the engine, for points or for tricks."""
    view = line[depth].current
    if view.phase == OVER:
        return np.int64(view.tricks_won[team] if by_tricks else engine.net_points(view, team))
    ours, actions = view.turn % 2 == team, view.legal
    while actions and low < high:
        line[depth + 1] = line[depth]
        engine.step(line[depth + 1], lowest(actions))
        value = minimax(line, depth + 1, team, by_tricks, low, high)
        low, high = (max(low, value), high) if ours else (low, min(high, value))
        actions = without_lowest(actions)
    return low if ours else high


def plain_value(table, team, by_tricks=False):
    return minimax(table.states.repeat(32), 0, team, by_tricks, np.int64(-99), np.int64(99))


def test_tricks_agree_with_plain_minimax():
    playing = [table for table in positions(1500) if table.view().phase == "play"]
    for table in playing:
        assert solve_tricks(table)[0] == plain_value(table, table.view().maker % 2, by_tricks=True)
    assert {len(table.view().sitting_out) for table in playing} == {0, 1, 2}


def test_points_agree_with_plain_minimax_in_every_phase():
    phases = Counter()
    for table in positions(900, seed=1):
        phases[table.view().phase] += 1
        if phases[table.view().phase] > 25:
            continue
        for action, points in solve(table).items():
            after = Table.from_state(table.states)
            after.step(action)
            assert points == plain_value(after, table.turn % 2)
    assert len(phases) == 5


def test_tricks_are_not_solved_before_the_play():
    with pytest.raises(EuchreError, match="card play"):
        solve_tricks(Table())


def hidden_cards(table):
    return tuple(table.record.hands.tolist()), int(table.record.discard)


def consistent_deals(table):
    """Tries every way to place the unseen cards, and keeps those that the engine can replay."""
    view = table.view()
    played = [
        [c for s, phase, c in view.history if (s, phase) == (seat, "play")] for seat in range(4)
    ]
    unseen = set(CARD_NAMES) - {*view.hand, view.discard, *(c for cards in played for c in cards)}
    hidden_discard = view.discard is None and any(p == "discard" for _, p, _ in view.history)
    sizes = [(5 - len(cards)) * (seat != view.seat) for seat, cards in enumerate(played)]

    def placements(cards, sizes):
        if not sizes:
            yield []
        for chosen in combinations(sorted(cards), sizes[0]) if sizes else ():
            yield from ([chosen, *rest] for rest in placements(cards - set(chosen), sizes[1:]))

    for *held, pile in placements(unseen, [*sizes, int(hidden_discard)]):
        discard = pile[0] if pile else view.discard
        held[view.seat] = view.hand
        hands = [{*cards, *gone} for cards, gone in zip(held, played, strict=True)]
        hands[view.dealer] = (hands[view.dealer] | {discard}) - {view.upcard, None}
        try:
            history = [action or discard for _, _, action in view.history]
            deal = {"hands": [sorted(hand) for hand in hands], "upcard": view.upcard}
            yield hidden_cards(Table(view.rules, deal=deal, dealer=view.dealer, history=history))
        except EuchreError:
            continue


def test_the_sampler_is_uniform_over_the_consistent_deals():
    late = (t for t in positions(3000) if len(t.history) > 15 and not t.view().sitting_out)
    late = (t for t in late if t.record.current.played.item().bit_count() in (14, 15, 16))
    kinds = set()
    for table in islice(late, 14):
        possible = set(consistent_deals(table))
        drawn = Counter(map(hidden_cards, sample_tables(table.view(), 20 * len(possible))))
        assert set(drawn) == possible
        assert len(possible) == 1 or chisquare(list(drawn.values())).pvalue > 1e-4
        kinds.add((table.view().round, table.view().discard is None))
    assert kinds == {(1, True), (1, False), (2, True)}


def test_samples_replay_to_the_same_view():
    for table in positions(150, seed=2):
        view = table.view()
        for sample in sample_tables(view, 2):
            options = {"deal": sample.deal, "dealer": view.dealer, "score": view.score}
            seen = Table(view.rules, history=sample.history, **options).view()
            seen.seed = view.seed
            assert seen == view


def test_beliefs_give_the_maker_more_trumps_than_chance_does():
    record = view_record(
        seat=0, hand="9C TC 9S TS 9D", dealer=3, upcard="9H", history=["pass", "alone H"],
        rules=Rules(),
    )  # fmt: skip
    network = make("champion")
    states, weights = likely_worlds(network, record, 200, 3200, seed=0)
    hands = [[CARD_NAMES[card] for card in to_list(hand)] for hand in states["hands"][:, 1]]
    trumps = [sum(card[1] == "H" or card == "JD" for card in hand) for hand in hands]
    assert np.dot(trumps, weights) > 2.7  # by chance, 1.7


@pytest.mark.parametrize("agent", ["pimc", "master", "champion"])
def test_searchers_go_alone_on_a_sure_march(agent):
    assert make(agent)(Table(deal=SOUTH_MARCHES, dealer=3).view()) == "alone H"


def test_lookahead_values_sure_things_exactly():
    views = Table(deal=SOUTH_MARCHES, dealer=3).views()
    trial = Lookahead(make("champion")).try_actions(views.records, 50, 0)
    points, errors = trial.mean(trial.points)
    np.testing.assert_allclose([points[-1], errors[-1]], [4, 0], atol=1e-9)


def test_beliefs_rule_out_a_card_that_would_have_taken_the_trick():
    """East was last to play and let South's king of clubs win, so hardly holds the ace."""
    record = view_record(
        seat=0, hand="JH JD 9S TS", dealer=3, upcard="9H", rules=Rules(),
        history=["call H", None, "KC", "9C", "TC", "JC"],
    )  # fmt: skip
    states, weights = likely_worlds(make("champion"), record, 300, 6000, seed=0)
    holds_ace = states["hands"] >> CARD_NAMES.index("AC") & 1
    _, _, north, east = weights @ holds_ace
    assert east < 0.1 < north  # by chance, each 0.3


def test_master_repairs_a_weak_network():
    weak = make(FIXTURES / "run-2")
    assert evaluate(Master(weak, 60), weak, hands=600, seed=0).points_per_hand_ci[0] > 0


def test_the_champion_beats_the_heuristic():
    assert evaluate("champion", "heuristic", hands=20_000, seed=0).points_per_hand_ci[0] > 0.03
