"""Benchmarks as one report, side by side. Their page uses the same tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from euchre_env.render.figures import duration, percent, signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.intervals import Points
from euchre_evaluation.matches.provenance import unique_names
from euchre_evaluation.matches.stats import FIGURES, figure_text
from euchre_evaluation.matches.verification import CLAIM
from euchre_evaluation.suite.definition import BASELINE, CLAIM_OPPONENT

if TYPE_CHECKING:
    from euchre_evaluation.suite.result import Benchmark

_VERDICTS = {
    "holds": f"at least {CLAIM:.0%}",
    "fails": f"below {CLAIM:.0%}",
    "unclear": f"too few games to compare with {CLAIM:.0%}",
}


class Section(NamedTuple):
    """A table with a column for each agent."""

    title: str
    meaning: str
    header: list[str]
    rows: list[list[str]]
    points: list[Mapping[str, Points]]  # each agent's figures, if the cells are points a hand


def benchmark_report(results: Sequence[Benchmark]) -> Report:
    report: Report = []
    for name, result in zip(agent_names(results), results, strict=True):
        report += [name, *(f"  {line}" for line in headline(result))]
    for section in sections(results):
        table = TextTable(section.header, section.rows)
        report += ["", f"{section.title}. {section.meaning}", "", table]
    return [*report, "", *method(results)]


def agent_names(results: Sequence[Benchmark]) -> list[str]:
    return unique_names([result.name for result in results])


def headline(result: Benchmark) -> list[str]:
    baseline = result.opponents[BASELINE]
    random = result.opponents[CLAIM_OPPONENT]
    strength = f"Against {BASELINE}: {signed(*baseline.estimate)} points a hand"
    if baseline.games:
        strength += f", and {percent(baseline.win_rate, baseline.win_rate_ci)} of games"
    wins = f"{percent(random.win_rate, random.win_rate_ci)} of games, " if random.games else ""
    low, high = map(duration, result.seconds_per_decision_ci)
    return [
        f"{strength}.",
        f"Against {CLAIM_OPPONENT}: {wins}{_VERDICTS[result.verdict]}.",
        f"A decision takes {duration(result.seconds_per_decision)} [{low}, {high}].",
    ]


def sections(results: Sequence[Benchmark]) -> list[Section]:
    names = agent_names(results)

    def points_section(
        title: str, meaning: str, label: str, read: Callable[[Benchmark], Mapping[str, Points]]
    ) -> Section:
        points = list(map(read, results))
        rows = [[key, *(_points_text(own[key]) for own in points)] for key in points[0]]
        return Section(title, meaning, [label, *names], rows, points)

    wins = []
    for opponent in results[0].opponents:
        matches = [result.opponents[opponent] for result in results]
        wins.append([opponent, *(percent(match.win_rate, match.win_rate_ci) for match in matches)])
    return [
        points_section(
            "Strength",
            "Points a hand, with the agent in both seats of its team.",
            "against",
            lambda result: result.opponents,
        ),
        Section("Games won", "These are the same matches.", ["against", *names], wins, []),
        points_section(
            "Teamwork",
            f"The gain over {BASELINE} in the same seat, in points a hand against {BASELINE}.",
            "beside",
            lambda result: result.partners,
        ),
        points_section(
            "Where the points go",
            f"The gain over {BASELINE}'s moves at each stage, in points a hand.",
            "stage",
            lambda result: result.parts,
        ),
        Section(
            "Style",
            "The agent plays all four seats.",
            ["figure", *names, "club table"],
            [_figure_row(name, results) for name in FIGURES],
            [],
        ),
    ]


def method(results: Sequence[Benchmark]) -> list[str]:
    first = results[0]
    sentences = [
        f"Suite {first.suite}, seed {first.seed}, euchre-rl {first.version}.",
        "Brackets are 95% intervals.",
    ]
    if first.minutes is not None:
        sentences.append(
            f"The matches were fitted to {first.minutes:g} minutes for each agent. "
            "A * marks a luck-adjusted one."
        )
    return sentences


def _points_text(points: Points) -> str:
    mark = " *" if getattr(points, "luck_adjusted", False) else ""
    return signed(*points.estimate) + mark


def _figure_row(name: str, results: Sequence[Benchmark]) -> list[str]:
    row = [name]
    for result in results:
        figure = result.figures.get(name)
        row.append(figure_text(name, figure.value, figure.value_ci) if figure else "-")
    row.append(figure_text(name, FIGURES[name].club_table))
    return row
