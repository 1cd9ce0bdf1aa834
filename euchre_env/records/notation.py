"""The parts of Euchre Game Notation that we use. Other fields are metadata, and are passed over."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from euchre_env.core.cards import plain_text
from euchre_env.core.rules import MAX_TARGET_SCORE, Rules
from euchre_env.errors import EuchreError

VERSION = "1.4"
MATCH_TYPE = "Euchre Match Notation"
CALLS = ("Pass", "Order", "c", "s", "d", "h", "x")  # x is a suit that is not known
MAX_DEALS, MAX_NAME = 100, 64

Text = Annotated[str, Field(max_length=1024)]
OptionalText = Annotated[Text, BeforeValidator(lambda text: "" if text is None else text)]
Cards = Annotated[list[Annotated[str, Field(max_length=8)]], Field(max_length=10)]
Version = Annotated[str, Field(pattern=r"^1\.\d+(\.\d+)?$")]
Comments = dict[Annotated[str, Field(pattern=r"^[0-9]{1,4}$")], list[Text]]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        """Many programs write a field that they leave out as null."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Ruleset(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")

    std: bool = True
    winning_score: int = 10
    num_deals: int = 0
    canadian: bool = False
    loner_lead: Literal["LEFT_OF_DEALER", "LEFT_OF_LONER"] = "LEFT_OF_DEALER"
    loner_march_score: int = 4
    defend_alone: bool = False

    @classmethod
    def of(cls, rules: Rules) -> "Ruleset":
        if rules.euchre_penalty == "makers_lose" or rules.dealer_may_take_over:
            raise EuchreError(
                "Euchre Game Notation cannot record a game with euchre_penalty=makers_lose "
                "or dealer_may_take_over=true"
            )
        return cls(
            std=rules.stick_the_dealer,
            winning_score=rules.target_score,
            canadian=rules.canadian_loner,
            loner_lead="LEFT_OF_LONER" if rules.loner_lead == "left_of_loner" else "LEFT_OF_DEALER",
            loner_march_score=rules.lone_march_points,
            defend_alone=rules.defend_alone,
        )

    def to_rules(self) -> Rules:
        as_we_play = {"min_rank": 9, "loner_euchred_score": 2, "num_players": 4}
        for name, value in (self.model_extra or {}).items():
            if value != as_we_play.get(name, False):
                raise EuchreError(f"we do not play the rule {name[:40]}={value!r:.40}")
        counts_deals = self.num_deals > 0 and "winning_score" not in self.model_fields_set
        return Rules(
            stick_the_dealer=self.std,
            target_score=MAX_TARGET_SCORE
            if counts_deals
            else self.winning_score or MAX_TARGET_SCORE,
            lone_march_points=self.loner_march_score,
            defend_alone=self.defend_alone,
            canadian_loner=self.canadian,
            loner_lead="left_of_loner" if self.loner_lead == "LEFT_OF_LONER" else "left_of_dealer",
        )


def _name_of(player: object) -> object:
    return player.get("name") if isinstance(player, dict) else player


class Metadata(_Part):
    title: Text = ""
    players: Annotated[
        list[Annotated[OptionalText, BeforeValidator(_name_of)]], Field(max_length=4)
    ]
    initial_score: list[int]
    final_score: Annotated[list[int], Field(min_length=2, max_length=2)] | None = None
    ruleset: Ruleset = Ruleset()


def _call(text: str) -> str:
    for call in CALLS:
        if plain_text(text) == call.upper():
            return call
    raise EuchreError(f"we play only the calls {', '.join(CALLS)}")


class Bidding(_Part):
    phase_number: int = 0
    type: Literal["EUCHRE_BIDDING"]
    calls: Annotated[list[Annotated[str, AfterValidator(_call)]], Field(max_length=16)]
    is_alone: bool = False
    alone_defender: int = -1
    discard: Annotated[str, Field(max_length=8)] | None = None
    card_exchanges: list[object] = []
    call_annotations: Comments = {}


class TrickPlay(_Part):
    phase_number: int = 1
    type: Literal["TRICK_PLAY"]
    tricks: Annotated[list[Cards], Field(max_length=10)]
    is_alone: bool = False
    play_annotations: Comments = {}


class InitialState(_Part):
    dealer: Annotated[int, Field(ge=0, le=3)]
    up_card: Annotated[str, Field(max_length=8)]
    player_cards: Annotated[list[Cards], Field(max_length=4)] = []


class Deal(_Part):
    deal_number: int
    initial_state: InitialState
    phases: Annotated[
        list[Annotated[Bidding | TrickPlay, Field(discriminator="type")]], Field(max_length=2)
    ]

    @model_validator(mode="after")
    def _bidding_comes_first(self) -> Self:
        self.phases.sort(key=lambda phase: isinstance(phase, TrickPlay))
        if [type(phase) for phase in self.phases] != [Bidding, TrickPlay][: len(self.phases)]:
            raise EuchreError("it must have one phase of bidding, and then at most one of play")
        return self

    def calls(self) -> list[str]:
        return [call for phase in self.phases if isinstance(phase, Bidding) for call in phase.calls]

    def card_names(self) -> list[str]:
        groups = [[self.initial_state.up_card], *self.initial_state.player_cards]
        for phase in self.phases:
            groups += phase.tricks if isinstance(phase, TrickPlay) else [[phase.discard or ""]]
        return [name for group in groups for name in group if name]


class Game(_Part):
    file_type: Literal["Euchre Game Notation"]
    version: Version
    metadata: Metadata
    deals: Annotated[list[object], Field(max_length=MAX_DEALS)]  # checked one by one, as `Deal`


class MatchPlayer(_Part):
    id: Text
    name: Text = ""


class MatchMetadata(_Part):
    title: Text = ""
    players: list[MatchPlayer]


class MatchGame(_Part):
    game_index: int
    players: Annotated[list[Text], Field(min_length=4, max_length=4)]  # ids, by seat
    game_data: dict[str, object]  # checked apart, as `Game`


class Match(_Part):
    version: Version
    metadata: MatchMetadata
    games: Annotated[list[MatchGame], Field(min_length=1)]
