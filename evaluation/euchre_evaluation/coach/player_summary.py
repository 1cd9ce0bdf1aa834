"""Each player's rating and mistakes over reviewed games, and how much of the result was luck."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from euchre_env.core.engine import team_of
from euchre_env.core.rules import Rules
from euchre_env.render.figures import fixed, signed
from euchre_env.render.report import NARROW, LinePlot, Note, Report, Reported, TextTable
from euchre_evaluation.coach.deal_review import DealReview, HandReference, find_mistakes
from euchre_evaluation.coach.decision import Decision, DecisionKind, worst_first
from euchre_evaluation.coach.habits import Habit, costliest_habits
from euchre_evaluation.coach.reasons.figures import chance_text
from euchre_evaluation.luck.intervals import gain_trend, is_too_wide, mean_gain
from euchre_evaluation.luck.recorded_games import Rating
from euchre_evaluation.matches.hands import blunder_allowance
from euchre_evaluation.matches.intervals import Estimate, Interval

_LEAST_GAMES_FOR_TREND = 3


@dataclass
class Summary(Reported):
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
    habits: list[Habit] = field(default_factory=list)  # of all the mistakes, the costliest first

    hands: int = 0  # those that were rated
    # This is the luck-adjusted gain over `heuristic` in the player's seat, or None without hands.
    points_per_hand: float | None = None
    points_per_hand_ci: Interval | None = None
    approximate: bool = False  # whether the other players' policies had to be modelled in any game
    by_game: list[float | None] = field(default_factory=list)  # each game's points a hand, in order
    trend: float | None = None  # their change from one game to the next, given three games or more
    trend_ci: Interval | None = None

    def report(self) -> Report:
        return [*totals_report([self]), *habits_report([self], str)]


class Appearance(NamedTuple):
    """One player's part in one reviewed game."""

    name: str
    game: int  # the game's number, from 1
    seat: int
    rules: Rules
    deals: Sequence[DealReview]
    rating: Rating


def summarize_player(appearances: Sequence[Appearance]) -> Summary:
    """One player's totals, under the name that the first game gives."""
    total = Summary(appearances[0].name)
    mistakes = []
    for appearance in appearances:
        _add_game(total, appearance.deals, appearance.seat)
        mistakes += find_mistakes(appearance.deals, appearance.game, appearance.seat)
    total.habits = costliest_habits(mistakes)
    # The intervals must allow for the costliest blunder that any of the games' rules permit.
    rules = max((appearance.rules for appearance in appearances), key=blunder_allowance)
    _add_rating(total, [appearance.rating for appearance in appearances], rules)
    return total


def _add_game(total: Summary, deals: Sequence[DealReview], seat: int) -> None:
    decisions = worst_first(item for deal in deals for item in deal.decisions if item.seat == seat)
    mistakes = [decision for decision in decisions if decision.mistake]
    margin, luck = _margin_and_luck(deals)
    total.games += 1
    total.decisions += len(decisions)
    total.mistakes += len(mistakes)
    total.lost_in_bids += _points_lost(mistakes, "bid")
    total.lost_in_leads += _points_lost(mistakes, "lead")
    total.lost_in_other_cards += _points_lost(mistakes, "card")
    total.margin += _sign(seat) * margin
    total.luck += _sign(seat) * luck


def _add_rating(total: Summary, games: list[Rating], rules: Rules) -> None:
    gains = [gain for game in games for gain in game.gains]
    total.hands = len(gains)
    total.approximate = any(game.approximate for game in games if game.gains)
    total.by_game = [fmean(game.gains) if game.gains else None for game in games]
    if gains:
        total.points_per_hand, total.points_per_hand_ci = mean_gain(gains, rules)
    if sum(bool(game.gains) for game in games) >= _LEAST_GAMES_FOR_TREND:
        total.trend, total.trend_ci = gain_trend([game.gains for game in games], rules)


def _margin_and_luck(deals: Sequence[DealReview]) -> tuple[int, float]:
    """Team 0's margin over the deals whose result is known, with and without the mistakes."""
    finished = [deal for deal in deals if deal.finished]
    margin = sum(deal.points[0] - deal.points[1] for deal in finished)
    mistakes = (decision for deal in finished for decision in deal.decisions if decision.mistake)
    return margin, margin + sum(_sign(mistake.seat) * mistake.cost for mistake in mistakes)


