"""Reading a written condition: `team = ENG and (assignee = me or due < friday)`.

The same grammar takes qualifiers (`label:Bug -label:x`), `key=value` pairs and the plain forms of JQL.
"""

import re
from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.model import dates, time_fields
from lql.model.conditions import operators, two_way
from lql.model.conditions.order import sort_keys
from lql.model.conditions.tree import (
    ALWAYS,
    ORDERINGS,
    Condition,
    SortKey,
    Term,
    TwoWay,
    Written,
    all_of,
    any_of,
    negation,
)
from lql.model.fields import Day, Field
from lql.model.kind import Kind
from lql.model.words import kebab, resembling

LONGEST = 4000
DEEPEST = 20

_NAME = r"[A-Za-z_][\w.-]*"
_SYMBOL = r"<=|>=|=<|=>|!=|<>|==|!~|~=|=~|[=<>~]"
_SYMBOLS = {"=<": "<=", "=>": ">=", "<>": "!=", "==": "=", "~=": "~", "=~": "~"}
_WORD_OPERATORS = {"contains": "~", "like": "~", "before": "<", "after": ">", "since": ">=", "eq": "=", "ne": "!="}
_WORD_OPERATORS |= {"neq": "!=", "lt": "<", "lte": "<=", "le": "<=", "gt": ">", "gte": ">=", "ge": ">="}
_AND, _OR, _ORDER_BY = r"and\b|&&?", r"or\b|\|\|?", r"(?:order|sort) +by\b"
_NEXT_TERM = rf"[-!]?{_NAME}\s*(?:{_SYMBOL}|:)|{_NAME}\s+(?:is\s|(?:not\s+)?in\s*[(\[])"
_NEXT_CLAUSE = rf"{_AND}|{_OR}|{_ORDER_BY}|limit\s+\d+\s*$|not\s|{_NEXT_TERM}"
_END_OF_VALUE = rf"\s+(?:{_NEXT_CLAUSE})|\s*(?:[()]|&&|\|\||[,;]\s*(?:{_NEXT_TERM})|$)"
_QUOTED = r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'"""
_QUOTED_OTHERWISE = r"""\\"(.*?)\\"|\\'(.*?)\\'|\u201c(.*?)\u201d|\u2018(.*?)\u2019"""
"""Quotes that were escaped once too often, and an editor's curly ones."""
_JQL_FUNCTIONS = {
    "currentuser": "me",
    "opensprints": "current",
    "futuresprints": "next",
    "now": "now",
    "startofday": "today",
    "endofday": "today",
    "endofweek": "eow",
    "endofmonth": "eom",
}
_AT_EDGES = {"start": {">": ">="}, "end": {"<": "<="}}
_SEARCHED = "text"
_RESOLUTION = "resolution"
_RESOLUTIONS = dict.fromkeys(("empty", "null", "none"), "open") | {"done": "completed", "wontdo": "canceled"}
"""JQL's resolutions as states. Unresolved, Fixed and the like are words for states already."""


class _SyntaxError(Exception):
    """A fault from `start` to `end` of the text, and what could stand there instead."""

    def __init__(self, message: str, start: int, end: int, replacements: Sequence[str] = ()) -> None:
        self.message, self.start, self.end, self.replacements = message, start, end, replacements


def parse_condition(kind: Kind, text: str) -> Written:
    """The condition in a text. An error gives the place of the fault, and has corrected texts as its candidates."""
    if len(text) > LONGEST:
        raise LqlError(Fault.INVALID_VALUE, f"The condition has {len(text)} characters; the limit is {LONGEST}.")
    if text.lstrip().startswith("{"):
        from lql.model.conditions.linear_json import parse_filter_json

        return Written(text, parse_filter_json(kind, text, DEEPEST))
    try:
        return _Parser(kind, text).written()
    except _SyntaxError as fault:
        corrected = [(text[: fault.start] + new + text[fault.end :]).strip() for new in fault.replacements]
        rest = text[fault.start : fault.start + 24].strip()
        place = f"At character {fault.start + 1} ({rest!r})" if rest else "At the end of the condition"
        candidates = [each for each in corrected if _parses(kind, each)]
        raise LqlError(Fault.INVALID_VALUE, f"{place}: {fault.message}", given=text, candidates=candidates) from None


def _parses(kind: Kind, text: str) -> bool:
    try:
        _Parser(kind, text).written()
    except _SyntaxError:
        return False
    return True


def quote(value: str) -> str:
    """The value as a condition must spell it."""
    return value if re.fullmatch(r"[\w./@+-]+", value) else '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'


