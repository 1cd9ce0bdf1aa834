"""Checkpoints: a bad file names its fault, and a fingerprint changes whenever the play may."""

import itertools
import json
import os
import sys
from contextlib import suppress
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from euchre_agents import copy_checkpoint, make
from euchre_agents.external.trust import trust
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.checkpoint import METADATA_KEY, SafetensorsFile, save_network
from euchre_agents.network.models import Model
from euchre_env import EuchreError, Rules, Views
from tests.helpers import FIXTURES, JSON_VALUES, mutated, positions

CHECKPOINT = FIXTURES / "run" / "agent.safetensors"
USER_NETWORKS = """
import os

from torch import nn

class Undeclared(nn.Linear):
    pass

class NotAString(nn.Linear):
    fingerprint = object()

class Declared(nn.Linear):
    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.fingerprint = os.environ["NETWORK_VERSION"]

class Renamed(Declared):
    pass
"""


@pytest.fixture
def saved(tmp_path):
    """A function that saves a new network as a checkpoint, and returns it loaded as an agent."""
    paths = (tmp_path / f"{number}.safetensors" for number in itertools.count())

    def save_and_load(architecture, seed=0):
        torch.manual_seed(seed)
        path = next(paths)
        save_network(path, Model(architecture), Rules(), hands=0)
        return make(path)

    return save_and_load


@pytest.fixture(scope="module")
def user_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("code") / "fingerprinted_networks.py"
    path.write_text(USER_NETWORKS)
    return path


@pytest.fixture
def user_network(user_file, monkeypatch):
    """A function that trusts one class of `USER_NETWORKS`, and returns its architecture."""
    monkeypatch.setenv("NETWORK_VERSION", "1")

    def architecture(name):
        monkeypatch.setenv("EUCHRE_TRUST_CODE", f"{user_file}:{name}")
        return Architecture(f"{user_file}:{name}", "ranked", 16, 1, candidates=True)

    return architecture


@pytest.mark.parametrize("network", ["scorer", "mlp"])
def test_equal_weights_that_play_differently_have_different_fingerprints(network, saved):
    restricted = saved(Architecture(network, "ranked", 16, 1, candidates=True))
    unrestricted = saved(Architecture(network, "ranked", 16, 1, candidates=False))
    views = Views.of([table.view() for table in positions(100)])
    assert restricted.weights.tobytes() == unrestricted.weights.tobytes()
    assert restricted.act(views).tolist() != unrestricted.act(views).tolist()
    assert restricted.fingerprint != unrestricted.fingerprint


@pytest.mark.x86
@pytest.mark.parametrize(
    ("spec", "fingerprint"),
    [
        ("champion-v1", "8df00513b3fd"),
        ("champion-v2", "5122172e6693"),
        (FIXTURES / "run", "6292853f9097"),
        (FIXTURES / "run-2", "4dd3f757ff5a"),
        (FIXTURES / "network-3.safetensors", "e1ed0d6d233a"),
    ],
    ids=["champion-v1", "champion-v2", "mlp of format 1", "default scorer", "scorer of format 3"],
)
def test_released_fingerprints_are_unchanged(spec, fingerprint):
    agent = make(spec)
    assert agent.fingerprint.startswith(fingerprint)
    assert not agent.declares_fingerprint


def test_separate_scores_are_stored_and_hashed_and_older_formats_have_them(saved):
    architecture = Architecture("scorer", "ranked", 16, 1, candidates=True)
    separate = saved(architecture)
    shared = saved(replace(architecture, separate_scores=False))
    assert separate.architecture.separate_scores
    assert not shared.architecture.separate_scores
    assert separate.fingerprint != shared.fingerprint
    assert make(FIXTURES / "run").architecture.separate_scores
    assert make(FIXTURES / "run-2").architecture.separate_scores
    assert not make(FIXTURES / "network-3.safetensors").architecture.separate_scores


@pytest.mark.parametrize("name", ["Undeclared", "NotAString"])
def test_a_users_network_has_no_fingerprint_unless_it_declares_a_string(name, saved, user_network):
    assert saved(user_network(name)).fingerprint is None


def test_a_declared_fingerprint_covers_the_code_name_architecture_and_weights(
    saved, user_network, monkeypatch
):
    architecture = user_network("Declared")
    original = saved(architecture)
    assert original.declares_fingerprint
    assert original.fingerprint == saved(architecture).fingerprint

    agents = [
        original,
        saved(architecture, seed=1),
        saved(replace(architecture, candidates=False)),
        saved(replace(architecture, separate_scores=False)),
        saved(user_network("Renamed")),
    ]
    monkeypatch.setenv("NETWORK_VERSION", "2")
    agents.append(saved(user_network("Declared")))
    assert len({agent.fingerprint for agent in agents}) == len(agents)


def with_description(path, change):
    """Write a copy of `CHECKPOINT` whose description has been passed through `change`."""
    original = SafetensorsFile(CHECKPOINT)
    metadata = {METADATA_KEY: json.dumps(change(original.metadata))}
    safetensors.torch.save_file(original.tensors(), path, metadata)
    return path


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
        ({"format": 5}, "format 5"),
        ({"observation_version": 9}, "observation version 9"),
        ({"width": 8000}, "do not fit"),
        ({"depth": "two"}, "depth"),
        ({"network": "json:loads"}, "EUCHRE_TRUST_CODE"),
    ],
)
def test_a_wrong_description_names_the_cause(tmp_path, change, cause):
    path = with_description(tmp_path / "bad.safetensors", lambda original: original | change)
    with pytest.raises(EuchreError, match=cause):
        make(path)


@given(data=st.data(), value=JSON_VALUES)
def test_fuzzed_descriptions_give_the_same_agent_or_an_error(tmp_path, data, value):
    path = tmp_path / "fuzzed.safetensors"
    with_description(path, lambda original: mutated(original, data, value))
    with suppress(EuchreError):
        assert make(path).fingerprint == make(CHECKPOINT).fingerprint


def test_a_checkpoint_opens_under_any_name(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.safetensors")
    path.write_bytes(CHECKPOINT.read_bytes())
    assert make(path).fingerprint == make(CHECKPOINT).fingerprint


def test_a_network_of_a_notebook_opens_once_its_class_is_in_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    views = Views.of([table.view() for table in positions(20)])
    trust("__main__:Net")
    with monkeypatch.context() as notebook:
        notebook.setattr(sys.modules["__main__"], "Net", torch.nn.Linear, raising=False)
        model = Model(Architecture("__main__:Net", "observation", 1, 1, True))
        save_network(tmp_path / "old.safetensors", model, Rules(), hands=0)
        expected = make("old.safetensors").advantages(views)
    with pytest.raises(EuchreError, match=r"(?s)notebook that defined Net.*copy_checkpoint"):
        make("old.safetensors")

    (tmp_path / "moved.py").write_text("from torch.nn import Linear as Net")
    copy_checkpoint("old.safetensors", "new.safetensors", network="moved.py:Net")
    assert (make("new.safetensors").advantages(views) == expected).all()
    with pytest.raises(EuchreError, match="exists already"):
        copy_checkpoint("old.safetensors", "old.safetensors", network="moved.py:Net")
