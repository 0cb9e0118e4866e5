"""What earlier agents made of an issue, for whoever takes it up: failures, questions, answers and a hand-over."""

from itertools import pairwise, zip_longest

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
    left_by, latest = claims.abandoned(issue), claims.records(issue)
    has_past = left_by or any(each.failures or each.reason or each.question for each in latest)
    if not (has_past or _ended_in_linear(issue, latest)) or issue["state"]["type"] in values.CLOSED_TYPES:
        return {}
    comments = all_comments(linear, issue)
    by_id, everything = {each["id"]: each for each in comments}, claims.records(issue, comments)
    records = [each for each in everything if not claims.is_undone(each, everything)]
    failed = [each for each in claims.failed_attempts(everything) if each in records]
    if left_by and left_by.event is not Event.RELEASE and left_by.number == everything[-1].number:
        failed.append(left_by)
    asking = (each for each in reversed(everything) if each.reason is Reason.ASKED and each.question in by_id)
    askers = {each.question: each.agent for each in asking}
    began = min([*(by_id[each]["createdAt"] for each in askers), everything[0].at])
    questions, remarks = _conversation(comments, askers, authorship.from_people(comments, claims.seconds(began)))
    handing = [pair for pair in pairwise(records) if pair[1].reason is Reason.HANDED_ON]
    return without_empty(
        {
            "failed_attempts": [{"agent": each.agent, "why": each.why or "its lease ran out"} for each in failed],
            "from_people": remarks,
            "questions": questions,
            "handed_on": _last_words(comments, *handing[-1]) if handing else None,
        }
    )


def _conversation(comments: list[Node], askers: dict[str, str], said: list[Node]) -> tuple[list[Row], list[Row]]:
    """Each question with what people said next, and what they said before any. No answer can pass for another's."""
    questions: dict[str, Row] = {}
    remarks: list[Row] = []
    for each in comments:
        if each["id"] in askers:
            questions[each["id"]] = {"agent": askers[each["id"]], "question": each["body"], "answer": None}
        elif each in said and questions:
            question = questions.get((each["parent"] or {}).get("id", ""), [*questions.values()][-1])
            question["answer"] = "\n".join(
                filter(None, [question["answer"], f"{threads.author(each)}: {each['body']}"])
            )
        elif each in said:
            remarks.append({"author": threads.author(each), "body": each["body"]})
    return list(questions.values()), remarks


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


def _last_words(comments: list[Node], claim: Record, release: Record) -> Row | None:
    """What the agent wrote under that claim. A workpad is edited in place, so it counts from its last edit."""
    heading, said = authorship.workpad_heading(release.agent), dict[str, str]()
    for each in (each for each in comments if authorship.is_by(each["id"], release.agent)):
        if each["createdAt"] <= release.at and each["updatedAt"] >= claim.at:
            kind = "workpad" if each["body"].startswith(heading) else "comment"
            said[kind] = f"{said.get(kind, '')}\n\n{each['body'].removeprefix(heading).strip()}".strip()
    return {"agent": release.agent, **said} if said else None
