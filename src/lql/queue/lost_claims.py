"""Whether someone else has ended an agent's claim. An agent that has not noticed must not write over their decision."""

from typing import TYPE_CHECKING, NamedTuple

from lql.model import claims
from lql.model.claims import Event, Record
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.values import CLOSED_TYPES

if TYPE_CHECKING:
    from lql.writes.journal import Journal


class Loss(NamedTuple):
    """What became of the claim, and the command with which the agent shows that it knows, if it has one."""

    what: str
    way_on: str


def may_be_lost(issue: Node, agent: str | None) -> bool:
    """As far as `claims.RECORDS` shows."""
    own = own_record(issue, agent)
    if own is None or own.event is Event.RELEASE:
        return bool(own and own.undoes)
    return not (own == claims.latest(claims.records(issue)) and claims.is_under_way(own, issue))


def loss(issue: Node, agent: str | None, journal: "Journal") -> Loss | None:
    """It needs `claims.SELECTION`."""
    own, name = own_record(issue, agent), issue["identifier"]
    if own is None or not may_be_lost(issue, agent) or own == claims.standing(issue):
        return None
    is_latest = own == claims.latest(claims.records(issue))
    way_on = "" if issue["state"]["type"] in CLOSED_TYPES else "claim"
    if own.undoes:
        return Loss(f"This agent's work on {name} was undone, at {own.since}", way_on)
    if taken := taken_over(issue, agent):
        return Loss(taken, way_on)
    changes = _own_changes(issue, own, journal) if own.event is not Event.RELEASE and is_latest else None
    if changes is not None and not _is_as_left(issue, own, changes):
        return Loss(f"Someone else has ended this agent's claim on {name}, by its state or assignee", "release")
    return None


def taken_over(issue: Node, agent: str | None) -> str | None:
    """A sentence, if another agent took this one's latest claim from it."""
    own = own_record(issue, agent)
    later = (each for each in claims.records(issue) if own and each.follows == own.number)
    found = next((each for each in later if each.event is Event.TAKE_OVER), None)
    return found and f"{found.agent} has taken {issue['identifier']} over from this agent, at {found.since}"


def has_let_go(issue: Node, claim: Record, journal: "Journal") -> bool:
    """Whether it is by the agent's own writes that its claim no longer stands."""
    changes = _own_changes(issue, claim, journal)
    return bool(changes and _is_as_left(issue, claim, changes))


def _own_changes(issue: Node, claim: Record, journal: "Journal") -> Row | None:
    """The latest values that the agent has set since it claimed. Only the machine that claimed can tell."""
    changes: Row = {}
    recording = claims.comment_id(issue["id"], claim.number)
    for op in journal.find(agent=claim.agent, about=issue["id"]):
        if any(step.uuid == recording for step in op.steps):
            return {name: value for name, value in changes.items() if name in claims.HOLDING_FIELDS}
        for step in (step for step in reversed(op.steps) if step.uuid == issue["id"]):
            written = (step.after or step.want).items()
            changes = {name: new.value for name, new in written if new != step.before.get(name)} | changes
    return None


def _is_as_left(issue: Node, claim: Record, changes: Row) -> bool:
    left = {"state": claim.held_in or issue["state"]["id"], claim.role: claim.user["id"]} | changes
    return all((issue[name] or {}).get("id") == value for name, value in left.items())


def own_record(issue: Node, agent: str | None) -> Record | None:
    return next((each for each in reversed(claims.records(issue)) if each.agent == agent), None)
