"""Time as Linear writes it: fixed-width UTC strings, which therefore compare correctly as text."""

import re
from datetime import UTC, datetime, timedelta

from lql.sandbox import refusals

_DURATION = re.compile(
    r"([+-])?P(?=.*\d)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"
)
_DAY = 86_400
_UNIT_SECONDS = (365 * _DAY, 30 * _DAY, 7 * _DAY, _DAY, 3600, 60, 1)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now() -> str:
    return timestamp(datetime.now(UTC))


def shifted(stamp: str, by: timedelta) -> str:
    return timestamp(datetime.fromisoformat(stamp) + by)


def parse_timestamp(value: object, argument: str) -> str:
    """Read an ISO 8601 date, time, bare year, or duration counted from now."""
    try:
        return timestamp(_moment(str(value)))
    except (ValueError, OverflowError):
        raise refusals.bad_value(argument, "isDate", "must be an ISO 8601 date or duration") from None


def parse_day(value: object, argument: str) -> str:
    return parse_timestamp(value, argument).partition("T")[0]


def _moment(text: str) -> datetime:
    if duration := _DURATION.fullmatch(text):
        sign, *amounts = duration.groups("0")
        seconds = sum(int(amount) * unit for amount, unit in zip(amounts, _UNIT_SECONDS, strict=True))
        return datetime.now(UTC) + timedelta(seconds=-seconds if sign == "-" else seconds)
    moment = datetime.fromisoformat(f"{text}-01-01" if len(text) == 4 else text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
