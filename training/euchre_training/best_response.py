"""Lower bounds on an agent's exploitability, from two approximate best responses.

One is a network that is trained against the frozen agent. The other is a search that has the
agent's own policy as its opponent model.
"""

import logging
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from euchre_agents.agent import Agent
from euchre_agents.external.trust import trust
from euchre_agents.search.master import THOROUGH_WORLDS, Master
from euchre_agents.specs import AgentLike, make, open_agents, weights_path
from euchre_env._support.files import write_atomically
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.match import board_count, evaluate
from euchre_evaluation.matches.results import MatchResult
from euchre_training.config import TrainConfig
from euchre_training.runs.folder import Origin, RunFolder, SavedRun
from euchre_training.runs.progress import RoundCallback
from euchre_training.runs.ranks import ONE_RANK
from euchre_training.trainer import train_in

DEFAULT_EVAL_HANDS = 100_000
DEFAULT_SEARCH_HANDS = 4000

_SEARCH_STREAM = 9  # The search's deals come from this child of the seed, which no run uses.
_REPORT_HANDS = 4000
_REPORT_SECONDS = 60
_DONE_FILE = "exploit.done"  # This empty file is written once both responses have been rated.

_log = logging.getLogger("euchre")


@dataclass(frozen=True, kw_only=True)
class Exploitability(MatchResult):
    """Both best responses to an agent. Its own figures repeat the one with the higher bound."""

    learned: MatchResult
    searched: MatchResult | None

    def report(self) -> Report:
        agent = self.agents["b"].name
        rows = []
        for match in filter(None, (self.learned, self.searched)):
            points = signed(match.points_per_hand, match.points_per_hand_ci)
            rows.append((match.agents["a"].name, f"{match.hands:,}", points))
        bound = signed(self.points_per_hand, self.points_per_hand_ci)
        return [
            TextTable((f"against {agent}", "hands", "points a hand, with 95% interval"), rows),
            "",
            f"{bound} is a lower bound on how far {agent} can be exploited. Seed {self.seed}.",
        ]


def exploit(
    agent: AgentLike,
    *,
    out: str | Path | None = None,
    minutes: float | None = None,
    hands: int | None = None,
    eval_hands: int = DEFAULT_EVAL_HANDS,
    search_hands: int | None = None,
    rules: Rules = DEFAULT_RULES,
    seed: int | None = None,
    threads: int | None = None,
    on_progress: RoundCallback | None = None,
) -> Exploitability:
    """Find two lower bounds on the points a hand that a team can win from `agent`, at 0-0.

    The first is from a network that is trained against it. That starts from the agent's weights if
    it has any, and else from random ones. The second is from a search that knows the agent's
    policy. It plays `search_hands`: by default 4,000 or `eval_hands` if that is fewer, and none
    against an agent that searches too.

    After an interruption, the same call goes on with the work in `out`, under the same seed.
    """
    # Bad counts are refused now, rather than after the training.
    board_count(None, eval_hands)
    if search_hands:
        board_count(None, search_hands)
    settings = _training_settings(agent) | {
        "minutes": minutes,
        "hands": hands,
        "rules": rules,
        "seed": seed_or_random(seed),
        "threads": threads,
        "report_seconds": _REPORT_SECONDS,
        "report_hands": min(eval_hands, _REPORT_HANDS),
    }
    config = TrainConfig.of(settings)

    with ExitStack() as stack:
        (frozen,) = stack.enter_context(open_agents(agent))
        path = Path(out or stack.enter_context(TemporaryDirectory()))
        origin: Origin = {"exploited": frozen.name, "fingerprint": frozen.fingerprint}
        folder = stack.enter_context(RunFolder(path, origin))
        saved = folder.claim(resuming=folder.holds_run())
        if saved:
            if seed is None:
                config = replace(config, seed=saved.config.seed)
            _require_same_agent(path, saved, frozen)
            _require_same_settings(path, saved.config, config)
            config = replace(saved.config, threads=config.threads, report_hands=config.report_hands)
            for code in config.guest_code():
                trust(code)  # The caller has just named it.
            _log.info("Going on from %s hands of training in %s.", f"{saved.progress.hands:,}", out)

        training = train_in(folder, ONE_RANK, config, saved, on_progress, co_player=frozen)
        if not training.finished:
            advice = f"; the same call goes on with the run in {out}" if out else ""
            raise EuchreError(f"stopped early{advice}")
        response = make(path)
        response.name = str(out or "best response")
        result = _rate_responses(response, frozen, config, eval_hands, search_hands)
        write_atomically(path / _DONE_FILE, b"")
    return result


