"""Which column of a file gives which part of an issue."""

import re
from collections.abc import Iterable, Mapping

from lql.imports.backlog import Backlog
from lql.imports.headings import as_written, ordinary
from lql.imports.records import Record, map_key, plain, texts
from lql.imports.sheet_dialects import SUBITEMS
from lql.imports.sources import SHEET, Source
from lql.imports.vocabulary import COLUMNS, FROM_SEVERAL, MAYBE_TITLES, state_type
from lql.model.values import CLOSED_TYPES

KEPT, NOT_KEPT = "kept", "not kept"
_LEVELS = ("feature", "story", "task")


def mapping(headings: Iterable[str], source: Source, renamed: Mapping[str, str]) -> dict[str, str]:
    """Return each heading's part, or KEPT for the foot of the description, or NOT_KEPT. `renamed` is from --map."""
    return with_stand_ins(headings, source, renamed)[0]


def with_stand_ins(
    headings: Iterable[str], source: Source, renamed: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The mapping, and for each part that several columns could give, those in their order."""
    rivals = {}
    parts = dict.fromkeys(headings, KEPT)
    chosen = {each: plain(renamed[map_key(each)]) for each in parts if map_key(each) in renamed}
    own_words = {word for words in source.columns.values() for word in words.split()}
    spelt: dict[str, list[str]] = {}
    for heading in parts:
        word = chosen.get(heading) or as_written(heading)
        if heading not in chosen and source.bookkeeping and re.fullmatch(source.bookkeeping, word):
            parts[heading] = NOT_KEPT
        elif heading in chosen or word not in source.unmapped.split():
            is_settled = heading in chosen or word in own_words
            spelt.setdefault(word if is_settled else ordinary(heading) or word, []).append(heading)
    for part, usual in COLUMNS.items():
        words = dict.fromkeys([*source.columns.get(part, "").split(), *usual.split()])
        fitting = [heading for word in words for heading in spelt.get(word, ()) if parts[heading] == KEPT]
        # Name may be a person's, and a heading that is spelt as usual is surer than one that only has the words.
        fitting.sort(key=lambda each: (each not in chosen, plain(each) == "name", as_written(each) not in words))
        parts |= dict.fromkeys(fitting if part in FROM_SEVERAL else fitting[:1], part)
        if fitting[1:] and part not in (*FROM_SEVERAL, "id", "title"):
            rivals[part] = fitting
    if "title" not in parts.values():
        long = rivals.pop("description", [each for each in parts if parts[each] == "description"])
        if content := next((each for each in long[1:] if plain(each) == "content"), None):  # as Todoist has it
            parts[content] = "title"
        else:
            parts |= {each: "title" for each in long[:1] if plain(each) != "notes"}
    own = max((_level(each) for each, part in parts.items() if part == "title"), default=0)
    parts |= {each: KEPT for each in parts if parts[each] == "id" and 0 < _level(each) < own and each not in chosen}
    return parts, rivals


def _level(heading: str, endings: str = "id|key|number|#|name|title|summary") -> int:
    """A feature holds stories, and a story tasks. Any other heading has level 0."""
    found = re.fullmatch(f"(?:user)?({'|'.join(_LEVELS)})(?:{endings})?", plain(heading))
    return _LEVELS.index(found[1]) + 1 if found else 0


def rival_titles(backlog: Backlog, renamed: Mapping[str, str]) -> tuple[str, str] | None:
    """The column of titles and one that could be it as well: Name may be a person's, and a Feature may hold stories."""
    title = next((each for each, part in backlog.parts.items() if part == "title"), "")
    kept = [each for each, part in backlog.parts.items() if part == KEPT and map_key(title) not in renamed]
    if plain(title) == "name":
        return next(((title, each) for each in kept if plain(each) in MAYBE_TITLES.split()), None)
    recurs = len({row.title for row in backlog.rows}) < len(backlog.rows)
    return next(((title, each) for each in kept if recurs and 0 < _level(title) < _level(each, "name|title")), None)


def like_a_status(backlog: Backlog, renamed: Mapping[str, str]) -> str | None:
    """Where no column says what is finished, one of no known meaning whose words would."""
    if {"state", "category", "done", "progress", "completed"} & {*backlog.parts.values()}:
        return None
    kinds: dict[str, list[str | None]] = {}
    for cell in (cell for row in backlog.rows for cell in row.kept if backlog.parts.get(cell.heading) == KEPT):
        kinds.setdefault(cell.heading, []).append(state_type(cell.text[:100]))
    likely = (each for each, said in kinds.items() if 2 * said.count(None) <= len(said) and {*said} & {*CLOSED_TYPES})
    return next((each for each in likely if each.strip() and map_key(each) not in renamed), None)


def of_record(record: Record, parts: dict[str, str], rivals: Mapping[str, list[str]]) -> dict[str, str]:
    """The mapping for one row, in which an empty column gives way to the next of the same meaning."""
    filled = {heading for heading, value in record.cells if texts(value)} if rivals else ()
    firsts = {part: next((each for each in headings if each in filled), None) for part, headings in rivals.items()}
    stand_ins = {heading: part for part, heading in firsts.items() if heading and parts[heading] == KEPT}
    return parts | stand_ins if stand_ins else parts


def as_header(cells: list[str], renamed: Mapping[str, str]) -> int:
    """How well a row would serve as the header: the number of columns that it names, or 0 if it has no title."""
    parts = [part for part in mapping((cell[:100] for cell in cells), SHEET, renamed).values() if part != KEPT]
    return len(parts) if "title" in parts and cells[:2] != SUBITEMS else 0
