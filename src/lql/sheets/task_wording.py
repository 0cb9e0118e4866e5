"""What the words of a Markdown task say: its number, its title, and what it depends on."""

import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import product, takewhile
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_TITLE = 255
_NUMBER = r"(?:[A-Z]{1,5}-?)?\d{1,4}(?:\.\d{1,3})*[a-z]?"
_NOUN = r"(?i:(?:(?P<noun>task|step|item)s? ?)?)#?"
_LABEL = re.compile(rf"[^\w`]*{_NOUN}(?P<number>{_NUMBER})(?:[.:)\]]+(?!\d)|(?=\s))")
_NUMBERS = re.compile(
    rf"(?!\d+ (?!to |through )[a-z]){_NOUN}(?P<number>{_NUMBER})"
    rf"(?: ?(?:[-\u2013\u2014~]|\.\.+|to|through) ?(?P<last>{_NUMBER}))?(?!\w|\.\d)"
)
_IDENTIFIER = re.compile(r"[A-Z][A-Z0-9]{0,6}-[1-9]\d*")
_URL = r"(?:https?://)?linear\.app/[\w-]+/issue/([A-Za-z0-9]+-\d+)(?:[/?#][\w/?#=%-]*)?"
_LINK = re.compile(rf"\[[^\[\]\n]*\]\({_URL}\)|<?{_URL}>?")
_SAYS = (
    r"(?:depend(?:s|ent)\s+(?:up)?on|blocked[ -](?:by|on)|"
    r"(?<![a-z] )(?:depends|dependenc(?:y|ies)|deps?|prerequisites?)(?=[*_]*:))"
)
_SIGN = r"[\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f?"
"""An arrow or an emoji, which sets a clause off as a dash does."""
_NEXT_FIELD = r"(?<=[\d*_])[ \t]{1,8}[*_]{1,3}[a-z][a-z /-]{0,24}[*_]*:"
"""Where a line of several fields goes on, as in `_Depends: 2_ _Requirements: 1.1, 1.2_`."""
_DEPENDS = re.compile(
    rf"(?i)(?<![a-z])(?<!not )(?<!longer ){_SAYS}[*_]*:?[*_]*[ \t]*((?:(?!{_NEXT_FIELD})[^()\n]|\([^()\n]*\))*)"
)
_BRACKETED = re.compile(rf"(?i)[*_]?(?:\([*_]*{_SAYS}(?:[^()]|\([^()]*\))*\)|\[{_SAYS}[^\[\]]*\](?!\())[*_]?")
_TRAILING = re.compile(rf"(?i)(?:[,;.] | [-\u2013\u2014|] | {_SIGN} ?)[*_]*{_SAYS}(?:[^()]|\([^()]*\))*")
_AWAITS = re.compile(
    r"(?i)(?<![a-z])(?:requires?|needs?|after|(?:wait(?:s|ing)?|blocked) (?:until|till?)|wait(?:s|ing)? (?:for|on))"
    r"[*_]*:?[*_]* +([^()\[\];]*)"
)
"""Words that often mean something else, so only the numbers of tasks count after them."""
_FINISHES = re.compile(
    r"(?i) (?:(?:is|are|gets?|(?:has|have)(?: been)?) )?(?:done|merge[sd]?|ship(?:s|ped)?|land(?:s|ed)?|complete[sd]?"
    r"|finish(?:e[sd])?|close[sd]|fixed|resolved|released|deployed|approved|ready|live)(?=$|,| and )"
)
"""What is awaited of a task, as in "after 1 is merged"."""
_HELD_UP = re.compile(r"(?i)(?<![a-z])(?:blocked|depends)(?![a-z])")
_ALL_BOLD = re.compile(
    rf"(?i)\*\*.*\*\*(?:[\W_]*{_SAYS}.*|[ *_]*[(\[](?:requires?|needs?|after|wait(?:s|ing)?|blocks)\b.*)?"
)
_BLOCKS = re.compile(r"(?i)(?:^[-*+ _]*|[.;] |\()blocks:? (.+?)(?=[.;)_](?:\s|$)|$)")
_SEPARATOR = re.compile(r"([,;&+|]|\band\b|\. )(?![^()]*\))")
_WITHDRAWN = re.compile(r"~~[^~]+~~|<(del|s)>.*?</\1>|<!--(?s:.*?)-->")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_GOES_ON = re.compile(r"(?i)(?:[,;&+:]|\b(?:and|on|upon|by|to|through))[*_]*\s*$")
_WENT_ON = re.compile(r"\s*(?:[,&]|(?:and|on|by)\b)")
_OWN_LEAD = re.compile(
    rf"(?i)(?:^|[(\[,;.|]|{_SIGN}|\s[-\u2013\u2014]+\s|\S[*_]\s+[*_])"
    r"(?:[^\w`\"]|_|\b(?:note|status|this|task|step|item|it|is|also|and)\b)*$"
)
"""The words before a "depends on" that has no subject but its task."""
_A_TASK = re.compile(r"\b[A-Z]{1,5}-?\d+|(?i:\b(?:task|step|item)s? ?#?\d+)|#\d+|^\W*\d[\d.]*")
_OF_A_TASK = re.compile(r"(?i)t-?\d|task|step|item")
_A_FIELD = re.compile(r"(?i)\b(?:requirements?|priority|estimate|owner|files?)[*_]*:[^|;]*")
_DENIAL = re.compile(
    r"(?i)\?|\b(?:(?:un)?block(?:s|ing)|(?:required|needed) by|depends? on (?:this|it)|not|no longer|except|parallel"
    r"|optional|maybe|previously|formerly|removed|dropped|resolved|or)\b"
)
_EXCEPT = re.compile(r"(?i)[\s,;(]*\b(?:except(?: for)?|excluding|but(?: not)?|not|other than|apart from|without) ")
_MEASURE = re.compile(
    r"\W*\d+\.\d+ (?:[kKMGT]i?[Bb](?:ps|it)?|[kMG]?Hz|ms|s|sec(?:ond)?s?|min(?:ute)?s?|hours?|days?|weeks?"
    r"|[kcm]?m|kg|px|x|million|percent|%)(?![\w-])"
)
"""A title that starts with an amount, such as 2.5 GB, and so has no number."""
_CODE_OR_COMMENT = re.compile(r"(`+).*?\1|<!--.*?-->")
_STAR_IN_CODE = "\ud800"
"""Stands in for a star that the Markdown library is not to see. No decoded text has it."""
_BOLD_LEAD = re.compile(r"([^*`]{,30}\*\*[^*]+\*\*) +[-\u2013\u2014]+ +(.+)")
_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_PROSE = re.compile(
    r"(?i)(?:\b(?:no|not|nothing|nobody|none|never|what|whatever|who|whether|if|anything|everything|that \w+)|n't)"
    r"(?: [\w`'-]+){,3} $"
)
"""The words before a "depends on" that speaks of something other than its task."""
_OF_ORDER = re.compile(r"(?i)(?<![a-z])(?:depend|(?:un)?block|after|before|requir(?!ement)|prereq|a?wait)[a-z]*")
_NAMING = re.compile(rf"(?<![\w./-]){_NOUN}(?P<number>{_NUMBER})(?![\w/]|\.\w)")
_WORDS_BETWEEN, _LONGEST_CITED = 3, 20
_NOTHING = ("", "none", "nothing", "n/a", "no")


