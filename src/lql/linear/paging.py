"""Noticing that paging through a connection would never end."""

from lql.errors import Fault, LqlError
from lql.model.results import Row

_MOST_PAGES_WITHOUT_NEWS = 20


class PagingProgress:
    """The cursors and rows that one connection has given so far."""

    def __init__(self) -> None:
        self._cursors: set[str] = set()
        self._rows: set[int] = set()
        self._pages_without_news = 0

    def check(self, name: str, page: Row) -> None:
        """Refuse a page that is not the last, if its cursor has come before or the pages have stopped bringing rows."""
        info, known = page["pageInfo"], len(self._rows)
        self._rows.update(hash(repr(rows)) for rows in page.values() if isinstance(rows, list) and rows)
        self._pages_without_news = 0 if len(self._rows) > known else self._pages_without_news + 1
        cursor = info["endCursor"]
        is_new_cursor = info["hasNextPage"] is True and isinstance(cursor, str) and cursor not in self._cursors
        if not (cursor and is_new_cursor) or self._pages_without_news > _MOST_PAGES_WITHOUT_NEWS:
            raise LqlError(Fault.BAD_REPLY, f"Paging through {name} does not advance.")
        self._cursors.add(cursor)
