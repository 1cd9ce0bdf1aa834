"""Reading and writing users' files, and counting cores."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env._support.files import OutputKind, check_output, read_bytes, write_atomically

PAGE = OutputKind("an HTML page", ".html", b"<!doctype html>")
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX links and devices")


@pytest.fixture(autouse=True)
def _beside_a_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("keep.egn").write_text("precious")


@posix_only
@pytest.mark.parametrize("target", ["keep.egn", "second.html", "missing/../keep.egn"])
def test_an_output_is_judged_by_the_file_that_a_link_leads_to(target):
    Path("second.html").symlink_to("keep.egn")
    Path("k.html").symlink_to(target)
    with pytest.raises(EuchreError, match=r"k\.html leads to .*keep\.egn, which is not an HTML"):
        check_output(Path("k.html"), PAGE)


@posix_only
def test_a_path_through_a_missing_folder_hides_no_file():
    with pytest.raises(EuchreError, match="exists already"):
        check_output(Path("missing/../keep.egn"))
    os.mkfifo("pipe")
    with pytest.raises(EuchreError, match="not a plain file"):
        write_atomically(Path("missing/../pipe"), b"new")


@posix_only
def test_a_link_to_a_file_of_the_right_kind_is_written_through():
    Path("page.html").write_text("old")
    link = Path("latest")
    link.symlink_to("page.html")
    check_output(link, PAGE)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert Path("page.html").read_text() == "new"


def test_a_read_does_not_allocate_its_limit():
    assert read_bytes(Path("keep.egn"), limit=2**60) == b"precious"


def test_a_file_may_be_as_large_as_the_limit_and_no_larger():
    content = os.urandom(3_000_000)
    path = Path("large")
    path.write_bytes(content)
    assert read_bytes(path, len(content)) == content
    with pytest.raises(EuchreError, match="limit of 2,999,999 bytes"):
        read_bytes(path, len(content) - 1)


@posix_only
def test_an_endless_stream_is_read_only_up_to_the_limit():
    with pytest.raises(EuchreError, match="larger than the limit"):
        read_bytes(Path("/dev/zero"), 3_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_by_default_there_is_a_thread_for_each_core_that_the_process_may_use():
    code = """
import os
from euchre_env._support.threads import thread_count
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(thread_count(None), thread_count(20))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"1", b"20"]


PLAYS = """
import gymnasium
from euchre_agents import make
from euchre_env import Table

table = Table(seed=1)
while not table.hand_is_over:
    table.step(make("heuristic")(table.view()))
env = gymnasium.make("Euchre-v0")
env.reset(seed=0)
print(table.history, [env.step(env.unwrapped.action_masks().argmax())[1] for _ in range(8)])
"""


def test_without_the_compiler_the_rules_play_the_same(capsys):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", PLAYS]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    exec(PLAYS, {})
    assert (run.stdout, run.stderr) == (capsys.readouterr().out, "")
