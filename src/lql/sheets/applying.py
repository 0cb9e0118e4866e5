"""Applying a plan file: read it, write it, and say what became of each entry."""

from collections.abc import Iterable, Mapping, Sequence
from shlex import join

from lql.errors import Fault, LqlError
from lql.host import files
from lql.issues import relation_steps
from lql.issues.checksums import RELATION_COLUMNS
from lql.issues.issue_options import UNLINKS
from lql.model.issue import ISSUE
from lql.model.results import Result, Row
from lql.model.selections import Node
from lql.model.words import in_sentence, some_of
from lql.objects import mutate
from lql.runtime.session import Session
from lql.settings.state import digest
from lql.sheets import csv_rows, entries, markdown_entries, plan_issues
from lql.sheets.apply import check_which_plan
from lql.sheets.contents import Contents, Request, read
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.homes import Homes, Tied
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import AppliedCells, MadeIssues
from lql.sheets.new_project import NewProject
from lql.sheets.planner import Planner
from lql.writes import steps
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

_MOST_NAMED = 30
_MOST_IN_FULL = 20
_PLAIN_FROM_THE_ROW = ("title", "team", "state", "relation")


def apply(session: Session, request: Request) -> Result:
    content = files.read_text(request.path, files.MAX_PLAN_BYTES)
    session.writer.carries(content.encode(), defines_write=False)
    text = entries.unfenced(content)
    is_markdown = markdown_entries.is_markdown(text, request)
    check_which_plan(session.options, is_markdown=is_markdown)
    faults = Faults(markdown_entries.UNIT if is_markdown else "row" if entries.is_sheet(text, request.path) else "item")
    memory = AppliedCells(session, request.path, digest(text))
    name, note = request.path.name, session.console.note
    tasks = markdown_entries.tasks_of(session, text, request) if is_markdown else []
    if is_markdown:
        request = request._replace(places=markdown_entries.places(tasks))
        found = markdown_entries.read(tasks, request, session.console.warn)
    else:
        found = csv_rows.read(text, name, faults, note) if faults.unit == "row" else entries.read(text, name)
    contents = read(session, request, found, faults, memory)
    if read_only := _listed(contents.read_only):
        session.console.warn(f"these cannot be written, and are left out: {read_only}")
    if unsure := _listed(contents.unsure_days):
        session.console.warn(
            f"day and month could be either way; read as exported (to edit, write YYYY-MM-DD): {unsure}"
        )
    if (request.parent or request.project or request.new_project) and not (contents.new or faults):
        message = f"--parent, --project and --new-project are for new issues, and {name} has none."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint="Give each item its parent or project in the file.")
    if not (contents.new or contents.rows or session.writer.is_replaying):
        faults.raise_any()
        return _nothing_to_write(session, contents.item_count)

    if any(row.adds for row in contents.rows):
        session.writer.carries(content.encode())
    try:
        planner, outcome = _write(session, request, contents, faults, tasks)
    except LqlError as error:
        if (
            error.fault is Fault.INVALID_PLAN
            and request.as_new
            and faults.has_unknown_name
            and not request.skip_missing
        ):
            error.hint = "Correct the file, or add --skip-missing to create the issues without what is not there."
        raise
    if not outcome.dry_run:
        try:
            memory.remember((row.item for row in contents.rows), outcome.op, outcome.steps)
        except LqlError as error:  # the write stands, and its receipt must reach the caller
            session.console.warn(error.message)
    _say_what_was_left(session, planner)
    for remark in relation_steps.left_closed(session.linear, outcome.steps):
        session.console.warn(remark)
    untouched = contents.item_count - len({step.subject for step in outcome.steps if step.kind not in NewProject.KINDS})
    skipped = {"already": planner.edits.already, "not_written_again": planner.edits.taken_back}
    named = {key: _listed(names) for key, names in skipped.items() if names}
    if not outcome.steps:
        return _nothing_to_write(session, untouched, **named)
    updated = {step.subject for step in outcome.steps} - {new.name for new in contents.new}
    result = receipt(session, outcome._replace(facts=planner.unblocked(outcome)), planner.made, updated)
    if is_markdown and result.failure and result.failure.fault is Fault.NOT_STORED and planner.made.never_stored:
        result.failure.hint = f"To send the file's edits, use lql sync in place of lql apply. {result.failure.hint}"
        result.failure.details["op"] = outcome.op  # or the hint for any write that stands takes this one's place
    return result._replace(above={**result.above, **({"unchanged": untouched} if untouched > 0 else {}), **named})


def _write(
    session: Session, request: Request, contents: Contents, faults: Faults, tasks: Sequence[Task]
) -> tuple[Planner, Outcome]:
    planner = Planner(session, request, contents, faults)

    def plan() -> Plan:
        nonlocal planner  # the writer may ask again, under more locks
        if not tasks or request.again:
            planner = Planner(session, request, contents, faults)
            return planner.make()
        lineage, uuids = plan_issues.applied_before(session, request, tasks)
        placed = _beside_the_others(session, request, tasks, lineage.ties) if lineage.ties and not faults else contents
        planner = Planner(session, request._replace(uuids=uuids), placed, faults)
        made = planner.make()
        lineage.name_what_left()
        if not request.as_new:
            lineage.remember(uuids)
        return made._replace(nodes=[*lineage.seen, *made.nodes])

    edited = (steps.lock_key(ISSUE, row.issue) for row in contents.rows if row.item.checksum or row.adds)
    outcome = session.writer.run(plan, [f"plan:{request.path}", *edited])
    return planner, outcome


