"""Find a row that its marks say nothing of by its title, place and content."""

from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import chain

from lql.imports.backlog import Row
from lql.imports.marks import Marks
from lql.imports.records import SUM_SIZE, words
from lql.imports.references import LINKS
from lql.imports.search import SELECTION, Search, content, titled
from lql.imports.sources import MARKDOWN
from lql.model.selections import Node
from lql.model.values import CLOSED_TYPES
from lql.sheets import namesakes, plan_issues
from lql.sheets.stamps import is_of_a_plan

_START_OF_TITLE = 100
"""A long title is cut, but never to fewer characters."""


def find_in_list(search: Search) -> None:
    """For a sheet or a plan. An id alone is a doubt there; with the same place and content, the row was retitled."""
    _find_with_or_without_parents(search)
    find(search)
    if search.source is MARKDOWN:  # `settle` knows a reworded item by its issue's absence
        return
    numbered = search.by_id_alone()
    search.doubtful = numbered | search.doubtful
    if len(numbered) < len(search.issues):
        retitled = search.pairs("id", "place", "content")  # with no description to go by, it may be another task
        sure = (row for row in retitled if row.description and not search.is_crossed(row, retitled[row]["id"]))
        search.take({row: retitled[row] for row in sure if row in numbered})


def find(search: Search) -> None:
    """Pair by title. Each pair is a doubt, and is taken if the file looks like an edit of the earlier one.

    Two rows that each have an id of their own are two issues, whatever they are called.
    """
    rows = [row for row in search.backlog.rows if row in search.free]
    unnamed = [row for row in rows if not search.marks_of(row).has_own_id]
    known, spare = search.taken(), {node["id"]: node for node in search.spare(search.imported)}
    spare = {uuid: node for uuid, node in spare.items() if unnamed or not search.marks[uuid].has_own_id}
    new = {row: search.titled(row) for row in unnamed or rows} if spare else {}
    paired = namesakes.pair(
        new,
        {uuid: titled(node)._replace(title=search.marks[uuid].title) for uuid, node in spare.items()},
        known,
        min(len(search.backlog.rows), max(len(search.imported), 2)),
        is_alike=lambda row, uuid: content(row) == search.marks[uuid].content,
        is_kin=partial(_is_kin, search),
    )
    same, doubtful = (
        {row: uuid for row, uuid in each.items() if not search.rules_out(row, uuid)}
        for each in (paired.same, paired.doubtful)
    )
    # A checklist that is used again under another heading has all the same titles too.
    is_edited = (
        known
        or search.source is MARKDOWN
        or any(
            search.places[row] == search.marks[uuid].place
            or (row.state_type in CLOSED_TYPES and spare[uuid]["state"]["type"] not in CLOSED_TYPES)
            for row, uuid in same.items()
        )
    )
    unsure = {*search.doubtful, *_with_a_fresh_id(search, same), *_recurring(search, same)}
    search.doubtful |= {row: spare[uuid] for row, uuid in (same | doubtful).items()}
    search.take({row: spare.pop(uuid) for row, uuid in same.items() if is_edited and row not in unsure})
    if search.source is not MARKDOWN:
        _doubt_corrected(search, [row for row in new if row in search.free and row not in search.doubtful], spare)


def _with_a_fresh_id(search: Search, same: dict[Row, str]) -> list[Row]:
    """The rows whose other id no renumbering explains. That changes most ids, or passes them from row to row."""
    was = {row: search.marks[uuid].id for row, uuid in same.items()}
    changed = [row for row in same if row.id and was[row] not in ("", row.id)]
    if search.source is MARKDOWN or 2 * len(changed) > len(search.issues) + len(same):
        return []
    now, before = {row.id for row in search.backlog.rows}, {marks.id for marks in search.marks.values()}
    return [row for row in changed if was[row] not in now and row.id not in before]


def _recurring(search: Search, same: dict[Row, str]) -> list[Row]:
    """The rows that share only a title which several issues had in that place. Each may be the next of a series."""
    had = Counter((search.marks[node["id"]].title, search.marks[node["id"]].place) for node in search.imported)
    olds = ((row, search.marks[uuid]) for row, uuid in same.items())
    return [
        row
        for row, old in olds
        if had[old.title, old.place] > 1 and content(row) != old.content and not (row.id and row.id == old.id)
    ]


