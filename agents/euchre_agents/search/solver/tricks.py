"""Exact card play with open hands: can a team take so many of the tricks that remain?

Cards here are single bits, a byte to each suit with the trumps on top, in order of power. So a
card beats another of its suit, and a trump any other card, exactly when it is the larger number.
"""

import numpy as np

from euchre_agents.rollout.sure_tricks import sure_trump_tricks
from euchre_env._support.bits import bit, has, highest, lowest, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.cards import CARDS, LOWEST_TRUMP, POWER, SUIT_OF, SUITS
from euchre_env.core.engine import left_of, next_active, partner_of, team_of, tricks_played
from euchre_env.core.state import SEATS, TRICKS, Array, BySeat, State, record_dtype

_LANE = 8
_SUIT = 0x7F  # the top bit of each byte stays clear, to stop carries
_ALL_CARDS = sum(_SUIT << _LANE * lane for lane in range(SUITS))
_TRUMPS = _SUIT << _LANE * (SUITS - 1)
_NO, _YES, _OPEN = range(3)


def _lane(trump: int, suit: int) -> int:
    return SUITS - 1 - (suit ^ trump)


def _card_bit(trump: int, card: int) -> int:
    power = POWER[trump, card]
    return bit(
        _LANE * _lane(trump, SUIT_OF[trump, card]) + power - LOWEST_TRUMP * (power >= LOWEST_TRUMP)
    )


_CARD_BITS = np.fromfunction(np.vectorize(_card_bit), (SUITS, CARDS), dtype=np.int64)
_SUIT_BITS = np.array([[_SUIT << _LANE * _lane(t, s) for s in range(SUITS)] for t in range(SUITS)])


class Node:
    """A position on the path being searched."""

    hands: BySeat  # as at the root; only the root's is filled in
    held: int  # the cards not yet played
    seat: int
    to_play: int  # seats yet to play to this trick, this one included
    led: int  # all cards of the suit led, or 0 before the lead
    best: int  # the card that is winning the trick
    best_seat: int
    needed: int  # tricks that the team still has to take
    tricks_left: int
    untried: int
    promising: int  # the cards to try first


NODE = record_dtype(Node)


@jitable
def new_path() -> Array:
    """Room for one search at a time."""
    return np.empty(SEATS * TRICKS + 1, NODE)


@jitable
def can_take(state: State, team: int, tricks: int, path: Array) -> bool:
    """Whether `team` ends the hand with `tricks` tricks or more, if all play their best."""
    view, root = state.current, path[0]
    root.held = 0
    for seat in range(SEATS):
        cards = 0 if has(view.sitting_out, seat) else state.hands[seat]
        root.hands[seat] = _translated(view.trump, cards)
        root.held |= root.hands[seat]
    players = SEATS - size(view.sitting_out)
    root.seat, root.to_play = view.turn, players - view.trick_size
    root.led = _SUIT_BITS[view.trump, view.led_suit] if view.trick_size else 0
    root.best = _CARD_BITS[view.trump, view.winning_card] if view.trick_size else 0
    root.best_seat = view.winning_seat
    root.needed, root.tricks_left = tricks - view.tricks_won[team], TRICKS - tricks_played(view)
    if not 0 < root.needed <= root.tricks_left:
        return bool(root.needed <= 0)

    depth = 0
    _list_moves(root, root.hands)
    while True:
        node, child = path[depth], path[depth + 1]
        _play(node, _next_move(node), child)
        child.seat = next_active(view, node.seat)
        verdict = _close_trick(child, root.hands, team, players) if not child.to_play else _OPEN
        if verdict == _OPEN:
            _list_moves(child, root.hands)
            depth += 1
            continue
        # Back up through every seat that has what it wants, or has nothing else to try.
        while verdict == (team_of(path[depth].seat) == team) or not path[depth].untried:
            if depth == 0:
                return verdict == _YES
            depth -= 1


@jitable
def most_tricks(state: State, team: int, path: Array) -> int:
    """The tricks that `team` ends the hand with, if all play their best."""
    tricks = TRICKS // 2 + 1
    if can_take(state, team, tricks, path):
        while can_take(state, team, tricks + 1, path):
            tricks += 1
        return tricks
    while not can_take(state, team, tricks - 1, path):
        tricks -= 1
    return tricks - 1


