"""What the pages share."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from euchre_env._support.files import OutputKind
from euchre_env._support.text import encodable
from euchre_env.render.text import pretty

PAGE = OutputKind("an HTML page", ".html", b"<!doctype html>")
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def page(title: str, body: str) -> bytes:
    return encodable(f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{escape(title)}</title>
<style>{Path(__file__).with_name("page.css").read_text("utf-8")}</style>
<h1>{escape(title)}</h1>
{body}
</html>
""").encode()


def action(name: str | None, *classes: str) -> str:
    """A card or a bid; None is a card that is not known."""
    red = ["red"] * (name is not None and name[-1] in "DH")
    text = f"{pretty(name)}\ufe0e" if name else "?"  # never an emoji
    return f'<span class="{" ".join(["card", *red, *classes])}">{text}</span>'


def cards(names: Iterable[str | None]) -> str:
    return " ".join(map(action, names))


def table(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "") -> str:
    """From cells that are HTML already."""
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    head = "".join(f"<th>{name}" for name in header)
    return f'<div class="scroll"><table class="{kind}"><tr>{head}{body}</table></div>'
