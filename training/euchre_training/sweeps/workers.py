"""Running a sweep's jobs through joblib: on this machine's cores, or on a Dask or Ray cluster.

On a cluster, each run is one job, and so are its ratings. Each backend needs the extra of its name.
Without an address, either engine starts a cluster on this machine.

- `dask` takes the address from `DASK_SCHEDULER_ADDRESS`, or from `scheduler-address` in Dask's
  configuration. It does one run for each thread of the workers, whatever `--threads` is.
- `ray` takes it from `RAY_ADDRESS`, or joins the cluster that `ray start` began on this machine. It
  does one run for each CPU of the cluster, or `--threads`.

In Python, connect as usual, and call `sweep` inside `with joblib.parallel_config("dask"):`. For
Ray, first call `ray.util.joblib.register_ray()`. Ray repeats the job of a dead worker only if you
also pass `ray_remote_args={"max_restarts": -1, "max_task_retries": 3}`.

- Every worker needs the same version of this package, and the sweep's folder and your working
  folder at the same paths. The file system must support locks. The cluster needs at least two cores
  when the sweep starts, or joblib would do the work in your own process.
- Every job has a process of its own, so Dask's workers may have any number of threads. With
  `--hands`, the results equal those of a local sweep on the same kind of processor, for every run
  that was not interrupted. With `--minutes`, faster machines train more.
- A worker that dies costs the work since its run's last report, and another worker goes on from
  there. After a fourth death in one job, the engine gives up (on Dask, that is its
  `allowed-failures`). joblib does not notice that on Dask, so press Ctrl-C and give the command
  again.
- A sweep that is killed takes its runs with it. They watch a file that the sweep keeps changing,
  and save and stop after 15 seconds without a change. Ray ends them itself, at once, so there a
  sweep that is killed or stopped may lose the work since each run's last report.
- Ray returns all the ratings at the end, so an interruption loses those of that call. If the
  opponent or the partner is a Python object rather than a spec, they are played in your process.
- The code that the settings name is trusted on the workers. If `init` or a co-player is a network
  with code of its own, list that in the workers' `EUCHRE_TRUST_CODE`.
"""

import pickle
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal, TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import LokyBackend, SequentialBackend, ThreadingBackend, get_active_backend

from euchre_env._support.extras import import_extra
from euchre_env._support.threads import thread_count
from euchre_env.errors import EuchreError
from euchre_training.sweeps.heartbeat import PATIENCE_SECONDS, Listener, heartbeat
from euchre_training.sweeps.isolation import ProcessError, call_in_new_process

T = TypeVar("T")

_ALL_CORES = -1  # This is joblib's value.
_RETRIES = 3  # A job whose process or worker is killed starts again this many times.
_POLL_SECONDS = 1


@contextmanager
def cluster(backend: Literal["dask", "ray"] | None) -> Iterator[None]:
    """Within the block, send joblib's work to the cluster that the engine's own settings name."""
    if backend == "dask":
        distributed = import_extra("distributed", "dask", "--backend dask")
        with distributed.Client(), parallel_config("dask"):
            yield
    elif backend == "ray":
        ray = import_extra("ray", "ray", "--backend ray")
        import_extra("ray.util.joblib", "ray", "--backend ray").register_ray()
        # Unlike Dask, Ray repeats the work of a dead worker only if it is asked to.
        options = {
            "max_restarts": -1,
            "max_task_retries": _RETRIES,
            "scheduling_strategy": "SPREAD",
        }
        with ray.init(), parallel_config("ray", ray_remote_args=options):
            yield
    else:
        yield


class Workers:
    """The workers of joblib's active backend, for the sweep in `folder`."""

    def __init__(self, folder: Path, threads: int | None) -> None:
        self._folder = folder
        self.local_threads = thread_count(threads)
        backend, configured_count = get_active_backend()
        self._count = (configured_count or _ALL_CORES) if threads is None else threads
        self.are_local = isinstance(backend, LokyBackend | ThreadingBackend | SequentialBackend)
        # Each job starts a process of its own, so on this machine a thread can wait for it.
        self._backend = ThreadingBackend() if self.are_local else backend
        if not self.are_local and backend.effective_n_jobs(self._count) == 1:
            raise EuchreError(
                "joblib sends nothing to a cluster while only one core of it can be used: "
                "start another worker, or allow more --threads"
            )

    def run(
        self,
        jobs: Mapping[Path, Callable[[], T]],
        on_result: Callable[[Path, T], None] = lambda *_: None,
        on_poll: Callable[[], None] = lambda: None,
    ) -> None:
        """Do the job of each run's folder, and call back on this thread.

        The first failure is raised. However this ends, the jobs in progress are told to stop.
        """
        if not jobs:
            return
        # joblib gets another thread, so that this one is free to show progress.
        outcomes: SimpleQueue[tuple[Path, T] | Exception] = SimpleQueue()
        with heartbeat(self._folder) as path:
            tasks = [_task(run, job, path) for run, job in jobs.items()]
            arguments = (self._parallel(), tasks, outcomes)
            threading.Thread(target=_collect, args=arguments, daemon=True).start()
            remaining = len(jobs)
            while remaining:
                with suppress(Empty):
                    outcome = outcomes.get(timeout=_POLL_SECONDS)
                    if isinstance(outcome, Exception):
                        raise outcome
                    on_result(*outcome)
                    remaining -= 1
                on_poll()

    def _parallel(self) -> Parallel:
        # Ray gives no result until it has them all.
        return_as = "generator_unordered" if self._backend.supports_return_generator else "list"
        return Parallel(self._count, self._backend, return_as=return_as, batch_size=1)


def _collect(parallel: Parallel, tasks: list[Any], outcomes: SimpleQueue[Any]) -> None:
    try:
        for result in parallel(tasks):
            outcomes.put(result)
    except EuchreError as error:
        outcomes.put(error)
    except Exception as error:
        outcomes.put(EuchreError(f"a worker failed: {error!r}"))


def _task(run: Path, job: Callable[[], object], heartbeat_path: Path) -> Any:
    """Return joblib's task for a job.

    The job stays pickled until it is in its own process, so the worker never imports torch. The
    worker's part is pickled too. If a worker lacks this package, the task then fails with an error,
    whereas joblib would wait for ever on a task that Dask cannot unpickle.
    """
    listener = Listener(heartbeat_path, PATIENCE_SECONDS)
    pickled = pickle.dumps(partial(_supervise, run, pickle.dumps(job), Path.cwd(), listener))
    return delayed(lambda: pickle.loads(pickled)())()


def _supervise(run: Path, job: bytes, working_folder: Path, listener: Listener) -> tuple[Path, Any]:
    """Do a job in a new process, for as long as the sweep is alive."""
    retries = _RETRIES
    while True:
        listener.check()
        try:
            return run, call_in_new_process(job, working_folder, listener.check)
        except ProcessError as error:
            was_killed = error.status < 0
            if not was_killed or not retries:
                raise EuchreError(f"the run {run} {error}") from None
            retries -= 1
