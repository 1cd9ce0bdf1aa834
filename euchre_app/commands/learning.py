"""The commands that train and tune: `demo`, `train`, `exploit` and `tune`.

Each imports what it needs when it runs, so that `euchre --help` starts quickly.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from euchre_app.options import (
    INTERRUPTED,
    AsJson,
    ConfigFile,
    FreshSeed,
    Interrupted,
    KeepEvery,
    Minutes,
    RuleSettings,
    Seed,
    Settings,
    Threads,
    TrainingHands,
)

if TYPE_CHECKING:
    from euchre_training.runs.progress import Progress, RoundCallback
    from euchre_training.trainer import TrainResult
    from euchre_training.tuning import Tuning


def demo(
    out: Annotated[
        Path | None, Option(help="The run's folder.", show_default="runs/demo-N")
    ] = None,
    minutes: Annotated[float, Option(help="Train for this long.")] = 1.0,
    seed: FreshSeed = None,
    as_json: AsJson = False,
) -> None:
    """Verify the heuristic, train an agent for a minute, and rate it."""
    import euchre_evaluation
    import euchre_training
    from euchre_app import output
    from euchre_env.envs.episodes import seed_or_random

    def print_heading(step: str) -> None:
        stream = sys.stderr if as_json else output.result_stream()
        print(f"\n{step}\n", file=stream, flush=True)

    seed = seed_or_random(seed)
    config = euchre_training.TrainConfig.of(
        {"minutes": minutes, "seed": seed, "report_seconds": 15}
    )

    print_heading("1. Does the heuristic win 97 games in 100 against random play?")
    with output.progress_bar("verifying") as progress:
        verification = euchre_evaluation.verify(seed=seed, progress=progress)
    if not as_json:
        output.show(verification.report())

    out = out or _create_demo_folder()
    print_heading(f"2. Training an agent into {out}")
    with _training_progress(partial(_command_line, "train", out=out, resume=True)) as on_progress:
        _exit_if_stopped(euchre_training.train(out, config, on_progress))

    print_heading("3. The trained agent against the heuristic, on deals it has not seen")
    with output.progress_bar("rating") as progress:
        match = euchre_evaluation.evaluate(
            out, "builtin:heuristic", games=4000, seed=seed, progress=progress
        )
    if as_json:
        output.print_json(match.to_dict() | {"verify": verification.to_dict()})
    else:
        output.show(match.report())


def train(
    out: Annotated[Path, Option(help="A new folder for the run. It then names the agent.")],
    minutes: Minutes = None,
    hands: TrainingHands = None,
    seed: Annotated[int | None, Option(help="The seed of the deals and first weights.")] = None,
    algorithm: Annotated[
        str | None, Option(help="rollouts, ppo, clone, or PATH.py:NAME.", show_default="rollouts")
    ] = None,
    init: Annotated[
        str | None,
        Option(help="A network to fine-tune, a teacher, or none.", show_default="heuristic"),
    ] = None,
    config: ConfigFile = None,
    setting: Settings = None,
    keep_every: KeepEvery = None,
    network: Annotated[str | None, Option(metavar="MODULE:NAME", help="Your network.")] = None,
    reward: Annotated[str | None, Option(metavar="MODULE:NAME", help="Your reward.")] = None,
    device: Annotated[str | None, Option(help="cpu or cuda.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out.")] = False,
    assume_unchanged: Annotated[
        bool, Option("--assume-unchanged", help="Resume although a file that it uses has changed.")
    ] = False,
    rule: RuleSettings = None,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Train a network by self-play, by default for 5 minutes.

    The file of --config has the house rules in a `[rules]` table. --set and the named options
    override the file, and either of --minutes and --hands replaces both of its limits.
    """
    import euchre_training
    from euchre_app import output
    from euchre_app.settings import gather_settings

    settings = gather_settings(
        config,
        setting or (),
        rule or (),
        minutes=minutes,
        hands=hands,
        seed=seed,
        algorithm=algorithm,
        init=init,
        network=network,
        reward=reward,
        device=device,
        threads=threads,
        keep_every=keep_every,
    )
    with _training_progress(partial(_command_line, "train", out=out, resume=True)) as on_progress:
        if resume:
            result = euchre_training.resume(
                out, on_progress, assume_unchanged=assume_unchanged, **settings
            )
        else:
            train_config = euchre_training.TrainConfig.of(settings)
            result = euchre_training.train(out, train_config, on_progress)
    _exit_if_stopped(result)
    if result.leader:
        output.report(result, as_json)


