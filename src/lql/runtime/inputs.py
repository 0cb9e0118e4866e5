"""From the request to what a handler gets: each word settled, and each text read from where the line points."""

from lql.model.options import Options
from lql.runtime import settling
from lql.runtime.session import Session

_FREE_VALUES = ("TEXT", "URL|FILE", "URL|TITLE", "EXPR", "NAME=TEXT", "JSON")
"""A URL in one of these is only text, or a link to keep."""


def gather(session: Session) -> None:
    """Fill `session.options`. The texts come first, so that they are kept whatever fails next."""
    if _may_have_text(session):
        from lql.runtime import texts

        texts.read(session)
    if not session.request.problem:
        settle(session)


def settle(session: Session) -> None:
    """Check and settle the words. A retry starts here, since its line may have been stopped half-way through this."""
    for given in session.options:
        if not (given.option.prose or given.option.metavar in _FREE_VALUES):
            session.check_urls_in(given.text)
    settling.settle(session)
    if any(map(settling.reads_issues_from_stdin, session.options)):
        session.options = Options(each for given in session.options for each in settling.from_stdin(session, given))
        session.options = Options(each for given in session.options for each in settling.with_team(session, given))
    settling.check_teams(session)


def _may_have_text(session: Session) -> bool:
    """Every write may. A read has one only in an option that takes a file or a pipe, as `raw` does."""
    command = session.command
    takes_text = any(each.option.piped or each.option.file_of or each.value == "-" for each in session.options)
    return takes_text or not command.is_harmless or command.stdin is not None or session.host.confined
