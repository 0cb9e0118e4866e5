"""Find the usage errors in a command's output."""

import re
from dataclasses import dataclass
from itertools import islice

from lql.audit.shell.programs import program_name
from lql.audit.wording import LQL_LOOKUP_SUBTYPES, LQL_SUBTYPES, WORDINGS, Pattern

_MAX_COMPLAINTS = 20
_NEARBY_CHARS = 300
_EDGE_LINES = 3

_QUOTES = "'\"`‘’“”"
_TOKEN = rf"[{_QUOTES}]?[^\s{_QUOTES},:()]++(?::[\w-]++)*+[{_QUOTES}]?"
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
_SIGNATURE = _MODULE + r"(?P<speaker>[\w./-]++)(?: [\w-]++){0,3}+: (?:line \d+: (?P<builtin>\w+): )?"
_SIGNED = rf"(?:(?!{_LEVEL}[: ]|warning|hint|note:){_SIGNATURE})??"
_LEAD = rf"{_MARGIN}{_SIGNED}(?:{_LEVEL}:? +(?:\([\w.-]++\) )?)?(?:{_PARSING})?"

# What stands before a colon is not always a program's name.
_PROSE = re.compile(r"[A-Z]|(?:cannot|could|err|failed|invalid|panic|parse|unable|usage|\w+(?:ing|Error))$")
_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_USAGE = re.compile(rf"^\s*usage(?: of|:)\s+{_MODULE}([\w./-]+)((?-i: [a-z][\w-]*)*)", re.IGNORECASE | re.MULTILINE)
_LQL_ERROR = re.compile(
    r"^error: (?P<message>.*)\ntype: validation\nsubtype: (?P<subtype>\w+)(?:\nparam: (?P<param>.*))?"
    r'|^\{"ok": ?false.*',
    re.MULTILINE,
)
_LQL_JSON_FIELD = re.compile(r'"(message|subtype|param)": ?"((?:[^"\\]|\\.)*+)"')
_FIRST_QUOTED = re.compile(_QUOTED)


@dataclass(frozen=True, slots=True)
class Complaint:
    pattern: Pattern | None  # None for a stray word, which only the command line can explain
    word: str
    flag: str
    speaker: str  # the program that signed it, if any did
    subcommand: str  # as the usage text beside it has it
    at_edge: bool  # it opens or closes the output, as a program's last words do
    start: int
    needs_lookup: bool = False
    is_surplus: bool = False


def _expand(wording: str, *, capture: bool) -> str:
    for slot in _SLOTS:
        group = f"?P<{slot.lower()}>" if capture else "?:"
        wording = wording.replace(slot, f"({group}(?>{_QUOTED}|{_TOKEN}))")
    return wording


_PATTERN_OF_FIELD = {
    "value": Pattern.INVENTED_VALUE,
    "flag": Pattern.INVENTED_FLAG,
    "operation": Pattern.MISSING_OPERATION,
    "required": Pattern.MISSING_REQUIRED,
    "stray": None,
    "surplus": Pattern.INVENTED_VALUE,
}
_WORDINGS = [
    (wording, field)
    for field in _PATTERN_OF_FIELD
    for family in WORDINGS.values()
    for wording in getattr(family, field)
]
# Every wording opens with two words. Most lines of code and data do not, and need not be tried against each.
_OPENING = rf"(?=(?:[\w*]++:?|-\S++|{_QUOTED}|\S++(?= is))\s)"
_ANY_WORDING = re.compile(
    f"\n{_LEAD}{_OPENING}(?:{'|'.join(_expand(wording, capture=False) for wording, _ in _WORDINGS)})", re.MULTILINE
)


def plain(output: str) -> str:
    """The output without colours, carriage returns or the thin spaces in which pnpm pads a label."""
    return (_ANSI.sub("", output) if "\x1b" in output else output).replace("\r", "").replace("\u2009", " ")


def find_complaints(output: str) -> list[Complaint]:
    complaints = _lql_complaints(output) if "subtype" in output else []
    # "İ" is the one letter whose lower case is longer, which would shift every position after it.
    lowered = "\n" + output.replace("İ", "I").lower()
    for found in islice(_ANY_WORDING.finditer(lowered), _MAX_COMPLAINTS):
        if all(found.start() != known.start for known in complaints):
            complaints += _read(output, found.start())
    return complaints


def _read(output: str, start: int) -> list[Complaint]:
    for wording, field in _WORDINGS:
        # Compiled on first use and cached by `re`, as most outputs never get this far.
        if found := re.compile(_LEAD + _expand(wording, capture=True), re.IGNORECASE | re.MULTILINE).match(
            output, start
        ):
            pattern, parts = _PATTERN_OF_FIELD[field], found.groupdict("")
            word = _bare(parts.get("word") or parts.get("name", ""))
            in_usage, subcommand = _usage_near(output, start, found.end())
            signed = "" if _PROSE.match(parts["speaker"]) else parts["speaker"]
            speaker = program_name(parts["builtin"] or signed or in_usage).removeprefix("__main__.py")
            at_edge = output.count("\n", 0, start) < _EDGE_LINES or output.count("\n", found.end()) <= _EDGE_LINES
            flag = _bare(parts.get("flag", "")).partition(" ")[0]
            if pattern is Pattern.MISSING_REQUIRED:
                word = word.partition(" ")[0]
                # cobra names a missing flag without its dashes.
                word = f"--{word}" if wording.startswith("required flag") and not word.startswith("-") else word
            return [Complaint(pattern, word, flag, speaker, subcommand, at_edge, start, is_surplus=field == "surplus")]
    return []


def _usage_near(output: str, start: int, end: int) -> tuple[str, str]:
    before = list(_USAGE.finditer(output, max(0, start - _NEARBY_CHARS), start))[-1:]
    # click puts its usage first, so one that follows is the next command's.
    after = None if output.endswith("for help.\n\n", 0, start) else _USAGE.search(output, end, end + _NEARBY_CHARS)
    usage = after or next(iter(before), None)
    return (usage[1], usage[2].strip()) if usage else ("", "")


def _lql_complaints(output: str) -> list[Complaint]:
    complaints = []
    for found in islice(_LQL_ERROR.finditer(output), _MAX_COMPLAINTS):
        error = found.groupdict("") if found["subtype"] else dict(_LQL_JSON_FIELD.findall(found[0]))
        subtype, param = error.get("subtype", ""), error.get("param", "")
        if subtype in LQL_SUBTYPES:
            pattern = LQL_SUBTYPES[subtype]
            quoted = _FIRST_QUOTED.search(error.get("message", "").replace('\\"', '"'))
            is_quoted = pattern in (Pattern.INVENTED_VALUE, Pattern.MISSING_OPERATION)
            word = _bare(quoted[0]) if quoted and is_quoted else param
            flag = param if pattern is Pattern.INVENTED_VALUE else ""
            needs_lookup = subtype in LQL_LOOKUP_SUBTYPES
            complaints.append(Complaint(pattern, word, flag, "lql", "", True, found.start(), needs_lookup))
    return complaints


def _bare(word: str) -> str:
    return word.strip(_QUOTES) if word.endswith(tuple(_QUOTES)) else word.lstrip(_QUOTES).rstrip(".")
