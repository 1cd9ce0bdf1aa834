"""Checking the claim that the heuristic wins 97 games in 100 against random play."""

from dataclasses import dataclass
from typing import Any

from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_env.render.figures import percent
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.match import ProgressCallback, evaluate, sub_progress
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.results import MatchResult

CLAIM = 0.97
DEFAULT_GAMES = 100_000
TWO_READINGS = (
    'There are two readings because "random legal cards" does not say how the random side bids: '
    "`random` bids at random too, while `random-cards` bids as the heuristic does."
)


def holds(result: MatchResult) -> bool:
    """Whether the whole interval of the win rate lies at or above the claimed rate."""
    return result.win_rate_ci is not None and result.win_rate_ci[0] >= CLAIM


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """The five matches that `verify` plays."""

    random: MatchResult  # `heuristic` against `random`
    random_cards: MatchResult  # `heuristic` against `random-cards`
    control: MatchResult  # `random-cards` against `random`, which measures the bidding alone
    club: MatchResult  # `club` against `random`
    club_random_cards: MatchResult  # `club` against `random-cards`

    @property
    def holds(self) -> bool:
        """Whether the claim holds against `random`."""
        return holds(self.random)

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        fields["random-cards"] = fields.pop("random_cards")
        fields["club-random-cards"] = fields.pop("club_random_cards")
        return fields | {"claim": CLAIM, "holds": self.holds}

    def report(self) -> Report:
        rows = []
        for match in (
            self.random,
            self.random_cards,
            self.club,
            self.club_random_cards,
            self.control,
        ):
            if match is self.control:
                verdict = "control"
            elif holds(match):
                verdict = "holds"
            else:
                verdict = "not reproduced"
            players = f"{match.agents['a'].name} against {match.agents['b'].name}"
            win_rate = percent(match.win_rate, match.win_rate_ci)
            rows.append((players, f"{match.games:,}", win_rate, verdict))
        return [
            TextTable(("match", "games", "won, with 95% interval", f"{CLAIM:.0%}"), rows),
            "",
            f"Seed {self.seed}.",
            TWO_READINGS,
            "The control shows how much of the figure the bidding wins by itself.",
        ]


def verify(
    games: int = DEFAULT_GAMES,
    *,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Verification:
    """Play `heuristic` and `club` against both kinds of random player, and play the control."""
    seed = seed_or_random(seed)
    pairs = {
        "random": ("heuristic", "random"),
        "random_cards": ("heuristic", "random-cards"),
        "club": ("club", "random"),
        "club_random_cards": ("club", "random-cards"),
        "control": ("random-cards", "random"),
    }
    matches = {}
    agents = {}
    for number, (name, (a, b)) in enumerate(pairs.items()):
        match = evaluate(
            a,
            b,
            games=games,
            seed=seed,
            rules=rules,
            threads=threads,
            progress=sub_progress(progress, number, len(pairs)),
        )
        matches[name] = match
        agents[a] = match.agents["a"]
        agents[b] = match.agents["b"]
    return Verification(
        rules=Rules.of(rules),
        seed=seed,
        agents=agents,
        random=matches["random"],
        random_cards=matches["random_cards"],
        control=matches["control"],
        club=matches["club"],
        club_random_cards=matches["club_random_cards"],
    )
