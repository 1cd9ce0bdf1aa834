"""Looking for the holes in an agent."""

from pathlib import Path
from tempfile import TemporaryDirectory

from euchre_agents.specs import make, weights_path
from euchre_env.errors import EuchreError
from euchre_env.rules import DEFAULT_RULES, Rules
from euchre_evaluation.match import MatchResult, deal_count, evaluate
from euchre_training.config import TrainConfig
from euchre_training.loop import OnProgress
from euchre_training.trainer import train

DEFAULT_EVAL_HANDS = 100_000
_REPORT_HANDS = 4000
# A trained start would be lost at the usual learning rate.
_FINE_TUNING = {
    "learning_rate": 0.0003,
    "batch_size": 2048,
    "averaging": 0.995,
    "temperature": 0.01,
}


def exploit(
    agent: str,
    *,
    out: str | Path | None = None,
    minutes: float | None = None,
    hands: int | None = None,
    eval_hands: int = DEFAULT_EVAL_HANDS,
    rules: Rules = DEFAULT_RULES,
    seed: int = 0,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> MatchResult:
    """Train a partnership against the frozen `agent` alone, and rate it on fresh hands at 0-0.

    What it wins is a lower bound on the agent's exploitability. It starts from the agent's own
    weights if it has any, and else from the champion's.
    """
    deal_count(None, eval_hands)
    settings = {
        "minutes": minutes,
        "hands": hands,
        "seed": seed,
        "threads": threads,
        "rules": rules,
        "init": agent if weights_path(agent) else "champion",
        "report_seconds": 60,
        "report_hands": min(eval_hands, _REPORT_HANDS),
        "reward": "points",
        "score_share": 0,
        "other_rules_share": 0,
        "guest": agent,
        "guest_partner_share": 0,
        "guest_opponents_share": 1,
    }
    with TemporaryDirectory() as scratch:
        run = train(out or scratch, TrainConfig.of(settings | _FINE_TUNING), on_progress)
        if not run.finished:
            raise EuchreError("stopped early" + (f"; the run so far is in {out}" if out else ""))
        response = make(run.folder)
    response.name = str(out or "best response")
    return evaluate(response, agent, hands=eval_hands, seed=seed, rules=rules, threads=threads)
