"""One sync: plan what the file changed, send it, read the issues again, and write their markers back."""

import re
from collections.abc import Iterable
from itertools import groupby

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.issue import ISSUE
from lql.model.results import Result
from lql.runtime.session import Session
from lql.sheets import applying, contents, markdown_entries
from lql.sheets.contents import Request
from lql.sheets.memory import MadeIssues
from lql.sync import markers, misplaced
from lql.sync.comparison import Comparison
from lql.sync.copies import Ownership
from lql.writes.steps import Action, Plan

_MARKED_HEADING = re.compile(r"(?m)^ {,3}(#{1,6}) .*<!-- ?[A-Z0-9]+-\d+ lql:")


def sync(session: Session, request: Request) -> Result:
    file = _File(session, request)
    comparison = None

    def plan() -> Plan:
        nonlocal comparison
        comparison = Comparison(session, file.request, file.tasks, file.ownership)
        made = comparison.plan()
        comparison.links.remember()
        return made

    outcome = session.writer.run(plan, [f"plan:{file.request.path}"])
    result = Result([])
    if outcome.steps:
        made = {step.subject for step in outcome.steps if step.kind is ISSUE and step.action is Action.CREATE}
        updated = {step.subject for step in outcome.steps} - made
        result = applying.receipt(session, outcome, MadeIssues(session, file.request.path, None), updated)
    try:
        if comparison is None or (outcome.steps and not outcome.dry_run):
            comparison = Comparison(session, file.request, file.tasks, file.ownership, outcome.steps, comparison)
        if not outcome.dry_run:
            file.write(comparison)
    except LqlError as error:
        if not outcome.steps:
            raise
        error.message = f"Linear has the changes, but {file.request.path.name} is not marked yet. {error.message}"
        error.hint = "Run the same line again: it finds what this one made."
        error.details["op"] = outcome.op  # or the hint for any write that stands takes this one's place
        return result._replace(failure=result.failure or error)
    if not (outcome.dry_run or result.failure):
        result = result._replace(failure=comparison.unsent())
    return comparison.reported(result, outcome.steps)


class _File:
    """The plan as it was read."""

    def __init__(self, session: Session, request: Request) -> None:
        path = request.path
        if path.name == "-" or files.is_stream(path):
            message = "sync writes the identifiers into its file, so it cannot read a pipe."
            raise LqlError(Fault.INVALID_VALUE, message, param="FILE", hint="Save the plan, or use lql apply.")
        self._bytes = files.read_bytes(path, files.MAX_TEXT_BYTES)
        text = files.decode(self._bytes, str(path))
        session.writer.carries(text.encode(), defines_write=False)
        marked = _MARKED_HEADING.search(text)
        level = request.headings or (len(marked[1]) if marked else None)
        self.request = request._replace(path=path.resolve(), headings=level)
        self.tasks = markdown_entries.tasks_of(session, text, self.request, markers.has_relation)
        misplaced.refuse_loose(text, self.tasks)
        self.ownership = Ownership(session, self.request.path, text)
        if request.again:
            self.tasks = self.ownership.without_copied(self.tasks)
        self.request = self.request._replace(places=markdown_entries.places(self.tasks))
        contents.refuse_too_many(len(self.tasks), path.name)
        if not session.writer.dry_run:
            files.check_writable(self.request.path, overwrite=True)

    def write(self, comparison: Comparison) -> None:
        path, merges = self.request.path, comparison.merges
        batches = _batches(merge.issue["identifier"] for merge in merges if not merge.task.issue)
        marked = ((merge.task, marker, merge.done) for merge, marker in comparison.markers(batches).items())
        content = markers.written_into(self._bytes.decode(), marked).encode()
        if content != self._bytes:
            if files.read_bytes(path, files.MAX_TEXT_BYTES) not in (self._bytes, content):
                message = f"{path.name} was edited during the sync, and is left as it is."
                raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint="Run the same line again.")
            files.write_atomically(path, content)
        issues = {merge.identifier for merge in merges} | {task.issue for task in self.tasks if task.issue}
        self.ownership.remember(issues, comparison.links.lost)
        comparison.links.remember()


def _batches(identifiers: Iterable[str]) -> dict[str, range]:
    """For each identifier, the unbroken run of numbers that it is in."""
    numbered = sorted((team, int(number)) for team, _, number in (each.rpartition("-") for each in identifiers))
    found: dict[str, range] = {}
    for (team, _), run in groupby(enumerate(numbered), lambda each: (each[1][0], each[1][1] - each[0])):
        numbers = [number for _, (_, number) in run]
        found |= {f"{team}-{number}": range(numbers[0], numbers[-1] + 1) for number in numbers}
    return found
