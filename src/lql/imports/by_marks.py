"""Find a row by its id, URL and time of creation, which the foot of an issue keeps. `marks` has the table."""

import re
from collections import Counter
from collections.abc import Iterator

from lql.imports import dates
from lql.imports.backlog import Row
from lql.imports.marks import Marks, Verdict, verdict
from lql.imports.records import SUM_SIZE, sum_of_words
from lql.imports.search import Search, differences
from lql.linear import reads
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.results import Json
from lql.model.selections import Node

_MOST_ALIKE_BY_CHANCE = 3
"""For each number that has another title, how many may have the same one in two repositories."""


def find(search: Search, marked: list[Node]) -> None:
    """The sure pairs, then the doubts."""
    known: dict[Row, Node] = {}
    taken: set[str] = set()
    for row, node in _judged(search, marked, Verdict.KNOWN):
        if row in known or node["id"] in taken:
            continue
        if node["trashed"]:
            search.trashed[row] = node
        else:
            known[row] = node
            taken.add(node["id"])
    search.take(known)
    doubt(search, marked, Verdict.DOUBTFUL)


def doubt(search: Search, marked: list[Node], wanted: Verdict) -> None:
    counted = [node for node in marked if not node["trashed"] or node["id"] in search.identifiers]
    for row, node in _judged(search, counted, wanted):
        search.doubtful.setdefault(row, node)


def _judged(search: Search, marked: list[Node], wanted: Verdict) -> Iterator[tuple[Row, Node]]:
    """Ask the table about each free row and the spare issues that share a mark or its title."""
    sharing: dict[tuple[str, object], list[Node]] = {}
    for node in search.spare(marked):
        for key in _keys(search.marks[node["id"]]):
            sharing.setdefault(key, []).append(node)
    for row in search.free:
        own = search.marks_of(row)
        for node in (node for key in _keys(own) for node in sharing.get(key, ())):
            if verdict(own, search.marks[node["id"]], is_crossed=search.is_crossed(row, node["id"])) is wanted:
                yield row, node


def _keys(marks: Marks) -> list[tuple[str, object]]:
    """What to look a row or an issue up by. One from another kind of file has no place, and only its URL counts."""
    names = ("url", "serial", "number", *["created"] * marks.is_lone, "title") if marks.place else ("url",)
    return [(name, getattr(marks, name)) for name in names if getattr(marks, name)]


def find_by_id_alone(search: Search) -> None:
    """Take the rows that share only their id with an issue, unless that is a bare number and all else differs.

    Every repository has a #2. If many numbers are other issues, the file may be another repository's, so a known row
    that no URL or time ties to its issue becomes doubtful too.
    """

    def is_other(row: Row, issue: Node) -> bool:
        is_numbered = any(re.fullmatch(r"#?\d+", name) for name in (row.id, search.marks[issue["id"]].id))
        return is_numbered and (not row.description or "description" in differences(row, issue))

    def is_weak(row: Row, issue: Node) -> bool:
        own = search.marks_of(row)
        old = search.marks.get(issue["id"], own)
        return not ((own.url and own.url == old.url) or (own.created and own.created == old.created))

    is_told_apart = search.shares_ids() and not search.issues.keys() <= search.rivals.keys()
    others = {} if is_told_apart else {row: n for row, n in search.pairs("number").items() if is_other(row, n)}
    alone = search.by_id_alone()
    search.doubtful |= {row: issue for row, issue in alone.items() if is_other(row, issue)}
    if others and len(search.issues) <= _MOST_ALIKE_BY_CHANCE * len(others):
        for row in [row for row, issue in search.issues.items() if is_weak(row, issue)]:
            search.doubtful[row], search.free[row] = search.issues.pop(row), search.unused[row]
            search.trashed.pop(row, None)
    search.take({row: issue for row, issue in alone.items() if row not in search.doubtful})


def of_the_same_time(search: Search) -> list[reads.Many]:
    """The team's issues that a tracker's rows could be, with or without a foot."""
    times = [row.created for row in search.free if row.id and search.keeps_ids]
    where: dict[str, Json] = {"team": {"id": {"eq": search.team["id"]}}}
    if times and len(known := [*filter(None, times)]) == len(times):
        first, last = min(known) - dates.BETWEEN_ZONES, max(known) + dates.BETWEEN_ZONES
        where["createdAt"] = {"gte": first.isoformat(), "lte": last.isoformat()}
    return [reads.listing(ISSUE, ("id createdAt trashed",), where, reads.ARCHIVED_TOO)] if times else []


def find_by_what_lasts(search: Search, of_then: list[reads.Many]) -> None:
    """An export may give a row another identity: in another zone, with fewer columns, or after a transfer.

    Its issue's UUID still begins with the sum of its number, and Linear still has its second of creation.
    """
    spare: dict[object, list[Node]] = {}
    for node in search.spare(node for read in of_then for node in read.nodes if not node["trashed"]):
        for mark in (node["id"][:SUM_SIZE], local(node["createdAt"])):
            spare.setdefault(mark, []).append(node)
    made_then, likely = Counter(row.created for row in search.backlog.rows), {}
    for row in (row for row in search.free if row.id):
        for node in (node for start in _starts(search, row) for node in spare.get(start, ())):
            is_then = not row.created or dates.may_be_one(row.created, local(node["createdAt"]))
            if is_then and not _is_of_another_origin(search, row, node) and not search.rules_out(row, node["id"]):
                likely[row] = node["id"]
        same = spare.get(row.created, []) if made_then[row.created] == 1 else []
        if len(same) == 1 and same[0]["id"] not in search.marks and _time_tells(search, row):
            likely.setdefault(row, same[0]["id"])
    found = search.read(set(likely.values()))
    for row, issue in ((row, found[uuid]) for row, uuid in likely.items() if uuid in found):
        is_same = row.created == local(issue["createdAt"]) or (row.title == issue["title"] and "#" not in row.id)
        if is_same and issue["id"].startswith(_starts(search, row)):
            search.take({row: issue})
        else:
            search.doubtful.setdefault(row, issue)


def _time_tells(search: Search, row: Row) -> bool:
    """Jira gives only the minute, which must do where the row has lost its numeric id and the issue its foot."""
    return row.has_seconds or ("alias" in search.source.columns and not row.serial)


def _starts(search: Search, row: Row) -> tuple[str, ...]:
    """How the UUID of the row's issue may begin."""
    names = (row.serial, row.id.rpartition("#")[2])
    return tuple(sum_of_words(search.source.name, name) for name in names if name)


def _is_of_another_origin(search: Search, row: Row, issue: Node) -> bool:
    """Whether both name a repository or project, and not the same one."""
    now, was = search.marks_of(row).origin, search.marks[issue["id"]].origin if issue["id"] in search.marks else ""
    return bool(now and was and now != was)
