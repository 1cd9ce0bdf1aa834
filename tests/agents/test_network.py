import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents import make
from euchre_agents.network.checkpoint import METADATA_KEY, read_tensors
from euchre_agents.network.devices import Records, to_tensor
from euchre_agents.network.outcomes import Outcome, win
from euchre_env import ACTION_NAMES, Deal, EuchreError, Table, Views
from euchre_env.state import VIEW
from tests.helpers import FIXTURES, JSON_VALUES, ROOT, SOUTH_MARCHES, mutated, play_out, positions

CHECKPOINT = FIXTURES / "run" / "agent.safetensors"


def rewritten(path, change):
    tensors, description = read_tensors(CHECKPOINT)
    safetensors.torch.save_file(tensors, path, {METADATA_KEY: json.dumps(change(description))})
    return path


def test_probabilities_and_values():
    champion, views = make("champion"), Views.of([table.view() for table in positions(100)])
    probabilities = champion.probabilities(views)
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-5)
    assert not probabilities[views.observations()[1] == 0].any()
    assert probabilities.argmax(1).tolist() == champion.act(views).tolist()
    assert champion.values(Table(deal=SOUTH_MARCHES, dealer=3).views())[0] > 2


@pytest.mark.parametrize("renaming", ["SCHD", "DHCS", "CSHD", "HDCS"])
def test_suit_renamings_that_keep_the_colours_look_alike(renaming):
    def rename(name):
        return name if name == "pass" else name[:-1] + renaming["CSDH".index(name[-1])]

    network, differing = make("champion").network, 0
    for table in positions(200):
        view = table.view()
        deal = Deal([[*map(rename, hand)] for hand in table.deal.hands], rename(view.upcard))
        options = {"dealer": view.dealer, "score": view.score}
        twin = Table(view.rules, deal=deal, history=map(rename, table.history), **options)
        ours, theirs = (
            network.judge(Records(to_tensor(t.views().records), VIEW)) for t in (table, twin)
        )
        legal = [ACTION_NAMES[action] for action in ours.meanings[0] if action >= 0]
        assert sorted(legal) == sorted(view.legal)
        differing += not torch.equal(ours.inputs, theirs.inputs)
    assert differing <= 4  # two suits can tie in all that orders them


def test_points_that_do_not_help_to_win_are_not_rewarded():
    def reward(bid, score):
        table = Table(deal=SOUTH_MARCHES, dealer=3, score=score, history=[bid])
        states = to_tensor(play_out(table, lambda view: view.legal[0]).states).repeat(2, 1)
        ours, theirs = win(Outcome.of(states, torch.tensor([0, 1]))).tolist()
        assert ours == pytest.approx(-theirs, abs=1e-3)
        return ours

    assert reward("alone H", [8, 8]) == reward("call H", [8, 8]) > 0
    assert reward("alone H", [0, 0]) > reward("call H", [0, 0]) + 1


def test_a_cut_off_or_foreign_file_names_the_cause(tmp_path):
    path = tmp_path / "bad.safetensors"
    path.write_bytes(CHECKPOINT.read_bytes()[:-100])
    with pytest.raises(EuchreError, match="cut off"):
        make(path)
    safetensors.torch.save_file({"weight": torch.zeros(2)}, path)
    with pytest.raises(EuchreError, match="not a euchre-rl checkpoint"):
        make(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"observation_version": 9}, "observation version 9"),
        ({"width": 8000}, "do not fit"),
        ({"depth": "two"}, "depth"),
        ({"network": "json:loads"}, "EUCHRE_TRUST_CODE"),
    ],
)
def test_a_wrong_description_names_the_cause(tmp_path, change, cause):
    with pytest.raises(EuchreError, match=cause):
        make(rewritten(tmp_path / "bad.safetensors", lambda description: description | change))


@given(data=st.data(), value=JSON_VALUES)
def test_fuzzed_descriptions_give_the_same_agent_or_an_error(tmp_path, data, value):
    path = rewritten(tmp_path / "fuzzed.safetensors", lambda found: mutated(found, data, value))
    with suppress(EuchreError):
        assert make(path).fingerprint == make(CHECKPOINT).fingerprint


def test_cuda_kernels_match_the_cpu_in_the_simulator():
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONWARNINGS": "ignore"}
    command = [sys.executable, "-m", "tests.agents.simulated_gpu"]
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stdout.split() == sorted(
        ["advance", "choose", "look", "observation_inputs", "ranked_inputs", "step"]
    )
