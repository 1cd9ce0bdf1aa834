"""Child processes whose stdout is read line by line, with a timeout on each line.

On POSIX they are started by `supervisor.py`, and end whenever this process does, even if it is
killed. Windows cannot fork, so there each child is a plain subprocess. It learns that this process
has been killed only when it reads end-of-file from its stdin.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from io import FileIO
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Self

from euchre_env._support.threads import thread_count
from euchre_env.errors import EuchreError

if sys.platform == "linux":
    import fcntl

CAN_FORK = hasattr(os, "fork")
# Elsewhere, a fork must run a new program at once: the system libraries of macOS may crash in one.
FORKS_RUN_PYTHON = sys.platform == "linux"
# On Windows, the console's Ctrl-C does not reach a child with this flag.
_OWN_PROCESS_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_EXIT_SECONDS = 0.5  # A process that has closed its stdout gets this long to exit.
_PIPE_BYTES = 1 << 20  # A large message then crosses in one write.


class Process:
    """A child process. Each pipe has its own thread, so a stuck child never blocks the caller."""

    def __init__(
        self,
        command: list[str],
        folder: Path,
        max_line_bytes: int,
        environment: dict[str, str],
        module: str | None = None,
    ) -> None:
        child: _SupervisedChild | subprocess.Popen[bytes]
        try:
            if CAN_FORK:
                child = _SupervisedChild(command, folder, environment, module)
            else:
                child = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    creationflags=_OWN_PROCESS_GROUP,
                )
        except (OSError, ValueError) as error:
            raise EuchreError(f"cannot start it: {error}") from None
        self._child = child
        self._input: SimpleQueue[bytes | None] = SimpleQueue()
        self._output: SimpleQueue[bytes] = SimpleQueue()
        reading = (child.stdout, self._output, max_line_bytes)
        threading.Thread(target=_write_all, args=(child.stdin, self._input), daemon=True).start()
        threading.Thread(target=_read_all, args=reading, daemon=True).start()
        # If nobody calls `stop`, the child ends when this object is garbage collected, or at exit.
        arguments = (child, self._input, os.getpid(), _EXIT_SECONDS)
        self._finalizer = weakref.finalize(self, _stop, *arguments)

    @classmethod
    def of_command(cls, command: list[str], folder: Path, max_line_bytes: int) -> Self:
        """Run a program."""
        return cls(command, folder, max_line_bytes, dict(os.environ))

    @classmethod
    def of_module(cls, module: str, folder: Path, max_line_bytes: int) -> Self:
        """Run a module's `main()`.

        On Linux the fork server calls the module's `prepare()` once, and each child is a fork that
        starts in milliseconds. Elsewhere each child is a new Python.
        """
        script = f"import sys; sys.path[:] = sys.argv[1:]; import {module}; {module}.main()"
        command = [sys.executable, "-c", script, *map(str, sys.path)]
        # Two such children compute at a time, so each gets half of the cores. The OpenMP threads
        # of the idle children must sleep rather than busy-wait.
        threads = max(1, thread_count(None) // 2)
        defaults = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "PASSIVE"}
        preloaded = module if FORKS_RUN_PYTHON else None
        return cls(command, folder, max_line_bytes, defaults | dict(os.environ), preloaded)

    def send(self, content: bytes) -> None:
        self._input.put(content)

    def read_line(self, timeout: float, advice: str = "") -> bytes:
        """Return the next line of the child's stdout, or raise `EuchreError` on a timeout or exit.

        A line longer than `max_line_bytes` is returned in parts, one for each call. `advice` is
        appended to the message for a timeout.
        """
        try:
            line = self._output.get(timeout=timeout)
        except Empty:
            raise EuchreError(f"no answer in {timeout:g} s{advice}") from None
        if not line:
            self.stop(_EXIT_SECONDS)
            raise EuchreError(f"it exited with status {self._child.wait()}")
        return line

    def has_output(self) -> bool:
        """Return whether the child has written a line that has not been read yet."""
        if self._output.empty():
            return False
        line = self._output.get()
        self._output.put(line)
        return bool(line)

    def stop(self, seconds: float) -> None:
        """Close the child's stdin, and kill the child if it has not exited after `seconds`."""
        if self._finalizer.detach():
            _stop(self._child, self._input, os.getpid(), seconds)


