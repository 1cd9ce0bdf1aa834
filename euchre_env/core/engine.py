"""The rules of euchre, as small functions that everything else calls.

A hand goes through the phases BID, TAKE_OVER, DISCARD, DEFEND, PLAY and OVER in that order, and
skips those that do not apply. `apply_public_action` updates only what every player knows, so it
needs only a view. `step` wraps it and moves the hidden cards of a `State` too.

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

MAX_HANDS = 200  # A game is truncated after this many hands.
TRICKS_TO_MAKE = 3  # The makers, who chose trump, need this many tricks to score.
MADE_POINTS = 1  # The makers took three or four tricks.
MARCH_POINTS = 2  # The makers took all five tricks.
EUCHRE_POINTS = 2  # The makers took fewer than three tricks.
LONE_EUCHRE_POINTS = 4  # A lone maker took fewer than three tricks against a lone defender.
ALL_SUITS = (1 << SUITS) - 1

# Seats


@inlined
def team_of(seat: int) -> int:
    """Return 0 for South and North, and 1 for West and East."""
    return seat % TEAMS


@inlined
def left_of(seat: int) -> int:
    """Return the next seat clockwise."""
    return (seat + 1) % SEATS


@inlined
def partner_of(seat: int) -> int:
    """Return the seat opposite."""
    return (seat + 2) % SEATS


@inlined
def is_alone(view: ViewRecord, seat: int) -> bool:
    """Return whether `seat` plays this hand without its partner."""
    return has(view.sitting_out, partner_of(seat))


@inlined
def next_active(view: ViewRecord, seat: int) -> int:
    """Return the first seat left of `seat` that is not sitting out."""
    seat = left_of(seat)
    # At most one seat of each team sits out. Adding the boolean skips such a seat without a branch.
    for _ in range(TEAMS):
        seat = (seat + has(view.sitting_out, seat)) % SEATS
    return seat


# Legal actions


@inlined
def legal_actions(view: ViewRecord) -> int:
    """Return the set of legal actions. `view` must be that of the seat to act."""
    if view.phase == PLAY:
        in_led_suit = view.hand & CARDS_IN[view.trump, view.led_suit] if view.trick_size else 0
        return in_led_suit if in_led_suit else view.hand
    if view.phase == BID:
        return _legal_bids(view)
    if view.phase == DISCARD:
        return view.hand
    if view.phase == OVER:
        return 0
    # TAKE_OVER and DEFEND both ask whether to go alone in the trump suit.
    return bit(PASS) | bit(ALONE + view.trump)


@inlined
def _legal_bids(view: ViewRecord) -> int:
    """Only the upcard's suit can be called in round one, and only another suit in round two."""
    first_round = view.bid_round == 1
    upcard_suit = bit(printed_suit(view.upcard))
    suits = upcard_suit if first_round else ALL_SUITS ^ upcard_suit
    # Shifting a set of suits by ALONE or CALL gives the set of those actions.
    bids = suits << ALONE
    must_go_alone = (
        view.rules.canadian_loner and first_round and view.turn == partner_of(view.dealer)
    )
    if not must_go_alone:
        bids |= suits << CALL
    must_call = view.rules.stick_the_dealer and not first_round and view.turn == view.dealer
    if not must_call:
        bids |= bit(PASS)
    return bids


# Public state: what every player sees


@jitable
def open_bidding(view: ViewRecord, dealer: int, upcard: int) -> None:
    """Reset the public fields for a new hand. The rules and the score stay."""
    view.phase = BID
    view.bid_round = 1
    view.dealer = dealer
    view.turn = left_of(dealer)
    view.upcard = upcard
    view.upcard_fate = FACE_UP
    view.trump = NONE
    view.maker = NONE
    view.led_suit = NONE
    view.winning_card = NONE
    view.winning_seat = NONE
    view.sitting_out = 0
    view.played = 0
    view.trick_size = 0
    view.moves = 0
    for team in range(TEAMS):
        view.tricks_won[team] = 0
        view.points[team] = 0
    for seat in range(SEATS):
        view.ruled_out[seat] = 0


@inlined
def apply_public_action(view: ViewRecord, action: int) -> None:
    """Add an action by the seat to act to the history, and update the public fields."""
    view.move_seat[view.moves] = view.turn
    view.move_phase[view.moves] = view.phase
    view.move_trick[view.moves] = tricks_played(view)
    view.move_action[view.moves] = NONE if view.phase == DISCARD else action
    view.moves += 1
    if view.phase == PLAY:
        _play_card(view, action)
    else:
        _act_before_play(view, action)


