"""Self-contained HTML pages, drawn by the Jinja templates in `templates/`."""

from euchre_env._support.files import OutputKind
from euchre_env.core.cards import SUIT_SYMBOLS
from euchre_env.core.state import SEATS
from euchre_env.render.figures import fixed, signed
from euchre_env.render.report import Report
from euchre_env.render.report.html import environment
from euchre_env.render.rules import rules_text
from euchre_env.render.text import pretty
from euchre_env.text import encodable

HTML_PAGE = OutputKind("an HTML page", ".html", b"<!doctype html>")
CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

TEMPLATES = environment("euchre_app.reports")
TEMPLATES.filters |= {"fixed": fixed, "pretty": pretty, "rules_text": rules_text, "signed": signed}
TEMPLATES.globals |= {
    "CONTENT_SECURITY_POLICY": CONTENT_SECURITY_POLICY,
    "SEATS": SEATS,
    "SUIT_SYMBOLS": SUIT_SYMBOLS,
}


def render_page(template: str, title: str, **context: object) -> bytes:
    """Draw a template that extends page.html, in UTF-8."""
    return encodable(TEMPLATES.get_template(template).render(context, title=title)).encode()


def report_page(title: str, report: Report) -> bytes:
    return render_page("report.html", title, report=report)
