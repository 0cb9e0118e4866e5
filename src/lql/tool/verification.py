"""An outside check: do recorded writes, or assertions about an issue, still hold in Linear?"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from lql.errors import LqlError
from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model import claims
from lql.model.conditions.tree import Written
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.model.words import in_sentence
from lql.objects.plan.expected import Expected
from lql.queue.claim_hooks import is_release
from lql.writes import receipts
from lql.writes.compare import markdown
from lql.writes.compare.fields import unmet
from lql.writes.history import is_undone
from lql.writes.journal import Journal, Op
from lql.writes.send.review import voided
from lql.writes.steps import Action, State, Step, successor


class Verdict(StrEnum):
    """Worst first."""

    DIFFERS = "differs"
    UNFINISHED = "unfinished"
    FAILED = "failed"
    UNVERIFIABLE = "unverifiable"
    SUPERSEDED = "superseded"
    HOLDS = "holds"


_Ruling = tuple[Verdict, str | None]


class Finding(NamedTuple):
    op: int
    id: str | None
    verdict: Verdict
    detail: str | None = None


def verify(linear: Linear, journal: Journal, ops: Sequence[Op]) -> list[Finding]:
    """A finding for each subject of each write. Objects are read by id, which never trails a write as lists do."""
    checked = [step for op in ops for step in op.steps if step.state.committed and step.uuid and not _is_idle(step)]
    fields: dict[str, set[str]] = {}
    for step in checked:
        fields.setdefault(step.uuid, set()).update(step.want, step.provided)
    reads = {step.uuid: One(step.kind, step.uuid, step.kind.write_selection(fields[step.uuid])) for step in checked}
    linear.read(*reads.values())

    def judge(op: Op, step: Step) -> _Ruling:
        if step.state.unfinished:
            return Verdict.UNFINISHED, f"lql retry {op.id}"
        if step.state is State.FAILED:
            return Verdict.FAILED, step.error.message if step.error else None
        if step.action is Action.RAW:
            return Verdict.UNVERIFIABLE, "a raw mutation"
        if _is_idle(step):
            return Verdict.HOLDS, None
        if is_undone(journal, op):
            return Verdict.SUPERSEDED, f"by op {op.facts['undone_by']}"
        node = reads[step.uuid].node
        if node and not any(map(is_release, op.steps)) and (conflict := voided(step, node)):
            return _judge_claim(journal, op, step, conflict)
        if node is None or step.erases:
            return _judge_gone(journal, step, node)
        ruling = _judge_fields(journal, step, node)
        return _judge_ended_claim(journal, step, node) or ruling if ruling[0] is Verdict.HOLDS else ruling

    findings = []
    for op in ops:
        if not op.steps:  # it failed before it had a plan
            ruling = (Verdict.UNFINISHED, f"lql retry {op.id}") if op.state.unfinished else (Verdict.FAILED, None)
            findings.append(Finding(op.id, None, *ruling))
        for receipt in receipts.receipts(op.steps):
            worst = min((judge(op, step) for step in receipt.steps), key=lambda found: list(Verdict).index(found[0]))
            findings.append(Finding(op.id, receipt.id, *worst))
    return findings


def _is_idle(step: Step) -> bool:
    """A cascade that did not happen, or a release that was not needed, asserts nothing."""
    return (step.is_cascade or step.hooks.is_race) and not step.wrote


def _judge_claim(journal: Journal, op: Op, step: Step, conflict: LqlError) -> _Ruling:
    """A claim that its own agent has ended is superseded. One that another has taken over is lost."""
    later = (other for other in journal.find(agent=op.intent.agent, about=step.label) if other.id > op.id)
    by = [other.id for other in later if other.has_race and other.wrote]
    return (Verdict.SUPERSEDED, f"by op {by[-1]}") if by else (Verdict.DIFFERS, conflict.message.partition(": ")[2])


def _judge_ended_claim(journal: Journal, step: Step, node: Node) -> _Ruling | None:
    """A claim also ends with no further record, as when its issue is closed or given to another person."""
    last = claims.latest(claims.records(node)) if "claimed_by" in step.provided else None
    if last is None or last.event is claims.Event.RELEASE or claims.holder(node):
        return None
    ending = [op for op, other in journal.writes_after(step) if other.want.keys() & {"state", "assignee", "delegate"}]
    return (Verdict.SUPERSEDED, f"by op {ending[-1]}") if ending else (Verdict.DIFFERS, "the claim has ended")


def _judge_gone(journal: Journal, step: Step, node: Node | None) -> _Ruling:
    """The object is gone, or should be."""
    if node is not None:
        return Verdict.DIFFERS, "it still exists"
    if step.action is Action.DELETE:
        by = [op for op, _ in journal.writes_after(step, successor(step.uuid))]
        return (Verdict.SUPERSEDED, f"by op {by[-1]}") if by else (Verdict.HOLDS, None)
    by = [op for op, other in journal.writes_after(step) if other.action is Action.DELETE]
    return (Verdict.SUPERSEDED, f"by op {by[0]}") if by else (Verdict.DIFFERS, "it is gone")


def _judge_fields(journal: Journal, step: Step, node: Node) -> _Ruling:
    stored, after = step.kind.snapshot(node, step.want), step.after or {}
    # Bytes that Linear itself returned need no parsing to be known as right.
    suspect = {n: w for n, w in step.want.items() if step.state is not State.DONE or stored[n].value != after[n].value}
    missed = unmet(step._replace(want=suspect), stored)
    body = step.edited_field if step.edit else None
    if body and body.name in missed and step.text_change().is_in(stored[body.name].value):
        missed.remove(body.name)
    removed = step.kind.removal.flag
    if removed and step.action is Action.CREATE and stored[removed].value:
        missed.append(removed)
    if not missed:
        return Verdict.HOLDS, None
    later = journal.writes_after(step)
    causes = {name: next((op for op, other in later if _took_away(other, step, name)), None) for name in missed}
    if unexplained := [name for name, op in causes.items() if op is None]:
        return Verdict.DIFFERS, "; ".join(f"{name} is {in_sentence(stored[name].shown)}" for name in unexplained)
    return Verdict.SUPERSEDED, "; ".join(f"{name} by op {op}" for name, op in causes.items())


def _took_away(later: Step, step: Step, name: str) -> bool:
    """Whether a later write changed the field. For a text, it must have found the step's work there and removed it."""
    after = later.after or {}
    if name not in after or name not in later.before or after[name].value == later.before[name].value:
        return False
    if step.edited_field is None or name != step.edited_field.name:
        return True
    change, found = step.text_change(), later.before[name].value
    was_there = found == (step.after or {})[name].value or change.is_in(found)
    return was_there and not (step.edit and change.is_in(after[name].value))


