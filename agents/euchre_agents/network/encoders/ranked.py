"""The `ranked` inputs: a view with its suits and cards in the order that `canonical` defines.

The setting `inputs` chooses the encoder, which defines both the inputs and the order of the 33
action outputs.

- `ranked` is entries 0-380 of the table of segments. Its outputs are the 24 cards by relative rank,
  `pass`, the four calls and the four lone calls, with the suits in canonical order.
- `history` is all 760 entries, and has the same outputs.
- `observation` is the environments' observation and actions, in relative suits.

The observer is the seat to act. A row of four seats starts with it and runs clockwise, and a row of
three leaves it out. Its team comes first. Every entry but `lone_march_extra` is 0 or 1. A count is
a thermometer code: a count of n sets the first n entries of its row, or all of them if n is larger.
"""

from typing import Any

from euchre_agents.network.encoders.canonical import (
    OTHER_SEATS,
    TRUMP_CARDS,
    CanonicalOrder,
    absolute_index,
    encode_by_relative_rank,
    relative_index,
    suit_index,
)
from euchre_env._support.bits import has, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.card_queries import unseen_cards
from euchre_env.core.cards import (
    BEATERS,
    CARDS,
    CARDS_IN,
    NINE,
    RANKS,
    SUIT_OF,
    SUITS,
    card_of,
    printed_suit,
    rank_of,
)
from euchre_env.core.engine import points_needed, team_of
from euchre_env.core.state import NONE, OVER, PICKED_UP, PLAY, SEATS, TEAMS, TRICKS, ViewRecord
from euchre_env.observation import (
    RULE_FLAGS,
    Segment,
    encode_rules,
    encode_thermometer,
    relative_seat,
)

POINTS_NEEDED_CAP = 10  # The inputs are the same for a team that needs this many points or more.
DEFAULT_LONE_MARCH_POINTS = 4  # These are the points for taking all five tricks alone, by default.

SEGMENTS = (
    Segment("hand", (CARDS,), "The observer's cards, by relative rank."),
    Segment("unseen", (CARDS,), "The cards that another seat may hold, by relative rank."),
    Segment(
        "would_win",
        (CARDS,),
        "The legal cards that beat the best card in the current trick, by relative rank.",
    ),
    Segment(
        "trick",
        (OTHER_SEATS, CARDS),
        "For each other seat, its card in the current trick, by relative rank.",
    ),
    Segment(
        "dealer_holds",
        (TRUMP_CARDS,),
        "The upcard's relative rank in trump, if another seat picked it up and has not played it.",
    ),
    Segment("hand_by_power", (CARDS,), "The observer's cards, by absolute rank."),
    Segment(
        "played_by",
        (SEATS, CARDS),
        "For each seat, its cards in finished tricks, by absolute rank. "
        "The observer's row includes its discard.",
    ),
    Segment("length", (SUITS, 3), "For each suit, the count of the observer's cards in it."),
    Segment("has_led", (SEATS, SUITS), "For each seat, the suits that it led in finished tricks."),
    Segment(
        "voids",
        (OTHER_SEATS, SUITS),
        "For each other seat, the suits that it has failed to follow, and so cannot hold.",
    ),
    Segment("upcard_rank", (RANKS,), "The upcard's printed rank, from nine to ace."),
    Segment("upcard_suit", (SUITS,), "The upcard's printed suit."),
    Segment("second_round", (), "All four seats passed in the first round of bidding."),
    Segment("phase", (OVER,), "The phase: `bid`, `take_over`, `discard`, `defend` or `play`."),
    Segment("dealer", (SEATS,), "The dealer's seat."),
    Segment("maker", (SEATS,), "The seat of the maker, who chose trump."),
    Segment(
        "sitting_out",
        (OTHER_SEATS,),
        "For each other seat, whether it sits out because its partner plays alone.",
    ),
    Segment("led_suit", (SUITS,), "The suit that was led in the current trick."),
    Segment(
        "to_play",
        (OTHER_SEATS,),
        "The count of the seats that play after the observer in the current trick.",
    ),
    Segment("winning_seat", (OTHER_SEATS,), "The other seat that is winning the current trick."),
    Segment("tricks_won", (TEAMS, TRICKS - 1), "For each team, the count of its tricks."),
    Segment(
        "nearness",
        (TEAMS, POINTS_NEEDED_CAP - 1),
        "For each team, 10 less the points that it needs to win, as a count. "
        "In a game to 10 this is its score.",
    ),
    Segment("lone_march_extra", (), "The points for a lone march, less the usual 4."),
    *RULE_FLAGS,
)


