"""Puts the figures that `make figures` stored into the manual and the README: `make docs`."""

import re
from pathlib import Path

from benchmarks.formatting import format_interval
from benchmarks.rows import markdown_table
from benchmarks.stored import BASELINES_FILE, TABLES_FILE, load
from euchre_env.render.report import LinePlot
from euchre_env.render.report.plots import save_picture

ROOT = Path(__file__).parents[1]
STORED = load(TABLES_FILE)
BASELINES = load(BASELINES_FILE)


def with_source(rows, entries):
    """Return a table, with the commits and processors that its `entries` were measured on."""
    sources = dict.fromkeys(f"{entry['commit']} on {entry['processor']}" for entry in entries)
    return f"{markdown_table(rows)}\n\n<sub>Measured at {', '.join(sources)}.</sub>"


def stored_table(name):
    return with_source(STORED[name]["rows"], [STORED[name]])


def cell(table, label, column):
    header, *rows = STORED[table]["rows"]
    (row,) = (row for row in rows if row[0] == label)
    return row[header.index(column)]


def points(figure):
    return format_interval(figure["points_per_hand"], figure["points_per_hand_ci"])


def baselines():
    rows = [("algorithm", "million hands", "sampled", "greedy", "cross-play gap", "exploit bound")]
    for name, entry in BASELINES.items():
        hands = f"{entry['hands'] / 1e6:.1f}"
        figures = (points(entry[key]) for key in ("sampled", "greedy", "cross_play_gap"))
        exploit = entry["exploit"]
        bound = f"{points(exploit)} in {exploit['training_cpu_seconds']:.0f} s"
        rows.append((name, hands, *figures, bound))
    return with_source(rows, BASELINES.values())


def draw_baselines():
    series = {
        name: [(seconds / 60, mean, (low, high)) for seconds, mean, low, high in entry["curve"]]
        for name, entry in BASELINES.items()
    }
    plot = LinePlot(series, "minutes of CPU time", "points a hand against heuristic")
    save_picture(plot, ROOT / "docs" / "baselines.png")


def headlines():
    """The README repeats these from the tables of results.md."""

    def value(*place):
        return cell(*place).partition(" ±")[0]

    def trained(command):
        return value("training", f"`euchre {command}`", "points a hand")

    against_random = value("claim", "`heuristic`", "against `random`")
    against_random_cards = value("claim", "`heuristic`", "against `random-cards`")
    wins = (
        f"wins {against_random} of games, and {against_random_cards} if the opponents bid well "
        "and only play their cards at random"
    )
    points_by_label = {
        "five minutes of `euchre train`, against `heuristic`": trained("train"),
        "the same with `--algorithm ppo`": trained("train --algorithm ppo"),
        "`champion` (now `champion-v2`), our best network, against `heuristic`": value(
            "leaderboard", "`champion-v2`", "against `heuristic`"
        ),
        "`champion` against `pimc`, a perfect-information Monte Carlo search": value(
            "matches", "`champion` against `pimc`", "points a hand"
        ),
        "`master`, the champion with search, against `champion`": value(
            "search-gain", "`champion`", "`master` less `champion`"
        ),
    }
    steps = value("peers", "`BatchEnv` steps, 4,096 tables", "ours")
    rows = [
        ("measurement", "result ([methods and intervals](docs/results.md))"),
        ("`heuristic`, the rule bot, against `random`", wins),
        *((label, f"{gain} points a hand") for label, gain in points_by_label.items()),
        ("batched steps with observations, on one core", f"{steps} a second"),
    ]
    return markdown_table(rows)


def against_openspiel():
    """The README repeats these too."""
    labels = {
        "random hands in a compiled loop": "random hands, compiled loop",
        "steps with observations, in batches": "`BatchEnv` steps, 4,096 tables",
        "steps through PettingZoo": "`euchre_v0.env()` steps",
        "single steps from Python, without observations": "`Table` steps in a playout from Python",
    }
    rows = [(label, cell("peers", row, "ratio")) for label, row in labels.items()]
    return markdown_table([("on one core", "our speed, as a multiple of OpenSpiel's"), *rows])


DERIVED = {"baselines": baselines, "headlines": headlines, "against-openspiel": against_openspiel}


def filled(text):
    """Return a page with each table between its markers written anew."""

    def table(marker):
        name = marker[1]
        content = DERIVED[name]() if name in DERIVED else stored_table(name)
        return f"<!-- table: {name} -->\n{content}\n<!-- end -->"

    return re.sub(r"<!-- table: ([\w-]+) -->.*?<!-- end -->", table, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in (ROOT / "README.md", ROOT / "docs/results.md", ROOT / "checkpoints/README.md"):
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
    draw_baselines()
