"""Find a row by the UUID that its issue was given, which no edit in Linear can hide.

A tracker's row is its identity, which nobody can edit there either; lacking one, it is its id and title. In a sheet or
a plan those recur, so there its place and its content count too. The sums at the ends of the UUID show later what a
changed row still shares with its issue:

    a tracker's row   sum of its id      from its identity
    any other row     sum of its place   from its key        sum of its content

A *key* is the row's id and title with those sums. *Twins* are rows that only their order tells apart in it.
"""

from itertools import chain, count, islice, product
from unicodedata import normalize

from lql.imports import foot
from lql.imports.backlog import Row
from lql.imports.marks import Marks
from lql.imports.records import SUM_SIZE, sum_of_words
from lql.imports.search import Search, content, differences
from lql.imports.sources import MARKDOWN
from lql.model.selections import Node
from lql.model.uuids import derived_uuid
from lql.sheets.lineage import number_of

_MOST_GUESSES = 100_000
_OF_KEY = slice(SUM_SIZE, -SUM_SIZE)
_TRIED_AT_ONCE = 2
"""An issue in the trash keeps its UUID, so after an undo its row takes the next. The trash is emptied in time."""


def find(search: Search) -> None:
    twins: dict[str, list[Row]] = {}
    for row in search.backlog.rows:
        own = Marks(row.id, row.title, None, search.places[row], content(row))
        alike = twins.setdefault(_summed(search, own), [])
        alike.append(row)
        search.keys[row] = _key(search, own, len(alike))
    _find_by_uuid(search)
    for rows in (rows for rows in twins.values() if len(rows) > 1):
        _tell_apart(search, rows)
    _find_by_lesser_uuid(search)


def with_place_and_content(search: Search, row: Row, uuid: str) -> str:
    return search.places[row] + uuid[_OF_KEY] + content(row)


def _summed(search: Search, marks: Marks) -> str:
    more = () if search.keeps_ids and marks.id else (marks.place, marks.content)
    return sum_of_words(marks.id, marks.title, *more)


def _key(search: Search, marks: Marks, twin: int) -> str:
    return f"{marks.id}\n{marks.title}\n{_summed(search, marks)}\n{twin}"


def _derived(search: Search, key: str, attempt: int) -> str:
    """This and its keys are a stored format: change one, and every file is imported a second time."""
    return derived_uuid(normalize("NFC", "\n".join(("import", search.team["id"], key, str(attempt)))))


def _uuids(search: Search, row: Row, attempt: int) -> list[str]:
    """The UUID that the row gets, and then those that an export with fewer columns would have given it."""
    source, uuid = search.source, _derived(search, search.keys[row], attempt)
    if not (source.keeps_ids and row.id):
        return [with_place_and_content(search, row, uuid)]
    lasting = (
        sum_of_words(source.name, name) + _derived(search, f"{source.name}\n{name}\n{rest}", attempt)[SUM_SIZE:]
        for name, rest in search.identities[row]
    )
    return [*lasting, uuid]


def _find_by_uuid(search: Search) -> None:
    """Try each row's series of UUIDs until one is unused. Undo and --force may have used up the first ones."""
    unsettled = search.backlog.rows
    alive: dict[Row, list[Node]] = {row: [] for row in unsettled}
    for first in count(0, _TRIED_AT_ONCE):
        uuids = {row: [_uuids(search, row, first + n)[0] for n in range(_TRIED_AT_ONCE)] for row in unsettled}
        found = search.read(uuid for each in uuids.values() for uuid in each)
        unsettled = []
        for row, own in uuids.items():
            if tried := [found[uuid] for uuid in own if uuid in found]:
                search.trashed[row] = tried[-1]  # unless the row turns out to have an issue
            search.losses[row] += sum(bool(node["trashed"]) for node in tried)
            alive[row] += [node for node in tried if not node["trashed"]]
            if own[-1] in found:
                unsettled.append(row)
            else:
                search.unused[row] = next(uuid for uuid in own if uuid not in found)
        if not unsettled:
            break
    search.free = {row: search.unused[row] for row, nodes in alive.items() if not nodes}
    search.rivals = {row: nodes for row, nodes in alive.items() if nodes[1:]}
    search.issues = _of_one_import(alive)


