"""The score before each deal of a game, some of whose results the file may leave out."""

from dataclasses import replace

from euchre_env.core.engine import EUCHRE_POINTS, LONE_EUCHRE_POINTS, MADE_POINTS, MARCH_POINTS
from euchre_env.core.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.records.deal import RecordedDeal


def with_scores(
    deals: list[RecordedDeal], rules: Rules, start: list[int], final: list[int] | None
) -> tuple[list[RecordedDeal], list[int]]:
    """The deals with their scores, and the final score.

    The file's `final` score settles what the deals without a result paid between them.
    """
    gaps = [position for position, deal in enumerate(deals) if not deal.finished]
    total = [before + sum(deal.points[team] for deal in deals) for team, before in enumerate(start)]
    unexplained = [0, 0] if final is None else _unexplained(final, total, len(gaps), rules)
    score, scored = start, []
    doubtful = None  # the first deal for which the score is not made up
    for position, deal in enumerate(deals):
        if max(score) >= rules.target_score:
            raise EuchreError(
                f"deal {deal.number} comes after the game was won, at {score[0]}-{score[1]}"
            )
        notes, paid = [], deal.points
        if doubtful is not None:
            notes.append(f"judged as at {score[0]}-{score[1]}, which leaves out deal {doubtful}")
        if final is not None and gaps[-1:] == [position]:
            paid, doubtful = unexplained, None
        elif not deal.finished and doubtful is None and (final is None or any(unexplained)):
            doubtful = deal.number
        if gaps == [position] and any(paid):
            deal = replace(deal, finished=True, points=paid)
            notes.append("its result is taken from finalScore")
        elif not deal.finished:
            notes.append("the file does not show its result, so it is not scored")
        scored.append(replace(deal, score=score, notes=deal.notes + notes))
        score = [before + won for before, won in zip(score, paid, strict=True)]
    return scored, score


def _unexplained(final: list[int], total: list[int], gaps: int, rules: Rules) -> list[int]:
    prizes = {0, MADE_POINTS, MARCH_POINTS, EUCHRE_POINTS, rules.lone_march_points}
    prizes |= {LONE_EUCHRE_POINTS} if rules.defend_alone else set()
    rest = [stated - counted for stated, counted in zip(final, total, strict=True)]
    # Each team needs some of the deals to itself.
    needed = 0
    for points in rest:
        sums = {0}
        while points not in sums and needed <= gaps:
            sums, needed = {so_far + prize for so_far in sums for prize in prizes}, needed + 1
    if needed > gaps:
        without = f", and {gaps} without a result cannot make that up" if gaps else ""
        raise EuchreError(f"finalScore is {final}, but the deals give {total}{without}")
    return rest
