"""Finding the algorithm that a run names, and checking the settings that belong to it."""

import dataclasses
import inspect
import math
import pkgutil
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from euchre_agents.external.loading import load_object
from euchre_env._support.validation import first_problem
from euchre_env.errors import EuchreError

# These are imported only when they are needed, since they import torch.
BUILT_IN_ALGORITHMS = {
    "rollouts": "euchre_training.algorithms.rollouts:Rollouts",
    "ppo": "euchre_training.algorithms.ppo:Ppo",
    "clone": "euchre_training.algorithms.clone:Clone",
}


def load_algorithm(name: str) -> Any:
    """Return the subclass of `Algorithm` that `name` stands for. This runs a user's code."""
    if name in BUILT_IN_ALGORITHMS:
        return pkgutil.resolve_name(BUILT_IN_ALGORITHMS[name])
    algorithm = load_object(name)
    base = pkgutil.resolve_name("euchre_training:Algorithm")
    if not (isinstance(algorithm, type) and issubclass(algorithm, base)):
        raise EuchreError(f"{name} is not a subclass of euchre_training.Algorithm")
    if inspect.isabstract(algorithm):
        raise EuchreError(f"the algorithm {name} must define both collect and learn")
    if not dataclasses.is_dataclass(getattr(algorithm, "Settings", None)):
        raise EuchreError(f"the Settings of the algorithm {name} must be a dataclass")
    return algorithm


def checked_settings(
    name: str, settings_type: type, given: Mapping[str, Any], shared_names: Collection[str]
) -> Any:
    """Return the `Settings` of the algorithm `name`, with the `given` values converted."""
    own_names = [field.name for field in dataclasses.fields(settings_type)]
    for setting in own_names:
        if setting in shared_names:
            raise EuchreError(f"the algorithm {name} redefines the trainer's setting {setting}")
    for setting in given:
        if setting not in own_names:
            raise EuchreError(
                f"bad training setting {setting}: there is no such setting. "
                f"The algorithm {name} adds {', '.join(own_names) or 'none'} to the trainer's"
            )
    try:
        settings: Any = TypeAdapter(settings_type).validate_python(dict(given))
    except ValidationError as error:
        raise EuchreError(f"bad training setting {first_problem(error)}") from None
    for setting, value in dataclasses.asdict(settings).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise EuchreError(f"bad training setting {setting}: it must be finite, not {value}")
    return settings


def plain_values(settings: Any) -> dict[str, Any]:
    """Return an algorithm's `Settings` as values that JSON can store."""
    return dict(TypeAdapter(type(settings)).dump_python(settings, mode="json"))
