"""Finding an option for each word that follows no flag."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.flags import Flags, Meaning
from lql.grammar.form import Form
from lql.grammar.rules import Rule
from lql.grammar.scanning import Bare, Flag
from lql.grammar.vocabulary import KNOWN_WORDS, PREPOSITIONS, VERBS, canonical
from lql.model import dates, values
from lql.model.options import Option, switch

_PAIR = r"(?s)([A-Za-z][\w.-]{1,40})(?:(\+?=)|(:)(?!\s|//))(.*)"
_MARKED_LABEL = r"\+[A-Za-z][\w/-]*|-[A-Z][a-z]\w+"
SWITCHED_OFF = switch("switched-off")
"""Stands for `archived=false`, which gives no value."""
_LOOKED_UP = (values.name, values.slug, values.person)
_NEVER_A_WHOLE_TEXT = ("list", "view", "create", "update", "delete", "last", "mine", "reply", "resolve", "unresolve")
_SAFE_TO_DROP = ("in", "for", "of", "on", "with", "to", "as")
"""Before a team, a state or `me`, these leave a list's meaning as it is. `by` and `from` do not."""


def is_text(option: Option[Any]) -> bool:
    return option.prose or option.name == "title"


def with_texts_joined(
    flags: Sequence[Flag], bare: Sequence[Bare], form: Form, known: Flags, takes_pairs: bool
) -> tuple[list[Flag], list[Bare]]:
    """Return the flags, with the pairs among the bare words, and the words that are left.

    On a write, words that follow a flag's one-word text give a second reading: a text whose quotes are missing.
    """
    flags, bare = _with_pairs(list(flags), bare, form, known) if takes_pairs else (list(flags), list(bare))
    short = {at for at, flag in enumerate(flags) if is_text(flag.meanings[0].option) and len(flag.value.split()) == 1}
    trailing = [each for each in bare if each.after in short]
    if not (trailing and form.command.writes and form.either((False, True))):
        return flags, bare
    form.apply(Rule.JOINED_TEXT, trailing[0].word)
    texts: dict[int, list[str]] = {}
    for each in trailing:
        texts.setdefault(each.after, [flags[each.after].value]).append(each.word)
    joined = [flag._replace(value=" ".join(texts[at])) if at in texts else flag for at, flag in enumerate(flags)]
    return joined, [each for each in bare if each.after not in short]


def with_names_joined(flags: Sequence[Flag], bare: Sequence[Bare], form: Form) -> tuple[list[Flag], list[Bare]]:
    """Join `--project Mobile App`. It is for a line that has no other place for those words."""
    names: dict[int, list[str]] = {}
    others = []
    for each in bare:
        is_plain = each.word.isalnum() and each.word not in PREPOSITIONS
        option = _option_before(each, flags)
        if (
            option
            and is_plain
            and option.parse in _LOOKED_UP
            and option.metavar in ("NAME", "USER")
            and option.name != "agent"
        ):
            names.setdefault(each.after, [flags[each.after].value]).append(each.word)
            form.apply(Rule.JOINED_NAME, each.word)
        else:
            others.append(each)
    return [flag._replace(value=" ".join(names.get(at, [flag.value]))) for at, flag in enumerate(flags)], others


def _option_before(word: Bare, flags: Sequence[Flag]) -> Option[Any] | None:
    """The option whose value the word may continue. In `--no-label Bug`, Bug is not one more label."""
    return flags[word.after].meanings[0].option if word.after >= 0 and not flags[word.after].is_implied else None


