"""Comparisons that people read in two ways: `created < 1h` is older than an hour to some, and newer to others.

A read takes the first reading and says so. A write is refused.
"""

from datetime import datetime

from lql.errors import Fault, LqlError
from lql.model.conditions.tree import TwoWay, Written


def of_duration(text: str, field: str, side: str, duration: str, instant: datetime) -> TwoWay:
    """A past date ordered against a bare duration. It is taken to be `side`, before or after, that instant."""
    older, newer = (f"{field} {each} {duration} ago" for each in ("before", "after"))
    reading = f"{field} {side} {instant:%Y-%m-%d %H:%M}, which is {duration} ago"
    hint = f"In its place say `{older}` for what is older, or `{newer}` for what is newer."
    return TwoWay(text, reading, (f"older than {duration}", "newer"), hint)


def of_words(text: str) -> TwoWay:
    """`text ~ "two words"`, which in JQL finds each word anywhere."""
    hint = "In its place say `text contains` for the phrase, or join a `text ~ WORD` for each word with `and`."
    return TwoWay(text, "each word anywhere; `text contains` keeps them together", ("a phrase", "its words"), hint)


def notes(written: Written) -> list[str]:
    """For a read."""
    return [f"{each.text} is read as {each.reading}" for each in written.two_way]


def refuse(written: Written) -> None:
    """For a write. The hint is no line to paste, since only the caller knows which was meant."""
    for each in written.two_way:
        message = f"{each.text} is read by some as {each.ways[0]}, and by others as {each.ways[1]}."
        raise LqlError(Fault.INVALID_VALUE, message, hint=each.hint, given=written.text)
