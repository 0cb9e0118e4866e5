"""Dates as callers write them, in the user's time zone.

`ahead` says which way a bare `7d`, `friday` or `Jan 15` points: forward for a due date, back for everything else.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from lql.model import clock
from lql.model.values import accepts, invalid

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"yesterday": -1, "today": 0, "eod": 0, "tomorrow": 1}
_UNIT_HOURS = {"s": 1 / 3600, "min": 1 / 60, "h": 1, "d": 24, "w": 24 * 7, "mo": 24 * 30, "y": 24 * 365}
_SHIFT_UNITS = {"d": (1, "d"), "w": (7, "d"), "mo": (1, "mo"), "y": (12, "mo")}
_OFFSET = (
    r"(in |last |past |next |[-+])?(\d{1,4}|an?(?= )) ?(s|min|mo|m|h|d|w|y)"
    r"(?:ec|econd|ute|nth|ou?r|r|ay|ee?k|k|ear)?s?( ago)?"
)
_SPELT_FORMATS = ("%Y/%m/%d", "%Y-%m-%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
_SECOND = timedelta(seconds=1)
_INSTANT = timedelta(milliseconds=1)
"""Linear's timestamps are no finer."""


class Period(NamedTuple):
    """From `start` up to, but not including, `end`. None is open-ended."""

    start: datetime | None
    end: datetime | None


class _Span(NamedTuple):
    """The time that a text names: a day, a week, a month or an instant. `is_offset` marks one such as `7d`."""

    start: datetime
    end: datetime
    is_offset: bool = False


class FromToday(str):
    """A day that was given as an offset, such as `+2w`."""


def now() -> datetime:
    return clock.current().now()


def local(stamp: str) -> datetime:
    """Return an ISO timestamp, as Linear writes them, in the user's zone."""
    return _localize(datetime.fromisoformat(stamp))


def _localize(moment: datetime) -> datetime:
    return clock.current().localize(moment)


def day(text: str) -> str:
    """Return the one calendar day that a text names, as ISO."""
    span = _span(text, ahead=True)
    first, last = span.start.date(), (span.end - _SECOND).date()
    if last > first:
        raise invalid(text, "is more than one day.", str(first), str(last))
    return FromToday(first) if span.is_offset else str(first)


def shift(text: str) -> str:
    """Return how far to move a date, in one spelling: `+14d` for `2w`, or `-3mo`."""
    words = re.sub(r"^([-+]?\d+ ?[a-z]+) (earlier|sooner)$", r"\1 ago", _words(text).removesuffix(" later"))
    found = _offset_in(words)
    if found and found[3] == "m":
        raise invalid(text, "could be months or minutes.", f"{found[1] or ''}{found[2]}mo")
    if not found or found[3] not in _SHIFT_UNITS or found[1] not in (None, "+", "-") or (found[1] and found[4]):
        days = [f"{words}d"] if words.lstrip("+-").isdigit() else []
        raise invalid(text, "is not a number of days, weeks or months: use 3d, 2w, 1mo or -1w.", *days)
    times, unit = _SHIFT_UNITS[found[3]]
    amount = times * (int(found[2]) if found[2].isdigit() else 1)
    if not amount:
        raise invalid(text, "would move nothing.")
    return f"{'-' if found[1] == '-' or found[4] else '+'}{amount}{unit}"


def shifted(iso_day: str, by: str) -> str:
    """Return the day moved by a `shift`. A month after January 31 is the last day of February."""
    start, amount = date.fromisoformat(iso_day), int(by.rstrip("dmo"))
    try:
        if by.endswith("d"):
            return str(start + timedelta(amount))
        last = (_month(start.year, start.month + amount).end - _SECOND).date()
    except (OverflowError, ValueError):
        raise invalid(by, "leaves the calendar.") from None
    return str(last.replace(day=min(start.day, last.day)))


def after(text: str, *, ahead: bool = False) -> Period:
    """Return the period from the start of that day or moment on."""
    return Period(_span(text.lstrip(">="), ahead=ahead).start, None)


