"""What each decision of a recorded game cost, judged from what its player could see."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from euchre_agents.search.lookahead import Lookahead
from euchre_agents.specs import AgentLike, opened
from euchre_env.core.cards import CARD_NAMES
from euchre_env.core.chance import checked_seed, child_seed
from euchre_env.core.state import HAND_SIZE
from euchre_env.view import Move, View, Views
from euchre_evaluation.judge import Option, weigh_options
from euchre_evaluation.matches.intervals import Interval
from euchre_evaluation.matches.match import ShareCallback
from euchre_evaluation.matches.provenance import Result, identities

if TYPE_CHECKING:
    from euchre_env.records import GameRecord, RecordedDeal

DEFAULT_DEALS = 400


@dataclass(frozen=True)
class Decision:
    deal: int
    move: int  # its index in the deal's moves
    seat: int
    moment: str
    hand: list[str]
    played: str
    best: str
    win_cost: float  # in the chance of winning the game
    win_cost_ci: Interval
    cost: float  # in points
    cost_ci: Interval
    options: list[Option]


@dataclass(frozen=True)
class DealReview:
    number: int
    dealer: int
    upcard: str | None
    score: list[int]  # before the deal
    finished: bool  # whether `points` is known
    points: list[int]
    moves: list[Move]
    comments: dict[int, list[str]]  # the file's, by index into `moves`
    decisions: list[Decision]  # the worst first; forced moves are no decisions
    notes: list[str]  # on what could not be judged


@dataclass(frozen=True, kw_only=True)
class Review(Result):
    """A game's deals, with each decision judged."""

    title: str
    players: list[str]
    deals: list[DealReview]
    final_score: list[int]

    def worst_first(self) -> list[Decision]:
        """All decisions, by the winning chance that they lost."""
        return _worst_first([decision for deal in self.deals for decision in deal.decisions])

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"decisions": list(map(asdict, self.worst_first()))}


def review(
    record: GameRecord,
    *,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = "champion",
    seed: int = 0,
    progress: ShareCallback | None = None,
) -> Review:
    """Each decision is weighed on `deals` likely deals of the cards hidden from its player."""
    reviews = []
    with opened(judge) as (agent,):
        lookahead = Lookahead(agent)
        for position, deal in enumerate(record.deals):
            deal_seed = child_seed(checked_seed(seed), position)
            reviews.append(_review_deal(lookahead, deal, record.players, deals, deal_seed))
            if progress:
                progress(len(reviews) / len(record.deals))
    return Review(
        rules=record.rules,
        seed=seed,
        agents=identities({"judge": agent}),
        title=record.title,
        players=record.players,
        deals=reviews,
        final_score=record.final_score,
    )


def judge_decision(
    lookahead: Lookahead, views: Views, played: str, deals: int, seed: int, deal: int = 0
) -> Decision:
    """What playing `played` cost in the first of `views`."""
    view, options = views[0], weigh_options(lookahead, views, deals, seed)
    taken = next(option for option in options if option.action == played)
    return Decision(
        deal=deal,
        move=len(view.history),
        seat=view.seat,
        moment=_moment(view),
        hand=view.hand,
        played=played,
        best=options[0].action if taken.win_cost > 0 else played,
        win_cost=taken.win_cost,
        win_cost_ci=taken.win_cost_ci,
        cost=taken.cost if taken.win_cost > 0 else 0.0,
        cost_ci=taken.cost_ci if taken.win_cost > 0 else (0.0, 0.0),
        options=options,
    )


def _review_deal(
    lookahead: Lookahead, deal: RecordedDeal, players: list[str], deals: int, seed: int
) -> DealReview:
    decisions, notes = [], []
    unseen: dict[int, dict[str, None]] = {}  # by seat, the phases in order
    for move, (seat, phase, action) in enumerate(deal.moves[: deal.public_moves]):
        views = deal.view_before(move)
        if views is None and phase == "bid" and (guess := _guess_discard(lookahead, deal, seat)):
            views = deal.with_discard(guess).view_before(move)
            notes.append(f"{players[seat]}'s bid is judged as if the discard had been {guess}")
        if views is None or action is None:
            unseen.setdefault(seat, {})[phase] = None
        elif len(views[0].legal) > 1:
            move_seed = child_seed(seed, move)
            decisions.append(
                judge_decision(lookahead, views, action, deals, move_seed, deal.number)
            )
    notes += [
        f"{players[seat]}'s {' and '.join(phases)} not judged: the file leaves out a card of theirs"
        for seat, phases in unseen.items()
    ]
    return DealReview(
        number=deal.number,
        dealer=deal.dealer,
        upcard=deal.upcard,
        score=deal.score,
        finished=deal.finished,
        points=deal.points,
        moves=deal.moves,
        comments=deal.comments,
        decisions=_worst_first(decisions),
        notes=notes + deal.notes,
    )


def _guess_discard(lookahead: Lookahead, deal: RecordedDeal, seat: int) -> str | None:
    """If only the discard is missing from a seat's hand: the unseen card likeliest to be it."""
    hidden_discard = (seat, "discard", None)
    if hidden_discard not in deal.moves or len(deal.cards[seat]) != HAND_SIZE:
        return None
    chances = {}
    for card in sorted(set(deal.possible_discards).difference(*deal.cards)):
        if views := deal.with_discard(card).view_before(deal.moves.index(hidden_discard)):
            chances[card] = lookahead.judge.probabilities(views)[0, CARD_NAMES.index(card)]
    return max(chances, key=lambda card: chances[card], default=None)


def _moment(view: View) -> str:
    names = {"bid": f"round {view.round}", "play": f"trick {sum(view.tricks_won) + 1}"}
    return names.get(view.phase, view.phase.replace("_", " "))


def _worst_first(decisions: list[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda decision: -decision.win_cost)
