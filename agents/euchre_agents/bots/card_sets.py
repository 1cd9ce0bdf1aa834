"""The cards of certain ranks, as bit sets."""

from euchre_env._support.bits import to_set
from euchre_env.core.cards import ACE, JACK, NINE, SUITS, TEN, card_of


def _cards_of_rank(rank: int) -> int:
    return to_set(card_of(suit, rank) for suit in range(SUITS))


NINES_AND_TENS = _cards_of_rank(NINE) | _cards_of_rank(TEN)
JACKS = _cards_of_rank(JACK)
ACES = _cards_of_rank(ACE)
