"""The write path: lock, read and plan, record, send, record again."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import storage
from lql.linear.client import Linear, never_ran
from lql.linear.documents import Argument, Document
from lql.model.fields import Node
from lql.model.results import Row
from lql.writes import compare, locks, sending
from lql.writes.journal import Intent, Journal, Op
from lql.writes.sending import Sender
from lql.writes.steps import Action, Plan, State, Step, removing


class Outcome(NamedTuple):
    steps: Sequence[Step]
    nodes: dict[str, Node]
    op: int | None = None
    dry_run: bool = False


class Writer:
    """Runs the write of one command line."""

    def __init__(
        self,
        linear: Linear,
        folder: Callable[[], Path],
        intent: Intent,
        *,
        dry_run: bool,
        patience: float,
        warn: Callable[[str], None],
    ) -> None:
        self.linear, self._folder, self.intent = linear, folder, intent
        self.dry_run, self._patience, self._warn = dry_run, patience, warn
        self.op: int | None = None
        self.planned = False
        self.resumes = False
        """The command line comes from `lql retry`, so it must not happen twice."""

    @cached_property
    def journal(self) -> Journal:
        return Journal(self._folder())

    def run(self, planner: Callable[[], Plan], keys: Iterable[str] = (), *, once: bool = False) -> Outcome:
        """Plan while holding the locks `keys`, and carry the plan out.

        `once` marks a write that would happen twice if it were run twice, such as a create or an append. If its last
        run has an unknown outcome, that run is finished instead.
        """
        if self.dry_run:
            plan = planner()
            return Outcome(plan.steps, {node["id"]: node for node in plan.nodes}, dry_run=True)
        held = {*keys, self.intent.fingerprint}
        while True:
            with self._holding(held):
                earlier = self.journal.latest(self.intent.fingerprint)
                in_doubt = earlier if earlier and earlier.state.unfinished and _was_sent(earlier) else None
                if in_doubt and (once or self.resumes):
                    needed = _locks_of(in_doubt.steps)
                    if needed <= held:
                        self._warn(
                            f"op {in_doubt.id} asked for this and did not finish; finishing it, not repeating it"
                        )
                        return self._finish(in_doubt)
                elif earlier and self.resumes and earlier.state.committed:
                    return self._confirm(earlier)
                else:
                    if in_doubt:
                        self._close(in_doubt)
                    elif earlier and earlier.state.unfinished:
                        self.op = earlier.id
                    plan = planner()
                    needed = _locks_of(plan.steps)
                    if needed <= held:
                        if earlier and once and earlier.state.committed:
                            self._warn(f"op {earlier.id} already did exactly this; doing it a second time")
                        return self._carry_out(Sender(self.linear, plan.steps, plan.nodes), plan.all_or_nothing)
            # The object was named by a UUID or an old identifier: read it again under the lock that others take.
            held |= needed

    def _close(self, op: Op) -> None:
        """Record what did land of an unfinished write whose command is being run again; the new run does the rest."""
        sender = Sender(self.linear, op.steps)
        sender.settle(sender.unfinished())
        error = LqlError(Fault.NO_REPLY, "It did not land, and the command was run again.")
        steps = [step.failing(error) if step.state.unfinished else step for step in sender.steps]
        self.journal.record(op.intent, steps, op.id)

    def retry(self, op: Op) -> Outcome:
        """Finish a recorded write. One that is finished is only checked."""
        if any(step.action is Action.RAW for step in op.steps):
            raise LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} is a raw mutation, which is never sent again.")
        if self.dry_run:
            return Outcome(op.steps, {}, op.id, dry_run=True)
        with self._holding({op.intent.fingerprint, *_locks_of(op.steps)}):
            op = self.journal.get(op.id)  # another retry may have finished it meanwhile
            return self._finish(op) if op.state.unfinished else self._confirm(op)

    def _holding(self, keys: Iterable[str]) -> AbstractContextManager[None]:
        return locks.holding(self._folder() / "locks", keys, self._patience)

    def _finish(self, op: Op) -> Outcome:
        self.op, self.planned = op.id, True
        sender = Sender(self.linear, op.steps)
        try:
            sender.settle([index for index in sender.unfinished() if not op.steps[index].only_observes])
        except LqlError as error:
            sender.halt(error)
            return Outcome(sender.steps, sender.nodes, op.id)
        return self._carry_out(sender)

    def _confirm(self, op: Op) -> Outcome:
        reads = [sending.read_for(step) for step in op.steps if step.state.committed]
        self.linear.read(*reads)
        for step, read in zip((step for step in op.steps if step.state.committed), reads, strict=True):
            if step.state is State.DONE and not sending.landed(step, read.node):
                message = f"Op {op.id} was applied, and {step.label} has changed since. Nothing was resent."
                raise LqlError(Fault.CHANGED_SINCE, message, hint=sending.view_line(step))
        return Outcome(op.steps, {read.node["id"]: read.node for read in reads if read.node}, op.id)

    def _carry_out(self, sender: Sender, all_or_nothing: bool = False) -> Outcome:
        self.planned = True
        if sender.unfinished():
            self._record_in_flight(sender.steps)
            sender.send_all()
            if all_or_nothing and any(step.state is State.FAILED for step in sender.steps):
                self._take_back(sender)
        if self.op is not None:
            self._record_outcome(sender.steps)
        return Outcome(sender.steps, sender.nodes, self.op)

    def _record_in_flight(self, steps: Sequence[Step]) -> None:
        """Recorded as unknown, which is the truth if this process dies before it can say more."""
        flying = [step._replace(state=State.UNKNOWN) if step.state.unfinished else step for step in steps]
        self.op = self.journal.record(self.intent, flying, self.op)

    def _record_outcome(self, steps: Sequence[Step]) -> None:
        try:
            self.journal.record(self.intent, steps, self.op)
        except LqlError as error:  # the write itself stands, and its receipt must reach the caller
            self._warn(error.message)

    def _take_back(self, sender: Sender) -> None:
        made = [step for step in reversed(sender.steps) if step.action is Action.CREATE and step.state.committed]
        undoing = Sender(self.linear, [removing(step.kind, sender.nodes[step.uuid], step.uuid) for step in made])
        self._record_in_flight([*sender.steps, *undoing.steps])
        undoing.send_all()
        gone = {step.uuid for step in undoing.steps if step.state is State.DONE}
        error = next(step.error for step in sender.steps if step.state is State.FAILED and step.error)
        orphans = [f"{step.kind_name} {step.label}" for step in made if step.uuid not in gone]
        if made:
            error.message += f" Left behind: {', '.join(orphans)}." if orphans else " What was made has been deleted."
        sender.steps = [step.failing(error) if step.uuid in gone else step for step in sender.steps]

    def set_aside(self, error: LqlError) -> int | None:
        """After a failure that came before any plan: the op under which the request can be retried, if it can."""
        if self.dry_run or self.planned:
            return None
        if not error.fault.retryable:
            if self.op is not None:
                self.journal.abandon(self.op)
            return None
        earlier = self.journal.latest(self.intent.fingerprint)
        return earlier.id if earlier and earlier.state.unfinished else self.journal.record(self.intent, [], self.op)

    def raw(self, query: str, variables: Row) -> tuple[Row, int]:
        """A mutation that lql does not understand: journalled, never verified, never sent twice."""
        self.planned = True
        step = Step("raw", "issue", Action.RAW, "", "raw", state=State.UNVERIFIED)
        op = self.op = self.journal.record(self.intent, [step])
        reply = self.linear.mutate(query, variables, once=True)
        if reply.data is not None and not reply.problems:
            return reply.data, op
        error = reply.failure()
        if never_ran(reply):
            self._record_outcome([step.failing(error)])
            raise error
        self._record_outcome([step.failing(error, State.UNVERIFIED)])
        if error.fault.retryable:
            error = LqlError(Fault.OUTCOME_UNKNOWN, f"The mutation may have run. {error.message}")
        error.hint = "Part of it may have been applied: read the objects before you send it again."
        error.details |= {"op": op, "data": reply.data}
        raise error

    def upload(self, name: str, content_type: str, content: bytes) -> str:
        """Store a file privately and return its URL. Until a step attaches it, nothing in the workspace shows it."""
        self.op = self.journal.record(self.intent, [], self.op)
        document = Document("mutation")
        call = document.call(
            "fileUpload",
            contentType=Argument("String!", content_type),
            filename=Argument("String!", name),
            size=Argument("Int!", len(content)),
            makePublic=Argument("Boolean", False),
        )
        alias = document.add(f"{call}{{success uploadFile{{uploadUrl assetUrl headers{{key value}}}}}}")
        reply = self.linear.mutate(document.text, document.variables)
        if reply.problems or reply.data is None:
            raise reply.failure()
        place = reply.data[alias]["uploadFile"]
        if not (reply.data[alias]["success"] and place):
            raise LqlError(
                Fault.REFUSED, f"Linear gave no place to upload {compare.spoken(name)}.", hint="Run it again."
            )
        headers = {"Content-Type": content_type} | {header["key"]: header["value"] for header in place["headers"]}
        storage.put(self.linear, place["uploadUrl"], headers, content)
        return str(place["assetUrl"])


def _locks_of(steps: Iterable[Step]) -> set[str]:
    return {step.lock for step in steps if step.lock}


def _was_sent(op: Op) -> bool:
    return any(step.state is State.UNKNOWN or step.wrote for step in op.steps)
