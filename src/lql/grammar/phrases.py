"""From the first words of a line to the rows of the phrase table that they name, likeliest first."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, takewhile
from typing import NamedTuple

from lql.grammar import derived_phrases
from lql.grammar.scanning import Word
from lql.grammar.vocabulary import FILLERS, LOOSE_VERBS, NOUNS, VERBS, is_command_word, looks_like_flag
from lql.grammar.word_types import rows_of
from lql.model import values
from lql.model.command import Catalog, Risk
from lql.model.issue import ISSUE
from lql.model.words import kebab

Key = tuple[str, ...]
"""A phrase in canonical words, sorted."""

_LONGEST_PHRASE = 4
_ITEM_AS_ISSUE = re.compile(r"\bwork-item|\bitem(?=s?-)")
_CONDITION = re.compile(r"\+[A-Za-z]|[a-z][\w.]*[:=](?!//)")
_TAKE_A_TEXT = ("comment", "reply", "title", "description", "append", "prepend", "rename")


class Row(NamedTuple):
    """One row of `phrases.txt`, which describes its columns. `says` is the hint of one that has no command."""

    command: str
    slots: str = ""
    adds: str = ""
    is_offer: bool = False
    says: str = ""


class Route(NamedTuple):
    """A way to read a line: a row, the phrase that named it, and the other words.

    subjects   the words that stood inside the phrase, as in `label PROD-42 add`. They fill the first slot.
    is_exact   the phrase is the command's own name.
    """

    row: Row
    phrase: Sequence[Word]
    arguments: Sequence[Word]
    subjects: Sequence[Word] = ()
    is_exact: bool = False


class Phrases:
    def __init__(self, risks: Mapping[str, Risk]) -> None:
        self._risks = risks
        named = (name.split() for name in risks)
        self.nouns = {*NOUNS, *(words[0].removesuffix("s") for words in named if words[1:] in (["list"], ["view"]))}
        self.nouns -= {"auth"}
        self._canonical = {word: verb for verb, others in VERBS.items() for word in (verb, *others.split())} | {
            word + ending: noun
            for noun in self.nouns
            for word in (noun, *NOUNS.get(noun, "").split())
            for ending in ("", "s" * (len(word) > 2))
        }
        self.listed = self._indexed(rows_of("phrases.txt"))
        self.of_names = self._indexed(derived_phrases.of_commands(risks))
        self._field_names = [
            (set(key), name, field)
            for field in ISSUE.fields.values()
            for name in (field.name.replace("_", "-"), *field.aliases)
            if VERBS.keys().isdisjoint(key := self.key_of([name])) and ISSUE.find(name) is field
        ]
        self.words = {*self._canonical, *FILLERS, *(word for key in (*self.listed, *self.of_names) for word in key)}

    def canonical(self, word: str) -> str:
        return self._canonical.get(word, word)

    def key_of(self, phrase: Iterable[str]) -> Key:
        """`issue` is kept only after another noun, where it says what to list: `project issues`."""
        words: list[str] = []
        for word in map(self.canonical, _parts(phrase)):
            if word == "issue" and words and words[-1] in self.nouns - {"issue", "sub"}:
                words.append("issues")
            elif word not in words or word not in self.nouns:  # `projects describe-projects`
                words.append(word)
        return tuple(sorted(words))

    def _indexed(self, lines: Iterable[str]) -> dict[Key, list[Row]]:
        index: dict[Key, list[Row]] = {}
        for line in lines:
            phrases, slots, meaning = (part.strip() for part in line.split("|", 2))
            row = _row(slots, meaning)
            for phrase in phrases.split(","):
                choices = ((word[1:-1], "") if word[0] == "[" else (word,) for word in phrase.split())
                for words in product(*choices):
                    index.setdefault(self.key_of(words), []).append(row)
        return index

    def _rows(self, key: Key) -> list[Row]:
        """A loose verb has its own rows, and then those of the verb that it may stand for."""
        rows: list[Row] = []
        strict = tuple(sorted(next((v for v, loose in LOOSE_VERBS.items() if loose == w), w) for w in key))
        for each in dict.fromkeys((key, strict)):
            own = [*self.of_names.get(each, ()), *self.listed.get(each, ())]
            rows += sorted(own, key=lambda row: not row.slots.startswith("--"))
        return sorted([*rows, *self._rows_of_fields(key, strict)], key=lambda row: bool(row.says and not row.slots))

    def _rows_of_fields(self, *keys: Key) -> Iterator[Row]:
        for words, name, field in self._field_names:
            if words <= set(keys[0]):
                has_commands = bool(words & self.nouns) and field.name != "state"
                index = self._indexed(derived_phrases.of_field(field, name, has_commands=has_commands))
                yield from (row for key in dict.fromkeys(keys) for row in index.get(key, ()))

    def commands_of(self, word: str) -> set[str]:
        """The commands that a phrase with this word in it may name."""
        keys = (each for index in (self.listed, self.of_names) for each in index.items())
        return {row.command for key, rows in keys if self.canonical(word) in key for row in rows if row.command}

    def synonyms(self, name: str) -> list[str]:
        """The phrases that name a command and take its own arguments, each in one order."""
        verbs = {word: self.canonical(word) for word in self._canonical}
        *noun, last = name.split()
        own = [
            " ".join([*noun, word]) for word, verb in verbs.items() if verb == self.canonical(last) and verb in VERBS
        ]
        rows = (line.split("|") for line in rows_of("phrases.txt"))
        listed = (
            each
            for phrases, slots, meant in rows
            if (slots.strip(), meant.strip()) == ("", name)
            for each in phrases.split(",")
        )
        phrases = [*own, *(re.sub(r"\[\w+\] ?", "", each).strip() for each in listed)]
        return [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._risks]

    def is_harmless(self, row: Row) -> bool:
        return bool(row.says) or row.is_offer or self._risks[row.command] is Risk.READ

    def routes(self, line: Sequence[Word]) -> Iterator[Route]:
        """A longer phrase comes first. Once one names a write, no shorter one is tried."""
        line = self._without_separators(line)
        if conditions := list(takewhile(lambda word: _CONDITION.match(word.text), line)):
            yield from self._with_conditions_last(conditions, line[len(conditions) :])
            return
        lead = list(takewhile(lambda word: is_command_word(word.text), line[:_LONGEST_PHRASE]))
        is_found = False
        for size in range(len(lead), -1, -1):
            routes = self._named_by(line[:size], line[size:])
            if not is_found:
                routes = self._with_longer_phrases(routes, line[:size], line[size:])
            yield from (route for route in routes if not is_found or self.is_harmless(route.row))
            if any(route.row.says or not self.is_harmless(route.row) for route in routes) or (routes and size == 1):
                return
            is_found = is_found or bool(routes)

    def _with_longer_phrases(self, routes: list[Route], lead: Sequence[Word], rest: Sequence[Word]) -> list[Route]:
        """Add the phrases that go on after the issues, or after a name: `PROD-42 close`, `team ENG members`."""
        key = tuple(word for word in self.key_of(word.text for word in lead) if word != "issue")
        subjects = list(takewhile(lambda word: values.names_issue(word.text), rest))
        if not subjects and len(key) == 1 and key[0] in self.nouns and not looks_like_flag(_first(rest)):
            subjects = list(rest[:1])
        after = rest[len(subjects) :]
        words = list(takewhile(lambda word: is_command_word(word.text), after[:_LONGEST_PHRASE] if subjects else ()))
        may_be_text = len(key) == 1 and key[0] in _TAKE_A_TEXT
        longer = [
            route._replace(subjects=subjects, is_exact=False)
            for size in range(len(words), 0, -1)
            if after[size:] or not may_be_text
            for route in self._named_by([*lead, *words[:size]], after[size:], subjects)
            if not route.row.says or not routes
        ]
        return [*routes, *longer] if may_be_text or any(route.is_exact for route in routes) else [*longer, *routes]

    def _with_conditions_last(self, conditions: Sequence[Word], rest: Sequence[Word]) -> Iterator[Route]:
        """`team:ENG +Bug count`. Before a write they would say which issues to change, so that is only offered."""
        verb = rest[:1] if is_command_word(_first(rest)) else ()
        where = Word(" ".join(re.sub(r"^\+", "label:", word.text) for word in conditions), conditions[0].at)
        routes = self._named_by(verb, [*conditions, *rest[1:]]) if verb else []
        if all(self.is_harmless(route.row) for route in routes):
            routes += self._named_by([Word("list", -1)], [*conditions, *rest])
        for route in routes:
            if self.is_harmless(route.row):
                yield route._replace(is_exact=False)
            elif not route.row.slots and self._risks[route.row.command] is Risk.WRITE:
                arguments = [Word("--where", where.at), where, *rest[len(verb) :]]
                yield Route(route.row._replace(is_offer=True), verb, arguments)

    def _without_separators(self, line: Sequence[Word]) -> Sequence[Word]:
        """`issue.create`, `issues/list`, and `get project/Tokamak` as separate words."""
        for at, word in enumerate(line[:2]):
            noun, separator, rest = [*re.split(r"([./:])", word.text[:200], maxsplit=1), "", ""][:3]
            is_phrase = at == 0 and self.canonical(rest) in VERBS
            is_named = separator == "/" and self.canonical(noun) != "issue" and self.canonical(line[0].text) in VERBS
            if self.canonical(noun) in self.nouns and rest and (is_phrase or is_named):
                return [*line[:at], Word(noun, word.at), Word(rest, word.at), *line[at + 1 :]]
        return line

    def _named_by(self, phrase: Sequence[Word], rest: Sequence[Word], subjects: Sequence[Word] = ()) -> list[Route]:
        texts = [word.text for word in phrase]
        if texts[1:] and texts[-1] in FILLERS:  # in `search batch jobs`, batch is a word to look for
            return []
        names_issue = any(values.names_issue(word.text) for word in (*subjects, *rest[:2]))
        is_about_one = bool(subjects) or not (_first(rest) or "-").startswith("-")
        if not texts and not values.is_issue(_first(rest)):
            return []

        rows: list[Row] = []
        for key, is_implied in self._keys(texts, names_issue=names_issue, is_about_one=is_about_one):
            rows += (row for row in self._rows(key) if not is_implied or (self.is_harmless(row) and not row.says))
        rows = [row for row in rows if subjects or "^" not in row.slots]
        if self._starts_as_read(texts):
            rows = [row for row in rows if self.is_harmless(row)]
        name = " ".join(word for word in _parts(texts) if word not in ("issue", "issues"))
        if name not in self._risks or self.key_of(texts) in self.listed.keys() - {self.key_of(name.split())}:
            return [Route(row, phrase, rest) for row in dict.fromkeys(rows)]

        # A command's own name runs as something else only by a row that is listed for it.
        own, listed = Row(name), self.listed.get(self.key_of(name.split()), ())
        others = [row for row in rows if row != own and (row in listed or self._is_safe_instead(row, name))]
        if self._risks[name] is not Risk.READ:  # `release $EMPTY` must not pass for the list of its plural
            others = [row for row in others if row.slots or row.command != f"{name} list"]
        ordered = sorted([own, *dict.fromkeys(others)], key=lambda row: not row.slots.startswith("--"))
        return [Route(row, phrase, rest, is_exact=row is own and name == " ".join(texts)) for row in ordered]

    def _starts_as_read(self, texts: Sequence[str]) -> bool:
        """Agents are allowed `lql list ...` by its start, so `list api` must not be read as `api query`."""
        return any(
            self._risks.get(" ".join(texts[:size])) is Risk.READ and self.canonical(last) in ("list", "view", "search")
            for size, last in enumerate(texts, 1)
        )

    def _is_safe_instead(self, row: Row, name: str) -> bool:
        """A read may turn out to be another read, and a write about a name one about an issue: `label add PROD-1`."""
        return self.is_harmless(row) if self._risks[name] is Risk.READ else "id=" in row.slots and " " in name

    def _keys(self, texts: Sequence[str], *, names_issue: bool, is_about_one: bool) -> Iterator[tuple[Key, bool]]:
        """The keys to look under, each with whether its verb is only implied."""
        whole = self.key_of(texts)
        needless = {"issue", *FILLERS, *["issues"] * names_issue}  # `label issue PROD-1 Bug`
        key = tuple(word for word in whole if word not in needless)
        is_plural = any(self._is_plural(word) for word in _parts(texts))
        if whole != key and whole in self.listed:
            yield whole, False
        if is_plural and "view" in key and not names_issue:  # `get issues`, but `projects show Tokamak`
            yield from [(key, False)] * (is_about_one and self.canonical(texts[-1]) == "view")
            yield tuple(sorted("list" if word == "view" else word for word in key)), True
        is_noun = set(key) <= self.nouns and (bool(key) or "issue" in whole or not texts)
        verbs = () if not is_noun else ("view", "list") if is_about_one and not is_plural else ("list", "view")
        implied = [(tuple(sorted((*key, verb))), True) for verb in verbs]
        yield from [*implied, (key, True)] if is_noun and is_plural else [(key, False), *implied]

    def _is_plural(self, word: str) -> bool:
        return self.canonical(word) in self.nouns and word.endswith(("s", "people", "children")) and word != "status"


def _row(slots: str, meaning: str) -> Row:
    if meaning.startswith("say "):
        return Row("", slots, says=meaning.removeprefix("say "))
    command, *adds = re.split(r" (?=\[?--)", meaning.removeprefix("offer "), maxsplit=1)
    return Row(command, slots, "".join(adds), is_offer=meaning.startswith("offer "))


def _parts(phrase: Iterable[str]) -> list[str]:
    """In `work-item` and `item-add` an item is an issue. Alone, that word may be one to search for."""
    return [part for word in phrase for part in _ITEM_AS_ISSUE.sub("issue", kebab(word[:60])).split("-") if part]


def _first(words: Sequence[Word]) -> str:
    return words[0].text if words else ""


@cache
def phrases_of(catalog: Catalog) -> Phrases:
    return Phrases(catalog.risks())
