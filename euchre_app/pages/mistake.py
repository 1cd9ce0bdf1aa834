"""One mistake on the review page: its position as the player saw it, and the reason."""

from collections.abc import Sequence
from html import escape

from euchre_app.pages.markup import action_html, cards_html, prose_html, seats_diagram, table_html
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.engine import partner_of, team_of
from euchre_env.core.state import SEATS
from euchre_env.render.text import pretty
from euchre_evaluation.coach.deal_review import DealReview
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.reasons.example import Example, Line, call_text, result_text


def mistake_section(
    heading: str, deal: DealReview, decision: Decision, names: Sequence[str]
) -> str:
    """Draw a mistake. `heading` is HTML, and `names` are the players' by seat."""
    return f"""<section class="mistake"><h3>{heading}</h3>
<p class="aside">{_situation(deal, decision, names)}
{_position(deal, decision, names)}
{_reason(decision, names)}</section>"""


def _situation(deal: DealReview, decision: Decision, names: Sequence[str]) -> str:
    """Give trump and the maker, the tricks won and the score, with the mover's team first."""
    team = team_of(decision.seat)
    sentences = []
    if decision.trump is not None and decision.maker is not None:
        maker = escape(names[decision.maker])
        alone = " alone" if partner_of(decision.maker) in decision.sitting_out else ""
        trump = SUIT_WORDS[SUIT_LETTERS.index(decision.trump)]
        sentences.append(f"{maker} called {trump}{alone}, with {action_html(deal.upcard)} up.")
    if decision.moment.startswith("trick"):
        won = decision.tricks_won
        sentences.append(f"<br>Tricks: we {won[team]}, they {won[1 - team]}.")
    sentences.append(f"Score: we {deal.score[team]}, they {deal.score[1 - team]}.")
    finished_tricks = deal.story.tricks[: sum(decision.tricks_won)]
    if finished_tricks:
        played = (cards_html(card for _, card in trick.plays) for trick in finished_tricks)
        groups = (f'<span class="group">{cards}</span>' for cards in played)
        sentences.append(f"<br>Gone: {' '.join(groups)}")
    return " ".join(sentences)


def _position(deal: DealReview, decision: Decision, names: Sequence[str]) -> str:
    """Draw each seat's card in the trick, or its bid in this round, around trump or the upcard."""
    if decision.moment.startswith("trick"):
        content = {seat: action_html(card) for seat, card in decision.trick}
        if decision.trick:
            leader, card = decision.trick[0]
            content[leader] = action_html(card, ["led"])
    else:
        # Once trump is made, every bid is shown, and a seat's later bid replaces its earlier one.
        first_move = decision.move - decision.move % SEATS if decision.trump is None else 0
        moves = deal.moves[first_move : decision.move]
        content = {seat: action_html(bid) for seat, phase, bid in moves if phase != "discard"}
    content[decision.seat] = _choices(decision)

    roles = dict.fromkeys(decision.sitting_out, "sits out")
    if decision.maker is not None:
        roles[decision.maker] = "maker"
    roles[deal.dealer] = ", ".join(filter(None, ("dealer", roles.get(deal.dealer))))
    if decision.trump is not None:
        middle = f'trump<br><span class="trump">{prose_html(pretty(decision.trump))}</span>'
    else:
        state = "upcard" if decision.moment == "round 1" else "turned down"
        middle = f"{state}<br>{action_html(deal.upcard)}"
    return seats_diagram(names, roles, content, middle, decision.seat)


def _choices(decision: Decision) -> str:
    """Draw the hand, with the better and the chosen card marked. Bids are drawn below it."""
    labels = {decision.best: "better", decision.played: "chosen"}

    def draw(action: str) -> str:
        if action not in labels:
            return action_html(action)
        label = labels[action]
        return f'<span class="marked">{action_html(action, [label])}<small>{label}</small></span>'

    hand = " ".join(map(draw, decision.hand))
    if decision.played in decision.hand:
        return hand
    return f'{hand}<div class="bids">{" ".join(map(draw, labels))}</div>'


def _reason(decision: Decision, names: Sequence[str]) -> str:
    explanation = decision.explanation
    assert explanation is not None
    advice = f"<b>{prose_html(explanation.advice)}</b>"
    figures = f'<p class="aside">{prose_html(explanation.figures)}'
    if explanation.example is None:
        return f"<p>{advice} {prose_html(explanation.why)}{figures}"
    example = _example(explanation.example, decision, names)
    return f"<p>{advice} Here is one likely deal on which that matters.{example}{figures}"


def _example(example: Example, decision: Decision, names: Sequence[str]) -> str:
    hands = {seat: cards_html(hand) for seat, hand in enumerate(example.hands)}
    roles = dict.fromkeys(decision.sitting_out, "sits out")
    diagram = seats_diagram(names, roles, hands, "", decision.seat)
    return diagram + "".join(_line(line, decision.seat, names) for line in example.lines)


def _line(line: Line, mover: int, names: Sequence[str]) -> str:
    """Say how the hand ends after one action, and draw its tricks by seat."""
    events = [call_text(names[seat], call) for seat, call in line.later_calls]
    events.append(result_text(line))
    text = f"<p>After {action_html(line.action)}, {prose_html(', and '.join(events))}."
    if not line.tricks:
        return text
    seats = [(mover + distance) % SEATS for distance in range(SEATS)]
    rows = []
    for trick in line.tricks:
        leader, _ = trick[0]
        cards = {seat: action_html(card, ["led"] if seat == leader else []) for seat, card in trick}
        rows.append([cards.get(seat, "") for seat in seats])
    return text + table_html((escape(names[seat]) for seat in seats), rows, "line")
