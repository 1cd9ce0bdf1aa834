"""The first steps of a sweep in the test's own process, which saves starting one for each run."""

from euchre_training import train
from euchre_training.runs.files import STATE_FILE
from euchre_training.sweeps.folder import claim_folder, stored_settings
from euchre_training.sweeps.plan import list_variants, plan_variants
from euchre_training.sweeps.settings import shared_settings

# Its setting `reuse` has the name of one of `rollouts`, and another type and default.
USER_ALGORITHM = """
from dataclasses import dataclass
from euchre_training import Algorithm

class Mine(Algorithm):
    @dataclass
    class Settings:
        reuse: int = 7
        mentor: str = "club"

    def collect(self, self_play):
        return None

    def learn(self, chunks):
        pass
"""


def begin(out, variants, config, points=5, assume_unchanged=False):
    """Plan a sweep of two seeds, and check and write its folder. Return the variants."""
    changes = list_variants(variants, 2)
    shared = shared_settings(config, changes, points, stored_settings(out))
    planned = plan_variants(out, shared, changes, range(2))
    with claim_folder(out, shared, planned, assume_unchanged):
        return planned


def train_here(runs):
    for run in runs:
        if not (run.folder / STATE_FILE).exists():
            train(run.folder, run.config)
