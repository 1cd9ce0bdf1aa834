"""The game that a person plays from the South seat of the browser table, against three agents."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from euchre_agents.rollout.lineup import take_turn
from euchre_agents.specs import BUILT_IN_NAMES
from euchre_app.web.choices import MenuChoices, RuleValues
from euchre_app.web.recording import RecordFile
from euchre_app.web.seats import AgentSeats, menu_name
from euchre_app.web.visible_state import SOUTH, visible_state
from euchre_env._support.threads import thread_count
from euchre_env.core.rng import checked_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEAT_NAMES
from euchre_env.envs.episodes import random_seed
from euchre_env.errors import EuchreError, one_of
from euchre_env.records import GameRecord, RecordedDeal, check_recordable
from euchre_env.records.reading import YOU
from euchre_env.table import ONLY_TABLE, Table
from euchre_env.view import Views
from euchre_evaluation.coach.choices import choices_in, followed_choices
from euchre_evaluation.coach.decision import Decision, judge_decision, worst_first
from euchre_evaluation.coach.judge import DEFAULT_JUDGE, Judge
from euchre_evaluation.coach.reasons.explanation import explain_best
from euchre_evaluation.luck.intervals import is_too_wide, mean_gain
from euchre_evaluation.luck.recorded_games import RecordedGame

DEFAULT_AGENT = "champion"
RECORD_TITLE = "At the table"
AGENT_SEATS = (1, 2, 3)  # These are West, North and East.
_MAX_FIRST_VERSION = 1 << 40  # JavaScript's numbers are exact well beyond this.

log = logging.getLogger("euchre")


@dataclass(frozen=True)
class Setup:
    """The options of `euchre play`. The page's menu chooses what they leave open."""

    seats: Sequence[str | None] = (None, None, None)  # The specs of West, North and East.
    extra_agents: Sequence[str] = ()  # The menu offers these specs too.
    rules: RuleValues = field(default_factory=dict)
    seed: int | None = None
    record: Path | None = None


