"""Make text from a log fit to show: no secrets, no user names, no control characters."""

import re
from functools import lru_cache

MASK = "[redacted]"

_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?"
    r"|(?:api|access|private|auth)[_-]?key|[_-]key|_pass|[_-]pwd?|_pat|[_-]auth|accountkey|\bpass(?==))"
)
_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|["']?[^\s"'&]++)"""
# Each keeps its first group, which says what was there, and masks the rest.
_RULES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|$)",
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
        rf"(\b(?:mysql\w*|mariadb|sshpass|login|redis-cli)\b[^\n]{{0,200}}? -[pa] ?){_VALUE}",
        rf"(\b(?:secret set|put-parameter)\b[^\n]{{0,200}}? (?:-b ?|--(?:body|value)[ =])){_VALUE}",
        rf"(\b(?:set|add|put) (?:\S+[ .])?{_SECRET_NAME} +)(?!-){_VALUE}",
        r"(hooks\.slack\.com/|/api/webhooks/)[\w/-]+",
        r"()\b(?:lin_(?:api|oauth)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|npm_|pypi-|hf_|whsec_|hvs\.|ya29\.)[\w-]{12,}",
        r"()\b(?-i:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)",
        # A long run of both cases and digits is a key of some kind; a commit hash has one case.
        r"()(?<![\w+])(?-i:(?=(?:[A-Za-z+]*+\d){2})(?=[\w+]*[a-z])(?=[\w+]*[A-Z]))[a-z0-9+]{28,}+={0,2}(?!\w)",
        r"()(?<![\w.+-])(?!git@)[\w.+-]++@[a-z][\w-]*+(?:\.[a-z][\w-]++)++",
    )
]
_HOME = re.compile(r"(?<![\w.])(?:/Users|/home|[A-Z]:\\Users)[/\\][^/\\\s'\"]+")
# Claude Code names a project's folders after its path, with dashes for slashes.
_DASHED_HOME = re.compile(r"(?<=/)-(?:Users|home)-[^-/\s'\"]+")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@lru_cache(maxsize=1024)
def redact(text: str) -> str:
    for rule in _RULES:
        text = rule.sub(rf"\g<1>{MASK}", text)
    return printable(_DASHED_HOME.sub("~", _HOME.sub("~", text)))


def printable(text: str) -> str:
    return _CONTROL.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def redact_word(word: str, command: str) -> str:
    """A word out of a command, where only its place in the command may show that it is a secret."""
    shown = redact(word)
    return MASK if word in command and shown not in redact(command) else shown
