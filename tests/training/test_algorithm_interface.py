"""What an algorithm may use beyond one network: more networks, who moved when, and saved state."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from euchre_agents import make
from euchre_env import ACTION_NAMES, EuchreError, Table
from euchre_training import ReplayBuffer, ReservoirBuffer, Trajectories, resume, train
from euchre_training.algorithms.rollouts import Samples
from tests.helpers import play_out
from tests.training.runs import PLAIN_HANDS, set_up, tiny
from tests.training.test_ranks import torchrun

CHAMPION = {"algorithm": "ppo", "init": "champion"} | PLAIN_HANDS

THREE_NETWORKS = """
import torch
from euchre_training import Algorithm, ReservoirBuffer, Trajectories


class Three(Algorithm):
    def __init__(self, learner, settings):
        super().__init__(learner, settings)
        self.second = learner.add_network("second", learning_rate=0.1, is_agent=True)
        self.frozen = learner.add_network("frozen", frozen=True)
        self.reservoir = ReservoirBuffer(50)
        self.calls = 0

    def collect(self, self_play):
        return self_play.trajectories(player=self_play.networks["second"].at_temperature(1))

    def learn(self, chunks):
        learner = self.learner
        self.calls += 1
        self.reservoir.add(chunks[0], learner.generator)
        batch = self.reservoir.sample(32, learner.generator)
        trained, frozen = (
            learner.estimate(batch.views, batch.choices, network).values
            for network in (self.second, self.frozen)
        )
        learner.step((trained + frozen - batch.returns).square().mean(), calls=self.calls)

    def state_dict(self):
        return {"calls": self.calls, "reservoir": self.reservoir.state_dict()}

    def load_state_dict(self, state):
        self.calls = state["calls"]
        self.reservoir.load_state_dict(state["reservoir"], Trajectories)
"""


@pytest.fixture
def three_networks(tmp_path):
    (tmp_path / "three.py").write_text(THREE_NETWORKS)
    return f"{tmp_path}/three.py:Three"


def saved(folder, prefix, file="state"):
    tensors = load_file(folder / f"{file}.safetensors")
    names = sorted(name for name in tensors if name.startswith(prefix))
    return torch.cat([tensors[name].flatten().double() for name in names])


def assert_only_the_second_network_has_learned(folder):
    """The first is in no loss and the third is frozen, so both are as they began."""
    assert torch.equal(saved(folder, "module/"), saved(folder, "added/frozen."))
    assert not torch.equal(saved(folder, "module/"), saved(folder, "added/second."))
    torch.testing.assert_close(saved(folder, "", "agent"), saved(folder, "added/second."))


def test_added_networks_and_state_are_saved_and_resumed(tmp_path, three_networks):
    folder = train(tmp_path / "run", tiny(algorithm=three_networks, averaging=0)).folder
    assert_only_the_second_network_has_learned(folder)

    before = saved(folder, "")
    resume(folder)  # With nothing left to do, it restores the state and saves it again.
    assert torch.equal(saved(folder, ""), before)
    assert resume(folder, hands=384).progress.reports[-1]["calls"] == 3
    assert_only_the_second_network_has_learned(folder)


TWO_RANKS = """
from euchre_training import TrainConfig, resume, train

train({out!r}, TrainConfig.of({settings}))
result = resume({out!r}, hands=768)
assert not result.leader or result.progress.reports[-1]["calls"] == 3
"""


@pytest.mark.heavy
def test_added_networks_and_state_work_on_two_ranks(tmp_path, three_networks):
    settings = tiny(algorithm=three_networks, averaging=0, hands=512).to_dict()
    script = TWO_RANKS.format(out=str(tmp_path / "run"), settings=settings)
    (tmp_path / "script.py").write_text(script)
    torchrun(tmp_path / "script.py")
    assert_only_the_second_network_has_learned(tmp_path / "run")


def test_state_that_cannot_be_stored_is_refused_at_the_start(tmp_path):
    (tmp_path / "bad.py").write_text(THREE_NETWORKS.replace("self.calls = 0", "self.calls = {0}"))
    with pytest.raises(EuchreError, match=r"only tensors and JSON values.*type set"):
        train(tmp_path / "run", tiny(algorithm=f"{tmp_path}/bad.py:Three"))


ECHO = """
from torch import nn


class Echo(nn.Linear):
    def forward(self, inputs, segments):
        outputs = super().forward(inputs)
        return outputs, {scores} dict(phase=segments["phase"], value=outputs[{rows}, -1])