class Wording(NamedTuple):
    """`clauses` were taken out of the title.

    `needs` is what follows each "depends on" that is about this task, and `doubts` each that may be about another.
    `hints` is what follows an "after" or the like in other words, which is a doubt if it starts with a task.
    `blocks` is what follows each sentence that starts with that word.
    `linked` are the issues that `needs` and `blocks` name by a link.
    """

    label: str | None
    title: str
    description: str
    clauses: Sequence[str]
    needs: Sequence[str]
    doubts: Sequence[str]
    hints: Sequence[str]
    blocks: Sequence[str]
    linked: Sequence[str]


def plain(text: str) -> str:
    """A title in Linear shows no bold, and would show a comment."""
    text = _CODE_OR_COMMENT.sub(lambda found: found[0].replace("*", _STAR_IN_CODE) if found[1] else "", text)
    text = " ".join(text.split())
    return " ".join((_without_bold(text) if "**" in text else text).replace(_STAR_IN_CODE, "*").split())


@cache
def _emphasis_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("emphasis")


def _without_bold(text: str) -> str:
    """What Markdown takes for bold in `2**8`, `src/**/a` or `__init__` is meant as it stands."""
    tokens, shown, stays = _emphasis_parser().parseInline(text)[0].children or [], "", []
    for at, token in enumerate(tokens):
        if token.type == "strong_open":
            is_in_word = re.match(r"[\w/*]", shown[-1:]) or tokens[at + 1].content.startswith("/")
            stays.append(token.markup != "**" or bool(is_in_word))
            shown += token.markup * stays[-1]
        else:
            shown += token.markup * stays.pop() if token.type == "strong_close" else token.content or token.markup
    return shown


