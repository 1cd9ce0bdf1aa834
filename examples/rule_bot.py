"""A bot in a few lines of Python: a function from a view to an action.

python examples/rule_bot.py
euchre evaluate examples/rule_bot.py:bot novice
"""

from euchre_env import View
from euchre_evaluation import evaluate

MATE = {"C": "S", "S": "C", "D": "H", "H": "D"}


def power(card: str, trump: str) -> int:
    """Side cards count 0 to 5, and trumps 10 and up."""
    if card[0] == "J" and card[1] in (trump, MATE[trump]):
        return 21 if card[1] == trump else 20
    return "9TJQKA".index(card[0]) + 10 * (card[1] == trump)


def bot(view: View) -> str:
    if view.phase == "bid":
        calls = [action for action in view.legal if action.startswith("call")]
        trumps = {call: sum(power(card, call[-1]) >= 10 for card in view.hand) for call in calls}
        best = max(calls, key=trumps.get, default="pass")
        return best if trumps.get(best, 0) >= 3 or "pass" not in view.legal else "pass"
    if "pass" in view.legal:
        return "pass"
    cards = sorted(view.legal, key=lambda card: power(card, view.trump))
    to_beat = max((power(card, view.trump) for _, card in view.trick), default=-1)
    wants_trick = view.phase == "play" and power(cards[-1], view.trump) > to_beat
    return cards[-1] if wants_trick else cards[0]


if __name__ == "__main__":
    print(evaluate(bot, "random", games=200))
