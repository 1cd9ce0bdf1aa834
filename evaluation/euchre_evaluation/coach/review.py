"""Reviews a recorded game: what each decision cost, judged only by what its player could see."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.state import SEATS
from euchre_env.records import GameRecord, RecordedDeal
from euchre_env.render.report import NARROW, Report
from euchre_env.render.text import pretty
from euchre_evaluation.coach.choices import Choice, choices_in, followed_choices
from euchre_evaluation.coach.deal_review import DealReview, costliest_first, find_mistakes
from euchre_evaluation.coach.deal_summary import summarize_deal
from euchre_evaluation.coach.decision import Decision, judge_decision, worst_first
from euchre_evaluation.coach.judge import DEFAULT_DEALS, DEFAULT_JUDGE, Judge
from euchre_evaluation.coach.names import name_key, player_names
from euchre_evaluation.coach.player_summary import (
    Appearance,
    Summary,
    habits_report,
    summarize_player,
    totals_report,
)
from euchre_evaluation.luck.recorded_games import Rating, RecordedGame
from euchre_evaluation.matches.provenance import Result, identities
from euchre_evaluation.progress import ProgressCallback

_INDENT = "    "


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

    @property
    def starting_score(self) -> list[int]:
        """The score at which the record starts, which need not be 0-0."""
        return self.deals[0].score if self.deals else self.final_score

    def worst_first(self, seat: int | None = None) -> list[Decision]:
        """All decisions, or one seat's: the mistakes first, by the chance of winning lost."""
        decisions = (decision for deal in self.deals for decision in deal.decisions)
        return worst_first(decision for decision in decisions if seat in (None, decision.seat))

    def report(self) -> Report:
        totals = summarize([self])
        listed = [total for seat, total in enumerate(totals) if self.own_seat in (None, seat)]
        return [
            *totals_report(totals),
            *habits_report(listed, lambda hand: hand.among(1)),
            *game_report(self, game_heading(self), self.own_seat),
        ]

    def to_dict(self, seat: int | None = None) -> dict[str, Any]:
        return super().to_dict() | {"decisions": list(map(asdict, self.worst_first(seat)))}


def review(
    record: GameRecord,
    *,
    deals: int = DEFAULT_DEALS,
    judge: AgentLike = DEFAULT_JUDGE,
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
        game = RecordedGame(record, evaluator.lookahead)
        ratings = [
            game.rate(seat, followed_choices(by_deal, seat), threads) for seat in range(SEATS)
        ]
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


def summarize(reviews: Iterable[Review]) -> list[Summary]:
    """Each player's totals over `reviews`.

    Players are identified by `Review.names`, whatever their case and spacing.
    """
    by_player: dict[str, list[Appearance]] = defaultdict(list)
    for number, game in enumerate(reviews, 1):
        for seat, name in enumerate(game.names):
            appearance = Appearance(name, number, seat, game.rules, game.deals, game.ratings[seat])
            by_player[name_key(name)].append(appearance)
    return list(map(summarize_player, by_player.values()))


def game_heading(game: Review, number: int | None = None) -> str:
    """Such as "Game 2: friday.egn, Club night". A single game needs no `number`."""
    source = ", ".join(filter(None, (game.file, game.title)))
    if number is None:
        return source or "Game review"
    return f"Game {number}: {source}" if source else f"Game {number}"


def game_report(game: Review, heading: str, seat: int | None, worst: int | None = None) -> Report:
    """Paragraphs with the `worst` mistakes of one seat, or of everyone, and the deals' notes."""
    scores = "final score {}-{}".format(*game.final_score)
    if any(game.starting_score):
        scores = "starting score {}-{}, {}".format(*game.starting_score, scores)
    report: Report = ["", f"{heading}: {len(game.deals)} deals, {scores}"]
    mistakes = costliest_first(find_mistakes(game.deals, 1, seat))[:worst]
    for hand, _, decision in mistakes:
        move = f"{decision.player} chose {pretty(decision.played)}"
        reason = textwrap.wrap(decision.reason or "", NARROW - len(_INDENT))
        report += ["", f"Deal {hand.deal}, {decision.moment}: {move}"]
        report += [_INDENT + line for line in reason]
    if not mistakes:
        player = "Nobody made a" if seat is None else f"{game.names[seat]} made no"
        report += ["", f"{player} clear mistake."]
    notes = [
        f"Deal {number}: {note}" for number, deal in enumerate(game.deals, 1) for note in deal.notes
    ]
    return [*report, "", *notes] if notes else report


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
