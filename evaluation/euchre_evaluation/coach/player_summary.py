"""Adds up each player's mistakes over reviewed games, and how much of the result was luck."""

from collections.abc import Iterable
from dataclasses import dataclass

from euchre_env.core.engine import team_of
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_evaluation.coach.decision import Decision, DecisionKind
from euchre_evaluation.coach.review import Review


@dataclass
class Summary:
    """One player's totals. Losses are in points, and only mistakes count towards them."""

    player: str
    games: int = 0
    decisions: int = 0
    mistakes: int = 0
    lost_in_bids: float = 0.0
    lost_in_leads: float = 0.0
    lost_in_other_cards: float = 0.0
    margin: int = 0  # the team's points less the other team's
    luck: float = 0.0  # the margin that is left once both teams' mistakes are taken out


def summarize(reviews: Iterable[Review]) -> list[Summary]:
    """Each player's totals over `reviews`.

    Players are identified by name in a game whose four names differ, and otherwise by seat.
    """
    summaries: dict[str, Summary] = {}
    for game in reviews:
        decisions = [decision for deal in game.deals for decision in deal.decisions]
        margin, luck = _margin_and_luck(game)
        names = game.players if len(set(game.players)) == SEATS else SEAT_NAMES
        for seat, name in enumerate(names):
            own = [decision for decision in decisions if decision.seat == seat]
            mistakes = [decision for decision in own if decision.mistake]
            total = summaries.setdefault(name, Summary(name))
            total.games += 1
            total.decisions += len(own)
            total.mistakes += len(mistakes)
            total.lost_in_bids += _points_lost(mistakes, "bid")
            total.lost_in_leads += _points_lost(mistakes, "lead")
            total.lost_in_other_cards += _points_lost(mistakes, "card")
            total.margin += _sign(seat) * margin
            total.luck += _sign(seat) * luck
    return list(summaries.values())


def _margin_and_luck(game: Review) -> tuple[int, float]:
    """Team 0's margin over the deals whose result is known, with and without the mistakes."""
    finished = [deal for deal in game.deals if deal.finished]
    margin = sum(deal.points[0] - deal.points[1] for deal in finished)
    mistakes = (decision for deal in finished for decision in deal.decisions if decision.mistake)
    return margin, margin + sum(_sign(mistake.seat) * mistake.cost for mistake in mistakes)


def _points_lost(mistakes: list[Decision], kind: DecisionKind) -> float:
    return sum(mistake.cost for mistake in mistakes if mistake.kind == kind)


def _sign(seat: int) -> int:
    """The factor that turns a figure of team 0 into that of the seat's team."""
    return -1 if team_of(seat) else 1
