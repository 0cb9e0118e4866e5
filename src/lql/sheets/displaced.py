"""A relation that an edit of an export took away in passing comes back when that edit is put back."""

from collections.abc import Iterator, Mapping, Sequence

from lql.issues import relation_steps
from lql.issues.checksums import RELATION_COLUMNS, normal_text
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.selections import Node
from lql.sheets.edits import Row
from lql.writes import steps
from lql.writes.steps import Action, Step

_COLUMNS = {column.name: column for column in RELATION_COLUMNS}
_SHOWN_IN = {
    "blocks": {"from": "blocks", "to": "blocked_by"},
    "related": {"from": "related_to", "to": "related_to"},
    "duplicate": {"from": "duplicate_of"},
}
"""The column that has a relation, in the row of each of its ends."""


def relations_due_back(rows: Sequence[Row], issues: Mapping[str, Node], planned: Sequence[Step]) -> list[Step]:
    """Return the steps that make them again. `issues` has the issue of each row that the plan has a step for."""
    row_of = {row.issue: row for row in rows}
    relations = [step for step in planned if step.kind is RELATION]
    removals = {step.uuid: step for step in relations if step.erases}
    taken = {relation_steps.pair_of(step) for step in relations if step.action is Action.CREATE}
    states = {step.subject: step.want["state"].value for step in planned if step.kind is ISSUE and "state" in step.want}
    restored = []
    for name, issue in issues.items():
        for lost, state_before in _lost(row_of[name]):
            pair = relation_steps.pair_of(lost)
            present = [removals.get(each["id"]) for uuid in pair for each in relation_steps.between(issue, uuid)]
            is_put_back = states.get(name) == state_before if state_before else bool(present)
            is_free = pair not in taken and all(step and step.label != lost.label for step in present)
            if is_put_back and is_free and not _is_edited_out(lost, row_of):
                taken.add(pair)
                want = {field: lost.before[field] for field in ("type", "from", "to")}
                restored.append(steps.creating(RELATION, name, want, lost.label))
    return restored


def _lost(row: Row) -> Iterator[tuple[Step, str | None]]:
    """Each removal, the latest first. Unless another relation caused it, a change of state did: from this one."""
    for sent in reversed(row.applied.sent):
        state = next((step.before["state"].value for step in sent if step.kind is ISSUE and "state" in step.want), None)
        for step in (step for step in sent if step.kind is RELATION and step.erases):
            if step.is_cascade:
                yield step, None
            elif state and step.before["type"].value == "duplicate":
                yield step, state


def _is_edited_out(lost: Step, row_of: Mapping[str, Row]) -> bool:
    """Whether the row of either end no longer has the relation. A row keeps only its edited cells."""
    for end, name in _SHOWN_IN.get(lost.before["type"].value, {}).items():
        row, other = row_of.get(lost.before[end].shown), lost.before["to" if end == "from" else "from"].shown
        for cell in row.item.cells if row else ():
            if cell.key.name == name and other.casefold() not in normal_text(_COLUMNS[name], cell.value).split(","):
                return True
    return False
