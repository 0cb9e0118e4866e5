"""Which issues a command line selects. `list`, `search`, a bulk change and the like all start here.

A command takes `OPTIONS` with `filters=ISSUE`, and its handler calls `IssueSelection(session, options).read(fields)`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lql.errors import Fault, LqlError
from lql.linear.matches import Matches, Sample, Source, read_matches
from lql.linear.query_builder import Argument
from lql.linear.reads import ARCHIVED_TOO, Read
from lql.model import dates, values
from lql.model.conditions import flags
from lql.model.conditions.defaults import Reach, reach_of, with_default
from lql.model.conditions.tree import (
    Condition,
    Operator,
    RawFilter,
    SortKey,
    Term,
    all_of,
    any_of,
    conjuncts,
    during,
    equals,
    leaves,
    negation,
)
from lql.model.issue import ASSIGNEE, CYCLE, ISSUE, LABEL, PROJECT, STATE, TEAM, still_open
from lql.model.options import Given, Option, Options, switch
from lql.model.results import Default, Row
from lql.model.selections import Node, Selection
from lql.model.words import comma_separated, fold
from lql.objects import display, selecting, totals
from lql.objects.lists import ObjectSelection
from lql.objects.options import ALL, ALL_TEAMS, INCLUDE_ARCHIVED
from lql.runtime.session import Session

_FIELDS = ISSUE.fields
_DECLARED = {option.name: option for option in flags.declared_filters(ISSUE)}
_ABOUT_STATE = ("state", "state_type")
_ABOUT_FINISHING = ("completed", "canceled", "lead_time", "cycle_time")
_ABOUT_ARCHIVING = ("archived", "trashed")
_ACROSS_TEAMS = (
    "id",
    "uuid",
    "parent",
    "ancestors",
    "project",
    "milestone",
    "initiatives",
    "project_lead",
    "blocks",
    "blocked_by",
)


def _flag_is_on(name: str, help: str, aliases: str) -> Option[Any]:
    return flags.condition_switch(name, _FIELDS[name].is_set, help, aliases)


WHERE = selecting.where_option(ISSUE)
FILTER = selecting.filter_option(WHERE)
SORT = selecting.sort_option(ISSUE)
VIEW = Option("view", values.slug, "NAME", "the issues of a saved view", aliases="saved-view custom-view view-name")
ALL_LABELS = switch("all-labels", "every --label must be present", aliases="match-all match-all-labels")
OVERDUE = flags.condition_switch("overdue", ISSUE.conditions["overdue"], "due before today", "past-due late")
BLOCKED = _flag_is_on("blocked", "has an open blocker", "has-blockers")
READY = _flag_is_on("ready", "open, with no open blocker", "unblocked exclude-blocked")
ARCHIVED = _flag_is_on("archived", "archived and trashed issues alone", "only-archived archived-only trashed deleted")
_FINISHED = ("closed", "completed", "done", "resolved", "canceled", "cancelled")
INCLUDE_CLOSED = switch(
    "include-closed",
    "closed issues too, unless --state names some",
    aliases=" ".join(f"{verb}-{word}" for verb in ("include", "show", "with") for word in _FINISHED),
)
SINCE = _DECLARED["updated-after"].but(
    name="since",
    help="updated since; completed since, if only finished states are listed",
    aliases="after from",
    shared={"last": None},
)
UNTIL = Option("until", dates.through, "DATE", aliases="to through")
BEFORE = _DECLARED["updated-before"].but(name="before", help="", aliases="")
OPTIONS: tuple[Option[Any], ...] = (
    WHERE,
    FILTER,
    VIEW,
    *_DECLARED.values(),
    *(
        flags.negated(flags.value_option(_FIELDS[name])) for name in ("state", "labels", "assignee", "project")
    ),  # for `!Done`
    flags.has_option(ISSUE),
    *(ALL_TEAMS, ALL_LABELS, SINCE, UNTIL, BEFORE),
    *(OVERDUE, BLOCKED, READY, ARCHIVED, INCLUDE_ARCHIVED, INCLUDE_CLOSED),
)
"""The options that select issues."""
SORT_OPTIONS: tuple[Option[Any], ...] = (SORT, selecting.DIRECTION, selecting.REVERSE)
BY_CREATION = (SortKey(_FIELDS["created"], descending=False),)


class IssueSelection(ObjectSelection):
    """The issues that the options select: by default the open ones, in the detected team.

    A saved view has neither default, since it selects what it does in Linear.

    closed_too   there is no default for the state.
    finished     the default is completed issues.
    any_team     there is none for the team.
    words        what to search for. Without, the issues are listed.
    adds_closed  the flag that lifts the default for the state.
    """

    samples: Sequence[Sample] = ()

    def __init__(
        self,
        session: Session,
        options: Options,
        *,
        also: Sequence[Condition] = (),
        closed_too: bool = False,
        finished: bool = False,
        any_team: bool = False,
        words: str = "",
        adds_closed: str = "--state all",
    ) -> None:
        self._words, self._adds_closed, self._finished = words, adds_closed, finished
        self._any_team = any_team or VIEW in options or "all" in options.all(TEAM)
        self._closed_too = closed_too or VIEW in options or INCLUDE_CLOSED in options or _says_any_state(options)
        super().__init__(session, options, ISSUE, also=also)

    def _asked(self) -> Condition:
        session, options = self.session, _without_wildcards(self.options)
        _refuse_conflicts(options)
        conditions = [*selecting.conditions_of(session, ISSUE, options.without(LABEL)), *_labels(session, options)]
        return all_of(
            [
                *conditions,
                *_time_bounds(session, options, all_of(conditions), "completed" if self._finished else "open"),
            ]
        )

    def _with_defaults(self, also: Sequence[Condition]) -> Condition:
        selected = self.asked if self._any_team else self._in_folders_team(_crosses_teams)
        if INCLUDE_ARCHIVED not in self.options and reach_of(selected, _asks_for_archived) is Reach.SOME:
            selected = with_default(selected, _FIELDS["archived"].is_empty(), _asks_for_archived)
        configured = ("completed",) if self._finished else self.session.settings.config.states
        usual = () if self._closed_too else values.OPEN_TYPES if configured is None else configured
        self.only_open = bool(usual) and not self._finished and reach_of(selected, _chooses_states) is Reach.ALL
        in_usual_states = equals(_FIELDS["state_type"], *usual)
        self._left_out = all_of([selected, *also, negation(in_usual_states)])
        if usual:
            word = "open" if set(usual) == set(values.OPEN_TYPES) else "|".join(usual)
            shown = Default("state", word, self._adds_closed)
            selected = self._defaulted(selected, in_usual_states, _chooses_states, shown)
        return all_of([selected, *also])

    def _linear_sorts_by(self, order: Sequence[SortKey]) -> bool:
        return not self._words and all(key.field.sort_key for key in order)

    def usual_order(self) -> Sequence[SortKey]:
        return _usual_order(self.session)

    def _matches(
        self, selection: Selection, order: Sequence[SortKey], limit: int | None, alongside: Sequence[Read]
    ) -> Matches:
        may_mean_closed = ALL in self.options or _likely_means_closed_too(self.asked)
        found = read_matches(
            self.session.linear,
            self._source(order),
            all_of([self.condition, *self._in_view_for_search()]),
            selection,
            limit=limit,
            alongside=alongside,
            probe=self._left_out if self.only_open and may_mean_closed else None,
            samples=self.samples,
        )
        if found.probe_hit and found.nodes:
            self.session.console.note(f"closed issues match too, and are left out; {self._adds_closed} includes them")
        self._show_state_names(found)
        self._note_closed_ends(found)
        self._note_namesakes(found)
        self._show_archived_left_out(found)
        return found

    def _source(self, order: Sequence[SortKey]) -> Source:
        listed = self._list_source(order)
        if not self._words:
            return listed
        searching = {"term": Argument("String!", self._words), "includeComments": Argument("Boolean", True)}
        return Source(ISSUE, "searchIssues", {**listed.arguments, **searching}, is_search=True)

    def _list_source(self, order: Sequence[SortKey] = ()) -> Source:
        arguments = {"sort": Argument("[IssueSortInput!]", _sort_input(order))} if order else {}
        if INCLUDE_ARCHIVED in self.options or reach_of(self.asked, _asks_for_archived) is not Reach.ALL:
            arguments |= ARCHIVED_TOO
        return Source(ISSUE, arguments=arguments, within=("customView", self._view["id"]) if self._view else None)

    @cached_property
    def _view(self) -> Node | None:
        if VIEW not in self.options:
            return None
        from lql.linear.views import issue_view

        try:
            return issue_view(self.session.linear, self.options[VIEW])
        except LqlError as error:
            error.field = VIEW.name
            raise

    def _in_view_for_search(self) -> list[Condition]:
        """Linear cannot search inside a view, so a search is confined to the ids of the view's issues."""
        if not (self._words and self._view):
            return []
        in_view = read_matches(self.session.linear, self._list_source(), self.condition, ("id",))
        return [any_of(equals(_FIELDS["uuid"], issue["id"]) for issue in in_view.nodes)]

    def _note_closed_ends(self, found: Matches) -> None:
        for (field, word), issues in found.named.items():
            if field.name in ("blocks", "blocked_by") and not still_open(issues):
                self.session.console.note(
                    f"{word} is closed, so {field.name} holds it nowhere; --where 'relations = {word}' finds it"
                )

    def _show_archived_left_out(self, found: Matches) -> None:
        """Linear archives closed issues by itself, so a total of past work shrinks as they age."""
        states = [each for (field, _), named in found.named.items() if field.name == "state" for each in named]
        only_open = self.only_open or (states and all(each["type"] in values.OPEN_TYPES for each in states))
        has_archived = INCLUDE_ARCHIVED in self.options or reach_of(self.asked, _asks_for_archived) is not Reach.ALL
        if totals.are_asked(self.options) and not (only_open or has_archived):
            self.session.show_default(Default("archived", "left out", INCLUDE_ARCHIVED.flag))

    def _note_namesakes(self, found: Matches) -> None:
        for (field, word), objects in found.named.items():
            if field.within and len(objects) > 1:
                self.session.console.note(
                    f"{len(objects)} {field.name}s are called {word}, and all count; --{field.within} picks one"
                )

    def _show_state_names(self, found: Matches) -> None:
        """Announce `in-progress` as the name that it matched. A type is canonical as it is."""
        for word in self.options.all(STATE):
            matched = {state["name"] for state in found.named.get((_FIELDS["state"], word), ())}
            is_type = word in (*values.STATE_TYPES, "open", "closed")
            if len(matched) == 1 and word not in matched and (not is_type or fold(word) in map(fold, matched)):
                name = matched.pop()
                self.session.show_as(STATE, word, Given(STATE, name, name))


