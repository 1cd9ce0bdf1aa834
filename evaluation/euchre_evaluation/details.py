"""Rating one agent against another, with a breakdown, a row for each deal, or game records."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from euchre_agents.pool import Pool, pool_members
from euchre_agents.specs import AgentLike
from euchre_env._support.outputs import write_all
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.errors import EuchreError
from euchre_env.render.report import Report, Reported
from euchre_evaluation.head_to_head import evaluate
from euchre_evaluation.matches.match import MAX_COUNT
from euchre_evaluation.matches.provenance import label_of
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.watchers.breakdown import Breakdown, BreakdownResult
from euchre_evaluation.watchers.deferred import deferring_failure
from euchre_evaluation.watchers.per_deal import per_deal_csv
from euchre_evaluation.watchers.recorder import Recorder


@dataclass(frozen=True)
class DetailedResult(Reported):
    """A match, with its breakdown if one was asked for."""

    match: MatchResult
    breakdown: BreakdownResult | None

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        if self.breakdown is None:
            return self.match.to_dict()
        return self.match.to_dict() | {"breakdown": self.breakdown.to_dict()}

    def report(self) -> Report:
        if self.breakdown is None:
            return self.match.report()
        return [*self.match.report(), "", *self.breakdown.report()]


def evaluate_in_detail(
    a: AgentLike,
    b: Pool,
    *,
    breakdown: bool = False,
    per_deal: str | Path | None = None,
    record: str | Path | None = None,
    **options: Any,
) -> DetailedResult:
    """Call `evaluate` with `options`, and look closer at the match as `euchre evaluate` does.

    - `breakdown` adds a `Breakdown`. It needs a fixed count, so it cannot go with `until_clear`.
    - `per_deal` is a CSV file with a row for each deal.
    - `record` is a new folder for up to 10,000 games, or a `.egn` file for the first. With a
      `breakdown`, it gets the costliest deals instead. With `until_clear`, a folder needs `games`
      or `hands` as a limit.

    All three show the hands as they were scored, even in a luck-adjusted match. If a file cannot be
    written, the match goes on, and the `OutputError` has its `result`.
    """
    stops_early = options.get("until_clear", False) or options.get("margin") is not None
    if breakdown and stops_early:
        raise EuchreError(
            "--breakdown needs a fixed number of games or hands: "
            "leave out --until-clear and --margin"
        )
    splitter = Breakdown() if breakdown else None
    recorder = _recorder(record, a, b, options) if record else None
    watchers = list(options.pop("watchers", ()))

    # Each output has a stack of its own, so that the failure of one does not discard the other.
    with ExitStack() as rows, ExitStack() as records:
        writes = [rows.close, records.close]
        if per_deal:
            watchers.append(rows.enter_context(per_deal_csv(Path(per_deal))))
        if splitter:
            watchers.append(splitter)
        if recorder and splitter:
            records.enter_context(recorder.locked())
            writes.insert(0, lambda: recorder.write_hands(splitter.costliest_hands()))
        elif recorder:
            _check_room(recorder, stops_early, options)
            records.enter_context(recorder.locked())
            watchers.append(records.enter_context(deferring_failure(recorder)))
        match = evaluate(a, b, watchers=watchers, **options)
        result = DetailedResult(match, splitter.result() if splitter else None)
        write_all(writes, result)
    return result


def _recorder(path: str | Path, a: AgentLike, b: Pool, options: dict[str, Any]) -> Recorder:
    pools = (a, b, options.get("partner_a") or a, options.get("partner_b") or b)
    names = [",".join(map(label_of, pool_members(pool)[0])) for pool in pools]
    return Recorder(path, names, options.get("rules", DEFAULT_RULES))


def _check_room(recorder: Recorder, stops_early: bool, options: dict[str, Any]) -> None:
    games = options.get("games")
    hands = options.get("hands")
    is_unlimited = stops_early and games is None and hands is None
    recorder.check_room(MAX_COUNT if is_unlimited else games, hands)
