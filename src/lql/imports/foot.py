"""The foot of an imported description: where the issue came from, and what had no other place."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lql.imports.backlog import Cell, Row
from lql.imports.jira_markup import fenced, without_mentions
from lql.imports.records import plain, sum_of_words, whole_number, words
from lql.imports.sources import Source
from lql.imports.vocabulary import COLUMNS
from lql.sheets.stamps import IN_FOOT
from lql.writes.safe_markdown import made_safe, tables_with_pipes

LEAD = "Imported from "
_LONGEST_IN_A_LIST = 200
_NO_HEADING = "No heading"
_COMMENTS, _TITLE = "Comments imported", "Title imported"
COMMENT_MARK = 6
"""How many digits of a comment's UUID the foot has."""
_KEY = r"(?<![\w`/-])[A-Z][A-Z0-9]{0,9}-\d+(?![\w`/-])"


def mark(source: Source) -> str:
    return LEAD + source.called


def id_in(description: str, source: Source) -> str | None:
    """The id that an imported issue had in its file: "" if it had none, and None if it has no such foot."""
    found = re.findall(rf"(?m)^{mark(source)}(?:, `([^`\n]+)`)?\.$", description)
    return found[-1] if found else None


def listed(description: str, source: Source) -> list[tuple[str, str]]:
    """Each heading in the foot's list, with its text."""
    lines = (line.partition(": ") for line in description.partition(mark(source))[2].split("\n"))
    return [(heading, text.strip()) for heading, _, text in lines]


def _facts(description: str, source: Source) -> list[tuple[list[str], str]]:
    return [(words(heading), text) for heading, text in listed(description, source)]


def serial_in(description: str, source: Source) -> str:
    """Jira's numeric id, which stays when an issue is moved and gets another key."""
    aliases = {*COLUMNS["alias"].split(), *source.columns.get("alias", "").split()}
    said = (whole_number(text) for heading, text in _facts(description, source) if plain("".join(heading)) in aliases)
    return next(filter(str.isdigit, said), "")


def comments_in(description: str, source: Source) -> list[str]:
    """How the UUIDs start of the comments that the issue was imported with. Linear keeps no trace of a deleted one."""
    return [
        each for heading, text in _facts(description, source) if heading == words(_COMMENTS) for each in words(text)
    ]


def had_title(description: str, title: str, source: Source) -> bool:
    """Whether the issue was imported with this title. Only a row that has a URL and no time says."""
    return (words(_TITLE), f"`{sum_of_words(title)}`") in _facts(description, source)


def words_stored(markdown: str) -> list[str]:
    """Those that Linear has of it. It respells entities, and the line breaks in a table's cell."""
    return words(html.unescape(without_mentions(markdown).replace("<br>", " ")))


def names_parent(description: str, row: Row, parent: Row, source: Source) -> bool:
    """Whether the foot shows that the row named this parent when its file did not have it."""
    names = [parent.id, parent.title, *(cell.text for cell in parent.all("alias"))]
    wanted = [(words(cell.heading), words(whole_number(name))) for cell in row.all("parent") for name in names if name]
    return any((heading, words(whole_number(text))) in wanted for heading, text in _facts(description, source))


def lacked(description: str, kept: Sequence[Cell], source: Source) -> list[Cell]:
    """The kept cells that the description does not have. Linear reformats it, so only words count."""
    above, _, below = description.partition(mark(source)) if kept else ("", "", "")
    facts = [words(line) for line in below.split("\n")[1:]]
    sections = [(words(found[1]), above[found.end() :]) for found in re.finditer(r"(?m)^\*\*(.+)\*\*\s*$", above)]

    def has(cell: Cell) -> bool:
        heading, said = words(cell.heading if cell.heading.strip() else _NO_HEADING), words_stored(cell.text)
        listed = (fact[len(heading) :] for fact in facts if fact[: len(heading)] == heading)
        return any(not Counter(said) - Counter(fact) for fact in listed) or any(
            set(words(text)).issuperset(words_stored(source.markup(cell.text)))
            for title, text in sections
            if title == heading
        )

    return [cell for cell in kept if not has(cell)]


def described(row: Row, kept: Iterable[Cell], source: Source) -> tuple[str, bool]:
    """The whole description, and whether a table in it had to be set as code.

    Ids are set as code, or Linear would link PROD-7 to its own PROD-7.
    """
    by_heading: dict[str, dict[str, None]] = {}
    for heading, text, _ in kept:
        by_heading.setdefault(" ".join(heading.split()) or _NO_HEADING, {})[text] = None
    sections, facts = [], []
    for heading, texts in by_heading.items():
        detailed = {text[: at.start()] for text in texts for at in re.finditer(r" \(\w+: ", text)}
        said = [text for text in texts if text not in detailed]  # a name may be here with its details already
        if any("\n" in text or len(text) > _LONGEST_IN_A_LIST for text in said):
            sections += [f"**{_escaped(heading)}**", *map(source.markup, said)]
        else:
            facts.append(f"- {_escaped(heading)}: " + re.sub(_KEY, r"`\g<0>`", ", ".join(said)))
    if row.comments:
        facts.append(f"- {_COMMENTS}: `{' '.join(comment.sums[:COMMENT_MARK] for comment in row.comments)}`")
    if "#" in row.id and row.identities and not row.created:  # only its title will follow it to another URL
        facts.append(f"- {_TITLE}: `{sum_of_words(row.title)}`")
    if row.stamp:
        facts.append(f"- {IN_FOOT}: `{row.stamp}`")
    origin = mark(source) + f", `{' '.join(row.id.replace('`', ' ').split())}`" * bool(row.id) + "."
    above = [row.description, *sections]
    parts = [_closed(part) for part in (*above, "---" * any(above), origin, "\n".join(facts)) if part]
    whole = [_with_tables_as_code(part) for part in parts]
    return "\n\n".join(made_safe(part, "the description").text for part in whole), whole != parts


def _escaped(heading: str) -> str:
    return re.sub(r"[\\`*\[\]<>#]|^\W|(?<!\w)_|_(?!\w)", lambda found: "\\" * found[0].isascii() + found[0], heading)


def _closed(text: str) -> str:
    """Close a code block that is left open, or it would take in the foot."""
    fence = ""
    for found in re.finditer(r"(?m)^(`{3,}(?=[^`\n]*$)|~{3,})(.*)", text):
        closes = fence and found[1].startswith(fence) and not found[2].strip()
        fence = "" if closes else fence or found[1]
    return f"{text}\n{fence}" if fence else text


def _with_tables_as_code(text: str) -> str:
    """Linear would split a cell at its pipe. The table may be in a list or a quote, whose margin stays."""
    tables, lines = tables_with_pipes(text), re.split(r"\r\n?|\n", text)
    for first, end in reversed(tables):
        margin = re.split(r"[^\s>]", lines[first + 1], maxsplit=1)[0]
        start = re.split(r"[^\s>*+\d.)-]", lines[first][: len(margin)], maxsplit=1)[0]
        rows = [lines[first].removeprefix(start), *(line.removeprefix(margin) for line in lines[first + 1 : end])]
        lines[first:end] = [start + fenced("\n".join(rows)).replace("\n", f"\n{start and margin}")]
    return "\n".join(lines) if tables else text
