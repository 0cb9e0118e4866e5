"""An outside check: do recorded writes, or claims about an issue, still hold in Linear?"""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from lql.linear.client import Linear
from lql.linear.reads import One
from lql.model.fields import Node
from lql.model.issue import ISSUE
from lql.writes import compare, markdown, receipts, sending
from lql.writes.journal import Journal, Op
from lql.writes.steps import Action, State, Step
from lql.writes.wishes import Resolver, Wish, holding


class Verdict(StrEnum):
    """Worst first."""

    DIFFERS = "differs"
    UNFINISHED = "unfinished"
    FAILED = "failed"
    UNVERIFIABLE = "unverifiable"
    SUPERSEDED = "superseded"
    HOLDS = "holds"


class Finding(NamedTuple):
    op: int
    id: str | None
    verdict: Verdict
    detail: str | None = None


def verify(linear: Linear, journal: Journal, ops: Sequence[Op]) -> list[Finding]:
    """A finding for each subject of each write. Objects are read by id, which never trails a write as lists do."""
    checked = [step for op in ops for step in op.steps if step.state.committed and step.uuid]
    fields: dict[str, set[str]] = {}
    for step in checked:
        fields.setdefault(step.uuid, set()).update(step.want)
    reads = {step.uuid: One(step.kind, step.uuid, step.kind.write_selection(fields[step.uuid])) for step in checked}
    linear.read(*reads.values())
    touching = cache(journal.touching)

    def judge(op: Op, step: Step) -> tuple[Verdict, str | None]:
        if step.state.unfinished:
            return Verdict.UNFINISHED, f"lql retry {op.id}"
        if step.state is State.FAILED:
            return Verdict.FAILED, step.error.message if step.error else None
        if step.action is Action.RAW:
            return Verdict.UNVERIFIABLE, "a raw mutation"
        later = [
            (o.id, s) for o in touching(step.uuid) if o.at > op.at for s in o.steps if s.uuid == step.uuid and s.wrote
        ]
        return _judge(step, reads[step.uuid].node, later)

    findings = []
    for op in ops:
        if not op.steps:
            unsent = op.state.unfinished
            findings.append(
                Finding(
                    op.id, None, *((Verdict.UNFINISHED, f"lql retry {op.id}") if unsent else (Verdict.FAILED, None))
                )
            )
        for receipt in receipts.receipts(op.steps):
            worst = min((judge(op, step) for step in receipt.steps), key=lambda found: list(Verdict).index(found[0]))
            findings.append(Finding(op.id, receipt.id, *worst))
    return findings


class Claim(NamedTuple):
    """What someone says is so of an issue."""

    expectations: Sequence[Wish]
    contains: Sequence[str]
    absent: Sequence[str]
    in_comments: bool


class Check(NamedTuple):
    id: str
    claim: str
    holds: bool
    detail: str | None


def check(linear: Linear, refs: Sequence[str], claim: Claim) -> list[Check]:
    texts = [ISSUE.fields[name] for name in ("title", "description", *["comments"] * claim.in_comments)]
    resolver = Resolver(linear, claim.expectations)
    fields = [*texts, ISSUE.fields["team"], *(wish.field for wish in claim.expectations)]
    reads = [One(ISSUE, ref, ISSUE.selection(fields)) for ref in refs]
    linear.read(*resolver.reads, *reads)
    checks = []
    for issue in (read.require() for read in reads):
        for wish in claim.expectations:
            holds, said = resolver.holds(wish, issue), f"{wish.field.name}={compare.spoken(wish.values[0])}"
            checks.append(
                Check(issue["identifier"], said, holds, None if holds else f"it is {holding(wish.field, issue)}")
            )
        comments = [comment["body"] for comment in issue["comments"]["nodes"]] if claim.in_comments else []
        stored = [issue["title"], issue["description"] or "", *comments]
        for word, passages in (("contains", claim.contains), ("absent", claim.absent)):
            for passage in passages:
                found = any(markdown.contains(text, passage) for text in stored)
                checks.append(
                    Check(issue["identifier"], f"{word} {compare.spoken(passage)}", found == (word == "contains"), None)
                )
    return checks


def _judge(step: Step, node: Node | None, later: list[tuple[int, Step]]) -> tuple[Verdict, str | None]:
    """`later` holds the recorded writes to the same object that came after this one, newest first."""
    deletes = step.action is Action.DELETE
    if node is None or (deletes and not step.want):
        if sending.landed(step, node):
            return Verdict.HOLDS, None
        by = next((op for op, other in later if other.action is Action.DELETE), None)
        return (
            (Verdict.SUPERSEDED, f"by op {by}")
            if by
            else (Verdict.DIFFERS, "it still exists" if node else "it is gone")
        )
    held, after = step.kind.snapshot(node, step.want), step.after or {}
    # Bytes that Linear itself returned need no parsing to be known as right.
    suspect = {n: w for n, w in step.want.items() if step.state is not State.DONE or held[n].value != after[n].value}
    missed = compare.unmet(step._replace(want=suspect), held)
    removed = step.kind.removal[1]
    if removed and step.action is Action.CREATE and held[removed].value:
        missed.append(removed)
    causes = {name: next((op for op, other in later if _changed(other, name)), None) for name in missed}
    if unexplained := [name for name, op in causes.items() if op is None]:
        return Verdict.DIFFERS, "; ".join(f"{name} is {compare.spoken(held[name].shown)}" for name in unexplained)
    if causes:
        return Verdict.SUPERSEDED, "; ".join(f"{name} by op {op}" for name, op in causes.items())
    return Verdict.HOLDS, None


def _changed(step: Step, name: str) -> bool:
    after = step.after or {}
    return name in after and name in step.before and after[name].value != step.before[name].value
