"""One deal's section of the review page: the hands, the moves, and the value of each decision."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from euchre_app.pages.markup import action_html, cards_html, table_html
from euchre_env.core.state import HAND_SIZE, SEAT_NAMES, SEATS
from euchre_env.render.text import TEAM_NAMES
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.review import DealReview


class LabelledDeal(NamedTuple):
    """A deal with its heading on the page, and the anchor that links to it."""

    anchor: str
    heading: str
    deal: DealReview


class _MovesRow(NamedTuple):
    """One round of bidding or one trick, in the table of moves."""

    moment: str  # This is as in `Decision.moment`, such as "round 1" or "trick 3".
    html_by_seat: dict[int, str]
    winner: int | None = None


def deal_section(labelled: LabelledDeal) -> str:
    """Show a deal's result, hands and moves, and then the remarks on it."""
    deal = labelled.deal
    decisions = sorted(deal.decisions, key=lambda decision: decision.move)
    return f"""<section class="deal" id="{labelled.anchor}"><h2>{labelled.heading}</h2>
<p><b>{deal.story.result}</b>{_points_text(deal)}. <span class="aside">At {score_text(deal)}.</span>
<div class="pair">{_hands_diagram(deal)}{_moves_table(deal)}</div>
<ul>{_remarks(deal, decisions)}</ul>
{_all_decisions(decisions)}
</section>"""


def score_text(deal: DealReview) -> str:
    """Give the score before the deal, as in "South-North 3, West-East 7"."""
    teams = zip(TEAM_NAMES, deal.score, strict=True)
    return ", ".join(f"{team} {score}" for team, score in teams)


def mistake_text(decision: Decision) -> str:
    """Give the move that was made, why it was a mistake, and what it cost."""
    return (
        f"{action_html(decision.played, ['wrong'])}: {escape(decision.reason or '')}. "
        f'<span class="aside">It cost {decision.win_cost:.1%} of the game, '
        f"and {decision.cost:.2f} points.</span>"
    )


def _points_text(deal: DealReview) -> str:
    if not deal.finished:
        return ""
    teams = zip(TEAM_NAMES, deal.points, strict=True)
    return "".join(f": {points:+} for {team}" for team, points in teams if points)


def _hands_diagram(deal: DealReview) -> str:
    """Draw the four hands around the upcard, as the players sat."""
    hands = "".join(_hand_html(deal, seat) for seat in range(SEATS))
    middle = f"turned {action_html(deal.upcard)}"
    if any(phase == "discard" for _, phase, _ in deal.moves):
        middle += f"<br>discard {action_html(deal.story.discard)}"
    return f'<div class="diagram">{hands}<div class="middle aside">{middle}</div></div>'


def _hand_html(deal: DealReview, seat: int) -> str:
    roles = []
    if seat == deal.dealer:
        roles.append("dealer")
    if seat == deal.story.maker:
        roles.append("maker")
    if seat in deal.story.alone:
        roles.append("alone")
    known_cards = deal.story.hands[seat]
    unknown_cards = [None] * (HAND_SIZE - len(known_cards))
    return (
        f'<div class="{SEAT_NAMES[seat].lower()}"><b>{SEAT_NAMES[seat]}</b> '
        f'<span class="aside">{", ".join(roles)}</span>'
        f'<div class="hand">{cards_html([*known_cards, *unknown_cards])}</div></div>'
    )


def _moves_table(deal: DealReview) -> str:
    """Draw a row for each round and trick, and a column for each seat from the dealer's left."""
    seats = [(deal.dealer + step) % SEATS for step in range(1, SEATS + 1)]
    header = ["", *(SEAT_NAMES[seat] for seat in seats), "won by"]
    rows = []
    for row in _bidding_rows(deal) + _trick_rows(deal):
        moves = [row.html_by_seat.get(seat, "") for seat in seats]
        winner = "" if row.winner is None else SEAT_NAMES[row.winner]
        rows.append([row.moment, *moves, winner])
    return table_html(header, rows, "moves")


def _bidding_rows(deal: DealReview) -> list[_MovesRow]:
    by_moment: dict[str, dict[int, str]] = defaultdict(dict)
    for move, (seat, phase, bid) in enumerate(deal.moves):
        if phase in ("play", "discard"):
            continue
        moment = f"round {move // SEATS + 1}" if phase == "bid" else phase.replace("_", " ")
        classes = ["wrong"] if _was_mistake(deal, seat, moment) else []
        by_moment[moment][seat] = action_html(bid, classes)
    return [_MovesRow(moment, html_by_seat) for moment, html_by_seat in by_moment.items()]


def _trick_rows(deal: DealReview) -> list[_MovesRow]:
    rows = []
    for number, trick in enumerate(deal.story.tricks, 1):
        moment = f"trick {number}"
        leader, _ = trick.plays[0]
        html_by_seat = {}
        for seat, card in trick.plays:
            classes = []
            if seat == leader:
                classes.append("led")
            if seat == trick.winner:
                classes.append("won")
            if _was_mistake(deal, seat, moment):
                classes.append("wrong")
            html_by_seat[seat] = action_html(card, classes)
        rows.append(_MovesRow(moment, html_by_seat, trick.winner))
    return rows


def _was_mistake(deal: DealReview, seat: int, moment: str) -> bool:
    return any(
        decision.mistake and decision.seat == seat and decision.moment == moment
        for decision in deal.decisions
    )


def _remarks(deal: DealReview, decisions: Sequence[Decision]) -> str:
    """List the mistakes, the record's own comments, and the notes on what could not be judged."""
    items = [
        f"<li>{_who_and_when(decision)}, {mistake_text(decision)}"
        for decision in decisions
        if decision.mistake
    ]
    for move, comments in deal.comments.items():
        for comment in comments:
            items.append(f"<li>{_move_html(deal, move)} <q>{escape(comment)}</q>")
    items += [f'<li class="aside">{escape(note)}' for note in deal.notes]
    return "".join(items)


def _move_html(deal: DealReview, move: int) -> str:
    """Show who made a move and what it was. A comment may refer to a move that is missing."""
    if move not in range(len(deal.moves)):
        return ""
    seat, _, action = deal.moves[move]
    return f"{SEAT_NAMES[seat]} {action_html(action)}"


def _who_and_when(decision: Decision) -> str:
    return f"{SEAT_NAMES[decision.seat]}, {decision.moment}"


def _all_decisions(decisions: Sequence[Decision]) -> str:
    if not decisions:
        return ""
    items = "".join(
        f"<li>{_who_and_when(decision)}: {_options_html(decision)}" for decision in decisions
    )
    return f"<details><summary>Every choice</summary><ul>{items}</ul></details>"


def _options_html(decision: Decision) -> str:
    """List the options from the best down. Equivalent cards share one entry."""
    listed: set[str] = set()
    entries = []
    for option in decision.options:
        if option.action in listed:
            continue
        equivalent_actions = [option.action, *option.alike]
        listed.update(equivalent_actions)
        actions = "=".join(
            action_html(action, ["chosen"] if action == decision.played else [])
            for action in equivalent_actions
        )
        figures = f"{option.win_chance:.1%} ({option.points:+.2f})"
        if option.tied and option is not decision.options[0]:
            figures += " tie"
        entries.append(f'<span class="option">{actions} {figures}</span>')
    return " ".join(entries)
