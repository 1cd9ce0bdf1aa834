"""The browser table's API: what it reveals, what it refuses, and what it records."""

import json
import mimetypes
import os
import re
import sys

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents.bots.parameters import load_parameters, save_parameters
from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.server import create_app
from euchre_env import EuchreError, Rules
from euchre_env.records import read_record
from tests.helpers import JSON_VALUES, mutated

BOTS = ("heuristic", "novice", "random")


def connect(**setup):
    """Return a new game, and a client of its server."""
    game = GameInProgress(Setup(**{"seats": BOTS, "seed": 1} | setup))
    return game, TestClient(create_app(game), base_url="http://127.0.0.1")


@pytest.fixture(scope="module")
def client():
    return connect()[1]


def move(client, state):
    """Take the game one step further. South takes its first legal action."""
    body = {"version": state["version"]}
    if state["result"]:
        return client.post("/api/next", json=body)
    if state["legal"]:
        return client.post("/api/act", json=body | {"action": state["legal"][0]})
    return client.post("/api/advance", json=body)


@pytest.mark.parametrize("rules", [{}, {"defend_alone": True, "dealer_may_take_over": True}])
def test_no_response_holds_a_card_that_south_may_not_see(rules):
    game, client = connect(rules=rules | {"target_score": 5})
    state = client.get("/api/state").json()
    while not (state["result"] and state["result"]["game_over"]):
        state = move(client, state).json()
        if state["result"]:
            continue
        view = game._table.view(0)
        known = {*view.hand, view.upcard, view.discard, *(action for _, _, action in view.history)}
        responses = [json.dumps(state), client.get("/api/costliest").text]
        if view.phase != "play":  # Hints for every card would make the test slow.
            responses.append(client.get("/api/hint").text)
        assert set(re.findall(r"\b[9TJQKA][CSDH]\b", " ".join(responses))) <= known
    assert len({card for hand in state["result"]["hands"] for card in hand}) == 20


def test_games_are_recorded_hand_by_hand_and_never_over_another(tmp_path):
    (tmp_path / "mine.egn").write_text("precious")
    _, client = connect(record=tmp_path / "mine.egn")
    state = client.get("/api/state").json()
    while max(state["score"]) < 3:
        state = move(client, state).json()
    assert read_record(tmp_path / "mine-2.egn").final_score == state["score"]
    assert (tmp_path / "mine.egn").read_text() == "precious"


def test_a_record_that_cannot_be_kept_is_refused_before_the_game(tmp_path):
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(EuchreError, match="not a folder"):
        connect(record=tmp_path / "notes")


def test_the_type_of_a_file_does_not_come_from_the_system():
    types = {"table.js": "text/javascript", "table.css": "text/css", "icon.svg": "image/svg+xml"}
    for ending in (".js", ".css", ".svg", ".html"):
        mimetypes.add_type("text/plain", ending)
    _, client = connect()
    for name, expected in (types | {"": "text/html"}).items():
        assert client.get(f"/{name}").headers["content-type"].startswith(expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only its file names may be any bytes")
def test_an_agent_whose_path_is_not_utf_8(tmp_path):
    agent = tmp_path / os.fsdecode(b"caf\xe9.json")
    save_parameters(load_parameters(), agent)
    _, client = connect(seats=[str(agent)] * 3, record=tmp_path / "game.egn")
    state = client.get("/api/state").json()
    body = {"version": state["version"], "rules": {}, "seats": state["menu"]["seats"]}
    headers = {"content-type": "application/json"}
    state = client.post("/api/game", content=json.dumps(body), headers=headers).json()
    while not state["result"]:
        state = move(client, state).json()
    assert read_record(tmp_path / "game.egn").final_score == state["score"]


def test_a_failing_agent_shows_no_cards_and_loses_no_game(tmp_path):
    (tmp_path / "broken.py").write_text("def bot(view): raise KeyError(view.hand)")
    _, client = connect(seats=[f"{tmp_path}/broken.py:bot"] * 3)
    state = client.get("/api/state").json()
    response = move(client, state)
    while response.status_code == 200:
        state = response.json()
        response = move(client, state)
    assert response.json()["error"].endswith("agent failed; see the terminal")
    assert client.get("/api/state").json() == state


@pytest.mark.parametrize("agent", ["exec:touch made", "os:getpid", "pimc:100000", "."])
def test_the_page_cannot_name_code_or_files(client, agent):
    state = client.get("/api/state").json()
    body = {"version": state["version"], "rules": {}, "seats": [agent] * 3}
    assert "must be one of" in client.post("/api/game", json=body).json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"host": "rebound.example"}, 400),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_other_sites_cannot_drive_the_server(client, headers, status):
    state = client.get("/api/state").json()
    body = {"version": state["version"], "rules": {}, "seats": BOTS}
    assert client.post("/api/game", json=body, headers=headers).status_code == status
    assert client.get("/api/state").json() == state


def test_stale_oversized_and_deep_requests_are_refused(client):
    assert client.post("/api/advance", json={"version": -1}).status_code == 409
    assert client.post("/api/act", json={"action": "x" * 20_000}).status_code == 413
    headers = {"content-type": "application/json"}
    assert client.post("/api/act", content="[" * 10_000, headers=headers).status_code in (400, 422)


@given(st.data(), JSON_VALUES)
def test_fuzzed_requests_are_obeyed_or_change_nothing(client, data, value):
    state = client.get("/api/state").json()
    bodies = {
        "game": {"rules": Rules().to_dict(), "seats": BOTS},
        "act": {"action": "pass"},
        "next": {},
    }
    path = data.draw(st.sampled_from(sorted(bodies)))
    body = json.dumps(mutated(bodies[path] | {"version": state["version"]}, data, value))
    response = client.post(
        f"/api/{path}", content=body, headers={"content-type": "application/json"}
    )
    assert response.status_code < 500
    assert (client.get("/api/state").json() == state) == (response.status_code != 200)
