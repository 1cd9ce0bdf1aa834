"""Reviews a recorded game: what each decision cost, judged only by what its player could see."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from euchre_agents.network.agent import NetworkAgent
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

_DISCARD_TEMPERATURE = 0.05  # points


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
    players: list[str]
    deals: list[DealReview]
    final_score: list[int]

    def worst_first(self, seat: int | None = None) -> list[Decision]:
        """All decisions, or one seat's: the mistakes first, by the chance of winning lost."""
        decisions = (decision for deal in self.deals for decision in deal.decisions)
        return worst_first(decision for decision in decisions if seat in (None, decision.seat))

    def to_dict(self, seat: int | None = None) -> dict[str, Any]:
        return super().to_dict() | {"decisions": list(map(asdict, self.worst_first(seat)))}


class _Choice(NamedTuple):
    """A move that is still to be judged."""

    views: Views  # the mover's one view
    played: str
    deal: int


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
    with open_agents(judge) as (network,), network.on_one_core():
        evaluator = Judge(network, deals, seed)

        def evaluate(choice: _Choice) -> Decision:
            return judge_decision(evaluator, choice.views, choice.played, choice.deal)

        by_deal = [_choices_in(deal, evaluator.lookahead.blueprint) for deal in record.deals]
        # One stream of all the deals' choices keeps every thread busy.
        all_choices = (choice for choices, _ in by_deal for choice in choices)
        decisions = map_in_threads(evaluate, all_choices, thread_count(threads))
        reviews = []
        for deal, (choices, notes) in zip(record.deals, by_deal, strict=True):
            reviews.append(_deal_review(deal, notes, islice(decisions, len(choices))))
            if progress:
                progress(len(reviews) / len(record.deals))
    return Review(
        rules=record.rules,
        seed=seed,
        agents=identities({"judge": network}),
        title=record.title,
        players=record.players,
        deals=reviews,
        final_score=record.final_score,
    )


def _choices_in(deal: RecordedDeal, network: NetworkAgent) -> tuple[list[_Choice], list[str]]:
    """The moves of a deal that can be judged, and notes on those that cannot."""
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
                    f"{SEAT_NAMES[seat]}'s bid is judged as if the discard had been {guess}"
                )
        if views is None or action is None:
            phases = skipped_phases.setdefault(seat, [])
            if phase not in phases:
                phases.append(phase)
        elif len(views[0].legal) > 1:
            choices.append(_Choice(views, action, deal.number))
    for seat, phases in skipped_phases.items():
        notes.append(
            f"{SEAT_NAMES[seat]}'s {' and '.join(phases)} not judged: "
            "the file leaves out a card of theirs"
        )
    return choices, notes


def _deal_review(deal: RecordedDeal, notes: list[str], decisions: Iterable[Decision]) -> DealReview:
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
