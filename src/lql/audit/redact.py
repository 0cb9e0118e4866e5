"""Make text from a log fit to show: no secrets, no user names, no control characters."""

import re
from functools import lru_cache

from lql.model.secrets import MASK, PRIVATE_KEY, TOKEN_PREFIX, WEBHOOK, WHOLE_TOKEN

_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?"
    r"|(?:api|access|private|auth)[_-]?key|[_-]key(?:-data)?|_pass|[_-]pwd?|_pat|[_-]auth|accountkey|\b(?:pass|pwd)(?==))"
)
_VALUE = r"""(?!""|'')(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|["']?[^\s"'&]++)"""
_VERSION = r"(?:v?\d+(?:\.[\dx]+){0,2}(?:-[\w.]+)?|latest|next|beta|canary|stable|lts|main|master|sha256)(?!\.?[\w-])"
_P_IS_NO_PASSWORD = re.compile(
    r"(?:\S*/)?(?:cargo|claude|cp|diff|gh|git|go|grep|kubectl|lsof|mkdir|npx|patch|ps|pytest|rg|tar|tsc|uv)"
    r"(?! run [^\n]*(?:-- |cmd/)) "
)
# Each keeps its first group, which says what was there, and masks the rest.
_RULES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        rf"(){PRIVATE_KEY}[\s\S]*?(?:-----END [A-Z ]*-----|$)",
        r"((?:authorization|cookie): ?)[^\"'\n]+",
        rf"((?<!\S)(?:--cookie|--otp|--secret-string|-pass(?:in|out)|--from-literal[ =][\w.-]+(?==))[ =]){_VALUE}",
        rf"(\bcurl\b[^\n]{{0,200}}? -b )(?=\S+=){_VALUE}",
        rf"(\b(?:password|identified by) )(?='){_VALUE}",
        rf"((?<![\w-])(?-i:KEY|[A-Z_]{{0,40}}?(?:SECRET|TOKEN|PASSWORD|API_KEY)[A-Z\d_]{{1,40}})=){_VALUE}",
        r"(\bbearer )[\w.~+/=-]{8,}",
        r"(://)(?:[^/\s]{1,300}|[^/\s:]++:(?!\d+/)[^\s'\"]{1,300})(?=@)",
        rf"((?:{_SECRET_NAME}|[?&](?:key|sig)|[?&-]signature)s?\\?[\"']?(?:=|: ?| [=:] )\\?){_VALUE}",
        rf"((?<!\S)--?[\w-]{{0,40}}?(?:{_SECRET_NAME}|pass|auth|(?<=-)pwd?) +|(?:_|auth){_SECRET_NAME} +)(?!-){_VALUE}",
        rf"((?<!\S)(?:-u|--user)[ =]?)(?=\S+:){_VALUE}",
        rf"(\b(?:mysql\w*|mariadb|mongo\w*|sshpass|login|redis-cli)\b[^\n]{{0,200}}? -[pa] ?){_VALUE}",
        rf"((?:{_SECRET_NAME}s?|put-parameter)\b[^\n]{{0,200}}? (?:-b ?|-p |--(?:body|value|data|patch)[ =])){_VALUE}",
        rf"(\blogin\b[^\n]{{0,200}}? -u[ =]|(?<!\S)--user(?:-?name)?[ =])(?!-){_VALUE}",
        rf"(\b(?:set|add|put) (?:\S+[ .])?{_SECRET_NAME} +)(?!-){_VALUE}",
        rf"({WEBHOOK})[\w/-]+",
        rf"()\b{TOKEN_PREFIX}[\w-]{{12,}}",
        rf"()\b(?-i:{WHOLE_TOKEN})",
        # A long run of both cases and digits is a key of some kind; a commit hash has one case.
        r"()(?<![\w+])(?-i:(?=(?:[A-Za-z+]*+\d){2})(?=[\w+]*[a-z])(?=[\w+]*[A-Z]))[a-z0-9+]{28,}+={0,2}(?!\w)",
        rf"()(?<![\w.+-])(?!git@)[\w.+-]++@(?!{_VERSION})(?:\w[\w-]*+(?:\.[\w-]++)*+|\[[\da-f:]+\])",
        r"()(?<![\w.])(?!127\.|0\.0\.)(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)",
    )
]
# To an unknown program, -p may mean a password. A port, a path or a word such as -print is none.
_AFTER_P = re.compile(
    rf"((?<!\S)(?:-P |-p(?:[ =]|(?![a-z-]*(?![^\s=])))))(?!-|\d{{1,5}}(?::\d+)*(?!\S)|[.~]*/){_VALUE}"
)
_TAKES_A_SECRET = re.compile(r"(?i)login|auth|token|secret|pass(?:w|phrase)|credential|\bsudo -S|[ _-]key\b")
_FED = re.compile(
    r"""(\b(?:echo|printf) )(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^|;&\n"'])+?(?= ?\|(?!\|))"""
    rf"|(<<< ?){_VALUE}"
    r"""|(<<-? ?["']?(\w+)["']?[^\n]*\n)[\s\S]*?(?=\n\s*\4\b|$)"""
)
_CODE = re.compile(r"(?<!\w)(?=\w*\d)(?=\w*[A-Za-z])\w{7,}")
_HOME = re.compile(
    r"(?:(?:\b[A-Za-z]:|(?:/mnt|/cygdrive)?/[a-z])[/\\]+[Uu]sers|[/\\]Users|(?:(?<![\w.])|/var|/usr|/export)/home|\\home)"
    r"[/\\]+(?:[A-Z]\w+(?:\\? [A-Z]\w+)+(?=[/\\])|[^/\\\s'\"]+)"
    r"|(?<![^\s=:'\"])~[A-Za-z][\w.-]*(?=/)"
    r"|(?:(?<=/pytest-of-)|/run/media/)[^/\s'\"]+"
    # Claude Code names a project's folders after its path, with dashes for slashes.
    r"|(?<=[/\\])(?:[A-Za-z]-|(?:-mnt)?-[a-z])?-(?:Users|home)-[^-/\\\s'\"]+"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=4096)
