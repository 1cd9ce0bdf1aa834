"""Agents for the tests of matches."""

from euchre_agents import make
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters


def timid(extra_strength):
    """Return the heuristic, changed to need a stronger hand to bid in round one."""
    parameters = load_parameters()
    for name in parameters:
        if name.startswith("order."):
            parameters[name] += extra_strength
    bot = Bot("heuristic", parameters)
    bot.name = "timid"
    return bot


def users_bot(plays_as, label, name="bot"):
    """Return a user's agent that plays as a built-in one, and declares `label` as fingerprint."""
    bot = make(plays_as)
    bot.name = name
    bot.fingerprint = label
    bot.declares_fingerprint = True
    return bot
