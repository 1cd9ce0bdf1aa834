"""How `heuristic` and `club` bid and discard.

A linear evaluation function gives a hand's strength with each suit as trump, and the bot calls when
that reaches a threshold. Going alone, without the partner, has its own weights and thresholds.
`club` also requires certain cards before it goes alone.

The right bower is the jack of trumps, and the left bower is the other jack of that colour. They are
the two highest trumps. A call in round one is an "order", and the dealer then picks up the upcard.
"""

from euchre_agents.bots.card_sets import ACES, JACKS
from euchre_agents.bots.parameters import HandWeights, ParametersRecord, PositionThresholds
from euchre_agents.bots.side_cards import least_useful
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import inlined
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

# Positions in the order of bidding, which starts at the dealer's left.
FIRST, SECOND, THIRD, DEALER = range(SEATS)


@inlined
def bid(view: ViewRecord, parameters: ParametersRecord, is_club: bool) -> int:
    """Call the suit that clears its threshold by the most, alone if strong enough, or pass."""
    best_suit = NONE
    best_margin = 0
    suits = view.legal >> ALONE  # Every suit that may be called may also be called alone.
    while suits:
        suit = lowest(suits)
        hand = _hand_after_discard(view, suit, parameters)
        strength = _strength(view, hand, suit, parameters.with_partner)
        margin = strength - _call_threshold(view, suit, parameters)
        if best_suit == NONE or margin > best_margin:
            best_suit = suit
            best_margin = margin
        suits = without_lowest(suits)
    if best_margin < 0 and has(view.legal, PASS):
        return PASS

    # Under the rule `canadian_loner`, the dealer's partner may order only by going alone.
    may_keep_partner = has(view.legal, CALL + best_suit)
    thresholds = parameters.order_alone if view.bid_round == 1 else parameters.call_alone
    threshold = _threshold_for_position(view, thresholds)
    strong_enough = _is_strong_enough_alone(view, best_suit, parameters, threshold, is_club)
    if strong_enough and (_going_alone_can_gain(view) or not may_keep_partner):
        return ALONE + best_suit
    return CALL + best_suit if may_keep_partner else PASS


@inlined
def answer_offer_to_go_alone(view: ViewRecord, parameters: ParametersRecord, is_club: bool) -> int:
    """Go alone or pass, under the rules `dealer_may_take_over` and `defend_alone`."""
    if view.maker == partner_of(view.seat):
        threshold = parameters.order_alone.dealer
    elif view.phase == DEFEND:
        threshold = parameters.defend_alone
    else:
        threshold = parameters.take_over
    strong_enough = _is_strong_enough_alone(view, view.trump, parameters, threshold, is_club)
    if strong_enough and _going_alone_can_gain(view):
        return ALONE + view.trump
    return PASS


@inlined
def discard(view: ViewRecord, hand: int, trump: int, parameters: ParametersRecord) -> int:
    """The card that the dealer discards from a `hand` of six."""
    return least_useful(view, hand, hand, trump, parameters.discard)


@inlined
def _going_alone_can_gain(view: ViewRecord) -> bool:
    """Whether all five tricks (a march) are worth more alone, counting only points still needed."""
    useful_points = min(points_needed(view, team_of(view.seat)), view.rules.lone_march_points)
    return useful_points > MARCH_POINTS


@inlined
def _hand_after_discard(view: ViewRecord, trump: int, parameters: ParametersRecord) -> int:
    """The five cards that the seat would play with, allowing for the dealer's pick-up."""
    if view.seat != view.dealer or view.bid_round == 2 or view.phase == DEFEND:
        return view.hand
    six_cards = view.hand | bit(view.upcard)
    return six_cards & ~bit(discard(view, six_cards, trump, parameters))


@inlined
def _is_strong_enough_alone(
    view: ViewRecord, trump: int, parameters: ParametersRecord, threshold: int, is_club: bool
) -> bool:
    hand = _hand_after_discard(view, trump, parameters)
    if is_club and not _has_club_loner(hand, trump):
        return False
    return _strength(view, hand, trump, parameters.alone) >= threshold


@inlined
def _has_club_loner(hand: int, trump: int) -> bool:
    """Whether a hand has the right bower, two more trumps, and an ace or a fourth trump."""
    has_right_bower = has(hand, card_of(trump, JACK))
    trump_count = size(hand & trumps_of(trump))
    trump_or_ace_count = size(hand & (trumps_of(trump) | ACES))
    return has_right_bower and trump_count >= 3 and trump_or_ace_count >= 4


