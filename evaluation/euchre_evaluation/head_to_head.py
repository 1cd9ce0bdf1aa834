"""Rating one agent against another."""

from collections.abc import Sequence

from euchre_agents.agent import DEFAULT_TIMEOUT, Agent
from euchre_agents.pool import Pool, open_players
from euchre_agents.specs import AgentLike
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.errors import EuchreError
from euchre_evaluation.luck.adjuster import LuckAdjuster
from euchre_evaluation.matches.boards import Watcher
from euchre_evaluation.matches.match import DEFAULT_GAMES, MAX_COUNT, Match, Size
from euchre_evaluation.matches.play import play
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.stopping import DEFAULT_MARGIN, FULL_SIZE, SequentialTest
from euchre_evaluation.progress import ProgressCallback

DEFAULT_ADJUSTED_HANDS = 2000


def evaluate(
    a: AgentLike,
    b: Pool,
    *,
    games: int | None = None,
    hands: int | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    partner_a: Pool | None = None,
    partner_b: Pool | None = None,
    luck_adjusted: bool = False,
    reference: AgentLike | None = None,
    until_clear: bool = False,
    margin: float | None = None,
    threads: int | None = None,
    batch_size: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    watchers: Sequence[Watcher] = (),
    progress: ProgressCallback | None = None,
) -> MatchResult:
    """Play `a` against `b` in duplicate, over whole `games` or over single `hands` at 0-0.

    Both counts include the two tables, so they must be even. The default is 2,000 games. `threads`
    and `batch_size` change only the speed. Without a `seed`, a fresh one is drawn and reported,
    because an agent that knows the seed could look up the deals.

    Each agent plays both seats of its team, unless it is given a partner. `b` and the partners may
    be pools. By the seed, each game or single hand draws one member, who plays it at both tables.
    If one pool is given for several roles, they all get the same member.

    With `until_clear` or a `margin`, the count is only a limit: the match stops once the interval
    of the points excludes zero or is within `margin`, by default 0.01. The intervals are widened to
    allow for that.

    With `luck_adjusted`, the result is a `LuckAdjustedResult`, and the default size is 2,000 single
    hands. `a` may be any agent, and is asked for no extra moves. Its opponents and `reference` must
    be built-in rule bots, trained networks or ONNX models. The default reference is `b`, without
    any temperature, if that is `heuristic`, `club` or a network in a checkpoint. Otherwise it is
    `heuristic`.

    The closer the reference is to `a`, the narrower the interval, so name a better one if you know
    it beforehand. `until_clear` then works with the adjusted points.
    """
    if reference is not None and not luck_adjusted:
        raise EuchreError("a reference is only for a luck-adjusted rating")
    if until_clear and margin is None:
        margin = DEFAULT_MARGIN
    size = Size.of(games, hands, _default_size(luck_adjusted, stops_early=margin is not None))
    seed = seed_or_random(seed)
    rules = Rules.of(rules)
    roles = {"a": a, "b": b, "partner_a": partner_a, "partner_b": partner_b, "reference": reference}
    given = {role: pool for role, pool in roles.items() if pool is not None}
    with open_players(*given.values(), timeout=timeout) as opened:
        players = dict(zip(given, opened, strict=True))
        policy = players.pop("reference", None)
        if not (isinstance(players["a"], Agent) and isinstance(policy, Agent | None)):
            raise EuchreError("only a partner or an opponent can be a pool")
        match = Match(**players, size=size, seed=seed, rules=rules)
        adjuster = LuckAdjuster(match, policy, threads) if luck_adjusted else None
        tally = play(
            match,
            [adjuster, *watchers] if adjuster else watchers,
            FULL_SIZE if margin is None else SequentialTest(margin, adjuster),
            threads=threads,
            batch_size=batch_size,
            progress=progress,
        )
    return adjuster.result(tally) if adjuster else tally.result


def _default_size(luck_adjusted: bool, stops_early: bool) -> Size:
    if luck_adjusted:
        return Size.hands(MAX_COUNT if stops_early else DEFAULT_ADJUSTED_HANDS)
    return Size.games(MAX_COUNT if stops_early else DEFAULT_GAMES)
