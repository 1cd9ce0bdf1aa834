"""The rules of euchre, as small functions that everything else calls.

Nothing here checks its input: `step` trusts that the action is legal.
"""

import numpy as np

from euchre_env._support.bits import bit, has, size
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.cards import BEATERS, CARDS, CARDS_IN, SUIT_OF, SUITS, printed_suit
from euchre_env.core.rng import KEY_BITS, fold_in, random_bits
from euchre_env.core.state import (
    BID,
    DEFEND,
    DISCARD,
    FACE_UP,
    HAND_SIZE,
    LEFT_DEAD,
    NONE,
    OVER,
    PICKED_UP,
    PLAY,
    SEATS,
    TAKE_OVER,
    TEAMS,
    TRICKS,
    TURNED_DOWN,
    UPCARD_POSITION,
    RulesRecord,
    State,
    ViewRecord,
)

MAX_HANDS = 200  # a game is cut off here
TRICKS_TO_MAKE = 3
MADE_POINTS, MARCH_POINTS, EUCHRE_POINTS, LONE_EUCHRE_POINTS = 1, 2, 2, 4
ALL_SUITS = (1 << SUITS) - 1

# Seats


@inlined
def team_of(seat: int) -> int:
    return seat % TEAMS


@inlined
def left_of(seat: int) -> int:
    return (seat + 1) % SEATS


@inlined
def partner_of(seat: int) -> int:
    return (seat + 2) % SEATS


@inlined
def is_alone(view: ViewRecord, seat: int) -> bool:
    return has(view.sitting_out, partner_of(seat))


@inlined
def next_active(view: ViewRecord, seat: int) -> int:
    """The first seat left of `seat` that is not sitting out."""
    seat = left_of(seat)
    for _ in range(TEAMS):  # at most one of each team sits out
        seat = (seat + has(view.sitting_out, seat)) % SEATS
    return seat


# What may be done


@inlined
def legal_actions(view: ViewRecord) -> int:
    """The set of actions open to the seat to act, whose view this is."""
    if view.phase == PLAY:
        following = view.hand & CARDS_IN[view.trump, view.led_suit] if view.trick_size else 0
        return following if following else view.hand
    if view.phase == BID:
        return _legal_bids(view)
    if view.phase == DISCARD:
        return view.hand
    if view.phase == OVER:
        return 0
    return bit(PASS) | bit(ALONE + view.trump)  # take over, or defend alone


@inlined
def _legal_bids(view: ViewRecord) -> int:
    first_round = view.bid_round == 1
    turned = bit(printed_suit(view.upcard))
    suits = turned if first_round else ALL_SUITS ^ turned
    bids = suits << ALONE
    if not (view.rules.canadian_loner and first_round and view.turn == partner_of(view.dealer)):
        bids |= suits << CALL
    if not (view.rules.stick_the_dealer and not first_round and view.turn == view.dealer):
        bids |= bit(PASS)
    return bids


# What the whole table sees happen


@jitable
def open_bidding(view: ViewRecord, dealer: int, upcard: int) -> None:
    view.phase, view.bid_round = BID, 1
    view.dealer, view.turn = dealer, left_of(dealer)
    view.upcard, view.upcard_fate = upcard, FACE_UP
    view.trump = view.maker = view.led_suit = view.winning_card = view.winning_seat = NONE
    view.sitting_out = view.played = view.trick_size = view.moves = 0
    for team in range(TEAMS):
        view.tricks_won[team] = view.points[team] = 0
    for seat in range(SEATS):
        view.ruled_out[seat] = 0


@inlined
def apply_public_action(view: ViewRecord, action: int) -> None:
    """Apply the public side of an action by the seat whose turn it is."""
    view.move_seat[view.moves] = view.turn
    view.move_phase[view.moves] = view.phase
    view.move_trick[view.moves] = tricks_played(view)
    view.move_action[view.moves] = NONE if view.phase == DISCARD else action
    view.moves += 1
    if view.phase == PLAY:
        _play(view, action)
    else:
        _before_play(view, action)


