"""The solver, the sampler, beliefs, rollouts and `master`."""

from collections import Counter
from copy import copy
from dataclasses import replace
from itertools import combinations, islice, product

import numba
import numpy as np
import pytest
from scipy.stats import chisquare

from euchre_agents import Playout, likely_tables, make, sample_tables, solve, solve_tricks
from euchre_agents.search.beliefs import infer_belief
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.master import THOROUGH_WORLDS, Master
from euchre_agents.search.opponent_model import (
    CLUB_INDEX,
    HEURISTIC_INDEX,
    KINDS,
    OpponentModel,
    SeatModel,
)
from euchre_agents.search.position import Position
from euchre_agents.search.subsampling import priority_sample
from euchre_env import CARD_NAMES, EuchreError, Rules, Table, Views, action_id
from euchre_env._support.bits import lowest, without_lowest
from euchre_env.core import engine
from euchre_env.core.state import OVER, PLAY
from euchre_env.core.view_reconstruction import view_record
from euchre_env.sampling import sample_states
from euchre_evaluation import evaluate
from tests.helpers import FIXTURES, SOUTH_MARCHES, play_out, positions


@numba.njit
def minimax(line, depth, team, by_tricks, low, high):
    """Plain alpha-beta on the engine, for points or for tricks."""
    view = line[depth].current
    if view.phase == OVER:
        return np.int64(view.tricks_won[team] if by_tricks else engine.net_points(view, team))
    maximizing = view.turn % 2 == team
    actions = view.legal
    while actions and low < high:
        line[depth + 1] = line[depth]
        engine.step(line[depth + 1], lowest(actions))
        value = minimax(line, depth + 1, team, by_tricks, low, high)
        if maximizing:
            low = max(low, value)
        else:
            high = min(high, value)
        actions = without_lowest(actions)
    return low if maximizing else high


def plain_value(table, team, by_tricks=False):
    return minimax(table.states.repeat(32), 0, team, by_tricks, np.int64(-99), np.int64(99))


def test_tricks_agree_with_plain_minimax():
    playing = [table for table in positions(600) if table.view().phase == "play"]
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


def placements(cards, sizes):
    """Every way to take groups of these sizes from the set of `cards`."""
    if not sizes:
        yield []
        return
    for chosen in combinations(sorted(cards), sizes[0]):
        for rest in placements(cards - set(chosen), sizes[1:]):
            yield [chosen, *rest]


def consistent_deals(table):
    """Try every way to place the unseen cards, and keep those that the engine can replay."""
    view = table.view()
    played = [[], [], [], []]
    for seat, phase, card in view.history:
        if phase == "play":
            played[seat].append(card)
    unseen = set(CARD_NAMES).difference(view.hand, [view.discard], *played)
    hidden_discard = view.discard is None and any(p == "discard" for _, p, _ in view.history)
    sizes = [5 - len(cards) for cards in played]
    sizes[view.seat] = 0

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


def late_positions(cards_played):
    """Tables at which nobody sits out, and the number of cards played is in `cards_played`."""
    for table in positions(3000):
        count = table.record.current.played.item().bit_count()
        if len(table.history) > 15 and not table.view().sitting_out and count in cards_played:
            yield table


def test_the_sampler_is_uniform_over_the_consistent_deals():
    kinds = set()
    for table in islice(late_positions(range(14, 17)), 14):
        possible = set(consistent_deals(table))
        drawn = Counter(map(hidden_cards, sample_tables(table.view(), 14 * len(possible))))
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


def test_priority_sampling_is_unbiased():
    random = np.random.default_rng(0)
    weights = np.geomspace(0.03, 10, 30)
    repeats = 4000
    estimates = np.zeros((repeats, len(weights)))
    for estimate in estimates:
        rows, importance = priority_sample(weights, 8, random)
        assert len(set(rows.tolist())) == 8
        estimate[rows] = weights[rows] * importance

    # Each row's weight is estimated without bias, and so is their total.
    for estimated, truth in ((estimates, weights), (estimates.sum(1), weights.sum())):
        standard_error = estimated.std(0) / np.sqrt(repeats)
        assert (abs(estimated.mean(0) - truth) <= 4 * standard_error + 1e-9).all()


# Under this model no move says anything about the cards.
INDIFFERENT = SeatModel(np.zeros(1, int), np.ones(1), lambda _, rows, __: np.ones((len(rows), 1)))


