"""Our rules are compared with OpenSpiel's euchre. OPENSPIEL_HANDS sets the number of hands.

The known differences, which `Mirror` bridges:
- It asks "alone?" as a separate step, after the discard.
- Its dealer picks up and discards even when sitting out.
- Its dealer may not discard the upcard, so that is never played here.
- Its lone defence also exists against partnered makers, so that rule is left off.
"""

import os
import random

import pyspiel
import pytest

from euchre_env import CARD_NAMES, Rules, Table

HANDS = int(os.environ.get("OPENSPIEL_HANDS", 3000))

# These are OpenSpiel's order of suits and its action ids.
SUITS = "CDHS"
PASS = 24
FIRST_SUIT = 25
ALONE = 29
WITH_PARTNER = 30
THEIR_CARD = {name: 4 * "9TJQKA".index(name[0]) + SUITS.index(name[1]) for name in CARD_NAMES}


class Mirror:
    """An OpenSpiel game that has the same deal as one of our tables, and follows its moves."""

    def __init__(self, game, table):
        self.state = game.new_initial_state()
        self.alone = None
        dealer = table.view().dealer
        deal = table.deal
        cards = [deal.hands[(dealer + i) % 4][i // 4] for i in range(20)] + [deal.upcard]
        for action in [dealer, *map(THEIR_CARD.get, cards)]:
            self.state.apply_action_with_legality_check(action)

    @staticmethod
    def translate(action):
        if action in THEIR_CARD:
            return THEIR_CARD[action]
        return PASS if action == "pass" else FIRST_SUIT + SUITS.index(action[-1])

    def follow(self, action, table):
        apply = self.state.apply_action_with_legality_check
        apply(self.translate(action))
        if action.startswith(("call", "alone")):
            self.alone = action.startswith("alone")
        if self.alone is not None and table.view().phase == "play":
            if ALONE not in self.state.legal_actions():
                apply(self.state.legal_actions()[0])  # A dealer who sits out still discards.
            apply(ALONE if self.alone else WITH_PARTNER)
            self.alone = None


@pytest.mark.parametrize("stick", [False, True])
def test_legal_actions_trick_winners_and_scores_agree(stick):
    game = pyspiel.load_game("euchre", {"stick_the_dealer": stick, "allow_lone_defender": False})
    rng = random.Random(0)
    results = set()
    for number in range(HANDS // 2):
        table = Table(Rules(stick_the_dealer=stick), seed=int(stick), game=number)
        mirror = Mirror(game, table)
        while not table.hand_is_over:
            view = table.view()
            legal = [a for a in view.legal if view.phase != "discard" or a != view.upcard]
            assert mirror.state.current_player() == view.seat  # This checks the trick winners.
            assert set(mirror.state.legal_actions()) == set(map(mirror.translate, legal))
            action = "pass" if "pass" in legal and rng.random() < 0.7 else rng.choice(legal)
            table.step(action)
            mirror.follow(action, table)
        net = table.points[0] - table.points[1]
        assert mirror.state.is_terminal()
        assert mirror.state.returns() == [net, -net, net, -net]
        results.add(abs(net))
    assert results == ({1, 2, 4} if stick else {0, 1, 2, 4})
