"""Make text from a log fit to show: no secrets, no user names, no control characters.

Only words and short numbers are shown at all, which keeps out a random secret wherever it stands. A secret that reads
like a word is known by its place, and is then hidden wherever it recurs.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from itertools import groupby

from lql.audit.diagnosis.usage_text import mentions
from lql.audit.shell.commands import find_commands
from lql.audit.shell.programs import is_flag, leading_words, subcommand, word_set
from lql.audit.shell.syntax import unquote
from lql.model.secrets import MASK, PRIVATE_KEY, TOKEN_PREFIX

_LONG_NAME = r"(?:toke?n|sec[er]{2}t|pas+wo?r?d|passphrase|passcode|credential|(?:api|access|private|auth|account)key)"
_SHORT_NAME = r"(?:pass|pwd?|key|auth|pin|pat(?![a-z])|cred|otp)"
# A short name is part of many words, so it counts only where it is set off, as in SMTP_PASS or smtpPass.
_SECRET_NAME = rf"(?:{_LONG_NAME}|(?:(?<=[_.-])|(?-i:(?<=[a-z])(?=[A-Z]))){_SHORT_NAME}(?:-data)?)"
_ANY_NAME = rf"(?:{_SECRET_NAME}|(?<![a-z]){_SHORT_NAME}|(?<!by)(?<!com)pass|pwd|(?-i:KEY))s?(?-i:(?![a-z]))"
_RUN = r"\$\((?:[^()]|\([^()]*\))*+\)|`[^`\n]*+`"  # a substitution
_NEXT_COMMAND = r"[;|]\|?(?:\s|[\w./-]++ )"  # unlike the ; in a password that a heredoc or a message has unquoted
_VALUE = rf"""(?!""|''|=["'])(?P<value>{_RUN}|"(?:[^"\\]|\\.)*+"|'[^']*+'|["']?(?:(?!{_NEXT_COMMAND})[^\s"'&])++)"""
_GLUED = r"(?![a-z-]+=|(?<!p)[a-z]+-[a-z]) ?"  # -bVALUE, unlike -backend-config
_BODY_FLAG = rf"(?:-b{_GLUED}|-p |--(?:body|value|data|patch)[ =])"
_DIGIT_GROUPS = r"(?:\+|\b[A-Z]{2})?(?:\(?\d+(?:(?:\)? \(?|\)|-)\d\d++(?!\.\d)){2,}|(?:\d\.)?(?:\d{3}\.){2}\d{4})"
_HEX = r"[\da-f]{1,4}"
_QUOTED = r""""(?:[^"\\]|\\[\s\S])*+"?|(?<!n(?='t\b))'[^']*+'?"""
_SHELL_WORD = re.compile(rf"(?:{_QUOTED}|\\.|[^\s;&|<>])++")
_VERSION = r"(?:v?\d+(?:\.[\dx]+){0,2}(?:-[\w.]+)?|latest|next|beta|canary|stable|lts|main|master|sha256)(?!\.?[\w-])"
_NAME = r"(?<![^\s=,])(?!(?:localhost|\w[\w-]*\.[\w.-]+|[\dT-]+):\d)[\w.-]+:"  # unlike a host with a port, or a time
_PAIR = re.compile(rf"({_NAME}(?!(?!\d{{3}}){_VERSION}|//|[:\\$])){_SHELL_WORD.pattern}")
_BUNDLE = r"-(?!help )(?:[a-zA-Z]{1,6}(?=[a-zA-Z] ))?"  # the last letter of -sSu takes the value, as -u does
_P_IS_NO_PASSWORD = re.compile(
    r"(?:(?:do|rtk|sudo|then|time|timeout \S+|xargs) )*"
    r"(?:\S*/)?(?:cargo|claude|cp|diff|gh|git|go|grep|kubectl|lsof|mkdir|npx|patch|ps|pytest|rg|tar|tsc|uv)"
    r"(?! run [^\n]*(?:-- |cmd/)) "
)
# Each keeps its first group, which says what was there, and masks the rest. A value runs to the end of its shell word.
_RULES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        rf"(){PRIVATE_KEY}[\s\S]*?(?:-----END [A-Z ]*-----|$)",
        r"((?:authorization|cookie): ?)[^\"'\n]+",
        rf"((?<!\S)(?:--cookie|--otp|--secret-string|-pass(?:in|out)|--from-literal[ =][\w.-]+(?==))[ =]){_VALUE}",
        rf"(\b(?:password|identified by) (?=')|\blogin \S+ password ){_VALUE}",
        rf"({_ANY_NAME}[\w.\[\]-]{{0,40}}+(?:\\?[\"']\]?)?(?:=|(?<=[a-z])= (?![-&|])| = | ?(?:\||//)= ?)\\?){_VALUE}",
        rf"([\"']{_SHORT_NAME}\\?[\"']: ?\\?|[?&]sig=|[?&-]signature=){_VALUE}",
        rf"(\bcurl\b[^\n]{{0,200}}? {_BUNDLE}b )(?=\S+=){_VALUE}",
        rf"((?:{_SECRET_NAME}s?|put-parameter)\b[^\n]{{0,200}}? {_BODY_FLAG}){_VALUE}",
        rf"(\b(?:uv publish|openssl|ssh-keygen)\b[^\n]{{0,200}}? (?-i:-[pkKNt]) ){_VALUE}",
        r"(\bbearer )[\w.~+/=-]{8,}",
        r"(://)(?!git@)(?:[^/\s]{1,300}|[^/\s:]++:(?!\d+/)[^\s'\"]{1,300})(?=@)",
        rf"({_SECRET_NAME}s?\\?[\"']?(?:: ?| : |>)\\?){_VALUE}",
        rf"((?<!\S)--?[\w-]{{0,40}}?(?:{_LONG_NAME}[\w-]*+|{_SECRET_NAME}|pass|auth|cred|bearer)s? +)(?![-=]){_VALUE}",
        rf"((?<!\S)(?:--[\w-]++[ =]|-\w (?=(?-i:[A-Z])))\w[\w.,-]*+=){_VALUE}(?: \w[\w.-]*+={_SHELL_WORD.pattern})*",
        rf"()(?<![\d.])(?<!\d[:-])(?!\(?\d{{4}}-\d\d?-\d\d?(?!\d)|\(?\d\d?-\d\d?-\d{{4}}\b){_DIGIT_GROUPS}",
        rf"((?:(?:_|auth){_SECRET_NAME}s?|--arg(?:json)? \w{{0,40}}?{_ANY_NAME}) +)(?![-=]){_VALUE}",
        rf"((?<!\S)(?:{_BUNDLE}u|--user)[ =]?)(?=\S+:){_VALUE}",
        rf"(\b(?:mysql\w*|mariadb|mongo\w*|sshpass|login|redis-cli)\b[^\n]{{0,200}}? {_BUNDLE}[pa]{_GLUED}){_VALUE}",
        rf"((?:\blogin\b.{{0,200}}? -u|(?<!\S)(?:--user(?:-?name)?|--author|user\.name))[ =]++)(?!-|@?me\b){_VALUE}",
        rf"(\b(?:set|add|put) (?:\S+ )?[\w.:/-]{{0,60}}?{_ANY_NAME} +)(?![-=]){_VALUE}",
        rf"()\b{TOKEN_PREFIX}[\w-]{{12,}}",
        rf"()(?<![\w.+-])(?!git@)(?:[\w.+-]|%2B)++(?:@|%(?:25)?40)(?!{_VERSION})(?:\w[\w-]*+(?:\.[\w-]++)*+|\[[\da-f:]+\])",
        r"()(?<![\w.])(?!127\.|0\.0\.)(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)",
        rf"()(?<![\w.])(?=[a-f:]{{0,9}}\d)(?:(?:{_HEX}:){{7}}{_HEX}|(?:{_HEX}:){{1,7}}(?:(?::{_HEX}){{1,6}}|:(?!:)))(?!\w)",
    )
]
# To an unknown program, -p may mean a password. A port, a path or a word such as -print is none.
_P_WORD = r"(?:[a-z]{0,3}|ackage|arallel|ass(?:in|out)|latform|retty|rint[0f]?|rofile|roject|rune)(?!\S)|[a-z-]+="
_PORT_OR_PATH = r"\d{1,5}(?::\d+)*(?!\S)|[.~]*/"
_AFTER_P = re.compile(rf"((?<!\S){_BUNDLE}(?:P |p(?:[ =] *+|(?!{_P_WORD}))))(?!-|{_PORT_OR_PATH}){_VALUE}")
_SECRET_WORDS = "secret|passw|token|login|sign-?in|credential"
_TAKES_A_SECRET = re.compile(rf"(?i){_SECRET_WORDS}|auth(?!ored)|unlock|decrypt|passphrase|\bsudo -S|[ _-]key\b")
_HANDLES_SECRETS = re.compile(rf"{_SECRET_WORDS}|\b(?:auth|kv)\b")
# A continued line, or the quotes and commas of a command that is written as a list.
_BETWEEN_WORDS = re.compile(r"""\\\n|(?<=[\w-])\\?["'](?:, ?| )\\?["'](?=[^\s"'])|\[\\?["'](?=-)""")
_HEREDOC = r"""(<<-? ?["']?(?P<end>\w+)["']?[^\n]*\n)[\s\S]*?(?=\n\s*(?P=end)\b|$)"""
# A quotation that is empty, a variable, a flag or a heredoc's end holds no text of the caller's.
_NO_TEXT = r"""(\\.|""|''|"\$\{?\w+(?::?-)?\}?"|["']--?[a-z-]+["']|<<-? ?["']\w+["'])"""
_FREE_TEXT = re.compile(rf"{_NO_TEXT}|(?<!\S)# .*|{_QUOTED}")
_NAMED = rf"""(?<=\s)(?!-)["']?[\w.:/-]{{0,60}}?{_ANY_NAME}(?:_\w+)?["']?"""
_AFTER_A_NAME = re.compile(rf"(?i)({_NAMED})((?:(?:[ \t]|\\\n)++(?!\d>){_SHELL_WORD.pattern})+)|{_QUOTED}")
_PIPED = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^|;&\n"'])+?(?= ?\|(?!\|))"""
_FED = re.compile(rf"(\b(?:echo|printf) ){_PIPED}|(<<< ?){_SHELL_WORD.pattern}|{_HEREDOC}")
SETS_A_SECRET = re.compile(  # which stays hidden in later lines
    rf"(?:(?:TOKEN|SECRET|PASS(?:WORD)?|KEY)S?=|--(?:token|secret|password|api-key)s?[ =]){_SHELL_WORD.pattern}"
)
_LONG_FLAG = r"(?<![\w-])--[a-z][a-z-]*(?:\d{1,3}[a-z-]*)?\b"
_TOKEN = re.compile(rf"""{_LONG_FLAG}(?![\w-])|([^\s'"`=,;|&<>()\[\]{{}}]{{6,}})""")
_PIECE = re.compile(r"[^\W_]+(?:[!#$%^*+?@~]+[^\W_]+)*")
_MIXED = re.compile(r"\d[A-Za-z]|[A-Za-z]\d")
_PLAIN = re.compile(
    r".{1,5}|\d{1,3}0+|[A-Z]{1,3}\d{3,4}|\D+[@^~](?:v?\d\d?|sha256)"
    r"|(?i:aarch|base|float|oauth|pkcs|python|route|sha|sqlite|uint)\d{1,3}(?:sum)?|(?!.*[a-z]{25})\D+"
)
# What words have little of: rare letters, runs of consonants, and a lone letter between capitals.
_UNLIKE_WORDS = re.compile(r"(?i:[jqxz]|[b-df-hj-np-tv-xz](?=[b-df-hj-np-tv-xz]{3}))|(?<![a-z])[a-z](?![a-z])")
# As a user's name, these name nobody. Hiding them everywhere would hide ordinary words.
_NOBODY = word_set("admin agent app build claude codex dev git info linuxbrew me node root runner test ubuntu user")
# Where a message repeats what it was given: in quotes or brackets, after a colon, or as a word with a digit.
_ECHOED = re.compile(
    r"""(?<!\w)(['"`])(?:\\.|.)*?(?:\1(?!\w)|$)|[‘“].*|(?<=\()\S+(?=\))|(?<!required: )(?<=: )\S+$"""
    r"|(?<!\S)(?=\S*\d)[A-Za-z]\S{5,}(?<!:)(?!\S)"
    r"|(?P<label>(?i:arg(?:ument)?|command|operand|option|value)(?:s|\(s\))?:|extra arguments? \().*"
)
_QUOTED_NAME = r"""['"`](?:--[a-z-]+|[^\W\d]\w*|[\w.:]+\(\)|\W)['"`](?!\w)"""
_EXCEPTIONS_DATA = re.compile(
    rf"""^((?:[\w.]*(?:Error|Exception)|panic|[\w.]+\.[A-Z]\w+)\b[^:]*(?<!^Error): (?>{_QUOTED_NAME}|.)*?"""
    rf"""(?:: |(?<!\w)(?!{_QUOTED_NAME})(?=['"`]))).+"""
)
# A message has no quotes to show where a secret ends.
_REST_OF_A_SECRET = re.compile(rf"""(?i)({_ANY_NAME}[\w.-]{{0,40}}["']? *= *|{_SECRET_NAME}s?["']? ?: ).+""")
_WORD = re.compile(rf"\\[nrt]|%[\dA-F]{{2}}|{re.escape(MASK)}|({_LONG_FLAG}|[^\W_]+)")
_CUT_WORD = re.compile(r"[^\W_]{4,}(?=\.\.\.|…|$)")
_VALUE_WORD = re.compile(r"""--[a-z][a-z-]*\b|([^\s'"`‘’“”=,()]+)""")
_HOME = re.compile(
    r"(?:(?:\b[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z])[/\\]+[Uu]sers|[/\\]Users|(?:(?<![\w.])|/var|/usr|/export)/home|\\home)"
    r"[/\\]+([A-Z]\w+(?:\\? [A-Z]\w+)+(?=[/\\])|[^/\\\s'\"]+)"
    r"|(?<![^\s=:'\"])~([A-Za-z][\w.-]*)(?=/)"
    r"|%2[Ff](?:Users|home)%2[Ff]([\w.-]+|\[\w+\])"
    r"|(?:(?<=/pytest-of-)|/run/media/)([^/\s'\"]+)"
    # Claude Code names a project's folders after its path, with dashes for slashes.
    r"|(?<=[/\\])(?:[A-Za-z]-|(?:-mnt)?-[a-z])?-(?:Users|home)-([^-/\\\s'\"]+)"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=4096)
def redact(text: str, *context: str, program: str = "", keep_lines: bool = False) -> str:
    """What is hidden in any text of the `context`, such as the line that a message is about, is hidden here too."""
    hidden = {one for source in (text, *context) for one in _secrets_in(source) | _users_in(source)} - {program}
    spans = [(start, end) for start, _, end in _telling_spans(text)]
    spans += [*_recurrences(text, hidden), *_odd_spans(text, program)]
    covered = {at for span in spans for at in range(*span)}
    runs = groupby(range(len(text)), covered.__contains__)
    masked = "".join(MASK if is_covered else "".join(text[at] for at in run) for is_covered, run in runs)
    return "\n".join(map(redact_path, masked.split("\n"))) if keep_lines else redact_path(masked)


def redact_path(path: str) -> str:
    """For a log's own path, whose ids are needed to find it."""
    return printable(_HOME.sub("~", path))


def without_named(line: str) -> str:
    """Mask the words after a secret's name, and the end of `name:word`."""
    commands = find_commands(line)
    verbs = {word for it in commands for word in subcommand(it.program, it.args).split()}  # as in `gh auth status`
    masked = partial(_SHELL_WORD.sub, lambda it: it[0] if it[0] in verbs or it[0].lstrip('"')[:1] in "-$" else MASK)
    line = _AFTER_A_NAME.sub(lambda it: it[1] + masked(it[2]) if it[1] else it[0], line)
    tasks = {word for it in commands for word in leading_words(it.program, it.args)[: 1 + ("run" in it.args[:1])]}
    return _PAIR.sub(lambda pair: pair[0] if pair[0] in tasks else pair[1] + MASK, line)  # as in `rake db:seed`


def without_prose(line: str) -> str:
    """For a report, which needs none of the caller's own text: mask quotations, heredocs and comments too."""
    line = without_named(re.sub(_HEREDOC, rf"\1{MASK}", line))
    line = _FREE_TEXT.sub(lambda it: it[1] or it[0][0] + MASK + it[0][0].strip("#"), line)
    return re.sub(rf"(?<!\S)(?:[^\s\\]++\\ )+\S+|(<<< ?+){_SHELL_WORD.pattern}", rf"\1{MASK}", line)


def hidden_words(typed: str, shown: str) -> set[str]:
    """The words of a shell text that its redacted form lacks."""
    had, has = ({*re.findall(r"[^\W_]+", text), *(it[1] for it in _WORD.finditer(text))} for text in (typed, shown))
    return {word.lower() for word in had if word} - {word.lower() for word in has if word}


def without_words(text: str, hidden: Collection[str]) -> str:
    """Mask those words, also where one is cut short. Several in a row become one mask."""
    cut = {word for word in _CUT_WORD.findall(text.lower()) if any(one.startswith(word) for one in hidden)}
    text = _WORD.sub(lambda word: MASK if word[0].lower() in hidden or word[0].lower() in cut else word[0], text)
    return re.sub(rf"{re.escape(MASK)}(?:[ ,.-]+{re.escape(MASK)})+", MASK, text)


def without_echoes(message: str, line: str, shown: str) -> str:
    """The log does not say what a variable held, so any value that the redacted line lacks may be a secret."""

    def masked(echo: re.Match[str]) -> str:
        known = f"{shown} {shown.replace(' --', ' ')} {echo['label'] or ''}"  # git names a flag without its dashes
        return _VALUE_WORD.sub(lambda word: MASK if word[1] and not mentions(known, word[1]) else word[0], echo[0])

    message = _EXCEPTIONS_DATA.sub(rf"\1{MASK}", _REST_OF_A_SECRET.sub(rf"\1{MASK}", message))
    return _ECHOED.sub(masked, message) if _secrets_in(line) or re.search(r"\$[\w{(]|`", line) else message


def printable(text: str) -> str:
    return _CONTROL.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def _odd_spans(text: str, program: str) -> Iterator[tuple[int, int]]:
    """Each token that is not made of plain pieces, or has several that mix letters and digits, like a licence key."""
    for token in _TOKEN.finditer(text):
        pieces = [piece for piece in _PIECE.findall(token[1] or "") if piece not in program]
        is_random = any(10 <= len(piece) <= 4 * len(_UNLIKE_WORDS.findall(piece)) for piece in pieces)
        if is_random or not all(map(_PLAIN.fullmatch, pieces)) or len(list(filter(_MIXED.search, pieces))) > 2:
            yield token.span()


def _recurrences(text: str, hidden: set[str]) -> Iterator[tuple[int, int]]:
    """The shorter a value, the more it must stand apart to count. It is never part of a flag's name."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    in_flags = {at for flag in re.finditer(_LONG_FLAG, text) for at in range(flag.start() + 1, flag.end())}
    for value in filter(lowered.__contains__, map(str.lower, hidden)):
        joined = r"[\w-]" if len(value) < 3 else r"[^\W_]" if len(value) < 8 else r"[^\s\S]"
        pattern = rf"(?s){re.escape(value)}(?<!{joined}.{{{len(value)}}})(?!{joined})"
        yield from (found.span() for found in re.finditer(pattern, lowered) if found.start() not in in_flags)


def _telling_spans(text: str) -> Iterator[tuple[int, int, int]]:
    """Where each secret starts, where it may end, and where it surely has: a quoted word goes on past & and spaces."""
    text = _BETWEEN_WORDS.sub(lambda gap: " " * len(gap[0]), text)  # every position is kept
    words = list(_SHELL_WORD.finditer(text))
    for rule in (*_RULES, _AFTER_P):
        end = 0
        while found := rule.search(text, end):
            start, end = found.end(1), found.end()
            is_closed = text[start] == text[end - 1] in "'\"" and text.startswith((",", "}", ")"), end)  # as in JSON
            index = bisect_left(words, end, key=re.Match.end)
            for word in words[index : index + 1] if "value" in rule.groupindex and not is_closed else ():
                closes_earlier_quote = word[0][-1] in "'\"" and word[0][-1] in text[word.start() : start]
                end = max(end, min(word.end() - closes_earlier_quote, f"{text}\n".index("\n", end)))
            command = re.split(r"[;&|(\n]\s*", text[max(0, start - 300) : start])[-1]
            if not (rule is _AFTER_P and _P_IS_NO_PASSWORD.match(command)):
                yield start, found.end(), end
    for found in _FED.finditer(text) if _TAKES_A_SECRET.search(_FED.sub(r"\3", text)) else ():  # fed to a login
        yield found.start() + len(found[1] or found[2] or found[3]), found.end(), found.end()


@lru_cache(maxsize=1024)
def _users_in(text: str) -> set[str]:
    names = {name for found in map("".join, _HOME.findall(text)) for name in (found, *re.findall(r"\w[\w.-]+", found))}
    return {name for name in names if len(name) > 1 and name.lower() not in _NOBODY}


@lru_cache(maxsize=1024)
def _secrets_in(text: str) -> set[str]:
    """Each secret, and its parts: an error may name the host of `user@host` alone. A variable's name is no secret."""
    spans = list(_telling_spans(text))
    given = (text[start:end] for start, end, _ in spans if not re.match(r"(?:\$\(|`)(?!echo|printf)", text[start:end]))
    splits = [split for each in given if len(split := re.split(r"[@:,\s]", each.rstrip(")`"))) <= 6]  # more are prose
    parts = [part for split in splits for part in split if part not in _NOBODY and not is_flag(part)]
    whole = [*(text[start:end] for start, _, end in spans), *_secret_operands(text)]
    secrets = {form.strip("'\"") for secret in (*parts, *whole) for form in (secret, unquote(secret))}
    secrets |= {repr(secret)[1:-1] for secret in secrets}  # as a parser quotes it back
    secrets |= {secret for secret in whole if secret.startswith("'$")}  # which no shell expands
    return {secret for secret in secrets if not re.fullmatch(r"(?:\$\{?\w*\}?)?", secret)}


def _secret_operands(command: str) -> Iterator[str]:
    """What is given to a command such as `gh secret set` or `vault login`. Nothing says which word is the secret."""
    for one in find_commands(command) if _HANDLES_SECRETS.search(command) else ():
        operation = subcommand(one.program, one.args).split()
        path = [one.program, *leading_words(one.program, one.args)[:2], *operation]
        if telling := next(filter(_HANDLES_SECRETS.search, path), ""):
            shown = {*path[: path.index(telling) + 1], *operation}
            for arg in _SHELL_WORD.findall(one.text)[1:]:
                value = arg.partition("=")[2] if is_flag(arg) else arg
                if value.strip("-") and value not in shown:
                    yield value
