"""The workspace in memory: immutable records that refer to each other by id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from lql.sandbox import clock

Fields = dict[str, Any]
"""Values under their GraphQL input names: `title`, a reference as `teamId`, several as `labelIds`."""

_DEFAULTS: dict[str, Fields] = {
    "Attachment": {"metadata": {}},
    "Organization": {
        "customersEnabled": True,
        "releasesEnabled": True,
        "previousUrlKeys": [],
    },
    "User": {"app": False, "admin": False, "guest": False, "isAssignable": True, "supportsAgentSessions": False},
    "Team": {
        "cyclesEnabled": False,
        "cycleDuration": 2,
        "triageEnabled": False,
        "issueEstimationType": "notUsed",
        "issueEstimationAllowZero": False,
        "issueEstimationExtended": False,
        "defaultIssueEstimate": 1,
        "lastIssueNumber": 0,
    },
    "Issue": {"priority": 0, "labelIds": [], "subscriberIds": [], "releaseIds": [], "previousIdentifiers": []},
    "WorkflowState": {"color": "#95a2b3"},
    "Customer": {"domains": []},
    "IssueLabel": {"isGroup": False},
    "ProjectLabel": {"isGroup": False},
    "Project": {"description": "", "priority": 0, "labelIds": [], "memberIds": []},
    "CustomView": {"modelName": "Issue", "shared": False, "filterData": {}},
}
"""The values of fields that a record lacks. They also let a stored workspace open after a field has been added."""


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    kind: str
    """The GraphQL type's name."""
    id: str
    fields: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        """Return a stored value, else the field's default, else None."""
        value = self.fields.get(name)
        return _DEFAULTS.get(self.kind, {}).get(name) if value is None else value

    def replacing(self, changes: Fields) -> "Record":
        return Record(self.kind, self.id, {**self.fields, **changes})


_Index = defaultdict[object, dict[str, Record]]


class Graph:
    """All records, indexed on demand. Not thread-safe: the store lends it to one request at a time."""

    def __init__(self) -> None:
        self._records: dict[str, Record] = {}
        self._by_kind: _Index = defaultdict(dict)
        self._indexes: defaultdict[str, dict[str, _Index]] = defaultdict(dict)
        self._deleted_ids: set[str] = set()
        self._undo_log: list[tuple[str, Record | None]] = []
        self.listings: dict[str, list[Record]] = {}
        """Filtered and ordered results, kept for their later pages until anything changes."""
        self.now = clock.now()
        """When the current mutation began."""
        self.acting_user: Record | None = None
        """Whose request this is, if not the workspace's usual user."""
        self.mode = ""
        """The kind of the fault that this request has, for those that change how the workspace behaves."""
        self._replaced: dict[str, Record | None] = {}
        """What the latest request that changed anything found."""

    def __getitem__(self, id_: str) -> Record:
        return self._records[id_]

    def get(self, id_: str | None) -> Record | None:
        return self._records.get(id_) if id_ else None

    def all(self, kind: str) -> list[Record]:
        return list(self._by_kind[kind].values())

    def where(self, kind: str, name: str, value: object) -> list[Record]:
        """Return the records whose stored field equals `value` or, being a list, holds it."""
        indexes = self._indexes[kind]
        if name not in indexes:
            indexes[name] = defaultdict(dict)
            for record in self.all(kind):
                for key in _index_keys(record, name):
                    indexes[name][key][record.id] = record
        return list(indexes[name].get(value, {}).values())

    @property
    def organization(self) -> Record:
        return self.all("Organization")[0]

    @property
    def viewer(self) -> Record:
        return self.acting_user or self[self.organization["viewerId"]]

    def is_taken(self, id_: str) -> bool:
        """Return whether a record has this id, or had it before it was deleted."""
        return id_ in self._records or id_ in self._deleted_ids

    def add(self, kind: str, id_: str, fields: Fields) -> Record:
        return self.save(Record(kind, id_, {"createdAt": self.now, "updatedAt": self.now, **fields}))

    def change(self, record: Record, changes: Fields) -> Record:
        stamp = {} if self.mode == "same_timestamp" else {"updatedAt": self.now}
        return self.save(self[record.id].replacing({**changes, **stamp}))

    def save(self, record: Record) -> Record:
        self._undo_log.append((record.id, self.get(record.id)))
        self.load(record.id, record)
        return record

    def remove(self, record: Record) -> None:
        self._undo_log.append((record.id, self.get(record.id)))
        self.load(record.id, None)

    @contextmanager
    def mutation(self) -> Iterator[None]:
        """Make the changes inside all or nothing, at a time later than any mutation before."""
        self.now = max(clock.now(), clock.shifted(self.now, timedelta(milliseconds=1)))
        start = len(self._undo_log)
        try:
            yield
        except BaseException:
            while len(self._undo_log) > start:
                id_, earlier = self._undo_log.pop()
                self.load(id_, earlier)
                self._deleted_ids.discard(id_)  # A create that was rolled back leaves its id free.
            raise

    def take_changes(self) -> dict[str, Record | None]:
        """Return what was saved or removed (None) since the last call."""
        changes = {id_: self.get(id_) for id_, _ in self._undo_log}
        self._replaced = dict(reversed(self._undo_log)) or self._replaced
        self._undo_log.clear()
        return changes

    @contextmanager
    def as_before_last_write(self) -> Iterator[None]:
        current = {id_: self.get(id_) for id_ in self._replaced}
        for id_, record in self._replaced.items():
            self.load(id_, record)
        try:
            yield
        finally:
            for id_, record in current.items():
                self.load(id_, record)

    def load(self, id_: str, record: Record | None) -> None:
        """Set or drop a record without counting that as a change to be stored."""
        self.listings.clear()
        if old := self._records.pop(id_, None):
            for bucket in self._buckets(old):
                bucket.pop(id_, None)
        if record:
            self._records[id_] = record
            for bucket in self._buckets(record):
                bucket[id_] = record
        else:
            self._deleted_ids.add(id_)

    def _buckets(self, record: Record) -> Iterator[dict[str, Record]]:
        yield self._by_kind[record.kind]
        for name, index in self._indexes[record.kind].items():
            for key in _index_keys(record, name):
                yield index[key]


def _index_keys(record: Record, name: str) -> Iterable[object]:
    value = record[name]
    return value if isinstance(value, list) else (value,)
