"""The action features of a card: what playing it or discarding it would do.

A card's suit is its effective suit, so the left bower is a trump. A side suit is any suit but
trump. An unseen card is one that another seat may hold. A boss card has no unseen card above it in
its suit. To ruff is to play a trump when another suit was led. A count is a thermometer code.
"""

from typing import Any

from euchre_agents.network.encoders.canonical import OTHER_SEATS, TRUMP_CARDS
from euchre_env._support.bits import bit, has, size
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.card_queries import (
    bosses,
    cards_of_same_suit,
    higher_in_suit,
    lower_in_suit,
    may_hold,
    plays_last,
    strongest,
    trumps_of,
    unseen_cards,
)
from euchre_env.core.cards import BEATERS, CARDS_IN, DECK, SUIT_OF, SUITS, same_colour_suit
from euchre_env.core.engine import TRICKS_TO_MAKE, partner_of, team_of
from euchre_env.core.state import DISCARD, PLAY, SEATS, ViewRecord
from euchre_env.observation import Segment, encode_thermometer

CARD_SEGMENTS = (
    Segment("is_trump", (), "The card is a trump."),
    Segment("is_next", (), "Its suit is the side suit of trump's colour."),
    Segment("is_upcard", (), "It is the upcard."),
    Segment("rank", (TRUMP_CARDS,), "Its absolute rank in its suit, from the highest down."),
    Segment("is_boss", (), "It is a boss card: no unseen card of its suit is higher."),
    Segment("unseen_above", (4,), "The count of the higher unseen cards of its suit."),
    Segment("unseen_below", (4,), "The count of the lower unseen cards of its suit."),
    Segment("own_above", (2,), "The count of the higher cards of its suit in the hand."),
    Segment("own_below", (2,), "The count of the lower cards of its suit in the hand."),
    Segment("is_singleton", (), "It is the only card of its suit in the hand."),
    Segment("suit_gone", (3,), "The count of the cards of its suit that have been played."),
    Segment("best_is_boss", (), "The hand's highest card of this suit is a boss card."),
    Segment(
        "best_is_guarded",
        (),
        "The hand has several cards of this suit, and just one unseen card is above them all.",
    ),
    Segment("trumps_left", (3,), "The count of the trumps in the rest of the hand."),
    Segment("bosses_left", (3,), "The count of the boss cards in the rest of the hand."),
    Segment("side_suits_left", (3,), "The count of the side suits in the rest of the hand."),
    Segment("trumps_out", (2,), "The count of the unseen trumps."),
    Segment("we_made", (), "The observer's team chose trump."),
    Segment("partner_made", (), "The observer's partner chose trump."),
    Segment(
        "is_discard",
        (),
        "The card would be the dealer's discard. Its remaining features are then zero.",
    ),
    Segment("leads", (), "It would be the first card of the trick."),
    Segment("follows", (), "It is of the suit that another seat led."),
    Segment("takes_lead", (), "It beats the best card in the trick so far."),
    Segment("is_cheapest", (), "It is the lowest legal card that beats the best card so far."),
    Segment("overtakes", (), "It beats the best card so far, which is the partner's."),
    Segment("ours", (), "After this card, the observer's team is winning the trick."),
    Segment("ends_trick", (), "It would be the last card of the trick."),
    Segment(
        "may_top",
        (OTHER_SEATS,),
        "For each other seat: it plays later in the trick, and may hold a card of the led suit "
        "that would then be winning.",
    ),
    Segment(
        "may_ruff",
        (OTHER_SEATS,),
        "For each other seat: it plays later in a trick of a side suit, and may hold a trump that "
        "would then be winning.",
    ),
    Segment(
        "will_ruff",
        (OTHER_SEATS,),
        "For each other seat: `may_ruff` holds, and it cannot hold a card of the led suit.",
    ),
    Segment(
        "sure_ours",
        (),
        "After this card the observer's team is winning, and no opponent can change that.",
    ),
    Segment(
        "sure_theirs",
        (),
        "After this card the opponents are winning, and the partner cannot change that.",
    ),
    Segment("our_third", (), "`sure_ours` holds, and the trick would be the team's third."),
    Segment("their_third", (), "`sure_theirs` holds, and the trick would be the opponents' third."),
    Segment(
        "saves_march",
        (),
        "`sure_ours` holds and the defenders have no trick yet, so the trick keeps the team's own "
        "march alive or stops the opponents'.",
    ),
)


