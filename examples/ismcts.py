"""Information-set Monte Carlo tree search (ISMCTS; Cowling, Powley and Whitehouse, 2012).

    python examples/ismcts.py [HANDS]

Each iteration samples a world, which is a deal of the hidden cards. It descends the tree by UCB1,
lets the heuristic finish the hand, and backs the points up. A node is an information state, so all
the worlds that look alike to the player to act share their statistics.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable

from euchre_agents import Playout, likely_tables
from euchre_env import Table, View
from euchre_evaluation import evaluate

ITERATIONS = 400
EXPLORATION = 2.0
# Until a node has been reached this often, the heuristic plays it better than its statistics would.
EXPAND_AFTER = 20

finish_hand = Playout("heuristic")


class Node:
    """The statistics of one information state."""

    def __init__(self) -> None:
        self.times_reached = 0
        self.visits = Counter()  # by action
        self.total_points = Counter()  # by action, for the team of the player to act

    def upper_confidence_bound(self, action: str) -> float:
        visits = self.visits[action]
        if visits == 0:
            return math.inf
        mean_points = self.total_points[action] / visits
        bonus = EXPLORATION * math.sqrt(math.log(self.visits.total()) / visits)
        return mean_points + bonus


def run_iteration(tree: defaultdict[Hashable, Node], table: Table) -> None:
    """Play one sampled world to the end of its hand, and update the nodes on the way."""
    path = []
    while not table.hand_is_over:
        node = tree[table.view().key]
        node.times_reached += 1
        is_root = not path
        if not is_root and node.times_reached < EXPAND_AFTER:
            break
        action = max(table.legal, key=node.upper_confidence_bound)
        team = table.turn % 2
        path.append((node, action, team))
        table.step(action)

    points = finish_hand(table).points
    for node, action, team in path:
        node.visits[action] += 1
        node.total_points[action] += points[team] - points[1 - team]


def ismcts(view: View) -> str:
    """The agent: search from `view`, and take the action that was visited most."""
    tree = defaultdict(Node)
    # A world is sampled more often the better it explains the other players' moves so far.
    for table in likely_tables(view, ITERATIONS, seed=view.seed):
        run_iteration(tree, table)
    root = tree[view.key]
    return max(root.visits, key=root.visits.get)


if __name__ == "__main__":
    hands = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    # The timeout is long because the very first decision waits for Numba to compile.
    print(evaluate(ismcts, "pimc", hands=hands, timeout=120))
