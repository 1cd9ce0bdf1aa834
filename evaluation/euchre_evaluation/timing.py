"""Timing an agent's decisions, on deals that are the same for every agent."""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import fmean, stdev
from time import perf_counter

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.rollout.lineup import Lineup, checked_actions, same_seats
from euchre_agents.rollout.seating import seat_agents
from euchre_env._support.bits import bit
from euchre_env._support.threads import slices
from euchre_env.core.record_arrays import ViewArray, views_in
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import OVER
from euchre_env.core.state_arrays import new_tables, try_step, views_at
from euchre_env.view import Views
from euchre_evaluation.matches.decisions import decisions_in
from euchre_evaluation.matches.intervals import Estimate, t_critical_value

_SAMPLE_HANDS = 1200
_SAMPLES = 5
_FIRST_COUNT = 2
_GROWTH = 3
_DECISIONS_PER_HAND = 4  # This is about what one seat makes. It only sizes work.

_Timer = Callable[[int], float]
"""Returns the seconds that the agent takes for its next so many decisions."""


def seconds_per_decision(agent: Agent, seconds: float, rules: Rules = DEFAULT_RULES) -> Estimate:
    """The wall time of a move with a choice, when the agent is asked in batches on one thread.

    The measurement takes about `seconds`, but at least 16 decisions. A fault raises
    `AgentError`, as in a match.
    """
    positions = _sample_positions(rules)
    with agent.on_one_core(), seat_agents([agent]) as seating:
        (seated,) = seating.agents
        assert seated is not None
        if agent.has_memory:
            time_decisions = _timer_in_play(seated, rules, agent.tables_at_once)
        else:
            time_decisions = _timer_on_positions(seated, positions)
        count = _FIRST_COUNT
        time_decisions(count)  # The first call may load or compile the agent.
        while count * _GROWTH <= len(positions):
            # A second long timing shows that the first was not due to code that was compiled late.
            if all(time_decisions(count) > seconds / _SAMPLES for _ in range(2)):
                break
            count *= _GROWTH
        samples = [time_decisions(count) / count for _ in range(_SAMPLES)]
    margin = t_critical_value(_SAMPLES - 1) * stdev(samples) / math.sqrt(_SAMPLES)
    return Estimate.around(fmean(samples), margin).within(0, math.inf)


def _timer_on_positions(agent: Agent, positions: ViewArray) -> _Timer:
    asked = 0

    def time_decisions(count: int) -> float:
        nonlocal asked
        views = Views(positions.take(np.arange(asked, asked + count), mode="wrap"))
        asked += count
        batches = [views[part] for part in slices(count, agent.batch_size)]
        start = perf_counter()
        for batch in batches:
            checked_actions(agent, batch)
        return perf_counter() - start

    return time_decisions


def _timer_in_play(agent: Agent, rules: Rules, tables_at_once: int) -> _Timer:
    """An agent with memory must see the results of its own moves, so it plays South's hands.

    The time of its resets and forced moves is spread over its decisions.
    """
    lineup = Lineup([agent, Bot("heuristic")])
    dealt = 0

    def time_decisions(count: int) -> float:
        nonlocal dealt
        seconds = 0.0
        made = 0
        while made < count:
            hands = min(math.ceil((count - made) / _DECISIONS_PER_HAND), tables_at_once)
            states = new_tables(0, np.arange(dealt, dealt + hands), rules)
            dealt += hands
            lineup.start_games(np.ones(hands, bool))
            start = perf_counter()
            lineup.play(states, same_seats([0, 1, 1, 1], hands))
            seconds += perf_counter() - start
            made += len(decisions_in(states, bit(0)).actions)
        return seconds * count / made

    return time_decisions


@lru_cache(4)
def _sample_positions(rules: Rules) -> ViewArray:
    """The views of South's decisions in some of `heuristic`'s hands, in a random order."""
    heuristic = Bot("heuristic")
    states = new_tables(0, np.arange(_SAMPLE_HANDS), rules)
    found = []
    while len(tables := np.flatnonzero(states["current"]["phase"] != OVER)):
        view_records = views_at(states, tables)
        has_choice = view_records["legal"] & (view_records["legal"] - 1) != 0
        found.append(view_records[has_choice & (view_records["seat"] == 0)].tobytes())
        try_step(states, tables, heuristic.act(Views(view_records)))
    positions = views_in(b"".join(found))
    return positions.take(np.random.default_rng(0).permutation(len(positions)))
