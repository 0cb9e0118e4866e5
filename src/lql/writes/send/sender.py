"""Sending steps, and finding out what became of them when the reply does not say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice, tee

from lql.errors import BlanketRefusal, Fault, LqlError
from lql.linear.client import CATCH_UP_PAUSES, Backoff, Linear, never_ran
from lql.linear.wire import Reply
from lql.model.selections import Node
from lql.writes.compare.fields import judged
from lql.writes.send.queries import STEPS_PER_REQUEST, mutation_for, one_request, read_objects
from lql.writes.send.review import check_expectations, review
from lql.writes.steps import Action, Plan, State, Step, removing

_MOST_SENDS_WITHOUT_PROGRESS = 3
_FRESH_SECONDS = 1
"""A journal that takes longer than this to record a request has made the read before it stale."""
_BATCH_SECONDS = 10
"""For this long, one read serves the later requests of a batch, for the steps that only set a value."""
_MOST_READ_AT_ONCE = 50
"""A plan about more objects than this took several requests to read."""
_REFUSALS = (Fault.REFUSED, Fault.NO_SUCH_OBJECT, Fault.FORBIDDEN, Fault.USAGE_LIMIT, Fault.ID_TAKEN)

Record = Callable[[Mapping[int, Step]], None]
"""Stores steps by their place in the plan. It is called before each request, with all that have changed."""
JudgeLate = Callable[[Mapping[int, Step], Sequence[Step]], Mapping[int, LqlError]]
"""`late.conflicts`, given the steps to send by their place, and the whole plan."""


class UnexplainedRefusal(LqlError):
    """Linear answered `success: false`. Unlike other refusals, it does not say that a second try would fail."""

    def __init__(self) -> None:
        super().__init__(Fault.REFUSED, "Linear answered success: false and gave no reason.", hint="Run it again.")


def outcome_unknown(read_failure: LqlError) -> LqlError:
    message = f"The write was sent, but its outcome cannot be read: {read_failure.message}"
    return LqlError(Fault.OUTCOME_UNKNOWN, message, retry_after=read_failure.retry_after)


class Sender:
    """Takes the steps of a plan as far as they can go, by three rules.

    - A step is recorded before it is sent.
    - It is sent on a fresh read: after a wait its object is read again, and after another request too
      if the step depends on what the object holds. After a wait, `judge_late` is asked as well.
    - It is not sent a second time before a read has shown that it did not land.

    A refusal ends its own step, and a `BlanketRefusal` all that are left.

    `is_fresh` says that the plan was read just now, with no wait since.
    """

    def __init__(self, linear: Linear, plan: Plan, record: Record, judge_late: JudgeLate, *, is_fresh: bool) -> None:
        self._linear, self._record, self._judge_late = linear, record, judge_late
        self.steps = list(plan.steps)
        self.nodes = {node["id"]: node for node in plan.nodes}
        """Each object as Linear last returned it."""
        self._unfinished = dict.fromkeys(at for at, step in enumerate(self.steps) if step.state.unfinished)
        self._unrecorded = set(range(len(self.steps)))
        self._by_subject: dict[str, list[int]] = {}
        for at, step in enumerate(self.steps):
            self._by_subject.setdefault(step.subject, []).append(at)

        self._to_read_back = {at for at in self._unfinished if _was_sent(self.steps[at])}
        self._refusals: dict[int, LqlError] = {}
        self._deleted: set[str] = set()
        self._cut_short: set[str] = set()
        """The objects of the last request, if an error stopped it part of the way."""
        self._has_run: set[int] = set()
        self._freshly_read = set(range(len(self.steps))) if is_fresh else set()
        self._judged = set(self._freshly_read)
        self._read_at = linear.clock.monotonic()
        if len(plan.nodes) > _MOST_READ_AT_ONCE:
            self._age_reads()
        self._has_waited_for_journal = False

        self._backoff = Backoff(linear)
        self._sends_without_progress = 0
        self._last_failure: LqlError | None = None

    def send_all(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Send until every step is finished, or an error stops the rest. That error is then in those steps."""
        try:
            while self._unfinished:
                if progress and len(self.steps) > STEPS_PER_REQUEST:
                    progress(len(self.steps) - len(self._unfinished), len(self.steps))
                request = self._next_request()
                if not self._to_read_back and (late := set(request) - self._judged):
                    self._judge(late)
                elif to_read := self._to_read_back | self._stale(request):
                    self._read(to_read, request)
                elif request:
                    self._send(request)
                else:  # all that is left looks at what the other steps did
                    self._read(set(self._unfinished), [])
        except LqlError as error:
            self._stop(error)

    def _next_request(self) -> list[int]:
        unsent = (at for at in self._unfinished if at not in self._to_read_back and not self.steps[at].only_observes)
        ready, ahead = tee(unsent)
        # One error nulls a whole reply, so a step that got nowhere goes alone, to hear its own answer.
        goes_alone = self._sends_without_progress and not self._to_read_back
        size = 1 if goes_alone else one_request(self.steps[at] for at in ahead)
        request = list(islice(ready, size + 1))
        # Nothing is sent with a step that may lose a race.
        if race := next((place for place, at in enumerate(request[:size], 1) if self.steps[at].hooks.is_race), 0):
            return request[: race - 1] or request[:1]
        if len(request) <= size:
            return request
        # The steps of one subject go together if they can, so that one is not taken for someone else's change.
        cut = size
        while cut and self.steps[request[cut - 1]].subject == self.steps[request[size]].subject:
            cut -= 1
        return request[: cut or size]

    def _stale(self, request: Sequence[int]) -> set[int]:
        """The steps whose objects must be read again before the request is sent."""
        stale = {at for at in request if self.steps[at].action is not Action.CREATE}
        for subject in {self.steps[at].subject for at in request}:
            # An update with nothing to change still carries the expectation for the comment that goes with it.
            related = self._by_subject[subject]
            if not any(self.steps[at].wrote for at in related):
                stale.update(at for at in related if self.steps[at].provided)
        return stale - self._freshly_read

    def _send(self, request: list[int]) -> None:
        if self._sends_without_progress == _MOST_SENDS_WITHOUT_PROGRESS:
            raise self._last_failure or LqlError(Fault.BAD_REPLY, "Linear reported success, but holds no such change.")
        clock = self._linear.clock
        started = clock.monotonic()
        self._record_in_flight(request)
        if clock.monotonic() - started > _FRESH_SECONDS and not self._has_waited_for_journal:
            self._has_waited_for_journal = True
            self._forget_reads()
            return
        document, aliases = mutation_for([self.steps[at] for at in request])
        deadline = clock.time() + self._linear.timeout
        reply = self._linear.mutate(document.text, document.variables)
        self._has_waited_for_journal = False
        self._freshly_read -= set(request)
        if any(problem.error.fault not in _REFUSALS for problem in reply.problems):  # a refusal is no wait
            self._forget_reads()
        self._age_reads()
        if never_ran(reply):
            if not self._backoff.wait(reply):
                raise reply.failure()
            return
        self._sends_without_progress += 1
        self._backoff = Backoff(self._linear)
        self._accept(reply, dict(zip(aliases, request, strict=True)), deadline if _may_still_run(reply) else 0)

    def _judge(self, places: set[int]) -> None:
        for at, conflict in self._judge_late({at: self.steps[at] for at in places}, self.steps).items():
            self._set(at, self.steps[at].given_up(conflict))
        self._judged |= places
        self._stop_failed_subjects({self.steps[at].subject for at in places})

    def _forget_reads(self) -> None:
        self._freshly_read, self._judged = set(), set()

    def _age_reads(self) -> None:
        """A request has passed, so keep as fresh only what may be sent on a slightly older read."""
        is_recent = self._linear.clock.monotonic() - self._read_at < _BATCH_SECONDS
        self._freshly_read = {at for at in self._freshly_read if is_recent and not self.steps[at].depends_on_read}
        self._judged = self._judged if is_recent else set()

    def _record_in_flight(self, request: Sequence[int]) -> None:
        """Record the request as unanswered, which is the truth if this process dies before it can say more."""
        deadline = self._linear.clock.time() + self._linear.timeout
        changed = {at: self.steps[at] for at in self._unrecorded}
        for at in request:
            step = self.steps[at]
            changed[at] = step._replace(state=State.UNKNOWN, unanswered=(*step.unanswered, deadline))
        self._record(changed)
        self._unrecorded = set(request)

    def _accept(self, reply: Reply, by_alias: Mapping[str, int], deadline: float) -> None:
        """Finish the steps whose object is in the reply. The rest are to be read back, since success proves nothing."""
        for problem in reply.problems:
            if problem.error.fault in _REFUSALS:
                blamed = [by_alias[problem.alias]] if problem.alias and problem.alias in by_alias else by_alias.values()
                self._refusals |= dict.fromkeys(blamed, problem.error)
        self._last_failure = reply.failure() if reply.problems else None
        is_cut_short = reply.data is None and not deadline
        self._cut_short = {self.steps[at].uuid for at in by_alias.values() if is_cut_short}
        if isinstance(self._last_failure, BlanketRefusal) and is_cut_short:
            self._note_where_it_stopped(reply, by_alias)
        payloads = {} if reply.problems else reply.data or {}  # beside an error, a null in the data proves nothing
        for alias, at in by_alias.items():
            step, payload = self.steps[at], payloads.get(alias)
            if payload and payload.get("success", True) and payload.get("node"):
                self.nodes[payload["node"]["id"]] = payload["node"]
                self._set(at, judged(step, payload["node"]))
                continue
            if payload and not payload.get("success", True):
                self._refusals[at] = UnexplainedRefusal()
            elif payload and step.erases:
                self._deleted.add(step.uuid)
            self._set(at, step._replace(state=State.UNKNOWN, unanswered=(*step.unanswered, deadline)))
            self._to_read_back.add(at)

    def _note_where_it_stopped(self, reply: Reply, by_alias: Mapping[str, int]) -> None:
        """For a blanket refusal. If no step can have run before it, there is nothing to read back, and it is raised."""
        aliases, path = list(by_alias), reply.problems[0].path
        if path == (aliases[0],) or (not path and len(aliases) == 1):
            raise reply.failure()
        if path and path[0] in aliases:
            self._has_run = {by_alias[alias] for alias in aliases[: aliases.index(path[0])]}

    def _read(self, to_read: set[int], request: Sequence[int]) -> None:
        """Read those steps' objects, and review each step. One that stays unfinished is safe to send."""
        nodes = self._read_objects(sorted(to_read))
        refusals, self._refusals, self._to_read_back = self._refusals, {}, set()
        blanket = next((error for error in refusals.values() if isinstance(error, BlanketRefusal)), None)
        awaited: set[str] = set()
        for at in sorted({*to_read, *request}):
            # A step that builds on an earlier one cannot be judged before that has landed.
            if at in nodes and self.steps[at].uuid not in awaited:
                self._review(at, nodes[at], refusals.get(at))
            if at in self._unfinished:
                awaited.add(self.steps[at].uuid)
                refusals = {}  # what follows may have been refused only for want of this step
        self._freshly_read |= to_read
        self._stop_failed_subjects({self.steps[at].subject for at in to_read})
        if blanket:
            raise blanket

    def _read_objects(self, places: list[int]) -> dict[int, Node | None]:
        steps, in_order, self._cut_short = [self.steps[at] for at in places], self._cut_short, set()
        try:
            nodes = read_objects(self._linear, steps, self._deleted, in_order=in_order)
            for pause in CATCH_UP_PAUSES:
                if not any(node is None and self._should_exist(at) for at, node in zip(places, nodes, strict=True)):
                    break
                self._linear.clock.sleep(pause)
                nodes = read_objects(self._linear, steps, self._deleted, in_order=in_order)
        except LqlError as error:
            if any(step.state is State.UNKNOWN for step in steps):
                raise outcome_unknown(error) from error
            raise
        self.nodes |= {node["id"]: node for node in nodes if node}
        return dict(zip(places, nodes, strict=True))

    def _should_exist(self, at: int) -> bool:
        """Whether the step has made its object, and would be given up for a read that trails."""
        step, refusal = self.steps[at], self._refusals.get(at)
        took_its_own_id = refusal and refusal.fault is Fault.ID_TAKEN and len(step.unanswered) > 1
        return step.action is Action.CREATE and not step.hooks.is_race and bool(took_its_own_id or at in self._has_run)

    def _review(self, at: int, node: Node | None, refusal: LqlError | None) -> None:
        step = self.steps[at]
        if step.state.unfinished:
            self._set(at, review(step, node, refusal))
        elif node:
            try:
                check_expectations(step._replace(after=None), node)
            except LqlError as conflict:
                self._set(at, step._replace(after=None).failing(conflict))

    def _stop_failed_subjects(self, subjects: Iterable[str]) -> None:
        """A step that failed stops the later steps of its subject. A conflict stops those before it too."""
        for subject in subjects:
            places = self._by_subject[subject]
            failed = next((at for at in places if _stops_its_subject(self.steps[at])), None)
            if failed is not None and (error := self.steps[failed].error):
                for at in places:
                    if at in self._unfinished and (at > failed or error.fault.type == "conflict"):
                        self._set(at, self.steps[at].given_up(error))

    def _stop(self, error: LqlError) -> None:
        """Leave what is unfinished for `lql retry`, unless sending it again cannot help."""
        for at in list(self._unfinished):
            step = self.steps[at]
            is_refused = isinstance(error, BlanketRefusal) and not step.in_flight_until
            worth_resending = error.fault.retryable or (step.state is State.UNKNOWN and not is_refused)
            self._set(at, step.failing(error, step.state) if worth_resending else step.given_up(error))

    def _set(self, at: int, step: Step) -> None:
        self.steps[at] = step
        self._unrecorded.add(at)
        if self._linear.lag_check and at in self._unfinished:
            self._linear.lag_check.remember([step])
        if at in self._unfinished and not step.state.unfinished:
            del self._unfinished[at]
            self._sends_without_progress = 0


