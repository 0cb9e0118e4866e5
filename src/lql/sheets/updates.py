"""The rows of a plan that name an existing issue: what each changes, and whether its issue has changed meanwhile."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import relation_steps
from lql.issues.relation_steps import Link
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import values
from lql.model.fields import Field, Markdown, Snapshot
from lql.model.issue import ISSUE
from lql.model.references import References
from lql.model.results import Json
from lql.model.selections import Node, merged
from lql.model.spreadsheets import LIST_SEPARATOR
from lql.model.words import comma_separated, counted, fold, in_sentence
from lql.objects.plan.field_changes import FieldChange
from lql.sheets.exports import COLUMNS, RELATION_COLUMNS, UUID, Checksum, RelationColumn, normal_text
from lql.sheets.faults import Faults
from lql.sheets.memory import EarlierRuns
from lql.writes import steps
from lql.writes.compare.fields import already_so
from lql.writes.steps import Action, Step

_ISSUES_A_BATCH = 500
_MOST_MISSING = 10
_STATE = ISSUE.fields["state"]


class RowUpdate(NamedTuple):
    """A row with an `id`.

    wanted         the values of its edited cells; without a checksum, of all its cells.
    changed_after  for a row with no checksum that says when its issue was last updated, a time just after that.
    blank          the columns whose empty cell may or may not be an edit, and is left alone.
    state_type     what the row has beside the state's name, as `list --json` does.
    uuid           what the row has beside the identifier, as Linear's own export does.
    """

    number: int
    issue: str
    wanted: Mapping[Field, Sequence[Json]]
    checksum: Checksum | None = None
    changed_after: float | None = None
    blank: Sequence[Field] = ()
    state_type: str | None = None
    uuid: str | None = None

    @property
    def is_dated(self) -> bool:
        """Whether it can be told if the issue has changed since the row was exported."""
        return self.checksum is not None or self.changed_after is not None


class Difference(NamedTuple):
    """What a row says that its issue does not. A name may still prove to be another spelling of the same thing."""

    changes: list[FieldChange]
    links: list[Link]
    left_alone: list[str]
    """The columns in which the row lacks something that the issue has, with no checksum to say that this is meant."""


class Updates:
    """The rows with an `id`. Call `compare` first."""

    def __init__(self, rows: Sequence[RowUpdate], faults: Faults) -> None:
        self._rows, self._faults = rows, faults
        self.issues: dict[str, Node] = {}
        self.differences: dict[str, Difference] = {}
        """Only for the rows that differ from their issue."""
        self.left_alone: dict[str, None] = {}

    def compare(self, linear: Linear) -> None:
        """Read each row's issue, and find what the row would change."""
        first_rows: dict[str, RowUpdate] = {}
        for row, issue in _with_issues(linear, self._rows):
            if issue is None:
                self._faults.add(row.number, row.issue, "There is no such issue. To create it, empty its id.")
            elif (first := first_rows.setdefault(issue["id"], row)) is not row:
                self._faults.add(row.number, row.issue, f"Its issue is also in {self._faults.unit} {first.number}.")
            else:
                found = _difference(row, issue)
                self.left_alone |= dict.fromkeys(found.left_alone)
                if found.changes or found.links:
                    self.issues[row.issue], self.differences[row.issue] = issue, found

    def differing(self) -> list[tuple[RowUpdate, Difference]]:
        return [(row, self.differences[row.issue]) for row in self._rows if row.issue in self.differences]

    def step(self, row: RowUpdate, asked: Snapshot, *, rereads: bool) -> Step:
        """Return the step that writes the values which the issue lacks. With `rereads`, it is read again anyway."""
        issue, fields = self.issues[row.issue], ISSUE.fields
        want = {
            name: new
            for name, new in asked.items()
            if not already_so(fields[name], new.value, fields[name].stored(issue))
        }
        if not (want or rereads):
            return steps.unchanged(ISSUE, issue, row.issue)
        step = steps.changing(ISSUE, issue, Action.UPDATE, want, row.issue)
        # The write stays conditional, so that one which has to wait overwrites nothing either.
        return step._replace(provided={name: step.before[name] for name in want}) if row.is_dated else step

    def refuse_conflicts(self, updated: Sequence[Step], related: Sequence[Step], earlier: EarlierRuns) -> None:
        wanted = {step.subject: set(step.want) for step in updated}
        relating, conflicts = {step.subject for step in related}, Faults(self._faults.unit)
        for row, found in self.differing():
            words = {link.type for link in found.links if row.issue in relating}
            to_write = wanted.get(row.issue, set()) | {each.name for each in RELATION_COLUMNS if each.word in words}
            if to_write and _is_namesake(row, self.issues[row.issue]):
                message = f"{row.issue} was exported from another workspace than this. Nothing was written."
                hint = "Apply the file there, with --workspace NAME, or copy its issues to here, with --as-new."
                raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint)
            last_applied = row.checksum and earlier.last_applied(row.checksum)
            if to_write and (reason := _conflict(row, self.issues[row.issue], to_write, last_applied)):
                conflicts.add(row.number, row.issue, reason)
        if conflicts:
            message = f"{counted(len(conflicts), 'row')} would overwrite a later change in Linear; nothing was written."
            hint = (
                "Export those issues again and redo the edits. To write a row as it is, over the later change, "
                "empty its checksum, or in Linear's own export its Updated cell."
            )
            raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=hint, conflicts=conflicts.lines())

    def remember(self, written: Sequence[Step], earlier: EarlierRuns) -> None:
        """Note what the file has changed, so that editing a row and applying it again is no conflict."""
        done = {step.subject: step for step in written if step.kind is ISSUE and step.state.committed}
        applied = {}
        for row, found in self.differing():
            if row.checksum and row.issue in done:
                last = earlier.last_applied(row.checksum) or row.checksum
                applied[str(row.checksum)] = _after_writing(last, done[row.issue], self.issues[row.issue], found.links)
        if applied:
            earlier.remember_applied(applied)


