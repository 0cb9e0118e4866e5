"""Phrases that follow from the declarations, for every field and filter at once.

priority PROD-42          shows a field          set priority PROD-42 high    changes it
remove label PROD-42 Bug  takes a value away     project issues Tokamak       lists by it
overdue                   a filter of list       project search tok           a list by name
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from lql.catalog import CATALOG
from lql.errors import Fault, LqlError
from lql.grammar.flags import Flags
from lql.grammar.vocabulary import FILLERS, NOUNS
from lql.issues.list import LIST
from lql.issues.update import EXPECT, ONE_CHANGE, UPDATE
from lql.issues.view import VIEW
from lql.model import values
from lql.model.command import GLOBAL_OPTIONS, Shortcut
from lql.model.fields import Field, Markdown
from lql.model.issue import ISSUE
from lql.model.options import Fits, Option
from lql.model.references import Reference, References
from lql.objects.lists import MATCHING
from lql.objects.options import ID, IDS

_SHOWING = ("view", "list")
_CLEARING = ("clear", "unset")
_FIELD_VERBS = (*_SHOWING, *_CLEARING, "update", "create", "delete", "move")
_QUESTION_WORDS = ("is", "assigned", "assigned-to")
"""As flags these name fields, but `is PROD-42 done` does not ask to close it."""
_BARE_VALUES = ("url", "branch", "id")
"""`lql url PROD-42` prints the bare value, as `$(...)` needs it."""
_LIST_FLAGS = Flags(LIST)


def is_identifier(word: str) -> bool:
    """A number or a UUID could as well be a cycle's or a project's."""
    return values.names_issue(word) and not values.is_uuid(word)


def only(option: Option[Any], fits: Fits) -> Option[Any]:
    """The option as a slot that refuses any other value, so that its shortcut is then no reading."""

    def parse(text: str) -> Any:
        if not fits(text):
            raise LqlError(Fault.UNEXPECTED_ARGUMENT, f"{text[:60]!r} has no place here.")
        return option.parse(text)

    return option.but(parse=parse, fits=fits)


def value_slot(option: Option[Any], *aliases: str) -> Option[Any]:
    """The option as a shortcut's last slot, which --to and --value also give."""
    return option.but(aliases=" ".join((option.aliases, "to value", *aliases)))


def shortcuts_for(key: Sequence[str]) -> Iterator[Shortcut]:
    """`key` is the phrase in canonical words."""
    words = [word for word in key if word not in FILLERS]
    verbs = [word for word in words if word in _FIELD_VERBS]
    named = "-".join(word for word in words if word not in verbs)
    if len(verbs) > 1 or not named:
        return
    verb = verbs[0] if verbs else ""
    if verb in ("", *_SHOWING) and "issue" in key[1:] and (by_noun := _listing_by(named, key)):
        yield by_noun
    if (field := ISSUE.find(named)) and field.name not in ("comments", "children"):
        found = _on_field(field, verb, has_commands=named in NOUNS and named != "state")
        is_question = named in _QUESTION_WORDS and not verb
        yield from (each for each in found if each.command.is_harmless or not is_question)
    if verb in ("", "list"):
        yield from _list_with_switch(named)
    yield from _search_by_name(words)


def _listing_by(noun: str, key: Sequence[str]) -> Shortcut | None:
    """`project issues Tokamak`, where the noun comes before the word issues."""
    if noun not in NOUNS or noun not in key or key.index(noun) > key.index("issue") or noun == "sub":
        return None
    meanings = _LIST_FLAGS.declared(noun)
    slots = tuple(only(each.option, lambda text: not is_identifier(text)).but(fits=None) for each in meanings[:1])
    return Shortcut(f"{noun} issues", LIST, slots=slots) if slots else None


