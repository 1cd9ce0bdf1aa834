"""Reviews a recorded game: what each decision cost, judged only by what its player could see."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.state import SEATS
from euchre_env.render.report import Report
from euchre_env.view import Move
from euchre_evaluation.coach.choices import Choice, choices_in
from euchre_evaluation.coach.deal_summary import DealSummary, summarize_deal
from euchre_evaluation.coach.decision import Decision, judge_decision, worst_first
from euchre_evaluation.coach.judge import DEFAULT_DEALS, Judge
from euchre_evaluation.coach.listing import Listing
from euchre_evaluation.coach.names import player_names
from euchre_evaluation.coach.rating import Rating, rate_seats
from euchre_evaluation.coach.reports import review_report
from euchre_evaluation.matches.match import ProgressCallback
from euchre_evaluation.matches.provenance import Result, identities

if TYPE_CHECKING:
    from euchre_env.records import GameRecord, RecordedDeal


@dataclass(frozen=True)
class DealReview:
    """One deal of a game, with its decisions judged."""

    number: int
    dealer: int
    upcard: str | None
    score: list[int]  # before the deal
    finished: bool  # whether `points` is known
    points: list[int]
    moves: list[Move]
    story: DealSummary
    comments: dict[int, list[str]]  # those in the record, by index into `moves`
    decisions: list[Decision]  # the worst first, without forced moves
    notes: list[str]  # what could not be judged, and why


@dataclass(frozen=True, kw_only=True)
class Review(Result):
    """A game's deals, with each decision judged."""

    title: str
    file: str | None  # the file that the game was read from
    players: list[str]  # by seat, as in the record
    names: list[str]  # the same, with the seat added to a name that two players share
    own_seat: int | None  # the person's seat in a game from the browser table
    deals: list[DealReview]
    final_score: list[int]
    ratings: list[Rating]  # by seat

    def worst_first(self, seat: int | None = None) -> list[Decision]:
        """All decisions, or one seat's: the mistakes first, by the chance of winning lost."""
        decisions = (decision for deal in self.deals for decision in deal.decisions)
        return worst_first(decision for decision in decisions if seat in (None, decision.seat))

    def report(self) -> Report:
        return review_report(Listing([self], [self.own_seat]))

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
    """Judge each decision of a game on `deals` likely deals of the cards hidden from its player."""
    threads = thread_count(threads)
    names = player_names(record.players)
    with open_agents(judge) as (network,), network.on_one_core():
        evaluator = Judge(network, deals, seed)

        def evaluate(choice: Choice) -> Decision:
            player = names[choice.views.records["seat"][0]]
            return judge_decision(evaluator, choice.views, choice.played, player, choice.deal)

        by_deal = [choices_in(deal, evaluator.lookahead.blueprint, names) for deal in record.deals]
        # One stream of all the deals' choices keeps every thread busy.
        all_choices = (choice for deal in by_deal for choice in deal.choices)
        decisions = map_in_threads(evaluate, all_choices, threads)
        reviews = []
        for deal, (choices, notes, _) in zip(record.deals, by_deal, strict=True):
            reviews.append(_deal_review(deal, names, notes, islice(decisions, len(choices))))
            if progress:
                progress(len(reviews) / len(record.deals))
        ratings = rate_seats(record, by_deal, evaluator.lookahead, range(SEATS), threads)
    return Review(
        rules=record.rules,
        seed=seed,
        agents=identities({"judge": network}),
        title=record.title,
        file=record.file,
        players=record.players,
        names=names,
        own_seat=record.own_seat,
        deals=reviews,
        final_score=record.final_score,
        ratings=ratings,
    )


def _deal_review(
    deal: RecordedDeal, names: list[str], notes: list[str], decisions: Iterable[Decision]
) -> DealReview:
    return DealReview(
        number=deal.number,
        dealer=deal.dealer,
        upcard=deal.upcard,
        score=deal.score,
        finished=deal.finished,
        points=deal.points,
        moves=deal.moves,
        story=summarize_deal(deal, names),
        comments=deal.comments,
        decisions=worst_first(decisions),
        notes=notes + deal.notes,
    )
