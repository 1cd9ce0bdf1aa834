import hashlib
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
from euchre_agents.candidates import candidates
from euchre_agents.devices.tensors import to_tensor
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.checkpoint import METADATA_KEY, SafetensorsFile
from euchre_agents.network.encoders.catalogue import ENCODERS, FEATURE_SEGMENTS
from euchre_agents.network.models import Model, allowed_action_slots, encode_views
from euchre_agents.network.torch_agent import TorchAgent, snapshot_agent
from euchre_agents.rollout.device_lineup import DeviceLineup
from euchre_agents.rollout.lineup import Lineup
from euchre_env import Deal, EuchreError, Table, Views
from euchre_env.core.state_arrays import new_tables
from euchre_env.observation import layout_of
from tests.helpers import FIXTURES, JSON_VALUES, ROOT, SOUTH_MARCHES, mutated, positions

CHECKPOINT = FIXTURES / "run" / "agent.safetensors"


def rewritten(path, change):
    tensors, description = (
        SafetensorsFile(CHECKPOINT).tensors(),
        SafetensorsFile(CHECKPOINT).metadata,
    )
    safetensors.torch.save_file(tensors, path, {METADATA_KEY: json.dumps(change(description))})
    return path


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(400)])


def encoded(views, inputs):
    """With all legal actions."""
    records = to_tensor(views.records)
    return encode_views(
        ENCODERS[inputs], records, allowed_action_slots(records, only_candidates=False)
    )


def untrained(network, inputs, width, depth):
    torch.manual_seed(0)
    return Model(Architecture(network, inputs, width, depth, candidates=network == "scorer"))


@pytest.mark.parametrize("name", ["champion-v1", str(FIXTURES / "run-2")], ids=["mlp", "scorer"])
def test_probabilities_and_values(name, views):
    agent = make(name)
    probabilities, advantages = agent.probabilities(views), agent.advantages(views)
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-5)
    np.testing.assert_array_equal(np.isfinite(advantages), views.observations()[1])
    assert probabilities.argmax(1).tolist() == agent.act(views).tolist()
    assert not advantages.max(1).any()


def test_the_champion_expects_its_sure_march():
    assert make("champion").values(Table(deal=SOUTH_MARCHES, dealer=3).views())[0] > 2


@pytest.mark.parametrize(
    "shape",
    [("scorer", "history", 100, 3), ("scorer", "ranked", 5, 1), ("mlp", "observation", 33, 2)],
)
def test_the_compiled_pass_gives_what_the_torch_module_gives(shape, views):
    model = untrained(*shape)
    compiled, batched = snapshot_agent(model), TorchAgent(model)
    actions = allowed_action_slots(to_tensor(views.records), only_candidates=False).numpy()
    ours, theirs = (agent.estimate(views.records, actions) for agent in (compiled, batched))
    for part in ("scores", "points"):
        found, expected = (getattr(side, part)[actions >= 0] for side in (ours, theirs))
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert expected.std() > 0.01
    np.testing.assert_allclose(ours.values, theirs.values, atol=1e-5)
    assert compiled.act(views).tolist() == batched.act(views).tolist()


def test_a_network_keeps_to_the_candidates_unless_it_was_trained_without(views):
    def strays(agent):
        chosen = zip(views.records, agent.act(views), strict=True)
        return sum(not candidates(view) >> action & 1 for view, action in chosen)

    assert strays(snapshot_agent(untrained("scorer", "ranked", 16, 1))) == 0
    assert strays(make("champion")) == 0
    assert strays(make("champion-v1")) > 0


def test_networks_play_alike_inside_the_loop_asked_and_in_tensors():
    models = untrained("scorer", "history", 24, 2), untrained("mlp", "ranked", 16, 1)
    seats = np.random.default_rng(0).integers(3, size=(300, 4), dtype=np.int8)
    inside, asked, in_tensors = (new_tables(0, range(300)) for _ in range(3))
    batched = [*map(TorchAgent, models), make("heuristic")]
    Lineup([*map(snapshot_agent, models), make("heuristic")]).play(inside, seats)
    Lineup(batched).play(asked, seats)
    DeviceLineup(batched).play(to_tensor(in_tensors), torch.from_numpy(seats))
    assert inside["current"]["points"].any(1).mean() > 0.9
    assert inside.tobytes() == asked.tobytes() == in_tensors.tobytes()