def before(text: str, *, ahead: bool = False) -> Period:
    """Return the period up to the start of that day or moment; with `<=`, up to its end."""
    if text.startswith("<="):
        return within(text, ahead=ahead)
    return Period(None, _span(text.lstrip("<"), ahead=ahead).start)


def through(text: str) -> Period:
    """Return the period up to the end of that day, or up to that moment."""
    return compared("<=", text.removeprefix("<="))


def compared(operator: str, text: str, *, ahead: bool = False) -> Period:
    """Return the period for `<`, `<=`, `>` or `>=` and a date. Less is earlier: `< 60d` is over 60 days ago."""
    span = _span(text, ahead=ahead)
    periods = {"<": (None, span.start), "<=": (None, span.end), ">": (span.end, None), ">=": (span.start, None)}
    return Period(*periods[operator])


def within(text: str, *, ahead: bool = False, to_the_instant: bool = False) -> Period:
    """Return the period for a day, a range `A..B`, a comparison such as `<2027-01-31`, or from now to an offset.

    A time of day means its whole day or, with `to_the_instant`, the minute or second that is written.
    """
    if text.lower() == "overdue":
        return before("today")
    if ".." in text:
        return _range(text, ahead)
    rest = text.lstrip("<>= ")
    operator, span = text.removesuffix(rest).strip(), _span(rest, ahead=ahead)
    if operator in ("<", "<=", ">", ">="):
        if not ahead and is_bare_duration(rest):
            raise invalid(text, "could mean newer or older than that.", f">-{rest}", f"<-{rest}")
        return compared(operator, rest, ahead=ahead)
    if span.is_offset:
        return Period(span.start, None) if span.start < now() else Period(_days(now().date()).start, span.end)
    if span.end - span.start > _INSTANT:
        return Period(span.start, span.end)
    if to_the_instant and (written := re.search(r"\d:\d\d(:\d\d)?([.,]\d)?", rest)):
        return Period(span.start, span.start + (_INSTANT if written[2] else _SECOND if written[1] else 60 * _SECOND))
    return Period(*_days(_localize(span.start).date())[:2])


def is_bare_duration(text: str) -> bool:
    """Whether it is a length of time that points neither way: `1h` or `2 weeks`, but not `1h ago` or `-1h`."""
    found = _offset_in(_words(text))
    return bool(found and not (found[1] or found[4]))


def _range(text: str, ahead: bool) -> Period:
    """`A..B` includes both days, in either order. `A..` and `A..*` have no end."""
    ends = [end.strip(" *") for end in text.split("..", 1)]
    first, last = (_span(end, ahead=ahead) if end else None for end in ends)
    if first and last:
        return Period(min(first.start, last.start), max(first.end, last.end))
    if not (first or last):
        raise invalid(text, "is a range with no ends.")
    return Period(first and first.start, last and last.end)


def _words(text: str) -> str:
    words = " ".join(text.lower().replace(",", " ").replace("_", " ").split())
    return re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", words)


def _span(text: str, *, ahead: bool) -> _Span:
    words = _words(text)
    with suppress(OverflowError, ValueError):
        relative = _from_name(words, ahead) or _from_offset(words, ahead)
        if span := relative or _from_full_date(words) or _from_month_and_day(words, ahead):
            return _days(span.start.date()) if ahead and span.end - span.start <= _INSTANT else span
    days = [f"{words}d"] if words.isdigit() and len(words) < 4 else []
    raise invalid(text, "is not a date: use 2027-01-31, today, friday, +3d or 2 weeks ago.", *days)


def _days(first: date, count: int = 1) -> _Span:
    start, end = (_localize(datetime.combine(first + timedelta(n), time())) for n in (0, count))
    return _Span(start, end)


