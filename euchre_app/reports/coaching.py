"""Prints advice and game reviews as text for the terminal."""

from collections.abc import Sequence

from euchre_app.output import percent, print_table, say, signed
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_evaluation.coach.advice import Advice
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import POSITION_NAMES
from euchre_evaluation.coach.player_summary import Summary, summarize
from euchre_evaluation.coach.position import PastMove
from euchre_evaluation.coach.review import Review

# The column heading for each field of an `Option` that is the chance of an ending.
_ENDING_HEADINGS = {
    "march": "we march",
    "euchre": "we are euchred",
    "they_march": "they march",
    "they_euchre": "they are euchred",
}


def show_advice(advice: Advice) -> None:
    """Print the position as it was read, and then a row for each option."""
    options = advice.options
    endings = [
        ending for ending in _ENDING_HEADINGS if any(getattr(option, ending) for option in options)
    ]
    headings = [_ENDING_HEADINGS[ending] for ending in endings]
    rows = (
        (
            option.action,
            _verdict(option, options),
            percent(option.win_chance, option.win_chance_ci),
            signed(option.points, option.points_ci, 2),
            *(f"{getattr(option, ending):.0%}" for ending in endings),
        )
        for option in options
    )
    say(*_position_lines(advice), "")
    print_table(("choice", "", "we win the game", "points", *headings), rows)
    say(
        "",
        f"From up to {advice.deals:,} deals of the hidden cards, weighted by the moves so far.",
        "Brackets are 95% intervals.",
    )


def _verdict(option: Option, options: list[Option]) -> str:
    if option is options[0]:
        return "best"
    equivalent = (option.action, *option.alike)
    first_listed = next(other for other in options if other.action in equivalent)
    if first_listed is not option:
        return f"alike {first_listed.action}"
    return "tie" if option.tied else ""


def _position_lines(advice: Advice) -> list[str]:
    """The position as it was read, so that a history that was misunderstood is plain to see."""

    def mover(move: PastMove) -> str:
        name = POSITION_NAMES[move.position - 1]
        return f"{name} (you)" if move.position == advice.position else name

    ours, theirs = advice.score
    lines = [
        f"You are {POSITION_NAMES[advice.position - 1]} and hold {' '.join(advice.hand)}. "
        f"The upcard is {advice.upcard}. Your team has {ours} and theirs {theirs}."
    ]
    bids = [move for move in advice.moves if move.phase != "play"]
    if bids:
        described = (f"{mover(bid)} {_bid_words(bid, advice.upcard)}" for bid in bids)
        lines.append(f"Bidding: {', '.join(described)}.")

    plays = [move for move in advice.moves if move.phase == "play"]
    players = SEATS - sum(str(bid.action).startswith("alone") for bid in bids)
    for number, start in enumerate(range(0, len(plays), players), 1):
        cards = (f"{mover(play)} {play.action}" for play in plays[start : start + players])
        lines.append(f"Trick {number}: {', '.join(cards)}.")
    return lines


def _bid_words(move: PastMove, upcard: str) -> str:
    """What a move before the first trick did, such as "calls hearts alone"."""
    if move.phase == "discard":
        return f"picks up {upcard} and discards {move.action or 'a card'}"
    if move.phase == "take_over":
        return "does not take over" if move.action == "pass" else "takes over and goes alone"
    if move.phase == "defend":
        return "does not defend alone" if move.action == "pass" else "defends alone"
    if move.action == "pass":
        return "passes"
    bid, letter = str(move.action).split()
    suit = SUIT_WORDS[SUIT_LETTERS.index(letter)]
    return f"calls {suit} alone" if bid == "alone" else f"calls {suit}"


def show_reviews(results: Sequence[Review], seats: Sequence[int | None], most: int | None) -> None:
    """Print up to `most` mistakes of each game, and then each player's totals.

    `seats` says whose mistakes to list in each game, and None stands for everyone's.
    """
    for review, seat in zip(results, seats, strict=True):
        _show_mistakes(review, seat, most)
        say("")
    header = ("player", "mistakes", "points lost: bids", "leads", "other cards", "margin", "luck")
    totals = summarize(results)
    print_table(header, map(summary_row, totals))
    say("")
    print_table(*rating_table(totals))
    say("", *rating_notes(totals))


def rating_table(totals: Sequence[Summary]) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of the players' luck-adjusted ratings."""
    header = ["player", "hands", "points a hand"]
    has_trend = any(total.trend is not None for total in totals)
    if has_trend:
        header.append("change a game")
    rows = []
    for total in totals:
        rating = "-"
        if total.points_per_hand is not None and total.points_per_hand_ci is not None:
            rating = signed(total.points_per_hand, total.points_per_hand_ci, 2)
            if total.approximate:
                rating += ", approximate"
        row = [total.player, str(total.hands), rating]
        if total.trend is not None and total.trend_ci is not None:
            row.append(signed(total.trend, total.trend_ci))
        elif has_trend:
            row.append("-")
        rows.append(row)
    return header, rows


def rating_notes(totals: Sequence[Summary]) -> list[str]:
    """The sentences that explain `rating_table`."""
    notes = [
        "Points a hand are a player's gain over the heuristic bot in the same seat, luck aside.",
        "Brackets are 95% intervals.",
    ]
    if any(total.approximate for total in totals):
        notes.append("A rating is approximate where we had to model how the other players play.")
    return notes


def summary_row(total: Summary) -> tuple[str, ...]:
    """One player's totals, as the cells of a table's row."""
    return (
        total.player,
        f"{total.mistakes} of {total.decisions}",
        f"{total.lost_in_bids:.1f}",
        f"{total.lost_in_leads:.1f}",
        f"{total.lost_in_other_cards:.1f}",
        f"{total.margin:+}",
        f"{total.luck:+.1f}",
    )


def _show_mistakes(review: Review, seat: int | None, most: int | None) -> None:
    first, second = review.final_score
    say(f"{review.title or 'Game'}: {len(review.deals)} deals, final score {first}-{second}", "")
    # Deals are counted from 1 here, whatever numbers the record gives them.
    deal_numbers = {
        id(decision): number
        for number, deal in enumerate(review.deals, 1)
        for decision in deal.decisions
    }
    rows = [
        (
            str(deal_numbers[id(decision)]),
            SEAT_NAMES[decision.seat],
            decision.moment,
            decision.played,
            decision.best,
            _chance_lost(decision),
            f"{decision.cost:.2f}",
            decision.reason or "",
        )
        for decision in review.worst_first(seat)[:most]
        if decision.mistake
    ]
    header = ("deal", "seat", "moment", "played", "best", "winning chance lost", "points", "why")
    if rows:
        print_table(header, rows)
    elif seat is None:
        say("Nobody made a clear mistake.")
    else:
        say(f"{SEAT_NAMES[seat]} made no clear mistake.")
    for number, deal in enumerate(review.deals, 1):
        for note in deal.notes:
            say(f"Deal {number}: {note}")


def _chance_lost(decision: Decision) -> str:
    """In a game that is all but decided, a mistake costs too little to show as a percentage."""
    if decision.win_cost < 0.0001:
        return "under 0.01%"
    return percent(decision.win_cost, decision.win_cost_ci)
