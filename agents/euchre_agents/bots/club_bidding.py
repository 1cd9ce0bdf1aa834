"""How the heuristic bids and discards."""

from euchre_agents.bots.side_cards import most_spare
from euchre_agents.bots.style import BySeatThreshold, HandWeights, Style
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import trumps_of
from euchre_env.core.cards import (
    ACE,
    CARDS_IN,
    JACK,
    KING,
    SUITS,
    card_of,
    printed_suit,
    rank_of,
    same_colour_suit,
)
from euchre_env.core.engine import EUCHRE_POINTS, MARCH_POINTS, partner_of, points_needed, team_of
from euchre_env.core.state import DEFEND, NONE, SEATS, TURNED_DOWN, ViewRecord

FIRST, SECOND, THIRD, DEALER = range(SEATS)
JACKS, ACES = (sum(1 << card_of(suit, rank) for suit in range(SUITS)) for rank in (JACK, ACE))


@jitable
def bid(view: ViewRecord, style: Style, by_the_book: bool) -> int:
    """Call the suit that clears its threshold by the most, alone if strong enough, or pass."""
    best, best_margin = NONE, 0
    suits = view.legal >> ALONE
    while suits:
        suit = lowest(suits)
        margin = _strength(view, _playing_hand(view, suit, style), suit, style.with_partner)
        margin -= _threshold(view, suit, style)
        if best == NONE or margin > best_margin:
            best, best_margin = suit, margin
        suits = without_lowest(suits)
    if best_margin < 0 and has(view.legal, PASS):
        return PASS
    may_call = has(view.legal, CALL + best)  # not so under the Canadian loner
    needed = _by_place(view, style.order_alone if view.bid_round == 1 else style.call_alone)
    strong = _can_go_alone(view, best, style, needed, by_the_book)
    if strong and (_loner_can_help(view) or not may_call):
        return ALONE + best
    return CALL + best if may_call else PASS


@jitable
def answer_offer_to_go_alone(view: ViewRecord, style: Style, by_the_book: bool) -> int:
    """Take over the order as dealer, or defend alone."""
    needed = style.defend_alone if view.phase == DEFEND else style.take_over
    if view.maker == partner_of(view.seat):
        needed = style.order_alone.dealer
    if _can_go_alone(view, view.trump, style, needed, by_the_book) and _loner_can_help(view):
        return ALONE + view.trump
    return PASS


@jitable
def discard(view: ViewRecord, hand: int, trump: int, style: Style) -> int:
    return most_spare(view, hand, hand, trump, style.discard)


@jitable
def _loner_can_help(view: ViewRecord) -> bool:
    """No loner when an ordinary march wins the game, or pays as much."""
    most = min(points_needed(view, team_of(view.seat)), view.rules.lone_march_points)
    return most > MARCH_POINTS


@jitable
def _playing_hand(view: ViewRecord, trump: int, style: Style) -> int:
    """The five cards that the seat would play: for the dealer, after picking up."""
    if view.seat != view.dealer or view.bid_round == 2 or view.phase == DEFEND:
        return view.hand
    six = view.hand | bit(view.upcard)
    return six & ~bit(discard(view, six, trump, style))


@jitable
def _can_go_alone(
    view: ViewRecord, trump: int, style: Style, needed: int, by_the_book: bool
) -> bool:
    """The book wants the right bower, two more trumps, and an ace or a trump beside them."""
    hand = _playing_hand(view, trump, style)
    trumps, winners = size(hand & trumps_of(trump)), size(hand & (trumps_of(trump) | ACES))
    if by_the_book and not (has(hand, card_of(trump, JACK)) and trumps >= 3 and winners >= 4):
        return False
    return _strength(view, hand, trump, style.alone) >= needed


