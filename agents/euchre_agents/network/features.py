"""What a network is shown, and which action each of its outputs stands for.

The "ranked" inputs name a card by its place among the cards of its suit that are still in play, so
a king whose ace is gone is just an ace. Suits stand in a fixed order: trump (the turned suit while
bidding), its colour-mate, and the other two sorted by what is known of them. Positions that play
alike then look alike, and what is learned in one serves all.
"""

from typing import Any, Literal

import numpy as np

from euchre_agents.bots.card_sense import unseen_cards
from euchre_env import observation
from euchre_env.actions import ACTIONS, ALONE, CALL, PASS
from euchre_env.bits import bit, has, size
from euchre_env.cards import (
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
from euchre_env.engine import points_needed, team_of
from euchre_env.jit import jitable
from euchre_env.observation import RENAMED, Segment, layout_of, mark_count, mark_rules, seat_from
from euchre_env.rules import DEFAULT_RULES
from euchre_env.state import (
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

Inputs = Literal["ranked", "observation"]

FAR_FROM_WINNING = 10  # points needed; more look the same
USUAL_LONE_MARCH = DEFAULT_RULES.lone_march_points
OTHERS, TRUMPS = SEATS - 1, RANKS + 1

RANKED = layout_of(
    (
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
        *(segment for segment in observation.SEGMENTS if not segment.shape),  # the yes/no rules
    )
)

LAYOUTS: dict[str, np.dtype[Any]] = {"ranked": RANKED, "observation": observation.OBSERVATION}
VERSIONS = {"ranked": 1, "observation": observation.OBSERVATION_VERSION}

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
CARD_ORDER = np.array([[_cards_in_order(anchor, s) for s in range(2)] for anchor in range(SUITS)])
CARD_PLACE = np.argsort(CARD_ORDER)
SUIT_STARTS = np.cumsum([0, TRUMPS, RANKS - 1, RANKS, RANKS])


@jitable
def encode_observation(view: ViewRecord, out: Any, meanings: Array) -> None:
    """Like `encode_ranked`, for the environment's own observation in relative suits."""
    observation.encode(view, True, out, meanings)
    names = RENAMED[observation.anchor_suit(view, True)]
    for output in range(ACTIONS):
        meanings[output] = names[output] if has(view.legal, names[output]) else NONE


@jitable
def encode_ranked(view: ViewRecord, out: Any, meanings: Array) -> None:
    """Fill a zeroed RANKED record, and `meanings` with each output's action, NONE if illegal."""
    anchor = observation.anchor_suit(view, True)
    swapped = int(_prominence(view, anchor ^ 3) > _prominence(view, anchor ^ 2))
    suits, places = SUIT_ORDER[anchor, swapped], SUIT_PLACE[anchor, swapped]
    for output in range(ACTIONS):
        meanings[output] = PASS if output == PASS and has(view.legal, PASS) else NONE
    for place in range(SUITS):
        for bid in (CALL, ALONE):
            if has(view.legal, bid + suits[place]):
                meanings[bid + place] = bid + suits[place]
        mark_count(out.length[place], size(view.hand & CARDS_IN[anchor, suits[place]]))
        for other in range(OTHERS):
            ruled_out = view.ruled_out[(view.seat + 1 + other) % SEATS]
            out.voids[other, place] = has(ruled_out, card_of(suits[place], NINE))
    _encode_cards_in_play(view, CARD_ORDER[anchor, swapped], out, meanings)
    _encode_finished_tricks(view, CARD_PLACE[anchor, swapped], places, out)
    _encode_table(view, places, out)


@jitable
def _prominence(view: ViewRecord, suit: int) -> int:
    """Orders the two suits of the other colour: the one led first, then by the cards held."""
    first, all_ranks = card_of(suit, NINE), bit(RANKS) - 1
    key = int(view.trick_size > 0 and view.led_suit == suit)
    key = (key << RANKS) | (view.hand >> first) & all_ranks
    key = (key << RANKS) | (view.played >> first) & all_ranks
    return 2 * key + int(printed_suit(view.upcard) == suit)


@jitable
def _encode_cards_in_play(view: ViewRecord, cards: Array, out: Any, meanings: Array) -> None:
    open_trick = 0
    for move in range(view.moves - view.trick_size, view.moves):
        open_trick |= bit(view.move_action[move])
    unseen = unseen_cards(view)
    in_play = view.hand | unseen | open_trick
    if view.phase == BID:  # trump is open, so no card may change its place yet
        in_play |= bit(view.upcard)
    would_win = view.legal & BEATERS[view.trump, view.winning_card] if view.trick_size else 0
    for suit in range(SUITS):
        place = SUIT_STARTS[suit]
        for position in range(SUIT_STARTS[suit], SUIT_STARTS[suit + 1]):
            card = cards[position]
            if not has(in_play, card):
                continue
            out.hand[place] = out.hand_by_power[position] = has(view.hand, card)
            out.unseen[place] = has(unseen, card)
            out.would_win[place] = has(would_win, card)
            meanings[place] = card if has(view.legal, card) else NONE
            if card == view.upcard and view.upcard_fate == PICKED_UP and has(unseen, card):
                out.dealer_holds[place] = 1
            if has(open_trick, card):
                out.trick[seat_from(view, _player_of(view, card)) - 1, place] = 1
            place += 1


@jitable
def _player_of(view: ViewRecord, card: int) -> int:
    move = view.moves - 1
    while view.move_action[move] != card:
        move -= 1
    return int(view.move_seat[move])


@jitable
def _encode_finished_tricks(view: ViewRecord, positions: Array, suits: Array, out: Any) -> None:
    if view.discard != NONE:
        out.played_by[0, positions[view.discard]] = 1
    trick = NONE
    for move in range(view.moves - view.trick_size):
        if view.move_phase[move] == PLAY:
            seat, card = seat_from(view, view.move_seat[move]), view.move_action[move]
            out.played_by[seat, positions[card]] = 1
            if view.move_trick[move] != trick:
                trick = view.move_trick[move]
                out.has_led[seat, suits[SUIT_OF[view.trump, card]]] = 1


@jitable
def _encode_table(view: ViewRecord, suits: Array, out: Any) -> None:
    out.upcard_rank[rank_of(view.upcard)] = 1
    out.upcard_suit[suits[printed_suit(view.upcard)]] = 1
    out.second_round = view.bid_round - 1
    out.phase[view.phase] = 1
    out.dealer[seat_from(view, view.dealer)] = 1
    if view.maker != NONE:
        out.maker[seat_from(view, view.maker)] = 1
    for other in range(OTHERS):
        out.sitting_out[other] = has(view.sitting_out, (view.seat + 1 + other) % SEATS)
    if view.phase == PLAY:
        mark_count(out.to_play, OTHERS - size(view.sitting_out) - view.trick_size)
    if view.trick_size:
        out.led_suit[suits[view.led_suit]] = 1
        out.winning_seat[seat_from(view, view.winning_seat) - 1] = 1
    for side in range(TEAMS):
        team = team_of(view.seat + side)
        mark_count(out.tricks_won[side], view.tricks_won[team])
        mark_count(out.nearness[side], FAR_FROM_WINNING - points_needed(view, team))
    out.lone_march_extra = view.rules.lone_march_points - USUAL_LONE_MARCH
    mark_rules(view, out)
