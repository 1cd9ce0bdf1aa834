"""The rules of a game in words."""

from euchre_env.core.rules import DEFAULT_RULES, Rules


def rules_text(rules: Rules) -> str:
    """Say in words what the game is played to, and which house rules are on."""
    house_rules = {
        "stick the dealer": rules.stick_the_dealer,
        f"a lone march scores {rules.lone_march_points}": (
            rules.lone_march_points != DEFAULT_RULES.lone_march_points
        ),
        "euchred makers lose the points": rules.euchre_penalty == "makers_lose",
        "the dealer may take over an order": rules.dealer_may_take_over,
        "a defender may go alone": rules.defend_alone,
        "the dealer's partner must order up alone": rules.canadian_loner,
        "the seat left of a loner leads": rules.loner_lead == "left_of_loner",
    }
    in_force = "; ".join(words for words, is_on in house_rules.items() if is_on)
    details = f"House rules: {in_force}." if in_force else "There are no house rules."
    return f"The game is to {rules.target_score} points. {details}"
