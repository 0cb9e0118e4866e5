"""What other tools put in a CSV, as the cells of an ordinary spreadsheet."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest

from lql.errors import Fault, LqlError
from lql.imports import headings, vocabulary
from lql.imports.records import AS_WRITTEN, LEFT_OUT, Record, plain, texts, whole_number
from lql.model.results import Json

PLACE, _ABOVE = "place in the outline", "parent in the outline"
COLUMNS = {"alias": plain(PLACE), "parent": plain(_ABOVE)}
NOTION_LINK = r"\s*\((?:https?://\S+|\S+\.(?:md|html))\)(?:,\s*|$)"
"""What Notion puts after each title in a list of them."""
_COLOUR = r"(?:green|yellow|orange|red|purple|blue|sky|lime|pink|black)(?:_\w+)?"
_COLOURED = rf"(?<![^,;|\n])\s*([^,;|\n]*?) ?(?<![^\s,;|])\(({_COLOUR})\)"
"""A label of Trello, whose name may be empty."""
_CLICKUP_BREAK = r"(`[^`]*`|(?:\b|(?<=\\n))[A-Za-z]:\\\S*)|\\n"
"""ClickUp writes a line break as backslash and n. In code or a Windows path, those two are meant."""
_LABELS = ("labels", "tags")
_NAMES = {
    word
    for part in ("project", "milestone", "labels", "assignee", "state")
    for word in vocabulary.COLUMNS[part].split()
}
_NESTED = ("subtasks", "children", "subissues", "subitems", "tasks", "stories", "userstories", "issues")
_PREDECESSOR = re.compile(r"(?i)(?:^|(?<=[,;]))\s*(\d[\d.]*)(?=\s*(?:$|[,;]|FS))")
SUBITEMS = ["Subitems", "Name"]
"""How the header of Monday's sub-items starts."""
_LINK_TYPES = ("dependencytype", "linktype", "relationtype")
_REVISED = r"(?i)(?:revised|new|updated|extended) (.+)"
_LEVELS = ("task", "subtask")
_HTML = re.compile(r"(?is)\s*<(div|p|pre|blockquote|ul|ol|table|h[1-6])\b[^<>]*>.*</\w+>(?:\s|<br ?/?>)*")
_TAG = re.compile(r"(?i)</(?:div|p|span|a|b|i|u|li|strong|em|pre|code|table|h[1-6]|strike|su[bp])>|<br ?/?>|<img ")
_FLAGS = ("summary", "milestone")
"""In MS Project these columns say Yes or No, and hold no title and no name."""


def as_ordinary(records: Sequence[Record]) -> Iterator[Record]:
    records = [*_of_monday([*_of_todoist([_of_pivotal(_of_github_project(each)) for each in records])])]
    records = [_with_revised_due(_with_typed_links(record)) for record in records]
    said = {(key, plain(str(value))) for record in records for key, value in record.cells if plain(key) in _FLAGS}
    flags = {key for key, _ in said} - {key for key, word in said if word not in ("yes", "no", "")}
    is_azure = any(plain(key) == "workitemtype" for record in records[:1] for key, _ in record.cells)
    labels = (str(value) for record in records for key, value in record.cells if plain(key) in _LABELS)
    colours = Counter(name for name, _ in {label for cell in labels for label in re.findall(_COLOURED, cell)})
    for record in _outlined(_by_indent(_by_wbs(_by_subtask([*unnested(records)])))):
        cells, kept = [], []
        for key, cell in record.cells:
            value, as_written = _from_html(key, _unwrapped(key, cell, colours), is_azure=is_azure)
            cells.append((f"Is {key.lower()}" if key in flags else key, value))
            kept += as_written
        yield record._replace(cells=cells + [(AS_WRITTEN, kept)] * bool(kept))


def _of_github_project(record: Record) -> Record:
    """An item of `gh project item-list` has its issue, draft or pull request within."""
    content = record.get("content")
    if not isinstance(content, dict) or content.get("type") not in ("Issue", "DraftIssue", "PullRequest"):
        return record
    rest = {key: value for key, value in content.items() if key != "body" and value != record.get(key)}
    left_out = {LEFT_OUT: "pull request"} if content["type"] == "PullRequest" else {}
    return record.replacing("content", body=content.get("body"), **{"on GitHub": rest}, **left_out)


def _of_pivotal(record: Record) -> Record:
    """A story is under way until it is accepted, whatever these words mean elsewhere. A resolved blocker is none."""
    following = (value if key == "Blocker Status" else "" for key, value in [*record.cells[1:], ("", "")])
    cells = zip(record.cells, following, strict=True)
    record = Record(record.number, [("No longer held up by" if said == "resolved" else k, v) for (k, v), said in cells])
    is_open = record.get("Accepted at") == "" and record.get("Current State") in ("finished", "delivered", "rejected")
    return record.replacing(**{"State type": "started"}) if is_open else record


