"""Sending steps, and finding out what became of them when the reply does not say."""

from collections.abc import Mapping, Sequence

from lql.errors import Fault, LqlError
from lql.linear.client import Linear, never_ran
from lql.linear.reads import One
from lql.model.fields import Held, Node, References
from lql.model.results import Json
from lql.writes import compare, mutations
from lql.writes.steps import Action, State, Step

_MOST_SENDS = 3
_REFUSALS = (Fault.REFUSED, Fault.NO_SUCH_OBJECT, Fault.FORBIDDEN)


class Sender:
    """Takes steps as far as they can go. Nothing is sent twice before a read has shown that it did not land."""

    def __init__(self, linear: Linear, steps: Sequence[Step], nodes: Sequence[Node] = ()) -> None:
        self._linear = linear
        self.steps = list(steps)
        self.nodes = {node["id"]: node for node in nodes}
        """Linear's latest word on each object."""

    def unfinished(self) -> list[int]:
        return [index for index, step in enumerate(self.steps) if step.state.unfinished]

    def send_all(self) -> None:
        stalls = 0
        while waiting := self.unfinished():
            sending = [index for index in waiting if not self.steps[index].only_observes]
            trouble = None
            try:
                if sending:
                    trouble = self._send(sending[: mutations.STEPS_PER_REQUEST])
                else:
                    self.settle(waiting)
                stalls = stalls + 1 if self.unfinished() == waiting else 0
                if stalls == _MOST_SENDS:
                    raise trouble or LqlError(Fault.BAD_REPLY, "Linear reported success, but holds no such change.")
            except LqlError as error:
                self.halt(error)
                return
            self._stop_failed_subjects()

    def halt(self, error: LqlError) -> None:
        """Leave what is unfinished for `lql retry`, unless resending cannot help."""
        for index in self.unfinished():
            step = self.steps[index]
            worth_resending = error.fault.retryable or step.state is State.UNKNOWN
            self.steps[index] = step.failing(error, step.state if worth_resending else State.FAILED)

    def _send(self, indexes: list[int]) -> LqlError | None:
        """Send one request and settle it. Returns what went wrong on the way, if anything."""
        document, aliases = mutations.document_for([self.steps[index] for index in indexes])
        reply = self._linear.mutate(document.text, document.variables)
        if never_ran(reply):
            raise reply.failure()
        by_alias = dict(zip(aliases, indexes, strict=True))
        for alias, index in by_alias.items():
            self.steps[index] = self.steps[index]._replace(state=State.UNKNOWN)
            if reply.data and not reply.problems:  # beside an error, a null in the data proves nothing
                self._take(index, reply.data[alias])
        refusals = {
            index: problem.error
            for problem in reply.problems
            if problem.error.fault in _REFUSALS
            for index in ([by_alias[problem.alias]] if problem.alias in by_alias else indexes)
        }
        self.settle([index for index in indexes if self.steps[index].state is State.UNKNOWN], refusals)
        return reply.failure() if reply.problems else None

    def _take(self, index: int, payload: Json) -> None:
        step = self.steps[index]
        if not payload["success"]:
            error = LqlError(Fault.REFUSED, "Linear answered success: false and gave no reason.", hint="Run it again.")
            self.steps[index] = step.failing(error)
        elif payload.get("node") or (step.action is Action.DELETE and not step.want):
            self._judge(index, payload.get("node"))

    def _judge(self, index: int, node: Node | None) -> None:
        self.steps[index] = compare.judged(self.steps[index], node)
        if node:
            self.nodes[node["id"]] = node

    def settle(self, indexes: list[int], refusals: Mapping[int, LqlError] | None = None) -> None:
        """Read each step's object by id. A step that has not landed stays unfinished, and is safe to send."""
        reads = {index: read_for(self.steps[index]) for index in indexes}
        try:
            self._linear.read(*reads.values())
        except LqlError as error:
            if not any(self.steps[index].state is State.UNKNOWN for index in indexes):
                raise
            message = f"The write was sent, but its outcome cannot be read: {error.message}"
            raise LqlError(Fault.OUTCOME_UNKNOWN, message, retry_after=error.retry_after) from error
        for index, read in reads.items():
            step = self.steps[index]
            if landed(step, read.node):
                self._judge(index, read.node)
            elif refusals and index in refusals:
                self.steps[index] = step.failing(refusals[index])
            elif step.action is not Action.CREATE:
                self.steps[index] = _still_to_send(step, read.node)

    def _stop_failed_subjects(self) -> None:
        errors: dict[str, LqlError] = {}
        for index, step in enumerate(self.steps):
            if step.state is State.FAILED and step.error:
                errors.setdefault(step.subject, step.error)
            elif step.state.unfinished and step.subject in errors:
                self.steps[index] = step.failing(errors[step.subject])


def read_for(step: Step) -> One:
    return One(step.kind, step.uuid, step.kind.write_selection([*step.want, *step.before]))


def landed(step: Step, node: Node | None) -> bool:
    if step.action is Action.CREATE:
        return node is not None
    if node is None:
        return step.action is Action.DELETE
    if step.action is Action.DELETE and not step.want:
        return False
    return not compare.unmet(step, step.kind.snapshot(node, step.want))


def _still_to_send(step: Step, node: Node | None) -> Step:
    """The step, if the object is still as it was planned on. Anything else is a teammate's work, or a mangled write."""
    if node is None:
        return step.failing(LqlError(Fault.NO_SUCH_OBJECT, f"{step.label} no longer exists."))
    held, want = step.kind.snapshot(node, step.want), dict(step.want)
    for name in compare.unmet(step, held):
        if isinstance(step.kind.fields[name], References) and isinstance(want[name].value, dict):
            # Linear refuses to remove a label that is no longer there.
            remove = [member for member in want[name].value["remove"] if member in held[name].value]
            want[name] = Held(want[name].value | {"remove": remove}, want[name].shown)
        elif held[name].value != step.before[name].value:
            message = f"The {name} of {step.label} is neither what it was before this write nor what the write sets."
            error = LqlError(Fault.CHANGED_SINCE, message, hint=f"Nothing was resent. Read it again: {view_line(step)}")
            return step.failing(error)
    return step._replace(want=want)


def view_line(step: Step) -> str:
    """The command that shows the object of a step, or the issue that it hangs off."""
    from shlex import quote

    if step.kind.name in ("project", "document", "epic", "milestone"):
        return f"lql {step.kind.name} view {quote(step.label)}"
    held = step.after or step.before
    if step.kind.name == "comment" and held.get("issue", Held(None, None)).shown:
        return f"lql comments {held['issue'].shown}"
    if step.kind.name in ("issue", "relation", "attachment"):
        return f"lql view {quote(step.label if step.kind.name == 'issue' else step.subject)}"
    return "lql labels" if step.kind.name == "label" else "lql log"
