"""Reviews several games as one result. Its text, its JSON and its page list the same mistakes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from euchre_agents.specs import AgentLike
from euchre_env.errors import EuchreError
from euchre_env.records import GameRecord
from euchre_env.render.report import Report, Reported
from euchre_evaluation.coach.deal_review import (
    HandReference,
    Mistake,
    costliest_first,
    find_mistakes,
)
from euchre_evaluation.coach.judge import DEFAULT_DEALS, DEFAULT_JUDGE
from euchre_evaluation.coach.names import name_key, select_games
from euchre_evaluation.coach.player_summary import Summary, habits_report, totals_report
from euchre_evaluation.coach.review import Review, game_heading, game_report, review, summarize
from euchre_evaluation.progress import ProgressCallback, sub_progress


@dataclass(frozen=True)
class Reviews(Reported):
    """One or more reviewed games, and whose mistakes to list in each. Games count from 1."""

    games: Sequence[Review]
    seats: Sequence[int | None]  # by game; None stands for everyone
    worst: int | None = None  # the most mistakes to list for each game
    notes: Sequence[str] = ()  # sentences on games that were left out
    is_single_game: bool = False  # whether the input was one game that is not part of a match

    @cached_property
    def summary(self) -> list[Summary]:
        """Each player's totals."""
        return summarize(self.games)

    @property
    def listed_players(self) -> list[Summary]:
        """The totals of the players whose mistakes are listed in any game."""
        keys = {
            name_key(name)
            for game, listed_seat in zip(self.games, self.seats, strict=True)
            for seat, name in enumerate(game.names)
            if listed_seat in (None, seat)
        }
        return [total for total in self.summary if name_key(total.player) in keys]

    @property
    def game_numbers(self) -> range:
        """The games' numbers, in order."""
        return range(1, len(self.games) + 1)

    def mistakes(self, game: int) -> list[Mistake]:
        """The mistakes to list for the game with this number, the worst first."""
        mistakes = find_mistakes(self.games[game - 1].deals, game, self.seats[game - 1])
        return costliest_first(mistakes)[: self.worst]

    def game_heading(self, game: int) -> str:
        """Such as "Game 2: friday.egn, Club night"."""
        return game_heading(self.games[game - 1], game if len(self.games) > 1 else None)

    def hand_words(self, hand: HandReference) -> str:
        """Such as "game 2, deal 5"."""
        return hand.among(len(self.games))

    def report(self) -> Report:
        report = totals_report(self.summary) + habits_report(self.listed_players, self.hand_words)
        for number, game, seat in zip(self.game_numbers, self.games, self.seats, strict=True):
            report += game_report(game, self.game_heading(number), seat, self.worst)
        return report

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `--json` prints it.

        For one game, that is the fields of its `Review`, its `decisions` with the worst first, and
        the `summary`. For several games or a match, it is `games` and the `summary`.
        """
        games = [game.to_dict(seat) for game, seat in zip(self.games, self.seats, strict=True)]
        document = games[0] if self.is_single_game else {"games": games}
        return document | {"summary": list(map(asdict, self.summary))}


def review_games(
    records: Sequence[GameRecord],
    *,
    seat: str | None = None,
    worst: int | None = None,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = DEFAULT_JUDGE,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Reviews:
    """`review` each game, and list up to `worst` mistakes of one player in each.

    `seat` is that player's name, or else a seat's name or number. The default is the person in a
    game from the browser table, and otherwise everyone. A game without the player is left out, and
    so is one that was given before.
    """
    if not records:
        raise EuchreError("there is no game to review")
    if worst is not None and worst < 1:
        raise EuchreError(f"worst must be at least 1, not {worst}")
    selection = select_games(records, seat)
    games = []
    for number, record in enumerate(selection.games):
        part = sub_progress(progress, number, len(selection.games))
        games.append(
            review(record, deals=deals, judge=judge, seed=seed, threads=threads, progress=part)
        )
    is_single_game = len(records) == 1 and records[0].index_in_match is None
    return Reviews(games, selection.seats, worst, selection.notes, is_single_game)
