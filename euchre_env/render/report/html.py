"""Drawing a report as HTML. The markup is in Jinja templates, which escape all that they insert."""

import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from euchre_env.render.report import heat_map
from euchre_env.render.report.blocks import HeatMap, Plot, Report
from euchre_env.text import encodable


@cache
def environment(*packages: str) -> Environment:
    """Return the templates of `packages`, which may import those of this package."""
    loaders = [PackageLoader(name) for name in (*packages, "euchre_env.render.report")]
    templates = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"kind": _kind, "split_at": _split_at, "svg": _svg}
    templates.globals |= {"heat_map_rows": _heat_map_rows, "HEAT_MAP_KEY": heat_map.KEY}
    return templates


def notebook_html(report: Report) -> str:
    return encodable(environment().get_template("notebook.html").render(report=report))


def _kind(block: object) -> str:
    return type(block).__name__


def _split_at(text: str, pattern: str) -> list[str]:
    """Split `text` so that every second piece is a match of `pattern`."""
    return re.split(f"({pattern})", text)


def _heat_map_rows(block: HeatMap) -> list[list[object]]:
    return [[name, *row] for name, row in heat_map.cells(block).items()]


def _svg(plot: Plot) -> str:
    # Matplotlib is slow to import, and many reports have no plot.
    from euchre_env.render.report.plots import inline_svg

    return inline_svg(plot)
