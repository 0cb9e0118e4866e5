"""Lines that the caller may have meant: a typo mended, words joined, a preposition dropped.

Nothing here decides what runs. Each line is read by the same tables as any other, and for a write it is only a hint.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lql.errors import Fault
from lql.grammar.binding import Reading
from lql.grammar.phrases import Phrases, Route
from lql.grammar.spellings import Spellings, spellings_of
from lql.grammar.vocabulary import PREPOSITIONS, VERBS, is_command_word, looks_like_flag, negated_by
from lql.grammar.word_types import are_identifiers
from lql.model import dates, values
from lql.model.command import Risk
from lql.model.options import Option
from lql.model.words import comma_separated, kebab, typos

_SAFE_TO_DROP = ("in", "for", "of", "on", "with", "to", "as")
"""Before a team, a state or `me`, these leave a list's meaning as it is. `by` and `from` do not."""

_SQL_SELECT = (
    r"(?is)(?:select (?P<columns>.+?) from )?(?P<noun>[a-z]+s)(?: where (?P<where>.+?))?"
    r"(?: group by (?P<group_by>.+?))?(?: order by (?P<sort>.+?))?(?: limit (?P<limit>\d+))?;?"
)
_SQL_UPDATE = r"(?is)update issues set (?P<changes>.+?) where (?P<where>.+?);?"


class Suggestion(NamedTuple):
    """A line, and what was wrong with the one that it mends. Only a typo may lead to a destructive command.

    With a `command`, the line counts only if it is still read as that one.
    """

    line: list[str]
    message: str
    is_typo: bool = False
    command: str | None = None


def for_command(line: Sequence[str], phrases: Phrases) -> Iterator[Suggestion]:
    """For a line that names no command."""
    for at, word in enumerate(line[:2]):
        if is_command_word(word) and len(word) < 30 and word not in phrases.words:
            for meant in sorted(typos(word, phrases.words), key=lambda each: phrases.canonical(each) != each):
                yield Suggestion([*line[:at], meant, *line[at + 1 :]], "is not a command.", is_typo=True)
    if line[0].split()[1:] and (words := _as_words(line[0])):
        yield Suggestion([*words, *line[1:]], "is not a command.")
    if phrases.canonical(line[0]) not in (*VERBS, *phrases.nouns) and not any(map(values.names_issue, line[:2])):
        yield Suggestion(["list", *line], "is not a command.")  # `overdue`, `'priority = high'`


def _as_words(statement: str) -> list[str]:
    """The words of a line that came as one: read as SQL, which lql's name suggests, or split as a shell would."""
    if found := re.fullmatch(_SQL_UPDATE, statement[:4000]):
        changes = (re.fullmatch(r"\s*(\w+)\s*=\s*'?(.*?)'?\s*", each) for each in found["changes"].split(","))
        flags = [f"--set-{each[1]}={each[2]}" if each else "" for each in changes]
        return ["update", "--where", found["where"], *flags] if all(flags) else []
    if found := re.fullmatch(_SQL_SELECT, statement[:4000]):
        columns = [each for each in comma_separated(found["columns"] or "") if each != "*"]
        sums = [total[1] for each in columns if (total := re.fullmatch(r"(?i)sum\((\w+)\)", each))]
        is_total = any("(" in each for each in columns)
        if any("(" in each and not re.match(r"(?i)(sum|count)\(", each) for each in columns):
            return []
        parts = {name: found[name.replace("-", "_")] for name in ("where", "group-by", "sort", "limit")}
        parts |= {"sum": ",".join(sums), "fields": "" if is_total else ",".join(columns)}
        return [found["noun"], *(f"--{name}={text}" for name, text in parts.items() if text), *["--count"] * is_total]
    with suppress(ValueError):
        return shlex.split(statement) if is_command_word(statement.split()[0]) else []
    return []


def for_reading(line: Sequence[str], route: Route, failed: Reading) -> Iterator[Suggestion]:
    """For the first word of a line that was not understood, or else a value that may be only the start of one."""
    problem = next((each for each in failed.problems if each.at is not None), failed.problems[0])
    if " " in (quoted := problem.error.given or line[problem.at or 0]) and are_identifiers(quoted):
        listed = [",".join(word.split()) if word == quoted else word for word in line]
        yield Suggestion(listed, "has several issues in one word.", is_typo=True, command=failed.command.name)
    if problem.at is None or problem.error.hint:
        return
    if problem.error.fault is Fault.UNKNOWN_FLAG:
        yield from _mended_flags(line, problem.at, spellings_of(failed.command))
    elif problem.error.fault is Fault.UNEXPECTED_ARGUMENT:
        yield from (
            each._replace(command=failed.command.name) for each in _placed(list(line), problem.at, route, failed)
        )


