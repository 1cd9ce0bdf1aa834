"""Policy-space response oracles, PSRO (Lanctot et al., 2017), from `train` and `evaluate`.

    python examples/psro.py [ITERATIONS] [HANDS] [OUT]

Each iteration solves the matrix game among a population of agents, trains a best response to that
equilibrium mixture on HANDS hands, and adds it to the population.

It departs from the paper in these ways. A team counts as one player, so both partners follow the
same member. Duplicate play makes the game symmetric, so one population serves both teams. The
meta-solver is a linear program, as in the double oracle method, and adds no exploration. The
first response begins by imitating the heuristic, and each later one fine-tunes the one before it.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

from euchre_evaluation import evaluate
from euchre_training import TrainConfig, train

FIRST_MEMBER = "builtin:heuristic"


def solve(payoffs: np.ndarray) -> np.ndarray:
    """Return an equilibrium mixture of the zero-sum game with the antisymmetric matrix `payoffs`.

    Such a game has the value 0, so this is any mixture from which no row wins anything.
    """
    size = len(payoffs)
    zeros = np.zeros(size)
    solution = linprog(zeros, A_ub=payoffs, b_ub=zeros, A_eq=np.ones((1, size)), b_eq=[1])
    return solution.x.clip(min=0)


def best_response(out: Path, opponents: dict[str, float], init: str, hands: int, seed: int) -> str:
    """Train a team whose opponents are drawn from `opponents` for each hand. Returns its spec."""
    config = TrainConfig(
        hands=hands,
        seed=seed,
        init=init,
        guest=opponents,
        guest_opponents_share=1,
        guest_partner_share=0,
        # The matrix is in points a hand, at 0-0 and under the default rules.
        reward="points",
        score_share=0,
        other_rules_share=0,
    )
    return str(train(out, config).folder.resolve())


def main(iterations: int, hands: int, out: Path) -> None:
    match_hands = 2 * (hands // 4)  # This is about half as many, and even for duplicate play.
    population = [FIRST_MEMBER]
    payoffs = np.zeros((1, 1))  # the points a hand that a row wins from a column
    mixture = {FIRST_MEMBER: 1.0}
    for iteration in range(1, iterations + 1):
        response = best_response(out / str(iteration), mixture, population[-1], hands, iteration)
        matches = [evaluate(response, old, hands=match_hands, seed=iteration) for old in population]
        wins = np.array([match.points_per_hand for match in matches])
        # Up to the matches' noise, this is a lower bound on the mixture's exploitability.
        gain = wins @ list(mixture.values())

        population.append(response)
        payoffs = np.pad(payoffs, (0, 1))
        payoffs[-1, :-1] = wins
        payoffs[:-1, -1] = -wins
        weights = solve(payoffs)
        mixture = dict(zip(population, weights.tolist(), strict=True))
        print(f"response {iteration} wins {gain:+z.3f} a hand; new mixture {weights.round(2)}")

    print(f"The final mixture is {mixture}")
    # Only the second side of a match can be a mixture, so a loss here is a win for the mixture.
    print(evaluate(FIRST_MEMBER, mixture, hands=match_hands, seed=0))


if __name__ == "__main__":
    main(
        iterations=int(sys.argv[1]) if len(sys.argv) > 1 else 5,
        hands=int(sys.argv[2]) if len(sys.argv) > 2 else 400_000,
        out=Path(sys.argv[3] if len(sys.argv) > 3 else "runs/psro"),
    )
