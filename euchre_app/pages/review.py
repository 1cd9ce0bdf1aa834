"""Game reviews as an HTML page: the worst mistakes, each player's totals, and then every deal."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from euchre_app.pages.deal import LabelledDeal, deal_section, mistake_text, score_text
from euchre_app.pages.markup import (
    action_html,
    cards_html,
    html_document,
    table_html,
    text_table_html,
)
from euchre_env.core.engine import partner_of
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.player_summary import (
    Summary,
    rating_notes,
    rating_table,
    summarize,
    summary_row,
)
from euchre_evaluation.coach.review import DealReview, Review

MISTAKES_AT_TOP = 20  # The others appear only in the sections of their deals.


class _Mistake(NamedTuple):
    labelled: LabelledDeal
    decision: Decision


def review_page(reviews: Sequence[Review], seats: Sequence[int | None]) -> bytes:
    """Build the page for one or more games.

    `seats` has an entry for each game: the seat whose mistakes open the page, or None for all.
    """
    several_games = len(reviews) > 1
    mistakes = []
    game_sections = []
    for number, (review, seat) in enumerate(zip(reviews, seats, strict=True), 1):
        deals = _label_deals(review, number if several_games else None)
        mistakes += _find_mistakes(deals, seat)
        if several_games:
            game_sections.append(f"<h2>{escape(review.title or 'Game')}</h2>{_teams(review)}")
        game_sections += [deal_section(deal) for deal in deals]

    first = reviews[0]
    if several_games:
        title = f"{len(reviews)} games"
        teams = ""
    else:
        title = first.title or "Game review"
        teams = _teams(first)
    body = f"""{teams}
<h2>{_mistakes_heading(seats)}</h2>
{_worst_mistakes(mistakes)}
<h2>The players</h2>{_player_totals(reviews)}
{"".join(game_sections)}
<p class="aside">Each choice is judged from what its player could see, by the chance of winning the
game. A difference within the noise is a tie. Judge: {escape(first.agents["judge"].name)}.
Seed: {first.seed}."""
    return html_document(title, body)


def _label_deals(review: Review, game_number: int | None) -> list[LabelledDeal]:
    """Number a game's deals from 1. `game_number` is None on a page with only one game."""
    labelled = []
    for number, deal in enumerate(review.deals, 1):
        if game_number is None:
            anchor = f"deal-{number}"
            heading = f"Deal {number}"
        else:
            anchor = f"game-{game_number}-deal-{number}"
            heading = f"Game {game_number}, deal {number}"
        labelled.append(LabelledDeal(anchor, heading, deal))
    return labelled


def _find_mistakes(deals: Sequence[LabelledDeal], seat: int | None) -> list[_Mistake]:
    return [
        _Mistake(labelled, decision)
        for labelled in deals
        for decision in labelled.deal.decisions
        if decision.mistake and (seat is None or decision.seat == seat)
    ]


def _teams(review: Review) -> str:
    """Name each team's two players, with the team's final score."""
    lines = []
    for team, score in enumerate(review.final_score):
        first_player = _player_name(review, team)
        second_player = _player_name(review, partner_of(team))
        lines.append(f"{first_player} and {second_player}: <b>{score}</b>")
    return "<p>" + "<br>".join(lines)


def _player_name(review: Review, seat: int) -> str:
    name = review.players[seat]
    if SEAT_NAMES[seat] not in name:
        name = f"{SEAT_NAMES[seat]} ({name})"
    return escape(name)


def _mistakes_heading(seats: Sequence[int | None]) -> str:
    seat = seats[0]
    if seat is None or len(set(seats)) > 1:
        return "The mistakes"
    return f"{SEAT_NAMES[seat]}'s mistakes"


def _worst_mistakes(mistakes: Sequence[_Mistake]) -> str:
    worst_first = sorted(mistakes, key=lambda mistake: -mistake.decision.win_cost)
    sections = "".join(_mistake_section(mistake) for mistake in worst_first[:MISTAKES_AT_TOP])
    html = f'<div class="mistakes">{sections or "<p>None."}</div>\n'
    left_out = len(mistakes) - MISTAKES_AT_TOP
    if left_out > 0:
        html += f'<p class="aside">{left_out} smaller ones stand with their deals.'
    return html


def _mistake_section(mistake: _Mistake) -> str:
    """Show a mistake with all that its player knew: the bids, the cards played and the hand."""
    labelled, decision = mistake
    deal = labelled.deal
    link = f'<a href="#{labelled.anchor}">{labelled.heading}</a>'
    situation = f"{score_text(deal)}. {_bidding_so_far(deal, decision)}."
    return f"""<section class="mistake">
<h3>{link}, {decision.moment}: {SEAT_NAMES[decision.seat]}</h3>
<p class="aside">{situation}{_earlier_tricks(deal, decision)}
{_current_trick(decision)}
<p>Holding {cards_html(decision.hand)}
<p>Chose {mistake_text(decision)}</section>"""


def _bidding_so_far(deal: DealReview, decision: Decision) -> str:
    text = f"{SEAT_NAMES[deal.dealer]} turned {action_html(deal.upcard)}"
    if decision.moment.startswith("round"):
        passes = decision.move % SEATS
        if passes:
            text += f", and {passes} passed before in this round"
    elif deal.story.maker is not None:
        # Only a bid that names a suit, such as "call H" or "alone H", has a space in it.
        calls = [
            f"{SEAT_NAMES[seat]} {action_html(action)}"
            for seat, _, action in deal.moves[: decision.move]
            if action and " " in action
        ]
        text += f"; {', '.join(calls)}"
    return text


def _earlier_tricks(deal: DealReview, decision: Decision) -> str:
    if not decision.moment.startswith("trick"):
        return ""
    trick_number = int(decision.moment.removeprefix("trick "))
    finished = [trick for trick in deal.story.tricks if trick.winner is not None]
    earlier = [
        cards_html(card for _, card in trick.plays) for trick in finished[: trick_number - 1]
    ]
    return f"<br>Gone: {' / '.join(earlier)}" if earlier else ""


def _current_trick(decision: Decision) -> str:
    plays = [f"{SEAT_NAMES[seat]} {action_html(card)}" for seat, card in decision.trick]
    return f"<p>On the table: {', '.join(plays)}" if plays else ""


def _player_totals(reviews: Sequence[Review]) -> str:
    header = ("", "mistakes", "bids", "leads", "other cards", "margin", "luck")
    totals = summarize(reviews)
    rows = [map(escape, summary_row(player)) for player in totals]
    explanation = (
        '<p class="aside">Points lost by mistakes. Luck is what is left of the team\'s margin '
        "once both sides' mistakes are taken out."
    )
    return _ratings(totals) + table_html(header, rows) + explanation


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
