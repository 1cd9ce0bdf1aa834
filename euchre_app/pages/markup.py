"""The HTML that all pages share: the document around the body, cards and tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from euchre_env._support.files import OutputKind
from euchre_env.core.cards import SUIT_SYMBOLS
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.render.report import TextTable
from euchre_env.render.text import pretty
from euchre_env.text import encodable

HTML_PAGE = OutputKind("an HTML page", ".html", b"<!doctype html>")
CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_RED_SYMBOLS = "♦♥"
_CARD_OR_SUIT = re.compile(f"(?:10|[9JQKA])?[{SUIT_SYMBOLS}]")
_PLACES = ("bottom", "left", "top", "right")  # the style sheet's seats, clockwise
_TEXT_PRESENTATION = "\ufe0e"  # This character keeps phones from drawing a suit as an emoji.


def html_document(title: str, body: str) -> bytes:
    """Build a whole page in UTF-8, with its style sheet inside. `body` is HTML already."""
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    document = f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">
<title>{escape(title)}</title>
<style>{style}</style>
<h1>{escape(title)}</h1>
{body}
</html>
"""
    return encodable(document).encode()


def action_html(action: str | None, extra_classes: Iterable[str] = ()) -> str:
    """Draw a card or a bid. None stands for a card that the record does not show."""
    text = pretty(action) if action else "?"
    classes = ["card", "red"] if text[-1] in _RED_SYMBOLS else ["card"]
    classes.extend(extra_classes)
    return f'<span class="{" ".join(classes)}">{text}{_TEXT_PRESENTATION}</span>'


def cards_html(cards: Iterable[str | None]) -> str:
    return " ".join(action_html(card) for card in cards)


def prose_html(text: str) -> str:
    """Escape `text`, and give the cards and suits in it their colours."""

    def colour(card: re.Match[str]) -> str:
        classes = "suit red" if card[0][-1] in _RED_SYMBOLS else "suit"
        return f'<span class="{classes}">{card[0]}{_TEXT_PRESENTATION}</span>'

    return _CARD_OR_SUIT.sub(colour, escape(text))


def rules_text(rules: Rules) -> str:
    """Say in words what the game is played to, and which house rules are on."""
    house_rules = {
        "stick the dealer": rules.stick_the_dealer,
        f"a lone march scores {rules.lone_march_points}": (
            rules.lone_march_points != DEFAULT_RULES.lone_march_points
        ),
        "euchred makers lose the points": rules.euchre_penalty == "makers_lose",
        "the dealer may take over an order": rules.dealer_may_take_over,
        "a defender may go alone": rules.defend_alone,
        "the dealer's partner must order up alone": rules.canadian_loner,
        "the seat left of a loner leads": rules.loner_lead == "left_of_loner",
    }
    in_force = "; ".join(words for words, is_on in house_rules.items() if is_on)
    details = f"House rules: {in_force}." if in_force else "There are no house rules."
    return f"The game is to {rules.target_score} points. {details}"


def seats_diagram(
    names: Sequence[str],
    roles: Mapping[int, str],
    content: Mapping[int, str],
    middle: str,
    bottom_seat: int,
) -> str:
    """Draw four seats around a table. `content` and `middle` are HTML already."""
    seats = []
    for distance, place in enumerate(_PLACES):
        seat = (bottom_seat + distance) % SEATS
        seats.append(
            f'<div class="{place}"><b>{escape(names[seat])}</b> '
            f'<span class="aside">{roles.get(seat, "")}</span>'
            f'<div class="hand">{content.get(seat, "")}</div></div>'
        )
    return f'<div class="diagram">{"".join(seats)}<div class="middle aside">{middle}</div></div>'


def table_html(header: Iterable[str], rows: Iterable[Iterable[str]], css_class: str = "") -> str:
    """Build a table that scrolls sideways on a narrow screen. The cells are HTML already."""
    content = "<tr>" + "".join(f"<th>{name}" for name in header)
    for row in rows:
        content += "<tr>" + "".join(f"<td>{cell}" for cell in row)
    return f'<div class="scroll"><table class="{css_class}">{content}</table></div>'


def text_table_html(table: TextTable) -> str:
    """`table_html` for cells of plain text."""
    rows = (map(escape, row) for row in table.rows)
    return table_html(map(escape, table.header), rows, "figures")
