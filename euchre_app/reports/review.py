"""Game reviews as an HTML page: the players' summary, the worst mistakes, and then every deal."""

from typing import NamedTuple

from euchre_app.reports import deals
from euchre_app.reports.pages import render_page
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.engine import partner_of, team_of
from euchre_env.core.state import HAND_SIZE
from euchre_evaluation.coach.deal_review import (
    DealReview,
    HandReference,
    Mistake,
    costliest_first,
)
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.player_summary import totals_report
from euchre_evaluation.coach.reasons.example import call_text, result_text
from euchre_evaluation.coach.reasons.figures import chance_text
from euchre_evaluation.coach.reviews import Reviews

MISTAKES_AT_TOP = 20  # The others are drawn with their deals.

# These are the names that review.html, deal.html and mistake.html use.
_HELPERS = {
    "HAND_SIZE": HAND_SIZE,
    "SUIT_WORDS": dict(zip(SUIT_LETTERS, SUIT_WORDS, strict=True)),
    "call_text": call_text,
    "chance_text": chance_text,
    "deal_moves": deals.deal_moves,
    "distinct_options": deals.distinct_options,
    "line_moves": deals.line_moves,
    "moves_in_view": deals.moves_in_view,
    "partner_of": partner_of,
    "result_text": result_text,
    "seat_roles": deals.seat_roles,
    "team_of": team_of,
}


class _DealSection(NamedTuple):
    hand: HandReference
    deal: DealReview
    listed: list[Decision]  # its mistakes that the review lists
    others: list[Decision]  # the rest, which are marked too, with their reasons folded away
    drawn: list[Mistake]  # the mistakes that are drawn here, because they are not at the top


def review_page(reviews: Reviews) -> bytes:
    """Build the page for one or more games."""
    by_game = map(reviews.mistakes, reviews.game_numbers)
    mistakes = costliest_first(mistake for listed in by_game for mistake in listed)
    smaller = mistakes[MISTAKES_AT_TOP:]
    if len(reviews.games) == 1:
        title = reviews.games[0].title or "Game review"
    else:
        title = f"{len(reviews.games)} games"
    return render_page(
        "review.html",
        title,
        reviews=reviews,
        totals=totals_report(reviews.summary),
        worst=mistakes[:MISTAKES_AT_TOP],
        smaller=smaller,
        sections={game: _deal_sections(reviews, game, smaller) for game in reviews.game_numbers},
        **_HELPERS,
    )


def _deal_sections(reviews: Reviews, game: int, smaller: list[Mistake]) -> list[_DealSection]:
    review = reviews.games[game - 1]
    all_listed = reviews.mistakes(game)
    sections = []
    for number, deal in enumerate(review.deals, 1):
        hand = HandReference(game, number)
        listed = [mistake.decision for mistake in all_listed if mistake.hand == hand]
        others = [item for item in deal.decisions if item.mistake and item not in listed]
        drawn = [mistake for mistake in smaller if mistake.hand == hand]
        sections.append(_DealSection(hand, deal, listed, others, drawn))
    return sections
