"""What earlier agents made of an issue, for whoever takes it up: failures, questions, answers and a hand-over."""

from collections.abc import Iterator
from itertools import zip_longest

from lql.linear import names
from lql.linear.client import Linear
from lql.model import authorship, claims, threads, values
from lql.model.claims import Event, Reason, Record
from lql.model.issue import ISSUE
from lql.model.results import Row, without_empty
from lql.model.selections import Nested, Node

_ALL = Nested("comments", (*claims.COMMENT_PARTS, *authorship.PARTS, *threads.COMMENT_PARTS), 100)


def past(linear: Linear, issue: Node) -> Row:
    """It needs `claims.SELECTION`, and costs a request only for an open issue whose records show a past."""
    left_by = claims.abandoned(issue)
    has_past = left_by or any(each.failures or each.reason or each.question for each in claims.records(issue))
    if (
        not (has_past or _ended_in_linear(issue, claims.records(issue)))
        or issue["state"]["type"] in values.CLOSED_TYPES
    ):
        return {}
    comments = all_comments(linear, issue)
    by_id, everything = {each["id"]: each for each in comments}, claims.records(issue, comments)
    records = [each for each in everything if not claims.is_undone(each, everything)]
    failed: list[Row] = []
    asked: dict[str, Row] = {}
    handed_on, moments = None, [each.at for each in _ended_in_linear(issue, records)]
    for before, record in zip([None, *records], records, strict=False):
        began = (before or record).at
        if record.reason is Reason.FAILED:
            failed.append({"agent": record.agent, "why": record.why})
        elif record.reason is Reason.LAPSED and before:
            failed.append(_lapse(before))
        elif record.reason is Reason.ASKED and (question := by_id.get(record.question)):
            asked.setdefault(question["id"], {"agent": record.agent, "question": question["body"]})
            began = question["createdAt"]
        else:
            handed_on = _last_words(comments, record, began) if record.reason is Reason.HANDED_ON else handed_on
            continue
        moments.append(began)
    if left_by and left_by.event is not Event.RELEASE and left_by.number == records[-1].number:
        failed.append(_lapse(left_by))
        moments.append(left_by.at)
    said = answers(comments, claims.seconds(min(moments))) if moments else ()
    return without_empty(
        {
            "failed_attempts": failed,
            "questions": list(asked.values()),
            "answers": [{"author": threads.author(each), "body": each["body"]} for each in said],
            "handed_on": handed_on,
        }
    )


def answers(comments: list[Node], since: float) -> Iterator[Node]:
    later = (each for each in comments if claims.seconds(each["createdAt"]) > since)
    return filter(authorship.is_from_a_person, later)


def all_comments(linear: Linear, issue: Node) -> list[Node]:
    """Oldest first. They are kept in the issue, so they are read once."""
    if "all_comments" not in issue:
        found = names.fetch(linear, ISSUE, issue["id"], ("id", _ALL))["comments"]["nodes"]
        issue["all_comments"] = sorted(found, key=lambda comment: comment["createdAt"])
    return list(issue["all_comments"])


def _ended_in_linear(issue: Node, records: list[Record]) -> list[Record]:
    """The claims that a change to the issue has ended, with no record. Whoever made it may have said why."""
    standing = claims.standing(issue)
    return [
        record
        for record, following in zip_longest(records, records[1:])
        if record.event is not Event.RELEASE and (following.event is Event.CLAIM if following else standing is None)
    ]


def _lapse(claim: Record) -> Row:
    return {"agent": claim.agent, "why": "its lease ran out"}


def _last_words(comments: list[Node], release: Record, claimed_at: str) -> Row | None:
    """A workpad is edited in place, so a comment counts from its last edit."""
    own = [each for each in comments if authorship.is_by(each["id"], release.agent) and each["createdAt"] <= release.at]
    last = max(own, key=lambda each: each["updatedAt"], default=None)
    return {"agent": release.agent, "comment": last["body"]} if last and last["updatedAt"] >= claimed_at else None
