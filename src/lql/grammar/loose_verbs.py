"""`add` and `remove` stand for `create` and `delete`, but may also mean to put a thing in another or take it out."""

from collections.abc import Sequence

from lql.grammar.reading import Reading
from lql.grammar.rules import Rule, Use
from lql.model.command import Risk
from lql.model.references import References
from lql.model.words import kebab

_REMOVING = {"remove", "rm"}


def says_add(phrase: Sequence[str]) -> bool:
    return "add" in _words(phrase)


def says_remove(phrase: Sequence[str]) -> bool:
    return "remove" in _words([word for word in phrase if word.islower()])


def with_doubts(reading: Reading, phrase: Sequence[str]) -> Reading:
    """Return the reading, made lossy if its arguments suggest the other meaning of the phrase's verb."""
    command = reading.command
    if command.kind is None or command.is_about_issues or not command.writes:
        return reading
    updating = f"lql {command.name.split()[0]} update --help"
    if command.risk is Risk.DESTRUCTIVE and (verbs := _REMOVING & _words(phrase)):
        # `project remove Tokamak --team ENG`
        given = {each.option.name for each in reading.given}
        for field in command.kind.fields.values():
            if isinstance(field, References) and field.option and field.option.name in given:
                whole = f"Without {field.option.flag}, the line is about the whole {command.kind.name}"
                advice = f"{whole}. To change its {field.name}: {updating}"
                return reading.using(Use(Rule.LOOSE_VERB, min(verbs), advice))
    if says_add(phrase) and any(use.rule in (Rule.JOINED_TEXT, Rule.SECOND_TEXT) for use in reading.uses):
        # `project add Tokamak bob`
        advice = f"A new one's name goes in quotes. To add to one that exists: {updating}"
        return reading.using(Use(Rule.LOOSE_VERB, "add", advice))
    return reading


def _words(phrase: Sequence[str]) -> set[str]:
    return {part for word in phrase for part in kebab(word).split("-")}
