"""The file by which a sweep's jobs, on any machine, know that the sweep is still alive.

A cluster does not stop a running job when its client goes away, so each job watches for itself.
"""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import monotonic

from euchre_env.errors import EuchreError

PATIENCE_SECONDS = 15.0
_BEAT_SECONDS = 0.5
_PREFIX = ".heartbeat-"


@dataclass
class Listener:
    """Watches the heartbeat for one job. It goes by its own clock, as machines' clocks differ."""

    path: Path
    patience_seconds: float
    _last_beat: bytes = b""
    _last_check: float = 0.0
    _silent_seconds: float = 0.0

    def check(self) -> None:
        """Raise if the sweep has ended, or has been silent for too long."""
        try:
            beat = self.path.read_bytes()
        except OSError as error:
            raise EuchreError(
                f"a worker cannot read {self.path}: {error.strerror}. "
                "Every worker must see the sweep's folder at the same path"
            ) from None
        now = monotonic()
        if beat == self._last_beat:
            # A longer gap means that this process was suspended, perhaps together with the sweep.
            self._silent_seconds += min(now - self._last_check, _BEAT_SECONDS)
        else:
            self._silent_seconds = 0
        self._last_beat = beat
        self._last_check = now
        if self._silent_seconds > self.patience_seconds:
            raise EuchreError(
                f"a worker heard nothing from the sweep for {self.patience_seconds:g} s, so its "
                "run has saved and stopped: give the command again"
            )


@contextmanager
def heartbeat(folder: Path) -> Iterator[Path]:
    """Keep changing a file in the locked `folder`, and delete it at the end of the block."""
    # These were left by killed sweeps. Any job that still listens to one now stops.
    for stale in folder.glob(f"{_PREFIX}*"):
        stale.unlink()
    path = folder.absolute() / f"{_PREFIX}{uuid.uuid4().hex}"
    path.touch()
    has_ended = threading.Event()

    def beat() -> None:
        for number in count():
            with suppress(OSError), path.open("r+") as file:
                file.write(str(number))
            if has_ended.wait(_BEAT_SECONDS):
                return

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield path
    finally:
        has_ended.set()
        thread.join()
        path.unlink(missing_ok=True)
