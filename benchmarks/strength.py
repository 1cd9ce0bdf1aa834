"""The strength and the style of the built-in agents."""

from statistics import fmean

from benchmarks import SEED
from benchmarks.formatting import (
    format_coverage,
    format_points_per_hand,
    format_size,
    format_win_rate,
)
from benchmarks.rows import Rows
from euchre_evaluation import evaluate, table_stats, verify
from euchre_evaluation.matches.intervals import Estimate
from euchre_evaluation.stats import FIGURES, figure_text
from euchre_training import exploit, tune

# The leaderboard has the matches of the fast agents against `heuristic`.
MATCHES = [
    ("heuristic", "pimc", {"games": 4000}),
    ("champion", "pimc", {"hands": 30_000}),
    ("master", "pimc", {"hands": 16_000}),
    ("champion", "champion-v1", {"games": 20_000}),
    ("champion", "portable", {"games": 20_000}),
]
EXPLOIT_HANDS = 300_000
STOPPING_SEEDS = 1000
STOPPING_TRUTH_HANDS = 4_000_000
STYLE_GAMES = 100_000


def claim() -> Rows:
    result = verify(seed=SEED)
    matches = {
        "`heuristic`": (result.random, result.random_cards),
        "`club`": (result.club, result.club_random_cards),
    }
    yield "games won", "against `random`", "against `random-cards`"
    for label, pair in matches.items():
        yield label, *(format_win_rate(match, digits=2) for match in pair)
    yield "`random-cards`", format_win_rate(result.control, digits=2), ""


def matches() -> Rows:
    yield "match", "played", "points a hand", "games won"
    for agent, opponent, size in MATCHES:
        match = evaluate(agent, opponent, seed=SEED, **size)
        label = f"`{agent}` against `{opponent}`"
        yield label, format_size(match), format_points_per_hand(match), format_win_rate(match)


def exploitability() -> Rows:
    yield "`AGENT`", "the best built-in agent", "the trained network", "the search", "the bound"
    for agent in ("heuristic", "champion"):
        result = exploit(agent, hands=EXPLOIT_HANDS, seed=SEED)
        built_in = max(result.baselines.values(), key=lambda match: match.points_per_hand)
        responses = (built_in, result.learned, result.searched, result)
        yield f"`{agent}`", *map(format_points_per_hand, responses)


def stopping() -> Rows:
    """Stop a match with a small edge as soon as that is clear, under many seeds."""
    yield "the edge", "mean hands", "most hands", "intervals that cover it"
    teams = {"a": "heuristic", "b": "heuristic", "partner_b": "club"}
    truth = evaluate(**teams, hands=STOPPING_TRUTH_HANDS, seed=SEED).points_per_hand
    seeds = range(STOPPING_SEEDS)
    results = [evaluate(**teams, hands=1_000_000, until_clear=True, seed=seed) for seed in seeds]
    hands = [result.hands for result in results]
    intervals = [result.points_per_hand_ci for result in results]
    yield (
        f"{truth:+.3f}",
        f"{fmean(hands):,.0f}",
        f"{max(hands):,}",
        format_coverage(intervals, truth),
    )


def style() -> Rows:
    yield "figure", "club table", "`club`", "`heuristic`"
    results = [table_stats(agent, STYLE_GAMES, seed=SEED) for agent in ("club", "heuristic")]
    for name, figure in FIGURES.items():
        values = [figure.club_table, *(result.figures[name].value for result in results)]
        yield f"`{name}`", *(figure_text(name, value) for value in values)


def tuning() -> Rows:
    """Find the most that one step in one of the shipped parameters gains, in points a hand."""
    yield "parameters", "the largest gain from one step"
    steps = [step for step in tune(sweeps=0).steps if step.unit == "points a hand"]
    gains = [Estimate(step.down, step.down_ci) for step in steps]
    gains += [Estimate(step.up, step.up_ci) for step in steps]
    gain = max(gains)
    yield str(len(steps)), f"{gain.value:+.4f} ± {gain.margin:.4f}"
