"""After an agent writes to an issue that it holds, its lease is renewed and it hears people's comments."""

from lql.errors import LqlError
from lql.linear import reads
from lql.model import claims
from lql.model.issue import ISSUE
from lql.model.results import Result
from lql.model.selections import merged
from lql.queue import leases, lost_claims, news
from lql.queue.claim_hooks import HOLDER, is_release, record_in
from lql.runtime.session import Session
from lql.writes.steps import Action
from lql.writes.writer import Outcome

_TO_AN_ISSUE = ("issue", "from", "to")
_SELECTION = merged([*news.SELECTION, *claims.SELECTION])


def keep_in_touch(session: Session, result: Result) -> Result:
    """Return the receipt with the new comments. The write stands whatever comes of this."""
    outcome = session.writer.outcome
    if outcome.dry_run:
        return result
    renewable = set() if session.command.only_restores else _maybe_held(outcome)
    found = [reads.One(ISSUE, uuid, _SELECTION) for uuid in sorted(renewable | _claimed_here(session))]
    try:
        session.linear.read(*found)
        for issue in (read.node for read in found if read.node and read.node["id"] in renewable):
            claim = claims.standing(issue)  # if its lease has run out, a take-over that is under way still wins
            if claim and claim.is_by(session.settings.agent, claim.user["id"], session.host.window):
                leases.renew(session, issue)
            elif loss := lost_claims.loss(issue, session.settings.agent, session.writer.journal):
                session.console.warn(loss.what)
    except LqlError as error:
        if renewable:
            session.console.warn(f"if this agent has a lease on it, that was not renewed: {error.message}")
        return result  # the comments will come with the next receipt
    return news.with_news(session, result, [read.node for read in found if read.node])


def _maybe_held(outcome: Outcome) -> set[str]:
    """The UUIDs of the issues that the write was about, without those that its answer shows nobody to hold."""
    if any(step.hooks.is_race or HOLDER.name in step.provided for step in outcome.steps):
        return set()
    uuids: list[str] = []
    for step in (step for step in outcome.steps if step.state.committed):
        stored, node = step.before | (step.after or {}), outcome.nodes.get(step.uuid, {})
        state = (node if step.kind is ISSUE else node.get("issue") or {}).get("state")
        if step.kind is ISSUE and step.action is Action.CREATE:
            uuids += [stored["parent"].value] if "parent" in stored else []
        elif state is None or state["type"] == "started":
            uuids += [step.uuid] if step.kind is ISSUE else [stored[n].value for n in _TO_AN_ISSUE if n in stored]
    return set(filter(None, uuids))


def _claimed_here(session: Session) -> set[str]:
    """The issues of this write that the agent had claimed on this machine, though the write may have ended that."""
    outcome, journal = session.writer.outcome, session.writer.journal
    owners = (step.after["issue"] for step in outcome.steps if step.after and "issue" in step.after)
    issues = {*(step.uuid for step in outcome.steps if step.kind is ISSUE), *(each.value for each in owners)}

    def was_claimed(uuid: str) -> bool:
        ops = (op for op in journal.find(agent=session.settings.agent, about=uuid) if op.id != outcome.op)
        last = next((step for op in ops for step in op.steps if record_in(step)), None)
        return last is not None and not is_release(last)

    return set(filter(was_claimed, filter(None, issues)))
