"""Building a view from one seat's cards and the public history, without the full state.

The history is replayed on the engine, and a view that no deal can lead to is refused.
"""

from collections.abc import Sequence

import numpy as np

from euchre_env._support.bits import bit, has, size, to_set
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import PASS, action_id, action_names
from euchre_env.core.cards import CARD_NAMES, CARDS, DECK, parse_card, parse_cards
from euchre_env.core.record_arrays import ViewArray, blank_views
from euchre_env.core.rng import RANDOM_BITS
from euchre_env.core.rules import Rules
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    PICKED_UP,
    PLAY,
    SEATS,
    Array,
    ViewRecord,
)
from euchre_env.core.state_arrays import checked_score, rules_record
from euchre_env.errors import EuchreError, whole_number


def view_record(
    *,
    seat: int,
    hand: str | Sequence[str],
    dealer: int,
    upcard: str,
    history: Sequence[str | int | None] = (),
    discard: str | None = None,
    score: Sequence[int] = (0, 0),
    rules: Rules,
    seed: int = 0,
    as_dealt: bool = False,
) -> ViewArray:
    """Return an array of one VIEW record for `seat`, after the actions in `history`.

    By default `hand` is the cards that the seat holds now, and the history has None for the
    discard. With `as_dealt`, `hand` is the five cards that the seat was dealt. The history then
    names the discard if the seat is the dealer, and otherwise has no entry for it.
    """
    record = blank_views(1)
    record["rules"] = rules_record(rules)
    record["score"] = checked_score(score, rules)
    record["seat"] = whole_number("seat", seat, 0, SEATS - 1)
    record["seed"] = whole_number("a view's seed", seed, 0, 2**RANDOM_BITS - 1)
    record["hand"] = to_set(parse_cards(hand))
    record["discard"] = NONE if discard is None else parse_card(discard)
    actions = np.array([NONE if move is None else action_id(move) for move in history], np.int64)
    dealer = whole_number("dealer", dealer, 0, SEATS - 1)

    refused = _replay_history(record, dealer, parse_card(upcard), actions, as_dealt)
    if refused != NONE:
        raise EuchreError(f"move {refused + 1} of the history, {history[refused]}, cannot be made")
    conflict = _conflict_in_own_cards(record)
    if conflict != NONE:
        raise EuchreError(_describe_conflict(conflict, record[0]))
    if not _hidden_hands_can_be_dealt(record):
        raise EuchreError("no deal agrees with this view: some seat has failed to follow suit")
    return record


@entry_point
def _replay_history(
    record: ViewArray, dealer: int, upcard: int, actions: Array, as_dealt: bool
) -> int:
    """Apply `actions` to `record[0]`. Return the index of the first impossible one, or NONE."""
    view = record[0]
    engine.open_bidding(view, dealer, upcard)
    for move, action in enumerate(actions):
        from_own_hand = as_dealt and view.turn == view.seat and view.phase in (DISCARD, PLAY)
        if not _is_possible(view, action, from_own_hand):
            return move
        if from_own_hand:
            view.hand &= ~bit(action)
            if view.phase == DISCARD:
                view.discard = action
        engine.apply_public_action(view, action)
        if as_dealt and view.phase == DISCARD:
            if view.seat == dealer:
                view.hand |= bit(upcard)
            else:
                engine.apply_public_action(view, NONE)  # The history omits this hidden discard.
    view.legal = engine.legal_actions(view) if view.turn == view.seat else 0
    return NONE


@inlined
def _is_possible(view: ViewRecord, action: int, from_own_hand: bool) -> bool:
    """Return whether `action` can come next. With `from_own_hand`, it must be in `view.hand`."""
    is_card = 0 <= action < CARDS
    if from_own_hand:
        return is_card and has(engine.legal_actions(view), action)
    if view.phase == PLAY:
        unavailable = view.played | view.ruled_out[view.turn] | view.hand
        if view.upcard_fate != PICKED_UP or view.turn != view.dealer:
            unavailable |= bit(view.upcard)
        return is_card and not has(unavailable, action)
    if view.phase == DISCARD:
        return action == NONE
    return action >= PASS and has(engine.legal_actions(view), action)


# The ways in which the observer's own cards can contradict the history.
_WRONG_COUNT, _UPCARD_TWICE, _NO_DISCARD_MADE, _DISCARD_TWICE, _UPCARD_MISSING, _REVOKE = range(6)
_CONFLICT_MESSAGES = {
    _WRONG_COUNT: "the hand must have {expected} cards, not {held}",
    _UPCARD_TWICE: "{upcard} is given twice: in the hand and turned up",
    _NO_DISCARD_MADE: "a discard can be given only for a dealer who has made one",
    _DISCARD_TWICE: "{discard} is given twice: as the discard and in play",
    _UPCARD_MISSING: "the dealer picked up {upcard}, but never held it",
    _REVOKE: "the hand holds {withheld}, yet did not follow its suit",
}


@entry_point
def _conflict_in_own_cards(record: ViewArray) -> int:
    """Return the first key of `_CONFLICT_MESSAGES` that applies to `record[0]`, or NONE."""
    view = record[0]
    expected = engine.cards_held(view, view.seat)
    picked_up = view.seat == view.dealer and view.upcard_fate == PICKED_UP
    discard_is_given = view.discard != NONE
    own_cards = view.hand
    if discard_is_given:
        own_cards |= bit(view.discard)

    if size(view.hand) != expected:
        return _WRONG_COUNT
    if has(own_cards, view.upcard) and not picked_up:
        return _UPCARD_TWICE
    has_discarded = picked_up and expected <= HAND_SIZE
    if discard_is_given and not has_discarded:
        return _NO_DISCARD_MADE
    if discard_is_given and has(view.hand | view.played, view.discard):
        return _DISCARD_TWICE
    # A discard that was made but is not given may have been the upcard.
    all_six_known = picked_up and (discard_is_given or view.phase == DISCARD)
    if all_six_known and not has(own_cards | view.played, view.upcard):
        return _UPCARD_MISSING
    if view.hand & view.ruled_out[view.seat]:
        return _REVOKE
    return NONE


def _describe_conflict(conflict: int, view: ViewRecord) -> str:
    withheld = view.hand & view.ruled_out[view.seat]
    return _CONFLICT_MESSAGES[conflict].format(
        expected=engine.cards_held(view, view.seat),
        held=size(view.hand),
        upcard=CARD_NAMES[view.upcard],
        discard=CARD_NAMES[view.discard],
        withheld=" and ".join(action_names(withheld)),
    )


@entry_point
def _hidden_hands_can_be_dealt(record: ViewArray) -> bool:
    """Return whether the hidden cards can fill the other seats' hands, given their voids.

    By Hall's marriage theorem they can if, for every group of seats, the cards that some member may
    hold are at least as many as the group holds.
    """
    view = record[0]
    hidden = DECK & ~(view.hand | view.played)
    if view.discard != NONE:
        hidden &= ~bit(view.discard)
    for group in range(1 << SEATS):
        cards_needed = 0
        candidates = 0
        for seat in range(SEATS):
            if has(group, seat) and seat != view.seat:
                cards_needed += engine.cards_held(view, seat)
                possible = hidden & ~view.ruled_out[seat]
                picked_up = seat == view.dealer and view.upcard_fate == PICKED_UP
                if not picked_up:
                    possible &= ~bit(view.upcard)
                candidates |= possible
        if size(candidates) < cards_needed:
            return False
    return True
