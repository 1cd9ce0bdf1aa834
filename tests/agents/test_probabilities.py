"""Stochastic policies: every agent's probabilities, and networks that sample as `SPEC@T`."""

import io
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from euchre_agents import BUILT_IN_NAMES, Agent, AgentError, Master, PolicyAgent, make, serve
from euchre_agents.candidates import candidates_of
from euchre_agents.envs.single import EuchreEnv
from euchre_agents.external.trust import TRUST_VARIABLE
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.checkpoint import save_network
from euchre_agents.network.models import Model
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.specs import parse
from euchre_env import ACTION_NAMES, EuchreError, Rules, Table, View, Views
from euchre_env.core.state_arrays import new_tables
from euchre_evaluation import evaluate
from euchre_evaluation.coach.judge import Judge
from euchre_training import TrainConfig
from euchre_training.runs.input_files import input_manifest
from tests.app.commands import run
from tests.helpers import FIXTURES, ROOT, play_out, positions

RUN = FIXTURES / "run-2"
USER_AGENTS = """
import numpy as np

def first(view):
    return view.legal[0]

class Uniform:
    batch_size = 150

    def act(self, views):
        return [view.legal[view.seed % len(view.legal)] for view in views]

    def probabilities(self, views):
        _, masks = views.observations()
        return (masks / masks.sum(1, keepdims=True)).astype(np.float32)

class Careless(Uniform):
    def probabilities(self, views):
        return np.full((len(views), 33), 1 / 33)
"""


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(400)])


def uniform_policy(views):
    _, masks = views.observations()
    return masks / masks.sum(1, keepdims=True)


def action_frequencies(agent, views, draws):
    """`[views, 33]`: how often the agent takes each action, under `draws` random seeds."""
    records = views.records.repeat(draws)
    records["seed"] = np.random.default_rng(0).integers(1 << 31, size=len(records))
    actions = agent.act(Views(records)).reshape(len(views), draws)
    return np.eye(33)[actions].mean(1)


def assert_follows_its_probabilities(agent, views):
    probabilities = agent.probabilities(views)
    is_mixed = probabilities.max(1) < 0.9
    assert is_mixed.sum() >= 5
    assert not action_frequencies(agent, views, 10)[probabilities == 0].any()
    # The tolerance is 4.5 standard errors of a fair choice between two actions.
    frequencies = action_frequencies(agent, views[is_mixed][:10], 2000)
    np.testing.assert_allclose(frequencies, probabilities[is_mixed][:10], atol=0.05)


@pytest.mark.parametrize("name", [*BUILT_IN_NAMES, "champion@0.2"])
def test_probabilities_are_a_legal_policy_that_includes_the_action_taken(name, views):
    agent = make({"pimc": "pimc:4", "master": "master:8"}.get(name, name))
    views = views[:40]
    probabilities = agent.probabilities(views)
    _, masks = views.observations()
    assert probabilities.dtype == np.float64
    np.testing.assert_allclose(probabilities.sum(1), 1)
    assert not probabilities[masks == 0].any()
    taken = probabilities[np.arange(len(views)), agent.act(views)]
    is_stochastic = name in ("random", "random-cards", "novice", "champion@0.2")
    assert (taken > 0).all() if is_stochastic else (taken == 1).all()

    assert agent.probabilities(views[:0]).shape == (0, 33)
    table = Table()
    with pytest.raises(EuchreError, match="not its turn"):
        agent.probabilities(Views.of([table.view((table.turn + 1) % 4)]))


@pytest.mark.parametrize("spec", ["random", "random-cards", "champion@0.2", "champion-v1@0.5"])
def test_a_stochastic_agent_follows_its_probabilities(spec, views):
    assert_follows_its_probabilities(make(spec), views)


def test_the_novice_follows_its_exact_halves():
    novice = make("novice")
    seen = []

    def remember_and_choose(view):
        seen.append(view)
        return novice(view)

    for game in range(60):
        play_out(Table(seed=0, game=game), remember_and_choose)
    views = Views.of(seen)
    assert np.unique(novice.probabilities(views)).tolist() == [0, 0.5, 1]
    assert_follows_its_probabilities(novice, views)


