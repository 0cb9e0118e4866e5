"""A Markdown task list as the entries of a plan."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from shlex import join

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.model.name_rules import TEAM_NAMES
from lql.model.results import Row
from lql.model.uuids import derived_uuid
from lql.runtime.session import Session
from lql.sheets import entries, keys, markdown_tasks, task_references
from lql.sheets.contents import Request
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.markdown_tasks import Task
from lql.sheets.task_markers import MARKER

UNIT = "line"
"""What a fault calls an entry, whose number is that of its line."""
_LONGEST_MILESTONE = 80
_MOST_NAMED = 10
_HEADER_WITHIN = 10
_CHECKBOX = re.compile(r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[[ xX]\]")


def is_markdown(text: str, request: Request) -> bool:
    """JSON and CSV may be in a .md file, and a pipe has no name. A checkbox in a sheet stands below its header."""
    path = request.path
    if request.headings:
        return True
    if path.suffix.lower() in (".csv", ".tsv") or not entries.is_sheet(text, path):
        return False
    box = _CHECKBOX.search(text)
    above = text[: box.start() if box else None].lstrip().split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    rows = (re.split(r"[,;\t]", line.replace('"', "")) for line in above)
    if any(keys.identifies_row(cell) for cells in rows for cell in cells if cell.isalpha()):
        return False
    return bool(box or re.search(r"(?m)^##+ " if path.suffix.lower() != ".md" else r"(?m)^(?:#+|[-*]) ", text))


def tasks_of(
    session: Session,
    text: str,
    request: Request,
    is_known: Callable[[Task, str], bool] = lambda *_: False,
    note: Callable[[str], None] | None = None,
) -> list[Task]:
    """Only the workspace can tell the issue ENG-7 from the word SHA-256, or from the number of an item.

    It is asked about a blocker unless that `is_known`, about an item's number that the file uses again, and about
    what a warning would name or is all of a title.
    """
    warnings, notes = list[str](), list[str]()
    read = partial(markdown_tasks.require, text, request.path.name, request.headings, warnings.append, notes.append)
    tasks, links = read(), task_references.links(text)
    outside = {name for task, name in named_issues(tasks) if not is_known(task, name)} - dict(links).keys()
    uses = Counter(re.findall(r"[A-Z]+-\d+", MARKER.sub("", text)))
    leading = {name for task in tasks if uses[name := task_references.leading_identifier(task.title)] > 1}
    alone = {task: name for task in tasks if not task.issue and (name := task_references.only_issue(task.title))}
    warned_of = set(task_references.IDENTIFIER.findall(" ".join(warnings))) - {task.ref for task in tasks}
    outside |= warned_of - dict(links).keys()
    if outside or leading or alone:
        session.linear.read(teams := names.candidates(TEAM_NAMES, TEAM_NAMES.selection, None, 250))
        team_keys = {team["key"] for team in teams.nodes}
        _refuse_issues_as_items({task: name for task, name in alone.items() if name.partition("-")[0] in team_keys})
        words = {name for name in outside | leading if name.partition("-")[0] not in team_keys}
        if outside & words or leading - words:
            del warnings[:], notes[:]
            tasks = read(no_issues=words, issues=leading - words)
    named = {name for _, name in named_issues(tasks)}
    session.check_urls_in(" ".join(link for name, link in links if name in named))
    for warning in warnings:
        session.console.warn(warning)
    for remark in notes:
        if note:
            note(remark)
    return tasks


def _refuse_issues_as_items(issues: Mapping[Task, str]) -> None:
    faults = Faults(UNIT)
    faults.hint = "To tie an item to its issue, use lql sync. For a new issue, give the item a title of its own."
    for task, name in issues.items():
        tie = f"write its title and end the line with an HTML comment of just {name}"
        faults.add(task.line, task.title, f"It only names an issue. If it is that issue, {tie}.")
    faults.raise_any()


def named_issues(tasks: Sequence[Task]) -> list[tuple[Task, str]]:
    """Each task with each existing issue that blocks it, or that it blocks."""
    refs = {task.ref for task in tasks}
    return [(task, name) for task in tasks for name in (*task.blocked_by, *task.blocks) if name not in refs]


def places(tasks: Sequence[Task]) -> dict[str, str]:
    return {task.ref: derived_uuid(repr(task.place)) for task in tasks}


def read(tasks: Sequence[Task], request: Request, warn: Callable[[str], None]) -> Iterator[Entry]:
    if linked := next((task for task in tasks if task.issue), None):
        message = f"Line {linked.line} of {request.path.name} is {linked.issue} already. Nothing was written."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=join(["lql", "sync", str(request.path)]))
    refuse_ambiguous(tasks)
    warn_of_unmatched(tasks, warn)
    return (Entry(task.line, [*to_create(task, request).items()]) for task in tasks)


def to_create(task: Task, request: Request) -> Row:
    """The keys of the item that makes the task's issue."""
    item = {"ref": task.ref, "title": task.title, "description": task.description, "parent": task.parent}
    more = {"blocked_by": [*task.blocked_by], "blocks": [*task.blocks], "state": task.done and "completed"}
    stage = {"milestone": request.new_project and milestone_of(task)}
    return {key: value for key, value in {**item, **more, **stage}.items() if value}


def milestone_of(task: Task) -> str:
    return (task.heading or "")[:_LONGEST_MILESTONE].strip()


def refuse_ambiguous(tasks: Iterable[Task]) -> None:
    faults = Faults(UNIT)
    faults.hint = "Give each item a number of its own, or cite the blocker by a title or identifier that only it has."
    for task in tasks:
        for cited in (each for each in task.cited if each.is_ambiguous):
            faults.add(task.line, task.title, f"Its blocker {cited.words[:40]!r} fits more than one item.")
    faults.raise_any()


def warn_of_unmatched(tasks: Sequence[Task], warn: Callable[[str], None]) -> None:
    if said := [f"{words[:40]!r} (line {task.line})" for task in tasks for words in task.unmatched]:
        listed = ", ".join(said[:_MOST_NAMED]) + " and more" * (len(said) > _MOST_NAMED)
        warn(f"these name no task or issue that surely blocks their item, so they stay as text: {listed}")
