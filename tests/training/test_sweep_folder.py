"""A sweep's folder: its lock, its stored settings, and the files that those name."""

import shutil
from pathlib import Path

import pytest

from euchre_agents.specs import weights_path
from euchre_env import EuchreError
from euchre_env._support.locks import locked_folder
from euchre_training.runs.files import STATE_FILE
from tests.helpers import FIXTURES
from tests.training.sweeps import USER_ALGORITHM, begin

OUT = Path("sweep")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start_sweep(variants, shared, saves=True, **options):
    """Take a sweep up to its first run, which may leave a saved state. Return each first config."""
    first_runs = [variant.runs[0] for variant in begin(OUT, variants, shared, **options)]
    if saves:
        first_runs[0].folder.mkdir(parents=True, exist_ok=True)
        (first_runs[0].folder / STATE_FILE).touch()
    return [run.config for run in first_runs]


@pytest.mark.parametrize(
    ("variants", "shared", "keep_every", "keep_count"),
    [
        ({}, {}, None, 5),
        ({"minutes": [1, 2]}, {"keep_count": 8}, None, 8),
        ({}, {"minutes": 1, "keep_every": 300}, 300, None),
        ({}, {"minutes": 1, "hands": 1000}, 200, None),
        ({}, {"hands": 1000, "keep_count": 2}, 500, None),
        ({"hands": [1000]}, {}, 250_000, None),
    ],
)
def test_points_lie_at_equal_cpu_time_if_nothing_else_limits_the_runs(
    variants, shared, keep_every, keep_count
):
    for config in start_sweep(variants, shared):
        assert config.clock == "cpu"
        assert (config.keep_every, config.keep_count) == (keep_every, keep_count)


def test_each_algorithm_gets_its_own_defaults_and_the_shared_settings_that_it_has():
    Path("mine.py").write_text(USER_ALGORITHM)
    variants = {"algorithm": ["rollouts", "PPO", "mine.py:Mine"]}
    rollouts, ppo, mine = start_sweep(variants, {"clip": "0.1", "tie_share": "1"})
    assert (rollouts.tie_share, ppo.clip) == (1, 0.1)
    assert ppo.init_share is None
    assert mine.algorithm_settings == {"reuse": 7, "mentor": "club"}

    start_sweep(variants, {"clip": 0.1, "tie_share": 1, "epochs": ppo.epochs})
    start_sweep({"algorithm": ["ppo"]}, {"clip": 0.1})
    with pytest.raises(EuchreError, match="with tie_share=1, not"):
        start_sweep(variants, {"clip": 0.1})
    with pytest.raises(EuchreError, match="with algorithm=rollouts, not algorithm=ppo"):
        start_sweep({}, {"algorithm": "ppo", "clip": 0.1})


@pytest.mark.parametrize(
    ("shared", "file"),
    [
        ({"algorithm": "mine.py:Mine"}, "mine.py"),
        ({"algorithm": "mine.py:Mine", "mentor": "net.safetensors"}, "net.safetensors"),
        ({"algorithm": "clone", "teacher": "net.safetensors"}, "net.safetensors"),
        ({"algorithm": "ppo", "reference": "net.safetensors@0.2"}, "net.safetensors"),
    ],
)
def test_the_files_of_an_algorithm_are_inputs(shared, file):
    Path("mine.py").write_text(USER_ALGORITHM)
    shutil.copy(FIXTURES / "run" / "agent.safetensors", "net.safetensors")
    start_sweep({}, shared)
    Path("mine.py").write_text(USER_ALGORITHM + "# changed")
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", "net.safetensors")
    with pytest.raises(EuchreError, match=f"{file} has changed"):
        start_sweep({}, shared)


@pytest.mark.parametrize("shared", [{}, {"init_share": 0.4, "reuse": 1.5}])
def test_a_stored_sweep_in_minutes_keeps_its_clock_and_its_defaults(shared):
    OUT.mkdir()
    shutil.copy(FIXTURES / "sweep-minutes.json", OUT / "sweep.json")
    for _ in range(2):
        (config,) = start_sweep({}, shared)
        assert (config.clock, config.keep_every, config.keep_count) == ("wall", 250_000, None)
        assert (config.init_share, config.reuse) == (0.4, 1.5)
    with pytest.raises(EuchreError, match=r"with init_share=0\.4, not init_share=0\.3"):
        start_sweep({}, {"init_share": 0.3})

    Path("mine.py").write_text(USER_ALGORITHM)
    (mine,) = start_sweep({"algorithm": ["mine.py:Mine"]}, {})
    assert (mine.init_share, mine.reuse) == (None, 7)


