"""What claims mean to any write: losing the race for a record, losing the issue, and disturbing its holder."""

from collections.abc import Container, Iterator, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import claims
from lql.model.claims import Event, Reason
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.model.values import CLOSED_TYPES
from lql.model.words import in_sentence
from lql.queue import lost_claims
from lql.writes.hooks import Actor, FieldHooks, KindHooks
from lql.writes.steps import Action, Plan, State, Step, also_changed, view_line

HOLDER = ISSUE.fields["claimed_by"]
MOVE_ON = "Take another issue: lql next --claim"
_DISTURBING = {*claims.HOLDING_FIELDS, "team"}


class RecordHooks(KindHooks):
    """For the comment that records a claim, a take-over or a release."""

    is_race = True

    def claims_or_releases(self, step: Step) -> bool:
        """A question is recorded as a release, but may be asked of an issue that nobody holds."""
        record = record_in(step)
        return record is not None and record.reason is not Reason.ASKED

    def gives_back(self, step: Step) -> bool:
        record = record_in(step)
        return bool(record and not record.undoes) and is_release(step) and self.claims_or_releases(step)

    def lost_race(self, step: Step, winner: Node | None) -> Step:
        own, theirs = record_in(step), claims.written_in(winner["body"] if winner else "")
        only_frees = is_release(step) and own and not own.holds_back
        if only_frees and theirs and theirs.event is not Event.TAKE_OVER:  # the issue was free already
            return step._replace(after={}, state=State.DONE, error=None)
        message = f"Another agent's claim on {step.subject} came first."
        return step.given_up(LqlError(Fault.CLAIMED, message, hint=view_line(step)))

    def why_no_undo(self, step: Step, op: int, agent: str | None) -> LqlError:
        """Other agents may have seen a claim or a release, so it is answered by the other of the two, not erased."""
        from shlex import join

        if (record := record_in(step)) and record.undoes:
            message = f"Op {op} took back a run that had claimed {step.subject}, and other agents may have seen that."
            return LqlError(Fault.NOT_REVERSIBLE, message, hint=f"To see what it changed: lql log {op}")
        done, inverse = ("released", "claim") if is_release(step) else ("claimed", "release")
        message = f"Op {op} {done} {step.subject}, which other agents may have seen."
        hint = join(["lql", inverse, step.subject, "--agent", agent or "NAME"])
        return LqlError(Fault.NOT_REVERSIBLE, message, hint=hint)

    def amounts_to(self, linear: Linear, steps: Sequence[Step], denied: Container[str]) -> Iterator[tuple[Step, str]]:
        return ((step, "release" if is_release(step) else "claim") for step in steps)


class HolderHooks(FieldHooks):
    """For an issue's `claimed_by`."""

    def voided(self, step: Step, node: Node) -> LqlError | None:
        """A step that was made under a claim falls with it, once the issue has had another record.

        Nor is one sent to an issue that has been closed, or given to someone else, since it was planned.
        """
        if step.state.unfinished and (reason := _lost_to_a_person(step, node)):
            return LqlError(Fault.CLAIMED, f"{step.label} is now {reason}.", hint=view_line(step))
        if HOLDER.still_is(step.provided[HOLDER.name].value, HOLDER.stored(node)):
            return None
        message = f"{step.label}: {HOLDER.name} is now {in_sentence(HOLDER.shown(node))}."
        return LqlError(Fault.CLAIMED, message, hint=view_line(step))

    def warnings(self, linear: Linear, plan: Plan, actor: Actor) -> Iterator[str]:
        """Name the issues that the plan closes, moves or removes while another agent holds them.

        A named agent is refused instead, as it is where someone has ended its own claim.
        A caller with no name may be the person in charge.

        A planner that has read `claims.RECORDS` of its issues saves the request that this takes for a started one
        that no other agent has claimed.
        """
        agent, window = actor.agent, actor.window
        known, closed = {node["id"]: node for node in plan.nodes}, also_changed(plan.steps)
        disturbed = dict.fromkeys(step.uuid for step in plan.steps if _disturbs(step, closed))
        updates = (step for step in plan.steps if step.uuid in disturbed and step.action is Action.UPDATE)
        archived = {step.uuid for step in updates if agent and step.before and step.before["archived"].value}
        unread = [
            reads.One(ISSUE, uuid, ("id identifier", *claims.SELECTION))
            for uuid in disturbed
            if uuid not in known or uuid in archived or _may_be_held(known[uuid], agent, window)
        ]
        linear.read(*unread)
        for issue in filter(None, (read.node for read in unread)):
            claim = claims.holder(issue)
            may_have_lost = agent and claim is None and not actor.is_undoing
            if may_have_lost and (loss := lost_claims.loss(issue, agent, actor.open_journal())):
                raise lost(issue, loss)
            is_own = claim and claim.is_by(agent, claim.user["id"], window)
            if is_own and issue["id"] in archived and not actor.is_undoing:
                raise lost(issue, lost_claims.Loss(f"{issue['identifier']} has been archived", "unarchive"))
            if claim is None or is_own:
                continue
            if agent:
                raise held(Fault.CLAIMED, issue, claim, agent)
            if claims.is_under_way(claim, issue):
                yield f"{issue['identifier']} is held by {claim.agent}, since {claim.since}"