def _with_typed_links(record: Record) -> Record:
    """A column such as `Dependency type` may say that the row blocks what it names, or only relates to it."""
    kind = next((str(value) for key, value in record.cells if plain(key) in _LINK_TYPES), "")
    if headings.part_of(kind) not in ("blocks", "related"):
        return record
    cells = ((kind if headings.part_of(key) == "blocked_by" else key, value) for key, value in record.cells)
    return record._replace(cells=[cell for cell in cells if plain(cell[0]) not in _LINK_TYPES])


def _with_revised_due(record: Record) -> Record:
    """A `Revised deadline` takes the place of the first one, which goes to the foot."""
    named = ((key, found[1]) for key, value in record.cells if value and (found := re.match(_REVISED, key)))
    if not (revised := next((key for key, rest in named if headings.part_of(rest) == "due"), None)):
        return record
    cells = ((f"{key} at first" if headings.part_of(key) == "due" else key, value) for key, value in record.cells)
    return record._replace(cells=[("Due date" if key == revised else key, value) for key, value in cells])


def _of_todoist(records: Sequence[Record]) -> Iterator[Record]:
    """TYPE says whether a row is a task, a section above tasks, or a comment on the task before it."""
    kinds = {str(record.get("TYPE")) for record in records}
    if not (kinds <= {"task", "section", "note", "meta"} and any(record.get("CONTENT") for record in records)):
        yield from records
        return
    section, names, tasks = "", {"INDENT": "Outline Level", "DATE": "Planned date"}, list[Record]()
    for record in records:
        if record.get("TYPE") == "task":
            cells = [(names.get(key, key), value) for key, value in record.cells if key != "TYPE"]
            tasks.append(Record(record.number, [*cells, ("Section", section)]))
        elif record.get("TYPE") == "note" and tasks:
            tasks[-1].cells.append(("Comment", {key: value for key, value in record.cells if key != "TYPE"}))
        else:
            section = record.get("CONTENT") if record.get("TYPE") == "section" else section
            yield record.replacing("INDENT", "DATE", **{LEFT_OUT: record.get("TYPE")})
    yield from tasks


def _of_monday(records: Sequence[Record]) -> Iterator[Record]:
    """Sub-items are indented by a cell, below a header of their own. A group ends with a row of sums."""
    values = [[value for _, value in record.cells] for record in records]
    above, inner = "", list[str]()
    is_nested = any(said[:2] == SUBITEMS for said in values)
    for record, said, below in zip_longest(records, values, records[1:]):
        if said[:2] == SUBITEMS:
            inner = said
        elif records[0].number > 2 and (not below or below.get(LEFT_OUT)) and _only_sums(record):
            yield Record(record.number, [(LEFT_OUT, "a group's summary")])
        elif inner and not said[0]:
            yield Record(record.number, [*zip_longest(inner[1:], said[1:], fillvalue=""), (_ABOVE, above)])
        else:
            above, inner = f"item in row {record.number}", []
            yield record._replace(cells=record.cells + [(PLACE, above)] * is_nested)


def _only_sums(record: Record) -> bool:
    said = (str(value) for _, value in record.cells)
    return record.cells[0] == ("Name", "") and all(re.fullmatch(r"(?:[\d\W]|to)*", text) for text in said)


def _from_html(heading: str, value: Json, *, is_azure: bool) -> tuple[Json, list[str]]:
    """Azure DevOps has its long texts in HTML. In another sheet, only a cell that is HTML from end to end is."""
    is_html = isinstance(value, str) and (_TAG.search(value) if is_azure else _HTML.fullmatch(value))
    if not is_html or plain(heading) in vocabulary.COLUMNS["title"].split():
        return value, []
    from lql.imports import html_markup

    with suppress(RecursionError):
        return html_markup.as_markdown(value)
    return value, ["HTML that is nested too deeply"]


