"""Checking the claim that an agent wins 97 games in 100 against random play."""

from dataclasses import dataclass
from typing import Any, Literal

from euchre_agents.agent import DEFAULT_TIMEOUT
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.render.figures import percent
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.intervals import Interval
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play_all
from euchre_evaluation.matches.provenance import Result, identities
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.progress import ProgressCallback

CLAIM = 0.97
DEFAULT_GAMES = 100_000
DEFAULT_GAMES_FOR_AGENT = 4000  # A user's agent may be a thousand times as slow as a rule bot.
_OTHERS = ("builtin:random", "builtin:random-cards", "builtin:club")

Verdict = Literal["holds", "fails", "unclear"]
VERDICT_TEXTS: dict[Verdict, str] = {
    "holds": f"at least {CLAIM:.0%}",
    "fails": f"below {CLAIM:.0%}",
    "unclear": f"too few games to compare with {CLAIM:.0%}",
}
_HEADLINES: dict[Verdict, str] = {
    "holds": "The claim holds: {agent} wins at least {claim} of its games against random.",
    "fails": "The claim fails: {agent} wins less than {claim} of its games against random.",
    "unclear": "These games are too few to tell whether {agent} wins {claim} against random.",
}


def verdict(win_rate_ci: Interval | None) -> Verdict:
    """Compare the whole interval of a win rate with the claim. Single hands have no interval."""
    low, high = win_rate_ci or (0, 1)
    if low >= CLAIM:
        return "holds"
    return "fails" if high < CLAIM else "unclear"


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """The matches that `verify` plays. The last three are None if it was given an agent.

    The JSON leaves out those that are None, and has hyphens in its keys, as in `random-cards`. It
    also has `verdict`, `holds` and the `claim`.
    """

    random: MatchResult  # the agent against `random`
    random_cards: MatchResult  # the agent against `random-cards`
    club: MatchResult | None = None  # `club` against `random`
    club_random_cards: MatchResult | None = None  # `club` against `random-cards`
    control: MatchResult | None = None  # `random-cards` against `random`: the bidding alone

    @property
    def verdict(self) -> Verdict:
        """`holds`, `fails` or `unclear`, for the claim against `random`.

        The claim holds if the 95% interval of the win rate is wholly at or above 97%, and fails if
        it is wholly below. Otherwise more games are needed.
        """
        return verdict(self.random.win_rate_ci)

    @property
    def holds(self) -> bool:
        """Whether the claim holds against `random`."""
        return self.verdict == "holds"

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict().items()
        played = {name.replace("_", "-"): value for name, value in fields if value is not None}
        return played | {"claim": CLAIM, "holds": self.holds, "verdict": self.verdict}

    def report(self) -> Report:
        agent = self.random.agents["a"].name
        matches = (self.random, self.random_cards, self.club, self.club_random_cards, self.control)
        rows = [self._row(match) for match in matches if match]
        report: Report = [
            _HEADLINES[self.verdict].format(agent=agent, claim=f"{CLAIM:.0%}"),
            "",
            TextTable(("match", "games", "won, with 95% interval", "verdict"), rows),
            "",
            "random makes every move at random. Only the first row decides the claim.",
            "random-cards is a harder test: it bids as heuristic does, and plays random cards.",
        ]
        if self.control:
            report.append("club follows the published description of the bots that made the claim.")
            report.append("The last row is a control: it shows what the bidding wins by itself.")
        return [*report, f"Seed {self.seed}."]

    def _row(self, match: MatchResult) -> list[str]:
        return [
            f"{match.agents['a'].name} against {match.agents['b'].name}",
            f"{match.games:,}",
            percent(match.win_rate, match.win_rate_ci),
            "a control" if match is self.control else VERDICT_TEXTS[verdict(match.win_rate_ci)],
        ]


def verify(
    games: int | None = None,
    *,
    agent: AgentLike | None = None,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: ProgressCallback | None = None,
) -> Verification:
    """Check whether `agent` wins 97% of its games against `random`.

    It also plays `random-cards`, which does not decide the verdict. Each match has 4,000 `games` by
    default. Without an agent, it plays 100,000 for each of `heuristic` and `club`, and for a
    control.
    """
    if games is None:
        games = DEFAULT_GAMES if agent is None else DEFAULT_GAMES_FOR_AGENT
    size = Size.games(games)
    seed = seed_or_random(seed)
    rules = Rules.of(rules)
    spec = "builtin:heuristic" if agent is None else agent
    with open_agents(spec, *_OTHERS, timeout=timeout) as (rated, random, random_cards, club):
        pairs = {"random": (rated, random), "random_cards": (rated, random_cards)}
        if agent is None:
            pairs["club"] = (club, random)
            pairs["club_random_cards"] = (club, random_cards)
            pairs["control"] = (random_cards, random)
        matches = [Match(a, b, size, seed, rules) for a, b in pairs.values()]
        tallies = play_all(matches, threads, progress)
    agents = identities({player.name: player for pair in pairs.values() for player in pair})
    results: dict[str, Any] = {
        name: tally.result for name, tally in zip(pairs, tallies, strict=True)
    }
    return Verification(rules=rules, seed=seed, agents=agents, **results)
