"""Looking for the holes in an agent."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from euchre_agents.search.master import Master
from euchre_agents.specs import AgentLike, make, open_agents, weights_path
from euchre_env.core.rng import child_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import MatchResult, board_count, evaluate
from euchre_training.config import TrainConfig
from euchre_training.loop import RoundCallback
from euchre_training.trainer import run

DEFAULT_EVAL_HANDS, DEFAULT_SEARCH_HANDS = 100_000, 4000
_SEARCH = 9  # the stream of its deals, apart from those of the run
_REPORT_HANDS = 4000


@dataclass(frozen=True, kw_only=True)
class Exploitability(MatchResult):
    """Both attempts on an agent. Its own figures are those of the one that proves more."""

    learned: MatchResult
    searched: MatchResult | None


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
    """Two lower bounds on what a partnership can win from the frozen `agent`, in hands at 0-0.

    One is a network trained against it alone, from the agent's own weights if it has any, and else
    from random ones. The other is a search that knows the agent's policy, over `search_hands`: by
    default 4,000 or `eval_hands` if fewer, and none against an agent that searches too.
    """
    board_count(None, eval_hands)
    if search_hands:
        board_count(None, search_hands)
    seed = seed_or_random(seed)
    settings = {
        "minutes": minutes,
        "hands": hands,
        "seed": seed,
        "threads": threads,
        "rules": rules,
        "init": str(agent) if weights_path(agent) else "heuristic",
        "report_seconds": 60,
        "report_hands": min(eval_hands, _REPORT_HANDS),
        "reward": "points",
        "score_share": 0,
        "other_rules_share": 0,
        "guest": str(agent) if isinstance(agent, str | Path) else "an object",
        "guest_partner_share": 0,
        "guest_opponents_share": 1,
    }
    with open_agents(agent) as (frozen,):
        with TemporaryDirectory() as scratch:
            result = run(
                Path(out or scratch), TrainConfig.of(settings), {}, on_progress, guest=frozen
            )
            if not result.finished:
                raise EuchreError(
                    "stopped early" + (f"; the run so far is in {out}" if out else "")
                )
            response = make(result.folder)
        response.name = str(out or "best response")
        rate = partial(evaluate, b=frozen, seed=seed, rules=rules, threads=threads)
        learned, searched = rate(response, hands=eval_hands), None
        if search_hands is None and frozen.batch_size > Master.batch_size:
            search_hands = min(eval_hands, DEFAULT_SEARCH_HANDS)
        if search_hands:
            # The search plays on with the better of the two networks that are at hand.
            champion = make("champion")
            better = rate(champion, hands=eval_hands).points_per_hand > learned.points_per_hand
            search = Master(champion if better else response, opponents=frozen)
            search.name = "a search that knows it"
            searched = rate(search, hands=search_hands, seed=child_seed(seed, _SEARCH))
    best = max(filter(None, (learned, searched)), key=lambda match: match.points_per_hand_ci[0])
    return Exploitability(**vars(replace(best, seed=seed)), learned=learned, searched=searched)
