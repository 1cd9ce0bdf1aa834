"""What the suite plays. Published results depend on it, so a change needs a new `VERSION`."""

from typing import NamedTuple

VERSION = 1
BASELINE = "heuristic"  # It is the headline's opponent, and the opponent of every partnership.
CLAIM_OPPONENT = "random"


class Section(NamedTuple):
    """One part of the suite."""

    size: int  # its games or hands in the full suite
    time_share: float  # its weight when a limited time is divided


# These sizes are in games.
OPPONENTS = {
    "random": Section(4000, 1),
    "random-cards": Section(4000, 1),
    "novice": Section(4000, 1),
    "club": Section(4000, 1),
    "heuristic": Section(20_000, 6),
    "pimc": Section(500, 2),
    "champion-v2": Section(8000, 2),
}
SELF_PLAY = Section(4000, 1)

# These sizes are in single hands.
PARTNERS = {
    "novice": Section(100_000, 0.6),
    "club": Section(100_000, 0.6),
    "heuristic": Section(100_000, 0.6),
    "champion-v1": Section(100_000, 0.6),
    "champion-v2@0.2": Section(100_000, 0.6),
}
DIAGNOSIS = Section(2500, 2)

TOTAL_TIME_SHARE = sum(
    section.time_share
    for section in (*OPPONENTS.values(), *PARTNERS.values(), SELF_PLAY, DIAGNOSIS)
)
