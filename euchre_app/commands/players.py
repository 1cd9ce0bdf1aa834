"""The commands for people who play."""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_app.options import AsJson, RuleSettings, Seed, possible_paths

Judge = Annotated[str, Option(help="The trained network that plays the hands out.")]


def advise(
    hand: Annotated[str, Option(help='Your five cards, such as "JC QD 9D AC 10C".')],
    upcard: Annotated[str, Option(help="The turned card.")],
    position: Annotated[int, Option(help="1 is left of the dealer, and 4 is the dealer.")],
    bid_round: Annotated[int, Option("--round", help="The round of bidding: 1 or 2.")] = 1,
    score: Annotated[str, Option(metavar="US-THEM", help="The score, yours first.")] = "0-0",
    deals: Annotated[int | None, Option(help="Deals of the hidden cards to try.")] = None,
    judge: Judge = "champion",
    rule: RuleSettings = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Say what each bid is worth with a given hand."""
    from euchre_app import output, reports
    from euchre_env import Rules
    from euchre_evaluation import advice

    result = advice.advise(
        hand, upcard, position, bid_round=bid_round, score=parse_score(score),
        deals=advice.DEFAULT_DEALS if deals is None else deals, judge=judge,
        rules=Rules.parse(rule or ()), seed=seed,
    )  # fmt: skip
    output.report(result, reports.show_advice, as_json)


def review(
    file: Annotated[Path, Argument(help="A game or a match in Euchre Game Notation.")],
    html: Annotated[Path | None, Option(help="Also write a self-contained page.")] = None,
    worst: Annotated[int | None, Option(min=1, help="List only so many decisions.")] = None,
    deals: Annotated[int | None, Option(help="Deals of the hidden cards a decision.")] = None,
    judge: Judge = "champion",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Show what each decision of a recorded game cost, the worst first."""
    from euchre_app import output, reports
    from euchre_env._support.files import check_apart, check_output
    from euchre_env.records import read_games

    games = read_games(file)
    from euchre_app import review_page
    from euchre_evaluation.matches.match import part_of
    from euchre_evaluation.review import DEFAULT_DEALS, review

    def show() -> None:
        if not as_json:
            reports.show_reviews(results, worst)
        elif games[0].index_in_match is None:
            output.print_json(results[0].to_dict())
        else:
            output.print_json({"games": [result.to_dict() for result in results]})

    if html:
        check_apart([html], [file, *possible_paths(judge)])
        check_output(html, review_page.PAGE)
    with output.progress_bar("reviewing") as progress:
        results = [
            review(
                game, deals=DEFAULT_DEALS if deals is None else deals, judge=judge,
                seed=seed, progress=part_of(progress, number, len(games)),
            )
            for number, game in enumerate(games)
        ]  # fmt: skip
    output.deliver(show, [lambda: review_page.save_page(results, html)] if html else [])


def play(
    west: Annotated[str | None, Option(help="The agent on your left.")] = None,
    north: Annotated[str | None, Option(help="Your partner.")] = None,
    east: Annotated[str | None, Option(help="The agent on your right.")] = None,
    agent: Annotated[list[str] | None, Option(help="Offer this agent in the menu too.")] = None,
    record: Annotated[
        Path | None, Option(help="Keep your games in this folder, or beside this .egn file.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8424,
    browser: Annotated[bool, Option(help="Open the table in your browser.")] = True,
    rule: RuleSettings = None,
    seed: Annotated[int | None, Option(help="Decides the deals.", show_default="random")] = None,
) -> None:
    """Sit South and play in your browser."""
    from euchre_app.web.server import serve
    from euchre_app.web.sitting import Setup
    from euchre_env import Rules

    rules = Rules.parse(rule) if rule else None
    serve(Setup((west, north, east), tuple(agent or ()), rules, seed, record), port, browser)


def serve(agent: Annotated[str, Argument(help="The agent that answers.")]) -> None:
    """Answer views on stdin with actions on stdout, as an `exec:` program does."""
    import euchre_agents

    answers = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # what a user's agent prints is no answer
        euchre_agents.serve(agent, sys.stdin.buffer, answers)


def parse_score(text: str) -> tuple[int, int]:
    """From "4-9", "4:9", "4, 9" or "4 9". A dash after a space and before a digit is a sign."""
    from euchre_env import EuchreError
    from euchre_env.core.cards import plain_text

    plain = re.sub("[\u2010-\u2015\u2212]", "-", plain_text(text))
    found = re.fullmatch(r"(-?\d{1,4})(?:\s+|\s*[-:,]\s*)(-?\d{1,4})", plain)
    if not found:
        raise EuchreError(f"write the score as two numbers, such as 4-9, not {text[:20]!r}")
    return int(found[1]), int(found[2])
