"""The kinds of file that can be imported. Each says only how it differs from an ordinary spreadsheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lql.imports import jira_markup, sheet_dialects
from lql.imports.records import LEFT_OUT, TAG, Record, members, plain, texts, whole_number, whole_texts
from lql.imports.vocabulary import COLUMNS
from lql.model.results import Json
from lql.sheets import linear_export
from lql.sheets.trackers import tracker_of


class Source(NamedTuple):
    """A mapping from a kind of file to issues.

    called       its name at the foot of a description.
    columns      its own headings for each part of an issue, which come before the ordinary ones.
    bookkeeping  a pattern for the headings that mean nothing outside it. They are named once, and not kept.
    details      the same for the keys of an object within a cell, beside its name.
    told         by heading, a pattern for the details that are kept all the same.
    unmapped     ordinary headings that mean something else in it.
    most_urgent  the number of its top priority, if that is always the same.
    keeps_ids    an id stays with its issue, whereas a plan may be renumbered.
    prepare      turns what is nested or coded into plain cells.
    markup       turns its texts into Markdown.
    state_type   the type of a record's state, where its cells state that whatever its status is called.
    """

    name: str
    called: str
    columns: Mapping[str, str] = {}
    bookkeeping: str = ""
    unmapped: str = ""
    most_urgent: int | None = None
    keeps_ids: bool = True
    prepare: Callable[[Sequence[Record]], Iterable[Record]] = iter
    markup: Callable[[str], str] = str
    state_type: Callable[[Record], str | None] = lambda _: None
    details: str = ""
    told: Mapping[str, str] = {}

    def details_of(self, heading: str) -> str:
        return f"(?!(?:{told})$){self.details}" if (told := self.told.get(plain(heading))) else self.details


def _linear(records: Sequence[Record]) -> Iterator[Record]:
    for record in records:
        is_row = all(isinstance(value, str) for _, value in record.cells)
        yield record._replace(cells=linear_export.translated(record.cells)) if is_row else record


def _linear_state_type(record: Record) -> str | None:
    """Linear dates an issue's entry into each of these types of state, and clears the date when it goes back."""
    dates = {plain(key): texts(value) for key, value in record.cells}
    kinds = ("canceled", "completed", "started")
    return next((kind for kind in kinds if dates.get(kind)), None) if dates.keys() >= {*kinds[:2]} else None


_JIRA_ROLES = {role: f"{role}id" for role in ("assignee", "reporter", "creator", "watchers")} | {
    "personneassignee": "iddelapersonneassignee",
    "rapporteur": "idderapporteur",
    "responsavel": "iddoresponsavel",
    "relator": "iddorelator",
}


def _custom(*names: str) -> str:
    """A custom field's headings, in each language."""
    leads = ("customfield", "champspersonnalises", "campopersonalizado", "benutzerdefiniertesfeld")
    return " ".join(lead + name for lead in leads for name in names)


def _jira(records: Sequence[Record]) -> Iterator[Record]:
    """A comment is `date;account;text`, and only the columns of people say whose an account is."""
    parents, comments = (set(COLUMNS[part].split()) for part in ("parent", "comments"))
    people: dict[str, str] = {}
    for record in records:
        for role, its_id in _JIRA_ROLES.items():
            ids, names = ([value for key, value in record.cells if plain(key) == each] for each in (its_id, role))
            people |= {account: name for account, name in zip(ids, names, strict=False) if account and name}

    def comment(cell: Json) -> Json:
        found = re.fullmatch(r"(?s)(\d[^;\n]{5,30}:\d\d[^;\n]{0,12});([^;\n]*);(.*)", str(cell))
        if not found:
            return cell
        return {"created_at": found[1], "author": found[2], "author_name": people.get(found[2]), "body": found[3]}

    for record in records:
        has_parent = any(plain(key) in parents for key, _ in record.cells)  # else the parent's summary must do
        cells = [("Parent's summary" if has_parent and plain(k) == "parentsummary" else k, v) for k, v in record.cells]
        cells = [(key, jira_markup.with_names(v, people) if isinstance(v, str) else v) for key, v in cells]
        yield record._replace(cells=[(key, comment(v) if plain(key) in comments else v) for key, v in cells])


