"""ONNX files as agents, exporting networks, and the player in JavaScript."""

import copy
import json
import shlex
import shutil
import subprocess
import sys
import threading

import numpy as np
import onnx
import onnx.parser
import pytest
import torch

from euchre_agents import AgentError, PolicyAgent, export, make
from euchre_agents.candidates import candidates_of
from euchre_agents.external.trust import trust
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.checkpoint import save_network
from euchre_agents.network.models import Model
from euchre_agents.onnx.pruning import CandidateMask
from euchre_agents.specs import parse
from euchre_env import BatchEnv, EuchreError, Rules, View, Views, decode
from euchre_env.observation import rename_actions
from euchre_evaluation import evaluate, tournament
from tests.app.commands import run
from tests.helpers import ALL_RULES, ROOT

WEIGHTS = np.random.default_rng(0).normal(size=(446, 33)).astype(np.float32)
LINEAR = "(float[N, 446] observation) => (float[N, 33] logits) { logits = MatMul(observation, w) }"
MASKED = """(float[N, 446] observation, float[B, 33] action_mask) => (float[N, 33] logits) {
    y = MatMul(observation, w)  logits = Mul(y, action_mask) }"""
DROPOUT = """(float[N, 446] observation) => (float[N, 33] logits) {
    ratio = Constant<value = float {0.5}>()  training = Constant<value = bool {MODE}>()
    x = Dropout(observation, ratio, training)  logits = MatMul(x, w) }"""
RANDOM_BRANCH = """(float[N, 446] observation) => (float[N, 33] logits) {
    y = MatMul(observation, w)  yes = Constant<value = bool {1}>()
    logits = If(yes) <then_branch = a () => (float[N, 33] z) { z = RandomNormalLike(y) },
                      else_branch = b () => (float[N, 33] z) { z = Identity(y) }> }"""
# The function's `off` is its caller's `on`, although the main graph has a false constant `off`.
TRAINING_FUNCTION = """(float[N, 446] observation) => (float[N, 33] logits) {
    off = Constant<value = bool {0}>()  on = Constant<value = bool {1}>()
    x = own.drop(observation, on)  logits = MatMul(x, w) }
    <domain: "own", opset_import: ["" : 18]>
    drop (x, off) => (y) { ratio = Constant<value = float {0.5}>()  y = Dropout(x, ratio, off) }"""
# This multiplies two large matrices in one operator. Each of their entries is `START`.
COSTLY = """(float[N, 446] observation) => (float[N, 33] logits) {
    size = Constant<value = int64[2] {4000, 4000}>()  one = START
    a = Expand(one, size)  b = MatMul(a, a)  c = ReduceMax(b)
    y = MatMul(observation, w)  logits = Add(y, c) }"""
VECTORS = ROOT / "docs" / "observation-vectors.json"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


@pytest.fixture(scope="module")
def views():
    """Positions from whole games under many rules, in which passes are common."""
    random = np.random.default_rng(0)
    records = []
    for rules in ALL_RULES[::9]:
        env = BatchEnv(8, rules=rules)
        env.reset(0)
        for _ in range(200):
            views = env.views()
            records.append(views.records.copy())
            scores = views.observations()[1] * random.random((len(views), 33))
            scores[:, 24] *= 5
            env.step(scores.argmax(1))
    return Views(np.concatenate(records))


@pytest.fixture
def model_file(tmp_path):
    def write(graph=LINEAR, external=False, **metadata):
        header = '<ir_version: 8, opset_import: ["" : 18, "own" : 1]>'
        model = onnx.parser.parse_model(f"{header} policy {graph}")
        model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
        metadata = {"suits": "absolute"} | metadata
        onnx.helper.set_model_props(model, {key: text for key, text in metadata.items() if text})
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.onnx"
        onnx.save(model, path, save_as_external_data=external)
        return path

    return write


def linear_policy(observations, masks):
    return np.where(masks, observations @ WEIGHTS, -np.inf).argmax(1)


@pytest.mark.parametrize(
    ("graph", "metadata"),
    [
        (LINEAR, {}),
        (LINEAR, {"suits": "relative"}),
        (LINEAR.replace("N,", "7,"), {}),
        (MASKED.replace("[B,", "[7,"), {}),
        (DROPOUT.replace("MODE", "0"), {}),
        (
            "(int8[N, 446] observation, bool[N, 33] action_mask) => (double[N, 33] logits) {"
            "x = Cast<to=1>(observation) y = MatMul(x, w) logits = Cast<to=11>(y) }",
            {},
        ),
    ],
    ids=["absolute", "relative", "a fixed batch", "a fixed mask", "eval mode", "other types"],
)
def test_a_model_plays_as_its_policy(graph, metadata, model_file, views):
    expected = PolicyAgent(linear_policy, **metadata).act(views[:500])
    agent = make(model_file(graph, **metadata))
    assert (agent.act(views[:500]) == expected).all()
    assert (copy.deepcopy(agent).act(views[:9]) == expected[:9]).all()