def _with_issues(linear: Linear, rows: Sequence[RowUpdate]) -> Iterator[tuple[RowUpdate, Node | None]]:
    """Yield each row with its issue. Each missing one costs a request, so after a few of those the rest go unread."""
    has_relations = any(isinstance(field, RelationColumn) for row in rows for field in row.wanted)
    columns = (
        COLUMNS.values() if any(row.checksum for row in rows) else {f for r in rows for f in (*r.wanted, *r.blank)}
    )
    selection = merged(
        [
            *ISSUE.write_selection(),
            *ISSUE.selection(sorted(columns, key=lambda field: field.name)),
            *(relation_steps.SELECTION if has_relations else ()),
            "updatedAt",
        ]
    )
    missing = 0
    for start in range(0, len(rows), _ISSUES_A_BATCH):
        batch = [(row, reads.One(ISSUE, row.issue, selection)) for row in rows[start : start + _ISSUES_A_BATCH]]
        while batch and missing < _MOST_MISSING:
            linear.read_once(*(read for _, read in batch))
            missing += sum(read.done and read.node is None for _, read in batch)
            yield from ((row, read.node) for row, read in batch if read.done)
            batch = [(row, read) for row, read in batch if not read.done]


def _difference(row: RowUpdate, issue: Node) -> Difference:
    found = Difference([], [], [field.name for field in row.blank if normal_text(field, field.shown(issue))])
    for field, wanted in _with_state_type(row, issue).items():
        if normal_text(field, list(wanted) if field.is_many else wanted[0]) == normal_text(field, field.shown(issue)):
            continue
        if isinstance(field, RelationColumn):
            _add_links(found, field, wanted, issue, may_remove=bool(row.checksum and row.checksum.covers(field.name)))
        elif isinstance(field, References):
            found.changes.append(FieldChange(field, _members(field, wanted, issue) or [None]))
        else:
            found.changes.append(FieldChange(field, wanted))
    return found


def _with_state_type(row: RowUpdate, issue: Node) -> Mapping[Field, Sequence[Json]]:
    """`started` is no change to an issue In Review. Beside an unchanged name, another type is a change of state."""
    if row.checksum or _STATE not in row.wanted:
        return row.wanted
    name, state_type = issue["state"]["name"], issue["state"]["type"]
    differing = [word for word in (*row.wanted[_STATE], row.state_type) if word and word not in (name, state_type)]
    return {**row.wanted, _STATE: differing[:1] or [name]}


