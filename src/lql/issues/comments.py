"""Comments: post, read, reply, edit, delete and resolve."""

from collections.abc import Callable, Sequence
from functools import partial
from shlex import join
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.request import flag_words
from lql.issues import comment_steps
from lql.issues.comment_options import (
    AUTHOR,
    COMMENT_ISSUE,
    COMMENT_REF,
    comment_ref,
    find_comment,
    look_up,
    misnamed_by_body,
    misnamed_by_surplus,
    reply_if_named,
)
from lql.linear import comment_lookup, names
from lql.model import claims, comment_refs, values
from lql.model.command import Command, Risk, Stdin
from lql.model.comment_refs import ById
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.kinds.common import BODY
from lql.model.options import Option, Options, file_option, switch
from lql.model.results import Default, Result, Row, Total
from lql.model.selections import Node, Selection, merged
from lql.model.threads import in_thread_order, threads
from lql.model.words import excerpt
from lql.objects import attached_files, display, limits, mutate
from lql.objects.attached_files import ATTACH
from lql.objects.crud import Noun
from lql.objects.options import ALL, ID, LATEST, LIMIT, hidden
from lql.objects.plan.field_changes import FieldChange
from lql.objects.plan.objects import Targets, Update, plan_each, plan_update
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.cascades import with_cascades
from lql.writes.steps import Action, Plan, Step

_KEYS = ("body", "author")
_BODY_FILE = file_option(
    BODY,
    "file",
    aliases="body-file body-from-file message-file comment-file from-file template",
    shared=dict.fromkeys("Ff"),
)
REPLY_TO = Option(
    "reply-to",
    comment_refs.parse,
    "COMMENT",
    "the comment to answer: its id or URL, last or @name",
    aliases="parent thread reply in-reply-to",
    shared={"p": None},
)
_FIRST = Option("first", values.count, "N", "the earliest N alone", aliases="head top")
_CLAIMS = switch(
    "claims", "the records of claims and releases too", aliases="include-claims with-claims show-claims records"
)
_RESOLVE = switch("resolve", "resolve the thread too", aliases="resolved and-resolve")
_ATTACH = ATTACH.but(instead_of=BODY)
_START_OF_THREAD = 80


def commenting(
    name: str,
    summary: str,
    run: Callable[..., Result],
    example: str,
    target: Option[Any],
    *own: Option[Any],
    **declared: Any,
) -> Command:
    """Declare a command that takes a body: inline, from a file or from a pipe."""
    return Command(
        name,
        summary,
        run,
        (example,),
        (_BODY_FILE, *own),
        positional=(target, BODY),
        required=(target,),
        risk=Risk.WRITE,
        stdin=Stdin(BODY, 10, required=True, if_twice=_as_reply if REPLY_TO in own else None),
        keys=_KEYS,
        **declared,
    )


def command_on(
    noun: Noun, text: str, places: Callable[[Node], Sequence[Row]], select: Selection = (), owner: str = ""
) -> Command:
    """`NOUN comment`, with `text` in its example.

    `places` says where the comment goes, given the object with `select`: the owner fields of each copy of it.
    `owner` is the field that holds the object, if that is not named after its kind.
    """

    def run(session: Session, options: Options) -> Result:
        def plan() -> Plan:
            kind = noun.kind
            node = names.fetch(session.linear, kind, options[noun.ref], merged([*kind.selection([]), *select]))
            owners, body = places(node), body_of(session, options)
            copies = [comment_steps.commenting(kind.label.shown(node), body, **owner) for owner in owners]
            return Plan(copies, all_or_nothing=len(copies) > 1)

        return mutate.receipt(session, session.writer.run(plan))

    name, does = f"{noun.word} comment", (f"comment create {owner or noun.kind.name}",)
    example = f'lql {name} {noun.example} "{text}"'
    return commenting(name, f"Comment on the {noun.word}.", run, example, noun.ref, does=does)


def body_of(session: Session, options: Options) -> str:
    """Return the text to post, with each @name turned into a mention."""
    return comment_steps.with_mentions(session.linear, options[BODY], session.console.note)