def test_a_model_has_a_content_hash_and_can_be_a_known_opponent(model_file):
    first, same, other = map(make, (model_file(), model_file(), model_file(suits="relative")))
    assert first.fingerprint == same.fingerprint != other.fingerprint
    assert evaluate(first, same, hands=20).points_per_hand_ci == (0, 0)
    assert evaluate("heuristic", first, hands=8, luck_adjusted=True).points_per_hand > 0


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (LINEAR.replace("observation", "obs"), {}, r"inputs \['obs'\].*observation \[batch, 446\]"),
        (LINEAR.replace("logits", "q"), {}, r"outputs \['q'\].*logits \[batch, 33\]"),
        (
            "(float[N, 33] observation) => (float[N, 33] logits) { logits = Relu(observation) }",
            {},
            r"observation of shape \['N', 33\]",
        ),
        (
            "(float[N, 446] observation) => (float[N, 446] logits) { logits = Relu(observation) }",
            {},
            "logits of shape",
        ),
        (MASKED.replace("[N,", "[5,").replace("[B,", "[1,"), {}, r"batch sizes: \[5, 1\]"),
        (RANDOM_BRANCH, {}, "random operator RandomNormalLike"),
        (DROPOUT.replace("MODE", "1"), {}, "Dropout"),
        (TRAINING_FUNCTION, {}, "Dropout"),
        (LINEAR, {"suits": "sorted"}, "one of absolute, relative"),
        (LINEAR, {"observation_version": "2"}, "version 2"),
        (LINEAR, {"external": True}, "external_data=False"),
    ],
)
def test_other_models_are_refused(graph, options, message, model_file, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(EuchreError, match=message):
        make(model_file(graph, **options))


def test_a_model_without_suits_is_refused_with_the_line_that_adds_them(model_file, views):
    path = model_file(suits=None)
    with pytest.raises(EuchreError, match="no key 'suits'") as refusal:
        make(path)
    _, *arguments = shlex.split(str(refusal.value).splitlines()[-1])
    subprocess.run([sys.executable, *arguments], check=True)
    expected = PolicyAgent(linear_policy, "relative").act(views[:100])
    assert (make(path).act(views[:100]) == expected).all()


def test_a_sparse_initializer_cannot_read_a_file_by_its_absolute_path(model_file, tmp_path):
    other_file = tmp_path / "numbers.bin"
    other_file.write_bytes(WEIGHTS.tobytes())
    path = model_file()
    model = onnx.load(path)
    values = onnx.numpy_helper.from_array(WEIGHTS.ravel(), "w")
    values.ClearField("raw_data")
    values.data_location = onnx.TensorProto.EXTERNAL
    values.external_data.add(key="location", value=str(other_file))
    indices = onnx.numpy_helper.from_array(np.arange(WEIGHTS.size), "indices")
    del model.graph.initializer[:]
    model.graph.sparse_initializer.add(values=values, indices=indices, dims=WEIGHTS.shape)
    path.write_bytes(model.SerializeToString())
    with pytest.raises(EuchreError, match="weights must be in the file itself"):
        make(path)


def test_a_model_that_is_slow_to_load_is_disqualified(model_file):
    costly = COSTLY.replace("START", "Constant<value = double {1}>()")
    costly = costly.replace(
        "c = ReduceMax(b)", "d = MatMul(b, b)  e = ReduceMax(d)  c = Cast<to=1>(e)"
    )
    result = tournament([model_file(costly), "club", "novice"], hands=20, timeout=0.1)
    assert "limit for loading" in result.disqualified[0].cause


def test_the_timeout_does_not_wait_for_one_long_operator(model_file, views):
    costly = COSTLY.replace("START", "ReduceMax(observation)").replace("4000", "2500")
    agent = make(model_file(costly), timeout=0.02)
    before = set(threading.enumerate())
    with pytest.raises(AgentError, match=r"no answer in 0\.02 s"):
        agent.act(views[:1])
    assert set(threading.enumerate()) - before  # The operator is still running.


def test_a_model_that_fails_or_hangs_is_disqualified(model_file, tmp_path):
    nan = model_file(LINEAR.replace("logits = M", "y = M").replace("}", "logits = Log(y) }"))
    endless = model_file(
        "(float[N, 446] observation) => (float[N, 33] logits) {"
        "y = MatMul(observation, w) yes = Constant<value = bool {1}>() "
        "n = Constant<value = int64 {100000000000}>() "
        "logits = Loop(n, yes, y) <body = step (int64 i, bool go, float[N, 33] a) => "
        "(bool on, float[N, 33] b) { on = Identity(go) b = Sin(a) }> }"
    )
    (tmp_path / "junk.onnx").write_text("junk")
    result = tournament(
        [nan, endless, tmp_path / "junk.onnx", "club", "novice"], hands=20, timeout=0.2
    )
    causes = " ".join(out.cause for out in result.disqualified)
    assert all(cause in causes for cause in ("NaN", "no answer in 0.2 s", "cannot load"))
    assert len(result.standings) == 2
    with pytest.raises(AgentError, match="view: "):
        evaluate(nan, "club", hands=20)


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EuchreError, match=r"pip install 'euchre-rl\[onnx\]'"):
        tournament(["portable", "club"])