def _from_name(words: str, ahead: bool) -> _Span | None:
    """Read `today`, `friday`, `last week` and the like."""
    today = now().date()
    if words == "now":
        return _Span(moment := now(), moment)
    if words in _NEAR_DAYS:
        return _days(today + timedelta(_NEAR_DAYS[words]))
    if words == "all time":
        return _Span(_days(date(2000, 1, 1)).start, _days(today).end)
    if words in ("eow", "end of week"):
        return _days(today + timedelta((4 - today.weekday()) % 7))
    if words in ("eom", "end of month"):
        return _days((_month(today.year, today.month).end - _SECOND).date())
    which, _, unit = words.replace("-", " ").rpartition(" ")
    step = {"last": -1, "this": 0, "": 0, "next": 1}.get(which)
    if step is None:
        return None
    if unit == "week":
        return _days(today + timedelta(7 * step - today.weekday()), 7)
    if unit == "month":
        return _month(today.year, today.month + step)
    for number, weekday in enumerate(_WEEKDAYS):
        if len(unit) >= 3 and weekday.startswith(unit):
            if step > 0 or (ahead and step == 0):
                return _days(today + timedelta((number - today.weekday()) % 7 or 7))
            return _days(today - timedelta((today.weekday() - number) % 7 or -7 * step))
    return None


def _month(year: int, month: int) -> _Span:
    first, following = (date(year + (m - 1) // 12, (m - 1) % 12 + 1, 1) for m in (month, month + 1))
    return _days(first, (following - first).days)


def _offset_in(words: str) -> re.Match[str] | None:
    plain = re.sub(r"^([-+]?)p(\d+)m$", r"\1\2mo", words)  # ISO durations, as Linear's MCP tools take them
    return re.fullmatch(_OFFSET, re.sub(r"^([-+]?)pt?(?=\d)", r"\1", plain))


def _from_offset(words: str, ahead: bool) -> _Span | None:
    """Read `+3d`, `2 weeks ago` and the like."""
    if not (found := _offset_in(words)):
        return None
    sign, amount, unit, ago = found.groups()
    if unit == "m":
        raise invalid(words, "could be months or minutes.", f"{sign or ''}{amount}mo", f"{sign or ''}{amount}min")
    forward = not ago and (sign in ("in ", "next ", "+") or (ahead and not sign))
    shift = timedelta(hours=_UNIT_HOURS[unit] * (int(amount) if amount.isdigit() else 1))
    moment = _localize(now().replace(tzinfo=None) + (shift if forward else -shift))
    span = _days(moment.date()) if ahead else _Span(moment, moment)
    return span._replace(is_offset=True)


def _from_full_date(words: str) -> _Span | None:
    if found := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", words):
        return _month(int(found[1]), int(found[2]))
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", words):
        readings = sorted(_days_in_any_order(*map(int, found.groups())))
        if len(readings) > 1:
            raise invalid(words, "is ambiguous: day or month first?", *map(str, readings))
        return _days(readings[0]) if readings else None
    if ":" in words:
        moment = datetime.fromisoformat(words.upper())
        start = moment if moment.tzinfo else _localize(moment)
        return _Span(start, start + _INSTANT)
    with suppress(ValueError):
        return _days(date.fromisoformat(words))
    for pattern in _SPELT_FORMATS:
        with suppress(ValueError):
            return _days(datetime.strptime(words, pattern).date())
    return None


def _days_in_any_order(a: int, b: int, c: int) -> set[date]:
    """Return what `a/b/c` may mean. A year of two digits may also stand first."""
    orders = [(c, a, b), (c, b, a)] if c >= 100 else [(2000 + c, a, b), (2000 + c, b, a), (2000 + a, b, c)]
    found = set()
    for year, month, day_of_month in orders:
        with suppress(ValueError):
            found.add(date(year, month, day_of_month))
    return found


def _from_month_and_day(words: str, ahead: bool) -> _Span | None:
    """Read `Jan 15` as the next one if `ahead`, else as the latest. A leap day may be four years off."""
    today = now().date()
    for step in range(5) if re.fullmatch(r"[a-z]+ \d\d?|\d\d? [a-z]+", words) else ():
        span = _from_full_date(f"{words} {today.year + (step if ahead else -step)}")
        if span and (span.start.date() >= today if ahead else span.start.date() <= today):
            return span
    return None


def is_day(text: str) -> bool:
    """Whether a word could be meant as a date to set, or as no date."""
    return len(text) <= 30 and (text == "none" or accepts(day)(text))
