"""Reading the logs of a run, and the options of a tiny one."""

import json

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.helpers import TINY

_SETTINGS = TINY | {"report_seconds": 0.001}  # It reports and saves after every round.
TINY_OPTIONS = [f"--set={name}={value}" for name, value in _SETTINGS.items()]


def reports(folder):
    path = folder / "metrics.jsonl"
    if not path.exists():
        return []
    return [json.loads(line) for line in path.read_text().splitlines()]


def tensorboard_steps(folder):
    events = EventAccumulator(str(folder), {"scalars": 0}).Reload().Scalars("rounds")
    return [event.step for event in events]


def assert_no_gap_or_repeat(folder):
    next_round = 1
    for report in reports(folder):
        assert report["first_round"] == next_round
        next_round = report["rounds"] + 1
    assert tensorboard_steps(folder) == [report["hands"] for report in reports(folder)]
