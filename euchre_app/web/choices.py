"""The rules and agents that the player chooses in the page's menu.

A cookie remembers them, because unlike local storage it is shared by all ports of a host.
"""

import json
from typing import Annotated, Self
from urllib.parse import quote, unquote

from pydantic import BaseModel, ConfigDict, Field, ValidationError

COOKIE_NAME = "euchre-choices"
COOKIE_SECONDS = 400 * 24 * 3600

RuleValues = dict[str, bool | int | str]


class MenuChoices(BaseModel):
    """Changes to the rules, and to the agents of West, North and East.

    A rule that is left out stays as it is, and so does a seat that is None.
    """

    model_config = ConfigDict(strict=True, extra="forbid")

    rules: RuleValues = {}
    seats: Annotated[list[str | None], Field(min_length=3, max_length=3)] = [None, None, None]

    @classmethod
    def from_cookie(cls, text: str | None) -> Self:
        """Read a cookie. One that is missing or damaged holds no choices."""
        try:
            return cls.model_validate_json(unquote(text or ""))
        except ValidationError:
            return cls()

    def to_cookie(self) -> str:
        text = json.dumps({"rules": self.rules, "seats": self.seats})
        return quote(text, safe="")

    def updated_with(self, later: "MenuChoices") -> "MenuChoices":
        """Combine two sets of choices. The later one wins where both have a value."""
        rules = self.rules | later.rules
        seats = [new or old for old, new in zip(self.seats, later.seats, strict=True)]
        return MenuChoices.model_construct(rules=rules, seats=seats)
