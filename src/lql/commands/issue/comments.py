"""Comments: post, read, reply, edit, delete and resolve."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lql.errors import Fault, LqlError
from lql.handlers import display, mutate
from lql.handlers.options import ALL, BODY_FILE, ID, LIMIT, hidden
from lql.linear import names
from lql.model import values
from lql.model.command import Command, Risk, Stdin
from lql.model.fields import Node, merged
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.kinds.common import BODY
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.model.threads import FIRST_REPLY
from lql.output import rust_json
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.plan import comments
from lql.writes.plan.field_changes import FieldChange
from lql.writes.plan.objects import Targets, Update, plan_update
from lql.writes.steps import Action, Plan, Step

COMMENT_ID = Option("id", values.uuid, "COMMENT", "a comment's UUID", aliases="comment-id", fits=values.is_uuid)
REPLY_TO = Option(
    "reply-to",
    values.uuid,
    "COMMENT",
    "the comment to answer",
    aliases="parent thread reply in-reply-to",
    shared={"p": None},
)
_OWNERS = ("issue", "project", "epic")


def commenting(
    name: str,
    summary: str,
    run: Callable[..., Result],
    example: str,
    target: Option[str],
    *own: Option[Any],
    **declared: Any,
) -> Command:
    """A command that takes a body: inline, from a file or from a pipe."""
    return Command(
        name,
        summary,
        run,
        (example,),
        (BODY_FILE, *own),
        positional=(target, BODY),
        required=(target,),
        risk=Risk.WRITE,
        stdin=Stdin(BODY, 10, required=True),
        valueless={"stdin": "--body -"},
        advice=dict.fromkeys(
            ("edit-last", "delete-last", "last"), "A comment is named by its UUID. To find it: lql comments ID"
        ),
        **declared,
    )


def body_of(session: Session, options: Options) -> str:
    return comments.with_mentions(session.linear, options[BODY], session.console.note)


def _post(session: Session, options: Options) -> Result:
    ref, writer = options[ID], session.writer

    def plan() -> Plan:
        # Linear takes the identifier as it is, so a real run needs no read first.
        issue = (
            names.fetch(session.linear, ISSUE, ref, ISSUE.selection([]))
            if writer.dry_run or REPLY_TO in options
            else None
        )
        owners = {"issue": issue["identifier"] if issue else ref}
        if issue and REPLY_TO in options:
            comment = _read(session, options[REPLY_TO])
            if COMMENT.fields["issue"].stored(comment) != issue["id"]:
                hint = f"lql comments {ref}"
                raise LqlError(Fault.INVALID_VALUE, f"That comment is not on {ref}.", param=REPLY_TO.flag, hint=hint)
            owners["reply_to"] = _root_of(comment)
        return Plan([comments.commenting(ref, body_of(session, options), **owners)])

    try:
        return mutate.receipt(session, writer.run(plan, once=True))
    except LqlError as error:
        if error.fault is Fault.NO_SUCH_OBJECT and error.given is None:
            error.message, error.given = f"{ref} not found.", ref
        raise


def _read(session: Session, uuid: str) -> Node:
    return names.fetch(session.linear, COMMENT, uuid, COMMENT.write_selection())


def _root_of(comment: Node) -> str:
    """Threads are one level deep."""
    return str((comment["parent"] or comment)["id"])


def _reply(session: Session, options: Options) -> Result:
    def plan() -> Plan:
        comment = _read(session, options[COMMENT_ID])
        owner = next((COMMENT.fields[name] for name in _OWNERS if COMMENT.fields[name].stored(comment)), None)
        owners = {owner.name: owner.stored(comment)} if owner else {}
        subject = owner.shown(comment) if owner else comment["id"]
        return Plan([comments.commenting(subject, body_of(session, options), reply_to=_root_of(comment), **owners)])

    return mutate.receipt(session, session.writer.run(plan, once=True))


def _edit(session: Session, options: Options) -> Result:
    targets = Targets(COMMENT, [options[COMMENT_ID]])

    def plan() -> Plan:
        wish = FieldChange(COMMENT.fields["body"], [body_of(session, options)])
        return plan_update(session.linear, targets, Update(session.linear, COMMENT, [wish]))

    return mutate.receipt(session, session.writer.run(plan, targets.locks))


def _delete(session: Session, options: Options) -> Result:
    def step(comment: Node) -> Step:
        if comment["replies"]["nodes"]:
            session.console.warn(
                "it has replies, which Linear may delete with it; the journal will not have their text"
            )
        return steps.removing(COMMENT, comment)

    select = ("body", FIRST_REPLY)
    return mutate.receipt(session, mutate.each(session, Targets(COMMENT, [options[COMMENT_ID]]), step, select))


def _resolve(session: Session, options: Options, *, resolved: bool) -> Result:
    def step(comment: Node) -> Step:
        root = _read(session, _root_of(comment)) if comment["parent"] else comment
        return steps.flagging(COMMENT, root, Action.RESOLVE if resolved else Action.UNRESOLVE, resolved=resolved)

    return mutate.receipt(session, mutate.each(session, Targets(COMMENT, [options[COMMENT_ID]]), step))


def _list(session: Session, options: Options) -> Result:
    field = ISSUE.fields["comments"]
    issue = names.fetch(session.linear, ISSUE, options[ID], merged([*ISSUE.selection([field]), rust_json.COMMENTS]))
    every, limit = field.shown(issue), display.limit_of(options, None)
    latest = slice(-limit if limit else 0, None)
    rows = every[latest]
    return Result(
        rows,
        "comments",
        {"issue": issue["identifier"]},
        "these are the latest; drop --limit for all" if len(rows) < len(every) else None,
        brief=display.lean_comments(rows),
        script=rust_json.comment_list(issue["comments"]["nodes"], latest),
    )


def _on_one(
    name: str, summary: str, run: Callable[..., Result], also: tuple[str, ...] = (), risk: Risk = Risk.WRITE
) -> Command:
    example = f"lql {name} {_EXAMPLE_UUID}"
    return Command(
        name, summary, run, (example,), positional=(COMMENT_ID,), required=(COMMENT_ID,), risk=risk, also=also
    )


_EXAMPLE_UUID = "5d1c7b9e-3f6a-4c2d-9b1e-7a8f0c4d2e6b"

COMMANDS = (
    commenting(
        "comment",
        "Comment on an issue. An unambiguous @name becomes a real mention.",
        _post,
        'lql comment PROD-42 "Deployed"',
        ID,
        REPLY_TO,
        also=("comment create", "comment post", "comment on", "comment save", "note", "note create"),
    ),
    Command(
        "comments",
        "Read an issue's comments, oldest first, each reply after what it answers.",
        _list,
        ("lql comments PROD-42",),
        (LIMIT.but(help="the latest N alone"), *hidden(ALL)),
        positional=(ID,),
        required=(ID,),
        also=("comment list", "comment view"),
        valueless={"latest": "--limit 1", "last": "--limit 1"},
    ),
    commenting(
        "comment reply",
        "Answer a comment in its thread.",
        _reply,
        f'lql comment reply {_EXAMPLE_UUID} "Agreed"',
        COMMENT_ID,
        also=("reply",),
    ),
    commenting(
        "comment edit",
        "Replace the text of your comment.",
        _edit,
        f'lql comment edit {_EXAMPLE_UUID} "Fixed"',
        COMMENT_ID,
    ),
    _on_one("comment delete", "Delete a comment for good. The journal keeps its text.", _delete, risk=Risk.DESTRUCTIVE),
    _on_one("comment resolve", "Resolve a comment's thread.", partial(_resolve, resolved=True)),
    _on_one("comment unresolve", "Reopen a comment's thread.", partial(_resolve, resolved=False), ("comment reopen",)),
)
