"""Sending steps, and finding out what became of them when the reply does not say."""

from collections.abc import Mapping, Sequence

from lql.errors import Fault, LqlError
from lql.linear.client import Linear, never_ran
from lql.linear.reads import One
from lql.model.fields import FieldValue, Markdown, Node, References, Snapshot
from lql.writes.compare import markdown
from lql.writes.compare.fields import judged, spoken, unmet
from lql.writes.send import mutations
from lql.writes.steps import Action, State, Step, is_removed

NO_REASON = "Linear answered success: false and gave no reason."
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
                    # One error nulls a whole reply, so a step that got nowhere goes alone, to hear its own answer.
                    trouble = self._send(sending[: 1 if stalls else mutations.STEPS_PER_REQUEST])
                else:
                    self.settle(waiting)
                stalls = stalls + 1 if self.unfinished() == waiting else 0
                if stalls == _MOST_SENDS:
                    raise trouble or LqlError(Fault.BAD_REPLY, "Linear reported success, but holds no such change.")
            except LqlError as error:
                self.halt(error)
                return

    def halt(self, error: LqlError) -> None:
        """Leave what is unfinished for `lql retry`, unless resending cannot help."""
        for index in self.unfinished():
            step = self.steps[index]
            worth_resending = error.fault.retryable or step.state is State.UNKNOWN
            self.steps[index] = step.failing(error, step.state) if worth_resending else step.given_up(error)

    def _send(self, indexes: list[int]) -> LqlError | None:
        """Send one request and settle it. Returns what went wrong on the way, if anything."""
        document, aliases = mutations.document_for([self.steps[index] for index in indexes])
        reply = self._linear.mutate(document.text, document.variables)
        if never_ran(reply):
            raise reply.failure()
        by_alias = dict(zip(aliases, indexes, strict=True))
        refusals = {
            index: problem.error
            for problem in reply.problems
            if problem.error.fault in _REFUSALS
            for index in ([by_alias[problem.alias]] if problem.alias in by_alias else indexes)
        }
        payloads = {} if reply.problems else reply.data or {}  # beside an error, a null in the data proves nothing
        for alias, index in by_alias.items():
            self.steps[index] = self.steps[index]._replace(state=State.UNKNOWN)
            payload = payloads.get(alias)
            if payload and not payload["success"]:
                refusals[index] = LqlError(Fault.REFUSED, NO_REASON, hint="Run it again.")
            elif payload and payload.get("node"):  # success alone proves nothing either, so the rest is read back
                self._judge(index, payload["node"])
        self.settle([index for index in indexes if self.steps[index].state is State.UNKNOWN], refusals)
        return reply.failure() if reply.problems else None

    def _judge(self, index: int, node: Node | None, *, read_back: bool = False) -> None:
        self.steps[index] = judged(self.steps[index], node, read_back=read_back)
        if node:
            self.nodes[node["id"]] = node

    def settle(self, indexes: list[int], refusals: Mapping[int, LqlError] | None = None) -> None:
        """Read each step's object by id. A step that stays unfinished has not landed, and is safe to send."""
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
            if step.action is Action.CREATE and step.after and is_removed(step.kind, read.node):
                gone = LqlError(Fault.CHANGED_SINCE, f"{step.label} was made, and has been deleted since.")
                self.steps[index] = step.given_up(gone)
            elif landed(step, read.node):
                self._judge(index, read.node, read_back=True)
            elif refusals and index in refusals:
                self.steps[index] = step.given_up(refusals[index])
            elif step.action is not Action.CREATE:
                self.steps[index] = _still_to_send(step, read.node)
            if self.steps[index].state.unfinished:
                refusals = None  # what follows may have been refused only for want of this step
        self._stop_failed_subjects()

    def _stop_failed_subjects(self) -> None:
        errors: dict[str, LqlError] = {}
        for index, step in enumerate(self.steps):
            if step.state.unfinished:
                if step.subject in errors:
                    self.steps[index] = step.given_up(errors[step.subject])
            elif step.error and step.error.fault is not Fault.NOT_STORED:
                errors.setdefault(step.subject, step.error)


def read_for(step: Step) -> One:
    return One(step.kind, step.uuid, step.kind.write_selection([*step.want, *step.before, *step.provided]))


def landed(step: Step, node: Node | None) -> bool:
    if step.action is Action.CREATE:
        return node is not None
    if node is None:
        return step.action is Action.DELETE
    return not step.erases and not unmet(step, step.kind.snapshot(node, step.want))


def _still_to_send(step: Step, node: Node | None) -> Step:
    """The step, if the object is as it was planned on or as this step left it. Anything else is a teammate's work."""
    if node is None:
        return step.given_up(LqlError(Fault.NO_SUCH_OBJECT, f"{step.label} no longer exists."))
    held, want = step.kind.snapshot(node, [*step.want, *step.provided]), dict(step.want)
    for name, expected in step.provided.items():
        if name not in want and held[name].value != expected.value:
            now = spoken(held[name].shown)
            message = f"{step.label}: {name} is now {now}, so --expect no longer holds."
            return step.given_up(LqlError(Fault.EXPECTATION_FAILED, message, hint=_nothing_resent(step)))
    for name in unmet(step, held):
        if isinstance(step.kind.fields[name], References) and isinstance(want[name].value, dict):
            # Linear refuses to remove a label that is no longer there.
            remove = [member for member in want[name].value["remove"] if member in held[name].value]
            want[name] = FieldValue(want[name].value | {"remove": remove}, want[name].shown)
        elif held[name].value not in (step.before[name].value, (step.after or step.before)[name].value):
            return step.given_up(_changed_since(step, name, held))
    return step._replace(want=want)


def _changed_since(step: Step, name: str, held: Snapshot) -> LqlError:
    message = f"The {name} of {step.label} is neither what it was before this write nor what the write sets."
    error = LqlError(Fault.CHANGED_SINCE, message, hint=_nothing_resent(step))
    if isinstance(step.kind.fields[name], Markdown):
        before, wanted, now = (snapshot[name].value for snapshot in (step.before, step.want, held))
        error.details["diff"] = markdown.diff(before, now)
        added = wanted.replace(before, "", 1).strip() if before in wanted else ""
        if added and markdown.contains(now, added) and not markdown.contains(before, added):
            error.message += " What the write adds is in it, so do not add that again."
    return error


def _nothing_resent(step: Step) -> str:
    return f"Nothing was resent. Read it again: {view_line(step)}"


def view_line(step: Step) -> str:
    """The command that shows the object of a step, or the one that it hangs off."""
    from shlex import join

    known = {name: held.shown for name, held in (step.want | step.before | (step.after or {})).items()}
    issue, project = known.get("issue") or known.get("from"), known.get("project")
    match step.kind_name:
        case "issue":
            words = ["view", step.label]
        case "project" | "document" | "epic":
            words = [step.kind_name, "view", step.label]
        case "milestone":
            words = ["milestone", "view", step.label, "--project", str(project)]
        case "label":
            words = ["labels"]
        case "comment" if issue or project:
            words = ["comments", issue] if issue else ["project", "view", str(project), "--comments"]
        case _ if issue or project:
            words = ["view", issue] if issue else ["project", "view", str(project)]
        case _:
            words = ["log"]
    return join(["lql", *words])
