"""Rating the networks of a sweep's runs, in matches that differ in nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from euchre_agents.specs import AgentLike, make, open_agents
from euchre_env._support.manifest import Manifest, require_same
from euchre_env.core.rules import Rules
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play, play_all
from euchre_evaluation.matches.provenance import AgentIdentity, identities
from euchre_evaluation.matches.store import MatchStore
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.progress import ProgressCallback
from euchre_training.config import TrainConfig
from euchre_training.sweeps.results import Rating
from euchre_training.sweeps.training import PlannedRun, trust_named_code
from euchre_training.sweeps.workers import Workers


@dataclass(frozen=True)
class RatingPlan:
    """What every rating shares. `players` are the opponent, and then any partner."""

    players: Sequence[AgentLike]
    size: Size
    seed: int
    rules: Rules

    def match(self, network: Path) -> Match:
        opponent, *partner = map(make, self.players)
        return Match(make(network), opponent, self.size, self.seed, self.rules, *partner)


def rate_networks(
    networks: Sequence[tuple[PlannedRun, Sequence[Path]]],
    plan: RatingPlan,
    specs: Sequence[AgentLike],
    store: MatchStore,
    workers: Workers,
    progress: ProgressCallback,
) -> dict[Path, Rating]:
    """Rate the `networks` of each run, and play only the matches that `store` lacks.

    The players of `plan` are open agents, which were made from `specs`.
    """
    fingerprints = {path: make(path).fingerprint for _, paths in networks for path in paths}
    # A network may be in several files, as a run's last snapshot is. Only one of them is rated.
    path_to_rate = {fingerprint: path for path, fingerprint in fingerprints.items()}
    ratings: dict[Path, Rating] = {}
    for path in path_to_rate.values():
        if tally := store.find(plan.match(path)):
            ratings[path] = Rating(tally, reused=True)
    to_play = set(path_to_rate.values()) - ratings.keys()
    missing = {run.folder: [path for path in paths if path in to_play] for run, paths in networks}

    def keep(path: Path, tally: Tally) -> None:
        match = plan.match(path)
        # A worker has opened the agents' files for itself.
        require_same(path, _manifest(identities(match.by_role)), _manifest(tally.result.agents))
        store.add(match, tally)
        ratings[path] = Rating(tally, reused=False)
        progress(len(ratings) / len(path_to_rate))

    def keep_all(run_folder: Path, tallies: list[Tally]) -> None:
        for path, tally in zip(missing[run_folder], tallies, strict=True):
            keep(path, tally)

    # An agent that was given as an object exists only in this process.
    if workers.are_local or not all(isinstance(spec, str | Path) for spec in specs):
        for paths in missing.values():
            for path in paths:
                keep(path, play(plan.match(path), threads=workers.local_threads))
    else:
        plan_to_send = replace(plan, players=specs)
        jobs = {
            run.folder: partial(_rate_on_worker, run.config, missing[run.folder], plan_to_send)
            for run, _ in networks
            if missing[run.folder]
        }
        workers.run(jobs, on_result=keep_all)
    return {path: ratings[path_to_rate[fingerprints[path]]] for path in fingerprints}


def _rate_on_worker(config: TrainConfig, networks: list[Path], plan: RatingPlan) -> list[Tally]:
    trust_named_code(config)  # Another machine may have trained the run.
    with open_agents(*plan.players) as players:
        plan = replace(plan, players=players)
        return play_all([plan.match(network) for network in networks], threads=1)


def _manifest(agents: Mapping[str, AgentIdentity]) -> Manifest:
    return Manifest(hashes={agent.name: agent.hash for agent in agents.values() if agent.hash})