def order_of(session: Session, options: Options) -> Sequence[SortKey]:
    """The order that the line asks for, else the config's, else by priority."""
    return selecting.directed(session, options, selecting.asked_order(ISSUE, options) or _usual_order(session))


def _usual_order(session: Session) -> Sequence[SortKey]:
    return session.configured(SORT, session.settings.config.sort) or [SortKey(_FIELDS["priority"])]


def _sort_input(order: Sequence[SortKey]) -> list[Row]:
    """Linear's `sort`. Ties are broken by what never changes, so that pages do not overlap."""
    entries: dict[str, Row] = {}
    for key in (*order, SortKey(_FIELDS["created"])):
        entries.setdefault(key.field.sort_key, key.field.sort_input(descending=key.is_descending))
    return [{name: how} for name, how in entries.items()]


def _says_any_state(options: Options) -> bool:
    return any(fold(word) in ("all", "any", "*") for word in options.all(STATE))


def _without_wildcards(options: Options) -> Options:
    """`--project all` is no filter. For a team only in lower case, since ALL could be a key."""
    if _says_any_state(options):
        options = options.without(STATE)
    return options.without(*(option for option in (TEAM, ASSIGNEE, PROJECT, CYCLE) if "all" in options.all(option)))


def _refuse_conflicts(options: Options) -> None:
    if BLOCKED in options and READY in options:
        raise display.conflict(BLOCKED, READY)
    if len({label is None for label in options.all(LABEL)}) > 1:
        message = "An issue cannot have both a label and none: to leave a label out, use --not-label."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=LABEL.flag)