def _training_settings(agent: AgentLike) -> dict[str, Any]:
    """The settings under which `agent` is both opponents in every hand, and only points count."""
    return {
        "guest": str(agent) if isinstance(agent, str | Path) else "an object",
        "init": str(agent) if weights_path(agent) else "heuristic",
        "guest_partner_share": 0,
        "guest_opponents_share": 1,
        "reward": "points",
        "score_share": 0,
        "other_rules_share": 0,
    }


def _require_same_agent(path: Path, saved: SavedRun, agent: Agent) -> None:
    trained_against = saved.origin.get("exploited")
    if trained_against is None:
        cause = "holds another run, not a best response"
    elif trained_against != agent.name:
        cause = f"holds a best response to {trained_against}, not to {agent.name}"
    elif saved.origin.get("fingerprint") != agent.fingerprint:
        cause = f"holds a best response to {agent.name}, which has changed since"
    elif agent.fingerprint is None and (path / _DONE_FILE).exists():
        # Its author may have mended the holes that this response knows, and left others.
        cause = (
            f"holds a finished best response to {agent.name}, which declares no fingerprint "
            "and so may have changed since"
        )
    else:
        return
    raise EuchreError(f"{path} {cause}: choose a new folder")


def _require_same_settings(path: Path, saved: TrainConfig, wanted: TrainConfig) -> None:
    def deciding_settings(config: TrainConfig) -> dict[str, Any]:
        names = ("minutes", "hands", "seed", "guest")
        return {name: getattr(config, name) for name in names} | config.rules.to_dict()

    def text(value: object) -> object:
        return "unset" if value is None else value

    saved_settings = deciding_settings(saved)
    for name, value in deciding_settings(wanted).items():
        if saved_settings[name] != value:
            raise EuchreError(
                f"the best response in {path} has {name}={text(saved_settings[name])}, "
                f"not {text(value)}: give the same settings, or choose a new folder"
            )


def _rate_responses(
    response: Agent, frozen: Agent, config: TrainConfig, eval_hands: int, search_hands: int | None
) -> Exploitability:
    """Play the trained `response`, and then the search, against `frozen` in duplicate."""
    seed = config.seed
    rate = partial(evaluate, b=frozen, seed=seed, rules=config.rules, threads=config.threads)
    learned = rate(response, hands=eval_hands)

    # The search asks its opponent thousands of times a move. Slow agents have small batches.
    is_fast = frozen.batch_size > Master.batch_size
    if search_hands is None and is_fast:
        search_hands = min(eval_hands, DEFAULT_SEARCH_HANDS)
    searched = None
    if search_hands:
        champion = make("champion")
        champion_points = rate(champion, hands=eval_hands).points_per_hand
        blueprint = champion if champion_points > learned.points_per_hand else response
        search = Master(blueprint, THOROUGH_WORLDS, frozen)
        search.name = "a search that knows it"
        searched = rate(search, hands=search_hands, seed=child_seed(seed, _SEARCH_STREAM))

    best = learned
    if searched and searched.points_per_hand_ci[0] > learned.points_per_hand_ci[0]:
        best = searched
    return Exploitability(**vars(replace(best, seed=seed)), learned=learned, searched=searched)
