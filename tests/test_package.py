"""The wheel works outside the checkout, beside folders that are named like ours."""

import json
import os
import subprocess
import sys
import zipfile

from tests.helpers import ROOT, euchre


def test_the_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    for name in ("agents", "training", "evaluation"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('not ours')")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}

    where = "from euchre_agents.specs import weights_path; print(weights_path('champion'))"
    found = subprocess.run([sys.executable, "-c", where], capture_output=True, text=True, **outside)
    assert found.stdout.startswith(str(tmp_path / "site"))
    result = euchre("evaluate", "champion", "novice", "--hands=2000", "--json", **outside)
    assert json.loads(result.stdout)["points_per_hand_ci"][0] > 0
    assert (tmp_path / "site/euchre_app/web/static/index.html").exists()
