"""The foot of an imported description: where the issue came from, and what had no other place."""

import re
from collections.abc import Iterable

from lql.errors import LqlError
from lql.imports.backlog import Cell, Row
from lql.imports.jira_markup import fenced, without_mentions
from lql.imports.records import plain, whole_number, words
from lql.imports.sources import Source
from lql.imports.vocabulary import COLUMNS
from lql.writes.safe_markdown import made_safe

_LONGEST_IN_A_LIST = 200
_NO_HEADING = "No heading"
_COMMENTS = "Comments imported"
COMMENT_MARK = 6
"""How many digits of a comment's UUID the foot has."""
_KEY = r"(?<![\w`/-])[A-Z][A-Z0-9]{0,9}-\d+(?![\w`/-])"


def mark(source: Source) -> str:
    return f"Imported from {source.called}"


def id_in(description: str, source: Source) -> str | None:
    """The id that an imported issue had in its file: "" if it had none, and None if it has no such foot."""
    found = re.findall(rf"(?m)^{mark(source)}(?:, `([^`\n]+)`)?\.$", description)
    return found[-1] if found else None


def _facts(description: str, source: Source) -> list[tuple[list[str], str]]:
    """The words of each heading in the foot's list, with its text."""
    lines = (line.partition(": ") for line in description.partition(mark(source))[2].split("\n"))
    return [(words(heading), text.strip()) for heading, _, text in lines]


def serial_in(description: str, source: Source) -> str:
    """Jira's numeric id, which stays when an issue is moved and gets another key."""
    aliases = {*COLUMNS["alias"].split(), *source.columns.get("alias", "").split()}
    said = (whole_number(text) for heading, text in _facts(description, source) if plain("".join(heading)) in aliases)
    return next(filter(str.isdigit, said), "")


def comments_in(description: str, source: Source) -> set[str]:
    """How the UUIDs start of the comments that the issue was imported with. Linear keeps no trace of a deleted one."""
    return {
        each for heading, text in _facts(description, source) if heading == words(_COMMENTS) for each in words(text)
    }


def names_parent(description: str, row: Row, parent: Row, source: Source) -> bool:
    """Whether the foot shows that the row named this parent when its file did not have it."""
    names = [parent.id, parent.title, *(cell.text for cell in parent.all("alias"))]
    wanted = [(words(cell.heading), words(whole_number(name))) for cell in row.all("parent") for name in names if name]
    return any((heading, words(whole_number(text))) in wanted for heading, text in _facts(description, source))


def lacked(description: str, row: Row, source: Source) -> list[Cell]:
    """The row's kept cells that the description does not have. Linear reformats it, so only words count."""
    above, _, below = description.partition(mark(source)) if row.kept else ("", "", "")
    facts = [words(line) for line in below.split("\n")[1:]]
    sections = [(words(found[1]), above[found.end() :]) for found in re.finditer(r"(?m)^\*\*(.+)\*\*\s*$", above)]

    def has(cell: Cell) -> bool:
        heading, said = words(cell.heading if cell.heading.strip() else _NO_HEADING), without_mentions(cell.text)
        listed = (fact[len(heading) :] for fact in facts if fact[: len(heading)] == heading)
        return any(set(fact).issuperset(words(said)) for fact in listed) or any(
            set(words(text)).issuperset(words(without_mentions(source.markup(cell.text))))
            for title, text in sections
            if title == heading
        )

    return [cell for cell in row.kept if not has(cell)]


def described(row: Row, kept: Iterable[Cell], source: Source) -> str:
    """The whole description. Ids are set as code, or Linear would link PROD-7 to its own PROD-7."""
    by_heading: dict[str, dict[str, None]] = {}
    for heading, text, _ in kept:
        by_heading.setdefault(" ".join(heading.split()) or _NO_HEADING, {})[text] = None
    sections, facts = [], []
    for heading, said in by_heading.items():
        if any("\n" in text or len(text) > _LONGEST_IN_A_LIST for text in said):
            sections += [f"**{_escaped(heading)}**", *(_savable(source.markup(text)) for text in said)]
        else:
            facts.append(f"- {_escaped(heading)}: " + re.sub(_KEY, r"`\g<0>`", ", ".join(said)))
    if row.comments:
        facts.append(f"- {_COMMENTS}: `{' '.join(comment.sums[:COMMENT_MARK] for comment in row.comments)}`")
    origin = mark(source) + f", `{' '.join(row.id.replace('`', ' ').split())}`" * bool(row.id) + "."
    above = [_savable(row.description), *sections]
    return "\n\n".join(filter(None, [*above, "---" * any(above), origin, _savable("\n".join(facts))]))


def _escaped(heading: str) -> str:
    return re.sub(r"[\\`*\[\]<>#]|^\W|(?<!\w)_|_(?!\w)", lambda found: "\\" * found[0].isascii() + found[0], heading)


def _savable(text: str) -> str:
    """Close a code block that is left open. What Linear would damage is set as code, rather than stop the import."""
    fence = ""
    for found in re.finditer(r"(?m)^(`{3,}(?=[^`\n]*$)|~{3,})(.*)", text):
        closes = fence and found[1].startswith(fence) and not found[2].strip()
        fence = "" if closes else fence or found[1]
    try:
        return made_safe(f"{text}\n{fence}" if fence else text, "the description").text
    except LqlError:
        return fenced(text)
