"""A sweep's result as text, and as the table, the JSON and the plot in its folder."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from euchre_app.output import print_table, say, signed
from euchre_env._support.files import replacing, write_atomically
from euchre_env._support.text import encodable, printable
from euchre_training.sweeps.results import CurvePoint, Sweep, Variant

_COLUMNS = (
    "variant", "hands", "final", "points_per_hand", "low", "high",
    "difference", "difference_low", "difference_high",
)  # fmt: skip


def show(result: Sweep) -> None:
    def row(name: str, end: CurvePoint) -> tuple[str, ...]:
        difference = signed(end.difference or 0, end.difference_ci) if end.difference_ci else ""
        by_seed = " ".join(f"{points:+.3f}" for points in end.by_seed)
        level = signed(end.points_per_hand, end.points_per_hand_ci)
        return name, f"{end.hands:,}", level, difference, by_seed

    header = "variant", "hands", "points a hand", "against the first", "by seed"
    print_table(header, (row(variant.name, variant.final) for variant in result.variants))
    say("", f"{_method(result)}, on {result.rating_hands:,} hands of seed {result.seed}.")


def saves(result: Sweep, folder: Path) -> list[Callable[[], None]]:
    text = json.dumps(result.to_dict(), indent=2)
    return [
        lambda: write_atomically(folder / "results.json", text.encode()),
        lambda: write_atomically(folder / "results.csv", encodable(_table(result)).encode()),
        lambda: _plot(result, folder / "curves.png"),
    ]


def _method(result: Sweep) -> str:
    opponent, seeds = printable(result.agents["against"].name), len(result.training_seeds)
    return f"Against {opponent}; 95% intervals across {seeds} training seeds"


def _points(variant: Variant) -> list[CurvePoint]:
    return [point for point in variant.curve if point.hands < variant.final.hands] + [variant.final]


def _table(result: Sweep) -> str:
    """A variant's name starts with that of a setting, so no spreadsheet takes it for a formula."""
    table = csv.writer(text := io.StringIO())
    table.writerow(_COLUMNS)
    for variant in result.variants:
        for point in _points(variant):
            level = point.points_per_hand, *point.points_per_hand_ci
            difference = point.difference, *(point.difference_ci or (None, None))
            table.writerow((variant.name, point.hands, point is variant.final, *level, *difference))
    return text.getvalue()


def _plot(result: Sweep, path: Path) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for variant in result.variants:
        hands, mean, low, high = np.transpose(
            [(p.hands, p.points_per_hand, *p.points_per_hand_ci) for p in _points(variant)]
        )
        (line,) = axes.plot(hands, mean, marker="o", label=printable(variant.name))
        axes.fill_between(hands, low, high, color=line.get_color(), alpha=0.2)
    axes.set(xlabel="hands of training", ylabel="points a hand")
    axes.set_title(_method(result), parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.grid(alpha=0.3)
    for label in axes.legend().get_texts():
        label.set_parse_math(False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=130)
