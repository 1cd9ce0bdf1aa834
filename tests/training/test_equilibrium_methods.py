"""MMD, NashPG, NFSP, R-NaD and PSRO: what is particular to each, where the answer is known."""

import re
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import tensor

from euchre_agents import make
from euchre_env import EuchreError
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, resume, train
from tests.helpers import ROOT
from tests.training.runs import set_up, tiny

NFSP = f"{ROOT}/examples/nfsp.py:NFSP"
RNAD = f"{ROOT}/examples/rnad.py:RNaD"


def example(name):
    return SimpleNamespace(**runpy.run_path(str(ROOT / "examples" / f"{name}.py")))


def are_equal(folder, first, second):
    """Whether two networks in a run's state, given by the starts of their names, are equal."""
    tensors = load_file(folder / "state.safetensors")
    names = [name.removeprefix(first) for name in tensors if name.startswith(first)]
    assert names
    return all(torch.equal(tensors[first + name], tensors[second + name]) for name in names)


def test_the_loss_of_mmd_is_least_at_its_closed_form_update():
    """That is π ∝ (old^β magnet^k exp(q))^(1 / (β + k + entropy)), for the weights β and k."""
    weights = {"proximal_weight": 0.5, "kl_weight": 0.2, "entropy": 0.3}
    ppo, _ = set_up(1, algorithm="ppo", width=8, log_barrier=0, clip=100, **weights)
    old = tensor([0.5, 0.25, 0.25])
    magnet = tensor([0.1, 0.6, 0.3])
    q = tensor([0.0, -0.4, 0.5])
    chosen = tensor([0, 0, 1, 2])  # The actions are taken as often as `old` says.
    batch = SimpleNamespace(chosen=chosen, log_probabilities=old[chosen].log(), probabilities=old)

    update = (0.5 * old.log() + 0.2 * magnet.log() + q).requires_grad_()
    terms = ppo._policy_terms(update.expand(4, 3), batch, q[chosen], magnet)
    ppo._regularized_loss({name: term.mean() for name, term in terms.items()}).backward()
    assert update.grad.abs().max() < 1e-6


def test_nashpg_renews_its_magnet_every_so_many_rounds_across_a_resume(tmp_path):
    settings = {"magnet_rounds": 3, "kl_weight": 0.2, "decay_share": 0, "learning_rate": 0.05}
    settings["batch_size"] = 4096
    train(tmp_path, tiny(algorithm="ppo", hands=128, **settings))  # This is all warm start.
    is_renewed = [are_equal(tmp_path, "module/", "added/magnet.module.")]
    for rounds in range(2, 5):
        result = resume(tmp_path, hands=128 * rounds)
        is_renewed.append(are_equal(tmp_path, "module/", "added/magnet.module."))
    assert is_renewed == [True, False, True, False]
    # The last round took its one step from the magnet itself.
    assert result.progress.reports[-1]["kl_from_reference"] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({}, "kl_weight above 0"), ({"kl_weight": 1, "reference": "club"}, "replaces reference")],
)
def test_a_magnet_that_would_be_ignored_is_refused(settings, cause):
    with pytest.raises(EuchreError, match=f"setting magnet_rounds: .*{cause}"):
        TrainConfig(algorithm="ppo", magnet_rounds=5, **settings)


def test_nfsp_bootstraps_from_the_same_seat_in_the_same_hand():
    decisions = SimpleNamespace(
        hands=tensor([0, 0, 0, 0, 0, 1]),
        seats=tensor([0, 2, 0, 2, 1, 1]),
        returns=tensor([2.0, 2.0, 2.0, 2.0, -2.0, 1.0]),
    )
    targets = example("nfsp").q_targets(decisions, tensor([10.0, 11, 12, 13, 14, 15]))
    assert targets.tolist() == [12, 13, 2, 2, -2, 1]


def test_nfsps_agent_is_the_average_and_its_reservoir_lasts_through_a_resume(tmp_path):
    def reservoir():
        return load_file(tmp_path / "state.safetensors")["algorithm/0"]

    result = train(tmp_path, tiny(algorithm=NFSP, anticipation=0.25, averaging=0))
    before = reservoir()
    assert len(before) / result.progress.decisions == pytest.approx(0.25, abs=0.06)
    resume(tmp_path, hands=384)
    assert len(reservoir()) > len(before)
    assert torch.equal(reservoir()[: len(before)], before)
    assert are_equal(tmp_path, "average/", "added/average.module.")


