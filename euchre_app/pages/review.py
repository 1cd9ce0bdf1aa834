"""Reviews as the page that a player sends to a partner: mistakes, totals, and each deal."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from euchre_app.pages.page import action, cards, page, table
from euchre_app.reports.coaching import summary_row
from euchre_env.core.state import HAND_SIZE, SEAT_NAMES, SEATS
from euchre_env.render.text import TEAM_NAMES
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.player_summary import summarize
from euchre_evaluation.coach.review import DealReview, Review

MISTAKES_SHOWN = 20  # at the top; the others stand with their deals


class _Place(NamedTuple):
    anchor: str
    name: str
    deal: DealReview


def review_page(reviews: Sequence[Review], seats: Sequence[int | None]) -> bytes:
    """It opens with the mistakes of each game's seat in `seats`, or for None with everyone's."""
    places = [
        list(_places(review, number, len(reviews))) for number, review in enumerate(reviews, 1)
    ]
    mistakes = [
        (place, decision)
        for game, seat in zip(places, seats, strict=True)
        for place in game
        for decision in place.deal.decisions
        if decision.mistake and seat in (None, decision.seat)
    ]
    mistakes.sort(key=lambda pair: -pair[1].win_cost)
    seat, *others = set(seats)
    whose = "The mistakes" if others or seat is None else f"{SEAT_NAMES[seat]}'s mistakes"
    first, more = reviews[0], len(mistakes) - MISTAKES_SHOWN
    worst = "".join(_mistake(*pair) for pair in mistakes[:MISTAKES_SHOWN])
    body = f"""{_line_up(first) if len(reviews) == 1 else ""}
<h2>{whose}</h2>
<div class="mistakes">{worst or "<p>None."}</div>
{f'<p class="aside">{more} smaller ones stand with their deals.' * (more > 0)}
<h2>The players</h2>{_summary(reviews)}
{"".join(_game(*pair, heading=len(reviews) > 1) for pair in zip(reviews, places, strict=True))}
<p class="aside">Each choice is judged from what its player could see, by the chance of winning the
game. A difference within the noise is a tie. Judge: {escape(first.agents["judge"].name)}.
Seed: {first.seed}."""
    return page(f"{len(reviews)} games" if len(reviews) > 1 else first.title or "Game review", body)


def _places(review: Review, game: int, games: int) -> Iterator[_Place]:
    for number, deal in enumerate(review.deals, 1):
        name = f"Game {game}, deal {number}" if games > 1 else f"Deal {number}"
        yield _Place(f"game-{game}-" * (games > 1) + f"deal-{number}", name, deal)


def _line_up(review: Review) -> str:
    def player(seat: int) -> str:
        name = review.players[seat]
        return escape(name if SEAT_NAMES[seat] in name else f"{SEAT_NAMES[seat]} ({name})")

    teams = enumerate(review.final_score)
    return "<p>" + "<br>".join(f"{player(t)} and {player(t + 2)}: <b>{n}</b>" for t, n in teams)


def _mistake(place: _Place, decision: Decision) -> str:
    deal, story, seat = place.deal, place.deal.story, SEAT_NAMES[decision.seat]
    setting = f"{SEAT_NAMES[deal.dealer]} turned {action(deal.upcard)}"
    if decision.moment.startswith("round"):
        passes = decision.move % SEATS
        setting += f", and {passes} passed before in this round" * (passes > 0)
    elif story.maker is not None:
        setting += f"; {_contract(deal, decision.move)}"
    played = (f"{SEAT_NAMES[mover]} {action(card)}" for mover, card in decision.trick)
    before = [trick for trick in story.tricks if trick.winner is not None]
    before = before[: int(decision.moment[-1]) - 1] if decision.moment.startswith("trick") else []
    gone = " / ".join(cards(card for _, card in trick.plays) for trick in before)
    return f"""<section class="mistake">
