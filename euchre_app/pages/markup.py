"""The HTML that all pages share: the document around the body, cards and tables."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from euchre_env._support.files import OutputKind
from euchre_env._support.text import encodable
from euchre_env.render.report import TextTable
from euchre_env.render.text import pretty

HTML_PAGE = OutputKind("an HTML page", ".html", b"<!doctype html>")
CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_RED_SUITS = "DH"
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
    classes = ["card"]
    if action and action[-1] in _RED_SUITS:
        classes.append("red")
    classes.extend(extra_classes)
    text = pretty(action) + _TEXT_PRESENTATION if action else "?"
    return f'<span class="{" ".join(classes)}">{text}</span>'


def cards_html(cards: Iterable[str | None]) -> str:
    return " ".join(action_html(card) for card in cards)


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
