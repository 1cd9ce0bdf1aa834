"""The parts of the learner, each against figures worked out by hand or by plain play."""

import numpy as np
import pytest
import torch

from euchre_agents import make
from euchre_agents.devices.tensors import Records, to_array, to_tensor
from euchre_agents.network.agent import Estimates
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.specs import weights_path
from euchre_env import ACTION_NAMES, Table, Views
from euchre_env.core.state import VIEW
from euchre_training import Outcome, TrainConfig
from euchre_training.defaults import completed
from euchre_training.learning.losses import points_loss, ranking_loss, value_loss
from euchre_training.learning.replay import ReplayBuffer, Samples
from euchre_training.learning.schedule import is_warm_start, learning_rate
from euchre_training.selfplay.rewards import load_reward, win
from euchre_training.selfplay.rollouts import CoPlayers, SelfPlay
from tests.helpers import SOUTH_MARCHES, play_out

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


def champion_self_play(hands, **settings):
    start = StoredNetwork(weights_path("champion-v1"))
    model, guest = start.model(), make("heuristic")
    company = CoPlayers(guest, [guest], np.ones(1))
    model.ranks = True  # so that ties are thinned out
    config = completed(TrainConfig(init="champion-v1", **settings), start, cores=1)
    return SelfPlay(config, model, company, load_reward(config.reward), taught=False).play(
        0, slice(0, hands)
    )


def test_a_return_is_what_playing_the_action_out_pays():
    plain = {"score_share": 0, "other_rules_share": 0, "guest_partner_share": 0}
    found = champion_self_play(12, reward="points", guest_opponents_share=0, **plain)
    champion, checked = make("champion-v1"), 0
    played = [play_out(Table(seed=0, game=game), champion) for game in range(12)]
    for samples in found.cards, found.bids:
        views = Views(to_array(Records(samples.views, VIEW)))
        for view, actions, returns in zip(views, samples.actions, samples.returns, strict=True):
            moves = len(view.history)
            tables = (
                Table(seed=0, game=n, history=t.history[:moves]) for n, t in enumerate(played)
            )
            table = next(table for table in tables if table.view() == view)
            for action, paid in zip(actions[actions >= 0].tolist(), returns.tolist(), strict=False):
                after = Table.from_state(table.states)
                after.step(ACTION_NAMES[action])
                points = play_out(after, champion).points
                assert paid == points[view.seat % 2] - points[1 - view.seat % 2]
                checked += 1
    assert checked > 30


def test_the_ties_that_are_kept_stand_for_all():
    cards = champion_self_play(1500).cards
    tied = ((cards.returns == cards.returns[:, :1]) | (cards.actions < 0)).all(1)
    assert set(cards.weights[~tied].tolist()) == {1}
    assert 2 < cards.weights[tied].sum() / (~tied).sum() < 8
    assert tied.sum() < (~tied).sum()


def test_points_that_do_not_help_to_win_are_not_rewarded():
    def reward(bid, score):
        table = Table(deal=SOUTH_MARCHES, dealer=3, score=score, history=[bid])
        states = to_tensor(play_out(table, lambda view: view.legal[0]).states).repeat(2, 1)
        ours, theirs = win(Outcome.of(states, torch.tensor([0, 1]))).tolist()
        assert ours == pytest.approx(-theirs, abs=1e-3)
        return ours

    assert reward("alone H", [8, 8]) == reward("call H", [8, 8]) > 0
    assert reward("alone H", [0, 0]) > reward("call H", [0, 0]) + 1


def test_the_defaults_suit_the_length_of_the_run():
    minute, night = (completed(TrainConfig(minutes=minutes), None, 2) for minutes in (1, 600))
    assert minute.width < night.width
    assert is_warm_start(minute, hands=200_000, seconds=15)
    assert not is_warm_start(night, hands=5_000_000, seconds=900)
    start, height, late = (learning_rate(night, 0.1, steps, steps) for steps in (1, 1000, 10**6))
    assert start < late < height / 5
    assert learning_rate(night, 0.1, 1000, since_start=1) == start  # as after a resume
    assert learning_rate(night, 1.0, 1000, 1000) == 0
