"""One person's games in the South seat. All that leaves here is what South may see."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from euchre_agents.rollout.lineup import take_turn
from euchre_agents.specs import BUILT_IN_NAMES
from euchre_app.web.choices import Choices, RuleValues
from euchre_app.web.recording import RecordFile
from euchre_app.web.scene import SOUTH, scene
from euchre_app.web.seats import AgentSeats
from euchre_env._support.text import encodable
from euchre_env._support.threads import thread_count
from euchre_env.core.rng import checked_seed
from euchre_env.core.rules import Rules
from euchre_env.core.state import SEAT_NAMES
from euchre_env.envs.episodes import random_seed
from euchre_env.errors import EuchreError, one_of
from euchre_env.records import GameRecord, RecordedDeal, check_recordable
from euchre_env.records.reading import YOU
from euchre_env.table import ONLY_TABLE, Table
from euchre_env.view import Views
from euchre_evaluation.coach.decision import Decision, judge_decision, worst_first
from euchre_evaluation.coach.judge import Judge

DEFAULT_AGENT, TITLE = "champion", "At the table"
_VERSIONS = 1 << 40

log = logging.getLogger("euchre")


@dataclass(frozen=True)
class Setup:
    """What the command line gave. The menu has the other choices."""

    seats: Sequence[str | None] = (None, None, None)  # West, North, East
    extra_agents: Sequence[str] = ()
    rules: RuleValues = field(default_factory=dict)
    seed: int | None = None
    record: Path | None = None


class GameInProgress:
    """Not safe across threads. A call that raises leaves the game as it was."""

    _hands: list[Table]  # this game's, as they ended
    _choices: list[tuple[Views, str]]  # South's in this hand
    _verdict: list[Decision] | None  # on those
    _record_file: RecordFile | None

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        # It counts changes, so that a request made on an old picture is refused. A page that
        # outlives a restart finds it elsewhere.
        self.version = random_seed() % _VERSIONS
        self._seed = random_seed() if setup.seed is None else checked_seed(setup.seed)
        given = [spec for spec in (*setup.seats, *setup.extra_agents) if spec]
        self._agents = AgentSeats(given)
        self._given_seats = [spec and encodable(spec) for spec in setup.seats]
        self._game, self._warning, self._recalling = 0, "", True
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            for spec in given:
                self._agents.load(encodable(spec))
            champion = self._agents.load("champion")
            self._judge = Judge(champion)
            if setup.record:
                RecordFile(setup.record).check_writable()
            seats = [spec or DEFAULT_AGENT for spec in self._given_seats]
            self._start(Rules.of(setup.rules), seats)
            Judge(champion, 1).weigh(self._table.views())  # compiles before a hint
            on_failure.pop_all()

    def state(self) -> dict[str, Any]:
        menu = {
            "agents": list(self._agents.names),
            "seats": self._seats,
            "rules": self._table.rules.to_dict(),
        }
        about = {"version": self.version, "begun": self._begun, "warning": self._warning}
        return scene(self._table) | about | {"menu": menu}

    def recall(self, choices: Choices) -> None:
        """Start the first game with remembered choices, where the command line left them open."""
        if not self._recalling or self._begun or choices == Choices():
            return
        self._recalling, rules = False, self._table.rules.to_dict()
        for name, value in choices.rules.items():
            if name not in self.setup.rules:
                try:
                    rules = self._checked(Rules.of(rules | {name: value})).to_dict()
                except EuchreError as error:
                    self._warning = f"A remembered rule is off for now: {error}."
        seats = [
            spec if spec and spec in self._agents.names and not given else now
            for spec, given, now in zip(choices.seats, self._given_seats, self._seats, strict=True)
        ]
        self._start(Rules.of(rules), seats)

    def new_game(self, changes: Choices) -> None:
        """With new cards, and the rules and players of this game but for `changes`."""
        rules = Rules.of(self._table.rules.to_dict() | changes.rules)
        seats = [new or old for old, new in zip(self._seats, changes.seats, strict=True)]
        self._start(rules, seats, self._game + 1)
        self._warning, self._recalling = "", False

    def act(self, action: str) -> None:
        views = self._own_turn()
        self._table.step(action)
        self._choices.append((views, self._table.history[-1]))
        self._moved()

    def advance(self) -> None:
        """Let the agent whose turn it is make one move."""
        seat = self._table.turn
        if seat == SOUTH or self._table.hand_is_over:
            raise EuchreError("no agent is to move")
        spec = self._seats[seat - 1]
        try:
            take_turn(self._agents.in_seat(seat, spec), self._table.states, ONLY_TABLE)
        except EuchreError as error:
            log.error("%s\nseed: %s", error, self._seed)  # it shows hidden cards
            self._agents.unload(spec)  # so that trying again starts it afresh
            raise EuchreError(f"{SEAT_NAMES[seat]}'s agent failed; see the terminal") from None
        self._moved()

    def next_hand(self) -> None:
        self._table.next_hand()
        self._choices, self._verdict = [], None
        self.version += 1

    def hint(self) -> dict[str, Any]:
        options = self._judge.weigh(self._own_turn(), thread_count(None))
        return {"choice": options[0].action, "options": list(map(asdict, options))}

    def costliest_move(self) -> dict[str, Any] | None:
        """South's worst mistake of the hand just ended, if there was one."""
        if not self._table.hand_is_over:
            raise EuchreError("the hand is not over")
        if self._verdict is None:
            self._verdict = worst_first(
                judge_decision(self._judge, views, played, threads=thread_count(None))
                for views, played in self._choices
                if len(views[0].legal) > 1
            )
        return next((asdict(decision) for decision in self._verdict if decision.mistake), None)

    def finished_hands(self) -> GameRecord:
        if not self._hands:
            raise EuchreError("no hand of this game is over yet")
        deals = [RecordedDeal.of(hand, number) for number, hand in enumerate(self._hands)]
        return GameRecord(
            TITLE, [YOU, *self._seats], self._table.rules, deals, self._hands[-1].score
        )

    def close(self) -> None:
        self._agents.close()

    @property
    def _begun(self) -> bool:
        """Whether a new game would throw something away."""
        return bool(self._hands or self._choices or self._table.view().sitting_out)

    def _start(self, rules: Rules, seats: list[str], game: int = 0) -> None:
        for spec in seats:
            one_of("an agent", spec, self._agents.names)
        table = Table(self._checked(rules), seed=self._seed, game=game)
        for spec in set(seats) & set(BUILT_IN_NAMES):
            self._agents.load(spec).act(table.views())  # compiles before its first move
        self._agents.vacate_changed(dict(enumerate(seats, 1)))
        self._table, self._seats, self._game = table, seats, game
        self._hands, self._choices, self._verdict = [], [], None
        self._record_file = RecordFile(self.setup.record) if self.setup.record else None
        self.version += 1

    def _checked(self, rules: Rules) -> Rules:
        if self.setup.record:
            check_recordable(rules)
        return rules

    def _own_turn(self) -> Views:
        if self._table.turn != SOUTH or self._table.hand_is_over:
            raise EuchreError("it is not your turn")
        return self._table.views(SOUTH)

    def _moved(self) -> None:
        self.version += 1
        if self._table.hand_is_over:
            self._hands.append(self._table.copy())
            if self._record_file:
                self._save(self._record_file)

    def _save(self, file: RecordFile) -> None:
        try:
            file.save(self._hands, [YOU, *self._seats], TITLE)
            self._warning = ""
        except EuchreError as error:
            self._warning = str(error)
