"""Make seed records by name. An id is a hash of kind and name, so a record can be referred to before it exists."""

import hashlib
import uuid
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from lql.sandbox import clock
from lql.sandbox.graph import Fields, Record
from lql.sandbox.mutations.issues import state_timestamps
from lql.sandbox.mutations.teams import DEFAULT_STATES

_CYCLE_DAYS = 14
_CURRENT_CYCLE = 3
_FOUNDED_DAYS_AGO = 400


@lru_cache(maxsize=1024)
def id_of(kind: str, name: str) -> str:
    return str(uuid.UUID(bytes=hashlib.sha256(f"{kind} {name}".encode()).digest()[:16], version=4))


def optional_id(kind: str, name: str) -> str | None:
    return id_of(kind, name) if name else None


class Builder:
    def __init__(self, today: date) -> None:
        self._midnight = datetime.combine(today, time(), UTC)
        self.records: dict[str, Record] = {}

    def ago(self, days: float) -> str:
        return clock.timestamp(self._midnight - timedelta(days=days))

    def day(self, days_ahead: int) -> str:
        return (self._midnight + timedelta(days=days_ahead)).date().isoformat()

    def get(self, kind: str, name: str) -> Record:
        return self.records[id_of(kind, name)]

    def add(self, kind: str, name: str, /, age: float | None = None, **fields: Any) -> str:
        """Add a record created `age` days ago or, by default, just after the one before. Returns its id."""
        id_ = id_of(kind, name)
        created = self.ago(_FOUNDED_DAYS_AGO - len(self.records) / 1000 if age is None else age)
        if kind in ("Project", "Document", "Initiative", "CustomView", "Customer", "Release"):
            fields["slugId"] = id_[-12:]
        self.records[id_] = Record(kind, id_, {"createdAt": created, "updatedAt": created, **fields})
        return id_

    def amend(self, kind: str, name: str, /, **changes: Any) -> None:
        record = self.get(kind, name)
        self.records[record.id] = record.replacing(changes)

    def team(self, key: str, name: str, **settings: Any) -> None:
        """Add a team with the usual states, named `KEY/State`, and with cycles named `KEY/3` if it uses them."""
        team_id = self.add("Team", key, key=key, name=name, **settings)
        for position, (state, type_) in enumerate(DEFAULT_STATES.items()):
            self.add("WorkflowState", f"{key}/{state}", name=state, type=type_, position=position, teamId=team_id)
        for number in range(1, _CURRENT_CYCLE + 2) if settings.get("cyclesEnabled") else ():
            began = (_CURRENT_CYCLE - number) * _CYCLE_DAYS + 4
            span: Fields = {"startsAt": self.ago(began), "endsAt": self.ago(began - _CYCLE_DAYS)}
            self.add("Cycle", f"{key}/{number}", number=number, teamId=team_id, **span)

    def label(self, name: str, color: str, team: str = "", group: str = "", **fields: Any) -> None:
        """Add a label named `name` or, if it is a team's, `KEY/name`."""
        fields = {"isGroup": False, "teamId": optional_id("Team", team), **fields}
        key = f"{team}/{name}" if team else name
        self.add("IssueLabel", key, name=name, color=color, parentId=optional_id("IssueLabel", group), **fields)

    def project(self, name: str, status: str, teams: list[str], lead: str = "", **fields: Any) -> str:
        return self.add(
            "Project",
            name,
            name=name,
            statusId=id_of("ProjectStatus", status),
            teamIds=[id_of("Team", key) for key in teams],
            leadId=optional_id("User", lead),
            **fields,
        )

    def issue(
        self, team: str, title: str, state: str, *, age: float, assignee: str, labels: list[str], **fields: Any
    ) -> None:
        """Add the team's next issue, named by its identifier."""
        number = self.get("Team", team)["lastIssueNumber"] + 1
        self.amend("Team", team, lastIssueNumber=number)
        workflow_state = self.get("WorkflowState", f"{team}/{state}")
        updated = self.ago(age / 3)
        creator = ("alice", "alex.kim", "bob")[number % 3]
        label_keys = [name if id_of("IssueLabel", name) in self.records else f"{team}/{name}" for name in labels]
        self.add(
            "Issue",
            f"{team}-{number}",
            age,
            identifier=f"{team}-{number}",
            number=number,
            title=title,
            teamId=id_of("Team", team),
            stateId=workflow_state.id,
            assigneeId=optional_id("User", assignee),
            creatorId=id_of("User", creator),
            subscriberIds=[id_of("User", name) for name in dict.fromkeys((creator, assignee)) if name],
            labelIds=[self.get("IssueLabel", key).id for key in label_keys],
            updatedAt=updated,
            **state_timestamps(workflow_state["type"], updated),
            **fields,
        )
