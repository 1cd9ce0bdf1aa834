"""Action pruning as tensor operations on the observation, so that an exported network keeps it.

`candidates.py` defines the rules, on bit sets. A test holds the two equal. The observation has
relative suits, so once there is a trump suit it is always suit 0. A set of cards is a row of 24
zeros and ones.
"""

import numpy as np
import torch
from torch import Tensor, nn

from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.cards import BEATERS, CARDS, POWER, SUIT_OF, SUITS
from euchre_env.core.engine import EUCHRE_POINTS, MARCH_POINTS, TRICKS_TO_MAKE
from euchre_env.core.state import DEFEND, DISCARD, PICKED_UP, SEATS

_TRUMP = 0
_US, _THEM = range(2)
_LEFT, _RIGHT = 1, 3

Segments = dict[str, Tensor]


class CandidateMask(nn.Module):
    """Maps the observation's segments and the action mask to the mask of the candidates."""

    def __init__(self) -> None:
        super().__init__()
        suits = SUIT_OF[_TRUMP]
        powers = POWER[_TRUMP]
        is_lower = (suits[:, None] == suits) & (powers[:, None] < powers)
        ranks = is_lower.sum(0)
        # A set times this has, for each card, the set's lower cards of its suit as binary digits.
        self._lower_cards = torch.tensor(is_lower * 2.0 ** ranks[:, None]).float()
        self._beaters = torch.tensor(
            (BEATERS[_TRUMP][:CARDS, None] >> np.arange(CARDS)) & 1
        ).float()
        self._cards_of_suit = torch.tensor(np.arange(SUITS)[:, None] == suits).float()

    def forward(self, segments: Segments, mask: Tensor) -> Tensor:
        cards = self._candidate_cards(segments, mask[:, :CARDS])
        return torch.cat([cards, *_candidate_bids(segments, mask)], 1)

    def _candidate_cards(self, segments: Segments, legal: Tensor) -> Tensor:
        trick = segments["trick"]
        trick_size = trick.sum(1, keepdim=True)
        leads = (trick_size == 0) * (1 - segments["phase"][:, DISCARD, None])
        plays_last = (
            trick_size + segments["sitting_out"].sum(1, keepdim=True) == SEATS - 1
        ).float()

        # Any lead counts as a winner, and any discard as a loser.
        winners_cards = (segments["winning_seat"][:, None] @ segments["played_by"]).squeeze(1)
        winners = legal * (leads + (winners_cards * trick) @ self._beaters)
        separators = self._cards_others_may_hold(segments) * (1 - plays_last)
        kept_winners = self._lowest_in_each_sequence(winners, separators)
        kept_losers = self._lowest_in_each_sequence(legal - winners, 0)

        can_win = winners.sum(1, keepdim=True) > 0
        return kept_winners + kept_losers * (1 - plays_last * can_win * _must_take_trick(segments))

    def _lowest_in_each_sequence(self, cards: Tensor, separators: Tensor | int) -> Tensor:
        """Drop a card if the next lower one among `cards` and `separators` is one of `cards`.

        Two of our cards are equivalent unless a separator ranks between them. Each card weighs more
        than all the lower ones of its suit, so the nearest lower card decides the sign of the sum.
        """
        return cards * ((cards - separators) @ self._lower_cards <= 0)

    def _cards_others_may_hold(self, segments: Segments) -> Tensor:
        upcard = segments["upcard"]
        dead_upcard = upcard * (1 - segments["upcard_fate"][:, PICKED_UP, None])
        played = segments["played_by"].sum(1)
        unseen = segments["hand"] + segments["discard"] + played + dead_upcard == 0

        # This is `[views, other seats, suits]`: 1 where the seat may still play that suit.
        may_follow = (1 - segments["voids"][:, 1:]) * (1 - segments["sitting_out"][:, 1:, None])
        anyones = may_follow.sum(1) @ self._cards_of_suit
        dealers = (segments["dealer"][:, None, 1:] @ may_follow).squeeze(1) @ self._cards_of_suit
        return (unseen & (upcard * dealers + (1 - upcard) * anyones > 0)).float()


def _must_take_trick(segments: Segments) -> Tensor:
    winning_seat = segments["winning_seat"]
    tricks = segments["tricks_won"]  # Entry n of a thermometer code means a count above n.
    # A trick is deciding if they have two tricks already, or if we have three.
    is_deciding = tricks[:, _THEM, TRICKS_TO_MAKE - 2] + tricks[:, _US, TRICKS_TO_MAKE - 1] > 0
    return (is_deciding * (winning_seat[:, _LEFT] + winning_seat[:, _RIGHT]))[:, None]


def _candidate_bids(segments: Segments, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The masks of the pass and the calls, and of the lone calls."""
    needs_more_than = segments["points_needed"][:, _US]
    march_wins = 1 - needs_more_than[:, MARCH_POINTS, None]
    euchre_wins = (1 - needs_more_than[:, EUCHRE_POINTS]) * (1 - segments["makers_lose"])
    needless_defence = (segments["phase"][:, DEFEND] * euchre_wins)[:, None]
    lone_calls = mask[:, ALONE:] * (1 - march_wins * mask[:, CALL:ALONE]) * (1 - needless_defence)
    return mask[:, PASS:ALONE], lone_calls
