"""Tracking which cards each seat is known to have held, while a recorded deal is replayed."""

from euchre_env._support.bits import bit, has, lowest, size
from euchre_env.core.cards import CARD_NAMES, DECK
from euchre_env.core.state import HAND_SIZE, NONE, PICKED_UP, SEATS, ViewRecord
from euchre_env.errors import EuchreError
from euchre_env.records.deduction import KnownHand, rest_of_hand, union


class KnownCards:
    """The owners of the cards, as far as a record has shown them. A contradiction raises.

    `view` is the public position, which the caller keeps up to date. `recorded_hands` has, by seat,
    the set of candidates for each dealt card that the file lists.
    """

    def __init__(self, view: ViewRecord, recorded_hands: list[list[int]]) -> None:
        self._view = view
        unlisted_seats = SEATS - len(recorded_hands)
        self._recorded_hands = recorded_hands + [[] for _ in range(unlisted_seats)]
        self.held = [0] * SEATS  # The set of cards that each seat has held at any time.
        self.played = [0] * SEATS  # The set of cards that each seat has played.
        self.discard = NONE  # The dealer's discard, once it is certain.
        self.possible_discards = DECK
        for seat, hand in enumerate(self._recorded_hands):
            for candidates in hand:
                if size(candidates) == 1:
                    self._add_card(seat, lowest(candidates), must_be_new=True)
            if len(hand) > HAND_SIZE:
                raise EuchreError(f"seat {seat} is dealt {len(hand)} cards instead of {HAND_SIZE}")

    def picked_up(self, seat: int) -> bool:
        """Return whether `seat` is the dealer and has picked the upcard up."""
        return bool(seat == self._view.dealer and self._view.upcard_fate == PICKED_UP)

    def add_upcard(self) -> None:
        """Record that the dealer picked the upcard up."""
        self.held[self._view.dealer] |= bit(self._view.upcard)

    def add_play(self, seat: int, card: int) -> None:
        """Record that `seat` played `card`."""
        self._add_card(seat, card)
        self.played[seat] |= bit(card)

    def set_possible_discards(self, candidates: int) -> None:
        """Record that the dealer's discard was one of the set `candidates`."""
        if not candidates:
            raise EuchreError("none of the dealer's cards fits the discard")
        self.possible_discards = int(candidates)
        if size(candidates) > 1:
            return
        card = lowest(candidates)
        dealer = self._view.dealer
        # Some files give a discard for a dealer who sat out. It only shows a card that was held.
        if self.picked_up(dealer):
            self.discard = card
        if card != self._view.upcard:
            self._add_card(dealer, card)

    def hands_at_first_lead(self) -> list[KnownHand]:
        """Return what is known about each seat's hand after the discard."""
        unseen = self._unseen()
        hands = []
        for seat, recorded in enumerate(self._recorded_hands):
            own = int(self.held[seat])
            if self.discard != NONE:
                own &= ~int(bit(self.discard))
            certain = own & ~self.possible_discards if self.picked_up(seat) else own
            possibly_dealt = union(recorded) if len(recorded) == HAND_SIZE else DECK
            hands.append(KnownHand(certain, possible=own | (possibly_dealt & unseen)))
        return hands

    def deduce_dealt_hands(self) -> None:
        """Add the cards that a partly named hand must contain, now that the play is known."""
        for seat, recorded in enumerate(self._recorded_hands):
            if all(size(candidates) == 1 for candidates in recorded):
                continue
            dealt = self.held[seat] & ~bit(self._view.upcard)
            rest = rest_of_hand(recorded, dealt, self._unseen())
            if rest is None:
                raise EuchreError(f"the cards of seat {seat} do not fit its playerCards")
            self.held[seat] |= rest

    def deduce_discard(self) -> None:
        """Narrow an unknown discard to the cards that the dealer may have held and never played."""
        dealer = self._view.dealer
        if not self.picked_up(dealer) or self.discard != NONE:
            return
        possibly_held = self.held[dealer]
        all_six_known = size(possibly_held) > HAND_SIZE
        if not all_six_known:
            possibly_held |= self._unseen()
        self.set_possible_discards(self.possible_discards & possibly_held & ~self.played[dealer])

    def _unseen(self) -> int:
        """Return the set of cards whose place is still unknown."""
        return int(DECK & ~union(self.held) & ~bit(self._view.upcard))

    def _add_card(self, seat: int, card: int, must_be_new: bool = False) -> None:
        """Record that `seat` held `card`. Unless `must_be_new`, that may be known already."""
        name = CARD_NAMES[card]
        picked_up = self.picked_up(seat)
        if card == self._view.upcard and not picked_up:
            raise EuchreError(f"{name} is given twice: as the upcard and to seat {seat}")
        for owner, cards in enumerate(self.held):
            if has(cards, card) and (owner != seat or must_be_new):
                raise EuchreError(f"{name} is given twice: to seat {owner} and to seat {seat}")
        self.held[seat] |= bit(card)
        limit = HAND_SIZE + 1 if picked_up else HAND_SIZE
        if size(self.held[seat]) > limit:
            raise EuchreError(f"seat {seat} would have more than {HAND_SIZE} cards with {name}")
