"""A bidding chart as an HTML page and as a CSV file."""

import csv
import io
from collections.abc import Iterable
from html import escape
from itertools import groupby

from euchre_app.pages.markup import html_document, table_html
from euchre_env._support.files import OutputKind
from euchre_env.core.rules import DEFAULT_RULES, Rules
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
            _grid(situation, situation_cells, show_win_chance)
            for situation, situation_cells in groupby(cells, lambda cell: cell.situation)
        )
        links.append(f'<a href="#{anchor}">{heading}</a>')
        sections.append(f'<h2 id="{anchor}">{heading}</h2><div class="pair">{grids}</div>')
    introduction = _introduction(chart, show_win_chance)
    body = f"{introduction}\n<nav>{' '.join(links)}</nav>{''.join(sections)}"
    return html_document("What to bid", body)


def _introduction(chart: Chart, show_win_chance: bool) -> str:
    ours, theirs = chart.score
    judge = escape(chart.agents["judge"].name)
    if show_win_chance:
        figures = "your chance of winning the game"
    else:
        figures = "your net points in this hand"
    return f"""<p>At {ours}-{theirs}, under {_rules_text(chart.rules)}.
Everyone before you has passed. Each box has the choice likeliest to win the game, and for each
choice {figures}. Choices that tie within the noise are joined by "or".
<p class="aside">Trumps include the left bower, and for the dealer in round one the turned card.
Your best suit is the longest. Pale boxes are rare hands. A box is the mean of {chart.deals:,}
deals, played out by {judge} in all four seats; hands within it differ."""


def _rules_text(rules: Rules) -> str:
    """Name the rules that differ from the defaults."""
    defaults = DEFAULT_RULES.to_dict()
    changed = [
        f"{name}={value}" for name, value in rules.to_dict().items() if value != defaults[name]
    ]
    return ", ".join(changed) or "the default rules"


def _grid(situation: str, cells: Iterable[Cell], show_win_chance: bool) -> str:
    """Draw a row for each holding of trumps, and a column for each number of other aces."""
    rows = []
    for (trumps, bowers), row_cells in groupby(cells, lambda cell: (cell.trumps, cell.bowers)):
        trump_count = f"{trumps}+" if trumps == MOST_TRUMPS else str(trumps)
        by_aces = {cell.aces: _cell_html(cell, show_win_chance) for cell in row_cells}
        columns = [by_aces.get(aces, "") for aces in range(MOST_ACES + 1)]
        rows.append([trump_count + _BOWER_LABELS[bowers], *columns])
    header = ("trumps", "no side ace", "one ace", "two or more")
    return f"<div><h3>{situation.capitalize()}</h3>{table_html(header, rows, 'chart')}</div>"


def _cell_html(cell: Cell, show_win_chance: bool) -> str:
    best_bids = " or ".join(_bid_name(option) for option in cell.options if option.tied)
    lines = []
    for option in cell.options:
        value = f"{option.win_chance:.1%}" if show_win_chance else f"{option.points:+.2f}"
        lines.append(f"<small>{_bid_name(option)} {value}</small>")
    classes = [_bid_name(cell.options[0])]  # The style sheet colours a cell by its best bid.
    if cell.share < _RARE_FRACTION:
        classes.append("rare")
    return f'<div class="{" ".join(classes)}"><b>{best_bids}</b>{"".join(lines)}</div>'


def _bid_name(option: Option) -> str:
    """Return "pass", "call" or "alone", without the suit."""
    return option.action.split()[0]
