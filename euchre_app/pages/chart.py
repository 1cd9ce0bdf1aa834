"""A bidding chart as an HTML page and as a CSV file."""

import csv
import io
from collections.abc import Sequence
from html import escape
from itertools import groupby

from euchre_app.pages.markup import html_document, rules_text
from euchre_env._support.files import OutputKind
from euchre_evaluation.coach.charts import Cell, Chart
from euchre_evaluation.coach.hand_classes import MOST_ACES, MOST_TRUMPS
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES

_CELL_COLUMNS = ("position", "round", "situation", "trumps", "bowers", "aces", "share")
_OPTION_COLUMNS = ("tied", "win_chance", "points", "march", "euchre")
_CSV_HEADER = (*_CELL_COLUMNS, "choice", "best", *_OPTION_COLUMNS, "points_low", "points_high")
_CSV_DIGITS = 5
CHART_CSV = OutputKind("a chart's CSV", ".csv", ",".join(_CELL_COLUMNS).encode())

# The bowers are the two jacks that are the highest trumps.
_BOWER_LABELS = {"none": "", "left": ", left", "right": ", right", "both": ", both bowers"}
_RARE_FRACTION = 0.002  # A kind of hand that is less frequent than this is drawn pale.


def chart_csv(chart: Chart) -> bytes:
    """Write one row for each bid in each cell of the chart."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_HEADER)
    for cell in chart.cells:
        for option in cell.options:
            writer.writerow(_csv_row(cell, option))
    return text.getvalue().encode()


def _csv_row(cell: Cell, option: Option) -> list[object]:
    cell_values = [getattr(cell, column) for column in _CELL_COLUMNS]
    option_values = [getattr(option, column) for column in _OPTION_COLUMNS]
    is_best = option is cell.options[0]
    row = [*cell_values, _bid_name(option), is_best, *option_values, *option.points_ci]
    return [round(value, _CSV_DIGITS) if isinstance(value, float) else value for value in row]


def chart_page(chart: Chart) -> bytes:
    """Draw a section for each round and seat, with a grid of hands for each situation.

    The cells show expected points at 0-0. At any other score they show the chance of winning the
    game, because the score can change what a point is worth.
    """
    show_win_chance = any(chart.score)
    links = []
    sections = []
    by_turn = groupby(chart.cells, lambda cell: (cell.round, cell.position))
    for (bid_round, position), cells in by_turn:
        heading = f"Round {bid_round}, {POSITION_NAMES[position - 1]}"
        anchor = f"r{bid_round}p{position}"
        grids = "".join(
            _grid(f"{heading}: {situation}", list(situation_cells), show_win_chance)
            for situation, situation_cells in groupby(cells, lambda cell: cell.situation)
        )
        links.append(f'<a href="#{anchor}">{heading}</a>')
        sections.append(f'<h2 id="{anchor}">{heading}</h2><div class="pair">{grids}</div>')
    introduction = _introduction(chart, show_win_chance)
    body = f"{introduction}\n<nav>{' '.join(links)}</nav>{''.join(sections)}{_method(chart)}"
    return html_document("What to bid", body)


def _introduction(chart: Chart, show_win_chance: bool) -> str:
    ours, theirs = chart.score
    figures = "your chance of winning the game" if show_win_chance else "your net points this hand"
    return f"""<p>Your team has {ours} and theirs {theirs}. {rules_text(chart.rules)}
Everyone before you has passed.
<ol class="steps">
<li><b>Count your trumps</b> in the suit that you would call, with the left bower. As the dealer in
round one, count the upcard too. Side aces and side jacks are those that are not trumps.
<li><b>In round one</b>, find the box for the upcard's suit, and do what it says.
<li><b>In round two</b>, find the box for each of the three other suits. <i>Next</i> is the one of
the upcard's colour. Count one more side ace if all your side cards are of one suit.
<li><b>Pass</b> if all three boxes say so. Otherwise follow the box that does not say to pass and
has the highest figure.
</ol>
<p class="aside">The figures are {figures}. An answer after "or" is nearly as good as the first.
Pale boxes with a dotted edge are rare hands."""


def _method(chart: Chart) -> str:
    judge = escape(chart.agents["judge"].name)
    return f"""<p class="aside">A box is a mean over {chart.deals:,} deals in round one, and over
fewer in round two. Hands within a box differ. Judge: {judge}. Seed: {chart.seed}."""


def _grid(title: str, cells: Sequence[Cell], show_win_chance: bool) -> str:
    """Draw a row for each holding of trumps, and a column for each number of side aces."""
    rows = []
    for (trumps, bowers), row_cells in groupby(cells, lambda cell: (cell.trumps, cell.bowers)):
        trump_count = f"{trumps}+" if trumps == MOST_TRUMPS else str(trumps)
        by_aces = {cell.aces: _cell_html(cell, show_win_chance) for cell in row_cells}
        columns = "".join(f"<td>{by_aces.get(aces, '')}" for aces in range(MOST_ACES + 1))
        rows.append(f"<tr><th>{trump_count}{_BOWER_LABELS[bowers]}{columns}")
    note = "<small>Two-suited counts as one more ace.</small>" if cells[0].round == 2 else ""
    # The title is in the table's head, so that it stays in view with the columns' headings.
    return f"""<table class="chart"><col class="trumps"><thead><tr><th colspan="4"><h3>{title}</h3>
{note}<tr><th>trumps<th>no side ace<th>one ace<th>two or more<tbody>{"".join(rows)}</table>"""


def _cell_html(cell: Cell, show_win_chance: bool) -> str:
    answer, *close = cell.answers
    lines = []
    for option in cell.options:
        value = f"{option.win_chance:.1%}" if show_win_chance else f"{option.points:+.2f}"
        lines.append(f"<small>{_bid_name(option)} {value}</small>")
    # The style sheet colours a cell by its answer.
    classes = f"{answer} rare" if cell.share < _RARE_FRACTION else answer
    answers = " or ".join([f"<b>{answer}</b>", *close])
    return f'<div class="{classes}">{answers}{"".join(lines)}</div>'


def _bid_name(option: Option) -> str:
    """Return "pass", "call" or "alone", without the suit."""
    return option.action.split()[0]
