"""Paths, positions and helpers that tests of several packages share."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from euchre_env import Deal, Rules, Table
from euchre_env._support.bits import to_list, to_set
from euchre_env.core.cards import CARDS
from euchre_env.core.engine import update_current_view

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
EUCHRE = [sys.executable, "-m", "euchre_app"]
TINY = {"width": 16, "depth": 1, "hands_per_round": 128, "report_hands": 20, "threads": 1}

ALL_RULES = [
    Rules(stick, 10, march, penalty, take_over, defend, canadian, lead)
    for stick, take_over, defend, canadian in itertools.product([False, True], repeat=4)
    for march in (4, 5)
    for penalty in ("defenders_gain", "makers_lose")
    for lead in ("left_of_dealer", "left_of_loner")
]

# South holds the five best hearts, and East deals.
SOUTH_MARCHES = Deal(["JH JD AH KH QH", "9C TC JC QC KC", "9S TS JS QS KS", "9D TD QD KD AD"], "9H")


def euchre(*arguments, **options):
    command = [*EUCHRE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def play_out(table, choose):
    while not table.hand_is_over:
        table.step(choose(table.view()))
    return table


def positions(count, seed=0, rules=ALL_RULES):
    """Tables stopped at random moments of random hands, with passes common enough to go deep."""
    random = np.random.default_rng(seed)
    for game in range(count):
        chosen = rules[random.integers(len(rules))]
        score = random.integers(10, size=2)
        table = Table(chosen, seed=seed, game=game, score=score)
        seen = []
        while not table.hand_is_over:
            seen.append(Table.from_state(table.states))
            passing = "pass" in table.legal and random.random() < 0.7
            table.step("pass" if passing else str(random.choice(table.legal)))
        yield seen[random.integers(len(seen))]


def reshuffled(table, seat, random):
    """The same public position, with every card that `seat` cannot see somewhere else."""
    other = Table.from_state(table.states)
    state = other.record
    view = state.current
    seen = to_set([view.upcard]) | int(view.played) | int(state.hands[seat])
    if seat == view.dealer and state.discard >= 0:
        seen |= 1 << int(state.discard)
    hidden = [card for card in range(CARDS) if not seen >> card & 1]
    moved = dict(zip(hidden, random.permutation(hidden).tolist(), strict=True))
    state.hands = [to_set(moved.get(c, c) for c in to_list(hand)) for hand in state.hands]
    state.deck = [moved.get(int(card), card) for card in state.deck]
    state.discard = moved.get(int(state.discard), state.discard)
    state.deal_key += 1
    update_current_view(state)
    return other


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 12)
    | st.integers()
    | st.floats()
    | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=5,
)


def mutated(document, data, value):
    """A copy of a JSON document with one place, drawn by Hypothesis, replaced or removed."""

    def places(node):
        keys = (
            node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
        )
        for key in keys:
            yield node, key
            yield from places(node[key])

    document = json.loads(json.dumps(document))
    everywhere = list(places(document))
    parent, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
    if data.draw(st.booleans()):
        parent[key] = value
    else:
        del parent[key]
    return document


def keep_ray_local(patch, home):
    """Keep a Ray that starts after this call on loopback, and its files in the folder `home`."""
    patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # Without this file in its home, Ray asks the clouds' metadata services where it is running,
    # even with usage statistics off.
    patch.setenv("HOME", str(home))
    (home / "ray_bootstrap_config.yaml").write_text("{}")
