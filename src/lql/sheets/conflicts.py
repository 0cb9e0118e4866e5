"""Whether writing an item would undo what someone has done in Linear since its file was made."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from lql.errors import Fault, LqlError
from lql.issues.checksums import COLUMNS, RELATION_COLUMNS, UUID, normal_text, sum_of
from lql.issues.update import EXPECT
from lql.model import dates, history, values
from lql.model.fields import Field
from lql.model.kinds.links import RELATION
from lql.model.selections import Nested, Node
from lql.model.words import in_sentence
from lql.sheets.items import Item
from lql.sheets.keys import RELATIONS
from lql.sheets.memory import Applied
from lql.sheets.trackers import TO_IMPORT
from lql.writes.steps import Step

HISTORY = Nested("history", history.ENTRY, 20)
"""What `undone_work` needs of the issue of a listed row that nothing else dates."""


def is_provably_fresh(item: Item, issue: Node) -> bool:
    """Whether the item has the time of its issue's last update, as Linear's own export does."""
    return len(_stamp(item)) > len("2027-01-31") and not _is_out_of_date(item, issue)


def refuse_namesake(item: Item, issue: Node) -> None:
    uuid = item.text(UUID.name).lower()
    has_other_uuid = values.is_uuid(uuid) and uuid != issue["id"]
    if (
        has_other_uuid
        or _is_another_issue(item, issue)
        or (item.checksum and not item.checksum.matches(UUID.name, issue["id"]))
    ):
        message = f"{item.id} was exported from another workspace than this. Nothing was written."
        hint = "Apply the file there, with --workspace NAME, or copy its issues to here, with --as-new."
        raise LqlError(Fault.CHANGED_SINCE, message, param="FILE", hint=f"{hint} {TO_IMPORT}")


def _is_another_issue(item: Item, issue: Node) -> bool:
    """Linear's older exports have no UUID. A title can be edited, but not the moment of creation as well."""
    if item.text(UUID.name) or item.checksum or item.text("title") in ("", issue["title"]):
        return False
    try:
        created = dates.local(item.text("created") or item.text("created_at"))
    except ValueError:
        return False
    return abs(created - dates.local(issue["createdAt"])) > timedelta(days=2)


def undone_work(item: Item, applied: Applied, issue: Node, planned: Sequence[Step], *, again: bool) -> str | None:
    """Say why the steps might overwrite a later change. `applied` is the file's own work, which is no conflict."""
    want = {name: new.shown for step in planned if step.uuid == issue["id"] for name, new in step.want.items()}
    if item.checksum:
        relations = {cell.key.name for cell in item.cells} & {column.name for column in RELATION_COLUMNS}
        changed = [
            field for field in _changed_since_export(item, applied, issue) if _matters(field, item, {*want, *relations})
        ]
        if changed:
            return f"Changed in Linear since the export: {_now(changed, issue)}."
        if not again and (contested := _written_from_another_copy(item, applied, issue)):
            advice = "To write this one's cells, add --again; to keep those, delete the row."
            return f"Another copy of this export was applied: {_now(contested, issue)}. {advice}"
        return None
    if _is_out_of_date(item, issue):
        return f"Its issue was updated after the export, and the row differs in {', '.join(want) or 'its relations'}."
    if again:
        return None
    if redone := [COLUMNS[name] for name, shown in want.items() if applied.left.get(name) == sum_of(name, shown)]:
        return f"This file has written that before, and it was changed since: {_now(redone, issue)}."
    relating = [cell for cell in item.cells if cell.key.gives and cell.key.option.name in RELATIONS]
    is_as_before = all(applied.cells.get(cell.key.name) == sum_of(cell.key.name, cell.value) for cell in relating)
    if relating and is_as_before and (step := next((step for step in planned if step.kind is RELATION), None)):
        return f"This file has written its relations before, and one was changed since: {step.label}."
    if HISTORY.key in issue and (stale := [COLUMNS[name] for name in want if _held_before(name, want[name], issue)]):
        return f"The row may be an old one, as it has what its issue had before: {_now(stale, issue)}."
    return None


def redone_after_undo(item: Item, applied: Applied, issue: Node, planned: Sequence[Step]) -> Iterator[str]:
    """Name each cell that the steps would write, though an undo has taken that very edit back."""
    written = {name for step in planned if step.uuid == issue["id"] for name in step.want}
    for cell in item.cells:
        name, field = cell.key.name, cell.key.shows
        sum, undo = applied.undone.get(name, (None, None))
        if field in RELATION_COLUMNS:
            is_sent = sum != sum_of(name, field.shown(issue))
        else:
            is_sent = name in written if field else name != EXPECT.flag
        if is_sent and sum == sum_of(name, cell.value):
            yield f"Its {name.removeprefix('--')} was taken back by op {undo}."


def _changed_since_export(item: Item, applied: Applied, issue: Node) -> list[Field]:
    assert item.checksum
    return [
        field
        for name, field in COLUMNS.items()
        if item.checksum.covers(name)
        and not item.checksum.matches(name, field.shown(issue))
        and sum_of(name, field.shown(issue)) not in (applied.left.get(name), applied.cells.get(name))
    ]


def _written_from_another_copy(item: Item, applied: Applied, issue: Node) -> list[Field]:
    """Nothing tells a cell that was put back from one that was never touched in this copy."""
    sums = {cell.key.name: sum_of(cell.key.name, cell.value) for cell in item.cells}
    return [
        field
        for name, field in COLUMNS.items()
        if name in applied.elsewhere and name in sums
        if sums[name] not in (applied.cells[name], sum_of(name, field.shown(issue)))
    ]


def _matters(field: Field, item: Item, to_write: set[str]) -> bool:
    """A comment subscribes its author, and a relation is also made from its other end. Neither is an edit here."""
    return field.name in to_write or (field.tracked and all(cell.key.shows is not field for cell in item.cells))


def _held_before(name: str, wanted: object, issue: Node) -> bool:
    field = COLUMNS[name]
    events = [event for event in history.changes(issue[HISTORY.key]["nodes"]) if event.field == name]
    if field.is_many and isinstance(wanted, list):
        return any(member in (event.before or ()) for member in {*wanted} - {*field.shown(issue)} for event in events)
    return any(field.is_long_text or normal_text(field, event.before) == normal_text(field, wanted) for event in events)


def _stamp(item: Item) -> str:
    return item.text("updated_at") or item.text("updated")


def _is_out_of_date(item: Item, issue: Node) -> bool:
    """Whether the item says when its issue was last updated, and it has been updated since."""
    try:
        end = dates.compared("<=", _stamp(item)).end if _stamp(item) else None
    except LqlError:
        return True  # a date that cannot be read vouches for nothing
    # Linear's own export drops the milliseconds.
    return end is not None and datetime.fromisoformat(issue["updatedAt"]) >= end + timedelta(seconds=1)


def _now(fields: Sequence[Field], issue: Node) -> str:
    return "; ".join(
        f"the {field.name}" if field.is_long_text else f"{field.name} is now {in_sentence(field.shown(issue))}"
        for field in fields
    )
