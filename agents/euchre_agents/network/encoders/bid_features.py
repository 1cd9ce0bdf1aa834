"""The action features of a bid: how good the hand would be with the bid's suit as trump.

A side card is any card that would not be a trump. A count is a thermometer code.
"""

from typing import Any

from euchre_agents.network.encoders.canonical import TRUMP_CARDS
from euchre_agents.network.encoders.card_features import count_side_suits
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import higher_in_suit, trumps_of, weakest
from euchre_env.core.cards import ACE, DECK, KING, SUITS, card_of, printed_suit, same_colour_suit
from euchre_env.core.engine import partner_of, team_of
from euchre_env.core.state import DEFEND, ViewRecord
from euchre_env.observation import Segment, encode_thermometer

BID_SEGMENTS = (
    Segment("passes", (), "The bid is a pass. Its remaining features are then zero."),
    Segment("alone", (), "The bidder would play alone."),
    Segment("next", (), "The bid names the other suit of the upcard's colour."),
    Segment(
        "trump_ranks",
        (TRUMP_CARDS,),
        "The trumps in the hand, by absolute rank from the highest down.",
    ),
    Segment("trumps", (5,), "The count of the trumps in the hand."),
    Segment("aces", (3,), "The count of its aces in side suits."),
    Segment("next_ace", (), "It has the ace of the side suit of trump's colour."),
    Segment("backed_kings", (2,), "The count of its side kings that have their ace with them."),
    Segment("other_kings", (2,), "The count of its side kings without their ace."),
    Segment("losers", (4,), "The count of its side cards below the king."),
    Segment("voids", (3,), "The count of the side suits in which it has no card."),
    Segment("partner_takes_upcard", (), "The partner would pick up the upcard."),
    Segment("opponent_takes_upcard", (), "An opponent would pick up the upcard."),
)


@jitable
def encode_bid(view: ViewRecord, bid: int, out: Any) -> None:
    """Fill a zeroed record of `BID_SEGMENTS` for a legal bid."""
    out.passes = bid == PASS
    out.alone = bid >= ALONE
    if bid == PASS:
        return
    trump = (bid - CALL) % SUITS
    out.next = trump == same_colour_suit(printed_suit(view.upcard))

    hand = int(view.hand)
    upcard_is_on_offer = view.bid_round == 1 and view.phase != DEFEND
    if upcard_is_on_offer:
        out.partner_takes_upcard = view.dealer == partner_of(view.seat) and bid < ALONE
        out.opponent_takes_upcard = team_of(view.dealer) != team_of(view.seat)
        if view.seat == view.dealer:
            # The dealer would pick up the upcard, and is assumed to discard its weakest card.
            hand |= bit(view.upcard)
            hand &= ~bit(weakest(trump, hand))
    _encode_trumps(trump, hand & trumps_of(trump), out)
    _encode_side_cards(trump, hand & ~trumps_of(trump), out)


@inlined
def _encode_trumps(trump: int, trumps: int, out: Any) -> None:
    encode_thermometer(out.trumps, size(trumps))
    while trumps:
        out.trump_ranks[size(higher_in_suit(trump, lowest(trumps), DECK))] = 1
        trumps = without_lowest(trumps)


@inlined
def _encode_side_cards(trump: int, side_cards: int, out: Any) -> None:
    ace_suits = 0
    king_suits = 0
    for suit in range(SUITS):
        # Multiplying by a condition adds the suit to the set without a branch.
        ace_suits |= bit(suit) * has(side_cards, card_of(suit, ACE))
        king_suits |= bit(suit) * has(side_cards, card_of(suit, KING))
    encode_thermometer(out.aces, size(ace_suits))
    out.next_ace = has(ace_suits, same_colour_suit(trump))
    encode_thermometer(out.backed_kings, size(king_suits & ace_suits))
    encode_thermometer(out.other_kings, size(king_suits & ~ace_suits))
    encode_thermometer(out.losers, size(side_cards) - size(ace_suits) - size(king_suits))
    encode_thermometer(out.voids, SUITS - 1 - count_side_suits(trump, side_cards))
