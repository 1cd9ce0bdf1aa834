"""Self-play PPO (Schulman et al., 2017), with GAE and a centralised critic.

One policy plays every seat from that seat's view. The critic also sees the hidden cards, as in
MAPPO (Yu et al., 2022), and is not part of the saved agent. The run begins by imitating a teacher,
because a new policy loses whenever it calls trump, and would learn never to call.

With `kl_weight` above 0, the policy is also pulled towards a reference policy. That is magnetic
mirror descent (Sokota et al., 2023), with PPO's clipping as the proximal term.
"""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from euchre_agents.devices.tensors import mixed_precision
from euchre_agents.network.architecture import MAX_WIDTH
from euchre_agents.network.batches import encode_batch
from euchre_agents.network.encoders.catalogue import ENCODERS
from euchre_agents.network.layers import perceptron
from euchre_env.core.cards import CARDS
from euchre_env.core.state import MAX_MOVES, NONE, SEATS, TEAMS
from euchre_training.algorithm import Algorithm
from euchre_training.algorithms.clone import (
    DEFAULT_TEMPERATURE,
    VALUE_WEIGHT,
    cross_entropy,
    log_policy,
)
from euchre_training.config import Fraction, NonNegative, Positive, TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.selfplay.self_play import SelfPlay
from euchre_training.selfplay.trajectories import Trajectories

_CRITIC_ENCODER = ENCODERS["ranked"]
_CRITIC_INPUTS = _CRITIC_ENCODER.size + (SEATS - 1) * CARDS
_MAX_TRAJECTORY_LENGTH = MAX_MOVES // TEAMS
_MIN_REFERENCE_PROBABILITY = 1e-3  # This keeps the KL divergence from a greedy agent finite.


class Experience(NamedTuple):
    """What a chunk of hands yields. The tensors have a row for each decision."""

    trajectories: Trajectories
    critic_inputs: Tensor  # int8 [decisions, _CRITIC_INPUTS]
    target_policy: Tensor  # [decisions, slots]: the teacher's in the warm start, then the reference
    warm_start: bool