def redact(text: str, *commands: str) -> str:
    """The text may quote from `commands`, where only its place shows that a word is a secret."""
    return printable(_masked(text, commands))


def redact_line(line: str, *commands: str) -> str:
    """A whole shell line, with its line breaks. `commands` are its parts. What it feeds to a login is a secret."""
    if _TAKES_A_SECRET.search(line):
        line = _FED.sub(lambda found: f"{found[1] or found[2] or found[3]}{MASK}", line)
    return "\n".join(map(printable, _masked(line, (line, *commands)).split("\n")))


def _masked(text: str, commands: tuple[str, ...]) -> str:
    for secret in sorted({secret for command in commands for secret in _secrets_in(command)}, key=len, reverse=True):
        if secret in text:
            text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", MASK, text)
    if commands:  # a code that they do not show may be the value of a variable
        text = _CODE.sub(lambda code: code[0] if any(code[0] in command for command in commands) else MASK, text)
    for rule in _rules_for(text):
        text = rule.sub(rf"\g<1>{MASK}", text)
    return _HOME.sub("~", text)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def _rules_for(text: str) -> list[re.Pattern[str]]:
    return _RULES if _P_IS_NO_PASSWORD.match(text) else [*_RULES, _AFTER_P]


@lru_cache(maxsize=16)
def _secrets_in(command: str) -> set[str]:
    """Each secret, and its parts: an error may name the host of `user@host` alone. A variable's name is no secret."""
    secrets = {
        found[0][len(found[1]) :].strip("'\"") for rule in _rules_for(command) for found in rule.finditer(command)
    }
    return {part for secret in secrets for part in (secret, *re.split("[@:, ]", secret)) if part[:1] not in "$"}
