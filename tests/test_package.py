"""The wheel works outside the checkout, beside folders that are named like ours."""

import json
import os
import subprocess
import sys
import zipfile

from tests.helpers import ROOT, euchre

PRINT_CHAMPIONS_PATH = """
from euchre_agents.specs import weights_path
print(weights_path("champion"))
"""


def test_the_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert (site / "euchre_app/web/static/index.html").exists()

    for name in ("agents", "training", "evaluation"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('not ours')")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    command = [sys.executable, "-c", PRINT_CHAMPIONS_PATH]
    champions_path = subprocess.run(command, capture_output=True, text=True, **outside).stdout
    assert champions_path.startswith(str(site))
    result = euchre("evaluate", "champion", "novice", "--hands=2000", "--json", **outside)
    low, _ = json.loads(result.stdout)["points_per_hand_ci"]
    assert low > 0