"""


@pytest.mark.parametrize("scores", ["", "outputs[:, :33],"], ids=["alone", "after scores"])
def test_auxiliary_outputs_have_the_batchs_rows_and_gradients(tmp_path, scores):
    (tmp_path / "echo.py").write_text(ECHO.format(scores=scores, rows=":"))
    algorithm, self_play = set_up(20, network=f"{tmp_path}/echo.py:Echo")
    batch = self_play.trajectories(player=make("heuristic"))
    estimates = algorithm.learner.estimate(batch.views, batch.choices)
    phases = ["bid", "take_over", "discard", "defend", "play"]
    echoed = [phases[column] for column in estimates.auxiliary["phase"].argmax(1)]
    assert echoed == [view.phase for view in batch.as_views()]
    assert torch.equal(estimates.auxiliary["value"], estimates.values)
    assert estimates.auxiliary["value"].requires_grad


def test_an_auxiliary_output_without_rows_is_refused(tmp_path):
    (tmp_path / "echo.py").write_text(ECHO.format(scores="", rows="0"))
    with pytest.raises(EuchreError, match="its output 'value' a row for each input"):
        set_up(1, network=f"{tmp_path}/echo.py:Echo")


def test_each_decision_has_its_hand_seat_and_move_across_chunks():
    _, self_play = set_up(1, **CHAMPION)
    chunks = [self_play.for_chunk(slice(start, start + 3)) for start in (0, 3)]
    decisions = Trajectories.join([chunk.trajectories(0) for chunk in chunks])
    assert decisions.hands.unique().tolist() == list(range(6))
    champion = make("champion")
    histories = [play_out(Table(seed=0, game=game), champion).history for game in range(6)]
    columns = (decisions.hands, decisions.moves, decisions.seats, decisions.actions)
    for hand, move, seat, action in torch.stack(columns, 1).tolist():
        assert histories[hand][move] == ACTION_NAMES[action]
        assert Table(seed=0, game=hand, history=histories[hand][:move]).turn == seat


def test_each_seat_draws_its_player_for_a_whole_hand():
    players = {make("champion@0.3"): 1, make("random"): 0, make("heuristic"): 3}
    _, self_play = set_up(500, **CHAMPION)
    decisions = self_play.trajectories(epsilon=0.1, player=players)
    episodes = torch.stack([decisions.hands, decisions.seats], 1)
    draws = torch.cat([episodes, decisions.players[:, None]], 1).unique(dim=0)
    assert len(draws) == len(episodes.unique(dim=0))
    np.testing.assert_allclose(draws[:, 2].bincount() / len(draws), [0.25, 0, 0.75], atol=0.04)

    is_choice = decisions.choices >= 0
    uniform = is_choice / is_choice.sum(1, keepdim=True)
    for place, player in enumerate(players):
        expected = 0.9 * decisions.probabilities_of(player) + 0.1 * uniform
        rows = decisions.players == place
        torch.testing.assert_close(decisions.probabilities[rows], expected[rows])


def test_collecting_does_not_see_what_is_learned_meanwhile(tmp_path):
    (tmp_path / "racing.py").write_text(RACING)
    train(tmp_path / "run", tiny(algorithm=f"{tmp_path}/racing.py:Racing", hands=384))


RACING = """
from euchre_env import Table
from euchre_training import Algorithm


class Racing(Algorithm):
    def __init__(self, learner, settings):
        super().__init__(learner, settings)
        self.counter = learner.add_network("counter", frozen=True)
        self.count(0)

    def count(self, rounds):
        for weight in self.counter.parameters():
            weight.fill_(0 if weight.dim() == 2 else rounds)

    def collect(self, self_play):
        return self_play.networks["counter"].values(Table().views())[0]

    def learn(self, chunks):
        assert chunks == [max(0, self.learner.rounds - 1)]
        self.count(self.learner.rounds + 1)
"""


def numbered(start, stop):
    numbers = torch.arange(start, stop)
    return Samples(numbers, -numbers, numbers, numbers)


@pytest.mark.parametrize("batch", [3, 40])
def test_a_reservoir_keeps_every_row_with_the_same_probability(batch):
    generator = torch.Generator().manual_seed(0)
    counts = torch.zeros(120)
    trials = 300
    for _ in range(trials):
        reservoir = ReservoirBuffer(10)
        for start in range(0, 120, batch):
            reservoir.add(numbered(start, start + batch), generator)
        kept, negated, *_ = reservoir.state_dict()["columns"]
        assert len(kept.unique()) == 10
        assert torch.equal(negated, -kept)
        counts[kept] += 1
    by_age = counts.reshape(6, 20).mean(1) / trials
    np.testing.assert_allclose(by_age, 10 / 120, atol=0.012)


@pytest.mark.parametrize("added", [0, 3, 7])
def test_a_restored_replay_buffer_goes_on_where_it_was(added):
    first, second = ReplayBuffer(5), ReplayBuffer(5)
    for number in range(added):
        first.add(numbered(number, number + 1))
    second.load_state_dict(first.state_dict(), Samples)
    second.add(numbered(added, added + 3))
    rows = second.sample(200, torch.Generator().manual_seed(0))
    assert rows.views.unique().tolist() == list(range(added + 3))[-5:]


def test_an_empty_buffer_says_so():
    with pytest.raises(EuchreError, match="buffer that is empty"):
        ReservoirBuffer(5).sample(1, torch.Generator())
