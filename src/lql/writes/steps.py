"""A plan is an ordered list of steps. The journal stores them as they are, so any later run can finish one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import LqlError
from lql.model import authorship
from lql.model.fields import FieldValue, Markdown, Snapshot
from lql.model.kind import Kind
from lql.model.kinds import kind_named
from lql.model.members import is_sent_whole
from lql.model.results import Json, Row
from lql.model.selections import Node
from lql.model.uuids import derived_uuid, new_uuid
from lql.model.words import in_sentence
from lql.writes import hooks

if TYPE_CHECKING:
    from lql.writes.compare.text_change import TextChange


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


CASCADING = (Action.DELETE, Action.ARCHIVE, Action.UNARCHIVE)
"""What Linear may pass on to the objects below one."""
NAMING = ("title", "name", "body")
"""The fields that say what an object is. A kind with none, such as a relation, only joins others."""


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

    subject   the item of the request that it serves. Steps of one subject share a receipt, and stop together.
    label     what people call the object; Linear's answer renews it.
    after     Linear's answer; empty once the object is gone.
    provided  the fields that were found as the caller expected. The step is not sent again once they have changed.
    seen_at   when Linear's answer came, which orders the writes to one object.
    updated_at  the object's `updatedAt` in that answer. A read that shows an earlier one trails this step.
    edit      makes the wanted text from the stored one, where the step changes only part of a text.
    shifts    how far it moves each date that it counts from the stored one.
    unanswered  the deadline of each request that carried the step and whose fate is not known. Until then it may land.
    is_cascade  Linear may do this by itself, for another step of the subject. It is never sent, only read back.
    already   the fields that were asked for and needed no change.
    takes_back   undo removes only what its write added, or what Linear restores unasked. That is not destructive.
    allowed_dependents  where undo removes an object: the UUIDs of all that may depend on it.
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
    provided: Snapshot = {}
    seen_at: float = 0
    edit: Callable[[str], str] | None = None
    unanswered: tuple[float, ...] = ()
    is_cascade: bool = False
    already: Snapshot = {}
    takes_back: bool = False
    allowed_dependents: Sequence[str] | None = None
    updated_at: str = ""
    shifts: Mapping[str, str] = {}

    @property
    def kind(self) -> Kind:
        return kind_named(self.kind_name)

    @property
    def hooks(self) -> hooks.KindHooks:
        return hooks.of_kind(self.kind)

    @property
    def only_observes(self) -> bool:
        """A cascade, or an update that wants nothing, sends nothing. It reads what the other steps did."""
        return self.is_cascade or (self.action is Action.UPDATE and not self.want)

    @property
    def adds(self) -> bool:
        """Sending it twice could leave two: it makes a named object or a text, edits a passage or shifts a date."""
        return not self.only_joins if self.action is Action.CREATE else bool(self.edit or self.shifts)

    @property
    def only_joins(self) -> bool:
        """Its object has no name or text of its own."""
        return self.kind.fields.keys().isdisjoint(NAMING)

    @property
    def removes(self) -> bool:
        """It deletes or archives what the write did not itself add."""
        return self.action in (Action.DELETE, Action.ARCHIVE) and not self.takes_back

    @property
    def moves(self) -> list[str]:
        """The fields by which it puts its object in another place, such as a team."""
        return [name for name in self.want if self.kind.fields[name].is_place]

    @property
    def erases(self) -> bool:
        """A delete with no trash to restore from."""
        return self.action is Action.DELETE and not self.want

    @property
    def taken_back(self) -> bool:
        """It landed, and was removed again because another step of an all-or-nothing plan failed."""
        return self.state is State.FAILED and self.after is not None

    @property
    def wrote(self) -> bool:
        return self.state.committed and (self.action is Action.RAW or self.after != self.before)

    @property
    def in_flight_until(self) -> float:
        return max(self.unanswered, default=0)

    @property
    def edited_field(self) -> Markdown | None:
        """The long text that the step changes on an existing object."""
        body = self.kind.body if self.action is Action.UPDATE and self.want else None
        return body if body and body.name in self.want else None

    @property
    def depends_on_read(self) -> bool:
        """Whether sending it on an old read could erase something: a condition, shift, long text or whole list."""
        sets = (wanted.value for name, wanted in self.want.items() if self.kind.fields[name].is_many)
        return bool(self.provided or self.shifts or self.edited_field or not self.want or any(map(is_sent_whole, sets)))

    def text_change(self) -> "TextChange":
        """Return what the step does to its `edited_field`."""
        from lql.writes.compare.text_change import TextChange

        name = self.edited_field.name if self.edited_field else ""
        return TextChange(self.before[name].value, self.want[name].value or "")

    @property
    def lock(self) -> str | None:
        """The lock to hold while sending. A new object or a link needs none: nobody else can be editing it."""
        contested = self.uuid and self.action is not Action.CREATE
        return lock_key(self.kind, self.label) if contested and (not self.kind.attached or self.want) else None

    def failing(self, error: LqlError, state: State = State.FAILED) -> "Step":
        return self._replace(state=state, error=error)

    def given_up(self, error: LqlError) -> "Step":
        """Return the step as ended by the error. What an earlier attempt left in Linear stays on record."""
        return self.failing(error, State.FAILED if self.after is None else State.UNVERIFIED)

    def reopened(self) -> "Step":
        """Return the step ready for another attempt, unless it is done or could never be planned."""
        fell_short = self.state in (State.FAILED, State.UNVERIFIED) and self.uuid
        return self._replace(state=State.UNSENT) if fell_short else self


class Plan(NamedTuple):
    """What a write will send.

    nodes           the objects as read.
    all_or_nothing  a refused step takes back those before it.
    taken           the error unless the line proves to be a repeat, as when what it makes exists already.
    upload          the steps hold stand-ins for the URLs of files. This stores the files, and plans again.
    remembers       its planner knows what earlier runs made, so after an interruption it takes their steps' place.
    undoes          the ops that it takes back in full, if it is the undo of a run.
    facts           to keep with its op.
    """

    steps: Sequence[Step]
    nodes: Sequence[Node] = ()
    all_or_nothing: bool = False
    taken: LqlError | None = None
    upload: "Callable[[], Plan] | None" = None
    remembers: bool = False
    undoes: Sequence[int] = ()
    facts: Row = {}


def signed(plan: Plan, agent: str) -> Plan:
    """The plan with the agent's name in the id of each comment that it posts."""
    posts = (step for step in plan.steps if step.kind_name == "comment" and step.action is Action.CREATE)
    ids = {step.uuid: authorship.signed(step.uuid, agent) for step in posts if step.state is State.UNSENT}

    def with_ids(step: Step) -> Step:
        answered = step.want.get("reply_to")
        if answered and answered.value in ids:
            step = step._replace(want=step.want | {"reply_to": FieldValue(ids[answered.value], ids[answered.value])})
        return step._replace(uuid=ids.get(step.uuid, step.uuid))

    return plan._replace(steps=list(map(with_ids, plan.steps))) if ids else plan