class GameInProgress:
    """The current game at the browser table. Its methods return only what South may see.

    A method that raises leaves the game as it was. The class is not thread-safe.

    `version` goes up with every change. The page sends the version that it shows with each request,
    so that the server can refuse a move that was meant for an earlier position.
    """

    _table: Table
    _game_number: int  # Together with the seed, this decides the deals.
    _game_id: int  # It is the game's first `version`, so a restarted server does not reuse it.
    _agent_names: dict[int, str]  # The keys are the `AGENT_SEATS`.
    _ended_hands: list[Table]  # This holds a copy of the table from the end of each hand.
    _own_moves: list[tuple[Views, str]]  # South's views and actions in the current hand.
    _judged_moves: list[Decision] | None  # This caches the judge's opinion of `_own_moves`.
    _record_file: RecordFile | None

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        # The start is random, so that a page which outlives its server notices the new one.
        self.version = random_seed() % _MAX_FIRST_VERSION
        self._seed = random_seed() if setup.seed is None else checked_seed(setup.seed)
        self._server_id = self.version
        self._ended_games: dict[int, GameRecord] = {}  # The keys are the games' ids.
        self._ended_hands = []
        self._warning = ""
        self._accepts_remembered_choices = True
        self._is_untouched = True  # The person has neither moved nor asked for new cards.
        specs = [spec for spec in (*setup.seats, *setup.extra_agents) if spec]
        self._agents = AgentSeats(specs)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            # Loading the agents now shows a bad spec before the browser opens.
            for spec in specs:
                self._agents.load(menu_name(spec))
            if setup.record:
                RecordFile(setup.record).check_writable()
            names = [menu_name(spec or DEFAULT_AGENT) for spec in setup.seats]
            rules = self._changed_rules(DEFAULT_RULES, setup.rules)
            self._start_game(rules, names, game_number=0)
            network = self._agents.load(menu_name(DEFAULT_JUDGE))
            self._judge = Judge(network)
            # Judging a single deal compiles the code, so that the first hint is quick.
            Judge(network, 1).evaluate(self._table.views())
            on_failure.pop_all()

    def state(self) -> dict[str, Any]:
        """Return all that the page shows, as JSON."""
        menu = {
            "agents": list(self._agents.names),
            "seats": list(self._agent_names.values()),
            "rules": self._table.rules.to_dict(),
        }
        return visible_state(self._table) | {
            "version": self.version,
            "server": self._server_id,
            "game": self._game_id,
            "begun": self._has_begun,
            "untouched": self._is_untouched,
            "warning": self._warning,
            "menu": menu,
        }

    def apply_remembered(self, choices: MenuChoices) -> None:
        """Restart the first game with the choices from the browser's cookie.

        This happens at most once, and only before play begins. The command line takes precedence.
        """
        if not self._accepts_remembered_choices or self._has_begun or choices == MenuChoices():
            return
        self._accepts_remembered_choices = False
        rules = self._table.rules
        for name, value in choices.rules.items():
            if name in self.setup.rules:
                continue
            try:
                rules = self._changed_rules(rules, {name: value})
            except EuchreError as error:
                self._warning = f"A remembered rule is off for now: {error}."
        names = []
        seats = zip(self.setup.seats, choices.seats, self._agent_names.values(), strict=True)
        for from_command_line, remembered, current in seats:
            if not from_command_line and remembered and remembered in self._agents.names:
                names.append(remembered)
            else:
                names.append(current)
        self._start_game(rules, names, game_number=0)

    def new_game(self, changes: MenuChoices) -> None:
        """Start a game with new cards. The rules and agents stay the same, except for `changes`."""
        rules = self._changed_rules(self._table.rules, changes.rules)
        seats = zip(self._agent_names.values(), changes.seats, strict=True)
        names = [chosen or current for current, chosen in seats]
        self._start_game(rules, names, self._game_number + 1)
        self._warning = ""
        self._accepts_remembered_choices = False
        self._is_untouched = False

    def act(self, action: str) -> None:
        """Make South's move."""
        views = self._own_views()
        self._table.step(action)
        canonical_action = self._table.history[-1]
        self._own_moves.append((views, canonical_action))
        self._is_untouched = False
        self._after_move()

    def advance(self) -> None:
        """Let the agent whose turn it is make one move."""
        seat = self._table.turn
        if seat == SOUTH or self._table.hand_is_over:
            raise EuchreError("no agent is to move")
        name = self._agent_names[seat]
        try:
            take_turn(self._agents.in_seat(seat, name), self._table.states, ONLY_TABLE)
        except EuchreError as error:
            # The error quotes the agent's view with its cards, so the page must not get it.
            log.error("%s\nseed: %s", error, self._seed)
            self._agents.unload(name)
            raise EuchreError(f"{SEAT_NAMES[seat]}'s agent failed; see the terminal") from None
        self._after_move()

    def next_hand(self) -> None:
        """Deal the next hand of this game."""
        self._table.next_hand()
        self._is_untouched = False
        self._begin_hand()

    def hint(self) -> dict[str, Any]:
        """Return South's best action with its reason, and the value of each legal one."""
        evaluation = self._judge.evaluate(self._own_views(), thread_count(None))
        explanation = explain_best(evaluation)
        return {
            "choice": evaluation.options[0].action,
            "reason": str(explanation),
            "cause": explanation.cause,
            "options": [asdict(option) for option in evaluation.options],
        }

    def costliest_move(self) -> dict[str, Any] | None:
        """Return South's worst mistake in the hand that has just ended, if there was one."""
        if not self._table.hand_is_over:
            raise EuchreError("the hand is not over")
        if self._judged_moves is None:
            self._judged_moves = worst_first(
                judge_decision(self._judge, views, action, YOU, threads=thread_count(None))
                for views, action in self._own_moves
                if len(views[0].legal) > 1
            )
        mistakes = [decision for decision in self._judged_moves if decision.mistake]
        return asdict(mistakes[0]) if mistakes else None

    def rating(self) -> dict[str, Any]:
        """Return South's luck-adjusted rating in the game that has just ended, as a review has."""
        if not self._table.game_is_over:
            raise EuchreError("the game is not over")
        record = self.finished_hands()
        lookahead = self._judge.lookahead
        by_deal = [choices_in(deal, lookahead.blueprint, record.players) for deal in record.deals]
        choices = followed_choices(by_deal, SOUTH)
        rating = RecordedGame(record, lookahead).rate(SOUTH, choices, thread_count(None))
        points = mean_gain(rating.gains, record.rules)
        return {
            "points_per_hand": points.value,
            "points_per_hand_ci": points.ci,
            "too_few_hands": is_too_wide(points),
            "approximate": rating.approximate,
        }

    def finished_hands(self, game_id: int | None = None) -> GameRecord:
        """Return the record of the hands that are over, in this game or in an earlier one."""
        if game_id in self._ended_games:
            return self._ended_games[game_id]
        if game_id not in (None, self._game_id):
            raise EuchreError("the table has no hands of that game: it may have been restarted")
        if not self._ended_hands:
            raise EuchreError("no hand of this game is over yet")
        deals = [RecordedDeal.of(hand, number) for number, hand in enumerate(self._ended_hands)]
        score = self._ended_hands[-1].score
        return GameRecord(RECORD_TITLE, self._player_names, self._table.rules, deals, score)

    def close(self) -> None:
        """Close all agents, and end their processes."""
        self._agents.close()

    @property
    def _has_begun(self) -> bool:
        """Whether starting a new game would throw away any play."""
        # When North goes alone, a hand can be played without a move by South.
        someone_is_alone = bool(self._table.view().sitting_out)
        return bool(self._ended_hands or self._own_moves or someone_is_alone)

    @property
    def _player_names(self) -> list[str]:
        return [YOU, *self._agent_names.values()]

    def _start_game(self, rules: Rules, names: Sequence[str], game_number: int) -> None:
        """Replace the game with a new one. `names` are the agents of West, North and East."""
        for name in names:
            one_of("an agent", name, self._agents.names)
        table = Table(rules, seed=self._seed, game=game_number)
        # A first call compiles an agent's code, which would otherwise delay its first move.
        for name in set(names) & set(BUILT_IN_NAMES):
            self._agents.load(name).act(table.views())
        agent_names = dict(zip(AGENT_SEATS, names, strict=True))
        self._agents.start_game(agent_names)

        if self._ended_hands:
            self._ended_games[self._game_id] = self.finished_hands()
        self._table = table
        self._game_number = game_number
        self._agent_names = agent_names
        self._ended_hands = []
        self._record_file = RecordFile(self.setup.record) if self.setup.record else None
        self._begin_hand()
        self._game_id = self.version

    def _begin_hand(self) -> None:
        self._own_moves = []
        self._judged_moves = None
        self.version += 1

    def _changed_rules(self, rules: Rules, changes: RuleValues) -> Rules:
        """Apply `changes`, and raise if the result is invalid or the game cannot be recorded."""
        changed = Rules.of(rules.to_dict() | changes)
        if self.setup.record:
            check_recordable(changed)
        return changed

    def _own_views(self) -> Views:
        """Return South's view as a batch of one, or raise if South is not to move."""
        if self._table.turn != SOUTH or self._table.hand_is_over:
            raise EuchreError("it is not your turn")
        return self._table.views(SOUTH)

    def _after_move(self) -> None:
        self.version += 1
        if self._table.hand_is_over:
            self._ended_hands.append(self._table.copy())
            self._save_record()

    def _save_record(self) -> None:
        """Save the game if it is recorded. A failure is shown on the page, and play goes on."""
        if self._record_file is None:
            return
        try:
            self._record_file.save(self._ended_hands, self._player_names, RECORD_TITLE)
        except EuchreError as error:
            self._warning = str(error)
        else:
            self._warning = ""
