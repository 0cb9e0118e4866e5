"""Which issues a list or a search selects."""

from typing import Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.handlers import display, lists
from lql.handlers.options import ALL_TEAMS
from lql.linear.filters import Criterion
from lql.model import dates, values
from lql.model.fields import Node, any_of
from lql.model.issue import ASSIGNEE, CYCLE, ISSUE, LABEL, MILESTONE, PARENT, PROJECT, STATE, TEAM, open_blockers
from lql.model.options import Option, Options, switch
from lql.model.results import Row
from lql.model.words import comma_separated, fold
from lql.runtime.session import Session

_FIELDS = ISSUE.fields
_BY_NAME = {option.name: option for option in ISSUE.filters}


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


_OPTIONAL = [field.name for field in _FIELDS.values() if any(o.clears for o in field.filters)]


def _optional_field(text: str) -> str:
    field = ISSUE.find(text)
    if field is None or field.name not in _OPTIONAL:
        raise values.invalid(text, f"is not one of {', '.join(_OPTIONAL)}.")
    return field.name


HAS = Option("has", _optional_field, "FIELD", "this field is set, such as due or assignee", spell=str, split=True)
ALL_LABELS = switch("all-labels", "every --label must be present", aliases="match-all match-all-labels")
OVERDUE = switch("overdue", "due before today", aliases="past-due late")
BLOCKED = switch("blocked", "has an open blocker", aliases="has-blockers")
READY = switch("ready", "open, with no open blocker", aliases="unblocked not-blocked exclude-blocked")
ARCHIVED = switch(
    "archived", "archived and trashed issues alone", aliases="only-archived archived-only trashed deleted"
)
INCLUDE_ARCHIVED = switch("include-archived", "archived issues too", aliases="with-archived show-archived")
_FINISHED = ("closed", "completed", "done", "resolved", "canceled", "cancelled")
INCLUDE_CLOSED = switch(
    "include-closed",
    "closed issues too, unless --state names some",
    aliases=" ".join(f"{verb}-{word}" for verb in ("include", "show", "with") for word in _FINISHED),
)
SINCE = _BY_NAME["updated-after"].but(
    name="since",
    help="updated since; completed since, if only finished states are listed",
    aliases="after from",
    shared={"last": None},
)
UNTIL = _BY_NAME["updated-before"].but(name="until", help="", aliases="before to")
_EXCLUSIONS = {
    "state": _excluding(STATE),
    "labels": _excluding(LABEL, split=False, many=True, clears=True),
    "assignee": _excluding(ASSIGNEE),
    "project": _excluding(PROJECT, split=False, many=True),
}
OPTIONS = (
    *ISSUE.filters,
    *_EXCLUSIONS.values(),
    *(HAS, ALL_TEAMS, ALL_LABELS, SINCE, UNTIL, OVERDUE, BLOCKED, READY, ARCHIVED, INCLUDE_ARCHIVED, INCLUDE_CLOSED),
)
_SWITCH_CLAUSES: dict[Option[bool], Row] = {
    READY: {"state": {"type": {"in": values.OPEN_TYPES}}},
    BLOCKED: {"hasBlockedByRelations": {"eq": True}},
    ARCHIVED: {"archivedAt": {"null": False}},
}
_SWITCH_COLUMNS = {BLOCKED: "blocked_by", ARCHIVED: "trashed", INCLUDE_ARCHIVED: "archived"}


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
    any_state = searching or any(option in options for option in (STATE, ARCHIVED, INCLUDE_CLOSED))
    options = _without_wildcards(options)
    _refuse_conflicts(options)
    options, clauses = _with_time_bounds(session, options)
    criteria = _criteria(session, options, searching=searching)
    names = [criterion.field.name for criterion in criteria]

    configured = session.settings.config.states
    usual = () if any_state or "completed" in names else values.OPEN_TYPES if configured is None else configured
    if usual:
        clauses.append({"state": {"type": {"in": usual}}})
    clauses += [clause for option, clause in _SWITCH_CLAUSES.items() if option in options]
    clauses += [_FIELDS[name].present() for name in options.all(HAS)]
    names += options.all(HAS)
    return Selected(
        criteria,
        clauses,
        blocked=True if BLOCKED in options else False if READY in options else None,
        only_open=bool(usual) and not any(option in options for option in (READY, BLOCKED, OVERDUE)),
        with_archived=ARCHIVED in options or INCLUDE_ARCHIVED in options,
        telling=[name for name in names if name != "team"] + [n for o, n in _SWITCH_COLUMNS.items() if o in options],
    )