@pytest.mark.parametrize("name", ["champion-v1", "champion-v2"])
def test_a_temperature_gives_the_softmax_of_advantages_over_the_allowed_actions(name, views):
    greedy = make(name)
    sampling = make(f"{name}@0.2")
    weights = np.exp(greedy.advantages(views) / 0.2)
    if greedy.architecture.candidates:
        weights *= candidates_of(views.records)
    expected = weights / weights.sum(1, keepdims=True)
    np.testing.assert_allclose(sampling.probabilities(views), expected, atol=1e-6)
    np.testing.assert_array_equal(greedy.probabilities(views, 0.2), sampling.probabilities(views))
    np.testing.assert_array_equal(sampling.probabilities(views, 0), greedy.probabilities(views))
    np.testing.assert_array_equal(sampling.action_values(views), greedy.action_values(views))
    with pytest.raises(EuchreError, match="temperature"):
        greedy.probabilities(views, -1)


def test_extreme_temperatures_are_greedy_and_uniform(views):
    assert make("champion@1e-320").act(views).tolist() == make("champion").act(views).tolist()
    np.testing.assert_allclose(
        make("champion-v1@1e300").probabilities(views), uniform_policy(views)
    )


def test_the_compiled_loop_samples_as_act_does_and_leaves_the_greedy_agent_alone():
    greedy = make("champion")
    sampling = pickle.loads(pickle.dumps(greedy.at_temperature(0.3)))

    def played_by(agent):
        states = new_tables(0, range(50))
        Lineup([agent]).play(states, same_seats(0, 50))
        return states.tobytes()

    assert played_by(sampling) == played_by(make(lambda view: sampling(view)))
    assert played_by(sampling) != played_by(greedy) == played_by(make("champion"))


def test_a_users_network_samples_through_torch(tmp_path, monkeypatch, views):
    code = f"{ROOT}/examples/custom_network.py:Residual"
    monkeypatch.setenv(TRUST_VARIABLE, code)
    path = tmp_path / "mine.safetensors"
    save_network(path, Model(Architecture(code, "ranked", 16, 1, True)), Rules(), hands=0)
    agent = make(f"{path}@0.5")
    assert agent.fingerprint is None
    assert_follows_its_probabilities(agent, views[:50])


def test_the_name_and_hash_include_the_temperature():
    specs = ["champion", "champion@0.2", "champion@0.20000001", "champion@1", "champion-v1@1"]
    agents = [make(spec) for spec in specs]
    assert [agent.name for agent in agents] == specs
    assert len({agent.fingerprint for agent in agents}) == len(specs)

    equal_pairs = [
        (make("champion@0"), agents[0]),
        (make(" Champion@.20 "), agents[1]),
        (agents[1].at_temperature(1), agents[3]),
        (agents[1].at_temperature(0), agents[0]),
        (make("champion:v1@1.0"), agents[4]),
    ]
    for agent, expected in equal_pairs:
        assert agent.name == expected.name
        assert agent.fingerprint == expected.fingerprint


def test_an_at_sign_in_a_files_name_or_a_command_is_no_temperature(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    for name in ("run@0.2/agent.safetensors", "a@1.safetensors", "a.safetensors@1"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(RUN / "agent.safetensors", name)
    for spec in ("run@0.2", "run@0.2/agent.safetensors", "a@1.safetensors", "a.safetensors@1"):
        assert make(spec).fingerprint == make(RUN).fingerprint
        assert make(f"{spec}@0.5").fingerprint == make(f"{RUN}@0.5").fingerprint

    tuned_fingerprint = make(FIXTURES / "tuned.json").fingerprint
    for name, spec in (("tuned@1", "heuristic:tuned@1"), ("run@1.json", "run@1.json")):
        shutil.copy(FIXTURES / "tuned.json", name)
        assert make(spec).fingerprint == tuned_fingerprint
    assert parse("exec:euchre serve champion@0.2").text == "euchre serve champion@0.2"
    assert parse("run@2.py:bot").kind == "python"
    assert parse(Path("run@0.3")).kind == "unknown"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("heuristic@0.2", "only a trained network .* heuristic is not"),
        ("master@1", "only a trained network .* master is not"),
        ("pimc:5@0", "only a trained network .* pimc:5 is not"),
        ("bot.py:bot@1", "only a trained network"),
        ("champion@-1", "temperature must be .* not -1"),
        ("champion@nan", "temperature must be .* not nan"),
        ("champion@inf", "temperature must be .* not inf"),
        ("champion@hot", "temperature must be .* not 'hot'"),
        ("champion@", "temperature must be .* not ''"),
        ("champoin@0.2", "did you mean champion"),
        ("missing.safetensors@0.2", "no checkpoint at missing.safetensors$"),
    ],
)
def test_a_bad_temperature_names_the_cause(spec, cause):
    with pytest.raises(EuchreError, match=cause):
        make(spec)


