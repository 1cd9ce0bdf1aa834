"""Self-play PPO (Schulman et al., 2017), with GAE and a centralised critic.

One policy plays every seat from that seat's view. The critic also sees the hidden cards, as in
MAPPO (Yu et al., 2022), and is not part of the saved agent. The run begins by imitating a teacher,
because a new policy loses whenever it bids for trump, and would learn always to pass.

A trajectory is one team's decisions in one hand, in consecutive rows. At most decisions one action
has a probability near 1, which gives almost no gradient, so the decisions are subsampled.

Two KL terms turn it into other methods. `proximal_weight` holds the policy near the one that
collected the round, which with the entropy bonus is magnetic mirror descent (Sokota et al., 2023).
`kl_weight` pulls it towards a magnet. With `magnet_rounds`, the magnet is an earlier copy of the
policy itself, which is NashPG (Yu et al., 2025).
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
from euchre_agents.network.models import compute_dtype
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
_TINY = torch.finfo(torch.float32).tiny  # This keeps the logarithm of an empty slot finite.
_MIN_PRIORITY = 0.1  # This bounds the importance weights. It is relative to the mean priority.


class Experience(NamedTuple):
    """What a chunk of hands yields. The tensors have a row for each decision."""

    trajectories: Trajectories
    critic_inputs: Tensor  # int8 [decisions, _CRITIC_INPUTS]
    # [decisions, slots]: the teacher's policy in the warm start, and then the reference's
    teacher_or_reference: Tensor
    warm_start: bool


class Ppo(Algorithm):
    @dataclass
    class Settings:
        clip: Positive = 0.2
        """The clipping range of the probability ratio."""
        gae_lambda: Fraction = 0.65
        """The λ of generalized advantage estimation. There is no discount."""
        epochs: Annotated[int, Field(ge=1, le=100)] = 1
        """The passes over each round's decisions."""
        entropy: NonNegative = 0.08
        """The coefficient of the entropy bonus, which decays linearly to zero."""
        log_barrier: NonNegative = 0.0005
        """The coefficient of -Σ log π over the choices, which decays linearly to zero."""
        proximal_weight: NonNegative = 0.0
        """The coefficient of KL(policy ‖ behaviour policy), which decays linearly to zero."""
        kl_weight: NonNegative = 0.0
        """The coefficient of KL(policy ‖ magnet). It does not decay."""
        reference: str = "uniform"
        """A fixed magnet: `uniform`, or an agent such as `champion@0.2`."""
        magnet_rounds: Annotated[int, Field(ge=0)] = 0
        """Above 0, the magnet is a copy of the policy, which is renewed after so many rounds."""
        temperature: Positive = DEFAULT_TEMPERATURE
        """The logits are the scores divided by this. The spec `RUN@T` samples at T."""
        critic_width: Annotated[int, Field(ge=1, le=MAX_WIDTH)] = 64
        """The units in each of the critic's two hidden layers."""
        critic_learning_rate: Positive = 0.003
        """The critic's peak learning rate. Unlike the policy's, it is not lower in fine-tuning."""
        sample_share: Annotated[float, Field(gt=0, le=1)] = 0.25
        """A bound on the expected fraction of decisions that are kept. 1 turns subsampling off."""

        def __post_init__(self) -> None:
            if self.magnet_rounds and not self.kl_weight:
                raise ValueError("magnet_rounds: the magnet pulls only with a kl_weight above 0")
            if self.magnet_rounds and self.reference != "uniform":
                raise ValueError("magnet_rounds: it replaces reference, so give only one of them")

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        width = settings.critic_width
        critic = perceptron([(_CRITIC_INPUTS, width), (width, width), (width, 1)])
        self.critic = learner.add_module("critic", critic, settings.critic_learning_rate)
        self.reference = None
        if settings.reference != "uniform":
            self.reference = learner.open_agent(settings.reference)
        self.magnet = learner.add_network("magnet", frozen=True) if settings.magnet_rounds else None

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        return {
            "init_share": 0.08,
            "learning_rate": 0.002,
            "batch_size": 1024,
            "hands_per_round": 1024,
        }

    def collect(self, self_play: SelfPlay) -> Experience:
        trajectories = self_play.trajectories(self.settings.temperature)
        target = self_play.teacher or self.reference
        if target:
            teacher_or_reference = trajectories.probabilities_of(target)
        else:
            is_choice = trajectories.choices != NONE
            teacher_or_reference = is_choice / is_choice.sum(1, keepdim=True)
        warm_start = self_play.teacher is not None
        return Experience(
            trajectories, _critic_inputs(trajectories), teacher_or_reference, warm_start
        )

    def learn(self, chunks: list[Experience]) -> None:
        decisions = Trajectories.join([chunk.trajectories for chunk in chunks])
        critic_inputs = torch.cat([chunk.critic_inputs for chunk in chunks])
        teacher_or_reference = torch.cat([chunk.teacher_or_reference for chunk in chunks])
        with torch.no_grad():
            old_values = self._values(critic_inputs)
        advantages = generalized_advantages(decisions, old_values, self.settings.gae_lambda)
        value_targets = old_values + advantages

        warm_start = chunks[0].warm_start
        generator = self.learner.generator
        share = 1.0 if warm_start else self.settings.sample_share
        kept_rows, kept_weights = subsample(decisions, advantages, share, generator)

        for indices in self.learner.minibatches(len(kept_rows), self.settings.epochs):
            rows = kept_rows[indices]
            batch = decisions.select(rows)
            estimates = self.learner.estimate(batch.views, batch.choices)
            logits = estimates.scores / self.settings.temperature
            weights = kept_weights[indices]
            if warm_start:
                policy_loss = cross_entropy(logits, teacher_or_reference[rows])
                metrics = {"imitation_loss": policy_loss}
            else:
                magnet = self._magnet_policy(batch) if self.magnet else teacher_or_reference[rows]
                terms = self._policy_terms(logits, batch, advantages[rows], magnet)
                metrics = {name: (weights * term).mean() for name, term in terms.items()}
                policy_loss = self._regularized_loss(metrics)

            # The policy network's value head sees no hidden cards, and gives no advantages.
            value_loss = (weights * (estimates.values - value_targets[rows]).square()).mean()
            # The critic weights all decisions equally, so it has a uniform sample of its own.
            critic_rows = torch.randint(len(advantages), rows.shape, generator=generator)
            values = self._values(critic_inputs.index_select(0, critic_rows))
            critic_loss = (values - value_targets[critic_rows]).square().mean()
            loss = policy_loss + critic_loss + VALUE_WEIGHT * value_loss
            self.learner.step(loss, critic_loss=critic_loss, value_loss=value_loss, **metrics)

        # The first magnet is the policy that the warm start ends with.
        if self.magnet and (
            warm_start or (self.learner.rounds + 1) % self.settings.magnet_rounds == 0
        ):
            self.magnet.load_state_dict(self.learner.network.state_dict())

    def _magnet_policy(self, batch: Trajectories) -> Tensor:
        scores = self.learner.estimate(batch.views, batch.choices, self.magnet).scores
        return torch.softmax(scores / self.settings.temperature, 1)

    def _policy_terms(
        self, logits: Tensor, batch: Trajectories, advantages: Tensor, magnet: Tensor
    ) -> dict[str, Tensor]:
        """Return the clipped surrogate loss and the regularizers by name, each as `[decisions]`."""
        log_probabilities = log_policy(logits)
        probabilities = logits.softmax(1)
        chosen_log_probabilities = log_probabilities.gather(1, batch.chosen[:, None]).squeeze(1)
        ratio = (chosen_log_probabilities - batch.log_probabilities).exp()
        clipped_ratio = ratio.clamp(1 - self.settings.clip, 1 + self.settings.clip)
        # Only a fixed agent needs a floor. It would bend a magnet that is the policy's own copy.
        floor = _MIN_REFERENCE_PROBABILITY if self.reference else _TINY
        log_magnet = magnet.clamp(min=floor).log()
        terms = {
            "policy_loss": -torch.minimum(ratio * advantages, clipped_ratio * advantages),
            "entropy": -(probabilities * log_probabilities).sum(1),
            # Unlike the entropy, the barrier still has a gradient for an action that has died out.
            "log_barrier": -log_probabilities.sum(1),
            "kl_from_reference": (probabilities * (log_probabilities - log_magnet)).sum(1),
            "clip_fraction": (ratio != clipped_ratio).float(),
        }
        if self.settings.proximal_weight:
            log_ratios = log_probabilities - batch.probabilities.clamp(min=_TINY).log()
            terms["kl_from_behaviour"] = (probabilities * log_ratios).sum(1)
        return terms

    def _regularized_loss(self, means: dict[str, Tensor]) -> Tensor:
        settings = self.settings
        decay = 1 - self.learner.fraction_done
        loss: Tensor = means["policy_loss"] + settings.kl_weight * means["kl_from_reference"]
        loss -= decay * settings.entropy * means["entropy"]
        loss += decay * settings.log_barrier * means["log_barrier"]
        if settings.proximal_weight:
            loss += decay * settings.proximal_weight * means["kl_from_behaviour"]
        return loss

    def _values(self, critic_inputs: Tensor) -> Tensor:
        with mixed_precision(self.learner.device):
            values: Tensor = self.critic(critic_inputs.to(compute_dtype(self.learner.device)))
        return values.float().squeeze(1)


