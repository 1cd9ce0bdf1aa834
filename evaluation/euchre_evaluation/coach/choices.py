"""The moves of a recorded deal at which a player had a choice, and whose view the file shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from euchre_agents.network.agent import NetworkAgent
from euchre_env.core.cards import CARD_NAMES
from euchre_env.core.state import HAND_SIZE, SEATS
from euchre_env.records import RecordedDeal
from euchre_env.render.text import pretty
from euchre_env.view import Views
from euchre_evaluation.luck.recorded_games import Choices

_DISCARD_TEMPERATURE = 0.05  # points


class Choice(NamedTuple):
    views: Views  # the mover's one view
    played: str
    deal: int


class DealChoices(NamedTuple):
    choices: list[Choice]
    notes: list[str]  # on the moves that cannot be judged
    followed_seats: list[int]  # those whose bids and plays can all be judged


def choices_in(deal: RecordedDeal, network: NetworkAgent, names: Sequence[str]) -> DealChoices:
    """The choices of a deal that can be judged.

    `network` guesses a discard that is not shown, and the notes call the seats by their `names`.
    """
    choices = []
    notes = []
    skipped_phases: dict[int, list[str]] = {}  # by seat
    for move, (seat, phase, action) in enumerate(deal.moves[: deal.public_moves]):
        views = deal.view_before(move)
        if views is None and phase == "bid":
            guess = _guess_discard(network, deal, seat)
            if guess is not None:
                views = deal.with_discard(guess).view_before(move)
                notes.append(
                    f"the bid by {names[seat]} is judged as if the discard had been {pretty(guess)}"
                )
        if views is None or action is None:
            phases = skipped_phases.setdefault(seat, [])
            if phase not in phases:
                phases.append(phase)
        elif len(views[0].legal) > 1:
            choices.append(Choice(views, action, deal.number))
    for seat, phases in skipped_phases.items():
        notes.append(
            f"not judged for {names[seat]}: {' and '.join(phases).replace('_', ' ')}, since "
            "the file leaves out a card of theirs"
        )

    followed_seats = []
    if deal.finished and 0 < deal.public_moves == len(deal.moves):
        for seat in range(SEATS):
            if set(skipped_phases.get(seat, [])) <= {"discard"}:
                followed_seats.append(seat)
    return DealChoices(choices, notes, followed_seats)


def followed_choices(by_deal: Sequence[DealChoices], seat: int) -> list[Choices]:
    """One seat's choices in each deal in which all its bids and plays can be judged."""
    return [
        [(views, played) for views, played, _ in deal.choices if views.records["seat"][0] == seat]
        for deal in by_deal
        if seat in deal.followed_seats
    ]


def _guess_discard(network: NetworkAgent, deal: RecordedDeal, seat: int) -> str | None:
    """The unseen card that `seat` most likely discarded, if the record lacks only that card."""
    hidden_discard = (seat, "discard", None)
    if hidden_discard not in deal.moves or len(deal.cards[seat]) != HAND_SIZE:
        return None
    move = deal.moves.index(hidden_discard)
    probabilities = {}
    for card in sorted(set(deal.possible_discards).difference(*deal.cards)):
        views = deal.with_discard(card).view_before(move)
        if views is not None:
            # Unlike the network's policy, this softmax gives every legal discard some chance.
            weights = np.exp(network.advantages(views)[0] / _DISCARD_TEMPERATURE)
            probabilities[card] = weights[CARD_NAMES.index(card)] / weights.sum()
    return max(probabilities, key=lambda card: probabilities[card], default=None)
