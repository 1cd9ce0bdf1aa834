"""Collected trajectories, against hands that are replayed move by move."""

import numpy as np
import pytest
import torch

from euchre_agents import make
from euchre_agents.candidates import candidates_of
from euchre_env import ACTION_NAMES, EuchreError, Table
from euchre_training import Trajectories
from euchre_training.algorithms.ppo import generalized_advantages, subsample
from tests.helpers import ROOT, play_out
from tests.training.runs import PLAIN_HANDS, set_up

CHAMPION = {"algorithm": "ppo", "init": "champion", "reward": "points"} | PLAIN_HANDS


def collect(hands, *behaviour, **settings):
    _, self_play = set_up(hands, **CHAMPION | settings)
    return self_play.trajectories(*behaviour)


def points_are_fixed(view):
    made = view.tricks_won[view.maker % 2]
    lost = view.tricks_won[1 - view.maker % 2]
    return lost >= 3 or (made >= 3 and lost >= 1)


def test_greedy_trajectories_are_each_teams_decisions_in_order_with_its_points():
    trajectories = collect(40, 0)
    rows = iter(range(len(trajectories.views)))
    views = trajectories.as_views()
    champion = make("champion")
    last_rows = {}
    for game in range(40):
        finished = play_out(Table(seed=0, game=game), champion)
        for team in (0, 1):
            table = Table(seed=0, game=game)
            for move in finished.history:
                has_choice = candidates_of(table.views().records).sum() > 1
                # Whether a view gets a row must not depend on the cards that it cannot see.
                is_open = not (table.view().phase == "play" and points_are_fixed(table.view()))
                if table.turn % 2 == team and has_choice and is_open:
                    row = next(rows)
                    done = bool(trajectories.dones[row])
                    last_rows[game, team] = row
                    points = finished.points[team] - finished.points[1 - team]
                    assert views[row] == table.view()
                    assert ACTION_NAMES[trajectories.actions[row]] == move
                    assert trajectories.returns[row] == points
                    assert trajectories.rewards[row] == (points if done else 0)
                    assert trajectories.log_probabilities[row] == 0
                table.step(move)
    assert next(rows, None) is None
    assert trajectories.dones.nonzero()[:, 0].tolist() == list(last_rows.values())


def test_hidden_cards_are_the_other_hands_in_the_order_of_the_inputs():
    trajectories = collect(1, 0)
    view = trajectories.as_views()[0]
    table = Table(seed=0, history=[action for _, _, action in view.history])
    # In the bidding, the order starts with the upcard's suit as trumps, from the top.
    suit = view.upcard[1]
    left_bower = "J" + {"C": "S", "S": "C", "D": "H", "H": "D"}[suit]
    trumps = [f"J{suit}", left_bower, *(rank + suit for rank in "AKQT9")]
    for other, cards in enumerate(trajectories.hidden_cards[0]):
        hand = table.deal.hands[(view.seat + 1 + other) % 4]
        assert cards.sum() == 5
        assert cards[:7].tolist() == [card in hand for card in trumps]


@pytest.mark.parametrize(("temperature", "epsilon"), [(0.5, 0), (0, 0.3), (2, 0.1)])
def test_actions_are_sampled_with_the_logged_probabilities(temperature, epsilon):
    algorithm, self_play = set_up(1500, **CHAMPION)
    batch = self_play.trajectories(temperature, epsilon)
    scores = torch.from_numpy(
        self_play.policy.estimate(batch.as_views().records, batch.choices.numpy()).scores
    )
    is_choice = batch.choices >= 0
    policy = (scores.masked_fill(~is_choice, -torch.inf) / max(temperature, 1e-9)).softmax(1)
    policy = (1 - epsilon) * policy + epsilon * is_choice / is_choice.sum(1, keepdim=True)
    expected = policy.gather(1, batch.chosen[:, None])[:, 0]
    torch.testing.assert_close(batch.log_probabilities.exp(), expected, atol=1e-4, rtol=0)

    counts = torch.bincount(batch.chosen, minlength=7)
    deviations = (counts - policy.sum(0)).abs()
    assert (deviations <= 4 * (policy * (1 - policy)).sum(0).sqrt()).all()

    # The learner's own forward pass, in its lower precision, gives the same scores.
    learned = algorithm.learner.estimate(batch.views, batch.choices).scores
    assert torch.equal(learned.isneginf(), ~is_choice)
    assert (learned - scores)[is_choice].abs().mean() < 0.03 * scores[is_choice].abs().mean()