def test_the_exported_pruning_is_the_candidates(views):
    observations, masks = views.observations("relative")
    segments = {name: torch.tensor(array).float() for name, array in decode(observations).items()}
    pruned = CandidateMask()(segments, torch.tensor(masks).float()).numpy()
    relative = np.stack(
        [rename_actions(views.records, True, np.full(len(views), action)) for action in range(33)],
        1,
    )
    expected = candidates_of(views.records)
    assert (np.take_along_axis(pruned, relative, 1) == expected).all()
    assert (expected.sum(1) < masks.sum(1)).mean() > 0.2


def checkpoint(path, network, inputs="observation"):
    torch.manual_seed(0)
    save_network(path, Model(Architecture(network, inputs, 16, 1, True)), Rules(), hands=0)
    return str(path)


SEQUENCE_MODEL = """
import torch
class Net(torch.nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.moves = torch.nn.Embedding(34, outputs)
        self.hand = torch.nn.Linear(24, outputs)
    def forward(self, inputs, segments, history):
        values = self.hand(segments["hand"]) + self.moves(history.action + 1).sum(1)
        return values, -values[:, :33]
"""


@pytest.mark.parametrize("network", ["mlp", "own"])
def test_an_exported_network_plays_as_its_source(network, views, tmp_path):
    if network == "own":
        (tmp_path / "sequence_model.py").write_text(SEQUENCE_MODEL)
        network = f"{tmp_path}/sequence_model.py:Net"
        trust(network)
    source = checkpoint(tmp_path / "net.safetensors", network)
    out = tmp_path / "net.onnx"
    run("export", source, "--out", out)
    assert (make(out).act(views) == make(source).act(views)).all()
    assert str(ROOT).encode() not in out.read_bytes()


@pytest.mark.parametrize("agent", ["champion", "heuristic", "scorer"])
def test_other_agents_get_the_command_that_clones_them(agent, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if agent == "scorer":
        agent = checkpoint(tmp_path / "my net.safetensors", "scorer")
    with pytest.raises(EuchreError, match="cannot be exported") as refusal:
        export(agent, "out.onnx")
    _, *command = shlex.split(str(refusal.value).splitlines()[-1])
    run(*command, "--hands=64", "--set=report_hands=2", "--threads=1")
    clone = make("runs/clone").architecture
    assert (clone.network, clone.inputs) == ("mlp", "observation")


def test_portable_is_small_and_strong():
    assert parse("portable").path.stat().st_size <= 2_000_000
    assert evaluate("portable", "heuristic", hands=10_000, seed=0).points_per_hand_ci[0] > 0.05


@pytest.mark.x86
def test_the_published_vectors_are_the_observations():
    vectors = json.loads(VECTORS.read_text())["vectors"]
    views = Views.of([View.from_json(json.dumps(vector["view"])) for vector in vectors])
    for suits in ("absolute", "relative"):
        for name, array in zip(
            ("observation", "action_mask"), views.observations(suits), strict=True
        ):
            assert [np.flatnonzero(row).tolist() for row in array] == [
                v[suits][name] for v in vectors
            ]
    assert {view.phase for view in views} == {"bid", "take_over", "discard", "defend", "play"}


@needs_node
def test_the_javascript_encoder_passes_the_vectors():
    output = subprocess.check_output(["node", ROOT / "examples/web/check.js"], text=True)
    assert output == f"{len(json.loads(VECTORS.read_text())['vectors'])} vectors pass.\n"


@pytest.mark.heavy
def test_the_javascript_player_ties_with_portable_on_every_deal():
    command = shlex.join(["node", f"{ROOT}/examples/web/main.js", str(parse("portable").path)])
    rules = Rules(defend_alone=True, dealer_may_take_over=True)
    result = evaluate(f"exec:{command}", "portable", games=100, rules=rules, seed=0)
    assert (result.points_per_hand, result.variance_saved) == (0, 1)
