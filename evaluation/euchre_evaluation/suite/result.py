"""The suite's results, and how they are shown side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from euchre_env.render.figures import duration, percent, signed
from euchre_env.render.report import Heading, IntervalPlot, Note, Report, Reported, TextTable
from euchre_evaluation.matches.failures import Disqualification, failures_report
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.names import full_names, short_names, shortening_note
from euchre_evaluation.matches.provenance import Result, unique_names
from euchre_evaluation.matches.results import POINTS_A_HAND
from euchre_evaluation.stats import FIGURES, figure_text
from euchre_evaluation.suite.definition import BASELINE, CLAIM_OPPONENT
from euchre_evaluation.verification import CLAIM, VERDICT_TEXTS, Verdict

_MISSING = Heading("Missing")
_PLAYERS = (
    "random makes every move at random, and random-cards only its card play. novice, club and "
    "heuristic are rule bots of rising strength, and heuristic is the baseline. pimc searches "
    "over sampled deals. The champions are trained networks, and @0.2 makes one vary its moves."
)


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
    opponents: dict[str, OpponentResult]  # the agent's strength, by opponent
    verdict: Verdict  # on the claim that the agent wins 97% of its games against `random`
    partners: dict[str, PartnerResult]  # its teamwork, by partner
    parts: dict[str, Points]  # the agent's gain over `heuristic` at each stage of a hand
    parts_hands: int  # the hands that `parts` are from
    # Its style, by the names of `TableStats`. It is empty if there was no time for two games of
    # self-play.
    figures: dict[str, TableFigure]
    figures_games: int  # the games that `figures` are from
    seconds_per_decision: float = field(compare=False)  # the wall time of a move with a choice
    seconds_per_decision_ci: Interval = field(compare=False)

    @property
    def name(self) -> str:
        """The name of the agent that was rated."""
        return self.agents["agent"].name

    def report(self) -> Report:
        return Benchmarks([self]).report()


@dataclass(frozen=True)
class Benchmarks(Reported):
    """Several agents' results on the same deals, side by side.

    The JSON has `suite`, `seed`, the `results` under the key `benchmarks`, and `missing`.
    """

    results: Sequence[Benchmark]
    missing: Sequence[Disqualification] = ()  # the agents that could not be rated

    def to_dict(self) -> dict[str, Any]:
        """Return the results as `--json` prints them."""
        first = self.results[0]
        each = [result.to_dict() for result in self.results]
        missing = list(map(asdict, self.missing))
        return {"suite": first.suite, "seed": first.seed, "benchmarks": each, "missing": missing}

    def report(self) -> Report:
        names = unique_names([result.name for result in self.results])
        missing = [failure.agent for failure in self.missing]
        short = short_names([*names, *missing])
        by_name = {short[name]: result for name, result in zip(names, self.results, strict=True)}
        report: Report = []
        if missing:
            listed = ", ".join(short[name] for name in missing)
            report += [Note(f"Not rated: {listed}.", see=_MISSING), ""]
        for name, result in by_name.items():
            report += [Heading(name), *_headline(result), ""]
        report += [*_headline_notes(), *shortening_note(short)]
        for section in (_strength, _games_won, _teamwork, _stages, _style):
            report += ["", *section(by_name)]
        if missing:
            report += ["", _MISSING, *failures_report(self.missing, short)]
        return [*report, *full_names(short), "", *_method(by_name)]


_ByName = Mapping[str, Benchmark]


def _headline(result: Benchmark) -> list[str]:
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


def _headline_notes() -> Report:
    claim = (
        f"The club table is the euchre game whose computer players {BASELINE} is modelled on. They "
        f"are claimed to win {CLAIM:.0%} of their games against random play. An agent meets that "
        f"claim if its whole interval is at or above {CLAIM:.0%}."
    )
    return [Note(f"{POINTS_A_HAND} Brackets are 95% intervals."), Note(_PLAYERS), Note(claim)]


def _strength(results: _ByName) -> Report:
    points = {name: result.opponents for name, result in results.items()}
    return [
        Heading("Strength"),
        Note("Points a hand, with the agent in both seats of its team."),
        *_points_blocks("against", points, _match_sizes(results)),
    ]


def _games_won(results: _ByName) -> Report:
    rows = []
    for opponent, size in _match_sizes(results).items():
        matches = [result.opponents[opponent] for result in results.values()]
        win_rates = [percent(match.win_rate, match.win_rate_ci) for match in matches]
        rows.append([opponent, *win_rates, size])
    table = TextTable(["against", *results, "size"], rows)
    return [Heading("Games won"), Note("These are the same matches."), "", table]


def _teamwork(results: _ByName) -> Report:
    points = {name: result.partners for name, result in results.items()}
    sizes = {
        partner: _size_text((gains[partner].hands, "hands") for gains in points.values())
        for partner in _first(results).partners
    }
    return [
        Heading("Teamwork"),
        Note(
            f"The agent plays beside each partner, against {BASELINE}. The figure is how many more "
            f"points a hand the team gets than with {BASELINE} in the agent's seat."
        ),
        *_points_blocks("beside", points, sizes),
    ]


def _stages(results: _ByName) -> Report:
    points = {name: result.parts for name, result in results.items()}
    size = _size_text((result.parts_hands, "hands") for result in results.values())
    return [
        Heading("Where the points go"),
        Note(f"The points a hand that the agent's moves gain over {BASELINE}'s, at each stage."),
        *_points_blocks("stage", points, dict.fromkeys(_first(results).parts, size)),
    ]


def _style(results: _ByName) -> Report:
    rows = [_figure_row(name, list(results.values())) for name in FIGURES]
    return [
        Heading("Style"),
        Note("The agent plays all four seats. The club table's are its published figures."),
        "",
        TextTable(["figure", *results, "club table", "size"], rows),
        "",
        *(Note(f"{_in_words(name)}: {figure.meaning}.") for name, figure in FIGURES.items()),
    ]


def _method(results: _ByName) -> Report:
    first = _first(results)
    notes = []
    if first.minutes is not None:
        notes.append(
            f"The matches were fitted to {first.minutes:g} minutes for each agent. "
            "A * marks a luck-adjusted one, with the estimated luck of the cards taken out."
        )
    notes.append(f"Suite {first.suite}, seed {first.seed}, euchre-rl {first.version}.")
    for name, result in results.items():
        notes.append(f"Fingerprint of {name}: {result.agents['agent'].hash or 'none'}")
    return [Heading("Method"), *map(Note, notes)]


def _first(results: _ByName) -> Benchmark:
    return next(iter(results.values()))


def _points_blocks(
    row_title: str, points: Mapping[str, Mapping[str, Points]], sizes: Mapping[str, str]
) -> Report:
    """A plot and a table of `points[agent][row]`. `sizes` has the size of each row."""
    series = {name: {row: own[row].estimate for row in sizes} for name, own in points.items()}
    rows = [
        [row, *(_points_text(own[row]) for own in points.values()), size]
        for row, size in sizes.items()
    ]
    table = TextTable([row_title, *points, "size"], rows)
    return ["", IntervalPlot(series, "points a hand"), table]


def _match_sizes(results: _ByName) -> dict[str, str]:
    sizes = {}
    for opponent in _first(results).opponents:
        matches = [result.opponents[opponent] for result in results.values()]
        sizes[opponent] = _size_text(
            (each.games, "games") if each.games else (each.hands, "hands") for each in matches
        )
    return sizes


def _points_text(points: Points) -> str:
    mark = " *" if getattr(points, "luck_adjusted", False) else ""
    return signed(*points.estimate) + mark


def _figure_row(name: str, results: Sequence[Benchmark]) -> list[str]:
    row = [_in_words(name)]
    for result in results:
        figure = result.figures.get(name)
        row.append(figure_text(name, figure.value, figure.value_ci) if figure else "-")
    row.append(figure_text(name, FIGURES[name].club_table))
    row.append(_size_text((result.figures_games, "games") for result in results))
    return row


def _in_words(key: str) -> str:
    return key.replace("_", " ")


def _size_text(sizes: Iterable[tuple[int, str]]) -> str:
    """A row's size, or each agent's if they differ. A size is a count and its unit."""
    texts = [f"{count:,} {unit}" for count, unit in sizes]
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