def test_with_few_deals_left_the_belief_is_every_world_with_its_exact_weight():
    model = OpponentModel(make("champion"))
    informative_positions = 0
    for table in islice(late_positions(range(16, 20)), 8):
        models = model.by_seat(table.turn)
        belief = infer_belief(Position(table.views().records), models, 80_000, 10**6, 0)
        assert not belief.variance_weights.any()
        keys = zip(
            map(tuple, belief.states["hands"].tolist()),
            belief.states["discard"].tolist(),
            strict=True,
        )
        rows_by_deal = {}
        for row, key in enumerate(keys):
            rows_by_deal.setdefault(key, []).append(row)
        assert sorted(rows_by_deal) == sorted(consistent_deals(table))

        found = []
        expected = []
        for rows in islice(rows_by_deal.values(), 8):
            exact = weights_by_agents(Table.from_state(belief.states[rows[0]]), models)
            believed = Counter()
            for row in rows:
                believed[tuple(belief.agents[row].tolist())] += belief.weights[row]
            assert believed.keys() == exact.keys()
            found += [believed[agents] for agents in exact]
            expected += exact.values()
        ratios = np.array(found) / expected
        np.testing.assert_allclose(ratios, ratios[0], rtol=1e-3)
        informative_positions += np.ptp(expected[:: len(exact)]) > 0
    assert informative_positions > 4


def weights_by_agents(world, models):
    """The weight of a deal with each seating of agents, by replaying it for every kind."""
    view = world.view()
    table = Table(view.rules, deal=world.deal, dealer=view.dealer, score=view.score)
    likelihoods = np.ones((4, len(KINDS)))  # by distance from the viewer, and by kind
    for action in world.history:
        now = table.record.current
        decided = now.phase == PLAY and engine.result_is_certain(now)
        if len(table.legal) > 1 and not decided:
            move = (table.views(), np.zeros(1, int), np.array([action_id(action)]))
            likelihoods[(table.turn - view.seat) % 4] *= models[table.turn].likelihoods(*move)[0]
        table.step(action)

    _, left, partners, right = likelihoods
    weights = Counter()
    for (i, opponent), (j, partner) in product(enumerate(KINDS), repeat=2):
        agents = np.roll([0, opponent.agent, partner.agent, opponent.agent], view.seat)
        prior = opponent.as_opponent * partner.as_partner
        weights[tuple(agents.tolist())] += prior * left[i] * right[i] * partners[j]
    return weights


def holders(states):
    """`[worlds, seats, cards]`: 1 where the seat holds the card."""
    return (states["hands"][..., None] >> np.arange(24)) & 1


def test_drawn_worlds_fit_the_view_and_are_uniform_if_the_moves_tell_nothing():
    for table in positions(50, seed=3):
        view = table.view()
        views = table.views().records
        states, _, weights, _ = infer_belief(Position(views), [INDIFFERENT] * 4, 3000, 10**6, 0)
        world = Table.from_state(states[0])
        options = {"deal": world.deal, "dealer": view.dealer, "score": view.score}
        assert Table(view.rules, history=world.history, **options).view().key == view.key
        believed = np.tensordot(weights, holders(states), 1)
        uniform = holders(sample_states(views, 3000, 1)).mean(0)
        assert abs(believed - uniform).max() < 0.07


def test_errors_are_as_large_as_the_spread_between_seeds():
    lookahead = Lookahead(make("champion"))
    observed_variance = 0
    claimed_variance = 0
    for table in positions(25, seed=4, rules=[Rules()]):
        estimates = []
        for seed in range(6):
            belief = lookahead.infer_belief(Position(table.views().records), 60, seed)
            results = lookahead.evaluate(belief, [action_id(table.legal[0])])
            estimates.append(results.estimate(results.points))
        means, errors = np.array(estimates)[..., 0].T
        observed_variance += means.var(ddof=1)
        claimed_variance += np.mean(errors**2)
    assert 0.6 < observed_variance / claimed_variance < 1.5


@pytest.mark.parametrize("agent", ["pimc", "master", "champion"])
def test_searchers_go_alone_on_a_sure_march(agent):
    assert make(agent)(Table(deal=SOUTH_MARCHES, dealer=3).view()) == "alone H"


def test_lookahead_values_sure_things_exactly():
    lookahead = Lookahead(make("champion"))
    belief = lookahead.infer_belief(
        Position(Table(deal=SOUTH_MARCHES, dealer=3).views().records), 50, 0
    )
    results = lookahead.evaluate(belief, [action_id("alone H")])
    np.testing.assert_allclose(results.estimate(results.points), [[4], [0]], atol=1e-9)


def test_beliefs_rule_out_a_card_that_would_have_taken_the_trick():
    """East was last to play and let South's king of clubs win, so hardly holds the ace."""
    record = view_record(
        seat=0,
        hand="JH JD 9S TS",
        dealer=3,
        upcard="9H",
        rules=Rules(),
        history=["call H", None, "KC", "9C", "TC", "JC"],
    )
    states, _, weights, _ = Lookahead(make("champion")).infer_belief(Position(record), 600, seed=0)
    _, _, north, east = weights @ holders(states)[..., CARD_NAMES.index("AC")]
    assert 0 < east < 0.1 < north  # Each would be 0.3 by chance. An odd play is never ruled out.


