"""A beginner's rules of thumb, coin flips included."""

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import strongest, trumps_of, weakest
from euchre_env.core.cards import ACE, BEATERS, JACK, NINE, SUITS, TEN, card_of
from euchre_env.core.engine import partner_of, tricks_played
from euchre_env.core.rng import random_below
from euchre_env.core.state import BID, DISCARD, NONE, PLAY, ViewRecord

TRICKS_TO_CALL = 2  # the partner is trusted for the third
TOP_TRUMPS = 3  # the bowers and the ace
EARLY_TRICKS = 2


def _ranks(*ranks: int) -> int:
    return sum(1 << card_of(suit, rank) for suit in range(SUITS) for rank in ranks)


NINES_AND_TENS, JACKS, ACES = _ranks(NINE, TEN), _ranks(JACK), _ranks(ACE)


@jitable
def choose(view: ViewRecord) -> int:
    if view.phase == PLAY:
        return _follow(view) if view.trick_size else _lead(view)
    if view.phase == DISCARD:
        return weakest(view.trump, view.hand)
    return _bid(view) if view.phase == BID else PASS


@jitable
def _heads(view: ViewRecord) -> bool:
    return random_below(view.seed, 2) == 0


@jitable
def _counted_tricks(hand: int, trump: int) -> int:
    """One for each of the three top trumps, and one for each trump past the second that is not."""
    trumps = hand & trumps_of(trump)
    top = size(trumps & (JACKS | ACES))
    return top + min(max(size(trumps) - 2, 0), size(trumps) - top)


@jitable
def _bid(view: ViewRecord) -> int:
    hand = view.hand
    if view.bid_round == 1 and view.seat == view.dealer:
        hand |= bit(view.upcard)
    best, best_rank, suits = NONE, NONE, view.legal >> ALONE
    while suits:
        suit = lowest(suits)
        rank = _counted_tricks(hand, suit) * size(trumps_of(suit)) + size(hand & trumps_of(suit))
        if rank > best_rank:
            best, best_rank = suit, rank
        suits = without_lowest(suits)
    if hand != view.hand:
        hand &= ~bit(weakest(best, hand))
    tricks = _counted_tricks(hand, best)
    low_cards = size(hand & NINES_AND_TENS & ~trumps_of(best))
    sure_point = tricks > TOP_TRUMPS or size(hand & trumps_of(best) & (JACKS | ACES)) == TOP_TRUMPS
    if sure_point and (low_cards == 0 or (low_cards == 1 and _heads(view))):
        return ALONE + best
    if (tricks >= TRICKS_TO_CALL or not has(view.legal, PASS)) and has(view.legal, CALL + best):
        return CALL + best
    return PASS


@jitable
def _lead(view: ViewRecord) -> int:
    trump = view.trump
    trumps, side = view.hand & trumps_of(trump), view.hand & ~trumps_of(trump)
    if side & ACES:
        return strongest(trump, side)
    if view.maker == partner_of(view.seat) and trumps & NINES_AND_TENS:
        return weakest(trump, trumps)
    late = tricks_played(view) >= EARLY_TRICKS
    if not side or (trumps and (late or (view.maker == view.seat and _heads(view)))):
        return strongest(trump, trumps)
    return strongest(trump, side)


@jitable
def _follow(view: ViewRecord) -> int:
    winners = view.legal & BEATERS[view.trump, view.winning_card]
    if not winners or view.winning_seat == partner_of(view.seat):
        return weakest(view.trump, view.legal)
    if winners & trumps_of(view.trump):
        return weakest(view.trump, winners)
    return strongest(view.trump, winners)
