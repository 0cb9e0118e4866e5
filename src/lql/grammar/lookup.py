"""Reading a line that is not canonical: the first row that fits it runs. If none does, the refusal says what would."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar.binding import Line, Reading, bind
from lql.grammar.phrases import Route, phrases_of
from lql.grammar.request import Refusal, Request, flag_words
from lql.grammar.scanning import Problem, Word
from lql.grammar.vocabulary import is_command_word, looks_like_flag
from lql.grammar.word_types import is_identifier
from lql.model.command import Aliases, Catalog, Command, Risk
from lql.model.options import Options

_MOST_MENDS = 4
_MOST_READINGS_TO_MEND = 2
_LONGEST_LINE_TO_MEND = 200
_YIELD_TO_OFFERS = (Fault.UNKNOWN_FLAG, Fault.INVALID_VALUE)


class _Found(NamedTuple):
    """What the tables make of a line: a reading that works, or else all else that they had to say."""

    reading: Reading | None = None
    failures: Sequence[tuple[Route, Reading]] = ()
    offers: Sequence[Reading] = ()
    says: tuple[Route, str] | None = None

    @property
    def likeliest(self) -> Sequence[tuple[Route, Reading]]:
        """The failure of the command that was named; else one for each command, those that understood most first."""
        longest = max((len(route.phrase) for route, _ in self.failures), default=0)
        if any(route.is_exact and len(route.phrase) == longest for route, _ in self.failures):
            return [each for each in self.failures if each[0].is_exact or each[0].row.slots.startswith("--")][:1]
        best: dict[str, tuple[Route, Reading]] = {}
        for route, reading in sorted(self.failures, key=lambda each: len(each[1].unplaced)):
            best.setdefault(reading.command.name, (route, reading))
        return list(best.values())


def look_up(line: Sequence[str], catalog: Catalog, aliases: Aliases) -> Request:
    found = _read(line, catalog, aliases)
    if found.reading:
        return _request(found.reading)
    if found.says:
        return _advised(line, *found.says, found, catalog, aliases)

    if explained := _with_surplus_explained(line, found, catalog, aliases):
        return explained

    route, failed = next(iter(found.likeliest), (None, None))
    is_unknown = route is None or failed is None or _has_unknown_verb(route, failed, catalog)
    if mended := _mended(line, found, catalog, aliases, is_unknown=is_unknown):
        readings, message = mended
        if readings[0].command.is_harmless:
            return _request(readings[0])._replace(is_guess=True)
        error = _unknown_command(line) if is_unknown or failed is None else _first_unplaced(failed).error
        error.message = f"{_quoted(error.param or '')} {message}"
        return _offering(readings, error, is_other=False)

    from lql.grammar import hints

    error = _first_unplaced(failed).error if failed else _unknown_command(line)
    has_own_advice = error.fault is Fault.AMBIGUOUS_FLAG or (error.hint and error.fault not in _YIELD_TO_OFFERS)
    offers = [each for each in found.offers if not (failed and _clears_for_another(each, failed))]
    if offers and not has_own_advice:
        error.hint = None
        return _offering(offers, error, is_other=failed is None or failed.command is not offers[0].command)
    if is_unknown or failed is None:
        error = _unknown_command(line)
        error.hint = hints.for_command(list(takewhile(is_command_word, line[:2])) or line[:1], catalog)
        return _as_help(line, catalog, aliases, error)
    return hints.for_reading(_request(failed), failed, line, catalog)


def _with_surplus_explained(line: Sequence[str], found: _Found, catalog: Catalog, aliases: Aliases) -> Request | None:
    """A command may know what a word too many was meant for. Mending would join it to the text."""
    for route, failed in found.likeliest:
        strays = [each for each in failed.problems if each.error.fault is Fault.UNEXPECTED_ARGUMENT and each.at]
        if not (strays and failed.command.if_surplus):
            continue
        texts = {each.option.name: each.text for each in failed.given}
        meant = failed.command.if_surplus(texts, line[strays[0].at or 0], route.is_exact)
        if isinstance(meant, LqlError):
            return _request(failed)._replace(refusal=Refusal(meant))
        if other := meant and catalog.named(meant):
            reading = bind(Line(other, route.arguments, subjects=route.subjects), aliases)
            if reading and not reading.problems:
                strays[0].error.hint = None
                return _offering([reading], strays[0].error, is_other=True)
    return None


def _clears_for_another(offer: Reading, failed: Reading) -> bool:
    """`parentId: null` on a comment says that it is no reply. Offered to `update`, it would detach the issue."""
    return offer.command is not failed.command and any(given.value is None for given in offer.given)


def commands_meant(words: Sequence[str], catalog: Catalog) -> list[Command]:
    """What help on a topic is about: one command, or all those of a noun."""
    from lql.grammar import hints

    exact = catalog.named(" ".join(words))
    if family := hints.family(words[0], catalog) if len(words) == 1 else [exact] if exact else []:
        return sorted(family, key=lambda command: command is not exact)
    routes = phrases_of(catalog).routes(_words([*words, "PROD-1"]))
    rows = [route.row for route in routes if len(route.phrase) == len(words) and not route.row.says]
    usual = sorted(rows, key=lambda row: row.is_offer or row.slots.startswith("--"))
    return [command for row in usual[:1] if (command := catalog.named(row.command))]


def _words(line: Sequence[str]) -> list[Word]:
    return [Word(text, at) for at, text in enumerate(line)]


def _texts(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def _request(reading: Reading) -> Request:
    return Request(reading.command, Options(reading.given), reading.is_guess)


def _read(line: Sequence[str], catalog: Catalog, aliases: Aliases) -> _Found:
    failures, offers, says = [], [], None
    routes = list(phrases_of(catalog).routes(_words(line)))
    for route in sorted(routes, key=lambda route: route.row.is_offer):
        row = route.row
        if row.says:
            if _is_said_of(route):
                says = says or (route, row.says)
                if row.slots:
                    break
            continue
        command = catalog.named(row.command)
        assert command, row
        singulars = [[word.removesuffix("s") for word in each] for each in (_texts(route.phrase), command.name.split())]
        is_own_name = route.is_exact or (singulars[0] == singulars[1] and command.writes and not route.subjects)
        reading = bind(Line(command, route.arguments, row.slots, row.adds, route.subjects, is_own_name), aliases)
        if reading is None:
            continue
        reading = reading._replace(is_guess=reading.is_guess or not route.is_exact)
        if not reading.problems and not row.is_offer:
            return _Found(reading)
        if row.is_offer:
            offers += [reading] * (not reading.problems)
        else:
            failures.append((route, reading))
    is_about_issue = failures and any(map(is_identifier, line))  # `set-status PROD-42` is not about changing states
    is_overruled = offers or (is_about_issue and says and not says[0].row.slots)
    return _Found(None, failures, offers, None if is_overruled else says)


def _is_said_of(route: Route) -> bool:
    """Whether a row's advice is for this line: with `-`, one that has no arguments, and with a flag, one with it."""
    texts = [word.text.partition("=")[0] for word in (*route.subjects, *route.arguments)]
    slots = route.row.slots
    if slots == "-":
        return all(text in ("--format", "--json", "json", "--sandbox") for text in texts)
    return not slots or any(text in (slots, f"{slots}s", slots[1:3]) for text in texts)


