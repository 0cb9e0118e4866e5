"""The client: sends documents, waits out passing faults, and runs reads to their end."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from lql import __version__
from lql.errors import Fault, LqlError
from lql.host.http import Transport, date_of
from lql.linear import features
from lql.linear.query_builder import COMPLEXITY_CAP, Document
from lql.linear.quota import Quota
from lql.linear.reads import Many, Read
from lql.linear.wire import Problem, Reply, UnknownCursor, interpret
from lql.model.clock import Clock
from lql.model.features import Feature
from lql.model.results import Json, Row

if TYPE_CHECKING:
    from graphql import GraphQLSchema

    from lql.linear.drift import Drift

LONGEST_WAIT = 8
"""Seconds of rate limit that one request waits out; past that the caller gets `retry_after_seconds`."""
_BACKOFF = (0.2, 0.6, 1.8)
CATCH_UP_PAUSES = (0.25, 0.5, 1, 2, 4)
"""Seconds between the reads that wait for Linear to show what it has just done."""
_BUDGET = COMPLEXITY_CAP * 0.98
_MOST_ALIASES = 120
_PASSING = (Fault.UNREACHABLE, Fault.NO_REPLY, Fault.SERVER_ERROR)
NEVER_RAN = (
    Fault.UNREACHABLE,
    Fault.RATE_LIMITED,
    Fault.BAD_KEY,
    Fault.BAD_CONFIG,
    Fault.INVALID_QUERY,
    Fault.OUT_OF_DATE,
)
"""Faults that stop a request before Linear executes any of it."""


def never_ran(reply: Reply) -> bool:
    return bool(reply.problems) and all(p.error.fault in NEVER_RAN and p.alias is None for p in reply.problems)


class Backoff:
    """The waits of one request: a few short pauses after passing faults, and a rate limit up to `LONGEST_WAIT`."""

    def __init__(self, linear: "Linear") -> None:
        self._linear, self._pauses = linear, iter(_BACKOFF)
        self._started, self._limited_for = linear.clock.monotonic(), 0

    def wait(self, reply: Reply) -> bool:
        """Wait until the failed request may be sent again. Returns False, at once, if that is not worth it."""
        clock, error, pause = self._linear.clock, reply.problems[0].error, next(self._pauses, None)
        if pause is None:
            return False
        if error.retry_after is not None and never_ran(reply) and self._limited_for + error.retry_after <= LONGEST_WAIT:
            self._limited_for += error.retry_after
            clock.sleep(error.retry_after)
        elif error.fault in _PASSING and clock.monotonic() - self._started - self._limited_for < self._time_allowed:
            clock.sleep(pause)
        else:
            return False
        self._linear.waits += 1
        return True

    @property
    def _time_allowed(self) -> float:
        return self._linear.timeout * 1.5


class Credential(Protocol):
    def authorization(self) -> str:
        """Return the header for the next request."""

    def renew(self) -> bool:
        """Linear has refused that header. Return whether there is another to try."""


class FixedKey(NamedTuple):
    """A `Credential` that cannot be renewed. Unless it is known to be an OAuth token, only its shape can tell."""

    key: str
    is_token: bool = False

    def authorization(self) -> str:
        key = self.key
        is_token = self.is_token or key.startswith("lin_oauth_") or (len(key) == 64 and key.isalnum())
        return f"Bearer {key}" if is_token else key

    def renew(self) -> bool:
        return False


class WorkspaceCheck(Protocol):
    """While it is open, it is given the workspace's URL key before any answer is used or any mutation is sent."""

    def is_open(self) -> bool: ...

    def compare(self, actual: str) -> None: ...


class LagCheck(Protocol):
    """It is shown each read with its answer, or with None if that found nothing, before the answer is used."""

    def remember(self, steps: Iterable[Any]) -> None:
        """Take note of further steps of a write."""

    def witnesses(self, reads: Sequence[Read]) -> Sequence[Read]:
        """Small reads to send along with these, whose answers show whether the reply trails. None can fail."""

    def trails(self, answers: Sequence[tuple[Read, Json]]) -> bool:
        """Whether the answers lack a write, and should be asked for again."""

    def still_trails(self) -> None:
        """The waiting is over. Raises unless the last answers may be used all the same."""


