"""Building a view from what a seat knows, and refusing one that no hand can lead to."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from euchre_env._support.bits import bit, has, size, to_set
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.actions import PASS, action_id, names_in
from euchre_env.core.cards import CARD_NAMES, DECK, parse_card, parse_cards
from euchre_env.core.rng import RANDOM_BITS
from euchre_env.core.rules import Rules
from euchre_env.core.state import DISCARD, HAND_SIZE, NONE, PICKED_UP, PLAY, SEATS, VIEW, Array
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
) -> Array:
    """A one-element VIEW array from what a seat knows. `hand` is the cards it holds now.

    `history` lists the actions so far; None stands for the discard. If the hand is `as_dealt`, it
    has the seat's own discard instead, and leaves another's out.
    """
    views = np.zeros(1, VIEW)
    views["rules"], views["score"] = rules_record(rules), checked_score(score, rules)
    views["seat"] = whole_number("seat", seat, 0, SEATS - 1)
    views["seed"] = whole_number("a view's seed", seed, 0, 2**RANDOM_BITS - 1)
    views["hand"] = to_set(parse_cards(hand))
    views["discard"] = NONE if discard is None else parse_card(discard)
    actions = np.array([NONE if move is None else action_id(move) for move in history], np.int64)
    dealer = whole_number("dealer", dealer, 0, SEATS - 1)
    refused = _replay(views, dealer, parse_card(upcard), actions, as_dealt)
    if refused != NONE:
        raise EuchreError(f"move {refused + 1} of the history, {history[refused]}, cannot be made")
    _check_own_cards(views)
    if not _hidden_hands_can_be_dealt(views):
        raise EuchreError("no deal agrees with this view: some seat has failed to follow suit")
    return views


@entry_point
def _replay(views: Array, dealer: int, upcard: int, actions: Array, as_dealt: bool) -> int:
    """Announce `actions`, and return the index of the first impossible one or NONE."""
    view = views[0]
    engine.open_bidding(view, dealer, upcard)
    for move, action in enumerate(actions):
        if as_dealt and view.turn == view.seat and view.phase in (DISCARD, PLAY):
            possible = 0 <= action < PASS and has(engine.legal_actions(view), action)
            view.hand &= ~bit(action)
            view.discard = action if view.phase == DISCARD else view.discard
        elif view.phase == PLAY:
            gone = view.played | view.ruled_out[view.turn] | view.hand
            if view.upcard_fate != PICKED_UP or view.turn != dealer:
                gone |= bit(upcard)
            possible = 0 <= action < PASS and not has(gone, action)
        elif view.phase == DISCARD:
            possible = action == NONE
        else:
            possible = action >= PASS and has(engine.legal_actions(view), action)
        if not possible:
            return move
        engine.apply_public_action(view, action)
        if as_dealt and view.phase == DISCARD:
            if view.seat == dealer:
                view.hand |= bit(upcard)
            else:
                engine.apply_public_action(view, NONE)
    view.legal = engine.legal_actions(view) if view.turn == view.seat else 0
    return NONE


_FLAWS = (
    "the hand must have {expected} cards, not {held}",
    "{upcard} is given twice: in the hand and turned up",
    "a discard can be given only for a dealer who has made one",
    "{discard} is given twice: as the discard and in play",
    "the dealer picked up {upcard}, but never held it",
    "the hand holds {withheld}, yet did not follow its suit",
)


@entry_point
def _flaws_in_own_cards(views: Array) -> tuple[bool, ...]:
    """Whether each of `_FLAWS` applies."""
    view = views[0]
    expected, discarded = engine.cards_held(view, view.seat), view.discard != NONE
    own = view.hand | (bit(view.discard) if discarded else 0)
    picked_up = view.seat == view.dealer and view.upcard_fate == PICKED_UP
    all_known = picked_up and (discarded or view.phase == DISCARD)
    return (
        size(view.hand) != expected,
        has(own, view.upcard) and not picked_up,
        discarded and not (picked_up and expected <= HAND_SIZE),
        discarded and has(view.hand | view.played, view.discard),
        all_known and not has(own | view.played, view.upcard),
        view.hand & view.ruled_out[view.seat] != 0,
    )


def _check_own_cards(views: Array) -> None:
    for flaw in compress(_FLAWS, _flaws_in_own_cards(views)):
        view = views[0]
        raise EuchreError(
            flaw.format(
                expected=engine.cards_held(view, view.seat),
                held=size(view.hand),
                upcard=CARD_NAMES[view.upcard],
                discard=CARD_NAMES[view.discard],
                withheld=" and ".join(names_in(view.hand & view.ruled_out[view.seat])),
            )
        )


@entry_point
def _hidden_hands_can_be_dealt(views: Array) -> bool:
    """By Hall's theorem: every group of other seats must be able to hold as many as it has."""
    view = views[0]
    hidden = DECK & ~(view.hand | view.played | (0 if view.discard == NONE else bit(view.discard)))
    for group in range(1 << SEATS):
        held = possible = 0
        for seat in range(SEATS):
            if has(group, seat) and seat != view.seat:
                picked_up = seat == view.dealer and view.upcard_fate == PICKED_UP
                held += engine.cards_held(view, seat)
                possible |= hidden & ~view.ruled_out[seat] & ~(0 if picked_up else bit(view.upcard))
        if size(possible) < held:
            return False
    return True