@jitable
def _before_play(view: ViewRecord, action: int) -> None:
    if action >= ALONE:
        view.sitting_out |= bit(partner_of(view.turn))
    if view.phase == BID and action == PASS:
        _pass(view)
    elif view.phase == BID:
        view.trump, view.maker = (action - CALL) % SUITS, view.turn
        ordered_up = view.bid_round == 1 and action < ALONE and view.turn != view.dealer
        if ordered_up and view.rules.dealer_may_take_over:
            view.phase, view.turn = TAKE_OVER, view.dealer
        else:
            _offer_upcard(view)
    elif view.phase == TAKE_OVER:
        if action != PASS:
            view.maker = view.dealer
        _offer_upcard(view)
    elif view.phase == DISCARD:
        _offer_lone_defence(view)
    elif action == PASS and view.turn == left_of(view.maker):
        view.turn = partner_of(view.turn)  # the other defender is asked
    else:
        _start_play(view)


@inlined
def _pass(view: ViewRecord) -> None:
    if view.turn == view.dealer and view.bid_round == 2:
        view.phase = OVER
    elif view.turn == view.dealer:
        view.bid_round, view.upcard_fate = 2, TURNED_DOWN
    view.turn = left_of(view.turn)


@jitable
def _offer_upcard(view: ViewRecord) -> None:
    if view.bid_round == 1:
        view.upcard_fate = LEFT_DEAD if has(view.sitting_out, view.dealer) else PICKED_UP
    if view.upcard_fate == PICKED_UP:
        view.phase, view.turn = DISCARD, view.dealer
    else:
        _offer_lone_defence(view)


@jitable
def _offer_lone_defence(view: ViewRecord) -> None:
    if view.rules.defend_alone and is_alone(view, view.maker):
        view.phase, view.turn = DEFEND, left_of(view.maker)
    else:
        _start_play(view)


@jitable
def _start_play(view: ViewRecord) -> None:
    after_loner = view.rules.lead_left_of_loner and is_alone(view, view.maker)
    view.phase, view.turn = PLAY, next_active(view, view.maker if after_loner else view.dealer)


@inlined
def _play(view: ViewRecord, card: int) -> None:
    seat, suit, leads = view.turn, SUIT_OF[view.trump, card], view.trick_size == 0
    view.led_suit = suit if leads else view.led_suit
    view.ruled_out[seat] |= CARDS_IN[view.trump, view.led_suit] * (suit != view.led_suit)
    wins = leads | has(BEATERS[view.trump, view.winning_card], card)
    view.winning_card = card if wins else view.winning_card
    view.winning_seat = seat if wins else view.winning_seat
    view.played |= bit(card)
    view.trick_size += 1
    view.turn = next_active(view, seat)
    if view.trick_size == SEATS - size(view.sitting_out):
        view.tricks_won[team_of(view.winning_seat)] += 1
        view.turn, view.trick_size = view.winning_seat, 0
        if tricks_played(view) == TRICKS:
            score_hand(view)


@inlined
def tricks_played(view: ViewRecord) -> int:
    return view.tricks_won[0] + view.tricks_won[1]  # type: ignore[no-any-return]


@jitable
def cards_held(view: ViewRecord, seat: int) -> int:
    held = HAND_SIZE + int(view.phase == DISCARD and seat == view.dealer)
    for move in range(view.moves):
        held -= int(view.move_phase[move] == PLAY and view.move_seat[move] == seat)
    return held


# Scoring


@jitable
def makers_result(rules: RulesRecord, tricks: int, alone: bool, defended_alone: bool) -> int:
    """What the makers gain on the defenders by taking `tricks`: negative for a euchre."""
    if tricks == TRICKS:
        return rules.lone_march_points if alone else MARCH_POINTS
    if tricks >= TRICKS_TO_MAKE:
        return MADE_POINTS
    return -LONE_EUCHRE_POINTS if defended_alone else -EUCHRE_POINTS


@jitable
def result_for_tricks(view: ViewRecord, tricks: int) -> int:
    """`makers_result` under the contract being played."""
    defended_alone = size(view.sitting_out) == TEAMS
    return makers_result(view.rules, tricks, is_alone(view, view.maker), defended_alone)


@inlined
def result_is_certain(view: ViewRecord) -> bool:
    """Whether the tricks that remain can no longer change what the hand pays."""
    made, lost = view.tricks_won[team_of(view.maker)], view.tricks_won[1 - team_of(view.maker)]
    return tricks_decide(made, lost)