def _post(session: Session, options: Options) -> Result:
    ref, writer = options[ID], session.writer
    if _RESOLVE in options and REPLY_TO not in options:
        message, hint = "--resolve is for a reply.", f"Add {REPLY_TO.flag} last, or the comment's id."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=REPLY_TO.flag, hint=hint)

    def plan(options: Options) -> Plan:
        if REPLY_TO in options:
            return _plan_reply(session, options, _answered_on(session, ref, options))
        _refuse_id_as_text(session, ref)
        # Linear takes the identifier as it is, so only a dry run or an upload needs a read first.
        reads_first = writer.dry_run or ATTACH in options
        issue = names.fetch(session.linear, ISSUE, ref, ISSUE.selection([]))["identifier"] if reads_first else ref
        return Plan([comment_steps.commenting(ref, body_of(session, options), issue=issue)])

    try:
        return mutate.receipt(session, writer.run(attached_files.planner(session, options, BODY, plan)))
    except LqlError as error:
        if error.fault is Fault.NO_SUCH_OBJECT and error.given is None and REPLY_TO not in options:
            error.message, error.given = f"{ref} not found.", ref
        raise


def _refuse_id_as_text(session: Session, issue: str) -> None:
    """A comment's handle looks like a commit's hash, which is a fair thing to post, so only the issue can tell."""
    text = session.request.options.get(BODY) or ""
    if comment_refs.is_id(text) and comment_lookup.is_on(session.linear, text, issue):
        message = f"{text} is the id of a comment on {issue}, and would be posted as the text itself."
        hint = f"lql comment reply {issue} {text} TEXT  # to post the id itself, send it on stdin"
        raise LqlError(Fault.INVALID_VALUE, message, param=BODY.flag, hint=hint)


def _as_reply(options: Options, draft: str) -> LqlError | None:
    """`... | lql comment PROD-42 271a919f`: the piped text is the body, so the word names what it answers."""
    word = options.get(BODY) or ""
    if REPLY_TO in options or not comment_refs.is_id(word):
        return None
    rest = flag_words(options.without(ID, BODY).given)
    hint = join(["lql", "comment", "reply", options[ID], word, _BODY_FILE.flag, draft, *rest])
    message = f"There is text on stdin, so {word} may be the comment that it answers."
    return LqlError(Fault.UNEXPECTED_ARGUMENT, message, param="stdin", hint=hint)


def _answered_on(session: Session, issue: str, options: Options) -> str:
    """Return the UUID of the comment that --reply-to names."""
    try:
        return str(look_up(session, options[REPLY_TO], issue)["id"])
    except LqlError as error:
        is_about_comment = error.fault.type == "validation" or (error.fault is Fault.NO_SUCH_OBJECT and not error.given)
        error.param = REPLY_TO.flag if is_about_comment else error.param
        raise


def _read(session: Session, uuid: str) -> Node:
    return names.fetch(session.linear, COMMENT, uuid, COMMENT.write_selection())


def _plan_reply(session: Session, options: Options, answered: str) -> Plan:
    comment = _read(session, answered)
    reply = comment_steps.replying(comment, body_of(session, options))
    resolving = _resolving(session, comment, resolved=True) if _RESOLVE in options else []
    return Plan([reply, *(step._replace(subject=reply.subject) for step in resolving)])


def _resolving(session: Session, comment: Node, *, resolved: bool) -> list[Step]:
    root = _read(session, comment["parent"]["id"]) if comment["parent"] else comment
    return [steps.flagging(COMMENT, root, Action.RESOLVE if resolved else Action.UNRESOLVE, resolved=resolved)]


def _reply(session: Session, options: Options) -> Result:
    def plan(options: Options) -> Plan:
        return _plan_reply(session, options, find_comment(session, options))

    return mutate.receipt(session, session.writer.run(attached_files.planner(session, options, BODY, plan)))


def _write_to_comment(
    session: Session, options: Options, plan: Callable[[Targets], Plan], *, own: bool = False
) -> Result:
    """Carry out a plan for the comment that the line names."""
    ref = comment_ref(options)
    locks = Targets(COMMENT, [ref.uuid]).locks if isinstance(ref, ById) else []
    outcome = session.writer.run(lambda: plan(Targets(COMMENT, [find_comment(session, options, own=own)])), locks)
    return mutate.receipt(session, outcome)


def _edit(session: Session, options: Options) -> Result:
    def plan(targets: Targets) -> Plan:
        change = FieldChange(COMMENT.fields["body"], [body_of(session, options)])
        return plan_update(session.linear, targets, Update(session.linear, COMMENT, [change]))

    return _write_to_comment(session, options, plan, own=True)


def _delete(session: Session, options: Options) -> Result:
    def plan(targets: Targets) -> Plan:
        selection = COMMENT.write_selection(["body"])
        planned = plan_each(session.linear, targets, selection, lambda comment: [steps.removing(COMMENT, comment)])
        return with_cascades(session.linear, planned)

    return _write_to_comment(session, options, plan, own=True)


