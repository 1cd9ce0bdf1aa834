"""Reading a deal whose upcard or trump suit may be unknown.

An interpretation is the deal replayed with one choice of upcard and trump. What all the valid
interpretations have in common is certain, and only that is kept.
"""

from collections.abc import Iterator
from dataclasses import replace

from euchre_env._support.bits import to_list
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS, SUITS, printed_suit
from euchre_env.core.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.records import notation
from euchre_env.records.card_names import SCENARIO_TRUMP, CardNames, is_scenario
from euchre_env.records.deal import RecordedDeal
from euchre_env.records.replay import replay


def infer_deal(deal: notation.Deal, rules: Rules) -> RecordedDeal:
    """Return everything that is certain about `deal`, with its score left at 0-0."""
    scenario = is_scenario(deal.card_names())
    interpretations = _interpretations(deal, rules, scenario)
    certain = next(interpretations)
    for interpretation in interpretations:
        certain = _in_common(certain, interpretation)
        if certain.upcard is None and not certain.finished:
            # Nothing is left to review or to score. The interpretations not yet tried might
            # contradict the remaining moves and cards, so those are dropped.
            certain = replace(certain, moves=[], cards=[[] for _ in certain.cards])
            break

    notes = []
    if scenario:
        trump = _possible_trumps(deal, scenario)[0]
        notes.append(f"the file names no real suits, so {SUIT_WORDS[trump]} stand for trump")
    omission = _note_on_omission(certain, deal)
    if omission:
        notes.append(omission)
    return replace(certain, comments=_comments_on_kept_moves(certain), notes=notes)


def _possible_trumps(deal: notation.Deal, scenario: bool) -> list[int]:
    calls = [call.upper() for call in deal.calls()]
    for suit, letter in enumerate(SUIT_LETTERS):
        if letter in calls:
            return [suit]
    return [SCENARIO_TRUMP] if scenario else list(range(SUITS))


def _interpretations(deal: notation.Deal, rules: Rules, scenario: bool) -> Iterator[RecordedDeal]:
    """Yield every valid interpretation. If there is none, raise the error of the first tried."""
    upcard_name = deal.initial_state.up_card
    ordered_up = "Order" in deal.calls()
    errors = []
    any_valid = False
    for trump in _possible_trumps(deal, scenario):
        names = CardNames.for_trump(trump, scenario)
        for upcard in to_list(names.candidates(upcard_name)):
            if ordered_up and printed_suit(upcard) != trump:
                continue
            try:
                interpretation = replay(deal, rules, names, upcard)
            except EuchreError as error:
                errors.append(error)
            else:
                any_valid = True
                yield interpretation
    if any_valid:
        return
    if errors:
        raise errors[0]
    raise EuchreError(f"{upcard_name} is ordered up, yet is of another suit than trump")


def _in_common(first: RecordedDeal, second: RecordedDeal) -> RecordedDeal:
    """Return `first` with only the upcard, moves, cards and result that `second` agrees with."""
    moves = []
    for move, other_move in zip(first.moves, second.moves, strict=False):
        if move != other_move:
            break
        moves.append(move)
    cards = []
    for held, other_held in zip(first.cards, second.cards, strict=True):
        cards.append([card for card in held if card in other_held])
    same_result = first.finished and second.finished and first.points == second.points
    return replace(
        first,
        upcard=first.upcard if first.upcard == second.upcard else None,
        moves=moves,
        cards=cards,
        finished=same_result,
        points=first.points if same_result else [0, 0],
    )


def _note_on_omission(certain: RecordedDeal, deal: notation.Deal) -> str | None:
    """Explain which public information the file omits, if any, and what cannot be reviewed."""
    if certain.upcard is None:
        return "no decision is judged: the file does not show the upcard"
    if len(certain.moves) < len(deal.calls()):
        return "nothing is judged from the call on: the file does not show its suit"
    if not certain.moves:
        return "no decision is judged: the file shows no move"
    first_unknown = certain.public_moves
    if first_unknown == len(certain.moves):
        return None
    # A seat plays once to each trick, so counting its plays gives the trick's number.
    seat, _, _ = certain.moves[first_unknown]
    moves_so_far = certain.moves[: first_unknown + 1]
    trick = sum(player == seat and phase == "play" for player, phase, _ in moves_so_far)
    return f"nothing is judged from the unknown card in trick {trick} on"


def _comments_on_kept_moves(deal: RecordedDeal) -> dict[int, list[str]]:
    """Return the deal's comments, with those on dropped moves attached to the last move kept."""
    last_move = max(len(deal.moves) - 1, 0)
    comments: dict[int, list[str]] = {}
    for move, texts in deal.comments.items():
        comments.setdefault(min(move, last_move), []).extend(texts)
    return comments
