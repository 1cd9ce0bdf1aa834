"""The count of sure trump tricks, against trying every way for the opponents to beat them."""

from itertools import permutations, product

from euchre_agents.rollout.sure_tricks import sure_trump_tricks
from euchre_env._support.bits import to_set

TRUMPS = 7


def fewest_wins(trumps, opposing_trumps):
    """Pair each trump with one of the opponents' or with nothing, in every possible way."""
    nothing = [-1] * (len(trumps) - len(opposing_trumps))
    pairings = permutations(opposing_trumps + nothing, len(trumps))
    return min(
        sum(trump > reply for trump, reply in zip(trumps, replies, strict=True))
        for replies in pairings
    )


def test_the_count_is_exact_for_the_better_hand_in_every_split_of_the_trumps():
    for holders in product(("own", "partner", "opponents"), repeat=TRUMPS):
        held = {"own": [], "partner": [], "opponents": []}
        for trump, holder in enumerate(holders):
            held[holder].append(trump)
        own, partners, opponents = held.values()
        expected = max(fewest_wins(own, opponents), fewest_wins(partners, opponents))
        assert sure_trump_tricks(to_set(own), to_set(partners), to_set(opponents)) == expected
