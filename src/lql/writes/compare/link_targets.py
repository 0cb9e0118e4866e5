"""When two spellings of a link lead to the same place, and which links Linear makes by itself."""

import re
from contextlib import suppress
from urllib.parse import unquote

BARE_URL = re.compile(r"https?://(?:\([^\s()]*\)|[^\s<>()\x00-\x08])+(?<![.,:;!?*_'\"\]])")
ISSUE_URL = re.compile(r"https://linear\.app/([^/\s]+)/issue/(\w+-\d+)(?:/[\w%-]*)?")
_PULL_REQUEST_URL = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)/pull/(\d+)/?")
PULL_REQUEST_NAME = re.compile(r"(?<![\w.-])[\w.-]+/[\w.-]+(#\d+)")
_REVIEW_URL = re.compile(r"https://linear\.app/[^/\s]+/review/")
_HOST = re.compile(r"(?<=://)[^/?#:]+")
_UPLOADS = "https://uploads.linear.app/"


def destination(target: str, label: str = "") -> str:
    """Return one spelling for all targets that lead to one place.

    An issue's address loses the words of its title. A pull request is `owner/repo#16`, whether the target is on GitHub
    or is Linear's review page, which only the link's label ties to it.
    """
    if pull_request := _PULL_REQUEST_URL.fullmatch(target):
        return f"{pull_request[1]}#{pull_request[2]}".lower()
    if _REVIEW_URL.match(target) and PULL_REQUEST_NAME.fullmatch(label):
        return label.lower()
    if issue := ISSUE_URL.match(target):
        return f"https://linear.app/{issue[1]}/issue/{issue[2].upper()}{target[issue.end() :]}"
    if target.startswith(_UPLOADS):
        return target.partition("?")[0]  # the query is a signature that expires
    return _HOST.sub(_unicode_host, unquote(target), count=1).rstrip("/")


def _unicode_host(host: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return host[0].lower().encode().decode("idna")
    return host[0].lower()


def is_own_address(label: str, target: str) -> bool:
    """Whether Linear would link that text to that target by itself, as it links `setup.py` to `http://setup.py`."""
    own = (label, f"http://{label}", f"mailto:{label}")
    return target in own or (not ISSUE_URL.match(target) and destination(target) in map(destination, own))


def is_mention(target: str) -> bool:
    """Whether the target is a page of Linear's, whose link Linear labels with the name of what it shows."""
    return target.startswith("https://linear.app/")


def short_name(label: str, target: str) -> str | None:
    """Return `#16` for Linear's mention of the pull request `owner/repo#16`, else None."""
    name = PULL_REQUEST_NAME.fullmatch(label)
    return name[1] if name and _REVIEW_URL.match(target) else None


def is_same_image(sent: str, stored: str) -> bool:
    """Whether the stored image can be the one that was sent. Linear copies an outside image to its own host."""
    return destination(sent) == destination(stored) or (stored.startswith(_UPLOADS) and not sent.startswith(_UPLOADS))
