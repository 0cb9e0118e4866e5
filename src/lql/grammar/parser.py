"""`interpret`: any argv gives an invocation, which either can run or says why not."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from lql.errors import Fault, LqlError
from lql.grammar import hints
from lql.grammar.binding import bind
from lql.grammar.flags import Flags
from lql.grammar.invocation import Invocation, Mending
from lql.grammar.routing import Route, Routes, routes_of
from lql.grammar.scanning import looks_like_flag
from lql.grammar.vocabulary import KNOWN_WORDS, canonical, is_command_word
from lql.model import values
from lql.model.command import GLOBAL_OPTIONS, HELP, Aliases, Catalog, Command

NO_ALIASES = Aliases()
_SHAPE_FAULTS = (Fault.UNKNOWN_FLAG, Fault.UNEXPECTED_ARGUMENT, Fault.MISSING_ARGUMENT)


def interpret(argv: Sequence[str], catalog: Catalog, aliases: Aliases = NO_ALIASES) -> Invocation:
    line = _command_first(list(argv), catalog)
    guessed = False
    if line[0] in aliases.commands:
        from shlex import split

        line, guessed = [*split(aliases.commands[line[0]]), *line[1:]], True
    elif line[0].isalpha() and not is_command_word(line[0]) and line[0].isascii():
        line, guessed = [line[0].lower(), *line[1:]], True
    invocation = _canonical(line, catalog, aliases) or _routed(line, catalog, aliases)
    invocation.guessed |= guessed
    return _as_help(invocation, line, catalog) if HELP in invocation.options else invocation


def _command_first(argv: list[str], catalog: Catalog) -> list[str]:
    """Move the flags that come before the command to after it."""
    valued = {option.flag for option in GLOBAL_OPTIONS if not option.is_switch}
    switches = {option.flag for option in GLOBAL_OPTIONS} - valued
    start = 0
    while start < len(argv) and looks_like_flag(argv[start]):
        flag, following = argv[start], "".join(argv[start + 1 : start + 2])
        if flag in ("--version", "-V", "-v"):
            return ["version", *argv[:start], *argv[start + 1 :]]
        stands_alone = flag in switches or "=" in flag or looks_like_flag(following) or following in KNOWN_WORDS
        start += (
            2 if flag in valued or not (stands_alone or catalog.named(following) or values.is_issue(following)) else 1
        )
    flags, rest = argv[:start], argv[start:]
    if not rest:
        return ["help", *flags]
    end = rest.index("--") if "--" in rest else len(rest)
    at = next((index for index in range(1, end) if looks_like_flag(rest[index])), end)
    return [*rest[:at], *flags, *rest[at:]]


def _canonical(line: list[str], catalog: Catalog, aliases: Aliases) -> Invocation | None:
    """The usual cases, `list` and `issue list`, settled without loading every declaration."""
    name, *arguments = line[1:] if line[0] == "issue" and line[1:] else line
    if not is_command_word(name) or any(map(is_command_word, arguments[:1])) or not (command := catalog.named(name)):
        return None
    if line[0] == "issue" and not command.is_about_issues:
        return None
    invocation = bind(command, arguments, aliases)
    invocation.guessed |= line[0] != name
    return None if invocation.problem else invocation


def _routed(line: list[str], catalog: Catalog, aliases: Aliases) -> Invocation:
    """The likeliest reading that works. Only a read may stand in for one that does not; a write is only offered."""
    routes = routes_of(catalog)
    failed: Invocation | None = None
    offers: list[str] = []
    for route in routes.of(line):
        shortcut, invocation = route.shortcut, _follow(route, line, aliases)
        if shortcut.refusal:
            if failed is None:
                return _unknown(line, catalog, aliases, shortcut.refusal)
        elif shortcut.suggest:
            offers += [] if invocation.problem else [invocation.line()]
        elif failed is None or invocation.command.is_harmless:
            if invocation.problem is None:
                return invocation
            if failed is None or (_fault(failed) is Fault.UNKNOWN_FLAG and _fault(invocation) not in _SHAPE_FAULTS):
                failed = invocation  # of two failures, the one that knew all the flags
    if corrected := _corrected(line, routes, aliases, even_if_faulty=failed is None):
        return corrected
    if failed and _is_unknown_verb(failed, line, routes):
        return _unknown(line, catalog, aliases)
    return _advised(failed or _unknown(line, catalog, aliases), offers, catalog)


def _corrected(line: list[str], routes: Routes, aliases: Aliases, *, even_if_faulty: bool) -> Invocation | None:
    """The line with a typo in its command mended: run if that is harmless, and else refused with it as the hint."""
    for route in routes.corrected(line):
        invocation = _follow(route, line, aliases)
        if route.shortcut.suggest or route.shortcut.refusal:
            continue
        if invocation.command.is_harmless and (invocation.problem is None or even_if_faulty):
            return invocation
        if invocation.problem is None:
            typed = " ".join(line[: len(route.phrase)])
            invocation.problem = LqlError(Fault.UNKNOWN_COMMAND, f"{typed!r} is not a command.", param=typed)
            invocation.mending = Mending([[]])
            return invocation
    return None


def _advised(failed: Invocation, offers: Sequence[str], catalog: Catalog) -> Invocation:
    problem = failed.problem
    assert problem is not None
    is_typo = failed.mending == Mending([[]])  # its correction is nearer to what was meant than another command is
    if offers and not is_typo and problem.fault is not Fault.INVALID_VALUE:
        problem.hint = f"Did you mean: {offers[0]}"
    elif problem.fault is Fault.UNKNOWN_FLAG and not (problem.hint or failed.mending.endings):
        problem.hint = hints.for_flag(problem.param or "", failed, catalog)
    return failed


def _fault(invocation: Invocation) -> Fault | None:
    return invocation.problem.fault if invocation.problem else None


def _follow(route: Route, line: list[str], aliases: Aliases) -> Invocation:
    shortcut = route.shortcut
    arguments = list(route.arguments)
    end = arguments.index("--") if "--" in arguments else len(arguments)
    invocation = bind(
        shortcut.command, [*arguments[:end], *shortcut.adds.split(), *arguments[end:]], aliases, shortcut.rest
    )
    invocation.guessed |= [*shortcut.command.name.split(), *route.arguments] != line
    return invocation


def _is_unknown_verb(failed: Invocation, line: Sequence[str], routes: Routes) -> bool:
    """`issue frobnicate PROD-42` fails for its verb, not for its arguments."""
    after_noun = canonical(line[0]) == "issue" and len(line) > 1 and is_command_word(line[1])
    return after_noun and line[1] not in routes.words and failed.command.name in ("list", "view") and "-" not in line[1]


def _unknown(line: list[str], catalog: Catalog, aliases: Aliases, hint: str = "") -> Invocation:
    phrase = list(takewhile(is_command_word, line[:2])) or line[:1]
    invocation = bind(_command(catalog, "help"), line[len(phrase) :], aliases)  # for --format, and --help
    typed, hint = " ".join(phrase)[:60], hint or hints.for_command(phrase, catalog)
    invocation.problem = LqlError(Fault.UNKNOWN_COMMAND, f"{typed!r} is not a command.", param=typed, hint=hint)
    return invocation


def _as_help(invocation: Invocation, line: Sequence[str], catalog: Catalog) -> Invocation:
    command = _command(catalog, "help")
    if invocation.command is command:
        return invocation
    topic = list(takewhile(is_command_word, line[:3])) or invocation.command.name.split()
    return bind(command, ["--", *topic], NO_ALIASES)


def _command(catalog: Catalog, name: str) -> Command:
    command = catalog.named(name)
    assert command is not None, f"the catalog lacks {name}"
    return command


def commands_meant(words: Sequence[str], catalog: Catalog) -> list[Command]:
    """What help on a topic is about: one command, or all those of a noun."""
    exact = catalog.named(" ".join(words))
    if family := hints.family(words[0], catalog) if len(words) == 1 else [exact] if exact else []:
        return sorted(family, key=lambda command: command is not exact)
    routes = routes_of(catalog).of([*words, "PROD-1"] if len(words) == 1 else words)
    return [route.shortcut.command for route in routes if not route.shortcut.refusal][:1]


def check_aliases(aliases: Aliases, catalog: Catalog) -> None:
    """Refuse a config whose aliases hide a real name or lead nowhere."""
    if not (aliases.flags or aliases.commands):
        return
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
