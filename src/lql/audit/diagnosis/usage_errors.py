"""Find the usage errors in an output that are worded as the table in `wording` has it."""

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from lql.audit.diagnosis.error_text import TIMESTAMP
from lql.audit.diagnosis.wording import LQL_LOOKUP_SUBTYPES, LQL_SUBTYPES, PATTERN_OF_FIELD, WORDINGS, Pattern
from lql.audit.shell.programs import program_name

_MAX_ERRORS = 20
_NEARBY_CHARS = 300
_EDGE_LINES = 3
_EDGE_CHARS = 1000

_QUOTES = "'\"`‘’“”"
_TOKEN = rf"[{_QUOTES}]?[^\s{_QUOTES},:()]++(?:[:,][\w-]++)*+[{_QUOTES}]?"
_QUOTED = rf"[{_QUOTES}][^\n{_QUOTES}]{{0,200}}+[{_QUOTES}]"
_SLOTS = ("WORD", "FLAG", "NAME")
_LEVEL = (
    r"(?:error(?: ts\d+)?|fatal|err_\w+|usage error|(?:npm|mise) (?:error|err!)"
    r"|\[(?:\w+ )?err\w*\]|typeerror \[err_\w+\])"
)
_PARSING = r"(?:(?:error|(?:failed|unable) to) )?pars(?:e|ing) [\w -]{1,30}+: "
# Test runners indent what they quote, and diffs and searches put something in front of it, so little may precede.
_MARGIN = r"(?> {0,2}[│›✗×❌] +| {0,2})(?=\S)"
_MODULE = r"(?:(?:[\w./-]*/)?python[\d.]* -m )?"
_SIGNATURE = _MODULE + r"(?P<author>[\w./-]++)(?: [\w-]++){0,3}+: (?:line \d+: (?P<builtin>\w+): )?"
_SIGNED = rf"(?:(?!{_LEVEL}[: ]|warning|hint|note:){_SIGNATURE})??"
_LOGGED = rf"(?:(?=[\[\d])(?:{TIMESTAMP})?(?P<tag>(?:\[[\w:. -]{{1,30}}\]:? +){{0,2}}))?"
_LEAD = rf"{_MARGIN}{_LOGGED}{_SIGNED}(?:{_LEVEL}:? +(?:\([\w.-]++\) )?)?(?:{_PARSING})?"

# What stands before a colon is not always a program's name.
_PROSE = re.compile(r"[A-Z]|(?:cannot|could|err|failed|invalid|panic|parse|unable|usage|\w+(?:ing|Error))$")
_USAGE = re.compile(rf"^\s*usage(?: of|:)\s+{_MODULE}([\w./-]+)((?-i: [a-z][\w-]*)*)", re.IGNORECASE | re.MULTILINE)
_LQL_ERROR = re.compile(
    r"^error: (?P<message>.*)\ntype: validation\nsubtype: (?P<subtype>\w+)(?:\nparam: (?P<param>.*))?"
    r'|^\{"ok": ?false.*',
    re.MULTILINE,
)
_LQL_JSON_FIELD = re.compile(r'"(message|subtype|param)": ?"((?:[^"\\]|\\.)*+)"')
_FIRST_QUOTED = re.compile(_QUOTED)


class UsageError(NamedTuple):
    """A parser's refusal, not yet tied to a command."""

    pattern: Pattern | None  # None for a stray word, which only the command line can explain
    word: str
    flag: str
    author: str  # the program that signed it, if any did
    subcommand: str  # as the usage text beside it has it
    at_edge: bool  # it is among the first or last lines of the output
    start: int
    needs_lookup: bool = False
    is_surplus: bool = False  # an argument too many
    is_tagged: bool = False  # it comes after a tag such as [lint], so a task runner may be passing it on


def _expand(wording: str, *, capture: bool) -> str:
    for slot in _SLOTS:
        group = f"?P<{slot.lower()}>" if capture else "?:"
        wording = wording.replace(slot, f"({group}(?>{_QUOTED}|{_TOKEN}))")
    return wording


# Every wording opens with two words. Most lines of code and data do not, and need not be tried against each.
_OPENING = rf"(?=(?:[\w*]++:?|-\S++|{_QUOTED}|\S++(?= is))\s)"
_ANY_WORDING = re.compile(
    f"\n{_LEAD}{_OPENING}(?:{'|'.join(_expand(wording, capture=False) for wording, _ in WORDINGS)})", re.MULTILINE
)


