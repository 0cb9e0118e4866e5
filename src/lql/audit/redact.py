"""Make text from a log fit to show: no secrets, no user names, no control characters."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from lql.audit.diagnosis.usage_text import mentions
from lql.audit.shell.commands import find_commands
from lql.audit.shell.programs import is_flag, leading_words, subcommand, word_set
from lql.audit.shell.syntax import unquote
from lql.model.secrets import MASK, PRIVATE_KEY, TOKEN_PREFIX, WEBHOOK, WHOLE_TOKEN

_LONG_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|passcode|credential|(?:api|access|private|auth|account)key)"
_SHORT_NAME = r"(?:pass|pwd?|key|auth|pin|pat|cred|otp)"
# A short name is part of many words, so it counts only where it is set off, as in SMTP_PASS or smtpPass.
_SECRET_NAME = rf"(?:{_LONG_NAME}|(?:(?<=[_.-])|(?-i:(?<=[a-z])(?=[A-Z]))){_SHORT_NAME}(?:-data)?)"
_ANY_NAME = rf"(?:{_SECRET_NAME}|(?<![a-z]){_SHORT_NAME}|(?<!by)(?<!com)pass|pwd|(?-i:KEY))s?(?-i:(?![a-z]))"
_NEXT_COMMAND = r"[;|]\|?(?:\s|[\w./-]++ )"  # unlike the ; in a password that a heredoc or a message has unquoted
_VALUE = rf"""(?!""|'')(?P<value>"(?:[^"\\]|\\.)*+"|'[^']*+'|["']?(?:(?!{_NEXT_COMMAND})[^\s"'&])++)"""
_GLUED = r"(?![a-z-]+=|(?<!p)[a-z]+-[a-z]) ?"  # -bVALUE, unlike -backend-config
_BODY_FLAG = rf"(?:-b{_GLUED}|-p |--(?:body|value|data|patch)[ =])"
_HEX = r"[\da-f]{1,4}"
_QUOTED = r""""(?:[^"\\]|\\[\s\S])*+"?|(?<!n(?='t\b))'[^']*+'?"""
_SHELL_WORD = re.compile(rf"(?:{_QUOTED}|\\.|[^\s;&|<>])++")
_VERSION = r"(?:v?\d+(?:\.[\dx]+){0,2}(?:-[\w.]+)?|latest|next|beta|canary|stable|lts|main|master|sha256)(?!\.?[\w-])"
_P_IS_NO_PASSWORD = re.compile(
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
        rf"(\bcurl\b[^\n]{{0,200}}? -b )(?=\S+=){_VALUE}",
        rf"(\b(?:password|identified by) )(?='){_VALUE}",
        rf"({_ANY_NAME}[\w.\[\]-]{{0,40}}+(?:\\?[\"']\]?)?(?:=| = | ?(?:\||//)= ?)\\?){_VALUE}",
        rf"([\"']{_SHORT_NAME}\\?[\"']: ?\\?|[?&]sig=|[?&-]signature=){_VALUE}",
        r"(\bbearer )[\w.~+/=-]{8,}",
        r"(://)(?!git@)(?:[^/\s]{1,300}|[^/\s:]++:(?!\d+/)[^\s'\"]{1,300})(?=@)",
        rf"({_SECRET_NAME}s?\\?[\"']?(?:: ?| : )\\?){_VALUE}",
        rf"((?<!\S)--?[\w-]{{0,40}}?(?:{_SECRET_NAME}|pass|auth|creds|credentials) +)(?![-=]){_VALUE}",
        rf"((?:(?:_|auth){_SECRET_NAME}|--arg(?:json)? \w{{0,40}}?{_ANY_NAME}) +)(?![-=]){_VALUE}",
        rf"((?<!\S)(?:-u|--user)[ =]?)(?=\S+:){_VALUE}",
        rf"(\b(?:mysql\w*|mariadb|mongo\w*|sshpass|login|redis-cli)\b[^\n]{{0,200}}? -[pa]{_GLUED}){_VALUE}",
        rf"((?:{_SECRET_NAME}s?|put-parameter)\b[^\n]{{0,200}}? {_BODY_FLAG}){_VALUE}",
        rf"(\blogin\b[^\n]{{0,200}}? -u[ =]|(?<!\S)--user(?:-?name)?[ =])(?!-){_VALUE}",
        rf"(\b(?:set|add|put) (?:\S+ )?[\w.:/-]{{0,60}}?{_ANY_NAME} +)(?![-=]){_VALUE}",
        rf"(\buv publish\b[^\n]{{0,200}}? -[tp] ){_VALUE}",
        rf"({WEBHOOK})[\w/-]+",
        rf"()\b{TOKEN_PREFIX}[\w-]{{12,}}",
        rf"()\b(?-i:{WHOLE_TOKEN})",
        # A long run of both cases and digits is a key of some kind; a commit hash has one case.
        r"()(?<![\w+])(?-i:(?=(?:[A-Za-z+]*+\d){2})(?=[\w+]*[a-z])(?=[\w+]*[A-Z]))[a-z0-9+]{28,}+={0,2}(?!\w)",
        rf"()(?<![\w.+-])(?!git@)(?:[\w.+-]|%2B)++(?:@|%(?:25)?40)(?!{_VERSION})(?:\w[\w-]*+(?:\.[\w-]++)*+|\[[\da-f:]+\])",
        r"()(?<![\w.])(?!127\.|0\.0\.)(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)",
        rf"()(?<![\w.])(?=[a-f:]{{0,9}}\d)(?:(?:{_HEX}:){{7}}{_HEX}|(?:{_HEX}:){{1,7}}(?:(?::{_HEX}){{1,6}}|:(?!:)))(?!\w)",
    )
]
# To an unknown program, -p may mean a password. A port, a path or a word such as -print is none.
_P_WORD = (
    r"[a-z]{0,3}(?!\S)|[a-z-]+=|(?:ackage|arallel|ass(?:in|out)|ath|erm|la[nt]|lugin|ort|r(?:e|int|o|une))[a-z-]*(?!\S)"
)
_AFTER_P = re.compile(rf"((?<!\S)(?:-P |-p(?:[ =]|(?!{_P_WORD}))))(?!-|\d{{1,5}}(?::\d+)*(?!\S)|[.~]*/){_VALUE}")
_TAKES_A_SECRET = re.compile(r"(?i)login|auth|token|secret|pass(?:w|phrase)|credential|\bsudo -S|[ _-]key\b")
_HANDLES_SECRETS = re.compile(r"secret|passw|token|login|credential|\bkv\b")
# All that such a command may show besides its subcommand and flags: these words, and the values of these flags.
_NO_SECRET = re.compile(r"-*|describe|docker-registry|generic|inspect|lookup|put|refresh|renew|revoke|rotate|tls")
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z]+)+")  # as the first operand, it is what the secret is called
_HARMLESS_FLAGS = word_set(
    "-R -n -o --app --context --env --format --hostname --json --namespace --org --output --owner --profile --region "
    "--repo --scopes"
)
_FED = re.compile(
    r"""(\b(?:echo|printf) )(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^|;&\n"'])+?(?= ?\|(?!\|))"""
    rf"|(<<< ?){_SHELL_WORD.pattern}"
    r"""|(<<-? ?["']?(\w+)["']?[^\n]*\n)[\s\S]*?(?=\n\s*\4\b|$)"""
)
_CODE = re.compile(r"(?<!\w)(?=\w*\d)(?=\w*[A-Za-z])\w{7,}")
_SECRET_VARIABLE = re.compile(rf"(?i)\$\{{?\w*?{_ANY_NAME}")
# Where a message repeats what it was given: in quotes, in brackets, or as a list or a last word after a colon.
_ECHOED = re.compile(
    r"""(?<!\w)(['"`])(?:\\.|.)*?(?:\1(?!\w)|$)|[‘“].*|(?<=\()\S+(?=\))|(?<!required: )(?<=: )\S+$"""
    r"|(?P<label>(?i:arg(?:ument)?|command|operand|option|value)(?:s|\(s\))?(?::| \()).*"
)
_VALUE_WORD = re.compile(r"""--[a-z][a-z-]*\b|([^\s'"`‘’“”=,()]+)""")
_HOME = re.compile(
    r"(?:(?:\b[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z])[/\\]+[Uu]sers|[/\\]Users|(?:(?<![\w.])|/var|/usr|/export)/home|\\home)"
    r"[/\\]+(?:[A-Z]\w+(?:\\? [A-Z]\w+)+(?=[/\\])|[^/\\\s'\"]+)"
    r"|(?<![^\s=:'\"])~[A-Za-z][\w.-]*(?=/)"
    r"|%2[Ff](?:Users|home)%2[Ff][\w.-]+"
    r"|(?:(?<=/pytest-of-)|/run/media/)[^/\s'\"]+"
    # Claude Code names a project's folders after its path, with dashes for slashes.
    r"|(?<=[/\\])(?:[A-Za-z]-|(?:-mnt)?-[a-z])?-(?:Users|home)-[^-/\\\s'\"]+"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=4096)