def doubt_read_otherwise(search: Search) -> None:
    """Another column may have given the titles. Then the issue's is a cell of the row, and the row's is in its text."""

    def said(text: str) -> str:
        return " ".join(words(text))

    def key(name: str, title: str) -> tuple[str, str]:
        return name, said(" ".join(title.split())[:_START_OF_TITLE])

    spare: dict[tuple[str, str], list[Node]] = {}
    for node in search.spare(search.imported):
        spare.setdefault(key(search.marks[node["id"]].id, search.marks[node["id"]].title), []).append(node)
    for row in search.free if spare else ():
        cells = chain(row.kept, *(row.all(part) for part in row.cells.keys() - {"title", "parent", *LINKS}))
        for node in (node for cell in cells for node in spare.get(key(row.id, cell.text), ())):
            if said(row.title) in said(search.texts[node["id"]]) and not search.rules_out(row, node["id"]):
                search.doubtful.setdefault(row, node)


def doubt_applied(search: Search) -> list[Node]:
    """A row may be an item that apply or sync has made. Return the plans' issues that the line allows."""
    new, project = {row: search.titled(row) for row in search.free}, search.drafter.project
    lists = plan_issues.with_titles((row.title for row in new), search.team["id"], SELECTION)
    search.linear.read(*lists)
    found = (node for read in lists for node in read.nodes if is_of_a_plan(node["id"]) and not node["trashed"])
    allowed = [node for node in (*found, *search.imported) if not project or titled(node).project == project["id"]]
    spare = {node["id"]: node for node in allowed if is_of_a_plan(node["id"])}
    paired = namesakes.pair(
        new,
        {uuid: titled(node) for uuid, node in spare.items()},
        set(),
        len(search.backlog.rows),
        is_alike=lambda *_: False,
        is_kin=lambda *_: True,
    )
    search.doubtful = {row: spare[uuid] for row, uuid in paired.doubtful.items()} | search.doubtful
    return allowed


def _doubt_corrected(search: Search, rows: list[Row], spare: dict[str, Node]) -> None:
    """A row may be one that has left the file, if it has nearly that one's title, or has its description."""
    if not (known := search.taken()):
        return
    known |= {uuid for uuid in spare if _is_kin(search, uuid, known)}  # the row beside it may have left too
    left = {uuid: node for uuid, node in spare.items() if _is_kin(search, uuid, known)}
    still_open = {n["title"]: uuid for uuid, n in left.items() if n["state"]["type"] not in CLOSED_TYPES}
    near = namesakes.corrections({row: row.title for row in rows}, still_open)
    described = {(search.marks[uuid].place, search.marks[uuid].content): uuid for uuid in spare}
    for row in rows:
        uuid = near.get(row) or (row.description and described.get((search.places[row], content(row))))
        if uuid and not search.rules_out(row, uuid):
            search.doubtful[row] = spare[uuid]


def _is_kin(search: Search, uuid: str, accounted: Collection[str]) -> bool:
    """One file's issues have consecutive numbers, so an issue is another file's if those beside it are."""
    team, _, number = search.identifiers[uuid].rpartition("-")
    beside = [each for step in (-1, 1) if (each := search.by_identifier.get(f"{team}-{int(number) + step}"))]
    beside = [each for each in beside if each[:SUM_SIZE] == uuid[:SUM_SIZE]] or beside
    return not beside or any(each in accounted for each in beside)


def _find_with_or_without_parents(search: Search) -> None:
    """A row has another place in a file that lacks its parent. So try each place that it may have had."""
    spare = {_timeless(search.marks[node["id"]]): node for node in search.spare(search.imported)}
    called: dict[str, list[Node]] = {}
    for node in search.imported:
        for name in filter(None, (search.marks[node["id"]].id, node["title"])):
            called.setdefault(name, []).append(node)
    for row in [row for row in search.backlog.rows if row in search.free and row.all("parent")]:
        if row.parent is None:
            parents = [(node["id"][:SUM_SIZE], node["title"]) for node in called.get(row.first("parent"), ())]
        else:
            parents = [(own["id"][:SUM_SIZE], row.parent.title)] if (own := search.issues.get(row.parent)) else []
        marks = (_timeless(search.marks_of(row))._replace(place=search.place(row, p)) for p in (*parents, None))
        earlier = next((each for each in marks if each in spare), None)
        if earlier and not search.rules_out(row, spare[earlier]["id"]):
            search.issues[row] = spare.pop(earlier)
            del search.free[row]


def _timeless(marks: Marks) -> Marks:
    return marks._replace(created=None, is_lone=False, has_seconds=False)
