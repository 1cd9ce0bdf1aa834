"""The actions worth considering. Networks, their trainer and the search choose among these."""

import numpy as np

from euchre_env._support.bits import bit, has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core.actions import ACTIONS, ALONE, CALL, PASS
from euchre_env.core.card_queries import may_hold, outranked_by, outranks, plays_last, strongest
from euchre_env.core.cards import BEATERS
from euchre_env.core.engine import (
    ALL_SUITS,
    EUCHRE_POINTS,
    MARCH_POINTS,
    TRICKS_TO_MAKE,
    points_needed,
    team_of,
)
from euchre_env.core.state import DEFEND, DISCARD, PLAY, SEATS, Array, ViewRecord

MAX_LEGAL = 7  # in round two: a pass, three calls and three lone calls


@inlined
def is_bidding(view: ViewRecord) -> bool:
    """Whether the choice is one of bids rather than of cards."""
    return view.phase != PLAY and view.phase != DISCARD


@jitable
def candidates(view: ViewRecord) -> int:
    """The legal actions, less those that another one plays alike or makes pointless."""
    if is_bidding(view):
        return _sensible_bids(view)
    if view.phase == DISCARD:
        return _lowest_of_runs(view.trump, view.legal, 0)
    if not view.trick_size:
        return _lowest_of_runs(view.trump, view.legal, _cards_that_may_appear(view))
    winners = view.legal & BEATERS[view.trump, view.winning_card]
    losers = _lowest_of_runs(view.trump, view.legal & ~winners, 0)
    if not plays_last(view):
        return losers | _lowest_of_runs(view.trump, winners, _cards_that_may_appear(view))
    cheapest = _lowest_of_runs(view.trump, winners, 0)
    return cheapest if cheapest and _must_take_trick(view) else cheapest | losers


@entry_point
def candidates_of(views: Array) -> Array:
    """bool `[views, ACTIONS]`."""
    marks = np.zeros((len(views), ACTIONS), np.bool_)
    for row, view in enumerate(views):
        options = candidates(view)
        for action in range(ACTIONS):
            marks[row, action] = has(options, action)
    return marks


@entry_point
def lowest_equivalent(views: Array, action: int) -> int:
    """In the first of `views`: the lowest legal card that plays just as `action` does."""
    view = views[0]
    if is_bidding(view):
        return action
    dividers = _cards_that_may_appear(view) | (bit(view.winning_card) if view.trick_size else 0)
    lowest_of_runs = _lowest_of_runs(view.trump, view.legal, dividers)
    return strongest(
        view.trump, lowest_of_runs & (outranks(view.trump, action, view.legal) | bit(action))
    )


@inlined
def allowed_actions(view: ViewRecord, only_candidates: bool) -> int:
    return candidates(view) if only_candidates else view.legal


@inlined
def _sensible_bids(view: ViewRecord) -> int:
    """Nobody goes alone for more points than win the game."""
    needed = points_needed(view, team_of(view.seat))
    if view.phase == DEFEND and needed <= EUCHRE_POINTS and not view.rules.makers_lose:
        return bit(PASS)
    with_partner = (view.legal >> CALL) & ALL_SUITS
    return view.legal & ~(with_partner << ALONE) if needed <= MARCH_POINTS else view.legal


@jitable
def _lowest_of_runs(trump: int, cards: int, dividers: int) -> int:
    """Of each run of `cards` in one suit that none of `dividers` splits, the lowest."""
    kept, rest = cards, cards
    while rest:
        card, rest = lowest(rest), without_lowest(rest)
        lower = outranks(trump, card, cards)
        while lower:
            if not outranked_by(trump, lowest(lower), outranks(trump, card, dividers)):
                kept &= ~bit(card)
            lower = without_lowest(lower)
    return kept


@inlined
def _cards_that_may_appear(view: ViewRecord) -> int:
    cards = 0
    for distance in range(1, SEATS):
        cards |= may_hold(view, (view.seat + distance) % SEATS)
    return cards


@inlined
def _must_take_trick(view: ViewRecord) -> bool:
    """Whether leaving this trick to the side that is winning it would settle the hand for them."""
    us = team_of(view.seat)
    decisive = (
        view.tricks_won[1 - us] >= TRICKS_TO_MAKE - 1 or view.tricks_won[us] >= TRICKS_TO_MAKE
    )
    return team_of(view.winning_seat) != us and decisive
