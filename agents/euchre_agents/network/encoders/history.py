"""What the `history` inputs add to `ranked`: the order of play, and what it hints. Frozen too."""

from typing import Any

from euchre_agents.network.encoders.ranked import (
    OTHERS,
    Ranking,
    mark_in_play,
    place_by_power,
    suit_place,
)
from euchre_env._support.bits import has, size
from euchre_env._support.jit import jitable
from euchre_env.core.card_queries import may_hold, outranks, suit_mates
from euchre_env.core.cards import BEATERS, CARDS, SUIT_OF, SUITS
from euchre_env.core.engine import team_of, tricks_played
from euchre_env.core.state import NONE, PLAY, SEATS, TRICKS, ViewRecord
from euchre_env.observation import Segment, relative_seat

SEGMENTS = (
    Segment("led", (SEATS, CARDS), "by seat and power: the cards it led"),
    Segment("took_lead", (OTHERS, CARDS), "by seat and power: the cards it took the lead with"),
    Segment("suit_played", (TRICKS - 1, SEATS, SUITS), "by finished trick and seat"),
    Segment("ruffed", (OTHERS,), "by seat: it has trumped another suit"),
    Segment("lacks_lower", (OTHERS, CARDS), "by seat and place in play: cheaper than it played"),
    Segment("lacks_winner", (OTHERS, CARDS), "likewise: winners that it did not play"),
)


@jitable
def encode(view: ViewRecord, ranking: Ranking, out: Any) -> None:
    """Fill a zeroed record of `SEGMENTS`."""
    if view.phase != PLAY:
        return
    trump, players = view.trump, SEATS - size(view.sitting_out)
    led = winning_card = winning_seat = NONE
    first_card = view.moves - size(view.played)
    for move in range(first_card, view.moves):
        player, card = int(view.move_seat[move]), int(view.move_action[move])
        seat, suit = relative_seat(view, player), SUIT_OF[trump, card]
        trick = view.move_trick[move]
        order = move - first_card - trick * players
        if trick < min(tricks_played(view), TRICKS - 1):
            out.suit_played[trick, seat, suit_place(ranking, suit)] = 1
        if order == 0:
            out.led[seat, place_by_power(ranking, card)] = 1
            led, winning_card, winning_seat = card, card, player
            continue
        winners, follows = BEATERS[trump, winning_card], suit == SUIT_OF[trump, led]
        if seat:
            other, held = seat - 1, may_hold(view, player)
            lower = outranks(trump, card, held)
            if has(winners, card):
                out.took_lead[other, place_by_power(ranking, card)] = 1
                out.ruffed[other] |= not follows
                # Only from last seat is the cheapest winner sure to be the best.
                hint = out.lacks_lower[other] if order == players - 1 else out.lacks_winner[other]
                mark_in_play(hint, ranking, lower & winners)
            else:
                mark_in_play(out.lacks_lower[other], ranking, lower)
                playable = held & suit_mates(trump, card) if follows else held
                if team_of(winning_seat) != team_of(player):
                    mark_in_play(out.lacks_winner[other], ranking, playable & winners)
        if has(winners, card):
            winning_card, winning_seat = card, player
