"""How `heuristic` and `club` play their cards: rules of thumb, tried in order.

`club` uses only the rules that docs/methods/bots.md lists for it.

The makers are the team that called trump. A side card is one that is not a trump. A boss card is
the highest of its suit that is still in play. To ruff is to play a trump on a lead of another suit.
"""

from euchre_agents.bots.parameters import ParametersRecord
from euchre_agents.bots.side_cards import best_lead, least_useful
from euchre_env._support.bits import bit, has, size
from euchre_env._support.jit import inlined
from euchre_env.core.card_queries import (
    bosses,
    cards_of_same_suit,
    higher_in_suit,
    may_hold,
    plays_last,
    strongest,
    trumps_of,
    unseen_cards,
    weakest,
)
from euchre_env.core.cards import BEATERS
from euchre_env.core.engine import TRICKS_TO_MAKE, is_alone, left_of, partner_of, team_of
from euchre_env.core.state import ViewRecord

MANY_UNSEEN_TRUMPS = 4


@inlined
def play(view: ViewRecord, parameters: ParametersRecord, is_club: bool) -> int:
    """The card to lead, or to play to the open trick."""
    if not view.trick_size:
        return _lead(view, parameters, is_club)
    if is_club:
        return _follow_as_club(view, parameters)
    return _follow(view, parameters)


# Leading


@inlined
def _lead(view: ViewRecord, parameters: ParametersRecord, is_club: bool) -> int:
    """Lead the top trump if there is a reason to, else a boss side card, else any side card."""
    trump = view.trump
    trumps = view.hand & trumps_of(trump)
    side_cards = view.hand & ~trumps_of(trump)
    side_bosses = bosses(trump, side_cards, unseen_cards(view))
    side_losers = side_cards & ~side_bosses
    on_makers_team = team_of(view.maker) == team_of(view.seat)

    if trumps:
        if not side_cards:
            return strongest(trump, trumps)
        if not is_club and _should_run_trumps(view, trumps):
            return strongest(trump, trumps)
        if on_makers_team and _should_draw_trumps(view, trumps, side_bosses, side_losers):
            return strongest(trump, trumps)
    weights = parameters.makers_lead if on_makers_team else parameters.defenders_lead
    leads = side_bosses if side_bosses else side_cards
    return best_lead(view, leads, weights)


@inlined
def _should_run_trumps(view: ViewRecord, trumps: int) -> bool:
    """Whether every trick is needed, or a winning trump can be led at no cost to the partner."""
    playing_for_march = view.tricks_won[team_of(view.seat)] >= TRICKS_TO_MAKE
    if playing_for_march or _one_trick_from_losing(view):
        return True
    partner_is_void = not may_hold(view, partner_of(view.seat)) & trumps_of(view.trump)
    return partner_is_void and bosses(view.trump, trumps, _opponents_may_hold(view)) != 0


@inlined
def _should_draw_trumps(view: ViewRecord, trumps: int, side_bosses: int, side_losers: int) -> bool:
    """Whether one of the makers can afford to lead a trump, to force out the defenders' trumps."""
    opposing_trumps = _opponents_may_hold(view) & trumps_of(view.trump)
    if not opposing_trumps:
        return False
    if view.maker != view.seat:
        # The partner called, and so probably holds the high trumps.
        no_trump_played = not view.played & trumps_of(view.trump)
        if size(opposing_trumps) >= MANY_UNSEEN_TRUMPS or no_trump_played:
            return True
    trump_count = size(trumps)
    if bosses(view.trump, trumps, opposing_trumps):
        return trump_count > 1 or side_bosses != 0
    return trump_count > 2 or (trump_count == 2 and size(side_losers) <= 1)


# Following


@inlined
def _follow_as_club(view: ViewRecord, parameters: ParametersRecord) -> int:
    """Beat an opponent's card as cheaply as possible, or else throw the least useful card."""
    winners = view.legal & BEATERS[view.trump, view.winning_card]
    if winners and view.winning_seat != partner_of(view.seat):
        return weakest(view.trump, winners)
    return least_useful(view, view.hand, view.legal, view.trump, parameters.throw)


@inlined
def _follow(view: ViewRecord, parameters: ParametersRecord) -> int:
    """Take the trick as cheaply as is safe, unless it is better left to the partner."""
    trump = view.trump
    winners = view.legal & BEATERS[trump, view.winning_card]
    threats = 0 if plays_last(view) else may_hold(view, left_of(view.seat))
    if not winners or _partner_has_a_winner(view, threats):
        return least_useful(view, view.hand, view.legal, trump, parameters.throw)

    cheapest = weakest(trump, winners)
    wins_in_side_suit = not has(trumps_of(trump), cheapest)
    trump_was_led = view.led_suit == trump
    plays_second = view.trick_size == 1
    if wins_in_side_suit or (trump_was_led and not plays_second):
        safe_winners = bosses(trump, winners, threats)
        return weakest(trump, safe_winners) if safe_winners else cheapest
    if not trump_was_led and plays_second and not is_alone(view, view.seat):
        spare_card = least_useful(view, view.hand, view.legal, trump, parameters.throw)
        if _should_not_ruff(view, cheapest, spare_card):
            return spare_card
    return cheapest


@inlined
def _partner_has_a_winner(view: ViewRecord, threats: int) -> bool:
    """Whether the partner is winning the trick with a card that no threat outranks in its suit."""
    partner_is_winning = view.winning_seat == partner_of(view.seat)
    return partner_is_winning and not higher_in_suit(view.trump, view.winning_card, threats)


@inlined
def _should_not_ruff(view: ViewRecord, ruffing_card: int, spare_card: int) -> bool:
    """Whether the second to play should keep a good trump, since the partner may beat the lead."""
    trump = view.trump
    unseen = unseen_cards(view)
    lead_is_boss = not higher_in_suit(trump, view.winning_card, unseen)
    if lead_is_boss:
        return False
    if not higher_in_suit(trump, ruffing_card, unseen):
        return True  # The boss trump takes a trick whenever it is played.

    trumps = view.hand & trumps_of(trump)
    higher_count = size(higher_in_suit(trump, strongest(trump, trumps), unseen))
    # The second-best trump is guarded if a lower one can be played when the best is led.
    is_guarded = higher_count == 1 and size(trumps) > 1 and not view.played & trumps_of(trump)
    has_trump_trick = higher_count == 0 or is_guarded
    makes_a_void = view.hand & cards_of_same_suit(trump, spare_card) == bit(spare_card)
    return makes_a_void and has_trump_trick and not _one_trick_from_losing(view)


@inlined
def _opponents_may_hold(view: ViewRecord) -> int:
    left_opponent = left_of(view.seat)
    right_opponent = left_of(partner_of(view.seat))
    return may_hold(view, left_opponent) | may_hold(view, right_opponent)


@inlined
def _one_trick_from_losing(view: ViewRecord) -> bool:
    opponents = 1 - team_of(view.seat)
    return bool(view.tricks_won[opponents] == TRICKS_TO_MAKE - 1)