def redact(text: str, *commands: str) -> str:
    """The text may quote from `commands`, where only its place shows that a word is a secret."""
    return printable(_masked(text, commands))


def redact_command(command: str, line: str = "") -> str:
    """One command. Its subcommand may show that its operands are secrets, and so may the line that it is part of."""
    return redact(redact(command), command, line)  # the rules first: a secret may be spelt like a word that one seeks


def fed_secrets(line: str) -> list[str]:
    """The words that a line echoes into a login."""
    echoes = [found[0] for found in _FED.finditer(line) if found[1]] if _TAKES_A_SECRET.search(line) else []
    return [word for echo in echoes for word in _SHELL_WORD.findall(echo)[1:] if not is_flag(word)]


def redact_line(line: str, *commands: str) -> str:
    """A whole shell line, with its line breaks. `commands` are its parts. What it feeds to a login is a secret."""
    if _TAKES_A_SECRET.search(line):
        line = _FED.sub(lambda found: f"{found[1] or found[2] or found[3]}{MASK}", line)
    return "\n".join(map(printable, _masked(line, (line, *commands)).split("\n")))


def has_secret(line: str, shown: str) -> bool:
    """Whether a line, which redacts to `shown`, has a secret or has the shell fill one in."""
    return MASK in shown or bool(_SECRET_VARIABLE.search(line) or ("$" in line and _TAKES_A_SECRET.search(line)))


