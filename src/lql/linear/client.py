"""The client: sends documents, waits out passing faults, and runs reads to their end."""

import json
from collections.abc import Callable, Mapping
from typing import Protocol

from lql import __version__
from lql.errors import Fault, LqlError
from lql.host.http import Transport
from lql.linear.query_builder import COMPLEXITY_CAP, Document
from lql.linear.reads import Many, Read
from lql.linear.wire import Problem, Reply, interpret
from lql.model.clock import Clock
from lql.model.results import Row

LONGEST_WAIT = 8
"""Seconds of rate limit that one request waits out; past that the caller gets `retry_after_seconds`."""
_BACKOFF = (0.2, 0.6, 1.8)
_BUDGET = COMPLEXITY_CAP * 0.98
_MOST_ALIASES = 120
_PASSING = (Fault.UNREACHABLE, Fault.NO_REPLY, Fault.SERVER_ERROR)
NEVER_RAN = (Fault.UNREACHABLE, Fault.RATE_LIMITED, Fault.BAD_KEY, Fault.BAD_CONFIG, Fault.INVALID_QUERY)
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


class WorkspaceCheck(Protocol):
    """While it is open, it is given the workspace's URL key before any answer is used or any mutation is sent."""

    def is_open(self) -> bool: ...

    def compare(self, actual: str) -> None: ...


class Linear:
    def __init__(
        self,
        transport: Transport,
        url: str,
        key: str,
        *,
        clock: Clock,
        timeout: float,
        state_aliases: Mapping[str, str],
        on_rows: Callable[[int], None],
        workspace_check: WorkspaceCheck,
    ) -> None:
        self._workspace_check = workspace_check
        self.transport, self.url, self.state_aliases = transport, url, state_aliases
        self.clock, self.timeout, self._on_rows = clock, timeout, on_rows
        self.waits = 0
        """How often a request has been waited for and sent again. What was read before a wait may be out of date."""
        is_token = key.startswith("lin_oauth_") or (len(key) == 64 and not key.strip("0123456789abcdef"))
        self.authorization = f"Bearer {key}" if is_token else key

    def confirm_workspace(self) -> None:
        """Run the check of the workspace now, unless a read has carried it already."""
        if self._workspace_check.is_open():
            self.read_once()

    def query(self, text: str, variables: Row) -> Reply:
        self.confirm_workspace()
        return self._query(text, variables)

    def _query(self, text: str, variables: Row) -> Reply:
        backoff = Backoff(self)
        while (reply := self._post(text, variables)).problems and backoff.wait(reply):
            pass
        return reply

    def mutate(self, text: str, variables: Row) -> Reply:
        """Send a mutation, once. It is for the write path alone, which decides whether to send it again."""
        self.confirm_workspace()
        return self._post(text, variables)

    def read(self, *reads: Read) -> None:
        """Run reads together until each is complete."""
        while pending := [read for read in reads if not read.done]:
            self.read_once(*pending)

    def read_once(self, *reads: Read) -> None:
        """Advance the reads by one request."""
        document, budget = Document("query"), _BUDGET
        sent: dict[str, Read] = {}
        workspace = document.add("organization{urlKey}") if self._workspace_check.is_open() else None
        # Lists go last, since they take whatever budget is left.
        for read in sorted(reads, key=lambda read: isinstance(read, Many))[:_MOST_ALIASES]:
            if added := read.add_to(document, budget):
                sent[added[0]] = read
                budget -= added[1]
        if reads and not sent:
            raise LqlError(
                Fault.INVALID_VALUE, "That is more than Linear lets one query ask.", hint="Ask for fewer fields."
            )
        reply = self._query(document.text, document.variables)
        if reply.data is None or reply.problems:
            if not sent:
                raise reply.failure()
            if workspace and reply.problems and reply.problems[0].error.fault is Fault.NO_SUCH_OBJECT:
                self.confirm_workspace()  # it may be missing only because this is the wrong workspace
            self._drop_missing(reply, sent)
            return
        if workspace:
            self._workspace_check.compare(reply.data[workspace]["urlKey"])
        self.read(*(rest for alias, read in sent.items() for rest in read.overflows(reply.data[alias])))
        for alias, read in sent.items():
            read.accept(reply.data[alias])
            if isinstance(read, Many) and not read.done:
                self._on_rows(len(read.nodes))

    def _drop_missing(self, reply: Reply, sent: dict[str, Read]) -> None:
        """One missing object nulls the whole reply: mark it, so that the next request asks for the others."""
        if any(problem.error.fault is not Fault.NO_SUCH_OBJECT for problem in reply.problems):
            raise reply.failure()
        blamed = [(sent[p.alias], p.error) for p in reply.problems if p.alias in sent]
        if not blamed and len(sent) == 1:
            blamed = [(read, reply.failure()) for read in sent.values()]
        for read, error in blamed:
            read.found_nothing(error)
        for read in () if blamed else sent.values():
            self.read(read)

    def _post(self, text: str, variables: Row) -> Reply:
        body = json.dumps({"query": text, "variables": variables}, separators=(",", ":")).encode()
        headers = {
            "Authorization": self.authorization,
            "Content-Type": "application/json",
            "User-Agent": f"lql-py/{__version__}",
        }
        try:
            return interpret(self.transport("POST", self.url, headers, body), self.clock.time())
        except LqlError as error:
            return Reply(None, [Problem(error, None)])
