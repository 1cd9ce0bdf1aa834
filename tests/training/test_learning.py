"""The parts of the learner, each against figures worked out by hand or by plain play."""

from collections import Counter

import numpy as np
import pytest
import torch

from euchre_agents import PolicyAgent, make
from euchre_agents.devices.tensors import Records, to_array, to_tensor
from euchre_agents.network.agent import Estimates
from euchre_env import ACTION_NAMES, Table, Views
from euchre_env.core.actions import PASS
from euchre_env.core.state import VIEW
from euchre_training import Outcome, Progress, TrainConfig
from euchre_training.algorithms.rollouts import (
    Rollouts,
    Samples,
    points_loss,
    ranking_loss,
    value_loss,
)
from euchre_training.defaults import fill_auto_settings
from euchre_training.learning.replay import ReplayBuffer
from euchre_training.learning.schedule import learning_rate_factor
from euchre_training.runs.budget import is_warm_start
from euchre_training.selfplay.rewards import win
from tests.helpers import SOUTH_MARCHES, play_out
from tests.training.runs import PLAIN_HANDS, set_up

RETURNS = torch.tensor([[2.0, -1.0, 9.0], [1.0, 1.0, 1.0]])
BATCH = Samples(None, torch.tensor([[3, 4, -1], [5, 6, 7]]), RETURNS, torch.tensor([1.0, 3.0]))


def estimates(*rows, values=(0.0, 0.0)):
    return Estimates(torch.tensor(rows), torch.tensor(rows), torch.tensor(values))


def test_the_ranking_loss_counts_only_pairs_that_were_tried_and_differ():
    def loss(gap):
        return ranking_loss(estimates([gap, 0.0, 50.0], [7.0, -7.0, 0.0]), BATCH).item()

    assert loss(0.0) == pytest.approx(3 / 2 * (0.5 + 0.2 * np.log(2)) / 2)
    assert loss(20.0) == pytest.approx(0, abs=1e-6)
    assert loss(-20.0) == pytest.approx(3 / 2 * (1 + 0.2 * 20) / 2)


def test_the_points_loss_sees_only_differences_and_counts_weights():
    assert points_loss(estimates([13.0, 10.0, 0.0], [4.0, 4.0, 4.0]), BATCH) == 0
    assert points_loss(estimates([1.0, 0.0, 0.0], [3.0, 0.0, 0.0]), BATCH) == (2 + 3 * 6) / 4
    assert value_loss(estimates([0.0], values=(0.0, 2.0)), BATCH) == (4 + 3 * 1) / 4


def test_the_replay_buffer_holds_the_latest_samples_whole():
    def held(buffer):
        drawn = buffer.sample(300, torch.Generator())
        assert all(torch.equal(column, drawn.views) for column in drawn)
        return set(drawn.views.tolist())

    buffer = ReplayBuffer(5)
    for added, expected in (
        (range(3), range(3)),
        (range(3, 7), range(2, 7)),
        (range(9), range(4, 9)),
    ):
        buffer.add(Samples(*[torch.tensor(added)] * 4))
        assert held(buffer) == set(expected)


def champion_self_play(hands, teacher=None, **settings):
    """Return the experience of champion-v1, or of a `teacher` that plays in its place."""
    algorithm, self_play = set_up(hands, teacher, init="champion-v1", **settings)
    algorithm._ranking = True  # Only then are ties subsampled.
    return algorithm.collect(self_play)


def views_of(samples):
    return Views(to_array(Records(samples.views, VIEW)))


def tried_actions(slots):
    return [ACTION_NAMES[action] for action in slots.tolist() if action >= 0]


def test_a_return_is_what_playing_the_action_out_pays():
    experience = champion_self_play(12, reward="points", **PLAIN_HANDS)
    champion = make("champion-v1")
    histories = [play_out(Table(seed=0, game=game), champion).history for game in range(12)]

    def table_with(view):
        for game, history in enumerate(histories):
            table = Table(seed=0, game=game, history=history[: len(view.history)])
            if table.view() == view:
                return table
        pytest.fail("the view is from no hand that the champion played")

    checked = 0
    for samples in experience.cards, experience.bids:
        for row, view in enumerate(views_of(samples)):
            table = table_with(view)
            team = view.seat % 2
            for slot, action in enumerate(tried_actions(samples.actions[row])):
                rollout = Table.from_state(table.states)
                rollout.step(action)
                points = play_out(rollout, champion).points
                assert samples.returns[row, slot] == points[team] - points[1 - team]
                checked += 1
    assert checked > 30


