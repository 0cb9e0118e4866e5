"""What a list of issues has of its own: its columns, its notes, and searching. `list` and `search` share it."""

from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import issue_selection
from lql.issues.issue_selection import IssueSelection
from lql.linear.matches import Matches
from lql.linear.reads import MAX_PAGE, Read
from lql.model import values
from lql.model.command import SAVE
from lql.model.conditions.tree import SortKey, all_of, conjuncts, equals, fields_in, leaves
from lql.model.issue import ISSUE
from lql.model.options import Given, Option, Options, switch
from lql.model.results import Row
from lql.model.selections import Node, Selection
from lql.model.spreadsheets import SHEET_FORMATS
from lql.objects import display, selecting, totals
from lql.objects.options import ALL, INCLUDE_ARCHIVED, LIMIT, WITH
from lql.runtime.session import Session

_NEWEST = Option("last-created", values.count, "N", shared={"last": str.isdigit})
"""`--last 4` is the four newest issues, and not the first four of the usual order."""
PLACES = Option(
    "in",
    values.choice({"title": "", "description": "body", "comments": "comment"}),
    "PLACE",
    aliases="match",
    split=True,
)
"""Where a search looks, as in gh. It is the qualifier `in:`."""
EXACT = switch("exact", "only what Linear finds: no other forms of a word, and no nearest issues")
OPTIONS: tuple[Option[Any], ...] = (
    *issue_selection.OPTIONS,
    *issue_selection.SORT_OPTIONS,
    WITH,
    LIMIT.without_spellings(("last",)),
    _NEWEST,
    ALL,
    *totals.OPTIONS,
)
_OF_EVERY_STATE = ("state", "state_type", "completed", "canceled", "closed")
"""Totals by one of these would be lopsided without the closed issues."""
_OF_FINISHED_WORK = ("lead_time", "cycle_time")
"""No open issue has one, so a total or an order by it is of completed issues."""
_EXPLAINED_BY = {"blocked": "blocked_by", "archived": "trashed"}
"""For a list of issues that all have a flag on, the column that tells them apart."""


def with_newest_first(options: Options) -> Options:
    """Return the options with the order that --last N stands for, unless they have one."""
    if _NEWEST in options and LIMIT in options:
        raise display.conflict(_NEWEST, LIMIT)
    if _NEWEST in options and (total := next((each for each in totals.OPTIONS if each in options), None)):
        raise display.conflict(_NEWEST, total, "a total covers every match; --since narrows those by date")
    if _NEWEST not in options or selecting.is_order_asked(ISSUE, options):
        return options
    return options.adding(issue_selection.SORT, issue_selection.SORT.parse("created:desc"))


class IssueList(IssueSelection):
    """With `words`, even if they are empty, it is a search: in all teams and states, and the best match first."""

    def __init__(self, session: Session, options: Options, words: str | None = None) -> None:
        is_search = words is not None
        by_state = any(field.name in _OF_EVERY_STATE for field in totals.grouped_by(ISSUE, options))
        used = [*totals.fields_used(ISSUE, options), *(key.field for key in selecting.asked_order(ISSUE, options))]
        by_period = ISSUE.fields["completed"] in totals.grouped_by(ISSUE, options, periods_only=True)
        finished = by_period or (not by_state and any(field.name in _OF_FINISHED_WORK for field in used))
        if _asks_for_overdue(options):
            by_state = finished = False
        super().__init__(
            session,
            options,
            closed_too=is_search or (by_state and not finished),
            finished=finished,
            any_team=is_search,
            words=words or "",
        )
        self.limited_by = _NEWEST if _NEWEST in options else LIMIT

    def usual_order(self) -> Sequence[SortKey]:
        by_relevance = self._words and not selecting.is_order_asked(ISSUE, self.options)
        return () if by_relevance else super().usual_order()

    def usual_columns(self) -> list[str]:
        """The configured columns or the usual ones, then the short fields that the line selects by."""
        configured = self.session.settings.config.fields
        if unknown := [name for name in configured if not ISSUE.find(name)]:
            raise LqlError(Fault.BAD_CONFIG, f"In the config, [defaults] fields: there is no field {unknown[0]!r}.")
        required = conjuncts(self.asked)
        return [
            *(configured or ISSUE.columns),
            *(field.name for field in fields_in(self.asked) if field.name != "team" and field.is_worth_a_column),
            *(column for name, column in _EXPLAINED_BY.items() if equals(ISSUE.fields[name], True) in required),
            *(["archived"] if INCLUDE_ARCHIVED in self.options else []),
        ]

    def rows(self, nodes: Sequence[Node], shown: display.Columns) -> list[Row]:
        """A saved sheet may come back to `apply`, so it has the checksums of an export."""
        rows, session = super().rows(nodes, shown), self.session
        if SAVE in self.options and session.form in SHEET_FORMATS and ISSUE.label.name in shown:
            from lql.issues.checksum_moments import dated
            from lql.issues.checksums import with_checksum

            return dated(session, list(map(with_checksum, session.console.redacted_within(rows), nodes)), nodes)
        return rows

    def _matches(
        self, selection: Selection, order: Sequence[SortKey], limit: int | None, alongside: Sequence[Read]
    ) -> Matches:
        """Read, and say what may explain a short answer."""
        found, console = super()._matches(selection, order, limit, alongside), self.session.console
        if not found.nodes and not self._words:  # a search has more to try
            self.explain_nothing()
        if found.candidates >= MAX_PAGE and found.total.exact:
            console.warn(
                f"Linear's search looked at only its {found.candidates} best candidates, so more may match; "
                "for every issue that holds a text: lql list --state all --where 'text ~ WORDS'"
            )
        return found

    def explain_nothing(self) -> None:
        if self.only_open and ISSUE.fields["ready"] not in fields_in(self.asked):
            self.session.console.note("no open issue matches; --state all includes the closed ones")
        if self._words and not fields_in(self.asked):
            self.session.console.note("nothing matches; the search covered closed issues too")


def _asks_for_overdue(options: Options) -> bool:
    """Finished work is not overdue, so a total of what is overdue keeps to open issues."""
    asked = all_of(each.condition for each in selecting.written_conditions(ISSUE, options))
    return (ISSUE.conditions["overdue"](), False) in list(leaves(asked))


def split_qualifiers(session: Session, options: Options, searching: Option[str]) -> tuple[Options, str]:
    """Turn the qualifiers in a search's text into a condition. Return the options with it, and the other words."""
    from lql.model.conditions.qualifiers import split_search

    places = [f"in:{','.join(options.all(PLACES))}"] * (PLACES in options)
    text = " ".join([*options.all(searching), *places])
    try:
        words, qualifiers = split_search(ISSUE, text)
    except LqlError as error:
        error.param, error.candidates = searching.flag, []
        raise
    if qualifiers is None:
        return options, words
    if words or str(qualifiers) != text:
        session.console.note(f"searching {f'for {words!r} ' if words else ''}where {qualifiers}")
    # The text that was typed stays with it, so that a misspelt name in it can be corrected.
    condition = Given(issue_selection.WHERE.but(name=searching.name), qualifiers, text)
    return Options([*options.without(searching), condition]), words
