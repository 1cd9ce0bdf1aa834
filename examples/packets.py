"""Does dealing in packets of two and three matter?

The deck is gathered from the last hand's tricks, so suits lie together. It is shuffled fairly, or
riffled a few times and cut. We count how often a hand gets three or more cards of one suit.

python examples/packets.py [DEALS]
"""

import sys

import numpy as np

import euchre_agents
from euchre_env import CARD_NAMES, BatchEnv

ONE_BY_ONE = np.arange(20) % 4  # the seat that each card goes to
IN_PACKETS = np.repeat([0, 1, 2, 3] * 2, [2, 3, 2, 3, 3, 2, 3, 2])


def gathered_decks(count: int) -> np.ndarray:
    """Each deck has the cards that were never played, then the tricks in order."""
    env, players = BatchEnv(count, episode="hand"), euchre_agents.make("heuristic")
    env.reset(seed=0)
    when, going = np.zeros((count, len(CARD_NAMES))), np.ones(count, bool)
    move = 0
    while going.any():
        move, actions = move + 1, players.act(env.views())
        tables = np.flatnonzero(going & (actions < len(CARD_NAMES)))
        when[tables, actions[tables]] = move
        going &= ~env.step(actions).terminated
    return np.argsort(when + np.random.default_rng(0).random(when.shape), axis=1)


def riffle(decks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The Gilbert-Shannon-Reeds model of a riffle."""
    places = np.argsort(random.integers(2, size=decks.shape), axis=1, kind="stable")
    return np.take_along_axis(decks, np.argsort(places, axis=1), axis=1)


def cut(decks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    size = decks.shape[1]
    depth = random.binomial(size, 0.5, (len(decks), 1))
    return np.take_along_axis(decks, (np.arange(size) + depth) % size, axis=1)


def long_suits(decks: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """For each deck, the share of its four hands with three or more of one printed suit."""
    suits = np.eye(4)[decks[:, :20] // 6]
    return (np.einsum("dcs,ch->dhs", suits, np.eye(4)[seats]).max(2) >= 3).mean(1)


def main(deals: int) -> None:
    random, gathered = np.random.default_rng(1), gathered_decks(deals)
    print(f"{'shuffle':12}{'one by one':>12}{'in packets':>12}   difference, with 95% margin")
    for riffles in (1, 2, 3, 4, 7, None):
        decks = gathered if riffles else random.permuted(gathered, axis=1)
        for _ in range(riffles or 0):
            decks = riffle(decks, random)
        decks = cut(decks, random)
        singly, packets = long_suits(decks, ONE_BY_ONE), long_suits(decks, IN_PACKETS)
        margin = 1.96 * (packets - singly).std() / np.sqrt(deals)
        label = f"riffles: {riffles}" if riffles else "fair"
        difference = f"{(packets - singly).mean():+.1%} ± {margin:.1%}"
        print(f"{label:12}{singly.mean():12.1%}{packets.mean():12.1%}   {difference}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
