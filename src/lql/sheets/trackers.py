"""Knowing another tracker's export by its keys. Its PROD-7 is not ours, so it is for `import` and not for `apply`."""

from collections.abc import Iterable

from lql.model.words import fold

TO_IMPORT = "To create the issues of another tracker or a backlog: lql import FILE --team KEY"
_JIRAS_KEY_TRANSLATED = ("cledeticket", "chavedaitem", "clavedeincidencia", "vorgangsschlussel")
_MARKS = {
    "jira": ("issuekey", "issueid summary", "key summary issuetype", *_JIRAS_KEY_TRANSLATED),
    "beads": ("id issuetype createdat", "id issuetype closereason"),
    "github": ("number title state", "number title body", "number title url", "number title labels"),
}
"""For each tracker, sets of keys that only its exports have."""
_OURS = {"identifier", "checksum"}


def tracker_of(headings: Iterable[str]) -> str | None:
    keys = set(map(fold, headings))
    found = (name for name, marks in _MARKS.items() if any(keys >= set(mark.split()) for mark in marks))
    return None if keys & _OURS else next(found, None)