def _points_lost(mistakes: list[Decision], kind: DecisionKind) -> float:
    return sum(mistake.cost for mistake in mistakes if mistake.kind == kind)


def _sign(seat: int) -> int:
    """The factor that turns a figure of team 0 into that of the seat's team."""
    return -1 if team_of(seat) else 1


def totals_report(totals: Sequence[Summary]) -> Report:
    """The mistakes, the luck and the ratings, in tables that are narrow enough for a phone."""
    return [*_mistakes_report(totals), "", *_luck_report(totals), "", *_ratings_report(totals)]


def _mistakes_report(totals: Sequence[Summary]) -> Report:
    header = ("player", "mistakes", "points lost in bids", "in leads", "in other cards")
    rows = []
    for total in totals:
        lost = (total.lost_in_bids, total.lost_in_leads, total.lost_in_other_cards)
        mistakes = f"{total.mistakes} of {total.decisions}"
        rows.append((total.player, mistakes, *(fixed(points, 2) for points in lost)))
    return [TextTable(header, rows)]


def _luck_report(totals: Sequence[Summary]) -> Report:
    rows = [(total.player, f"{total.margin:+}", signed(total.luck, digits=1)) for total in totals]
    note = "Luck is what is left of the team's margin once both sides' mistakes are taken out."
    return [TextTable(("player", "team's margin", "luck"), rows), "", Note(note)]


def _ratings_report(totals: Sequence[Summary]) -> Report:
    header = ["player", "rating, in points a hand"]
    rows = [[total.player, _rating_text(total)] for total in totals]
    if any(total.trend is not None for total in totals):
        header.append("change a game")
        for row, total in zip(rows, totals, strict=True):
            row.append("-" if total.trend is None else signed(total.trend, total.trend_ci, 2))
    notes = [
        "A rating says how much better a player did, luck aside, than a bot that plays by rules of "
        "thumb (heuristic) would have done in the same seat."
    ]
    if any("[" in figure for _, *figures in rows for figure in figures):
        notes.append("Brackets are 95% intervals.")
    if any(total.approximate for total in totals):
        notes.append("A rating is approximate where we had to guess how the other players play.")
    return [TextTable(header, rows), "", *map(Note, notes), *_trend_plot(totals)]


def _rating_text(total: Summary) -> str:
    if total.points_per_hand is None or total.points_per_hand_ci is None:
        return "-"
    rating = Estimate(total.points_per_hand, total.points_per_hand_ci)
    hands = "1 hand" if total.hands == 1 else f"{total.hands} hands"
    if is_too_wide(rating):
        text = f"{signed(rating.value, digits=2)} in {hands}, too few to tell"
    else:
        text = f"{signed(rating.value, rating.ci, 2)} in {hands}"
    return f"{text}, approximate" if total.approximate else text


def _trend_plot(totals: Sequence[Summary]) -> Report:
    """A plot of each game's rating, if any player was rated in several."""
    series = {}
    for total in totals:
        by_game = enumerate(total.by_game, 1)
        rated = [(game, points, None) for game, points in by_game if points is not None]
        if len(rated) > 1:
            series[total.player] = rated
    plot = LinePlot(series, "the player's game", "points a hand", "The rating in each game")
    return [plot] if series else []


def habits_report(totals: Sequence[Summary], hand_words: Callable[[HandReference], str]) -> Report:
    """A paragraph with the players' habits, or nothing if they have none."""
    header = ("player", "habit", "chance lost", "points lost", "mistakes", "hands")
    rows = [
        (
            total.player,
            habit.name,
            chance_text(habit.win_cost / total.games),
            fixed(habit.cost, 2),
            str(habit.mistakes),
            "; ".join(map(hand_words, habit.hands)),
        )
        for total in totals
        for habit in total.habits
    ]
    note = "The chance lost is how much a habit cut the chance of winning, in an average game."
    return ["", TextTable(header, rows, NARROW), "", Note(note)] if rows else []
