"""Filling in one reading: each word becomes a typed value, the use of a rule, or a problem."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from lql.errors import Fault, LqlError
from lql.grammar.reading import Problem, Reading
from lql.grammar.rules import Rule, Use
from lql.model import values
from lql.model.command import FORMAT, Aliases, Command, is_output_template
from lql.model.options import Given, Option
from lql.model.words import comma_separated, fold

T = TypeVar("T")
_MOST_READINGS = 8
_OPPOSITE_MARK = r"(?:^|,)(?:[-+!~]\w|[^,]*\w-(?:,|$))"


class Form:
    """A reading in the making. Where a word could mean several things, `either` takes the one that `path` says."""

    def __init__(self, command: Command, aliases: Aliases, path: Sequence[int]) -> None:
        self.command, self._aliases, self._path = command, aliases, path
        self.forks: list[int] = []
        """How many choices there were, at each place that had several."""
        self.unplaced = 0
        self._given: list[Given] = []
        self._first: dict[str, Given] = {}
        self._supplied: set[str] = set()
        self._uses: list[Use] = []
        self._problems: list[Problem] = []

    def either(self, choices: Sequence[T]) -> T:
        if len(choices) == 1:
            return choices[0]
        place = len(self.forks)
        self.forks.append(len(choices))
        return choices[self._path[place] if place < len(self._path) else 0]

    def reading(self) -> Reading:
        return Reading(self.command, tuple(self._given), tuple(self._uses), tuple(self._problems), self.unplaced)

    def values_of(self, option: Option[T]) -> list[T]:
        return [given.value for given in self._given if given.option.name == option.name]

    @property
    def is_empty(self) -> bool:
        return not self._given

    def has(self, option: Option[Any]) -> bool:
        """A text counts as given when its file is."""
        return option.name in self._first

    def supplies(self, option: Option[Any]) -> bool:
        return option.name in self._first or option.name in self._supplied

    def is_open(self, option: Option[Any]) -> bool:
        return option.many or not self.has(option)

    def apply(self, rule: Rule, typed: str, advice: str | None = None) -> None:
        self._uses.append(Use(rule, typed, advice))

    def fail(self, error: LqlError, endings: Sequence[list[str]] = (), remark: str = "") -> None:
        self._problems.append(Problem(error, endings, remark))

    def give(self, option: Option[Any], text: str) -> None:
        if option.many and not option.prose and text.startswith('["') and text.endswith('"]'):  # a JSON array
            text = re.sub('", ?"', ",", text[2:-2])
        opposite = next((other for other in self.command.options if other.name == option.opposite), None)
        if opposite and len(text) < 200 and re.search(_OPPOSITE_MARK, text):  # --label +Bug,-backend
            self._supplied.add(option.name)
            for piece in text.split(","):
                is_opposite = piece.startswith(tuple("-!~")) or piece.endswith("-")
                self._store(opposite if is_opposite else option, re.sub(r"^[-+!~]|-$", "", piece))
        else:
            self._store(option, text)

    def _store(self, option: Option[Any], text: str) -> None:
        pieces = comma_separated(text) if option.split and "://" not in text else []
        for piece in pieces or [text]:
            given, earlier = self._parsed(option, piece), self._first.get(option.name)
            if option.many or earlier is None or earlier.option.name != option.name:
                self._given.append(given)
                self._first |= {each.name: given for each in (option, option.file_of) if each and not self.has(each)}
                self._supplied |= {option.instead_of.name} if option.instead_of else set()
            elif earlier.value != given.value and earlier in self._given:
                self._given.remove(earlier)
                error = LqlError(Fault.CONFLICTING_ARGUMENTS, f"The {option.name} is given twice.", param=option.flag)
                # In `--blocks A --blocked-by B` each type has its own issue, which no single line can keep.
                is_paired = option in self.command.positional[:-1] and self.command.positional[-1].many
                error.hint = "Run one command for each." if is_paired else None
                if option.prose:  # git joins two of -m, so either alone may lose half of the text
                    error.hint = (
                        f"Give it once: join the texts, or leave one out. All flags: lql {self.command.name} --help"
                    )
                self.fail(error, [[option.flag, each.text] for each in (earlier, given)])

    def _parsed(self, option: Option[Any], text: str) -> Given:
        if _clears(option, text[:20].lower()):
            return Given(option, None, "none")
        try:
            self._check(option, text)
            aliased = self._aliases.priorities.get(fold(text)) if option.name == "priority" else None
            value = option.parse(text if aliased is None else str(aliased))
        except LqlError as error:
            error.param, error.given = option.flag, text
            self.unplaced += error.fault is Fault.UNEXPECTED_ARGUMENT
            self.fail(error)
            return Given(option, None, text)
        return Given(option, value, option.spell(value) if option.spell else text)

    def _check(self, option: Option[Any], text: str) -> None:
        if not text.isascii() and re.search("[\ud800-\udfff]", text):
            raise values.invalid(text.encode(errors="replace").decode(), "is not UTF-8; convert it with iconv.")
        if option.name in (FORMAT.name, "template") and self.command.is_harmless and is_output_template(text):
            hint = "Shape the output with jq, such as --jq .url or --jq '.[].id', or choose columns with --fields A,B."
            raise LqlError(Fault.INVALID_VALUE, "lql has no template language.", hint=hint)
        is_stored_as_typed = option.prose or option.name in ("title", "name", "emoji")
        if is_stored_as_typed and text == option.metavar and self.command.writes:
            hint = f"Put what is meant in place of {text}. All flags: lql {self.command.name} --help"
            raise LqlError(Fault.INVALID_VALUE, f"{text} is a placeholder.", hint=hint)
        is_name = option.parse in (values.name, values.person, values.slug)
        sets_name = is_name and self.command.writes and (option.clears or option.name in ("state", "status", "to"))
        if sets_name and re.match(r"[-!~][A-Za-z@]", text):  # names are matched without their dashes
            clearing = f"To clear it: {option.flag} none. " if option.clears else ""
            self.apply(Rule.DROPPED_MARK, text, f"{clearing}To set it, give the name that it should have, alone.")
        if option.parse in (values.issue, values.issue_or_stdin) and "#comment-" in text:
            advice = "Give the issue's identifier alone. For the commands that act on a comment: lql help comment"
            self.apply(Rule.DROPPED_COMMENT, text[text.index("#comment-") :], advice)


def _clears(option: Option[Any], word: str) -> bool:
    """An empty word clears one value, but not a whole set: it may be a variable that was never assigned."""
    says_none = word in values.NONE_WORDS and (bool(word) or not option.many)
    return option.clears and (says_none or option.implies.get(word) == "none")


def each_reading(command: Command, aliases: Aliases, fill: Callable[[Form], None]) -> Iterator[Reading]:
    """Fill a form for each combination of choices, the likeliest first. A line with more than a few is ambiguous."""
    path: list[int] = []
    for _ in range(_MOST_READINGS):
        form = Form(command, aliases, path)
        fill(form)
        yield form.reading()
        path = [*path, *[0] * (len(form.forks) - len(path))][: len(form.forks)]
        while path and path[-1] + 1 == form.forks[len(path) - 1]:
            path.pop()
        if not path:
            return
        path[-1] += 1