def _mended_flags(line: Sequence[str], at: int, spellings: Spellings) -> Iterator[Suggestion]:
    head, equals, value = line[at].partition("=")
    near = typos(kebab(head.lstrip("-")[:60]), spellings.names()) if looks_like_flag(line[at]) else []
    if len({spellings.enumerated(name)[0].gives for name in near}) == 1:
        yield Suggestion([*line[:at], f"--{near[0]}{equals}{value}", *line[at + 1 :]], "does not exist.", is_typo=True)


def _placed(line: list[str], at: int, route: Route, failed: Reading) -> Iterator[Suggestion]:
    word, command, spellings = line[at], failed.command, spellings_of(failed.command)
    before, after, no_place = line[:at], line[at + 1 :], "has no place here"
    name = negated_by(line[at - 1])
    if name and all(each.option.name == name for each in spellings.of(word) if each.gives):  # `--no-label Bug`
        flag = f"--{'remove' if command.writes else 'not'}-{name}"
        yield Suggestion([*before[:-1], flag, word, *after], f"{no_place}, unless it is what to leave out.")
    if is_command_word(word) and word not in PREPOSITIONS and any(each.gives for each in spellings.of(word)):
        is_value = any(each.takes_value for each in spellings.of(word))
        is_text = any(each.option.is_text for each in spellings.of(word) if each.gives)
        follows_text = any(each.option.is_text and each.text == line[at - 1] for each in failed.given)
        if (bool(after) or not is_value) and not follows_text and not (is_text and after[1:]):  # `list state Todo`
            yield Suggestion([*before, f"--{word}", *after], f"{no_place}, unless it is a flag.")
    if word.lower().startswith("duplicate of "):
        yield Suggestion([*before, *word.split(), *after], f"{no_place}, unless it is no comment.")
    if "--replace" in before[-2:-1] and not any(each.option.name in ("old", "section") for each in failed.given):
        new = after if word == "with" else line[at:]
        yield Suggestion([*before[:-2], "--old", before[-1], "--new", *new], f"{no_place}, unless it is the new text.")
        return
    is_listing = word == "and" and values.names_issue(line[at - 1]) and any(map(values.names_issue, after[:1]))
    if after and (is_listing or (word in _SAFE_TO_DROP and command.risk is Risk.READ)):
        yield Suggestion([*before, *after], f"{no_place}.")
    yield from _joined(line, at, route, failed)


def _joined(line: list[str], at: int, route: Route, failed: Reading) -> Iterator[Suggestion]:
    """Join the word, and the bare words after it, to the value before it."""
    if (start := at - 1) < 1:
        return
    earlier = next((each for each in reversed(failed.given) if line[start] in (each.text, each.value)), None)
    is_value = looks_like_flag(line[start - 1]) and "=" not in line[start - 1]
    if start in (word.at for word in route.phrase) or not (earlier or is_value):
        return
    end = next((i for i in range(at, len(line)) if _ends_a_text(line[i])), len(line))
    words, option = line[start:end], earlier.option if earlier else None
    if not words[1:] or any(" " in word for word in words[:1] + words[2:]):  # the caller knows how to quote
        return
    if any(word in ("&&", "||", "|", ";") for word in words):  # a second command, in a call with no shell
        return
    if is_value and option and option.many and not option.is_text:
        is_alike = all(map(option.fits or values.names_issue, words[1:])) or all(map(str.isdigit, words))
        if is_alike or option.name.endswith(("label", "labels")):
            yield Suggestion([*line[:start], ",".join(words), *line[end:]], "has no place here, unless it is a value.")
    if not are_several(words, option) and _could_be_one_value(words, option, route):
        yield Suggestion([*line[:start], " ".join(words), *line[end:]], "has no place here, unless quotes are missing.")


def are_several(words: Sequence[str], option: Option[Any] | None) -> bool:
    """Whether the words are a value each, as in `push a.md b.md`, and not one that has a space in it."""
    is_file = [bool(re.search(r"\.[A-Za-z]\w{0,4}$", word)) for word in words]
    is_alike = all(is_file) or all(map(str.isdigit, words))
    return bool(option and not option.is_text and (is_alike or (option.metavar == "FILE" and not any(is_file))))


def _could_be_one_value(words: Sequence[str], option: Option[Any] | None, route: Route) -> bool:
    """Not so the name in `labels create Bug ENG`, `milestone create GA 2027-03-01` or `project add Tokamak bob`."""
    if values.names_issue(words[0]) or option is None or option.is_text:
        return not values.names_issue(words[0])
    if option.parse is values.person:  # `alex.kim bob` is two people
        return all(word.istitle() for word in words)
    is_new = option.name == "name"
    has_other = any(
        values.is_team_key(word) or dates.is_day(word) or values.accepts(values.color)(word) for word in words
    )
    is_loose = is_new and (has_other or any(word.text == "add" for word in route.phrase))
    return not (is_loose or words[0] in ("from", "by", "with") or any(map(values.names_issue, words)))


def _ends_a_text(word: str) -> bool:
    key, mark, value = word.replace("=", ":", 1).partition(":")
    return looks_like_flag(word) or (key.isalpha() and key.islower() and bool(mark and value) and value[0] != "/")
