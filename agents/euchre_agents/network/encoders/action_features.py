"""What one action would do, for a scorer that all actions share. Frozen, like the inputs."""

from typing import Any

from euchre_agents.network.encoders.ranked import OTHERS, TRUMPS
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import (
    bosses,
    may_hold,
    outranked_by,
    outranks,
    plays_last,
    strongest,
    suit_mates,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.core.cards import (
    ACE,
    BEATERS,
    CARDS_IN,
    DECK,
    KING,
    SUIT_OF,
    SUITS,
    card_of,
    printed_suit,
    same_colour_suit,
)
from euchre_env.core.engine import TRICKS_TO_MAKE, partner_of, team_of
from euchre_env.core.state import DEFEND, DISCARD, PLAY, SEATS, ViewRecord
from euchre_env.observation import Segment, encode_thermometer

# A count is a one for each, as far as its segment goes.
CARD_SEGMENTS = (
    Segment("is_trump", (), "it is a trump"),
    Segment("is_next", (), "its suit has trump's colour"),
    Segment("is_upcard", (), "it is the turned card"),
    Segment("rank", (TRUMPS,), "its rank in its suit, from the top"),
    Segment("is_boss", (), "no unseen card of its suit is higher"),
    Segment("unseen_above", (4,), "count, in its suit"),
    Segment("unseen_below", (4,), "count, in its suit"),
    Segment("own_above", (2,), "count, in its suit"),
    Segment("own_below", (2,), "count, in its suit"),
    Segment("is_singleton", (), "it is the only card held in its suit"),
    Segment("suit_gone", (3,), "count of its suit's cards played"),
    Segment("best_is_boss", (), "of the cards held in its suit"),
    Segment("best_is_guarded", (), "that card is second best, and not bare"),
    Segment("trumps_left", (3,), "count, in the hand afterwards"),
    Segment("bosses_left", (3,), "count, in the hand afterwards"),
    Segment("side_suits_left", (3,), "count, in the hand afterwards"),
    Segment("trumps_out", (2,), "count, of unseen trumps"),
    Segment("we_made", (), "our side made trump"),
    Segment("partner_made", (), "partner did"),
    Segment("is_discard", (), "it would be the dealer's discard"),
    Segment("leads", (), "it would open the trick"),
    Segment("follows", (), "it follows suit"),
    Segment("takes_lead", (), "it beats the winning card"),
    Segment("is_cheapest", (), "no lower card does"),
    Segment("overtakes", (), "the card it beats is partner's"),
    Segment("ours", (), "it leaves our side winning the trick"),
    Segment("ends_trick", (), "it is the trick's last card"),
    Segment("may_top", (OTHERS,), "by seat yet to play: it may then win by following suit"),
    Segment("may_ruff", (OTHERS,), "likewise, by trumping"),
    Segment("will_ruff", (OTHERS,), "likewise, and it cannot follow"),
    Segment("sure_ours", (), "the trick is then surely ours"),
    Segment("sure_theirs", (), "the trick is then surely theirs"),
    Segment("our_third", (), "it is surely ours, and our third"),
    Segment("their_third", (), "it is surely theirs, and their third"),
    Segment("saves_march", (), "it is surely ours, and keeps our march or stops theirs"),
)
BID_SEGMENTS = (
    Segment("passes", (), "it is a pass, which has no other feature"),
    Segment("alone", (), "it goes alone"),
    Segment("next", (), "its suit has the colour of the suit turned down"),
    Segment("trump_ranks", (TRUMPS,), "the trumps that the hand would hold, from the top"),
    Segment("trumps", (5,), "their count"),
    Segment("aces", (3,), "count, of side aces"),
    Segment("next_ace", (), "one of them has trump's colour"),
    Segment("backed_kings", (2,), "count, of side kings with their ace"),
    Segment("other_kings", (2,), "count, of the other side kings"),
    Segment("losers", (4,), "count, of side cards below the king"),
    Segment("voids", (3,), "count, of side suits not held"),
    Segment("partner_takes_upcard", (), "partner would get the turned card"),
    Segment("opponent_takes_upcard", (), "an opponent would"),
)


@jitable
def describe_card(view: ViewRecord, card: int, out: Any) -> None:
    """Fill a zeroed record of `CARD_SEGMENTS`."""
    trump, unseen = view.trump, unseen_cards(view)
    suit, own = SUIT_OF[trump, card], view.hand & suit_mates(trump, card)
    out.is_trump, out.is_next = suit == trump, suit == same_colour_suit(trump)
    out.is_upcard, out.is_discard = card == view.upcard, view.phase == DISCARD
    out.rank[size(outranked_by(trump, card, DECK))] = 1
    out.is_boss, out.is_singleton = outranked_by(trump, card, unseen) == 0, size(own) == 1
    encode_thermometer(out.unseen_above, size(outranked_by(trump, card, unseen)))
    encode_thermometer(out.unseen_below, size(outranks(trump, card, unseen)))
    encode_thermometer(out.own_above, size(outranked_by(trump, card, own)))
    encode_thermometer(out.own_below, size(outranks(trump, card, own)))
    encode_thermometer(out.suit_gone, size(view.played & suit_mates(trump, card)))
    above_best = size(outranked_by(trump, strongest(trump, own), unseen))
    out.best_is_boss, out.best_is_guarded = above_best == 0, (above_best == 1) & (size(own) > 1)
    left = view.hand & ~bit(card)
    encode_thermometer(out.trumps_left, size(left & trumps_of(trump)))
    encode_thermometer(out.bosses_left, size(bosses(trump, left, unseen)))
    encode_thermometer(out.side_suits_left, _side_suits(trump, left))
    encode_thermometer(out.trumps_out, size(unseen & trumps_of(trump)))
    out.we_made = team_of(view.maker) == team_of(view.seat)
    out.partner_made = view.maker == partner_of(view.seat)
    if view.phase == PLAY:
        _describe_trick(view, card, out)


@inlined
def _describe_trick(view: ViewRecord, card: int, out: Any) -> None:
    trump, us = view.trump, team_of(view.seat)
    led_suit, winning_card, ours = SUIT_OF[trump, card], card, True
    out.leads, out.ends_trick = view.trick_size == 0, plays_last(view)
    if view.trick_size:
        winners = view.legal & BEATERS[trump, view.winning_card]
        takes_lead, partner_wins = has(winners, card), view.winning_seat == partner_of(view.seat)
        out.follows, out.takes_lead = led_suit == view.led_suit, takes_lead
        out.is_cheapest = takes_lead & (outranks(trump, card, winners) == 0)
        out.overtakes = takes_lead & partner_wins
        led_suit, winning_card = view.led_suit, card if takes_lead else view.winning_card
        ours = takes_lead | partner_wins
    out.ours = ours

    sure, to_play = True, SEATS - 1 - size(view.sitting_out) - view.trick_size
    for other in range(OTHERS):
        seat = (view.seat + 1 + other) % SEATS
        if to_play and not has(view.sitting_out, seat):
            to_play -= 1
            held, following = may_hold(view, seat), CARDS_IN[trump, led_suit]
            threats = held & BEATERS[trump, winning_card]
            out.may_top[other] = threats & following != 0
            out.may_ruff[other] = threats & ~following != 0
            out.will_ruff[other] = (threats != 0) & (held & following == 0)
            sure &= (threats == 0) | ((team_of(seat) == us) == ours)
    won, lost = view.tricks_won[us], view.tricks_won[1 - us]
    out.sure_ours, out.sure_theirs = sure & ours, sure & (not ours)
    out.our_third = sure & ours & (won == TRICKS_TO_MAKE - 1)
    out.their_third = sure & (not ours) & (lost == TRICKS_TO_MAKE - 1)
    march_is_on = view.tricks_won[1 - team_of(view.maker)] == 0
    out.saves_march = sure & ours & march_is_on


@jitable
def describe_bid(view: ViewRecord, bid: int, out: Any) -> None:
    """Fill a zeroed record of `BID_SEGMENTS`."""
    out.passes, out.alone = bid == PASS, bid >= ALONE
    if bid == PASS:
        return
    trump, hand = (bid - CALL) % SUITS, int(view.hand)
    out.next = trump == same_colour_suit(printed_suit(view.upcard))
    if view.bid_round == 1 and view.phase != DEFEND:
        out.partner_takes_upcard = view.dealer == partner_of(view.seat) and bid < ALONE
        out.opponent_takes_upcard = team_of(view.dealer) != team_of(view.seat)
        if view.seat == view.dealer:
            hand |= bit(view.upcard)
            hand &= ~bit(weakest(trump, hand))
    trumps = hand & trumps_of(trump)
    encode_thermometer(out.trumps, size(trumps))
    side, aces, kings = hand & ~trumps, 0, 0
    while trumps:
        out.trump_ranks[size(outranked_by(trump, lowest(trumps), DECK))] = 1
        trumps = without_lowest(trumps)
    for suit in range(SUITS):  # as sets of suits
        aces |= bit(suit) * has(side, card_of(suit, ACE))
        kings |= bit(suit) * has(side, card_of(suit, KING))
    out.next_ace = has(aces, same_colour_suit(trump))
    encode_thermometer(out.aces, size(aces))
    encode_thermometer(out.backed_kings, size(kings & aces))
    encode_thermometer(out.other_kings, size(kings & ~aces))
    encode_thermometer(out.losers, size(side) - size(aces) - size(kings))
    encode_thermometer(out.voids, SUITS - 1 - _side_suits(trump, side))


@inlined
def _side_suits(trump: int, cards: int) -> int:
    """How many suits but trump `cards` come from."""
    count = 0
    for suit in range(SUITS):
        count += int((suit != trump) & (cards & CARDS_IN[trump, suit] != 0))
    return count
