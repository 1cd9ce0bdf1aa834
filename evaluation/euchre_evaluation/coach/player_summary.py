"""What each player's mistakes add up to over some games, and what was luck."""

from collections.abc import Iterable
from dataclasses import dataclass

from euchre_env.core.engine import team_of
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_evaluation.coach.review import Review


@dataclass
class Summary:
    """One player's totals, in points. A tie with the best choice loses nothing."""

    player: str
    games: int = 0
    decisions: int = 0
    mistakes: int = 0
    lost_in_bids: float = 0.0
    lost_in_leads: float = 0.0
    lost_in_other_cards: float = 0.0
    margin: int = 0  # the team's points less the other's
    luck: float = 0.0  # the margin that is left once both teams' mistakes are taken out


def summarize(reviews: Iterable[Review]) -> list[Summary]:
    """A player is followed by name where a game's four names differ, and else by seat."""
    summaries: dict[str, Summary] = {}
    for game in reviews:
        decisions = [decision for deal in game.deals for decision in deal.decisions]
        mistakes = [decision for decision in decisions if decision.mistake]
        margin = sum(deal.points[0] - deal.points[1] for deal in game.deals if deal.finished)
        known = {deal.number for deal in game.deals if deal.finished}
        luck = margin + sum(_sign(d.seat) * d.cost for d in mistakes if d.deal in known)
        for seat, name in enumerate(
            game.players if len(set(game.players)) == SEATS else SEAT_NAMES
        ):
            total = summaries.setdefault(name, Summary(name))
            own = [decision for decision in mistakes if decision.seat == seat]
            total.games += 1
            total.decisions += sum(decision.seat == seat for decision in decisions)
            total.mistakes += len(own)
            total.lost_in_bids += sum(d.cost for d in own if d.kind == "bid")
            total.lost_in_leads += sum(d.cost for d in own if d.kind == "lead")
            total.lost_in_other_cards += sum(d.cost for d in own if d.kind == "card")
            total.margin += _sign(seat) * margin
            total.luck += _sign(seat) * luck
    return list(summaries.values())


def _sign(seat: int) -> int:
    return -1 if team_of(seat) else 1
