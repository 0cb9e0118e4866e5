"""`lql wait` and `next --wait`: blocking until a person has spoken, a condition holds, or there is work."""

from collections.abc import Callable

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.model import values
from lql.model.command import AGENT, FIELDS, JQ, Command
from lql.model.issue import ISSUE
from lql.model.options import Option, Options
from lql.model.results import Result, Row
from lql.objects import display
from lql.objects.options import ID
from lql.objects.plan.expected import Expected
from lql.objects.selecting import expect_option
from lql.queue import lost_claims, news
from lql.queue.polling import Polls
from lql.runtime.session import Session

_USUAL_SECONDS = 600
_TIMEOUT = Option(
    "timeout", values.duration, "TIME", "give up after so long, with exit 6; 10m unless given", aliases="max-wait"
).but(fits=values.accepts(values.duration))
_UNTIL = expect_option(ISSUE).but(
    name="until", help="wait for this instead, such as 'state = Done'", aliases="for where condition", fails_now=None
)


def _wait(session: Session, options: Options) -> Result:
    ref, seconds = options[ID], options.get(_TIMEOUT) or _USUAL_SECONDS
    look = _for_condition(session, options) if _UNTIL in options else _for_comment(session, options)
    polls = Polls(session.linear, seconds)
    if found := look() or polls.until(look):
        return Result(found)
    missed = "did not come to meet the condition" if _UNTIL in options else "got no comment from a person"
    hint = f"To go on waiting: {session.request.line()}"
    raise LqlError(Fault.TIMED_OUT, f"{ref} {missed} in {seconds:g}s.", hint=hint)


def _for_condition(session: Session, options: Options) -> Callable[[], Row | None]:
    expected = Expected(session.linear, ISSUE, options.all(_UNTIL))
    shown = {field.name: field for field in (ISSUE.fields["id"], ISSUE.fields["state"], *expected.fields)}

    def look() -> Row | None:
        read = reads.One(ISSUE, options[ID], ISSUE.selection(shown.values()))
        session.linear.read(*expected.reads, read)
        holds = all(expected.holds(each, read.require()) for each in expected.conditions)
        return display.row(read.require(), shown) if holds else None

    return look


def _for_comment(session: Session, options: Options) -> Callable[[], Row | None]:
    since: str | None = None
    may_leave_them_out = JQ in options or (FIELDS in options and "comments" not in options.all(FIELDS))

    def look() -> Row | None:
        nonlocal since
        issue = names.fetch(session.linear, ISSUE, options[ID], news.SELECTION)
        since = news.start_of_wait(session, issue) if since is None else since
        comments = news.tell(session, issue, since, "wait")
        for each in comments if may_leave_them_out else ():
            news.name_on_stderr(session, issue, each["author"], each["body"])
        if comments and (taken := lost_claims.taken_over(issue, session.settings.agent)):
            session.console.warn(taken)
        is_overtaken = not news.from_people(issue, news.last_word(issue, session.settings.agent))
        note = {"note": "older than your last comment, so no answer to that; wait again"} if is_overtaken else {}
        return {"id": issue["identifier"], **note, "comments": comments} if comments else None

    return look


COMMANDS = (
    Command(
        "wait",
        "Wait until a person comments on an issue, and show the comment.",
        _wait,
        ("lql wait PROD-42 --timeout 1h --agent api", "lql wait PROD-42 --until 'state = Done'"),
        (_TIMEOUT, _UNTIL, AGENT),
        positional=(ID,),
        required=(ID,),
        spare=(_TIMEOUT,),
    ),
)
