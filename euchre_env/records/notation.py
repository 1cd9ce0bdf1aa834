"""The structure of Euchre Game Notation, as pydantic models.

Only the fields that we use are declared. Any others are metadata and are ignored, except in the
ruleset, where an unknown field could change the game.
"""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from euchre_env.core.cards import normalize_text
from euchre_env.core.rules import MAX_TARGET_SCORE, Rules
from euchre_env.errors import EuchreError

VERSION = "1.4"
MATCH_TYPE = "Euchre Match Notation"
# "Order" calls the upcard's suit in round one, and "x" calls a suit that is not known.
CALLS = ("Pass", "Order", "c", "s", "d", "h", "x")
MAX_DEALS = 100  # One file holds at most this many deals.
MAX_NAME_LENGTH = 64  # Titles and players' names are cut to this length when they are written.

# The notation has these rules, but we play only these values. Any other unknown rule must be off.
_FIXED_RULES = {"min_rank": 9, "loner_euchred_score": 2, "num_players": 4}

Text = Annotated[str, Field(max_length=1024)]
OptionalText = Annotated[Text, BeforeValidator(lambda text: "" if text is None else text)]
CardName = Annotated[str, Field(max_length=8)]
Cards = Annotated[list[CardName], Field(max_length=10)]
Version = Annotated[str, Field(pattern=r"^1\.\d+(\.\d+)?$")]
MoveIndex = Annotated[str, Field(pattern=r"^[0-9]{1,4}$")]  # It counts from the start of a phase.
Comments = dict[MoveIndex, list[Text]]


class _Part(BaseModel):
    """An object of the notation, whose keys are in camelCase."""

    model_config = ConfigDict(strict=True, alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        """Treat a null field as absent, because many programs write absent fields that way."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Ruleset(BaseModel):
    """The house rules, with the notation's names and defaults. Its keys are in snake_case."""

    model_config = ConfigDict(strict=True, extra="allow")

    std: bool = True  # This is short for "stick the dealer".
    winning_score: int = 10
    num_deals: int = 0  # If it is positive, the game lasts this many deals.
    canadian: bool = False
    loner_lead: Literal["LEFT_OF_DEALER", "LEFT_OF_LONER"] = "LEFT_OF_DEALER"
    loner_march_score: int = 4
    defend_alone: bool = False

    @classmethod
    def of(cls, rules: Rules) -> "Ruleset":
        """Convert our rules, or raise if the notation cannot express them."""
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
        """Convert to our rules, or raise if the ruleset has one that we do not play."""
        for name, value in (self.model_extra or {}).items():
            if value != _FIXED_RULES.get(name, False):
                raise EuchreError(f"we do not play the rule {name[:40]}={value!r:.40}")
        ends_by_deal_count = self.num_deals > 0 and "winning_score" not in self.model_fields_set
        has_no_target = ends_by_deal_count or self.winning_score == 0
        return Rules(
            stick_the_dealer=self.std,
            target_score=MAX_TARGET_SCORE if has_no_target else self.winning_score,
            lone_march_points=self.loner_march_score,
            defend_alone=self.defend_alone,
            canadian_loner=self.canadian,
            loner_lead="left_of_loner" if self.loner_lead == "LEFT_OF_LONER" else "left_of_dealer",
        )


def _name_of(player: object) -> object:
    """A player is written either as a name or as an object that has one."""
    return player.get("name") if isinstance(player, dict) else player


PlayerName = Annotated[OptionalText, BeforeValidator(_name_of)]


class Metadata(_Part):
    """A game's title, players, score and rules."""

    title: Text = ""
    players: Annotated[list[PlayerName], Field(max_length=4)]
    initial_score: list[int]
    final_score: Annotated[list[int], Field(min_length=2, max_length=2)] | None = None
    ruleset: Ruleset = Ruleset()


def _parse_call(text: str) -> str:
    """Return the member of `CALLS` that `text` spells, in any case or with a suit symbol."""
    for call in CALLS:
        if normalize_text(text) == call.upper():
            return call
    raise EuchreError(f"we play only the calls {', '.join(CALLS)}")


Call = Annotated[str, AfterValidator(_parse_call)]


class Bidding(_Part):
    """Everything in a deal before the first lead."""

    phase_number: int = 0
    type: Literal["EUCHRE_BIDDING"]
    calls: Annotated[list[Call], Field(max_length=16)]
    is_alone: bool = False
    alone_defender: int = -1  # The seat that defends alone, or -1.
    discard: CardName | None = None
    card_exchanges: list[object] = []
    call_annotations: Comments = {}


class TrickPlay(_Part):
    """A deal's tricks, each with its cards in the order played."""

    phase_number: int = 1
    type: Literal["TRICK_PLAY"]
    tricks: Annotated[list[Cards], Field(max_length=10)]
    is_alone: bool = False
    play_annotations: Comments = {}


class InitialState(_Part):
    """The dealer, the upcard, and as much of each seat's dealt hand as the file shows."""

    dealer: Annotated[int, Field(ge=0, le=3)]
    up_card: CardName
    player_cards: Annotated[list[Cards], Field(max_length=4)] = []


Phase = Annotated[Bidding | TrickPlay, Field(discriminator="type")]


class Deal(_Part):
    """One hand of a game. It may lack its play, or both of its phases."""

    deal_number: int
    initial_state: InitialState
    phases: Annotated[list[Phase], Field(max_length=2)]

    @model_validator(mode="after")
    def _bidding_comes_first(self) -> Self:
        self.phases.sort(key=lambda phase: isinstance(phase, TrickPlay))
        kinds = [type(phase) for phase in self.phases]
        if kinds not in ([], [Bidding], [Bidding, TrickPlay]):
            raise EuchreError("it must have one phase of bidding, and then at most one of play")
        return self

    def calls(self) -> list[str]:
        """Return the bids in order, as members of `CALLS`."""
        for phase in self.phases:
            if isinstance(phase, Bidding):
                return phase.calls
        return []

    def card_names(self) -> list[str]:
        """Return every card name that appears in the deal."""
        names = [self.initial_state.up_card]
        for hand in self.initial_state.player_cards:
            names += hand
        for phase in self.phases:
            if isinstance(phase, TrickPlay):
                for trick in phase.tricks:
                    names += trick
            elif phase.discard:
                names.append(phase.discard)
        return names


class Game(_Part):
    """A file that holds one game."""

    file_type: Literal["Euchre Game Notation"]
    version: Version
    metadata: Metadata
    # Each deal is validated separately as a `Deal`, so that an error can name it.
    deals: Annotated[list[object], Field(max_length=MAX_DEALS)]


class MatchPlayer(_Part):
    """A player in a match, whom its games refer to by `id`."""

    id: Text
    name: Text = ""


class MatchMetadata(_Part):
    """A match's title and players."""

    title: Text = ""
    players: list[MatchPlayer]


class MatchGame(_Part):
    """One game of a match, with the id of the player in each seat."""

    game_index: int
    players: Annotated[list[Text], Field(min_length=4, max_length=4)]
    # The game is validated separately as a `Game`, so that an error can name it.
    game_data: dict[str, object]


class Match(_Part):
    """A file that holds several games."""

    version: Version
    metadata: MatchMetadata
    games: Annotated[list[MatchGame], Field(min_length=1)]
