"""The simplest kind of agent: a function from a view of the game to the name of an action.

    python examples/rule_bot.py
    euchre evaluate examples/rule_bot.py:bot novice

A card is a rank and a suit, such as "JH". docs/rules.md explains the game.
"""

from euchre_env import View
from euchre_evaluation import evaluate

RANKS = "9TJQKA"
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}
LOWEST_TRUMP = 10
LEFT_BOWER = 20  # the other jack of trump's colour, which is the second-highest trump
RIGHT_BOWER = 21  # the jack of trumps, which is the highest
TRUMPS_TO_CALL = 3


def power(card: str, trump: str) -> int:
    """A number that orders the cards: 0 to 5 outside the trump suit, and 10 or more for trumps."""
    rank, suit = card
    if rank == "J" and suit == trump:
        return RIGHT_BOWER
    if rank == "J" and suit == SAME_COLOUR[trump]:
        return LEFT_BOWER
    if suit == trump:
        return LOWEST_TRUMP + RANKS.index(rank)
    return RANKS.index(rank)


def bid(view: View) -> str:
    """Call the suit that gives the most trumps, if there are enough or passing is not allowed."""
    calls = [action for action in view.legal if action.startswith("call")]
    if not calls:
        return "pass"

    def count_trumps(call: str) -> int:
        suit = call[-1]  # A call is written as "call H".
        return sum(power(card, suit) >= LOWEST_TRUMP for card in view.hand)

    best_call = max(calls, key=count_trumps)
    if count_trumps(best_call) >= TRUMPS_TO_CALL or "pass" not in view.legal:
        return best_call
    return "pass"


def choose_card(view: View) -> str:
    """Play the strongest card if it outranks all those in the trick, and otherwise the weakest."""
    cards = sorted(view.legal, key=lambda card: power(card, view.trump))
    weakest = cards[0]
    strongest = cards[-1]
    if view.phase == "discard":
        return weakest
    powers_in_trick = [power(card, view.trump) for _seat, card in view.trick]
    if power(strongest, view.trump) > max(powers_in_trick, default=-1):
        return strongest
    return weakest


def bot(view: View) -> str:
    if view.phase == "bid":
        return bid(view)
    if view.phase in ("discard", "play"):
        return choose_card(view)
    return "pass"  # The other phases are offers to play alone, under house rules.


if __name__ == "__main__":
    print(evaluate(bot, "random", games=200))
