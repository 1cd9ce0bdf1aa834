"""The program that trains one run of a sweep: `python -m euchre_training.sweeps.job FOLDER`.

The first line of its stdin holds the run's settings as JSON. When its stdin closes, it saves the
run and stops. That works on every platform, and also when the sweep is killed. Its stdout grows to
`PROGRESS_BYTES` bytes as the run advances.
"""

import json
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from euchre_env._support.processes import private_pipes
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.files import STATE_FILE
from euchre_training.sweeps.jobs import PROGRESS_BYTES
from euchre_training.trainer import resume, train


def main() -> None:
    folder = Path(sys.argv[1])
    sweep_pipe, progress_file = private_pipes()
    config = TrainConfig.of(json.loads(sweep_pipe.readline()))
    # An ignored signal is inherited, and the run could then not be stopped.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_when_closed, args=(sweep_pipe,), daemon=True).start()

    def report_progress(fraction_done: float, _: object) -> None:
        with suppress(OSError):
            progress_file.truncate(round(fraction_done * PROGRESS_BYTES))

    try:
        if (folder / STATE_FILE).exists():
            resume(folder, report_progress)
        else:
            train(folder, config, report_progress)
    except EuchreError as error:
        sys.exit(str(error))


def _stop_when_closed(pipe: BinaryIO) -> None:
    pipe.read()
    # The trainer saves on SIGTERM. Windows delivers that only if the process raises it itself.
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    main()
