"""A lower bound on an agent's exploitability, from the best of several responses to it.

The built-in bots and networks are tried first, as baselines. Then a network is trained against the
frozen agent, and last comes a search that has the agent's own policy as its opponent model.
"""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from euchre_agents.agent import Agent, require_no_memory
from euchre_agents.bots.bot import BOT_KINDS
from euchre_agents.external.trust import trust
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.search.master import THOROUGH_WORLDS, Master
from euchre_agents.specs import (
    CHAMPIONS,
    AgentLike,
    as_built_in,
    make,
    open_agents,
    parse,
    path_spec,
    printable_spec,
    weights_path,
)
from euchre_env._support.extras import MissingExtraError
from euchre_env._support.files import write_atomically
from euchre_env._support.manifest import Manifest, as_typed, require_same
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.hands import max_hand_points
from euchre_evaluation.matches.intervals import Estimate, t_critical_value
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play_all
from euchre_evaluation.matches.results import MatchResult
from euchre_training.config import TrainConfig
from euchre_training.runs.folder import Origin, RunFolder, SavedRun
from euchre_training.runs.progress import RoundCallback
from euchre_training.runs.ranks import ONE_RANK
from euchre_training.trainer import train_in

DEFAULT_EVAL_HANDS = 100_000
DEFAULT_SEARCH_HANDS = 4000

_CHAMPION = "builtin:champion"
_ALWAYS_RATED = ("builtin:heuristic", _CHAMPION)
# These play a short match, and the full one only if they may be the best.
_SCREENED = [*(name for name in BOT_KINDS if name != "heuristic"), *CHAMPIONS[:-1], "portable"]
_SCREENING_HANDS = 4000
_AN_OBJECT = "an object"  # The run has this as its `guest` if the agent has no spec.
_SEARCH_STREAM = 9  # The search's deals come from this child of the seed, which no run uses.
_REPORT_HANDS = 4000
_REPORT_SECONDS = 60
_DONE_FILE = "exploit.done"  # This empty file is written once all the responses have been rated.

_log = logging.getLogger("euchre")


@dataclass(frozen=True, kw_only=True)
class Exploitability(MatchResult):
    """The responses to an agent. Its own figures are those of the best, which is `agents["a"]`.

    Its interval is wider than that response's own, to allow for having chosen the best.
    """

    baselines: dict[str, MatchResult]  # by name: built-in agents, and the agent's own network
    learned: MatchResult  # the network that was trained against the agent
    searched: MatchResult | None  # the search that knows its policy, if that played

    def report(self) -> Report:
        agent = self.agents["b"].name
        rows = []
        for match in filter(None, (*self.baselines.values(), self.learned, self.searched)):
            points = signed(match.points_per_hand, match.points_per_hand_ci)
            rows.append((match.agents["a"].name, f"{match.hands:,}", points))
        bound = signed(self.points_per_hand, self.points_per_hand_ci)
        return [
            TextTable((f"against {agent}", "hands", "points a hand, with 95% interval"), rows),
            "",
            f"{bound} is a lower bound on how far {agent} can be exploited. Seed {self.seed}.",
            f"It is what {self.agents['a'].name} wins. The interval allows for choosing the best.",
        ]


@dataclass(frozen=True)
class _Target:
    """The frozen agent, and how responses to it are rated."""

    agent: Agent
    config: TrainConfig

    def rate(self, responses: Iterable[Agent], hands: int, seed: int) -> list[MatchResult]:
        size = Size.hands(hands)
        matches = [Match(each, self.agent, size, seed, self.config.rules) for each in responses]
        return [tally.result for tally in play_all(matches, self.config.threads)]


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
    assume_unchanged: bool = False,
    on_progress: RoundCallback | None = None,
) -> Exploitability:
    """Find a lower bound on the points a hand that a team can win from `agent`, at 0-0.

    docs/methods/evaluation.md#exploitability describes the responses. Each is rated on
    `eval_hands`, but the search plays `search_hands`: by default 4,000, or `eval_hands` if that is
    fewer. It queries the agent thousands of times for each move, so by default it does not play an
    agent that searches too, such as `pimc` and `master`.

    With `out`, the trained response is kept as a run. After an interruption, the same call resumes
    its training under the same seed, and the ratings start over. A folder is refused if it was
    started with another agent, budget, seed or rules. Without `assume_unchanged`, it is also
    refused if the agent's fingerprint has changed, or if it has none and the work is finished.
    """
    # Bad counts are refused now, rather than after the training.
    Size.hands(eval_hands)
    if search_hands:
        Size.hands(search_hands)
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
        require_no_memory(frozen)
        path = Path(out or stack.enter_context(TemporaryDirectory()))
        origin: Origin = {"exploited": frozen.name, "fingerprint": frozen.fingerprint}
        folder = stack.enter_context(RunFolder(path, origin))
        saved = folder.claim(resuming=folder.holds_run())
        if saved:
            if seed is None:
                config = replace(config, seed=saved.config.seed)
            _require_same_work(path, saved, config, frozen, assume_unchanged)
            config = replace(saved.config, threads=config.threads, report_hands=config.report_hands)
            for code in config.guest_code():
                trust(code)  # The caller has just named it.
            _log.info("Going on from %s hands of training in %s.", f"{saved.progress.hands:,}", out)

        target = _Target(frozen, config)
        own_network = _own_network(agent)
        baselines = _rate_baselines(target, own_network, eval_hands)
        if not saved:
            starts = [*own_network, _CHAMPION]
            best_start = max(starts, key=lambda spec: baselines[spec].points_per_hand)
            config = replace(config, init=best_start)

        training = train_in(folder, ONE_RANK, config, saved, on_progress, co_player=frozen)
        if not training.finished:
            advice = f"; the same call goes on with the run in {out}" if out else ""
            raise EuchreError(f"stopped early{advice}")
        response = make(path)
        response.name = path_spec(path) if out else "best response"
        (learned,) = target.rate([response], eval_hands, config.seed)

        # The search asks its opponent thousands of times a move. Slow agents have small batches.
        if search_hands is None and frozen.batch_size > Master.batch_size:
            search_hands = min(eval_hands, DEFAULT_SEARCH_HANDS)
        searched = None
        if search_hands:
            champion_is_better = baselines[_CHAMPION].points_per_hand > learned.points_per_hand
            blueprint = make(_CHAMPION) if champion_is_better else response
            searched = _rate_search(target, blueprint, search_hands)
        write_atomically(path / _DONE_FILE, b"")
    return _conclude(list(baselines.values()), learned, searched)