def test_every_bid_gets_tried_though_the_policy_always_passes():
    """This keeps calling and going alone from dying out."""
    always_pass = PolicyAgent(lambda _, masks: np.where(masks[:, PASS], PASS, masks.argmax(1)))
    bids = champion_self_play(150, make(always_pass), bid_share=1, **PLAIN_HANDS).bids
    assert len(bids.views) == 150 * 8  # Four seats pass in each of two rounds.

    legal_in_round_two = Counter()
    tried_in_round_two = Counter()
    for view, slots in zip(views_of(bids), bids.actions, strict=True):
        taken, *alternatives = tried_actions(slots)
        calls = set(view.legal) - {"pass"}
        assert taken == "pass"
        if len(view.history) < 4:
            assert set(alternatives) == calls
        else:
            assert len(calls.intersection(alternatives)) == 3
            legal_in_round_two.update(calls)
            tried_in_round_two.update(alternatives)

    # Three of the six calls fit, so each of the eight is tried about half of the time it is legal.
    assert len(legal_in_round_two) == 8
    for call, count in legal_in_round_two.items():
        assert 0.3 < tried_in_round_two[call] / count < 0.7, call


def test_the_importance_weights_make_up_for_the_ties_that_are_dropped():
    def count_decisions(tie_share):
        cards = champion_self_play(800, tie_share=tie_share).cards
        same_return = cards.returns == cards.returns[:, :1]
        is_tie = (same_return | (cards.actions < 0)).all(1)
        weights = cards.importance_weights
        return is_tie.sum().item(), weights[is_tie].sum().item(), weights[~is_tie].sum().item()

    all_ties, _, all_others = count_decisions(tie_share=1)
    kept_ties, weighted_ties, weighted_others = count_decisions(tie_share=0.1)
    assert kept_ties < all_ties / 5
    assert weighted_ties == pytest.approx(all_ties, rel=0.15)
    assert weighted_others == all_others


@pytest.mark.parametrize(
    ("averaging", "contributions"),
    [
        (0, [0, 0, 0, 1]),
        # The decay is 1/11 at the first step and 2/12 at the second, and then reaches its limit.
        (0.2, [1 / 330, 1 / 33, 1 / 6, 4 / 5]),
    ],
)
def test_the_ema_weighs_the_initial_weights_and_those_after_each_step(averaging, contributions):
    def flat_weights(model):
        return torch.nn.utils.parameters_to_vector(model.parameters()).detach()

    algorithm, _ = set_up(1, width=8, learning_rate=1, averaging=averaging)
    learner = algorithm.learner
    history = [flat_weights(learner.network)]
    for _ in range(3):
        learner.step(sum(weight.sum() for weight in learner.network.parameters()))
        history.append(flat_weights(learner.network))
    assert (history[3] - history[2]).abs().max() > 0.01
    expected = torch.tensor(contributions, dtype=torch.float32) @ torch.stack(history)
    torch.testing.assert_close(flat_weights(learner.ema_network), expected)


def test_points_that_do_not_help_to_win_are_not_rewarded():
    def reward(bid, score):
        table = Table(deal=SOUTH_MARCHES, dealer=3, score=score, history=[bid])
        states = to_tensor(play_out(table, lambda view: view.legal[0]).states).repeat(2, 1)
        ours, theirs = win(Outcome.of(states, torch.tensor([0, 1]))).tolist()
        assert ours == pytest.approx(-theirs, abs=1e-3)
        return ours

    assert reward("alone H", [8, 8]) == reward("call H", [8, 8]) > 0
    assert reward("alone H", [0, 0]) > reward("call H", [0, 0]) + 1


@pytest.mark.parametrize(
    ("settings", "cores", "ranks", "width"),
    [
        ({"minutes": 30}, 1, 1, 192),
        ({"minutes": 30, "init": "none"}, 1, 1, 128),
        ({"minutes": 3}, 16, 1, 128),
        ({"minutes": 3}, 4, 4, 192),
        ({"minutes": 20, "clock": "cpu"}, 4, 4, 128),
    ],
)
def test_the_network_suits_the_hands_that_the_minutes_will_give(settings, cores, ranks, width):
    assert fill_auto_settings(TrainConfig(**settings), Rollouts, None, cores, ranks).width == width


def test_the_defaults_suit_the_length_of_the_run():
    minute, night = (
        fill_auto_settings(TrainConfig(minutes=minutes), Rollouts, None, 2) for minutes in (1, 600)
    )
    assert minute.width < night.width
    assert is_warm_start(minute, Progress(seconds=15), hands=200_000)
    assert not is_warm_start(night, Progress(seconds=900), hands=5_000_000)
    start, peak, late = (
        learning_rate_factor(night, 0.1, steps, steps) for steps in (1, 1000, 10**6)
    )
    assert start < late < peak / 5
    assert learning_rate_factor(night, 0.1, 1000, since_start=1) == start  # A resume warms up.
    assert learning_rate_factor(night, 1.0, 1000, 1000) == 0
