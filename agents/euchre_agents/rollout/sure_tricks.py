"""A lower bound on the tricks that a team takes, from its trumps alone.

Rollouts use it to terminate early, and the solver uses it to prune.
"""

from euchre_env._support.bits import size, without_lowest
from euchre_env._support.jit import inlined


@inlined
def sure_trump_tricks(own: int, partners: int, opponents: int) -> int:
    """The number of tricks that a team takes however anyone plays.

    The arguments are the trumps of one player, of their partner, and of both opponents together.
    Each is a bit set in which a stronger trump is a higher bit.
    """
    # The partners' trumps may fall on the same tricks, so their counts cannot be added.
    return max(_unbeatable(own, opponents), _unbeatable(partners, opponents))


@inlined
def _unbeatable(trumps: int, opponents: int) -> int:
    """How many of one player's trumps still win if the opponents beat as many as they can.

    Each trump goes to a trick of its own, and beating it costs the opponents a higher trump. So if
    they hold only `m` trumps above the weakest of the player's top `n`, then `n - m` of those win.
    """
    sure = 0
    while trumps:
        weakest = trumps & -trumps
        higher = opponents & -weakest  # `-weakest` has every bit set from that one upwards.
        sure = max(sure, size(trumps) - size(higher))
        trumps = without_lowest(trumps)
    return sure