<h3><a href="#{place.anchor}">{place.name}</a>, {decision.moment}: {seat}</h3>
<p class="aside">{_score(deal)}. {setting}.{f"<br>Gone: {gone}" * bool(gone)}
{f"<p>On the table: {', '.join(played)}" * bool(decision.trick)}
<p>Holding {cards(decision.hand)}
<p>Chose {_verdict(decision)}</section>"""


def _contract(deal: DealReview, move: int) -> str:
    """As far as it was known at `move`."""
    bids = [(seat, bid) for seat, _, bid in deal.moves[:move] if bid and " " in bid]
    return ", ".join(f"{SEAT_NAMES[seat]} {action(bid)}" for seat, bid in bids)


def _verdict(decision: Decision) -> str:
    return (
        f"{action(decision.played, 'wrong')}: {escape(decision.reason or '')}. "
        f'<span class="aside">It cost {decision.win_cost:.1%} of the game, '
        f"and {decision.cost:.2f} points.</span>"
    )


def _score(deal: DealReview) -> str:
    return ", ".join(f"{team} {n}" for team, n in zip(TEAM_NAMES, deal.score, strict=True))


def _summary(reviews: Sequence[Review]) -> str:
    rows = (map(escape, summary_row(total)) for total in summarize(reviews))
    return (
        table(("", "mistakes", "bids", "leads", "other cards", "margin", "luck"), rows)
        + '<p class="aside">Points lost by mistakes. Luck is what is left of the team\'s margin '
        "once both sides' mistakes are taken out."
    )


def _game(review: Review, places: list[_Place], heading: bool) -> str:
    top = f"<h2>{escape(review.title or 'Game')}</h2>{_line_up(review)}" * heading
    return top + "".join(map(_deal, places))


def _deal(place: _Place) -> str:
    deal, story = place.deal, place.deal.story
    paid = "".join(
        f": {points:+} for {team}"
        for team, points in zip(TEAM_NAMES, deal.points, strict=True)
        if points
    )
    in_order = sorted(deal.decisions, key=lambda decision: decision.move)
    mistakes = (f"<li>{_by(d)}, {_verdict(d)}" for d in in_order if d.mistake)
    movers = {
        move: f"{SEAT_NAMES[s]} {action(made)}" for move, (s, _, made) in enumerate(deal.moves)
    }
    comments = (
        f"<li>{movers.get(move, '')} <q>{escape(text)}</q>"
        for move, texts in deal.comments.items()
        for text in texts
    )
    notes = (f'<li class="aside">{escape(note)}' for note in deal.notes)
    choices = "".join(f"<li>{_by(decision)}: {_options(decision)}" for decision in in_order)
    return f"""<section class="deal" id="{place.anchor}"><h2>{place.name}</h2>
<p><b>{story.result}</b>{paid * deal.finished}. <span class="aside">At {_score(deal)}.</span>
<div class="pair">{_diagram(deal)}{_moves(deal)}</div>
<ul>{"".join((*mistakes, *comments, *notes))}</ul>
{f"<details><summary>Every choice</summary><ul>{choices}</ul></details>" * bool(choices)}
</section>"""


def _by(decision: Decision) -> str:
    return f"{SEAT_NAMES[decision.seat]}, {decision.moment}"


def _diagram(deal: DealReview) -> str:
    def seat(number: int) -> str:
        marks = {"dealer": deal.dealer, "maker": story.maker}
        tags = [tag for tag, holder in marks.items() if holder == number]
        tags += ["alone"] * (number in story.alone)
        unknown = [None] * (HAND_SIZE - len(story.hands[number]))
        return (
            f'<div class="{SEAT_NAMES[number].lower()}"><b>{SEAT_NAMES[number]}</b> '
            f'<span class="aside">{", ".join(tags)}</span>'
            f'<div class="hand">{cards([*story.hands[number], *unknown])}</div></div>'
        )

    story = deal.story
    discarded = any(phase == "discard" for _, phase, _ in deal.moves)
    middle = f"turned {action(deal.upcard)}" + f"<br>discard {action(story.discard)}" * discarded
    seats = "".join(map(seat, range(SEATS)))
    return f'<div class="diagram">{seats}<div class="middle aside">{middle}</div></div>'


def _moves(deal: DealReview) -> str:
    """A column for each seat, from the dealer's left, and a row for each round and trick."""
    wrong = {(d.seat, d.played, d.moment) for d in deal.decisions if d.mistake}
    rows: dict[str, dict[int, str]] = {}
    for move, (seat, phase, bid) in enumerate(deal.moves):
        if phase not in ("play", "discard"):
            moment = f"round {move // SEATS + 1}" if phase == "bid" else phase.replace("_", " ")
            rows.setdefault(moment, {})[seat] = action(
                bid, *["wrong"] * ((seat, bid, moment) in wrong)
            )
    for number, trick in enumerate(deal.story.tricks, 1):
        moment = f"trick {number}"
        for order, (seat, card) in enumerate(trick.plays):
            marks = {
                "led": not order,
                "won": seat == trick.winner,
                "wrong": (seat, card, moment) in wrong,
            }
            rows.setdefault(moment, {})[seat] = action(card, *filter(marks.get, marks))
    seats = [(deal.dealer + step) % SEATS for step in range(1, SEATS + 1)]
    return table(
        ("", *(SEAT_NAMES[seat] for seat in seats), "won by"),
        (
            (moment, *(row.get(seat, "") for seat in seats), _winner(deal, moment))
            for moment, row in rows.items()
        ),
        "moves",
    )


def _winner(deal: DealReview, moment: str) -> str:
    winner = deal.story.tricks[int(moment[-1]) - 1].winner if moment.startswith("trick") else None
    return "" if winner is None else SEAT_NAMES[winner]


def _options(decision: Decision) -> str:
    shown, parts = set[str](), list[str]()
    for option in decision.options:
        if option.action not in shown:
            names = [option.action, *option.alike]
            shown.update(names)
            faces = "=".join(
                action(name, *["chosen"] * (name == decision.played)) for name in names
            )
            tie = " tie" * (option.tied and bool(parts))
            figures = f"{option.win_chance:.1%} ({option.points:+.2f})"
            parts.append(f'<span class="option">{faces} {figures}{tie}</span>')
    return " ".join(parts)
