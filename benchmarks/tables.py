"""Every measured table of the manual, by the name that its page gives it."""

from benchmarks import (
    ablations,
    champion,
    coach,
    engine,
    first_use,
    interfaces,
    leaderboard,
    luck,
    processes,
    strength,
    training_speed,
    trainings,
)

# These time the code, so nothing else may run on the machine meanwhile.
SPEED = {
    "peers": engine.against_peers,
    "openspiel-game": engine.openspiel_game,
    "house-rules": engine.under_other_rules,
    "agents": interfaces.agents,
    "master-time": interfaces.search,
    "workers": interfaces.workers,
    "sizes": interfaces.sizes,
    "training-speed": training_speed.one_minute,
    "training-round": training_speed.round_shares,
    "first-use": first_use.first_use,
    "commands": processes.commands,
    "tournaments": processes.tournaments,
    "match-scaling": processes.scaling,
    "browser-table": processes.browser_table,
}
STRENGTH = {
    "claim": strength.claim,
    "leaderboard": leaderboard.leaderboard,
    "matches": strength.matches,
    "search-gain": champion.search_gains,
    "exploitability": strength.exploitability,
    "stopping": strength.stopping,
    "style": strength.style,
    "tuning": strength.tuning,
    "champion-opponents": leaderboard.champion_opponents,
    "champion-partners": leaderboard.champion_partners,
    "champion-stages": leaderboard.champion_stages,
    "champion-bidding": champion.bidding_rates,
    "luck-saving": luck.saving,
    "luck-coverage": luck.coverage,
    "luck-worst-size": luck.worst_size,
    "coach-reasons": coach.reasons,
    "coach-chart": coach.following_the_chart,
    "coach-stand-in": coach.stand_in,
}
TRAININGS = {
    "training": trainings.commands,
    "examples": trainings.examples,
    "ablations": ablations.ablations,
}
TABLES = SPEED | STRENGTH | TRAININGS
