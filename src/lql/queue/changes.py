"""`lql brief --since`: what others have changed in the user's work."""

from datetime import datetime, timedelta

from lql.host import files
from lql.issues.activity import happenings_in
from lql.issues.activity_summaries import by_issue
from lql.model import dates
from lql.model.conditions.tree import any_of, equals
from lql.model.issue import ISSUE, TEAM
from lql.model.options import Options
from lql.model.results import Result, Total
from lql.objects.options import ALL_TEAMS
from lql.queue import ranking
from lql.runtime.session import Session
from lql.settings.state import digest

_AT_FIRST = "yesterday"
_OWNERS = [ISSUE.fields[name] for name in ("assignee", "delegate")]
_FOLLOWERS = [*_OWNERS, ISSUE.fields["subscribers"]]
"""Whoever loses an issue stays subscribed to it, which is how that is found."""


def changes_since(session: Session, options: Options, asked: datetime | None) -> Result:
    """With no time `asked`, it goes on from the agent's last answer."""
    mark = session.workspace_folder / f"brief-{digest(repr((session.settings.agent, options.get(TEAM))))}"
    last = dates.local(files.read_text(mark)) if mark.is_file() else None
    start = asked or last or dates.after(_AT_FIRST).start
    assert start
    if not (asked or last):
        session.console.note(f"this agent has not asked before, so it is what changed since {_AT_FIRST}")

    viewer = ranking.viewer_read()
    session.linear.read(viewer)
    me = viewer.require()["displayName"]
    where = options.only(TEAM) if TEAM in options else Options().adding(ALL_TEAMS, True)
    followed = any_of(equals(field, "me") for field in _FOLLOWERS)
    happenings, team = happenings_in(session, where, start, also=[followed], select=ISSUE.selection(_OWNERS))
    mine = {
        issue["id"]
        for issue, event in happenings
        if any(field.shown(issue) == me or (event.field, event.before) == (field.name, me) for field in _OWNERS)
    }
    rows = by_issue([each for each in happenings if each.issue["id"] in mine and each.event.by != me])

    if last is None or start <= last:  # else what lies between has yet to be told
        # The mark is by Linear's clock, so that a fast one here skips nothing.
        told = dates.local(happenings[-1].event.at) + timedelta(milliseconds=1) if happenings else start
        files.write_atomically(mark, max(told, last or told).isoformat().encode())
    return Result(rows, "changed", team | {"since": f"{start:%Y-%m-%d %H:%M}"}, total=Total(len(rows)))
