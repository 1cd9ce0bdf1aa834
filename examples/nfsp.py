"""Neural fictitious self-play (Heinrich and Silver, 2016), as an algorithm of your own.

    euchre train --out runs/nfsp --algorithm examples/nfsp.py:NFSP

One network learns a best response by Q-learning. Another learns the average of all past best
responses from a reservoir of their choices, and is the run's agent. For each hand, a seat follows
the best response with the probability `anticipation`, and otherwise the average.

It departs from the paper in these ways. All four seats share the two networks. A teacher stands in
for the best response during the warm start. Both policies explore, with a fixed `epsilon`, and the
reservoir gets the greedy action. Q-learning uses each round's decisions once, with no replay.
"""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from euchre_training import Algorithm, Learner, ReservoirBuffer, SelfPlay, TrainConfig, Trajectories

TEMPERATURE = 0.2  # The average policy's logits are its scores divided by this.
SEATS = 4
BEST_RESPONSE = 0  # This is its place among the players in `collect`.


class Choices(NamedTuple):
    views: Tensor
    choices: Tensor
    greedy: Tensor  # the column of `choices` that the best response prefers


class NFSP(Algorithm):
    @dataclass
    class Settings:
        anticipation: Annotated[float, Field(gt=0, le=1)] = 0.1
        epsilon: Annotated[float, Field(ge=0, le=1)] = 0.06
        reservoir_size: PositiveInt = 400_000
        target_rounds: PositiveInt = 4  # The target network is renewed after so many rounds.

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        self.target = learner.add_network("target", frozen=True)
        self.average = learner.add_network("average", is_agent=True)
        self.reservoir = ReservoirBuffer[Choices](settings.reservoir_size)

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        sizes = {"batch_size": 1024, "hands_per_round": 1024}
        return sizes | {"init_share": 0.2, "learning_rate": 0.002, "play_temperature": TEMPERATURE}

    def collect(self, self_play: SelfPlay) -> Trajectories:
        best_response = self_play.teacher or self_play.policy
        average = self_play.networks["average"].at_temperature(TEMPERATURE)
        share = self.settings.anticipation
        players = {best_response: share, average: 1 - share}
        return self_play.trajectories(epsilon=self.settings.epsilon, player=players)

    def learn(self, chunks: list[Trajectories]) -> None:
        learner = self.learner
        decisions = Trajectories.join(chunks)
        responses = decisions.select((decisions.players == BEST_RESPONSE).nonzero()[:, 0])
        greedy = responses.probabilities.argmax(1)
        self.reservoir.add(Choices(responses.views, responses.choices, greedy), learner.generator)

        if learner.rounds % self.settings.target_rounds == 0:
            self.target.load_state_dict(learner.network.state_dict())
        target_q = learner.estimate(decisions.views, decisions.choices, self.target).scores
        targets = q_targets(decisions, target_q.amax(1))

        for rows in learner.minibatches(len(targets)):
            batch = decisions.select(rows)
            q = learner.estimate(batch.views, batch.actions[:, None]).scores[:, 0]
            losses = {"q_loss": mse_loss(q, targets[rows])}
            if len(self.reservoir):
                past = self.reservoir.sample(len(rows) // 4 + 1, learner.generator)
                scores = learner.estimate(past.views, past.choices, self.average).scores
                losses["average_loss"] = cross_entropy(scores / TEMPERATURE, past.greedy)
            learner.step(sum(losses.values()), **losses)

    def state_dict(self) -> dict[str, Any]:
        return {"reservoir": self.reservoir.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.reservoir.load_state_dict(state["reservoir"], Choices)


def q_targets(decisions: Trajectories, values: Tensor) -> Tensor:
    """Return the value at the same seat's next decision in the hand, or else the hand's reward.

    The partner's next decision would not do, because its value knows nothing of this seat's cards.
    """
    episodes = SEATS * decisions.hands + decisions.seats
    order = episodes.argsort(stable=True)
    rows, next_rows = order[:-1], order[1:]
    continues = episodes[rows] == episodes[next_rows]
    targets = decisions.returns.clone()
    targets[rows[continues]] = values[next_rows[continues]]
    return targets
