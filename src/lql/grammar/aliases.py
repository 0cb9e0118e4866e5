"""Checking the aliases of the user's config against the grammar."""

from collections.abc import Iterable

from lql.errors import Fault, LqlError
from lql.grammar.flags import Flags
from lql.grammar.parser import interpret
from lql.grammar.vocabulary import looks_like_flag
from lql.model.command import Aliases, Catalog


def check_aliases(aliases: Aliases, catalog: Catalog) -> None:
    """Refuse a config whose aliases hide a real name or lead nowhere."""
    tables = [Flags(command) for command in catalog.commands()]
    for name, meant in aliases.flags.items():
        words = _words("flag-aliases", name, meant)
        flags: Iterable[str] = [word.partition("=")[0] for word in words if looks_like_flag(word)]
        if not looks_like_flag(words[0]) or not any(all(map(table.is_canonical, flags)) for table in tables):
            raise _bad_alias(
                "flag-aliases", name, f"must start with a flag that exists, such as --assignee, not {meant!r}"
            )
        if any(table.is_canonical(f"--{name.lstrip('-')}") for table in tables):
            raise _bad_alias("flag-aliases", name, "is a flag already")
    for name, meant in aliases.commands.items():
        if catalog.named(name) or len(name.split()) != 1 or name.startswith("-"):
            raise _bad_alias("command-aliases", name, "must be one word that is not a command already")
        problem = interpret(_words("command-aliases", name, meant), catalog, aliases._replace(commands={})).problem
        if problem and problem.fault is not Fault.MISSING_ARGUMENT:
            raise _bad_alias("command-aliases", name, f"does not work: {problem.message}")


def _words(table: str, name: str, meant: str) -> list[str]:
    from shlex import split

    try:
        words = split(meant)
    except ValueError as error:
        raise _bad_alias(table, name, f"cannot be split into words: {error}") from None
    if not words:
        raise _bad_alias(table, name, "is empty")
    return words


def _bad_alias(table: str, name: str, problem: str) -> LqlError:
    return LqlError(Fault.BAD_CONFIG, f"In the config, [{table}] {name!r} {problem.rstrip('.')}.")
