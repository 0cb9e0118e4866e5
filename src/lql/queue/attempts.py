"""How often an issue has failed, and whether it waits for a person."""

from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues.past_attempts import all_comments, answers
from lql.linear.client import Linear
from lql.model import authorship, claims, threads, values
from lql.model.claims import Event, Reason
from lql.model.options import Option, Options
from lql.model.selections import Nested, Node, Selection

_USUAL_MOST = 3
LEASE = Option(
    "lease",
    values.duration,
    "TIME",
    "free it after so long, such as 45m, unless this agent writes to it or claims it again",
    aliases="ttl expires expire-after lease-time",
)
MAX_ATTEMPTS = Option(
    "max-attempts",
    values.count,
    "N",
    f"after N failures, not {_USUAL_MOST}, an issue waits for a person's comment",
    aliases="attempts max-tries max-failures",
)
_LATEST = Nested("comments", authorship.PARTS, 3, sample_as="remarks")
SELECTION: Selection = (*claims.SELECTION, _LATEST)
"""What `standing` needs."""


class Standing(NamedTuple):
    """How often an issue has failed, and why it waits for a person, if it does. `question` is an id."""

    failures: int
    parked_for: Reason = Reason.NONE
    question: str = ""


def most_allowed(options: Options) -> int:
    return options.get(MAX_ATTEMPTS) or _USUAL_MOST


def failures(issue: Node) -> int:
    """A lease that has run out is a failure that no record has counted yet."""
    last = claims.latest(claims.records(issue))
    return last.failures + (last.event is not Event.RELEASE and bool(claims.abandoned(issue))) if last else 0


def standing(linear: Linear | None, issue: Node, most: int = _USUAL_MOST) -> Standing:
    """A person's comment on a parked issue gives it a new start. With no `linear`, only the latest comments count."""
    last, failed = claims.latest(claims.records(issue)), failures(issue)
    if last is None:
        return Standing(failed)
    if last.question and (question := _latest_question(linear, issue, last)):
        is_answered = _is_answered(linear, issue, claims.seconds(question["createdAt"]))
        return Standing(0) if is_answered else Standing(failed, Reason.ASKED, question["id"])
    if failed < most:
        return Standing(failed)
    # The last attempt began without what was said during it.
    began = next((each for each in claims.records(issue) if each.number == last.follows), last)
    since = claims.seconds(began.at if last.holds_back and began.event is not Event.RELEASE else last.at)
    return Standing(0) if _is_answered(linear, issue, since) else Standing(failed, Reason.FAILED)


def _latest_question(linear: Linear | None, issue: Node, last: claims.Record) -> Node | None:
    """One that was deleted, as by an undo, parks nothing, but an earlier one still does."""
    if found := next((each for each in issue[_LATEST.key]["nodes"] if each["id"] == last.question), None):
        return dict(found)
    if linear is None:
        return {"id": last.question, "createdAt": last.at}
    comments = all_comments(linear, issue)
    asked = {each.question for each in claims.records(issue, comments)}
    return next((each for each in reversed(comments) if each["id"] in asked), None)


def _is_answered(linear: Linear | None, issue: Node, since: float) -> bool:
    latest = issue[_LATEST.key]["nodes"]
    if authorship.from_people(latest, since):
        return True
    may_hide_one = len(latest) == _LATEST.first and all(claims.seconds(each["createdAt"]) > since for each in latest)
    return bool(linear and may_hide_one and authorship.from_people(all_comments(linear, issue), since))


def asked_before(linear: Linear, issue: Node, question: str) -> str | None:
    """The id of that very question, if no person has spoken since an agent asked it. Raises if one has answered it."""
    comments = all_comments(linear, issue)
    same = [each for each in comments if authorship.is_signed(each["id"]) and each["body"].strip() == question.strip()]
    if not same:
        return None
    since = claims.seconds(same[-1]["createdAt"])
    if said := answers(issue, comments, since).get(same[-1]["id"]):
        message = f"That was asked on {issue['identifier']} before, and {threads.author(said[-1])} has answered."
        hint = "Go by the answer, or add --again to ask a second time."
        raise LqlError(Fault.DUPLICATE, message, hint=hint, answer="\n\n".join(each["body"] for each in said))
    return None if authorship.from_people(comments, since) else same[-1]["id"]