@pytest.mark.parametrize(
    ("opponents", "agent"), [("heuristic", HEURISTIC_INDEX), ("club", CLUB_INDEX)]
)
def test_the_moves_show_what_kind_the_opponents_are(opponents, agent):
    lookahead = Lookahead(make("champion"))
    players = [make("champion"), make(opponents)]
    chances = []
    for game in range(40):
        table = play_out(Table(game=game), lambda view: players[view.seat % 2](view))
        history = table.history[:-4]
        views = Table(game=game, history=history).views(0).records
        belief = lookahead.infer_belief(Position(views), 100, 0)
        assert (belief.agents[:, 1] == belief.agents[:, 3]).all()
        chances.append(belief.weights @ (belief.agents[:, 1] == agent))
    assert np.mean(chances) > 1.25 * KINDS[agent].as_opponent


@pytest.mark.parametrize("opponents", [None, "novice"])
def test_each_world_is_played_out_by_its_own_players(opponents):
    lookahead = Lookahead(make("champion"), opponents and make(opponents))
    belief = lookahead.infer_belief(Position(Table(seed=3, dealer=3).views().records), 60, 0)
    rolled_out = lookahead.evaluate(belief, [action_id("pass")]).points[0]

    agents = [make(name) for name in ("champion", "heuristic", "club", "novice")]
    played = []
    for state, seats in zip(belief.states, belief.agents, strict=True):
        world = Table.from_state(state)
        world.step("pass")
        ours, theirs = Playout([agents[index] for index in seats])(world).points
        played.append(ours - theirs)
    assert rolled_out.tolist() == played
    assert set(belief.agents[:, 1]) == ({3} if opponents else {0, 1, 2})


def test_a_known_policy_is_read_exactly():
    player = make("heuristic")
    table = play_out(Table(seed=2), player)
    table = Table(seed=2, history=table.history[:-9])
    belief = Lookahead(make("champion"), player).infer_belief(
        Position(table.views().records), 300, 0
    )

    def explains_the_opponents_moves(world):
        replay = Table(deal=world.deal, dealer=world.view().dealer)
        for action in world.history:
            if replay.turn % 2 != table.turn % 2 and player(replay.view()) != action:
                return False
            replay.step(action)
        return True

    fits = [explains_the_opponents_moves(Table.from_state(state)) for state in belief.states]
    assert belief.weights @ fits > 0.97


def test_a_views_values_depend_on_neither_the_batch_nor_the_threads():
    master = make("master:60")
    views = Views.of([table.view() for table in positions(60, seed=5)])
    found = master.search(views, threads=2)
    legal = views.observations()[1] == 1
    assert (np.isfinite(found.values) == legal).all()
    assert (found.errors[~legal] == 0).all()

    searched = np.flatnonzero(found.worlds)
    assert 0 < len(searched) < len(views)
    assert found.errors[found.worlds.argmax()].max() > 0
    for row in searched:
        alone = master.search(views[[row]], threads=1)
        np.testing.assert_array_equal(alone.values[0], found.values[row])


def test_master_repairs_a_weak_network():
    weak = make(FIXTURES / "run-2")
    result = evaluate(Master(weak, 100), weak, hands=300, luck_adjusted=True, seed=0)
    assert result.points_per_hand_ci[0] > 0


def test_master_leaves_the_networks_choice_only_for_a_clear_gain():
    views = Views.of([table.view() for table in positions(250, seed=7, rules=[Rules()])])
    found = make("master:100").search(views)
    own_choices = make("champion").act(views)
    rows = np.arange(len(views))
    gains = found.values[rows, found.actions] - found.values[rows, own_choices]
    departs = found.actions != own_choices
    assert departs.any()
    assert (gains > 0.025 + found.errors[rows, found.actions] / 2)[departs].all()
    assert (found.values.argmax(1) != found.actions).any()  # These gains were not clear.


def test_only_a_thorough_master_searches_the_bids():
    views = Views.of([Table(game=game).view() for game in range(12)])
    assert not make("master").search(views).worlds.any()
    assert make(f"master:{THOROUGH_WORLDS}").search(views).worlds.any()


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


def test_a_spec_given_to_master_is_refused_with_the_remedy():
    with pytest.raises(EuchreError, match=r"make\('champion'\)"):
        Master("champion")
    with pytest.raises(EuchreError, match=r"make\('club'\)"):
        Master(make("champion"), opponents="club")
