"""Values that stand where a value is missing: what a shell, a script or a failed command leaves behind."""

import re
from collections.abc import Container

from lql.errors import Fault, LqlError

_LONGEST_PLACEHOLDER = 200
_FAILED_LOOK_UPS = (
    "null",
    "Null",
    "NULL",
    "undefined",
    "None",
    "nil",
    "<nil>",
    "NaN",
    "nan",
    "NaT",
    "<NA>",
    "[object Object]",
    '"null"',
)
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


def check_description(text: str, typed: str, fields: Container[str]) -> None:
    """Refuse a new description that is a bad copy of the old one. `typed` is the word that gave it on the line."""
    if re.match(r"(?:null|undefined|None)?\n\n", typed):
        message = "The description starts where a look-up of the old text has failed, so that text would be lost."
        hint = "To add to the stored text, use --append TEXT."
        raise LqlError(Fault.INVALID_VALUE, message, param="--description", hint=hint)
    if re.search(r"(?m)^cut: [\d,]+ more bytes follow", text):
        message, hint = "The description is part of an answer that was cut.", "Edit with --append, or --old and --new."
        raise LqlError(Fault.INVALID_VALUE, message, param="--description", hint=hint)
    # An edited view has the other fields in it, and the description's lines as one quoted string.
    is_toon = text.partition(": ")[0] in fields and re.search(r"(?m)^description: |\Aid: \S+\ntitle: ", text)
    is_json = re.match(r'\[?\s*\{\s*"', text) and re.search(r'"description": ?("|null)', text)
    is_json_string = re.fullmatch(r'(?s)"(?:[^"\\]|\\.)*+"', text)  # jq without -r
    if is_toon or is_json or is_json_string:
        message = "The description is what a view or jq prints, and not the text itself."
        hint = "For the text alone, add --body to the view. To change a passage, use --old TEXT --new TEXT."
        raise LqlError(Fault.INVALID_VALUE, message, param="--description", hint=hint)
