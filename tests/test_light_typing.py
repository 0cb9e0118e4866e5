"""Each test runs on the original too, since a type checker takes the stand-in for it."""

import copy
import pickle
import typing

import pytest

from lql.light_typing import NamedTuple


class Ours(NamedTuple):
    name: str
    count: int = 50
    cls: "str | None" = None

    @property
    def shouted(self):
        return self.name.upper()


class Original(typing.NamedTuple):
    name: str
    count: int = 50
    cls: "str | None" = None

    @property
    def shouted(self):
        return self.name.upper()


pytestmark = pytest.mark.parametrize("record", [Ours, Original])


def test_fields_are_given_by_place_by_name_or_by_default(record):
    assert record("a", 1, "c") == record("a", cls="c", count=1) == record(cls="c", name="a", count=1) == ("a", 1, "c")
    made = record("a", cls="c")
    assert (made.name, made.count, made.cls, made.shouted) == ("a", 50, "c", "A")
    assert repr(made) == f"{record.__name__}(name='a', count=50, cls='c')"


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), ((), {"count": 1}), ("abcd", {}), ("a", {"name": "b"}), ("abc", {"cls": "d"}), ("a", {"size": 1})],
)
def test_a_missing_surplus_or_repeated_field_is_refused(record, values, named):
    with pytest.raises(TypeError):
        record(*values, **named)


def test_a_change_makes_a_copy(record):
    first = record("a")
    assert first._replace(count=1)._asdict() == {"name": "a", "count": 1, "cls": None}
    assert first == ("a", 50, None)
    with pytest.raises((TypeError, ValueError)):
        first._replace(size=1)
    for name in ("count", "size"):
        with pytest.raises(AttributeError):
            setattr(first, name, 1)


def test_it_can_be_matched_hashed_copied_and_pickled(record):
    made = record("a", 1)
    match made:
        case record(name, count):
            assert (name, count) == ("a", 1)
        case _:
            pytest.fail("no match")
    for twin in (copy.deepcopy(made), pickle.loads(pickle.dumps(made))):
        assert (type(twin), {twin}) == (record, {made})
