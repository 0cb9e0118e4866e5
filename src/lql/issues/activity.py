"""`lql activity`: what has happened lately, across issues."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import activity_summaries, issue_selection
from lql.issues.activity_summaries import Happening
from lql.issues.history import run_history
from lql.issues.issue_selection import BEFORE, SINCE, UNTIL, WHERE, IssueSelection
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model import claims, dates, history, threads, values
from lql.model.command import GLOBAL_OPTIONS, Command
from lql.model.conditions.tree import Condition, Operator, Term, any_of, equals
from lql.model.fields import Moment
from lql.model.history import Event
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.name_rules import USER_NAMES
from lql.model.options import Option, Options, Role
from lql.model.results import Default, Result, Row, Total
from lql.model.selections import Nested, Node, Selection
from lql.model.words import excerpt
from lql.objects import limits
from lql.objects.options import ALL, ID, INCLUDE_ARCHIVED, LATEST, LIMIT
from lql.runtime.session import Session

BY = Option(
    "by",
    values.person,
    "USER",
    "only what this user did",
    aliases="actor changed-by user",
    opposite="not-by",
    spell=str,
    split=True,
)
NOT_BY = BY.but(
    name="not-by",
    help="leave out what this user did",
    aliases="except exclude-user exclude-actor not-user not-actor",
    implies={"others": "me"},
    opposite="",
)
GROUP_BY = Option(
    "group-by",
    values.choice({"person": "by user actor people who author", "issue": "id issues"}),
    "person|issue",
    "a line for each person, as for a stand-up, or for each issue",
    implies={"summary": "person", "standup": "person", "by-person": "person", "by-issue": "issue"},
    role=Role.OUTPUT,
)
_USUAL_START = "yesterday"
_USUAL_LIMIT = 100
_MOST_ISSUES = 1000
COMMENT_BYTES = 200
_SOURCES = {"history": history.ENTRY, "comments": threads.COMMENT_PARTS}
_DATED_BY = {"history": "updatedAt", "comments": "createdAt"}
_COMMENTED = Moment("commented", filter_key="comments.some.createdAt")
_SAMPLE_SIZES = (4, 20, 100)
"""Few issues have many new entries, so each is read for a few, and again for more only if those were all new."""


def _activity(session: Session, options: Options) -> Result:
    if ID in options and not options.without(ID, LIMIT, ALL, *GLOBAL_OPTIONS).given:
        return run_history(session, options)
    start, end = _period(options)
    happenings, team = happenings_in(session, options, start, end)
    only, never = (_people(session.linear, options.all(option)) for option in (BY, NOT_BY))
    happenings = [each for each in happenings if (not only or each.event.by in only) and each.event.by not in never]
    if GROUP_BY in options:
        rows = {"person": activity_summaries.by_person, "issue": activity_summaries.by_issue}[options[GROUP_BY]](
            happenings
        )
    else:
        rows = list(map(_row, happenings))
    limit = limits.row_limit(session, options, None if GROUP_BY in options else _USUAL_LIMIT)
    period = {name: time.strftime("%Y-%m-%d %H:%M") for name, time in (("since", start), ("until", end)) if time}
    if SINCE not in options:
        session.show_default(Default("since", period["since"], f"{SINCE.flag} DATE"))
    return limits.table(session, "activity", rows[-(limit or 0) :], Total(len(rows)), team | period)


def happenings_in(
    session: Session,
    options: Options,
    start: datetime,
    end: datetime | None = None,
    also: Sequence[Condition] = (),
    select: Selection = (),
) -> tuple[list[Happening], Row]:
    """What happened to the selected issues in that time, oldest first, and their one team."""
    issues, team = _changed_issues(session, options, start, list(also), select)
    _read_older_entries(session.linear, issues, start)
    found = (Happening(issue, event) for issue in issues for event in _events(issue, start, end))
    return sorted(
        (each for each in found if _is_within(each.event.at, start, end)), key=lambda each: each.event.at
    ), team


def _period(options: Options) -> tuple[datetime, datetime | None]:
    start = (options.get(SINCE) or dates.after(_USUAL_START)).start
    end = min((given.value.end for given in options.only(UNTIL, BEFORE)), default=None)
    assert start
    if end and SINCE not in options:
        hint = "lql activity --since DATE --until DATE"
        raise LqlError(Fault.MISSING_ARGUMENT, f"An end needs a {SINCE.flag}.", param=SINCE.flag, hint=hint)
    if end and end <= start:
        hint = f"Give the earlier date to {SINCE.flag}, and the last day to {UNTIL.flag}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "That period is empty.", param=SINCE.flag, hint=hint)
    return start, end


def _changed_issues(
    session: Session, options: Options, start: datetime, also: list[Condition], select: Selection
) -> tuple[list[Node], Row]:
    """The selected issues changed or commented on since `start`, closed and archived ones too, and their one team."""
    filters = options.without(SINCE, UNTIL, BEFORE).adding(INCLUDE_ARCHIVED, True)
    selected = [*history.CREATION, *(_sample(source, _SAMPLE_SIZES[0]) for source in _SOURCES), *select]

    def read(which: Condition, *alongside: reads.Read) -> tuple[list[Node], Row]:
        selection = IssueSelection(session, filters, also=[*also, which], closed_too=True, any_team=ID in options)
        found = selection.read([ISSUE.fields["title"]], limit=_MOST_ISSUES, select=selected, alongside=alongside)
        if found.is_cut:
            message = f"Over {_MOST_ISSUES} issues have changed in that time, which is more than activity reads."
            hint = f"Choose a later {SINCE.flag}, or narrow it with --team or --project."
            raise LqlError(Fault.INVALID_VALUE, message, param=SINCE.flag, hint=hint)
        return found.nodes, selection.shared_values(found)

    if ID in options:
        return read(equals(ISSUE.fields["uuid"], names.fetch(session.linear, ISSUE, options[ID], ("id",))["id"]))
    # A new relation does not move its issues' `updatedAt`, so they are found from the newest relations.
    newest = _newest_relations(_SAMPLE_SIZES[-1])
    changed = any_of(Term(field, Operator.AT_LEAST, (start,)) for field in (ISSUE.fields["updated"], _COMMENTED))
    issues, team = read(changed, newest)
    if len(newest.nodes) == _SAMPLE_SIZES[-1] and _is_within(newest.nodes[-1]["createdAt"], start, None):
        session.linear.read(newest := _newest_relations(_MOST_ISSUES))
    recent = (relation for relation in newest.nodes if _is_within(relation["createdAt"], start, None))
    ends = {relation[end]["id"] for relation in recent for end in ("issue", "relatedIssue")}
    if only_related := sorted(ends - {issue["id"] for issue in issues}):
        issues += read(equals(ISSUE.fields["uuid"], *only_related))[0]
    return issues, team


def _newest_relations(count: int) -> reads.Many:
    order = {"orderBy": Argument("PaginationOrderBy", "createdAt")}
    return reads.listing(RELATION, ("id createdAt issue{id} relatedIssue{id}",), None, order, limit=count)


def _sample(source: str, size: int) -> Nested:
    return Nested(source, _SOURCES[source], size, sample_as=source, newest_by=_DATED_BY[source])


def _read_older_entries(linear: Linear, issues: Sequence[Node], start: datetime) -> None:
    """Complete each history and list of comments back to `start`. All issues that need more share the requests."""
    for size, larger in zip(_SAMPLE_SIZES, (*_SAMPLE_SIZES[1:], None), strict=True):
        wanted = [
            (
                issue,
                source,
                reads.One(ISSUE, issue["id"], ("id", _sample(source, larger) if larger else _whole(source))),
            )
            for issue in issues
            for source in _SOURCES
            if len(entries := issue[source]["nodes"]) == size
            and all(_is_within(e[_DATED_BY[source]], start) for e in entries)
        ]
        linear.read(*(read for _, _, read in wanted))
        for issue, source, read in wanted:
            issue[source] = read.require()[source]


def _whole(source: str) -> Nested:
    return Nested(source, _SOURCES[source], _SAMPLE_SIZES[-1])


def _is_within(stamp: str, start: datetime, end: datetime | None = None) -> bool:
    moment = dates.local(stamp)
    return start <= moment and (end is None or moment < end)


def _people(linear: Linear, words: Sequence[str]) -> set[str]:
    lookup = names.resolve(linear, {USER_NAMES: words})[USER_NAMES]
    return {lookup.one(word)["displayName"] for word in words}


def _events(issue: Node, start: datetime, end: datetime | None) -> Iterator[Event]:
    yield history.creation(issue)
    for entry in reversed(issue["history"]["nodes"]):
        # A merged entry whose last change came after the period may have had its first within it.
        at = entry["updatedAt"] if _is_within(entry["updatedAt"], start, end) else entry["createdAt"]
        yield from (event._replace(at=at) for event in history.changes([entry]))
    for comment in reversed(issue["comments"]["nodes"]):
        record = claims.parse(issue["id"], comment)
        field, text = (str(record.event), record.agent) if record else ("comment", comment["body"])
        yield Event(comment["createdAt"], threads.author(comment), field, None, excerpt(text, COMMENT_BYTES))


def _row(happening: Happening) -> Row:
    issue, event = happening
    return {"at": None, "id": issue["identifier"]} | event.row() | {"title": issue["title"]}


def _as_filter(option: Option[Any]) -> Option[Any]:
    """Here --user is who acted, and not the assignee."""
    return option.but(help="").without_spellings(BY.aliases.split())


_PERIOD = {
    SINCE.name: SINCE.but(help=f"from this time on; by default, {_USUAL_START}"),
    UNTIL.name: UNTIL.but(help="up to this time, or to the end of this day"),
}
COMMANDS = (
    Command(
        "activity",
        "Show who changed what, and comments, oldest first, in closed issues too. It takes the filters of list.",
        _activity,
        (
            "lql activity --since yesterday --team ENG",
            "lql activity --since 7d --project Tokamak --not-by me --group-by person",
        ),
        (
            *_PERIOD.values(),
            BY,
            NOT_BY,
            GROUP_BY,
            *(_as_filter(option) for option in issue_selection.OPTIONS if option.name not in _PERIOD),
            LATEST.but(help=f"the latest N; by default {_USUAL_LIMIT}"),
            ALL,
        ),
        positional=(ID.but(help="one issue alone; with no other flag, its whole history"),),
        spare=(WHERE,),
        filters=ISSUE,
    ),
)
