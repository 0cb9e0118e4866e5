"""Plans for status updates on a project or an initiative."""

from lql.linear import names
from lql.linear.client import Linear
from lql.model.fields import FieldValue
from lql.model.kind import Kind
from lql.model.kinds import kind_named
from lql.writes import steps
from lql.writes.steps import Plan

_LINEARS_DEFAULT = "onTrack"


def plan_post(linear: Linear, kind: Kind, ref: str, body: str, health: str | None) -> Plan:
    """Post an update on the owner that `ref` names.

    Every update sets its owner's health, to on track unless it says otherwise. So with no `health` the present one is
    sent, and the step's `before` holds it, for the receipt to show any change.
    """
    field = kind.reference(kind.owners[0])
    owner = names.fetch(linear, kind_named(field.names.name), ref, (f"id {field.label} health",))
    health = health or owner["health"] or _LINEARS_DEFAULT
    want = {field.name: field.value_of(owner), "body": FieldValue(body, body), "health": FieldValue(health, health)}
    step = steps.creating(kind, field.name_of(owner), want, f"{len(body)} characters")
    return Plan([step._replace(before={"health": FieldValue(owner["health"], owner["health"])})])