@jitable
def encode_card(view: ViewRecord, card: int, out: Any) -> None:
    """Fill a zeroed record of `CARD_SEGMENTS` for a legal card."""
    trump = view.trump
    suit = SUIT_OF[trump, card]
    unseen = unseen_cards(view)
    held_in_suit = view.hand & cards_of_same_suit(trump, card)

    out.is_trump = suit == trump
    out.is_next = suit == same_colour_suit(trump)
    out.is_upcard = card == view.upcard
    out.rank[size(higher_in_suit(trump, card, DECK))] = 1

    out.is_boss = higher_in_suit(trump, card, unseen) == 0
    encode_thermometer(out.unseen_above, size(higher_in_suit(trump, card, unseen)))
    encode_thermometer(out.unseen_below, size(lower_in_suit(trump, card, unseen)))
    encode_thermometer(out.own_above, size(higher_in_suit(trump, card, held_in_suit)))
    encode_thermometer(out.own_below, size(lower_in_suit(trump, card, held_in_suit)))
    out.is_singleton = size(held_in_suit) == 1
    encode_thermometer(out.suit_gone, size(view.played & cards_of_same_suit(trump, card)))
    unseen_above_best = size(higher_in_suit(trump, strongest(trump, held_in_suit), unseen))
    out.best_is_boss = unseen_above_best == 0
    out.best_is_guarded = (unseen_above_best == 1) & (size(held_in_suit) > 1)

    rest_of_hand = view.hand & ~bit(card)
    encode_thermometer(out.trumps_left, size(rest_of_hand & trumps_of(trump)))
    encode_thermometer(out.bosses_left, size(bosses(trump, rest_of_hand, unseen)))
    encode_thermometer(out.side_suits_left, count_side_suits(trump, rest_of_hand))
    encode_thermometer(out.trumps_out, size(unseen & trumps_of(trump)))

    out.we_made = team_of(view.maker) == team_of(view.seat)
    out.partner_made = view.maker == partner_of(view.seat)
    out.is_discard = view.phase == DISCARD
    if view.phase == PLAY:
        _encode_effect_on_trick(view, card, out)


@inlined
def count_side_suits(trump: int, cards: int) -> int:
    """The number of suits other than trump that occur in a set of cards."""
    count = 0
    for suit in range(SUITS):
        count += int((suit != trump) & (cards & CARDS_IN[trump, suit] != 0))
    return count


@inlined
def _encode_effect_on_trick(view: ViewRecord, card: int, out: Any) -> None:
    """Conditions are joined by `&` and `|`, because `and` and `or` would compile to branches."""
    trump = view.trump
    out.leads = view.trick_size == 0
    out.ends_trick = plays_last(view)

    # These three describe the trick once the card has been played.
    led_suit = SUIT_OF[trump, card]
    winning_card = card
    we_are_winning = True
    if view.trick_size:
        winners = view.legal & BEATERS[trump, view.winning_card]
        card_wins = has(winners, card)
        partner_was_winning = view.winning_seat == partner_of(view.seat)
        out.follows = SUIT_OF[trump, card] == view.led_suit
        out.takes_lead = card_wins
        out.is_cheapest = card_wins & (lower_in_suit(trump, card, winners) == 0)
        out.overtakes = card_wins & partner_was_winning
        led_suit = view.led_suit
        winning_card = card if card_wins else view.winning_card
        we_are_winning = card_wins | partner_was_winning
    out.ours = we_are_winning

    is_decided = _encode_threats(view, led_suit, winning_card, we_are_winning, out)
    sure_ours = is_decided & we_are_winning
    sure_theirs = is_decided & (not we_are_winning)
    our_team = team_of(view.seat)
    defenders_have_no_trick = view.tricks_won[1 - team_of(view.maker)] == 0
    out.sure_ours = sure_ours
    out.sure_theirs = sure_theirs
    out.our_third = sure_ours & (view.tricks_won[our_team] == TRICKS_TO_MAKE - 1)
    out.their_third = sure_theirs & (view.tricks_won[1 - our_team] == TRICKS_TO_MAKE - 1)
    out.saves_march = sure_ours & defenders_have_no_trick


@inlined
def _encode_threats(
    view: ViewRecord, led_suit: int, winning_card: int, we_are_winning: bool, out: Any
) -> bool:
    """Encode how each later seat might beat `winning_card`.

    Returns whether the trick is decided, in that the team that is losing it has no such seat.
    """
    led_suit_cards = CARDS_IN[view.trump, led_suit]
    seats_to_play = OTHER_SEATS - size(view.sitting_out) - view.trick_size
    is_decided = True
    for other in range(OTHER_SEATS):
        seat = (view.seat + 1 + other) % SEATS
        if seats_to_play and not has(view.sitting_out, seat):
            seats_to_play -= 1
            possible_cards = may_hold(view, seat)
            threats = possible_cards & BEATERS[view.trump, winning_card]
            out.may_top[other] = (threats & led_suit_cards) != 0
            out.may_ruff[other] = (threats & ~led_suit_cards) != 0
            out.will_ruff[other] = (threats != 0) & ((possible_cards & led_suit_cards) == 0)
            is_partner = team_of(seat) == team_of(view.seat)
            is_on_winning_team = is_partner == we_are_winning
            is_decided &= (threats == 0) | is_on_winning_team
    return is_decided