class Linear:
    """`schema` gives Linear's schema as lql knows it. It is slow, and is called only once a field has been refused."""

    def __init__(
        self,
        transport: Transport,
        url: str,
        credential: Credential,
        *,
        clock: Clock,
        timeout: float,
        state_aliases: Mapping[str, str],
        on_rows: Callable[[int], None],
        workspace_check: WorkspaceCheck,
        schema: Callable[[], "GraphQLSchema"],
        warn: Callable[[str], None],
    ) -> None:
        self._workspace_check, self._schema, self._warn = workspace_check, schema, warn
        self._drift: Drift | None = None
        self._features_on: set[Feature] = set()
        self.lag_check: LagCheck | None = None
        self.start_lag_check: Callable[[], LagCheck] | None = None
        """Makes the check before the first read, in a run that will write."""
        self.transport, self.url, self.state_aliases = transport, url, state_aliases
        self.clock, self.timeout, self._on_rows = clock, timeout, on_rows
        self.quota = Quota()
        self.waits = 0
        """How often a request has been waited for and sent again. What was read before a wait may be out of date."""
        self.credential = credential
        self.last_headers: Mapping[str, str] = {}

    def confirm_workspace(self) -> None:
        """Run the check of the workspace now, unless a read has carried it already."""
        if self._workspace_check.is_open():
            self.read_once()

    def query(self, text: str, variables: Row, *, is_later_page: bool = False) -> Reply:
        """Send a query of the caller's own, as it is."""
        self.confirm_workspace()
        return self._query(lambda: self._post(text, variables), is_later_page=is_later_page)

    def _query(self, post: Callable[[], Reply], *, is_later_page: bool) -> Reply:
        backoff, pauses = Backoff(self), iter(CATCH_UP_PAUSES)
        while (reply := post()).problems:
            if is_later_page and isinstance(error := reply.problems[0].error, UnknownCursor):
                if (pause := next(pauses, None)) is None:
                    raise LqlError(Fault.STALE_READ, f"Linear refuses a cursor that it gave out: {error.message}")
                self.clock.sleep(pause)
            elif not backoff.wait(reply):
                break
        return reply

    def mutate(self, text: str, variables: Row, *, is_raw: bool = False) -> Reply:
        """Send a mutation, which runs at most once. It is for the write path alone, which may send it again."""
        self.confirm_workspace()
        return self._post(text, variables) if is_raw else self._post_own(text, variables)

    def read(self, *reads: Read) -> None:
        """Run reads together until each is complete."""
        while pending := [read for read in reads if not read.done]:
            self.read_once(*pending)

    def read_once(self, *reads: Read) -> None:
        """Advance the reads by one request, which is repeated while its answer trails a write."""
        document, budget = Document("query"), _BUDGET
        sent: dict[str, Read] = {}
        workspace = document.add("organization{urlKey}") if self._workspace_check.is_open() else None
        if self.start_lag_check and not self.lag_check:
            self.lag_check = self.start_lag_check()
        witnesses: dict[str, Read] = {}
        for read in self.lag_check.witnesses(reads) if self.lag_check and reads else ():
            if added := read.add_to(document, COMPLEXITY_CAP - _BUDGET):
                witnesses[added[0]] = read
        # Lists go last, since they take whatever budget is left.
        for read in sorted(reads, key=lambda read: isinstance(read, Many))[:_MOST_ALIASES]:
            if added := read.add_to(document, budget):
                sent[added[0]] = read
                budget -= added[1]
        if reads and not sent:
            raise LqlError(
                Fault.INVALID_VALUE, "That is more than Linear lets one query ask.", hint="Ask for fewer fields."
            )
        for pause in (*CATCH_UP_PAUSES, None):
            reply = self._answer_with_features(document, sent, workspace)
            if not (self.lag_check and self.lag_check.trails(_answers(reply, sent, witnesses))):
                break
            if pause is None:
                self.lag_check.still_trails()
            else:
                self.clock.sleep(pause)
                self.waits += 1
        if reply.data is None or reply.problems:
            self._drop_missing(reply, sent)
            return
        for alias, read in sent.items():
            read.accept(reply.data[alias])
            if isinstance(read, Many) and not read.done:
                self._on_rows(len(read.nodes))

    def _answer_with_features(self, document: Document, sent: Mapping[str, Read], workspace: str | None) -> Reply:
        """The whole answer, unless the document uses a feature that the workspace lacks."""
        needed = features.used_by(document) - self._features_on
        if not needed:
            return self._whole_answer(document, sent, workspace)
        switches, failure = document.add(features.switches(needed)), None
        try:
            reply = self._whole_answer(document, sent, workspace)
        except LqlError as error:
            if error.fault not in (Fault.FORBIDDEN, Fault.REFUSED):
                raise
            reply, failure = Reply(None, []), error
        if reply.data is None:  # Linear may refuse the whole query, so ask for the switches alone
            alone = Document("query")
            alias = alone.add(features.switches(needed))
            features.require(needed, (self._whole_answer(alone, {}, None).data or {})[alias])
        else:
            features.require(needed, reply.data[switches])
        if failure:
            raise failure
        self._features_on |= needed
        return reply

    def _whole_answer(self, document: Document, sent: Mapping[str, Read], workspace: str | None) -> Reply:
        """The reply, with its nested connections read to their ends. Its only problems are missing objects."""
        reply = self._query(lambda: self._post_own(document.text, document.variables), is_later_page=True)
        if reply.data is None or reply.problems:
            if not sent or any(problem.error.fault is not Fault.NO_SUCH_OBJECT for problem in reply.problems):
                raise reply.failure()
            if workspace:
                self.confirm_workspace()  # it may be missing only because this is the wrong workspace
            return reply
        if workspace:
            self._workspace_check.compare(reply.data[workspace]["urlKey"])
        self.read(*(rest for alias, read in sent.items() for rest in read.overflows(reply.data[alias])))
        return reply

    def _drop_missing(self, reply: Reply, sent: Mapping[str, Read]) -> None:
        """One missing object nulls the whole reply: mark it, so that the next request asks for the others."""
        blamed = _missing(reply, sent)
        for read, error in blamed:
            read.found_nothing(error)
        for read in () if blamed else sent.values():
            self.read(read)

    def _post_own(self, text: str, variables: Row) -> Reply:
        """Send a document that lql has built, without the fields that Linear refuses to give."""
        while True:
            reply = self._post(self._drift.without_lacking(text) if self._drift else text, variables)
            if not any(problem.error.fault in (Fault.INVALID_QUERY, Fault.FORBIDDEN) for problem in reply.problems):
                return reply._replace(data=self._drift.marked(reply.data)) if self._drift else reply
            from lql.linear.drift import Drift, blame_lql

            self._drift = self._drift or Drift(self._schema(), self._warn)
            if not self._drift.learn(text, reply.problems):
                return reply._replace(problems=blame_lql(reply.problems))
            if text.startswith("mutation") and not never_ran(reply):  # only its answer was refused
                unanswered = LqlError(Fault.BAD_REPLY, reply.failure().message)
                return Reply(None, [problem._replace(error=unanswered) for problem in reply.problems])

    def _post(self, text: str, variables: Row) -> Reply:
        body = json.dumps({"query": text, "variables": variables}, separators=(",", ":")).encode()
        try:
            reply = self._post_once(body)
            is_refused = never_ran(reply) and reply.problems[0].error.fault is Fault.BAD_KEY
            return self._post_once(body) if is_refused and self.credential.renew() else reply
        except LqlError as error:
            return Reply(None, [Problem(error)])

    def _post_once(self, body: bytes) -> Reply:
        headers = {
            "Authorization": self.credential.authorization(),
            "Content-Type": "application/json",
            "User-Agent": f"lql-py/{__version__}",
        }
        started = self.clock.monotonic()
        response = self.transport("POST", self.url, headers, body)
        self.last_headers = response.headers
        self.quota.count(response.headers)
        if date := date_of(response):
            self.clock.compare_with_linear(date, self.clock.monotonic() - started)
        return interpret(response, self.clock.time())


def _missing(reply: Reply, sent: Mapping[str, Read]) -> list[tuple[Read, LqlError]]:
    """The reads that found nothing, as far as the reply says."""
    blamed = [(sent[p.alias], p.error) for p in reply.problems if p.alias and p.alias in sent]
    return blamed or [(read, reply.failure()) for read in sent.values() if len(sent) == 1]


def _answers(reply: Reply, sent: Mapping[str, Read], witnesses: Mapping[str, Read]) -> list[tuple[Read, Json]]:
    if reply.data is None or reply.problems:
        return [(read, None) for read, _ in _missing(reply, sent)]
    return [(read, reply.data[alias]) for alias, read in {**sent, **witnesses}.items()]
