"""A policy that was trained in one of the environments, as an agent."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, checked_timeout, has_reset, name_of, require_turn
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.observation import Suits, is_relative, rename_actions
from euchre_env.view import Views


class PolicyAgent(Agent):
    """Wraps `policy(observations, masks)`, which returns the environments' action ids for a batch.

    `suits` must be the option that it was trained with. A `timeout` given here overrides the
    match's.

    - A policy that samples should also take `seeds`, which holds each row's `View.seed`, a 31-bit
      integer. To report its probabilities too, define `probabilities(views)` in a subclass, with
      the actions in absolute suits.
    - A sequence model may take `history`, which is `Views.history(suits)`.
    - A policy with a method `reset()` has memory, and is called with a batch of one observation.
    """

    batch_size = 2048
    runs_users_code = True

    def __init__(
        self,
        policy: Callable[..., Any],
        suits: Suits = "absolute",
        name: str | None = None,
        timeout: float | None = None,
    ) -> None:
        self.policy = policy
        self.name = name or name_of(policy)
        self.timeout = None if timeout is None else checked_timeout(timeout)
        self.suits = suits
        self._relative = is_relative(suits)
        parameters = _extra_parameters(policy)
        self._seeds_parameter = _seeds_parameter(parameters)
        self._takes_history = any(parameter.name == "history" for parameter in parameters)
        if has_reset(policy) and not has_reset(self):
            self.reset = policy.reset  # type: ignore[attr-defined]

    def act(self, views: Views) -> Array:
        require_turn(views)
        observations, masks = views.observations(self.suits)
        extras: dict[str, object] = {}
        if self._seeds_parameter:
            extras[self._seeds_parameter] = views.records["seed"].astype(np.int64)
        if self._takes_history:
            extras["history"] = views.history(self.suits)
        actions = action_array(self.policy(observations, masks, **extras), len(views))
        return rename_actions(views.records, self._relative, actions)


def _extra_parameters(policy: Callable[..., Any]) -> list[inspect.Parameter]:
    """The policy's parameters after the observations and the masks."""
    try:
        parameters = inspect.signature(policy).parameters.values()
    except ValueError:  # A compiled function has no signature.
        return []
    return [
        parameter
        for position, parameter in enumerate(parameters)
        if position >= 2 or parameter.kind is parameter.KEYWORD_ONLY
    ]


def _seeds_parameter(extra_parameters: list[inspect.Parameter]) -> str | None:
    """The parameter called `seeds`, or the first besides `history` if that has no default."""
    others = [parameter for parameter in extra_parameters if parameter.name != "history"]
    for position, parameter in enumerate(others):
        plain = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        required = plain and parameter.default is parameter.empty
        if parameter.name == "seeds" or (position == 0 and required):
            return parameter.name
    return None