def _advised(
    line: Sequence[str], route: Route, hint: str, found: _Found, catalog: Catalog, aliases: Aliases
) -> Request:
    if route.row.slots == "-" and found.failures:
        failed = found.failures[0][1]
        failed.problems[0].error.hint = hint
        return _request(failed)._replace(refusal=Refusal(failed.problems[0].error))
    phrase = " ".join(word.text for word in route.phrase)[:60]
    message = f"{phrase!r} has two readings here." if route.row.slots else f"{phrase!r} is not a command."
    return _as_help(line, catalog, aliases, LqlError(Fault.UNKNOWN_COMMAND, message, param=phrase, hint=hint))


def _has_unknown_verb(route: Route, failed: Reading, catalog: Catalog) -> bool:
    """`issue frobnicate PROD-42` fails for its verb, not for its arguments."""
    phrases, first = phrases_of(catalog), next(iter(route.arguments), None)
    is_noun = not route.is_exact and set(phrases.key_of(word.text for word in route.phrase)) <= phrases.nouns
    return (
        is_noun
        and first is not None
        and is_command_word(first.text)
        and all(each.error.fault is not Fault.UNKNOWN_FLAG for each in failed.problems)
        and not route.subjects
    )


def _mended(
    line: Sequence[str], found: _Found, catalog: Catalog, aliases: Aliases, *, is_unknown: bool
) -> tuple[list[Reading], str] | None:
    """The first line that works after a few of `suggest`'s changes, any rival to it, and what was mended first."""
    from lql.grammar import suggest

    def mend(line: Sequence[str], found: _Found, depth: int, *, is_first: bool) -> Iterator[tuple[Reading, str, bool]]:
        suggestions = list(suggest.for_command(line, phrases_of(catalog))) if is_first and is_unknown else []
        for failure in found.likeliest[:_MOST_READINGS_TO_MEND]:
            suggestions += suggest.for_reading(line, *failure)
        for each in suggestions if depth else ():
            after = _read(each.line, catalog, aliases)
            if after.reading and each.command in (None, after.reading.command.name):
                yield after.reading, each.message, each.is_typo
            elif not (after.reading or after.says):
                further = mend(each.line, after, depth - 1, is_first=False)
                yield from ((reading, each.message, each.is_typo and is_typo) for reading, _, is_typo in further)

    depth = _MOST_MENDS if len(line) < _LONGEST_LINE_TO_MEND else 0
    mended = mend(line, found, depth, is_first=True)
    for reading, message, is_typo in mended:
        is_joined_verb = is_unknown and not is_typo and reading.command.name.endswith("view")
        if (is_typo or reading.command.risk is not Risk.DESTRUCTIVE) and not is_joined_verb:
            others = islice(mended, 0 if is_typo or reading.command.is_harmless else 1)
            options = {given.option for given in reading.given}
            rivals = [each for each, _, _ in others if {given.option for given in each.given} == options]
            return [reading, *rivals], message
    return None


