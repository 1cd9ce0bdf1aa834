"""Checking the claim that the heuristic wins 97 games in 100 against random play."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.envs.episodes import seed_or_random
from euchre_evaluation.matches.match import MatchResult, ProgressCallback, evaluate, sub_progress
from euchre_evaluation.matches.provenance import Result

CLAIM = 0.97
DEFAULT_GAMES = 100_000
TWO_READINGS = (
    'There are two readings because "random legal cards" does not say how the random side bids: '
    "`random` bids at random too, while `random-cards` bids as the heuristic does."
)


def holds(result: MatchResult) -> bool:
    """Whether the whole interval lies at or above the claim."""
    return result.win_rate_ci is not None and result.win_rate_ci[0] >= CLAIM


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """The matches of `verify`."""

    random: MatchResult
    random_cards: MatchResult
    control: MatchResult  # `random-cards` against `random`: what the bidding wins by itself
    club: MatchResult  # the club table's own player against `random`
    club_random_cards: MatchResult

    @property
    def holds(self) -> bool:
        """Whether the claim holds against `random`."""
        return holds(self.random)

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        fields["random-cards"] = fields.pop("random_cards")
        fields["club-random-cards"] = fields.pop("club_random_cards")
        return fields | {"claim": CLAIM, "holds": self.holds}


def verify(
    games: int = DEFAULT_GAMES,
    *,
    seed: int | None = None,
    rules: Rules = DEFAULT_RULES,
    threads: int | None = None,
    progress: ProgressCallback | None = None,
) -> Verification:
    """Play `heuristic` and `club` against both readings of "random", and the control."""
    seed = seed_or_random(seed)
    pairs = [
        *product(("heuristic", "club"), ("random", "random-cards")),
        ("random-cards", "random"),
    ]
    random, random_cards, club, club_random_cards, control = (
        evaluate(
            *pair,
            games=games,
            seed=seed,
            rules=rules,
            threads=threads,
            progress=sub_progress(progress, number, len(pairs)),
        )
        for number, pair in enumerate(pairs)
    )
    players = random.agents["a"], random.agents["b"], random_cards.agents["b"], club.agents["a"]
    return Verification(
        rules=random.rules,
        seed=seed,
        agents={agent.name: agent for agent in players},
        random=random,
        random_cards=random_cards,
        control=control,
        club=club,
        club_random_cards=club_random_cards,
    )
