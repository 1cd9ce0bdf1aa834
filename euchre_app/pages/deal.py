"""One deal's section of the review page: the hands, the moves, and the value of each decision."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from euchre_app.pages.markup import action_html, cards_html, prose_html, seats_diagram, table_html
from euchre_env.core.engine import partner_of
from euchre_env.core.state import HAND_SIZE, SEATS
from euchre_evaluation.coach.deal_review import DealReview
from euchre_evaluation.coach.decision import Decision


class _MovesRow(NamedTuple):
    """One round of bidding or one trick, in the table of moves."""

    moment: str  # This is as in `Decision.moment`, such as "round 1" or "trick 3".
    html_by_seat: dict[int, str]


def deal_html(deal: DealReview, names: Sequence[str], mistakes: Sequence[Decision]) -> str:
    """Show a deal's result, hands and moves, and then remarks on it. Only `mistakes` are marked."""
    decisions = sorted(deal.decisions, key=lambda decision: decision.move)
    result = prose_html(deal.story.result)
    first, second = deal.score
    return f"""<p><b>{result}</b>{_points_text(deal, names)}.
<span class="aside">{team_html(names, 0)} had {first}, and the others {second}.</span>
<div class="pair">{_hands_diagram(deal, names)}{_moves_table(deal, names, mistakes)}</div>
<ul>{_remarks(deal, names, mistakes)}</ul>
{_all_decisions(decisions)}"""


def team_html(names: Sequence[str], team: int) -> str:
    return escape(f"{names[team]} and {names[partner_of(team)]}")


def _points_text(deal: DealReview, names: Sequence[str]) -> str:
    if not deal.finished:
        return ""
    scored = enumerate(deal.points)
    return "".join(
        f": {points:+} for {team_html(names, team)}" for team, points in scored if points
    )


def _hands_diagram(deal: DealReview, names: Sequence[str]) -> str:
    """Draw the four hands around the upcard, with South at the bottom."""
    roles = {seat: _roles(deal, seat) for seat in range(SEATS)}
    hands = {}
    for seat, known_cards in enumerate(deal.story.hands):
        unknown_cards = [None] * (HAND_SIZE - len(known_cards))
        hands[seat] = cards_html([*known_cards, *unknown_cards])
    middle = f"upcard {action_html(deal.upcard)}"
    if any(phase == "discard" for _, phase, _ in deal.moves):
        middle += f"<br>discard {action_html(deal.story.discard)}"
    return seats_diagram(names, roles, hands, middle, bottom_seat=0)


def _roles(deal: DealReview, seat: int) -> str:
    roles = []
    if seat == deal.dealer:
        roles.append("dealer")
    if seat == deal.story.maker:
        roles.append("maker")
    if seat in deal.story.alone:
        roles.append("alone")
    return ", ".join(roles)


def _moves_table(deal: DealReview, names: Sequence[str], mistakes: Sequence[Decision]) -> str:
    """Draw a row for each round and trick, and a column for each seat from the dealer's left."""
    seats = [(deal.dealer + step) % SEATS for step in range(1, SEATS + 1)]
    header = ["", *(escape(names[seat]) for seat in seats)]
    rows = []
    for row in _bidding_rows(deal, mistakes) + _trick_rows(deal, mistakes):
        moves = [row.html_by_seat.get(seat, "") for seat in seats]
        rows.append([row.moment, *moves])
    return table_html(header, rows, "moves")


def _bidding_rows(deal: DealReview, mistakes: Sequence[Decision]) -> list[_MovesRow]:
    by_moment: dict[str, dict[int, str]] = defaultdict(dict)
    for move, (seat, phase, bid) in enumerate(deal.moves):
        if phase in ("play", "discard"):
            continue
        moment = f"round {move // SEATS + 1}" if phase == "bid" else phase.replace("_", " ")
        classes = ["wrong"] if _was_mistake(mistakes, seat, moment) else []
        by_moment[moment][seat] = action_html(bid, classes)
    return [_MovesRow(moment, html_by_seat) for moment, html_by_seat in by_moment.items()]


def _trick_rows(deal: DealReview, mistakes: Sequence[Decision]) -> list[_MovesRow]:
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
            if _was_mistake(mistakes, seat, moment):
                classes.append("wrong")
            html_by_seat[seat] = action_html(card, classes)
        rows.append(_MovesRow(moment, html_by_seat))
    return rows


def _was_mistake(mistakes: Sequence[Decision], seat: int, moment: str) -> bool:
    return any(mistake.seat == seat and mistake.moment == moment for mistake in mistakes)


def _remarks(deal: DealReview, names: Sequence[str], mistakes: Sequence[Decision]) -> str:
    """List the mistakes, the record's own comments, and the notes on what could not be judged."""
    items = []
    for mistake in sorted(mistakes, key=lambda mistake: mistake.move):
        chosen = action_html(mistake.played, ["wrong"])
        items.append(f"<li>{_who_and_when(mistake)}, {chosen}: {prose_html(mistake.reason or '')}")
    for move, comments in deal.comments.items():
        for comment in comments:
            items.append(f"<li>{_move_html(deal, names, move)} <q>{escape(comment)}</q>")
    items += [f'<li class="aside">{prose_html(note)}' for note in deal.notes]
    return "".join(items)


def _move_html(deal: DealReview, names: Sequence[str], move: int) -> str:
    """Show who made a move and what it was. A comment may refer to a move that is missing."""
    if move not in range(len(deal.moves)):
        return ""
    seat, _, action = deal.moves[move]
    return f"{escape(names[seat])} {action_html(action)}"


def _who_and_when(decision: Decision) -> str:
    return f"{escape(decision.player)}, {decision.moment}"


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