def _labels(session: Session, options: Options) -> list[Condition]:
    labels = options.all(LABEL)
    pieces = [piece for label in labels if label for piece in comma_separated(label)]
    if ALL_LABELS in options and pieces:
        return [equals(_FIELDS["labels"], piece) for piece in pieces]
    if len(pieces) > 1:
        session.show_default(Default("label_match", "any", ALL_LABELS.flag))
    return [flags.condition_of_values(_FIELDS["labels"], LABEL, labels)] if labels else []


def _time_bounds(session: Session, options: Options, others: Condition, usual: str) -> list[Condition]:
    """--since and --until: on the finishing date if only finished states are listed, and else on `updated`."""
    on_state = [part for part in conjuncts(others) if isinstance(part, Term) and part.field.name.startswith("state")]
    words = [word for term in on_state for word in term.given] or [usual]
    types = {kind for word in words for kind in values.STATE_WORDS.get(fold(word), values.OPEN_TYPES)}
    dated = ["completed"] if types == {"completed"} else ["updated"]
    if types != {"completed"} and types <= set(values.CLOSED_TYPES):  # what was canceled was never completed
        dated = ["completed", "canceled"]
    bounds = []
    for bound, side in ((SINCE, "after"), (UNTIL, "before"), (BEFORE, "before")):
        if bound not in options:
            continue
        if len(dated) == 1:
            if (meant := _DECLARED[f"{dated[0]}-{side}"]) in options:
                raise display.conflict(meant, bound)
            typed = next(iter(options.only(bound)))
            session.show_as(bound, typed.text, typed._replace(option=meant, text="<=" * (bound is UNTIL) + typed.text))
        bounds.append(any_of(during(_FIELDS[name], options[bound]) for name in dated))
    return bounds


