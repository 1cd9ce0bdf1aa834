"""An endgame solved by OpenSpiel's CFR+, with the champion's NashConv beside the solution's.

    python examples/openspiel_cfr.py [DEALS] [ITERATIONS]

NashConv is the sum of what the four players could each gain by changing only their own policy, in
points. With four players, CFR is not guaranteed to reach 0. The players know that the deal is one
of those listed, which the champion does not. It needs the extra `openspiel`.
"""

import sys

from open_spiel.python.algorithms.cfr import CFRPlusSolver
from open_spiel.python.algorithms.exploitability import nash_conv

from euchre_agents import likely_tables, make
from euchre_agents.openspiel import AgentPolicy
from euchre_env import Table
from euchre_env.openspiel import endgame

SEED = 1
TRICKS_PLAYED = 3


def position() -> Table:
    """A hand that the champion has played until two tricks are left."""
    table = Table(seed=SEED)
    champion = make("champion")
    while sum(table.view().tricks_won) < TRICKS_PLAYED:
        table.step(champion(table.view()))
    return table


def likely_deals(table: Table, count: int) -> list[Table]:
    """Keep one seat's cards and deal the rest anew, in turn, so that every seat is in doubt."""
    deals = [table]
    for step in range(1, count):
        seat = step // 3 % 4
        deals += likely_tables(deals[-1].view(seat), 1, seed=step)
    return deals


def main(deals: int = 60, iterations: int = 100) -> None:
    table = position()
    print(table, end="\n\n")
    game = endgame(likely_deals(table, deals))
    solver = CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    print(f"NashConv of CFR+: {nash_conv(game, solver.average_policy()):.4f}")
    for agent in ("champion", "heuristic", "random"):
        print(f"NashConv of {agent}: {nash_conv(game, AgentPolicy(game, agent)):.4f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
