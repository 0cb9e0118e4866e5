"""Steps for a change to a set that Linear keeps as link objects, such as an initiative's projects."""

from lql.linear import reads
from lql.linear.client import Linear
from lql.model.fields import FieldValue
from lql.model.linked import LinkChange, LinkedReferences
from lql.model.selections import Nested
from lql.writes import steps
from lql.writes.steps import Step


def link_steps(linear: Linear, owner: Step, change: LinkChange) -> list[Step]:
    """The steps that make the change for the object of the step `owner`, and share its receipt."""
    field, kind = change.field, change.field.link.kind

    def ends(member: FieldValue) -> dict[str, FieldValue]:
        return {field.own_end: FieldValue(owner.uuid, owner.label), field.member_end: member}

    planned = _unlink_steps(linear, owner.subject, field, [ends(member) for member in change.removed])
    for pair in map(ends, change.added):
        predicted = {
            kind.reference(end).key: {"id": value.value, kind.reference(end).label: value.shown}
            for end, value in pair.items()
        }
        planned.append(steps.creating(kind, owner.subject, pair, kind.label.shown(predicted)))
    return planned


def _unlink_steps(
    linear: Linear, subject: str, field: LinkedReferences, pairs: list[dict[str, FieldValue]]
) -> list[Step]:
    """A link is deleted by its own id, which must be read from the end that lists it."""
    kind, listed_on, connection = field.link
    selection = ("id", Nested(connection, kind.write_selection(), 10))
    holders = [reads.One(kind.reference(listed_on).names, pair[listed_on].value, selection) for pair in pairs]
    linear.read(*holders)
    return [
        steps.removing(kind, link, subject)
        for pair, holder in zip(pairs, holders, strict=True)
        for link in holder.require()[connection]["nodes"]
        if all(kind.fields[end].stored(link) == value.value for end, value in pair.items())
    ]
