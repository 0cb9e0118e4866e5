"""What people have said to an agent: their comments on an issue that it holds, or waits on.

Digests of those that it has been shown are kept in the state folder, so each comes once.
"""

from collections.abc import Sequence
from itertools import takewhile

from lql.model import authorship, claims, dates
from lql.model.command import FIELDS, JQ
from lql.model.results import Result, Row
from lql.model.selections import Nested, Node, Selection
from lql.model.threads import author
from lql.model.words import excerpt
from lql.runtime.session import Session
from lql.settings.state import digest

COMMENTS = Nested("comments", (*authorship.PARTS, *authorship.THREAD, "editedAt user{displayName} botActor{name}"), 25)
SELECTION: Selection = ("id identifier", *claims.RECORDS, COMMENTS)
_IN_RECEIPT = "receipt"
_HOLDING = (claims.Event.CLAIM, claims.Event.TAKE_OVER)


def from_people(issue: Node, since: str) -> list[Node]:
    return authorship.from_people(issue["comments"]["nodes"], claims.seconds(since) if since else 0)


def held_since(issue: Node, agent: str | None) -> str | None:
    """When the agent last took the issue, unless another has since."""
    own = list(takewhile(lambda record: record.agent == agent, reversed(claims.records(issue))))
    return next((record.at for record in own if record.event in _HOLDING), None)


def start_of_wait(session: Session, issue: Node) -> str:
    """An answer may come before the wait begins, so that counts from the agent's standing question or last word.

    A workpad counts only if the agent has said nothing else. With no word at all, the wait counts from now.
    """
    agent, comments, records = session.settings.agent, issue["comments"]["nodes"], claims.records(issue)
    last = claims.latest(records)
    if last and last.reason is claims.Reason.ASKED and agent in (None, last.agent):
        return str(next((each["createdAt"] for each in comments if each["id"] == last.question), last.at))
    own = [each for each in comments if agent and authorship.is_by(each["id"], agent)]
    said = [*filter(None, [last_word(issue, agent)]), *(each.at for each in records if agent in (None, each.agent))]
    return str(max(said or [each["createdAt"] for each in own or comments], default=""))


def last_word(issue: Node, agent: str | None) -> str:
    """When the agent last commented, if it has. Its workpad does not count."""
    own = (each for each in issue["comments"]["nodes"] if agent and authorship.is_by(each["id"], agent))
    return max(
        (e["createdAt"] for e in own if not e["body"].startswith(authorship.workpad_heading(agent or ""))), default=""
    )


def tell(session: Session, issue: Node, since: str, way: str = _IN_RECEIPT) -> list[Row]:
    """Return the comments that this agent has not been shown in that way, which it has once the answer is out.

    A receipt may go unread, so it does not keep a comment from a wait.
    """
    new = _untold(session, issue, since, way)

    def mark_told() -> None:
        for note in {_note_about(session, issue, each) for each in (way, _IN_RECEIPT)}:
            session.state.write_note(note, " ".join([session.state.read_note(note) or "", *map(_mark, new)]))

    session.once_shown += [mark_told] * bool(new)
    return [
        {
            "id": each["id"],
            "author": author(each),
            "created": dates.local(each["createdAt"]).strftime("%Y-%m-%d %H:%M"),
            "body": each["body"],
            **authorship.replied_to(each),
        }
        for each in new
    ]


def _untold(session: Session, issue: Node, since: str, way: str = _IN_RECEIPT) -> list[Node]:
    told = session.state.read_note(_note_about(session, issue, way)) or ""
    # The holder goes by an answer from before its claim, so it must hear of a correction.
    edited = [
        e for e in from_people(issue, "") if way == _IN_RECEIPT and e["createdAt"] <= since < (e["editedAt"] or "")
    ]
    return [each for each in (*edited, *from_people(issue, since)) if _mark(each) not in told]


def _mark(comment: Node) -> str:
    """An edit makes a comment new again."""
    return digest(comment["id"] + comment["body"])


def _note_about(session: Session, issue: Node, way: str) -> str:
    return f"comments on {issue['id']} shown to {session.settings.agent} in a {way}"


def with_news(session: Session, result: Result, issues: Sequence[Node]) -> Result:
    """Add them to a write's receipt. Where that has no room for them they are named on stderr, and stay new."""
    has_room = session.form in ("toon", "json") and not (FIELDS in session.options or JQ in session.options)
    held = [(issue, since) for issue in issues if (since := held_since(issue, session.settings.agent))]
    for issue, since in held:
        if has_room and isinstance(result.data, dict) and len(held) == 1:
            added = {"new_comments": rows} if (rows := tell(session, issue, since)) else {}
            return result._replace(data=result.data | added, brief=result.brief and result.brief | added)
        for each in _untold(session, issue, since):
            name_on_stderr(session, issue, author(each), each["body"])
    return result


def name_on_stderr(session: Session, issue: Node, by: str | None, body: str) -> None:
    name = issue["identifier"]
    session.console.note(f"{by} has commented on {name}: {excerpt(body, 200)}  # lql comments {name}")
