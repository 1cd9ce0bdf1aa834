"""The files in a sweep's folder that report it: CSV, JSON and a plot.

The command also writes these files, which the function `sweep` does not:

- `results.json` is the `Sweep`. `results.csv` has a row for each point of each variant: its `hands`
  and `cpu_seconds`, as means over the seeds, its points a hand, and its difference from the first
  variant.
- `runs.csv` has a row for each `seed` and point of each `variant`: the folder of its `run`, whether
  the point is `final`, its own `hands`, `cpu_seconds` and `points_per_hand`, and a column
  `settings.NAME` for each varied setting.
- `curves.png` has the learning curves with their intervals, against what was `held_equal`.
"""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from euchre_env._support.files import write_atomically
from euchre_env._support.manifest import setting_text
from euchre_env.render.report.plots import save_picture
from euchre_env.text import encodable
from euchre_training.sweeps.results import Sweep, learning_curves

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


def saves(folder: Path) -> list[Callable[[Sweep], None]]:
    """Return a function for each file, so that one failure does not keep the others unwritten."""
    return [
        lambda result: write_atomically(folder / "results.json", _json_text(result).encode()),
        lambda result: _write_csv(folder / "results.csv", _variant_rows(result)),
        lambda result: _write_csv(folder / "runs.csv", _run_rows(result)),
        lambda result: save_picture(learning_curves(result), folder / "curves.png"),
    ]


def _json_text(result: Sweep) -> str:
    return json.dumps(result.to_dict(), indent=2)


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_atomically(path, encodable(text.getvalue()).encode())


def _variant_rows(result: Sweep) -> Iterator[Sequence[object]]:
    yield _COLUMNS
    # A variant's name starts with a setting's name, so no spreadsheet takes it for a formula.
    for variant in result.variants:
        for point in variant.whole_curve:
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
            for point in variant.whole_curve:
                place = (variant.name, seed, variant.runs[index], point is variant.final)
                cost = (point.hands_by_seed[index], point.cpu_seconds_by_seed[index])
                yield *place, *cost, point.by_seed[index], *settings