class Assertion(NamedTuple):
    """What someone says is so of an issue."""

    expectations: Sequence[Written]
    contains: Sequence[str]
    absent: Sequence[str]
    in_comments: bool


class Check(NamedTuple):
    id: str
    claim: str
    holds: bool
    detail: str | None


def check(linear: Linear, refs: Sequence[str], asserted: Assertion) -> list[Check]:
    texts = [ISSUE.fields[name] for name in ("title", "description", *["comments"] * asserted.in_comments)]
    expected = Expected(linear, ISSUE, asserted.expectations)
    reads = [One(ISSUE, ref, ISSUE.selection([*texts, *expected.fields])) for ref in refs]
    linear.read(*expected.reads, *reads)
    checks = []
    for issue in (read.require() for read in reads):
        for written in asserted.expectations:
            holds, values = expected.holds(written, issue), expected.found(written, issue)
            detail = "; ".join(f"{name if len(values) > 1 else 'it'} is {held}" for name, held in values.items())
            checks.append(Check(issue["identifier"], written.text, holds, None if holds else detail))
        comments = [comment["body"] for comment in issue["comments"]["nodes"]] if asserted.in_comments else []
        stored = [issue["title"], issue["description"] or "", *comments]
        for word, passages in (("contains", asserted.contains), ("absent", asserted.absent)):
            for passage in passages:
                found = any(markdown.contains(text, passage) for text in stored)
                checks.append(
                    Check(issue["identifier"], f"{word} {in_sentence(passage)}", found == (word == "contains"), None)
                )
    return checks
