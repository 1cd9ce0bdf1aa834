"""The `ranked` inputs, which are frozen: trained networks depend on every entry.

They name a card by its place among the cards of its suit that are still in play, so
a king whose ace is gone is just an ace. Suits stand in a fixed order: trump (the turned suit while
bidding), its colour-mate, and the other two sorted by what is known of them. Positions that play
alike then look alike, and what is learned in one serves all.
"""

from typing import Any, NamedTuple

import numpy as np

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import outranked_by, unseen_cards
from euchre_env.core.cards import (
    BEATERS,
    CARDS,
    CARDS_IN,
    NINE,
    POWER,
    RANKS,
    SUIT_OF,
    SUITS,
    card_of,
    printed_suit,
    rank_of,
)
from euchre_env.core.engine import points_needed, team_of
from euchre_env.core.state import (
    BID,
    NONE,
    OVER,
    PICKED_UP,
    PLAY,
    SEATS,
    TEAMS,
    TRICKS,
    Array,
    ViewRecord,
)
from euchre_env.observation import (
    RULE_FLAGS,
    Segment,
    anchor_suit,
    encode_rules,
    encode_thermometer,
    relative_seat,
)

FAR_FROM_WINNING = 10  # points needed; more look the same
USUAL_LONE_MARCH = 4
OTHERS, TRUMPS = SEATS - 1, RANKS + 1

SEGMENTS = (
    Segment("hand", (CARDS,), "by place in play: own cards"),
    Segment("unseen", (CARDS,), "by place in play: cards that another seat may hold"),
    Segment("would_win", (CARDS,), "by place in play: legal cards that take the lead"),
    Segment("trick", (OTHERS, CARDS), "by seat and place in play: the open trick"),
    Segment("dealer_holds", (TRUMPS,), "by place in play: the turned card, if it may be held"),
    Segment("hand_by_power", (CARDS,), "own cards"),
    Segment("played_by", (SEATS, CARDS), "by seat and power; the discard counts as played"),
    Segment("length", (SUITS, 3), "by suit: a one for each card held"),
    Segment("has_led", (SEATS, SUITS), "by seat: the suits it led to finished tricks"),
    Segment("voids", (OTHERS, SUITS), "by seat: the suits it has failed to follow"),
    Segment("upcard_rank", (RANKS,), "the turned card's rank"),
    Segment("upcard_suit", (SUITS,), "the turned card's printed suit"),
    Segment("second_round", (), "the turned card was turned down"),
    Segment("phase", (OVER,), "the phase"),
    Segment("dealer", (SEATS,), "the dealer's seat"),
    Segment("maker", (SEATS,), "the maker's seat"),
    Segment("sitting_out", (OTHERS,), "the partners of those who play alone"),
    Segment("led_suit", (SUITS,), "the suit led to the open trick"),
    Segment("to_play", (OTHERS,), "a one for each seat yet to play to the trick"),
    Segment("winning_seat", (OTHERS,), "who is winning the open trick"),
    Segment("tricks_won", (TEAMS, TRICKS - 1), "by team: a one for each trick won"),
    Segment("nearness", (TEAMS, FAR_FROM_WINNING - 1), "by team: ones as the win comes near"),
    Segment("lone_march_extra", (), "points above the usual four"),
    *RULE_FLAGS,
)

# By anchor suit and whether the two suits of the other colour swap: the suits in their order.
SUIT_ORDER = np.array(
    [
        [np.array(order) ^ anchor for order in ((0, 1, 2, 3), (0, 1, 3, 2))]
        for anchor in range(SUITS)
    ]
)
SUIT_PLACE = np.argsort(SUIT_ORDER)


def _cards_in_order(anchor: int, swapped: int) -> Array:
    return np.lexsort((-POWER[anchor], SUIT_PLACE[anchor, swapped][SUIT_OF[anchor]]))


# Likewise the cards, suit by suit and each suit from the top.
CARD_PLACE = np.argsort([[_cards_in_order(anchor, s) for s in range(2)] for anchor in range(SUITS)])
SUIT_STARTS = np.cumsum([0, TRUMPS, RANKS - 1, RANKS, RANKS])


class Ranking(NamedTuple):
    """What fixes the places of suits and cards in one view."""

    anchor: int  # the suit that comes first
    swapped: int
    in_play: int  # set of cards


@inlined
def ranking_of(view: ViewRecord) -> Ranking:
    anchor = anchor_suit(view, True)
    swapped = int(_prominence(view, anchor ^ 3) > _prominence(view, anchor ^ 2))
    in_play = view.hand | unseen_cards(view)
    for move in range(view.moves - view.trick_size, view.moves):
        in_play |= bit(view.move_action[move])
    if view.phase == BID:  # trump is open, so no card may change its place yet
        in_play |= bit(view.upcard)
    return Ranking(anchor, swapped, in_play)


@inlined
def suit_place(ranking: Ranking, suit: int) -> int:
    return SUIT_PLACE[ranking.anchor, ranking.swapped, suit]  # type: ignore[no-any-return]


