"""The commands for experiments: `sweep`, `dataset`, `export` and `compile`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from euchre_app.options import (
    TIMEOUT,
    AsJson,
    ConfigFile,
    FreshSeed,
    KeepEvery,
    RuleSettings,
    Settings,
    Threads,
    Timeout,
    TrainingHands,
)


def sweep(
    out: Annotated[Path, Option(help="The sweep's folder. Give it again to resume.")],
    vary: Annotated[
        list[str] | None, Option(metavar="NAME=A,B", help="A setting's values; repeat for a grid.")
    ] = None,
    seeds: Annotated[int, Option(help="Training seeds for each variant; at least 2.")] = 3,
    minutes: Annotated[float | None, Option(help="Train each run for this much CPU time.")] = None,
    hands: TrainingHands = None,
    config: ConfigFile = None,
    setting: Settings = None,
    keep_every: KeepEvery = None,
    against: Annotated[
        str, Option(help="The opponent in the ratings.", show_default="heuristic")
    ] = "builtin:heuristic",
    partner: Annotated[
        str | None, Option(help="The partner in the ratings.", show_default="the run itself")
    ] = None,
    eval_hands: Annotated[int, Option(help="Hands in each rating.")] = 100_000,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    backend: Annotated[
        Literal["dask", "ray"] | None,
        Option(help="Train and rate on a cluster that shares the sweep's folder."),
    ] = None,
    assume_unchanged: Annotated[
        bool, Option("--assume-unchanged", help="Go on although files or code may have changed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train each variant under several seeds, and compare them; 5 CPU minutes a run by default.

    The training seeds count up from `--set seed=N`, and --seed is that of the ratings' deals.
    --threads is the number of runs at a time. Each run is rated at five points of its training,
    unless you give `--set keep_count=N` or --keep-every.
    """
    import euchre_training
    from euchre_app import output
    from euchre_app.reports import sweep as sweep_report
    from euchre_app.settings import gather_settings, varied_settings
    from euchre_training.sweeps.workers import cluster

    settings = gather_settings(
        config, setting or (), rule or (), minutes=minutes, hands=hands, keep_every=keep_every
    )
    work = partial(
        euchre_training.sweep,
        out,
        varied_settings(vary or ()),
        settings,
        seeds=seeds,
        against=against,
        partner=partner,
        rating_hands=eval_hands,
        seed=seed,
        threads=threads,
        assume_unchanged=assume_unchanged,
    )
    output.reserve_stdout()  # A cluster's client may print.
    with cluster(backend):
        output.run("sweeping", work, as_json, sweep_report.saves(out))
    output.tell(f"The table, the JSON and the plot are in {out}.")


def dataset(
    agent: Annotated[str, Argument(help="The agent that plays all four seats.")],
    hands: Annotated[int, Option(help="The number of hands to write.")],
    out: Annotated[Path, Option(help="A new folder.")],
    relative: Annotated[
        bool, Option("--relative", help="Number suits as suits='relative' does.")
    ] = False,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    timeout: Timeout = TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Write an agent's decisions as safetensors shards."""
    import euchre_training
    from euchre_app import output
    from euchre_env import Rules

    work = partial(
        euchre_training.write_dataset,
        agent,
        hands,
        out,
        suits="relative" if relative else "absolute",
        seed=seed,
        rules=Rules.parse(rule or ()),
        threads=threads,
        timeout=timeout,
    )
    output.run(agent, work, as_json)
    output.tell(f"The dataset is in {out}.")


def export(
    agent: Annotated[str, Argument(help="A trained network that reads the observation.")],
    out: Annotated[Path, Option(help="The .onnx file to write. It then names the agent.")],
) -> None:
    """Write a network as an ONNX file, which runs without this package."""
    import euchre_agents
    from euchre_agents.specs import printable_spec
    from euchre_app import output
    from euchre_env._support.shell import shell_command

    output.reserve_stdout()
    euchre_agents.export(agent, out)
    rating_command = shell_command("euchre", "benchmark", printable_spec(out))
    output.say(f"Wrote {out}. Rate it with: {rating_command}")


def compile_everything(threads: Threads = None) -> None:
    """Compile every feature now, as for a container's image or a cluster's shared folder.

    The code goes to NUMBA_CACHE_DIR if that is set, and serves processors of this kind only.
    """
    from euchre_app import output
    from euchre_app.compiling import fill_cache

    with output.progress_bar("compiling") as progress:
        fill_cache(threads, progress)
    output.say("Every feature is compiled.")
