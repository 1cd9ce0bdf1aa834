"""Looking for the holes in an agent."""

from pathlib import Path
from tempfile import TemporaryDirectory

from euchre_agents.specs import AgentLike, make, opened, weights_path
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import given_or_fresh
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import MatchResult, board_count, evaluate
from euchre_training.config import TrainConfig
from euchre_training.loop import RoundCallback
from euchre_training.trainer import run

DEFAULT_EVAL_HANDS = 100_000
_REPORT_HANDS = 4000


def exploit(
    agent: AgentLike,
    *,
    out: str | Path | None = None,
    minutes: float | None = None,
    hands: int | None = None,
    eval_hands: int = DEFAULT_EVAL_HANDS,
    rules: Rules = DEFAULT_RULES,
    seed: int | None = None,
    threads: int | None = None,
    on_progress: RoundCallback | None = None,
) -> MatchResult:
    """Train a partnership against the frozen `agent` alone, and rate it on fresh hands at 0-0.

    What it wins is a lower bound on the agent's exploitability. It starts from the agent's own
    weights if it has any, and else from nothing, so all that it wins it has learned.
    """
    board_count(None, eval_hands)
    seed = given_or_fresh(seed)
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
    with opened(agent) as (frozen,):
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
        return evaluate(response, frozen, hands=eval_hands, seed=seed, rules=rules, threads=threads)