def test_co_players_decisions_are_left_out():
    views = collect(50, 1, guest_opponents_share=1).as_views()
    assert {view.seat for view in views} == {0, 2}


def test_a_pruned_action_of_a_teacher_counts_for_the_candidate_that_replaces_it():
    heuristic = make("heuristic")
    batch = collect(300, 0, score_share=1)
    labels = batch.probabilities_of(heuristic)
    assert (labels.max(1).values == 1).all()
    views = batch.as_views()
    wanted = heuristic.act(views)
    labelled = batch.choices.gather(1, labels.argmax(1, keepdim=True))[:, 0].numpy()
    is_candidate = candidates_of(views.records)[np.arange(len(views)), wanted]
    assert (labelled == wanted)[is_candidate].all()
    assert (~is_candidate).sum() > 20
    for row in np.flatnonzero(~is_candidate):
        view = views[int(row)]
        names = ACTION_NAMES[wanted[row]], ACTION_NAMES[labelled[row]]
        if not any(name[0] == "J" for name in names):  # A left bower changes its suit.
            assert names[0][-1] == names[1][-1], view
            assert (
                labelled[row] < wanted[row]
            )  # It is a lower card, or the call without going alone.


def test_a_given_player_plays_the_networks_seats():
    batch = collect(30, 1, 0, make("novice"), candidates=False)
    views = batch.as_views()
    assert (make("novice").probabilities(views)[np.arange(len(views)), batch.actions] > 0).all()


def test_a_users_network_collects_too():
    network = f"{ROOT}/examples/transformer.py:MoveTransformer"
    algorithm, self_play = set_up(20, algorithm="ppo", network=network, inputs="observation")
    batch = self_play.trajectories(1)
    policy = algorithm.learner.estimate(batch.views, batch.choices).scores.log_softmax(1)
    learned = policy.gather(1, batch.chosen[:, None])[:, 0]
    torch.testing.assert_close(learned, batch.log_probabilities, atol=0.03, rtol=0)


def test_a_users_reward_is_the_return(tmp_path):
    (tmp_path / "tricks.py").write_text("def won(outcome): return outcome.tricks[:, 0]")
    batch = collect(30, 0, reward=f"{tmp_path}/tricks.py:won")
    # No hand ends early, so the two teams' trajectories of each hand share five tricks.
    assert batch.rewards[batch.dones].reshape(30, 2).sum(1).tolist() == [5] * 30


def test_a_bad_behaviour_is_refused():
    with pytest.raises(EuchreError, match="epsilon from 0 to 1"):
        collect(1, 1, 2)


def test_subsampling_keeps_the_large_gradients_and_stays_unbiased():
    generator = torch.Generator().manual_seed(0)
    advantages = torch.randn(400_000, generator=generator)
    probabilities = torch.rand(len(advantages), generator=generator) ** 0.2
    fields = dict.fromkeys(Trajectories._fields) | {"log_probabilities": probabilities.log()}
    rows, weights = subsample(Trajectories(**fields), advantages, 0.3, generator)
    assert 0.2 < len(rows) / len(advantages) < 0.3
    for figure in (advantages.abs(), 1 - probabilities):
        assert figure[rows].mean() > 1.3 * figure.mean()
        torch.testing.assert_close(
            (weights * figure[rows]).mean(), figure.mean(), rtol=0.02, atol=0
        )


def test_gae_by_hand():
    fields = dict.fromkeys(Trajectories._fields)
    fields["rewards"] = torch.tensor([0.0, 0.0, 2.0, 0.0, -1.0])
    fields["dones"] = torch.tensor([False, False, True, False, True])
    values = torch.tensor([0.5, 1.0, 0.0, 3.0, 1.0])
    advantages = generalized_advantages(Trajectories(**fields), values, gae_lambda=0.5)
    assert advantages.tolist() == [0.5 - 0.5 + 0.5, -1 + 1, 2, -2 - 1, -2]