def _training_settings(agent: AgentLike) -> dict[str, Any]:
    """The settings under which `agent` is both opponents in every hand, and only points count."""
    return {
        "guest": agent if isinstance(agent, str | Path) else _AN_OBJECT,
        "guest_partner_share": 0,
        "guest_opponents_share": 1,
        "reward": "points",
        "score_share": 0,
        "other_rules_share": 0,
    }


def _own_network(agent: AgentLike) -> list[str]:
    """Return the spec of the agent's network when it plays greedily, or none if it has none."""
    if not (isinstance(agent, str | Path) and (path := weights_path(agent))):
        return []
    spec = as_built_in(parse(agent).text)
    return [f"{spec}@0" if StoredNetwork(path).description.play_temperature else spec]


def _require_same_work(
    path: Path, saved: SavedRun, config: TrainConfig, agent: Agent, assume_unchanged: bool
) -> None:
    def manifest(config: TrainConfig, name: str, fingerprint: str | None) -> Manifest:
        (spec,) = config.guests
        settings = {
            "agent": name if spec == _AN_OBJECT else printable_spec(spec),
            "minutes": config.minutes,
            "hands": config.hands,
            "seed": config.seed,
            "rules": config.rules.to_dict(),
        }
        return Manifest(as_typed(settings), {agent.name: fingerprint})

    trained_against = saved.origin.get("exploited")
    if trained_against is None:
        raise EuchreError(f"{path} holds another run, not a best response: choose a new folder")
    fingerprint = saved.origin.get("fingerprint")
    # Unfinished work on an agent without a fingerprint goes on. Once it is finished, the agent's
    # author may have mended the holes that it knows, and left others.
    if fingerprint is None and agent.fingerprint is None and not (path / _DONE_FILE).exists():
        assume_unchanged = True
    stored = manifest(saved.config, trained_against, fingerprint)
    wanted = manifest(config, agent.name, agent.fingerprint)
    require_same(path, stored, wanted, assume_unchanged=assume_unchanged)


def _rate_baselines(target: _Target, own_network: list[str], hands: int) -> dict[str, MatchResult]:
    """Rate the agents that need no training, by spec. Leave out those that are clearly behind."""
    seed = target.config.seed
    always_rated = [*_ALWAYS_RATED, *own_network]
    agents = {spec: make(spec) for spec in always_rated}
    for spec in map(as_built_in, _SCREENED):
        with suppress(MissingExtraError):  # `portable` exists only with the extra `onnx`.
            agents[spec] = make(spec)

    screening = target.rate(agents.values(), min(hands, _SCREENING_HANDS), seed)
    to_reach = max(match.points_per_hand_ci[0] for match in screening)
    for spec, match in zip(list(agents), screening, strict=True):
        if spec not in always_rated and match.points_per_hand_ci[1] < to_reach:
            del agents[spec]
    return dict(zip(agents, target.rate(agents.values(), hands, seed), strict=True))


def _rate_search(target: _Target, blueprint: Agent, hands: int) -> MatchResult:
    search = Master(blueprint, THOROUGH_WORLDS, target.agent)
    search.name = "a search that knows it"
    (result,) = target.rate([search], hands, child_seed(target.config.seed, _SEARCH_STREAM))
    return result


def _conclude(
    baselines: list[MatchResult], learned: MatchResult, searched: MatchResult | None
) -> Exploitability:
    """Take the best response, with Bonferroni's interval, since the best may have been lucky."""
    responses = [learned, *baselines]
    best = max(responses, key=lambda match: match.points_per_hand)
    if searched:
        responses.append(searched)
        # The search has played fewer hands, so its lead must also hold at the lower end.
        leads = searched.points_per_hand > best.points_per_hand
        if leads and searched.points_per_hand_ci[0] > best.points_per_hand_ci[0]:
            best = searched

    widening = t_critical_value(best.hands, len(responses)) / t_critical_value(best.hands)
    margin = widening * best.points.margin
    limit = max_hand_points(best.rules.lone_march_points)
    bound = Estimate.around(best.points_per_hand, margin).within(-limit, limit)
    return Exploitability(
        **vars(replace(best, seed=learned.seed, points_per_hand_ci=bound.ci)),
        baselines={match.agents["a"].name: match for match in baselines},
        learned=learned,
        searched=searched,
    )