def _members(field: References, words: Sequence[str], issue: Node) -> list[str]:
    """Name the members that stay by their ids, since a label may share its name with another, or hold a `|`."""
    present = {field.name_of(member).casefold(): member["id"] for member in field.members(issue)}
    text = LIST_SEPARATOR.join(["", *words, ""])
    kept: list[str] = []
    for member in field.members(issue):
        if (whole := f"|{field.name_of(member)}|").count(LIST_SEPARATOR) > len("||") and whole in text:
            text, kept = text.replace(whole, LIST_SEPARATOR), [*kept, member["id"]]
    names = []
    for word in filter(None, text.split(LIST_SEPARATOR)):
        pieces = comma_separated(word)
        names += pieces if word.casefold() not in present and present.keys() & map(str.casefold, pieces) else [word]
    folded = {name.casefold() for name in names}
    kept += [member["id"] for member in field.members(issue) if field.name_of(member).casefold() in folded]
    return [*kept, *(name for name in names if name.casefold() not in present)]


def _add_links(
    found: Difference, column: RelationColumn, wanted: Sequence[str], issue: Node, *, may_remove: bool
) -> None:
    present, named = column.shown(issue), set(map(fold, wanted))
    absent = [identifier for identifier in present if fold(identifier) not in named]
    if absent and not may_remove:
        found.left_alone.append(column.name)
    found.links[:0] = [Link(column.word, identifier, remove=True) for identifier in absent if may_remove]
    found.links.extend(Link(column.word, ref) for ref in wanted if fold(ref) not in map(fold, present))


def _is_namesake(row: RowUpdate, issue: Node) -> bool:
    """Whether the row says that it is about another issue with the same identifier."""
    has_other_uuid = row.uuid and values.is_uuid(row.uuid) and row.uuid.lower() != issue["id"]
    return bool(has_other_uuid or (row.checksum and not row.checksum.matches(UUID.name, issue["id"])))


def _conflict(row: RowUpdate, issue: Node, to_write: set[str], last_applied: Checksum | None) -> str | None:
    """Say why writing those columns would overwrite someone's work, if it might.

    `last_applied` is the row's checksum with what this file has written before, which is nobody else's work.
    """
    if row.checksum is None:
        updated = datetime.fromisoformat(issue["updatedAt"]).timestamp()
        if row.changed_after is None or updated < row.changed_after:
            return None
        return f"Its issue was updated after the export, and the row differs in {', '.join(sorted(to_write))}."
    if issue["trashed"]:
        return "Its issue is in the trash."
    edited = {field.name for field in row.wanted}
    changed = [
        field
        for name, field in COLUMNS.items()
        if row.checksum.covers(name)
        and not any(each.matches(name, field.shown(issue)) for each in (row.checksum, last_applied) if each)
        and (name in to_write or (name not in edited and not _changes_by_itself(field)))
    ]
    return f"Changed in Linear since the export: {'; '.join(_now(f, issue) for f in changed)}." if changed else None


def _changes_by_itself(field: Field) -> bool:
    """A comment subscribes its author, and a relation is also made from its other end. Neither is an edit here."""
    return not field.tracked


def _now(field: Field, issue: Node) -> str:
    return (
        f"the {field.name}" if isinstance(field, Markdown) else f"{field.name} is now {in_sentence(field.shown(issue))}"
    )


def _after_writing(checksum: Checksum, step: Step, issue: Node, links: Sequence[Link]) -> Checksum:
    """Return the checksum with the cells that a step and the row's relations have changed."""
    cells = {name: new.shown for name, new in (step.after or {}).items() if new != step.before.get(name)}
    for column in RELATION_COLUMNS:
        if own := [link for link in links if link.type == column.word]:
            kept = set(column.shown(issue)) - {link.other for link in own if link.remove}
            cells[column.name] = sorted(kept | {link.other for link in own if not link.remove})
    return checksum.updated(cells)
