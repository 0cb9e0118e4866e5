"""What others have since built on an object, and would lose if undo removed or replaced it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from lql.light_typing import NamedTuple
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.fields import Use
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.writes.plan import relations
from lql.writes.steps import Step


class _Check(NamedTuple):
    """A read, and what it shows of the object's use once it is done, as the end of a sentence."""

    read: reads.Read
    finding: Callable[[], str | None]


def objects_in_use(
    linear: Linear, to_remove: Sequence[Step], to_remake: Sequence[Step], own: Collection[str]
) -> Iterator[tuple[Step, str]]:
    """Each step that cannot be taken back without harm, with a sentence that says why. All are asked about at once.

    `own` are the objects of the write itself, which the same undo deals with.
    """
    checks = [(step, check) for step in to_remove for check in _checks(step, own)]
    checks += [(step, _check_pair(step, own)) for step in to_remake if step.kind is RELATION]
    linear.read(*(check.read for _, check in checks))
    return ((step, f"The {step.kind_name} {step.label} {use}.") for step, check in checks if (use := check.finding()))


def _checks(step: Step, own: Collection[str]) -> Iterator[_Check]:
    kind, body = step.kind, step.kind.body
    if body and body.name not in (step.after or {}):  # made without a text, so there is none on record to compare
        text = reads.One(kind, step.uuid, kind.selection([body]))
        yield _Check(text, lambda: f"has been given a {body.name} since" if body.stored(text.require()) else None)
    for use in kind.uses:
        flags, selection = {flag: Argument("Boolean", True) for flag in use.list_flags}, (f"id {use.label} {use.also}",)
        if isinstance(use.by, str):
            users = reads.Many(use.by, selection, flags, within=(kind.root, step.uuid), first_page=2)
        else:
            users = reads.listing(use.by, selection, use.where({"id": {"eq": step.uuid}}), flags, first_page=2)
        yield _Check(users, partial(_first_user, use, users, own))


def _first_user(use: Use, users: reads.Many, own: Collection[str]) -> str | None:
    others = (user for user in users.nodes if user["id"] not in own and use.counts(user))
    return next((use.sentence.format(user[use.label]) for user in others), None)


def _check_pair(removed: Step, own: Collection[str]) -> _Check:
    """Making a relation again would replace any other that its two issues have been given since."""
    issue = reads.One(ISSUE, removed.before["from"].value, ("id identifier", *relations.SELECTION))

    def finding() -> str | None:
        between = relations.between(issue.node, removed.before["to"].value) if issue.node else []
        newer = (RELATION.label.shown(each) for each in between if each["id"] not in own)
        return next((f"would replace {sentence}, which is newer" for sentence in newer), None)

    return _Check(issue, finding)