@jitable
def _act_before_play(view: ViewRecord, action: int) -> None:
    """Apply an action in the phase BID, TAKE_OVER, DISCARD or DEFEND."""
    if action >= ALONE:
        view.sitting_out |= bit(partner_of(view.turn))
    if view.phase == BID and action == PASS:
        _pass_bid(view)
    elif view.phase == BID:
        view.trump = (action - CALL) % SUITS
        view.maker = view.turn
        can_be_taken_over = view.bid_round == 1 and action < ALONE and view.turn != view.dealer
        if can_be_taken_over and view.rules.dealer_may_take_over:
            view.phase = TAKE_OVER
            view.turn = view.dealer
        else:
            _offer_upcard(view)
    elif view.phase == TAKE_OVER:
        if action != PASS:
            view.maker = view.dealer
        _offer_upcard(view)
    elif view.phase == DISCARD:
        _offer_lone_defence(view)
    elif action == PASS and view.turn == left_of(view.maker):
        # The first defender declined to defend alone, so the second is asked.
        view.turn = partner_of(view.turn)
    else:
        _start_play(view)


@inlined
def _pass_bid(view: ViewRecord) -> None:
    """The dealer bids last, so the dealer's pass ends round one, or throws the hand in."""
    if view.turn == view.dealer and view.bid_round == 2:
        view.phase = OVER
    elif view.turn == view.dealer:
        view.bid_round = 2
        view.upcard_fate = TURNED_DOWN
    view.turn = left_of(view.turn)


@jitable
def _offer_upcard(view: ViewRecord) -> None:
    """After a call in round one, a dealer who is playing picks the upcard up and must discard."""
    if view.bid_round == 1:
        view.upcard_fate = LEFT_DEAD if has(view.sitting_out, view.dealer) else PICKED_UP
    if view.upcard_fate == PICKED_UP:
        view.phase = DISCARD
        view.turn = view.dealer
    else:
        _offer_lone_defence(view)


@jitable
def _offer_lone_defence(view: ViewRecord) -> None:
    """Ask the defenders whether to defend alone where the rules allow it, or else start play."""
    if view.rules.defend_alone and is_alone(view, view.maker):
        view.phase = DEFEND
        view.turn = left_of(view.maker)
    else:
        _start_play(view)


@jitable
def _start_play(view: ViewRecord) -> None:
    leads_after_maker = view.rules.lead_left_of_loner and is_alone(view, view.maker)
    leader = next_active(view, view.maker if leads_after_maker else view.dealer)
    view.phase = PLAY
    view.turn = leader


@inlined
def _play_card(view: ViewRecord, card: int) -> None:
    """Add `card` to the current trick. Award a full trick, and score the hand after the fifth."""
    # Branches that depend on the card are mispredicted often, so the updates below avoid them.
    seat = view.turn
    suit = SUIT_OF[view.trump, card]
    leads = view.trick_size == 0
    view.led_suit = suit if leads else view.led_suit

    # A seat that does not follow suit has no card of the led suit. If it does follow suit,
    # `shows_void` is zero and nothing is ruled out.
    shows_void = suit != view.led_suit
    view.ruled_out[seat] |= CARDS_IN[view.trump, view.led_suit] * shows_void

    # A trick's first card is always winning, so it does not matter that `winning_card` is then
    # NONE or left over from the last trick.
    wins = leads | has(BEATERS[view.trump, view.winning_card], card)
    view.winning_card = card if wins else view.winning_card
    view.winning_seat = seat if wins else view.winning_seat

    view.played |= bit(card)
    view.trick_size += 1
    view.turn = next_active(view, seat)
    if view.trick_size == SEATS - size(view.sitting_out):
        view.tricks_won[team_of(view.winning_seat)] += 1
        view.turn = view.winning_seat
        view.trick_size = 0
        if tricks_played(view) == TRICKS:
            score_hand(view)


@inlined
def tricks_played(view: ViewRecord) -> int:
    """Return the number of completed tricks."""
    return view.tricks_won[0] + view.tricks_won[1]  # type: ignore[no-any-return]


@jitable
def cards_held(view: ViewRecord, seat: int) -> int:
    """Return how many cards `seat` holds now. A dealer who is about to discard holds six."""
    held = HAND_SIZE + int(view.phase == DISCARD and seat == view.dealer)
    for move in range(view.moves):
        played_by_seat = view.move_phase[move] == PLAY and view.move_seat[move] == seat
        held -= int(played_by_seat)
    return held


# Scoring


@jitable
def makers_result(rules: RulesRecord, tricks: int, alone: bool, defended_alone: bool) -> int:
    """Return the makers' net points for taking `tricks` tricks, negative if they are euchred."""
    if tricks == TRICKS:
        return rules.lone_march_points if alone else MARCH_POINTS
    if tricks >= TRICKS_TO_MAKE:
        return MADE_POINTS
    return -LONE_EUCHRE_POINTS if defended_alone else -EUCHRE_POINTS


@jitable
def result_for_tricks(view: ViewRecord, tricks: int) -> int:
    """Return the makers' net points if they finish the current hand with `tricks` tricks."""
    # A defender can go alone only if the maker has, and then one seat of each team sits out.
    defended_alone = size(view.sitting_out) == TEAMS
    return makers_result(view.rules, tricks, is_alone(view, view.maker), defended_alone)


@inlined
def result_is_certain(view: ViewRecord) -> bool:
    """Return whether the remaining tricks can no longer change the points for this hand."""
    makers = team_of(view.maker)
    return tricks_decide_result(view.tricks_won[makers], view.tricks_won[1 - makers])