def lock_key(kind: Kind, ref: str) -> str:
    return f"{kind.name}:{ref.casefold()}"


def view_line(step: Step) -> str:
    """The command that shows the object of a step, or the object that it is attached to."""
    from shlex import join

    fields = step.want | step.before | (step.after or {})
    known = {f"{{{name}}}": str(value.shown) for name, value in fields.items() if value.shown} | {"{label}": step.label}
    for words in map(str.split, step.kind.view):
        if all(word in known for word in words if word.startswith("{")):
            return join(["lql", *(known.get(word, word) for word in words)])
    return "lql log"


def by_subject(steps: Iterable[Step]) -> dict[str, list[Step]]:
    grouped: dict[str, list[Step]] = {}
    for step in steps:
        grouped.setdefault(step.subject, []).append(step)
    return grouped


def by_kind(steps: Iterable[Step]) -> dict[Kind, list[Step]]:
    grouped: dict[Kind, list[Step]] = {}
    for step in steps:
        grouped.setdefault(step.kind, []).append(step)
    return grouped


def also_changed(steps: Iterable[Step]) -> set[str]:
    """The objects that Linear may change by itself for those steps, as it closes an issue that becomes a duplicate."""
    return {uuid for step in steps for uuid in step.hooks.also_changes(step)}


