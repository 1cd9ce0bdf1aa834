"""The wheel works outside the checkout, beside folders that are named like ours."""

import os
import subprocess
import sys
import zipfile

from tests.helpers import ROOT, euchre

# Nothing is played, since all the code would be compiled again in the new folder.
LOAD_THE_SHIPPED_FILES = """
import euchre_evaluation, euchre_training
from euchre_agents.specs import BUILT_IN_NAMES, make, parse
from euchre_app.reports.pages import report_page
assert b"<h1>Title</h1>" in report_page("Title", ["line"])
for name in BUILT_IN_NAMES:
    assert make(name).fingerprint
print(euchre_evaluation.__file__, euchre_training.__file__, sep="\\n")
print(parse("champion").path, parse("portable").path, sep="\\n")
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

    command = [sys.executable, "-c", LOAD_THE_SHIPPED_FILES]
    paths = subprocess.check_output(command, text=True, **outside).splitlines()
    assert [path.startswith(str(site)) for path in paths] == [True] * 4
    assert "evaluate" in euchre("--help", **outside).stdout
