"""The items that name an existing issue: which of their cells are edits."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lql.issues import relation_steps
from lql.issues.checksums import COLUMNS, RELATION_COLUMNS, UUID, normal_text, sum_of
from lql.issues.update import EXPECT
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import values
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.references import References
from lql.model.selections import Node, merged
from lql.model.spreadsheets import LIST_SEPARATOR, printable
from lql.model.words import comma_separated
from lql.objects import mutate
from lql.objects.options import SECTION
from lql.output.layout import cell_text
from lql.sheets import damage, keys
from lql.sheets.conflicts import is_provably_fresh
from lql.sheets.faults import Faults
from lql.sheets.items import Cell, Item
from lql.sheets.keys import ADDITIONS, TEXT_EDITS
from lql.sheets.memory import Applied

_ISSUES_A_BATCH = 500
_MOST_MISSING = 10
_QUALIFIERS = {SECTION.flag, mutate.REPLACE_ALL.flag}
_DESCRIPTION = COLUMNS["description"]
_PAIRED = {mutate.OLD.flag, mutate.NEW.flag}


class Row(NamedTuple):
    """An item with an `id`, and what its file has written of it before."""

    item: Item
    applied: Applied

    @property
    def issue(self) -> str:
        return values.named_issue(self.item.id)

    @property
    def adds(self) -> bool:
        return any(cell.key.name in ADDITIONS for cell in self.item.cells)

    def is_as_exported(self, cell: Cell) -> bool:
        """A cell that is back at its exported value is an edit, if the file has written another since."""
        checksum, name = self.item.checksum, cell.key.name
        if not (checksum and self.item.was_exported(cell)):
            return bool(checksum) and (cell.key.is_read_only or (cell.is_blank and not cell.key.shows))
        return name not in self.applied.cells and checksum.matches(name, cell.value) and not self._is_due_back(cell)

    def is_applied(self, cell: Cell) -> bool:
        is_written = self.applied.cells.get(cell.key.name) == sum_of(cell.key.name, cell.value)
        return is_written and not self._is_due_back(cell)

    def repeats_addition(self, cell: Cell) -> bool:
        return cell.key.name in ADDITIONS and self.is_applied(cell)

    def edits_dropped_by(self, written: Sequence[Cell]) -> Iterator[Cell]:
        """The edited cells that a move among those would undo, as a new project drops the milestone."""
        places = (cell.key.shows for cell in written if cell.key.shows and cell.key.shows.is_place)
        dropped, checksum = {name for place in places for name in place.affects}, self.item.checksum
        for cell in self.item.cells:
            if (
                checksum
                and cell.key.name in dropped
                and not (cell.is_empty or checksum.matches(cell.key.name, cell.value))
            ):
                yield cell

    def _is_due_back(self, cell: Cell) -> bool:
        """Whether an edit took the cell's value along, as a project does its milestone, and has been put back."""
        causes = self.applied.displaced.get(cell.key.name, {})
        edited = (each for each in self.item.cells if each.key.name in causes)
        return bool(causes) and any(sum_of(each.key.name, each.value) == causes[each.key.name] for each in edited)


def without_untouched(row: Row) -> Row:
    """Drop the cells that the checksum vouches for. That needs no request."""
    cells = [cell for cell in row.item.cells if not row.is_as_exported(cell)]
    return row._replace(item=row.item._replace(cells=cells))


class Edit(NamedTuple):
    """`item` has only the cells to send. `is_listed` says that some of them may only be out of date."""

    row: Row
    issue: Node
    item: Item
    is_listed: bool
    may_be_listed: bool = False

    @property
    def needs_history(self) -> bool:
        return (self.is_listed or self.may_be_listed) and not (
            self.item.checksum or is_provably_fresh(self.row.item, self.issue)
        )


