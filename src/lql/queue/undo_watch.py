"""Whether a worker's run has been undone. That is done from its own state folder, so the journal shows it at once."""

from lql.runtime.session import Session
from lql.writes.journal import Op
from lql.writes.undo_run import is_run_undo
from lql.writes.writer import SECONDS_TO_RECORD


class UndoWatch:
    def __init__(self, session: Session) -> None:
        self._session, self._unseen_from = session, session.host.clock.time()
        self._found: Op | None = None

    def found(self) -> Op | None:
        """The undo, if there has been one since the watch began."""
        since, session = self._unseen_from, self._session
        self._unseen_from = max(since, session.host.clock.time() - SECONDS_TO_RECORD)
        ops = session.writer.journal.find(agent=session.settings.agent, since=since)
        self._found = self._found or next(filter(is_run_undo, ops), None)
        return self._found
