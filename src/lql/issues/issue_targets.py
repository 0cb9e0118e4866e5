"""The issues that a write is about: those that the line names, or all that --where selects."""

from collections.abc import Callable
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import issue_selection
from lql.issues.issue_selection import INCLUDE_CLOSED, IssueSelection
from lql.linear import reads
from lql.linear.matches import Matches
from lql.model import values
from lql.model.command import DRY_RUN, FIELDS
from lql.model.conditions.tree import equals
from lql.model.issue import ISSUE
from lql.model.options import Option, Options, Role
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.options import ALL_TEAMS, IDS, INCLUDE_ARCHIVED
from lql.objects.plan.objects import Targets
from lql.runtime.session import Session
from lql.writes import receipts
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

USUAL_MAX = 50
_COUNTED_UP_TO = 1000
_STAMP = ("id updatedAt",)


def _no_longer_matching(session: Session, uuids: set[str]) -> set[str]:
    """Those of the issues that the line's condition does not select now."""
    among = equals(ISSUE.fields["uuid"], *sorted(uuids))
    by_id = [reads.One(ISSUE, uuid, _STAMP) for uuid in sorted(uuids)]
    selection = IssueSelection(session, _filters(session.options), also=[among], adds_closed=INCLUDE_CLOSED.flag)
    listed = {issue["id"]: issue["updatedAt"] for issue in selection.read([], select=_STAMP, alongside=by_id).nodes}
    # Linear's lists trail its writes, so a row that is older than its issue proves nothing.
    found = (read.node for read in by_id if read.node)
    return uuids - {issue["id"] for issue in found if listed.get(issue["id"]) == issue["updatedAt"]}


WHERE = issue_selection.WHERE.but(
    help="in place of ID: all that list --where selects",
    fits=None,
    instead_of=IDS,
    role=Role.SELECT,
    fails_now=_no_longer_matching,
)
_SELECTORS = (
    WHERE,
    *(
        each.but(help="", instead_of=IDS, role=Role.SELECT, fails_now=_no_longer_matching)
        for each in (issue_selection.FILTER, issue_selection.VIEW)
    ),
)
MAX = Option(
    "max",
    values.count,
    "N",
    f"let --where select up to N issues, not {USUAL_MAX}",
    aliases="max-matches",
    role=Role.SELECT,
)
_WIDENING: tuple[Option[Any], ...] = tuple(
    each.but(help="", role=Role.SELECT) for each in (ALL_TEAMS, INCLUDE_CLOSED, INCLUDE_ARCHIVED)
)
OPTIONS: tuple[Option[Any], ...] = (*_SELECTORS, MAX, *_WIDENING)
"""What a write takes in order to select its issues."""


def is_bulk(options: Options) -> bool:
    return any(option in options for option in _SELECTORS)


def _filters(options: Options) -> Options:
    return options.only(*_SELECTORS, *_WIDENING)


class IssueTargets:
    """Runs a write on its issues."""

    def __init__(self, session: Session, options: Options) -> None:
        _check_combination(session, options)
        self._session, self._options = session, options
        filters = _filters(options)
        self._selection = (
            IssueSelection(session, filters, adds_closed=INCLUDE_CLOSED.flag) if is_bulk(options) else None
        )

    @property
    def are_only_open(self) -> bool:
        return self._selection is not None and self._selection.only_open

    def write(self, plan: Callable[[Targets], Plan]) -> Outcome:
        """Plan for the issues, and carry the plan out."""
        if self._selection is None:
            named = Targets(ISSUE, self._options.all(IDS))
            return self._session.writer.run(lambda: plan(named), named.locks)

        def plan_for_matches() -> Plan:
            # Selected again under the locks, since another agent may have changed an issue while this one waited.
            matches = self._matches()
            return plan(matches) if matches.refs else Plan([])

        locks = () if DRY_RUN in self._options else self._matches().locks
        return self._session.writer.run(plan_for_matches, locks)

    def receipt(self, outcome: Outcome) -> Result:
        is_batch = self._selection is not None or self._session.is_batch(IDS)
        result = mutate.receipt(self._session, outcome, batch=is_batch)
        if self._selection is None:
            return result
        if not outcome.steps:
            which, way_on = "issue", ""
            if self._selection.only_open:
                which, way_on = "open issue", f"; {INCLUDE_CLOSED.flag} selects closed ones too"
            self._session.console.note(f"no {which} matches, so nothing was changed{way_on}")
        if FIELDS in self._options:
            return result
        brief = receipts.matches_of(outcome) if outcome.dry_run else receipts.grouped(outcome)
        return result._replace(brief=brief, above={**result.above, "matched": len(result.rows)})

    def _matches(self) -> Targets:
        assert self._selection is not None
        allowed = next(iter(self._options.all(MAX)), USUAL_MAX)
        found = self._selection.read([], order=issue_selection.BY_CREATION, limit=max(allowed, _COUNTED_UP_TO))
        if found.total.exceeds(allowed):
            if DRY_RUN not in self._options or found.is_cut:
                raise self._too_many(found, allowed)
            self._session.console.warn(f"{found.total} issues match, so the write itself needs --max {found.total}")
        return Targets(ISSUE, [issue["identifier"] for issue in found.nodes])

    def _too_many(self, found: Matches, allowed: int) -> LqlError:
        request = self._session.request
        message = f"{str(found.total).capitalize()} issues match, which is more than {allowed}. Nothing was changed."
        if found.total.exact:
            line = request.line(request.options.without(MAX).given, [MAX.flag, str(found.total)])
            hint = f"Narrow the condition, or see the matches with --dry-run. If all of them are meant: {line}"
        else:
            hint = "Narrow the condition, or allow them all with --max N. A list with --count gives their number."
        return LqlError(Fault.TOO_MANY_MATCHES, message, param=MAX.flag, hint=hint)


def _check_combination(session: Session, options: Options) -> None:
    """Identifiers and a condition exclude each other, and the flags that tune a selection need one."""
    selector = next((option for option in _SELECTORS if option in options), None)
    if selector and IDS in options:
        message = f"Both identifiers and {selector.flag} say which issues to change."
        hint = "Keep one. To change an issue only if a field has some value, use --expect FIELD=VALUE with update."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=selector.flag, hint=hint)
    if not selector and (idle := next((option for option in (MAX, *_WIDENING) if option in options), None)):
        line = session.request.line(session.request.options.without(MAX, *_WIDENING).given)
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, f"{idle.flag} needs {WHERE.flag}.", param=idle.flag, hint=line)
