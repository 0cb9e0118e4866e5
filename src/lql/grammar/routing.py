"""From the first words of a line to the commands that they may name, likeliest first."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lql.grammar.vocabulary import (
    FILLERS,
    KNOWN_WORDS,
    NOUNS,
    PREPOSITIONS,
    VERBS,
    canonical,
    is_command_word,
    is_plural,
)
from lql.model import values
from lql.model.command import Catalog, Shortcut
from lql.model.words import kebab, typos

Key = tuple[str, ...]
_LONGEST_PHRASE = 4


class Route(NamedTuple):
    """A way to read the line: `phrase` names the shortcut's command, and `arguments` are what follows."""

    shortcut: Shortcut
    phrase: Sequence[str]
    arguments: Sequence[str]


def names_issue(token: str) -> bool:
    return not token.isdigit() and values.is_issue(token)


def _parts(phrase: Sequence[str]) -> list[str]:
    return [part for word in phrase for part in kebab(word).split("-")]


def _starts_with_verb(arguments: Sequence[str], nouns: Key) -> bool:
    """In `project finish Tokamak` and `issue copy PROD-42`, the second word is no name."""
    if not (arguments and is_command_word(arguments[0])) or arguments[0] in PREPOSITIONS:
        return False
    following = [word for word in arguments[1:2] if not word.startswith("-") and not values.is_team_key(word)]
    return canonical(arguments[0]) in VERBS or (bool(following) if nouns else any(map(names_issue, following)))


def key_of(phrase: Sequence[str]) -> Key:
    return tuple(map(canonical, _parts(phrase)))


class Routes:
    """Every phrase of every command, in either order and under any synonym."""

    def __init__(self, catalog: Catalog) -> None:
        self._exact = {command.name: command for command in catalog.commands()}
        self.table: dict[Key, list[Shortcut]] = {}
        own = [Shortcut((command.name, *command.also), command) for command in self._exact.values()]
        for shortcut in (*own, *catalog.shortcuts()):
            for key in map(key_of, map(str.split, shortcut.phrases)):
                for order in {key, key[::-1]} if len(key) == 2 else {key}:
                    self.table.setdefault(order, []).append(shortcut)
        self.words = KNOWN_WORDS | {word for key in self.table for word in key}

    def of(self, argv: Sequence[str]) -> Iterator[Route]:
        argv = self._verb_first(list(argv))
        length = next((i for i, token in enumerate(argv) if not is_command_word(token)), len(argv))
        found = False
        for size in range(min(length, _LONGEST_PHRASE), 0, -1):
            phrase, arguments = argv[:size], argv[size:]
            # `search issues` may be a search for "issues"; `project create` is never a look at a project "create".
            if not (found and all(word in NOUNS for word in key_of(phrase))):
                shortcuts = self._shortcuts(phrase, arguments)
                for shortcut in shortcuts:
                    if not found or shortcut.command.is_harmless:
                        yield Route(shortcut, phrase, shortcut.reword(arguments))
                found = found or bool(shortcuts)
        if argv and values.is_issue(argv[0]):
            yield from (Route(shortcut, [], argv) for shortcut in self._shortcuts(["view"], argv))

    def corrected(self, argv: Sequence[str]) -> Iterator[Route]:
        """Routes that open once one misspelt word of the phrase is mended."""
        for index, token in enumerate(argv[:2]):
            if is_command_word(token) and not self.words.issuperset(_parts([token])):
                for word in sorted(typos(token, self.words), key=lambda word: canonical(word) != word):
                    mended = [*argv[:index], word, *argv[index + 1 :]]
                    yield from (route for route in self.of(mended) if len(route.phrase) > index)

    def _verb_first(self, argv: list[str]) -> list[str]:
        """`PROD-42 close`, `issue PROD-42 comment hi` and `team ENG members` in the usual order."""
        at = 1 if argv and canonical(argv[0]) == "issue" else 0
        if len(argv) > at + 1 and names_issue(argv[at]) and is_command_word(argv[at + 1]):
            end = next((i for i in range(at + 1, len(argv)) if not self.words.issuperset(_parts([argv[i]]))), len(argv))
            for stop in range(end, at + 1, -1):
                if key_of(argv[at + 1 : stop]) in self.table:
                    return [*argv[:at], *argv[at + 1 : stop], argv[at], *argv[stop:]]
        if len(argv) > 2 and canonical(argv[0]) in NOUNS and not is_command_word(argv[1]) and argv[1][:1] != "-":
            takes_text = argv[0] in self._exact and self._exact[argv[0]].writes  # comment PROD-42 delete
            if is_command_word(argv[2]) and key_of([argv[0], argv[2]]) in self.table and not takes_text:
                return [argv[0], argv[2], argv[1], *argv[3:]]
        return argv

    def _shortcuts(self, phrase: Sequence[str], arguments: Sequence[str]) -> list[Shortcut]:
        parts, full = _parts(phrase), key_of(phrase)
        about_one = bool(arguments) and not arguments[0].startswith("-")
        plural = any(map(is_plural, parts))
        if plural and not about_one and not any(map(names_issue, arguments[1:2])):  # get issues
            full = tuple("list" if word == "view" else word for word in full)
        short = tuple(word for word in full if word not in FILLERS)
        keys = [full, short]
        if (
            len(short) <= 1
            and set(short) <= NOUNS.keys()
            and (short or "issue" in full)
            and not _starts_with_verb(arguments, short)
        ):
            keys += [(*short, verb) for verb in (("view", "list") if about_one and not plural else ("list", "view"))]
        found = [shortcut for key in dict.fromkeys(keys) for shortcut in self.table.get(key, ())]
        declared = len(full) > 1 and full != short and full in self.table  # `project issues` is not `project`
        if declared:
            found = self.table[full] + [shortcut for shortcut in found if shortcut.when]
        exact = self._exact.get(" ".join(part for part in parts if canonical(part) not in FILLERS))
        if exact and not declared:
            # A command's own name is never read as some other write.
            found = [
                Shortcut((exact.name,), exact),
                *(s for s in found if s.suggest or exact.writes or s.command.is_harmless),
            ]
        usable = [shortcut for shortcut in found if shortcut.when is None or shortcut.when(shortcut.reword(arguments))]
        return sorted(usable, key=lambda shortcut: (shortcut.suggest, shortcut.when is None))


routes_of = cache(Routes)