def generalized_advantages(decisions: Trajectories, values: Tensor, gae_lambda: float) -> Tensor:
    """Return GAE(λ) without a discount, in units of the reward, as `[decisions]`."""
    not_done = ~decisions.dones
    td_errors = decisions.rewards + not_done * values.roll(-1) - values
    advantages = td_errors
    # Each pass carries the TD errors one row further back, up to the longest trajectory.
    for _ in range(_MAX_TRAJECTORY_LENGTH - 1):
        advantages = td_errors + gae_lambda * not_done * advantages.roll(-1)
    return advantages


def subsample(
    decisions: Trajectories, advantages: Tensor, share: float, generator: torch.Generator
) -> tuple[Tensor, Tensor]:
    """Keep at most `share` of the rows on average. Returns them, and their importance weights.

    A row is kept with a probability that grows with |advantage| * (1 - π(action)), which is about
    the size of its policy gradient. With the weights, a mean over the kept rows estimates the mean
    over all of them.
    """
    gradient_sizes = advantages.abs() * (1 - decisions.log_probabilities.exp())
    if share == 1 or not gradient_sizes.mean() > 0:
        return torch.arange(len(advantages)), torch.ones_like(advantages)
    priorities = gradient_sizes / gradient_sizes.mean() + _MIN_PRIORITY
    keep_probabilities = (share * priorities / priorities.mean()).clamp(max=1)
    is_kept = torch.rand(len(advantages), generator=generator) < keep_probabilities
    weights = keep_probabilities.mean() / keep_probabilities[is_kept]
    return is_kept.nonzero().squeeze(1), weights


def _critic_inputs(trajectories: Trajectories) -> Tensor:
    no_actions = trajectories.choices[:, :0].contiguous()
    inputs = encode_batch(_CRITIC_ENCODER, trajectories.views, no_actions).inputs
    return torch.cat([inputs, trajectories.hidden_cards.flatten(1)], 1)
