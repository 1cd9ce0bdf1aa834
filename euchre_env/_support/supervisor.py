"""A fork server that starts child processes on POSIX, and ends them when their owner ends.

`processes.py` runs this file as a script, so it imports only the standard library. It may import
one module beforehand, whose `main` then starts in milliseconds. Each child is watched by a
supervisor, which runs none of the child's code and so cannot hang with it.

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
    """Fork a supervisor for each request that arrives on stdin, until the owner closes that."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then reaps the supervisors.
    while descriptors := socket.recv_fds(requests, 1, DESCRIPTORS)[1]:
        if os.fork() == 0:
            requests.close()
            return supervise(module, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)  # Nothing needs saving, and the owner's stderr is held open until this ends.


def supervise(module: ModuleType | None, descriptors: list[int]) -> None:
    """Start the job that the control socket describes, and report on that socket.

    The first line sent back is empty, or says why the job did not start. The second is the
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
    gc.freeze()  # Garbage collection in a child would copy the memory that it shares.
    serve(preloaded)
