"""The figures of a table where one agent plays all four seats."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from euchre_agents.agent import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.engine import MAX_HANDS
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import TEAMS
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import whole_number
from euchre_evaluation.matches.duplicate import Duplicate
from euchre_evaluation.matches.hands import HandFacts, sum_by_row
from euchre_evaluation.matches.intervals import Estimate, RunningSums
from euchre_evaluation.matches.match import MAX_COUNT, ROLES, ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities

DEFAULT_GAMES = 10_000


@dataclass(frozen=True)
class Figure:
    """The count of the same name, divided by the count `per`."""

    per: str
    meaning: str
    club_table: float  # as published for the club table that the heuristic is modelled on


FIGURES = {
    "euchred": Figure("played", "hands played in which the makers are euchred", 0.16),
    "march": Figure("played", "hands played in which the makers take all five tricks", 0.17),
    "hands_per_game": Figure("games", "deals in a game, those thrown in included", 11.6),
    "round_one": Figure("hands_per_game", "deals on which the turned card is ordered", 0.81),
    "round_two": Figure("hands_per_game", "deals on which trump is named in round two", 0.18),
    "thrown_in": Figure("hands_per_game", "deals on which all pass twice", 0.007),
    "dealer_side_makes": Figure("played", "hands played in which the dealer's side made", 0.78),
    "alone": Figure("played", "hands played in which the maker goes alone", 1 / 9),
    "lone_march": Figure("alone", "lone hands that take all five tricks", 0.42),
}


@dataclass(frozen=True, kw_only=True)
class TableStats(Result):
    """How often an agent's own table does what; each figure has its interval."""

    games: int
    hands: int
    figures: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        for name, (value, interval) in fields.pop("figures").items():
            fields |= {name: value, f"{name}_ci": interval}
        return fields | {"source": {name: figure.club_table for name, figure in FIGURES.items()}}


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
    """Self-play over `games` games. Intervals take the game as the unit."""
    games, rules = whole_number("games", games, 1, MAX_COUNT), Rules.of(rules)
    seed, tally = seed_or_random(seed), RunningSums()
    with open_agents(agent, timeout=timeout) as (player,):
        players = [player] * len(ROLES)
        table = Duplicate(players, rules, seed, True, tables=1, keep_hands=True)
        for boards in table.play(games, threads):
            states, rows, _ = boards.every_hand
            hands, count = HandFacts(states), len(boards.hands)
            marks = {
                "played": hands.called,
                "euchred": hands.euchred,
                "march": hands.march,
                "round_one": hands.round_one,
                "round_two": hands.round_two,
                "thrown_in": ~hands.called,
                "dealer_side_makes": hands.called & (hands.makers_team == hands.dealer % TEAMS),
                "alone": hands.alone,
                "lone_march": hands.alone & hands.march,
            }
            counts = {name: sum_by_row(rows, mark, count) for name, mark in marks.items()}
            tally.add(games=np.ones(count), hands_per_game=boards.hands[:, 0], **counts)
            if progress:
                progress(tally.units / games)
    figures = {
        name: tally.ratio(name, figure.per, event=1).within(
            0, MAX_HANDS if figure.per == "games" else 1
        )
        for name, figure in FIGURES.items()
    }
    return TableStats(
        rules=rules,
        seed=seed,
        agents=identities({"agent": player}),
        games=games,
        hands=tally.total("hands_per_game"),
        figures=figures,
    )
