"""From the first words of a line to the commands that they may name, likeliest first."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from lql.grammar.rules import Rule, Use
from lql.grammar.vocabulary import (
    FILLERS,
    KNOWN_WORDS,
    NOUNS,
    PREPOSITIONS,
    READ_VERBS,
    VERBS,
    canonical,
    is_command_word,
    is_plural,
    looks_like_flag,
)
from lql.model import values
from lql.model.command import Catalog, Shortcut, Unsupported
from lql.model.words import kebab, typos

Key = tuple[str, ...]
_LONGEST_PHRASE = 4
_READING_VERBS = ("list", "view", "search")
_ITEM_AS_ISSUE = re.compile(r"\bwork-item|\bitem(?=s?-)")


class Route(NamedTuple):
    """A way to read the line: `phrase` names the shortcut's command, and `arguments` are what follows.

    is_exact  the phrase is the command's own name.
    use       the lossy rule that led here, if any.
    """

    shortcut: Shortcut
    phrase: Sequence[str]
    arguments: Sequence[str]
    is_exact: bool = False
    use: Use | None = None


def _parts(phrase: Sequence[str]) -> list[str]:
    """In `work-item` and `item-add` an item is an issue. Alone, that word may be one to search for."""
    return [part for word in phrase for part in _ITEM_AS_ISSUE.sub("issue", kebab(word[:60])).split("-") if part]


def key_of(phrase: Sequence[str]) -> Key:
    """The phrase in canonical words. A noun that is said twice, as in `issues create-issue`, counts once."""
    words = [canonical(part) for part in _parts(phrase)]
    return tuple(word for at, word in enumerate(words) if word not in NOUNS or word not in words[:at])


def _orders(key: Key) -> set[Key]:
    """Two words match in either order, and a verb that ends a longer phrase may also begin it."""
    return {key, (key[-1], *key[:-1])} if len(key) == 2 or key[-1] in VERBS else {key}


def _starts_with_verb(arguments: Sequence[str], nouns: Key) -> bool:
    """In `project finish Tokamak` and `issue copy PROD-42`, the second word is no name."""
    if not (arguments and is_command_word(arguments[0])) or arguments[0] in PREPOSITIONS:
        return False
    following = [word for word in arguments[1:2] if not word.startswith("-") and not values.is_team_key(word)]
    return canonical(arguments[0]) in VERBS or (bool(following) if nouns else any(map(values.names_issue, following)))


class Routes:
    """Every phrase of every command, in either order and under any synonym."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._exact = {command.name: command for command in catalog.commands()}
        self.table: dict[Key, list[Shortcut]] = {}
        self._unsupported: dict[Key, Unsupported] = {}
        own = [Shortcut(",".join((command.name, *command.also)), command) for command in self._exact.values()]
        for entry in (*own, *catalog.shortcuts()):
            for key in {order for phrase in entry.phrases.split(",") for order in _orders(key_of(phrase.split()))}:
                if isinstance(entry, Unsupported):
                    self._unsupported[key] = entry
                else:
                    self.table.setdefault(key, []).append(entry)
        self.words = KNOWN_WORDS | {word for key in (*self.table, *self._unsupported) for word in key}

    def of(self, argv: Sequence[str]) -> Iterator[Route]:
        ordered = self._in_usual_order(list(argv))
        became_bulk = "--where" in ordered and "--where" not in argv
        for route in self._of_ordered(ordered):
            yield route._replace(use=Use(Rule.LEADING_CONDITION, argv[0])) if became_bulk else route

    def _of_ordered(self, argv: Sequence[str]) -> Iterator[Route]:
        found = False
        for size in range(len(list(takewhile(is_command_word, argv[:_LONGEST_PHRASE]))), 0, -1):
            phrase, arguments = argv[:size], argv[size:]
            # `search issues` may be a search for "issues"; `project create` is never a look at a project "create".
            if found and all(word in NOUNS for word in key_of(phrase)):
                continue
            routes = self._named_by(phrase, arguments)
            yield from (route for route in routes if not found or route.shortcut.command.is_harmless)
            if any(not route.shortcut.command.is_harmless for route in routes) or self._is_unsupported(phrase):
                return
            found = found or bool(routes)
        if argv and values.is_issue(argv[0]):
            yield from self._named_by(["view"], argv)

    def unsupported(self, argv: Sequence[str]) -> tuple[Sequence[str], str] | None:
        """The first words of the line and their hint, if they name something that lql cannot do."""
        words = list(takewhile(is_command_word, self._in_usual_order(list(argv))[:_LONGEST_PHRASE]))
        for size in range(len(words), 0, -1):
            if entry := self._is_unsupported(words[:size]):
                return words[:size], entry.hint
            if any(key in self.table for key in self._keys(words[:size])):
                break
        return None

    def _is_unsupported(self, phrase: Sequence[str]) -> Unsupported | None:
        return next((self._unsupported[key] for key in self._keys(phrase) if key in self._unsupported), None)

    def corrected(self, argv: Sequence[str]) -> Iterator[Route]:
        """Routes that open once one misspelt word of the phrase is mended."""
        for index, token in enumerate(argv[:2]):
            if is_command_word(token) and len(token) < 30 and not self.words.issuperset(_parts([token])):
                for word in sorted(typos(token, self.words), key=lambda word: canonical(word) != word):
                    use = Use(Rule.MENDED_COMMAND, " ".join(argv[: index + 1]))
                    routes = self.of([*argv[:index], word, *argv[index + 1 :]])
                    yield from (each._replace(use=use) for each in routes if len(each.phrase) > index and not each.use)

    def _in_usual_order(self, argv: list[str]) -> list[str]:
        """The line with its phrase first: `PROD-42 close`, `team ENG members`, `remove PROD-42 from project X`."""
        argv = self._without_separators(argv)
        for reordered in (self._conditions_last, self._issues_after_phrase, self._name_after_verb):
            if (result := reordered(argv)) is not None:
                return result
        return argv

    @staticmethod
    def _without_separators(argv: list[str]) -> list[str]:
        """`issue.create`, `issues/list`, and `get project/Tokamak` as separate words."""
        for at, word in enumerate(argv[:2]):
            noun, separator, rest = [*re.split(r"([./:])", word, maxsplit=1), "", ""][:3]
            is_phrase = at == 0 and canonical(rest) in VERBS
            if canonical(noun) in NOUNS and rest and (is_phrase or (separator == "/" and canonical(noun) != "issue")):
                return [*argv[:at], noun, rest, *argv[at + 1 :]] if at == 0 or canonical(argv[0]) in VERBS else argv
        return argv

    def _conditions_last(self, argv: list[str]) -> list[str] | None:
        """`team:ENG +Bug count`. With no command word at all, the conditions are a list's.

        Before a write they say which issues to change, and so must not be read as the changes.
        """
        count = len(list(takewhile(lambda word: re.match(r"\+[A-Za-z]|[a-z][\w.]*[:=](?!//)", word), argv)))
        if not count:
            return None
        phrase = list(takewhile(is_command_word, argv[count : count + 1])) or ["list"]
        conditions, rest = argv[:count], argv[count + (argv[count : count + 1] == phrase) :]
        if any(each.command.writes for each in self.table.get(key_of(phrase), ())[:1]):
            conditions = ["--where", " ".join(re.sub(r"^\+", "label:", word) for word in conditions)]
        return [*phrase, *conditions, *rest]

    def _issues_after_phrase(self, argv: list[str]) -> list[str] | None:
        """Move the words that follow the issues to before them, if that makes a phrase."""
        start = len(list(takewhile(is_command_word, argv[:2])))
        lead = argv[:start]
        end = start + len(list(takewhile(values.names_issue, argv[start:])))
        if end == start or end == len(argv):
            return None
        verb = [word for word in key_of(lead) if word not in FILLERS]
        joining = argv[end] if argv[end] in PREPOSITIONS and argv[end + 1 :] else ""
        words = list(takewhile(is_command_word, argv[end : end + 4]))
        for skip in dict.fromkeys((0, int(bool(joining)))):
            for stop in range(len(words), skip, -1):
                phrase, rest = [*lead, *words[skip:stop]], argv[end + stop :]
                has_value = any(not looks_like_flag(word) for word in rest[:1])
                if not self._may_extend(verb, words[skip:stop], joining if skip else "", has_value=has_value):
                    continue
                routes = self._named_by(phrase, [*argv[start:end], *rest], implied=False)
                # In `PROD-1 PROD-2 blocks PROD-3`, the order alone tells the subjects from the objects.
                if end - start > 1 and has_value and any(_has_one_subject(each.shortcut) for each in routes):
                    return None
                if routes or self._is_unsupported(phrase):
                    return [*phrase, *argv[start:end], *rest]
        return None

    def _may_extend(self, verb: Sequence[str], words: Sequence[str], joining: str, *, has_value: bool) -> bool:
        """Whether words after the issues may belong to the phrase, rather than be a value or a text."""
        if not verb:
            return (not joining and self.words.issuperset(_parts(words[:1]))) or has_value
        if len(verb) > 1 or verb[0] in ("update", "append", "rename", "relate", "unlink", *_READING_VERBS):
            return False
        if verb[0] in NOUNS or (verb[0] not in VERBS and words[0] not in PREPOSITIONS):  # label PROD-42 add Bug
            is_verb = len(words) == 1 and canonical(words[0]) in VERBS and not joining
            takes_text = verb[0] in ("comment", "title", "description")
            return is_verb and (has_value or (words[0] in READ_VERBS and not takes_text))
        if verb[0] == "delete":
            return joining in ("", "from")
        return has_value and joining in ("", "to", "as")

    def _name_after_verb(self, argv: list[str]) -> list[str] | None:
        """`team ENG members` and `project Tokamak issues`."""
        if len(argv) < 3 or canonical(argv[0]) not in NOUNS or is_command_word(argv[1]) or argv[1][:1] == "-":
            return None
        takes_text = argv[0] in self._exact and self._exact[argv[0]].writes
        if takes_text or not is_command_word(argv[2]) or values.names_issue(argv[1]):
            return None
        arguments = [argv[1], *argv[3:]]
        return [argv[0], argv[2], *arguments] if self._named_by([argv[0], argv[2]], arguments, implied=False) else None

    @staticmethod
    def _keys(phrase: Sequence[str]) -> list[Key]:
        full = key_of(phrase)
        return list(dict.fromkeys((full, tuple(word for word in full if word not in FILLERS))))

    def _named_by(self, phrase: Sequence[str], arguments: Sequence[str], *, implied: bool = True) -> list[Route]:
        """With `implied`, a noun alone also stands for its view or its list."""
        parts, about_one = _parts(phrase), bool(arguments) and not arguments[0].startswith("-")
        plural = any(map(is_plural, parts))
        keys = self._keys(phrase)
        if plural and not about_one and not any(map(values.names_issue, arguments[1:2])):  # get issues
            keys = [tuple("list" if word == "view" else word for word in key) for key in keys]
        full, short = keys[0], keys[-1]
        is_declared = len(full) > 1 and full != short and full in self.table  # `issue log` is not `log`
        found = [each for key in (keys[:1] if is_declared else keys) for each in self.table.get(key, ())]
        derived = list(self._catalog.derived_shortcuts(full))
        is_about_issues_of = len(full) > 1 and full[0] in NOUNS and full[-1] == "issue" and bool(derived)
        found = [] if is_about_issues_of and not is_declared else found
        declared = found
        found = derived + found if is_about_issues_of else found + derived
        is_noun = len(short) <= 1 and set(short) <= NOUNS.keys() and (bool(short) or "issue" in full)
        if implied and is_noun and not is_about_issues_of and not _starts_with_verb(arguments, short):
            verbs = ("view", "list") if about_one and not plural else ("list", "view")
            implied_by_noun = (each for verb in verbs for each in self.table.get((*short, verb), ()))
            found += [each for each in implied_by_noun if each.command.is_harmless or each.is_offer]
        if not set(_READING_VERBS).isdisjoint(full) and "read" not in parts:
            # `inbox show` is not `inbox read`, though the two verbs are synonyms.
            found = [each for each in found if each.command.is_harmless or each.is_offer]
        exact = self._exact.get(" ".join(part for part in parts if canonical(part) not in FILLERS))
        if is_declared or is_about_issues_of:
            exact = None
        routes = [Route(Shortcut(exact.name, exact), phrase, arguments, is_exact=True)] if exact else []
        # A phrase that was declared says what is wrong with its line, even if none of its shortcuts fits.
        last_resort = [each for each in declared if each in found and not (each.flag or each.is_offer)][:1]
        usable = [each for each in found if _may_apply(each, arguments)] or last_resort
        for shortcut in sorted(usable, key=_likelihood):
            if not (exact and shortcut == Shortcut(shortcut.phrases, exact)):
                # A command's own name is never run as some other write, unless a flag asks for that.
                is_other_write = exact and not (
                    shortcut.command.is_harmless or shortcut.flag or shortcut.command is exact
                )
                use = Use(Rule.OTHER_COMMAND, " ".join(phrase)) if shortcut.is_offer or is_other_write else None
                routes.append(Route(shortcut, phrase, arguments, use=use))
        ends_in_filler = not is_declared and len(phrase) > 1 and phrase[-1] in FILLERS and phrase[-1] != "issue"
        takes_text = any(not slot.fits for each in routes for slot in each.shortcut.command.positional)
        return [] if ends_in_filler and takes_text else routes  # in `search batch jobs`, batch is a word to look for


def _has_one_subject(shortcut: Shortcut) -> bool:
    slots = shortcut.slots or shortcut.command.positional
    return shortcut.command.writes and bool(slots) and not slots[0].many and slots[-1].parse is values.issue


def _likelihood(shortcut: Shortcut) -> tuple[bool, bool, bool]:
    """One that asks for a flag or an issue, and has found it, comes before one that takes anything."""
    return shortcut.is_offer, not shortcut.flag, not (shortcut.slots and shortcut.slots[0].fits)


def _may_apply(shortcut: Shortcut, arguments: Sequence[str]) -> bool:
    """A cheap test, so that a shortcut which is about something else does not get to say what is wrong with a line."""
    spellings = (f"--{shortcut.flag}", f"{shortcut.flag}=")
    if shortcut.flag and not any(word.startswith(spellings) or f'"{shortcut.flag}"' in word for word in arguments):
        return False
    first = shortcut.slots[0] if shortcut.slots else None
    fits = first and first.fits
    return not fits or any(fits(word.rpartition("=")[2]) or word.startswith("{") for word in arguments)


routes_of = cache(Routes)
