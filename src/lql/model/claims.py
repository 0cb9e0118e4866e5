"""Which agent holds an issue, as its comments record it.

Linear has no compare-and-swap, but it refuses a second comment with the same id. So each claim, take-over and release
is a numbered comment, whose id follows from the issue and the number. Agents that race compute the same id, and
Linear admits one of them.

A record is a JSON list of seven values, and then an object with whatever else it has to say. Release 0.2.0 writes and
reads the seven alone. A lease follows in a code span of its own, which is all that a renewal edits.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from lql.model import clock, dates, values
from lql.model.fields import Field
from lql.model.results import Json
from lql.model.selections import Nested, Node, Selection

MARK = "lql-claim"
_LEASE_MARK = "lql-lease"
_LEASE = rf" `{_LEASE_MARK} (\d+(?:\.\d+)?)s \w+`\s*\Z"
_OPENINGS = ("Claimed by `", "Taken over by `", "Released by `")
HOLDING_FIELDS = ("state", "assignee", "delegate")
"""The fields that a claim sets, and a change to which can end it."""
SECONDS_TO_FINISH = 60
"""After so long, an agent that has written a record and not changed the issue to match is taken to have died."""
COMMENT_PARTS: Selection = ("id body createdAt updatedAt user{id displayName app}",)
RECORDS: Selection = (
    "state{id type} assignee{id} delegate{id}",
    Nested("comments", COMMENT_PARTS, 5, sample_as="claims", where=f'{{body:{{contains:"{MARK}"}}}}'),
)
"""What `records` needs."""
_MOVE = "createdAt updatedAt fromState{type} toState{type} fromAssignee{id} toAssignee{id}"
_MOVES = Nested("history", (_MOVE, "fromDelegate{id} toDelegate{id}"), 10, sample_as="moves")
SELECTION: Selection = (*RECORDS, _MOVES)
"""What `holder` needs."""


class Event(StrEnum):
    CLAIM = "claim"
    TAKE_OVER = "take-over"
    RELEASE = "release"


class Reason(StrEnum):
    """Why a release was made, or a claim was free to be made."""

    NONE = ""
    FAILED = "failed"
    ASKED = "asked"
    HANDED_ON = "handed-on"
    LAPSED = "lapsed"


class Record(NamedTuple):
    """What one comment records.

    follows       the number of the latest record that its writer saw. It is less than `number - 1` if people have
                  deleted comments, whose ids stay taken.
    attempt       a random word, so that two runs never write the same comment and take it for their own.
    state_id      the issue's state before the claim, which a release restores. `was_assigned` likewise.
    held_in       the state in which the claim holds the issue. In any other, it has been moved on.
    is_review     the claim took the issue up in a later state than the team's first started one.
    failures      the attempts that have failed so far.
    question      the id of the comment that asks. Later records carry it on until a person has answered.
    undoes        the number of its agent's first record that has been undone.
    window        the MCP server that claimed.
    view          the saved view that offered the issue.
    lease         the seconds for which a claim holds after `renewed_at`. With 0 it lasts.
    why           what made the attempt fail.
    user          the key's user, with `id` and `displayName`. It and the times come from Linear.
    """

    number: int
    follows: int
    event: Event
    agent: str
    attempt: str
    state_id: str = ""
    was_assigned: bool = False
    held_in: str = ""
    is_review: bool = False
    reason: Reason = Reason.NONE
    failures: int = 0
    question: str = ""
    undoes: int = 0
    window: str = ""
    view: str = ""
    lease: float = 0
    why: str = ""
    user: Node = {}
    at: str = ""
    renewed_at: str = ""

    def is_by(self, agent: str | None, user_id: str, window: str = "") -> bool:
        """Two MCP servers with one name are two agents. A command line with that name may act for either."""
        is_same_window = not (window and self.window) or window == self.window
        return self.agent == agent and self.user["id"] == user_id and is_same_window

    @property
    def holds_back(self) -> bool:
        """A release that parks its issue or counts a failure, which the next agent must not miss."""
        return self.event is Event.RELEASE and self.reason in (Reason.FAILED, Reason.ASKED, Reason.LAPSED)

    @property
    def role(self) -> str:
        return role_of(self.user)

    @property
    def since(self) -> str:
        return dates.local(self.at).strftime("%Y-%m-%d %H:%M")

    @property
    def expires(self) -> float:
        return seconds(self.renewed_at) + self.lease if self.lease else float("inf")

    @property
    def has_expired(self) -> bool:
        return self.expires <= clock.current().linear_time()

    @property
    def is_overdue(self) -> bool:
        return seconds(self.at) + SECONDS_TO_FINISH <= clock.current().linear_time()


_LISTED = Record._fields.index("held_in")
_NAMED = Record._fields[_LISTED : Record._fields.index("lease")]


def seconds(stamp: str) -> float:
    return dates.local(stamp).timestamp()


def is_made_up(agent: str | None) -> bool:
    """Whether it is a name that lql gives to an agent that has none."""
    return bool(re.fullmatch(r"agent-[0-9a-f]{6}", agent or ""))


def role_of(user: Node) -> str:
    """The field that a claim gives to its user. An app cannot be an assignee."""
    return "delegate" if user.get("app") else "assignee"


def owners(issue: Node, user_id: str) -> set[str]:
    """Whose work the issue is. An assignee who has delegated it to this user has handed it over."""
    assignee, delegate = (issue[role] and issue[role]["id"] for role in ("assignee", "delegate"))
    return {user_id} if delegate == user_id else set(filter(None, (assignee, delegate)))


def is_given_away(issue: Node, user_id: str) -> bool:
    return bool(owners(issue, user_id) - {user_id})


def comment_id(issue_uuid: str, number: int) -> str:
    from lql.model.uuids import derived_uuid

    return derived_uuid(f"{MARK} {issue_uuid} {number}")


def comment_body(record: Record, taken_from: str = "") -> str:
    """A sentence for people, and then a line for lql."""
    import json

    agent, earlier = as_code(record.agent), as_code(taken_from)
    sentence = {
        Event.CLAIM: f"Claimed by {agent}",
        Event.TAKE_OVER: f"Taken over by {agent} from {earlier}",
        Event.RELEASE: f"Released by {agent}" + f" for {earlier}" * bool(taken_from),
    }[record.event] + {
        Reason.FAILED: f", as attempt {record.failures} failed",
        Reason.ASKED: ", until a person answers",
        Reason.HANDED_ON: ", and handed on",
        Reason.LAPSED: ", whose lease ran out" + f", so attempt {record.failures} failed" * record.holds_back,
    }.get(record.reason, "")
    named = {name: value for name in _NAMED if (value := getattr(record, name))}
    written = json.dumps([*record[:_LISTED], *[named] * bool(named)], separators=(",", ":")).replace("`", "\\u0060")
    body = "\n\n".join(filter(None, [f"{sentence}.", record.why, f"`{MARK} {written}`"]))
    return with_lease(body, record.lease, "new") if record.lease else body


def with_lease(body: str, lease: float, word: str) -> str:
    """A new `word` makes it an edit, so that Linear dates the comment anew."""
    return f"{without_lease(body)} `{_LEASE_MARK} {lease:.10g}s {word}`"


def without_lease(body: str) -> str:
    return re.sub(_LEASE, "", body)


def as_code(name: str) -> str:
    """In a code span, a name can be no link or mention."""
    return f"`{' '.join(name.replace('`', ' ').split())}`"


def parse(issue_uuid: str, comment: Node) -> Record | None:
    """Return what a comment records. One that only quotes a record has the wrong id, and records nothing."""
    record = written_in(comment["body"])
    if record and comment["user"] and comment["id"] == comment_id(issue_uuid, record.number):
        return record._replace(
            user=comment["user"], at=comment["createdAt"], renewed_at=comment.get("updatedAt") or comment["createdAt"]
        )
    return None


def is_record(comment: Node) -> bool:
    """A comment that quotes a record does not begin as one."""
    return comment["body"].startswith(_OPENINGS) and written_in(comment["body"]) is not None


def without_records(issue: Node) -> Node:
    """The issue with only the comments that someone wrote."""
    return issue | {"comments": {"nodes": [each for each in issue["comments"]["nodes"] if not is_record(each)]}}


def written_in(body: str) -> Record | None:
    prose, mark, rest = body.rpartition(f"`{MARK} ")
    if not mark:
        return None
    import json

    try:
        number, follows, event, agent, attempt, state_id, was_assigned, *more = json.loads(rest.partition("`")[0])
        known = int(number), int(follows), Event(event), str(agent), str(attempt), str(state_id), bool(was_assigned)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    lease, why = re.search(_LEASE, body), prose.partition("\n")[2].strip()
    return Record(*known, lease=float(lease[1]) if lease else 0, why=why, **_understood(more))


def _understood(more: list[Json]) -> dict[str, Any]:
    """What a later release may add is passed over, so that its claims still count."""
    named, understood = more[0] if more and isinstance(more[0], dict) else {}, {}
    for name in named.keys() & _NAMED:
        with suppress(ValueError, TypeError, OverflowError):
            understood[name] = type(Record._field_defaults[name])(named[name])
    return understood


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
    claim = standing(issue)
    return claim if claim and not claim.has_expired else None


def standing(issue: Node) -> Record | None:
    """The claim that nothing has ended, unless time has."""
    last = latest(records(issue))
    return last if last and is_in_force(last, issue) else None


def abandoned(issue: Node) -> Record | None:
    """The record of an agent that has left the issue under way: its lease ran out, or it died in mid-release."""
    last = latest(records(issue))
    if last is None or is_moved_on(last, issue):
        return None
    if last.event is not Event.RELEASE:
        return last if last.has_expired and is_in_force(last, issue) else None
    is_untouched = all(max(move["createdAt"], move["updatedAt"]) <= last.at for move in issue["moves"]["nodes"])
    return last if last.held_in and last.is_overdue and is_under_way(last, issue) and is_untouched else None


def failed_attempts(found: Sequence[Record]) -> list[Record]:
    """Each release that counted a failure, and each claim whose lease a later record found to have run out."""
    lapsed = {each.follows for each in found if each.reason is Reason.LAPSED}
    return [each for each in found if each.reason is Reason.FAILED or each.number in lapsed]


def is_undone(record: Record, among: Iterable[Record]) -> bool:
    return any(each.agent == record.agent and 0 < each.undoes <= record.number <= each.number for each in among)


def is_left_started(claim: Record, issue: Node) -> bool:
    """Whether only an unassignment has ended the claim. Nobody has the issue then, and no queue offers it."""
    return claim.event is not Event.RELEASE and issue["state"]["id"] == claim.held_in and not issue[claim.role]


def is_interrupted(claim: Record, issue: Node) -> bool:
    """Whether one change has ended the claim, and the issue has since been put back under way."""
    ends = sum(_ends(claim, move) for move in issue["moves"]["nodes"] if move["createdAt"] > claim.at)
    return claim.event is not Event.RELEASE and ends == 1 and is_under_way(claim, issue)


def is_moved_on(record: Record, issue: Node) -> bool:
    """Whether the issue is in a later state than its claim put it in, such as a review."""
    return bool(issue["state"]["type"] == "started" and record.held_in not in ("", issue["state"]["id"]))


def require_history(issue: Node) -> None:
    """Raise if Linear no longer gives the history, before a claim is made whose end could not be told."""
    issue["moves"]["nodes"]


def is_under_way(claim: Record, issue: Node) -> bool:
    """Whether the issue is as a finished claim leaves it: started, and assigned to the key's user."""
    return bool(issue["state"]["type"] == "started" and (issue[claim.role] or {}).get("id") == claim.user["id"])