def test_rnad_charges_a_team_its_own_later_penalties_and_pays_it_the_others():
    decisions = SimpleNamespace(
        hands=tensor([0, 0, 0, 0, 1]), seats=tensor([0, 2, 1, 3, 1]), moves=tensor([0, 5, 1, 7, 2])
    )
    penalties = tensor([1.0, 10, 100, 1000, 5])
    later = example("rnad").later_penalties(decisions, penalties)
    assert later.tolist() == [10 - 100 - 1000, -1000, 1000 - 10, 0, 0]


def test_neurd_moves_each_logit_by_its_advantage_up_to_the_threshold():
    def push(logits, q):
        logits = tensor([[*logits, -torch.inf]], requires_grad=True)
        example("rnad").neurd_loss(logits, tensor([[*q, 9.0]]), threshold=2).backward()
        return (-logits.grad[0]).tolist()

    assert push([0, 0], [3, 1]) == [1, -1, 0]
    assert push([3, -3], [3, 1]) == [0, 0, 0]
    # A policy gradient would be 200 times smaller here, since the better action is so rare.
    assert push([3, -3], [1, 3]) == pytest.approx([-1, 1, 0])


def test_rnad_takes_a_new_magnet_at_the_start_of_each_iteration(tmp_path):
    def weights(network):
        tensors = load_file(tmp_path / "state.safetensors")
        return [tensors[name].tolist() for name in sorted(tensors) if name.startswith(network)]

    train(tmp_path, tiny(algorithm=RNAD, iteration_rounds=2, decay_share=0, hands=128))
    imitation = weights("average/")
    resume(tmp_path, hands=256)
    learned = weights("average/")
    assert weights("added/magnet.") == imitation != learned
    resume(tmp_path, hands=384)
    assert weights("added/magnet.") == learned


@pytest.mark.parametrize(
    ("payoffs", "equilibrium"),
    [
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], [1 / 3, 1 / 3, 1 / 3]),
        ([[0, -1, 2], [1, 0, -1], [-2, 1, 0]], [1 / 4, 1 / 2, 1 / 4]),
        ([[0, -1], [1, 0]], [0, 1]),
    ],
    ids=["rock-paper-scissors", "rock wins double", "a dominant strategy"],
)
def test_psros_meta_solver(payoffs, equilibrium):
    np.testing.assert_allclose(example("psro").solve(np.array(payoffs)), equilibrium, atol=1e-9)


def test_psro_gives_no_weight_to_responses_that_lose(tmp_path, capsys):
    example("psro").main(iterations=2, hands=400, out=tmp_path)
    output = capsys.readouterr().out
    assert len(re.findall(r"wins -.* new mixture \[1\.( 0\.)+\]", output)) == 2
    assert make(tmp_path / "1").fingerprint != make(tmp_path / "2").fingerprint


@pytest.mark.parametrize(
    ("hands", "loss"), [(768, 0.6), pytest.param(16_000, 0.4, marks=pytest.mark.heavy)]
)
def test_the_belief_head_learns(tmp_path, hands, loss):
    """An untrained head has a loss of 0.69, and the best guess that ignores the view has 0.44."""
    code = f"{ROOT}/examples/custom_network.py"
    names = {"network": f"{code}:WithBeliefs", "algorithm": f"{code}:LearnBeliefs"}
    config = tiny(hands=hands, batch_size=256, report_seconds=1e-6, report_hands=2, **names)
    assert train(tmp_path, config).progress.reports[-1]["belief_loss"] < loss


@pytest.mark.heavy
@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "ppo", "proximal_weight": 0.05, "log_barrier": 0},
        {"algorithm": "ppo", "magnet_rounds": 20, "kl_weight": 0.1},
        {"algorithm": NFSP, "anticipation": 0.3},
        {"algorithm": RNAD, "iteration_rounds": 10},
    ],
    ids=["MMD", "NashPG", "NFSP", "R-NaD"],
)
def test_each_improves_on_a_weak_teacher(tmp_path, settings):
    """Imitation alone would end near the teacher, who plays its cards at random."""
    sizes = {"hands": 60_000, "width": 48, "hands_per_round": 256, "batch_size": 256}
    train(tmp_path, tiny(init="random-cards", **sizes, **settings))
    learned = evaluate(f"{tmp_path}@0.2", "heuristic", hands=10_000, seed=0)
    teacher = evaluate("random-cards", "heuristic", hands=10_000, seed=0)
    assert learned.points_per_hand > teacher.points_per_hand + 0.1
