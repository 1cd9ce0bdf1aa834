"""The commands that compare agents in many matches: `benchmark` and `tournament`."""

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
    """Measure an agent's strength, teamwork and style on the standard suite."""
    import euchre_evaluation
    from euchre_agents.specs import open_agents
    from euchre_app import output
    from euchre_app.pages.markup import HTML_PAGE
    from euchre_env._support.files import check_apart, check_output, write_atomically
    from euchre_env.envs.episodes import seed_or_random
    from euchre_evaluation.matches.match import sub_progress
    from euchre_evaluation.suite.report import benchmark_report

    if html:
        check_apart([html], possible_paths(*agents))
        check_output(html, HTML_PAGE)
    seed = seed_or_random(seed)
    results: list[euchre_evaluation.Benchmark] = []

    def show() -> None:
        if not as_json:
            output.show(benchmark_report(results))
        elif len(agents) == 1:
            output.print_json(results[0].to_dict())
        else:
            shared = {"suite": results[0].suite, "seed": seed}
            output.print_json(shared | {"benchmarks": [result.to_dict() for result in results]})

    def save_page(path: Path) -> None:
        from euchre_app.pages.benchmark import benchmark_page

        write_atomically(path, benchmark_page(results))

    try:
        # All the agents are loaded first, so that a mistyped name is refused at once.
        with (
            output.progress_bar("benchmark") as progress,
            open_agents(*agents, timeout=timeout) as loaded,
        ):
            for number, agent in enumerate(loaded):
                result = euchre_evaluation.benchmark(
                    agent,
                    minutes=minutes,
                    seed=seed,
                    threads=threads,
                    progress=sub_progress(progress, number, len(loaded)),
                )
                results.append(result)
    finally:
        # The agents that have finished are reported even if a later one fails.
        if results:
            output.deliver(show, [lambda: save_page(html)] if html else [])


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
    games: Games = None,
    hands: Hands = None,
    picture: Annotated[Path | None, Option(help="Draw the table: .png, .svg or .pdf.")] = None,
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
    from euchre_app.pages.markup import HTML_PAGE
    from euchre_env import Rules
    from euchre_env._support.files import check_apart, check_output, write_atomically

    opponents = []
    for text in against or []:
        opponents.extend(split_specs(text))
    check_apart([picture, html, results], possible_paths(*agents, *opponents))
    result: euchre_evaluation.Tournament
    saves = []
    if picture:
        from euchre_app.reports import tournament_picture

        tournament_picture.check_path(picture)
        saves.append(lambda: tournament_picture.save_picture(result, picture))
    if html:
        from euchre_app.pages.tournament import tournament_page

        check_output(html, HTML_PAGE)
        saves.append(lambda: write_atomically(html, tournament_page(result)))
    with output.progress_bar("tournament") as progress:
        result = euchre_evaluation.tournament(
            agents,
            against=opponents,
            cross_play=cross_play,
            results=results,
            games=games,
            hands=hands,
            rules=Rules.parse(rule or ()),
            seed=seed,
            threads=threads,
            timeout=timeout,
            progress=progress,
        )
    output.report(result, as_json, saves)
    if result.disqualified:
        raise Exit(1)