def _chooses_states(leaf: Term | RawFilter, negated: bool) -> bool:
    """Whether the term says which states it wants. `state != Done` does not: it takes one out of the open ones."""
    name = leaf.field.name if leaf.field else ""
    if name in _ABOUT_FINISHING:
        return isinstance(leaf, RawFilter) or leaf.needs_a_value(negated=negated)
    if name in _ABOUT_STATE and negated and isinstance(leaf, Term):
        left_out = {each for word in leaf.given for each in values.STATE_WORDS.get(fold(word), ())}
        return not leaf.given or left_out.issuperset(values.OPEN_TYPES)  # any state, or `not open`
    return name in _ABOUT_STATE or _asks_for_archived(leaf, negated)


def _asks_for_archived(leaf: Term | RawFilter, negated: bool) -> bool:
    is_about_it = leaf.field is not None and leaf.field.name in _ABOUT_ARCHIVING
    return is_about_it and (isinstance(leaf, RawFilter) or leaf.needs_a_value(negated=negated))


def _crosses_teams(leaf: Term | RawFilter, negated: bool) -> bool:
    """Whether the detected team gives way. One's own issues, a project's, and an issue's children may be anywhere."""
    if leaf.field is _FIELDS["team"]:
        return True
    if negated or isinstance(leaf, RawFilter) or not leaf.given:
        return False
    return leaf.field.name in _ACROSS_TEAMS or (leaf.field.name == "assignee" and "me" in leaf.values)


def _likely_means_closed_too(asked: Condition) -> bool:
    """Whoever asks what was changed or made lately, or for certain issues, seldom means only the open ones."""
    terms = [leaf for leaf, negated in leaves(asked) if isinstance(leaf, Term) and not negated]
    return any((t.field.is_past and t.operator is Operator.AT_LEAST) or t.field is ISSUE.label for t in terms)
