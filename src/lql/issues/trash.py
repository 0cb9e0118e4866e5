"""`lql archive` and `delete`, and bringing issues back from either."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lql.issues import issue_targets
from lql.issues.issue_targets import IssueTargets
from lql.model import claims
from lql.model.command import Command, Risk
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects.options import IDS
from lql.objects.plan.objects import Targets, plan_each
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.cascades import with_cascades
from lql.writes.steps import Action, Plan, Step


def _command(name: str, summary: str, step: Callable[[Node], Step], risk: Risk, **declared: Any) -> Command:
    def run(session: Session, options: Options) -> Result:
        def plan(targets: Targets) -> Plan:
            selection = [*ISSUE.write_selection(), *(claims.RECORDS if risk is Risk.DESTRUCTIVE else ())]
            planned = plan_each(session.linear, targets, selection, lambda issue: [step(issue)])
            return with_cascades(session.linear, planned)

        targets = IssueTargets(session, options)
        return targets.receipt(targets.write(plan))

    examples = (f"lql {name} PROD-43",)
    return Command(name, summary, run, examples, positional=(IDS,), required=(IDS,), risk=risk, kind=ISSUE, **declared)


def _archiving(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.ARCHIVE, archived=True)


def _restoring(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.UNARCHIVE, archived=False, trashed=False)


COMMANDS = (
    _command(
        "archive", "Archive issues, with their sub-issues.", _archiving, Risk.DESTRUCTIVE, options=issue_targets.OPTIONS
    ),
    _command("unarchive", "Bring issues back from the archive.", _restoring, Risk.WRITE, does=("unarchive",)),
    _command(
        "delete",
        "Move issues and their sub-issues to the trash, where Linear keeps them for 30 days.",
        partial(steps.removing, ISSUE),
        Risk.DESTRUCTIVE,
        options=issue_targets.OPTIONS,
    ),
    _command(
        "restore",
        "Bring issues back from the trash.",
        _restoring,
        Risk.WRITE,
        does=("unarchive",),
    ),
)
