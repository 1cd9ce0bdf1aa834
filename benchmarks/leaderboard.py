"""The leaderboard and the tables of the champion's card, which come from the standard suite."""

from functools import cache

from benchmarks import SEED
from benchmarks.formatting import format_points_per_hand, format_win_rate
from benchmarks.rows import Rows
from euchre_evaluation import Benchmark, benchmark

CHAMPION = "champion-v2"
AGENTS = (CHAMPION, "portable", "champion-v1", "heuristic", "club", "novice")


@cache
def rated(agent: str) -> Benchmark:
    return benchmark(agent, seed=SEED)


def leaderboard() -> Rows:
    yield "agent", "against `heuristic`", "games won", "beside `club`", "97%"
    for agent in AGENTS:
        result = rated(agent)
        match = result.opponents["heuristic"]
        gain = format_points_per_hand(result.partners["club"])
        yield (
            f"`{agent}`",
            format_points_per_hand(match),
            format_win_rate(match),
            gain,
            result.verdict,
        )


def champion_opponents() -> Rows:
    """The other opponents have longer matches in results.md."""
    yield "against", "games", "points a hand", "games won"
    for name in ("random", "random-cards", "novice", "club"):
        match = rated(CHAMPION).opponents[name]
        yield f"`{name}`", f"{match.games:,}", format_points_per_hand(match), format_win_rate(match)


def champion_partners() -> Rows:
    """The leaderboard has `club`."""
    yield "beside", "gain a hand"
    for name, gain in rated(CHAMPION).partners.items():
        if name != "club":
            yield f"`{name}`", format_points_per_hand(gain)


def champion_stages() -> Rows:
    yield "stage", "gain a hand"
    for name, gain in rated(CHAMPION).parts.items():
        yield name, format_points_per_hand(gain)