@inlined
def _translated(trump: int, cards: int) -> int:
    bits = 0
    while cards:
        bits |= _CARD_BITS[trump, lowest(cards)]
        cards = without_lowest(cards)
    return bits


@inlined
def _suit_of(card: int) -> int:
    return _SUIT << (lowest(card) & -_LANE)


@inlined
def _following(hand: int, led: int) -> int:
    return hand & led if hand & led else hand


@inlined
def _best_reply(hand: int, led: int) -> int:
    """The cards with which a hand can contest the trick; compare the result as a number."""
    return hand & led if hand & led else hand & _TRUMPS


@inlined
def _above(cards: int) -> int:
    """Every bit higher than all of `cards`."""
    return -bit(highest(cards) + 1)


@inlined
def _list_moves(node: Node, hands: Array) -> None:
    moves = _following(hands[node.seat] & node.held, node.led)
    # Of two cards with no live card between them only the lower need be tried. Adding makes each
    # card's bit carry up through the dead cards onto the next live one.
    dead = _ALL_CARDS & ~(node.held | node.best)
    node.untried = moves & ~((moves << 1) + dead)
    node.promising = 0
    if not without_lowest(node.untried):
        return
    next_hand = hands[left_of(node.seat)] & node.held
    if not node.led:
        node.promising = _winning_leads(node, hands)
        return
    threat = _best_reply(next_hand, node.led) if node.to_play > 1 else 0
    if node.best_seat != partner_of(node.seat) or threat > node.best:
        node.promising = (node.led | _TRUMPS) & _above(node.best | threat)


@inlined
def _winning_leads(node: Node, hands: Array) -> int:
    """The leads with which the leader's team can win this trick."""
    left, partner = left_of(node.seat), partner_of(node.seat)
    winning = 0
    for lane in range(SUITS):
        suit = _SUIT << _LANE * lane
        threat = _best_reply(hands[left] & node.held, suit)
        threat |= _best_reply(hands[partner_of(left)] & node.held, suit)
        safe = _above(threat)
        winning |= suit if _best_reply(hands[partner] & node.held, suit) & safe else suit & safe
    return winning


@inlined
def _next_move(node: Node) -> int:
    cards = node.untried & node.promising if node.untried & node.promising else node.untried
    card = cards & -cards if node.led or not cards & node.promising else bit(highest(cards))
    node.untried ^= card
    return card


@inlined
def _play(node: Node, card: int, child: Node) -> None:
    child.held, child.to_play = node.held ^ card, node.to_play - 1
    child.led = node.led if node.led else _suit_of(card)
    wins = card & (child.led | _TRUMPS) > node.best
    child.best = card if wins else node.best
    child.best_seat = node.seat if wins else node.best_seat
    child.needed, child.tricks_left = node.needed, node.tricks_left


@inlined
def _close_trick(node: Node, hands: Array, team: int, players: int) -> int:
    """Turn a full trick into the start of the next, and give the verdict if it is plain."""
    node.needed -= team_of(node.best_seat) == team
    node.tricks_left -= 1
    node.seat, node.to_play, node.led, node.best = node.best_seat, players, 0, 0
    if not 0 < node.needed <= node.tricks_left:
        return _YES if node.needed <= 0 else _NO
    us = hands[team] & node.held, hands[partner_of(team)] & node.held
    them = hands[1 - team] & node.held, hands[partner_of(1 - team)] & node.held
    if node.tricks_left == 1:
        contest = _suit_of(hands[node.seat] & node.held) | _TRUMPS
        return _YES if (us[0] | us[1]) & contest > (them[0] | them[1]) & contest else _NO
    if _sure_trump_tricks(us, them) >= node.needed:
        return _YES
    return _NO if _sure_trump_tricks(them, us) > node.tricks_left - node.needed else _OPEN


@inlined
def _sure_trump_tricks(team: tuple[int, int], others: tuple[int, int]) -> int:
    opponents = others[0] | others[1]
    return sure_trump_tricks(team[0] & _TRUMPS, team[1] & _TRUMPS, opponents & _TRUMPS)