def _first_unplaced(failed: Reading) -> Problem:
    return next((problem for problem in failed.problems if problem.at is not None), failed.problems[0])


def _offering(readings: Sequence[Reading], error: LqlError, *, is_other: bool) -> Request:
    """Refuse the line, with each reading's line as the hint."""
    first = readings[0]
    lines = list(dict.fromkeys(_request(each).line() for each in readings))
    in_all = set.intersection(*({(given.option.name, given.text) for given in each.given} for each in readings))
    own = [[given for given in each.given if (given.option.name, given.text) not in in_all] for each in readings]
    has_own_target = any(given.option in first.command.positional for given in own[0])
    if has_own_target or any(each.command is not first.command for each in readings):
        error.hint = " or ".join(lines)
    endings = list(map(flag_words, own))
    shared = Options([given for given in first.given if (given.option.name, given.text) in in_all])
    lead = "Did you mean: " if is_other and len(lines) == 1 else ""
    return Request(first.command, shared, refusal=Refusal(error, endings[: len(lines)], lead=lead))


def _unknown_command(line: Sequence[str]) -> LqlError:
    typed = " ".join(list(takewhile(is_command_word, line[:2])) or line[:1])[:60]
    return LqlError(Fault.UNKNOWN_COMMAND, f"{typed!r} is not a command.", param=typed)


def _as_help(line: Sequence[str], catalog: Catalog, aliases: Aliases, error: LqlError) -> Request:
    """A refused line that names no command. Its flags are still read, for --format and --help."""
    command = catalog.named("help")
    assert command
    start = next((at for at, word in enumerate(line) if looks_like_flag(word)), len(line))
    reading = bind(Line(command, _words(line[start:])), aliases)
    assert reading
    return _request(reading)._replace(refusal=Refusal(error))


def _quoted(typed: str) -> str:
    return typed if typed.startswith("-") and " " not in typed else repr(typed)
