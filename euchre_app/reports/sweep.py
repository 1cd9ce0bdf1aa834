"""The files in a sweep's folder that report it: CSV, JSON and a plot."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from euchre_env._support.files import replacing, write_atomically
from euchre_env._support.manifest import setting_text
from euchre_env.text import encodable, printable
from euchre_training.sweeps.results import CurvePoint, HeldEqual, Sweep, Variant

_COLUMNS = (
    "variant",
    "hands",
    "final",
    "points_per_hand",
    "low",
    "high",
    "difference",
    "difference_low",
    "difference_high",
    "cpu_seconds",
)
_RUN_COLUMNS = ("variant", "seed", "run", "final", "hands", "cpu_seconds", "points_per_hand")
_LABEL_WIDTH = 40
# These say where a value's file lies, or repeat what the value shows.
_LEFT_OUT_OF_LABELS = re.compile(r"[^=,{]*(\.py:|[/\\])|\balgorithm=|\.safetensors")


def saves(folder: Path) -> list[Callable[[Sweep], None]]:
    """Return a function for each file, so that one failure does not keep the others unwritten."""
    return [
        lambda result: write_atomically(folder / "results.json", _json_text(result).encode()),
        lambda result: _write_csv(folder / "results.csv", _variant_rows(result)),
        lambda result: _write_csv(folder / "runs.csv", _run_rows(result)),
        lambda result: plot(result, folder / "curves.png"),
    ]


def _json_text(result: Sweep) -> str:
    return json.dumps(result.to_dict(), indent=2)


def _whole_curve(variant: Variant) -> list[CurvePoint]:
    """Return the snapshots before the end of training, and then the finished runs."""
    earlier = [point for point in variant.curve if point.hands < variant.final.hands]
    return [*earlier, variant.final]


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_atomically(path, encodable(text.getvalue()).encode())


def _variant_rows(result: Sweep) -> Iterator[Sequence[object]]:
    yield _COLUMNS
    # A variant's name starts with a setting's name, so no spreadsheet takes it for a formula.
    for variant in result.variants:
        for point in _whole_curve(variant):
            is_final = point is variant.final
            mean = (point.points_per_hand, *point.points_per_hand_ci)
            difference = (point.difference, *(point.difference_ci or (None, None)))
            yield variant.name, point.hands, is_final, *mean, *difference, point.cpu_seconds


def _run_rows(result: Sweep) -> Iterator[Sequence[object]]:
    """Yield a row for each seed and point. A setting that a variant does not vary is left empty."""
    varied = sorted({name for variant in result.variants for name in variant.settings})
    yield *_RUN_COLUMNS, *(f"settings.{name}" for name in varied)
    for variant in result.variants:
        own = {name: setting_text(value) for name, value in variant.settings.items()}
        settings = [own.get(name) for name in varied]
        for index, seed in enumerate(result.training_seeds):
            for point in _whole_curve(variant):
                place = (variant.name, seed, variant.runs[index], point is variant.final)
                cost = (point.hands_by_seed[index], point.cpu_seconds_by_seed[index])
                yield *place, *cost, point.by_seed[index], *settings


def short_labels(names: Sequence[str]) -> list[str]:
    """Shorten the variants' names for a legend. Those that would become equal stay whole."""
    short = [_LEFT_OUT_OF_LABELS.sub("", name) for name in names]
    return [
        (label if short.count(label) == 1 else name).replace(",", ", ")
        for name, label in zip(names, short, strict=True)
    ]


def _position(point: CurvePoint, held_equal: HeldEqual) -> float:
    """Return a point's place on the x axis, in hands or in CPU minutes."""
    if held_equal == "hands":
        return point.hands
    assert point.cpu_seconds is not None
    return point.cpu_seconds / 60


def plot(result: Sweep, path: Path) -> None:
    """Draw the learning curves and their intervals as a PNG, against what the sweep held equal."""
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    labels = short_labels([printable(variant.name) for variant in result.variants])
    for variant, label in zip(result.variants, labels, strict=True):
        curve = _whole_curve(variant)
        positions = [_position(point, result.held_equal) for point in curve]
        means = [point.points_per_hand for point in curve]
        lows, highs = zip(*(point.points_per_hand_ci for point in curve), strict=True)
        (line,) = axes.plot(positions, means, marker="o", label=textwrap.fill(label, _LABEL_WIDTH))
        axes.fill_between(positions, lows, highs, color=line.get_color(), alpha=0.2)
    if result.held_equal == "hands":
        axes.set_xlabel("hands of training")
        axes.xaxis.set_major_formatter(EngFormatter())
    else:
        axes.set_xlabel("CPU minutes of training")
    axes.set_xlim(left=0)
    axes.set_ylabel("points a hand")
    # Without `parse_math=False`, a dollar sign in a user's name would start a formula.
    axes.set_title(printable(result.caption), parse_math=False)
    axes.grid(alpha=0.3)
    for text in axes.legend().get_texts():
        text.set_parse_math(False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=130)