def _without_wildcards(options: Options) -> Options:
    """`all` lifts a filter. Only in lower case for a team, whose key it could be."""
    if any(fold(word) in ("all", "any", "*") for word in options.all(STATE)):
        options = options.without(STATE)
    if "all" in options.all(TEAM):
        options = options.adding(ALL_TEAMS, True)
    return options.without(*(option for option in (TEAM, ASSIGNEE, PROJECT, CYCLE) if "all" in options.all(option)))


def _with_time_bounds(session: Session, options: Options) -> tuple[Options, list[Row]]:
    """--since and --until as filters on the date that the listed states make them mean."""
    words = options.all(STATE) or ["open"]
    types = {kind for word in words for kind in values.STATE_WORDS.get(fold(word), values.OPEN_TYPES)}
    clauses = []
    for bound, side in ((SINCE, "after"), (UNTIL, "before")):
        for period in options.all(bound):
            if types != {"completed"} and types <= set(values.CLOSED_TYPES):  # what was canceled was never completed
                clauses.append(any_of([_FIELDS[name].clause([period]) for name in ("completed", "canceled")]))
                continue
            meant = _BY_NAME[f"{'completed' if types == {'completed'} else 'updated'}-{side}"]
            if meant in options:
                raise display.conflict(meant, bound)
            session.invocation.reread(bound, meant)
            options = options.adding(meant, period)
    return options, clauses


def _criteria(session: Session, options: Options, *, searching: bool) -> list[Criterion]:
    criteria = [*lists.criteria_of(ISSUE, options.without(LABEL)), *_label_criteria(session, options)]
    if not searching and (team := _detected_team(session, options)):
        criteria.append(Criterion(_FIELDS["team"], [team]))
    if OVERDUE in options:
        criteria.append(Criterion(_FIELDS["due"], [dates.before("today")]))
    excluded = {name: options.all(option) for name, option in _EXCLUSIONS.items()}
    return criteria + [Criterion(_FIELDS[name], words, exclude=True) for name, words in excluded.items() if words]


def _refuse_conflicts(options: Options) -> None:
    for first, second in ((TEAM, ALL_TEAMS), (BLOCKED, READY)):
        if first in options and second in options:
            raise display.conflict(first, second)
    if len({label is None for label in options.all(LABEL)}) > 1:
        message = "An issue cannot have both a label and none: to leave a label out, use --not-label."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=LABEL.flag)


def _detected_team(session: Session, options: Options) -> str | None:
    """Someone's own issues, an issue's children and a project's issues may all be in any team."""
    widened = any(option in options for option in (TEAM, ALL_TEAMS)) or "me" in options.all(ASSIGNEE)
    within = any(word is not None for option in (PARENT, PROJECT, MILESTONE) for word in options.all(option))
    return None if widened or within else session.detected_team()


def _label_criteria(session: Session, options: Options) -> list[Criterion]:
    labels = options.all(LABEL)
    pieces = [piece for label in labels if label for piece in comma_separated(label)]
    if ALL_LABELS in options and pieces:
        return [Criterion(_FIELDS["labels"], [piece]) for piece in pieces]
    if len(pieces) > 1:
        session.console.note(f"several labels mean any of them; add {ALL_LABELS.flag} for all")
    return [Criterion(_FIELDS["labels"], labels)] if labels else []
