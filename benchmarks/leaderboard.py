"""The leaderboard, and the tables of the champion's card: `make leaderboard`.

Every figure comes from the standard suite. The results are kept in a folder, so a second run plays
only what is missing.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks.figures import format_interval
from benchmarks.sections import Rows, print_table
from euchre_evaluation import benchmark

SEED = 2027
FOLDER = Path("runs/leaderboard")
BUILT_IN = ("champion-v2", "portable", "champion-v1", "heuristic", "club", "novice")
MINUTES_BY_SEARCH = {"master": 2, "pimc": 1}

Json = dict[str, Any]


def rate(name: str, minutes: float | None = None) -> Json:
    path = FOLDER / f"{name}.json"
    if not path.exists():
        result = benchmark(name, minutes=minutes, seed=SEED)
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result.to_dict()))
    return json.loads(path.read_text())


def leaderboard(results: dict[str, Json]) -> Rows:
    yield (
        "agent",
        "against `heuristic`",
        "games won",
        "against `pimc`",
        "against `champion-v2`",
        "beside `club`",
        "97%",
    )
    by_strength = sorted(results.items(), key=lambda item: -headline(item[1])["points_per_hand"])
    for label, result in by_strength:
        matches = (result["opponents"]["pimc"], result["opponents"]["champion-v2"])
        others = map(points, (*matches, result["partners"]["club"]))
        yield label, points(headline(result)), wins(headline(result)), *others, result["verdict"]


def print_card(result: Json) -> None:
    strength = [
        (f"`{name}`", f"{match['games']:,}", points(match), wins(match))
        for name, match in result["opponents"].items()
    ]
    teamwork = [(f"`{name}`", points(gain)) for name, gain in result["partners"].items()]
    parts = [(name, points(gain)) for name, gain in result["parts"].items()]
    for rows in (
        [("against", "games", "points a hand", "games won"), *strength],
        [("beside", "gain a hand"), *teamwork],
        [("stage", "gain a hand"), *parts],
    ):
        print()
        print_table(rows)


def headline(result: Json) -> Json:
    return result["opponents"]["heuristic"]


def points(figure: Json) -> str:
    return format_interval(figure["points_per_hand"], figure["points_per_hand_ci"])


def wins(match: Json) -> str:
    low, high = match["win_rate_ci"]
    return f"{match['win_rate']:.1%} ± {(high - low) / 2:.1%}"


def main() -> None:
    results = {f"`{name}`": rate(name) for name in BUILT_IN}
    for name, minutes in MINUTES_BY_SEARCH.items():
        results[f"`{name}`"] = rate(name, minutes)
    print_table(leaderboard(results))
    print_card(results["`champion-v2`"])


if __name__ == "__main__":
    main()