@inlined
def tricks_decide(made: int, lost: int) -> bool:
    return lost >= TRICKS_TO_MAKE or (made >= TRICKS_TO_MAKE and lost > 0) or made == TRICKS


@jitable
def score_hand(view: ViewRecord) -> None:
    """End the hand and score the tricks taken."""
    makers = team_of(view.maker)
    result = result_for_tricks(view, view.tricks_won[makers])
    team = makers if result > 0 or view.rules.makers_lose else 1 - makers
    view.points[team] = result if team == makers else -result
    view.score[team] += view.points[team]
    view.phase = OVER


@inlined
def net_points(view: ViewRecord, team: int) -> int:
    """What this hand gained `team` on the other."""
    return view.points[team] - view.points[1 - team]  # type: ignore[no-any-return]


@inlined
def points_needed(view: ViewRecord, team: int) -> int:
    return view.rules.target_score - view.score[team]  # type: ignore[no-any-return]


@jitable
def winner(view: ViewRecord) -> int:
    """The team that has won the game, or NONE."""
    for team in range(TEAMS):
        if points_needed(view, team) <= 0:
            return team
    return NONE


@jitable
def game_is_over(state: State) -> bool:
    """Whether the game is won or cut off."""
    view = state.current
    return view.phase == OVER and (winner(view) != NONE or state.hand_number + 1 >= MAX_HANDS)


# The cards themselves

_DRAWS_PER_HASH = 6  # leaves each draw fair to one part in a billion
_FRACTION_BITS = KEY_BITS - 5  # room to multiply by 24


@jitable
def shuffle(state: State) -> None:
    """Shuffle the deck, by the game's key and the hand's number alone."""
    key = fold_in(state.deal_key, state.hand_number)
    for first in range(0, CARDS, _DRAWS_PER_HASH):
        fraction = fold_in(key, first)
        for card in range(first, first + _DRAWS_PER_HASH):
            fraction = (fraction & (bit(_FRACTION_BITS) - 1)) * (card + 1)
            position = fraction >> _FRACTION_BITS
            state.deck[card] = state.deck[position]
            state.deck[position] = card


@jitable
def deal(state: State, dealer: int) -> None:
    """Deal the deck as it lies and open the bidding."""
    for seat in range(SEATS):
        hand = np.int64(0)
        for position in range(HAND_SIZE):
            hand |= bit(state.deck[HAND_SIZE * seat + position])
        state.hands[seat] = hand
    state.discard = NONE
    open_bidding(state.current, dealer, state.deck[UPCARD_POSITION])
    update_current_view(state)


@jitable
def next_hand(state: State) -> None:
    state.hand_number += 1
    shuffle(state)
    deal(state, left_of(state.current.dealer))


@inlined
def step(state: State, action: int) -> None:
    """The seat to act takes a legal action."""
    view = state.current
    if action < CARDS:
        state.hands[view.turn] &= ~bit(action)
    if view.phase == DISCARD:
        state.discard = action
    apply_public_action(view, action)
    if view.phase == DISCARD:
        state.hands[view.dealer] |= bit(view.upcard)
    update_current_view(state)


@jitable
def action_at(state: State, move: int) -> int:
    """One of this hand's moves, even if it is the discard."""
    action = state.current.move_action[move]
    return int(np.int64(state.discard if action == NONE else action))


@inlined
def update_current_view(state: State) -> None:
    """Make `state.current` the view of the seat to act."""
    fill_private_fields(state, state.current.turn, state.current)


@inlined
def fill_private_fields(state: State, seat: int, view: ViewRecord) -> None:
    """Make `view`, which already holds the table's public facts, that of `seat`."""
    view.seat, view.hand = seat, state.hands[seat]
    view.discard = state.discard if seat == view.dealer else NONE
    view.legal = legal_actions(view) if seat == view.turn else 0
    # A seat decides once per phase, round and trick. Leaving the history out of the counter gives
    # different lines of play from one deal the same coins, so that they compare with less noise.
    stage = tricks_played(view) if view.phase == PLAY else view.bid_round
    decision = ((state.hand_number * (OVER + 1) + view.phase) * TRICKS + stage) * SEATS + seat
    view.seed = random_bits(state.policy_key, decision)