def _with_pairs(flags: list[Flag], bare: Sequence[Bare], form: Form, known: Flags) -> tuple[list[Flag], list[Bare]]:
    """Take `key=value`, `key:value` and `+Label` as flags; where no text is wanted, also `key value`."""
    flagged = {meaning.option.name for flag in flags for meaning in flag.meanings}
    flagged |= {meaning.option.file_of.name for flag in flags for meaning in flag.meanings if meaning.option.file_of}
    slots = [slot for slot in form.command.positional if slot.name not in flagged]
    wants_text = any(slot.fits is None for slot in slots)
    pairs: list[Flag] = []
    others: list[Bare] = []
    at, after = 0, None
    while at < len(bare):
        each, at = bare[at], at + 1
        following = bare[at].word if at < len(bare) and not wants_text else None
        if pair := None if each.literal or each.orphan else _pair(each.word, following, form, known):
            at += pair.token == each.word and following == pair.value and each.word.isalpha()
            pairs.append(pair)
            after = each.after, len(flags) + len(pairs) - 1
        else:
            others.append(each._replace(after=after[1]) if after and after[0] == each.after else each)
    filled = {pair.meanings[0].option.name for pair in pairs}
    if wants_text and len(others) < len(slots) and pairs:
        # `comment PROD-42 state=Done` is the text. `create title=Fix` may be too.
        names_slot = any(slot.name in filled and slot.fits is None for slot in slots)
        if len(pairs) == 1 and not (names_slot and "=" in pairs[0].token and form.either((True, False))):
            return flags, list(bare)
    for pair in pairs:
        form.apply(Rule.PAIR, pair.token)
        form.apply(pair.meanings[0].rule, pair.token)
    return [*flags, *pairs], others


def _pair(word: str, following: str | None, form: Form, known: Flags) -> Flag | None:
    if re.fullmatch(r"\+[A-Z]+", word) and form.command.is_harmless:  # taskwarrior's +OVERDUE
        switches = [each for each in known.declared(word[1:].lower()) if each.option.is_switch]
        if switches:
            return Flag(word, switches, "")
    if re.fullmatch(_MARKED_LABEL, word) and known.declared("label"):
        if form.command.is_harmless and known.declared("where"):  # each must hold, unlike several of --label
            return Flag(word, known.declared("where"), f"{word[0].strip('+')}label:{word[1:]}")
        named = known.declared("label" if word[0] == "+" else "remove-label")
        return Flag(word, named, word[1:]) if named else None
    if found := re.fullmatch(_PAIR, word):
        key, value = found[1].replace(".", "-"), found[4]
    elif following is not None and word.isalpha() and len(word) > 1 and word != "in":
        key, value = word, following
    else:
        return None
    if found and found[2] and (found[2] == "+=" or key.endswith("-")):  # labels+=Bug, labels-=Bug
        adding = next((each.option for each in known.meanings(key.rstrip("-")) if each.option.many), None)
        if not (adding and adding.opposite.startswith("remove-")):
            return None
        key = adding.name if found[2] == "+=" else adding.opposite
    if key.endswith("-none") and not value:  # assignee.none:
        key, value = key.removesuffix("-none"), "none"
    meanings = known.meanings(key)
    if not meanings or (meanings[0].option.prose and found and found[3] and " " in value):
        return None  # "Note:fixed in staging" is a text
    if meanings[0].takes_value:
        return Flag(word, meanings, value)
    if not found or value.lower() not in ("true", "false"):
        return None
    meaning = meanings[0] if value.lower() == "true" else known.negation(meanings[0])
    if meaning is None and meanings[0].implied is None:
        return Flag(word, [Meaning(SWITCHED_OFF)], "")
    return meaning and Flag(word, [meaning._replace(implied=None)], meaning.implied or "")


def place(bare: Sequence[Bare], flags: Sequence[Flag], form: Form, *, is_exact: bool) -> None:
    _Placer(_without_orphans(bare, form), flags, form, is_exact).place_all()


def _without_orphans(bare: Sequence[Bare], form: Form) -> Sequence[Bare]:
    """The word after an unknown flag was probably its value, unless the command cannot do without it."""
    needed = [slot for slot in form.command.positional if slot in form.command.required and not form.has(slot)]
    others = [each for each in bare if not each.orphan]
    return others if len(others) >= len(needed) else bare