def exploit(
    agent: Annotated[str, Argument(help="The frozen agent.")],
    out: Annotated[
        Path | None, Option(help="A new folder for the best response, or one to go on in.")
    ] = None,
    minutes: Minutes = None,
    hands: TrainingHands = None,
    eval_hands: Annotated[int, Option(help="Fresh hands to rate each response on.")] = 100_000,
    search_hands: Annotated[
        int | None, Option(help="Hands for the search; 0 for none.", show_default="up to 4,000")
    ] = None,
    assume_unchanged: Annotated[
        bool, Option("--assume-unchanged", help="Go on although the agent may have changed.")
    ] = False,
    rule: RuleSettings = None,
    seed: FreshSeed = None,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far an agent can be exploited, by training and by searching against it.

    The training takes 5 minutes by default.
    """
    import euchre_training
    from euchre_agents.specs import as_built_in
    from euchre_app import output
    from euchre_env import Rules

    options: dict[str, Any] = {
        "out": out,
        "minutes": minutes,
        "hands": hands,
        "eval_hands": eval_hands,
        "search_hands": search_hands,
        "assume_unchanged": assume_unchanged,
        "seed": seed,
        "threads": threads,
    }
    same_command = partial(
        _command_line, "exploit", as_built_in(agent), **options, rule=rule, json=as_json
    )
    with _training_progress(same_command if out else None, resumable=True) as on_progress:
        rules = Rules.parse(rule or ())
        result = euchre_training.exploit(agent, **options, rules=rules, on_progress=on_progress)
    output.report(result, as_json)


def tune(
    out: Annotated[Path, Option(help="Where to write the parameters, which name an agent.")] = Path(
        "tuned.json"
    ),
    start: Annotated[Path | None, Option(help="Parameters to start from.")] = None,
    hands: Annotated[int | None, Option(help="Hands in each trial.")] = None,
    sweeps: Annotated[int | None, Option(help="The most sweeps; 0 only measures.")] = None,
    rule: RuleSettings = None,
    seed: Seed = 0,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Tune the heuristic's parameters by playing it against itself in duplicate."""
    from euchre_agents.bots.parameters import load_parameters, save_parameters
    from euchre_app import output
    from euchre_env import EuchreError, Rules
    from euchre_env._support.files import check_output
    from euchre_env._support.locks import locked_file
    from euchre_training import tuning

    def save(result: Tuning) -> None:
        check_output(out)  # A program that takes no lock may have written it meanwhile.
        save_parameters(result.parameters, out)
        command = _command_line("evaluate", out, "builtin:heuristic")
        output.tell(f"Wrote {out}. Rate it with: {command}")

    if out.suffix.lower() != ".json":
        raise EuchreError(f"--out must end in .json to load as an agent, not {out}")
    work = partial(
        tuning.tune,
        load_parameters(start) if start else None,
        hands=tuning.DEFAULT_HANDS if hands is None else hands,
        sweeps=tuning.MAX_SWEEPS if sweeps is None else sweeps,
        rules=Rules.parse(rule or ()),
        seed=seed,
        threads=threads,
    )
    check_output(out)
    with locked_file(out):
        check_output(out)  # Another tuning may have ended just before we had the lock.
        output.run("tuning", work, as_json, [save])


def _create_demo_folder() -> Path:
    """Create the first free runs/demo-N. Only one of several commands can create a folder."""
    parent = Path("runs")
    parent.mkdir(exist_ok=True)
    number = 1
    while True:
        folder = parent / f"demo-{number}"
        try:
            folder.mkdir()
        except FileExistsError:
            number += 1
        else:
            return folder


def _command_line(command: str, *agents: str | Path, **options: object) -> str:
    """Write a `euchre` command for the user's shell. A list is an option that is repeated."""
    from euchre_agents.specs import printable_spec
    from euchre_env._support.shell import shell_command

    words = ["euchre", command, *map(printable_spec, agents)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, list):
            for item in value:
                words += [flag, str(item)]
        elif value is not None and value is not False:
            words += [flag, str(value)]
    return shell_command(*words)


@contextmanager
def _training_progress(
    resume_command: Callable[[], str] | None, resumable: bool = False
) -> Iterator[RoundCallback]:
    """Show a bar with the current strength or, if stderr is no terminal, a line for each report.

    An interruption prints `resume_command()` once there is a report to go on from, or at any time
    if the work is `resumable` from its start. Its specs depend on the runs that exist by then.
    """
    from euchre_app import output
    from euchre_training.runs.progress import report_line

    shown_report: dict[str, Any] | None = None

    def on_progress(done: float, progress: Progress) -> None:
        nonlocal shown_report
        if not progress.reports:
            update_bar(done)
            return
        report = progress.reports[-1]
        if report != shown_report and not sys.stderr.isatty():
            output.tell(report_line(report))
        shown_report = report
        update_bar(done, report_line(report))

    try:
        with output.progress_bar("training") as update_bar:
            yield on_progress
    except Interrupted:
        if not resume_command or not (resumable or shown_report):
            raise
        status = "Saved" if shown_report else "Interrupted"
        output.tell(f"{status}. Go on with: {resume_command()}")
        raise Exit(INTERRUPTED) from None


def _exit_if_stopped(result: TrainResult) -> None:
    """Under torchrun, a rank also stops when it was another that got the signal."""
    if not result.finished:
        raise Exit(INTERRUPTED)