@jitable
def _strength(view: ViewRecord, hand: int, trump: int, weights: HandWeights) -> int:
    trumps = size(hand & trumps_of(trump))
    right, left = has(hand, card_of(trump, JACK)), has(hand, card_of(same_colour_suit(trump), JACK))
    ace, king = has(hand, card_of(trump, ACE)), has(hand, card_of(trump, KING))
    high = int(ace) + int(king)
    total = weights.right_bower * right + weights.left_bower * left + weights.high_trump * high
    total += weights.low_trump * (trumps - high - right - left) + weights.ace_of_trumps * ace
    total += weights.third_trump * max(trumps - 2, 0)
    for distance in range(1, SUITS):
        total += _side_suit_strength(view, hand, trump, trump ^ distance, trumps >= 2, weights)
    return total + _upcard_strength(view, weights)


@jitable
def _side_suit_strength(
    view: ViewRecord, hand: int, trump: int, suit: int, backed: bool, weights: HandWeights
) -> int:
    ace, king = has(hand, card_of(suit, ACE)), has(hand, card_of(suit, KING))
    if view.upcard_fate == TURNED_DOWN and view.upcard == card_of(suit, ACE):
        ace, king = king, False
    ace_weight = weights.ace_of_next if suit == same_colour_suit(trump) else weights.ace
    total = ace * (ace_weight + weights.backed_ace * backed)
    total += king * (weights.king + weights.king_with_ace * ace)
    return total + weights.void * (backed & (hand & CARDS_IN[trump, suit] == 0))  # type: ignore[no-any-return]


@jitable
def _upcard_strength(view: ViewRecord, weights: HandWeights) -> int:
    """The turned card counts for the side that will get it."""
    if view.bid_round == 2 or view.seat == view.dealer:
        return 0
    bower = rank_of(view.upcard) == JACK
    if view.dealer == partner_of(view.seat):
        return weights.partner_takes_upcard + weights.partner_takes_bower * bower
    return weights.opponent_takes_upcard + weights.opponent_takes_bower * bower


@jitable
def _threshold(view: ViewRecord, suit: int, style: Style) -> int:
    if view.bid_round == 1:
        needed = _by_place(view, style.order)
        if _place(view) == FIRST and _better_in_round_two(view, suit, style):
            needed += style.wait_for_round_two
    else:
        is_next = suit == same_colour_suit(printed_suit(view.upcard))
        needed = _by_place(view, style.call_next if is_next else style.call_reverse)
        if view.rules.stick_the_dealer and team_of(view.seat) != team_of(view.dealer):
            needed += style.dealer_will_be_stuck
    needed += style.jack_to_defend_with * size(view.hand & JACKS & ~trumps_of(suit))
    return needed + _score_adjustment(view, style)


@jitable
def _better_in_round_two(view: ViewRecord, turned: int, style: Style) -> bool:
    """First seat speaks first in round two, so it can afford to wait with a good second suit."""
    weights = style.with_partner
    ordering = _strength(view, view.hand, turned, weights) - _upcard_strength(view, weights)
    for distance in range(1, SUITS):
        calling = _strength(view, view.hand, turned ^ distance, weights)
        if calling - _upcard_strength(view, weights) >= min(ordering, style.call_reverse.first):
            return True
    return False


@jitable
def _score_adjustment(view: ViewRecord, style: Style) -> int:
    if view.rules.makers_lose:
        return 0
    opponents_need = points_needed(view, 1 - team_of(view.seat))
    if opponents_need < EUCHRE_POINTS:
        return style.any_point_loses_game
    return style.euchre_loses_game if opponents_need == EUCHRE_POINTS else 0


@jitable
def _place(view: ViewRecord) -> int:
    return (view.seat - view.dealer - 1) % SEATS


@jitable
def _by_place(view: ViewRecord, thresholds: BySeatThreshold) -> int:
    place = _place(view)
    if place <= SECOND:
        return thresholds.first if place == FIRST else thresholds.second
    return thresholds.third if place == THIRD else thresholds.dealer
