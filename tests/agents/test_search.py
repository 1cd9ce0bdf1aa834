from collections import Counter
from copy import copy
from dataclasses import replace
from itertools import combinations, islice

import numba
import numpy as np
import pytest
from scipy.stats import chisquare

from euchre_agents import likely_tables, make, sample_tables, solve, solve_tricks
from euchre_agents.search.beliefs import believe
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.master import Master
from euchre_agents.search.opponent_model import unknown_policy_model
from euchre_agents.search.sampler import sample_states
from euchre_env import CARD_NAMES, EuchreError, Rules, Table, Views, action_id
from euchre_env._support.bits import lowest, without_lowest
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import OVER, PLAY
from euchre_env.core.view_reconstruction import view_record
from euchre_evaluation import evaluate
from tests.helpers import FIXTURES, SOUTH_MARCHES, play_out, positions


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


def test_likely_tables_give_the_maker_more_trumps_than_chance_does():
    view = Table(deal=SOUTH_MARCHES, dealer=0, history=["pass", "alone H"]).view(3)
    view = replace(view, hand=["9C", "TC", "9S", "TS", "9D"])
    hands = [table.deal.hands[2] for table in likely_tables(view, 300)]
    trumps = [sum(card[1] == "H" or card == "JD" for card in hand) for hand in hands]
    assert np.mean(trumps) > 2.6  # by chance, 1.7


def indifferent(views):
    return np.ones((len(views), ACTIONS))


def test_with_few_deals_left_the_belief_is_every_one_with_its_exact_weight():
    """Against the product of the others' chances, found by replaying each deal on a table."""
    habits, checked = unknown_policy_model(make("champion")), 0
    late = (t for t in positions(3000) if len(t.history) > 15 and not t.view().sitting_out)
    for table in islice((t for t in late if t.record.current.played.item().bit_count() > 15), 8):
        states, weights, noise = believe(table.views().records, [habits] * 4, 5000, 10**6, 0)
        worlds = list(map(Table.from_state, states))
        assert sorted(map(hidden_cards, worlds)) == sorted(consistent_deals(table))
        assert not noise.any()
        expected = np.array([likelihood(world, habits) for world in worlds[:20]])
        np.testing.assert_allclose(weights[:20] / weights[0], expected / expected[0], rtol=1e-3)
        checked += np.ptp(expected) > 0
    assert checked > 4


def likelihood(world, habits):
    view, chance = world.view(), 1.0
    table = Table(view.rules, deal=world.deal, dealer=view.dealer, score=view.score)
    for action in world.history:
        now = table.record.current
        settled = now.phase == PLAY and engine.result_is_certain(now)
        if table.turn != view.seat and len(table.legal) > 1 and not settled:
            chance *= habits(table.views())[0, action_id(action)]
        table.step(action)
    return chance


def test_drawn_worlds_fit_the_view_and_are_uniform_if_the_moves_tell_nothing():
    for table in positions(120, seed=3):
        view, views = table.view(), table.views().records
        states, weights, _ = believe(views, [indifferent] * 4, 3000, 10**6, 0)
        world = Table.from_state(states[0])
        options = {"deal": world.deal, "dealer": view.dealer, "score": view.score}
        assert Table(view.rules, history=world.history, **options).view().key == view.key
        holders = [
            (s["hands"][..., None] >> np.arange(24)) & 1
            for s in (states, sample_states(views, 3000, 1))
        ]
        assert abs(np.tensordot(weights, holders[0], 1) - holders[1].mean(0)).max() < 0.07


def test_errors_are_as_large_as_the_spread_between_seeds():
    lookahead, ratios = Lookahead(make("champion")), []
    for table in positions(25, seed=4, rules=[Rules()]):
        action = [action_id(table.legal[0])]
        beliefs = (lookahead.believe(table.views().records, 60, seed) for seed in range(6))
        trials = [lookahead.try_actions(belief, action) for belief in beliefs]
        means, errors = np.array([trial.mean(trial.points) for trial in trials])[..., 0].T
        ratios.append((means.var(ddof=1), np.mean(errors**2)))
    spread, claimed = np.sum(ratios, 0)
    assert 0.6 < spread / claimed < 1.5


@pytest.mark.parametrize("agent", ["pimc", "master", "champion"])
def test_searchers_go_alone_on_a_sure_march(agent):
    assert make(agent)(Table(deal=SOUTH_MARCHES, dealer=3).view()) == "alone H"


