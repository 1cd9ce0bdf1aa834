"""The parameters of `heuristic` and `club`: their weights and thresholds, and the files of them.

A file is a JSON object from dotted names, such as "order.first", to integers. The names come from
the fields below and their order decides a bot's fingerprint, so neither may change.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from euchre_env._support.files import OutputKind, check_output, read_json, write_atomically
from euchre_env.core.state import Array, record_dtype
from euchre_env.errors import EuchreError

HEURISTIC_PARAMETERS = Path(__file__).with_name("heuristic.json")
CLUB_THRESHOLDS = Path(__file__).with_name("club.json")
MAX_FILE_BYTES = 100_000
MAX_MAGNITUDE = 10_000
PARAMETER_FILE = OutputKind("a file of parameters", ".json", b'{\n  "with_partner.')


class HandWeights:
    """What each feature of a hand adds to its strength. A sure trick is worth about 100."""

    right_bower: int  # the jack of trumps
    left_bower: int  # the other jack of that colour
    high_trump: int  # for each of the ace and the king
    low_trump: int  # for each of the queen, the ten and the nine
    ace_of_trumps: int  # in addition to `high_trump`
    third_trump: int  # for each trump beyond the second
    ace: int  # for each ace of the other colour
    ace_of_next: int  # the ace of the side suit of trump's colour, which has only five cards
    backed_ace: int  # added for each side ace, if the hand has two trumps or more
    king: int  # for each side king
    king_with_ace: int  # in addition to `king`, if the hand has that suit's ace
    void: int  # for each side suit that the hand lacks, if it has two trumps or more
    partner_takes_upcard: int  # in round one, if the partner is the dealer
    partner_takes_bower: int  # in addition to `partner_takes_upcard`, if the upcard is a jack
    opponent_takes_upcard: int  # in round one, if an opponent is the dealer
    opponent_takes_bower: int  # in addition to `opponent_takes_upcard`, if the upcard is a jack


class SideCardWeights:
    """What each feature of a side card adds to its score, as a lead or as a card to keep."""

    rank: int  # for each rank above the nine
    boss: int  # if no unseen card of its suit is higher
    second_best: int  # if exactly one unseen card of its suit is higher
    under_boss: int  # if the hand's top card of the suit is another one, and is the boss
    guard: int  # if the hand's top card of the suit is another one, and is the second best
    singleton: int  # if it is the hand's only card of its suit, and the hand has no trump
    singleton_with_trumps: int  # if it is the only card of its suit, and the hand has a trump
    next_suit: int  # if it has trump's colour
    cards_out: int  # for each unseen card of its suit
    partner_can_trump: int  # if the partner is known to lack its suit, and may have a trump
    opponent_can_trump: int  # if an opponent is known to lack its suit, and may have a trump


class PositionThresholds:
    """The strength needed for a call, by position in the bidding from the dealer's left."""

    first: int
    second: int
    third: int
    dealer: int


class ParametersRecord:
    """All the parameters, as compiled code sees them."""

    # The weights of a hand's strength.
    with_partner: HandWeights
    alone: HandWeights

    # The thresholds for calling with a partner, and for calling alone.
    order: PositionThresholds  # in round one
    call_next: PositionThresholds  # in round two, for the other suit of the upcard's colour
    call_reverse: PositionThresholds  # in round two, for a suit of the other colour
    order_alone: PositionThresholds  # in round one
    call_alone: PositionThresholds  # in round two

    # Amounts added to the threshold for calling with a partner.
    wait_for_round_two: int  # in round one, if the first position has another good suit
    jack_to_defend_with: int  # for each jack of the other colour
    dealer_will_be_stuck: int  # in round two, for the dealer's opponents under `stick_the_dealer`
    euchre_loses_game: int  # if the opponents need exactly two points
    any_point_loses_game: int  # if the opponents need one point

    # The thresholds for going alone after an opponent has called.
    take_over: int
    defend_alone: int

    # The weights of a side card's score.
    discard: SideCardWeights  # for the dealer's discard
    throw: SideCardWeights  # for a card played without trying to win the trick
    makers_lead: SideCardWeights
    defenders_lead: SideCardWeights


PARAMETERS = record_dtype(ParametersRecord)


def _dotted_names(dtype: np.dtype[np.void]) -> list[str]:
    """The names of the integers in a nested record, in the order of its layout."""
    names: list[str] = []
    for field in dtype.names or ():
        if dtype[field].names:
            names.extend(f"{field}.{inner}" for inner in _dotted_names(dtype[field]))
        else:
            names.append(field)
    return names


PARAMETER_NAMES = tuple(_dotted_names(PARAMETERS))

Parameters = Mapping[str, int]


def parameters_record(parameters: Parameters) -> Array:
    """Check a full set of parameters, and return it as an array of one PARAMETERS record."""
    _check(parameters)
    values = [parameters[name] for name in PARAMETER_NAMES]
    return np.array(values, np.int32).view(PARAMETERS)


def _check(parameters: Parameters) -> None:
    missing_or_unknown = set(parameters) ^ set(PARAMETER_NAMES)
    if missing_or_unknown:
        name = min(missing_or_unknown)
        problem = "is missing" if name in PARAMETER_NAMES else "is not one of the heuristic's"
        raise EuchreError(f"the parameter {name!r} {problem}")
    for name, value in parameters.items():
        if type(value) is not int or abs(value) > MAX_MAGNITUDE:
            raise EuchreError(
                f"{name} must be a whole number within ±{MAX_MAGNITUDE}, not {value!r}"
            )


def load_parameters(path: Path = HEURISTIC_PARAMETERS) -> dict[str, int]:
    """Read and check a file of parameters, by default those of `heuristic`."""
    parameters = read_json(path, MAX_FILE_BYTES)
    if not isinstance(parameters, dict):
        raise EuchreError(f"{path} does not hold the heuristic's parameters")
    try:
        _check(parameters)
    except EuchreError as error:
        raise EuchreError(f"{path}: {error}") from None
    return parameters


def club_parameters() -> dict[str, int]:
    """The parameters of `heuristic`, with the thresholds that `benchmarks.fit_club` fitted."""
    return load_parameters() | dict(read_json(CLUB_THRESHOLDS, MAX_FILE_BYTES))


def save_parameters(parameters: Parameters, path: Path) -> None:
    """Write a file of parameters. An existing file of another kind is never replaced."""
    check_output(path, PARAMETER_FILE)
    text = json.dumps(dict(parameters), indent=2) + "\n"
    write_atomically(path, text.encode())
