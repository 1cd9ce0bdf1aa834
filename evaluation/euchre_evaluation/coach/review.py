"""What each decision of a recorded game cost, judged from what its player could see."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.cards import CARD_NAMES
from euchre_env.core.state import HAND_SIZE, SEAT_NAMES
from euchre_env.view import Move, Views
from euchre_evaluation.coach.deal_summary import DealSummary, summarize_deal
from euchre_evaluation.coach.decision import Decision, judge_decision, worst_first
from euchre_evaluation.coach.judge import DEFAULT_DEALS, Judge
from euchre_evaluation.matches.match import ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities

if TYPE_CHECKING:
    from euchre_env.records import GameRecord, RecordedDeal


@dataclass(frozen=True)
class DealReview:
    number: int
    dealer: int
    upcard: str | None
    score: list[int]  # before the deal
    finished: bool  # whether `points` is known
    points: list[int]
    moves: list[Move]
    story: DealSummary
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

    def worst_first(self, seat: int | None = None) -> list[Decision]:
        """All decisions or one seat's: the mistakes first, and by the winning chance lost."""
        decisions = (decision for deal in self.deals for decision in deal.decisions)
        return worst_first(decision for decision in decisions if seat in (None, decision.seat))

    def to_dict(self, seat: int | None = None) -> dict[str, Any]:
        return super().to_dict() | {"decisions": list(map(asdict, self.worst_first(seat)))}


def review(
    record: GameRecord,
    *,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = "champion",
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Review:
    """Each decision is weighed on `deals` likely deals of the cards hidden from its player."""
    with open_agents(judge) as (agent,), agent.on_one_core():
        weigher = Judge(agent, deals, seed)
        found = [_choices_in(deal, weigher) for deal in record.deals]
        decisions = map_in_threads(
            lambda choice: judge_decision(weigher, *choice),
            (choice for choices, _ in found for choice in choices),
            thread_count(threads),
        )
        reviews = []
        for deal, (choices, notes) in zip(record.deals, found, strict=True):
            reviews.append(_reviewed(deal, notes, islice(decisions, len(choices))))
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


def _choices_in(deal: RecordedDeal, judge: Judge) -> tuple[list[tuple[Views, str, int]], list[str]]:
    """The moves that can be judged, and notes on the others."""
    choices, notes = [], []
    unseen: dict[int, dict[str, None]] = {}  # by seat, the phases in order
    for move, (seat, phase, action) in enumerate(deal.moves[: deal.public_moves]):
        views = deal.view_before(move)
        if views is None and phase == "bid" and (guess := _guess_discard(judge, deal, seat)):
            views = deal.with_discard(guess).view_before(move)
            notes.append(f"{SEAT_NAMES[seat]}'s bid is judged as if the discard had been {guess}")
        if views is None or action is None:
            unseen.setdefault(seat, {})[phase] = None
        elif len(views[0].legal) > 1:
            choices.append((views, action, deal.number))
    notes += [
        f"{SEAT_NAMES[seat]}'s {' and '.join(phases)} not judged: "
        "the file leaves out a card of theirs"
        for seat, phases in unseen.items()
    ]
    return choices, notes


def _reviewed(deal: RecordedDeal, notes: list[str], decisions: Iterable[Decision]) -> DealReview:
    return DealReview(
        number=deal.number,
        dealer=deal.dealer,
        upcard=deal.upcard,
        score=deal.score,
        finished=deal.finished,
        points=deal.points,
        moves=deal.moves,
        story=summarize_deal(deal),
        comments=deal.comments,
        decisions=worst_first(decisions),
        notes=notes + deal.notes,
    )


def _guess_discard(judge: Judge, deal: RecordedDeal, seat: int) -> str | None:
    """If only the discard is missing from a seat's hand: the unseen card likeliest to be it."""
    hidden_discard = (seat, "discard", None)
    if hidden_discard not in deal.moves or len(deal.cards[seat]) != HAND_SIZE:
        return None
    chances = {}
    for card in sorted(set(deal.possible_discards).difference(*deal.cards)):
        if views := deal.with_discard(card).view_before(deal.moves.index(hidden_discard)):
            chances[card] = judge.lookahead.judge.probabilities(views)[0, CARD_NAMES.index(card)]
    return max(chances, key=lambda card: chances[card], default=None)
