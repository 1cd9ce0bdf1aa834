"""One person's games in the South seat. All that leaves here is what South may see."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from euchre_agents.agent import Agent
from euchre_agents.rollout.lineup import take_turn
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.specs import BUILT_IN_NAMES, make
from euchre_app.web.scene import SOUTH, scene
from euchre_env._support.files import check_output_folder
from euchre_env._support.text import encodable
from euchre_env.core.chance import checked_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEAT_NAMES
from euchre_env.envs.episodes import random_seed
from euchre_env.errors import EuchreError, one_of
from euchre_env.records import check_recordable, record_files, write_record
from euchre_env.table import ONLY_TABLE, Table
from euchre_env.view import Views
from euchre_evaluation.judge import weigh_options
from euchre_evaluation.review import judge_decision

DEFAULT_AGENT = "champion"
HINT_DEALS = 300

log = logging.getLogger("euchre")


@dataclass(frozen=True)
class Setup:
    """What the command line gave. None leaves a choice to the menu."""

    seats: Sequence[str | None] = (None, None, None)  # West, North, East
    extra_agents: Sequence[str] = ()
    rules: Rules | None = None
    seed: int | None = None
    record: Path | None = None


class Sitting:
    """Not safe across threads. A call that raises leaves the game as it was."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.version = 0  # counts changes, so that a request made on an old picture is refused
        self._seed = random_seed() if setup.seed is None else checked_seed(setup.seed)
        given = [spec for spec in (*setup.seats, *setup.extra_agents) if spec]
        # The page names an agent as JSON can carry it.
        self._offered = {encodable(spec): spec for spec in (*BUILT_IN_NAMES, *given)}
        self._given_seats = [spec and encodable(spec) for spec in setup.seats]
        self._agents = {encodable(spec): make(spec) for spec in given}
        self._lookahead = Lookahead(self._agent("champion"))
        self._game, self._begun, self._warning = 0, False, ""
        if setup.record:
            first = _new_record_path(setup.record)
            check_output_folder(first.parent, first.name)
        seats = [spec or DEFAULT_AGENT for spec in self._given_seats]
        self.new_game(setup.rules or DEFAULT_RULES, seats)
        weigh_options(self._lookahead, self._table.views(), 1, 0)  # compiles before the first hint

    def state(self) -> dict[str, Any]:
        menu = {
            "agents": list(self._offered),
            "seats": self._seats,
            "rules": self._table.rules.to_dict(),
            "given_seats": self._given_seats,
            "given_rules": self.setup.rules is not None,
        }
        about = {"version": self.version, "begun": self._begun, "warning": self._warning}
        return scene(self._table) | about | {"menu": menu}

    def new_game(self, rules: Rules, seats: Sequence[str]) -> None:
        for spec in seats:
            one_of("an agent", spec, tuple(self._offered))
        if self.setup.record:
            check_recordable(rules)
        table = Table(rules, seed=self._seed, game=self._game + self._begun)
        for spec in set(seats) & set(BUILT_IN_NAMES):
            self._agent(spec).act(table.views())  # compiles before its first move
        self._table, self._seats = table, list(seats)
        self._game, self._begun = self._game + self._begun, False
        self._hands: list[Table] = []
        self._choices: list[tuple[Views, str]] = []
        self._record_path: Path | None = None
        self.version += 1

    def act(self, action: str) -> None:
        views = self._own_turn()
        self._table.step(action)
        self._choices.append((views, self._table.history[-1]))
        self._begun = True
        self._moved()

    def advance(self) -> None:
        """Let the agent whose turn it is make one move."""
        seat = self._table.turn
        if seat == SOUTH or self._table.hand_is_over:
            raise EuchreError("no agent is to move")
        spec = self._seats[seat - 1]
        try:
            take_turn(self._agent(spec), self._table.states, ONLY_TABLE)
        except EuchreError as error:
            log.error("%s\nseed: %s", error, self._seed)  # it shows hidden cards
            self._agents.pop(spec, None)  # so that trying again starts it afresh
            raise EuchreError(f"{SEAT_NAMES[seat]}'s agent failed; see the terminal") from None
        self._moved()

    def next_hand(self) -> None:
        self._table.next_hand()
        self._choices = []
        self.version += 1

    def hint(self) -> dict[str, Any]:
        views = self._own_turn()
        options = weigh_options(self._lookahead, views, HINT_DEALS, views[0].seed)
        return {"choice": options[0].action, "options": list(map(asdict, options))}

    def costliest_move(self) -> dict[str, Any] | None:
        """South's worst decision of the hand just ended; None if none cost anything."""
        if not self._table.hand_is_over:
            raise EuchreError("the hand is not over")
        decisions = [
            judge_decision(self._lookahead, views, played, HINT_DEALS, views[0].seed)
            for views, played in self._choices
            if len(views[0].legal) > 1
        ]
        worst = max(decisions, key=lambda decision: decision.win_cost, default=None)
        return asdict(worst) if worst and worst.win_cost > 0 else None

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

    def _own_turn(self) -> Views:
        if self._table.turn != SOUTH or self._table.hand_is_over:
            raise EuchreError("it is not your turn")
        return self._table.views(SOUTH)

    def _agent(self, spec: str) -> Agent:
        if spec not in self._agents:
            self._agents[spec] = make(self._offered[spec])
        return self._agents[spec]

    def _moved(self) -> None:
        self.version += 1
        if self._table.hand_is_over:
            self._hands.append(Table.from_state(self._table.states))
            if self.setup.record:
                self._save(self.setup.record)

    def _save(self, where: Path) -> None:
        """The whole game so far, so a save that fails is made good by the next."""
        self._record_path = self._record_path or _new_record_path(where)
        with suppress(OSError):  # writing will name the cause
            self._record_path.parent.mkdir(exist_ok=True)
        try:
            write_record(self._record_path, self._hands, ["You", *self._seats], "At the table")
            self._warning = ""
        except EuchreError as error:
            self._warning = str(error)


def _new_record_path(where: Path) -> Path:
    first = where if where.suffix.lower() == ".egn" else where / "game.egn"
    names = (first if n == 1 else first.with_stem(f"{first.stem}-{n}") for n in count(1))
    return next(name for name in names if not any(map(Path.exists, record_files(name))))