def unnested(records: Sequence[Record]) -> Iterator[Record]:
    """Each member of a list such as `subtasks` is a row under its holder, unless it only names another row."""
    named = {str(value) for record in records for key, value in record.cells if plain(key) in ("id", "title")}

    def is_item(member: Json) -> bool:
        return isinstance(member, dict) or (isinstance(member, str) and member not in named)

    def family(record: Record, place: str) -> Iterator[Record]:
        lists = {
            key: v for key, v in record.cells if plain(key) in _NESTED and type(v) is list and all(map(is_item, v))
        }
        yield record.replacing(*lists, **{PLACE: place}) if lists else record
        titles = (key for key, _ in record.cells if plain(key) in vocabulary.COLUMNS["title"].split())
        title = next(titles, "title")
        for at, member in enumerate((member for members in lists.values() for member in members), 1):
            cells = member if isinstance(member, dict) else {title: member}
            yield from family(Record(record.number, [*cells.items(), (_ABOVE, place)]), f"{place}.{at}")

    for record in records:
        yield from family(record, f"item {record.number}")


def _by_subtask(records: list[Record]) -> list[Record]:
    """With columns Task and Subtask, a row that fills the latter is under the task that it or a row above names.

    A task that has no row of its own gets one, with the cells whose headings start with Task.
    """
    keys = {plain(key): key for record in records for key, _ in record.cells}
    task, sub = (
        next((keys[noun + end] for end in ("", "name", "title") if noun + end in keys), "") for noun in _LEVELS
    )
    pairs = [[" ".join(texts(record.get(key))) for key in (task, sub)] for record in records] if task and sub else []
    if not _has_rows_of_subtasks(pairs, keys):
        return records
    own = {name: record for record, (name, below) in zip(records, pairs, strict=True) if vocabulary.is_no(below)}
    found, name = [], ""
    for record, (said, below) in zip(records, pairs, strict=True):
        name = said or name
        if vocabulary.is_no(below):
            own[said] = record  # of two tasks with one name, the one above is meant
            found.append(_without_subtask(record, sub))
            continue
        of_task = [cell for cell in record.cells if plain(cell[0]).startswith("task")]
        if name and name not in own:
            own[name] = Record(record.number, of_task)
            found.append(_without_subtask(own[name], sub))
        cells = [cell for cell in record.cells if not (cell in of_task and name and cell in own[name].cells)]
        cells = [(_as_of_a_task(key, keys) if key != sub else task, value) for key, value in cells if value != ""]
        found.append(Record(record.number, [*cells, (_ABOVE, name and f"task in row {own[name].number}")]))
    return found


def _has_rows_of_subtasks(pairs: list[list[str]], keys: Mapping[str, str]) -> bool:
    """Subtask may as well be a count, a tick, or a list of other rows, as in Notion.

    A row is a sub-task's own only if a task recurs or is left out beside one, or if sub-tasks have further columns.
    """
    tasks = Counter(task for task, _ in pairs)
    filled = [(task, sub) for task, sub in pairs if not (vocabulary.is_no(sub) or vocabulary.is_yes(sub))]
    if all(sub.isdigit() or sub in tasks for _, sub in filled) or any(re.search(NOTION_LINK, sub) for _, sub in filled):
        return False
    return sum(key.startswith("subtask") for key in keys) > 1 or any(not task or tasks[task] > 1 for task, _ in filled)


def _without_subtask(record: Record, sub: str) -> Record:
    return record.replacing(sub, **{PLACE: f"task in row {record.number}"})


def _as_of_a_task(heading: str, keys: Mapping[str, str]) -> str:
    """On a sub-task's own row, Subtask Status is the column Task Status or Status."""
    rest = re.sub(r"(?i)^sub\W?task\W*", "", heading)
    return heading if rest == heading else keys.get(f"task{plain(rest)}", keys.get(plain(rest), rest or heading))


def _by_wbs(records: list[Record]) -> list[Record]:
    """Where nothing else gives the parents, 1.1 is under 1."""
    keys = {plain(key): key for record in records for key, _ in record.cells}
    if "wbs" not in keys:
        return records
    codes = [str(record.get(keys["wbs"]) or "").strip() for record in records]
    if "predecessors" in keys and keys.keys() & {*vocabulary.COLUMNS["id"].split()} == {"wbs"}:
        records = _with_codes_for_rows(records, codes, keys["predecessors"], is_scheduler="taskname" in keys)
    if keys.keys() & {"outlinelevel", *COLUMNS.values(), *vocabulary.COLUMNS["parent"].split()}:
        return records
    places = [f"WBS {re.sub(r'([.]0?)+$', '', code)}" if code else "" for code in codes]
    present = set(filter(None, places))
    return [
        record.replacing(**{PLACE: place, _ABOVE: [*present & {place.rpartition(".")[0]}]})
        for record, place in zip(records, places, strict=True)
    ]