def _on_field(field: Field, verb: str, *, has_commands: bool) -> Iterator[Shortcut]:
    fits = is_identifier if has_commands and field.name != "labels" else values.is_issue
    if has_commands and field.name == "labels":
        fits = _is_identifier_or_number
    one, several, phrase = ID.but(fits=fits), IDS.but(fits=fits), f"{verb} {field.name}"
    if verb in ("", *_SHOWING):
        yield from _showing(field, phrase, one, several)
    command = UPDATE if field.name == "team" or verb == "move" else ONE_CHANGE
    option = next((each for each in command.options if field.option and each.name == field.option.name), None)
    if option is None or verb in _SHOWING:
        return
    change, target = partial(Shortcut, phrase, command), one if option.prose or field.name == "title" else several
    if verb == "update" and isinstance(field, References) and field.replacing:  # it may add or replace
        yield change(slots=(target, value_slot(field.replacing, option.name, f"{option.name}s")))
    if verb == "" and isinstance(field, References) and field.removing:  # label PROD-42 --add A --remove B
        flags = {"add": f"{option.flag} {{}}", "remove": f"{field.removing.flag} {{}}"}
        with_flags = command._replace(rewrites={**command.rewrites, **flags})
        yield from (Shortcut(phrase, with_flags, slots=(target,), flag=flag) for flag in flags)
    if verb in ("", "update", "move") or (verb == "create" and not isinstance(field, Markdown)):
        # Alone, `description PROD-42 TEXT` may mean to add to it.
        yield change(slots=(target, value_slot(option)), is_offer=verb == "" and isinstance(field, Markdown))
    elif isinstance(field, References):
        if verb in _CLEARING:
            yield change(f"{option.flag} none", (target,))
        elif field.removing:
            yield change(slots=(target, value_slot(field.removing, option.name, f"{option.name}s", "name")))
    elif verb != "create" and (option.clears or f"clear-{option.name}" in option.implies):
        yield change(f"--clear-{option.name}", (target,))
        if isinstance(field, Reference):
            yield change(f"--clear-{option.name}", (target, expecting(field, option)))


def _is_identifier_or_number(word: str) -> bool:
    return word.isdigit() or is_identifier(word)


def _showing(field: Field, phrase: str, one: Option[str], several: Option[str]) -> Iterator[Shortcut]:
    if isinstance(field, Markdown):
        yield Shortcut(phrase, VIEW, "--body", (one,))
    elif field.name in _BARE_VALUES:
        yield Shortcut(phrase, VIEW, f"--jq .{field.name}", ())  # of the git branch's issue
        yield Shortcut(phrase, VIEW, f"--jq .{field.name}", (one,))
        yield Shortcut(phrase, VIEW, f"--fields {field.name}", (several,))
    else:
        shown = "relations" if field.name in ("blocked_by", "blocks", "related_to") else field.name
        yield Shortcut(
            phrase, VIEW, f"--fields id,{shown}", (one if field.option or "block" in field.name else several,)
        )


def expecting(field: Field, option: Option[Any]) -> Option[Any]:
    """`remove PROD-42 from project Tokamak` clears the project only if it is that one."""
    return EXPECT.but(
        parse=lambda text: EXPECT.parse(f"{field.name}={text}"),
        spell=str,
        many=False,
        aliases=f"{option.name} name",
    )


def _list_with_switch(word: str) -> Iterator[Shortcut]:
    """`overdue`, `list mine`, `count`: a flag of list that needs no value."""
    meaning = next(iter(_LIST_FLAGS.declared(word)), None)
    if meaning and not meaning.takes_value and meaning.option not in GLOBAL_OPTIONS and len(word) > 1:
        yield Shortcut(word, LIST, f"--{word}")
    elif word == "completed":
        yield Shortcut(word, LIST, f"--state {word}")


def _search_by_name(words: Sequence[str]) -> Iterator[Shortcut]:
    if len(words) == 2 and "search" in words:
        noun = words[1 - words.index("search")]
        command = CATALOG.named(f"{noun} list") or CATALOG.named(f"{noun}s")
        if command and MATCHING in command.options and not CATALOG.named(f"{noun} search"):
            yield Shortcut(f"{noun} search", command, slots=(MATCHING,))
