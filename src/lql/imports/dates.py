"""Dates as trackers and spreadsheets write them. Only a whole date counts: `friday` meant another day back then."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from lql.errors import Fault, LqlError
from lql.imports.records import plain
from lql.model.dates import local, now

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "dmy", "mdy", "ymd"
BETWEEN_ZONES = timedelta(hours=26)
UNIX_TIME = r"1\d{9}(\d{3})?"
"""Seconds or milliseconds since 1970."""
_NUMERIC = r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)"
_TIME = r"(?i)[\sT,]+(?:at )?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap])?(?:\.?m\.?)?\s*(GMT|UTC)?(Z|[+-]\d\d:?\d\d)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_DAY_AND_MONTH = rf"{_DAY}\W*(?:de |of )?(?P<month>[^\W\d]{{3,}})\W*(?:de )?(?P<year>\d{{4}}|\d\d)"
_MONTH_AND_DAY = rf"(?P<month>[^\W\d]{{3,}})\W*{_DAY}(?:,\s*|\W+(?=\d{{4}}))(?P<year>\d{{4}}|\d\d)"
_WEEKDAY = r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|[^\W\d]+\.?,)\s+"
_UNTIL = r"\s*(?:→|->)\s*|\s+(?:[-\u2013\u2014]|to)\s+(?=.*\d{4}|\d+[/.])"
_MOST_YEARS_AWAY = 20
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MONTH_NAMES = (
    "jan ene", "feb fev", "mar mrz", "apr abr avr", "may mai", "jun juin", "jul juil", "aug ago aou", "sep set",
    "oct okt out", "nov", "dec dez dic",
)  # fmt: skip
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}


class AmbiguousDate(LqlError):
    def __init__(self, text: str, readings: Mapping[str, datetime]) -> None:
        ways = " or ".join(f"--date-order {order} for {day.date()}" for order, day in readings.items())
        super().__init__(Fault.INVALID_VALUE, f"{text[:30]!r} could be more than one day. Add {ways}.")


def order_shown(due: Iterable[str], past: Iterable[str]) -> str | None:
    """The one order that fits all the dates, as 25/3/2027 leaves only one. A `past` one starts with no later year."""
    orders = {DAY_FIRST, MONTH_FIRST, YEAR_FIRST}
    for cells, last_year in ((due, date.max.year), (past, now().year)):
        for found in (found for cell in cells for found in re.finditer(rf"(?<![\w./:-]){_NUMERIC}", cell)):
            fitting = {order for order, day in _readings(found).items() if order != YEAR_FIRST or day.year <= last_year}
            fitting -= {MONTH_FIRST} if found[2] == "." and DAY_FIRST in fitting else set()
            orders &= fitting or orders
    return orders.pop() if len(orders) == 1 else None


def is_far_fetched(when: datetime, text: str) -> bool:
    """Whether it is a program's word for no date, or lies decades away with no year written in full to vouch for it."""
    is_vouched = re.search(rf"(?<!\d){when.year}", text)
    return not 1970 < when.year < date.max.year or (abs(when.year - now().year) > _MOST_YEARS_AWAY and not is_vouched)


def span(text: str, order: str | None) -> tuple[datetime | None, datetime | None]:
    """The start and the end of a range such as Notion's `March 1, 2027 → March 5, 2027`. One date is just an end."""
    first, *rest = re.split(_UNTIL, text[:200])
    if len(rest) != 1:
        return None, moment(text, order)
    start = moment(first, order)
    ends_that_day = re.fullmatch(_TIME + r"(?: \(.*\))?", f" {rest[0]}")
    return start, start if ends_that_day else moment(rest[0], order)


def moment(text: str, order: str | None) -> datetime | None:
    """Return the moment, with its zone if it names one, or None if the text is no date."""
    text = re.sub(rf"{_WEEKDAY}|\s*\(.*\)$", "", text[:100])  # JavaScript ends with the zone's name
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(UNIX_TIME, text):
        return local(datetime.fromtimestamp(int(text[:10]), UTC).isoformat())
    time = re.search(_TIME + "$", text)
    with suppress(ValueError):
        if day := _day(text[: time.start()] if time else text, order):
            if not time:
                return day
            hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
            zone = time[6] or "Z" * bool(time[5])
            return datetime.fromisoformat(f"{day.date()}T{hour:02}:{time[2]}:{time[3] or '00'}{zone}")
    return None


def in_zone_of(heading: str, text: str) -> str:
    """The text with the zone that a heading such as `Created At (UTC)` names, if it ends in a bare time."""
    is_utc = re.search(r"\b(?:UTC|GMT)\)?$", heading) and re.search(r"[\sT][\d:]+:[\d.]+$", text)
    return f"{text} UTC" if is_utc else text


def is_to_come(text: str) -> bool:
    """Whether the date is later than today in every zone, however its day and month are read."""
    read: list[date] = []
    for order in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST):
        with suppress(AmbiguousDate):  # its year is not first
            read += [when.date()] if (when := moment(text, order)) else []
    return bool(read) and min(read) > (now() + BETWEEN_ZONES).date()


def own_day(when: datetime) -> date:
    """The day in the user's zone. Midnight sharp is how an export writes a day that has no time."""
    is_a_time = when.tzinfo and when.time() != datetime.min.time() and 1970 < when.year < date.max.year
    return (local(when.isoformat()) if is_a_time else when).date()


def may_be_one(first: datetime | None, second: datetime | None) -> bool:
    """Whether the two could be one time of day, read in two zones."""
    return bool(
        first and second and abs(first - second) <= BETWEEN_ZONES and not (first - second) % timedelta(minutes=15)
    )


def _day(text: str, order: str | None) -> datetime | None:
    if found := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text) or re.fullmatch(r"(20\d\d)()(\d\d)(\d\d)", text):
        return datetime(int(found[1]), int(found[3]), int(found[4]))
    if found := re.fullmatch(_NUMERIC, text):
        readings = _readings(found)
        if order and (order != YEAR_FIRST or len(found[4]) == 2):
            return readings.get(order)
        if len({*readings.values()}) > 1:
            raise AmbiguousDate(text, readings)
        return next(iter(readings.values()), None)
    if found := re.fullmatch(_DAY_AND_MONTH, text) or re.fullmatch(_MONTH_AND_DAY, text):
        name = plain(found["month"])
        return datetime(_year(found["year"]), _MONTHS.get(name[:4], _MONTHS.get(name[:3], 0)), int(found["day"]))
    return None


def _readings(found: re.Match[str]) -> dict[str, datetime]:
    """The day that three numbers are in each order that they allow. A year has two digits or four."""
    first, _, second, last = found.groups()
    orders = {DAY_FIRST: (last, second, first), MONTH_FIRST: (last, first, second), YEAR_FIRST: (first, second, last)}
    readings: dict[str, datetime] = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            readings |= {order: datetime(_year(year), int(month), int(day))} if len(year) > 1 else {}
    return readings


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year
