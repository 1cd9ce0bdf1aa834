"""A policy that was trained in one of the environments, as an agent."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.external.fingerprints import hash_of_object
from euchre_agents.external.python import checked_timeout, name_of
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.observation import Suits, is_relative, rename_actions
from euchre_env.view import Views


class PolicyAgent(Agent):
    """`policy(observations, masks)` gives the environments' action ids, a batch at a time.

    One that samples takes `seeds` as well, a row's `View.seed`. `suits` must be what it was trained
    with. A `timeout` given here overrides the match's.
    """

    batch_size = 2048

    def __init__(
        self,
        policy: Callable[..., Any],
        suits: Suits = "absolute",
        name: str | None = None,
        timeout: float | None = None,
    ) -> None:
        self.policy, self.name = policy, name or name_of(policy)
        self.timeout = None if timeout is None else checked_timeout(timeout)
        self.suits, self._relative = suits, is_relative(suits)
        self._seeds_parameter = _seeds_parameter(policy)

    @property
    def fingerprint(self) -> str | None:
        """Taken anew each time, as training may have moved the weights."""
        return vars(self).get("fingerprint") or hash_of_object(self.policy, self.suits)

    @fingerprint.setter
    def fingerprint(self, given: str | None) -> None:
        vars(self)["fingerprint"] = given

    def act(self, views: Views) -> Array:
        require_turn(views)
        name = self._seeds_parameter
        seeds = {name: views.records["seed"].astype(np.int64)} if name else {}
        actions = action_array(self.policy(*views.observations(self.suits), **seeds), len(views))
        return rename_actions(views.records, self._relative, actions)


def _seeds_parameter(policy: Callable[..., Any]) -> str | None:
    """The one called `seeds`, or a third that has no default."""
    with suppress(ValueError):  # compiled functions have no signature
        for place, parameter in enumerate(inspect.signature(policy).parameters.values()):
            plain = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            required = plain and parameter.default is parameter.empty
            if parameter.name == "seeds" or (place == 2 and required):
                return parameter.name
    return None