class Edits:
    """Compares the rows with their issues. With `again`, a cell that the file has written before counts too.

    An addition is then made a second time only in a file that sets no value, where `again` can mean nothing else.
    """

    def __init__(self, faults: Faults, line_ends: Sequence[str], *, again: bool) -> None:
        self._faults, self._line_ends, self._again = faults, line_ends, again
        self._only_adds = False
        self.damaged: dict[str, None] = {}
        self.left_alone: dict[str, None] = {}
        """The columns that lack something which the issue has, with no checksum to say that this is meant."""
        self.taken_back: dict[str, None] = {}
        """The cells that were written before, and have changed in Linear since."""
        self.already: dict[str, None] = {}
        """The other cells that are left out because they were written before, unless the issue shows their value."""
        self.standing: list[tuple[str, int]] = []
        """The UUID of each relation that a cell asks for and Linear has already, with the number of its row."""

    def find(self, linear: Linear, rows: Sequence[Row]) -> list[Edit]:
        found: dict[str, tuple[Row, Node]] = {}
        for row, issue in _with_issues(linear, rows):
            if issue is None:
                self._fault(row.item, "There is no such issue. To create it, empty its id.")
            elif (first := found.setdefault(issue["id"], (row, issue))[0]) is not row:
                self._fault(row.item, f"Its issue is also in {self._faults.unit} {first.item.number}.")
        self._only_adds = all(
            cell.key.name in ADDITIONS for row in rows for cell in row.item.cells if not cell.is_empty
        )
        is_listed = any(_looks_listed(row.item, issue) for row, issue in found.values())
        edits = (
            self._edit(row, issue, is_listed=is_listed or bool(row.item.checksum)) for row, issue in found.values()
        )
        may_be_listed = _mostly_repeats(found.values())
        return [edit._replace(may_be_listed=may_be_listed) for edit in edits if edit.item.cells]

    def _fault(self, item: Item, problem: str) -> None:
        self._faults.add(item.number, item.name, problem)

    def _edit(self, row: Row, issue: Node, *, is_listed: bool) -> Edit:
        cells = self._not_yet_applied(row, issue)
        if self._again:
            cells = [c for c in row.item.cells if c in cells or self._only_adds or not row.repeats_addition(c)]
        self._name_left_out(row, issue, {cell.key.name for cell in cells})
        self.standing += [(uuid, row.item.number) for cell in cells for uuid in _standing(row.item, cell, issue)]
        edited = [each for cell in cells for each in self._as_edit(row.item, cell, issue, is_listed=is_listed)]
        edited += [cell for cell in row.edits_dropped_by(edited) if cell not in edited and _is_same(cell, issue)]
        if len(edited) < len(row.item.cells) and all(cell.key.option.name == EXPECT.name for cell in edited):
            edited = []
        return Edit(row, issue, row.item._replace(cells=edited), is_listed)

    def _name_left_out(self, row: Row, issue: Node, kept: set[str]) -> None:
        for cell in row.item.cells:
            if cell.key.name in kept or (_is_same(cell, issue) if cell.key.shows else cell.is_empty):
                continue
            name, op = cell.key.name, row.applied.ops.get(cell.key.name)
            said = f"{row.issue} {name.removeprefix('--')}" + f" (op {op})" * bool(op)
            column = _DESCRIPTION.name if name in TEXT_EDITS else name
            if column in row.applied.left and _has_changed(COLUMNS[column], row.applied.left[column], issue):
                self.taken_back[said] = None
            elif name in ADDITIONS or cell.key.shows in RELATION_COLUMNS:
                self.already[said] = None

    def _not_yet_applied(self, row: Row, issue: Node) -> list[Cell]:
        """Drop what the file has written before.

        With no checksum that is only the additions: the file may be a new one, so a value that was changed since is a
        conflict. An expectation stays with whatever else does.
        """
        item, names = row.item, {cell.key.name for cell in row.item.cells}
        expects = {cell.key.name for cell in item.cells if cell.key.gives and cell.key.option.name == EXPECT.name}
        fresh = {cell.key.name for cell in item.cells if not row.is_applied(cell)}
        changed = {name for name, sum in row.applied.left.items() if _has_changed(COLUMNS[name], sum, issue)}
        if not fresh and (item.checksum or (expects and not changed)):
            return []
        kept = fresh | expects | (set() if item.checksum else names - ADDITIONS)
        # A cell that is written whole was edited from the export's value, which lacks what the other cells did.
        rewritten = {cell.key.shows for cell in item.cells if cell.key.shows and cell.key.name in fresh}
        kept |= {cell.key.name for cell in item.cells if _adjusted_by(cell) in rewritten}
        kept |= _PAIRED if kept & _PAIRED else set()
        kept |= TEXT_EDITS if kept & _QUALIFIERS else set()
        kept |= _QUALIFIERS if kept & TEXT_EDITS else set()
        return [cell for cell in item.cells if cell.key.name in kept]

    def _as_edit(self, item: Item, cell: Cell, issue: Node, *, is_listed: bool) -> Iterator[Cell]:
        field, was_exported = cell.key.shows, item.was_exported(cell)
        if field is None:
            yield from [cell] * (not (cell.is_blank and item.is_row))
            return
        stored = printable(cell_text(field.shown(issue)))
        if cell.is_blank and item.is_row and not was_exported:
            self.left_alone |= dict.fromkeys([field.name] * bool(stored and cell.key.gives))
        elif _is_same(cell, issue):
            yield from [cell] * bool(cell.key.gives and not is_listed)
        elif item.is_row and damage.is_only_damage(field, cell.value, stored, self._line_ends):
            self.damaged[f"{item.id} {field.name}"] = None
        elif cell.key.is_read_only or (was_exported and field.name not in COLUMNS):
            if was_exported or not (is_listed or cell.is_empty or field is UUID or field.name.startswith("updated")):
                self._fault(item, f"{cell.key.text}: It cannot be written. Put it back, or add --ignore {field.name}")
        elif item.is_row and is_listed and (found := damage.found_in(cell.value, stored)):
            self._fault(item, damage.fault(cell.key.text, found))
        elif field.is_many and (field in RELATION_COLUMNS or isinstance(field, References)):
            yield from self._as_members(item, cell, issue, is_listed=is_listed)
        else:
            yield cell._replace(value=None) if cell.is_blank and was_exported else cell

    def _as_members(self, item: Item, cell: Cell, issue: Node, *, is_listed: bool) -> Iterator[Cell]:
        """A set gains members, as with its flag. Only a cell that is known to have shown them all takes one away."""
        field = cell.key.shows
        assert field
        if isinstance(field, References):
            present = [(field.name_of(member), member["id"]) for member in field.members(issue)]
        else:
            present = [(identifier, identifier) for identifier in field.shown(issue)]
        kept, new = _kept_and_new(cell, present)
        gone = [ref for _, ref in present if ref not in kept]
        says_none = [str(word).lower() for word in new] == ["none"]
        clears = says_none or (cell.value is None and not is_listed)
        shows_all = item.was_exported(cell) or (field.tracked and is_provably_fresh(item, issue))
        if shows_all or (clears and field in RELATION_COLUMNS):
            new = [] if says_none else new
            if field.replacing:
                yield Cell(keys.meaning(field.replacing.name, keys.UPDATING), [*kept, *new])
            else:
                removing = field.removing.name if field.removing else f"remove-{field.name}"
                both = (Cell(keys.meaning(removing, keys.UPDATING), gone), cell._replace(value=new))
                yield from (each for each in both if each.value)
        elif not is_listed and (cell.is_blank or isinstance(field, References)):
            self.left_alone |= dict.fromkeys([field.name] * bool(gone and not clears))
            yield cell
        elif cell.value is None:
            self._fault(item, f"{cell.key.text}: It is null in a listed row, which may be old. To clear, write none.")
        elif gone and field.replacing and not says_none:
            advice = f"Edit an export instead, or call the column {field.replacing.name.replace('-', '_')}."
            self._fault(item, f"{cell.key.text}: It lacks one that its issue has, which may be newer. {advice}")
        else:
            self.left_alone |= dict.fromkeys([field.name] * bool(gone and not says_none))
            yield from [cell._replace(value=new)] * bool(new)


