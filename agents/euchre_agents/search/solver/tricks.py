"""Double-dummy search of the card play: can a team take at least so many tricks?

Double dummy means that every player sees every card. The question has a yes-or-no answer, so this
is a null-window alpha-beta search: a seat stops at its first move that gets the answer its team
wants. It has the usual refinements of bridge solvers:

- Two cards of a suit in one hand are equivalent if no card in play ranks between them. Only one of
  them is tried.
- Move ordering puts the cards that win the trick first.
- A branch is cut off if the tricks that either team's trumps are sure to win ("quick tricks")
  settle the question.

The search is depth first, on an explicit stack. Cards are in the encoding of `suit_bytes`: a card
is one bit, and among the trumps and the suit led, the larger number wins the trick.
"""

import numpy as np

from euchre_agents.rollout.sure_tricks import sure_trump_tricks
from euchre_agents.search.solver.suit_bytes import (
    CARD_BITS,
    SUIT_BITS,
    TRUMPS,
    above,
    encode,
    highest_card,
    lowest_card,
    suit_in_byte,
    suit_of,
    without_equivalents,
)
from euchre_env._support.bits import has, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.cards import SUITS
from euchre_env.core.engine import left_of, next_active, partner_of, team_of, tricks_played
from euchre_env.core.state import SEATS, TRICKS, Array, BySeat, State, record_dtype

# Whether the team reaches its target. The first two compare equal to False and True.
_NO, _YES, _UNDECIDED = range(3)


class Node:
    """A position on the search's stack."""

    hands: BySeat  # filled in only at the root; mask them with `unplayed` for any other node
    unplayed: int  # the cards still in the hands
    seat: int  # the seat to act
    seats_to_play: int  # how many have yet to play to this trick, including `seat`
    led_suit: int  # all the cards of the suit led, or 0 before the lead
    winning_card: int  # the card that is winning the trick, or 0 before the lead
    winning_seat: int
    tricks_needed: int  # how many more the team has to take
    tricks_left: int  # including the trick in progress
    untried: int  # the moves that have not been searched yet
    preferred: int  # a mask of the moves to search first


NODE = record_dtype(Node)


@jitable
def new_stack() -> Array:
    """Room for one search at a time: the root, and a node for each card played."""
    return np.empty(SEATS * TRICKS + 1, NODE)


@jitable
def can_take(state: State, team: int, tricks: int, stack: Array) -> bool:
    """Whether `team` ends the hand with at least `tricks` tricks, if both teams play perfectly."""
    view = state.current
    active_seats = SEATS - size(view.sitting_out)
    root = stack[0]
    _fill_root(state, team, tricks, root)
    if not 0 < root.tricks_needed <= root.tricks_left:
        return bool(root.tricks_needed <= 0)

    hands = root.hands
    depth = 0
    _generate_moves(root, hands)
    while True:
        node = stack[depth]
        child = stack[depth + 1]
        _play(node, _pop_move(node), child)
        child.seat = next_active(view, node.seat)
        answer = _UNDECIDED
        if not child.seats_to_play:
            _finish_trick(child, team, active_seats)
            answer = _answer_without_search(child, hands, team)
        if answer == _UNDECIDED:
            _generate_moves(child, hands)
            depth += 1
            continue
        while _is_final(stack[depth], team, answer):
            if depth == 0:
                return answer == _YES
            depth -= 1


@jitable
def most_tricks(state: State, team: int, stack: Array) -> int:
    """The tricks that `team` ends the hand with, if both teams play perfectly.

    As in MTD(f), it repeats the null-window search, stepping up or down from a first guess.
    """
    tricks = TRICKS // 2 + 1
    if can_take(state, team, tricks, stack):
        while can_take(state, team, tricks + 1, stack):
            tricks += 1
        return tricks
    while not can_take(state, team, tricks - 1, stack):
        tricks -= 1
    return tricks - 1


@inlined
def _fill_root(state: State, team: int, tricks: int, root: Node) -> None:
    view = state.current
    root.unplayed = 0
    for seat in range(SEATS):
        cards = 0 if has(view.sitting_out, seat) else state.hands[seat]
        root.hands[seat] = encode(view.trump, cards)
        root.unplayed |= root.hands[seat]
    root.seat = view.turn
    root.seats_to_play = SEATS - size(view.sitting_out) - view.trick_size
    root.led_suit = SUIT_BITS[view.trump, view.led_suit] if view.trick_size else 0
    root.winning_card = CARD_BITS[view.trump, view.winning_card] if view.trick_size else 0
    root.winning_seat = view.winning_seat
    root.tricks_needed = tricks - view.tricks_won[team]
    root.tricks_left = TRICKS - tricks_played(view)


@inlined
def _is_final(node: Node, team: int, answer: int) -> bool:
    """Whether a child's answer settles `node`: the seat to act wants it, or has no move left."""
    wanted = team_of(node.seat) == team
    return answer == wanted or not node.untried


