"""The started issues that an agent may have died on. A queue selects them as they were before the claim."""

from collections.abc import Iterator, Sequence
from functools import partial

from lql.issues.issue_selection import VIEW, IssueSelection
from lql.linear import reads
from lql.model import claims
from lql.model.claims import Event, Record
from lql.model.conditions.tree import (
    Condition,
    RawFilter,
    SortKey,
    Written,
    all_of,
    any_of,
    conjuncts,
    equals,
    fields_in,
)
from lql.model.issue import ISSUE
from lql.model.name_rules import STATE_NAMES
from lql.model.options import Options
from lql.model.selections import Node, merged
from lql.model.words import fold
from lql.objects.plan.expected import Expected
from lql.runtime.session import Session

_USUALLY_CLAIMED = 25
_SET_BY_A_CLAIM = {*claims.HOLDING_FIELDS, "state_type"}
_CLAIMED = (
    equals(ISSUE.fields["state_type"], "started"),
    any_of([ISSUE.fields[role].is_set() for role in ("assignee", "delegate")]),
    RawFilter({"comments": {"some": {"body": {"contains": claims.MARK}}}}),
)


class _WhereverItIs(IssueSelection):
    """Leaves the conditions on what a claim changes out of the query, and keeps them in `placing`."""

    def _asked(self) -> Condition:
        parts = conjuncts(super()._asked())
        self.placing = [part for part in parts if _SET_BY_A_CLAIM & {field.name for field in fields_in(part)}]
        return all_of(part for part in parts if part not in self.placing)


def ids(session: Session, options: Options, also: Sequence[Condition], order: Sequence[SortKey]) -> Iterator[str]:
    yield from _selected(session, options, also, order)
    if VIEW in options:  # only Linear can judge a view, and it may have lost the issue by that very claim
        view = fold(options[VIEW])
        yield from _selected(session, options.without(VIEW), also, order, view)


def _selected(
    session: Session, options: Options, also: Sequence[Condition], order: Sequence[SortKey], view: str = ""
) -> Iterator[str]:
    selection = _WhereverItIs(session, options, also=[*_CLAIMED, *also], closed_too=True, any_team=bool(view))
    expected = Expected(session.linear, ISSUE, [Written(condition=all_of(selection.placing), text="")])
    read = partial(selection.read, [], order=order, select=merged(["id", *claims.RECORDS, *expected.selection]))
    few = read(limit=_USUALLY_CLAIMED)  # Linear charges for a page by its size, and a wait asks again and again
    for issue in (read() if few.is_cut else few).nodes:
        last = claims.latest(claims.records(issue))
        is_late = last and (last.is_overdue and last.held_in if last.event is Event.RELEASE else last.has_expired)
        if not (last and is_late and view in ("", last.view)) or claims.is_moved_on(last, issue):
            continue
        if not selection.placing or _holds_now_or_before(session, expected, issue, last):
            yield issue["id"]


def _holds_now_or_before(session: Session, expected: Expected, issue: Node, claim: Record) -> bool:
    state = reads.One(STATE_NAMES, claim.state_id, ("id name type position",))
    session.linear.read(*expected.reads, state)
    before = issue | {"state": state.node or issue["state"]} | ({} if claim.was_assigned else {claim.role: None})
    return any(expected.holds(expected.conditions[0], each) for each in (before, issue))
