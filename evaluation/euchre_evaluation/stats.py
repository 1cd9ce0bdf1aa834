"""Self-play statistics: how often an agent that plays all four seats bids, fails or marches."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from euchre_agents.agent import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.engine import MAX_HANDS
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS, Array
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import whole_number
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.boards import Boards, Watcher
from euchre_evaluation.matches.hands import HandFacts, sum_by_row
from euchre_evaluation.matches.intervals import Estimate, Interval, RunningSums
from euchre_evaluation.matches.match import MAX_COUNT, Match
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.provenance import Result, identities
from euchre_evaluation.progress import ProgressCallback

DEFAULT_GAMES = 10_000


@dataclass(frozen=True)
class Figure:
    """A statistic: the count that has its name in `FIGURES`, divided by the count named `per`."""

    per: str
    meaning: str
    club_table: float  # the published value for the club table, which the heuristic is modelled on


FIGURES = {
    "euchred": Figure("played", "hands played in which the makers are euchred", 0.16),
    "march": Figure("played", "hands played in which the makers take all five tricks", 0.17),
    "hands_per_game": Figure("games", "deals in a game, those thrown in included", 11.6),
    "round_one": Figure("hands_per_game", "deals on which the upcard is ordered up", 0.81),
    "round_two": Figure("hands_per_game", "deals on which trump is named in round two", 0.18),
    "thrown_in": Figure("hands_per_game", "deals on which all pass twice", 0.007),
    "dealer_side_makes": Figure(
        "played", "hands played in which the dealer's team made trump", 0.78
    ),
    "alone": Figure("played", "hands played in which the maker goes alone", 1 / 9),
    "lone_march": Figure("alone", "lone hands that take all five tricks", 0.42),
}


@dataclass(frozen=True, kw_only=True)
class TableStats(Result):
    """An agent's self-play statistics, each with its 95% interval.

    In the JSON, each figure is a key of its own with a `_ci` key beside it, and `source` has the
    club table's values. A hand counts as played unless it is thrown in.
    """

    games: int
    hands: int
    figures: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        for name, (value, interval) in fields.pop("figures").items():
            fields[name] = value
            fields[f"{name}_ci"] = interval
        fields["source"] = {name: figure.club_table for name, figure in FIGURES.items()}
        return fields

    def report(self) -> Report:
        rows = []
        for name, figure in FIGURES.items():
            measured = figure_text(name, *self.figures[name])
            rows.append((name, measured, figure_text(name, figure.club_table), figure.meaning))
        agent = self.agents["agent"].name
        return [
            f"{agent} in all four seats: {self.games:,} games, seed {self.seed}",
            "",
            TextTable(("figure", "measured, 95% interval", "club table", "meaning"), rows),
        ]


def figure_text(name: str, value: float, interval: Interval | None = None) -> str:
    """Format one of the `FIGURES`, with its interval if it has one."""
    style = ".2f" if FIGURES[name].per == "games" else ".1%"
    if interval is None:
        return f"{value:{style}}"
    low, high = interval
    return f"{value:{style}} [{low:{style}}, {high:{style}}]"


def table_stats(
    agent: AgentLike,
    games: int = DEFAULT_GAMES,
    *,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> TableStats:
    """Measure `agent` in self-play over `games` games. Intervals treat a game as one sample."""
    games = whole_number("games", games, 1, MAX_COUNT)
    rules = Rules.of(rules)
    seed = seed_or_random(seed)
    counter = StyleCounter()
    with open_agents(agent, timeout=timeout) as (player,):
        match = Match.self_play(player, games, seed, rules)
        tally = play(match, [counter], threads=threads, progress=progress)
    return TableStats(
        rules=rules,
        seed=seed,
        agents=identities({"agent": player}),
        games=games,
        hands=tally.result.hands,
        figures=counter.figures(),
    )


class StyleCounter(Watcher):
    """Counts the `FIGURES` in a match of self-play."""

    needs_hands = True

    def __init__(self) -> None:
        self._sums = RunningSums()

    def see(self, boards: Boards) -> None:
        self._sums.add(**_counts_by_game(boards))

    def figures(self) -> dict[str, Estimate]:
        figures = {}
        for name, figure in FIGURES.items():
            limit = MAX_HANDS if figure.per == "games" else 1
            figures[name] = self._sums.ratio(name, figure.per, rare_change=1).within(0, limit)
        return figures


def _counts_by_game(boards: Boards) -> dict[str, Array]:
    """Return every count that `FIGURES` names, each as `[games]`."""
    states, rows, _ = boards.every_hand
    facts = HandFacts(states)
    games = len(boards.hands)
    masks = {
        "played": facts.played,
        "euchred": facts.euchred,
        "march": facts.march,
        "round_one": facts.round_one,
        "round_two": facts.round_two,
        "thrown_in": ~facts.played,
        "dealer_side_makes": facts.played & (facts.makers_team == facts.dealer % TEAMS),
        "alone": facts.alone,
        "lone_march": facts.alone & facts.march,
    }
    counts = {name: sum_by_row(rows, mask, games) for name, mask in masks.items()}
    counts["games"] = np.ones(games)
    counts["hands_per_game"] = boards.hands[:, 0]
    return counts
