"""The options that name one comment, for every command that acts on one."""

from collections.abc import Mapping

from lql.errors import Fault, LqlError
from lql.linear import comment_lookup
from lql.model import comment_refs, values
from lql.model.comment_refs import CommentRef, Latest
from lql.model.kinds.common import BODY
from lql.model.options import Option, Options
from lql.model.selections import Node
from lql.model.threads import author
from lql.objects import display
from lql.objects.options import ID
from lql.runtime.session import Session

COMMENT_ISSUE = ID.but(
    name="issue",
    help="its issue, unless COMMENT is a UUID or URL",
    aliases="identifier ticket",
    fits=lambda text: values.is_issue(text) and not comment_refs.is_ref(text),
)
COMMENT_REF = Option(
    "id",
    comment_refs.parse,
    "COMMENT",
    "its id or URL; or last, mine or @name for the latest",
    aliases="comment-id",
    implies={"last": "last", "latest": "last", "mine": "mine"},
    fits=comment_refs.is_ref,
)
AUTHOR = Option("author", values.person, "USER", "the latest comment by this user", aliases="by from user")


def comment_ref(options: Options, option: Option[CommentRef] = COMMENT_REF) -> CommentRef:
    """Return the reference that the option and --author give together."""
    ref = options.get(option)
    if AUTHOR in options and ref not in (None, Latest()):
        raise display.conflict(option, AUTHOR, "each names a comment")
    if AUTHOR in options:
        return Latest(options[AUTHOR])
    if error := misnamed_by_body(options):
        raise error
    if ref is None:
        message = "Which comment? Give its UUID or URL, or its issue and then its id, last, mine or @name."
        if COMMENT_ISSUE not in options:
            raise LqlError(Fault.MISSING_ARGUMENT, message, param=option.metavar)
        raise LqlError(Fault.MISSING_ARGUMENT, message, field=option.name, candidates=["last", "mine", "@name"])
    return ref


def misnamed_by_body(options: Options) -> LqlError | None:
    """In `comment reply PROD-42 2`, the word that was taken for the text was meant to name the comment."""
    text = options.get(BODY) or ""
    if COMMENT_REF in options or AUTHOR in options or not comment_refs.is_near_miss(text):
        return None
    return comment_refs.misnamed(text, options.get(COMMENT_ISSUE))


def misnamed_by_surplus(texts: Mapping[str, str], word: str, is_exact: bool) -> LqlError | None:
    """In `comment reply PROD-42 bob "Will do"`, one of two texts was meant to name the comment."""
    body = texts.get(BODY.name, "")
    wrong = [each for each in (body, word) if comment_refs.is_near_miss(each)]
    wrong += [body] * (is_exact and len(body.split()) == 1 and " " in word)
    is_named = texts.keys() & {COMMENT_REF.name, AUTHOR.name}
    return comment_refs.misnamed(wrong[0], texts.get(COMMENT_ISSUE.name)) if wrong and not is_named else None


def reply_if_named(texts: Mapping[str, str], word: str, _is_exact: bool) -> str | None:
    """A new comment whose line names another comment is meant as a reply."""
    is_named = any(comment_refs.is_id(each) or comment_refs.is_url(each) for each in (texts.get(BODY.name, ""), word))
    return "comment reply" if is_named else None


def find_comment(session: Session, options: Options, *, own: bool = False) -> str:
    """Return the UUID of the comment that the line names.

    With `own`, a plain `last` must be the caller's: whoever edits or deletes `last` usually means what they have
    just posted, and may not know that a teammate has answered.
    """
    ref, issue = comment_ref(options), options.get(COMMENT_ISSUE)
    comment = look_up(session, ref, issue)
    if own and ref == Latest() and not comment_lookup.is_own(comment, session.settings.agent):
        who = "another user of this key" if (comment["user"] or {}).get("isMe") else author(comment)
        handle = comment_refs.handle_of(comment["id"])
        message = f"The last comment on {issue} is by {who or 'someone else'}, not by you: {handle}."
        raise LqlError(
            Fault.AMBIGUOUS_NAME, message, field=COMMENT_REF.name, given=_typed(options), candidates=["mine"]
        )
    return str(comment["id"])


def look_up(session: Session, ref: CommentRef, issue: str | None) -> Node:
    """Return the comment for a write. In a retry, `last` must not have come to mean a newer one."""
    comment = comment_lookup.find(session.linear, ref, issue, session.settings.agent)
    if isinstance(ref, Latest):
        session.writer.require_seen(comment["createdAt"], f"{issue} has had a new comment")
    return comment


def _typed(options: Options) -> str:
    return next(iter(options.only(COMMENT_REF))).text