def in_force(text: str) -> str:
    """Without what is struck out or commented out."""
    return _WITHDRAWN.sub("", text)


def is_all_bold(line: str) -> bool:
    """What the task depends on does not count."""
    return bool(_ALL_BOLD.fullmatch(line.strip()))


def has_title(text: str) -> bool:
    return any(map(str.isalnum, plain(text)))


def is_held_up(line: str) -> bool:
    return bool(_HELD_UP.search(plain(in_force(line))))


def leading_identifier(title: str) -> str:
    """The number of a task, if it could be an issue's too."""
    lead = _LABEL.match(f"{title} ")
    return lead["number"] if lead and _IDENTIFIER.fullmatch(lead["number"]) else ""


def links(text: str) -> list[tuple[str, str]]:
    """Each link to an issue in Linear, after the identifier in it."""
    return [(_linked_issue(link), link[0]) for link in _LINK.finditer(text)]


def _linked_issue(link: re.Match[str]) -> str:
    return (link[1] or link[2]).upper()


def read(line: str, body: str) -> Wording:
    text = in_force(f"{line}\n{_FENCED.sub('', body)}")
    lines = _unwrapped(_LINK.sub(_linked_issue, text))
    needs, doubts = _dependencies(lines)
    awaited = [*_awaited(lines)]
    needs += [words for words, is_sure in awaited if is_sure]
    hints = [words for words, is_sure in awaited if not is_sure]
    blocks = [said for each in lines for said in _BLOCKS.findall(plain(each))]
    clauses: list[str] = []
    title, more = line, ""
    for clause in (_BRACKETED, _TRAILING):
        if has_title(rest := clause.sub("", title)):
            title, clauses = rest, [*clauses, *(found.lstrip(",;.-\u2013\u2014| ") for found in clause.findall(title))]
    if (lead := _BOLD_LEAD.fullmatch(title.strip())) and len(_key(lead[1])) > 5 and "[P]" not in lead[1]:
        title, more = lead[1], lead[2]
    title = plain(title)
    if len(title.encode("utf-16-le", "replace")) > 2 * _LONGEST_TITLE:
        start = title.encode("utf-16-le", "replace")[: 2 * _LONGEST_TITLE - 2].decode("utf-16-le", "ignore")
        title, more = (start.rpartition(" ")[0] if " " in start[-40:] else start) + "…", line.strip()
    label = None if _MEASURE.match(title) else _LABEL.match(title)
    description = "\n\n".join(filter(None, (more, body)))
    linked = [name for name, _ in links(text) if name in _IDENTIFIER.findall(" ".join([*needs, *blocks]))]
    return Wording(label and label["number"], title, description, clauses, needs, doubts, hints, blocks, linked)


def needs_of_stage(line: str, *, is_heading: bool) -> list[str]:
    """What follows the "depends on" of a heading, or that with which a line below one starts."""
    line = in_force(line)
    if not (is_heading or _DEPENDS.match(line.lstrip("*_> -")) or _AWAITS.match(line.lstrip("*_> -"))):
        return []
    said = read(line, "") if is_heading else read("", line)
    return [*said.needs]