def private_pipes() -> tuple[FileIO, FileIO]:
    """Return private copies of stdin and stdout, for a child to talk to its parent.

    From then on, all other code in the child finds stdin empty, and its output goes to stderr.
    """
    # These are unbuffered, as Python cannot exit cleanly while a thread holds a buffer's lock.
    questions = os.fdopen(os.dup(0), "rb", buffering=0)
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return questions, answers


class _SupervisedChild:
    """The part of `subprocess.Popen` that `Process` uses, for a child of the fork server."""

    def __init__(
        self, command: list[str], folder: Path, environment: dict[str, str], module: str | None
    ) -> None:
        server = _fork_server(module, environment)
        self._control, their_control = socket.socketpair()
        their_stdin, stdin = os.pipe()
        if sys.platform == "linux":
            with suppress(PermissionError):  # The system may limit the size of pipes.
                fcntl.fcntl(stdin, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        stdout, their_stdout = os.pipe()
        self.stdin = os.fdopen(stdin, "wb")
        self.stdout = os.fdopen(stdout, "rb")
        self._status = b""
        self._waiting = threading.Lock()
        with their_control:
            try:
                socket.send_fds(
                    server, [b"."], [their_stdin, their_stdout, 2, their_control.fileno()]
                )
            finally:
                os.close(their_stdin)
                os.close(their_stdout)
        job = {"command": command, "folder": str(folder), "environment": environment}
        self._control.sendall(f"{json.dumps(job)}\n".encode())
        with self._control.makefile("rb", buffering=0) as replies:
            problem = replies.readline()
        if problem != b"\n":
            raise OSError(problem.decode().strip() or "the fork server has ended")

    def wait(self, timeout: float | None = None) -> int:
        with self._waiting:
            if not self._status:
                self._control.settimeout(timeout)
                try:
                    self._status = self._control.recv(64) or b"-9"
                except (TimeoutError, BlockingIOError):
                    raise subprocess.TimeoutExpired("the child", timeout or 0) from None
                self._control.close()
        return int(self._status)

    def kill(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)


_servers: dict[tuple[int, str | None], tuple[subprocess.Popen[bytes], socket.socket]] = {}
_starting = threading.Lock()


def _fork_server(module: str | None, environment: dict[str, str]) -> socket.socket:
    """Return the socket of the fork server for `module`, starting the server if necessary.

    A fork of this process starts its own server.
    """
    key = (os.getpid(), module)
    with _starting:
        if key not in _servers or _servers[key][0].poll() is not None:
            ours, theirs = socket.socketpair()
            command = [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py"))]
            if module:
                command += [module, *map(str, sys.path)]
            with theirs:
                # `start_new_session` keeps the terminal's Ctrl-C from reaching the server.
                server = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=environment,
                    start_new_session=True,
                )
            _servers[key] = (server, ours)
        return _servers[key][1]


def _write_all(pipe: IO[bytes], contents: SimpleQueue[bytes | None]) -> None:
    with suppress(OSError), pipe:
        while (content := contents.get()) is not None:
            pipe.write(content)
            pipe.flush()


def _read_all(pipe: IO[bytes], lines: SimpleQueue[bytes], max_line_bytes: int) -> None:
    with pipe:
        while line := pipe.readline(max_line_bytes):
            lines.put(line)
    lines.put(b"")


def _stop(
    child: _SupervisedChild | subprocess.Popen[bytes],
    contents: SimpleQueue[bytes | None],
    owner: int,
    seconds: float,
) -> None:
    if os.getpid() != owner:  # A fork of the owner inherits this, but must not stop the child.
        return
    contents.put(None)
    try:
        with suppress(subprocess.TimeoutExpired):
            child.wait(seconds)
    finally:
        child.kill()
    child.wait()
