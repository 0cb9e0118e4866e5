"""Find a row by its id, URL and time of creation, which the foot of an issue keeps. `marks` has the table."""

import re
from collections import Counter

from lql.imports import dates, foot
from lql.imports.backlog import Row
from lql.imports.marks import Marks, Verdict, url_among, verdict
from lql.imports.records import SUM_SIZE, sum_of_words
from lql.imports.search import SELECTION, Search, differences
from lql.imports.sources import SOURCES
from lql.linear import reads
from lql.model.dates import local
from lql.model.issue import ISSUE
from lql.model.results import Json
from lql.model.selections import Node

_MOST_ALIKE_BY_CHANCE = 3
"""For each number that has another title, how many may have the same one in two repositories."""


def read_feet(search: Search) -> tuple[list[Node], list[Node]]:
    """Return the issues that have marks, and those of the rows' time. Another kind of file counts only by its URLs."""
    source, has_urls = search.backlog.source, any(search.marks_of(row).url for row in search.free)
    lead = foot.LEAD if has_urls else foot.mark(source)
    where = {"team": {"id": {"eq": search.team["id"]}}, "description": {"contains": lead}}
    read, of_then = reads.listing(ISSUE, SELECTION, where, reads.ARCHIVED_TOO), _of_the_same_time(search)
    search.linear.read(read, *of_then)
    found = sorted(read.nodes, key=lambda node: (len(node["identifier"]), node["identifier"]))
    made_then = Counter(node["createdAt"] for node in found)
    for node in found:
        uuid, text, created = node["id"], node["description"] or "", local(node["createdAt"])
        when = None if created.microsecond else created  # a file's time is in whole seconds, unlike Linear's own
        if (name := foot.id_in(text, source)) is not None:
            said = (uuid[:SUM_SIZE], uuid[-SUM_SIZE:], foot.serial_in(text, source) * source.keeps_ids)
            more = (url_among(foot.listed(text, source)), source.keeps_ids, made_then[node["createdAt"]] == 1)
            search.marks[uuid] = Marks(name, node["title"], when, *said, *more)
            search.imported += [node] * (not node["trashed"])
        elif url := url_among(cell for other in SOURCES.values() for cell in foot.listed(text, other)):
            search.marks[uuid] = Marks("", node["title"], when, url=url)
    timely = [node for each in of_then for node in each.nodes if not node["trashed"]]
    return [node for node in found if node["id"] in search.marks], timely


def find(search: Search, marked: list[Node]) -> None:
    """Give each row the table's verdict on the issues that share a mark or its title."""

    def keys(marks: Marks) -> list[tuple[str, object]]:
        names = ("url", "serial", "number", *["created"] * marks.is_lone, "title") if marks.place else ("url",)
        return [(name, getattr(marks, name)) for name in names if getattr(marks, name)]

    taken = {node["id"] for node in search.issues.values()}
    sharing: dict[tuple[str, object], list[Node]] = {}
    for node in (node for node in marked if node["id"] not in taken):
        for key in keys(search.marks[node["id"]]):
            sharing.setdefault(key, []).append(node)
    for wanted in (Verdict.KNOWN, Verdict.DOUBTFUL):
        known = {}
        for row in search.free:
            own = search.marks_of(row)
            spare = (node for key in keys(own) for node in sharing.get(key, ()) if node["id"] not in taken)
            for node in (node for node in spare if verdict(own, search.marks[node["id"]]) is wanted):
                if node["trashed"]:
                    search.trashed |= {row: node} if wanted is Verdict.KNOWN else {}
                    continue
                if wanted is Verdict.KNOWN:
                    known[row] = node
                    taken.add(node["id"])
                else:
                    search.doubtful[row] = node
                break
        search.take(known)


def find_by_id_alone(search: Search) -> None:
    """Every repository has a #2. Where that is another issue, so may be each that only its number and title tie."""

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


def _of_the_same_time(search: Search) -> list[reads.Many]:
    """The team's issues that a tracker's rows could be, with or without a foot."""
    times = [row.created for row in search.free if row.id and search.backlog.source.keeps_ids]
    where: dict[str, Json] = {"team": {"id": {"eq": search.team["id"]}}}
    if times and len(known := [*filter(None, times)]) == len(times):
        first, last = min(known) - dates.BETWEEN_ZONES, max(known) + dates.BETWEEN_ZONES
        where["createdAt"] = {"gte": first.isoformat(), "lte": last.isoformat()}
    return [reads.listing(ISSUE, ("id createdAt trashed",), where, reads.ARCHIVED_TOO)] if times else []


def find_by_what_lasts(search: Search, nodes: list[Node]) -> None:
    """An export may give a row another identity: in another zone, with fewer columns, or after a transfer.

    Its issue's UUID still begins with the sum of its number, and Linear still has its second of creation.
    """
    taken = {node["id"] for node in search.issues.values()}
    spare: dict[object, list[Node]] = {}
    for node in (node for node in nodes if node["id"] not in taken):
        for mark in (node["id"][:SUM_SIZE], local(node["createdAt"])):
            spare.setdefault(mark, []).append(node)
    made_then, likely = Counter(row.created for row in search.backlog.rows), {}
    for row in (row for row in search.free if row.id):
        for node in (node for start in _starts(search, row) for node in spare.get(start, ())):
            is_then = not row.created or dates.may_be_one(row.created, local(node["createdAt"]))
            if is_then and _has_origin_of(search, row, node) is not False and not search.rules_out(row, node["id"]):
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
    return row.has_seconds or ("alias" in search.backlog.source.columns and not row.serial)


def _starts(search: Search, row: Row) -> tuple[str, ...]:
    names = (row.serial, row.id.rpartition("#")[2])
    return tuple(sum_of_words(search.backlog.source.name, name) for name in names if name)


def _has_origin_of(search: Search, row: Row, issue: Node) -> bool | None:
    """Whether the two are of one repository or project, whoever owns it. None if either does not say."""
    now, was = search.marks_of(row).origin, search.marks[issue["id"]].origin if issue["id"] in search.marks else ""
    return now == was if now and was else None