def held(fault: Fault, issue: Node, holder: claims.Record, agent: str) -> LqlError:
    elsewhere = "in another window" if holder.window else f"with the key of {holder.user['displayName']}"
    who = f"{holder.agent} {elsewhere}" if holder.agent == agent else holder.agent
    message = f"{issue['identifier']} is held by {who}, since {holder.since}. Nothing was changed."
    hint = MOVE_ON if fault is Fault.CLAIMED else "Only its holder can release it, with its key and --agent"
    if claims.is_made_up(holder.agent) and claims.is_made_up(agent):
        hint += f". If an earlier claim of yours was given that name, add --agent {holder.agent}"
    return LqlError(
        fault, message, hint=hint, needs={"agent": holder.agent}, claimed_by=holder.agent, claimed_at=holder.since
    )


def lost(issue: Node, loss: lost_claims.Loss) -> LqlError:
    way_on = f"first: lql {loss.way_on} {issue['identifier']}" if loss.way_on else "it needs another --agent, or none"
    hint = f"{MOVE_ON}. If the user still wants this, {way_on}"
    return LqlError(Fault.CLAIMED, f"{loss.what}. Nothing was changed.", hint=hint)


def _may_be_held(issue: Node, agent: str | None, window: str) -> bool:
    """Whether what the planner has read leaves room for another agent's claim."""
    if "claims" not in issue:
        return bool(issue["state"]["type"] == "started")
    if lost_claims.may_be_lost(issue, agent):
        return True
    last = claims.latest(claims.records(issue))
    if last is None or last.event is Event.RELEASE or issue["state"]["type"] in CLOSED_TYPES:
        return False
    return not last.is_by(agent, last.user["id"], window) and (bool(agent) or claims.is_under_way(last, issue))


def _lost_to_a_person(step: Step, issue: Node) -> str | None:
    """Why the issue is not as free as it was when the step was planned. It reads after "PROD-1 is"."""

    def is_new(name: str) -> bool:
        known = (each[name].value for each in (step.before, step.want) if name in each)
        return bool(issue[name]) and issue[name]["id"] not in known

    if issue["archivedAt"] and not step.before["archived"].value:
        return "archived"
    may_be_own_doing = step.only_observes and issue["state"]["type"] == "duplicate"  # by a relation of this write
    if issue["state"]["type"] in CLOSED_TYPES and is_new("state") and not may_be_own_doing:
        return f"closed, as {issue['state']['name']}"
    roles = (("assignee", "assigned"), ("delegate", "delegated"))
    return next((f"{word} to {issue[role]['displayName']}" for role, word in roles if is_new(role)), None)


def record_in(step: Step) -> claims.Record | None:
    return claims.written_in(step.want["body"].value) if step.hooks.is_race else None


def is_release(step: Step) -> bool:
    return (record := record_in(step)) is not None and record.event is Event.RELEASE


def _disturbs(step: Step, closed_as_duplicates: set[str]) -> bool:
    """A step of a claim or a release relies on the holder, so it has been judged already."""
    if step.kind is not ISSUE or not step.state.unfinished or HOLDER.name in step.provided:
        return False
    if step.action is Action.UPDATE and step.before:
        return bool(step.want.keys() & _DISTURBING) or step.uuid in closed_as_duplicates
    return step.action in (Action.DELETE, Action.ARCHIVE)