def test_the_champion_plays_without_torch():
    code = "import sys, euchre_evaluation as e; e.evaluate('champion', 'novice', hands=2)"
    code += "; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("inputs", "digest"),
    [("ranked", "b2bbf4260b6f"), ("observation", "d4285f78861d"), ("history", "a119b35d4b75")],
)
def test_encoders_are_frozen(inputs, digest, views):
    """Stored networks depend on every entry. Other inputs are a new encoder."""
    assert (
        hashlib.sha256(encoded(views, inputs).inputs.numpy().tobytes()).hexdigest()[:12] == digest
    )


def test_features_and_outputs_are_frozen(views):
    _, features, outputs = encoded(views, "ranked")
    digest = hashlib.sha256(features.numpy().tobytes() + outputs.numpy().tobytes())
    assert digest.hexdigest()[:12] == "33643a6aecef"


def test_what_a_trick_hints_and_what_a_card_would_do():
    deal = Deal(["KC 9S TS QS KS", "QC AC JS AS 9D", "TD QD KD AD TH", "JH JD AH KH QH"], "9H")
    table = Table(deal=deal, dealer=3, history=["call H", "9H", "KC", "QC"])
    inputs, features, _ = encoded(table.views(), "history")
    seen = inputs.numpy().view(layout_of(ENCODERS["history"].segments))[0, 0]
    # West, on North's right, neither won with the ace nor played the jack, ten or nine.
    assert seen["lacks_winner"].sum(1).tolist() == [0, 0, 1]
    assert seen["lacks_lower"].sum(1).tolist() == [0, 0, 3]
    ruff, throw = (
        features.numpy().view(layout_of(FEATURE_SEGMENTS))[0, table.legal.index(card), 0]
        for card in ("TH", "TD")
    )
    assert (ruff["overtakes"], ruff["is_singleton"], ruff["may_ruff"].tolist()) == (1, 1, [1, 0, 0])
    assert (throw["takes_lead"], throw["ours"], throw["sure_ours"]) == (0, 1, 0)


@pytest.mark.parametrize("renaming", ["SCHD", "DHCS", "CSHD", "HDCS"])
def test_suit_renamings_that_keep_the_colours_look_alike(renaming):
    def rename(name):
        return name if name == "pass" else name[:-1] + renaming["CSDH".index(name[-1])]

    differing = 0
    for table in positions(200):
        view = table.view()
        deal = Deal([[*map(rename, hand)] for hand in table.deal.hands], rename(view.upcard))
        options = {"dealer": view.dealer, "score": view.score}
        twin = Table(view.rules, deal=deal, history=map(rename, table.history), **options)
        ours, theirs = (encoded(t.views(), "history") for t in (table, twin))
        differing += not torch.equal(ours.inputs, theirs.inputs)
    assert differing <= 4  # two suits can tie in all that orders them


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
        ({"format": 3}, "format 3"),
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
    assert len(run.stdout.split()) == 9, run.stdout


def test_a_checkpoint_opens_under_any_name(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.safetensors")
    path.write_bytes(CHECKPOINT.read_bytes())
    assert make(path).fingerprint == make(CHECKPOINT).fingerprint


@pytest.mark.parametrize(
    ("name", "weights", "moves"),
    [
        ("champion-v1", "8df00513b3fd", "b331caa5cb76"),
        ("champion-v2", "5122172e6693", "c308fe0edcee"),
    ],
)
def test_a_numbered_champion_is_frozen(name, weights, moves, views):
    champion = make(name)
    assert champion.fingerprint.startswith(weights)
    assert hashlib.sha256(champion.act(views).tobytes()).hexdigest()[:12] == moves
