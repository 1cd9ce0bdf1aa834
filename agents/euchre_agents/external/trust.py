"""Which of a user's code a checkpoint or run may import. A downloaded file must not choose it.

A checkpoint or a run holds the name of your code, and not the code. Loading or resuming it imports
that code, which must therefore be trusted. It is trusted if you have trained with it from the
current working folder, or if its name is in the environment variable `EUCHRE_TRUST_CODE`, a
comma-separated list. Playing with a run's agent needs only the network's code.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from euchre_env.errors import EuchreError

TRUST_VARIABLE = "EUCHRE_TRUST_CODE"


def trust(code: str) -> None:
    """Remember that the user chose to train with this code in the current folder."""
    with suppress(OSError):
        _marker(code).parent.mkdir(parents=True, exist_ok=True)
        _marker(code).touch()


def require_trust(code: str, source: str) -> None:
    """Refuse code that the user has neither trained with here nor listed in the environment."""
    listed = code in os.environ.get(TRUST_VARIABLE, "").split(",")
    if not listed and not _marker(code).exists():
        raise EuchreError(
            f"{source} needs the code {code!r}, which you have not trained with in this folder. "
            f"If you trust that code, add its name to {TRUST_VARIABLE}, a list with commas."
        )


def _marker(code: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    digest = hashlib.sha256(json.dumps([str(Path.cwd()), code]).encode()).hexdigest()
    return cache / "euchre-rl" / "trusted-code" / digest
