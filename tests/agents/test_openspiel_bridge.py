"""Our game inside OpenSpiel, and players that cross between the two."""

import copy
import pickle
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.policy import UniformRandomPolicy

from euchre_agents import AgentError, make, sample_tables
from euchre_agents.openspiel import AgentPolicy, OpenSpielAgent
from euchre_env import EuchreError, Rules, Table
from euchre_env.openspiel import GAME_NAME, endgame
from euchre_evaluation import evaluate
from tests.helpers import ALL_RULES, SOUTH_MARCHES, play_out, positions


def game_for(table):
    view = table.view()
    score = {"score_0": view.score[0], "score_1": view.score[1]}
    return pyspiel.load_game(GAME_NAME, view.rules.to_dict() | score | {"dealer": view.dealer})


@pytest.mark.parametrize("rules", [ALL_RULES[0], ALL_RULES[-1]])
def test_it_passes_openspiels_own_test(rules):
    game = pyspiel.load_game(GAME_NAME, rules.to_dict())
    pyspiel.random_sim_test(game, num_sims=4, serialize=True, verbose=False)


def test_openspiel_can_write_a_playthrough():
    assert "IsTerminal() = True" in playthrough(GAME_NAME, None, seed=0)


def test_an_endgame_passes_it_too():
    table = Table(seed=1, score=(3, 8))
    table.step(table.legal[1])
    game = endgame(sample_tables(table.view(1), 3))
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    state = pyspiel.load_game(str(game)).new_initial_state()
    assert [chance for _, chance in state.chance_outcomes()] == [1 / 3] * 3
    assert state.child(2).table.view(1).key == table.view(1).key


def test_a_state_is_the_tables_position_and_pays_its_points():
    for table in positions(40):
        state = game_for(table).state_of(table)
        assert state.current_player() == table.turn
        assert list(map(state.action_to_string, state.legal_actions())) == table.legal
        for seat in range(4):
            expected = table.views(seat).observations()[0][0].tolist()
            assert state.information_state_tensor(seat) == expected
        ours, theirs = play_out(table, make("club")).points
        for move in table.history[len(state.table.history) :]:
            state.apply_action(state.string_to_action(move))
        assert state.returns() == [ours - theirs, theirs - ours] * 2


def test_every_card_that_is_left_may_be_dealt():
    state = pyspiel.load_game(GAME_NAME).new_initial_state()
    for card in (20, 3, 7):
        state.apply_action(card)
    assert state.chance_outcomes() == [(c, 1 / 21) for c in range(24) if c not in (3, 7, 20)]
    assert state.information_state_string(1) == "West holds "


def test_resampling_keeps_what_the_player_knows_and_nothing_else():
    sampler = random.Random(0).random
    changed = 0
    for number, table in enumerate(positions(60, seed=1)):
        state = game_for(table).state_of(table)
        player = number % 4
        other = state.resample_from_infostate(player, sampler)
        assert other.information_state_string(player) == state.information_state_string(player)
        assert other.information_state_tensor(player) == state.information_state_tensor(player)
        neighbour = (player + 1) % 4
        changed += other.information_state_string(neighbour) != state.information_state_string(
            neighbour
        )
    assert changed > 45


def test_an_endgame_is_resampled_among_its_own_deals_and_the_hidden_discards():
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=["call H"])
    game = endgame([table, *sample_tables(table.view(0), 1), *sample_tables(table.view(1), 1)])
    state = game.new_initial_state().child(0)
    state.apply_action(state.legal_actions()[0])
    sampler = random.Random(0).random
    drawn = Counter(tuple(state.resample_from_infostate(0, sampler).history()) for _ in range(80))
    assert {deal for deal, _ in drawn} == {0, 1}
    assert len(drawn) == 12


def test_bad_parameters_are_refused():
    with pytest.raises(EuchreError, match="dealer must be"):
        pyspiel.load_game(GAME_NAME, {"dealer": 4})
    with pytest.raises(EuchreError, match="four hands"):
        pyspiel.load_game(GAME_NAME, {"deals": "JH"})
    with pytest.raises(EuchreError, match="deal 2 is at another position"):
        endgame([Table(seed=1), Table(seed=1, history=["pass"])])


def test_an_agent_that_goes_there_and_back_plays_as_before():
    game = pyspiel.load_game(GAME_NAME, {"dealer": 1})
    there_and_back = OpenSpielAgent(game, AgentPolicy(game, "champion"))
    result = evaluate(there_and_back, "champion", hands=60, seed=0)
    assert (result.points_per_hand, result.variance_saved) == (0, 1)


def test_a_game_can_be_copied_and_pickled():
    game = pyspiel.load_game(GAME_NAME, {"dealer": 1})
    for other in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert other.setup == game.setup
        assert other.new_initial_state().is_chance_node()


def test_an_agent_that_samples_by_its_seed_varies_between_deals():
    game = pyspiel.load_game(GAME_NAME)
    policy = AgentPolicy(game, lambda view: view.legal[view.seed % 2])
    states = [game.state_of(Table(game=number, dealer=3)) for number in range(20)]
    assert {policy.action_probabilities(state)[24] for state in states} == {0, 1}


def test_what_is_no_player_of_our_game_is_refused():
    game = pyspiel.load_game(GAME_NAME)
    with pytest.raises(EuchreError, match="must be python_euchre_rl"):
        AgentPolicy(pyspiel.load_game("euchre"), "random")
    with pytest.raises(EuchreError, match="neither an OpenSpiel Policy"):
        OpenSpielAgent(game, "club")
    with pytest.raises(EuchreError, match="give a list of four"):
        OpenSpielAgent(game, SimpleNamespace(step=lambda _: -1))(Table().view())


def test_a_policy_is_sampled_by_the_views_seed():
    game = pyspiel.load_game(GAME_NAME)
    agent = make(OpenSpielAgent(game, UniformRandomPolicy(game)))
    views = Table().views()[[0] * 60]
    views.records["seed"] = np.arange(60)
    np.testing.assert_allclose(agent.probabilities(views), make("random").probabilities(views))
    assert len(set(agent.act(views))) == 3
    assert (agent.act(views) == agent.act(views)).all()


def constant_policy(game, probability):
    def action_probabilities(state):
        return dict.fromkeys(state.legal_actions(), probability)

    return make(OpenSpielAgent(game, SimpleNamespace(action_probabilities=action_probabilities)))


def test_a_policy_is_scaled_to_add_up_to_one():
    game = pyspiel.load_game(GAME_NAME)
    views = Table().views()
    uniform = make("random").probabilities(views)
    np.testing.assert_allclose(constant_policy(game, 1 / 33).probabilities(views), uniform)
    with pytest.raises(AgentError, match="no distribution"):
        constant_policy(game, 0.0).act(views)


def test_each_player_can_have_a_bot_of_its_own():
    game = pyspiel.load_game(GAME_NAME)
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(4)]
    agent = OpenSpielAgent(game, bots)
    assert evaluate(agent, "heuristic", hands=60, seed=0).points_per_hand < -0.5
    with pytest.raises(AgentError, match="other house rules"):
        evaluate(agent, "heuristic", hands=2, rules=Rules(defend_alone=True))
