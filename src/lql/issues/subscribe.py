"""`lql subscribe` and `unsubscribe`: updates of an issue's subscribers, by default for the caller."""

from functools import partial

from lql.model import values
from lql.model.command import Command, Risk
from lql.model.issue import ISSUE, REMOVE_SUBSCRIBER, SUBSCRIBER
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.options import IDS
from lql.objects.plan.objects import Targets
from lql.runtime.session import Session

_USER = Option(
    "user",
    values.person,
    "USER",
    "someone other than you",
    aliases="subscriber watcher",
    shared={"u": None},
    fits=lambda text: not values.is_issue(text),
    spell=str,
    split=True,
)


def _run(session: Session, options: Options, *, change: Option[str]) -> Result:
    changes = Options().adding(change, *(options.all(_USER) or ["me"]))
    outcome = mutate.update(session, changes, Targets(ISSUE, options.all(IDS)))
    return mutate.receipt(session, outcome, batch=session.is_batch(IDS))


def _command(name: str, summary: str, change: Option[str]) -> Command:
    return Command(
        name,
        summary,
        partial(_run, change=change),
        (f"lql {name} PROD-42", f"lql {name} PROD-42 --user bob"),
        (_USER,),
        positional=(IDS,),
        required=(IDS,),
        spare=(_USER,),
        risk=Risk.WRITE,
        kind=ISSUE,
    )


COMMANDS = (
    _command("subscribe", "Subscribe to the notifications of issues.", SUBSCRIBER),
    _command("unsubscribe", "Stop the notifications of issues.", REMOVE_SUBSCRIBER),
)