def find_usage_errors(output: str, *, is_shared: bool = False) -> list[UsageError]:
    """The refusals in an output. Unless several commands printed it, the middle of a long one cannot hold any."""
    errors = _lql_errors(output) if "subtype" in output else []
    is_whole = is_shared or len(output) <= 2 * _EDGE_CHARS
    tail = output.find("\n", len(output) - _EDGE_CHARS) + 1 or len(output)
    for start, end in [(0, len(output))] if is_whole else [(0, _EDGE_CHARS), (tail, len(output))]:
        # "İ" is the one letter whose lower case is longer, which would shift every position after it.
        lowered = "\n" + output[start:end].replace("İ", "I").lower()
        for found in islice(_ANY_WORDING.finditer(lowered), _MAX_ERRORS):
            if all(start + found.start() != known.start for known in errors):
                fits = ((_compiled(row[0]).match(output, start + found.start()), *row) for row in WORDINGS)
                errors += islice((_usage_error(fit, wording, field) for fit, wording, field in fits if fit), 1)
    return errors


@cache  # compiled on first use, as most outputs never get this far
def _compiled(wording: str) -> re.Pattern[str]:
    return re.compile(_LEAD + _expand(wording, capture=True), re.IGNORECASE | re.MULTILINE)


def _usage_error(found: re.Match[str], wording: str, field: str) -> UsageError:
    output, start, parts = found.string, found.start(), found.groupdict("")
    pattern, word = PATTERN_OF_FIELD[field], _unquoted(parts.get("word") or parts.get("name", ""))
    if pattern is Pattern.MISSING_REQUIRED:
        word = word.partition(" ")[0]
        # cobra names a missing flag without its dashes.
        word = f"--{word}" if wording.startswith("required flag") and not word.startswith("-") else word
    in_usage, subcommand = _usage_near(output, start, found.end())
    signed = "" if _PROSE.match(parts["author"]) else parts["author"]
    return UsageError(
        pattern,
        word,
        flag=_unquoted(parts.get("flag", "")).partition(" ")[0],
        author=program_name(parts["builtin"] or signed or in_usage).removeprefix("__main__.py"),
        subcommand=subcommand,
        at_edge=output.count("\n", 0, start) < _EDGE_LINES or output.count("\n", found.end()) <= _EDGE_LINES,
        start=start,
        is_surplus=field == "surplus",
        is_tagged=bool(parts["tag"]),
    )


def _usage_near(output: str, start: int, end: int) -> tuple[str, str]:
    before = list(_USAGE.finditer(output, max(0, start - _NEARBY_CHARS), start))[-1:]
    # click puts its usage first, so one that follows is the next command's.
    after = None if output.endswith("for help.\n\n", 0, start) else _USAGE.search(output, end, end + _NEARBY_CHARS)
    usage = after or next(iter(before), None)
    return (usage[1], usage[2].strip()) if usage else ("", "")


def _lql_errors(output: str) -> list[UsageError]:
    errors = []
    for found in islice(_LQL_ERROR.finditer(output), _MAX_ERRORS):
        error = found.groupdict("") if found["subtype"] else dict(_LQL_JSON_FIELD.findall(found[0]))
        subtype, param = error.get("subtype", ""), error.get("param", "")
        if subtype in LQL_SUBTYPES:
            pattern = LQL_SUBTYPES[subtype]
            quoted = _FIRST_QUOTED.search(error.get("message", "").replace('\\"', '"'))
            is_quoted = pattern in (Pattern.INVENTED_VALUE, Pattern.MISSING_OPERATION)
            word = _unquoted(quoted[0]) if quoted and is_quoted else param
            flag = param if pattern is Pattern.INVENTED_VALUE else ""
            needs_lookup = subtype in LQL_LOOKUP_SUBTYPES
            errors.append(UsageError(pattern, word, flag, "lql", "", True, found.start(), needs_lookup))
    return errors


def _unquoted(word: str) -> str:
    return word.strip(_QUOTES) if word.endswith(tuple(_QUOTES)) else word.lstrip(_QUOTES).rstrip(".")
