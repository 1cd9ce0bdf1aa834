"""The parameters of the OpenSpiel game, which are all numbers, booleans or plain text.

- Each house rule is a parameter, with its name and default in `Rules`.
- `dealer` is the dealer's seat, by default 3.
- `score_0` and `score_1` are the teams' points before the hand, by default 0. Players see them, but
  they do not change the returns.
- `deals` is the text that `endgame` sets. It has no comma, bracket or equals sign, as those delimit
  the parameters in a game's string.

In `deals`, a `;` stands between deals. Each lists its four hands as dealt, its upcard and all its
moves so far:

    JH JD AH KH QH/9C TC JC QC KC/9S TS JS QS KS/9D TD QD KD AD/9H/pass/call H;...
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEATS
from euchre_env.core.state_arrays import checked_score
from euchre_env.errors import EuchreError, whole_number
from euchre_env.table import Deal, Table, score_before_hand

DEFAULTS = DEFAULT_RULES.to_dict() | {"dealer": SEATS - 1, "score_0": 0, "score_1": 0, "deals": ""}
_BETWEEN_DEALS = ";"
_BETWEEN_PARTS = "/"


@dataclass(frozen=True)
class Setup:
    """What the parameters say about how a hand starts."""

    rules: Rules
    dealer: int
    score: tuple[int, int]
    endgame: list[Table]  # the equally likely positions to start from; empty for a whole hand

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        settings = DEFAULTS | dict(parameters)
        dealer = whole_number("dealer", settings.pop("dealer"), 0, SEATS - 1)
        given_score = (settings.pop("score_0"), settings.pop("score_1"))
        deals = str(settings.pop("deals"))
        rules = Rules.of(settings)
        setup = cls(rules, dealer, checked_score(given_score, rules), endgame=[])
        if deals:
            setup.endgame.extend(map(setup._read_deal, deals.split(_BETWEEN_DEALS)))
            _require_one_position(setup.endgame)
        return setup

    def _read_deal(self, text: str) -> Table:
        parts = text.split(_BETWEEN_PARTS)
        if len(parts) <= SEATS:
            raise EuchreError(f"a deal is four hands, an upcard and moves between /, not {text!r}")
        deal = Deal(parts[:SEATS], upcard=parts[SEATS])
        moves = parts[SEATS + 1 :]
        return Table(self.rules, deal=deal, dealer=self.dealer, score=self.score, history=moves)


def position_parameters(table: Table) -> dict[str, Any]:
    """The parameters of a whole hand with the rules, the dealer and the score of `table`."""
    view = table.view()
    first, second = score_before_hand(table)
    return view.rules.to_dict() | {"dealer": view.dealer, "score_0": first, "score_1": second}


def endgame_parameters(tables: Sequence[Table]) -> dict[str, Any]:
    """The parameters of the game that starts from one of `tables`."""
    if not tables:
        raise EuchreError("an endgame needs at least one table")
    _require_one_position(tables)
    deals = []
    for table in tables:
        hands = (" ".join(hand) for hand in table.deal.hands)
        deals.append(_BETWEEN_PARTS.join([*hands, table.deal.upcard, *table.history]))
    return position_parameters(tables[0]) | {"deals": _BETWEEN_DEALS.join(deals)}


def _require_one_position(tables: Sequence[Table]) -> None:
    def public_facts(table: Table) -> object:
        view = table.view()
        return view.rules, view.dealer, view.score, view.upcard, view.history

    first = public_facts(tables[0])
    for number, table in enumerate(tables, 1):
        if public_facts(table) != first:
            raise EuchreError(
                f"deal {number} is at another position than the first: all must have the same "
                "rules, dealer, score, upcard and moves, apart from the discard"
            )
    if tables[0].hand_is_over:
        raise EuchreError("the hand is over, so there is no endgame to play")
