"""A plan is an ordered list of steps. The journal stores them as they are, so any later run can finish one."""

import os
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from lql.errors import LqlError
from lql.model.fields import Held, Kind, Node, Snapshot
from lql.model.kinds import KINDS


class Action(StrEnum):
    """Each value ends the name of a mutation: issueCreate, commentResolve."""

    CREATE = "Create"
    UPDATE = "Update"
    DELETE = "Delete"
    ARCHIVE = "Archive"
    UNARCHIVE = "Unarchive"
    RESOLVE = "Resolve"
    UNRESOLVE = "Unresolve"
    RAW = "Raw"


class State(StrEnum):
    """Worst first: a write is in the first state that any of its steps is in."""

    UNKNOWN = "unknown"
    UNSENT = "unsent"
    UNVERIFIED = "unverified"
    FAILED = "failed"
    DONE = "done"

    @property
    def unfinished(self) -> bool:
        return self in (State.UNKNOWN, State.UNSENT)

    @property
    def committed(self) -> bool:
        return self in (State.DONE, State.UNVERIFIED)


class Step(NamedTuple):
    """One mutation.

    subject  the item of the request that it serves. Steps of one subject share a receipt, and stop together.
    label    what people call the object; Linear's answer renews it.
    after    Linear's answer; empty once the object is gone.
    """

    subject: str
    kind_name: str
    action: Action
    uuid: str
    label: str
    want: Snapshot = {}
    before: Snapshot = {}
    after: Snapshot | None = None
    state: State = State.UNSENT
    url: str | None = None
    error: LqlError | None = None

    @property
    def kind(self) -> Kind:
        return KINDS[self.kind_name]

    @property
    def only_observes(self) -> bool:
        """An update that wants nothing sends nothing. It reads what the steps before it did to the object."""
        return self.action is Action.UPDATE and not self.want

    @property
    def wrote(self) -> bool:
        return self.state.committed and (self.action is Action.RAW or self.after != self.before)

    @property
    def lock(self) -> str | None:
        """Nobody else can be writing what does not exist yet, or editing a link."""
        contested = self.uuid and self.action is not Action.CREATE
        return lock_key(self.kind, self.label) if contested and (not self.kind.attached or self.want) else None

    def failing(self, error: LqlError, state: State = State.FAILED) -> "Step":
        return self._replace(state=state, error=error)


class Plan(NamedTuple):
    """`nodes` are the objects as read. With `all_or_nothing`, a refused step takes back those before it."""

    steps: Sequence[Step]
    nodes: Sequence[Node] = ()
    all_or_nothing: bool = False


def lock_key(kind: Kind, ref: str) -> str:
    return f"{kind.name}:{ref.casefold()}"


def overall(steps: Sequence[Step]) -> State:
    states = {step.state for step in steps}
    return next((state for state in State if state in states), State.UNSENT)


def new_uuid() -> str:
    """Version 4, without the import of `uuid`, which costs a tenth of a write's time budget."""
    digits = os.urandom(16).hex()
    return (
        f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{'89ab'[int(digits[16], 16) % 4]}{digits[17:20]}-{digits[20:]}"
    )


def creating(kind: Kind, subject: str, want: Snapshot, label: str | None = None) -> Step:
    """The UUID is ours, so a lost reply can be settled by looking it up."""
    return Step(subject, kind.name, Action.CREATE, new_uuid(), label or subject, want)


def changing(kind: Kind, node: Node, action: Action, want: Snapshot, subject: str | None = None) -> Step:
    label = str(kind.label.shown(node))
    return Step(
        subject or label, kind.name, action, node["id"], label, want, kind.snapshot(node, want), url=node.get("url")
    )


def unchanged(kind: Kind, node: Node, subject: str | None = None) -> Step:
    step = changing(kind, node, Action.UPDATE, {}, subject)
    return step._replace(after=step.before, state=State.DONE)


def flagging(kind: Kind, node: Node, action: Action, **flags: bool) -> Step:
    """Archive, resolve and the like: nothing to do if the flags already stand as wanted."""
    if all(kind.fields[name].stored(node) == wanted for name, wanted in flags.items()):
        return unchanged(kind, node)
    return changing(kind, node, action, {name: Held(wanted, wanted) for name, wanted in flags.items()})


def removing(kind: Kind, node: Node, subject: str | None = None) -> Step:
    verb, flag = kind.removal
    if flag:
        step = flagging(kind, node, Action(verb), **{flag: True})
        return step._replace(subject=subject or step.subject)
    step = changing(kind, node, Action(verb), {}, subject)
    # What is deleted for good keeps its text in the journal.
    return step._replace(before=kind.snapshot(node, [kind.body.name])) if kind.body and kind.body.key in node else step


def refused(kind: Kind, subject: str, error: LqlError) -> Step:
    """An item that could not be planned. The others of its batch go ahead."""
    return Step(subject, kind.name, Action.UPDATE, "", subject, state=State.FAILED, error=error)
