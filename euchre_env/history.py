"""The history: a view's moves as padded arrays, which is the input for a sequence model.

Seats and suits are encoded as in the observation.
"""

from typing import NamedTuple

import numpy as np

from euchre_env._support.jit import entry_point, jitable
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import DISCARD, MAX_MOVES, NONE, Array
from euchre_env.observation import RELATIVE_ACTIONS, anchor_suit, relative_seat


class History(NamedTuple):
    """The moves of a hand as one seat saw them. Each row is padded with -1."""

    seat: Array  # int8 [views, 30], clockwise from the observer, as in the observation
    phase: Array  # int8 [views, 30], from 0 to 4: bid, take over, discard, defend, play
    action: Array  # int8 [views, 30], the environment's id, or -1 for another seat's discard
    length: Array  # int8 [views], the number of moves


def blank_history(rows: int) -> History:
    """Return arrays that hold only padding, for `write_histories` to fill."""
    seats, phases, actions = np.full((3, rows, MAX_MOVES), NONE, np.int8)
    return History(seats, phases, actions, np.zeros(rows, np.int8))


@entry_point
def write_histories(
    relative: bool,
    view_records: ViewArray,
    seats: Array,
    phases: Array,
    actions: Array,
    lengths: Array,
) -> None:
    """Write the moves of all `view_records` to the arrays of a blank `History`."""
    for row in range(len(view_records)):
        write_history(row, view_records, relative, seats, phases, actions, lengths)


@jitable
def write_history(
    row: int,
    view_records: ViewArray,
    relative: bool,
    seats: Array,
    phases: Array,
    actions: Array,
    lengths: Array,
) -> None:
    """Write one view's moves to its row of a blank `History`. This also runs as a CUDA kernel."""
    view = view_records[row]
    action_ids = RELATIVE_ACTIONS[anchor_suit(view, relative)]
    lengths[row] = view.moves
    for move in range(view.moves):
        seats[row, move] = relative_seat(view, view.move_seat[move])
        phases[row, move] = view.move_phase[move]
        # The public history hides the discard, which only the dealer's view holds.
        action = view.discard if view.move_phase[move] == DISCARD else view.move_action[move]
        if action != NONE:
            actions[row, move] = action_ids[action]
