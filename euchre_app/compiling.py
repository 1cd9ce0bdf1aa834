"""Filling the compile cache, by using each feature on a few hands.

Numba compiles a function for the types that it is called with, so the surest way to get the right
ones is to make the calls. Each job imports its own features, because it may run in another process.
"""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed

from euchre_env._support.threads import thread_count

_RULE_BOT = "builtin:heuristic"
_NETWORK = "builtin:champion"
_HANDS = 16
_FIRST_BID = ("JC QD 9D AC 10C", "9C", 1)  # These are a hand, the upcard and a position.


def fill_cache(threads: int | None = None, progress: Callable[[float], None] | None = None) -> None:
    """Compile every feature for this kind of CPU, as jobs that share the cores."""
    jobs = [_coach, _networks, _learner_environments, _matches, _four_seats]
    if find_spec("torch"):  # The package can be installed without it.
        jobs.insert(0, _training)
    parallel = Parallel(min(thread_count(threads), len(jobs)), return_as="generator_unordered")
    for done, _ in enumerate(parallel(delayed(job)() for job in jobs), 1):
        if progress:
            progress(done / len(jobs))


def _four_seats() -> None:
    from euchre_agents import Playout, make, sample_tables, solve, solve_tricks
    from euchre_env import BatchEnv, Table, Views, euchre_v0

    env = euchre_v0.env()
    env.reset(seed=0)
    env.step(env.observe(env.agent_selection)["action_mask"].argmax())
    env.state()

    batch = BatchEnv(2)
    batch.reset(seed=0)
    batch.step(batch.actions_of(make(_RULE_BOT)))
    batch.state()
    batch.history()

    search = make("builtin:pimc:1")
    table = Table(dealer=0)
    while not table.hand_is_over:
        views = Views.of([table.view()])
        views.observations()
        views.history()
        if table.view().phase == "play":
            solve(table)
            solve_tricks(table)
            (world,) = sample_tables(table.view(), 1, seed=0)
            Playout(_RULE_BOT)(world, seed=0)
        table.step(search.act(views)[0])
    if not table.game_is_over:
        table.next_hand()


def _learner_environments() -> None:
    from euchre_agents.envs.vector import EuchreVectorEnv

    for opponents in (_RULE_BOT, _NETWORK):
        envs = EuchreVectorEnv(2, opponents=opponents)
        _, infos = envs.reset(seed=0)
        envs.step(infos["action_mask"].argmax(1))
        envs.call("action_masks")


def _matches() -> None:
    from euchre_agents import PolicyAgent
    from euchre_evaluation import evaluate

    first_legal = PolicyAgent(lambda observations, masks: masks.argmax(1))
    evaluate(first_legal, [_RULE_BOT, "builtin:club"], games=2, seed=0)


def _networks() -> None:
    from euchre_agents import make
    from euchre_env import Table
    from euchre_evaluation import evaluate

    views = Table().views()
    sampling = make(f"{_NETWORK}@1")
    sampling.act(views)
    sampling.probabilities(views)
    for opponent in (_RULE_BOT, _NETWORK):
        evaluate("builtin:novice", opponent, hands=_HANDS, seed=0, luck_adjusted=True)
    evaluate("builtin:novice", _RULE_BOT, games=2, seed=0, luck_adjusted=True)
    evaluate("builtin:master:4", _RULE_BOT, hands=_HANDS, seed=0)


def _coach() -> None:
    from euchre_evaluation import advise, chart

    advise(*_FIRST_BID, deals=2)
    chart(deals=2)


def _training() -> None:
    from euchre_agents.devices.tensors import to_tensor
    from euchre_agents.network.architecture import Architecture
    from euchre_agents.network.batches import encode_history
    from euchre_agents.network.models import Model
    from euchre_agents.network.torch_agent import TorchAgent
    from euchre_env import Table
    from euchre_evaluation import advise
    from euchre_training import TrainConfig, train, write_dataset

    # A user's own network plays through torch, and may read the history.
    views = Table().views()
    through_torch = TorchAgent(Model(Architecture("mlp", "ranked", 8, 1, candidates=True)))
    through_torch.at_temperature(1).act(views)
    advise(*_FIRST_BID, judge=through_torch, deals=2)
    encode_history(to_tensor(views.records))

    with TemporaryDirectory() as folder:
        write_dataset(_NETWORK, _HANDS, Path(folder, "dataset"))
        for algorithm in ("rollouts", "ppo", "clone"):
            config = TrainConfig(algorithm=algorithm, hands=_HANDS, report_hands=2, threads=1)
            train(Path(folder, algorithm), config)
