"""Writing commands for the user to copy."""

import os
import shlex
import subprocess


def shell_command(*words: str) -> str:
    """Join words into a command, with the quotes that this system's shell needs."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
