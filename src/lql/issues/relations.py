"""Relations between issues."""

from lql.issues import issue_steps, relation_steps
from lql.issues.relation_steps import Link
from lql.model import values
from lql.model.command import Command, Risk
from lql.model.issue import ISSUE
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.options import ID
from lql.objects.plan.objects import Targets, Update
from lql.runtime.session import Session

SOURCE = ID.but(aliases=f"{ID.aliases} from source")
TYPE = Option(
    "type",
    values.relation_type,
    "TYPE",
    "blocks, blocked-by, related or duplicate-of",
    aliases="relation relation-type kind as",
    shared=dict.fromkeys("tr"),
    fits=values.accepts(values.relation_type),
    spell=str,
)
OTHER = Option(
    "other",
    values.issue,
    "OTHER",
    "the other issues",
    aliases="to target with of related-issue",
    fits=values.is_issue,
    split=True,
)
ONLY_BLOCKING = switch("only-blocking", "with no TYPE, remove only a block, in either direction")


def _relate(session: Session, options: Options) -> Result:
    if options.get(TYPE) == "unlink":
        return _unlink(session, options.without(TYPE))
    return _link(session, options, [Link(options[TYPE], other) for other in options.all(OTHER)])


def _unlink(session: Session, options: Options) -> Result:
    types: list[str | None] = ["blocks", "blocked-by"] if ONLY_BLOCKING in options else [None]
    if options.get(TYPE) not in (None, "unlink"):
        types = [options[TYPE]]
    return _link(session, options, [Link(word, other, remove=True) for other in options.all(OTHER) for word in types])


def _link(session: Session, options: Options, links: list[Link]) -> Result:
    linear, targets = session.linear, Targets(ISSUE, [options[SOURCE]])
    locks = Targets(ISSUE, [options[SOURCE], *options.all(OTHER)]).locks  # a relation can be made from either end
    outcome = session.writer.run(
        lambda: issue_steps.plan_update(
            linear, targets, issue_steps.Change(Update(linear, ISSUE, []), links, session.console.warn)
        ),
        locks,
    )
    for remark in relation_steps.left_closed(linear, outcome.steps):
        session.console.warn(remark)
    return mutate.receipt(session, outcome)


_FROM = OTHER.but(aliases=f"{OTHER.aliases} from")
RELATE = Command(
    "relate",
    "Relate issues. The receipt states the relation as Linear stores it.",
    _relate,
    ("lql relate PROD-43 blocked-by ENG-7",),
    positional=(SOURCE, TYPE, OTHER),
    required=(SOURCE, TYPE, OTHER),
    risk=Risk.WRITE,
)
UNLINK = RELATE._replace(
    name="unlink",
    summary="Remove the relation between two issues. TYPE is needed only when they have several.",
    run=_unlink,
    positional=(ID.but(aliases=f"{ID.aliases} source"), TYPE, _FROM),
    options=(ONLY_BLOCKING,),
    required=(ID, _FROM),
    examples=("lql unlink PROD-42 ENG-7",),
)
COMMANDS = (RELATE, UNLINK)
