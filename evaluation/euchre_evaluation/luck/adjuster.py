"""Watching a match for its luck-adjusted points, in parts."""

from dataclasses import replace

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import CLUB, HEURISTIC, Bot
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.pool import Player, members_of
from euchre_env._support.threads import thread_count
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import TEAMS, Array
from euchre_env.errors import EuchreError
from euchre_evaluation.luck.departures import STAGES
from euchre_evaluation.luck.intervals import adjusted_points
from euchre_evaluation.luck.known_table import KnownTable, has_known_policy
from euchre_evaluation.luck.result import REFERENCE, LuckAdjustedResult
from euchre_evaluation.matches.boards import Boards, Watcher
from euchre_evaluation.matches.intervals import Estimate, Points, RunningSums
from euchre_evaluation.matches.match import PARTNER_A, PARTNER_B, SEATING, A, B, Match
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.tally import Tally, Totals

PARTS = (*STAGES, REFERENCE)
GAIN = "gain"  # This is the sum of the stages.
ADJUSTED = "adjusted"  # This is the sum of all the parts.
_BATCH_HANDS = 256  # A batch has about this many hands, so that a match heeds Ctrl-C promptly.


class LuckAdjuster(Watcher):
    """Rates A from the finished hands of `match`.

    A's partner is rated with A, unless it is another agent whose policy is known.
    """

    needs_hands = True

    def __init__(self, match: Match, reference: Agent | None, threads: int | None) -> None:
        self.reference = reference or _default_reference(match.players[B])
        opponents = (*members_of(match.players[B]), *members_of(match.players[PARTNER_B]))
        for agent in (*opponents, self.reference):
            if not has_known_policy(agent):
                raise EuchreError(
                    "a luck-adjusted rating needs a built-in rule bot or a trained network as each "
                    f"opponent and as the reference, and {agent.name} is neither"
                )
        self._match = match
        self._threads = thread_count(threads)
        self._totals = Totals(match)
        self._sums = RunningSums()
        self.boards_at_once = _BATCH_HANDS // match.size.hands_per_board

    def see(self, boards: Boards) -> None:
        self._totals.see(boards)
        self._sums.add(hands=boards.hands.sum(1), **self.columns(boards))

    def points_per_hand(self, widening: float) -> Estimate:
        return self._estimate(ADJUSTED, widening)

    def result(self, tally: Tally) -> LuckAdjustedResult:
        """The result of the match that was watched, given its `tally` as it was scored."""
        plain = tally.result
        widening = self._totals.widening(sequential=plain.stopped_by is not None)
        points = self._estimate(ADJUSTED, widening)
        gain = self._estimate(GAIN, widening)
        adjusted = replace(
            plain,
            agents=plain.agents | identities({REFERENCE: self.reference}),
            points_per_hand=points.value,
            points_per_hand_ci=points.ci,
            variance_saved=self._totals.variance_saved(self._sums.variance_of_units(ADJUSTED)),
        )
        return LuckAdjustedResult(
            **vars(adjusted),
            plain_points_per_hand=plain.points_per_hand,
            plain_points_per_hand_ci=plain.points_per_hand_ci,
            gain=gain.value,
            gain_ci=gain.ci,
            parts={name: Points(*self._estimate(name, widening)) for name in PARTS},
        )

    def columns(self, boards: Boards) -> dict[str, Array]:
        """Each of `PARTS` and their sums, as `[boards]` points over both tables."""
        states, rows, tables = boards.every_hand
        parts = np.zeros((len(boards.points), len(PARTS)))
        drawn = self._match.drawn_members(boards.numbers)
        for members in np.unique(drawn, axis=0):
            known = self._known_players(members)
            has_these_members = (drawn == members).all(1)[rows]
            for table in range(TEAMS):
                chosen = np.flatnonzero(has_these_members & (tables == table))
                np.add.at(parts, rows[chosen], self._parts(states.take(chosen), known, table))
        parts = RunningSums.to_units(parts)
        totals = {GAIN: parts[:, : len(STAGES)].sum(1), ADJUSTED: parts.sum(1)}
        return dict(zip(PARTS, parts.T, strict=True)) | totals

    def _estimate(self, name: str, widening: float) -> Estimate:
        # The reference's own result is a mean over many deals, which misses no rare blunder.
        may_blunder = name != REFERENCE
        return adjusted_points(self._sums, name, self._match.rules, widening, may_blunder)

    def _known_players(self, members: Array) -> list[Agent | None]:
        """The agent in each role, given the drawn `members`, and None where it is rated."""
        drawn = zip(self._match.players, members, strict=True)
        agents = [members_of(player)[member] for player, member in drawn]
        known: list[Agent | None] = list(agents)
        known[A] = None
        if agents[PARTNER_A] is agents[A] or not has_known_policy(agents[PARTNER_A]):
            known[PARTNER_A] = None
        return known

    def _parts(self, hands: StateArray, known: list[Agent | None], table: int) -> Array:
        """`[hands, PARTS]` for finished hands of one table."""
        rater = KnownTable([known[role] for role in SEATING[table]], self.reference)
        reference_team = (self.reference, known[PARTNER_A] or self.reference)
        # Between equal teams at 0-0, one table's result is minus the other's.
        if reference_team == (known[B], known[PARTNER_B]) and not self._match.size.whole_games:
            reference_points = np.zeros(len(hands))
        else:
            reference_points = rater.reference_points(hands, self._threads)
        return np.column_stack([rater.gains(hands, self._threads), reference_points])


def _default_reference(opponent: Player) -> Agent:
    """The opponent's greedy policy, or `heuristic` for a pool or a bot that moves at random.

    The rated agent would depart from those at most decisions.
    """
    if isinstance(opponent, NetworkAgent):
        return opponent.at_temperature(0)
    if isinstance(opponent, Bot) and opponent.record["kind"][0] in (HEURISTIC, CLUB):
        return opponent
    return Bot("heuristic")
