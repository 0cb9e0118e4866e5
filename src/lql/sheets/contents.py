"""What a file asks for: the issues to create, and the rows that may hold an edit. Reading it needs no request."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues.issue_options import draft_of
from lql.issues.issue_steps import Draft
from lql.model.issue import MILESTONE, PARENT, PROJECT, TEAM, TEMPLATE, TITLE
from lql.model.options import Options
from lql.runtime.session import Session
from lql.sheets import damage, edits, keys
from lql.sheets.copies import Original
from lql.sheets.day_order import DayOrder
from lql.sheets.entries import Entry
from lql.sheets.faults import Faults
from lql.sheets.items import Item, ItemReader
from lql.sheets.memory import AppliedCells
from lql.sheets.requests import request_of
from lql.sheets.task_references import leading_identifier

MOST_WRITES = 5_000


class Request(NamedTuple):
    """What the line of `lql apply` asks for.

    `parent`, `project` and `new_project` are for the new items that name none.
    `uuids` are those of the items of a Markdown plan, whether their issues are made or not.
    `places` tell those items from their namesakes, by their refs. `stages` are its milestones, in order.
    """

    path: Path
    team: str | None
    ignored: Sequence[str] = ()
    as_new: bool = False
    skip_missing: bool = False
    again: bool = False
    parent: str | None = None
    project: str | None = None
    new_project: str | None = None
    headings: int | None = None
    uuids: Mapping[str, str] | None = None
    places: Mapping[str, str] = {}
    stages: Sequence[str] = ()

    @property
    def destination(self) -> str | None:
        """The team of the copies. Those in one team are not those in another."""
        return self.team if self.as_new else None

    @property
    def placing_flags(self) -> dict[str, str | None]:
        return {
            "--team": self.team,
            "--parent": self.parent,
            "--project": self.project,
            "--new-project": self.new_project,
        }


class NewIssue(NamedTuple):
    """An issue to create. `name` is its ref, else its id under --as-new, else its title.

    If it is `in_new_project`, its draft has no project, and its `milestone` is one to make.
    `unsaid` are the fields of its place that the file leaves to the line.
    """

    number: int
    name: str
    draft: Draft
    original: Original | None = None
    in_new_project: bool = False
    milestone: str | None = None
    unsaid: Sequence[str] = ()


class Contents(NamedTuple):
    """`issue_by_ref` is for the rows with both an id and a ref. `read_only` are the keys that are left out.

    `ids` are the existing issues that the file has, edited or not, each with the number of its entry.
    `unsure_days` are the cells that could be edits. `line_ends` are what saving may have made of a line end.
    """

    new: list[NewIssue]
    rows: list[edits.Row]
    issue_by_ref: dict[str, str]
    read_only: Iterable[str]
    item_count: int
    ids: dict[str, int]
    unsure_days: Iterable[str]
    line_ends: Sequence[str] = ()


def read(session: Session, request: Request, found: Iterable[Entry], faults: Faults, memory: AppliedCells) -> Contents:
    """The entries may come from any format. Only those that may write something are kept."""
    reader = ItemReader(faults, as_new=request.as_new, ignored=request.ignored)
    days, keeps_line_ends = DayOrder(faults), False
    contents, count = Contents([], [], {}, reader.read_only, 0, {}, days.unsure), 0
    for item in days.settle(reader.read(found, request.path.name)):
        count += 1
        keeps_line_ends = keeps_line_ends or item.has_exported_line_end
        if item.id and not request.as_new:
            session.check_urls_in(f"{item.id} {item.text('url')}")
            row = edits.without_untouched(edits.Row(item, memory.of(item)))
            if (first := contents.ids.setdefault(row.issue, item.number)) != item.number:
                advice = "Merge the two or, for a new issue, empty the id and any checksum."
                faults.add(item.number, item.name, f"{faults.unit.capitalize()} {first} has this id too. {advice}")
                continue
            if item.ref:
                contents.issue_by_ref[item.ref] = row.issue
            if row.item.cells:
                contents.rows.append(row)
        elif new := _new_issue(session, request, item, faults):
            contents.new.append(new)
            refuse_too_many(len(contents.new), request.path.name)
    line_ends = damage.line_ends(request.path, are_kept=keeps_line_ends, is_piped=bool(session.piped_draft))
    return contents._replace(item_count=count, line_ends=line_ends)


def _new_issue(session: Session, request: Request, item: Item, faults: Faults) -> NewIssue | None:
    # The copy of a sub-issue that has no project would take its parent's.
    cells = [c._replace(value=None) if item.id and c.is_blank and c.key.name == "project" else c for c in item.cells]
    options = request_of(session, item._replace(cells=cells), keys.CREATING, faults)
    if not item.name:
        if TEMPLATE in options:
            faults.add(item.number, None, "The title is missing. Or give it a ref.")
        return None
    if not item.id and (title := options.get(TITLE)) and not any(map(str.isalnum, title)):
        faults.add(item.number, item.name, f"The title has no letter or digit. Reword it, or delete the {faults.unit}.")
    team = options.get(TEAM) or session.options.get(TEAM) or session.settings.context.team
    lead = leading_identifier(options.get(TITLE) or "") if faults.unit == "line" else item.ref
    if not item.id and team and re.fullmatch(rf"{re.escape(team.upper())}-\d+", lead or ""):
        problem = f"The ref is an identifier of {team}. To change that issue, give it as id; else choose another ref."
        if faults.unit == "line":
            problem = (
                f"It starts with an identifier. To mean that issue, end it with an HTML comment of just {lead} and use "
                f"sync. For a new issue, start it with other words, such as 'Follow-up to {lead}'."
            )
        faults.add(item.number, item.name, problem)
    original = Original(item.id, options.get(TITLE), item.checksum, item.text("uuid") or None) if item.id else None
    unsaid = [option.name for option in (PARENT, PROJECT) if option not in options]
    if request.team and (request.as_new or (TEAM not in options and options.get(PARENT) is None)):
        unsaid.append(TEAM.name)
        options = options.without(TEAM).adding(TEAM, request.team)
    options = options if TITLE in options or TEMPLATE in options else options.adding(TITLE, item.name)
    return _placed(session, request, options, item, original)._replace(unsaid=unsaid)


def _placed(session: Session, request: Request, options: Options, item: Item, original: Original | None) -> NewIssue:
    for option, word in ((PARENT, request.parent), (PROJECT, request.project)):
        options = options.adding(option, word) if word and option not in options else options
    if request.new_project and (PROJECT not in options or options[PROJECT] == request.new_project):
        draft = draft_of(session, options.without(MILESTONE))
        draft = draft._replace(changes=[change for change in draft.changes if change.field.name != "project"])
        return NewIssue(item.number, item.name, draft, original, in_new_project=True, milestone=options.get(MILESTONE))
    return NewIssue(item.number, item.name, draft_of(session, options), original)


def refuse_too_many(writes: int, name: str) -> None:
    if writes > MOST_WRITES:
        message = f"{name} would create or change over {MOST_WRITES:,} issues, which is the most for one plan."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Split it into several files.")
