"""The summary that opens a review page: the costliest habits, the ratings and the points lost."""

from collections.abc import Sequence
from html import escape

from euchre_app.pages.markup import table_html, text_table_html
from euchre_evaluation.coach.deal_review import HandReference
from euchre_evaluation.coach.habits import Habit
from euchre_evaluation.coach.player_summary import (
    Summary,
    rating_notes,
    rating_table,
    summary_row,
)
from euchre_evaluation.coach.reviews import Reviews


def summary_section(reviews: Reviews) -> str:
    totals = reviews.summary
    habits = [_habits(reviews, total) for total in reviews.listed_players if total.habits]
    return f'<div class="pair">{"".join(habits)}</div>{_ratings(totals)}{_points_lost(totals)}'


def deal_anchor(reviews: Reviews, hand: HandReference) -> str:
    """Such as "deal-5" or "game-2-deal-5"."""
    return reviews.hand_words(hand).replace(",", "").replace(" ", "-")


def deal_link(reviews: Reviews, hand: HandReference) -> str:
    return f'<a href="#{deal_anchor(reviews, hand)}">{reviews.hand_words(hand)}</a>'


def _habits(reviews: Reviews, total: Summary) -> str:
    items = "".join(_habit(reviews, habit) for habit in total.habits)
    heading = f"{escape(total.player)}: the costliest habits"
    return f'<div class="habits"><h3>{heading}</h3><ol>{items}</ol></div>'


def _habit(reviews: Reviews, habit: Habit) -> str:
    links = "; ".join(deal_link(reviews, hand) for hand in habit.hands)
    count = "1 mistake" if habit.mistakes == 1 else f"{habit.mistakes} mistakes"
    # A mistake against the score may have gained points.
    cost = f", {habit.cost:.1f} points" if habit.cost > 0 else ""
    return f'<li>{escape(habit.name)} <span class="aside">({count}{cost}): {links}</span>'


def _points_lost(totals: Sequence[Summary]) -> str:
    header = ("", "mistakes", "bids", "leads", "other cards", "margin", "luck")
    rows = [map(escape, summary_row(player)) for player in totals]
    explanation = (
        '<p class="aside">Points lost by mistakes. Luck is what is left of the team\'s margin '
        "once both sides' mistakes are taken out."
    )
    return table_html(header, rows) + explanation


def _ratings(totals: Sequence[Summary]) -> str:
    table = text_table_html(rating_table(totals))
    notes = escape(" ".join(rating_notes(totals)))
    return f'{table}<p class="aside">{notes}</p>{_trend_plot(totals)}'


def _trend_plot(totals: Sequence[Summary]) -> str:
    """Plot each game's rating, for the players who were rated in several."""
    by_player = {}
    for total in totals:
        rated = {game: points for game, points in enumerate(total.by_game, 1) if points is not None}
        if len(rated) > 1:
            by_player[total.player] = rated
    if not by_player:
        return ""
    # Matplotlib is slow to import, and the review of one game has no plot.
    from euchre_app.pages.plots import line_plot

    return line_plot(by_player, "the player's game", "points a hand")
