"""Agents that failed, as a result records and reports them."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from euchre_agents.agent import VIEW_PREFIX, AgentError
from euchre_env.errors import EuchreError
from euchre_env.render.report import Details, Report

# This matches an absolute path up to its last separator. A folder's name may have spaces inside.
_FOLDERS = re.compile(
    r"""(?<![\w.~/\\-]) (?:/|[A-Za-z]:[/\\]+)  # the root
        (?: (?!\s) [^/\\'":\n]+ (?<!\s) (?:/|\\+) )+""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Disqualification:
    """An agent that crashed, hung, played illegally or could not be loaded.

    To repeat the fault, read the JSON of `view` with `View.from_json`, and give it to the agent.
    """

    agent: str
    cause: str  # An absolute path in it is cut to the file's name, so that it can be published.
    view: dict[str, Any] | None = None  # what it was asked about; None if it was not asked
    seed: int | None = None  # that of the match; None if it failed outside one


def disqualification(agent: str, error: EuchreError) -> Disqualification:
    """Record a failure. Results get published, so absolute paths are cut to their files' names."""
    cause, _, details = str(error).partition(VIEW_PREFIX)
    view = None
    # The text may come from the agent's own code.
    with suppress(ValueError, RecursionError):
        view = json.loads(details.partition("\n")[0], parse_constant=str)
    seed = error.seed if isinstance(error, AgentError) else None
    return Disqualification(agent, _FOLDERS.sub("", cause), view, seed)


def failures_report(failures: Sequence[Disqualification], short: Mapping[str, str]) -> Report:
    """A paragraph for each failure, under the agent's `short` name."""
    report: Report = []
    for failure in failures:
        report += ["", short[failure.agent], f"  {failure.cause}"]
        if failure.seed is not None:
            report.append(f"  match seed: {failure.seed}")
        if failure.view is not None:
            report.append(Details("view", json.dumps(failure.view)))
    return report
