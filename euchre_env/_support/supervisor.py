"""A fork server that starts child processes on POSIX, and ends them when their owner ends.

The owner is the process that started the server and requests the children. For each request, the
server forks a supervisor, which starts the child and watches it. The supervisor runs none of the
child's code, so it keeps working if the child hangs.

This file is run as a script by `processes.py`, so it depends only on the standard library. If it is
given a module's name, it imports the module and calls its `prepare()` once. Each child then runs
that module's `main()`, and starts in milliseconds.

`multiprocessing` has a fork server too, but that one runs the user's main script again, and leaves
a busy child running after its parent is killed.
"""

import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from types import ModuleType

DESCRIPTORS = 4  # A request carries the child's stdin, stdout and stderr, and a control socket.


def serve(module: ModuleType | None) -> None:
    """Fork a supervisor for each request that arrives on stdin, until the owner disconnects."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then reaps the supervisors.
    while descriptors := socket.recv_fds(requests, 1, DESCRIPTORS)[1]:
        if os.fork() == 0:
            requests.close()
            return supervise(module, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)  # Skip Python's cleanup, because this process keeps the owner's stderr open.


def supervise(module: ModuleType | None, descriptors: list[int]) -> None:
    """Read a job from the control socket, start it as a child, and report on that socket.

    The job is a line of JSON with the command, the working directory and the environment.
    The first line sent back is empty, or says why the child did not start. The second is the
    child's exit status. The child is killed as soon as the owner's end of the socket closes.
    """
    *streams, control_descriptor = descriptors
    control = socket.socket(fileno=control_descriptor)
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    job = json.loads(control.makefile("rb").readline())
    os.environ.clear()
    os.environ.update(job["environment"])
    try:
        os.chdir(job["folder"])
        if module:
            child = os.fork()
        else:
            program = subprocess.Popen(job["command"])
            child = program.pid
    except (OSError, ValueError) as error:
        control.sendall(f"{error}\n".encode(errors="replace"))
        os._exit(1)
    if module and child == 0:
        control.close()
        module.main()
        return
    try:
        # The owner sees the end of the child's output only once no other process holds the pipe.
        os.closerange(0, 2)
        threading.Thread(target=_kill_when_closed, args=(control, child), daemon=True).start()
        control.sendall(b"\n")
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        control.sendall(f"{status}\n".encode())
    finally:
        os.killpg(0, signal.SIGKILL)  # This ends the child's own children too.


def _kill_when_closed(control: socket.socket, child: int) -> None:
    with suppress(OSError):
        control.recv(1)
    with suppress(ProcessLookupError):
        os.kill(child, signal.SIGKILL)


if __name__ == "__main__":
    preloaded = None
    if len(sys.argv) > 1:  # The arguments are a module and the owner's import path.
        sys.path[:] = sys.argv[2:]
        preloaded = importlib.import_module(sys.argv[1])
        preloaded.prepare()
    gc.freeze()  # Otherwise garbage collection in a child would copy the pages shared by fork.
    serve(preloaded)
