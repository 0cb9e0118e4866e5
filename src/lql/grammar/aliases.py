"""The aliases of the user's config: putting their words in a line, and checking them against the grammar."""

from collections.abc import Sequence
from shlex import split

from lql.errors import Fault, LqlError
from lql.grammar.spellings import Spellings, key_of
from lql.grammar.vocabulary import looks_like_flag
from lql.model.command import Aliases, Catalog, Command


def expanded(line: Sequence[str], aliases: Aliases) -> list[str]:
    """The line with each alias replaced by its words. An alias's words are never aliases themselves."""
    flags = {key_of(name.lstrip("-")): meant for name, meant in aliases.flags.items()}
    words = split(aliases.commands[line[0]]) if line[0] in aliases.commands else [line[0]]
    end = line.index("--") if "--" in line else len(line)
    for word in line[1:end]:
        head, equals, value = word.partition("=")
        *meant, last = (
            split(flags[key]) if looks_like_flag(word) and (key := key_of(head.lstrip("-"))) in flags else [head]
        )
        words += [*meant, last + equals + value]
    return [*words, *line[max(end, 1) :]]


def _is_canonical(flag: str, command: Command) -> bool:
    meanings = Spellings(command).enumerated(flag.lstrip("-"))
    return any(
        each.gives and flag in (each.option.flag, f"-{each.option.short}", f"--{each.option.echo}") for each in meanings
    )


def check_aliases(aliases: Aliases, catalog: Catalog) -> None:
    """Refuse a config whose aliases hide a real name or lead nowhere."""
    from lql.grammar.parser import interpret

    commands = catalog.commands() if aliases.flags else ()
    for name, meant in aliases.flags.items():
        words = _words("flag-aliases", name, meant)
        flags = [word.partition("=")[0] for word in words if looks_like_flag(word)]
        if not looks_like_flag(words[0]) or not any(
            all(_is_canonical(flag, each) for flag in flags) for each in commands
        ):
            raise _bad_alias(
                "flag-aliases", name, f"must start with a flag that exists, such as --assignee, not {meant!r}"
            )
        if any(_is_canonical(f"--{name.lstrip('-')}", each) for each in commands):
            raise _bad_alias("flag-aliases", name, "is a flag already")
    for name, meant in aliases.commands.items():
        if catalog.named(name) or len(name.split()) != 1 or name.startswith("-"):
            raise _bad_alias("command-aliases", name, "must be one word that is not a command already")
        problem = interpret(_words("command-aliases", name, meant), catalog, aliases._replace(commands={})).problem
        if problem and problem.fault is not Fault.MISSING_ARGUMENT:
            raise _bad_alias("command-aliases", name, f"does not work: {problem.message}")


def _words(table: str, name: str, meant: str) -> list[str]:
    try:
        words = split(meant)
    except ValueError as error:
        raise _bad_alias(table, name, f"cannot be split into words: {error}") from None
    if not words:
        raise _bad_alias(table, name, "is empty")
    return words


def _bad_alias(table: str, name: str, problem: str) -> LqlError:
    return LqlError(Fault.BAD_CONFIG, f"In the config, [{table}] {name!r} {problem.rstrip('.')}.")
