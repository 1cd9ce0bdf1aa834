"""Tables of each kind of player's chance of passing with every hand, when a heart is turned up."""

from collections.abc import Sequence
from math import comb

import numpy as np

from euchre_agents.search.opponent_model import SeatModel
from euchre_env._support.bits import bit, lowest, without_lowest
from euchre_env._support.jit import inlined
from euchre_env._support.threads import map_in_threads
from euchre_env.core.actions import PASS
from euchre_env.core.cards import ACE, CARDS, RANKS, card_of
from euchre_env.core.rules import Rules
from euchre_env.core.state import HAND_SIZE, SEATS, UPCARD_POSITION, Array
from euchre_env.table import table_of_cards
from euchre_env.view import Views
from euchre_evaluation.coach.hand_classes import UPCARD_SUIT, every_hand

_MOST_PASSES = 2 * SEATS - 1
_BINOMIALS = np.array(
    [[comb(card, count + 1) for count in range(HAND_SIZE)] for card in range(CARDS)]
)


def pass_chances(model: SeatModel, rules: Rules, score: Sequence[int], threads: int) -> Array:
    """Each kind of player's chance of a pass, as `[turns, upcard's rank, hands, kinds]`."""
    # These views have the right turns. Their hands and upcards are replaced below.
    cards = [*range(UPCARD_POSITION), card_of(UPCARD_SUIT, ACE)]
    table = table_of_cards(cards, rules, SEATS - 1, score)
    views_by_turn = []
    for _ in range(_MOST_PASSES):
        views_by_turn.append(table.views().records)
        table.step(PASS)

    hands = every_hand()
    # With a heart up, players are taken to treat clubs and spades alike. That halves the work.
    clubs = hands & (bit(RANKS) - 1)
    spades = (hands >> RANKS) & (bit(RANKS) - 1)
    red_cards = hands >> (2 * RANKS) << (2 * RANKS)
    mirrored = red_cards | (clubs << RANKS) | spades
    representatives = np.searchsorted(hands, np.minimum(hands, mirrored))
    chances = np.zeros((_MOST_PASSES, RANKS, len(hands), len(model.prior)), np.float32)

    def fill(turn_and_rank: tuple[int, ...]) -> None:
        turn, rank = turn_and_rank
        upcard = card_of(UPCARD_SUIT, rank)
        rows = np.flatnonzero((hands <= mirrored) & (hands & bit(upcard) == 0))
        view_records = views_by_turn[turn].repeat(len(rows))
        view_records["hand"] = hands[rows]
        view_records["upcard"] = upcard
        by_hand = chances[turn, rank]
        by_hand[rows] = model.likelihoods(
            Views(view_records), np.arange(len(rows)), np.full(len(rows), PASS)
        )
        by_hand[:] = by_hand[representatives]

    list(map_in_threads(fill, np.ndindex(_MOST_PASSES, RANKS), threads))
    return chances


@inlined
def hand_index(hand: int) -> int:
    """The hand's index in `every_hand()`, by the combinatorial number system."""
    index = 0
    for count in range(HAND_SIZE):
        index += _BINOMIALS[lowest(hand), count]
        hand = without_lowest(hand)
    return index
