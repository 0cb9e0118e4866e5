"""From the entries of a plan to what they ask for: new issues, and updates of those that have an `id`."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any, NamedTuple

from lql.compat import rust_json
from lql.errors import Fault, LqlError
from lql.issues.issue_options import draft_of
from lql.model import dates, values
from lql.model.fields import Day, Field, Markdown, Priority
from lql.model.issue import ISSUE, PARENT, PROJECT, TEAM, TITLE
from lql.model.options import Given, Option, Options
from lql.model.results import Json
from lql.runtime.session import Session
from lql.sheets import columns
from lql.sheets.columns import ID, REF, SUM
from lql.sheets.copies import Original
from lql.sheets.entries import Entry
from lql.sheets.exports import Checksum
from lql.sheets.faults import Faults
from lql.sheets.memory import EarlierRuns
from lql.sheets.planner import Item, refuse_too_many
from lql.sheets.updates import RowUpdate

MOST_ROWS = 50_000
_NEVER_EMPTY = ("title", "team", "state")


class _Cell(NamedTuple):
    key: str
    value: Json


class _Row(NamedTuple):
    """An entry with its keys understood. `facts` are the fields that it has and that cannot be written."""

    number: int
    cells: dict[Option[Any], _Cell]
    facts: dict[str, Json]

    def text(self, option: Option[Any]) -> str:
        value = self.cells[option].value if option in self.cells else None
        return "" if value is None else str(value).strip()

    def fact(self, name: str) -> str | None:
        return str(self.facts.get(name) or "").strip() or None

    @property
    def name(self) -> str | None:
        return self.text(REF) or self.text(ID) or self.text(TITLE) or None


class PlanReader:
    """Reads entries one at a time, and keeps only those that may write something.

    team    the team that the line gives.
    as_new  a row with an `id` is created too, and `team` overrides its own.
    """

    def __init__(
        self, session: Session, faults: Faults, earlier: EarlierRuns, team: str | None, *, as_new: bool, is_sheet: bool
    ) -> None:
        self._session, self._faults, self._earlier, self._team = session, faults, earlier, team
        self._as_new, self._is_sheet = as_new, is_sheet
        self.items: list[Item] = []
        self.updates: list[RowUpdate] = []
        self.issue_by_ref: dict[str, str] = {}
        self.untouched = 0
        """How many rows are just as they were exported."""
        self.unwritable: dict[str, None] = {}
        """The keys that hold a value which is not written."""

    def read(self, entries: Iterable[Entry], name: str) -> None:
        count = 0
        for count, entry in enumerate(entries, 1):
            if count > MOST_ROWS:
                message = f"{name} has over {MOST_ROWS:,} {self._faults.unit}s, which is the most for one plan."
                raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Split it into several files.")
            if row := self._row(entry):
                self._add(row)
            refuse_too_many(len(self.items), name)
        if not count:
            self._faults.raise_any()
            raise LqlError(Fault.INVALID_PLAN, f"{name} has 0 items, so there is nothing to apply.", param="FILE")

    def _row(self, entry: Entry) -> _Row | None:
        if entry.cells is None:
            self._faults.add(entry.number, None, "It is not an object.")
            return None
        pairs = entry.cells if self._is_sheet else rust_json.issue_line_as_fields(entry.cells)
        row, others, beside = _Row(entry.number, {}, {}), [], columns.only_informative(key for key, _ in pairs)
        for key, value in pairs:
            if (option := columns.option_for(key)) and key not in beside:
                row.cells.setdefault(option, _Cell(key, value))
            else:
                others.append(_Cell(key, value))
        problems = [] if self._is_sheet else columns.repeats(key for key, _ in pairs)
        for key, value in others:
            if field := ISSUE.fields.get(key) if key in beside else columns.read_only_field(key):
                row.facts[field.name] = value
            elif columns.looks_misspelt(key) or not (self._is_sheet or ID in row.cells):
                problems.append(columns.no_such_field(key))
                continue
            if value is not None and not columns.is_blank(value):
                self.unwritable[key or "(no name)"] = None
        for problem in problems:
            self._faults.add(row.number, row.name, problem)
        return row

    def _add(self, row: _Row) -> None:
        checksum = Checksum.parse(row.text(SUM))
        if row.text(ID) and not self._as_new:
            self._session.check_urls_in(f"{row.text(ID)} {row.fact('url')}")
        if self._as_new or not row.text(ID):
            self._add_new(row, checksum)
        elif not values.accepts(_whole_issue)(row.text(ID)):
            advice = "To create the row, empty its id, call that column ref, or add --as-new."
            self._faults.add(row.number, None, f"The id {row.text(ID)[:40]!r} names no issue. {advice}")
        elif row.text(SUM) and not (checksum and checksum.matches("id", values.issue(row.text(ID)))):
            advice = "Export the issue again, or empty the checksum to write the row as it is."
            self._faults.add(row.number, row.name, f"The checksum is damaged, or is another row's. {advice}")
        else:
            self._add_update(row, checksum)

    def _add_new(self, row: _Row, checksum: Checksum | None) -> None:
        cells = [(option, cell) for option, cell in row.cells.items() if option not in (ID, SUM)]
        parsed = {option: self._parse(row, option, cell, checksum) for option, cell in cells}
        options = Options([given for each in parsed.values() for given in each or ()])
        if PROJECT not in options and _says_no_project(row):
            options = Options([*options, Given(PROJECT, None, "none")])
        has_template = any(given.option.name == "template" for given in options)
        if TITLE not in options and parsed.get(TITLE, []) is not None and not (has_template and row.name):
            self._faults.add(row.number, row.name, "The title is missing." + " Or give it a ref." * has_template)
        if row.name is None:
            return
        original = self._original(row, options, checksum) if row.text(ID) else None
        if self._team and (self._as_new or (TEAM not in options and options.get(PARENT) is None)):
            options = options.without(TEAM).adding(TEAM, self._team)
        with self._faults.noting(row.number, row.name):
            for team in options.all(TEAM):
                self._session.in_service(team)
        draft = draft_of(
            self._session, options if TITLE in options or has_template else options.adding(TITLE, row.name)
        )
        self.items.append(Item(row.number, row.name, draft, original))

    def _original(self, row: _Row, options: Options, checksum: Checksum | None) -> Original:
        return Original(row.text(ID), options.get(TITLE), checksum, row.fact("uuid"))

    def _add_update(self, row: _Row, checksum: Checksum | None) -> None:
        issue = values.issue(row.text(ID))
        if row.text(REF):
            self.issue_by_ref[row.text(REF)] = issue
        wanted: dict[Field, list[Json]] = {}
        blank = []
        for option, cell in row.cells.items():
            field = columns.exported_column(option)
            if field is None:
                if option not in (ID, SUM, REF) and row.text(option):
                    self.unwritable[cell.key] = None
            elif self._is_untouched(field, cell.value, checksum):
                continue
            elif columns.is_blank(cell.value) and self._is_sheet and not (checksum and checksum.covers(field.name)):
                blank.append(field)  # nothing says that someone emptied it
            elif (edit := self._edit(row, option, field, checksum)) is not None:
                wanted[field] = edit
        if checksum and not wanted:
            self.untouched += 1
            return
        facts = row.fact("state_type"), row.fact("uuid")
        self.updates.append(RowUpdate(row.number, issue, wanted, checksum, _changed_after(row), blank, *facts))

    def _edit(self, row: _Row, option: Option[Any], field: Field, checksum: Checksum | None) -> list[Json] | None:
        """Return the values that a cell asks for. None if it has a fault, or is only spelt in another way."""
        given = self._parse(row, option, row.cells[option], checksum)
        if given is None:
            return None
        wanted = [each.value for each in given if each.value is not None]
        if not wanted and field.name in _NEVER_EMPTY:
            self._faults.add(row.number, row.name, f"The {field.name} cannot be emptied.")
            return None
        if not (wanted or field.is_many):
            wanted = [0 if isinstance(field, Priority) else "" if isinstance(field, Markdown) else None]
        if option.name == TEAM.name:
            with self._faults.noting(row.number, row.name):
                self._session.in_service(wanted[0])
        return None if self._is_untouched(field, wanted if field.is_many else wanted[0], checksum) else wanted

    def _is_untouched(self, field: Field, value: Json, checksum: Checksum | None) -> bool:
        """A cell that is back at its exported value is an edit, if this file has written another value since."""
        if not (checksum and checksum.matches(field.name, value)):
            return False
        last_applied = self._earlier.last_applied(checksum)
        return last_applied is None or last_applied.matches(field.name, value)

    def _parse(self, row: _Row, option: Option[Any], cell: _Cell, checksum: Checksum | None) -> list[Given] | None:
        """Return a cell's values, or None once its fault is noted."""
        if not option.prose and option.name != TITLE.name:
            self._session.check_urls_in(str(cell.value))
        try:
            return columns.parse(option, cell.value, self._session.aliases)
        except LqlError as error:
            field = columns.exported_column(option)
            if checksum and isinstance(field, Day):
                # A spreadsheet saves 2027-01-02 as 1/2/2027, and the checksum knows which day that was.
                for day in error.candidates:
                    if checksum.matches(field.name, day):
                        return [Given(option, day, day)]
            choices = f" Write {' or '.join(error.candidates[:3])}." if error.candidates else ""
            self._faults.add(row.number, row.name, f"{cell.key}: {error.message}{choices}")
            return None


def _says_no_project(row: _Row) -> bool:
    """A sub-issue would take its parent's project, against a null or the empty cell of a row that is copied."""
    cell = next((cell for option, cell in row.cells.items() if option.name == PROJECT.name), None)
    return cell is not None and (cell.value is None or (bool(row.text(ID)) and columns.is_blank(cell.value)))


def _whole_issue(text: str) -> str:
    if (issue := values.issue(text)).isdigit():
        raise values.invalid(text, "lacks its team.")
    return issue


def _changed_after(row: _Row) -> float | None:
    """Return the time after which a change to the issue is newer than the row, if the row says when it was updated."""
    stamp = row.facts.get("updated_at") or row.facts.get("updated")
    try:
        end = dates.compared("<=", str(stamp)).end if stamp else None
    except LqlError:
        return 0  # a date that cannot be read vouches for nothing
    return (end + timedelta(seconds=1)).timestamp() if end else None  # Linear's own export drops the milliseconds
