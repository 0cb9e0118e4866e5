"""`lql archive` and `delete`, and bringing issues back from either."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lql.handlers import mutate, rust_receipts
from lql.handlers.options import IDS
from lql.model.command import Command, Risk
from lql.model.fields import Node
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Result
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.plan.objects import Targets
from lql.writes.steps import Action, Step


def _command(name: str, summary: str, step: Callable[[Node], Step], risk: Risk, **declared: Any) -> Command:
    def run(session: Session, options: Options) -> Result:
        outcome = mutate.each(session, Targets(ISSUE, options.all(IDS)), step)
        return rust_receipts.of_issues(session, outcome, batch=session.is_batch(IDS))

    examples = (f"lql {name} PROD-43",)
    return Command(name, summary, run, examples, positional=(IDS,), required=(IDS,), risk=risk, kind=ISSUE, **declared)


def _archiving(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.ARCHIVE, archived=True)


def _restoring(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.UNARCHIVE, archived=False, trashed=False)


COMMANDS = (
    _command("archive", "Archive issues.", _archiving, Risk.DESTRUCTIVE),
    _command("unarchive", "Bring issues back from the archive.", _restoring, Risk.WRITE),
    _command(
        "delete",
        "Move issues to the trash, where Linear keeps them for 30 days.",
        partial(steps.removing, ISSUE),
        Risk.DESTRUCTIVE,
    ),
    _command("restore", "Bring issues back from the trash.", _restoring, Risk.WRITE, also=("undelete", "untrash")),
)
