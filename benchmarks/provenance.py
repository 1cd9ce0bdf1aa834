"""The commit and the processor on which a figure was measured."""

import re
import subprocess


def provenance() -> dict[str, str]:
    """Return both by name. The commit ends in `-dirty` if the code has changed since."""
    commit = subprocess.check_output(["git", "describe", "--always", "--dirty", "--exclude=*"])
    processor = re.search(r"Model name: *(.*)", subprocess.check_output(["lscpu"], text=True))
    return {"commit": commit.decode().strip(), "processor": processor[1]}
