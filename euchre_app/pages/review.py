"""Game reviews as an HTML page: the players' summary, the worst mistakes, and then every deal."""

from collections.abc import Sequence
from html import escape

from euchre_app.pages.deal import deal_html, team_html
from euchre_app.pages.markup import action_html, html_document, rules_text
from euchre_app.pages.mistake import mistake_section
from euchre_app.pages.summary import deal_anchor, deal_link, summary_section
from euchre_evaluation.coach.deal_review import (
    HandReference,
    Mistake,
    costliest_first,
    find_mistakes,
)
from euchre_evaluation.coach.review import Review
from euchre_evaluation.coach.reviews import Reviews

MISTAKES_AT_TOP = 20  # The others are drawn with their deals.


def review_page(reviews: Reviews) -> bytes:
    """Build the page for one or more games."""
    by_game = map(reviews.mistakes, reviews.game_numbers)
    mistakes = costliest_first(mistake for listed in by_game for mistake in listed)
    smaller = mistakes[MISTAKES_AT_TOP:]
    first = reviews.games[0]
    if len(reviews.games) == 1:
        title = first.title or "Game review"
        opening = _game_facts(first)
    else:
        title = f"{len(reviews.games)} games"
        opening = _games_list(reviews)
    notes = "".join(f'<p class="aside">{escape(note)}' for note in reviews.notes)
    left_out = f'<p class="aside">{len(smaller)} smaller ones are drawn with their deals.'
    body = f"""{opening}{notes}
<h2>Summary</h2>{summary_section(reviews)}
<h2>Mistakes</h2>{_legend()}
{_draw_mistakes(reviews, mistakes[:MISTAKES_AT_TOP]) or "<p>None."}{left_out if smaller else ""}
{"".join(_game_section(reviews, game, smaller) for game in reviews.game_numbers)}
<p class="aside">Each choice is judged from what its player could see, by the chance of winning the
game. A difference within the noise is a tie. Judge: {escape(first.agents["judge"].name)}.
Seed: {first.seed}."""
    return html_document(title, body)


def _legend() -> str:
    marks = {
        "better": "is the better choice, filled with its suit's colour",
        "chosen": "is what was chosen",
        "led": "was led",
        "won": "won its trick",
        "wrong": "is a mistake in a deal below",
    }
    entries = (
        f'<span class="option">{action_html("AH", [mark])} {meaning}.</span>'
        for mark, meaning in marks.items()
    )
    return f'<p class="aside legend">The player sits at the bottom. {" ".join(entries)}'


def _games_list(reviews: Reviews) -> str:
    links = (
        f'<li><a href="#game-{game}">{escape(reviews.game_heading(game))}</a>'
        for game in reviews.game_numbers
    )
    return f'<ul class="games">{"".join(links)}</ul>'


def _game_facts(review: Review) -> str:
    """Name each team's two players with the team's score, and then the file and the rules."""
    teams = [
        f"{team_html(review.names, team)}: <b>{score}</b>"
        for team, score in enumerate(review.final_score)
    ]
    source = f"From {escape(review.file)}. " if review.file else ""
    return f'<p>{"<br>".join(teams)}<p class="aside">{source}{rules_text(review.rules)}'


def _draw_mistakes(reviews: Reviews, mistakes: Sequence[Mistake]) -> str:
    sections = []
    for hand, deal, decision in mistakes:
        heading = f"{escape(decision.player)}: {deal_link(reviews, hand)}, {decision.moment}"
        names = reviews.games[hand.game - 1].names
        sections.append(mistake_section(heading, deal, decision, names))
    return f'<div class="mistakes">{"".join(sections)}</div>' if sections else ""


def _game_section(reviews: Reviews, game: int, smaller: Sequence[Mistake]) -> str:
    """Draw a game's deals, each with those of the `smaller` mistakes that were made in it."""
    review = reviews.games[game - 1]
    sections = []
    if len(reviews.games) > 1:
        heading = escape(reviews.game_heading(game))
        sections.append(f'<h2 id="game-{game}">{heading}</h2>{_game_facts(review)}')
    # Without a limit, the deals mark the other players' mistakes too.
    marked = reviews.mistakes(game) if reviews.worst else find_mistakes(review.deals, game, None)
    for number, deal in enumerate(review.deals, 1):
        hand = HandReference(game, number)
        mistakes = [mistake.decision for mistake in marked if mistake.hand == hand]
        drawn_here = [mistake for mistake in smaller if mistake.hand == hand]
        heading = reviews.hand_words(hand).capitalize()
        sections.append(
            f'<section class="deal" id="{deal_anchor(reviews, hand)}"><h2>{heading}</h2>'
            f"{deal_html(deal, review.names, mistakes)}"
            f"{_draw_mistakes(reviews, drawn_here)}</section>"
        )
    return "".join(sections)
