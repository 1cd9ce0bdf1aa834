import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
)
settings.load_profile("quick")

# Imports and the compiler make many lasting objects, and scanning them often slows every test.
gc.set_threshold(100_000)

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def pytest_addoption(parser):
    parser.addoption(
        "--precompiled",
        action="store_true",
        help="fail if any test, in any process, compiles code that `euchre compile` has left out",
    )


def compiled_files(session):
    patterns = ("euchre_*/**/*.nbc", "*/euchre_*/**/*.nbc")
    paths = {path for pattern in patterns for path in session.config.rootpath.glob(pattern)}
    # The product runs this kernel only on a GPU. The tests compile it for the CPU to check it.
    return {path for path in paths if "advance_row" not in path.name}


def pytest_sessionstart(session):
    session.compiled_at_start = compiled_files(session)


def pytest_sessionfinish(session):
    is_worker = hasattr(session.config, "workerinput")
    new_files = compiled_files(session) - session.compiled_at_start
    if session.config.getoption("precompiled") and new_files and not is_worker:
        print("\n`euchre compile` left out:", *sorted(new_files), sep="\n")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
        # Otherwise the next run would find them in the cache, and pass.
        for path in new_files:
            path.unlink()
