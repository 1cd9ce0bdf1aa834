"""The segments that the `history` inputs add to `ranked`: the order of play, and what it suggests.

The two `lacks_` segments are inferences. A sensible player loses a trick with its lowest card and
wins one when it can, so its choice suggests which cards it does not hold.
"""

from typing import Any

from euchre_agents.network.encoders.canonical import (
    OTHER_SEATS,
    CanonicalOrder,
    absolute_index,
    encode_by_relative_rank,
    suit_index,
)
from euchre_env._support.bits import has, size
from euchre_env._support.jit import jitable
from euchre_env.core.card_queries import cards_of_same_suit, lower_in_suit, may_hold
from euchre_env.core.cards import BEATERS, CARDS, SUIT_OF, SUITS
from euchre_env.core.engine import team_of, tricks_played
from euchre_env.core.state import NONE, PLAY, SEATS, TRICKS, ViewRecord
from euchre_env.observation import Segment, relative_seat

SEGMENTS = (
    Segment("led", (SEATS, CARDS), "For each seat, the cards that it has led, by absolute rank."),
    Segment(
        "took_lead",
        (OTHER_SEATS, CARDS),
        "For each other seat, its cards that beat the best card in a trick, by absolute rank.",
    ),
    Segment(
        "suit_played",
        (TRICKS - 1, SEATS, SUITS),
        "For each finished trick and each seat, the suit that it played.",
    ),
    Segment(
        "ruffed",
        (OTHER_SEATS,),
        "For each other seat, whether it has beaten the best card in a trick by ruffing.",
    ),
    Segment(
        "lacks_lower",
        (OTHER_SEATS, CARDS),
        "For each other seat, cards that it probably lacks, by relative rank: those below a losing "
        "card that it played, and the winners below one that it played last in a trick.",
    ),
    Segment(
        "lacks_winner",
        (OTHER_SEATS, CARDS),
        "For each other seat, cards that it probably lacks, by relative rank: the winners that it "
        "could have played when it left an opponent winning, and the winners below one that it "
        "played in the middle of a trick.",
    ),
)


@jitable
def encode(view: ViewRecord, order: CanonicalOrder, out: Any) -> None:
    """Fill a zeroed record of `SEGMENTS`, by replaying the cards played so far."""
    if view.phase != PLAY:
        return
    trump = view.trump
    cards_per_trick = SEATS - size(view.sitting_out)
    first_card_move = view.moves - size(view.played)
    led_card = NONE
    winning_card = NONE
    winning_seat = NONE
    for move in range(first_card_move, view.moves):
        player = int(view.move_seat[move])
        card = int(view.move_action[move])
        trick = view.move_trick[move]
        seat = relative_seat(view, player)
        suit = SUIT_OF[trump, card]
        position_in_trick = move - first_card_move - trick * cards_per_trick

        if trick < min(tricks_played(view), TRICKS - 1):
            out.suit_played[trick, seat, suit_index(order, suit)] = 1
        if position_in_trick == 0:
            out.led[seat, absolute_index(order, card)] = 1
            led_card = card
            winning_card = card
            winning_seat = player
            continue

        winners = BEATERS[trump, winning_card]
        wins = has(winners, card)
        if player != view.seat:
            other = seat - 1
            follows_suit = suit == SUIT_OF[trump, led_card]
            possible_cards = may_hold(view, player)
            lower_cards = lower_in_suit(trump, card, possible_cards)
            if wins:
                out.took_lead[other, absolute_index(order, card)] = 1
                out.ruffed[other] |= not follows_suit
                # Only the last player is sure to prefer its lowest winner. An earlier one may
                # play high to shut out those after it, so its hint is kept apart.
                played_last = position_in_trick == cards_per_trick - 1
                lacks = out.lacks_lower[other] if played_last else out.lacks_winner[other]
                encode_by_relative_rank(lacks, order, lower_cards & winners)
            else:
                encode_by_relative_rank(out.lacks_lower[other], order, lower_cards)
                playable = possible_cards
                if follows_suit:
                    playable &= cards_of_same_suit(trump, card)
                if team_of(winning_seat) != team_of(player):
                    encode_by_relative_rank(out.lacks_winner[other], order, playable & winners)
        if wins:
            winning_card = card
            winning_seat = player