def _with_codes_for_rows(records: list[Record], codes: list[str], key: str, *, is_scheduler: bool) -> list[Record]:
    """MS Project and Smartsheet give a predecessor as the number of its row. A sheet made by hand may give its WBS."""
    cells = [str(record.get(key) or "") for record in records]
    said = {number for cell in cells for number in _PREDECESSOR.findall(cell)}
    first = records[0].number - (codes[0] != "0")  # the project's own summary is row 0
    of_row = {str(record.number - first): code for record, code in zip(records, codes, strict=True) if code}
    if any("." in whole_number(number) for number in said) or all(of_row.get(each) == each for each in said):
        return records
    if said <= set(codes) and not is_scheduler:
        message = f"The numbers under {key} could be those of rows or of the WBS. Nothing was written."
        hint = f"If they are rows, add a column ID that numbers the rows. If not, rename {key} to Depends on."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)
    coded = (_PREDECESSOR.sub(lambda n: of_row.get(whole_number(n[1]), f"row {n[1]}"), cell) for cell in cells)
    return [record.replacing(**{key: cell}) for record, cell in zip(records, coded, strict=True)]


def _by_indent(records: Sequence[Record]) -> Sequence[Record]:
    """Where no column gives parents, a title that is indented by two spaces or a tab is under the one above."""
    keys = dict.fromkeys(key for record in records for key, _ in record.cells)
    if any(headings.part_of(key) == "parent" or plain(key) in ("outlinelevel", plain(_ABOVE)) for key in keys):
        return records
    title = next((key for key in keys if headings.part_of(key) == "title"), "")
    said = [str(record.get(title) or "").expandtabs(2) for record in records]
    levels = [min((len(text) - len(text.lstrip())) // 2, 99) for text in said]
    if not any(levels) or levels[0]:
        return records
    return [each.replacing(**{"Outline Level": level}) for each, level in zip(records, levels, strict=True)]


def _outlined(records: Sequence[Record]) -> Iterator[Record]:
    """A row is under the last one of a lesser level: its Outline Level, or in Azure DevOps the number of its Title."""
    ancestors: list[tuple[int, str]] = []
    for record in records:
        titles = sorted((int(plain(k)[-1]), k) for k, _ in record.cells if re.fullmatch(r"title[1-9]", plain(k)))
        said = next((str(value).strip() for key, value in record.cells if plain(key) == "outlinelevel"), "")
        level = int(whole_number(said)) if re.fullmatch(r"\d\d?", whole_number(said)) else None
        if titles and titles[0][0] == 1 and not any(plain(key) == "title" for key, _ in record.cells):
            filled = [(number, key) for number, key in titles if str(record.get(key) or "").strip()]
            level, own = (filled or titles)[0]
            dropped = [key for number, key in titles if key == own or (number, key) not in filled]
            record = record.replacing(*dropped, Title=record.get(own))
        if level is not None:
            ancestors = [*(each for each in ancestors if each[0] < level), (level, f"row {record.number}")]
            record = record.replacing(**{PLACE: ancestors[-1][1], _ABOVE: [name for _, name in ancestors[-2:-1]]})
        elif said:  # it names no row, so it is reported as any such parent is
            record = record.replacing(**{_ABOVE: f"level {said}"})
        yield record


def _unwrapped(heading: str, value: Json, colours: Mapping[str, int]) -> Json:
    """Without ClickUp's brackets around a list, or a colour that a label does not need. `Name <address>` is a person.

    `colours` says in how many the file has each label.
    """
    if isinstance(value, str) and plain(heading) == "taskcontent" and "\n" not in value:
        return "" if value == "null" else re.sub(_CLICKUP_BREAK, lambda found: found[1] or "\n", value)
    if isinstance(value, str) and plain(heading) == "comments" and re.match(r'\[\s*\{\s*"', value):
        with suppress(ValueError, RecursionError):  # ClickUp has them as JSON
            return json.loads(value)
    if isinstance(value, str) and plain(heading) in _NAMES and re.fullmatch(f"(?:(?>.+?{NOTION_LINK}))+", value):
        pages = re.findall(f"(.+?)({NOTION_LINK})", value)
        return [{"name": name, "page": link.strip(" ,")[1:-1]} for name, link in pages]
    if not isinstance(value, str) or plain(heading) not in (*_LABELS, "assignees", "assignedto"):
        return value
    if plain(heading) in _LABELS:
        listed = re.sub(r"^\[([^\[\]]*)\]$", r"\1", value)
        return re.sub(
            _COLOURED, lambda each: each[0] if each[1] and colours[each[1]] > 1 else each[1] or each[2], listed
        )
    if person := re.fullmatch(r"([^<>]+) <([^<>]+@[^<>]+)>", value):
        return {"name": person[1], "email": person[2]}
    return value[1:-1].split(",") if re.fullmatch(r"\[[^\[\]]*\]", value) else value
