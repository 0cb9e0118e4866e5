"""Read many logs at once, and yield each shell call once however many files hold it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import accumulate, islice

from lql.audit.diagnosis.followups import FollowUps
from lql.audit.diagnosis.invocations import Invocation, find_invocations
from lql.audit.diagnosis.versions import Versions
from lql.audit.logs.calls import Ending, ShellCall
from lql.audit.logs.files import ReadStats, read_calls
from lql.audit.logs.find import AGENTS, WHERE_LOGS_ARE, Log
from lql.audit.redact import SETS_A_SECRET, printable, redact_path
from lql.audit.workers import usable_workers, workers
from lql.errors import Fault, LqlError
from lql.model.dates import Period
from lql.model.words import counted, nearest

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_PARALLEL_BYTES = 4 << 20  # below this, starting workers takes longer than they save
_BATCH_CALLS = 128
_CALLS_HELD_BACK = 32  # what the agent does next can still change their diagnosis
_LOGS_SAMPLED = 30
_SECRETS_REMEMBERED = 32
# Where GitHub, GitLab, Azure, CircleCI, Buildkite, Jenkins and CodeBuild check a repository out.
_CI_FOLDER = re.compile(
    r"/(?:__w|builds|codebuild|github/workspace|(?:home|Users)/(?:runner|vsts|circleci))\b|[A-Z]:\\\\a\\"
    r"|.*/(?:_work|\.?buildkite[\w-]*|jenkins[\w-]*)/"
)


@dataclass
class Call:
    """A shell call after analysis, without its bulky output. A scan yields it redacted."""

    id: str
    key: str  # the same for every copy of it
    session: str
    time: datetime | None
    ending: Ending
    is_script: bool
    is_ci: bool
    invocations: list[Invocation]


_Batch = tuple[list[Call], ReadStats | None]  # some calls of one log; the last batch has its stats


class Scan:
    """One pass over some logs. `stats` and `duplicates` are complete once it has been iterated."""

    def __init__(self, logs: Sequence[Log], tool: str | None, period: Period, progress: Progress) -> None:
        self.logs, self.tool, self.period = logs, tool, period
        self.stats = ReadStats()
        self.duplicates = 0
        self._progress = progress
        self._is_empty = True
        self._latest: datetime | None = None  # of the uses outside the period

    def __iter__(self) -> Iterator[Call]:
        start, end = self.period
        # Dates are compared last, because a fork replays old calls under new ones.
        for call in self._distinct(self._calls()):
            is_early = start is not None and (call.time is None or call.time < start)
            is_late = end is not None and (call.time is None or call.time >= end)
            if not (is_early or is_late):
                self._is_empty &= not call.invocations
                yield call
            elif call.time and call.invocations:
                self._latest = max(call.time, self._latest or call.time)
        if self.stats.records == 0:
            raise LqlError(Fault.UNREADABLE_FILE, self._why_unread(), hint=WHERE_LOGS_ARE, field="path")

    def warnings(self) -> Iterator[str]:
        """After the pass: why it found nothing, and what it had to skip."""
        if self._is_empty:
            yield self._why_empty()
        if unreadable := self.stats.unreadable:
            yield f"could not read all of {counted(len(unreadable), 'file')}, such as {redact_path(unreadable[0])}"
        if self.stats.torn_lines:
            yield f"skipped {counted(self.stats.torn_lines, 'line')} of broken JSON"

    def _why_empty(self) -> str:
        subject = f"call of {self.tool}" if self.tool else "shell call"
        if self._latest:
            start, end = self.period
            when = f"since {start.date()}" if start and not end else "in that period"
            return f"no {subject} {when}; the latest was on {self._latest.date()}"
        # The latest logs are read again, since a scan for one tool skips all other lines. A pipe has no size.
        logs = sorted((log for log in self.logs if log.size), key=lambda log: -log.modified)[:_LOGS_SAMPLED]
        calls = (call for log in logs for batch, _ in _analyse(None, log) for call in batch)
        near = nearest(self.tool, sorted({one.program for c in calls for one in c.invocations}), 3) if self.tool else []
        return f"no {subject} in {counted(len(self.logs), 'log')}" + (f"; nearest: {', '.join(near)}" if near else "")

    def _why_unread(self) -> str:
        if self.stats.unreadable:
            return f"Cannot read {self.stats.unreadable[0]}."
        where = self.logs[0].path if len(self.logs) == 1 else f"the {len(self.logs)} files"
        return f"Nothing in {where} is a record of {AGENTS}. Most write a JSON object a line, in UTF-8."

    def _distinct(self, calls: Iterable[Call]) -> Iterator[Call]:
        """Drop copies of a call. The first counts, unless it lacks a result that a later copy has."""
        seen: set[int] = set()  # hashes take a third of the memory of ids
        pending: dict[str, Call] = {}
        for call in calls:
            is_copy = hash(call.key) in seen
            seen.add(hash(call.key))
            self.duplicates += is_copy
            if call.ending is Ending.PENDING:
                if not is_copy:
                    pending[call.key] = call
            elif pending.pop(call.key, None) is not None or not is_copy:
                yield call
        yield from pending.values()

    def _calls(self) -> Iterator[Call]:
        total, done = sum(log.size for log in self.logs), accumulate(log.size for log in self.logs)
        count = min(usable_workers(), len(self.logs)) if total >= _PARALLEL_BYTES else 1
        with workers(partial(_analyse, self.tool), self.logs, count) as batches:
            for calls, stats in batches:
                yield from calls
                if stats:
                    self.stats.add(stats)
                    self._progress(next(done), total)


def _analyse(tool: str | None, log: Log) -> Iterator[_Batch]:
    diagnose = partial(_diagnosed, tool, str(log.path), deque(maxlen=_SECRETS_REMEMBERED), FollowUps(), Versions())
    unread = read_calls(log.path, stats := ReadStats())
    calls: list[Call] = []
    # Reading a batch and then analysing it is quicker than changing between the two for every call.
    while batch := list(islice(unread, _BATCH_CALLS)):
        if finished := calls[:-_CALLS_HELD_BACK]:
            yield _redacted(finished), None
        calls = [*calls[-_CALLS_HELD_BACK:], *map(diagnose, batch)]
    yield _redacted(calls), stats


def _redacted(calls: list[Call]) -> list[Call]:
    for call in calls:
        call.id, call.session = printable(call.id), printable(call.session)
        for invocation in call.invocations:
            invocation.redact()
    return calls


def _diagnosed(
    tool: str | None, path: str, secrets: deque[str], follow_ups: FollowUps, versions: Versions, call: ShellCall
) -> Call:
    """The next call of a log, with only the invocations of `tool` if there is one."""
    invocations = []
    # A tool that only the output names may have been run by a hook.
    if tool is None or tool in call.line or tool in call.output:
        background = (path, call.folder, *secrets)  # the first two may name the user
        invocations = [one for one in find_invocations(call, background) if tool in (None, one.program)]
        follow_ups.link(call, invocations)
    secrets.extend(setting for setting in SETS_A_SECRET.findall(call.line) if setting not in secrets)
    versions.note(call, invocations)
    time, is_ci = _time(call.timestamp), bool(_CI_FOLDER.match(call.folder))
    return Call(call.id, call.key, call.session, time, call.ending, call.is_script, is_ci, invocations)


def _time(timestamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(timestamp).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
