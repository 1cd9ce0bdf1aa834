"""Networks as agents: their estimates, and the agreement of all the ways of running them."""

import hashlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from euchre_agents import make
from euchre_agents.candidates import candidates_of
from euchre_agents.devices.tensors import to_tensor
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.batches import allowed_action_slots
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent, snapshot_agent
from euchre_agents.rollout.device_lineup import DeviceLineup
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup
from euchre_env import Table, Views
from euchre_env.core.state_arrays import new_tables
from tests.helpers import FIXTURES, ROOT, SOUTH_MARCHES, positions


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(400)])


def untrained(network, inputs, width, depth, separate_scores=True):
    torch.manual_seed(0)
    candidates = network == "scorer"
    return Model(Architecture(network, inputs, width, depth, candidates, separate_scores))


@pytest.mark.parametrize("name", ["champion-v1", str(FIXTURES / "run-2")], ids=["mlp", "scorer"])
def test_probabilities_and_advantages_agree_with_the_action_taken(name, views):
    agent = make(name)
    probabilities = agent.probabilities(views)
    advantages = agent.advantages(views)
    _, legal_masks = views.observations()
    np.testing.assert_array_equal(probabilities, advantages == 0)
    np.testing.assert_array_equal(np.isfinite(advantages), legal_masks)
    assert probabilities.argmax(1).tolist() == agent.act(views).tolist()
    assert not advantages.max(1).any()


def test_the_champion_expects_its_sure_march():
    assert make("champion").values(Table(deal=SOUTH_MARCHES, dealer=3).views())[0] > 2


@pytest.mark.x86
@pytest.mark.parametrize(
    "shape",
    [
        ("scorer", "history", 100, 3),
        ("scorer", "ranked", 5, 1),
        ("scorer", "ranked", 16, 1, False),
        ("mlp", "observation", 33, 2),
    ],
)
def test_the_compiled_pass_gives_what_the_torch_module_gives(shape, views):
    model = untrained(*shape)
    compiled_agent = snapshot_agent(model)
    torch_agent = TorchAgent(model)
    actions = allowed_action_slots(to_tensor(views.records), only_candidates=False).numpy()
    filled_slots = actions >= 0

    found = compiled_agent.estimate(views.records, actions)
    expected = torch_agent.estimate(views.records, actions)
    np.testing.assert_allclose(found.scores[filled_slots], expected.scores[filled_slots], atol=1e-5)
    np.testing.assert_allclose(found.points[filled_slots], expected.points[filled_slots], atol=1e-5)
    np.testing.assert_allclose(found.values, expected.values, atol=1e-5)
    assert compiled_agent.act(views).tolist() == torch_agent.act(views).tolist()
    # The outputs must vary by far more than the tolerance for the comparison to mean anything.
    assert expected.scores[filled_slots].std() > 0.01
    assert expected.points[filled_slots].std() > 0.01


@pytest.mark.parametrize(
    "network", ["scorer", f"{ROOT}/examples/custom_network.py:ByFeatures"], ids=["scorer", "user's"]
)
def test_without_separate_scores_the_points_are_the_scores_and_greedy_play_is_the_same(
    network, views
):
    actions = allowed_action_slots(to_tensor(views.records), only_candidates=False).numpy()
    separate_model = untrained(network, "ranked", 16, 1)
    shared_model = untrained(network, "ranked", 16, 1, separate_scores=False)
    assert separate_model.has_scores
    assert not shared_model.has_scores

    separate = snapshot_agent(separate_model).estimate(views.records, actions)
    shared = snapshot_agent(shared_model).estimate(views.records, actions)
    assert not np.array_equal(separate.points, separate.scores)
    np.testing.assert_array_equal(shared.scores, separate.scores)
    np.testing.assert_array_equal(shared.points, separate.scores)


def test_a_network_keeps_to_the_candidates_unless_it_was_trained_without(views):
    is_candidate = candidates_of(views.records)

    def takes_only_candidates(agent):
        return is_candidate[np.arange(len(views)), agent.act(views)].all()

    assert takes_only_candidates(snapshot_agent(untrained("scorer", "ranked", 16, 1)))
    assert takes_only_candidates(make("champion"))
    assert not takes_only_candidates(make("champion-v1"))


@pytest.mark.parametrize("temperature", [0, 0.1])
def test_networks_play_the_same_hands_compiled_in_batches_and_in_tensors(temperature):
    models = [untrained("scorer", "history", 24, 2), untrained("mlp", "ranked", 16, 1)]
    compiled_agents = [snapshot_agent(model).at_temperature(temperature) for model in models]
    compiled_agents.append(make("heuristic"))
    torch_agents = [TorchAgent(model).at_temperature(temperature) for model in models]
    torch_agents.append(make("heuristic"))
    seats = np.random.default_rng(0).integers(3, size=(300, 4), dtype=AGENT_INDEX)

    compiled = new_tables(0, range(300))
    Lineup(compiled_agents).play(compiled, seats)
    in_batches = new_tables(0, range(300))
    Lineup(torch_agents).play(in_batches, seats)
    in_tensors = new_tables(0, range(300))
    DeviceLineup(torch_agents).play(to_tensor(in_tensors), torch.from_numpy(seats))

    assert compiled["current"]["points"].any(1).mean() > 0.9
    assert compiled.tobytes() == in_batches.tobytes() == in_tensors.tobytes()


def test_cuda_kernels_match_the_cpu_in_the_simulator():
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONWARNINGS": "ignore"}
    command = [sys.executable, "-m", "tests.agents.simulated_gpu"]
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    checked_kernels = run.stdout.split()
    assert len(checked_kernels) == 9, checked_kernels


@pytest.mark.x86
@pytest.mark.parametrize(
    ("name", "digest"), [("champion-v1", "b331caa5cb76"), ("champion-v2", "c308fe0edcee")]
)
def test_a_numbered_champions_moves_are_frozen(name, digest, views):
    moves = make(name).act(views)
    assert hashlib.sha256(moves.tobytes()).hexdigest()[:12] == digest
