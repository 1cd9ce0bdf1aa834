"""A deal whose turned card or trump may be unknown: it is what all its readings share."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from euchre_env._support.bits import to_list
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS, SUITS, printed_suit
from euchre_env.core.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.card_names import SCENARIO_TRUMP, CardNames, is_scenario
from euchre_env.records.deal import RecordedDeal
from euchre_env.records.replay import replay


def infer_deal(deal: notation.Deal, rules: Rules) -> RecordedDeal:
    """All that is certain of `deal`, as at 0-0."""
    scenario = is_scenario(deal.card_names())
    readings = _readings(deal, rules, scenario)
    agreed = next(readings)
    for reading in readings:
        agreed = _shared(agreed, reading)
        if agreed.upcard is None and not agreed.finished:  # nothing to judge or score: stop trying
            agreed = replace(agreed, moves=[], cards=[[] for _ in agreed.cards])
            break
    notes = []
    if scenario:
        trump = SUIT_WORDS[_trumps(deal, scenario)[0]]
        notes.append(f"the file names no real suits, so {trump} stand for trump")
    if agreed.upcard is None:
        notes.append("no decision is judged: the file does not show the turned card")
    elif len(agreed.moves) < len(deal.calls()):
        notes.append("nothing is judged from the call on: the file does not show its suit")
    elif not agreed.moves:
        notes.append("no decision is judged: the file shows no move")
    elif (public := agreed.public_moves) < len(agreed.moves):
        seat = agreed.moves[public][0]
        trick = sum(move[:2] == (seat, "play") for move in agreed.moves[: public + 1])
        notes.append(f"nothing is judged from the unknown card in trick {trick} on")
    comments: dict[int, list[str]] = {}
    for move, texts in agreed.comments.items():  # those on moves that were dropped go with the last
        comments.setdefault(max(min(move, len(agreed.moves) - 1), 0), []).extend(texts)
    return replace(agreed, comments=comments, notes=notes)


def _trumps(deal: notation.Deal, scenario: bool) -> list[int]:
    calls = [call.upper() for call in deal.calls()]
    named = [suit for suit, letter in enumerate(SUIT_LETTERS) if letter in calls]
    return named[:1] or ([SCENARIO_TRUMP] if scenario else list(range(SUITS)))


def _readings(deal: notation.Deal, rules: Rules, scenario: bool) -> Iterator[RecordedDeal]:
    """At least one, or else the error of the first reading tried."""
    turned, ordered = deal.initial_state.up_card, "Order" in deal.calls()
    errors, found = [], False
    for trump in _trumps(deal, scenario):
        names = CardNames.under(trump, scenario)
        for upcard in to_list(names.cards(turned)):
            try:
                if not ordered or printed_suit(upcard) == trump:
                    yield replay(deal, rules, names, upcard)
                    found = True
            except EuchreError as error:
                errors.append(error)
    if not found:
        raise (
            errors[0]
            if errors
            else EuchreError(f"{turned} is ordered up, yet is of another suit than trump")
        )


def _shared(one: RecordedDeal, other: RecordedDeal) -> RecordedDeal:
    same_result = one.finished and other.finished and one.points == other.points
    pairs = zip(one.moves, other.moves, strict=False)
    return replace(
        one,
        upcard=one.upcard if one.upcard == other.upcard else None,
        moves=[move for move, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)],
        cards=[
            [card for card in ours if card in theirs]
            for ours, theirs in zip(one.cards, other.cards, strict=True)
        ],
        finished=same_result,
        points=one.points if same_result else [0, 0],
    )