@pytest.mark.parametrize("is_varied", [False, True], ids=["shared", "varied"])
@pytest.mark.parametrize(
    ("setting", "value", "file"),
    [
        ("init", "start.safetensors", "start.safetensors"),
        ("init", "base", "base/agent.safetensors"),
        ("guest", {"club": 1, "heuristic:mine.json": 2}, "mine.json"),
        ("guest", "bot.py:bot", "bot.py"),
        ("guest", "exec:python 'my bot.py'", "my bot.py"),
        ("guest", "exec:euchre serve base", "base/agent.safetensors"),
        ("network", "net.py:Net", "net.py"),
        ("reward", "my_package.rewards:reward", "my_package/rewards.py"),
    ],
)
def test_a_changed_file_stops_the_sweep_and_is_named(setting, value, file, is_varied):
    variants = {setting: [value]} if is_varied else {"width": [16]}
    shared = {} if is_varied else {setting: value}
    path = Path(file)
    path.parent.mkdir(exist_ok=True)
    path.write_text("first")
    start_sweep(variants, shared)
    manifest = (OUT / "sweep.json").read_bytes()

    path.write_text("second")
    for asked in (variants, variants | {"depth": [2]}):
        with pytest.raises(EuchreError, match=f"{path.name} has changed"):
            start_sweep(asked, shared)
    assert (OUT / "sweep.json").read_bytes() == manifest

    path.write_text("first")
    start_sweep(variants, shared)


def test_a_file_may_be_corrected_until_a_run_has_used_it():
    shared = {"reward": "reward.py:reward"}
    Path("reward.py").write_text("broken")
    start_sweep({}, shared, saves=False)
    Path("reward.py").write_text("corrected")
    start_sweep({}, shared)
    Path("reward.py").write_text("changed")
    with pytest.raises(EuchreError, match="has changed"):
        start_sweep({}, shared)


def test_assume_unchanged_accepts_a_changed_file_for_good_but_no_other_setting():
    shared = {"reward": "reward.py:reward"}
    Path("reward.py").write_text("first")
    start_sweep({}, shared)
    Path("reward.py").write_text("second")
    with pytest.raises(EuchreError, match="not hands=600"):
        start_sweep({}, shared | {"hands": 600}, assume_unchanged=True)
    start_sweep({}, shared, assume_unchanged=True)
    start_sweep({}, shared)


def test_both_spellings_of_a_built_in_agent_are_one_setting_and_one_variant():
    for spec in ("club", "builtin:club"):
        (variant,) = begin(OUT, {"guest": [spec]}, {"init": spec})
        assert variant.name == "guest=club"


@pytest.mark.parametrize(("stored", "candidates"), [("sweep-2.json", True), ("sweep-3.json", None)])
def test_an_older_sweep_keeps_pruning_actions_under_a_users_reward(stored, candidates):
    OUT.mkdir()
    shutil.copy(FIXTURES / stored, OUT / "sweep.json")
    shutil.copy(weights_path("builtin:champion"), "start.safetensors")
    for _ in range(2):
        shared = {"hands": 500, "init": "start.safetensors"}
        (config,) = start_sweep({"reward": ["mine.py:reward"]}, shared)
        assert config.candidates is candidates


def test_a_stored_sweep_of_format_2_still_knows_its_files():
    (OUT / "defaults" / "seed-0").mkdir(parents=True)
    (OUT / "defaults" / "seed-0" / STATE_FILE).touch()
    shutil.copy(FIXTURES / "sweep-2.json", OUT / "sweep.json")
    shared = {"hands": 500, "init": "start.safetensors"}
    shutil.copy(FIXTURES / "run" / "agent.safetensors", "start.safetensors")
    with pytest.raises(EuchreError, match=r"start\.safetensors has changed"):
        start_sweep({}, shared)
    shutil.copy(FIXTURES / "run-2" / "agent.safetensors", "start.safetensors")
    start_sweep({}, shared)


def test_a_folder_has_one_sweep_at_a_time():
    with locked_folder(OUT), pytest.raises(EuchreError, match="another command is using"):
        start_sweep({}, {})


def test_a_sweep_of_format_1_keeps_its_settings():
    OUT.mkdir()
    shutil.copy(FIXTURES / "sweep.json", OUT)
    start_sweep({}, {"hands": 500})
    with pytest.raises(EuchreError, match=r"with hands=500.*, not hands=600"):
        start_sweep({}, {"hands": 600})
