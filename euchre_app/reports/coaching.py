"""The judge's results as text for the terminal."""

from collections.abc import Sequence

from euchre_app.output import percent, print_table, say, signed
from euchre_env.core.cards import SUIT_LETTERS, SUIT_WORDS
from euchre_env.core.state import SEAT_NAMES, SEATS
from euchre_evaluation.coach.advice import Advice
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.move_parser import PLACE_NAMES
from euchre_evaluation.coach.player_summary import Summary, summarize
from euchre_evaluation.coach.position import PastMove
from euchre_evaluation.coach.review import Review


def show_advice(result: Advice) -> None:
    say(*_position_lines(result), "")
    best = result.options[0]

    def verdict(option: Option) -> str:
        if option is best:
            return "best"
        first_alike = next(
            o.action for o in result.options if o.action in (option.action, *option.alike)
        )
        return f"alike {first_alike}" if first_alike != option.action else "tie" * option.tied

    endings = {
        "we march": "march",
        "we are euchred": "euchre",
        "they march": "they_march",
        "they are euchred": "they_euchre",
    }
    possible = {
        h: name for h, name in endings.items() if any(getattr(o, name) for o in result.options)
    }
    rows = (
        (
            option.action,
            verdict(option),
            percent(option.win_chance, option.win_chance_ci),
            signed(option.points, option.points_ci, 2),
            *(f"{getattr(option, name):.0%}" for name in possible.values()),
        )
        for option in result.options
    )
    print_table(("choice", "", "we win the game", "points", *possible), rows)
    say(
        "",
        f"From up to {result.deals:,} deals of the hidden cards, weighted by the moves so far.",
    )
    say("Brackets are 95% intervals.")


def _position_lines(advice: Advice) -> list[str]:
    """The position as it was read, so that a history that was misunderstood is plain to see."""

    def mover(move: PastMove) -> str:
        name = PLACE_NAMES[move.position - 1]
        return f"{name} (you)" if move.position == advice.position else name

    ours, theirs = advice.score
    lines = [
        f"You are {PLACE_NAMES[advice.position - 1]} and hold {' '.join(advice.hand)}. "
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
    for result, seat in zip(results, seats, strict=True):
        _show_mistakes(result, seat, most)
        say("")
    header = "player", "mistakes", "points lost: bids", "leads", "other cards", "margin", "luck"
    print_table(header, map(summary_row, summarize(results)))


def summary_row(total: Summary) -> tuple[str, ...]:
    lost = total.lost_in_bids, total.lost_in_leads, total.lost_in_other_cards
    mistakes, luck = f"{total.mistakes} of {total.decisions}", f"{total.luck:+.1f}"
    return total.player, mistakes, *(f"{points:.1f}" for points in lost), f"{total.margin:+}", luck


def _chance_lost(decision: Decision) -> str:
    """In a game that is all but decided, a mistake costs too little to show as a percentage."""
    if decision.win_cost < 0.0001:
        return "under 0.01%"
    return percent(decision.win_cost, decision.win_cost_ci)


def _show_mistakes(result: Review, seat: int | None, most: int | None) -> None:
    first, second = result.final_score
    say(f"{result.title or 'Game'}: {len(result.deals)} deals, final score {first}-{second}", "")
    numbers = {id(d): n for n, deal in enumerate(result.deals, 1) for d in deal.decisions}
    rows = [
        (
            str(numbers[id(decision)]),
            SEAT_NAMES[decision.seat],
            decision.moment,
            decision.played,
            decision.best,
            _chance_lost(decision),
            f"{decision.cost:.2f}",
            decision.reason or "",
        )
        for decision in result.worst_first(seat)[:most]
        if decision.mistake
    ]
    header = "deal", "seat", "moment", "played", "best", "winning chance lost", "points", "why"
    if rows:
        print_table(header, rows)
    else:
        say(
            "Nobody made a clear mistake."
            if seat is None
            else f"{SEAT_NAMES[seat]} made no clear mistake."
        )
    for number, deal in enumerate(result.deals, 1):
        for note in deal.notes:
            say(f"Deal {number}: {note}")
