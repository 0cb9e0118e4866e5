"""Dates as trackers and spreadsheets write them. Only a whole date counts: `friday` meant another day back then."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from lql.errors import Fault, LqlError
from lql.imports.records import plain

DAY_FIRST, MONTH_FIRST = "dmy", "mdy"
_NUMERIC = r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)"
_TIME = (
    r"(?i)[\sT,]+(?:at )?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap])?(?:\.?m\.?)?\s*(?:GMT|UTC)?(Z|[+-]\d\d:?\d\d)?"
)
_MONTH_NAMES = (
    "jan ene", "feb fev", "mar mrz", "apr abr avr", "may mai", "jun juin", "jul juil", "aug ago aou", "sep set",
    "oct okt out", "nov", "dec dez dic",
)  # fmt: skip
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}


class AmbiguousDate(LqlError):
    def __init__(self, text: str) -> None:
        advice = f"Add --date-order {DAY_FIRST} or --date-order {MONTH_FIRST}."
        super().__init__(Fault.INVALID_VALUE, f"{text[:30]!r} could have its day or its month first. {advice}")


def order_shown(cells: Iterable[str]) -> str | None:
    """The order of day and month, if dates such as 25/3/2027 show one and none shows the other."""
    dated = [found for cell in cells if (found := re.match(_NUMERIC, cell))]
    orders = {DAY_FIRST for found in dated if int(found[1]) > 12 or found[2] == "."}
    orders |= {MONTH_FIRST for found in dated if int(found[3]) > 12}
    return orders.pop() if len(orders) == 1 else None


def moment(text: str, order: str | None) -> datetime | None:
    """Return the moment, with its zone if it names one, or None if the text is no date."""
    text = re.sub(r"\s*\(.*\)$", "", text[:100])  # JavaScript ends with the zone's name
    time = re.search(_TIME + "$", text)
    with suppress(ValueError):
        if day := _day(text[: time.start()] if time else text, order):
            if not time:
                return day
            hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
            return datetime.fromisoformat(f"{day.date()}T{hour:02}:{time[2]}:{time[3] or '00'}{time[5] or ''}")
    return None


def _day(text: str, order: str | None) -> datetime | None:
    if found := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text):
        return datetime(int(found[1]), int(found[3]), int(found[4]))
    if found := re.fullmatch(_NUMERIC, text):
        first, second = int(found[1]), int(found[3])
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDate(text)
        is_day_first = order == DAY_FIRST if order else first > 12
        month, day = (second, first) if is_day_first else (first, second)
        return datetime(_year(found[4]), month, day)
    numbers, names = re.findall(r"\d+", text), [plain(word) for word in re.findall(r"[^\W\d]{3,}", text)]
    month = _MONTHS.get(names[-1][:4], _MONTHS.get(names[-1][:3], 0)) if names else 0
    return datetime(_year(numbers[1]), month, int(numbers[0])) if month and len(numbers) == 2 else None


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year