def _resolve(session: Session, options: Options, *, resolved: bool) -> Result:
    selection, resolving = COMMENT.write_selection(), partial(_resolving, session, resolved=resolved)
    return _write_to_comment(session, options, lambda targets: plan_each(session.linear, targets, selection, resolving))


def _list(session: Session, options: Options) -> Result:
    if _FIRST in options and LIMIT in options:
        raise display.conflict(_FIRST, LIMIT)
    field, by = ISSUE.fields["comments"], _FIRST if _FIRST in options else LIMIT
    issue = names.fetch(session.linear, ISSUE, options[ID], ISSUE.selection([field]))
    written = claims.without_records(issue)
    if _CLAIMS not in options and written["comments"]["nodes"] != issue["comments"]["nodes"]:
        session.show_default(Default("claims", "left out", _CLAIMS.flag))
        issue = written
    every, limit = threads(issue), limits.row_limit(session, options, None, by)
    comments = in_thread_order(issue["comments"]["nodes"])
    by_time = sorted(range(len(comments)), key=lambda at: comments[at]["createdAt"])
    shown = sorted(by_time[:limit] if by is _FIRST else by_time[-(limit or 0) :])
    rows = [every[at] for at in shown]
    table = limits.table(session, "comments", rows, Total(len(every)), {"issue": issue["identifier"]}, by=by)
    return table._replace(brief=_brief(every, shown), source=[comments[at] for at in shown])


def _brief(every: list[Row], shown: Sequence[int]) -> list[Row]:
    """The comments at those places. If the start of a thread is cut, its replies say in `answers` how it began."""
    short = display.with_handles(every)
    cut = {every[at]["id"]: short[at] for at in set(range(len(every))) - set(shown)}

    def answered(reply: Row) -> str | None:
        root = cut.get(reply["reply_to"])
        return f"{root['id']} {excerpt(root['body'], _START_OF_THREAD)}" if root else None

    return display.lean_comments([short[at] | {"answers": answered(short[at])} for at in shown])


def _on_comment(
    name: str, summary: str, run: Callable[..., Result], example: str, risk: Risk = Risk.WRITE, **declared: Any
) -> Command:
    """Declare a command that acts on one comment."""
    slots = (COMMENT_ISSUE, COMMENT_REF)
    return Command(
        name,
        summary,
        run,
        (f"lql {name} {example}",),
        (AUTHOR,),
        slots,
        risk=risk,
        keys=_KEYS,
        if_surplus=misnamed_by_surplus,
        **declared,
    )


def _with_body(command: Command, *own: Option[Any]) -> Command:
    """Give a command that acts on one comment a body, as `commenting` does."""
    return command._replace(
        options=(*command.options, _BODY_FILE, *own),
        positional=(*command.positional, BODY),
        stdin=Stdin(BODY, 10, required=True, if_twice=lambda options, _: misnamed_by_body(options)),
    )


COMMANDS = (
    commenting(
        "comment",
        "Comment on an issue. An unambiguous @name becomes a real mention.",
        _post,
        'lql comment PROD-42 "Deployed"',
        ID,
        REPLY_TO,
        _ATTACH,
        *hidden(_RESOLVE),
        does=("comment create",),
        if_surplus=reply_if_named,
    ),
    Command(
        "comments",
        "Read an issue's comments, oldest first, each reply after what it answers.",
        _list,
        ("lql comments PROD-42",),
        (LATEST.but(help="the latest N alone"), _FIRST, _CLAIMS, *hidden(ALL)),
        positional=(ID,),
        required=(ID,),
        keys=_KEYS,
    ),
    _with_body(
        _on_comment(
            "comment reply",
            "Answer a comment in its thread.",
            _reply,
            'PROD-42 @bob "Agreed"',
            does=("comment create reply_to",),
        ),
        _RESOLVE,
        _ATTACH,
    ),
    _with_body(
        _on_comment(
            "comment edit", "Replace the text of your comment.", _edit, 'PROD-42 mine "Fixed"', does=("comment update",)
        )
    ),
    _on_comment("comment delete", "Delete a comment, with its replies.", _delete, "PROD-42 mine", Risk.DESTRUCTIVE),
    _on_comment("comment resolve", "Resolve a comment's thread.", partial(_resolve, resolved=True), "PROD-42 last"),
    _on_comment(
        "comment unresolve",
        "Reopen a comment's thread.",
        partial(_resolve, resolved=False),
        "PROD-42 last",
    ),
)
