"""Filling in a command's options: each word becomes a typed value, or the line's fault."""

import re
from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.invocation import Invocation, Mending
from lql.model import values
from lql.model.command import Aliases, Command
from lql.model.options import Given, Option
from lql.model.words import comma_separated, fold


class Form:
    def __init__(self, command: Command, aliases: Aliases) -> None:
        self.command, self._aliases = command, aliases
        self.invocation = Invocation(command)
        self.options = self.invocation.options

    def has(self, option: Option[Any]) -> bool:
        """A text counts as given when its file is."""
        return (
            any((given.option.file_of or given.option).name == option.name for given in self.options)
            or option in self.options
        )

    def is_open(self, option: Option[Any]) -> bool:
        return option.many or not self.has(option)

    def fail(self, error: LqlError, endings: Sequence[list[str]] = (), remark: str = "") -> None:
        """The first fault is the one reported. A line that is offered for it must get past the next one too."""
        invocation = self.invocation
        if invocation.problem is None:
            invocation.problem, invocation.mending = error, Mending(endings, remark)
            return
        invocation.is_whole = False
        earlier = invocation.mending.endings
        if endings and endings[0] and (earlier == [[]] or len(endings) == 1):
            whole = [each if endings[0][0] in each else [*each, *endings[0]] for each in earlier]
            invocation.mending = invocation.mending._replace(endings=whole)

    def give(self, option: Option[Any], text: str) -> None:
        if option.many and not option.prose and text.startswith('["') and text.endswith('"]'):  # a JSON array
            self.invocation.guessed, text = True, re.sub('", ?"', ",", text[2:-2])
        opposite = next((other for other in self.command.options if other.name == option.opposite), None)
        if opposite and re.search(r"(^|,)[-+!~]\w", text):  # --label +Bug,-backend
            self.invocation.guessed = True
            for piece in text.split(","):
                self._store(opposite if piece.startswith(tuple("-!~")) else option, re.sub(r"^[-+!~]", "", piece))
        else:
            self._store(option, text)

    def _store(self, option: Option[Any], text: str) -> None:
        pieces = comma_separated(text) if option.split and "://" not in text else []
        for piece in pieces or [text]:
            given = self._parsed(option, piece)
            earlier = None if option.many else next(iter(self.options.only(option)), None)
            if earlier is None:
                self.options.given.append(given)
            elif earlier.value != given.value:
                self.options.given.remove(earlier)
                error = LqlError(Fault.CONFLICTING_ARGUMENTS, f"The {option.name} is given twice.", param=option.flag)
                self.fail(error, [[option.flag, each.text] for each in (earlier, given)])

    def _parsed(self, option: Option[Any], text: str) -> Given:
        if _clears(option, text.lower()):
            self.invocation.guessed |= text != "none"
            return Given(option, None, "none")
        try:
            if not text.isascii() and re.search("[\ud800-\udfff]", text):
                raise values.invalid(text.encode(errors="replace").decode(), "is not UTF-8; convert it with iconv.")
            aliased = self._aliases.priorities.get(fold(text)) if option.name == "priority" else None
            value = option.parse(text if aliased is None else str(aliased))
        except LqlError as error:
            error.param, error.given = option.flag, text
            self.fail(error)
            return Given(option, None, text)
        spelt = option.spell(value) if option.spell else text
        self.invocation.guessed |= spelt != text
        return Given(option, value, spelt)


def _clears(option: Option[Any], word: str) -> bool:
    """An empty word clears one value, but not a whole set: it may be a variable that was never assigned."""
    says_none = word in values.NONE_WORDS and (bool(word) or not option.many)
    return option.clears and (says_none or option.implies.get(word) == "none")