def _adjusted_by(cell: Cell) -> Field | None:
    """The column that the cell changes a part of, as `append` and `remove_label` do."""
    if cell.key.shows or not cell.key.gives:
        return None
    name = cell.key.option.name.removeprefix("remove-")
    return _DESCRIPTION if cell.key.name in TEXT_EDITS else keys.COLUMN_OF_OPTION.get(name)


def _standing(item: Item, cell: Cell, issue: Node) -> Iterator[str]:
    """Yield the existing relations that the cell names, unless they were in it when it was exported."""
    for column in (column for column in RELATION_COLUMNS if column is cell.key.shows):
        if not (item.checksum and item.checksum.matches(column.name, column.shown(issue))):
            kept, _ = _kept_and_new(cell, [(other["identifier"], other["id"]) for other in column.others(issue)])
            yield from (each["id"] for other in kept for each in relation_steps.between(issue, other, column.word))


def _has_changed(field: Field, earlier_sum: str, issue: Node) -> bool:
    return field.key in issue and sum_of(field.name, field.shown(issue)) != earlier_sum


def _is_same(cell: Cell, issue: Node) -> bool:
    field = cell.key.shows
    return field is not None and normal_text(field, cell.value) == normal_text(field, field.shown(issue))


def _kept_and_new(cell: Cell, present: Sequence[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """The members that stay, by their ids, and the names of the new ones. A name may be shared, or hold a `|`."""
    words = cell.value if isinstance(cell.value, list) else [cell.value or ""]
    text, known = LIST_SEPARATOR.join(["", *map(str, words), ""]), {name.casefold() for name, _ in present}
    whole = [name for name, _ in present if LIST_SEPARATOR in name and f"|{name}|" in text]
    for name in whole:
        text = text.replace(f"|{name}|", LIST_SEPARATOR)
    names = []
    for word in filter(None, map(str.strip, text.split(LIST_SEPARATOR))):
        pieces = comma_separated(word)
        is_list = known & {*map(str.casefold, pieces)} or values.is_issue(word)
        names += pieces if is_list and word.casefold() not in known else [word]
    named = {name.casefold() for name in (*whole, *names)}
    return [ref for name, ref in present if name.casefold() in named], [n for n in names if n.casefold() not in known]


def _looks_listed(item: Item, issue: Node) -> bool:
    """Whoever writes an item gives what is to change. A list repeats the title and more."""
    same = [cell.key for cell in item.cells if not cell.is_empty and _is_same(cell, issue)]
    repeats = any(key.is_read_only for key in same) or (len(same) > 1 and any(key.name == "title" for key in same))
    return not item.checksum and (item.is_listed or repeats)


def _mostly_repeats(rows: Collection[tuple[Row, Node]]) -> bool:
    """Whether half of the cells say what Linear has, as in a list of any columns. One change to many issues is none."""
    cells = [
        (cell, issue) for row, issue in rows for cell in row.item.cells if cell.key.shows and not row.is_applied(cell)
    ]
    is_one_change = len({(cell.key.name, str(cell.value)) for cell, _ in cells}) < 2
    same = sum(_is_same(cell, issue) for cell, issue in cells)
    return not is_one_change and 2 * same >= len(cells) + (len(rows) == 1)


def _with_issues(linear: Linear, rows: Sequence[Row]) -> Iterator[tuple[Row, Node | None]]:
    """Yield each row with its issue. Each missing one costs a request, so after a few of those the rest go unread."""
    fields = {cell.key.shows for row in rows for cell in row.item.cells if cell.key.shows}
    fields |= {*RELATION_COLUMNS} if fields & {*RELATION_COLUMNS} else set()
    fields |= {*COLUMNS.values()} if any(row.item.checksum for row in rows) else set()
    fields |= {_DESCRIPTION} if any(row.adds and _DESCRIPTION.name in row.applied.left for row in rows) else set()
    selection = merged([*ISSUE.write_selection(), *ISSUE.selection(sorted(fields, key=lambda f: f.name)), "updatedAt"])
    missing = 0
    for start in range(0, len(rows), _ISSUES_A_BATCH):
        batch = [(row, reads.One(ISSUE, row.issue, selection)) for row in rows[start : start + _ISSUES_A_BATCH]]
        while batch and missing < _MOST_MISSING:
            linear.read_once(*(read for _, read in batch))
            missing += sum(read.done and read.node is None for _, read in batch)
            yield from ((row, read.node) for row, read in batch if read.done)
            batch = [(row, read) for row, read in batch if not read.done]
