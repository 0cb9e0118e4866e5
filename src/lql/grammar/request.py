"""A request: a command and its typed values, frozen. Also its canonical line."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lql.errors import LqlError
from lql.grammar import roles
from lql.grammar.vocabulary import KNOWN_WORDS, NEVER_A_TEXT, PREPOSITIONS, is_command_word, looks_like_flag
from lql.model import values
from lql.model.command import Command
from lql.model.options import Given, Option, Options
from lql.model.words import kebab


class Refusal(NamedTuple):
    """Why a line cannot run, and the parts of its hint: `lead`, the line with each of `endings`, and `remark`."""

    error: LqlError
    endings: Sequence[list[str]] = ()
    remark: str = ""
    lead: str = ""


class Request(NamedTuple):
    """What a line asks for. One that is refused still holds all that was understood.

    is_guess  the line was not the canonical one, apart from the order of its flags, `=`, commas and short flags.
    starts_with_flag  so no agent's permission, which names how a line starts, has let it through.
    """

    command: Command
    options: Options
    is_guess: bool = False
    refusal: Refusal | None = None
    starts_with_flag: bool = False

    @property
    def problem(self) -> LqlError | None:
        return self.refusal.error if self.refusal else None

    def words(self, given: Sequence[Given] | None = None) -> list[str]:
        """The canonical argv. Reading it again gives the same options, and no guess."""
        pending = list(self.options if given is None else given)
        is_bulk = roles.has_condition(self.command, pending)
        words = self.command.name.split()
        for slot in self.command.positional:
            own = [each for each in pending if each.option.name == slot.name]
            if not own and slot.fits and slot not in self.command.required:
                continue
            if not own or not all(_can_stand_bare(each.text, slot, self.command) for each in own):
                break
            words += [each.text for each in own]
            pending = [each for each in pending if each.option.name != slot.name]
        rest = [each.text for each in pending if each.option is self.command.after_dashes]
        pending = [each for each in pending if each.option is not self.command.after_dashes]
        return words + flag_words(pending, self.command if is_bulk else None) + ["--", *rest] * bool(rest)

    def line(self, given: Sequence[Given] | None = None, ending: Sequence[str] = ()) -> str:
        from shlex import join

        words = self.words(given)
        at = words.index("--") if "--" in words else len(words)
        return join(["lql", *words[:at], *ending, *words[at:]])

    def brief_line(self, given: Sequence[Given]) -> str:
        """The canonical line with long text cut short, to be read rather than run."""
        return self.line([each._replace(text=_start_of(each.text)) for each in given])


def flag_words(given: Sequence[Given], bulk_write: Command | None = None) -> list[str]:
    """The values, each after its flag. On a `bulk_write`, a flag that could also select says that it changes."""
    texts: dict[object, tuple[Option[Any], list[str]]] = {}
    for place, (option, _, text) in enumerate(given):
        texts.setdefault(option.name if option.split else place, (option, []))[1].append(text)

    words = []
    for option, own in texts.values():
        text = ",".join(own)
        flag = f"--{option.echo}" if option.echo and text != "none" else option.flag
        if bulk_write and roles.could_select(bulk_write, option):
            flag = roles.flag_that_changes(option, text)
        if option.is_switch or flag.startswith("--clear-"):
            words.append(flag)
        elif not text and f"clear-{option.name}" in option.implies:
            words += ["--clear", option.name]
        else:
            words += [f"{flag}={text}"] if text[:1] == "-" != text else [flag, text]
    return words


def is_long(text: str) -> bool:
    return len(text) > 60 or "\n" in text


def _start_of(text: str) -> str:
    """It is cut between words, so that no part of a key is left where the whole would have been hidden."""
    return text[:24].split("\n")[0].rpartition(" ")[0] + "..." if is_long(text) else text


def _can_stand_bare(text: str, slot: Option[Any], command: Command) -> bool:
    """Whether the text would be read back into the same slot, and not as a flag or as part of the command's name."""
    if text == "-":
        return True
    if slot.fits:
        return slot.fits(text) and not looks_like_flag(text)
    if is_command_word(text) and slot is command.positional[0]:
        return not command.writes and KNOWN_WORDS.isdisjoint(kebab(text).split("-"))
    could_be_pair = "=" in text or (":" in text and " " not in text and "://" not in text)
    is_syntax = text.lstrip().startswith(("-", "+", "{")) or could_be_pair or text in (*PREPOSITIONS, *NEVER_A_TEXT)
    return not (is_syntax or (slot.is_text and values.names_issue(text)))
