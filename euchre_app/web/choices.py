"""The menu's choices. A cookie remembers them, since that is shared by all tabs and ports."""

import json
from contextlib import suppress
from typing import Annotated, Self
from urllib.parse import quote, unquote

from pydantic import BaseModel, ConfigDict, Field, ValidationError

COOKIE, COOKIE_SECONDS = "euchre-choices", 400 * 24 * 3600

RuleValues = dict[str, bool | int | str]


class Choices(BaseModel):
    """Some rules and seats. The others stay as they are."""

    model_config = ConfigDict(strict=True, extra="forbid")

    rules: RuleValues = {}
    seats: Annotated[list[str | None], Field(min_length=3, max_length=3)] = [None] * 3

    @classmethod
    def from_cookie(cls, text: str | None) -> Self:
        with suppress(ValidationError):
            return cls.model_validate_json(unquote(text or ""))
        return cls()

    def to_cookie(self) -> str:
        return quote(json.dumps({"rules": self.rules, "seats": self.seats}), safe="")

    def then(self, later: "Choices") -> "Choices":
        seats = [new or old for old, new in zip(self.seats, later.seats, strict=True)]
        return Choices.model_construct(rules=self.rules | later.rules, seats=seats)
