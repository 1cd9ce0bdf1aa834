"""Rules for bids, including the offers to take over and to defend alone.

Each rule takes the mover's view and the `better` and the `worse` bid, and returns None
unless it applies.
"""

from typing import NamedTuple

from euchre_env._support.bits import bit, has, size
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.card_queries import bosses, strongest, trumps_of, unseen_cards
from euchre_env.core.cards import (
    ACE,
    JACK,
    SUIT_WORDS,
    SUITS,
    card_of,
    printed_suit,
    same_colour_suit,
)
from euchre_env.core.engine import (
    EUCHRE_POINTS,
    LONE_EUCHRE_POINTS,
    MADE_POINTS,
    MARCH_POINTS,
    partner_of,
    points_needed,
    team_of,
)
from euchre_env.core.state import BID, DEFEND, FACE_UP, LEFT_DEAD, TAKE_OVER, ViewRecord
from euchre_evaluation.coach.reasons.causes import Cause
from euchre_evaluation.coach.reasons.words import capitalized, card_words, counted, listed

_BOWER_WORDS = ("no bower", "the left bower", "the right bower", "both bowers")
# A hand of a `strength` between these two may be called either good or light, as the judge finds.
_LEAST_GOOD_STRENGTH = 3
_MOST_LIGHT_STRENGTH = 4
_MOST_UNDEFENDED_TRUMPS = 2


class Holding(NamedTuple):
    """What a hand is worth with one suit as trump."""

    cards: int  # with the upcard, if the player would pick it up
    trumps: int
    bowers: int  # an index into `_BOWER_WORDS`
    side_aces: int

    @property
    def strength(self) -> int:
        """Two for each bower, and one for each other trump and each side ace."""
        return self.trumps + size(self.bowers) + self.side_aces

    def __str__(self) -> str:
        trumps = counted(self.trumps, "trump")
        if self.bowers and self.trumps == size(self.bowers):
            trumps = f"{trumps} ({_BOWER_WORDS[self.bowers]})"
        elif self.trumps:
            trumps = f"{trumps} with {_BOWER_WORDS[self.bowers]},"
        return f"{trumps} and {counted(self.side_aces, 'side ace')}"


def suit_of(bid: int) -> int:
    return (bid - CALL) % SUITS


def loner_gains_nothing(view: ViewRecord, better: int, worse: int) -> Cause | None:
    needed = points_needed(view, team_of(view.seat))
    if view.phase == DEFEND or needed > MARCH_POINTS:
        return None
    if _takes_over_from_opponent(view) or not _keeps_partner(view, better, worse):
        return None
    return Cause(
        "ignored_score",
        f"You need only {counted(needed, 'point')} to win the game, "
        "so going alone gives up your partner's help for nothing.",
    )


def ignored_score(view: ViewRecord, better: int, worse: int) -> Cause:
    """The cause where `worse` scores as many points as `better`, but wins fewer games."""
    team = team_of(view.seat)
    we_need = points_needed(view, team)
    they_need = points_needed(view, 1 - team)
    lone_march = view.rules.lone_march_points
    euchre_loses_game = they_need <= EUCHRE_POINTS and not view.rules.makers_lose
    is_bid = view.phase == BID
    blocks_loner = worse == PASS and better < ALONE and not _is_last_bid(view)
    if is_bid and euchre_loses_game and (better == PASS or worse - better == SUITS):
        fact = "a euchre would give them the game"
    elif is_bid and better >= ALONE > worse and MARCH_POINTS < we_need <= lone_march:
        fact = "a lone march would win the game, and a march with your partner would not"
    elif is_bid and worse == PASS and we_need <= MADE_POINTS:
        fact = "three tricks would win the game"
    elif is_bid and blocks_loner and not euchre_loses_game and they_need <= lone_march:
        fact = "a lone march would give them the game, and a euchre would not"
    else:
        fact = "the points for this hand matter less than the chance of winning the game"
    score = f"{view.score[team]}-{view.score[1 - team]}"
    return Cause("ignored_score", f"At {score}, {fact}.")


