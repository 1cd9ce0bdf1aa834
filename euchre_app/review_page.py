"""Reviews as one HTML page that needs nothing else. All text from the record is escaped."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from euchre_env._support.files import Kind, check_output, write_atomically
from euchre_env._support.text import encodable
from euchre_env.render.text import pretty
from euchre_evaluation.review import DealReview, Decision, Review

PAGE = Kind("an HTML page", ".html", b"<!doctype html>")
WORST_SHOWN = 12
COSTLY = 0.01  # in the chance of winning the game


def save_page(reviews: Sequence[Review], path: Path) -> None:
    check_output(path, PAGE)
    write_atomically(path, encodable(_page(reviews)).encode())


def _page(reviews: Sequence[Review]) -> str:
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_title(reviews[0])}</title>
<style>{Path(__file__).with_name("review_page.css").read_text("utf-8")}</style>
{"".join(_game(review, f"game-{number}-" * bool(number)) for number, review in enumerate(reviews))}
</html>
"""


def _title(review: Review) -> str:
    return escape(review.title or "Game review")


def _game(review: Review, anchor: str) -> str:
    players = list(map(escape, review.players))
    first, second = review.final_score
    worst = "".join(
        f'<tr><td><a href="#{anchor}deal-{decision.deal}">{decision.deal}</a>'
        f"<td>{players[decision.seat]}<td>{decision.moment}<td>{_cards(decision.hand)}"
        f"<td>{_action(decision.played)}<td>{_action(decision.best)}<td>{_cost(decision)}"
        for decision in review.worst_first()[:WORST_SHOWN]
    )
    return f"""<h1>{_title(review)}</h1>
<p>{players[0]} and {players[2]} <b>{first}</b>, {players[1]} and {players[3]} <b>{second}</b>.
<p class="aside">A cost is the chance of winning the game lost against the best option, judged from
what the player could see, with 95% intervals.
Judge: {escape(review.agents["judge"].name)}. Seed: {review.seed}.
<h2>The costliest decisions</h2>
<table><tr><th>deal<th>player<th>moment<th>hand<th>played<th>best<th>cost{worst}</table>
{"".join(_deal(deal, players, anchor) for deal in review.deals)}
"""


def _deal(deal: DealReview, players: list[str], anchor: str) -> str:
    judged = {decision.move: decision for decision in deal.decisions}
    rows = []
    for move, (seat, phase, action) in enumerate(deal.moves):
        decision = judged.get(move)
        cells = f"<td>{phase.replace('_', ' ')}<td>{_action(action) if action else '?'}<td><td>"
        if decision:
            options = " ".join(
                f'<span class="option">{_action(option.action)} '
                f"{option.win_chance:.1%} ({option.points:+.2f})</span>"
                for option in decision.options
            )
            cells = f"<td>{decision.moment}<td>{_action(decision.played)}"
            cells += f"<td>{_cost(decision)}<td>{options}"
        comments = "".join(f"<q>{escape(text)}</q>" for text in deal.comments.get(move, ()))
        rows.append(f"<tr><td>{players[seat]}{cells}{comments}")
    notes = "".join(f'<p class="aside">{escape(note)}' for note in deal.notes)
    paid = f" The hand paid {deal.points[0]} and {deal.points[1]}." * deal.finished
    return (
        f'<h2 id="{anchor}deal-{deal.number}">Deal {deal.number}</h2>'
        f"<p>At {deal.score[0]}-{deal.score[1]}, {players[deal.dealer]} turned "
        f"{_action(deal.upcard) if deal.upcard else 'a card'}.{paid}{notes}"
        f"<table><tr><th>player<th>moment<th>played<th>cost<th>options{''.join(rows)}</table>"
    )


def _cost(decision: Decision) -> str:
    if decision.win_cost <= 0:
        return '<span class="aside">best</span>'
    low, high = decision.win_cost_ci
    tag = "strong" if low > 0 and decision.win_cost >= COSTLY else "span"
    aside = f"[{low:.1%}, {high:.1%}], {decision.cost:.2f} points"
    return f'<{tag}>{decision.win_cost:.1%}</{tag}> <span class="aside">{aside}</span>'


def _action(name: str) -> str:
    return f'<span class="card{" red" * (name[-1] in "DH")}">{pretty(name)}</span>'


def _cards(names: list[str]) -> str:
    return " ".join(map(_action, names))
