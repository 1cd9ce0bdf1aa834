"""Every setting of a training run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, WrapValidator
from pydantic.dataclasses import dataclass

from euchre_agents.network.architecture import MAX_DEPTH, MAX_WIDTH, Architecture
from euchre_agents.network.encoders.catalogue import Inputs
from euchre_agents.pool import pool_members
from euchre_agents.specs import runs_code
from euchre_env._support.validation import first_problem
from euchre_env.core.rng import MAX_SEED
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import EuchreError

DEFAULT_MINUTES = 5.0
LEAST_SNAPSHOT_HANDS = 100
REMOVED_SETTINGS = ("temperature", "rival_spread", "rival_floor", "early_share")

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1, le=1 << 24)]

# A setting that may be left open. The trainer fills it in first of all, so no other code sees None.
T = TypeVar("T")
_OPEN = (None, "auto")
Open = Annotated[T, WrapValidator(lambda value, check: None if value in _OPEN else check(value))]
AUTO: Any = None


def _guests(pool: Any) -> str | dict[str, float]:
    """Specs by weight. A run's settings are stored, which an object cannot be."""
    members, _ = pool_members(pool)
    for member in members:
        if not isinstance(member, str | Path):
            raise ValueError(f"a guest is given by its spec or path, not as {member!r}")
    if isinstance(pool, str | Path):
        return str(pool)
    weights = pool if isinstance(pool, Mapping) else Counter(members)
    return {str(member): weights[member] for member in members}


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class TrainConfig:
    """docs/training.md explains how the parts work together."""

    minutes: Positive | None = None
    """Train for this long. With neither this nor `hands`, for 5 minutes."""
    hands: Annotated[int, Field(ge=1)] | None = None
    """Train on this many hands. With both limits, the first one reached ends the run."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    """Decides the deals and the first weights."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where the games are played and the network learns."""
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None
    """Cores to use; by default all."""

    network: Open[str] = AUTO
    """`scorer`, a plain `mlp`, or `MODULE:NAME` of your own."""
    inputs: Open[Inputs] = AUTO
    """`ranked` cards, those with their `history`, or the environment's `observation`."""
    width: Open[Annotated[int, Field(ge=1, le=MAX_WIDTH)]] = AUTO
    """Units in each hidden layer of a built-in network."""
    depth: Open[Annotated[int, Field(ge=1, le=MAX_DEPTH)]] = AUTO
    """Hidden layers of a built-in network."""
    candidates: Open[bool] = AUTO
    """Whether the network chooses only among the candidates, rather than all legal actions."""
    init: str = "heuristic"
    """A trained network to go on from, any other agent to learn from first, or `none`."""
    init_share: Share = 0.4
    """The most of a run that goes to the warm start, in which such an agent plays."""
    init_hands: Open[Annotated[int, Field(ge=0)]] = AUTO
    """It is also at most this many hands."""

    rules: Annotated[Rules, BeforeValidator(Rules.of)] = DEFAULT_RULES
    """The rules of most hands, and of the progress matches."""
    other_rules_share: Share = 0.1
    """The share of hands under rules drawn at random."""
    score_share: Share = 0.5
    """The share of hands that start from a random score instead of 0-0."""
    reward: str = "win"
    """`win` for the change in the chance of winning the game, `points`, or `MODULE:NAME`."""
    guest: Annotated[str | dict[str, float], BeforeValidator(_guests)] = "heuristic"
    """The agent or pool that fills the seats below. Progress is measured against its first."""
    guest_partner_share: Share = 0.1
    """The share of hands in which the guest takes one seat."""
    guest_opponents_share: Share = 0.3
    """The share of hands in which the guest takes both seats of a team."""

    hands_per_round: Open[Count] = AUTO
    """Hands played, by each process, between two spells of learning."""
    bid_share: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of bids that get rivals, which cost a whole hand each."""
    tie_share: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The share that is learned from, of the card decisions in which all rivals tie."""

    ranking: bool = True
    """Whether scores for cards learn by the ranking loss, rather than by squared error."""
    learning_rate: Open[Positive] = AUTO
    """At its height."""
    decay_share: Share = 0.7
    """The last share of the run, in which the learning rate falls in a line to zero."""
    weight_decay: NotNegative = 0.05
    """Decoupled, as in AdamW."""
    batch_size: Open[Count] = AUTO
    """Card decisions in one step of learning; a quarter as many bids come with them."""
    reuse: Positive = 1.5
    """The replay ratio: how often a decision is learned from. At most 1 in the warm start."""
    memory: Open[Count] = AUTO
    """The size of the replay buffer, in card decisions."""
    value_weight: NotNegative = 0.05
    """The weight of the position's value in the loss."""
    averaging: Annotated[float, Field(ge=0, lt=1)] = 0.99
    """The decay per step of the average of weights that plays and is saved; 0 turns it off."""

    report_seconds: Positive = 30.0
    """Time between two reports, each with a progress match and a save."""
    report_hands: Annotated[int, Field(ge=2, le=1 << 30, multiple_of=2)] = 10_000
    """Hands in a progress match."""
    keep_every: Annotated[int, Field(ge=LEAST_SNAPSHOT_HANDS)] | None = None
    """Keep a snapshot of the network after every so many hands."""

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        """A config from plain values, with one clear error for the first bad one."""
        try:
            return cls(**settings)
        except ValidationError as error:
            raise EuchreError(f"bad training setting {first_problem(error)}") from None

    def to_dict(self) -> dict[str, Any]:
        """Every setting by name."""
        return asdict(self)

    @property
    def architecture(self) -> Architecture:
        """The settings that shape the network."""
        return Architecture(self.network, self.inputs, self.width, self.depth, self.candidates)

    @property
    def guests(self) -> list[str]:
        """The specs in `guest`."""
        return [self.guest] if isinstance(self.guest, str) else list(self.guest)

    def guest_code(self) -> list[str]:
        """Those that name a user's code."""
        return list(filter(runs_code, self.guests))

    def code(self) -> list[str]:
        """The settings that name a user's code."""
        agents = self.guest_code() + [self.init] * runs_code(self.init)
        return agents + [name for name in (self.network, self.reward) if name and ":" in name]


def overridden(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A new limit of either kind replaces the old ones of both."""
    limits = dict.fromkeys(("minutes", "hands"))
    return settings | (limits if limits.keys() & changes.keys() else {}) | changes
