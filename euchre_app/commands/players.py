"""The commands for people who play."""

import re
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_app.options import AsJson, RuleSettings, Seed, Threads, possible_paths

Judge = Annotated[str, Option(help="The trained network that plays the hands out.")]
Score = Annotated[str, Option(metavar="US-THEM", help="The score, yours first.")]


def advise(
    hand: Annotated[str, Option(help='Your five cards as dealt, such as "JC QD 9D AC 10C".')],
    upcard: Annotated[str, Option(help="The turned card.")],
    position: Annotated[str, Option(help="first, second, third or dealer, or 1 to 4.")],
    history: Annotated[
        str | None,
        Option(help='The moves so far, such as "pass, order, 9c".', show_default="passes"),
    ] = None,
    bid_round: Annotated[int, Option("--round", help="Without a history: round 1 or 2.")] = 1,
    score: Score = "0-0",
    deals: Annotated[int | None, Option(help="Deals of the hidden cards to try.")] = None,
    judge: Judge = "champion",
    rule: RuleSettings = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Say what each bid or card is worth in a position."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_app.reports import coaching
    from euchre_env import Rules

    output.reserve_stdout()
    result = euchre_evaluation.advise(
        hand, upcard, position, history=history, bid_round=bid_round, score=parse_score(score),
        deals=deals, judge=judge, rules=Rules.parse(rule or ()), seed=seed, threads=threads,
    )  # fmt: skip
    output.report(result, coaching.show_advice, as_json)


def chart(
    html: Annotated[Path, Option(help="The page to write.")] = Path("chart.html"),
    csv: Annotated[Path | None, Option(help="The CSV to write.", show_default="beside it")] = None,
    score: Score = "0-0",
    deals: Annotated[int, Option(help="Deals for each kind of hand.")] = 500,
    judge: Judge = "champion",
    rule: RuleSettings = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Draw what to bid in each seat and round, by trumps and side aces."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_app.pages.chart import TABLE, chart_csv, chart_page
    from euchre_app.pages.page import PAGE
    from euchre_env import Rules
    from euchre_env._support.files import check_apart, check_output, write_atomically

    check_output(html, PAGE)
    table = csv or html.with_suffix(".csv")
    # A file that was not named is replaced only if it is a chart's.
    check_output(table, TABLE if csv else replace(TABLE, ending=None))
    check_apart([html, table], possible_paths(judge))
    with output.progress_bar("charting") as progress:
        result = euchre_evaluation.chart(
            score=parse_score(score), rules=Rules.parse(rule or ()), deals=deals, judge=judge,
            seed=seed, threads=threads, progress=progress,
        )  # fmt: skip
    saves = (
        lambda: write_atomically(html, chart_page(result)),
        lambda: write_atomically(table, chart_csv(result)),
    )
    output.report(result, lambda _: None, as_json, saves)
    output.tell(f"Wrote {html} and {table}.")


def review(
    files: Annotated[list[Path], Argument(help="Games or matches in Euchre Game Notation.")],
    seat: Annotated[
        str | None,
        Option(help="Whose mistakes: a seat or a player's name.", show_default="yours, or all"),
    ] = None,
    html: Annotated[Path | None, Option(help="Also write a self-contained page.")] = None,
    worst: Annotated[int | None, Option(min=1, help="List only so many mistakes a game.")] = None,
    deals: Annotated[int, Option(help="Deals of the hidden cards a decision.")] = 400,
    judge: Judge = "champion",
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Explain the mistakes in recorded games, and add them up for each player."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_app.pages.page import PAGE
    from euchre_app.pages.review import review_page
    from euchre_app.reports import coaching
    from euchre_env._support.files import check_apart, check_output, write_atomically
    from euchre_env.records import read_games
    from euchre_evaluation.matches.match import sub_progress

    def show() -> None:
        if not as_json:
            return coaching.show_reviews(results, seats, worst)
        each = [result.to_dict(own) for result, own in zip(results, seats, strict=True)]
        alone = len(games) == 1 and games[0].index_in_match is None
        summary = list(map(asdict, euchre_evaluation.summarize(results)))
        output.print_json((each[0] if alone else {"games": each}) | {"summary": summary})

    games = [game for file in files for game in read_games(file)]
    seats = [game.own_seat if seat is None else game.seat_of(seat) for game in games]
    if html:
        check_apart([html], [*files, *possible_paths(judge)])
        check_output(html, PAGE)
    with output.progress_bar("reviewing") as progress:
        results = [
            euchre_evaluation.review(
                game, deals=deals, judge=judge, seed=seed, threads=threads,
                progress=sub_progress(progress, number, len(games)),
            )
            for number, game in enumerate(games)
        ]  # fmt: skip
    output.deliver(
        show, [lambda: write_atomically(html, review_page(results, seats))] if html else []
    )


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
    from euchre_app.web.game import Setup
    from euchre_app.web.server import serve
    from euchre_env import Rules

    rules = Rules.parse_changes(rule or ())
    serve(Setup((west, north, east), tuple(agent or ()), rules, seed, record), port, browser)


def serve(agent: Annotated[str, Argument(help="The agent that answers.")]) -> None:
    """Answer views on stdin with actions on stdout, as an `exec:` program does."""
    import euchre_agents
    from euchre_app import output

    output.reserve_stdout()
    euchre_agents.serve(agent, sys.stdin.buffer, output.result_stream().buffer)


def parse_score(text: str) -> tuple[int, int]:
    """From "4-9", "4:9", "4, 9" or "4 9". A dash after a space and before a digit is a sign."""
    from euchre_env import EuchreError
    from euchre_env.core.cards import normalize_text

    plain = re.sub("[\u2010-\u2015\u2212]", "-", normalize_text(text))
    found = re.fullmatch(r"(-?\d{1,4})(?:\s+|\s*[-:,]\s*)(-?\d{1,4})", plain)
    if not found:
        raise EuchreError(f"write the score as two numbers, such as 4-9, not {text[:20]!r}")
    return int(found[1]), int(found[2])