def _of_one_import(alive: dict[Row, list[Node]]) -> dict[Row, Node]:
    """Where a row has several issues, choose the one that was made together with those of the other rows.

    One file's issues are numbered in the order of its rows, so they agree on the number of its first.
    """
    firsts = {node["id"]: number_of(node) - at for at, nodes in enumerate(alive.values()) for node in nodes}
    sure = {firsts[nodes[0]["id"]] for nodes in alive.values() if len(nodes) == 1}

    def distance(node: Node) -> int:
        return min((abs(firsts[node["id"]] - each) for each in sure), default=0)

    return {row: min(nodes, key=distance) if nodes[1:] else nodes[0] for row, nodes in alive.items() if nodes}


def _find_by_lesser_uuid(search: Search) -> None:
    """An earlier export may have had fewer columns. That is rare, so at first only ids are read, in one request."""
    rows = {uuid: row for row in search.free for n in range(_TRIED_AT_ONCE) for uuid in _uuids(search, row, n)[1:]}
    found = search.read(search.read(rows, ("id",)).keys() - search.taken())
    search.trashed = {rows[uuid]: node for uuid, node in found.items() if node["trashed"]} | search.trashed
    search.take({rows[uuid]: node for uuid, node in found.items() if not node["trashed"]})


def _tell_apart(search: Search, twins: list[Row]) -> None:
    """Twins share a series of UUIDs. Each issue in it goes to the row that equals it, wherever that stands."""
    held = {row: issue for row in twins if (issue := search.issues.get(row) or search.trashed.get(row))}
    rest, heirs = list(twins), {}
    for holder, issue in held.items():
        if same := next((row for row in rest if _equals(search, row, issue)), None):
            heirs[holder] = same
            rest.remove(same)
    unlike = [issue for holder, issue in held.items() if holder not in heirs and holder in search.issues]
    if unlike and any(row.cells != rest[0].cells for row in rest):
        search.doubtful |= dict.fromkeys(rest, unlike[0])
    heirs |= zip((row for row in twins if row not in heirs), rest, strict=True)
    for table in (search.issues, search.trashed):
        table.update({heirs[row]: table.pop(row) for row in twins if row in table})
    search.free.update({heirs[row]: search.free.pop(row) for row in twins if row in search.free})


def _equals(search: Search, row: Row, issue: Node) -> bool:
    only_the_issue_has = (
        issue["assignee"] and not row.all("assignee"),
        len(issue["labelIds"]) > len(row.all("labels")),
        issue["priority"] and not row.priority,
        issue["estimate"] and not row.all("estimate"),
        row.parent and search.issues.get(row.parent, {}).get("id") != (issue["parent"] or {}).get("id"),
    )
    differs = any(only_the_issue_has) or differences(row, issue) or search.drafter.lacked_by(row, issue)
    return not differs and row.state_type in (None, issue["state"]["type"])


def restore_titles(search: Search) -> None:
    """An issue that was retitled in Linear is compared by the title that it was made with, if a row still has it.

    Its UUID or foot proves a guess. The row may have another id by now, and in Markdown that is part of the title.
    """
    taken = search.taken()
    spare = [uuid for uuid, old in search.marks.items() if uuid not in taken and not _was_made_as(search, uuid, old)]
    rows: dict[str, list[Row]] = {}
    for row in search.free:
        rows.setdefault(_kept_mark(search, search.marks_of(row)), []).append(row)
    guesses = ((uuid, row) for uuid in spare for row in rows.get(_kept_mark(search, search.marks[uuid]), ()))
    source, others = search.source, () if search.keeps_ids else product(spare, search.free)
    for uuid, row in islice(chain(guesses, others), _MOST_GUESSES):
        old = search.marks[uuid]
        is_numbered = source is MARKDOWN and row.id
        title = row.title.replace(row.id, old.id, 1).lstrip(" .:") if is_numbered else row.title
        is_told = source.keeps_ids and foot.had_title(search.texts.get(uuid, ""), title, source)
        if is_told or _was_made_as(search, uuid, old._replace(title=title)):
            search.marks[uuid] = old._replace(title=title)


def _kept_mark(search: Search, marks: Marks) -> str:
    """What a row must still share with an issue for its title to be tried first."""
    return marks.number if search.keeps_ids and marks.id else marks.content


def _was_made_as(search: Search, uuid: str, old: Marks) -> bool:
    """Whether a row with these marks would have been given this UUID."""
    key = _key(search, old, 1)
    return any(_derived(search, key, n)[_OF_KEY] == uuid[_OF_KEY] for n in range(_TRIED_AT_ONCE))
