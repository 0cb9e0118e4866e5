"""The write path: lock, read and plan, record, send, record again."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model.fields import Node
from lql.settings.state import digest
from lql.writes.compare.fields import witnessed
from lql.writes.journal import Intent, Journal, Op
from lql.writes.send import locks
from lql.writes.send.sender import Sender, landed, read_for, view_line
from lql.writes.steps import Action, Plan, State, Step, any_unfinished, creations, is_removed, overall, removing

_MAY_BE_OWN_DOING = (Fault.EXPECTATION_FAILED, Fault.CHANGED_SINCE, Fault.NO_SUCH_OBJECT, Fault.UNKNOWN_NAME)
"""What a line meets when its own earlier run has already claimed, rewritten, renamed or deleted the object."""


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
        """From here on, a failure belongs to `op` and is never set aside as a new write."""
        self.resumes = False
        """The command line comes from `lql retry`, so it must not happen twice."""

    @cached_property
    def journal(self) -> Journal:
        return Journal(self._folder(), self.linear.authorization.removeprefix("Bearer "))

    def carries(self, content: bytes) -> None:
        """The line names a file. Once that holds something else, an earlier run of the line is not this write."""
        self.intent = self.intent._replace(content=digest(content.decode("latin-1")))

    def run(self, planner: Callable[[], Plan], keys: Iterable[str] = (), *, once: bool = False) -> Outcome:
        """Plan while holding the locks `keys`, and carry the plan out.

        `once` marks a write that would happen twice if it were run twice, such as a create or an append. If its last
        run stopped half-way, that run is finished instead.
        """
        if self.dry_run:
            plan = planner()
            return Outcome(plan.steps, {node["id"]: node for node in plan.nodes}, dry_run=True)
        held = {*keys, _lock_of_line(self.intent)}
        while True:
            with self._holding(held):
                earlier = self.journal.latest(self.intent.fingerprint)
                work = self._choose(planner, earlier, once)
                if once and isinstance(work, Plan):
                    work = self._twin_in_doubt(work) or work
                sends = any_unfinished([step.reopened() for step in work.steps])
                needed = _locks_of(work.steps) if sends else set()
                needed |= {_lock_of_line(work.intent)} if isinstance(work, Op) else set()
                if needed <= held:
                    return self._resume(work) if isinstance(work, Op) else self._begin(work, earlier, once)
            # The object was named by a UUID or an old identifier: read it again under the lock that others take.
            held |= needed

    def _choose(self, planner: Callable[[], Plan], earlier: Op | None, once: bool) -> Op | Plan:
        """The line's last run, if that is to be finished; else a fresh plan."""
        if earlier is None:
            return planner()
        half_way = self._stopped_half_way(earlier)
        if (self.resumes and earlier.steps) or (once and half_way):
            return earlier
        if earlier.state.unfinished and not _was_sent(earlier):
            self.op = earlier.id  # none of it was sent, so this run takes its place
        try:
            plan = planner()
        except LqlError as error:
            if half_way and error.fault in _MAY_BE_OWN_DOING:
                return earlier
            raise
        if self.resumes:
            self._refuse_if_overtaken(earlier, plan.steps)
        return plan

    def _refuse_if_overtaken(self, op: Op, steps: Sequence[Step]) -> None:
        from lql.writes.send.stale_retry import overtaken

        if error := overtaken(self.linear, self.journal, op, steps):
            self.journal.abandon(op.id, error)
            raise error

    def _twin_in_doubt(self, plan: Plan) -> Op | None:
        """A write of unknown outcome that makes the same things, though its line was spelt differently."""
        makes = creations(plan.steps)
        twins = (op for op in self.journal.in_doubt(self.intent.agent) if creations(op.steps) == makes)
        return next(twins, None) if makes else None

    def _begin(self, plan: Plan, earlier: Op | None, once: bool) -> Outcome:
        if earlier and earlier.state.unfinished and _was_sent(earlier):
            closed = self._close(earlier, "It did not land, and the command was run again.")
            if overall(closed.steps) is State.DONE and not any_unfinished(plan.steps):
                return closed  # that run did it all, so its receipt is the answer
        elif once and earlier and earlier.intent.content == self.intent.content and _wrote(earlier):
            self._warn(f"op {earlier.id} already did exactly this; doing it a second time")
        return self._carry_out(Sender(self.linear, plan.steps, plan.nodes), plan.all_or_nothing)

    def _stopped_half_way(self, op: Op) -> bool:
        """Some of it may be in Linear, the rest can still be sent, and no later write has dealt with it."""
        if op.intent.content != self.intent.content:
            return False
        if op.state.unfinished:
            return _was_sent(op)
        written = [step for step in op.steps if step.wrote]
        rest = [step for step in op.steps if step.state is not State.DONE]
        if not (written and rest and all(map(_can_still_land, rest))):
            return False
        return all(other == op.id for step in written for other, _ in self.journal.writes_after(step))

    def _close(self, op: Op, reason: str) -> Outcome:
        """Record what did land of an unfinished write, and give up the rest."""
        sender = Sender(self.linear, self._with_hindsight(op).steps)
        sender.settle(sender.unfinished())
        error = LqlError(Fault.NO_REPLY, reason)
        steps = [step.given_up(error) if step.state.unfinished else step for step in sender.steps]
        self.journal.record(op.intent, steps, op.id)
        return Outcome(steps, sender.nodes, op.id)

    def withdraw(self, op: Op) -> Op:
        """End an unfinished write without sending any more of it."""
        with self._holding(_all_locks(op)):
            op, reason = self.journal.get(op.id), "It was withdrawn by lql undo."
            if op.state.unfinished and _was_sent(op):
                self._close(op, reason)
            else:
                self.journal.abandon(op.id, LqlError(Fault.NO_REPLY, reason))
            return self.journal.get(op.id)

    def retry(self, op: Op) -> Outcome:
        """Finish a recorded write. One that is finished is only checked."""
        if any(step.action is Action.RAW for step in op.steps):
            raise LqlError(Fault.NOT_REVERSIBLE, f"Op {op.id} is a raw mutation, which is never sent again.")
        if self.dry_run:
            return Outcome([step.reopened() for step in op.steps], {}, op.id, dry_run=True)
        self.op, self.planned = op.id, True
        with self._holding(_all_locks(op)):
            op = self.journal.get(op.id)  # another retry may have finished it meanwhile
            latest = self.journal.latest(op.intent.fingerprint) or op
            if op.state in (State.FAILED, State.UNVERIFIED) and latest.id != op.id:
                message = f"The command of op {op.id} was run again, as op {latest.id}."
                raise LqlError(Fault.NOT_REVERSIBLE, message, hint=f"lql retry {latest.id}")
            unmade = (step for step in op.steps if step.state in (State.UNSENT, State.FAILED))
            self._refuse_if_overtaken(op, [step for step in unmade if step.action is Action.CREATE])
            return self._resume(op)

    def _holding(self, keys: Iterable[str]) -> AbstractContextManager[None]:
        # Beside the journals rather than with one: agents with different keys write to the same objects.
        return locks.holding(self._folder().parent / "locks", keys, self._patience)

    def _resume(self, op: Op) -> Outcome:
        self.op, self.intent, self.planned = op.id, op.intent, True
        if not self.resumes:
            self._warn(f"op {op.id} began this write; finishing it, not repeating it")
        if any(step.taken_back for step in op.steps):
            message = f"Op {op.id} failed, and what it had made was deleted."
            raise LqlError(Fault.NOT_REVERSIBLE, message, hint=f"Run its command again; to see it: lql log {op.id}")
        op = self._with_hindsight(op)
        sender = Sender(self.linear, [step.reopened() for step in op.steps])
        if not sender.unfinished():
            return self._confirm(op)
        try:
            sender.settle([index for index in sender.unfinished() if not op.steps[index].only_observes])
        except LqlError as error:
            sender.halt(error)
            return Outcome(sender.steps, sender.nodes, op.id)
        return self._carry_out(sender)

    def _with_hindsight(self, op: Op) -> Op:
        """Linear may have moved on from a write of unknown outcome, but a later write recorded what it found there."""
        steps = list(op.steps)
        for index, step in enumerate(steps):
            if step.state is State.UNKNOWN and step.action is Action.UPDATE and step.want:
                step = step._replace(seen_at=op.at)
                found = (later.before for _, later in reversed(self.journal.writes_after(step)))
                steps[index] = witnessed(step, found) or steps[index]
        if steps == op.steps:
            return op
        return self.journal.get(self.journal.record(op.intent, steps, op.id))

    def _confirm(self, op: Op) -> Outcome:
        checks = [(step, read_for(step)) for step in op.steps if step.state is State.DONE]
        self.linear.read(*(read for _, read in checks))
        for step, read in checks:
            discarded = step.action is Action.CREATE and is_removed(step.kind, read.node)
            if discarded or not landed(step, read.node):
                message = f"Op {op.id} was applied, and {step.label} has changed since. Nothing was resent."
                raise LqlError(Fault.CHANGED_SINCE, message, hint=view_line(step), op=op.id)
        return Outcome(op.steps, {read.node["id"]: read.node for _, read in checks if read.node}, op.id)

    def _carry_out(self, sender: Sender, all_or_nothing: bool = False) -> Outcome:
        if sender.unfinished():
            self._record_in_flight(sender.steps)
        self.planned = True
        sender.send_all()
        if all_or_nothing and any(step.state is State.FAILED for step in sender.steps):
            self._take_back(sender)
        if self.op is not None:
            self.record_outcome(sender.steps)
        return Outcome(sender.steps, sender.nodes, self.op)

    def _record_in_flight(self, steps: Sequence[Step]) -> None:
        """Recorded as unknown, which is the truth if this process dies before it can say more."""
        flying = [step._replace(state=State.UNKNOWN) if step.state.unfinished else step for step in steps]
        self.op = self.journal.record(self.intent, flying, self.op)

    def record_outcome(self, steps: Sequence[Step]) -> None:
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
            fate = f"Left behind: {', '.join(orphans)}" if orphans else "What was made has been deleted"
            error.message = f"{error.message.rstrip('.')}. {fate}."
        sender.steps = [step.failing(error) if step.uuid in gone else step for step in sender.steps]

    def set_aside(self, error: LqlError) -> int | None:
        """After a failure that left no receipt: the op under which the request can be retried, if it can."""
        if self.dry_run:
            return None
        if self.planned:
            return self.op if error.fault.retryable or error.fault is Fault.BUG else None
        if not error.fault.retryable:
            if self.op is not None:
                self.journal.abandon(self.op, error)
            return None
        earlier = self.journal.latest(self.intent.fingerprint)
        if earlier and (self.resumes or self._stopped_half_way(earlier)):
            return earlier.id
        if earlier and earlier.state.unfinished and earlier.intent.content == self.intent.content:
            return earlier.id
        return self.journal.record(self.intent, [], self.op)


def _locks_of(steps: Iterable[Step]) -> set[str]:
    return {step.lock for step in steps if step.lock}


def _lock_of_line(intent: Intent) -> str:
    """Two runs of one line take turns, so that the second sees what became of the first."""
    return f"command:{intent.fingerprint}"


def _all_locks(op: Op) -> set[str]:
    return {_lock_of_line(op.intent), *_locks_of(op.steps)}


def _can_still_land(step: Step) -> bool:
    met_conflict = step.error is not None and step.error.fault.type == "conflict"
    return bool(step.uuid) and not step.taken_back and not met_conflict


def _wrote(op: Op) -> bool:
    return any(step.wrote for step in op.steps)


def _was_sent(op: Op) -> bool:
    return op.state is State.UNKNOWN or _wrote(op)
