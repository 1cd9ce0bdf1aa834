"""What our training commands and the examples reach, each in one run."""

import re
import shlex
import subprocess
import sys
from tempfile import TemporaryDirectory

from benchmarks import SEED
from benchmarks.formatting import format_interval, format_points_per_hand
from benchmarks.rows import Rows
from euchre_evaluation import evaluate
from tests.helpers import EUCHRE, ROOT

RATING_HANDS = 200_000
# Each has the opponent that it is rated against.
TRAININGS = {
    "train --minutes 1": "heuristic",
    "train": "heuristic",
    "train --algorithm ppo": "heuristic",
    "train --algorithm clone --set inputs=observation --minutes 14 --threads 1": "champion",
}
EXAMPLES = ("selfplay_ppo", "maskable_ppo", "clone", "ismcts", "openspiel_ismcts", "openspiel_nfsp")
# An example ends by printing a match, whose first line names the agents and the size.
PRINTED_MATCH = re.compile(
    r"^(.+ against .+), seed \d+\n(?:  .*\n)*?  points a hand +(\S+) \[(\S+), (\S+)\]", re.M
)


def commands() -> Rows:
    yield "command", "against", "points a hand"
    for line, opponent in TRAININGS.items():
        with TemporaryDirectory() as folder:
            command = [*EUCHRE, *shlex.split(line), "--out", folder]
            subprocess.run(command, check=True, capture_output=True)
            match = evaluate(folder, opponent, hands=RATING_HANDS, seed=SEED)
        yield f"`euchre {line}`", f"`{opponent}`", format_points_per_hand(match)


def examples() -> Rows:
    yield "example", "its last match", "points a hand"
    for name in EXAMPLES:
        with TemporaryDirectory() as folder:
            command = [sys.executable, ROOT / "examples" / f"{name}.py"]
            output = subprocess.check_output(command, cwd=folder, text=True)
        heading, *figures = PRINTED_MATCH.findall(output)[-1]
        points, low, high = map(float, figures)
        yield f"`{name}.py`", heading, format_interval(points, (low, high))