def wrong_suit(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if PASS in (better, worse) or suit_of(better) == suit_of(worse):
        return None
    good = _holding(view, suit_of(better))
    bad = _holding(view, suit_of(worse))
    is_stronger = (good.strength, good.bowers, good.trumps) > (bad.strength, bad.bowers, bad.trumps)
    next_text = _next_text(view, suit_of(better))
    if not is_stronger and not next_text:
        return None
    text = (
        f"In {SUIT_WORDS[suit_of(better)]} you have {good}. "
        f"In {SUIT_WORDS[suit_of(worse)]} you have {bad}. {next_text}"
    )
    return Cause("wrong_suit", text.strip())


def missed_loner(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if better < ALONE or worse not in (PASS, better - SUITS) or _takes_over_from_opponent(view):
        return None
    if view.phase == DEFEND:
        result = "a euchre"
        alone = LONE_EUCHRE_POINTS
        together = EUCHRE_POINTS
    else:
        result = "a march"
        alone = view.rules.lone_march_points
        together = MARCH_POINTS
    extra_points_count = together < min(alone, points_needed(view, team_of(view.seat)))
    if not extra_points_count or _holding(view, suit_of(better)).strength < _LEAST_GOOD_STRENGTH:
        return None
    return Cause(
        "missed_loner",
        f"{_holding_text(view, suit_of(better))}. "
        f"Alone, {result} is worth {alone} points rather than {together}.",
    )


def needless_loner(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if _takes_over_from_opponent(view) or not _keeps_partner(view, better, worse):
        return None
    trump = suit_of(worse)
    cards = _holding(view, trump).cards
    out = unseen_cards(view) & ~bit(view.upcard)
    dealer_takes_upcard = view.bid_round == 1 and view.upcard_fate != LEFT_DEAD
    if dealer_takes_upcard and team_of(view.dealer) != team_of(view.seat):
        out |= bit(view.upcard)
    may_lose = cards & ~bosses(trump, cards, out)
    gaps = []
    if may_lose & trumps_of(trump):
        gaps.append(f"lack {card_words(strongest(trump, out & trumps_of(trump)), trump)}")
    # A dealer who picks up can discard one of the side cards that may lose.
    side_losers = size(may_lose & ~trumps_of(trump)) - _picks_up(view, trump)
    if side_losers > 0:
        gaps.append(
            f"would play with {counted(side_losers, 'side card')} that a higher one can beat"
        )
    if not gaps:
        return None
    return Cause("needless_loner", f"You {listed(gaps)}, so keep your partner in to help.")


def better_suit_later(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if better != PASS or view.phase != BID or view.bid_round != 1:
        return None
    upcard_suit = suit_of(worse)
    other_suits = [suit for suit in range(SUITS) if suit != upcard_suit]
    best_suit = max(other_suits, key=lambda suit: _holding(view, suit).strength)
    later = _holding(view, best_suit)
    now = _holding(view, upcard_suit)
    is_worth_waiting = later.strength > max(now.strength, _MOST_LIGHT_STRENGTH)
    if now.strength < _LEAST_GOOD_STRENGTH or not is_worth_waiting:
        return None
    return Cause(
        "wrong_suit",
        f"Wait for {SUIT_WORDS[best_suit]} in round two, in which you have {later}. "
        f"In {SUIT_WORDS[upcard_suit]} you have {now}.",
    )


def called_too_light(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if better != PASS or view.phase != BID:
        return None
    if _holding(view, suit_of(worse)).strength > _MOST_LIGHT_STRENGTH:
        return None
    text = _holding_text(view, suit_of(worse), only=True) + "."
    if view.bid_round == 1 and team_of(view.seat) != team_of(view.dealer):
        text += f" Ordering gives the dealer {card_words(view.upcard, suit_of(worse))}."
    return Cause("called_too_light", text)


def passed_good_hand(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if worse != PASS or view.phase != BID:
        return None
    trump = suit_of(better)
    partner_picks_up = view.bid_round == 1 and view.seat == partner_of(view.dealer)
    partner_picks_up = partner_picks_up and better < ALONE
    if _holding(view, trump).strength + partner_picks_up < _LEAST_GOOD_STRENGTH:
        return None
    text = _holding_text(view, trump) + "."
    if partner_picks_up:
        text += f" Your partner picks up {card_words(view.upcard, trump)}."
    text += " That is enough to bid on."
    return Cause("passed_good_hand", f"{text} {_next_text(view, trump)}".strip())


def passed_without_defence(view: ViewRecord, better: int, worse: int) -> Cause | None:
    if worse != PASS or view.phase != BID or view.bid_round == 1 or _is_last_bid(view):
        return None
    closed_suits = (printed_suit(view.upcard), suit_of(better))
    holdings = {suit: _holding(view, suit) for suit in range(SUITS) if suit not in closed_suits}
    undefended = [
        SUIT_WORDS[suit]
        for suit, holding in holdings.items()
        if not holding.bowers and holding.trumps <= _MOST_UNDEFENDED_TRUMPS
    ]
    if not undefended:
        return None
    text = f"If you pass, they may call {listed(undefended, 'or')}, in which you have no bower."
    return Cause("passed_without_defence", f"{text} {_next_text(view, suit_of(better))}".strip())


def _keeps_partner(view: ViewRecord, better: int, worse: int) -> bool:
    """Whether `worse` goes alone, and `better` plays the same trump suit with the partner."""
    return worse >= ALONE and better == (worse - SUITS if view.phase == BID else PASS)


def _takes_over_from_opponent(view: ViewRecord) -> bool:
    return bool(view.phase == TAKE_OVER and team_of(view.maker) != team_of(view.seat))


def _is_last_bid(view: ViewRecord) -> bool:
    return bool(view.bid_round == 2 and view.seat == view.dealer)


def _picks_up(view: ViewRecord, trump: int) -> bool:
    is_offered = view.upcard_fate == FACE_UP and trump == printed_suit(view.upcard)
    return bool(is_offered and view.seat == view.dealer)


def _holding(view: ViewRecord, trump: int) -> Holding:
    cards = int(view.hand)
    if _picks_up(view, trump):
        cards |= bit(view.upcard)
    has_right = has(cards, card_of(trump, JACK))
    has_left = has(cards, card_of(same_colour_suit(trump), JACK))
    side_aces = sum(has(cards, card_of(suit, ACE)) for suit in range(SUITS) if suit != trump)
    return Holding(cards, size(cards & trumps_of(trump)), 2 * has_right + has_left, side_aces)


def _holding_text(view: ViewRecord, trump: int, only: bool = False) -> str:
    holding = _holding(view, trump)
    have = "have only" if only and holding.trumps else "have"
    if _picks_up(view, trump):
        return f"With the upcard you {have} {holding}"
    if view.bid_round == 2:
        return f"In {SUIT_WORDS[trump]} you {have} {holding}"
    return f"You {have} {holding}"


def _next_text(view: ViewRecord, trump: int) -> str:
    """The case for calling next, which is the other suit of the colour that was turned down."""
    upcard_suit = printed_suit(view.upcard)
    is_next = view.bid_round == 2 and trump == same_colour_suit(upcard_suit)
    if not is_next or team_of(view.seat) == team_of(view.dealer):
        return ""
    return (
        f"{capitalized(SUIT_WORDS[trump])} are next: they have the same two bowers as "
        f"{SUIT_WORDS[upcard_suit]}, which the opponents turned down."
    )


BID_RULES = (
    loner_gains_nothing,
    wrong_suit,
    missed_loner,
    needless_loner,
    better_suit_later,
    called_too_light,
    passed_good_hand,
    passed_without_defence,
)
