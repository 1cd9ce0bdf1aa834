"""The settings of a training run, and their validation.

The docstring of each field is one line, which becomes its row in docs/reference/training.md.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, field, fields, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic.dataclasses import dataclass

from euchre_agents.network.architecture import MAX_DEPTH, MAX_WIDTH, Architecture
from euchre_agents.network.encoders.catalogue import Inputs
from euchre_agents.pool import pool_members
from euchre_agents.specs import as_built_in, parse, path_spec, runs_code
from euchre_env._support.validation import first_problem
from euchre_env.core.rng import MAX_SEED
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.errors import EuchreError
from euchre_training.algorithm_settings import (
    BUILT_IN_ALGORITHMS,
    checked_settings,
    load_algorithm,
    plain_values,
)

DEFAULT_MINUTES = 5.0
MIN_SNAPSHOT_HANDS = 100
MAX_SNAPSHOTS = 1000
NO_INIT = "none"

Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1, le=1 << 24)]


def _allow_auto(value: Any, validate: Callable[[Any], Any]) -> Any:
    return None if value in (None, "auto") else validate(value)


# An `OrAuto` setting may be left `auto`, which is held as None. The trainer fills those in
# before anything else, so their types leave None out.
T = TypeVar("T")
OrAuto = Annotated[T, WrapValidator(_allow_auto)]
AUTO: Any = None


def _storable_spec(agent: Any) -> str:
    """Return the spec of an agent. An object is refused, as it cannot be saved."""
    if not isinstance(agent, str | Path):
        raise ValueError(f"an agent is given by its spec or path, not as {agent!r}")
    return path_spec(agent) if isinstance(agent, Path) else agent


def _storable_pool(pool: Any) -> str | dict[str, float]:
    """Return one spec, or the weights of several."""
    if isinstance(pool, str | Path):
        return _storable_spec(pool)
    members, _ = pool_members(pool)
    specs = [_storable_spec(member) for member in members]
    if isinstance(pool, Mapping):
        return {spec: pool[member] for spec, member in zip(specs, members, strict=True)}
    return dict(Counter(specs))


def _init_spec(agent: Any) -> str:
    if isinstance(agent, str) and agent.strip().lower() == NO_INIT:
        return NO_INIT
    return _storable_spec(agent)


def _refuse_code_object(value: Any) -> Any:
    if callable(value):
        name = getattr(value, "__name__", type(value).__name__)
        raise ValueError(
            "a run stores the name of your code, so that it can be loaded again. "
            f"Put {name} in a file, and give the text 'PATH.py:{name}'"
        )
    return value


CodeName = Annotated[str, BeforeValidator(_refuse_code_object)]


def _algorithm_name(name: str) -> str:
    if ":" in name:
        return name
    if name.strip().lower() not in BUILT_IN_ALGORITHMS:
        raise ValueError(f"it must be {', '.join(BUILT_IN_ALGORITHMS)} or PATH.py:NAME")
    return name.strip().lower()


def _with_our_errors(config_class: type[T]) -> type[T]:
    """Make a pydantic dataclass raise an `EuchreError` that names the bad setting."""
    validate = config_class.__init__

    @wraps(validate)
    def initialize(self: T, *arguments: Any, **settings: Any) -> None:
        try:
            validate(self, *arguments, **settings)
        except ValidationError as error:
            problem = first_problem(error).removeprefix("bad training setting ")
            raise EuchreError(f"bad training setting {problem}") from None

    config_class.__init__ = initialize  # type: ignore[assignment, method-assign]
    return config_class


@_with_our_errors
@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class TrainConfig:
    """The settings of a training run.

    The algorithm's own settings are given and read like the others, as in
    `TrainConfig(algorithm="ppo", clip=0.1).clip`.
    """

    minutes: Positive | None = None
    """Train for this many minutes. With neither this nor `hands`, train for 5."""
    hands: Annotated[int, Field(ge=1)] | None = None
    """Train on this many hands. With both limits, the first one reached ends the run."""
    clock: Literal["wall", "cpu"] = "wall"
    """What `minutes` counts: `wall` time, or the `cpu` time of all threads and ranks together."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    """The seed of the deals, the batches and the initial weights."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where the hands are played and the network learns: `cpu` or `cuda`."""
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None
    """The cores that each process uses. By default, a machine's processes divide its cores."""

    algorithm: Annotated[CodeName, AfterValidator(_algorithm_name)] = "rollouts"
    """`rollouts`, `ppo`, `clone`, or `PATH.py:NAME` of your own."""
    network: OrAuto[CodeName] = AUTO
    """The architecture: `scorer`, a plain `mlp`, or `MODULE:NAME` of your own."""
    inputs: OrAuto[Inputs] = AUTO
    """The encoding: `ranked` cards, those with `history`, or the environment's `observation`."""
    width: OrAuto[Annotated[int, Field(ge=1, le=MAX_WIDTH)]] = AUTO
    """The units in each hidden layer of a built-in network."""
    depth: OrAuto[Annotated[int, Field(ge=1, le=MAX_DEPTH)]] = AUTO
    """The number of hidden layers in a built-in network."""
    candidates: OrAuto[bool] = AUTO
    """Action pruning: whether the network chooses among the candidates or all legal actions."""
    init: Annotated[str, BeforeValidator(_init_spec)] = "builtin:heuristic"
    """A network to fine-tune, any other agent as the teacher of the warm start, or `none`."""
    init_share: OrAuto[Fraction] = AUTO
    """The warm start ends with the round that reaches this fraction of the budget."""
    init_hands: OrAuto[Annotated[int, Field(ge=0)]] = AUTO
    """The warm start also ends with the round that reaches this many hands."""

    rules: Annotated[Rules, BeforeValidator(Rules.of)] = DEFAULT_RULES
    """The rules of the progress matches, and of all hands that do not get random ones."""
    other_rules_share: Fraction = 0.1
    """The fraction of hands that are played under random rules."""
    score_share: Fraction = 0.5
    """The fraction of hands that start from a random score instead of 0-0."""
    reward: CodeName = "win"
    """`win` for the change in the chance of winning the game, `points`, or `MODULE:NAME`."""
    guest: Annotated[str | dict[str, float], BeforeValidator(_storable_pool)] = "builtin:heuristic"
    """The co-player, or a pool of them. The first at the run's start plays the progress matches."""
    guest_partner_share: Fraction = 0.1
    """The fraction of hands in which a co-player takes one seat, as the network's partner."""
    guest_opponents_share: Fraction = 0.3
    """The fraction of hands in which a co-player takes both seats of the opposing team."""

    hands_per_round: OrAuto[Count] = AUTO
    """The hands that each process plays in one round, with the same weights."""

    learning_rate: OrAuto[Positive] = AUTO
    """The peak of the learning rate's schedule."""
    decay_share: Fraction = 0.7
    """The last fraction of the budget, in which the learning rate decays linearly to zero."""
    weight_decay: NonNegative = 0.05
    """The decoupled weight decay of AdamW."""
    batch_size: OrAuto[Count] = AUTO
    """The decisions in one gradient step."""
    averaging: Annotated[float, Field(ge=0, lt=1)] = 0.99
    """The EMA decay, per step, of the weights that are evaluated and saved. 0 turns the EMA off."""
    play_temperature: OrAuto[NonNegative] = AUTO
    """The saved agent samples at this temperature. For the built-in algorithms it is 0: greedy."""

    report_seconds: Positive = 30.0
    """The seconds between two reports. Each plays a progress match and saves the run."""
    report_hands: Annotated[int, Field(ge=2, le=1 << 30, multiple_of=2)] = 10_000
    """The hands in a progress match."""
    keep_every: Annotated[int, Field(ge=MIN_SNAPSHOT_HANDS)] | None = None
    """Keep a snapshot of the network after every so many hands."""
    keep_count: Annotated[int, Field(ge=1, le=MAX_SNAPSHOTS)] | None = None
    """Keep this many snapshots, at equal fractions of the budget. The last is at its end."""

    # These are the algorithm's own settings that were given explicitly.
    algorithm_settings: dict[str, Any] = field(default_factory=dict, hash=False)

    @model_validator(mode="before")
    @classmethod
    def _gather_algorithm_settings(cls, arguments: Any) -> Any:
        """Every keyword that is not a field of this class is meant for the algorithm."""
        keywords = dict(arguments.kwargs or {})
        own = dict(keywords.pop("algorithm_settings", {}))
        for name in list(keywords):
            if name not in _shared_names():
                own[name] = keywords.pop(name)
        return type(arguments)(arguments.args, keywords | {"algorithm_settings": own})

    def __post_init__(self) -> None:
        # A user's algorithm is checked only when a run starts, as a stored config must run no code.
        if self.algorithm_settings and self.algorithm in BUILT_IN_ALGORITHMS:
            converted = self._algorithm_values()
            for name in self.algorithm_settings:
                self.algorithm_settings[name] = converted[name]

    def __getattr__(self, name: str) -> Any:
        is_setting = not name.startswith("_") and "algorithm_settings" in vars(self)
        values = self._algorithm_values() if is_setting else {}
        if name not in values:
            raise AttributeError(f"there is no training setting {name!r}")
        return values[name]

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        """Make a config from plain values. The error for a bad one names the setting."""
        return cls(**settings)

    def to_dict(self) -> dict[str, Any]:
        """Return every setting by name."""
        return self.without_algorithm_defaults() | self._algorithm_values()

    def without_algorithm_defaults(self) -> dict[str, Any]:
        """Return the trainer's settings by name, and those of the algorithm that were given."""
        settings = asdict(self)
        algorithm_settings = settings.pop("algorithm_settings")
        return settings | dict(algorithm_settings)

    def settings_for(self, algorithm: Any) -> Any:
        """Return the checked `Settings` of the class that `algorithm` names."""
        given = self.algorithm_settings
        return checked_settings(self.algorithm, algorithm.Settings, given, _shared_names())

    def _algorithm_values(self) -> dict[str, Any]:
        if self.algorithm not in BUILT_IN_ALGORITHMS:
            return self.algorithm_settings
        return plain_values(self.settings_for(load_algorithm(self.algorithm)))

    @property
    def architecture(self) -> Architecture:
        """The settings that shape the network."""
        return Architecture(self.network, self.inputs, self.width, self.depth, self.candidates)

    @property
    def guests(self) -> list[str]:
        """The specs of the co-players in `guest`."""
        return [self.guest] if isinstance(self.guest, str) else list(self.guest)

    def guest_code(self) -> list[str]:
        """Return the specs in `guest` that name a user's code."""
        return list(filter(runs_code, self.guests))

    def user_code(self) -> list[str]:
        """Return the values of all the settings that name a user's code."""
        code = self.guest_code()
        if runs_code(self.init):
            code.append(self.init)
        for name in (self.algorithm, self.network, self.reward):
            if name and ":" in name:
                code.append(name)
        return code


