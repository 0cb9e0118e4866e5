"""Which task or issue a number, a title or an identifier means."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import product, takewhile
from typing import NamedTuple

from lql.sheets.task_references import A_TASK, IDENTIFIER, LABEL, NAMING, NUMBERS, REMARK, SEPARATOR, without_addresses
from lql.sheets.task_wording import OF_ORDER, Wording, after_lead_in, title_key, words_of

_DENIAL = re.compile(
    r"(?i)\?|\b(?:(?:un)?block(?:s|ing)|(?:required|needed) by|depends? on (?:this|it)|not|no longer|except|parallel"
    r"|optional|maybe|previously|formerly|removed|dropped|resolved|or)\b"
)
_EXCEPT = re.compile(r"(?i)[\s,;(]*\b(?:except(?: for)?|excluding|but(?: not)?|not|other than|apart from|without) ")
_SAID_OF_A_TASK = re.compile(r" (?:and|or|is|are|has|have|being|lands|ships|merges|to be)\b")
"""What follows the number of a task, and never an amount."""
_LISTED = re.compile(r"\d[\d.]*(?:,| and| or)")
_STYLE = re.compile(r"[*`\"]|(?<![^\W_])_|_(?![^\W_])")
_GLOSS = re.compile(r":? (?:\(\w[^()]*\)|\w[^()]*(?<=\w))")
_LOWER_CASE_ISSUE = re.compile(r"(?<![\w/.-])[a-z]{2,5}-\d+(?![\w/-]|\.\w)")
_WORDS_BETWEEN, _LONGEST_CITED = 3, 20
_NOTHING = ("", "none", "nothing", "n/a", "no")


class Cited(NamedTuple):
    """Some `words` that give a task blockers, and the refs and identifiers that they name.

    Those that fit several tasks name none. Those that are not `is_own` stand under another task, or under none.
    """

    words: str
    names: tuple[str, ...]
    is_ambiguous: bool = False
    is_own: bool = True


def says_more(clause: str, cited: Iterable[Cited]) -> bool:
    """Whether a "depends on" has any word besides those and its references, which the relations stand for."""
    pieces = [each.words for each in cited]
    whole = [each for each in pieces if NUMBERS.fullmatch(each) or not (NUMBERS.match(each) or LABEL.match(each))]
    said = without_addresses(after_lead_in(clause)).strip(" *_.)]")
    is_left_over = Counter(word for word in words_of(said) if word != "and") - Counter(words_of(" ".join(whole)))
    return bool(is_left_over) and said.lower() not in _NOTHING


class _AmbiguousError(Exception):
    """A number or a title fits several tasks equally well."""


class Names:
    """Finds the task that a number or a title means.

    `numbers` are those that an ordered list gives its items, and `places` the headings and parent of each task.
    The `issues` are identifiers that never mean a task.
    """

    def __init__(
        self,
        refs: Sequence[str],
        words: Sequence[Wording],
        numbers: Sequence[str],
        places: Sequence[tuple[object, object]],
        no_issues: Container[str],
        issues: Container[str],
    ) -> None:
        self.refs, self._words, self._no_issues = refs, words, no_issues
        self._places, self._issues = places, issues
        self._said = dict(zip(refs, words, strict=True))
        self._numbers = [said.label or number for said, number in zip(words, numbers, strict=True)]
        self._numbered: dict[str, list[int]] = {}
        self._titled: dict[str, list[int]] = {}
        for at, (said, number) in enumerate(zip(words, self._numbers, strict=True)):
            self._numbered.setdefault(number, []).append(at)
            self._titled.setdefault(title_key(said.title), []).append(at)
        self._numbered.pop("", None)
        self._titled.pop("", None)
        self._counts_afresh = any(numbers) or len(next(iter(self._numbered.values()), ())) > 1

    def numbered_above(self, at: int) -> str | None:
        """The ref of task 2, for task 2.1."""
        number = self._words[at].label or ""
        if self._is_version(at, number):
            return None
        while number := number.rpartition(".")[0]:
            if (above := _nearest(self._numbered.get(number), at)) is not None and above < at:
                return None if self._starts_afresh_between(above, at) else self.refs[above]
        return None

    def _starts_afresh_between(self, above: int, at: int) -> bool:
        """Whether task `at` is in a later stage, which has used a number of the stage of `above` again."""
        headings = self._places[at][0]
        if self._places[above][0] == headings:
            return False
        beside = takewhile(lambda each: self._places[each][0] == headings, range(at - 1, above, -1))
        return any(self._numbered[label][0] <= above for each in beside if (label := self._words[each].label))

    def _is_version(self, at: int, number: str) -> bool:
        """As in "2.0 release notes": the title reads on from the number, which is in no series."""
        stem, _, last = number.rpartition(".")
        if last == "1" or not re.match(rf"{re.escape(number)} [a-z]", self._words[at].title):
            return False
        return not any(other != number and other.rpartition(".")[0] == stem for other in self._numbered)

    def blockers(self, at: int) -> tuple[list[Cited], tuple[str, ...]]:
        """Return what a task says that it depends on, and the words that name no task and no issue."""
        pieces = (each for need in self._words[at].needs for each in self._pieces(need, at))
        cited = [each for each in pieces if each.names or each.words.lower().partition(" (")[0] not in _NOTHING]
        unmatched = [*self._words[at].doubts, *(each.words for each in cited if not each.names)]
        others = [each._replace(names=tuple(name for name in each.names if name != self.refs[at])) for each in cited]
        return others, tuple(unmatched)

    def of_stage(self, need: str, at: int) -> list[Cited]:
        """The blockers in those words, for the stage that starts with task `at`."""
        return [each for each in self._pieces(need, at) if each.words.lower().partition(" (")[0] not in _NOTHING]

    def beside_order(self, line: str) -> list[list[str]]:
        """For each reference that stands with a word such as "after" or "blocks", the tasks or issue that it fits."""
        found: list[Sequence[int]] = []
        issues: list[list[str]] = []
        line = _LOWER_CASE_ISSUE.sub(lambda name: name[0].upper(), line)
        for word in OF_ORDER.finditer(line):
            before, after = line[max(word.start() - 300, 0) : word.start()], line[word.end() : word.end() + 300]
            for said in (*NAMING.finditer(before), *NAMING.finditer(after)):
                is_next = said.string is after and len(words_of(_LISTED.sub("", after[: said.start()]))) < 2
                places = self._called(said["number"], said["noun"])
                rest = after[said.end() :]
                is_amount = not _SAID_OF_A_TASK.match(rest) and all(self._is_amount(rest, each) for each in places)
                found += [places] * bool(not said[0][0].isdigit() or (is_next and not is_amount))
                issues += [[name] for name in self._issue(said["number"]) if name not in self._no_issues]
            earlier, later = words_of(before), words_of(after)
            for skip, size in product(range(_WORDS_BETWEEN), range(1, _LONGEST_CITED)):
                runs = later[skip : skip + size], earlier[: len(earlier) - skip][-size:]
                found += [self._titled.get(" ".join(run), ()) for run in runs if len(run) == size]
        return [[self.refs[at] for at in places] for places in found if places] + issues

    def mentioned(self, text: str, unmatched: Sequence[str], at: int) -> set[str]:
        """What an item names, in any sense. A bare number or a title counts only among its `unmatched` blockers."""
        unclear = ", ".join(unmatched)
        numbers = [each[0] for each in NUMBERS.finditer(text) if not each[0][0].isdigit()]
        numbers += [each[0] for pattern in (NUMBERS, NAMING) for each in pattern.finditer(unclear)]
        words = words_of(unclear)
        runs = (" ".join(words[n : n + size]) for n, size in product(range(len(words)), range(1, _LONGEST_CITED)))
        titled = {self.refs[each] for run in runs for each in self._titled.get(run, ())}
        return titled.union(*(self._cited(each.lstrip("#"), at, self._by_number).names for each in numbers))

    def _cited(self, words: str, at: int, *ways: Callable[[str, int], Iterable[str]]) -> Cited:
        """What the first of the `ways` that finds anything takes the words for."""
        try:
            return Cited(words, next(filter(None, (tuple(way(words, at)) for way in ways)), ()))
        except _AmbiguousError:
            return Cited(words, (), is_ambiguous=True)

    def listed(self, words: str, at: int | None = None) -> list[str]:
        """The tasks in a list of numbers and ranges, and none if anything else is in it.

        From task `at`, a number that recurs may mean the one beside it. From outside the tasks, it means none.
        """
        at = -1 if at is None else at
        members = filter(None, map(str.strip, SEPARATOR.split(words)[::2]))
        each = [self._cited(member, at, self._by_number).names for member in members]
        found = [name for named in each for name in named]
        return found if all(each) and self._said.keys() >= {*found} and self._is_list(words, at) else []

    def _is_list(self, words: str, at: int) -> bool:
        """Whether the words are references with separators between them, and nothing else."""
        parts = ["", *SEPARATOR.split(_STYLE.sub("", words).strip().removesuffix("."))]
        return ". " not in parts and all(
            self._is_reference(member.strip(" '[]"), at) if member.strip() else separator not in ("+", "&", "and")
            for separator, member in zip(parts[::2], parts[1::2], strict=True)
        )

    def _without_remark(self, words: str) -> str:
        """One that is a title stays, so that "2: Mix" must be task 2."""
        words = _STYLE.sub("", words)
        return REMARK.sub(lambda said: f" ({title_key(said[0])})" * (title_key(said[0]) in self._titled), words)

    def _is_reference(self, words: str, at: int) -> bool:
        """A title, or a number or range. Only words of its own title may follow that, as in "T012 (User model)"."""
        if not (number := NUMBERS.match(words)):
            cited = self._cited(words, at, self._by_title, self._by_number)
            return bool(cited.names or cited.is_ambiguous)
        if not (gloss := words[number.end() :]):
            return True
        named = self._cited(words, at, self._by_title, self._by_number).names
        known = {word for name in named if name in self._said for word in words_of(title_key(self._said[name].title))}
        return bool(_GLOSS.fullmatch(gloss)) and {*words_of(gloss)} <= known | {"the"}

    def blocked(self, words: str, at: int) -> tuple[list[str], bool]:
        """The tasks and issues that the words after "blocks" name, and whether that is all they say."""
        if named := self.listed(words, at) or [*self._cited(words, at, self._by_title).names]:
            return named, True
        members = [*filter(None, map(str.strip, re.split(r"[,&]|\band\b", words)))]
        each = [self._cited(member, at, self.listed, self._by_title).names or self._issue(member) for member in members]
        if all(each):
            return [name for named in each for name in named], True
        return [], words.partition(" (")[0].strip(" *_").lower() in _NOTHING

    def _issue(self, words: str) -> list[str]:
        name = words.partition(" (")[0].strip("`")
        return [name] if IDENTIFIER.fullmatch(name) and name not in self._numbered else []

    def _pieces(self, need: str, at: int) -> Iterator[Cited]:
        """Each member of a list of blockers, with what it names. Once the words turn to something else, none counts.

        A task's number means something only in its plan and stage, so it counts only where nothing may qualify it.
        """
        head, *rest = _EXCEPT.split(need, maxsplit=1)
        whole = self._cited(need, at, self._by_title)
        is_title = whole.names or whole.is_ambiguous
        if rest and any(each["last"] for each in NUMBERS.finditer(head)) and not is_title:
            excepted = self.listed(rest[0].strip(" *_.)]"), at)
            if not excepted:  # the range is not meant whole, and what it lacks is unknown
                yield Cited(need, ())
                return
            for each in self._pieces(head, at):
                names = tuple(name for name in each.names if name not in excepted)
                yield each._replace(words=f"{each.words} except {rest[0]}", names=names)
            return
        parts, has_turned = ["", need] if is_title else ["", *SEPARATOR.split(need)], False
        is_strict = self._is_list(need, at) or self._is_list(self._without_remark(need), at)
        for separator, words in zip(parts[::2], parts[1::2], strict=True):
            piece = words.strip(" \t*_`\"'.[]-\u2013\u2014")
            cited = self._cited(piece, at, self._by_title)
            if not (cited.names or cited.is_ambiguous or _DENIAL.search(piece)):
                cited = self._cited(self._without_remark(piece), at, self._by_title)
            if piece and not (cited.names or cited.is_ambiguous):
                cited = self._cited(piece, at, self._by_number)
                named = cited.names or cited.is_ambiguous
                is_sentence = separator in (";", ". ", "|") and not NUMBERS.fullmatch(piece.partition(" (")[0])
                is_about_others = not named and (A_TASK.search(piece, 1) or re.search(r":\W*\d", piece))
                has_turned |= bool(is_sentence or _DENIAL.search(piece) or is_about_others)
                if not is_strict:
                    cited = Cited(piece, tuple(name for name in cited.names if name not in self._said))
            yield Cited(piece, ()) if has_turned else cited

    def _by_title(self, words: str, at: int) -> list[str]:
        is_numbered = (number := NUMBERS.match(words)) and number["number"] in self._numbered
        fitting = () if is_numbered or words in self._issues else self._titled.get(title_key(words), ())
        found = self._meant([each for each in fitting if "?" not in words or "?" in self._words[each].title], at)
        return [] if found is None else [self.refs[found]]

    def _by_number(self, words: str, at: int) -> Iterator[str]:
        """Numbers count at the start only: "Phase 2", "Python 3" and "2 servers" are not tasks."""
        if words in self._issues:
            yield words
            return
        if not (found := NUMBERS.match(_STYLE.sub("", words))):
            return
        ends = (self._called(number, found["noun"]) for number in found.group("number", "last"))
        first, last = (self._meant(each, at, may_recur=self._counts_afresh) for each in ends)
        if found["last"] and (first is None or last is None):  # half a range would pass for the whole
            return
        if first is not None and re.match(r"#\d", found[0]) and not self._is_in_series(at, first):
            return
        if first is not None:
            depth = max(found[end].count(".") for end in ("number", "last") if found[end])  # 2-4 does not name 2.1
            within = (
                n for n in range(first, (first if last is None else last) + 1) if self._is_called(n, found["noun"])
            )
            yield from (self.refs[n] for n in within if (self._words[n].label or "").count(".") <= depth)
        elif IDENTIFIER.fullmatch(found["number"]) and found["number"] not in self._no_issues:
            yield found["number"]

    def _is_in_series(self, at: int, other: int) -> bool:
        """Whether one count runs through both tasks. From anywhere else, "#2" may be a number on GitHub."""
        if at < 0 or not self._numbers[at][:1].isdigit():
            return False
        twins = {self._places[each][0] for each in self._numbered[self._numbers[at]]}
        return self._places[other][0] not in twins - {self._places[at][0]}

    def _is_amount(self, after: str, at: int) -> bool:
        """A bare number before a word, as in "1 GB", counts something, unless that word begins its task's title."""
        word = re.match(r"%|\s+([^\W\d]+)\b", after)
        return bool(word and title_key(word[0]) != title_key(self._words[at].title).partition(" ")[0])

    def _called(self, number: str, noun: str | None) -> Sequence[int]:
        """The tasks of that number. Those whose titles have the noun too come before those that have none."""
        places = self._numbered.get(number, [])
        fitting = [at for at in places if self._is_called(at, noun)] if noun else places
        return [at for at in fitting if noun and noun.lower() in self._words[at].title[:12].lower()] or fitting

    def _meant(self, fitting: Sequence[int], at: int, *, may_recur: bool = True) -> int | None:
        """Of several tasks, the only one under the headings of task `at`, or else the only one under its parent."""
        fitting = [each for each in fitting if each != at]
        for depth in (1, 2) if may_recur and at >= 0 else ():
            fitting = [each for each in fitting if self._places[each][:depth] == self._places[at][:depth]] or fitting
        if len(fitting) > 1:
            raise _AmbiguousError
        return next(iter(fitting), None)

    def _is_called(self, at: int, noun: str | None) -> bool:
        """Where the checkboxes are steps, "Task 2" is a heading."""
        label = LABEL.match(self._words[at].title)
        return not (noun and label and label["noun"]) or label["noun"].lower() == noun.lower()


def _nearest(places: Sequence[int] | None, at: int) -> int | None:
    """Numbers and titles may start afresh in each stage, so the last one above is meant, or else the next below."""
    if not places:
        return None
    above = bisect_left(places, at)
    return places[above - 1] if above else next((place for place in places[:2] if place != at), None)
