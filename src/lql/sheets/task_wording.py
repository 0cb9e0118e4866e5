"""What the words of a Markdown task say: its number, its title, and what it depends on."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lql.sheets.task_references import A_TASK, IDENTIFIER, LABEL, NUMBERS, QUALIFIER, SEPARATOR, links, with_identifiers

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_TITLE = 255
_SAYS = (
    r"(?:depend(?:s|ent)\s+(?:up)?on|blocked[ -](?:by|on)|"
    r"(?<![a-z] )(?:depends|dependenc(?:y|ies)|deps?|prerequisites?|blockers?)(?=[*_]*:))"
)
_SIGN = r"[\u2190-\u2bff\U0001f300-\U0001faff]\ufe0f?"
"""An arrow or an emoji, which sets a clause off as a dash does."""
_NEXT_FIELD = r"(?<=[\d*_])[ \t]{1,8}[*_]{1,3}[a-z][a-z /-]{0,24}[*_]*:| \| _?blocks:? "
"""Where a line of several fields goes on, as in `_Depends: 2_ _Requirements: 1.1, 1.2_`."""
_IN_CLAUSE = r"\([^()\n]*\)|\[[^\[\]\n]*\]|[^)\]\n]"
"""A clause ends with its line, or with the bracket that it stands in."""
_DEPENDS = re.compile(
    rf"(?i)(?<![a-z])(?<!not )(?<!longer ){_SAYS}[*_]*:?[*_]*[ \t]*((?:(?!{_NEXT_FIELD})(?:{_IN_CLAUSE}))*)"
)
_BRACKETED = re.compile(rf"(?i) ?[*_]?(?:\([*_]*{_SAYS}(?:[^()]|\([^()]*\))*\)|\[{_SAYS}[^\[\]]*\](?!\())[*_]?")
_TRAILING = re.compile(rf"(?i)(?:[,;.] | [-\u2013\u2014|] | {_SIGN} ?)[*_]*{_SAYS}(?:[^()]|\([^()]*\))*")
_LEAD_IN = re.compile(rf"(?i)[\W_]*{_SAYS}[*_:]*")
OF_ORDER = re.compile(
    r"(?i)(?<![a-z])(?:(?:depend|(?:un)?block|after|before|requir(?!ement)|pre-?req|a?wait|preced)[a-z]*"
    r"|(?:deps?|needs?|until|once|pending|prior|then|follow(?:s|ing)?(?!.up)|gated|relies|builds on|ahead of|stuck"
    r"|held up|on hold|when(?= \S+ (?:\d\S* )?(?:is|are|has|lands|ships|merges)\b))(?![a-z]))"
)
_AWAITS = re.compile(
    r"(?i)(?<![a-z])(?:requires?|needs?|after|(?:wait(?:s|ing)?|blocked) (?:until|till?)|wait(?:s|ing)? (?:for|on))"
    rf"[*_]*:?[*_]* +((?:(?!;)(?:{_IN_CLAUSE}))*)"
)
"""Words that often mean something else, so only the numbers of tasks count after them."""
_FINISHES = re.compile(
    r"(?i) (?:(?:is|are|gets?|(?:has|have)(?: been)?) )?(?:done|merge[sd]?|ship(?:s|ped)?|land(?:s|ed)?|complete[sd]?"
    r"|finish(?:e[sd])?|close[sd]|fixed|resolved|released|deployed|approved|ready|live)(?=$|,| and )"
)
"""What is awaited of a task, as in "after 1 is merged"."""
_HELD_UP = re.compile(r"(?i)(?<![a-z])(?:blocked|depends)(?![a-z])")
_ALL_BOLD = re.compile(r"\*\*.*\*\*(?:[ *_]*[(\[].*[)\]][*_]*)?")
_BLOCKS = re.compile(
    rf"(?i)(?:^[-*+ _]*|[.;] |[(\[]| [-\u2013\u2014|] _?|{_SIGN} ?)blocks:? (.+?)(?=(?<!\.)(?!\.\.)[.;)\]_]+(?:\s|$)|$)"
)
_WITHDRAWN = re.compile(r"~~[^~]+~~|<(del|s)>.*?</\1>|<!--(?s:.*?)-->")
BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_GOES_ON = re.compile(r"(?i)(?:[,;&+:]|\b(?:and|on|upon|by|to|through))[*_]*\s*$")
_WENT_ON = re.compile(r"\s*(?:[,&(]|[a-z]+\b(?![\w-]*:))")
_OWN_LEAD = re.compile(
    rf"(?i)(?:^|[(\[,;.|]|{_SIGN}|\s[-\u2013\u2014]+\s|\S[*_]\s+[*_])"
    r"(?:[^\w`\"]|_|\b(?:note|status|this|task|step|item|it|is|also|and)\b)*$"
)
"""The words before a "depends on" that has no subject but its task."""
_OF_A_TASK = re.compile(r"(?i:t-?\d|task|step|item)|[A-Z][A-Z0-9]*-\d")
_A_FIELD = re.compile(r"(?i)\b(?:requirements?|priority|estimate|owner|files?)[*_]*:[^|;]*")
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


class Wording(NamedTuple):
    """`clauses` were taken out of the title.

    `needs` is what follows each "depends on" that is about this task, and `doubts` each that may be about another.
    `blocks` is what follows each sentence that starts with that word.
    `linked` are the issues that `needs` and `blocks` name by a link.
    """

    label: str | None
    title: str
    description: str
    clauses: Sequence[str]
    needs: Sequence[str]
    doubts: Sequence[str]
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
    """What the task depends on, or has in brackets at its end, does not count."""
    return line.startswith("**") and bool(_ALL_BOLD.fullmatch(_without_clauses(line)[0].strip()))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def after_lead_in(clause: str) -> str:
    return _LEAD_IN.sub("", clause, count=1)


def has_title(text: str) -> bool:
    return any(map(str.isalnum, plain(text)))


def is_held_up(line: str) -> bool:
    return bool(_HELD_UP.search(plain(in_force(line))))


def read(line: str, body: str) -> Wording:
    """Each word of the line and the body is in the title, the description or one of the clauses."""
    text = in_force(f"{line}\n{_FENCED.sub('', body)}")
    lines = _unwrapped(QUALIFIER.sub(r"\2\1", with_identifiers(text)))
    needs, doubts = _dependencies(lines)
    needs += _awaited(lines)
    blocks = [said for each in lines for said in _BLOCKS.findall(plain(each))]
    line = _CODE_OR_COMMENT.sub(lambda found: found[0] if found[1] else "", line)
    (title, clauses), more = _without_clauses(line), ""
    if (lead := _BOLD_LEAD.fullmatch(title.strip())) and len(title_key(lead[1])) > 5 and "[P]" not in lead[1]:
        title, more = lead[1], lead[2]
    title = plain(title)
    if len(title.encode("utf-16-le", "replace")) > 2 * _LONGEST_TITLE:
        start = title.encode("utf-16-le", "replace")[: 2 * _LONGEST_TITLE - 2].decode("utf-16-le", "ignore")
        title = (start.rpartition(" ")[0] if " " in start[-40:] else start) + "…"
        more, clauses = line.strip(), []
    label = None if _MEASURE.match(title) else LABEL.match(title)
    description = "\n\n".join(filter(None, (more, body)))
    linked = [name for name, _ in links(text) if name in IDENTIFIER.findall(" ".join([*needs, *blocks]))]
    return Wording(label and label["number"], title, description, clauses, needs, doubts, blocks, linked)


def _without_clauses(title: str) -> tuple[str, list[str]]:
    """The title, and each "depends on" outside code that was set off in it."""
    clauses: list[str] = []
    for pattern in (_BRACKETED, _TRAILING):
        for found in reversed([*pattern.finditer(title)]):
            before, after = title[: found.start()], title[found.end() :]
            if has_title(before + after) and not before.count("`") % 2:
                title = before + " " * (after[:1] not in " .,;:!?)]*_~") + after
                clauses.insert(0, found[0].lstrip(",;.-\u2013\u2014| ").rstrip())
    return title, clauses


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
        if above and line.strip() and is_cut and not BULLET.match(line):
            lines[-1].append(line.strip())
        elif line.strip():
            lines.append([line.rstrip()])
            is_listing = False
        above = line.rstrip()
    return [" ".join(parts) for parts in lines]


def _is_only_numbers(line: str) -> bool:
    return all(NUMBERS.fullmatch(words.strip(" .)")) for words in SEPARATOR.split(line)[::2] if words.strip())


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
                doubts += [each for each in below if at and NUMBERS.fullmatch(each)]
            else:
                needs += [" ".join([found[1], ", ".join(below)])] if words_of(found[1]) else below
    return needs, doubts


def _awaited(lines: Sequence[str]) -> Iterator[str]:
    """What follows each "requires" or "after" that is a clause of its own, with only numbers in it."""
    for at, line in enumerate(lines):
        for found in _AWAITS.finditer(line):
            words = _FINISHES.sub("", found[1].strip(" *_.").replace("`", ""))
            is_set_off = ":" in line[found.start() : found.start(1)] or line[: found.start()].endswith(("(", "["))
            is_meant = is_set_off or found[0].lower().startswith(("blocked", "waiting on")) or _OF_A_TASK.match(words)
            is_own = _is_own(line, found, is_title=at == 0) and not _is_prose(line, found)
            if words and is_meant and is_own and _is_only_numbers(words):
                yield words


def _listed_below(lines: Sequence[str], at: int) -> Iterator[str]:
    """The items of the list that a line opens, without what is nested in them."""
    least, level = _indent(lines[at]) + bool(at and BULLET.match(lines[at])), None
    for line in (lines[below] for below in range(at + 1, len(lines))):
        bullet = BULLET.match(line)
        if _indent(line) < least or not (bullet or (level is not None and _indent(line) > level)):
            return
        if bullet and (level is None or _indent(line) <= level):
            level = _indent(line)
            yield line[bullet.end() :]


def _is_own(line: str, said: re.Match[str], *, is_title: bool) -> bool:
    """Whether the task is what depends: the clause has no other subject, and its line speaks of no other task."""
    bullet = None if is_title else BULLET.match(line)
    before = line[bullet.end() if bullet else 0 : said.start()][-200:]
    if is_title:
        is_label = ":" in line[said.start() : said.start(1)]
        return bool(_OWN_LEAD.search(before)) or (is_label and not re.search(r"\d\W*$", before))
    is_of_another = A_TASK.search(_A_FIELD.sub("", _DEPENDS.sub("", before)))
    return bool(_OWN_LEAD.search(before) and not is_of_another)


def _is_prose(text: str, said: re.Match[str]) -> bool:
    is_label = ":" in text[said.start() : said.start(1)]
    return not is_label and bool(_PROSE.search(text, max(said.start() - 80, 0), said.start()))


def title_key(title: str) -> str:
    """A title as another task would cite it: without its number, tags, quotes or letter case."""
    title = plain(title)
    if label := LABEL.match(title):
        title = title[label.end() :]
    return " ".join(re.findall(r"[^\W_]+(?:\+\+|#)?", re.sub(r"^(?:\s*\[\w{1,5}\])+", "", title))).casefold()
