"""The one path of every mutation: lock, read and plan, decide, check, record, send, record again.

`lifecycle.decide` holds the rules, and `Sender` sends. This module gathers the facts and keeps the phase.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear.client import Backoff, Linear, never_ran
from lql.linear.wire import Reply
from lql.model.command import AGAIN
from lql.model.phase import Phase
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.words import in_sentence
from lql.settings.state import digest
from lql.writes import history, hooks, lifecycle, repeats, safe_markdown
from lql.writes.journal import Intent, Journal, JournalLocked, Op
from lql.writes.lag import OwnWrites
from lql.writes.lifecycle import Confirm, Decision, Finish, History, Need, Refuse, Repeat, Request, Send, decide
from lql.writes.send import holds, late
from lql.writes.send.locks import Locks
from lql.writes.send.queries import read_objects
from lql.writes.send.review import still_stands
from lql.writes.send.sender import Sender, take_back
from lql.writes.steps import Action, Plan, State, Step, any_unfinished, by_kind, signed, view_line

_TIMEOUTS_TO_WAIT = 3
"""A write waits for its turn at an object as long as this many requests may take."""
SECONDS_TO_RECORD = 60
"""A write shows in the journal a little after the time that it is given there."""
_COUNTING = "count:of this hour"


class Outcome(NamedTuple):
    """What came of a write. `facts` are further keys for the receipts, by their ids.

    is_repeat  this run wrote nothing, and the steps are those of the write that it repeats.
    """

    steps: Sequence[Step]
    nodes: dict[str, Node]
    op: int | None = None
    dry_run: bool = False
    facts: Mapping[str, Row] = {}
    is_repeat: bool = False


class Writer:
    """Runs the write of one command line.

    phase    how far it has come.
    outcome  what the latest call of `run` led to, and the number of its op as soon as it has one.
    is_replaying  a retry has finished the write, and `run` only hands its outcome to the line's own handler.
    has_replayed  the handler has come that far.
    """

    def __init__(
        self,
        linear: Linear,
        open_journal: Callable[[], Journal],
        intent: Intent,
        *,
        dry_run: bool,
        may_lag: bool,
        window: str,
        is_undoing: bool,
        warn: Callable[[str], None],
        guard: late.Guard,
        no_longer_chosen: late.NoLongerChosen,
        progress: Callable[[int, int], None],
    ) -> None:
        self._progress = progress
        self._guard, self._judge_late = guard, partial(late.conflicts, linear, self._guard_late, no_longer_chosen)
        self.linear, self.dry_run, self._may_lag = linear, dry_run, may_lag
        self._window, self._is_undoing = window, is_undoing
        self._own_writes: OwnWrites | None = None
        self._open_journal, self._warn = open_journal, warn
        self._patience = linear.timeout * _TIMEOUTS_TO_WAIT
        self._request, self._asked_at = Request(intent), linear.clock.time()
        self._own_op: int | None = None
        """The recorded write that this run is about to go on with."""
        self._to_close: list[Callable[[], None]] = []
        self._phase, self._outcome = Phase.NOT_STARTED, Outcome([], {})
        self.is_replaying = self.has_replayed = self.uploads_files = False

    @property
    def phase(self) -> Phase:
        return self._phase

    @property
    def outcome(self) -> Outcome:
        return self._outcome

    @cached_property
    def journal(self) -> Journal:
        journal = self._open_journal()
        self._to_close.append(journal.close)
        return journal

    @cached_property
    def _locks(self) -> Locks:
        # Beside the journals rather than with one: agents with different keys write to the same objects.
        locks = Locks(self.journal.folder.parent / "locks", self.linear.clock, self._patience)
        self._to_close.append(locks.close)
        return locks

    def close(self) -> None:
        while self._to_close:
            self._to_close.pop()()

    def expect_own_writes(self) -> None:
        """From now on, believe no read that lacks what this machine has just written."""
        if self._may_lag:
            self._own_writes = OwnWrites(self.linear, self.journal)
            self.linear.lag_check = self._own_writes

    def other_writes(self, since: float) -> list[float]:
        """When the state folder's other writes were sent. No other run can count until this write is recorded."""
        if not self.dry_run:
            self._locks.acquire([_COUNTING])
        return self.journal.times_sent(since, self._outcome.op or self._own_op)

    def carries(self, content: bytes, *, defines_write: bool = True) -> None:
        """Say what is in the file that the line names. A retry is for that text alone.

        If it `defines_write`, the same line is another write once the text changes.
        """
        text, op = digest(content.decode("latin-1")), self._request.retrying
        if op and (op.intent.file or op.intent.content) not in ("", text):
            from lql.writes.send.stale_retry import overtaken

            error = overtaken(op, "its file has changed")
            if not self.dry_run:
                self.journal.abandon(op.id, error)
            raise error
        intent = self._request.intent._replace(file=text, content=text if defines_write else "")
        self._request = self._request._replace(intent=intent)

    def require_seen(self, moment: str, news: str) -> None:
        """For a planner that picks the newest object, as `last` does, and has found one that was made at `moment`.

        A retry must not pick one from after its line failed, and no line one from before what its agent has lost.
        """
        self._request = self._request._replace(intent=self._request.intent._replace(picked=moment))
        if op := self._request.retrying:
            from lql.writes.send.stale_retry import overtaken
            from lql.writes.send.unseen import is_after

            if is_after(op, moment):
                raise overtaken(op, news)

    def run(self, planner: Callable[[], Plan], keys: Iterable[str] = ()) -> Outcome:
        """Plan while holding the locks `keys`, and carry the plan out.

        What the agent has added within the hour is not added again: the steps say what that is, so no command has to.
        A command may call this again, as after a lost race. Each call is an op of its own.
        """
        if self.is_replaying:
            self.has_replayed = True
            return self._outcome
        self._phase, self._outcome = Phase.PLANNING, Outcome([], {})
        self._guard([])
        if self.dry_run:
            return self._rehearse(planner)
        lines, objects = {_lock_of_line(self._request.intent)}, set(keys)
        while True:
            self._locks.acquire(lines)  # until the run ends: a second run must not take an unprinted receipt for lost
            with self._locks.holding(objects):
                has_news = self._watch_journals()
                self.expect_own_writes()
                in_flight = holds.steps_holding(self.journal, objects, self._request.intent)
                holds.wait_until_settled(self.linear, in_flight, self._patience)
                waits = self.linear.waits
                decision = self._decide(planner)
                lines_needed, objects_needed = _locks_needed(decision)
                if lines_needed <= lines and self._lock_as_read(objects_needed - objects, has_news):
                    try:
                        return self._carry_out(decision, has_waited=self.linear.waits != waits)
                    finally:
                        self._locks.release(_COUNTING)
            # An object may have changed before it was locked, or the write is another line's. Decide again, locked.
            lines |= lines_needed
            objects |= objects_needed

    def _watch_journals(self) -> Callable[[], bool]:
        """Return a test of whether this machine has sent any write since now, or had an answer to one."""
        sent = partial(self.journal.times_sent, self.linear.clock.time() - SECONDS_TO_RECORD, None)
        before = sorted(sent())
        return lambda: sorted(sent()) != before

    def _lock_as_read(self, keys: set[str], has_news: Callable[[], bool]) -> bool:
        """Lock the objects that only the plan could name, as for `last`. True if their read is as good as a new one."""
        if not keys:
            return True
        is_locked = self._locks.try_to_acquire(keys)
        return is_locked and not has_news() and not holds.steps_holding(self.journal, keys, self._request.intent)

    def undo(self, op: Op, planner: Callable[[], Plan], keys: Iterable[str]) -> Outcome:
        """As `run`, for the write that takes `op` back. Once that is done it is not done again, whoever asks."""
        self._request = self._request._replace(undoes=op.id)
        return self.run(planner, [*keys, f"undo:{op.id}"])

    @property
    def undoes_own_writes(self) -> bool:
        """For an undo: whether what it takes back is its own agent's. That of a whole run always is."""
        agent, op = self._request.intent.agent, self._request.undoes
        return agent is not None and (op is None or self.journal.get(op).intent.agent == agent)

    def run_another(self, agent: str, argv: Sequence[str], planner: Callable[[], Plan], keys: Iterable[str]) -> Outcome:
        """Run a write that tidies up after this one. It is recorded as that agent's line, and needs no receipt."""
        own = self._request, self._phase, self._outcome
        intent = self._request.intent
        self._request = Request(Intent(agent, intent.cwd, argv, digest(repr((argv, self._outcome.op)))))
        try:
            outcome = self.run(planner, keys)
            self.mark_reported()
        finally:
            self._request, self._phase, self._outcome = own
        return outcome

    def _plan_or_error(self, planner: Callable[[], Plan]) -> Plan | LqlError:
        try:
            plan = self._signed(safe_markdown.protected(planner(), self._warn))
            if self._own_writes:
                self._own_writes.check(plan.steps)
            self._ask_hooks(plan)
            if self._request.intent.picked and not plan.taken:
                from lql.writes.latest import fell_to_older

                plan = plan._replace(taken=fell_to_older(self.linear, self.journal, self._request, plan))
        except LqlError as error:
            return error
        return plan

    def _signed(self, plan: Plan) -> Plan:
        """Mark the new comments as the agent's. A recorded step keeps its id."""
        agent, op = self._request.intent.agent, self._request.retrying
        return signed(plan, agent) if agent and not (op and op.steps) else plan

    def _ask_hooks(self, plan: Plan) -> None:
        """Raise if the rules of a kind or a field forbid the plan, and give their warnings."""
        for kind in by_kind(plan.steps):
            hooks.of_kind(kind).check(self.linear, plan)
        for warning in self._warnings(plan):
            self._warn(warning)

    def _warnings(self, plan: Plan) -> list[str]:
        asked = hooks.of_fields(field for kind in by_kind(plan.steps) for field in kind.fields.values())
        actor = hooks.Actor(self._request.intent.agent, self._window, lambda: self.journal, self._is_undoing)
        return [warning for each in asked for warning in each.warnings(self.linear, plan, actor)]

    def _guard_late(self, steps: Sequence[Step], *, is_late: bool = False) -> None:
        """During a wait, another agent may have claimed an issue. The warnings have been given already."""
        self._guard(steps, is_late=is_late)
        if self._request.intent.agent:
            self._warnings(Plan(steps))

    def _check(self, steps: Sequence[Step]) -> None:
        """Refuse a write that must not be made. Every route passes here before it records or sends anything."""
        self._guard(steps)
        self.linear.confirm_workspace()

    def _predict(self, plan: Plan, op: int | None = None) -> Outcome:
        self._check(plan.steps)
        return Outcome(plan.steps, {node["id"]: node for node in plan.nodes}, op, dry_run=True)

    def _rehearse(self, planner: Callable[[], Plan]) -> Outcome:
        """A dry run. It knows a repeat, but takes no lock and finishes no interrupted write."""
        request = Request(self._request.intent, undoes=self._request.undoes)
        earlier = History(undo=self._load_history().undo if request.undoes else None)
        decision = decide(request, earlier)
        while decision is Need.PLAN:
            fresh = self._plan_or_error(planner)
            only_sets = isinstance(fresh, Plan) and not any(step.adds or step.erases for step in fresh.steps)
            decision = decide(request, earlier if only_sets else self._with_firsts(earlier, fresh), fresh)
        match decision:
            case Refuse(error):
                raise error
            case Send(plan):
                self._refuse_stale_retry(plan.steps)
                if decision.warning:
                    self._warn(decision.warning)
                return self._predict(plan)
            case Repeat(op):
                return self._repeat(op)
            case _:
                return self._predict(Plan(decision.op.steps))

    def _decide(self, planner: Callable[[], Plan]) -> Decision:
        """Gather what `decide` needs: first the journal alone, and a fresh plan only if it asks for one."""
        request = self._request
        if request.retrying:  # another retry may have finished it meanwhile
            retrying = history.confirm_from_later_writes(self.journal, self.journal.get(request.retrying.id))
            request = self._request = request._replace(retrying=retrying)
        earlier = self._load_history()
        decision = decide(request, earlier)
        if decision is Need.PLAN and earlier.last_run and earlier.last_run.state is State.UNKNOWN:
            history.settle(self.linear, self.journal, earlier.last_run)
            earlier = self._load_history()
        while decision is Need.PLAN:
            fresh = self._plan_or_error(planner)
            if isinstance(fresh, Plan) and (locks := _locks_of_additions(request.intent, fresh)):
                self._locks.acquire(locks)  # another spelling of the line may have got there while this one planned
                earlier = self._load_history()
            decision = decide(request, self._with_firsts(earlier, fresh), fresh)
            if isinstance(decision, Send) and (upload := decision.plan.upload):
                self._record_upload(decision.plan.steps)
                fresh = self._plan_or_error(upload)
                decision = decide(request, self._with_firsts(earlier, fresh), fresh)
        return decision

    def _with_firsts(self, earlier: History, fresh: Plan | LqlError) -> History:
        return earlier._replace(firsts=history.standing_firsts(self.linear, self.journal, self._request, fresh))

    def _load_history(self) -> History:
        return history.load(self.journal, self._request, self.linear.clock.time())

    def _carry_out(self, decision: Decision, *, has_waited: bool) -> Outcome:
        match decision:
            case Refuse(error):
                self._abandon_unsent_run(error)
                raise error
            case Send(plan, continues):
                self._own_op = continues.id if continues else None
                self._check(plan.steps)
                self._refuse_stale_retry(plan.steps)
                self._begin(decision)
                return self._send(plan, is_fresh=not has_waited)
            case Finish(op):
                self._own_op = op.id
                self._check(op.steps)
                never_sent = (step for step in op.steps if step.state is State.UNSENT and step.after is None)
                self._refuse_stale_retry(list(never_sent))
                self._ask_hooks(Plan(op.steps))
                self._resume(op)
                self.journal.record(op.intent, op.steps, op.id)
                return self._send(Plan(op.steps), is_fresh=False)
            case Confirm(op):
                self._resume(op)
                return self._confirm(op)
            case Repeat(op):
                self._end_unsent_run_as(op)
                return self._repeat(op)

    def _repeat(self, op: Op) -> Outcome:
        self._check(op.steps)
        written = [step for step in op.steps if step.uuid and not step.kind.attached]
        nodes = {node["id"]: node for node in read_objects(self.linear, written) if node}
        if self._request.undoes:
            self._warn(f"op {op.id} has already undone op {self._request.undoes}, so nothing was written")
        else:
            self._warn(f"op {op.id} has already done this, so nothing was written; {AGAIN.flag} does it a second time")
        for label, now in repeats.changed_since(op.steps, nodes).items():
            self._warn(f"{label} has changed since: {', '.join(f'{name} {in_sentence(now[name])}' for name in now)}")
        self._outcome = Outcome(op.steps, nodes, op.id, self.dry_run, is_repeat=True)
        self._phase = self._phase if self.dry_run else Phase.REPORTED
        return self._outcome

    def _unsent_run(self) -> Op | None:
        """The line's last run, if none of it has been sent."""
        last = self.journal.latest(self._request.intent.fingerprint)
        return last if last and last.state is State.UNSENT and not last.wrote else None

    def _abandon_unsent_run(self, error: LqlError) -> None:
        """The line has failed for good, so its earlier run is no longer waiting for a retry."""
        if not error.fault.retryable and (unsent := self._unsent_run()):
            self.journal.abandon(unsent.id, error)

    def _refuse_stale_retry(self, steps: Sequence[Step]) -> None:
        if op := self._request.retrying:
            from lql.writes.send.stale_retry import find_newer_write

            if error := find_newer_write(self.linear, self.journal, op, steps):
                if not self.dry_run:
                    self.journal.abandon(op.id, error)
                raise error

    def _begin(self, decision: Send) -> None:
        if decision.warning:
            self._warn(decision.warning)
        if decision.replaces:
            self._give_up(decision.replaces, "It did not land, and the command was run again.")
        # A planner that uploads a file has recorded the line already.
        op = decision.continues.id if decision.continues else self._outcome.op
        undone = [self._request.undoes] if self._request.undoes else decision.plan.undoes
        if op or undone or decision.plan.facts:  # an undo that has nothing to send must be known the next time too
            op = self.journal.record(self._request.intent, decision.plan.steps, op)
            self._enter_recorded(op)
        if op and decision.plan.facts:
            self.journal.add_facts(op, **decision.plan.facts)
        self.journal.mark_undone(undone, op)

    def _resume(self, op: Op) -> None:
        """Make a recorded write this run's own."""
        if not self._request.retrying:
            self._warn(f"op {op.id} began this write; finishing it, not repeating it")
        self._end_unsent_run_as(op)
        self._request = self._request._replace(intent=op.intent)
        self._enter_recorded(op.id)

    def _end_unsent_run_as(self, op: Op) -> None:
        if (unsent := self._unsent_run()) and unsent.id != op.id:  # a retry of that would do the write again
            error = LqlError(Fault.NOT_REVERSIBLE, f"Op {unsent.id} is the same write as op {op.id}.")
            marker = Step(op.steps[0].subject, op.steps[0].kind_name, Action.UPDATE, "", op.steps[0].label)
            self.journal.record(unsent.intent, [marker.failing(error)], unsent.id)

    def _enter_recorded(self, op: int) -> None:
        self._phase, self._outcome = Phase.RECORDED, Outcome([], {}, op)

    def _send(self, plan: Plan, *, is_fresh: bool) -> Outcome:
        if self._own_writes:
            self._own_writes.expect_removal(plan.steps)
        sender = Sender(self.linear, plan, self._record_sending, self._judge_late, is_fresh=is_fresh)
        sender.send_all(self._progress)
        steps = sender.steps
        if plan.all_or_nothing and any(step.state is State.FAILED for step in steps):
            steps = take_back(self.linear, sender, self._record_sending)
        if self._phase is Phase.PLANNING and any_unfinished(steps):  # it was stopped before its first request
            raise next(step.error for step in steps if step.state.unfinished and step.error)
        return self._finish(steps, sender.nodes)

    def _record_sending(self, changed: Mapping[int, Step]) -> None:
        self._enter_recorded(self.journal.record_sending(self._request.intent, changed, self._outcome.op))
        self._locks.release(_COUNTING)

    def _finish(self, steps: Sequence[Step], nodes: dict[str, Node]) -> Outcome:
        """Record what came of the write. One that had nothing to send has no op, and leaves no record."""
        self._outcome = Outcome(steps, nodes, self._outcome.op)
        if self._phase is Phase.RECORDED:
            try:
                self.journal.record(self._request.intent, steps, self._outcome.op)
            except LqlError as error:  # the write itself stands, and its receipt must reach the caller
                self._warn(error.message)
            if any(step.wrote for step in steps):
                self._phase = Phase.COMMITTED
        return self._outcome

    def _confirm(self, op: Op) -> Outcome:
        """Give the receipt of a write that has landed.

        A caller who never had that receipt is only warned of later changes, since an error would make it write again.
        It does get the error where it would otherwise go on to use a deleted object, or rely on a field in vain.
        """
        done = [step for step in op.steps if step.state is State.DONE and step.uuid]
        found = list(zip(done, read_objects(self.linear, done), strict=True))
        for step in (step for step, node in found if not still_stands(step, node)):
            message = f"Op {op.id} was applied, and {step.label} has changed since. Nothing was resent."
            if op.reported or step.action is Action.CREATE or step.provided:
                self.journal.mark_reported(op.id)
                raise LqlError(Fault.CHANGED_SINCE, message, hint=view_line(step), op=op.id)
            self._warn(message)
        nodes = {node["id"]: node for _, node in found if node}
        if not op.reported:
            return self._finish(op.steps, nodes)
        self._phase, self._outcome = Phase.REPORTED, Outcome(op.steps, nodes, op.id)
        return self._outcome

    def mark_reported(self) -> None:
        """The caller has the receipt, so from now on the same line is a repeat, with nothing to finish."""
        if self._phase is Phase.COMMITTED and self._outcome.op:
            self._phase = Phase.REPORTED
            try:
                self.journal.mark_reported(self._outcome.op)
            except LqlError as error:
                self._warn(error.message)

    def keep_for_retry(self, error: LqlError) -> int | None:
        """After a passing failure that left no receipt, return the op for `lql retry`, recording one if need be."""
        if self.dry_run or self._outcome.op or isinstance(error, JournalLocked):
            return self._outcome.op
        intent, earlier = self._request.intent, self._load_history()
        if self._request.retrying:
            return self._request.retrying.id
        last = earlier.last_run
        if last and last.intent.is_same_write(intent) and (earlier.was_interrupted or last.state.unfinished):
            return last.id if last.steps else self._record_line(last.id)  # it is asked for anew
        return self._record_line(None)

    def _record_line(self, op: int | None) -> int:
        """Record the write without a plan."""
        op, retrying = self.journal.record(self._request.intent, [], op), self._request.retrying
        self.journal.add_facts(op, asked_at=retrying.asked_at if retrying else self._asked_at)
        return op

    def take_over(self, op: Op) -> None:
        """Make this run the `lql retry` of a recorded write. Then call `retry`, or `run` if it has no steps."""
        self._guard([])
        if op.is_withdrawn:
            raise lifecycle.withdrawn(op)
        self._request = Request(op.intent, retrying=op)

    def retry(self) -> Outcome:
        """Finish the write that was taken over. One that is finished is only checked."""
        op = self._request.retrying
        steps = op.steps if op else []
        if not self.dry_run:
            return self.run(lambda: Plan(steps), _locks_of([step.reopened() for step in steps]))
        if isinstance(decision := decide(self._request, History()), Refuse):
            raise decision.error
        return self._predict(Plan([step.reopened() for step in steps]), op.id if op else None)

    def abandoned(self, among: Callable[[Op], bool], since: float) -> list[Op]:
        """The interrupted writes of these very words in this folder, by any agent. A run under way is waited for."""
        own, found = self._request.intent, []
        for op in self.journal.find(since=since):
            if (op.intent.cwd, op.intent.argv) == (own.cwd, own.argv) and among(op) and not op.is_complete:
                self._locks.acquire([_lock_of_line(op.intent)])
                found.append(self.journal.get(op.id))
        return [op for op in found if history.is_open(self.journal, op)]

    def withdraw(self, op: Op) -> Op:
        """End a write that is not done, so that no retry sends any more of it. Return it with what did land."""
        self._check([])
        self._locks.acquire([_lock_of_line(op.intent)])
        with self._locks.holding(_locks_of(op.steps)):
            op = self.journal.get(op.id)
            if op.state.unfinished:
                holds.wait_until_settled(self.linear, op.steps, self._patience)
                self._give_up(history.settle(self.linear, self.journal, op), "It was withdrawn by lql undo.")
            self.journal.add_facts(op.id, withdrawn_at=self.journal.get(op.id).at)
            return self.journal.get(op.id)

    def _give_up(self, op: Op, reason: str) -> None:
        error = LqlError(Fault.NO_REPLY, reason)
        if op.steps:
            steps = [step.given_up(error) if step.state.unfinished else step for step in op.steps]
            self.journal.record(op.intent, steps, op.id)
        else:
            self.journal.abandon(op.id, error)

    def _record_upload(self, steps: Sequence[Step]) -> None:
        """Record the line before its planner uploads a file. `steps` are the write, still without the file's URL."""
        self._check(steps)
        self._locks.release(_COUNTING)  # it counts again once the files are up
        unsent = self._unsent_run()
        self._outcome = Outcome([], {}, self._record_line(unsent.id if unsent else None))

    def note_uploads(self, stand_ins: Mapping[str, str]) -> None:
        """Keep what stood in for each file's URL, so that a line with the same files is known before it uploads any."""
        assert self._outcome.op
        self.journal.add_facts(self._outcome.op, uploads=stand_ins)

    @contextmanager
    def experiment(self) -> Iterator[Callable[[str, Row], Reply]]:
        """Lend the means to send mutations that clean up after themselves. They count as one raw write."""
        step = Step("raw", "issue", Action.RAW, "", "raw", state=State.UNVERIFIED)
        self._check([step])
        if not self.dry_run:
            self.journal.mark_reported(self.journal.record(self._request.intent, [step]))
        yield partial(self.linear.mutate, is_raw=True)

    def send_unrecorded(self, query: str, variables: Row) -> Row:
        """Send upkeep that is harmless to repeat and is no work of the caller's, so it is in no log and no undo."""
        self._check([])
        backoff = Backoff(self.linear)
        while (reply := self.linear.mutate(query, variables)).problems or reply.data is None:
            if not (reply.problems and backoff.wait(reply)):
                raise reply.failure()
        return reply.data

    def send_raw(self, query: str, variables: Row) -> tuple[Row, int]:
        """Send a mutation that lql does not understand. It is journalled, never verified, and never sent twice."""
        step = Step("raw", "issue", Action.RAW, "", "raw", state=State.UNVERIFIED)
        self._check([step])
        if re.search(r"Create\s*\(", query):
            self._locks.acquire([_lock_of_line(self._request.intent)])
            history.refuse_raw_repeat(self.journal, self._request.intent, self.linear.clock.time())
        op = self.journal.record(self._request.intent, [step])
        self._enter_recorded(op)
        reply = self.linear.mutate(query, variables, is_raw=True)
        if reply.data is not None and not reply.problems:
            self._finish([step], {})
            return reply.data, op
        error = reply.failure()
        if never_ran(reply):
            self._finish([step.failing(error)], {})
            raise error
        self._finish([step.failing(error, State.UNVERIFIED)], {})
        if error.fault.retryable:
            error = LqlError(Fault.OUTCOME_UNKNOWN, f"The mutation may have run. {error.message}")
        error.hint = "Part of it may have been applied: read the objects before you send it again."
        error.details |= {"op": op, "data": reply.data}
        raise error


def _locks_needed(decision: Decision) -> tuple[set[str], set[str]]:
    """The locks of lines, and those of objects, under which the decision must have been made."""
    if isinstance(decision, Send):
        return set(), _locks_of(decision.plan.steps)
    lines = {_lock_of_line(decision.op.intent)} if decision.op else set()
    return lines, _locks_of(decision.op.steps) if isinstance(decision, Finish) else set()


def _locks_of(steps: Sequence[Step]) -> set[str]:
    return {step.lock for step in steps if step.lock} if any_unfinished(steps) else set()


def _locks_of_additions(intent: Intent, plan: Plan) -> set[str]:
    """A new object has no lock of its own, so two lines that would make the same one take turns by what it says."""
    made = (step for step in repeats.additions(plan) if step.action is Action.CREATE)
    return {
        f"{step.kind_name}:{step.subject.casefold()} {digest(repr((intent.agent, repeats.clue_to(step))))}"
        for step in made
    }


def _lock_of_line(intent: Intent) -> str:
    """Two runs of one line take turns, so that the second sees what became of the first."""
    return f"command:{intent.fingerprint}"