def _beside_the_others(session: Session, request: Request, tasks: Sequence[Task], ties: Mapping[str, Node]) -> Contents:
    """The plan's contents, with each new item where the earlier ones are unless the line says otherwise."""
    tied = [Tied(task, ties[task.ref], not task.parent) for task in tasks if task.ref in ties]
    homes = Homes(session.linear, request, tasks, tied, makes_milestones=False)

    def entry(task: Task) -> Entry:
        place = homes.place_of(task) if task.ref not in ties else {}
        if task.ref in ties and not (task.parent or request.team or request.parent):
            place = {"team": ties[task.ref]["team"]["key"]}
        place = {key: value for key, value in place.items() if not request.new_project or key in ("team", "parent")}
        return Entry(task.line, [*(markdown_entries.to_create(task, request) | place).items()])

    faults = Faults(markdown_entries.UNIT)
    contents = read(session, request, map(entry, tasks), faults, AppliedCells(session, request.path, ""))
    faults.raise_any()
    return contents


def _nothing_to_write(session: Session, untouched: int, **named: str) -> Result:
    session.console.note("no row has an edit that is not written yet, so nothing was; --as-new creates every row")
    return Result([], above={"unchanged": untouched, **named})


def _say_what_was_left(session: Session, planner: Planner) -> None:
    remarks = (
        (planner.made.renumbered.values(), "known by their titles, which keep their old numbers (lql sync renumbers)"),
        (planner.left_out, "left out, since they mean nothing where the copies are"),
        (planner.edits.damaged, "not written, since only a spreadsheet has changed them"),
        (planner.edits.taken_back, "not written again, since they were changed in Linear afterwards (--again does)"),
        (planner.edits.already, "not written again, since this file has done so before"),
        (planner.edits.left_alone, "the issues keep what the file lacks (to take it away: none, or remove_FIELD) in"),
    )
    for names, remark in remarks:
        if names:
            session.console.warn(f"{remark}: {_listed(names)}")


def _listed(names: Iterable[str]) -> str:
    return some_of((name[:40] for name in names), _MOST_NAMED)


def receipt(session: Session, outcome: Outcome, earlier: MadeIssues, updated: set[str]) -> Result:
    """Return the batch's receipt, with each row's ref, and with how the issues of an earlier run differ."""
    result = mutate.receipt(session, outcome, batch=True)
    differing = {ref: fields for ref, fields in earlier.differences.items() if fields}
    rows = [
        {"ref": ref}
        | row
        | ({"verified": False, "differs": differing[ref]} if ref in differing else {})
        | ({"now": earlier.now[ref]} if ref in earlier.now else {})
        for ref, row in zip(dict.fromkeys(step.subject for step in outcome.steps), result.data, strict=True)
    ]
    never_stored = set(earlier.never_stored)
    if unmet := [row for row in rows if row["ref"] in never_stored]:
        result = result._replace(failure=result.failure or _not_stored(unmet, earlier))
    elif changed := [ref for ref, fields in differing.items() if fields != ["title"] or ref not in earlier.renumbered]:
        session.console.warn(f"{len(changed)} made earlier have changed in Linear since, and are left as they are")
    brief = [
        {"ref": row["ref"]}
        | (short if row["ref"] in updated else _brief_of_new(row, short, is_small=len(rows) <= _MOST_IN_FULL))
        | ({"now": _in_words(row.get("now", {}))} if earlier.now else {})
        for row, short in zip(rows, result.brief, strict=True)
    ]
    return result._replace(data=rows, brief=brief)


def _in_words(values: Row) -> str | None:
    said = (f"{name} {in_sentence(ISSUE.fields[name].in_words(shown))}" for name, shown in values.items())
    return "; ".join(said) or None


def _brief_of_new(row: Row, short: Row, *, is_small: bool) -> Row:
    """The file says what each new issue holds, so a large plan repeats only what its caller cannot know."""
    news = ["created" for change in row["changes"] if change["field"] == "title"]
    stored = {change["field"]: change["after"] for change in row["changes"]}
    shown = [name for name in stored if name == "parent" or (is_small and name not in _PLAIN_FROM_THE_ROW)]
    news += [f"{name} {in_sentence(stored[name])}" for name in shown]
    news += [change["after"] for change in row["changes"] if change["field"] == "relation" and change["after"]]
    if "differs" in row:
        news.append(f"exists, with another {', '.join(row['differs'])}")
        short = short | {"verified": False} if "verified" in short else short
    return short | {"changes": "; ".join(news) or None}


def _not_stored(rows: list[Row], earlier: MadeIssues) -> LqlError:
    first, others = rows[0], f", nor do {len(rows) - 1} more" if rows[1:] else ""
    dropped = earlier.dropped.get(first["ref"], {})
    lacking = earlier.never_stored[first["ref"]]  # any other difference is someone's later work
    options = filter(None, (ISSUE.fields[name].option for name in lacking if name not in dropped))
    words = [word for option in options for word in (option.flag, option.metavar)]
    for column in RELATION_COLUMNS:
        words += [word for other in dropped.get(column.name, ()) for word in (UNLINKS[column.word].flag, other)]
    line = join(["lql", "update", first["id"], *words])
    message = f"{first['id']} does not have the {', '.join(lacking)} that the file gives it{others}."
    message += "".join(f" It still has {name} {_listed(issues)}." for name, issues in dropped.items())
    hint = f"A new plan needs a new file name. To change the issue that this one made: {line}"
    return LqlError(Fault.NOT_STORED, message, hint=hint)