def only_shown(values: str, shown: str) -> str:
    """Mask each word that `shown` lacks, except the name of a flag."""
    return _VALUE_WORD.sub(lambda word: MASK if word[1] and not mentions(shown, word[1]) else word[0], values)


def without_echoes(message: str, shown: str) -> str:
    """The log does not say what a variable held, so any value that the redacted line lacks may be the secret."""
    return _ECHOED.sub(lambda echo: only_shown(echo[0], f"{shown} {echo['label'] or ''}"), message)


def _masked(text: str, commands: tuple[str, ...]) -> str:
    if secrets := sorted({one for command in commands for one in _secrets_in(command) if one in text}, key=len):
        text = re.sub(rf"(?<![\w-])(?:{'|'.join(map(re.escape, reversed(secrets)))})(?![\w-])", MASK, text)
    if commands:  # a code that they do not show may be the value of a variable
        text = _CODE.sub(lambda code: code[0] if any(code[0] in command for command in commands) else MASK, text)
    for rule in _rules_for(text):
        for start, _, end in reversed(list(_spans(rule, text))):
            text = text[:start] + MASK + text[end:]
    return _HOME.sub("~", text)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def _rules_for(text: str) -> list[re.Pattern[str]]:
    return _RULES if _P_IS_NO_PASSWORD.match(text) else [*_RULES, _AFTER_P]


def _spans(rule: re.Pattern[str], text: str) -> Iterator[tuple[int, int, int]]:
    """Where each secret starts, where it may end, and where it surely has: a quoted word goes on past & and spaces."""
    end = 0
    while found := rule.search(text, end):
        start, end = found.end(1), found.end()
        is_closed = text[start] == text[end - 1] in "'\"" and text.startswith((",", "}", ")"), end)  # as in JSON
        if "value" in rule.groupindex and not is_closed:
            end = _end_of_word(text, start, end)
        yield start, found.end(), end


def _end_of_word(text: str, start: int, end: int) -> int:
    """The end of the shell word that has this span, short of a quote that closes one from before the span."""
    words = _shell_words(text)
    index = bisect_left(words, end, key=lambda word: word.end())
    if index == len(words):
        return end
    word, last = words[index], words[index][0][-1]
    return max(end, word.end() - (last in "'\"" and last in text[word.start() : start]))


@lru_cache(maxsize=1)
def _shell_words(text: str) -> list[re.Match[str]]:
    return list(_SHELL_WORD.finditer(text))


@lru_cache(maxsize=16)
def _secrets_in(command: str) -> set[str]:
    """Each secret, and its parts: an error may name the host of `user@host` alone. A variable's name is no secret."""
    spans = [span for rule in _rules_for(command) for span in _spans(rule, command)]
    parts = [part for start, end, _ in spans for part in re.split("[@:, ]", command[start:end])]
    parts = [part for part in parts if not command.startswith(f"{part} ")]  # as the user in https://git:TOKEN@host
    whole = [*(command[start:end] for start, _, end in spans), *_secret_operands(command), *fed_secrets(command)]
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
            first = next((arg for arg in one.args if not (is_flag(arg) or arg in shown)), "")
            shown.add(first if _VARIABLE_NAME.fullmatch(first) else "")
            for before, arg in pairwise(_SHELL_WORD.findall(one.text)):
                flag, _, value = arg.partition("=") if is_flag(arg) else (before, "", arg)
                if not (flag in _HARMLESS_FLAGS or value in shown or _NO_SECRET.fullmatch(unquote(value))):
                    yield value
