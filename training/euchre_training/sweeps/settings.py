"""The settings that a sweep's runs share, and the config that they give each variant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from pydantic import TypeAdapter

from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.specs import BUILT_IN_PREFIX, weights_path
from euchre_env.errors import EuchreError, whole_number
from euchre_training.algorithm_settings import load_algorithm, plain_values
from euchre_training.config import (
    DEFAULT_MINUTES,
    MAX_SNAPSHOTS,
    MIN_SNAPSHOT_HANDS,
    TrainConfig,
    convert_specs,
    overridden,
)
from euchre_training.defaults import fill_auto_settings
from euchre_training.selfplay.rewards import BUILT_IN_REWARDS

CPU_CLOCK_REASON = "a sweep counts CPU time, so that a busy machine favours no variant"

_TRAINER_NAMES = set(TrainConfig().without_algorithm_defaults())

# This spaces a curve's points by hands, for a budget in minutes. Stored sweeps depend on its value.
_POINT_HANDS_PER_MINUTE = 250_000

# Sweeps were first stored without a `clock`. They go by wall time, and their runs of `rollouts`
# keep these defaults, which were stored as if they had been given.
_WALL_CLOCK_DEFAULTS = {
    "init_share": 0.4,
    "bid_share": 0.5,
    "tie_share": 0.1,
    "ranking": True,
    "reuse": 1.5,
    "memory": None,
    "value_weight": 0.05,
}

Changes = Mapping[str, Any]  # These are the settings by which a variant differs.


@dataclass(frozen=True)
class SharedSettings:
    """The trainer's settings, and those that were given for the variants' algorithms.

    Each of `algorithm_settings` goes to the algorithms that have a setting of its name.
    """

    trainer: TrainConfig
    algorithm_settings: dict[str, Any]
    # In a sweep of format 1 or 2, a user's own reward does not turn action pruning off.
    prunes_under_any_reward: bool = False

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        trainer_settings, algorithm_settings = _split(settings)
        return cls(TrainConfig.of(trainer_settings), algorithm_settings)

    @classmethod
    def from_stored(cls, settings: dict[str, Any]) -> Self:
        if "clock" in settings:
            return cls.of(settings)
        given = dict(settings)
        for name, default in _WALL_CLOCK_DEFAULTS.items():
            if given.get(name) == default:
                given.pop(name, None)
        return cls.of(given | {"clock": "wall"})

    def to_stored(self) -> dict[str, Any]:
        plain = TypeAdapter(dict[str, Any]).dump_python(self.algorithm_settings, mode="json")
        return self.trainer.without_algorithm_defaults() | dict(plain)

    def trainer_config(self, changes: Changes) -> TrainConfig:
        """Return a variant's config without the algorithm's own settings. This runs no code."""
        trainer_changes, _ = _split(changes)
        settings = self.trainer.without_algorithm_defaults()
        return TrainConfig.of(overridden(settings, trainer_changes))

    def variant_config(self, changes: Changes) -> TrainConfig:
        """Return a variant's config, with every setting of its algorithm checked and converted."""
        config = self.trainer_config(changes)
        algorithm = load_algorithm(config.algorithm)
        if config.device == "cuda" and not algorithm.runs_on_cuda:
            raise EuchreError(
                f"the algorithm {config.algorithm} cannot run on device cuda: use cpu"
            )

        settings = config.without_algorithm_defaults()
        if config.clock == "wall" and config.algorithm == "rollouts":
            for name, default in _WALL_CLOCK_DEFAULTS.items():
                if settings.get(name) is None:
                    settings[name] = default
        for setting in fields(algorithm.Settings):
            if setting.name in self.algorithm_settings:
                settings[setting.name] = self.algorithm_settings[setting.name]
        settings, own_settings = _split(settings)
        _, own_changes = _split(changes)

        config = TrainConfig.of(settings | {"algorithm_settings": own_settings | own_changes})
        return TrainConfig.of(settings | plain_values(config.settings_for(algorithm)))

    def run_config(self, variant_config: TrainConfig, seed: int) -> TrainConfig:
        """Return the config of one of a variant's runs."""
        config = replace(variant_config, seed=seed)
        if self.prunes_under_any_reward and config.reward not in BUILT_IN_REWARDS:
            weights = weights_path(config.init)
            init_network = StoredNetwork(weights) if weights else None
            algorithm = load_algorithm(config.algorithm)
            filled = fill_auto_settings(replace(config, reward="win"), algorithm, init_network, 1)
            config = replace(config, candidates=filled.candidates)
        return config


def as_shown(config: TrainConfig) -> dict[str, Any]:
    """Return every setting, with one spelling for each built-in agent."""
    return convert_specs(config, lambda spec: spec.removeprefix(BUILT_IN_PREFIX)).to_dict()


def shared_settings(
    config: TrainConfig | Mapping[str, Any],
    variants: Sequence[Changes],
    points: int,
    stored: SharedSettings | None,
) -> SharedSettings:
    """Add a sweep's own choices to `config`: one core, the clock, and snapshots for the curves.

    The `points` of a curve lie at equal CPU time if that alone limits the runs, and otherwise at
    equal numbers of hands. A `stored` sweep keeps its clock and its kind of points.
    """
    points = whole_number("points", points, 1, MAX_SNAPSHOTS)
    if isinstance(config, TrainConfig):
        config = config.without_algorithm_defaults()
    elif config.get("clock") == "wall":
        raise EuchreError(f"clock cannot be wall: {CPU_CLOCK_REASON}")
    given = SharedSettings.of(config)
    trainer = given.trainer
    if trainer.keep_every and trainer.keep_count:
        raise EuchreError("a sweep's curves go by keep_every or by keep_count: give only one")
    points = trainer.keep_count or points

    clock = stored.trainer.clock if stored else "cpu"
    limited_in_hands = trainer.hands or any(changes.get("hands") for changes in variants)
    stored_by_hands = stored and (clock == "wall" or stored.trainer.keep_every)
    keep_every = trainer.keep_every
    keep_count = None
    if keep_every is None and points > 1:
        if limited_in_hands or stored_by_hands:
            minutes = trainer.minutes or DEFAULT_MINUTES
            hands = trainer.hands or round(_POINT_HANDS_PER_MINUTE * minutes)
            keep_every = max(hands // points, MIN_SNAPSHOT_HANDS)
        else:
            keep_count = points
    trainer = replace(trainer, threads=1, clock=clock, keep_every=keep_every, keep_count=keep_count)
    prunes_under_any_reward = stored is not None and stored.prunes_under_any_reward
    return SharedSettings(trainer, given.algorithm_settings, prunes_under_any_reward)


def _split(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the trainer's settings, and the others."""
    trainer = {name: value for name, value in settings.items() if name in _TRAINER_NAMES}
    others = {name: value for name, value in settings.items() if name not in _TRAINER_NAMES}
    return trainer, others