def _unwrapped(text: str) -> list[str]:
    """The lines that have words, with each sentence that an editor has wrapped on one."""
    lines: list[list[str]] = []
    above, is_listing = "", False
    for line in text.expandtabs(4).split("\n"):
        is_listing = is_listing or bool(_DEPENDS.search(above))
        goes_on = _GOES_ON.search(above[-20:]) or _WENT_ON.match(line) or _is_only_numbers(line)
        is_cut = (is_listing and goes_on) or (len(lines) > 1 and _is_hanging(line, above))
        if above and line.strip() and is_cut and not _BULLET.match(line):
            lines[-1].append(line.strip())
        elif line.strip():
            lines.append([line.rstrip()])
            is_listing = False
        above = line.rstrip()
    return [" ".join(parts) for parts in lines]


def _is_only_numbers(line: str) -> bool:
    return all(_NUMBERS.fullmatch(words.strip(" .)")) for words in _SEPARATOR.split(line)[::2] if words.strip())


def _is_hanging(line: str, above: str) -> bool:
    """Whether it goes on with the words of a bullet, and is no field of its own."""
    return _indent(line) > _indent(above) and not re.match(r"[\w *]+:", line.strip()) and line.strip()[:1].islower()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _dependencies(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    needs: list[str] = []
    doubts: list[str] = []
    for at, line in enumerate(lines):
        for found in (found for found in _DEPENDS.finditer(line) if not _is_prose(line, found)):
            below = [*_listed_below(lines, at)] if found.end() == len(line) else []
            if not _is_own(line, found, is_title=at == 0):
                doubts.append(line.strip(" -*"))
            elif found[1].strip(" *_") and not _GOES_ON.search(found[1]):
                needs.append(found[1])
                doubts += [each for each in below if at and _NUMBERS.fullmatch(each)]
            else:
                needs += [found[1], *below]
    return needs, doubts


def _awaited(lines: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """What follows each "requires" or "after", and whether it is a clause of its own with only numbers in it."""
    for at, line in enumerate(lines):
        for found in _AWAITS.finditer(line):
            words = _FINISHES.sub("", found[1].strip(" *_."))
            is_set_off = ":" in line[found.start() : found.start(1)] or line[: found.start()].endswith(("(", "["))
            is_set_off = is_set_off or bool(_HELD_UP.match(found[0]))
            if words and (is_set_off or not words[0].isdigit()) and not _is_prose(line, found):
                is_own = _is_own(line, found, is_title=at == 0)
                yield words, is_own and _is_only_numbers(words) and (is_set_off or bool(_OF_A_TASK.match(words)))


def _listed_below(lines: Sequence[str], at: int) -> Iterator[str]:
    """The items of the list that a line opens, without what is nested in them."""
    least, level = _indent(lines[at]) + bool(at and _BULLET.match(lines[at])), None
    for line in (lines[below] for below in range(at + 1, len(lines))):
        bullet = _BULLET.match(line)
        if _indent(line) < least or not (bullet or (level is not None and _indent(line) > level)):
            return
        if bullet and (level is None or _indent(line) <= level):
            level = _indent(line)
            yield line[bullet.end() :]


def _is_own(line: str, said: re.Match[str], *, is_title: bool) -> bool:
    """Whether the task is what depends: the clause has no other subject, and its line speaks of no other task."""
    bullet = None if is_title else _BULLET.match(line)
    before = line[bullet.end() if bullet else 0 : said.start()][-200:]
    if is_title:
        is_label = ":" in line[said.start() : said.start(1)]
        return bool(_OWN_LEAD.search(before)) or (is_label and not re.search(r"\d\W*$", before))
    is_of_another = _A_TASK.search(_A_FIELD.sub("", _DEPENDS.sub("", before)))
    return bool(_OWN_LEAD.search(before) and not is_of_another)


def _is_prose(text: str, said: re.Match[str]) -> bool:
    is_label = ":" in text[said.start() : said.start(1)]
    return not is_label and bool(_PROSE.search(text, max(said.start() - 80, 0), said.start()))


def _key(title: str) -> str:
    """A title as another task would cite it: without its number, tags, quotes or letter case."""
    title = plain(title)
    if label := _LABEL.match(title):
        title = title[label.end() :]
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^(?:\s*\[\w{1,5}\])+", "", title))).casefold()


class Cited(NamedTuple):
    """Some `words` that give a task blockers, and the refs and identifiers that they name.

    Those that fit several tasks name none. Those that are not `is_own` stand under another task, or under none.
    """

    words: str
    names: tuple[str, ...]
    is_ambiguous: bool = False
    is_own: bool = True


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
        self._numbered: dict[str, list[int]] = {}
        self._titled: dict[str, list[int]] = {}
        for at, (said, number) in enumerate(zip(words, numbers, strict=True)):
            self._numbered.setdefault(said.label or number, []).append(at)
            self._titled.setdefault(_key(said.title), []).append(at)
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
        found = {name for each in cited for name in each.names}
        unmatched = [*self._words[at].doubts, *(each.words for each in cited if not each.names)]
        for words in self._words[at].hints:
            hinted = self._cited(words, at, self._by_number)
            if hinted.is_ambiguous or any(name in self.refs and name not in found for name in hinted.names):
                unmatched.append(words)
        others = [each._replace(names=tuple(name for name in each.names if name != self.refs[at])) for each in cited]
        return others, tuple(unmatched)

    def of_stage(self, need: str, at: int) -> list[Cited]:
        """The blockers in those words, for the stage that starts with task `at`."""
        return [each for each in self._pieces(need, at) if each.words.lower().partition(" (")[0] not in _NOTHING]

    def beside_order(self, line: str) -> list[list[str]]:
        """For each number or title that stands with a word such as "after" or "blocks", the tasks that it fits."""
        found: list[Sequence[int]] = []
        for word in _OF_ORDER.finditer(line):
            before, after = line[: word.start()][-300:], line[word.end() :][:300]
            for said in (*_NAMING.finditer(before), *_NAMING.finditer(after)):
                is_next = said.string is after and len(_key(f"_ {after[: said.start()]}").split()) < 2
                places = self._numbered.get(said["number"], ())
                is_amount = all(self._is_amount(after[said.end() :], each) for each in places)
                found += [places] * bool(not said[0][0].isdigit() or (is_next and not is_amount))
            earlier, later = (re.findall(r"[^\W_]+", text.casefold()) for text in (before, after))
            for skip, size in product(range(_WORDS_BETWEEN), range(1, _LONGEST_CITED)):
                runs = later[skip : skip + size], earlier[: len(earlier) - skip][-size:]
                found += [self._titled.get(" ".join(run), ()) for run in runs if len(run) == size]
        return [[self.refs[at] for at in places] for places in found if places]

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
        found: list[str] = []
        for member in filter(None, map(str.strip, re.split(r"[,&+/]|\band\b", words))):
            said = _NUMBERS.fullmatch(member)
            places = self._numbered.get(said["number"], ()) if said else ()
            named = self._cited(member, -1 if at is None else at, self._by_number).names if places else ()
            if not named:
                return []
            found += named
        return found

    def blocked(self, words: str, at: int) -> tuple[list[str], bool]:
        """The tasks and issues that the words after "blocks" name, and whether that is all they say."""
        bare = re.sub(r"\s*\([^()]*\)", "", words)
        if named := self.listed(bare, at) or [*self._cited(words, at, self._by_title).names]:
            return named, True
        members = [*filter(None, map(str.strip, re.split(r"[,&]|\band\b", bare)))]
        each = [self._cited(member, at, self.listed, self._by_title).names or self._issue(member) for member in members]
        if all(each):
            return [name for named in each for name in named], True
        return [], bare.strip(" *_").lower() in _NOTHING

    def _issue(self, words: str) -> list[str]:
        name = words.strip("`")
        return [name] if _IDENTIFIER.fullmatch(name) and name not in self._numbered else []

    def _pieces(self, need: str, at: int) -> Iterator[Cited]:
        """Each member of a list of blockers, with what it names. Once the words turn to something else, none counts."""
        head, *rest = _EXCEPT.split(need, maxsplit=1)
        whole = self._cited(need, at, self._by_title)
        is_title = whole.names or whole.is_ambiguous
        if rest and any(each["last"] for each in _NUMBERS.finditer(head)) and not is_title:
            excepted = self.listed(rest[0].strip(" *_.)]"), at)
            if not excepted:  # the range is not meant whole, and what it lacks is unknown
                yield Cited(need, ())
                return
            for each in self._pieces(head, at):
                names = tuple(name for name in each.names if name not in excepted)
                yield each._replace(words=f"{each.words} except {rest[0]}", names=names)
            return
        parts, has_turned = ["", need] if is_title else ["", *_SEPARATOR.split(need)], False
        for separator, words in zip(parts[::2], parts[1::2], strict=True):
            piece = words.strip(" \t*_`\"'.[]-\u2013\u2014")
            cited = self._cited(piece, at, self._by_title)
            if piece and not (cited.names or cited.is_ambiguous):
                cited = self._cited(piece, at, self._by_number)
                named = cited.names or cited.is_ambiguous
                is_sentence = separator in (";", ". ", "|") and not _NUMBERS.fullmatch(piece.partition(" (")[0])
                is_about_others = not named and (_A_TASK.search(piece, 1) or re.search(r":\W*\d", piece))
                has_turned |= bool(is_sentence or _DENIAL.search(piece) or is_about_others)
            yield Cited(piece, ()) if has_turned else cited

    def _by_title(self, words: str, at: int) -> list[str]:
        is_numbered = (number := _NUMBERS.match(words)) and number["number"] in self._numbered
        found = None if is_numbered or words in self._issues else self._meant(self._titled.get(_key(words), ()), at)
        return [] if found is None else [self.refs[found]]

    def _by_number(self, words: str, at: int) -> Iterator[str]:
        """Numbers count at the start only: "Phase 2", "Python 3" and "2 servers" are not tasks."""
        if words in self._issues:
            yield words
            return
        while found := _NUMBERS.match(words):
            ends = [self._called(number, found["noun"]) for number in found.group("number", "last")]
            words = words[found.end() :]
            if ends[0] and found[0][0].isdigit() and all(self._is_amount(words, each) for each in ends[0]):
                return
            first, last = (self._meant(each, at, may_recur=self._counts_afresh) for each in ends)
            if first is not None and found["last"] and last is None:  # half a range would pass for the whole
                return
            if first is not None:
                depth = max(found[end].count(".") for end in ("number", "last") if found[end])  # 2-4 does not name 2.1
                within = (n for n in range(first, max(first, last or 0) + 1) if self._is_called(n, found["noun"]))
                yield from (self.refs[n] for n in within if (self._words[n].label or "").count(".") <= depth)
            elif _IDENTIFIER.fullmatch(found["number"]) and found["number"] not in self._no_issues:
                yield found["number"]
            words = words.lstrip(" /`*")

    def _is_amount(self, after: str, at: int) -> bool:
        """A bare number before a word, as in "1 GB", counts something, unless that word begins its task's title."""
        word = re.match(r"%|\s+([^\W\d]+)\b", after)
        return bool(word and _key(word[0]) != _key(self._words[at].title).partition(" ")[0])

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
        label = _LABEL.match(self._words[at].title)
        return not (noun and label and label["noun"]) or label["noun"].lower() == noun.lower()


def _nearest(places: Sequence[int] | None, at: int) -> int | None:
    """Numbers and titles may start afresh in each stage, so the last one above is meant, or else the next below."""
    if not places:
        return None
    above = bisect_left(places, at)
    return places[above - 1] if above else next((place for place in places[:2] if place != at), None)
