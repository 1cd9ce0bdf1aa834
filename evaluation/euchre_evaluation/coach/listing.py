"""Which mistakes of some reviewed games to show. The text and the page show the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from euchre_evaluation.coach.habits import HandReference, Mistake, find_mistakes
from euchre_evaluation.coach.names import name_key
from euchre_evaluation.coach.player_summary import Summary

if TYPE_CHECKING:
    from euchre_evaluation.coach.review import Review


@dataclass(frozen=True)
class Listing:
    """One or more reviews, and whose mistakes to list in each."""

    reviews: Sequence[Review]
    seats: Sequence[int | None]  # by game; None stands for everyone
    most: int | None = None  # the most mistakes to list for each game
    notes: Sequence[str] = ()  # sentences on games that were left out

    @property
    def game_numbers(self) -> range:
        return range(1, len(self.reviews) + 1)

    def mistakes(self, game: int) -> list[Mistake]:
        """The mistakes to list for the game with this number, the worst first."""
        mistakes = find_mistakes(self.reviews[game - 1], game, self.seats[game - 1])
        return sorted(mistakes, key=lambda mistake: -mistake.decision.win_cost)[: self.most]

    def with_habits(self, players: Sequence[Summary]) -> list[Summary]:
        """Those of `players` whose habits are to be shown."""
        return [player for player in players if player.habits and self._is_listed(player)]

    def _is_listed(self, player: Summary) -> bool:
        """Whether this player's mistakes are listed in any game."""
        return any(
            name_key(name) == name_key(player.player) and listed_seat in (None, seat)
            for review, listed_seat in zip(self.reviews, self.seats, strict=True)
            for seat, name in enumerate(review.names)
        )

    def game_heading(self, game: int) -> str:
        """Such as "Game 2: friday.egn, Club night". A single game has no number."""
        review = self.reviews[game - 1]
        heading = ", ".join(filter(None, (review.file, review.title)))
        if len(self.reviews) == 1:
            return heading or "Game review"
        return f"Game {game}: {heading}" if heading else f"Game {game}"

    def hand_words(self, hand: HandReference) -> str:
        """Such as "game 2, deal 5"."""
        return f"deal {hand.deal}" if len(self.reviews) == 1 else str(hand)
