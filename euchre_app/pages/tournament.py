"""A tournament as an HTML page: the leaderboard, a heat map, and who was disqualified."""

import json
from html import escape

from matplotlib import colormaps
from matplotlib.colors import to_hex

from euchre_app.pages.markup import html_document, text_table_html
from euchre_app.reports.tournament_picture import COLOURS, cell_shades, text_colour
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.render.figures import signed
from euchre_evaluation.tournaments.result import (
    Tournament,
    cross_table_caption,
    standings_notes,
    standings_table,
)

_MOST_NAMED_COLUMNS = 8  # More columns than this are headed by their ranks.


def tournament_page(result: Tournament) -> bytes:
    sections = ["<p>Too few agents are left to rank."]
    if result.standings:
        notes = "<br>".join(map(escape, standings_notes(result)))
        sections = [
            text_table_html(standings_table(result)),
            f'<p class="aside">{notes}',
            f"<h2>The matches</h2><p>{escape(cross_table_caption(result))}.",
            _heat_map(result),
        ]
    if result.disqualified:
        sections.append(_disqualified(result))
    sections.append(f'<p class="aside">{escape(_method(result))}')
    return html_document("Cross-play" if result.cross_play else "Leaderboard", "\n".join(sections))


def _heat_map(result: Tournament) -> str:
    table = result.cross_table()
    columns = list(table[result.standings[0].agent])
    is_square = columns == list(table)
    is_compact = is_square and len(columns) > _MOST_NAMED_COLUMNS
    html = "<tr><th>"
    for rank, name in enumerate(columns, 1):
        html += f"<th>{rank if is_compact else escape(name)}"

    for rank, (name, shades) in enumerate(zip(table, cell_shades(result), strict=True), 1):
        html += f"<tr><th>{rank}. {escape(name)}"
        for (column, cell), shade in zip(table[name].items(), shades, strict=True):
            if cell is None:
                html += "<td>"
                continue
            background = to_hex(colormaps[COLOURS]((shade + 1) / 2))
            style = f"background:{background};color:{text_colour(shade)}"
            tooltip = escape(f"{name}, {column}: {signed(*cell)}")
            text = f"{cell.value:+.3f}<br>±{cell.margin:.3f}"
            if is_compact:
                text = f"{cell.value:+.2f}".replace("0.", ".")
            html += f'<td style="{style}" title="{tooltip}">{text}'
    classes = "heat compact" if is_compact else "heat"
    return f'<div class="scroll"><table class="{classes}">{html}</table></div>'


def _disqualified(result: Tournament) -> str:
    html = "<h2>Disqualified</h2><p>Their matches count for nobody."
    for out in result.disqualified:
        html += f"<h3>{escape(out.agent)}</h3><p>{escape(out.cause)}"
        if out.seed is not None:
            html += f"<br>Match seed: {out.seed}."
        if out.view is not None:
            view = escape(json.dumps(out.view))
            html += f"<details><summary>The view</summary><code>{view}</code></details>"
    return html


def _method(result: Tournament) -> str:
    sentences = []
    if result.matches:
        match = result.matches[0]
        size = f"{match.games:,} games" if match.games else f"{match.hands:,} hands"
        sentences.append(f"Each match has {size}, played in duplicate.")
    defaults = DEFAULT_RULES.to_dict()
    rules = result.rules.to_dict().items()
    if changed := [f"{name}={value}" for name, value in rules if value != defaults[name]]:
        sentences.append(f"House rules: {', '.join(changed)}.")
    sentences.append(f"Seed {result.seed}, euchre-rl {result.version}.")
    return " ".join(sentences)