@inlined
def tricks_decide_result(made: int, lost: int) -> bool:
    """Return whether the points are fixed once the makers have won `made` tricks and lost `lost`.

    They are fixed in three cases: the makers have lost three tricks, they have won three and lost
    at least one, or they have won all five.
    """
    return lost >= TRICKS_TO_MAKE or (made >= TRICKS_TO_MAKE and lost > 0) or made == TRICKS


@jitable
def score_hand(view: ViewRecord) -> None:
    """End the hand, and add the points for the tricks taken to the score."""
    makers = team_of(view.maker)
    result = result_for_tricks(view, view.tricks_won[makers])
    # If the makers fail, the defenders gain the points, or under `makers_lose` the makers lose
    # them.
    team = makers if result > 0 or view.rules.makers_lose else 1 - makers
    view.points[team] = result if team == makers else -result
    view.score[team] += view.points[team]
    view.phase = OVER


@inlined
def net_points(view: ViewRecord, team: int) -> int:
    """Return `team`'s points for this hand minus the other team's."""
    return view.points[team] - view.points[1 - team]  # type: ignore[no-any-return]


@inlined
def points_needed(view: ViewRecord, team: int) -> int:
    """Return how many more points `team` needs to win the game."""
    return view.rules.target_score - view.score[team]  # type: ignore[no-any-return]


@jitable
def winner(view: ViewRecord) -> int:
    """Return the team that has won the game, or NONE."""
    for team in range(TEAMS):
        if points_needed(view, team) <= 0:
            return team
    return NONE


@jitable
def game_is_over(state: State) -> bool:
    """Return whether the game has been won, or truncated after `MAX_HANDS` hands."""
    view = state.current
    return view.phase == OVER and (winner(view) != NONE or state.hand_number + 1 >= MAX_HANDS)


# Full state: the hidden cards

_DRAWS_PER_HASH = 6  # With six random integers from one hash, the bias is below one in a billion.
_FRACTION_BITS = KEY_BITS - 5  # Five spare bits leave room to multiply by up to 24.


@jitable
def shuffle(state: State) -> None:
    """Fill `state.deck` with a permutation that depends only on `deal_key` and `hand_number`.

    This is the inside-out Fisher-Yates shuffle. One hash supplies several random integers. It is
    read as a fixed-point fraction in [0, 1) and multiplied by n. The integer part of the product
    is a random integer below n, and the fractional part is reused for the next one.
    """
    key = fold_in(state.deal_key, state.hand_number)
    for first_card in range(0, CARDS, _DRAWS_PER_HASH):
        scaled = fold_in(key, first_card)
        for card in range(first_card, first_card + _DRAWS_PER_HASH):
            fraction = scaled & (bit(_FRACTION_BITS) - 1)
            scaled = fraction * (card + 1)
            position = scaled >> _FRACTION_BITS
            state.deck[card] = state.deck[position]
            state.deck[position] = card


@jitable
def deal(state: State, dealer: int) -> None:
    """Deal `state.deck` in its current order, and open the bidding."""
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
    """Shuffle and deal the game's next hand, with the next seat clockwise as the dealer."""
    state.hand_number += 1
    shuffle(state)
    deal(state, left_of(state.current.dealer))


@inlined
def step(state: State, action: int) -> None:
    """Apply a legal action by the seat to act."""
    view = state.current
    if action < CARDS:
        state.hands[view.turn] &= ~bit(action)
    if view.phase == DISCARD:
        state.discard = action
    apply_public_action(view, action)
    if view.phase == DISCARD:  # This action began the phase, so the dealer picks the upcard up.
        state.hands[view.dealer] |= bit(view.upcard)
    update_current_view(state)


@jitable
def action_at(state: State, move: int) -> int:
    """Return the action at index `move` of this hand's history, revealing it if it is a discard."""
    action = state.current.move_action[move]
    return int(np.int64(state.discard if action == NONE else action))


@inlined
def update_current_view(state: State) -> None:
    """Make `state.current` the view of the seat to act."""
    fill_private_fields(state, state.current.turn, state.current)


@inlined
def fill_private_fields(state: State, seat: int, view: ViewRecord) -> None:
    """Turn `view`, whose public fields are already up to date, into the view of `seat`."""
    view.seat = seat
    view.hand = state.hands[seat]
    view.discard = state.discard if seat == view.dealer else NONE
    view.legal = legal_actions(view) if seat == view.turn else 0

    # The hand, the phase, the bidding round or trick, and the seat together identify a decision.
    # `decision_index` leaves out the history on purpose. Different ways of playing one deal then
    # get the same random bits (common random numbers), which reduces the variance of comparisons.
    round_or_trick = tricks_played(view) if view.phase == PLAY else view.bid_round
    phase_index = state.hand_number * (OVER + 1) + view.phase
    decision_index = (phase_index * TRICKS + round_or_trick) * SEATS + seat
    view.seed = random_bits(state.policy_key, decision_index)