def _github(records: Sequence[Record]) -> Iterator[Record]:
    """An issue is `#14`, or `owner/repo#14` where the file says whose it is."""

    def name(url: Json, number: Json, repository: str = "") -> str:
        found = re.search(r"([^/]+/[^/]+)/(?:issues|pull)/(\d+)$", str(url))
        return f"{found[1]}#{found[2]}" if found else f"{repository}#{whole_number(str(number))}" if number else ""

    def linked(other: Json, repository: str) -> Json:
        its = isinstance(other, dict) and name(other.get("url"), other.get("number"), repository)
        return other | {"name": its} if its else other

    def name_of(record: Record) -> str:
        return name(record.get("html_url") or record.get("url"), record.get("number"))

    holders = {
        name(child.get("url"), child.get("number"), name_of(record).partition("#")[0]): name_of(record)
        for record in records
        for child in members(record.get("subIssues"))
        if isinstance(child, dict)
    }
    for record in records:
        url, own = str(record.get("html_url") or record.get("url") or ""), name_of(record)
        cells: dict[str, Json] = {"number": own, "url": url}
        for key in ("parent", "blockedBy", "blocking"):
            if record.get(key):
                cells[key] = [linked(each, own.partition("#")[0]) for each in members(record.get(key))]
        if parent := name(record.get("parent_issue_url"), None) or ("parent" not in cells and holders.get(own)):
            cells["parent"] = parent
        if isinstance(count := record.get("comments"), int):
            cells |= {"comments": None, "comments on GitHub": count or None}
        if record.get("pull_request") or record.get("headRefName") or re.search(r"/pull/\d+$", url):
            cells[LEFT_OUT] = "pull request"
        yield record.replacing("html_url", *["assignee"] * bool(record.get("assignees")), **cells)


_BEADS_LINKS = {
    "blocks": "blocked_by",
    "parent-child": "parent",
    "related": "related",
    "relates-to": "related",
    "duplicates": "duplicate_of",
}


def _beads(records: Sequence[Record]) -> Iterator[Record]:
    """The last line of an id counts, as after a merge. Some releases leave out a priority of 0."""
    priorities = {str(record.get("priority")) for record in records}
    unsaid = None if "0" in priorities or priorities == {"None"} else 0
    latest = {str(record.get("id") or record.number): record for record in records}
    for record in records:
        name = str(record.get("id") or record.number)
        cells: dict[str, Json] = {} if latest[name] is record else {LEFT_OUT: "replaced by a later line"}
        for member in filter(None, members(record.get("dependencies"))):
            link = member if isinstance(member, dict) else {}
            kind = str(link.get("type") or link.get("dependency_type") or "blocks")
            if other := link.get("depends_on_id") or link.get("id"):
                cells.setdefault(_BEADS_LINKS.get(kind, kind), []).append(link | {"name": other})
            else:
                cells.setdefault("dependencies", []).append(member)
        if not (cells.get("parent") or record.get("parent")) and (above := name.rpartition(".")[0]) in latest:
            cells["parent"] = above
        if "duplicate_of" in cells and record.get("status") == "closed" and not record.get("close_reason"):
            cells["close_reason"] = "duplicate"
        if record.get("_type") not in (None, "issue"):
            cells[LEFT_OUT] = record.get("_type")
        cells["priority"] = unsaid if record.get("priority") is None else record.get("priority")
        yield Record(record.number, [*record.replacing("dependencies", "priority").cells, *cells.items()])


_PARENTS = ("parent", "parentid", "parenttaskid")


def _task_master(records: Sequence[Record]) -> Iterator[Record]:
    """Sub-tasks count from 1 in each task, and tasks in each tag. A sub-task's bare dependency is its sibling."""
    yield from sheet_dialects.unnested([record for record in records if record.get("id") is None])
    for record in (record for record in records if record.get("id") is not None):
        tag = "" if record.get(TAG) in (None, "master") else f"{record.get(TAG)}:"
        yield from _with_subtasks(record.replacing(TAG), tag, "", ())


