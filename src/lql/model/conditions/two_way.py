"""Comparisons that people read in two ways: `created < 1h` is older than an hour to some, and newer to others.

A read takes the first reading and says so. A write is refused.
"""

from lql.errors import Fault, LqlError
from lql.model.conditions.tree import Written


def notes(written: Written) -> list[str]:
    """For a read: the instant that each such comparison was taken to mean."""
    return [
        f"{each.text} is read as {each.field} {each.side} {each.instant:%Y-%m-%d %H:%M}, which is {each.duration} ago"
        for each in written.two_way
    ]


def refuse(written: Written) -> None:
    """For a write. The hint is no line to paste, since only the caller knows which was meant."""
    for each in written.two_way:
        message = f"{each.text} is read by some as older than {each.duration}, and by others as newer."
        older, newer = (f"{each.field} {side} {each.duration} ago" for side in ("before", "after"))
        hint = f"In its place say `{older}` for what is older, or `{newer}` for what is newer."
        raise LqlError(Fault.INVALID_VALUE, message, hint=hint, given=written.text)