@inlined
def place_by_power(ranking: Ranking, card: int) -> int:
    return CARD_PLACE[ranking.anchor, ranking.swapped, card]  # type: ignore[no-any-return]


@inlined
def place_in_play(ranking: Ranking, card: int) -> int:
    first = SUIT_STARTS[suit_place(ranking, SUIT_OF[ranking.anchor, card])]
    return first + size(outranked_by(ranking.anchor, card, ranking.in_play))  # type: ignore[no-any-return]


@inlined
def mark_in_play(row: Array, ranking: Ranking, cards: int) -> None:
    while cards:
        row[place_in_play(ranking, lowest(cards))] = 1
        cards = without_lowest(cards)


@inlined
def output_of(ranking: Ranking, action: int) -> int:
    """The network's output that stands for a legal action."""
    if action < CARDS:
        return place_in_play(ranking, action)
    first = ALONE if action >= ALONE else CALL
    return action if action == PASS else first + suit_place(ranking, action - first)


@jitable
def encode(view: ViewRecord, ranking: Ranking, out: Any) -> None:
    """Fill a zeroed record of `SEGMENTS`."""
    for suit in range(SUITS):
        place = suit_place(ranking, suit)
        encode_thermometer(out.length[place], size(view.hand & CARDS_IN[ranking.anchor, suit]))
        for other in range(OTHERS):
            ruled_out = view.ruled_out[(view.seat + 1 + other) % SEATS]
            out.voids[other, place] = has(ruled_out, card_of(suit, NINE))
    _encode_cards_in_play(view, ranking, out)
    _encode_finished_tricks(view, ranking, out)
    _encode_table(view, ranking, out)


@inlined
def _prominence(view: ViewRecord, suit: int) -> int:
    """Orders the two suits of the other colour: the one led first, then by the cards held."""
    first, all_ranks = card_of(suit, NINE), bit(RANKS) - 1
    key = int(view.trick_size > 0 and view.led_suit == suit)
    key = (key << RANKS) | (view.hand >> first) & all_ranks
    key = (key << RANKS) | (view.played >> first) & all_ranks
    return 2 * key + int(printed_suit(view.upcard) == suit)


@inlined
def _encode_cards_in_play(view: ViewRecord, ranking: Ranking, out: Any) -> None:
    would_win = view.legal & BEATERS[view.trump, view.winning_card] if view.trick_size else 0
    cards = view.hand
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        place = place_in_play(ranking, card)
        out.hand[place] = out.hand_by_power[place_by_power(ranking, card)] = 1
        out.would_win[place] = has(would_win, card)
    unseen = unseen_cards(view)
    mark_in_play(out.unseen, ranking, unseen)
    if view.upcard_fate == PICKED_UP and has(unseen, view.upcard):
        out.dealer_holds[place_in_play(ranking, view.upcard)] = 1
    for move in range(view.moves - view.trick_size, view.moves):
        other = relative_seat(view, view.move_seat[move]) - 1
        out.trick[other, place_in_play(ranking, view.move_action[move])] = 1


@inlined
def _encode_finished_tricks(view: ViewRecord, ranking: Ranking, out: Any) -> None:
    if view.discard != NONE:
        out.played_by[0, place_by_power(ranking, view.discard)] = 1
    trick = NONE
    for move in range(view.moves - view.trick_size):
        if view.move_phase[move] == PLAY:
            seat, card = relative_seat(view, view.move_seat[move]), view.move_action[move]
            out.played_by[seat, place_by_power(ranking, card)] = 1
            if view.move_trick[move] != trick:
                trick = view.move_trick[move]
                out.has_led[seat, suit_place(ranking, SUIT_OF[view.trump, card])] = 1


@inlined
def _encode_table(view: ViewRecord, ranking: Ranking, out: Any) -> None:
    out.upcard_rank[rank_of(view.upcard)] = 1
    out.upcard_suit[suit_place(ranking, printed_suit(view.upcard))] = 1
    out.second_round = view.bid_round - 1
    out.phase[view.phase] = 1
    out.dealer[relative_seat(view, view.dealer)] = 1
    if view.maker != NONE:
        out.maker[relative_seat(view, view.maker)] = 1
    for other in range(OTHERS):
        out.sitting_out[other] = has(view.sitting_out, (view.seat + 1 + other) % SEATS)
    if view.phase == PLAY:
        encode_thermometer(out.to_play, OTHERS - size(view.sitting_out) - view.trick_size)
    if view.trick_size:
        out.led_suit[suit_place(ranking, view.led_suit)] = 1
        out.winning_seat[relative_seat(view, view.winning_seat) - 1] = 1
    for side in range(TEAMS):
        team = team_of(view.seat + side)
        encode_thermometer(out.tricks_won[side], view.tricks_won[team])
        encode_thermometer(out.nearness[side], FAR_FROM_WINNING - points_needed(view, team))
    out.lone_march_extra = view.rules.lone_march_points - USUAL_LONE_MARCH
    encode_rules(view, out)
