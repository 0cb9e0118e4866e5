"""The second pass: every scanned word finds its option and becomes a typed value."""

import re
from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.flags import Meaning
from lql.grammar.invocation import Invocation, Mending
from lql.grammar.routing import names_issue
from lql.grammar.scanning import Bare, Flag, Scan
from lql.grammar.vocabulary import PREPOSITIONS
from lql.model import values
from lql.model.command import FIELDS, HELP, JQ, Aliases, Command
from lql.model.options import Given, Option
from lql.model.results import RECEIPT_KEYS
from lql.model.words import comma_separated, fold, nearest, resembles


def bind(command: Command, argv: Sequence[str], aliases: Aliases, rest: Option[Any] | None = None) -> Invocation:
    """`rest` is the option that a shortcut gives its bare words to."""
    scanned = command
    if rest and rest.name != "to":  # assign PROD-42 --to alice
        others = tuple(option for option in command.options if option.name != "to")
        scanned = command._replace(options=others, rewrites={**command.rewrites, "to": rest.flag})
    if rest and not command.writes:  # `project issues` alone must not list every issue
        command = command._replace(required=(*command.required, rest))
    return _Binder(command, Scan(scanned, argv, aliases.flags), aliases, rest).invocation


class _Binder:
    def __init__(self, command: Command, scan: Scan, aliases: Aliases, rest: Option[Any] | None) -> None:
        self.command, self.scan, self.aliases = command, scan, aliases
        self.invocation = Invocation(command)
        self.invocation.guessed = scan.guessed
        self.options = self.invocation.options
        for error, mending in scan.problems:
            self._fail(error, *mending)
        for flag in scan.flags:
            if len(flag.meanings) == 1 and flag.token:
                self._give(flag.meanings[0].option, flag.value)
        self._place(self._without_rest(self._without_pairs(self._without_orphans(scan.bare), rest), rest))
        # Last, the flags whose meaning depends on what else was given.
        for flag in sorted(
            scan.flags, key=lambda flag: sum(bool(m.fits and m.fits(flag.value)) for m in flag.meanings) > 1
        ):
            if len(flag.meanings) > 1:
                self._settle(flag)
            elif not flag.token and JQ not in self.options:
                self._give(JQ, flag.value)
        if HELP not in self.options:
            self._check_fields()
            self._check_complete()

    def _fail(self, error: LqlError, endings: Sequence[list[str]] = (), remark: str = "") -> None:
        """The first fault is the one reported. A line that is offered for it must get past the next one too."""
        invocation = self.invocation
        if invocation.problem is None:
            invocation.problem, invocation.mending = error, Mending(endings, remark)
            return
        invocation.is_whole = False
        if endings and (invocation.mending.endings == [[]] or len(endings) == 1):
            earlier = invocation.mending.endings
            whole = [each if endings[0] and endings[0][0] in each else [*each, *endings[0]] for each in earlier]
            invocation.mending = invocation.mending._replace(endings=whole)

    def _is_open(self, option: Option[Any]) -> bool:
        rivals = [given.option for given in self.options]
        return option.many or not any(option.name in (r.name, r.file_of and r.file_of.name) for r in rivals)

    def _give(self, option: Option[Any], text: str) -> None:
        if option.many and not option.prose and re.fullmatch(r'\[ ?"[^"]+"(, ?"[^"]+")* ?\]', text):  # a JSON array
            self.invocation.guessed, text = True, ",".join(re.findall('"([^"]+)"(?=[ ,\\]])', text))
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
            earlier = [each for each in self.options if each.option.name == option.name]
            if option.many or not earlier:
                self.options.given.append(given)
            elif earlier[0].value != given.value:
                self.options.given.remove(earlier[0])
                error = LqlError(Fault.CONFLICTING_ARGUMENTS, f"The {option.name} is given twice.", param=option.flag)
                self._fail(error, [[option.flag, each.text] for each in (earlier[0], given)])

    def _parsed(self, option: Option[Any], text: str) -> Given:
        word = text.lower()
        if option.clears and (
            (word in values.NONE_WORDS and (word or not option.many)) or option.implies.get(word) == "none"
        ):
            self.invocation.guessed |= text != "none"
            return Given(option, None, "none")
        try:
            if not text.isascii() and re.search("[\ud800-\udfff]", text):
                raise values.invalid(text.encode(errors="replace").decode(), "is not UTF-8; convert it with iconv.")
            aliased = self.aliases.priorities.get(fold(text)) if option.name == "priority" else None
            value = option.parse(text if aliased is None else str(aliased))
        except LqlError as error:
            error.param, error.given = option.flag, text
            self._fail(error)
            return Given(option, None, text)
        spelt = option.spell(value) if option.spell else text
        self.invocation.guessed |= spelt != text
        return Given(option, value, spelt)

    def _without_orphans(self, bare: list[Bare]) -> list[Bare]:
        """The word after an unknown flag was probably its value, unless the command cannot do without it."""
        needed = [
            slot for slot in self.command.positional if slot in self.command.required and slot not in self.options
        ]
        others = [each for each in bare if not each.orphan]
        return others if len(others) >= len(needed) else bare

    def _without_pairs(self, bare: list[Bare], rest: Option[Any] | None) -> list[Bare]:
        """Take `key=value` and `key value` as flags. A lone one stays text where text is wanted."""
        text_slots = [slot for slot in self.command.positional if slot.fits is None and self._is_open(slot)]
        pairs = {}
        for index, (word, literal, _) in enumerate(bare):
            found = None if literal else re.fullmatch(r"([A-Za-z][\w-]+)([=:])(.*)", word, re.DOTALL)
            meanings = self.scan.known.meanings(found[1]) if found and (found[2] == "=" or not text_slots) else []
            if found and meanings and (meanings[0].takes_value or found[3] == "true"):
                pairs[index] = meanings[0].option, meanings[0].implied or found[3]
        taken = set(pairs)
        for index, (word, literal, _) in enumerate(bare[:-1] if not text_slots and rest is None else ()):
            meanings = self.scan.known.meanings(word) if word.isalpha() and len(word) > 1 and not literal else []
            if meanings and meanings[0].takes_value and taken.isdisjoint((index, index + 1)):
                pairs[index] = meanings[0].option, bare[index + 1].word
                taken |= {index, index + 1}
        others = [each for index, each in enumerate(bare) if index not in taken]
        if text_slots and len(pairs) == 1 and len(others) < sum(map(self._is_open, self.command.positional)):
            return bare
        for option, text in pairs.values():
            self._give(option, text)
            self.invocation.guessed = True
        return others

    def _without_rest(self, bare: list[Bare], rest: Option[Any] | None) -> list[Bare]:
        if rest is None:
            return bare
        on_issues = any(slot.fits is values.is_issue for slot in self.command.positional)
        by_number = not any(names_issue(each.word) for each in bare)
        issues = [
            each
            for index, each in enumerate(bare)
            if on_issues and values.is_issue(each.word) and ((by_number and index == 0) or "-" in each.word)
        ]
        if len(issues) == len(bare) > 1 and rest.parse is values.issue:
            issues.pop()
        words = [each.word for each in bare if each not in issues]
        words = words[1:] if words[1:] and words[0] in PREPOSITIONS and words[0] != "in" else words  # "in review"
        for text in words if rest.many or not words else [" ".join(words)]:
            self._give(rest, text)
        return issues

    def _place(self, bare: list[Bare]) -> None:
        last_slot = 0
        for index, (word, literal, _) in enumerate(bare):
            slots = [slot for slot in self.command.positional if self._is_open(slot)]
            later = [each.word for each in bare[index + 1 :]]
            if word in PREPOSITIONS and not literal and self._only_introduces(slots, later[:1]):
                self.invocation.guessed = True
                continue
            unfilled = [slot for slot in slots if slot not in self.options]
            surplus = len(bare) - index > len(unfilled) and not literal
            spare = [option for option in self.command.spare if surplus and self._is_open(option)]
            choices = (
                [slot for slot in unfilled + slots if slot.fits and (slot.fits(word) or (word == "-" and slot.many))]
                + [option for option in spare if option.fits and option.fits(word)]
                + [
                    slot
                    for slot in unfilled[:1]
                    if slot.fits and slot in self.command.required and not surplus and not any(map(slot.fits, later))
                ]
                + [slot for slot in slots if not slot.fits]
                + [option for option in spare if not option.fits]
                + unfilled
            )
            if not choices:
                return self._unexpected([each.word for each in bare[index:]])
            self._give(choices[0], word)
            position = self.command.positional.index(choices[0]) if choices[0] in self.command.positional else -1
            self.invocation.guessed |= position < last_slot
            last_slot = max(last_slot, position)
        return None

    def _only_introduces(self, slots: list[Option[Any]], following: list[str]) -> bool:
        """Whether a preposition, as in `list in PROD`, can be nobody's text and leads to a word with a place."""
        takers = (*slots, *self.command.spare)
        return all(slot.fits for slot in slots) and any(o.fits and o.fits(word) for o in takers for word in following)

    def _unexpected(self, words: list[str]) -> None:
        error = LqlError(Fault.UNEXPECTED_ARGUMENT, f"{words[0][:60]!r} has no place here.", param=words[0][:60])
        slot = next((slot for slot in self.command.positional if slot.fits is None), None)
        filled = next((each for each in self.options if slot and each.option.name == slot.name), None)
        if slot and filled:
            self.options.given.remove(filled)
            body = self.command.stdin and self.command.stdin.option
            second = (
                [[slot.flag, filled.text, body.flag, words[0]]] if body and body is not slot and len(words) == 1 else []
            )
            self._fail(error, [*second, [slot.flag, " ".join([filled.text, *words])]])
        elif not self.command.is_harmless:
            error.hint = f"Values follow a flag. All flags: lql {self.command.name} --help"
            self._fail(error)
        else:
            self._fail(error, [[]], f"without {words[0][:40]!r}; all flags: lql {self.command.name} --help")

    def _settle(self, flag: Flag) -> None:
        """A short flag that other tools use differently: the command and the value decide."""
        meanings = [meaning for meaning in flag.meanings if self._is_open(meaning.option)] or flag.meanings
        fitting = [meaning for meaning in meanings if meaning.fits and meaning.fits(flag.value)]
        chosen: Sequence[Meaning] = fitting or [meaning for meaning in meanings if not meaning.fits][:1] or meanings[:1]
        if len(chosen) > 1 and self.command.writes:
            error = LqlError(Fault.AMBIGUOUS_FLAG, f"{flag.token} has two readings here.", param=flag.token)
            self._fail(error, [[meaning.option.flag, flag.value] for meaning in chosen])
        else:
            self._give(chosen[0].option, flag.value)

    def _check_fields(self) -> None:
        """Before anything is sent, so that a misspelt field cannot cost a receipt."""
        kind, writes = self.command.kind, self.command.writes
        if kind is None and not writes:
            return
        known = [*(RECEIPT_KEYS if writes else ()), *(kind.fields if kind else ())]
        for name in filter(None, self.options.all(FIELDS)):
            if name not in known and not (kind and kind.find(name)):
                near = [other for other in nearest(name, known, 3) if resembles(name, other)]
                self._fail(
                    LqlError(
                        Fault.INVALID_VALUE,
                        f"There is no field {name!r}.",
                        param=FIELDS.flag,
                        given=name,
                        candidates=near,
                        hint=None
                        if near
                        else f"Some fields: {', '.join(known[:10])}. All: lql schema {self.command.name}",
                    )
                )

    def _check_complete(self) -> None:
        command, present = (
            self.command,
            {name for g in self.options for name in (g.option.name, g.option.file_of and g.option.file_of.name)},
        )
        missing = [option for option in command.required if option.name not in present]
        if missing:
            hint = command.advice.get("") if not self.options.given else None
            bare = missing[0] in command.positional
            param = missing[0].metavar if bare else missing[0].flag
            error = LqlError(Fault.MISSING_ARGUMENT, f"The {missing[0].name} is missing.", param=param, hint=hint)
            self._fail(error, [[word for option in missing for word in (option.flag, option.metavar)]])
        elif command.one_of and not any(option.name in present for option in command.one_of):
            error = LqlError(Fault.MISSING_ARGUMENT, "Nothing to change was given.", param=command.one_of[0].flag)
            self._fail(error, [[option.flag, option.metavar] for option in command.one_of[:2]])
