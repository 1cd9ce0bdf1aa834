"""The commands that rate agents in matches: `verify`, `evaluate` and `stats`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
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
    parse_pool,
    possible_paths,
)


def verify(
    games: Annotated[int, Option(help="Games in each match.")] = 100_000,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Check that the heuristic wins 97% of games against random play."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules

    with output.progress_bar("verifying") as progress:
        result = euchre_evaluation.verify(
            games, seed=seed, rules=Rules.parse(rule or ()), threads=threads, progress=progress
        )
    output.report(result, as_json)
    if not result.holds:
        raise Exit(1)


def evaluate(
    a: Annotated[str, Argument(help="The agent whose result is reported.")],
    b: Annotated[str, Argument(help="Its opponent, or a pool such as club,novice.")],
    games: Games = None,
    hands: Hands = None,
    partner_a: Annotated[str | None, Option(help="A's partner or a pool, if not A.")] = None,
    partner_b: Annotated[str | None, Option(help="B's partner or a pool, if not B.")] = None,
    luck_adjusted: Annotated[
        bool,
        Option(
            "--luck-adjusted",
            help="Rate A's decisions over all likely cards, which needs far fewer hands.",
        ),
    ] = False,
    reference: Annotated[
        str | None,
        Option(
            help="With --luck-adjusted: the policy to compare A's moves with.", show_default="B"
        ),
    ] = None,
    until_clear: Annotated[
        bool, Option("--until-clear", help="Stop once the sign is known or the margin is met.")
    ] = False,
    margin: Annotated[
        float | None,
        Option(help="Stop early at this margin, in points a hand.", show_default="0.01"),
    ] = None,
    per_deal: Annotated[Path | None, Option(help="Write each deal's result as CSV.")] = None,
    breakdown: Annotated[bool, Option("--breakdown", help="Show where A gains and loses.")] = False,
    record: Annotated[
        Path | None,
        Option(
            help="Write the games into this new folder, or the first into this .egn file. "
            "With --breakdown, write the costliest deals instead."
        ),
    ] = None,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Play A against B in duplicate; 2,000 games, or 2,000 hands if luck-adjusted, by default."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import EuchreError, Rules
    from euchre_env._support.files import check_apart
    from euchre_env.records import record_files
    from euchre_evaluation.matches.deferred import deferring_failure
    from euchre_evaluation.matches.match import DEFAULT_MARGIN
    from euchre_evaluation.recorder import MAX_FILES, Recorder

    stopping_option = "--until-clear" if until_clear else "--margin"
    until_clear = until_clear or margin is not None
    if until_clear and breakdown:
        raise EuchreError(
            f"--breakdown needs a fixed number of games or hands: leave out {stopping_option}"
        )
    rules = Rules.parse(rule or ())
    players = (a, b, partner_a or a, partner_b or b)
    record_paths = record_files(record) if record else []
    pools = {text: parse_pool(text) for text in (b, partner_a, partner_b) if text}
    members = [member for pool in pools.values() for member in pool]
    check_apart([per_deal, *record_paths], possible_paths(a, reference, *members))
    recorder = Recorder(record, players, rules) if record else None
    if recorder and not breakdown:
        is_unlimited = until_clear and games is None and hands is None
        if is_unlimited and not recorder.single_file:
            raise EuchreError(
                f"--record writes a file for each game, and {stopping_option} may play any number "
                f"of games: add a limit of at most {MAX_FILES:,} with --games or --hands"
            )
        recorder.check_room(games, hands)

    watchers: list[euchre_evaluation.Watcher] = []
    saves: list[Callable[[], None]] = []
    breakdown_watcher = euchre_evaluation.Breakdown()

    def add_writer(writer: AbstractContextManager[euchre_evaluation.Watcher]) -> None:
        """Close each writer separately, so that the failure of one does not discard another."""
        own_stack = stack.enter_context(ExitStack())
        watchers.append(own_stack.enter_context(writer))
        saves.append(own_stack.close)

    def show() -> None:
        if as_json:
            fields = result.to_dict()
            if breakdown:
                fields["breakdown"] = breakdown_watcher.result().to_dict()
            output.print_json(fields)
        else:
            output.show(result.report())
            if breakdown:
                output.show(["", *breakdown_watcher.result().report()])

    with ExitStack() as stack:
        if per_deal:
            add_writer(euchre_evaluation.per_deal_csv(per_deal))
        if breakdown:
            watchers.append(breakdown_watcher)
        if recorder:
            stack.enter_context(recorder.locked())
            if breakdown:
                saves.append(lambda: recorder.write_hands(breakdown_watcher.costliest_hands()))
            else:
                add_writer(deferring_failure(recorder))
        with output.progress_bar(f"{a} against {b}") as progress:
            result = euchre_evaluation.evaluate(
                a,
                pools.get(b, b),
                games=games,
                hands=hands,
                partner_a=pools[partner_a] if partner_a else None,
                partner_b=pools[partner_b] if partner_b else None,
                luck_adjusted=luck_adjusted,
                reference=reference,
                until_clear=until_clear,
                margin=DEFAULT_MARGIN if margin is None else margin,
                rules=rules,
                seed=seed,
                threads=threads,
                timeout=timeout,
                watchers=watchers,
                progress=progress,
            )
        output.deliver(show, saves)


def stats(
    agent: Annotated[str, Argument(help="The agent that plays all four seats.")] = "heuristic",
    games: Annotated[int, Option(help="Games to play.")] = 10_000,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Show an agent's self-play statistics beside those of the club table."""
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules

    with output.progress_bar(agent) as progress:
        result = euchre_evaluation.table_stats(
            agent,
            games,
            rules=Rules.parse(rule or ()),
            seed=seed,
            threads=threads,
            timeout=timeout,
            progress=progress,
        )
    output.report(result, as_json)