@jitable
def encode(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    """Fill a zeroed record of `SEGMENTS`."""
    _encode_suits(view, order, out)
    _encode_cards_in_play(view, order, out)
    _encode_finished_tricks(view, order, out)
    _encode_bidding(view, order, out)
    _encode_current_trick(view, order, out)
    _encode_score_and_rules(view, out)


@inlined
def _encode_suits(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    for suit in range(SUITS):
        index = suit_index(order, suit)
        encode_thermometer(out.length[index], size(view.hand & CARDS_IN[order.anchor, suit]))
        for other in range(OTHER_SEATS):
            ruled_out = view.ruled_out[(view.seat + 1 + other) % SEATS]
            # Suits are ruled out whole, and a nine never changes suit, so it stands for its suit.
            out.voids[other, index] = has(ruled_out, card_of(suit, NINE))


@inlined
def _encode_cards_in_play(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    winners = view.legal & BEATERS[view.trump, view.winning_card] if view.trick_size else 0
    remaining = view.hand
    while remaining:
        card = lowest(remaining)
        remaining = without_lowest(remaining)
        index = relative_index(order, card)
        out.hand[index] = 1
        out.hand_by_power[absolute_index(order, card)] = 1
        out.would_win[index] = has(winners, card)

    unseen = unseen_cards(view)
    encode_by_relative_rank(out.unseen, order, unseen)
    if view.upcard_fate == PICKED_UP and has(unseen, view.upcard):
        out.dealer_holds[relative_index(order, view.upcard)] = 1


@inlined
def _encode_finished_tricks(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    if view.discard != NONE:
        out.played_by[0, absolute_index(order, view.discard)] = 1
    trick = NONE
    for move in range(view.moves - view.trick_size):
        if view.move_phase[move] == PLAY:
            seat = relative_seat(view, view.move_seat[move])
            card = view.move_action[move]
            out.played_by[seat, absolute_index(order, card)] = 1
            if view.move_trick[move] != trick:
                trick = view.move_trick[move]
                out.has_led[seat, suit_index(order, SUIT_OF[view.trump, card])] = 1


@inlined
def _encode_bidding(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    out.upcard_rank[rank_of(view.upcard)] = 1
    out.upcard_suit[suit_index(order, printed_suit(view.upcard))] = 1
    out.second_round = view.bid_round - 1
    out.phase[view.phase] = 1
    out.dealer[relative_seat(view, view.dealer)] = 1
    if view.maker != NONE:
        out.maker[relative_seat(view, view.maker)] = 1
    for other in range(OTHER_SEATS):
        out.sitting_out[other] = has(view.sitting_out, (view.seat + 1 + other) % SEATS)


@inlined
def _encode_current_trick(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    for move in range(view.moves - view.trick_size, view.moves):
        other = relative_seat(view, view.move_seat[move]) - 1
        out.trick[other, relative_index(order, view.move_action[move])] = 1
    if view.phase == PLAY:
        encode_thermometer(out.to_play, OTHER_SEATS - size(view.sitting_out) - view.trick_size)
    if view.trick_size:
        out.led_suit[suit_index(order, view.led_suit)] = 1
        out.winning_seat[relative_seat(view, view.winning_seat) - 1] = 1


@inlined
def _encode_score_and_rules(view: ViewRecord, out: Any) -> None:
    for relative_team in range(TEAMS):
        team = team_of(view.seat + relative_team)
        nearness = POINTS_NEEDED_CAP - points_needed(view, team)
        encode_thermometer(out.tricks_won[relative_team], view.tricks_won[team])
        encode_thermometer(out.nearness[relative_team], nearness)
    out.lone_march_extra = view.rules.lone_march_points - DEFAULT_LONE_MARCH_POINTS
    encode_rules(view, out)
