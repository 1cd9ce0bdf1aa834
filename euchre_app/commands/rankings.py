"""The commands that compare agents in many matches: `benchmark` and `tournament`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from euchre_app.options import (
    TIMEOUT,
    AsJson,
    FreshSeed,
    Games,
    Hands,
    RuleSettings,
    Threads,
    Timeout,
    possible_paths,
    split_specs,
)


def benchmark(
    agents: Annotated[list[str], Argument(help="The agents to set side by side.")],
    minutes: Annotated[
        float | None, Option(help="Shorten the suite to about this long for each agent.")
    ] = None,
    html: Annotated[Path | None, Option(help="Also write a self-contained page.")] = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Measure an agent's strength, teamwork and style on the standard suite.

    If one of several agents fails, the others are rated, and the exit status is then 1.
    """
    import euchre_evaluation
    from euchre_app import output
    from euchre_env._support.files import check_apart, check_output, write_atomically
    from euchre_env.render.report import Report

    results: list[euchre_evaluation.Benchmark] = []
    missing: list[euchre_evaluation.Disqualification] = []
    saves: list[Callable[[Report], None]] = []
    if html:
        from euchre_app.reports.pages import HTML_PAGE, report_page

        check_apart([html], possible_paths(*agents))
        check_output(html, HTML_PAGE)
        saves.append(lambda report: write_atomically(html, report_page("Benchmark", report)))

    def leave_out(failure: euchre_evaluation.Disqualification) -> None:
        output.tell(f"Not rated: {failure.cause}")
        missing.append(failure)

    has_several = len(agents) > 1
    try:
        with output.progress_bar("benchmark") as progress:
            for result in euchre_evaluation.benchmark_each(
                agents,
                minutes=minutes,
                seed=seed,
                threads=threads,
                timeout=timeout,
                progress=progress,
                on_failure=leave_out if has_several else None,
            ):
                results.append(result)
    finally:
        # The agents that have finished are reported even after Ctrl-C.
        for agent in agents[len(results) + len(missing) :]:
            missing.append(euchre_evaluation.Disqualification(agent, "the command was stopped"))
        if results:
            shown = euchre_evaluation.Benchmarks(results, missing) if has_several else results[0]
            output.report(shown, as_json, [partial(save, shown.report()) for save in saves])
    if missing:
        raise Exit(1)


def tournament(
    agents: Annotated[list[str], Argument(help="The agents to rank.")],
    against: Annotated[
        list[str] | None, Option(metavar="A,B", help="Fixed opponents, met on common deals.")
    ] = None,
    cross_play: Annotated[
        bool,
        Option("--cross-play", help="Partner every agent with every other, against the opponents."),
    ] = False,
    results: Annotated[Path | None, Option(help="Keep matches in this file for reuse.")] = None,
    assume_unchanged: Annotated[
        bool,
        Option("--assume-unchanged", help="Also reuse the matches of agents with no fingerprint."),
    ] = False,
    games: Games = None,
    hands: Hands = None,
    picture: Annotated[Path | None, Option(help="Draw the heat map: .png, .svg or .pdf.")] = None,
    html: Annotated[Path | None, Option(help="Write a leaderboard as one page.")] = None,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Play a round robin, or against fixed opponents; 2,000 games a match unless told otherwise.

    An agent that fails is disqualified. The others finish, and the exit status is then 1.
    """
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules
    from euchre_env._support.files import check_apart, check_output, write_atomically

    opponents = []
    for text in against or []:
        opponents.extend(split_specs(text))
    check_apart([picture, html, results], possible_paths(*agents, *opponents))
    saves: list[Callable[[euchre_evaluation.Tournament], None]] = []
    if picture:
        from euchre_env.render.report.plots import check_picture_path, save_picture
        from euchre_evaluation.tournaments.result import heat_map

        check_picture_path(picture)
        saves.append(lambda result: save_picture(heat_map(result), picture))
    if html:
        from euchre_app.reports.pages import HTML_PAGE, report_page

        check_output(html, HTML_PAGE)
        title = "Cross-play" if cross_play else "Leaderboard"
        saves.append(lambda result: write_atomically(html, report_page(title, result.report())))
    work = partial(
        euchre_evaluation.tournament,
        agents,
        against=opponents,
        cross_play=cross_play,
        results=results,
        assume_unchanged=assume_unchanged,
        games=games,
        hands=hands,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
        timeout=timeout,
    )
    if output.run("tournament", work, as_json, saves).disqualified:
        raise Exit(1)
