"""Working out the score before each deal of a recorded game.

A gap is a deal whose result the file does not show. If the file states a final score, the points
that the other deals do not account for must have come from the gaps.
"""

from dataclasses import replace

from euchre_env.core.engine import EUCHRE_POINTS, LONE_EUCHRE_POINTS, MADE_POINTS, MARCH_POINTS
from euchre_env.core.rules import Rules
from euchre_env.errors import EuchreError
from euchre_env.records.deal import RecordedDeal


def with_scores(
    deals: list[RecordedDeal], rules: Rules, initial_score: list[int], final_score: list[int] | None
) -> tuple[list[RecordedDeal], list[int]]:
    """Return the deals with their `score` filled in, and the score after the last one.

    The points of all the gaps are added at the last gap, after which the score is right again. A
    deal whose score may lack an earlier gap's points gets a note that says so.
    """
    gaps = [position for position, deal in enumerate(deals) if not deal.finished]
    gap_points = None  # Each team's points from all the gaps together, if they are known.
    if final_score is not None:
        gap_points = _points_from_gaps(deals, rules, initial_score, final_score)
    gaps_may_have_scored = gap_points is None or any(gap_points)

    score = initial_score
    scored_deals = []
    uncounted_deal = None  # The first gap whose points `score` may lack, counted from 1.
    for position, deal in enumerate(deals):
        score_text = f"{score[0]}-{score[1]}"
        if max(score) >= rules.target_score:
            raise EuchreError(f"deal {deal.number} comes after the game was won, at {score_text}")
        notes = list(deal.notes)
        if uncounted_deal is not None:
            notes.append(f"judged as at {score_text}, which leaves out deal {uncounted_deal}")

        points = deal.points
        if not deal.finished:
            if gap_points is not None and position == gaps[-1]:
                points = gap_points
                uncounted_deal = None
            elif uncounted_deal is None and gaps_may_have_scored:
                uncounted_deal = position + 1
            if len(gaps) == 1 and any(points):
                deal = replace(deal, finished=True, points=points)
                notes.append("its result is taken from the game's final score")
            else:
                notes.append("the file does not show its result, so it is not scored")

        scored_deals.append(replace(deal, score=score, notes=notes))
        score = _add_points(score, points)
    return scored_deals, score


def _add_points(score: list[int], points: list[int]) -> list[int]:
    return [before + won for before, won in zip(score, points, strict=True)]


def _points_from_gaps(
    deals: list[RecordedDeal], rules: Rules, initial_score: list[int], final_score: list[int]
) -> list[int]:
    """Return each team's points from the gaps, or raise if so few deals cannot yield them."""
    counted = initial_score
    for deal in deals:
        counted = _add_points(counted, deal.points)
    missing = [final - known for final, known in zip(final_score, counted, strict=True)]

    # Only one team scores in a deal, so the two teams need separate gaps.
    gap_count = sum(not deal.finished for deal in deals)
    gaps_needed = sum(_fewest_deals_to_score(points, rules, gap_count) for points in missing)
    if gaps_needed > gap_count:
        message = f"finalScore is {final_score}, but the deals give {counted}"
        if gap_count:
            message += f", and {gap_count} without a result cannot make that up"
        raise EuchreError(message)
    return missing


def _fewest_deals_to_score(points: int, rules: Rules, limit: int) -> int:
    """Return the fewest deals in which a team can score exactly `points`, capped at `limit + 1`."""
    awards = {MADE_POINTS, MARCH_POINTS, EUCHRE_POINTS, rules.lone_march_points}
    if rules.defend_alone:
        awards.add(LONE_EUCHRE_POINTS)
    totals = {0}
    for deal_count in range(limit + 1):
        if points in totals:
            return deal_count
        totals = {total + award for total in totals for award in awards}
    return limit + 1
