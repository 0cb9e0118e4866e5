"""The one place that each --map applies to: a heading, or the values of one part."""

from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from shlex import quote

from lql.errors import Fault, LqlError
from lql.imports import vocabulary
from lql.imports.backlog import Row
from lql.imports.records import exactly, map_key, plain, without_emoji
from lql.model.words import fold

_RENAMED = ("assignee", "labels", "project", "milestone", "estimate", "state", "priority")
_PART_OF = vocabulary.PART_OF | {"text": ""}
_LIKENESSES: tuple[Callable[[str, str], bool], ...] = (
    lambda text, old: text == old,
    lambda text, old: exactly(text) == exactly(old),
    lambda text, old: bool(fold(old)) and fold(old) in (fold(text), fold(without_emoji(text))),
)
_Said = Mapping[str, set[str]]


def of_headings(maps: Mapping[str, str], headings: Collection[str], rows: Sequence[Row]) -> dict[str, str]:
    """The maps that mean a heading. `Done` names a part too, but `Resolved=Done` means the status if there is one."""
    keys, said = {*map(map_key, headings)}, _said(rows)

    def means_a_value(old: str, new: str) -> bool:
        parts = _places(old, said)
        return bool(parts) and (plain(new) not in _PART_OF or ("state" in parts and bool(vocabulary.state_type(new))))

    return {old: new for old, new in maps.items() if map_key(old) in keys and not means_a_value(old, new)}


def rename(rows: Sequence[Row], maps: Mapping[str, str], headings: Collection[str]) -> set[tuple[Row, str]]:
    """Apply the maps of values, and return each row and part that they changed. An exact match hides the loose ones."""
    said, changed = _said(rows), set()
    found = [(*_place(old, new, said, headings), new) for old, new in maps.items() if rows]
    new_for = {
        (part, text): new
        for is_like in reversed(_LIKENESSES)
        for part, old, new in found
        for text in _alike(old, said[part])
        if is_like(text, old)
    }
    for row in rows:
        # Only a map may say `me`: in the file, it is whoever wrote that.
        own = [c for c in row.all("assignee") if c.text in ("me", "@me") and ("assignee", c.text) not in new_for]
        row.kept += own
        for part in (part for part in _RENAMED if row.all(part)):
            cells = [cell for cell in row.all(part) if cell not in own]
            changed |= {(row, part) for cell in cells if (part, cell.text) in new_for}
            row.cells[part] = [cell._replace(text=new_for.get((part, cell.text), cell.text)) for cell in cells]
    return changed


def _said(rows: Sequence[Row]) -> _Said:
    return {part: {cell.text for row in rows for cell in row.all(part)} for part in _RENAMED}


def _alike(old: str, texts: set[str]) -> list[str]:
    return next(filter(None, ([text for text in texts if is_like(text, old)] for is_like in _LIKENESSES[1:])), [])


def _places(old: str, said: _Said) -> list[str]:
    """The parts with a value that is most like OLD."""
    found = ([part for part in said if any(is_like(text, old) for text in said[part])] for is_like in _LIKENESSES)
    return next(filter(None, found), [])


def _place(old: str, new: str, said: _Said, headings: Collection[str]) -> tuple[str, str]:
    """The part and the value. `priority:high` may be a label, so OLD is first looked for whole."""
    parts, (word, _, value) = _places(old, said), map(str.strip, old.partition(":"))
    if len(parts) == 1:
        return parts[0], old
    if (part := _PART_OF.get(plain(word), "")) in said and value and _alike(value, said[part]):
        return part, value
    if parts:
        names = ["status" if part == "state" else part for part in parts]
        message = f"{old} is in the file as {' and as '.join(names)}."
        hint = "Say which: " + " or ".join(f"--map {quote(f'{name}:{old}={new}')}" for name in names)
    else:
        message = f"{old} is no heading of the file, and no value that --map can change."
        nearest = get_close_matches(old, [*headings, *(text for texts in said.values() for text in texts)], 1, 0)
        hint = "".join(f"The nearest is {quote(text)}. " for text in nearest) + "Correct this --map, or leave it out."
    raise LqlError(Fault.INVALID_PLAN, f"{message} Nothing was written.", param="--map", hint=hint)
