"""What to say of a word that means nothing here. No hint offers a write that the caller did not ask for."""

from collections.abc import Sequence

from lql.grammar.flags import Flags
from lql.grammar.invocation import Invocation
from lql.grammar.vocabulary import NOUNS, canonical
from lql.model.command import Catalog, Command
from lql.model.words import kebab, nearest, resembles, resembling


def family(noun: str, catalog: Catalog) -> list[Command]:
    if canonical(noun) == "issue":
        return [command for command in catalog.commands() if command.is_about_issues]
    return [command for command in catalog.commands() if canonical(command.name.split()[0]) == canonical(noun)]


def for_command(phrase: Sequence[str], catalog: Catalog) -> str:
    of_noun = family(phrase[0], catalog)
    if of_noun and canonical(phrase[0]) != "issue":
        return f"There are: {', '.join(command.name for command in of_noun)}. Examples: lql help {phrase[0]}"
    word = phrase[-1] if canonical(phrase[0]) in NOUNS else phrase[0]
    near = resembling(word, (command.name for command in catalog.commands()), 3)
    return f"Nearest: {', '.join(near)}. All commands: lql --help" if near else "lql --help"


def for_flag(flag: str, invocation: Invocation, catalog: Catalog) -> str:
    """Flags like it, and the command that it may belong to. A read can also be run without it."""
    command, name = invocation.command, kebab(flag.lstrip("-"))
    if other := _owner(name, command, catalog):
        slots = " ".join(slot.metavar for slot in other.positional)
        return f"That is another command: lql {other.name} {slots}".rstrip()
    words = {word for word in name.split("-") if len(word) > 2}
    own = [option.name for option in command.all_options if not option.hidden]
    similar = [each for each in nearest(name, own, len(own)) if resembles(name, each) or words & set(each.split("-"))]
    similar.sort(key=lambda each: each not in words)
    leads = [f"nearest: {', '.join(f'--{each}' for each in similar[:3])}"] if similar else []
    leads.append(f"all flags: lql {command.name} --help")
    if command.is_harmless and invocation.is_whole:
        return f"{invocation.line()}  # without {flag[:40]}; {'; '.join(leads)}"
    return ". ".join(lead[0].upper() + lead[1:] for lead in leads)


def _owner(name: str, command: Command, catalog: Catalog) -> Command | None:
    """A related command that the flag is named after, as in --attach, or the only one that has it."""
    related = family("issue" if command.is_about_issues else command.name.split()[0], catalog)
    related = [other for other in related if other.name != command.name and other.is_harmless == command.is_harmless]
    stems = (name, name.removesuffix("d"), name.removesuffix("ed"), name.removesuffix("ment"))
    named = [other for other in related if other.name.split()[-1] in stems]
    having = [other for other in related if len(name) > 1 and Flags(other).declared(name)]
    return next(iter(named or (having if len(having) == 1 else ())), None)
