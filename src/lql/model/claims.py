"""Which agent holds an issue, as its comments record it.

Linear has no compare-and-swap, but it refuses a second comment with the same id. So each claim, take-over and release
is a numbered comment, whose id follows from the issue and the number. Agents that race compute the same id, and
Linear admits one of them.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from lql.model import dates, values
from lql.model.fields import Field
from lql.model.results import Json
from lql.model.selections import Nested, Node, Selection

_MARK = "lql-claim"
COMMENT_PARTS: Selection = ("id body createdAt user{id displayName}",)
RECORDS: Selection = (
    "state{type} assignee{id}",
    Nested("comments", COMMENT_PARTS, 5, sample_as="claims", where=f'{{body:{{contains:"{_MARK}"}}}}'),
)
"""What `records` needs."""
_MOVE = "createdAt updatedAt fromState{type} toState{type} fromAssignee{id} toAssignee{id}"
_MOVES = Nested("history", (_MOVE,), 10, sample_as="moves")
SELECTION: Selection = (*RECORDS, _MOVES)
"""What `holder` needs."""


class Event(StrEnum):
    CLAIM = "claim"
    TAKE_OVER = "take-over"
    RELEASE = "release"


class Record(NamedTuple):
    """What one comment records.

    follows       the number of the latest record that its writer saw. It is less than `number - 1` if people have
                  deleted comments, whose ids stay taken.
    attempt       a random word, so that two runs never write the same comment and take it for their own.
    state_id      the issue's state before the claim, which a release restores. `was_assigned` likewise.
    user          the key's user, with `id` and `displayName`. It and `at` come from Linear.
    """

    number: int
    follows: int
    event: Event
    agent: str
    attempt: str
    state_id: str = ""
    was_assigned: bool = False
    user: Node = {}
    at: str = ""

    def is_by(self, agent: str | None, user_id: str) -> bool:
        return self.agent == agent and self.user["id"] == user_id

    @property
    def since(self) -> str:
        return dates.local(self.at).strftime("%Y-%m-%d %H:%M")


_WRITTEN = Record._fields[:-2]


def comment_id(issue_uuid: str, number: int) -> str:
    from lql.model.uuids import derived_uuid

    return derived_uuid(f"{_MARK} {issue_uuid} {number}")


def comment_body(record: Record, taken_from: str = "") -> str:
    """A sentence for people, and then a line for lql."""
    import json

    sentence = {
        Event.CLAIM: f"Claimed by {as_code(record.agent)}.",
        Event.TAKE_OVER: f"Taken over by {as_code(record.agent)} from {as_code(taken_from)}.",
        Event.RELEASE: f"Released by {as_code(record.agent)}.",
    }[record.event]
    written = json.dumps(record[: len(_WRITTEN)], separators=(",", ":")).replace("`", "\\u0060")
    return f"{sentence}\n\n`{_MARK} {written}`"


def as_code(name: str) -> str:
    """In a code span, a name can be no link or mention."""
    return f"`{' '.join(name.replace('`', ' ').split())}`"


def parse(issue_uuid: str, comment: Node) -> Record | None:
    """Return what a comment records. One that only quotes a record has the wrong id, and records nothing."""
    record = _written_in(comment["body"])
    if record and comment["user"] and comment["id"] == comment_id(issue_uuid, record.number):
        return record._replace(user=comment["user"], at=comment["createdAt"])
    return None


def event_of(body: str) -> Event | None:
    record = _written_in(body)
    return record.event if record else None


def _written_in(body: str) -> Record | None:
    import json

    written = body.rpartition(f"`{_MARK} ")[2].partition("`")[0]
    try:
        number, follows, event, agent, attempt, state_id, was_assigned = json.loads(written)[: len(_WRITTEN)]
        known = int(number), int(follows), Event(event), str(agent), str(attempt), str(state_id), bool(was_assigned)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    return Record(*known)


def records(issue: Node, more_comments: Iterable[Node] = ()) -> list[Record]:
    """The issue's latest records, oldest first."""
    parsed = (parse(issue["id"], comment) for comment in (*issue["claims"]["nodes"], *more_comments))
    by_number = {record.number: record for record in parsed if record}
    return [by_number[number] for number in sorted(by_number)]


