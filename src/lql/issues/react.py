"""`lql react` and `unreact`: your emoji on an issue or a comment."""

from collections.abc import Callable
from functools import partial

from lql.errors import Fault, LqlError
from lql.issues.comment_options import COMMENT_REF, look_up
from lql.linear import reads
from lql.model import comment_refs, values
from lql.model.command import Command, Risk
from lql.model.fields import FieldValue
from lql.model.kind import Kind
from lql.model.kinds.reactions import COMMENT_REACTION, EMOJI, ISSUE_REACTION
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import mutate
from lql.objects.options import ID
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.steps import Plan, Step

_TARGET = ID.but(
    help="an issue, or a comment's UUID or URL",
    parse=lambda text: text.strip() if comment_refs.is_url(text) else ID.parse(text),
)
_COMMENT = COMMENT_REF.but(name="comment", help="a comment on that issue: its id, last or @name", instead_of=_TARGET)


class _Target:
    """The issue or comment that `ref` names, with the caller's reactions to it. A UUID may be either."""

    def __init__(self, session: Session, ref: str) -> None:
        kinds = (COMMENT_REACTION, ISSUE_REACTION) if values.is_uuid(ref) else (ISSUE_REACTION,)
        for kind in kinds:
            read = self._read(kind, ref)
            session.linear.read(read)
            if read.node:
                break
        self.kind, self._owner = kind, kind.reference(kind.owners[0])
        self._node = read.require()
        self.subject = str(self._owner.name_of(self._node))
        self.own = [each for each in self._node["reactions"] if each["user"] and each["user"]["isMe"]]

    @staticmethod
    def _read(kind: Kind, ref: str) -> reads.One:
        owner = kind.reference(kind.owners[0])
        parts = " ".join(map(str, kind.write_selection()))
        return reads.One(owner.names, ref, (f"id {owner.label} reactions{{{parts} user{{isMe}}}}",))

    def own_reaction(self, emoji: str) -> Node | None:
        return next((each for each in self.own if each["emoji"] == emoji), None)

    def adding(self, emoji: str) -> Step:
        if existing := self.own_reaction(emoji):
            return steps.unchanged(self.kind, existing, self.subject)
        want = {self._owner.name: self._owner.value_of(self._node), "emoji": FieldValue(emoji, emoji)}
        return steps.creating(self.kind, self.subject, want, emoji)

    def removing(self, emoji: str) -> Step:
        if existing := self.own_reaction(emoji):
            return steps.removing(self.kind, existing, self.subject)
        yours = [each["emoji"] for each in self.own]
        hint = f"Yours: {', '.join(yours)}." if yours else "You have none there."
        raise LqlError(Fault.NO_SUCH_OBJECT, f"You have not reacted to {self.subject} with {emoji}.", hint=hint)


def _run(session: Session, options: Options, *, step: Callable[[_Target, str], Step]) -> Result:
    if _COMMENT in options:
        ref = look_up(session, options[_COMMENT], options.get(_TARGET))["id"]
    elif comment_refs.is_url(ref := options[_TARGET]):
        ref = look_up(session, comment_refs.parse(ref), None)["id"]

    def plan() -> Plan:
        return Plan([step(_Target(session, ref), options[EMOJI])])

    return mutate.receipt(session, session.writer.run(plan, [steps.lock_key(ISSUE_REACTION, ref)]))


def _command(name: str, summary: str, verb: str, step: Callable[[_Target, str], Step]) -> Command:
    return Command(
        name,
        summary,
        partial(_run, step=step),
        (f"lql {name} PROD-42 eyes", f"lql {name} PROD-42 last +1"),
        positional=(_TARGET, _COMMENT, EMOJI),
        required=(_TARGET, EMOJI),
        risk=Risk.WRITE,
        does=(f"reaction {verb}", f"comment_reaction {verb}"),
    )


COMMANDS = (
    _command("react", "React to an issue or a comment with an emoji.", "create", _Target.adding),
    _command("unreact", "Take back your reaction.", "delete", _Target.removing),
)
