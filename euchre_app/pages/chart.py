"""A bidding chart as a page, and as CSV."""

import csv
import io
from collections.abc import Iterable
from html import escape
from itertools import groupby

from euchre_app.pages.page import page, table
from euchre_env._support.files import OutputKind
from euchre_env.core.rules import DEFAULT_RULES
from euchre_evaluation.coach.charts import MOST_ACES, MOST_TRUMPS, Cell, Chart
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES

_OF_CELL = ("position", "round", "situation", "trumps", "bowers", "aces", "share")
_OF_OPTION = ("tied", "win_chance", "points", "march", "euchre")
TABLE = OutputKind("a chart's CSV", ".csv", ",".join(_OF_CELL).encode())
_BOWERS = {"none": "", "left": ", left", "right": ", right", "both": ", both bowers"}
_RARE = 0.002


def chart_csv(chart: Chart) -> bytes:
    rows = csv.writer(text := io.StringIO())
    rows.writerow((*_OF_CELL, "choice", "best", *_OF_OPTION, "points_low", "points_high"))
    for cell in chart.cells:
        for option in cell.options:
            kind = (getattr(cell, name) for name in _OF_CELL)
            figures = (getattr(option, name) for name in _OF_OPTION)
            row = *kind, _choice(option), option is cell.options[0], *figures, *option.points_ci
            rows.writerow(round(item, 5) if isinstance(item, float) else item for item in row)
    return text.getvalue().encode()


def chart_page(chart: Chart) -> bytes:
    usual, by_chance = DEFAULT_RULES.to_dict(), any(chart.score)
    rules = [
        f"{name}={value}" for name, value in chart.rules.to_dict().items() if value != usual[name]
    ]
    figures = "your chance of winning the game" if by_chance else "your net points in this hand"
    sections, links = [], []
    for (bid_round, position), cells in groupby(chart.cells, lambda c: (c.round, c.position)):
        name, anchor = (
            f"Round {bid_round}, {POSITION_NAMES[position - 1]}",
            f"r{bid_round}p{position}",
        )
        panels = (_panel(*group, by_chance) for group in groupby(cells, lambda c: c.situation))
        links.append(f'<a href="#{anchor}">{name}</a>')
        sections.append(f'<h2 id="{anchor}">{name}</h2><div class="pair">{"".join(panels)}</div>')
    judge, score = escape(chart.agents["judge"].name), "-".join(map(str, chart.score))
    body = f"""<p>At {score}, under {", ".join(rules) or "the default rules"}.
Everyone before you has passed. Each box has the choice likeliest to win the game, and for each
choice {figures}. Choices that tie within the noise are joined by "or".
<p class="aside">Trumps include the left bower, and for the dealer in round one the turned card.
Your best suit is the longest. Pale boxes are rare hands. A box is the mean of {chart.deals:,}
deals, played out by {judge} in all four seats; hands within it differ.
<nav>{" ".join(links)}</nav>{"".join(sections)}"""
    return page("What to bid", body)


def _panel(situation: str, cells: Iterable[Cell], by_chance: bool) -> str:
    rows = []
    for (trumps, bowers), row in groupby(cells, lambda cell: (cell.trumps, cell.bowers)):
        boxes = {cell.aces: _box(cell, by_chance) for cell in row}
        label = f"{trumps}{'+' * (trumps == MOST_TRUMPS)}{_BOWERS[bowers]}"
        rows.append((label, *(boxes.get(aces, "") for aces in range(MOST_ACES + 1))))
    header = "trumps", "no side ace", "one ace", "two or more"
    return f"<div><h3>{situation.capitalize()}</h3>{table(header, rows, 'chart')}</div>"


def _box(cell: Cell, by_chance: bool) -> str:
    best = " or ".join(_choice(option) for option in cell.options if option.tied)
    values = "".join(
        f"<small>{_choice(o)} {f'{o.win_chance:.1%}' if by_chance else f'{o.points:+.2f}'}</small>"
        for o in cell.options
    )
    look = _choice(cell.options[0]) + " rare" * (cell.share < _RARE)
    return f'<div class="{look}"><b>{best}</b>{values}</div>'


def _choice(option: Option) -> str:
    return option.action.split()[0]
