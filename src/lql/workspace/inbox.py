"""`lql inbox`: the user's notifications, and marking or archiving them."""

from collections.abc import Callable, Sequence

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.model import values
from lql.model.command import Command, Risk
from lql.model.issue import ISSUE
from lql.model.kinds.notifications import NOTIFICATION, UNREAD_SELECTION, is_snoozed, is_unread
from lql.model.options import Options, switch
from lql.model.results import Default, Result, Total
from lql.model.selections import Node, merged
from lql.objects import display, limits, mutate
from lql.objects.options import ALL, COUNT, IDS, LIMIT, hidden
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.steps import Action, Plan, Step

_USUAL_LIMIT = 50
_READ_TOO = ALL.but(help="read and snoozed ones too, and every row", aliases="include-read")
_UNREAD = switch("unread", aliases="unread-only")
_WHICH = IDS.but(help="the issues that they are about, or their own ids")
_EVERY = ALL.but(help="every notification in the inbox")


def _list(session: Session, options: Options) -> Result:
    read_too = _READ_TOO in options and _UNREAD not in options
    shown = display.columns(NOTIFICATION, options, [*NOTIFICATION.columns, *["read"] * read_too])
    selection = merged([*NOTIFICATION.selection(shown.values()), *UNREAD_SELECTION])
    inbox = reads.listing(NOTIFICATION, selection, keep=None if read_too else is_unread)
    session.linear.read(inbox)
    if not (read_too or _UNREAD in options):
        session.show_default(Default("status", "unread", _READ_TOO.flag))
    if COUNT in options:
        return Result({"count": len(inbox.nodes)})
    limit = limits.row_limit(session, options.without(_READ_TOO), None if _READ_TOO in options else _USUAL_LIMIT)
    rows = [display.row(each, shown) for each in inbox.nodes[:limit]]
    # Here --all would add the read ones too.
    return limits.table(session, "notifications", rows, Total(len(inbox.nodes)), every=f"{LIMIT.flag} 0")


def _change(session: Session, options: Options, step: Callable[[Node], Step], is_due: Callable[[Node], bool]) -> Result:
    """Take a step on each notification that the line names. With --all, on each for which it `is_due`."""
    if _WHICH in options and _EVERY in options:
        raise display.conflict(_WHICH, _EVERY)

    def plan() -> Plan:
        inbox = reads.listing(NOTIFICATION, merged([*NOTIFICATION.write_selection(), *UNREAD_SELECTION]))
        session.linear.read(inbox)
        chosen = _named(session, options.all(_WHICH), inbox.nodes) if _WHICH in options else filter(is_due, inbox.nodes)
        return Plan([step(each)._replace(subject=each["id"]) for each in chosen])

    return mutate.receipt(session, session.writer.run(plan), batch=True)


def _named(session: Session, refs: Sequence[str], inbox: Sequence[Node]) -> list[Node]:
    chosen: dict[str, Node] = {}
    for ref in refs:
        found = [each for each in inbox if ref in (each["id"], *each.get("issue", {}).values())]
        if not found and not values.is_uuid(ref):  # the issue may have moved to another team
            uuid = names.fetch(session.linear, ISSUE, ref, ("id",))["id"]
            found = [each for each in inbox if each.get("issue", {}).get("id") == uuid]
        if not found:
            raise LqlError(Fault.NO_SUCH_OBJECT, f"The inbox holds nothing about {ref}.", hint="lql inbox --all")
        chosen |= {each["id"]: each for each in found}
    return list(chosen.values())


def _read(session: Session, options: Options) -> Result:
    return _change(
        session, options, lambda each: steps.flagging(NOTIFICATION, each, Action.UPDATE, read=True), is_unread
    )


def _archive(session: Session, options: Options) -> Result:
    def step(notification: Node) -> Step:
        return steps.flagging(NOTIFICATION, notification, Action.ARCHIVE, archived=True)

    return _change(session, options, step, lambda each: not is_snoozed(each))


COMMANDS = (
    Command(
        "inbox",
        "List your unread notifications, the latest first.",
        _list,
        ("lql inbox", "lql inbox --all"),
        (_READ_TOO, LIMIT, *hidden(COUNT, _UNREAD)),
        kind=NOTIFICATION,
    ),
    Command(
        "inbox read",
        "Mark notifications as read.",
        _read,
        ("lql inbox read ENG-7", "lql inbox read --all"),
        (_EVERY,),
        positional=(_WHICH,),
        one_of=(_WHICH, _EVERY),
        risk=Risk.WRITE,
        kind=NOTIFICATION,
    ),
    Command(
        "inbox archive",
        "Take notifications out of the inbox. Their issues stay as they are.",
        _archive,
        ("lql inbox archive ENG-7", "lql inbox archive --all"),
        (_EVERY,),
        positional=(_WHICH,),
        one_of=(_WHICH, _EVERY),
        risk=Risk.DESTRUCTIVE,
        kind=NOTIFICATION,
    ),
)
