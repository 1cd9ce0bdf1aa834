"""The suite's results, and how they are shown side by side. Their page uses the same tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from euchre_env.render.figures import duration, percent, signed
from euchre_env.render.report import Report, Reported, TextTable
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.provenance import Result, unique_names
from euchre_evaluation.stats import FIGURES, figure_text
from euchre_evaluation.suite.definition import BASELINE, CLAIM_OPPONENT
from euchre_evaluation.verification import VERDICT_TEXTS, Verdict


@dataclass(frozen=True)
class OpponentResult(Points):
    """The agent in both seats of its team, against one opponent."""

    win_rate: float | None  # None if there was no time for whole games
    win_rate_ci: Interval | None
    games: int
    hands: int
    luck_adjusted: bool


@dataclass(frozen=True)
class PartnerResult(Points):
    """The agent's gain over `heuristic` in the same seat, beside one partner."""

    hands: int
    luck_adjusted: bool


@dataclass(frozen=True)
class TableFigure:
    """One of the figures of `table_stats`, beside the club table's."""

    value: float
    value_ci: Interval
    club_table: float


@dataclass(frozen=True, kw_only=True)
class Benchmark(Result):
    """An agent's strength, teamwork and style. Every `_ci` is a 95% interval."""

    suite: int  # the version of the suite; results of one version can be compared
    minutes: float | None  # the time that the suite was fitted to, if any
    opponents: dict[str, OpponentResult]
    verdict: Verdict  # on the claim that the agent wins 97% of its games against `random`
    partners: dict[str, PartnerResult]
    parts: dict[str, Points]  # the agent's gain over `heuristic` at each stage of a hand
    parts_hands: int  # the hands that `parts` are from
    figures: dict[str, TableFigure]  # empty if there was no time for two games of self-play
    figures_games: int  # the games that `figures` are from
    seconds_per_decision: float = field(compare=False)
    seconds_per_decision_ci: Interval = field(compare=False)

    @property
    def name(self) -> str:
        """The name of the agent that was rated."""
        return self.agents["agent"].name

    def report(self) -> Report:
        return Benchmarks([self]).report()


@dataclass(frozen=True)
class Benchmarks(Reported):
    """Several agents' results on the same deals, side by side."""

    results: Sequence[Benchmark]

    def to_dict(self) -> dict[str, Any]:
        """Return the results as `--json` prints them."""
        first = self.results[0]
        each = [result.to_dict() for result in self.results]
        return {"suite": first.suite, "seed": first.seed, "benchmarks": each}

    def report(self) -> Report:
        report: Report = []
        for name, result in zip(agent_names(self.results), self.results, strict=True):
            report += [name, *(f"  {line}" for line in headline(result))]
        for section in sections(self.results):
            table = TextTable(section.header, section.rows)
            report += ["", f"{section.title}. {section.meaning}", "", table]
        return [*report, "", *method(self.results)]


class SectionTable(NamedTuple):
    """A table with a column for each agent."""

    title: str
    meaning: str
    header: list[str]
    rows: list[list[str]]
    points: list[Mapping[str, Points]]  # each agent's figures, if the cells are points a hand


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
        f"Against {CLAIM_OPPONENT}: {wins}{VERDICT_TEXTS[result.verdict]}.",
        f"A decision takes {duration(result.seconds_per_decision)} [{low}, {high}].",
    ]


def sections(results: Sequence[Benchmark]) -> list[SectionTable]:
    names = agent_names(results)
    strength, wins, teamwork, stages = [], [], [], []
    for opponent in results[0].opponents:
        matches = [result.opponents[opponent] for result in results]
        size = _size_text(
            (each.games, "games") if each.games else (each.hands, "hands") for each in matches
        )
        strength.append([opponent, *map(_points_text, matches), size])
        win_rates = [percent(match.win_rate, match.win_rate_ci) for match in matches]
        wins.append([opponent, *win_rates, size])
    for partner in results[0].partners:
        gains = [result.partners[partner] for result in results]
        size = _size_text((gain.hands, "hands") for gain in gains)
        teamwork.append([partner, *map(_points_text, gains), size])
    for stage in results[0].parts:
        size = _size_text((result.parts_hands, "hands") for result in results)
        stages.append([stage, *(_points_text(result.parts[stage]) for result in results), size])
    return [
        SectionTable(
            "Strength",
            "Points a hand, with the agent in both seats of its team.",
            ["against", *names, "size"],
            strength,
            [result.opponents for result in results],
        ),
        SectionTable(
            "Games won", "These are the same matches.", ["against", *names, "size"], wins, []
        ),
        SectionTable(
            "Teamwork",
            f"The gain over {BASELINE} in the same seat, in points a hand against {BASELINE}.",
            ["beside", *names, "size"],
            teamwork,
            [result.partners for result in results],
        ),
        SectionTable(
            "Where the points go",
            f"The gain over {BASELINE}'s moves at each stage, in points a hand.",
            ["stage", *names, "size"],
            stages,
            [result.parts for result in results],
        ),
        SectionTable(
            "Style",
            "The agent plays all four seats.",
            ["figure", *names, "club table", "size"],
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
    row.append(_size_text((result.figures_games, "games") for result in results))
    return row


def _size_text(sizes: Iterable[tuple[int, str]]) -> str:
    """A row's size, or each agent's if they differ. A size is a count and its unit."""
    texts = [f"{count:,} {unit}" for count, unit in sizes]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
