"""What `apply` writes from a row is kept under its checksum, so a later export of the same values needs another."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from lql.errors import LqlError
from lql.issues.checksums import CHECKSUM, sum_of
from lql.model.results import Row
from lql.model.selections import Node
from lql.runtime.session import Session
from lql.writes.journal_format import FILE_NAME

APPLIED = "applied "
"""How the journal's name for a row starts."""
_KEY = "now"


def dated(session: Session, rows: Sequence[Row], issues: Sequence[Node]) -> list[Row]:
    """Add the moment to each checksum. It is not the clock's, so that exports with nothing between them are equal.

    It is the issue's last update and, since a relation leaves that as it was, how often the row was applied before.
    """
    used = _applied_rows(session)

    def unused(checksum: str, updated: str) -> str:
        moments = (checksum + _KEY + sum_of(_KEY, f"{updated} {times}") for times in count())
        return next(each for each in moments if APPLIED + each not in used)

    return [
        row | {CHECKSUM: unused(row[CHECKSUM], issue.get("updatedAt", ""))}
        for row, issue in zip(rows, issues, strict=True)
    ]


def _applied_rows(session: Session) -> set[str]:
    with suppress(LqlError, OSError):  # a read works without a journal
        if (session.workspace_folder / FILE_NAME).exists():
            return session.writer.journal.plan_item_names(APPLIED)
    return set()