def is_in_force(record: Record, issue: Node) -> bool:
    """A claim ends when its issue is closed, given to another person, unassigned, or moved back.

    An issue that is not under way may be one that its winner is about to start, and one that is may have been closed
    and started anew. Only its history tells which.
    """
    assignee = issue[record.role] and issue[record.role]["id"]
    if record.event is Event.RELEASE or issue["state"]["type"] in values.CLOSED_TYPES:
        return False
    if assignee not in (None, record.user["id"]) and record.event is Event.CLAIM:
        return False
    since = [move for move in issue["moves"]["nodes"] if max(move["createdAt"], move["updatedAt"]) > record.at]
    if any(_ends(record, move) for move in since if move["createdAt"] > record.at):
        return False
    may_hide_the_end = len(since) >= _MOVES.first or any(_has_left(issue, move, record.role) for move in since)
    return is_under_way(record, issue) or not may_hide_the_end


def _ends(claim: Record, move: Node) -> bool:
    before, after = ((move[side] or {}).get("type") for side in ("fromState", "toState"))
    sides = (move[f"{side}{claim.role.title()}"] for side in ("from", "to"))
    was_own, is_own = ((user or {}).get("id") == claim.user["id"] for user in sides)
    return (before == "started" and after != "started") or (was_own and not is_own)


def _has_left(issue: Node, move: Node, role: str) -> bool:
    """Whether an issue that is not under way has been moved to where it is, and so is not about to be started.

    Linear merges quick changes into one entry, so the start itself may have left no trace. An entry that the issue
    does not reflect counts for nothing: it may be the start, which landed while the two were read.
    """
    if move["toState"]:
        return bool(move["toState"]["type"] == issue["state"]["type"])
    if given_to := move[f"to{role.title()}"]:
        return bool(given_to["id"] == (issue[role] or {}).get("id"))
    return issue[role] is None and move["updatedAt"] > move["createdAt"]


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
