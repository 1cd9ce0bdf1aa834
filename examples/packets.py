"""Does it matter that people deal euchre in packets of two and three cards?

    python examples/packets.py [DEALS]

A real deck is gathered from the last hand's tricks, so cards of one suit lie together. This
experiment shuffles such decks fairly, or riffles them a few times, and cuts them. It then counts
the hands that get three or more cards of one suit, dealing one card at a time and in packets.
"""

import sys

import numpy as np

from euchre_agents import make
from euchre_env import CARD_NAMES, BatchEnv

SEATS = 4
SUITS = 4
RANKS = 6
CARDS = len(CARD_NAMES)
CARDS_DEALT = 20

# Each way of dealing lists the seat that gets each card, from the top of the deck.
ONE_BY_ONE = np.arange(CARDS_DEALT) % SEATS
IN_PACKETS = np.repeat([0, 1, 2, 3, 0, 1, 2, 3], repeats=[2, 3, 2, 3, 3, 2, 3, 2])


def gathered_decks(count: int) -> np.ndarray:
    """`[count, CARDS]` card ids: the cards that were never played, and then the tricks in order."""
    env = BatchEnv(count, episode="hand")
    env.reset(seed=0)
    player = make("heuristic")
    move_played = np.zeros((count, CARDS))
    in_first_hand = np.ones(count, bool)
    move = 0
    while in_first_hand.any():
        move += 1
        actions = player.act(env.views())
        is_card = actions < CARDS  # The id of playing a card is the card's id.
        tables = np.flatnonzero(in_first_hand & is_card)
        move_played[tables, actions[tables]] = move
        step = env.step(actions)
        in_first_hand &= ~step.terminated
    tie_breaks = np.random.default_rng(0).random(move_played.shape)
    return np.argsort(move_played + tie_breaks, axis=1)


def riffle(decks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One riffle shuffle, by the Gilbert-Shannon-Reeds model.

    Sorting the cards by one random bit each is a riffle in reverse, so this applies the inverse.
    """
    bits = rng.integers(2, size=decks.shape)
    reverse_riffle = np.argsort(bits, axis=1, kind="stable")
    order = np.argsort(reverse_riffle, axis=1)
    return np.take_along_axis(decks, order, axis=1)


def cut(decks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move about half of each deck from the top to the bottom."""
    depths = rng.binomial(CARDS, 0.5, size=(len(decks), 1))
    order = (np.arange(CARDS) + depths) % CARDS
    return np.take_along_axis(decks, order, axis=1)


def long_suit_fraction(decks: np.ndarray, seat_of_card: np.ndarray) -> np.ndarray:
    """`[decks]`: the fraction of the four hands that have three or more cards of one suit."""
    suits = decks[:, :CARDS_DEALT] // RANKS
    has_long_suit = np.zeros((len(decks), SEATS), bool)
    for seat in range(SEATS):
        suits_in_hand = suits[:, seat_of_card == seat]
        for suit in range(SUITS):
            length = (suits_in_hand == suit).sum(axis=1)
            has_long_suit[:, seat] |= length >= 3
    return has_long_suit.mean(axis=1)


def print_row(label: str, decks: np.ndarray) -> None:
    one_by_one = long_suit_fraction(decks, ONE_BY_ONE)
    in_packets = long_suit_fraction(decks, IN_PACKETS)
    differences = in_packets - one_by_one
    margin = 1.96 * differences.std() / np.sqrt(len(decks))
    difference = f"{differences.mean():+z.1%} ± {margin:.1%}"
    print(f"{label:12}{one_by_one.mean():12.1%}{in_packets.mean():12.1%}   {difference}")


def main(deals: int) -> None:
    rng = np.random.default_rng(1)
    gathered = gathered_decks(deals)
    print(f"{'shuffle':12}{'one by one':>12}{'in packets':>12}   difference, with 95% margin")
    for riffles in (1, 2, 3, 4, 7):
        decks = gathered
        for _ in range(riffles):
            decks = riffle(decks, rng)
        print_row(f"riffles: {riffles}", cut(decks, rng))
    fairly_shuffled = rng.permuted(gathered, axis=1)
    print_row("fair", cut(fairly_shuffled, rng))


if __name__ == "__main__":
    main(deals=int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
