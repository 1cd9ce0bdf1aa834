"""The commands that rate agents in matches: `verify`, `evaluate` and `stats`."""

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
    parse_pool,
    possible_paths,
)


def verify(
    agent: Annotated[
        str | None, Argument(help="The agent to check.", show_default="heuristic and club")
    ] = None,
    games: Annotated[
        int | None,
        Option(help="Games in each match.", show_default="100,000, or 4,000 for an AGENT"),
    ] = None,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Check that the heuristic, or another agent, wins 97% of games against random play.

    The exit status is 0 if that holds, and 1 if it fails or the games are too few to tell.
    """
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules

    work = partial(
        euchre_evaluation.verify,
        games,
        agent=agent,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
        timeout=timeout,
    )
    if not output.run("verifying", work, as_json).holds:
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
            help="Rate A from far fewer hands. It takes time, so it pays only for a slow agent.",
        ),
    ] = False,
    reference: Annotated[
        str | None,
        Option(
            help="With --luck-adjusted: the policy to compare A's moves with.",
            show_default="B or heuristic",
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
    """Play A against B in duplicate; 2,000 games, or 2,000 hands if luck-adjusted, by default.

    B and the partners may each be a pool: specs with commas between them, or a TOML table of
    weights such as `{heuristic = 3, "champion@0.2" = 1}`.
    """
    import euchre_evaluation
    from euchre_app import output
    from euchre_env import Rules
    from euchre_env._support.files import check_apart

    opponents = parse_pool(b)
    partners_a = parse_pool(partner_a) if partner_a else []
    partners_b = parse_pool(partner_b) if partner_b else []
    inputs = possible_paths(a, reference, *opponents, *partners_a, *partners_b)
    check_apart([per_deal, record], inputs)
    work = partial(
        euchre_evaluation.evaluate_in_detail,
        a,
        opponents,
        games=games,
        hands=hands,
        partner_a=partners_a if partner_a else None,
        partner_b=partners_b if partner_b else None,
        luck_adjusted=luck_adjusted,
        reference=reference,
        until_clear=until_clear,
        margin=margin,
        per_deal=per_deal,
        breakdown=breakdown,
        record=record,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
        timeout=timeout,
    )
    output.run(f"{a} against {b}", work, as_json)


def stats(
    agent: Annotated[
        str, Argument(help="The agent that plays all four seats.", show_default="heuristic")
    ] = "builtin:heuristic",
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

    work = partial(
        euchre_evaluation.table_stats,
        agent,
        games,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
        timeout=timeout,
    )
    output.run("self-play", work, as_json)
