"""What others have since built on a new object, and would lose if undo removed it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.model.fields import Use
from lql.writes.steps import Step


class _Check(NamedTuple):
    """A read, and what it shows of the object's use once it is done, as the end of a sentence."""

    read: reads.Read
    finding: Callable[[], str | None]


def objects_in_use(linear: Linear, creates: Sequence[Step]) -> Iterator[tuple[Step, str]]:
    """Each create whose object is now in use, with a sentence that says how. All are asked about at once."""
    checks = [(step, check) for step in creates for check in _checks(step)]
    linear.read(*(check.read for _, check in checks))
    return ((step, f"The {step.kind_name} {step.label} {use}.") for step, check in checks if (use := check.finding()))


def _checks(step: Step) -> Iterator[_Check]:
    kind, body = step.kind, step.kind.body
    if body and body.name not in (step.after or {}):  # made without a text, so there is none on record to compare
        text = reads.One(kind, step.uuid, kind.selection([body]))
        yield _Check(text, lambda: f"has been given a {body.name} since" if body.stored(text.require()) else None)
    for use in kind.uses:
        flags = {flag: Argument("Boolean", True) for flag in use.list_flags}
        if isinstance(use.by, str):
            users = reads.Many(use.by, (use.label,), flags, within=(kind.root, step.uuid), limit=1)
        else:
            users = reads.listing(use.by, (use.label,), use.where({"id": {"eq": step.uuid}}), flags, limit=1)
        yield _Check(users, partial(_first_user, use, users))


def _first_user(use: Use, users: reads.Many) -> str | None:
    return next((use.sentence.format(user[use.label]) for user in users.nodes), None)
