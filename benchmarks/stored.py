"""The files of measured figures. Each entry has the commit and the processor that it is from."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
TABLES_FILE = FOLDER / "tables.json"
BASELINES_FILE = FOLDER / "baselines.json"

Json = dict[str, Any]


def load(path: Path) -> dict[str, Json]:
    return json.loads(path.read_text("utf-8"))


def store(path: Path, name: str, figures: Json) -> None:
    """Add an entry to the file, in place of any other of that name."""
    entries = load(path) | {name: {"commit": _commit(), "processor": _processor()} | figures}
    path.write_text(json.dumps(entries, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _commit() -> str:
    """It ends in `-dirty` if any code has changed since."""
    commit = _output("git", "rev-parse", "--short", "HEAD")
    changes = _output("git", "status", "--porcelain", "--", ":/*.py")
    return f"{commit}-dirty" if changes else commit


def _processor() -> str:
    return re.search(r"Model name: *(.*)", _output("lscpu"))[1]


def _output(*command: str) -> str:
    return subprocess.check_output(command, cwd=FOLDER, text=True).strip()
