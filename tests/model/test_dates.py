from datetime import date, datetime, timedelta, timezone

import pytest

from lql.errors import LqlError
from lql.model import clock, dates


class FirstOfJune(clock.Clock):
    def time(self):
        return datetime(2025, 6, 1, 12).timestamp()


def from_today(days):
    return str(date.today() + timedelta(days))


@pytest.mark.parametrize(
    ("text", "days"),
    [("today", 0), ("Tomorrow", 1), ("+3d", 3), ("7d", 7), ("+2w", 14), ("in 2 days", 2), ("2 weeks ago", -14)],
)
def test_a_day_relative_to_today(text, days):
    assert dates.day(text) == from_today(days)


@pytest.mark.parametrize(
    "text", ["2027-01-31", "2027/1/31", "31/01/2027", "01/31/2027", "Jan 31, 2027", "31st January 2027"]
)
def test_a_written_day(text):
    assert dates.day(text) == "2027-01-31"


@pytest.mark.parametrize(
    ("text", "ahead", "behind"),
    [
        ("Jan 15", "2026-01-15", "2025-01-15"),
        ("31 December", "2025-12-31", "2024-12-31"),
        ("June 1st", "2025-06-01", "2025-06-01"),
        ("Feb 29", "2028-02-29", "2024-02-29"),
    ],
)
def test_a_day_without_a_year_is_the_next_or_the_latest(text, ahead, behind):
    with clock.using(FirstOfJune()):
        assert (dates.day(text), str(dates.after(text).start.date())) == (ahead, behind)


@pytest.mark.parametrize("weekday", range(7))
def test_a_weekday_is_one_to_seven_days_ahead_or_in_the_last_week(weekday):
    name = ("monday", "tue", "Wednesday", "thurs", "friday", "sat", "sunday")[weekday]
    ahead, behind = date.fromisoformat(dates.day(name)), dates.after(name).start.date()
    assert ahead.weekday() == behind.weekday() == weekday
    assert 1 <= (ahead - date.today()).days <= 7
    assert 0 <= (date.today() - behind).days <= 6


@pytest.mark.parametrize("text", ["01/02/2027", "2027-02-30", "soon", "3m", "next week", "+99999999d", ""])
def test_what_is_not_one_day_is_refused(text):
    with pytest.raises(LqlError):
        dates.day(text)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2027-01-31", "2027-01-31", "2027-02-01"),
        ("<2027-01-31", None, "2027-01-31"),
        ("<=2027-01-31", None, "2027-02-01"),
        (">2027-01-31", "2027-02-01", None),
        (">=2027-01-31", "2027-01-31", None),
        ("2027-01-10..2027-01-20", "2027-01-10", "2027-01-21"),
        ("2027-01-31T12:00:00", "2027-01-31", "2027-02-01"),
        ("2027-12", "2027-12-01", "2028-01-01"),
    ],
)
def test_a_period_ends_before_its_end(text, start, end):
    assert [moment and str(moment.date()) for moment in dates.within(text)] == [start, end]


@pytest.mark.parametrize("text", ["7d", "-7d", "-P1W", "1 week ago", "last 7 days"])
def test_a_bare_offset_points_back_in_a_filter(text):
    assert dates.within(text).start.date() == date.fromisoformat(from_today(-7))


def test_older_or_newer_than_an_offset_is_ambiguous():
    with pytest.raises(LqlError, match="newer or older"):
        dates.within("<7d")


def test_days_are_the_users_own():
    with clock.using(clock.Clock(timezone(timedelta(hours=13)))):
        assert dates.after("2027-01-31").start == datetime.fromisoformat("2027-01-30T11:00:00Z")
        assert dates.local("2027-01-30T12:00:00Z").day == 31
