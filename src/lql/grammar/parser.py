"""`interpret`: any argv gives an invocation, which either can run or says why not."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from lql.errors import Fault, LqlError
from lql.grammar import gate
from lql.grammar.binding import readings_of
from lql.grammar.invocation import Invocation
from lql.grammar.reading import Reading
from lql.grammar.vocabulary import KNOWN_WORDS, canonical, is_command_word, looks_like_flag
from lql.model import values
from lql.model.command import GLOBAL_OPTIONS, HELP, Aliases, Catalog, Command, Shortcut

NO_ALIASES = Aliases()


def interpret(argv: Sequence[str], catalog: Catalog, aliases: Aliases = NO_ALIASES) -> Invocation:
    line = _command_first(list(argv[1:] if list(argv[:1]) == ["lql"] else argv), catalog)
    if line[0] in aliases.commands:
        from shlex import split

        line = [*split(aliases.commands[line[0]]), *line[1:]]
    elif line[0].isalpha() and line[0].isascii() and not is_command_word(line[0]):
        line = [line[0].lower() if line[0].isupper() else line[0][0].lower() + line[0][1:], *line[1:]]
    invocation = _canonical(line, catalog, aliases) or _routed(line, catalog, aliases)
    if HELP in invocation.options:
        invocation = _as_help(invocation, line, catalog)
    # Help and the version are asked for in several usual ways, none of which is a guess.
    invocation.typed = invocation.words() if invocation.command.name in ("help", "version") else argv
    return invocation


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
    has_second_word = any(map(is_command_word, arguments[:1])) and name != "help"
    if not is_command_word(name) or has_second_word or not (command := catalog.named(name)):
        return None
    if line[0] == "issue" and not command.is_about_issues:
        return None
    invocation = gate.decide([readings_of(Shortcut(name, command), arguments, aliases)])
    return None if invocation is None or invocation.problem else invocation


def _routed(line: list[str], catalog: Catalog, aliases: Aliases) -> Invocation:
    from lql.grammar import hints
    from lql.grammar.loose_verbs import with_doubts
    from lql.grammar.routing import Route, routes_of

    def readings(found: Iterator[Route]) -> Iterator[list[Reading]]:
        for route in found:
            own = readings_of(route.shortcut, route.arguments, aliases, is_exact=route.is_exact)
            own = [with_doubts(reading, route.phrase) for reading in own]
            yield [reading.using(route.use) for reading in own] if route.use else own
            if route.is_exact and not route.use and any(not (each.problems or each.losses) for each in own):
                return  # a command's own name beats any shortcut

    routes = routes_of(catalog)
    invocation = gate.decide(readings(routes.of(line)))
    if invocation and invocation.problem is None:
        return invocation
    if unsupported := routes.unsupported(line):
        return _unknown(line, *unsupported, catalog, aliases)
    mended = (found for found in readings(routes.corrected(line)) if not all(each.unplaced for each in found))
    invocation = gate.decide(chain(readings(routes.of(line)), mended))
    if invocation is None or (invocation.problem and _has_unknown_verb(invocation, line, routes.words)):
        phrase = list(takewhile(is_command_word, line[:2])) or line[:1]
        return _unknown(line, phrase, hints.for_command(phrase, catalog), catalog, aliases)
    problem = invocation.problem
    if problem and problem.fault is Fault.UNKNOWN_FLAG and not (problem.hint or invocation.endings):
        problem.hint = hints.for_flag(problem.param or "", invocation, catalog)
    return invocation


def _has_unknown_verb(failed: Invocation, line: Sequence[str], known: frozenset[str]) -> bool:
    """`issue frobnicate PROD-42` fails for its verb, not for its arguments."""
    after_noun = canonical(line[0]) == "issue" and len(line) > 1 and is_command_word(line[1])
    return after_noun and line[1] not in known and failed.command.name in ("list", "view")


def _unknown(line: list[str], phrase: Sequence[str], hint: str, catalog: Catalog, aliases: Aliases) -> Invocation:
    flags = [word for word in line if word not in phrase]  # for --format, and --help
    reading = readings_of(Shortcut("help", _help(catalog)), flags, aliases)[0]
    invocation, typed = Invocation.of(reading), " ".join(phrase)[:60]
    invocation.problem = LqlError(Fault.UNKNOWN_COMMAND, f"{typed!r} is not a command.", param=typed, hint=hint)
    return invocation


def _as_help(invocation: Invocation, line: Sequence[str], catalog: Catalog) -> Invocation:
    """`lql auth --help` is about all of auth's commands, and `lql issue edit --help` about the one that it names."""
    from lql.grammar import hints

    command, typed = _help(catalog), list(takewhile(is_command_word, line[:3]))
    is_noun = len(typed) == 1 and not catalog.named(typed[0]) and bool(hints.family(typed[0], catalog)[1:])
    if invocation.command is command and not is_noun:
        return invocation
    topic = typed if is_noun else [invocation.command.name]
    return Invocation.of(readings_of(Shortcut("help", command), ["--", *topic], NO_ALIASES)[0])


def _help(catalog: Catalog) -> Command:
    command = catalog.named("help")
    assert command is not None, "the catalog lacks help"
    return command


def commands_meant(words: Sequence[str], catalog: Catalog) -> list[Command]:
    """What help on a topic is about: one command, or all those of a noun."""
    from lql.grammar import hints
    from lql.grammar.routing import routes_of

    exact = catalog.named(" ".join(words))
    if family := hints.family(words[0], catalog) if len(words) == 1 else [exact] if exact else []:
        return sorted(family, key=lambda command: command is not exact)
    routes = (route for route in routes_of(catalog).of([*words, "PROD-1"]) if len(route.phrase) == len(words))
    return [route.shortcut.command for route in routes][:1]
