"""The one comparison of stored work with the work that is asked for."""

from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env._support.manifest import Manifest, as_typed, require_same

WORK = Path("work")


@pytest.mark.parametrize("assume_unchanged", [False, True])
def test_only_the_settings_that_differ_are_named_and_none_is_waived(assume_unchanged):
    stored = Manifest(as_typed({"seed": 1, "minutes": None, "rules": {"stick": True}}))
    wanted = Manifest(as_typed({"seed": 1, "minutes": 3.0, "rules": {"stick": False}}))
    cause = "work was made with minutes=auto --rule stick=true, not minutes=3 --rule stick=false:"
    with pytest.raises(EuchreError, match=cause):
        require_same(WORK, stored, wanted, assume_unchanged=assume_unchanged)


@pytest.mark.parametrize(
    ("before", "now", "cause"),
    [("1", "2", "has changed"), ("1", None, "has changed"), (None, None, "declares no finger")],
)
def test_an_input_that_may_have_changed_is_refused_unless_assumed_unchanged(before, now, cause):
    stored = Manifest(hashes={"base": before})
    wanted = Manifest(hashes={"base": now}, paths={"base": Path("weights")})
    with pytest.raises(EuchreError, match=f"weights {cause}"):
        require_same(WORK, stored, wanted)
    require_same(WORK, stored, wanted, assume_unchanged=True)


def test_an_input_that_only_one_side_names_is_not_compared():
    stored = Manifest(hashes={"kept": "1", "dropped": "2"})
    require_same(WORK, stored, Manifest(hashes={"kept": "1", "added": "3"}))
