"""Applying a plan file: read it, write it, and say what became of each entry."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from shlex import join
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.issue import ISSUE
from lql.model.results import Result, Row
from lql.model.words import in_sentence
from lql.objects import mutate
from lql.runtime.session import Session
from lql.sheets import csv_rows, entries
from lql.sheets.faults import Faults
from lql.sheets.items import PlanReader
from lql.sheets.memory import EarlierRuns
from lql.sheets.planner import Contents, Planner
from lql.writes import steps
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

_MOST_NAMED = 30
_MOST_IN_FULL = 20
_PLAIN_FROM_THE_ROW = ("title", "team", "state", "relation")


class Request(NamedTuple):
    """What the line of `lql apply` asks for."""

    path: Path
    team: str | None
    as_new: bool
    skip_missing: bool


def apply(session: Session, request: Request) -> Result:
    reader, faults = _read(session, request)
    if reader.unwritable:
        session.console.warn(f"these cannot be written, and are left out: {_listed(reader.unwritable)}")
    if not (reader.items or reader.updates):
        faults.raise_any()
        return _nothing_to_write(session, reader.untouched)

    destination = request.team if request.as_new else None
    contents = Contents(
        request.path, reader.items, reader.updates, reader.issue_by_ref, destination, request.skip_missing
    )
    try:
        planner, outcome = _write(session, contents, faults)
    except LqlError as error:
        if (
            error.fault is Fault.INVALID_PLAN
            and request.as_new
            and faults.has_unknown_name
            and not request.skip_missing
        ):
            error.hint = "Correct the file, or add --skip-missing to create the issues without what is not there."
        raise
    _say_what_was_left(session, planner)
    written = {step.subject for step in outcome.steps}
    untouched = reader.untouched + sum(row.issue not in written for row in reader.updates)
    if not outcome.steps:
        return _nothing_to_write(session, untouched)
    result = _receipt(session, outcome, planner.earlier, {row.issue for row in reader.updates})
    return result._replace(above={**result.above, "unchanged": untouched}) if untouched else result


def _read(session: Session, request: Request) -> tuple[PlanReader, Faults]:
    text, name = files.read_text(request.path, files.MAX_PLAN_BYTES), request.path.name
    is_sheet = entries.is_sheet(text, request.path)
    faults = Faults("row" if is_sheet else "item")
    earlier = EarlierRuns(session.writer.journal, request.path, None)
    reader = PlanReader(session, faults, earlier, request.team, as_new=request.as_new, is_sheet=is_sheet)
    reader.read(csv_rows.read(text, name, faults) if is_sheet else entries.read(text, name), name)
    return reader, faults


def _write(session: Session, contents: Contents, faults: Faults) -> tuple[Planner, Outcome]:
    writer = session.writer
    planner = Planner(session.linear, writer.journal, contents, faults)

    def plan() -> Plan:
        nonlocal planner
        planner = Planner(
            session.linear, writer.journal, contents, faults
        )  # the writer may ask again, under more locks
        return planner.make(remember=not writer.dry_run)

    edited = (steps.lock_key(ISSUE, row.issue) for row in contents.updates if row.checksum)
    outcome = writer.run(plan, [f"plan:{contents.path}", *edited])
    if not writer.dry_run:
        try:
            planner.updates.remember(outcome.steps, planner.earlier)
        except LqlError as error:  # the write stands, and its receipt must reach the caller
            session.console.warn(error.message)
    return planner, outcome


def _nothing_to_write(session: Session, untouched: int) -> Result:
    session.console.note("no row has an edit that Linear lacks, so nothing was written; --as-new creates every row")
    return Result([], above={"unchanged": untouched})


def _say_what_was_left(session: Session, planner: Planner) -> None:
    if planner.left_out:
        session.console.warn(f"left out, since they mean nothing where the copies are: {_listed(planner.left_out)}")
    if planner.updates.left_alone:
        session.console.warn(
            f"rows with no checksum lack something that their issues have in {_listed(planner.updates.left_alone)}, "
            "which is left as it is; to empty a field write none in its cell, and to remove a relation use lql unlink"
        )


def _listed(names: Iterable[str]) -> str:
    shown = [name[:40] for name in islice(names, _MOST_NAMED + 1)]
    return ", ".join(shown[:_MOST_NAMED]) + " and more" * (len(shown) > _MOST_NAMED)


def _receipt(session: Session, outcome: Outcome, earlier: EarlierRuns, updated: set[str]) -> Result:
    """Return the batch's receipt, with each row's ref, and with how the issues of an earlier run differ."""
    result = mutate.receipt(session, outcome, batch=True)
    differing = {ref: fields for ref, fields in earlier.differences.items() if fields}
    rows = [
        {"ref": ref} | row | ({"verified": False, "differs": differing[ref]} if ref in differing else {})
        for ref, row in zip(dict.fromkeys(step.subject for step in outcome.steps), result.data, strict=True)
    ]
    never_stored = set(earlier.never_stored)
    if unmet := [row for row in rows if row["ref"] in never_stored]:
        result = result._replace(failure=result.failure or _not_stored(unmet))
    elif differing:
        session.console.warn(f"{len(differing)} made earlier have changed in Linear since, and are left as they are")
    brief = [
        {"ref": row["ref"]}
        | (short if row["ref"] in updated else _brief_of_new(row, short, is_small=len(rows) <= _MOST_IN_FULL))
        for row, short in zip(rows, result.brief, strict=True)
    ]
    return result._replace(data=rows, brief=brief)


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


def _not_stored(rows: list[Row]) -> LqlError:
    first, others = rows[0], f", nor do {len(rows) - 1} more" if rows[1:] else ""
    options = filter(None, (ISSUE.fields[name].option for name in first["differs"]))
    line = join(["lql", "update", first["id"], *(word for option in options for word in (option.flag, option.metavar))])
    message = f"{first['id']} does not have the {', '.join(first['differs'])} that the file gives it{others}."
    return LqlError(
        Fault.NOT_STORED, message, hint=f"Only an item with an id changes its issue. Give it one, or: {line}"
    )
