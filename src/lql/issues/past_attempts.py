"""What earlier agents made of an issue, for whoever takes it up: failures, questions, answers and a hand-over."""

from itertools import zip_longest

from lql.linear import names
from lql.linear.client import Linear
from lql.model import authorship, claims, threads, values
from lql.model.claims import Event, Reason, Record
from lql.model.issue import ISSUE
from lql.model.results import Row, without_empty
from lql.model.selections import Nested, Node

_ALL = Nested("comments", (*claims.COMMENT_PARTS, *authorship.PARTS, *authorship.THREAD, *threads.COMMENT_PARTS), 100)


def past(linear: Linear, issue: Node) -> Row:
    """It needs `claims.SELECTION`, and costs a request only for an open issue whose records show a past."""
    left_by, latest = claims.abandoned(issue), claims.records(issue)
    has_past = left_by or any(each.failures or each.reason or each.question for each in latest)
    if not (has_past or _ended_in_linear(issue, latest)) or issue["state"]["type"] in values.CLOSED_TYPES:
        return {}
    comments = all_comments(linear, issue)
    everything = claims.records(issue, comments)
    records = [each for each in everything if not claims.is_undone(each, everything)]
    failed = [each for each in claims.failed_attempts(everything) if each in records]
    if left_by and left_by.event is not Event.RELEASE and left_by.number == everything[-1].number:
        failed.append(left_by)
    askers = _askers(everything)
    began = min([*(each["createdAt"] for each in comments if each["id"] in askers), everything[0].at])
    said = answers(issue, comments, claims.seconds(began))
    questions = [
        {"agent": askers[each["id"]], "question": each["body"], "answer": _as_one(said.get(each["id"], []))}
        for each in comments
        if each["id"] in askers
    ]
    remarks = [{"author": threads.author(e), "body": e["body"], **authorship.replied_to(e)} for e in said.get("", [])]
    return without_empty(
        {
            "failed_attempts": [{"agent": each.agent, "why": each.why or "its lease ran out"} for each in failed],
            "from_people": remarks,
            "questions": questions,
            "handed_on": _handed_on(issue, comments, records),
        }
    )


def answers(issue: Node, comments: list[Node], since: float) -> dict[str, list[Node]]:
    """What people have said since then, by the id of the question that it answers, or else by "".

    A reply belongs to its thread, and any other comment to the last question before it.
    """
    askers = _askers(claims.records(issue, comments))
    asked = [each for each in comments if each["id"] in askers]
    found: dict[str, list[Node]] = {}
    for comment in authorship.from_people(comments, since):
        thread = authorship.thread_of(comment)
        fitting = (q for q in reversed(asked) if q["createdAt"] < comment["createdAt"])
        question = next((q["id"] for q in fitting if not thread or thread["id"] == q["id"]), "")
        found.setdefault(question, []).append(comment)
    return found


def _askers(records: list[Record]) -> dict[str, str]:
    """Who first asked each question, by its id."""
    return {each.question: each.agent for each in reversed(records) if each.reason is Reason.ASKED}


def _as_one(said: list[Node]) -> str | None:
    return "\n".join(f"{threads.author(each)}: {each['body']}" for each in said) or None


def all_comments(linear: Linear, issue: Node) -> list[Node]:
    """Oldest first. They are kept in the issue, so they are read once."""
    if "all_comments" not in issue:
        found = names.fetch(linear, ISSUE, issue["id"], ("id", _ALL))["comments"]["nodes"]
        issue["all_comments"] = sorted(found, key=lambda comment: comment["createdAt"])
    return list(issue["all_comments"])


def _ended_in_linear(issue: Node, records: list[Record]) -> bool:
    """Whether a change to the issue has ended a claim, with no record. Whoever made it may have said why."""
    return any(
        record.event is not Event.RELEASE and (after.event is Event.CLAIM if after else not claims.standing(issue))
        for record, after in zip_longest(records, records[1:])
    )


def _handed_on(issue: Node, comments: list[Node], records: list[Record]) -> Row | None:
    """The words of the last agent to hand it on, or of a later reviewer, however that one's claim has ended."""
    for claim, end in reversed([*zip_longest(records, records[1:])]):
        is_handed_on = end is not None and end.reason is Reason.HANDED_ON
        is_reviewed = claim.is_review and claim.event is not Event.RELEASE
        is_over = end is not None or not (claims.standing(issue) and claims.is_under_way(claim, issue))
        said = _last_words(comments, claim, end) if is_handed_on or (is_reviewed and is_over) else None
        if said or is_handed_on:
            return said
    return None


def _last_words(comments: list[Node], claim: Record, end: Record | None) -> Row | None:
    """What the agent wrote under that claim, and its one workpad, however old."""
    heading, said = authorship.workpad_heading(claim.agent), dict[str, str]()
    for each in (each for each in comments if authorship.is_by(each["id"], claim.agent)):
        kind = "workpad" if each["body"].startswith(heading) else "comment"
        if (end is None or each["createdAt"] <= end.at) and (kind == "workpad" or each["updatedAt"] >= claim.at):
            said[kind] = f"{said.get(kind, '')}\n\n{each['body'].removeprefix(heading).strip()}".strip()
    return {"agent": claim.agent, **said} if said else None
