"""The `novice` bot: a beginner's rules of thumb, two of which involve a random choice.

docs/methods/bots.md lists the rules.
"""

from euchre_agents.bots.card_sets import ACES, JACKS, NINES_AND_TENS
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import strongest, trumps_of, weakest
from euchre_env.core.cards import BEATERS
from euchre_env.core.engine import partner_of, tricks_played
from euchre_env.core.rng import random_below
from euchre_env.core.state import BID, DISCARD, NONE, PLAY, ViewRecord

TRICKS_TO_CALL = 2  # The partner is trusted to take the third.
TRICKS_TO_GO_ALONE = 4
TOP_TRUMPS = 3  # They are the two bowers (jacks) and the ace.
EARLY_TRICKS = 2


@inlined
def choose(view: ViewRecord) -> int:
    """The id of the novice's action. It never takes over an order or defends alone."""
    if view.phase == PLAY:
        return _follow(view) if view.trick_size else _lead(view)
    if view.phase == DISCARD:
        return weakest(view.trump, view.hand)
    if view.phase == BID:
        return _bid(view)
    return PASS


@inlined
def _random_bit(view: ViewRecord) -> bool:
    return random_below(view.seed, 2) == 0


@inlined
def _estimated_tricks(hand: int, trump: int) -> int:
    """Count a trick for each top trump, and for each other trump beyond the hand's first two."""
    trumps = hand & trumps_of(trump)
    top_count = size(trumps & (JACKS | ACES))
    other_count = size(trumps) - top_count
    beyond_second = max(size(trumps) - 2, 0)
    return top_count + min(beyond_second, other_count)


@inlined
def _best_suit(hand: int, suits: int) -> int:
    """The one of `suits` that promises the most tricks as trump. The longer suit breaks a tie."""
    best_suit = NONE
    best_score = -1
    while suits:
        suit = lowest(suits)
        trumps = trumps_of(suit)
        # One more trick outweighs any difference in length.
        score = _estimated_tricks(hand, suit) * size(trumps) + size(hand & trumps)
        if score > best_score:
            best_suit = suit
            best_score = score
        suits = without_lowest(suits)
    return best_suit


@inlined
def _bid(view: ViewRecord) -> int:
    picks_up = view.bid_round == 1 and view.seat == view.dealer
    hand = view.hand
    if picks_up:
        hand |= bit(view.upcard)
    suit = _best_suit(hand, view.legal >> ALONE)
    if picks_up:
        hand &= ~bit(weakest(suit, hand))

    tricks = _estimated_tricks(hand, suit)
    has_top_trumps = size(hand & trumps_of(suit) & (JACKS | ACES)) == TOP_TRUMPS
    if tricks >= TRICKS_TO_GO_ALONE or has_top_trumps:
        low_side_count = size(hand & NINES_AND_TENS & ~trumps_of(suit))
        if low_side_count == 0 or (low_side_count == 1 and _random_bit(view)):
            return ALONE + suit
    must_call = not has(view.legal, PASS)
    if (tricks >= TRICKS_TO_CALL or must_call) and has(view.legal, CALL + suit):
        return CALL + suit
    return PASS


@inlined
def _lead(view: ViewRecord) -> int:
    trump = view.trump
    trumps = view.hand & trumps_of(trump)
    side_cards = view.hand & ~trumps_of(trump)
    if side_cards & ACES:
        return strongest(trump, side_cards)
    if view.maker == partner_of(view.seat) and trumps & NINES_AND_TENS:
        return weakest(trump, trumps)
    if not side_cards:
        return strongest(trump, trumps)
    is_late = tricks_played(view) >= EARLY_TRICKS
    is_maker = view.maker == view.seat
    if trumps and (is_late or (is_maker and _random_bit(view))):
        return strongest(trump, trumps)
    return strongest(trump, side_cards)


@inlined
def _follow(view: ViewRecord) -> int:
    winners = view.legal & BEATERS[view.trump, view.winning_card]
    if not winners or view.winning_seat == partner_of(view.seat):
        return weakest(view.trump, view.legal)
    if winners & trumps_of(view.trump):
        return weakest(view.trump, winners)
    return strongest(view.trump, winners)