# Move generation and ordering


@inlined
def _generate_moves(node: Node, hands: Array) -> None:
    """Fill in the node's `untried` and `preferred` moves."""
    hand = hands[node.seat] & node.unplayed
    following = hand & node.led_suit
    legal = following if following else hand
    node.untried = without_equivalents(legal, node.unplayed | node.winning_card)
    node.preferred = 0
    if not without_lowest(node.untried):
        return  # A single move needs no ordering.
    if not node.led_suit:
        node.preferred = _winning_leads(node, hands)
        return
    # Prefer a card that the next opponent cannot beat, unless the partner is winning with one.
    next_hand = hands[left_of(node.seat)] & node.unplayed
    threats = _contenders(next_hand, node.led_suit) if node.seats_to_play > 1 else 0
    if node.winning_seat != partner_of(node.seat) or threats > node.winning_card:
        node.preferred = (node.led_suit | TRUMPS) & above(node.winning_card | threats)


@inlined
def _contenders(hand: int, led_suit: int) -> int:
    """The cards with which a hand could win the trick: those of the suit led, or else trumps."""
    following = hand & led_suit
    return following if following else hand & TRUMPS


@inlined
def _winning_leads(node: Node, hands: Array) -> int:
    """A mask of the leads with which the leader's team can win this trick."""
    left_seat = left_of(node.seat)
    left_hand = hands[left_seat] & node.unplayed
    right_hand = hands[partner_of(left_seat)] & node.unplayed
    partners_hand = hands[partner_of(node.seat)] & node.unplayed
    leads = 0
    for byte in range(SUITS):
        suit = suit_in_byte(byte)
        unbeatable = above(_contenders(left_hand, suit) | _contenders(right_hand, suit))
        partner_can_win = _contenders(partners_hand, suit) & unbeatable
        leads |= suit if partner_can_win else suit & unbeatable
    return leads


@inlined
def _pop_move(node: Node) -> int:
    """Take the next move out of `untried`.

    Preferred moves come first. Winning leads go from the highest down, and other moves from the
    lowest up.
    """
    preferred = node.untried & node.preferred
    cards = preferred if preferred else node.untried
    is_winning_lead = not node.led_suit and preferred != 0
    card = highest_card(cards) if is_winning_lead else lowest_card(cards)
    node.untried ^= card
    return card


# Making moves


@inlined
def _play(node: Node, card: int, child: Node) -> None:
    """Make `child` the position after `card`, except for its seat and its moves."""
    child.unplayed = node.unplayed ^ card
    child.seats_to_play = node.seats_to_play - 1
    child.led_suit = node.led_suit if node.led_suit else suit_of(card)
    # A card that neither follows suit nor is a trump is masked to 0, and cannot win.
    wins = (card & (child.led_suit | TRUMPS)) > node.winning_card
    child.winning_card = card if wins else node.winning_card
    child.winning_seat = node.seat if wins else node.winning_seat
    child.tricks_needed = node.tricks_needed
    child.tricks_left = node.tricks_left


@inlined
def _finish_trick(node: Node, team: int, active_seats: int) -> None:
    """Award a complete trick, and give its winner the next lead."""
    team_won = team_of(node.winning_seat) == team
    node.tricks_needed -= team_won  # Subtracting the flag avoids an unpredictable branch.
    node.tricks_left -= 1
    node.seat = node.winning_seat
    node.seats_to_play = active_seats
    node.led_suit = 0
    node.winning_card = 0


@inlined
def _answer_without_search(node: Node, hands: Array, team: int) -> int:
    """At the start of a trick, _YES or _NO if counting settles the question, or else _UNDECIDED."""
    if not 0 < node.tricks_needed <= node.tricks_left:
        return _YES if node.tricks_needed <= 0 else _NO

    # Team 0 has seats 0 and 2, and team 1 has seats 1 and 3.
    our_first = hands[team] & node.unplayed
    our_second = hands[partner_of(team)] & node.unplayed
    their_first = hands[1 - team] & node.unplayed
    their_second = hands[partner_of(1 - team)] & node.unplayed
    ours = our_first | our_second
    theirs = their_first | their_second
    if node.tricks_left == 1:
        # Every card is forced, and the highest trump or card of the suit led wins.
        can_win = suit_of(hands[node.seat] & node.unplayed) | TRUMPS
        return _YES if (ours & can_win) > (theirs & can_win) else _NO

    our_sure = sure_trump_tricks(our_first & TRUMPS, our_second & TRUMPS, theirs & TRUMPS)
    if our_sure >= node.tricks_needed:
        return _YES
    their_sure = sure_trump_tricks(their_first & TRUMPS, their_second & TRUMPS, ours & TRUMPS)
    if node.tricks_left - their_sure < node.tricks_needed:
        return _NO
    return _UNDECIDED