def test_lookahead_values_sure_things_exactly():
    lookahead, views = Lookahead(make("champion")), Table(deal=SOUTH_MARCHES, dealer=3).views()
    trial = lookahead.try_actions(lookahead.believe(views.records, 50, 0), [action_id("alone H")])
    np.testing.assert_allclose(trial.mean(trial.points), [[4], [0]], atol=1e-9)


def test_beliefs_rule_out_a_card_that_would_have_taken_the_trick():
    """East was last to play and let South's king of clubs win, so hardly holds the ace."""
    record = view_record(
        seat=0, hand="JH JD 9S TS", dealer=3, upcard="9H", rules=Rules(),
        history=["call H", None, "KC", "9C", "TC", "JC"],
    )  # fmt: skip
    states, weights, _ = Lookahead(make("champion")).believe(record, 600, seed=0)
    holds_ace = states["hands"] >> CARD_NAMES.index("AC") & 1
    _, _, north, east = weights @ holds_ace
    assert 0 < east < 0.1 < north  # by chance, each 0.3; an odd play is never ruled out


def test_a_play_by_the_book_is_no_surprise():
    champion = make("champion")
    views = Views.of([table.view() for table in positions(300, seed=6)])
    book, chances = make("heuristic").act(views), unknown_policy_model(champion)(views)
    assert (book != champion.act(views)).sum() > 10
    assert chances[np.arange(len(views)), book].min() > 0.2
    assert chances.min() > 0


def test_a_hedge_has_opponents_go_by_the_book_in_every_fourth_world():
    champion, views = make("champion"), Table(seed=3).views()
    plain = Lookahead(champion)
    others = Lookahead(champion, make("heuristic")), Lookahead(champion, hedge=True)
    belief, actions = plain.believe(views.records, 200, 0), [action_id("pass")]
    own, book, hedged = (each.try_actions(belief, actions).points[0] for each in (plain, *others))
    fourth = np.arange(200) % 4 == 3
    assert (own != book)[fourth].any()
    assert (own != book)[~fourth].any()
    assert hedged.tolist() == np.where(fourth, book, own).tolist()


def test_a_known_policy_is_read_exactly():
    player = make("heuristic")
    table = play_out(Table(seed=2), player)
    table = Table(seed=2, history=table.history[:-9])
    states, weights, _ = Lookahead(make("champion"), player).believe(table.views().records, 300, 0)
    fitting = 0
    for world, weight in zip(map(Table.from_state, states), weights, strict=True):
        replay, fits = Table(deal=world.deal, dealer=world.view().dealer), True
        for action in world.history:
            fits &= replay.turn % 2 == table.turn % 2 or player(replay.view()) == action
            replay.step(action)
        fitting += weight * fits
    assert fitting > 0.97


def test_search_gives_each_view_its_own_values_and_the_best_is_played():
    master = make("master:60")
    views = Views.of([table.view() for table in positions(60, seed=5)])
    found, legal = master.search(views), views.observations()[1] == 1
    assert (np.isfinite(found.values) == legal).all()
    assert found.actions.tolist() == master.act(views).tolist() == found.values.argmax(1).tolist()
    assert 0 < np.count_nonzero(found.worlds) < len(views)
    assert (found.errors[~legal] == 0).all()
    row = found.worlds.argmax()
    assert found.errors[row].max() > 0
    np.testing.assert_array_equal(master.search(views[[row]]).values[0], found.values[row])


def test_master_repairs_a_weak_network():
    weak = make(FIXTURES / "run-2")
    assert evaluate(Master(weak, 100), weak, hands=1600, seed=0).points_per_hand_ci[0] > 0


def test_the_champion_beats_the_heuristic():
    assert evaluate("champion", "heuristic", hands=20_000, seed=0).points_per_hand_ci[0] > 0.03


def test_master_has_a_fingerprint_only_if_its_parts_do():
    champion = make("champion")
    unhashed_network = copy(champion)
    unhashed_network.fingerprint = None
    unhashed_opponents = copy(make("novice"))
    unhashed_opponents.fingerprint = None
    assert Master(unhashed_network).fingerprint is None
    assert Master(champion, opponents=unhashed_opponents).fingerprint is None
    hashes = {Master(champion, opponents=known).fingerprint for known in (None, make("novice"))}
    assert len(hashes - {None}) == 2