def overwritten(step: Step) -> list[str]:
    """The fields whose present value the step would replace. Adding to a text or adjusting a set replaces none."""

    def only_adds(name: str, wanted: Json) -> bool:
        field = step.kind.fields[name]
        return step.before[name].value in (wanted or "") if isinstance(field, Markdown) else field.is_adjustment(wanted)

    wants = step.want.items() if step.action is Action.UPDATE else ()
    return [name for name, wanted in wants if not only_adds(name, wanted.value)]


def newer_loss(kind: Kind, written: Collection[str], seen: Snapshot, stored: Snapshot) -> str | None:
    """What writing those fields could drop that was not `seen`, as a milestone goes with its project."""
    for name in (each for cause in written for each in kind.fields[cause].affects):
        field, now, then = kind.fields[name], stored[name].value, seen[name].value if name in seen else None
        if set(now) - set(then or ()) if field.is_many else field.nullable and now not in (None, then):
            return f"would lose the {name} that it was given meanwhile: {in_sentence(stored[name].shown)}"
    return None


def overall(steps: Sequence[Step]) -> State:
    states = {step.state for step in steps}
    return next((state for state in State if state in states), State.UNSENT)


def any_unfinished(steps: Sequence[Step]) -> bool:
    return any(step.state.unfinished for step in steps)


def is_removed(kind: Kind, node: Node | None) -> bool:
    """Whether the object is gone, or in the trash or archive where a delete puts its kind."""
    flag = kind.removal.flag
    return node is None or bool(flag and kind.fields[flag].stored(node))


def successor(uuid: str) -> str:
    """The id under which undo remakes an erased object. It is always the same, so undoing twice makes one."""
    return derived_uuid(uuid)


def creating(kind: Kind, subject: str, want: Snapshot, label: str | None = None) -> Step:
    """Return the step that creates an object. lql chooses its UUID, so that it can be found if the reply is lost."""
    return Step(subject, kind.name, Action.CREATE, new_uuid(), label or subject, want)


def changing(kind: Kind, node: Node, action: Action, want: Snapshot, subject: str | None = None) -> Step:
    label = str(kind.label.shown(node))
    for name, wanted in want.items():
        kind.fields[name].check_replacing(wanted.value, kind.fields[name].stored(node))
    return Step(
        subject or label, kind.name, action, node["id"], label, want, kind.snapshot(node, want), url=node.get("url")
    )


def unchanged(kind: Kind, node: Node, subject: str | None = None) -> Step:
    step = changing(kind, node, Action.UPDATE, {}, subject)
    return step._replace(after=step.before, state=State.DONE)


def flagging(kind: Kind, node: Node, action: Action, **flags: bool) -> Step:
    """Return the step that archives, resolves or the like. It sends nothing if the flags already stand as wanted."""
    if all(kind.fields[name].stored(node) == wanted for name, wanted in flags.items()):
        return unchanged(kind, node)
    return changing(kind, node, action, {name: FieldValue(wanted, wanted) for name, wanted in flags.items()})


def removing(kind: Kind, node: Node, subject: str | None = None) -> Step:
    verb, flag = kind.removal.verb, kind.removal.flag
    if flag:
        step = flagging(kind, node, Action(verb), **{flag: True})
        return step._replace(subject=subject or step.subject)
    step = changing(kind, node, Action(verb), {}, subject)
    # What is deleted for good keeps its text in the journal.
    return step._replace(before=kind.snapshot(node, [kind.body.name])) if kind.body and kind.body.key in node else step


def refused(kind: Kind, subject: str, error: LqlError) -> Step:
    """An item that could not be planned. The others of its batch go ahead."""
    return Step(subject, kind.name, Action.UPDATE, "", subject, state=State.FAILED, error=error)
