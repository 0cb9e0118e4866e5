"""`interpret`: any argv gives a request, which either can run or says why not."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from lql.errors import Fault, LqlError
from lql.grammar.binding import Line, Reading, bind
from lql.grammar.request import Request
from lql.grammar.scanning import Word
from lql.grammar.vocabulary import KNOWN_WORDS, is_command_word, looks_like_flag
from lql.model import values
from lql.model.command import GLOBAL_OPTIONS, HELP, Aliases, Catalog, Command
from lql.model.options import Options

NO_ALIASES = Aliases()


def interpret(argv: Sequence[str], catalog: Catalog, aliases: Aliases = NO_ALIASES) -> Request:
    typed = _command_first(list(argv[1:] if list(argv[:1]) == ["lql"] else argv), catalog)
    line = typed
    if aliases.commands or aliases.flags:
        from lql.grammar.aliases import expanded

        line = expanded(typed, aliases)
    if line[0].isalpha() and line[0].isascii() and not is_command_word(line[0]):
        line = [line[0].lower() if line[0].isupper() else line[0][0].lower() + line[0][1:], *line[1:]]

    reading = _by_own_name(line, catalog, aliases)
    if reading and not (reading.problems or reading.is_guess):
        request = Request(reading.command, Options(reading.given))
    else:
        from lql.grammar.lookup import look_up

        request = look_up(line, catalog, aliases)
    if HELP in request.options:
        request = _as_help(request, line, catalog)
    # Help and the version are asked for in several usual ways, none of which is a guess.
    is_guess = (request.is_guess or line != typed) and request.command.name not in ("help", "version")
    return request._replace(is_guess=is_guess, starts_with_flag=any(map(looks_like_flag, argv[:1])))


def recorded(argv: Sequence[str], catalog: Catalog) -> Request:
    """The request of a canonical line that the journal has kept. Its texts may have come from files."""
    reading = _by_own_name(argv, catalog, NO_ALIASES, trusts_text=True)
    return (
        Request(reading.command, Options(reading.given))
        if reading and not reading.problems
        else interpret(argv, catalog)
    )


def recorded_name(argv: Sequence[str], catalog: Catalog) -> str:
    """The command of such a line. Its first words say that, so the rest is not read."""
    name = _own_name(argv, catalog, trusts_text=True)
    return name if name in catalog.risks() else interpret(argv, catalog).command.name


def from_flags(command: Command, flags: Iterable[str], aliases: Aliases) -> tuple[Options, list[LqlError]]:
    """The options for the flags that stand for an item of a file, and each fault. A faulty value is left out."""
    reading = bind(Line(command, _words(flags), trusts_text=True), aliases)
    assert reading
    errors = [problem.error for problem in reading.problems]
    for problem in (each for each in reading.problems if each.error.fault is Fault.AMBIGUOUS_FLAG):
        problem.error.candidates = [ending[0].lstrip("-").partition("=")[0] for ending in problem.endings]
    faulty = {(error.param, error.given) for error in errors}
    return Options(each for each in reading.given if (each.option.flag, each.text) not in faulty), errors


def _words(argv: Iterable[str], start: int = 0) -> list[Word]:
    return [Word(text, at) for at, text in enumerate(argv, start)]


def _by_own_name(
    line: Sequence[str], catalog: Catalog, aliases: Aliases, *, trusts_text: bool = False
) -> Reading | None:
    """The usual case, which needs no table of phrases: a command's name, and then no word that could belong to it."""
    name = _own_name(line, catalog, trusts_text=trusts_text)
    command, start = catalog.named(name), len(name.split())
    if command is None:
        return None
    return bind(Line(command, _words(line[start:], start), trusts_text=trusts_text), aliases)


def _own_name(line: Sequence[str], catalog: Catalog, *, trusts_text: bool) -> str:
    lead = list(takewhile(is_command_word, line[:4]))
    if lead[:1] == ["help"]:
        lead = lead[:1]
    while trusts_text and lead[1:] and " ".join(lead) not in catalog.risks():
        lead.pop()
    return " ".join(lead)


def _command_first(argv: list[str], catalog: Catalog) -> list[str]:
    """Move the flags that come before the command to after it."""
    valued = {option.flag for option in GLOBAL_OPTIONS if not option.is_switch}
    switches = {option.flag for option in GLOBAL_OPTIONS} - valued
    start = 0
    while start < len(argv) and looks_like_flag(argv[start]):
        flag, following = argv[start], "".join(argv[start + 1 : start + 2])
        if flag in ("--version", "-V", "-v"):
            return ["version", *argv[:start], *argv[start + 1 :]]
        stands_alone = flag in switches or "=" in flag or looks_like_flag(following) or values.names_issue(following)
        start += 2 if flag in valued or not (stands_alone or _starts_phrase(following, catalog)) else 1
    flags, rest = argv[:start], argv[start:]
    if not rest:
        return ["help", *flags]
    end = rest.index("--") if "--" in rest else len(rest)
    at = next((index for index in range(1, end) if looks_like_flag(rest[index])), end)
    return [*rest[:at], *flags, *rest[at:]]


def _starts_phrase(word: str, catalog: Catalog) -> bool:
    return word in KNOWN_WORDS or any(
        word in (name, f"{name}s") for each in catalog.risks() for name in each.split()[:1]
    )


def _as_help(request: Request, line: Sequence[str], catalog: Catalog) -> Request:
    """`lql auth --help` is about all of auth's commands, and `lql issue edit --help` about the one that it names."""
    from lql.grammar import hints

    typed = list(takewhile(is_command_word, line[:3]))
    is_noun = len(typed) == 1 and not catalog.named(typed[0]) and bool(hints.family(typed[0], catalog)[1:])
    if request.command.name == "help" and not is_noun:
        return request
    return interpret(["help", "--", *(typed if is_noun else [request.command.name])], catalog)
