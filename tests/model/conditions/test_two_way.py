from datetime import UTC, datetime

import pytest

from lql.errors import LqlError
from lql.model import clock
from lql.model.conditions import two_way
from lql.model.conditions.parser import parse_condition
from lql.model.issue import ISSUE


class Noon(clock.Clock):
    def time(self):
        return datetime(2027, 1, 31, 12, tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def at_noon():
    with clock.using(Noon(UTC)):
        yield


@pytest.mark.parametrize("name", [name for name, field in ISSUE.fields.items() if field.is_past])
@pytest.mark.parametrize(
    ("rest", "side"),
    [(" < 1h", "before"), (">=1h", "after"), (":<1h", "before"), (" gt 'an hour'", "after"), (" <= PT1H", "before")],
)
def test_a_read_names_the_instant_and_a_write_is_offered_both_readings(name, rest, side):
    written = parse_condition(ISSUE, f"mine and not ({name}{rest})")
    (note,) = two_way.notes(written)
    assert f"{name} {side} 2027-01-31 11:00" in note
    with pytest.raises(LqlError) as raised:
        two_way.refuse(written)
    for offered, symbol in zip(raised.value.hint.split("`")[1::2], "<>", strict=True):
        assert parse_condition(ISSUE, offered)[1:] == parse_condition(ISSUE, f"{name} {symbol} -1h")[1:]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"created {rest}"
            for rest in ("< 1h ago", "< -1h", "> +1h", "< 2027-01-01", "before 1h", "= 7d", "> last 7d")
        ),
        *("due < 7d", "created between 7d and 1d", '{"createdAt": {"lt": "-P2W"}}'),
    ],
)
def test_what_says_its_direction_passes(text):
    assert two_way.notes(parse_condition(ISSUE, text)) == []


def test_no_other_spelling_takes_a_bare_duration_silently(lql):
    for line in ("list --started '<1h'", "list --created '<P1D'", "update PROD-42 -p 1 --expect 'created < 1h'"):
        assert lql(line).code == 2, line
    assert lql.json("list", "--filter", '{"createdAt": {"gt": "P2W"}}').data == []  # to Linear, that is the future
