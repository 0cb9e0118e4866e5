"""Which issues a list or a search selects."""

from typing import Any, NamedTuple

from lql.commands import listing, showing
from lql.commands.arguments import ALL_TEAMS
from lql.commands.session import Session
from lql.linear.filters import Criterion
from lql.model import dates, values
from lql.model.fields import Node, any_of, period_filters
from lql.model.issue import ASSIGNEE, CYCLE, ISSUE, LABEL, MILESTONE, PARENT, PROJECT, STATE, TEAM, open_blockers
from lql.model.options import Option, Options, switch
from lql.model.results import Row
from lql.model.words import fold

_FIELDS = ISSUE.fields


def _excluding(option: Option[Any], **changes: Any) -> Option[Any]:
    stems = [option.name, *option.aliases.split()[:1]]
    spellings = " ".join(f"{verb}-{stem}" for verb in ("not", "exclude", "without") for stem in stems)
    declared: dict[str, Any] = {"split": True, "clears": option.clears, **changes}
    return Option(
        f"not-{option.name}",
        option.parse,
        option.metavar,
        f"leave out this {option.name}",
        aliases=spellings,
        **declared,
    )


ALL_LABELS = switch("all-labels", "every --label must be present", aliases="match-all match-all-labels")
OVERDUE = switch("overdue", "due before today", aliases="past-due late")
BLOCKED = switch("blocked", "has an open blocker", aliases="has-blockers")
READY = switch("ready", "open, with no open blocker", aliases="unblocked not-blocked")
ARCHIVED = switch("archived", "archived and trashed issues alone", aliases="only-archived archived-only")
INCLUDE_ARCHIVED = switch("include-archived", "archived issues too", aliases="with-archived")
SINCE = period_filters("updated")[1].but(
    name="since",
    help="updated since; completed since, if only finished states are listed",
    aliases="after from",
    shared={"last": None},
)
UNTIL = period_filters("updated")[2].but(name="until", help="", aliases="before")
_EXCLUSIONS = {
    "state": _excluding(STATE),
    "labels": _excluding(LABEL, split=False, many=True),
    "assignee": _excluding(ASSIGNEE),
}
OPTIONS = (
    *ISSUE.filters,
    *_EXCLUSIONS.values(),
    *(ALL_TEAMS, ALL_LABELS, SINCE, UNTIL, OVERDUE, BLOCKED, READY, ARCHIVED, INCLUDE_ARCHIVED),
)
_ANY_STATE = ("all", "any", "*")


class Selected(NamedTuple):
    """`blocked` is the filter that the server cannot apply; `telling`, the columns that are now worth showing."""

    criteria: list[Criterion]
    clauses: list[Row]
    blocked: bool | None
    with_archived: bool
    only_open: bool
    telling: list[str]

    def keeps(self, issue: Node) -> bool:
        return bool(open_blockers(issue)) == self.blocked


def selected(session: Session, options: Options, *, searching: bool) -> Selected:
    for option in (TEAM, ASSIGNEE, PROJECT, CYCLE):
        if options.all(option) == ["all"]:  # no filter at all, as with states
            options = options.without(option).adding(ALL_TEAMS, *[True] * (option is TEAM))
    _refuse_conflicts(options)
    states = [word for word in options.all(STATE) if fold(word) not in _ANY_STATE]
    criteria = listing.criteria_of(ISSUE, options.without(STATE).adding(STATE, *states).without(LABEL))
    criteria += _label_criteria(session, options)
    if not searching and (team := _detected_team(session, options)):
        criteria.insert(0, Criterion(_FIELDS["team"], [team]))
    if OVERDUE in options:
        criteria.append(Criterion(_FIELDS["due"], [dates.before("today")]))
    clauses: list[Row] = []
    types = {kind for word in states or ["open"] for kind in values.STATE_WORDS.get(fold(word), ("unknown",))}
    for bound, side in ((SINCE, 1), (UNTIL, 2)):
        if bound not in options:
            continue
        if types <= set(values.CLOSED_TYPES) and types != {"completed"}:  # what was canceled has no completion date
            clauses.append(
                any_of([field.clause([options[bound]]) for field in (_FIELDS["completed"], _FIELDS["canceled"])])
            )
        else:
            field = _FIELDS["completed" if types == {"completed"} else "updated"]
            criteria.append(Criterion(field, [options[bound]]))
            session.invocation.reread(bound, field.filters[side])
    criteria += [
        Criterion(_FIELDS[name], options.all(o), exclude=True) for name, o in _EXCLUSIONS.items() if o in options
    ]

    names = [criterion.field.name for criterion in criteria]
    any_state = searching or STATE in options or ARCHIVED in options or "completed" in names
    usual = session.settings.config.states
    usual = () if any_state else values.OPEN_TYPES if usual is None else usual
    clauses += [{"state": {"type": {"in": each}}} for each in (usual, values.OPEN_TYPES * (READY in options)) if each]
    clauses += [{"archivedAt": {"null": False}}] * (ARCHIVED in options)
    clauses += [{"hasBlockedByRelations": {"eq": True}}] * (BLOCKED in options)
    implied = {BLOCKED: "blocked_by", ARCHIVED: "trashed", INCLUDE_ARCHIVED: "archived"}
    return Selected(
        criteria,
        clauses,
        blocked=True if BLOCKED in options else False if READY in options else None,
        only_open=bool(usual) and READY not in options and BLOCKED not in options and OVERDUE not in options,
        with_archived=ARCHIVED in options or INCLUDE_ARCHIVED in options,
        telling=[name for name in names if name != "team"] + [name for o, name in implied.items() if o in options],
    )


def _refuse_conflicts(options: Options) -> None:
    for first, second in ((TEAM, ALL_TEAMS), (BLOCKED, READY)):
        if first in options and second in options:
            raise showing.conflict(first, second)
    if len({label is None for label in options.all(LABEL)}) > 1:
        raise showing.conflict(LABEL, LABEL.but(name="no-label"), "to leave a label out, use --not-label")


def _detected_team(session: Session, options: Options) -> str | None:
    """Someone's own issues, an issue's children and a project's issues may all be in any team."""
    widened = any(option in options for option in (TEAM, ALL_TEAMS)) or "me" in options.all(ASSIGNEE)
    within = any(word is not None for option in (PARENT, PROJECT, MILESTONE) for word in options.all(option))
    return None if widened or within else session.detected_team()


def _label_criteria(session: Session, options: Options) -> list[Criterion]:
    labels = options.all(LABEL)
    pieces = [piece.strip() for label in labels if label for piece in label.split(",") if piece.strip()]
    if ALL_LABELS in options and pieces:
        return [Criterion(_FIELDS["labels"], [piece]) for piece in pieces]
    if len(pieces) > 1:
        session.console.note(f"several labels mean any of them; add {ALL_LABELS.flag} for all")
    return [Criterion(_FIELDS["labels"], labels)] if labels else []
