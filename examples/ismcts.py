"""Information-set Monte Carlo tree search: python examples/ismcts.py [HANDS]"""

import math
import sys
from collections import Counter, defaultdict

from euchre_agents import Playout, likely_tables
from euchre_evaluation import evaluate

ITERATIONS, EXPLORATION = 400, 2.0
EXPAND_AFTER = 20  # visits: until then, the heuristic knows a position better than the tree
finish = Playout("heuristic")


class Node:
    """What has come of each action in one information state."""

    def __init__(self):
        self.reached, self.visits, self.points = 0, Counter(), Counter()

    def promise(self, action):
        tries = self.visits[action]
        if not tries:
            return math.inf
        bonus = EXPLORATION * math.sqrt(math.log(self.visits.total()) / tries)
        return self.points[action] / tries + bonus


def ismcts(view):
    tree = defaultdict(Node)
    for table in likely_tables(view, ITERATIONS, view.seed):
        path = []
        while not table.hand_is_over:
            node = tree[table.view().key]
            node.reached += 1
            if path and node.reached < EXPAND_AFTER:
                break
            action = max(table.legal, key=node.promise)
            path.append((node, action, table.turn % 2))
            table.step(action)
        points = finish(table).points
        for node, action, team in path:
            node.visits[action] += 1
            node.points[action] += points[team] - points[1 - team]
    return tree[view.key].visits.most_common(1)[0][0]


if __name__ == "__main__":
    print(evaluate(ismcts, "pimc", hands=int(sys.argv[1]) if sys.argv[1:] else 1000))
