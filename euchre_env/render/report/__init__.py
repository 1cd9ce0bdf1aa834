"""Reports. A result describes itself once, as a list of the plain data in `blocks`.

`terminal` draws that list as text, and `html` draws it for Jupyter and for pages. Text from users
is never read as markup or as control characters.
"""

from euchre_env.render.report.blocks import (
    NARROW,
    Details,
    Heading,
    HeatMap,
    IntervalPlot,
    LinePlot,
    Note,
    Report,
    TextTable,
)
from euchre_env.render.report.terminal import report_text

__all__ = [
    "NARROW",
    "Details",
    "Heading",
    "HeatMap",
    "IntervalPlot",
    "LinePlot",
    "Note",
    "Report",
    "Reported",
    "TextTable",
    "report_text",
]


class Reported:
    """A result that prints as the command line shows it, and displays as HTML in Jupyter."""

    def report(self) -> Report:
        """The text, tables and plots that describe the result."""
        raise NotImplementedError

    def __str__(self) -> str:
        return report_text(self.report())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # IPython would prefer a dataclass's own `repr` to an inherited `_repr_pretty_`.
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        # A command that prints only text should not wait for Jinja.
        from euchre_env.render.report.html import notebook_html

        return notebook_html(self.report())