def test_a_sampling_network_plays_in_matches_environments_and_serve(views):
    result = evaluate("champion@0.5", "champion", hands=2000, seed=0)
    assert result.points_per_hand_ci[1] < 0

    env = EuchreEnv(partner="champion@0.5", opponents={"champion@1": 1, f"{RUN}@1": 2})
    env.reset(seed=0)
    env.close()

    answers = io.BytesIO()
    questions = "".join(f"{view.to_json()}\n" for view in views[:30])
    serve("champion@1", io.BytesIO(questions.encode()), answers)
    expected = [ACTION_NAMES[action] for action in make("champion@1").act(views[:30])]
    assert answers.getvalue().decode().splitlines() == expected


@pytest.mark.parametrize("spec", ["my.safetensors@0.2", "exec:euchre serve my.safetensors@0.2"])
def test_the_file_behind_a_temperature_counts_as_an_input(spec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(RUN / "agent.safetensors", "my.safetensors")
    (hashed,) = input_manifest(TrainConfig(guest=spec)).paths.values()
    assert hashed == Path("my.safetensors")
    with pytest.raises(EuchreError, match="also an input"):
        run("evaluate", spec, "random", "--per-deal=my.safetensors")


def test_search_and_the_judge_use_the_greedy_policy_of_a_sampling_network(views):
    greedy = make("champion")
    sampling = make("champion@1")
    found = Master(sampling, 20).search(views[:120], threads=1)
    expected = Master(greedy, 20).search(views[:120], threads=1)
    assert expected.worlds.any()
    np.testing.assert_array_equal(found.values, expected.values)
    assert Master(sampling).fingerprint == Master(greedy).fingerprint
    sampled, plain = (Judge(agent, 20).evaluate(Table().views()) for agent in (sampling, greedy))
    assert sampled.options == plain.options


def test_a_users_probabilities_are_its_own_or_one_hot_also_in_a_worker(tmp_path, views):
    path = tmp_path / "stochastic_agents.py"
    path.write_text(USER_AGENTS)
    own = make(f"{path}:Uniform")
    default = make(f"{path}:first")
    careless = make(f"{path}:Careless")
    try:
        actions = own.act(views)
        np.testing.assert_allclose(own.probabilities(views), uniform_policy(views), rtol=1e-12)
        assert own.act(views).tolist() == actions.tolist()
        first_legal = (uniform_policy(views) > 0).argmax(1)
        np.testing.assert_array_equal(default.probabilities(views), np.eye(33)[first_legal])
        with pytest.raises(AgentError, match="illegal action"):
            careless.probabilities(views)
    finally:
        for agent in (own, default, careless):
            agent.close()


def test_subclasses_have_one_hot_probabilities_unless_they_define_their_own(views):
    class ByName(Agent):
        def act(self, views):
            return [view.legal[0] for view in views]

    class WithProbabilities(PolicyAgent):
        def probabilities(self, views):
            return uniform_policy(views)

    def first_legal(_, masks):
        return masks.argmax(1)

    expected = np.eye(33)[views.observations()[1].argmax(1)]
    for agent in (ByName(), make(ByName), PolicyAgent(first_legal), make(PolicyAgent(first_legal))):
        np.testing.assert_array_equal(agent.probabilities(views), expected)
    found = make(WithProbabilities(first_legal)).probabilities(views)
    np.testing.assert_allclose(found, uniform_policy(views))


def with_last_row(change):
    """A policy that is uniform, except that its last row is passed through `change`."""

    def probabilities(views):
        rows = uniform_policy(views)
        rows[-1] = change(rows[-1])
        return rows

    return probabilities


@pytest.mark.parametrize(
    ("probabilities", "cause", "row"),
    [
        (lambda views: np.ones(33), r"shape \(3, 33\), not \(33,\)", 0),
        (lambda views: None, "shape", 0),
        (lambda views: 1 / 0, "ZeroDivisionError", 0),
        (with_last_row(lambda row: row * 2), "add up to 2, not 1", 2),
        (with_last_row(lambda row: row + 1e-9), "the illegal action .* of 1e-09", 2),
        (with_last_row(lambda row: -row), "the legal action .* of -", 2),
        (with_last_row(lambda row: np.where(row, np.nan, 0)), "of nan", 2),
    ],
)
def test_wrong_probabilities_name_the_cause_and_the_view(probabilities, cause, row, views):
    def agent(view):
        return view.legal[0]

    agent.probabilities = probabilities
    with pytest.raises(AgentError, match=cause) as caught:
        make(agent).probabilities(views[:3])
    assert View.from_json(str(caught.value).partition("view: ")[2]) == views[row]