@inlined
def _strength(view: ViewRecord, hand: int, trump: int, weights: HandWeights) -> int:
    """The weighted sum of a hand's features. A sure trick is worth about 100."""
    right_bower = has(hand, card_of(trump, JACK))
    left_bower = has(hand, card_of(same_colour_suit(trump), JACK))
    ace = has(hand, card_of(trump, ACE))
    king = has(hand, card_of(trump, KING))
    trump_count = size(hand & trumps_of(trump))
    high_trump_count = int(ace) + int(king)
    low_trump_count = trump_count - high_trump_count - right_bower - left_bower

    total = weights.right_bower * right_bower
    total += weights.left_bower * left_bower
    total += weights.high_trump * high_trump_count
    total += weights.low_trump * low_trump_count
    total += weights.ace_of_trumps * ace
    total += weights.third_trump * max(trump_count - 2, 0)
    has_two_trumps = trump_count >= 2
    for offset in range(1, SUITS):
        side_suit = trump ^ offset  # XOR with 1, 2 and 3 gives the other three suits.
        total += _side_suit_strength(view, hand, trump, side_suit, has_two_trumps, weights)
    return total + _upcard_strength(view, weights)


@inlined
def _side_suit_strength(
    view: ViewRecord, hand: int, trump: int, suit: int, has_two_trumps: bool, weights: HandWeights
) -> int:
    """What a suit other than trump adds to `_strength`."""
    ace = has(hand, card_of(suit, ACE))
    king = has(hand, card_of(suit, KING))
    if view.upcard_fate == TURNED_DOWN and view.upcard == card_of(suit, ACE):
        # The ace is out of play, so the king is as good as an ace.
        ace = king
        king = False
    is_void = hand & CARDS_IN[trump, suit] == 0

    ace_weight = weights.ace_of_next if suit == same_colour_suit(trump) else weights.ace
    total = ace * (ace_weight + weights.backed_ace * has_two_trumps)
    total += king * (weights.king + weights.king_with_ace * ace)
    total += weights.void * (has_two_trumps & is_void)
    return total  # type: ignore[no-any-return]


@inlined
def _upcard_strength(view: ViewRecord, weights: HandWeights) -> int:
    """What it adds to `_strength` that another seat would pick up the upcard."""
    if view.bid_round == 2 or view.seat == view.dealer:
        return 0
    is_bower = rank_of(view.upcard) == JACK
    if view.dealer == partner_of(view.seat):
        return weights.partner_takes_upcard + weights.partner_takes_bower * is_bower
    return weights.opponent_takes_upcard + weights.opponent_takes_bower * is_bower


@inlined
def _call_threshold(view: ViewRecord, suit: int, parameters: ParametersRecord) -> int:
    """The strength that the seat needs to call `suit` with its partner."""
    if view.bid_round == 1:
        threshold = _threshold_for_position(view, parameters.order)
        if _position(view) == FIRST and _has_good_call_in_round_two(view, suit, parameters):
            threshold += parameters.wait_for_round_two
    else:
        is_next = suit == same_colour_suit(printed_suit(view.upcard))
        thresholds = parameters.call_next if is_next else parameters.call_reverse
        threshold = _threshold_for_position(view, thresholds)
        if view.rules.stick_the_dealer and team_of(view.seat) != team_of(view.dealer):
            threshold += parameters.dealer_will_be_stuck
    # These jacks would be bowers if the opponents called the other colour.
    side_jack_count = size(view.hand & JACKS & ~trumps_of(suit))
    threshold += parameters.jack_to_defend_with * side_jack_count
    return threshold + _score_adjustment(view, parameters)


@inlined
def _has_good_call_in_round_two(
    view: ViewRecord, upcard_suit: int, parameters: ParametersRecord
) -> bool:
    """Whether another suit is as strong as the upcard's, or strong enough to call in round two.

    The first position also bids first in round two, so with such a suit it can afford to wait.
    """
    weights = parameters.with_partner
    upcard_strength = _upcard_strength(view, weights)
    order_strength = _strength(view, view.hand, upcard_suit, weights) - upcard_strength
    good_enough = min(order_strength, parameters.call_reverse.first)
    for offset in range(1, SUITS):
        other_suit = upcard_suit ^ offset
        if _strength(view, view.hand, other_suit, weights) - upcard_strength >= good_enough:
            return True
    return False


@inlined
def _score_adjustment(view: ViewRecord, parameters: ParametersRecord) -> int:
    """What is added to a threshold when a failed call (a euchre) would lose the game."""
    if view.rules.makers_lose:
        return 0
    opponents_need = points_needed(view, 1 - team_of(view.seat))
    if opponents_need < EUCHRE_POINTS:
        return parameters.any_point_loses_game
    if opponents_need == EUCHRE_POINTS:
        return parameters.euchre_loses_game
    return 0


@inlined
def _position(view: ViewRecord) -> int:
    return (view.seat - view.dealer - 1) % SEATS


@inlined
def _threshold_for_position(view: ViewRecord, thresholds: PositionThresholds) -> int:
    position = _position(view)
    if position == FIRST:
        return thresholds.first
    if position == SECOND:
        return thresholds.second
    if position == THIRD:
        return thresholds.third
    return thresholds.dealer
