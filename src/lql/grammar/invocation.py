"""An interpreted command line, and its canonical spelling."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lql.errors import LqlError
from lql.grammar.foreign_syntax import from_json
from lql.grammar.vocabulary import KNOWN_WORDS, PREPOSITIONS, READ_VERBS, is_command_word
from lql.model.command import Command
from lql.model.options import Given, Option, Options
from lql.model.words import kebab


class Mending(NamedTuple):
    """How to make a line work: alternative words to add to what was understood, and a remark on doing so."""

    endings: Sequence[list[str]] = ()
    remark: str = ""


class Invocation:
    """A command and its options. A line that cannot work has a `problem`, and still holds all that was understood.

    guessed   the line was not canonical, so the caller should be told how it was read.
    """

    def __init__(self, command: Command, options: Options | None = None) -> None:
        self.command, self.options = command, options or Options()
        self.guessed = False
        self.problem: LqlError | None = None
        self.mending = Mending()
        self.is_whole = True
        """Nothing but `problem` is wrong with it."""

    def assume(self, option: Option[Any], text: str, instead_of: str | None = None) -> None:
        """Show in the canonical line what a handler found a value, or a missing one, to mean."""
        given = self.options.given
        if instead_of is None:
            given.append(Given(option, text, text))
        for index, old in enumerate(given):
            if old.option.name == option.name and old.text == instead_of:
                given[index] = old._replace(text=text)
        self.guessed = True

    def reread(self, option: Option[Any], meant: Option[Any]) -> None:
        """Show in the canonical line which flag a handler found a loose one to stand for."""
        self.options.given[:] = [old._replace(option=meant) if old.option is option else old for old in self.options]
        self.guessed = True

    def words(self, given: Sequence[Given] | None = None) -> list[str]:
        """The canonical argv. Interpreting it again gives the same options and no guess."""
        pending = list(self.options if given is None else given)
        words = self.command.name.split()
        for slot in self.command.positional:
            own = [each for each in pending if each.option.name == slot.name]
            if not own or not all(_can_stand_bare(each.text, slot, self.command) for each in own):
                break
            words += [each.text for each in own]
            pending = [each for each in pending if each.option.name != slot.name]
        lists: dict[str, int] = {}
        for option, _, text in pending:
            if option.split and option.name in lists:
                words[lists[option.name]] += f",{text}"
                continue
            words += (
                [option.flag]
                if option.is_switch
                else [f"{option.flag}={text}"]
                if text[:1] == "-" != text
                else [option.flag, text]
            )
            lists[option.name] = len(words) - 1
        return words

    def line(self, given: Sequence[Given] | None = None, ending: Sequence[str] = ()) -> str:
        from shlex import join

        return join(["lql", *self.words(given), *ending])

    def brief_line(self) -> str:
        """The canonical line with long text cut short, to be read rather than run."""
        shown = [g._replace(text=g.text[:20].split("\n")[0] + "...") if is_long(g.text) else g for g in self.options]
        return self.line(shown)


def is_long(text: str) -> bool:
    return len(text) > 60 or "\n" in text


def _can_stand_bare(text: str, slot: Option[Any], command: Command) -> bool:
    """Whether the text would be read back into the same slot, and not as a flag or as part of the command's name."""
    if slot.fits:
        return slot.fits(text) or text == "-"
    if is_command_word(text) and slot is command.positional[0]:
        return not command.writes and KNOWN_WORDS.isdisjoint(kebab(text).split("-"))
    return text == "-" or not (
        text.startswith("-") or "=" in text or text in (*PREPOSITIONS, *READ_VERBS) or from_json(text)
    )
