"""Values that stand where a value is missing: what a shell, a script or a failed command leaves behind."""

import re

_LONGEST_PLACEHOLDER = 200
_FAILED_LOOK_UPS = ("null", "Null", "NULL", "undefined", "None", "nil", "<nil>", "NaN", "[object Object]", '"null"')
_VARIABLE = r"""["']?(?:\$[A-Za-z_]\w*|\$env:\w+|\$\{.+\}|\$\(.+\)|%[A-Za-z_]\w*%)["']?"""
_PLACEHOLDER = r"<[A-Za-z][\w /|.'-]*>|\{\{.*\}\}|\{\w*\}|%s"
_SHELL_SYNTAX = r"""<<-?['"]?[A-Z]+['"]?|2>&1|2?>/dev/null|\| ?(?:head|tail|jq|grep|cat)\b[^|\n]*"""
_OWN_ERROR = r"""(?s)(?:\w+: [^\n]*\s)*?(?:error: .*?\stype: \w+\s+subtype: \w+|\{"ok": ?false, ?"error")"""


def cause(text: str, metavar: str | None = None) -> str | None:
    """Say why a value is no value, as the end of a sentence about it. A text that merely mentions one is a value."""
    word = text.strip()
    if not word:
        return "is empty, as an unset variable or a command that failed would leave it"
    if "subtype" in word and re.match(_OWN_ERROR, word[:4000]):
        return "is an error of lql's own: the command that should have given it failed"
    if word.startswith("$(cat <<") and word.endswith(")"):
        return "is a here-document that was not expanded: single quotes, and calls with no shell, expand nothing"
    if len(word) > _LONGEST_PLACEHOLDER:
        return None
    if word in _FAILED_LOOK_UPS:
        return f"is {word}, which is what a look-up that found nothing prints"
    if re.fullmatch(_VARIABLE, word):
        return f"is {word}, a variable that was not expanded: single quotes, and calls with no shell, expand nothing"
    if re.fullmatch(_SHELL_SYNTAX, word):
        return f"is {word}, which only a shell understands"
    if word == metavar or re.fullmatch(_PLACEHOLDER, word):
        return f"is {word}, a placeholder that was not filled in"
    return None