def with_value_replaced(text: str, wrong: str, right: str) -> str:
    """The condition with a misspelt name corrected, wherever it stands as a value."""
    pattern = rf"""(["']){re.escape(wrong)}\1|(?<![\w.-]){re.escape(wrong)}(?![\w.-]|\s*(?:{_SYMBOL}|:))"""
    return re.sub(pattern, lambda found: f'"{right}"' if text.lstrip()[:1] == "{" else quote(right), text)


class _Parser:
    """Recursive descent. `not` binds tighter than `and`, and `and` than `or`; a space or a comma is `and`."""

    def __init__(self, kind: Kind, text: str) -> None:
        self._kind, self._text, self._at, self._depth = kind, text, 0, 0
        self._order: list[SortKey] = []
        self._two_way: list[TwoWay] = []
        self._last_compared: Field | None = None

    def written(self) -> Written:
        condition = ALWAYS if self._sees(_ORDER_BY) else self._alternatives()
        if self._take(_ORDER_BY):
            self._read_order(r"(?s).*")
        if self._take(r"\)"):
            raise _SyntaxError("this bracket was never opened.", self._at - 1, self._at, [""])
        if not self._sees(r"$"):
            raise self._fault("expected and, or, or the end.")
        return Written(self._text, condition, tuple(self._order), tuple(self._two_way))

    def _alternatives(self) -> Condition:
        parts = [self._requirements()]
        while self._take_joint(_OR):
            parts.append(self._requirements())
        return any_of(parts)

    def _requirements(self) -> Condition:
        parts: list[Condition] = []
        places: dict[str, int] = {}
        while not parts or self._take_joint(rf"{_AND}|[,;]") or not self._sees(rf"{_OR}|{_ORDER_BY}|\)|$"):
            key = self._sees(rf"(?!is:|no:|has:){_NAME}:(?![<>])")
            part = self._factor()
            # `state:Todo state:Backlog` means either, since an issue has one state.
            if key and _is_one_valued_choice(part) and places.setdefault(key[0], len(parts)) < len(parts):
                parts[places[key[0]]] = any_of([parts[places[key[0]]], part])
            else:
                parts.append(part)
        return all_of(parts)

    def _take_joint(self, pattern: str) -> bool:
        joint = self._take(pattern)
        if joint and self._sees(r"\)|$"):
            raise _SyntaxError(f"nothing follows {joint[0]!r}.", joint.start(), joint.end(), [""])
        return bool(joint)

    def _factor(self) -> Condition:
        if not (opening := self._take(r"not\b(?!-)|[-!(]")):
            return self._term()
        self._depth += 1
        if self._depth > DEEPEST:
            raise self._fault(f"conditions nest at most {DEEPEST} deep.")
        inner = self._alternatives() if opening[0] == "(" else negation(self._factor())
        if opening[0] == "(" and not self._take(r"\)"):
            raise self._fault(f"the bracket at character {opening.start() + 1} is not closed.", ")")
        self._depth -= 1
        return inner

    def _term(self) -> Condition:
        name = self._take(_NAME)
        if name is None:
            raise self._fault("expected a condition, such as priority >= high.")
        if self._text.startswith(":", self._at):
            self._at += 1
            return self._qualifier(name)
        if self._sees(rf"{_AND}|{_OR}|{_ORDER_BY}|[),;]|$|{_NEXT_TERM}") and not self._sees(r"is\s|not\s"):
            return self._named(name)
        return self._comparison(name)

    def _comparison(self, name: re.Match[str]) -> Condition:
        if symbol := self._take(_SYMBOL):
            operator = _SYMBOLS.get(symbol[0], symbol[0])
            if operator in ("=", "!=") and self._sees(r"[(\[]"):
                return self._negated_if(operator == "!=", self._one_of(name))
            return self._compared(name, operator)
        if verb := self._take(r"is\b(\s+not\b)?"):
            is_null = self._take(r"null\b")  # SQL's words, and no failed look-up
            return self._negated_if(
                bool(verb[1]), self._field(name).is_empty() if is_null else self._compared(name, "=")
            )
        words = "|".join(_WORD_OPERATORS)
        if not (verb := self._take(rf"(not\s+)?(in|between|{words})\b")):
            if self._is_named(name[0]):
                return self._named(name)
            self._field(name)
            raise self._fault(f"expected an operator after {name[0]}: =, !=, <, <=, >, >=, ~, in or is.", "= ")
        word = verb[2].lower()
        if word == "in":
            return self._negated_if(bool(verb[1]), self._one_of(name))
        if word != "between":
            return self._negated_if(
                bool(verb[1]), self._compared(name, _WORD_OPERATORS[word], strip="%" * (word == "like"))
            )
        return self._negated_if(bool(verb[1]), self._between(name))

    def _between(self, name: re.Match[str]) -> Condition:
        field, start = self._field(name), self._skip_spaces()
        first, _ = self._value(_END_OF_VALUE)
        if not self._take(_AND):
            raise self._fault("expected: between A and B.")
        self._skip_spaces()
        last, _ = self._value(_END_OF_VALUE)
        try:
            return field.between(first, last)
        except LqlError as error:
            raise _SyntaxError(error.message, start, self._at) from None

    def _one_of(self, name: re.Match[str]) -> Condition:
        """`(A, B)`. One value needs no brackets."""
        if not self._take(r"[(\[]"):
            return self._compared(name, "=")
        parts = [self._compared(name, "=", until=r"\s*(?:[,)\]]|$)")]
        while self._take(","):
            parts.append(self._compared(name, "=", until=r"\s*(?:[,)\]]|$)"))
        if not self._take(r"[)\]]"):
            raise self._fault("the list is not closed.", ")")
        return any_of(parts)

    def _qualifier(self, name: re.Match[str]) -> Condition:
        key = name[0].lower()
        if key in ("sort", "order"):
            self._read_order(r"[^\s()]*")
            return ALWAYS
        if key in ("is", "no", "has"):
            if (word := self._take(_NAME)) is None:
                raise self._fault(f"expected a word after {key}:")
            if key == "is":
                return ALWAYS if word[0] == self._kind.name else self._named(word)
            return self._negated_if(key == "no", self._field(word).is_set())
        parts = [self._compared(name, ":", until=rf'\s|[()]|$|,(?=["\']|{_NEXT_TERM})')]
        while self._text.startswith(",", self._at) and not self._sees(rf",\s*(?:{_NEXT_TERM})|,\s+(?!(?i:and|or)\b)\S"):
            self._at += 1
            parts.append(self._compared(name, ":", until=r"[\s(),]|$"))
        return any_of(parts)

    def _compared(
        self, name: re.Match[str], operator: str, *, until: str = _END_OF_VALUE, strip: str = ""
    ) -> Condition:
        """Read a value, and compare the named field with it. The operator `:` lets the value bring its own."""
        searched = self._searched(name)
        fields = searched or [self._field(name)]
        start, self._last_compared = self._skip_spaces(), fields[0]
        if edge := self._sees(r"(start|end)Of\w+\(\)"):  # these name a day here, and the whole of it is on one side
            operator = _AT_EDGES[edge[1].lower()].get(operator, operator)
        text, quoted = self._value(until)
        if strip and strip in text and not re.fullmatch(r"%[^%]+%", text):
            raise _SyntaxError("like finds a text anywhere, so it takes % only at both ends.", start, self._at)
        if name[0].lower() == _RESOLUTION:
            text, quoted = _RESOLUTIONS.get(re.sub(r"\W", "", text.lower()), text), False
        try:
            if operator == ":" and fields[0].is_past and (own := re.match("[<>]=?", text)):
                operator, text = own[0], text[own.end() :].strip()
            other = operators.field_named(self._kind, text) if fields[0].is_date else None
            if isinstance(fields[0], Day) and isinstance(other, Day) and "~" not in operator:
                return time_fields.compared(fields[0], operator, other)
            if fields[0].is_past and operator in ORDERINGS and dates.is_bare_duration(text):
                self._mark_two_way(name, fields[0], operator, text)
            is_tilde = "~" in operator and "~" in self._text[name.end() : start]  # `contains` takes any text as it is
            if is_tilde:
                operators.refuse_pattern(fields[0], text)
            if operator == ":":
                return any_of(operators.from_value(field, text, quoted=quoted) for field in fields)
            if searched and is_tilde and len(words := text.split()) > 1:
                self._two_way.append(two_way.of_words(self._text[name.start() : self._at]))
                each = all_of(any_of(operators.compare(field, "~", word) for field in fields) for word in words)
                return self._negated_if(operator == "!~", each)
            parts = [operators.compare(field, operator, text.strip(strip), quoted=quoted) for field in fields]
            return all_of(parts) if operator.startswith("!") else any_of(parts)
        except LqlError as error:
            wrong = error.given if error.given and error.given in text else text
            mended = [text.replace(wrong, candidate) for candidate in error.candidates]
            raise _SyntaxError(error.message, start, self._at, [quote(m) if quoted else m for m in mended]) from None

    def _mark_two_way(self, name: re.Match[str], field: Field, operator: str, duration: str) -> None:
        said, instant = self._text[name.start() : self._at], dates.after(duration).start
        if instant and not re.search(r"(?i)\s(before|after|since)\b", said):
            side = "before" if "<" in operator else "after"
            self._two_way.append(two_way.of_duration(said, field.name, side, duration, instant))

    def _searched(self, name: re.Match[str]) -> list[Field]:
        """The fields that `text` stands for: the name or title, and every free text."""
        if name[0].lower() != _SEARCHED or _SEARCHED in self._kind.fields:
            return []
        return [field for field in self._kind.fields.values() if field.is_text or field.name in ("name", "title")]

    def _value(self, until: str) -> tuple[str, bool]:
        """The text of a value, and whether it was quoted. Without quotes it may still be several words."""
        if quoted := self._take(_QUOTED):
            return re.sub(r"""\\(["'\\])""", r"\1", quoted[1] or quoted[2] or ""), True
        if quoted := self._take(_QUOTED_OTHERWISE):
            return quoted[quoted.lastindex or 0], True
        if mark := self._sees("[\"']"):
            last = len(self._text)
            raise _SyntaxError(f"the quote at character {mark.start() + 1} is not closed.", last, last, [mark[0]])
        if call := self._take(r"(\w+)\(\)"):
            if call[1].lower() not in _JQL_FUNCTIONS:
                raise _SyntaxError(f"there is no function {call[0]}.", *call.span())
            return _JQL_FUNCTIONS[call[1].lower()], False
        # The colon of a time of day starts no qualifier, so a value never ends inside a word.
        end = re.compile(until, re.IGNORECASE).search(self._text, self._at)
        text = self._text[self._at : end.start() if end else None]
        if not text or self._sees(rf"(?:{_AND}|{_OR})\s"):
            raise self._fault("expected a value.")
        self._at += len(text)
        return text, False

    def _field(self, name: re.Match[str]) -> Field:
        if field := operators.field_named(self._kind, "state" if name[0].lower() == _RESOLUTION else name[0]):
            return field
        known = [*self._kind.fields, *self._kind.conditions]
        near = resembling(name[0], known, 3) or resembling(name[0], [each.removesuffix("s") for each in known], 3)
        some = ", ".join([field.name for field in self._kind.fields.values() if field.filters] or self._kind.columns)
        raise _SyntaxError(
            f"there is no field {name[0][:40]!r}." + ("" if near else f" Some: {some}."), *name.span(), near
        )

    def _is_named(self, word: str) -> bool:
        return kebab(word) in self._kind.conditions or self._implied(word) is not None

    def _implied(self, word: str) -> Condition | None:
        """What a flag of this name selects by itself, as --open and --unassigned do."""
        for field in self._kind.fields.values():
            for option in field.filters:
                if value := option.implies.get(kebab(word)):
                    return field.is_set() if value == "all" else operators.compare(field, "=", value)
        return None

    def _named(self, word: re.Match[str]) -> Condition:
        """A word that is a condition by itself: `overdue`, `unassigned`, `open`, or a field that must be set."""
        if named := self._kind.conditions.get(kebab(word[0])):
            return named()
        implied = self._implied(word[0])
        if implied is not None:
            self._refuse_stray_value(word)
            return implied
        field = self._field(word)
        if self._text[: word.start()].endswith(":") or field.is_yes_or_no:
            return field.is_set()
        raise self._fault(f"expected an operator after {word[0]}: =, !=, <, <=, >, >=, ~, in or is.")

    def _refuse_stray_value(self, word: re.Match[str]) -> None:
        """`team = A and label = Bug or Feature` would take in every team's features."""
        field = self._last_compared
        if field is None or self._text[: word.start()].endswith(":"):
            return
        values = {option.implies.get(kebab(word[0])) for option in field.filters}
        if values - {None, "none", "me", "open", "closed", "all"}:
            message = f"{word[0]} is no part of the comparison before it. Write {field.name} in (A, B)."
            raise _SyntaxError(message, *word.span())

    def _read_order(self, pattern: str) -> None:
        keys = self._take(pattern)
        assert keys
        try:
            self._order += sort_keys(self._kind, keys[0].strip())
        except LqlError as error:
            mended = [keys[0].replace(error.given or "", candidate, 1) for candidate in error.candidates]
            raise _SyntaxError(error.message, *keys.span(), mended) from None

    @staticmethod
    def _negated_if(negate: bool, condition: Condition) -> Condition:
        return negation(condition) if negate else condition

    def _sees(self, pattern: str) -> re.Match[str] | None:
        """Match the pattern after any spaces, without moving on."""
        start = len(self._text) - len(self._text[self._at :].lstrip())
        return re.compile(pattern, re.IGNORECASE).match(self._text, start)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := self._sees(pattern):
            self._at = found.end()
        return found

    def _skip_spaces(self) -> int:
        self._take("")
        return self._at

    def _fault(self, message: str, *insertions: str) -> _SyntaxError:
        self._skip_spaces()
        return _SyntaxError(message, self._at, self._at, insertions)


def _is_one_valued_choice(condition: Condition) -> bool:
    return isinstance(condition, Term) and condition.operator == "=" and not condition.field.is_many