def take_back(linear: Linear, sent: Sender, record: Record) -> list[Step]:
    """Delete what an all-or-nothing plan had made. Returns its steps, with those marked as failed."""
    from lql.writes.send import reach

    error = next((step.error for step in sent.steps if step.state is State.FAILED and step.error), None)
    made = [step for step in reversed(sent.steps) if step.action is Action.CREATE and step.state.committed]
    if error is None or not made:
        return sent.steps

    def record_after_the_plan(deletes: Mapping[int, Step]) -> None:
        record(dict(enumerate(sent.steps)) | {len(sent.steps) + at: step for at, step in deletes.items()})

    deletes = [removing(step.kind, sent.nodes[step.uuid], step.uuid) for step in made]
    deleting = Sender(linear, Plan(deletes), record_after_the_plan, partial(reach.conflicts, linear), is_fresh=True)
    deleting.send_all()
    gone = {step.uuid for step in deleting.steps if step.state is State.DONE}
    _say_what_is_left(error, [step for step in made if step.uuid not in gone])
    return [step.failing(error) if step.uuid in gone else step for step in sent.steps]


def _say_what_is_left(error: LqlError, left: list[Step]) -> None:
    names = ", ".join(f"{step.kind_name} {step.label}" for step in left)
    fate = f"Left behind: {names}" if left else "What was made has been deleted"
    error.message = f"{error.message.rstrip('.')}. {fate}."


def _was_sent(step: Step) -> bool:
    return not step.only_observes and (step.state is State.UNKNOWN or step.after is not None)


def _may_still_run(reply: Reply) -> bool:
    """After a broken connection or a gateway's error, Linear may still be working on the request."""
    return any(problem.alias is None and problem.error.fault not in _REFUSALS for problem in reply.problems)


def _stops_its_subject(step: Step) -> bool:
    return not step.state.unfinished and step.error is not None and step.error.fault is not Fault.NOT_STORED
