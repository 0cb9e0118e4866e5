"""The journal: what was about to be written, and what came of it. One SQLite file per endpoint and key."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from lql.errors import Fault, LqlError
from lql.model.clock import Clock
from lql.model.command import AGAIN
from lql.model.results import Json, Row, without_empty
from lql.model.values import SHORTEST_KEY
from lql.writes import journal_format, op_numbers, origin
from lql.writes.journal_format import FILE_NAME, FORMAT_1_NAME, INCOMPLETE, VERSION, decode, encode, version_of
from lql.writes.steps import State, Step, overall

T = TypeVar("T")
KEEP_DAYS = 90
"""Finished writes older than this are dropped, a few at each write. Unfinished ones never are."""
_KEY_MARK = "\x01key\x01"
"""Stands for the key wherever a text holds it, so that the text comes back whole and the key is never on disk."""
_NAMED = """SELECT uuid FROM steps, (SELECT ? AS name) WHERE uuid != ''
    AND (uuid IN (name, lower(name)) OR label = name COLLATE NOCASE OR subject = name COLLATE NOCASE)"""
"""Each of the three comparisons has an index."""
_RECENT = "SELECT id FROM ops WHERE at >= ?"
"""As a query of its own it uses the index, which beside ORDER BY id it would not."""
_RECENT_STEPS = f"SELECT step FROM steps WHERE op IN ({_RECENT})"
_TIMES_SENT = """SELECT at FROM ops WHERE at >= ?1 AND id != ?2 AND (state IN ('done', 'unverified', 'unknown')
    OR EXISTS (SELECT 1 FROM steps WHERE op = id AND instr(step, '"after": {')))"""
_MOST_CLUES = 20
_START_OF_2026 = 1_767_225_600


class Intent(NamedTuple):
    """A write as it was asked for. `argv` holds its text in full; `fingerprint` is equal for a repeat of the line.

    `file` is a digest of the file that the line only names, if there is one. `content` is the same, where another
    text in that file makes the line another write. `picked` is when the object was made that a word such as `last`
    turned out to mean.
    """

    agent: str | None
    cwd: str
    argv: Sequence[str]
    fingerprint: str
    content: str = ""
    file: str = ""
    picked: str = ""

    @property
    def again(self) -> bool:
        """The line asks for a second of what it adds."""
        return AGAIN.flag in self.argv

    @property
    def facts(self) -> Row:
        return without_empty({"file": self.file, "picked": self.picked})

    def is_same_write(self, other: "Intent") -> bool:
        return (self.fingerprint, self.content) == (other.fingerprint, other.content)


class Op(NamedTuple):
    """A recorded write.

    reported  its caller has had a receipt for it as it now stands.
    facts     whatever `Journal.add_facts` has added. Older writes lack any of them.
              `uploads` has the stand-in of each uploaded file by its URL, and `undone_by` the op of its latest undo.
              `file` and `picked` are the intent's, and `origin.facts_of` gives those about its folder.
              One that failed before it had a plan has `asked_at`, and in `would_add` the kind that it would post.
    """

    id: int
    at: float
    intent: Intent
    state: State
    steps: list[Step]
    reported: bool = False
    facts: Row = {}

    @property
    def wrote(self) -> bool:
        return any(step.wrote for step in self.steps)

    @property
    def asked_at(self) -> float:
        """When the line began. It may have waited for a long time before it failed."""
        return float(self.facts.get("asked_at", self.at))

    @property
    def is_withdrawn(self) -> bool:
        """An undo has ended it, and its line has not taken it up since."""
        return bool(self.facts.get("withdrawn_at", 0) >= self.at)

    @property
    def has_race(self) -> bool:
        return any(step.hooks.is_race for step in self.steps)

    @property
    def is_complete(self) -> bool:
        return self.state is State.DONE and self.reported


class Refusal(NamedTuple):
    """A write that lql itself would not send. It has no number, since there is nothing to retry or undo."""

    at: float
    agent: str | None
    argv: Sequence[str]
    reason: str


class JournalLocked(LqlError):
    def __init__(self, path: Path) -> None:
        super().__init__(Fault.LOCKED, f"Another process keeps the journal {path} locked.")


class Copy(NamedTuple):
    """A pulled text: whose it is, what Linear held when last read, and the text last pushed over that."""

    kind: str
    uuid: str
    label: str
    base: str
    pushed: str | None = None


class Journal:
    """The journal in `folder`. It waits at most `timeout` seconds for another process to unlock it.

    No other journal under the state folder `root` gives out the same numbers.
    """

    def __init__(
        self,
        folder: Path,
        key: str,
        clock: Clock,
        *,
        timeout: float,
        root: Path | None = None,
        is_temporary: bool = False,
    ) -> None:
        self._root, self.folder = root or folder, folder
        self.path, self._clock, self._timeout = folder / FILE_NAME, clock, timeout
        self._key = key if len(key) >= SHORTEST_KEY else _KEY_MARK
        with self._guarded():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=timeout, isolation_level=None)
            self._db.text_factory = lambda stored: stored.decode().replace(_KEY_MARK, self._key)
            try:
                is_current = self._is_current()
                self._db.execute("PRAGMA journal_mode = TRUNCATE")
                self._db.execute("PRAGMA foreign_keys = ON")
                if not is_current:
                    self._make_tables(is_temporary)
                self._take_in(folder / FORMAT_1_NAME)
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def _is_current(self) -> bool:
        """Raises for a newer format, before anything has touched the file."""
        if (version := version_of(self._db)) > VERSION:
            raise LqlError(Fault.BAD_STATE, f"{self.path} was written by a newer lql.", hint="lql upgrade")
        return version == VERSION

    def _make_tables(self, is_temporary: bool) -> None:
        with self._transaction():
            if self._is_current():  # another process has won the race
                return
            journal_format.make_tables(self._db)
            if is_temporary:
                self._number_from_clock()

    def _take_in(self, older: Path) -> None:
        if journal_format.has_more_to_take_in(self._db, older):
            with self._transaction():
                if journal_format.has_more_to_take_in(self._db, older):  # else another process has won the race
                    journal_format.take_in(self._db, older)

    def _number_from_clock(self) -> None:
        """Start far above the usual journal's numbers, and above those of a temporary one that has been wiped.

        Otherwise `lql undo 1` would later take back another write.
        """
        op_numbers.start_above(self._db, max(int(self._clock.time()) - _START_OF_2026, 10_000_000))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Turn SQLite's errors, and those from a garbled row, into typed ones."""
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise JournalLocked(self.path) from error
            hint = "If it is damaged, move it aside; or point LQL_STATE_DIR at another folder."
            raise LqlError(Fault.BAD_STATE, f"Cannot use the journal {self.path}: {error}.", hint=hint) from error

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(statement, [self._storable(v) if isinstance(v, str) else v for v in values])

    def _storable(self, text: str) -> str:
        return text.replace(self._key, _KEY_MARK).encode(errors="backslashreplace").decode()

    def record(self, intent: Intent, steps: Sequence[Step], op: int | None = None) -> int:
        """Store a new write, or replace the steps of `op`. Returns its number."""
        with self._transaction():
            if op is None:
                op = self._insert(intent)
            self._run("UPDATE ops SET content = ? WHERE id = ?", intent.content, op)
            if intent.facts:
                self._add_facts(op, intent.facts)
            self._run("DELETE FROM steps WHERE op = ?", op)
            self._store(op, overall(steps), dict(enumerate(steps)))
        return op

    def record_sending(self, intent: Intent, changed: Mapping[int, Step], op: int | None) -> int:
        """Store the steps that have changed, by position, just before a request. Returns the write's number."""
        with self._transaction():
            op = self._insert(intent) if op is None else op
            self._store(op, State.UNKNOWN, changed)
        return op

    def mark_reported(self, op: int) -> None:
        with self._transaction():
            self._run("UPDATE ops SET reported = 1 WHERE id = ?", op)

    def add_facts(self, op: int, **facts: Json) -> None:
        """Keep these with the write, in place of any of the same names. Recording its steps again leaves them."""
        with self._transaction():
            self._add_facts(self.get(op).id, facts)

    def mark_undone(self, ops: Sequence[int], by: int | None) -> None:
        if ops:
            with self._transaction():
                for op in ops:
                    self._add_facts(op, {"undone_by": by})

    def _add_facts(self, op: int, facts: Row) -> None:
        (known,) = self._run("SELECT facts FROM ops WHERE id = ?", op).fetchone()
        self._run("UPDATE ops SET facts = ? WHERE id = ?", json.dumps(json.loads(known) | facts), op)

    def abandon(self, op: int, error: LqlError) -> None:
        """End a write that is waiting to be sent. One that may be in Linear is left as it is."""
        with self._transaction():
            found = self.get(op)
            if found.state is State.UNSENT:
                steps = [step.given_up(error) if step.state.unfinished else step for step in found.steps]
                self._store(op, overall(steps) if steps else State.FAILED, dict(enumerate(steps)), found.at)

    def _insert(self, intent: Intent) -> int:
        self._prune()
        asked = intent.agent, json.dumps(intent.cwd), json.dumps(intent.argv), intent.fingerprint, intent.content
        op = op_numbers.take(self._root, self.path, op_numbers.highest_in(self._db), self._timeout)
        facts = without_empty(origin.facts_of(Path(intent.cwd)) | intent.facts)
        self._run("INSERT INTO ops VALUES (?, 0, ?, ?, ?, ?, ?, '', 0, ?)", op, *asked, json.dumps(facts))
        return op

    def _store(self, op: int, state: State, steps: Mapping[int, Step], at: float | None = None) -> None:
        self._run("UPDATE ops SET state = ?, at = ?, reported = 0 WHERE id = ?", state, at or self._clock.time(), op)
        for position, step in steps.items():
            row = op, position, step.uuid, step.subject, step.label, encode(step), step.in_flight_until or None
            self._run("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def _prune(self) -> None:
        self._db.execute(
            """DELETE FROM ops WHERE id IN
            (SELECT id FROM ops WHERE state NOT IN ('unknown', 'unsent') AND at < ? LIMIT 20)""",
            (self._clock.time() - KEEP_DAYS * 86400,),
        )

    def get(self, op: int) -> Op:
        found = self._select("id = ?", [op], 1)
        if not found:
            message = f"The journal of this workspace and key has no op {op}."
            hint = "If it was made in another workspace, run this where it was made. To list those made here: lql log"
            raise LqlError(Fault.NO_SUCH_OP, message, hint=hint, given=str(op))
        return found[0]

    def latest(self, fingerprint: str) -> Op | None:
        return next(iter(self._select("fingerprint = ?", [fingerprint], 1)), None)

    def incomplete(self, agent: str | None, since: float) -> list[Op]:
        """That agent's writes of unknown outcome, and its recent ones that fell short or were never reported."""
        in_doubt = "SELECT id FROM ops WHERE state = 'unknown' AND agent IS ?"
        recent = f"SELECT id FROM ops WHERE {INCOMPLETE} AND agent IS ? AND at >= ?"
        return self._select(f"id IN ({in_doubt} UNION {recent})", [agent, agent, since], -1)

    def finished(self, agent: str | None, since: float, clues: Collection[str] = ()) -> list[Op]:
        """That agent's recent finished writes, newest first. Those with none of `clues` in a step may be left out."""
        quoted = [json.dumps(clue)[1:-1] for clue in clues] if len(clues) <= _MOST_CLUES else []
        has_clue = " OR ".join(["instr(step, ?)"] * len(quoted)) or "1"
        recent = "SELECT id FROM ops WHERE state NOT IN ('unknown', 'unsent') AND at >= ? AND +agent IS ?"
        where = f"id IN (SELECT op FROM steps WHERE op IN ({recent}) AND ({has_clue}))"
        return self._select(where, [since, agent, *quoted], -1)

    def in_flight(self) -> list[Op]:
        """The writes with a request that got no answer and may still land."""
        return self._select("id IN (SELECT op FROM steps WHERE in_flight_until > ?)", [self._clock.time()], -1)

    def in_flight_under_other_keys(self) -> list[Step]:
        """The same, as steps, from the journals beside this one."""
        return self._under_other_keys("SELECT step FROM steps WHERE in_flight_until > ?", decode, self._clock.time())

    def answered_under_other_keys(self, since: float) -> list[Step]:
        return [step for step in self._under_other_keys(_RECENT_STEPS, decode, since) if step.seen_at >= since]

    def answered_since(self, moment: float) -> list[Step]:
        """The steps that Linear has answered since then."""
        with self._guarded():
            rows = self._run(_RECENT_STEPS, moment).fetchall()
        steps = []
        for (text,) in rows:
            with suppress(LqlError), self._guarded():  # a damaged row of another write must not stop this one
                steps.append(decode(text))
        return [step for step in steps if step.seen_at >= moment]

    def times_sent(self, since: float, apart_from: int | None) -> list[float]:
        """When each write since then was sent, under any of this machine's keys, if it landed or may have."""
        with self._guarded():
            own = [at for (at,) in self._run(_TIMES_SENT, since, apart_from or 0)]
        return own + self._under_other_keys(_TIMES_SENT, float, since, 0)

    def record_refusal(self, agent: str | None, argv: Sequence[str], reason: str) -> None:
        now = self._clock.time()
        with self._transaction():
            self._run("DELETE FROM refusals WHERE at < ?", now - KEEP_DAYS * 86400)
            self._run("INSERT INTO refusals VALUES (?, ?, ?, ?)", now, agent, json.dumps(argv), reason)

    def refusals(self, agent: str | None, since: float | None) -> list[Refusal]:
        """Newest first. With no `agent`, everyone's."""
        query = "SELECT * FROM refusals WHERE (?1 IS NULL OR agent = ?1) AND at >= ?2 ORDER BY at DESC"
        with self._guarded():
            rows = self._run(query, agent, since or 0)
            return [Refusal(at, by, json.loads(argv), reason) for at, by, argv, reason in rows]

    def _under_other_keys(self, query: str, read: Callable[[str], T], *values: float) -> list[T]:
        """A journal in another format, or a damaged one, is passed over."""
        found: list[T] = []
        for path in set(self.folder.parent.glob(f"*/{FILE_NAME}")) - {self.path}:
            with suppress(LqlError), self._guarded(), closing(sqlite3.connect(path, timeout=self._timeout)) as other:
                if version_of(other) == VERSION:
                    found += [read(cell) for (cell,) in other.execute(query, values)]
        return found

    def find(
        self, *, agent: str | None = None, since: float | None = None, about: str | None = None, limit: int = -1
    ) -> list[Op]:
        """Newest first. `about` is an identifier, name or UUID, under any that the object has had."""
        return list(self.one_by_one(agent, since, about, limit))

    def one_by_one(self, agent: str | None, since: float | None, about: str | None, limit: int) -> Iterator[Op]:
        """The same writes, each read only when it is reached, so that any number of them fit in memory."""
        of_object = f"SELECT op FROM steps WHERE uuid IN ({_NAMED})"
        tests = {"agent = ?": agent, f"id IN ({_RECENT})": since, f"id IN ({of_object})": about}
        given = {test: value for test, value in tests.items() if value is not None}
        return self._each(" AND ".join(given) or "1", list(given.values()), limit)

    def narrowed(self, ops: Iterable[Op], about: str) -> Iterator[Op]:
        """Those writes without the other items of their batches."""
        with self._guarded():
            uuids = {uuid for (uuid,) in self._run(_NAMED, about)}
        for op in ops:
            subjects = {step.subject for step in op.steps if step.uuid in uuids}
            yield op._replace(steps=[step for step in op.steps if step.subject in subjects])

    def writes_after(self, step: Step, uuid: str | None = None) -> list[tuple[int, Step]]:
        """The later steps that changed the object of `step`, or the object `uuid`. Newest first, each with its op."""
        with self._guarded():
            rows = self._run("SELECT op, step FROM steps WHERE uuid = ?", uuid or step.uuid)
            found = [(op, decode(text)) for op, text in rows]
        later = [(op, other) for op, other in found if other.wrote and other.seen_at > step.seen_at]
        return sorted(later, key=lambda pair: -pair[1].seen_at)

    def _select(self, where: str, values: Sequence[object], limit: int) -> list[Op]:
        return list(self._each(where, values, limit))

    def _each(self, where: str, values: Sequence[object], limit: int) -> Iterator[Op]:
        with self._guarded():
            rows = self._run(f"SELECT * FROM ops WHERE {where} ORDER BY id DESC LIMIT ?", *values, limit)
            for row in rows.fetchall():  # an open query would keep other processes from writing
                yield self._op(*row)

    def _op(self, op: int, at: float, agent: str | None, cwd: str, argv: str, *rest: str) -> Op:
        fingerprint, content, state, reported, facts = rest
        known = json.loads(facts)
        file, picked = known.get("file", ""), known.get("picked", "")
        intent = Intent(agent, json.loads(cwd), json.loads(argv), fingerprint, content, file, picked)
        is_reported = bool(reported) and not State(state).unfinished
        return Op(op, at, intent, State(state), self._steps(op), is_reported, known)

    def _steps(self, op: int) -> list[Step]:
        return [decode(text) for (text,) in self._run("SELECT step FROM steps WHERE op = ? ORDER BY position", op)]

    def plan_items(self, path: Path) -> dict[str, str]:
        """The UUID given to each item of a plan file."""
        with self._guarded():
            return dict(self._db.execute("SELECT item, uuid FROM plan_items WHERE path = ?", (path.as_uri(),)))

    def plan_items_anywhere(self, start: str) -> list[tuple[str, str, str]]:
        """The file's URI, the name and the value of each item whose name starts so, oldest first."""
        with self._guarded():
            return self._run("SELECT * FROM plan_items WHERE instr(item, ?) = 1 ORDER BY rowid", start).fetchall()

    def plan_item_names(self, start: str) -> set[str]:
        """The items of all plan files whose names start so."""
        return {name for _, name, _ in self.plan_items_anywhere(start)}

    def remember_plan_items(self, path: Path, uuids: Mapping[str, str]) -> None:
        with self._transaction():
            for item, uuid in uuids.items():
                self._run("INSERT OR REPLACE INTO plan_items VALUES (?, ?, ?)", path.as_uri(), item, uuid)

    def copy(self, path: Path) -> Copy | None:
        with self._guarded():
            row = self._run("SELECT * FROM copies WHERE path = ?", path.as_uri()).fetchone()
        return Copy(*row[1:]) if row else None

    def remember_copy(self, path: Path, copy: Copy) -> None:
        with self._transaction():
            self._run("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", path.as_uri(), *copy)
