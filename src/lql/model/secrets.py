"""The shapes of well-known secrets. A write that holds one is refused, and an audit's report masks them."""

import re
from collections.abc import Iterator

MASK = "[redacted]"
PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
TOKEN_PREFIX = (
    r"(?:lin_(?:api|oauth|wh)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|[sr]k[-_]|npm_|pypi-|hf_|whsec_|hvs\."
    r"|ya29\.)"
)
WHOLE_TOKEN = r"(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)"
"""Shapes that need no prefix: the keys of AWS and Google, and a JSON web token."""
WEBHOOK = r"(?:hooks\.slack\.com/|/api/webhooks/)"

_AFTER_SHORT_FLAGS = "|".join(rf"(?<=(?<!\S)-[A-Za-z]{{{count}}})" for count in range(1, 7))  # as in curl -sSuTOKEN
# Looking ahead first is several times faster. Linear signs the links to its own uploads.
_START = rf"(?={TOKEN_PREFIX}|A|eyJ)(?:(?<![A-Za-z0-9])|(?<=\\n)|{_AFTER_SHORT_FLAGS})(?<![?&]signature=)"
_SECRET = (
    rf"{PRIVATE_KEY}(?=\r?\n|\\n| ?[\w+/]{{20}})(?:[^-]|-(?!----))*+"
    r"|(?<![\w+/])[\w+/]{40}[\w+/=\s\\]{0,200}+-----END [A-Z ]*PRIVATE KEY"  # as the tail of a log has it
    rf"|(?:{_START}{TOKEN_PREFIX}|{WEBHOOK}(?:\w{{1,20}}/)*+)(?P<tail>[\w-]{{16,}}+)|{_START}{WHOLE_TOKEN}"
    r"""|(?i:secret_?access_?key)["']? ?[=:] ?["']?(?![\w/+]*(?:EXAMPLE|xxxx))[\w/+]{40}(?![\w/+])"""  # AWS's
)


def secrets_in(text: str) -> Iterator[re.Match[str]]:
    """Each one that may be real. `sk-learn-pipeline-notes` and `ghp_xxxxxxxxxxxxxxxxxxxx` are not."""
    return (found for found in re.finditer(_SECRET, text, re.ASCII) if _may_be_real(found))


def masked(text: str) -> str:
    for secret in {found[0] for found in secrets_in(text)}:
        text = text.replace(secret, MASK)
    return text


def _may_be_real(found: re.Match[str]) -> bool:
    return not found["tail"] or any(map(_is_no_word, re.split("[-_]", found["tail"])))


def _is_no_word(part: str) -> bool:
    is_mixed = not (part.isalpha() or part.isdigit())
    return len(part) >= (8 if is_mixed else 10 if part.isdigit() else 20) and set(part.lower()) != {"x"}
