"""One run of a sweep, as a program: `python -m euchre_training.sweeps.job FOLDER < config.json`."""

import json
import sys
from pathlib import Path

from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.files import STATE_FILE
from euchre_training.trainer import resume, train

if __name__ == "__main__":
    folder, config = Path(sys.argv[1]), TrainConfig.of(json.load(sys.stdin))
    try:
        resume(folder) if (folder / STATE_FILE).exists() else train(folder, config)
    except EuchreError as error:
        sys.exit(str(error))