class _Placer:
    """Gives each bare word to the likeliest option. A word with none may be the rest of the value before it."""

    def __init__(self, bare: Sequence[Bare], flags: Sequence[Flag], form: Form, is_exact: bool) -> None:
        self._bare, self._flags, self._form, self._is_exact = bare, flags, form, is_exact
        self._command = form.command
        self._at = 0
        self._last: Option[Any] | None = None
        self._in_list: list[Bare] = []

    def place_all(self) -> None:
        while self._at < len(self._bare):
            each = self._bare[self._at]
            self._at += 1
            if self._skip_joining_word(each):
                continue
            word = self._with_second_word(each)
            option = next(self._takers(each._replace(word=word)), None)
            if option is None:
                return self._refuse(word)
            self._give(self._or_flag_before(each, option), each._replace(word=word))
        return None

    @property
    def _next_word(self) -> str | None:
        return self._bare[self._at].word if self._at < len(self._bare) else None

    def _open_slots(self) -> list[Option[Any]]:
        return [slot for slot in self._command.positional if self._form.is_open(slot)]

    def _skip_joining_word(self, each: Bare) -> bool:
        """Pass over `and` between two issues, and a preposition that can be nobody's text, as in `list in PROD`."""
        following, slots = self._next_word, self._open_slots()
        if each.literal or following is None or each.word not in ("and", *PREPOSITIONS):
            return False
        if each.word == "and":
            is_list = self._last in slots and values.names_issue(following) and all(slot.fits for slot in slots)
            is_pair = self._command.name in ("relate", "unlink") and values.names_issue(following)
            if is_list or is_pair:
                self._form.apply(Rule.JOINING_WORD, each.word)
            return is_list or is_pair
        is_first = self._at == 1 and each.word in ("to", "on", "for") and values.names_issue(following)
        if is_first and slots[1:] and slots[1].prose and len(self._bare) > 2:  # add comment to PROD-42 "Done"
            self._form.apply(Rule.JOINING_WORD, each.word)
            return True
        leads_on = any(option.fits and option.fits(following) for option in (*slots, *self._command.spare))
        if not (leads_on and all(slot.fits for slot in slots)):
            return False
        if self._command.is_harmless and each.word not in _SAFE_TO_DROP:
            return False
        self._form.apply(Rule.DROPPED_WORD, each.word)
        return True

    def _with_second_word(self, each: Bare) -> str:
        """`blocked by` and `in progress` are one value."""
        joined = f"{each.word} {self._next_word}"
        if self._next_word is None or each.literal or len(joined) > 30 or not joined.replace(" ", "").isalpha():
            return each.word
        if any(slot.fits is None for slot in self._open_slots()):
            return each.word
        if not any(o.fits and o.fits(joined) and not o.prose for o in (*self._open_slots(), *self._command.spare)):
            return each.word
        self._form.apply(Rule.JOINED_NAME, joined)
        self._at += 1
        return joined

    def _takers(self, each: Bare) -> Iterator[Option[Any]]:
        """The options that could take the word, likeliest first."""
        word, command, form, slots = each.word, self._command, self._form, self._open_slots()
        unfilled = [slot for slot in slots if not form.has(slot)]
        surplus = len(self._bare) - self._at >= len(unfilled) and not each.literal
        spare = [option for option in command.spare if surplus and form.is_open(option)]
        if word.isdigit() and each.after >= 0 and command.writes:  # in `PROD-42 --priority high 3`, no second issue
            slots = unfilled
        yield from (slot for slot in unfilled + slots if slot.fits and (slot.fits(word) or (word == "-" and slot.many)))
        yield from (option for option in spare if option.fits and option.fits(word))
        for slot in unfilled[:1]:  # a malformed identifier is better refused as one than taken for text
            later = (other.word for other in self._bare[self._at : self._at + len(unfilled)])
            if slot.fits and slot in command.required and not surplus and not any(map(slot.fits, later)):
                yield slot
        yield from (option for option in (*slots, *spare) if not option.fits)
        if not (self._last and self._last.prose and command.writes):  # else the text was given to the wrong slot
            yield from unfilled
        before = _option_before(each, self._flags)
        if before and before.many and (before.name.endswith(("label", "labels")) or values.names_issue(word)):
            yield before

    def _or_flag_before(self, each: Bare, option: Option[Any]) -> Option[Any]:
        """In `update A --blocks B C`, C may be changed or blocked. All such words after one flag go the same way."""
        before = _option_before(each, self._flags)
        if not (before and before.many and before.parse is values.issue and option.parse is values.issue_or_stdin):
            return option
        if self._at > 1 and self._bare[self._at - 2].after == each.after and self._last:
            return self._last
        return self._form.either((before, option)) if self._form.has(option) else option

    def _give(self, option: Option[Any], each: Bare) -> None:
        self._doubt_split_list(option, each)
        form, word, self._last = self._form, each.word, option
        is_free = option in self._command.positional and option.fits is None
        if is_free and self._command.writes and not each.literal:
            is_before_target = any(not form.has(slot) for slot in self._command.positional if slot is not option)
            is_verb = canonical(word) in (VERBS if is_before_target else _NEVER_A_WHOLE_TEXT)
            is_verb = is_verb and (is_before_target or self._next_word is None)
            if option.prose and is_verb:
                advice = f"To post that word, put {option.flag} before it. For the other commands: lql help comment"
                form.apply(Rule.VERB_AS_TEXT, word, advice)
            if not (option.prose or self._is_exact) and values.names_issue(word) and not values.is_uuid(word):
                message = f"{word[:60]} is an issue, not the {option.name} that {self._command.name} takes."
                form.unplaced += 1
                form.fail(LqlError(Fault.UNEXPECTED_ARGUMENT, message, param=word[:60]))
        if is_free and not option.many:
            word = self._with_rest(option, each)
        form.give(option, word)

    def _doubt_split_list(self, slot: Option[Any], each: Bare) -> None:
        """In `relate A B blocks C` and `relate A B --blocks C`, B is likelier a second subject than an object."""
        slots = self._command.positional
        if not (self._command.writes and slot.many and slot in slots[1:] and slot.parse is values.issue):
            return
        first, *_ = self._in_list = [*self._in_list, each]
        is_split = first is not each and (self._last is not slot or first.after != each.after)
        if is_split or any(flag.meanings[0].option is slot for flag in self._flags[each.after + 1 :]):
            advice = f"Name one issue first, and the others after the type. See: lql {self._command.name} --help"
            self._form.apply(Rule.SPLIT_LIST, first.word, advice)

    def _with_rest(self, slot: Option[Any], first: Bare) -> str:
        """Return the value of a free slot. If words follow that nothing else could take, its quotes may be missing."""
        rest = [each.word for each in takewhile(lambda each: each.after == first.after, self._bare[self._at :])]
        others = [each for each in self._open_slots() if each is not slot and not self._form.has(each)]
        if not rest or others:
            return first.word
        spare = [option for option in self._command.spare if self._form.is_open(option)]
        if len(rest) <= len(spare) and all(any(not o.fits or o.fits(word) for o in spare) for word in rest):
            return first.word
        words = [first.word, *rest]
        is_name = slot.parse in _LOOKED_UP and not self._command.name.endswith("create")
        has_issue = any(map(values.names_issue, words if is_name or not self._is_exact else words[:1]))
        if not slot.prose and (has_issue or first.word in KNOWN_WORDS):
            return first.word
        if slot.prose and first.word in _NEVER_A_WHOLE_TEXT and len(rest) == 1:  # `comment PROD-1 reply Agreed`
            return first.word
        if slot.name == "name" and any(map(self._may_be_other_value, words)):  # `labels create Bug red`
            return first.word
        if slot.prose and all(map(values.names_issue, words[:-1])):  # `comment PROD-1 PROD-2 Shipped` is on both
            return first.word
        if not is_name and self._gives_second_text(slot, first.word, rest):
            return first.word
        if any(" " in word for word in words) and (is_name or rest[1:]):  # the caller knows how to quote
            return first.word
        self._form.apply(Rule.JOINED_NAME if is_name else Rule.JOINED_TEXT, rest[0])
        self._at += len(rest)
        return " ".join([first.word, *rest])

    def _may_be_other_value(self, word: str) -> bool:
        parsers = {option.parse for option in self._command.options} & {values.color, dates.day}
        return values.is_team_key(word) or any(values.accepts(parse)(word) for parse in parsers)

    def _gives_second_text(self, slot: Option[Any], title: str, rest: Sequence[str]) -> bool:
        """`create "Fix it" "It is broken"` gives a description. After a single word, quotes may be missing instead."""
        second, form = self._command.stdin and self._command.stdin.option, self._form
        if not second or second is slot or form.has(second) or len(rest) > 1:
            return False
        are_quoted = " " in title and " " in rest[0]
        if not are_quoted and form.either((False, True)):
            return False
        form.apply(Rule.OTHER_NAME if are_quoted else Rule.SECOND_TEXT, rest[0])
        self._at += 1
        form.give(second, rest[0])
        return True

    def _refuse(self, word: str) -> None:
        self._form.unplaced += len(self._bare) - self._at + 1
        self._form.fail(LqlError(Fault.UNEXPECTED_ARGUMENT, f"{word[:60]!r} has no place here.", param=word[:60]))
