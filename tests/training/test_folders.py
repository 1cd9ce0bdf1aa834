"""Who may use a folder: one command at a time, and only the one that started its run."""

import pytest

from euchre_app.commands.learning import _create_demo_folder
from euchre_env import EuchreError
from euchre_env._support.locks import locked_file, locked_folder
from euchre_training import TrainConfig, resume, train, tuning
from tests.app.commands import run
from tests.helpers import TINY
from tests.training.runs import assert_no_gap_or_repeat

CONFIG = TrainConfig.of(TINY | {"hands": 256})


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_is_never_overwritten_or_shared(tmp_path):
    with locked_folder(tmp_path), pytest.raises(EuchreError, match="another command"):
        train(tmp_path, CONFIG)
    train(tmp_path, CONFIG)
    with pytest.raises(EuchreError, match="not empty: resume that run"):
        train(tmp_path, CONFIG)
    with locked_folder(tmp_path), pytest.raises(EuchreError, match="another command"):
        resume(tmp_path)
    with pytest.raises(EuchreError, match="made with width=16, not width=99"):
        resume(tmp_path, width=99)
    assert resume(tmp_path, hands=512).progress.hands == 512


def test_a_folder_of_other_files_is_left_as_it_is(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.touch()
    with pytest.raises(EuchreError, match="not empty: choose a new folder"):
        train(tmp_path, CONFIG)
    with pytest.raises(EuchreError, match="no run to resume"):
        resume(tmp_path)
    with pytest.raises(EuchreError, match="not a folder"):
        train(notes, CONFIG)
    assert list(tmp_path.iterdir()) == [notes]


def test_tune_holds_its_file_while_it_works(tmp_path, monkeypatch):
    real_tune = tuning.tune

    def tune_beside_a_second_command(*arguments, **options):
        with pytest.raises(EuchreError, match="another command"), locked_file(out):
            pass
        return real_tune(*arguments, **options)

    out = tmp_path / "tuned.json"
    monkeypatch.setattr(tuning, "tune", tune_beside_a_second_command)
    run("tune", "--hands=2", "--sweeps=0", "--out", out)
    assert out.exists()


def test_tune_prints_a_command_that_rates_its_file():
    told = run("tune", "--hands=2", "--sweeps=0", "--out=heuristic.json").stderr
    assert "Rate it with: euchre evaluate heuristic.json builtin:heuristic" in told


def test_two_demos_that_have_not_saved_yet_get_a_folder_each():
    assert [_create_demo_folder().name for _ in range(2)] == ["demo-1", "demo-2"]


def test_tensorboard_shows_every_report_of_a_run_that_is_resumed_at_once(tmp_path, monkeypatch):
    # After the second, an event file's name has the host. These hosts sort backwards.
    hosts = (f"host-{number}" for number in range(999, 0, -1))
    monkeypatch.setattr("socket.gethostname", lambda: next(hosts))
    train(tmp_path, CONFIG)
    for hands in (264, 272):
        resume(tmp_path, hands=hands)
    assert_no_gap_or_repeat(tmp_path)