def _with_subtasks(task: Record, tag: str, parent: str, siblings: Sequence[str]) -> Iterator[Record]:
    def in_full(number: str) -> str:
        return f"{parent}.{number}" if number in siblings and "." not in number else tag + number

    own = in_full(whole_number(str(task.get("id"))))
    numbers = map(whole_number, whole_texts(task.get("dependencies")))
    blockers = [tag + each if in_full(each) == own else in_full(each) for each in numbers]
    listed = task.get("subtasks")
    is_nested = isinstance(listed, list) and all(isinstance(each, (str, dict)) for each in listed)
    task = task.replacing(*["subtasks"] * is_nested, id=own, dependencies=blockers)
    if parent:  # its own word for that may be stale, or "undefined"
        cells = [(f"sub-task's {key}" if plain(key) in _PARENTS else key, value) for key, value in task.cells]
        task = task._replace(cells=[*cells, ("parent", parent)])
    yield task
    subtasks = [{"title": each} if isinstance(each, str) else each for each in (listed if is_nested else ())]
    subtasks = [{"id": place} | each for place, each in enumerate(subtasks, 1)]
    their_ids = [whole_number(str(each["id"])) for each in subtasks]
    for each in subtasks:
        yield from _with_subtasks(Record(task.number, [*each.items()]), tag, own, their_ids)


SHEET = Source("sheet", "a spreadsheet", sheet_dialects.COLUMNS, keeps_ids=False, prepare=sheet_dialects.as_ordinary)
MARKDOWN = Source("markdown", "a Markdown plan", keeps_ids=False)
SOURCES = {
    source.name: source
    for source in (
        Source(
            "linear",
            "Linear",
            bookkeeping="uuid|checksum|.*arepeat|cycle(start|end)|updated|started|triaged|timeinstatus.*",
            most_urgent=1,
            prepare=_linear,
            state_type=_linear_state_type,
        ),
        Source(
            "jira",
            "Jira",
            {
                "alias": "issueid " + _custom("epicname"),
                "estimate": _custom("storypoints", "storypointestimate"),
                "parent": "parentsummary " + _custom("epiclink", "parentlink"),
                "blocked_by": "inwardissuelinkblocks inwardissuelinkblocker lienduticketentrantblocks "
                "eingehendevorgangsverknupfungblocks",
                "blocks": "outwardissuelinkblocks outwardissuelinkblocker liendeticketsortantblocks "
                "ausgehendevorgangsverknupfungblocks",
                "related": "inwardissuelinkrelates outwardissuelinkrelates",
                "duplicate_of": "outwardissuelinkduplicate",
            },
            bookkeeping="(assignee|reporter|creator|watchers|projectlead)id|project(key|type|lead|description|url)|"
            "updated|lastviewed|votes|workratio|σ.*|statuscategorychanged|idd(?!eticket|aitem|elaincidencia).+|"
            "(customfield|champsp.+|campop.+|benutzerd.+)(rank|rang|issuecolor|epiccolou?r|development|chart.*)",
            prepare=_jira,
            markup=jira_markup.as_markdown,
        ),
        Source(
            "github",
            "GitHub",
            {"id": "number"},
            bookkeeping="id|nodeid|.+url|updatedat|locked|ispinned|authorassociation|reactions|reactiongroups|"
            "score|.+summary|performedviagithubapp|repository",
            prepare=_github,
            details=".*",
            told={"milestone": "description|dueon", "projectitems": "status"},
        ),
        Source(
            "beads",
            "beads",
            bookkeeping="type|updatedat|contenthash|sourcerepo|compaction.*|compacted.*|originalsize|.+count|dependents",
            unmapped="owner",
            most_urgent=0,
            prepare=_beads,
            details=".*",
        ),
        Source(
            "task-master",
            "task-master",
            sheet_dialects.COLUMNS,
            bookkeeping="updatedat|subtasksparent.*|recommendedsubtasks|expansionprompt",
            keeps_ids=False,
            prepare=_task_master,
        ),
        SHEET,
        MARKDOWN,
    )
}


def recognised(records: Sequence[Record], *, is_json: bool) -> Source:
    keys = {plain(key) for record in records for key, _ in record.cells}
    # GitLab's JSON has the keys of beads, and YouTrack's CSV the headings of Jira, whose Issue id is a number.
    ids = [str(value) for record in records for key, value in record.cells if plain(key) == "issueid"]
    if "iid" in keys or (ids and "issuekey" not in keys and all(re.fullmatch(r"\w+-\d+", each) for each in ids)):
        return SHEET
    if (tracker := tracker_of(keys)) and (is_json or tracker == "jira"):
        return SOURCES[tracker]
    if "checksum" in keys or (keys >= {"id", "team", "title"} and keys & {"cyclenumber", "parentissue", "creator"}):
        return SOURCES["linear"]
    is_task_master = keys & {plain(TAG), "teststrategy"} or keys >= {"id", "subtasks"}
    return SOURCES["task-master"] if is_json and is_task_master else SHEET