class Ppo(Algorithm):
    @dataclass
    class Settings:
        clip: Positive = 0.2
        """The clipping range of the probability ratio."""
        gae_lambda: Fraction = 0.8
        """The λ of generalized advantage estimation. There is no discount."""
        epochs: Annotated[int, Field(ge=1, le=100)] = 1
        """The passes over each round's decisions."""
        entropy: NonNegative = 0.03
        """The coefficient of the entropy bonus, which decays linearly to zero."""
        log_barrier: NonNegative = 0.0005
        """The coefficient of the summed -log π of the choices, which decays likewise."""
        kl_weight: NonNegative = 0.0
        """The coefficient of the KL divergence from `reference`, which stays constant."""
        reference: str = "uniform"
        """The magnet of magnetic mirror descent: `uniform`, or an agent such as `champion@0.2`."""
        temperature: Positive = DEFAULT_TEMPERATURE
        """The logits are the scores divided by this, so `RUN@0.2` is the stochastic policy."""
        critic_width: Annotated[int, Field(ge=1, le=MAX_WIDTH)] = 128
        """The units in each of the critic's two hidden layers."""

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        width = settings.critic_width
        critic = perceptron([(_CRITIC_INPUTS, width), (width, width), (width, 1)])
        self.critic = learner.add_module("critic", critic)
        self.reference = None
        if settings.reference != "uniform":
            self.reference = learner.open_agent(settings.reference)

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        return {
            "init_share": 0.08,
            "learning_rate": 0.0015,
            "batch_size": 2048,
            "hands_per_round": 2048,
        }

    def collect(self, self_play: SelfPlay) -> Experience:
        trajectories = self_play.trajectories(self.settings.temperature)
        target = self_play.teacher or self.reference
        if target:
            target_policy = trajectories.probabilities_of(target)
        else:
            is_choice = trajectories.choices != NONE
            target_policy = is_choice / is_choice.sum(1, keepdim=True)
        warm_start = self_play.teacher is not None
        return Experience(trajectories, _critic_inputs(trajectories), target_policy, warm_start)

    def learn(self, chunks: list[Experience]) -> None:
        decisions = Trajectories.join([chunk.trajectories for chunk in chunks])
        critic_inputs = torch.cat([chunk.critic_inputs for chunk in chunks])
        target_policy = torch.cat([chunk.target_policy for chunk in chunks])
        with torch.no_grad():
            old_values = self._values(critic_inputs)
        advantages = generalized_advantages(decisions, old_values, self.settings.gae_lambda)
        value_targets = old_values + advantages

        for rows in self.learner.minibatches(len(advantages), self.settings.epochs):
            batch = decisions.select(rows)
            estimates = self.learner.estimate(batch.views, batch.choices)
            logits = estimates.scores / self.settings.temperature
            if chunks[0].warm_start:
                policy_loss = cross_entropy(logits, target_policy[rows])
                metrics = {"imitation_loss": policy_loss}
            else:
                policy_loss, metrics = self._policy_loss(
                    logits, batch, advantages[rows], target_policy[rows]
                )
            critic_loss = (self._values(critic_inputs[rows]) - value_targets[rows]).square().mean()
            # The policy's own value sees no hidden cards. It is learned only to be reported.
            value_loss = (estimates.values - value_targets[rows]).square().mean()
            loss = policy_loss + critic_loss + VALUE_WEIGHT * value_loss
            self.learner.step(loss, critic_loss=critic_loss, value_loss=value_loss, **metrics)

    def _policy_loss(
        self, logits: Tensor, batch: Trajectories, advantages: Tensor, reference: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the clipped surrogate with its regularizers, and the metrics to report."""
        settings = self.settings
        log_probabilities = log_policy(logits)
        probabilities = logits.softmax(1)
        chosen_log_probabilities = log_probabilities.gather(1, batch.chosen[:, None]).squeeze(1)
        ratio = (chosen_log_probabilities - batch.log_probabilities).exp()
        clipped_ratio = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        surrogate = torch.minimum(ratio * advantages, clipped_ratio * advantages).mean()

        entropy = -(probabilities * log_probabilities).sum(1).mean()
        # Unlike the entropy, the barrier still has a gradient for an action that has died out.
        barrier = -log_probabilities.sum(1).mean()
        log_reference = reference.clamp(min=_MIN_REFERENCE_PROBABILITY).log()
        kl_divergence = (probabilities * (log_probabilities - log_reference)).sum(1).mean()

        decay = 1 - self.learner.fraction_done
        loss = -surrogate + settings.kl_weight * kl_divergence
        loss += decay * (settings.log_barrier * barrier - settings.entropy * entropy)
        metrics = {
            "policy_loss": -surrogate,
            "entropy": entropy,
            "kl_from_reference": kl_divergence,
            "clip_fraction": (ratio != clipped_ratio).float().mean(),
        }
        return loss, metrics

    def _values(self, critic_inputs: Tensor) -> Tensor:
        with mixed_precision(self.learner.device):
            values: Tensor = self.critic(critic_inputs.float())
        return values.float().squeeze(1)


def generalized_advantages(decisions: Trajectories, values: Tensor, gae_lambda: float) -> Tensor:
    """Return GAE(λ) without a discount, in units of the reward, as `[decisions]`."""
    goes_on = ~decisions.dones
    td_errors = decisions.rewards + goes_on * values.roll(-1) - values
    advantages = td_errors
    # Each pass carries the errors one row further back, and a team decides at most so often.
    for _ in range(_MAX_TRAJECTORY_LENGTH - 1):
        advantages = td_errors + gae_lambda * goes_on * advantages.roll(-1)
    return advantages


def _critic_inputs(trajectories: Trajectories) -> Tensor:
    no_actions = trajectories.choices[:, :0].contiguous()
    inputs = encode_batch(_CRITIC_ENCODER, trajectories.views, no_actions).inputs
    return torch.cat([inputs, trajectories.hidden_cards.flatten(1)], 1)
