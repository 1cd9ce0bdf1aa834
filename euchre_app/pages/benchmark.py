"""Benchmarks as one HTML page, with a plot above each table of points."""

from collections.abc import Sequence
from html import escape

from euchre_app.pages.markup import html_document, text_table_html
from euchre_app.pages.plots import interval_plot
from euchre_env.render.report import TextTable
from euchre_evaluation.stats import FIGURES
from euchre_evaluation.suite.result import Benchmark, agent_names, headline, method, sections


def benchmark_page(results: Sequence[Benchmark]) -> bytes:
    names = agent_names(results)
    parts = []
    for name, result in zip(names, results, strict=True):
        if len(results) > 1:
            parts.append(f"<h3>{escape(name)}</h3>")
        strength, *others = map(escape, headline(result))
        parts.append(f'<p class="headline">{strength}<p>{"<br>".join(others)}')

    for section in sections(results):
        parts.append(f"<h2>{section.title}</h2><p>{escape(section.meaning)}</p>")
        if section.points:
            series = {
                name: {key: points.estimate for key, points in own.items()}
                for name, own in zip(names, section.points, strict=True)
            }
            parts.append(interval_plot(series, "points a hand"))
        parts.append(text_table_html(TextTable(section.header, section.rows)))

    meanings = (f"{name}: {figure.meaning}." for name, figure in FIGURES.items())
    parts.append(f'<p class="aside">{"<br>".join(map(escape, meanings))}')
    parts.append(f"<h2>Method</h2><p>{escape(' '.join(method(results)))}")
    parts.append(
        "<p>A team's points a hand are its points less its opponents', averaged over the hands. "
        "Every deal is played twice, with the teams' seats swapped."
    )
    for name, result in zip(names, results, strict=True):
        fingerprint = result.agents["agent"].hash or "none"
        parts.append(f'<p class="aside">Fingerprint of {escape(name)}: {escape(fingerprint)}')
    title = f"Benchmark of {names[0]}" if len(names) == 1 else f"Benchmark of {len(names)} agents"
    return html_document(title, "\n".join(parts))
