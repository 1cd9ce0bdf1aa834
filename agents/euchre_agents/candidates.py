"""Action pruning. The candidates are the legal actions that are worth considering.

Equivalent cards are merged, as in double-dummy solvers for bridge, and actions that are almost
always dominated are dropped. Networks, their trainer and the search choose among the rest.
Sets of cards and of actions are the bits of one integer.
"""

import numpy as np

from euchre_env._support.bits import bit, has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core.actions import ACTIONS, ALONE, CALL, PASS
from euchre_env.core.card_queries import (
    higher_in_suit,
    lower_in_suit,
    may_hold,
    plays_last,
    strongest,
)
from euchre_env.core.cards import BEATERS
from euchre_env.core.engine import (
    ALL_SUITS,
    EUCHRE_POINTS,
    MARCH_POINTS,
    TRICKS_TO_MAKE,
    points_needed,
    team_of,
)
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import DEFEND, DISCARD, PLAY, SEATS, Array, ViewRecord

MAX_LEGAL = 7  # The second round of bidding offers a pass, three calls and three lone calls.


@inlined
def is_bidding(view: ViewRecord) -> bool:
    """Whether the seat chooses a bid, rather than a card to play or to discard."""
    return view.phase != PLAY and view.phase != DISCARD


@jitable
def candidates(view: ViewRecord) -> int:
    """The set of legal actions, less those that are equivalent to another one or dominated."""
    if is_bidding(view):
        return _candidate_bids(view)
    if view.phase == DISCARD:
        return _lowest_in_each_suit(view.trump, view.legal)
    if not view.trick_size:
        return _lowest_in_each_sequence(view.trump, view.legal, _cards_others_may_hold(view))

    winners = view.legal & BEATERS[view.trump, view.winning_card]
    lowest_losers = _lowest_in_each_suit(view.trump, view.legal & ~winners)
    if not plays_last(view):
        separators = _cards_others_may_hold(view)
        return lowest_losers | _lowest_in_each_sequence(view.trump, winners, separators)

    lowest_winner = _lowest_in_each_suit(view.trump, winners)
    if lowest_winner and _must_take_trick(view):
        return lowest_winner
    return lowest_winner | lowest_losers


@entry_point
def candidates_of(view_records: ViewArray) -> Array:
    """The mask of the candidates of each view, as bool `[views, ACTIONS]`."""
    masks = np.zeros((len(view_records), ACTIONS), np.bool_)
    for row, view in enumerate(view_records):
        kept = candidates(view)
        for action in range(ACTIONS):
            masks[row, action] = has(kept, action)
    return masks


@entry_point
def lowest_equivalent(record: ViewArray, action: int) -> int:
    """The lowest legal card that is equivalent to `action` in `record[0]`, or a bid unchanged."""
    view = record[0]
    if is_bidding(view):
        return action
    winning_card = bit(view.winning_card) if view.trick_size else 0
    separators = _cards_others_may_hold(view) | winning_card
    sequence_starts = _lowest_in_each_sequence(view.trump, view.legal, separators)
    no_higher = lower_in_suit(view.trump, action, view.legal) | bit(action)
    return strongest(view.trump, sequence_starts & no_higher)


@inlined
def allowed_actions(view: ViewRecord, only_candidates: bool) -> int:
    """The set of candidates, or of all legal actions."""
    return candidates(view) if only_candidates else view.legal


@inlined
def _candidate_bids(view: ViewRecord) -> int:
    """The legal bids, less those that go alone for more points than the team needs to win."""
    needed = points_needed(view, team_of(view.seat))
    if view.phase == DEFEND and needed <= EUCHRE_POINTS and not view.rules.makers_lose:
        return bit(PASS)
    if needed > MARCH_POINTS:
        return view.legal
    # Where the rules allow a suit to be called only alone, that lone call stays.
    suits_callable_with_partner = (view.legal >> CALL) & ALL_SUITS
    return view.legal & ~(suits_callable_with_partner << ALONE)


@inlined
def _lowest_in_each_suit(trump: int, cards: int) -> int:
    return _lowest_in_each_sequence(trump, cards, 0)


@jitable
def _lowest_in_each_sequence(trump: int, cards: int, separators: int) -> int:
    """The set that has the lowest card of each sequence in `cards`.

    Two cards of a suit are in one sequence if none of `separators` ranks between them.
    """
    kept = cards
    remaining = cards
    while remaining:
        card = lowest(remaining)
        remaining = without_lowest(remaining)
        lower_cards = lower_in_suit(trump, card, cards)
        while lower_cards:
            lower_separators = lower_in_suit(trump, card, separators)
            between = higher_in_suit(trump, lowest(lower_cards), lower_separators)
            if not between:
                kept &= ~bit(card)
            lower_cards = without_lowest(lower_cards)
    return kept


@inlined
def _cards_others_may_hold(view: ViewRecord) -> int:
    cards = 0
    for distance in range(1, SEATS):
        cards |= may_hold(view, (view.seat + distance) % SEATS)
    return cards


@inlined
def _must_take_trick(view: ViewRecord) -> bool:
    """Whether the opponents are winning a trick that would decide the hand in their favour.

    It would be their third trick, or it would end our chance of a march, which is all five tricks.
    """
    our_team = team_of(view.seat)
    is_their_third = view.tricks_won[1 - our_team] >= TRICKS_TO_MAKE - 1
    only_march_is_open = view.tricks_won[our_team] >= TRICKS_TO_MAKE
    return team_of(view.winning_seat) != our_team and (is_their_third or only_march_is_open)
