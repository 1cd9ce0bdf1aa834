"""Games in Euchre Game Notation."""

import copy
import json

from euchre_env import Table
from tests.helpers import ALL_RULES, play_out

RECORDABLE = [
    r for r in ALL_RULES if not r.dealer_may_take_over and r.euchre_penalty != "makers_lose"
]
TRICKS = ["Jh Kc 9s 9h", "Jd Qc Ts 9d", "Ah Jc Js Td", "Kh Tc Qs Qd", "Qh 9c Ks Kd"]
GAME = {
    "fileType": "Euchre Game Notation",
    "version": "1.4",
    "metadata": {"players": ["Zoë", "West", {"name": "North"}, "East"], "initialScore": [1, 2]},
    "deals": [
        {
            "dealNumber": 7,
            "initialState": {"dealer": 3, "upCard": "9h"},
            "phases": [
                {"phaseNumber": 0, "type": "EUCHRE_BIDDING", "calls": ["Order"]},
                {"phaseNumber": 1, "type": "TRICK_PLAY", "tricks": [t.split() for t in TRICKS]},
            ],
        }
    ],
}


def changed(change):
    game = copy.deepcopy(GAME)
    deal = game["deals"][0]
    change(game["metadata"], deal["initialState"], deal["phases"][0], deal["phases"][1]["tricks"])
    return json.dumps(game)


def played_game(rules, seed, agent):
    table, hands = Table(rules, seed=seed), []
    while True:
        hands.append(copy.deepcopy(play_out(table, agent)))
        if table.game_is_over:
            return hands
        table.next_hand()


def match_of(*games):
    """The players move round one seat for each game."""
    ids = ["a", "b", "c", "d"]
    return {
        "fileType": "Euchre Match Notation",
        "version": "1.0",
        "metadata": {"title": "Friday", "players": [{"id": id, "name": id.upper()} for id in ids]},
        "games": [
            {"gameIndex": index, "players": ids[index:] + ids[:index], "gameData": game}
            for index, game in enumerate(games)
        ],
    }
