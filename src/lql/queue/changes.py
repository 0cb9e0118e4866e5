"""`lql brief --since`: what others have changed in the user's work."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from lql.host import files
from lql.issues.activity import COMMENT_BYTES, happenings_in
from lql.issues.activity_summaries import Happening, by_issue
from lql.model import dates
from lql.model.conditions.tree import any_of, equals
from lql.model.issue import ISSUE, TEAM
from lql.model.options import Options
from lql.model.results import Result, Total
from lql.model.words import excerpt
from lql.objects.options import ALL_TEAMS
from lql.queue import ranking
from lql.runtime.session import Session
from lql.settings.state import digest
from lql.writes.steps import Action, Step

_AT_FIRST = "yesterday"
_CLOCKS_DIFFER_BY = 600
_TOLD_IN_PARTS = ("issue", "labels", "description", "relation")
"""Events that do not give the whole new value."""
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
    is_own = _own_doing(session, me, start)
    rows = by_issue([each for each in happenings if each.issue["id"] in mine and not is_own(each)])

    if last is None or start <= last:  # else what lies between has yet to be told
        # The mark is by Linear's clock, so that a fast one here skips nothing.
        told = dates.local(happenings[-1].event.at) + timedelta(milliseconds=1) if happenings else start
        session.once_shown.append(lambda: files.write_atomically(mark, max(told, last or told).isoformat().encode()))
    return Result(rows, "changed", team | {"since": f"{start:%Y-%m-%d %H:%M}"}, total=Total(len(rows)))


def _own_doing(session: Session, me: str, start: datetime) -> Callable[[Happening], bool]:
    """To Linear, an agent and the person whose key it has are one user. Only the journal tells them apart."""
    agent, journal, since = session.settings.agent, session.writer.journal, start.timestamp() - _CLOCKS_DIFFER_BY
    ops = (op for name in {agent, None} for op in (*journal.finished(name, since), *journal.incomplete(name, since)))
    written = {each for op in ops for step in op.steps if step.wrote for each in _traces(step)}

    def is_own(happening: Happening) -> bool:
        issue, event = happening
        is_own_claim = event.field != "comment" and event.field not in ISSUE.fields and agent and event.after == agent
        return event.by == me and bool(is_own_claim or _trace(issue["id"], event.field, event.after) in written)

    return is_own


def _traces(step: Step) -> Iterator[tuple[str, str, str]]:
    """What the step leaves in issues' activity."""
    held = step.before | step.want | (step.after or {})
    if step.kind is ISSUE:
        changed = (name for name in held if held[name] != step.before.get(name))
        yield from (_trace(step.uuid, name, held[name].shown) for name in changed)
        yield from [_trace(step.uuid, "issue")] * (step.action is Action.CREATE)
    elif "issue" in held and "body" in held:
        yield _trace(held["issue"].value, "comment", excerpt(held["body"].value, COMMENT_BYTES))
    else:
        yield from (_trace(held[end].value, "relation") for end in ("from", "to") if end in held)


def _trace(uuid: str, field: str, after: object = None) -> tuple[str, str, str]:
    return uuid, field, "" if field in _TOLD_IN_PARTS else str(after)
