"""What to say of a word that means nothing here. No hint offers a write that the caller did not ask for."""

import re
from collections.abc import Sequence

from lql.grammar.flags import Flags, spellings
from lql.grammar.invocation import Invocation
from lql.grammar.vocabulary import VERBS, canonical
from lql.model.command import Catalog, Command, Risk
from lql.model.words import kebab, nearest, resembles, resembling


def family(noun: str, catalog: Catalog) -> list[Command]:
    if canonical(noun) == "issue":
        return [command for command in catalog.commands() if command.is_about_issues]
    return [command for command in catalog.commands() if canonical(command.name.split()[0]) == canonical(noun)]


def for_command(phrase: Sequence[str], catalog: Catalog) -> str:
    """The commands of that noun; else an example of the command that is most about those words; else the nearest."""
    of_noun = family(phrase[0], catalog)
    if of_noun and canonical(phrase[0]) != "issue":
        return f"There are: {', '.join(command.name for command in of_noun)}. Examples: lql help {phrase[0]}"
    words = [part for word in phrase for part in kebab(word[:40]).split("-") if canonical(part) != "issue"]
    if best := _most_about(words, catalog):
        summary = best.summary.splitlines()[0].partition(". ")[0].rstrip(".")
        return f"The nearest is {best.name} ({summary[0].lower()}{summary[1:]}): lql {best.name} --help"
    near = resembling("-".join(words), (command.name for command in catalog.commands()), 3)
    return f"Nearest: {', '.join(near)}. All commands: lql help all" if near else "lql --help"


def _most_about(words: Sequence[str], catalog: Catalog) -> Command | None:
    """The command whose name, flags or summary holds the most of those words."""
    stems = {canonical(word).removesuffix("s") for word in words if len(word) > 2} - VERBS.keys()

    def score(command: Command) -> tuple[int, int, int]:
        flags = " ".join(f"{option.name} {option.aliases}" for option in command.own_options)
        texts = (" ".join((command.name, *command.also)), command.summary.lower(), flags)
        first, second, third = (sum(_has_word(text, stem) for stem in stems) for text in texts)
        return first, second, third

    best = max(catalog.commands(), key=score)
    return best if any(score(best)) else None


def _has_word(text: str, stem: str) -> bool:
    return stem in text and any(word.removesuffix("s") == stem for word in re.findall("[a-z]+", text))


def for_flag(flag: str, invocation: Invocation, catalog: Catalog) -> str:
    """Flags like it, or the command that it may belong to. The line without it would ask something else."""
    name, command = kebab(flag.lstrip("-")), invocation.command
    if other := _owner(name, command, catalog):
        slots = " ".join(slot.metavar for slot in other.positional)
        return f"That is another command: lql {other.name} {slots}".rstrip()
    listing = catalog.named("list")
    takes_where = command.writes and any(option.name == "where" for option in command.options)
    needs_issues = takes_where and not any(any(invocation.options.all(slot)) for slot in command.positional)
    if needs_issues and listing and _is_filter(name, listing):
        return f"To choose issues by a condition, use --where 'FIELD = VALUE'. All flags: lql {command.name} --help"
    words = {word for word in name.split("-") if len(word) > 2}
    own = [option.name for option in command.all_options if not option.hidden]
    similar = nearest(name, (each for each in own if resembles(name, each) or words & set(each.split("-"))), len(own))
    similar.sort(key=lambda each: each not in words)
    lead = f"Nearest: {', '.join(f'--{each}' for each in similar[:3])}. " if similar else ""
    return f"{lead}All flags: lql {command.name} --help"


def _is_filter(name: str, listing: Command) -> bool:
    """Whether a list takes the flag, and it names a field, as --not-assignee and --updated-before do."""
    is_about_field = listing.kind is not None and any(map(listing.kind.find, name.split("-")))
    return is_about_field and bool(Flags(listing).declared(name))


def _owner(name: str, command: Command, catalog: Catalog) -> Command | None:
    """A related command that the flag is named after, as in --attach, or the only one that has it."""
    related = family("issue" if command.is_about_issues else command.name.split()[0], catalog)
    related = [other for other in related if other.name != command.name and other.is_harmless == command.is_harmless]
    stems = (name, name.removesuffix("d"), name.removesuffix("ed"), name.removesuffix("ment"))
    named = [other for other in related if other.name in (f"{command.name} {stem}" for stem in stems)]
    related = [other for other in related if other.risk is not Risk.DESTRUCTIVE]
    named += [other for other in related if other.name.split()[-1] in stems]
    having = [other for other in related if len(name) > 3 and any(name in spellings(o) for o in other.own_options)]
    return next(iter(named or (having if len(having) == 1 else ())), None)
