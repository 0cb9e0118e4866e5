"""The table that says whether a row is an earlier issue, by its id, its URL and its time of creation. No I/O."""

import re
from collections.abc import Iterable
from datetime import datetime, time
from enum import Enum, auto
from typing import NamedTuple

from lql.imports import dates
from lql.imports.records import plain

_LONG_ID = re.compile(r"\d{8,}|(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})|(?=.*\d[a-z]+\d)[\da-z]{7,}")
"""An id as Asana, Trello or ClickUp makes one, which no other file has by chance."""
_OWN_URL = r"(?:web|html|issue|task|card|item|story|ticket|workitem)?url|permalink(?:url)?|ongithub"
_OF_AN_ITEM = (
    r"https?://([\w./%:-]+?/(?:(?:issues?|work_items|edit|show|browse|tickets?|tasks?)/(?:\w+-)?\d+|[ct]/\w{7,}))\b"
)


class Verdict(Enum):
    """NEW rules the pair out, whereas UNTOLD leaves it to the titles. LIKELY is a doubt if they pair neither."""

    KNOWN = auto()
    DOUBTFUL = auto()
    LIKELY = auto()
    NEW = auto()
    UNTOLD = auto()


class Marks(NamedTuple):
    """What a row and an imported issue are compared by. One that is empty equals nothing.

    place      the sum of where the row stands, and `content` that of what it says. An issue has them in its UUID.
    serial     Jira's numeric id.
    keeps_ids  the id is a tracker's, whereas a sheet may be renumbered or copied.
    is_lone    no other row or issue has `created`.
    """

    id: str
    title: str
    created: datetime | None
    place: str = ""
    content: str = ""
    serial: str = ""
    url: str = ""
    keeps_ids: bool = False
    is_lone: bool = False
    has_seconds: bool = False

    @property
    def number(self) -> str:
        """The id, without the repository that GitHub's may name."""
        return self.id.rpartition("#")[2]

    @property
    def has_own_id(self) -> bool:
        return bool(self.id and (self.keeps_ids or _LONG_ID.fullmatch(self.id)))

    @property
    def origin(self) -> str:
        """The repository or project that the id names, whoever owns it."""
        return re.sub(r"^.*/|[#-]?[^#-]*$", "", self.id)


def url_among(cells: Iterable[tuple[str, str]]) -> str:
    """The address of the item itself. That of a page which it is about is no mark."""
    said = (re.sub(r"[\\`]", "", text) for heading, text in cells if re.fullmatch(_OWN_URL, plain(heading)))
    url = next((found[1] for text in said if (found := re.search(_OF_AN_ITEM, text))), "").casefold()
    return url.replace("api.github.com/repos/", "github.com/").replace("/-/work_items/", "/-/issues/")


def verdict(row: Marks, old: Marks, *, is_crossed: bool = False) -> Verdict:
    """The first line that fits decides. Each mark is True if it agrees, False if it contradicts, and else None."""
    key, serial, title = _same(row.number, old.number), _same(row.serial, old.serial), row.title == old.title
    name = key if serial is None else serial  # Jira's numeric id outlasts its key
    url, when = _same_url(row.url, old.url), _same_time(row, old)
    is_timed = when and row.created is not None and row.created.time() != time.min  # more than the day agrees
    is_shifted = when is None and dates.may_be_one(row.created, old.created)  # as by another time zone
    is_long = name and _LONG_ID.fullmatch(row.id)
    is_sibling = name is False and row.origin == old.origin  # one script makes many in a second
    is_lone = when and row.is_lone and old.is_lone
    is_exact = is_lone and row.has_seconds and not is_sibling
    # A sheet's ids shift, its rows may share a time, and its URL may be of a ticket that the row only cites.
    is_weak = not (title or row.keeps_ids or is_long or (url and re.split(r"[/-]", row.url)[-1] == row.number))
    agrees = url or is_long or is_exact or (name and (is_timed or (title and (when or row.keeps_ids))))
    has_moved = serial and not key and not when  # or it is another Jira's 10001
    contradicts = url is False or when is False or has_moved or (name is False and not (url and (title or when)))
    table = (
        # Two marks contradict.
        (url is False and (when is False or is_shifted), Verdict.NEW),
        (name is False and not url and (when is False or (is_shifted and row.has_own_id)), Verdict.NEW),
        # A sheet's row with another title needs a time that is its own, and nothing against it.
        (is_weak and agrees and not is_lone, Verdict.LIKELY),
        (is_weak and agrees and is_crossed, Verdict.DOUBTFUL),
        # A mark agrees that is enough by itself.
        (agrees, Verdict.DOUBTFUL if contradicts else Verdict.KNOWN),
        # What is left is weak: a short id or the title.
        (url is False, Verdict.NEW),
        (is_weak and is_lone and is_timed and not row.has_own_id, Verdict.LIKELY),
        (name and is_shifted and row.keeps_ids, Verdict.DOUBTFUL),
        (when is False, Verdict.DOUBTFUL if name and title else Verdict.UNTOLD if title else Verdict.NEW),
        (title and name is False and row.has_own_id and old.has_own_id, Verdict.DOUBTFUL),
    )
    return next((said for fits, said in table if fits), Verdict.UNTOLD)


def _same(one: str, other: str) -> bool | None:
    return one == other if one and other else None


def _same_url(one: str, other: str) -> bool | None:
    """A repository may have a new owner, so that alone says nothing."""
    ownerless = {re.sub(r"^github\.com/[^/]+", "", url) for url in (one, other)}
    return None if one != other and len(ownerless) == 1 else _same(one, other)


def _same_time(row: Marks, old: Marks) -> bool | None:
    """Another machine may read a time in another zone, and a spreadsheet may drop its seconds or the whole clock."""
    if not (row.created and old.created):
        return None
    if row.created == old.created:
        return True
    both = (row.created, old.created)
    is_cut = any(each.time() == time.min for each in both) and row.created.date() == old.created.date()
    minutes = both if all(each.second for each in both) else [each.replace(second=0) for each in both]
    return None if is_cut or dates.may_be_one(*minutes) else False
