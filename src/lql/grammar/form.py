"""Filling in one reading: each value becomes a typed one, or a problem."""

import re
from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar import roles
from lql.grammar.request import flag_words
from lql.grammar.scanning import Problem
from lql.grammar.spellings import Spelling
from lql.model import absence, values
from lql.model.command import FIELDS, FORMAT, Aliases, Command, is_output_template
from lql.model.conditions import two_way
from lql.model.conditions.tree import Written
from lql.model.options import Given, Option, Options, Role
from lql.model.results import RECEIPT_KEYS
from lql.model.words import comma_separated, fold, resembling, separate_urls

_OPPOSITE_MARK = r"(?:^|,)(?:[-+!~]\w|[^,]*\w-(?:,|$))"


class Form:
    """A reading in the making. With `trusts_text`, a text is taken as it is, whatever it looks like.

    is_guess  something was not typed in its canonical spelling.
    changes   the flags and words that change something, as typed and as meant.
    """

    def __init__(self, command: Command, aliases: Aliases, *, trusts_text: bool) -> None:
        self.command, self._aliases, self._trusts_text = command, aliases, trusts_text
        self.given: list[Given] = []
        self.problems: list[Problem] = []
        self.is_guess = False
        self.changes: list[tuple[str, Spelling]] = []
        self._first: dict[str, Given] = {}
        self._supplied: set[str] = set()

    def has(self, option: Option[Any]) -> bool:
        """A text counts as given when its file is."""
        return option.name in self._first

    def supplies(self, option: Option[Any]) -> bool:
        return option.name in self._first or option.name in self._supplied

    def is_open(self, option: Option[Any]) -> bool:
        return option.many or not self.has(option)

    def drop(self, option: Option[Any]) -> None:
        self.given = [each for each in self.given if each.option.name != option.name]

    def give_spelt(self, typed: str, spelling: Spelling, value: str) -> None:
        """Add what a flag gives, with the value that the caller typed for it."""
        for option, text in spelling.gives:
            if "{}" in text and (error := self._accident(option, value)):
                self._store(Given(option, None, value))
                self._fail(error, option, value)
            elif spelling.says_verb and option.opposite and option.clears and typed != value and fold(value) == "none":
                hint = f"Name what to add. To take them all away: {option.flag} none"
                self._fail(LqlError(Fault.INVALID_VALUE, "There is nothing to add in none.", hint=hint), option, value)
            elif value == "none" and option.opposite.startswith("remove-") and option.parse is values.issue:
                hint = f"Name each that is to go: --{option.opposite} {option.metavar}"
                self._fail(LqlError(Fault.INVALID_VALUE, f"{option.flag} only adds.", hint=hint), option, value)
            elif (text, value) == ("{}", "none") and not self._trusts_text:
                self.give(option, option.implies.get(f"clear-{option.name}", value))
            else:
                self.give(option, text.replace("{}", value))
        if spelling.gives and self.command.role_of(spelling.option) is Role.CHANGE:
            self.changes.append((typed, spelling))

    def give(self, option: Option[Any], text: str) -> None:
        if (
            option.many and not (option.prose or option.is_code) and text.startswith('["') and text.endswith('"]')
        ):  # a JSON array
            self.is_guess = True
            for item in re.split('", ?"', text[2:-2]):
                self.give(option, item)
            return
        opposite = next((other for other in self.command.options if other.name == option.opposite), None)
        if opposite and len(text) < 200 and re.search(_OPPOSITE_MARK, text):  # --label +Bug,-backend
            self._supplied.add(option.name)
            self.is_guess = True
            for piece in text.split(","):
                is_opposite = piece.startswith(tuple("-!~")) or piece.endswith("-")
                self._store(self._parsed(opposite if is_opposite else option, re.sub(r"^[-+!~]|-$", "", piece)))
            return
        for piece in _pieces(option, text):
            self._store(self._parsed(option, piece))

    def _accident(self, option: Option[Any], text: str) -> LqlError | None:
        """Absence is no intent: what a shell or a failed look-up leaves behind never clears, selects or is stored."""
        if option.is_code or (self._trusts_text and (option.is_text or not text)):
            return None
        is_stored = self.command.writes and (option.is_text or option.name in ("name", "emoji"))
        is_list = option.many and not option.is_text and "," in text and option.metavar != "CONDITION"
        pieces = text.rstrip("," * (option.parse is values.issue_or_stdin)).split(",") if is_list else ()
        for piece in (text, *pieces):
            if cause := absence.cause(piece, option.metavar if is_stored else None):
                message = f"The value for {option.name} {cause}."
                return LqlError(Fault.INVALID_VALUE, message, hint=self._ways_on(option, is_empty=not piece.strip()))
        return None

    def _ways_on(self, option: Option[Any], *, is_empty: bool) -> str:
        """Never a line to paste: that would do the very thing that the accident would have done."""
        ways = ["Give the value that is meant, or leave the flag out."]
        if option.clears or f"clear-{option.name}" in option.implies:
            ways.append(f"For none: {option.flag} none")
        elif is_empty and option.name == "new":
            ways.append("To delete a passage: --cut TEXT")
        if option.piped and not is_empty:
            ways.insert(1, f"To store that very text, send it on stdin with {option.flag} -.")
        return " ".join(ways)

    def _store(self, given: Given) -> None:
        option, earlier = given.option, self._first.get(given.option.name)
        if option.many or earlier is None or earlier.option.name != option.name:
            self.given.append(given)
            self._first |= {each.name: given for each in (option, option.file_of) if each and not self.has(each)}
            self._supplied |= {option.instead_of.name} if option.instead_of else set()
        elif earlier.value != given.value and earlier in self.given:
            self.given.remove(earlier)
            error = LqlError(Fault.CONFLICTING_ARGUMENTS, f"The {option.name} is given twice.", param=option.flag)
            # In `--blocks A --blocked-by B` each type has its own issue, which no single line can keep.
            if option in self.command.positional[:-1] and self.command.positional[-1].many:
                error.hint = "Run one command for each."
            if option.prose:  # git joins two of -m, so either alone may lose half of the text
                error.hint = f"Give it once: join the texts, or leave one out. {self._all_flags}"
            for repeating in (each for each in self.command.options if each.many and each.help):
                if f"-{option.name} " in f"{repeating.aliases} ":  # as a milestone's target date, beside a project's
                    error.hint = f"Give it once. What repeats is {repeating.flag}: {repeating.help}."
            self.problems.append(Problem(error, [flag_words([each]) for each in (earlier, given)]))

    @property
    def _all_flags(self) -> str:
        return f"All flags: lql {self.command.name} --help"

    def _parsed(self, option: Option[Any], text: str) -> Given:
        word = text[:20].lower()
        try:
            if option.clears and "none" in (word, option.implies.get(word)):
                given = Given(option, None, "none")
            else:
                self._check(option, text)
                aliased = self._aliases.priorities.get(fold(text)) if option.name == "priority" else None
                value = option.parse(text if aliased is None else str(aliased))
                if isinstance(value, Written) and self.command.writes:
                    two_way.refuse(value)
                given = Given(option, value, option.spell(value) if option.spell and not option.is_switch else text)
        except LqlError as error:
            self._fail(error, option, text)
            return Given(option, None, text)
        self.is_guess |= given.text not in (text, option.words.get(text))
        return given

    def _fail(self, error: LqlError, option: Option[Any], text: str) -> None:
        error.param, error.given = option.flag, text
        self.problems.append(Problem(error))

    def _check(self, option: Option[Any], text: str) -> None:
        if not text.isascii() and re.search("[\ud800-\udfff]", text):
            raise values.invalid(text.encode(errors="replace").decode(), "is not UTF-8; convert it with iconv.")
        if option.name in (FORMAT.name, "template") and self.command.is_harmless and is_output_template(text):
            hint = "Shape the output with jq, such as --jq .url or --jq '.[].id', or choose columns with --fields A,B."
            raise LqlError(Fault.INVALID_VALUE, "lql has no template language.", hint=hint)
        if not self.command.writes or self.command.filters:
            return
        is_name = option.parse in (values.name, values.person, values.slug)
        if (
            is_name
            and (option.clears or option.name in ("state", "status", "to"))
            and re.match(r"[-!~][A-Za-z@]", text)
        ):
            clearing = f"To clear it: {option.flag} none. " if option.clears else ""  # names match without their dashes
            hint = f"{clearing}To set it, give the name that it should have, alone."
            raise LqlError(Fault.INVALID_VALUE, f"{text[:60]!r} may mean to take it away.", hint=hint)
        if option.parse in (values.issue, values.issue_or_stdin) and "#comment-" in text:
            hint = "Give the issue's identifier alone. For the commands that act on a comment: lql help comment"
            raise LqlError(Fault.INVALID_VALUE, "That URL is a comment's, not an issue's.", hint=hint)

    def two_readings(
        self, typed: str, endings: Sequence[list[str]], supplied: Sequence[Option[Any]], remark: str | None = None
    ) -> None:
        """Refuse a word whose meanings are `endings`. Whichever is meant would give the options `supplied`."""
        self._supplied |= {option.name for option in supplied}
        fault, why = (Fault.AMBIGUOUS_FLAG, "has two readings") if endings[1:] else (Fault.UNKNOWN_FLAG, "cannot work")
        self.problems.append(
            Problem(LqlError(fault, f"{typed[:60]} {why} here.", param=typed[:60]), endings, remark or "")
        )

    def selects_or_changes(self, typed: str, option: Option[Any]) -> None:
        from lql.model.conditions.flags import as_condition

        own = [each for each in self.given if each.option.name == option.name]
        if not own:  # it was given twice, which is the fault to report
            return
        self.drop(option)
        is_shared = roles.is_also_a_filter(self.command, option)
        as_change = [word for each in own for word in _as_change(each)] if is_shared else flag_words(own)
        message = f"Beside a condition, {typed[:60]} could say which issues, or what to change in them."
        error = LqlError(Fault.AMBIGUOUS_FLAG, message, param=typed[:60])
        self.problems.append(Problem(error, [["--where", as_condition(own) if is_shared else typed], as_change]))

    def check(self, required: Sequence[Option[Any]]) -> None:
        """Add what is wrong with the line as a whole."""
        command = self.command
        self._check_fields()
        needed = {option.name: option for option in (*required, *command.required)}
        if missing := [option for option in needed.values() if not self.supplies(option)]:
            first = missing[0]
            param = first.metavar if first in command.positional else first.flag
            ending = [word for option in missing for word in (option.flag, option.metavar)]
            error = LqlError(Fault.MISSING_ARGUMENT, f"The {first.name} is missing.", param=param)
            self.problems.append(Problem(error, [ending], _dot_advice(first, command)))
        elif command.one_of and not self.problems and not any(map(self.has, command.one_of)):
            error = LqlError(Fault.MISSING_ARGUMENT, "Nothing to change was given.", param=command.one_of[0].flag)
            error.hint = self._where_it_looks()
            self.problems.append(Problem(error, [f"{o.flag} {o.metavar}".split() for o in command.one_of[:2]]))

    def _where_it_looks(self) -> str | None:
        """In `project update Tokamak --team ENG`, the flag was meant as the change."""
        command = self.command
        for option, _, _ in self.given:
            if option.name in ("team", "project") and option not in command.positional:
                whole = next((each.flag for each in command.one_of if each.name == f"set-{option.name}s"), None)
                way_on = f"To change them, give all that it should have: {whole} A,B" if whole else self._all_flags
                return f"{option.flag} only says where to look for the name. {way_on}"
        return None

    def _check_fields(self) -> None:
        """Before anything is sent, so that a misspelt field cannot cost a receipt."""
        kind, writes = self.command.kind, self.command.writes
        if (kind is None and not writes) or not self.has(FIELDS):
            return
        known = list(dict.fromkeys([*(RECEIPT_KEYS if writes else ()), *(kind.fields if kind else ())]))
        for name in filter(None, Options(self.given).all(FIELDS)):
            if name not in known and not (kind and kind.find(name)):
                near = resembling(name, known, 3)
                hint = None if near else f"Some fields: {', '.join(known[:10])}. All: lql schema {self.command.name}"
                message = f"There is no field {name[:60]!r}."
                self._fail(LqlError(Fault.INVALID_VALUE, message, candidates=near, hint=hint), FIELDS, name)
                return


def _pieces(option: Option[Any], text: str) -> list[str]:
    if "://" in text:
        return separate_urls(text) if option.split or (option.many and "URL" in option.metavar) else [text]
    return (option.split and comma_separated(text)) or [text]


def _as_change(given: Given) -> list[str]:
    flag = roles.flag_that_changes(given.option, given.text)
    return [flag] if flag.startswith("--clear-") else [flag, given.text]


def _dot_advice(missing: Option[Any], command: Command) -> str:
    """A write with no issue is usually an empty variable, so the branch's issue is only ever offered."""
    is_issue = missing.parse in (values.issue, values.issue_or_stdin) and command.positional[:1] == (missing,)
    selecting = next((option for option in command.options if option.name == "where"), None)
    in_bulk = f"; to choose issues by a condition, {selecting.flag}" if selecting else ""
    piped = ", or - for those on stdin" * (missing.parse is values.issue_or_stdin)
    return f"or {values.BRANCH_ISSUE} for the issue of this git branch{piped}{in_bulk}" if is_issue else ""