def latest(found: Iterable[Record]) -> Record | None:
    """The last record that counts. One does not if its writer missed an earlier one, and took it for deleted."""
    last = None
    for record in found:
        if last is None or record.follows >= last.number:
            last = record
    return last


def holder(issue: Node) -> Record | None:
    """The claim that holds the issue now, if any."""
    last = latest(records(issue))
    return last if last and is_in_force(last, issue) else None


def require_history(issue: Node) -> None:
    """Raise if Linear no longer gives the history, before a claim is made whose end could not be told."""
    issue["moves"]["nodes"]


def is_under_way(claim: Record, issue: Node) -> bool:
    """Whether the issue is as a finished claim leaves it: started, and assigned to the key's user."""
    return bool(issue["state"]["type"] == "started" and (issue["assignee"] or {}).get("id") == claim.user["id"])


def is_in_force(record: Record, issue: Node) -> bool:
    """A claim ends when its issue is closed, given to another person, unassigned, or moved back.

    An issue that is not under way may be one that its winner is about to start, and one that is may have been closed
    and started anew. Only its history tells which.
    """
    assignee = issue["assignee"] and issue["assignee"]["id"]
    if record.event is Event.RELEASE or issue["state"]["type"] in values.CLOSED_TYPES:
        return False
    if assignee not in (None, record.user["id"]) and record.event is Event.CLAIM:
        return False
    since = [move for move in issue["moves"]["nodes"] if max(move["createdAt"], move["updatedAt"]) > record.at]
    if any(_ends(record, move) for move in since if move["createdAt"] > record.at):
        return False
    may_hide_the_end = len(since) >= _MOVES.first or any(_has_left(issue, move) for move in since)
    return is_under_way(record, issue) or not may_hide_the_end


def _ends(claim: Record, move: Node) -> bool:
    before, after = ((move[side] or {}).get("type") for side in ("fromState", "toState"))
    was_own, is_own = ((move[side] or {}).get("id") == claim.user["id"] for side in ("fromAssignee", "toAssignee"))
    return (before == "started" and after != "started") or (was_own and not is_own)


def _has_left(issue: Node, move: Node) -> bool:
    """Whether an issue that is not under way has been moved to where it is, and so is not about to be started.

    Linear merges quick changes into one entry, so the start itself may have left no trace. An entry that the issue
    does not reflect counts for nothing: it may be the start, which landed while the two were read.
    """
    if move["toState"]:
        return bool(move["toState"]["type"] == issue["state"]["type"])
    if move["toAssignee"]:
        return bool(move["toAssignee"]["id"] == (issue["assignee"] or {}).get("id"))
    return issue["assignee"] is None and move["updatedAt"] > move["createdAt"]


class Holder(Field):
    """The agent that holds an issue. A write that relies on it fails once a later record is another run's.

    It is stored as the number of the latest record and the word of its attempt.
    """

    is_worth_a_column = True
    write_hooks = "lql.queue.claim_hooks:HolderHooks"

    def __init__(self, name: str, **declared: Any) -> None:
        super().__init__(name, select=SELECTION, **declared)

    def shown(self, node: Node) -> Json:
        return (claim := holder(node)) and claim.agent

    def stored(self, node: Node) -> Json:
        last = latest(records(node))
        return [last.number, last.attempt] if last else [0, ""]

    def still_is(self, relied_on: Json, stored: Json) -> bool:
        """The write's own record may have landed, or Linear may not show it yet."""
        (seen, attempt), (number, last_attempt) = relied_on, stored
        return bool(number <= seen or last_attempt == attempt)
