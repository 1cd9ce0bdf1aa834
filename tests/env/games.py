"""Sample games in Euchre Game Notation, for the tests of records."""

import copy
import json

from euchre_env import Table
from tests.helpers import ALL_RULES, play_out

RECORDABLE = [
    rules
    for rules in ALL_RULES
    if not rules.dealer_may_take_over and rules.euchre_penalty != "makers_lose"
]
# South orders hearts up and takes every trick. The file shows no dealt hands and no discard.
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
    """Return `GAME` as JSON, after `change(metadata, initial_state, bidding, tricks)` edits it."""
    game = copy.deepcopy(GAME)
    deal = game["deals"][0]
    bidding, play = deal["phases"]
    change(game["metadata"], deal["initialState"], bidding, play["tricks"])
    return json.dumps(game)


def played_game(rules, seed, agent):
    """Play a whole game, and return a copy of the table at the end of each hand."""
    table = Table(rules, seed=seed)
    hands = []
    while True:
        hands.append(copy.deepcopy(play_out(table, agent)))
        if table.game_is_over:
            return hands
        table.next_hand()


def match_of(*games):
    """Return a match of `games`, in which the players move round one seat for each game."""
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
