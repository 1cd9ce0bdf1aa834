"""Prints the test vectors from views to observations: `make docs`."""

import json
from collections.abc import Iterator

import numpy as np

from euchre_env import OBSERVATION_SIZE, Rules, Table
from euchre_env.observation import OBSERVATION_VERSION

FORMAT = 1
CHANCE_TO_PASS = 0.7
RULES = (
    Rules(),
    Rules(dealer_may_take_over=True, defend_alone=True, lone_march_points=10, target_score=21),
    Rules(True, euchre_penalty="makers_lose", canadian_loner=True, loner_lead="left_of_loner"),
)
WHOLE_HANDS = 2
MOST_HANDS = 3000


def random_positions() -> Iterator[tuple[int, Table]]:
    """Every position of many random hands, with the number of its hand."""
    for game in range(MOST_HANDS):
        rules = RULES[game % len(RULES)]
        table = Table(rules, game=game, score=(game % 10, game // 10 % 10))
        while not table.hand_is_over:
            yield game, table
            view = table.view()
            passes = "pass" in view.legal and view.seed % 100 < 100 * CHANCE_TO_PASS
            table.step("pass" if passes else view.legal[view.seed // 100 % len(view.legal)])


def vectors() -> str:
    """Two whole hands, and then each position that is the first to set some relative entry."""
    covered = np.zeros(OBSERVATION_SIZE, bool)
    lines = []
    for game, table in random_positions():
        views = table.views()
        (observation,), _ = views.observations("relative")
        if game >= WHOLE_HANDS and not observation[~covered].any():
            continue
        covered |= observation == 1
        vector = {"view": views[0].to_dict()}
        for suits in ("absolute", "relative"):
            ones = (np.flatnonzero(array).tolist() for array in views.observations(suits))
            vector[suits] = dict(zip(("observation", "action_mask"), ones, strict=True))
        lines.append(json.dumps(vector, separators=(",", ":")))
    header = f'"format": {FORMAT}, "observation_version": {OBSERVATION_VERSION}'
    body = ",\n".join(lines)
    return f'{{{header}, "vectors": [\n{body}\n]}}\n'


if __name__ == "__main__":
    print(vectors(), end="")
