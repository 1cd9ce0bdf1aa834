"""The heuristic's weights and thresholds, as data."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from euchre_env._support.files import OutputKind, check_output, read_json, write_atomically
from euchre_env.core.state import Array, record_dtype
from euchre_env.errors import EuchreError

SHIPPED_STYLE = Path(__file__).with_name("heuristic.json")
CLUB_THRESHOLDS = Path(__file__).with_name("club.json")
MAX_STYLE_BYTES = 100_000
MAX_WEIGHT = 10_000
PARAMETER_FILE = OutputKind("a file of parameters", ".json", b'{\n  "with_partner.')


class HandWeights:
    """What each part of a hand adds to its strength. A sure trick is about 100."""

    right_bower: int
    left_bower: int
    high_trump: int  # the ace or the king
    low_trump: int
    ace_of_trumps: int  # on top of `high_trump`
    third_trump: int  # for each trump past the second
    ace: int  # in a suit of the other colour
    ace_of_next: int  # in the five-card suit of trump's colour
    backed_ace: int  # for each side ace with two trumps or more behind it
    king: int
    king_with_ace: int  # on top of `king`
    void: int  # for each missing side suit, with two trumps or more
    partner_takes_upcard: int
    partner_takes_bower: int  # on top of `partner_takes_upcard`
    opponent_takes_upcard: int
    opponent_takes_bower: int


class SideCardWeights:
    """What makes a side card good to lead, or worth keeping."""

    rank: int  # for each rank above the nine
    boss: int  # no higher card of its suit is out
    second_best: int  # one is
    under_boss: int  # the hand also holds the suit's boss
    guard: int  # the hand also holds the suit's second best
    singleton: int  # the hand's only card of its suit, with no trump in hand
    singleton_with_trumps: int
    next_suit: int  # it has trump's colour
    cards_out: int  # for each unseen card of its suit
    partner_can_trump: int
    opponent_can_trump: int


class BySeatThreshold:
    """The strength needed, by place in the bidding."""

    first: int
    second: int
    third: int
    dealer: int


class Style:
    with_partner: HandWeights
    alone: HandWeights
    order: BySeatThreshold  # round one
    call_next: BySeatThreshold  # round two, the turned suit's colour
    call_reverse: BySeatThreshold  # round two, the other colour
    order_alone: BySeatThreshold
    call_alone: BySeatThreshold
    wait_for_round_two: int  # added to first seat's `order` when another suit is stronger
    jack_to_defend_with: int  # added to a threshold for each jack of the other colour
    dealer_will_be_stuck: int  # added in round two for the dealer's opponents, if that rule is on
    euchre_loses_game: int  # added when the opponents need exactly two points
    any_point_loses_game: int  # added when they need one
    take_over: int  # the lone strength needed to take over an opponent's order
    defend_alone: int
    discard: SideCardWeights
    throw: SideCardWeights
    makers_lead: SideCardWeights
    defenders_lead: SideCardWeights


STYLE = record_dtype(Style)


def _paths(dtype: np.dtype[np.void]) -> list[str]:
    return [
        path
        for name in dtype.names or ()
        for path in [f"{name}.{inner}" for inner in _paths(dtype[name])] or [name]
    ]


PARAMETER_NAMES = tuple(_paths(STYLE))

Parameters = Mapping[str, int]


def style_record(parameters: Parameters) -> Array:
    for name in sorted(set(parameters) ^ set(PARAMETER_NAMES)):
        problem = "is missing" if name in PARAMETER_NAMES else "is not one of the heuristic's"
        raise EuchreError(f"the parameter {name!r} {problem}")
    for name, value in parameters.items():
        if type(value) is not int or abs(value) > MAX_WEIGHT:
            raise EuchreError(f"{name} must be a whole number within ±{MAX_WEIGHT}, not {value!r}")
    return np.array([parameters[name] for name in PARAMETER_NAMES], np.int32).view(STYLE)


def load_parameters(path: Path = SHIPPED_STYLE) -> dict[str, int]:
    parameters = read_json(path, MAX_STYLE_BYTES)
    if not isinstance(parameters, dict):
        raise EuchreError(f"{path} does not hold the heuristic's parameters")
    try:
        style_record(parameters)
    except EuchreError as error:
        raise EuchreError(f"{path}: {error}") from None
    return parameters


def club_parameters() -> dict[str, int]:
    """The heuristic's, but for the thresholds that were fitted to the club table's figures."""
    return load_parameters() | dict(read_json(CLUB_THRESHOLDS, MAX_STYLE_BYTES))


def save_parameters(parameters: Parameters, path: Path) -> None:
    check_output(path, PARAMETER_FILE)
    write_atomically(path, (json.dumps(dict(parameters), indent=2) + "\n").encode())