def _shared_names() -> set[str]:
    return {setting.name for setting in fields(TrainConfig)}


def convert_specs(config: TrainConfig, convert: Callable[[str], str]) -> TrainConfig:
    """Return `config` with `convert` applied to each setting that is known to name an agent."""
    guest: str | dict[str, float]
    if isinstance(config.guest, str):
        guest = convert(config.guest)
    else:
        guest = {}
        for spec, weight in config.guest.items():
            guest[convert(spec)] = guest.get(convert(spec), 0) + weight
    algorithm_settings = dict(config.algorithm_settings)
    if config.algorithm in BUILT_IN_ALGORITHMS:
        for name in algorithm_settings.keys() & {"teacher", "reference"}:
            algorithm_settings[name] = convert(algorithm_settings[name])
    init = convert(config.init)
    return replace(config, init=init, guest=guest, algorithm_settings=algorithm_settings)


def accept_specs(config: TrainConfig) -> TrainConfig:
    """Check the specs that a caller gave, and make each built-in name among them explicit.

    A name then keeps its meaning when a run of that name appears, which may be this one.
    """

    def accept(spec: str) -> str:
        parse(spec)  # This refuses a name that is ambiguous now.
        return as_built_in(spec)

    return convert_specs(config, accept)


def overridden(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `settings` with `changes`. A new limit of either kind replaces both old limits."""
    if "minutes" in changes or "hands" in changes:
        settings = settings | {"minutes": None, "hands": None}
    return settings | changes
