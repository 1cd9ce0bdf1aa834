"""The commands for people who play euchre, and `serve` for programs that need a player."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from euchre_app.options import AsJson, RuleSettings, Seed, Threads, possible_paths

JudgeSpec = Annotated[
    str, Option(help="The trained network that plays the rollouts.", show_default="champion")
]
Score = Annotated[str, Option(metavar="US-THEM", help="The score, with your team's first.")]

_JUDGE = "builtin:champion"
_TYPOGRAPHIC_DASH = re.compile("[\u2010-\u2015\u2212]")
_SCORE = re.compile(r"(-?\d{1,4})(?:\s+|\s*[-:,]\s*)(-?\d{1,4})")


def advise(
    hand: Annotated[str, Option(help='Your five cards as dealt, such as "JC QD 9D AC 10C".')],
    upcard: Annotated[str, Option(help="The card that the dealer turned up.")],
    position: Annotated[str, Option(help="Your turn to bid: first, second, third, dealer or 1-4.")],
    history: Annotated[
        str | None,
        Option(help='The moves so far, such as "pass, order, 9c".', show_default="passes"),
    ] = None,
    bid_round: Annotated[
        int, Option("--round", help="The round of bidding, 1 or 2, if there is no history.")
    ] = 1,
    score: Score = "0-0",
    deals: Annotated[
        int | None,
        Option(help="Sample this many deals of the hidden cards.", show_default="up to 22,000"),
    ] = None,
    judge: JudgeSpec = _JUDGE,
    rule: RuleSettings = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Say what each bid or card is worth in a position."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules

    output.reserve_stdout()
    result = euchre_evaluation.advise(
        hand,
        upcard,
        position,
        history=history,
        bid_round=bid_round,
        score=parse_score(score),
        deals=deals,
        judge=judge,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
    )
    output.report(result, as_json)


def chart(
    html: Annotated[Path, Option(help="The page to write.")] = Path("chart.html"),
    csv: Annotated[
        Path | None, Option(help="The CSV file to write.", show_default="beside the page")
    ] = None,
    score: Score = "0-0",
    deals: Annotated[int, Option(help="Sample up to this many deals for a kind of hand.")] = 500,
    judge: JudgeSpec = _JUDGE,
    rule: RuleSettings = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Chart what to bid in each seat and round, by trumps and side aces."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_app.reports.chart import CHART_CSV, chart_csv, chart_page
    from euchre_app.reports.pages import HTML_PAGE
    from euchre_env import Rules
    from euchre_env._support.files import check_apart, check_output, write_atomically

    check_output(html, HTML_PAGE)
    if csv:
        csv_path = csv
        check_output(csv_path, CHART_CSV)
    else:
        csv_path = html.with_suffix(".csv")
        # The user did not name this file, so it is replaced only if its content is a chart.
        check_output(csv_path, replace(CHART_CSV, ending=None))
    check_apart([html, csv_path], possible_paths(judge))
    with output.progress_bar("charting") as progress:
        result = euchre_evaluation.chart(
            score=parse_score(score),
            rules=Rules.parse(rule or ()),
            deals=deals,
            judge=judge,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    saves = [
        lambda: write_atomically(html, chart_page(result)),
        lambda: write_atomically(csv_path, chart_csv(result)),
    ]
    # The table of cells is too long for a terminal, and the page shows it better.
    output.deliver(lambda: output.print_json(result.to_dict()) if as_json else None, saves)
    output.tell(f"Wrote {html} and {csv_path}.")


def review(
    files: Annotated[list[Path], Argument(help="Games or matches in Euchre Game Notation.")],
    seat: Annotated[
        str | None,
        Option(help="List the mistakes of this seat or player.", show_default="yours, or all"),
    ] = None,
    html: Annotated[Path | None, Option(help="Also write a self-contained page.")] = None,
    worst: Annotated[
        int | None, Option(min=1, help="List at most this many mistakes for each game.")
    ] = None,
    deals: Annotated[
        int, Option(help="Sample this many deals of the hidden cards for each decision.")
    ] = 400,
    judge: JudgeSpec = _JUDGE,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Explain the mistakes in recorded games, and add them up for each player.

    A game that is given twice counts once. The page's deals mark every mistake, even with --worst.
    """
    import euchre_evaluation
    from euchre_app import output
    from euchre_env._support.files import check_apart, check_output, write_atomically
    from euchre_env.records import read_games

    records = [record for file in files for record in read_games(file)]
    saves: list[Callable[[euchre_evaluation.Reviews], None]] = []
    if html:
        from euchre_app.reports.pages import HTML_PAGE
        from euchre_app.reports.review import review_page

        check_apart([html], [*files, *possible_paths(judge)])
        check_output(html, HTML_PAGE)
        saves.append(lambda result: write_atomically(html, review_page(result)))
    with output.progress_bar("reviewing") as progress:
        result = euchre_evaluation.review_games(
            records,
            seat=seat,
            worst=worst,
            deals=deals,
            judge=judge,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    for note in result.notes:
        output.tell(note)
    output.report(result, as_json, [partial(save, result) for save in saves])


def play(
    west: Annotated[str | None, Option(help="The agent on your left.")] = None,
    north: Annotated[str | None, Option(help="The agent that is your partner.")] = None,
    east: Annotated[str | None, Option(help="The agent on your right.")] = None,
    agent: Annotated[list[str] | None, Option(help="Offer this agent in the menu too.")] = None,
    record: Annotated[
        Path | None, Option(help="Save your games in this folder, or under this .egn name.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8424,
    browser: Annotated[bool, Option(help="Open the table in your browser.")] = True,
    rule: RuleSettings = None,
    seed: Annotated[int | None, Option(help="Decides the deals.", show_default="random")] = None,
) -> None:
    """Play against agents in your browser, from the South seat."""
    from euchre_app.web.game import Setup
    from euchre_app.web.server import run_server
    from euchre_env import Rules

    setup = Setup(
        seats=(west, north, east),
        extra_agents=tuple(agent or ()),
        rules=Rules.parse_changes(rule or ()),
        seed=seed,
        record=record,
    )
    run_server(setup, port, open_browser=browser)


def serve(agent: Annotated[str, Argument(help="The agent that answers.")]) -> None:
    """Answer views on stdin with actions on stdout, as an `exec:` program does."""
    import euchre_agents
    from euchre_app import output

    output.reserve_stdout()
    euchre_agents.serve(agent, sys.stdin.buffer, output.result_stream().buffer)


def parse_score(text: str) -> tuple[int, int]:
    """Read a score that is written as "4-9", "4:9", "4, 9" or "4 9".

    A dash between a space and a digit is a minus sign, so "4 -2" is 4 to minus 2.
    """
    from euchre_env import EuchreError
    from euchre_env.core.cards import normalize_text

    normalized = _TYPOGRAPHIC_DASH.sub("-", normalize_text(text))
    match = _SCORE.fullmatch(normalized)
    if not match:
        raise EuchreError(f"write the score as two numbers, such as 4-9, not {text[:20]!r}")
    return int(match[1]), int(match[2])
