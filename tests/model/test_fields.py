"""Every operator on every field of every listed kind is refused, or selects what a plain reading of the values does.

The plain reading knows no class of field: it goes by the values that a list shows.
"""

import operator
import re
from datetime import UTC
from types import SimpleNamespace

import pytest

from lql.catalog import CATALOG
from lql.errors import LqlError
from lql.linear import filters, reads
from lql.linear.client import FixedKey, Linear
from lql.linear.matches import Source, read_matches
from lql.linear.meanings import Meanings
from lql.model import clock
from lql.model.conditions.parser import parse_condition, quote
from lql.model.fields import Field, Moment
from lql.model.issue import TITLE
from lql.model.kind import Kind
from tests.harness import KEY, Cli, Workspace

KINDS = {
    command.kind.name: command.kind
    for command in CATALOG.commands()
    if command.kind and any(option.name == "where" for option in command.options)
}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OF_ANY_TYPE = ("0", "2", "yes", "2026-06-15", "zzz", "-")
DAY = r"\d{4}-\d\d-\d\d"
TRUTHS = {"true": True, "yes": True, "false": False, "0": False}
TEXTS_OF_A_ROW = ("id", "title", "name", "url", "emoji")
ADDITIONS = (
    "claim PROD-43 --agent worker",
    "react PROD-42 eyes",
    "attach PROD-42 https://example.com/spec",
    "relate PROD-42 related ENG-7",
    "create Finished --team PROD --force --blocks PROD-42 --blocked-by ENG-7 --state Done",
    "initiative post 'Enterprise readiness' Fine",
    "project comment Tokamak Noted",
)


@pytest.fixture(scope="module")
def linear(tmp_path_factory):
    workspace = Workspace()
    lql = Cli(tmp_path_factory.mktemp("fields"), workspace.url)
    for line in ADDITIONS:
        lql(line).ok()
    workspace.gql('mutation{customViewCreate(input:{name:"Mine",filterData:{}}){success}}')
    unchecked = {"state_aliases": {}, "on_rows": lambda _: None, "workspace_check": SimpleNamespace(is_open=bool)}
    yield Linear(
        workspace.transport(lql.clock),
        workspace.url,
        FixedKey(KEY),
        clock=lql.clock,
        timeout=20,
        schema=None,
        warn=None,
        **unchecked,
    )
    workspace.check_documents()
    workspace.close()


def shape_of(values):
    sample = next((each for value in values for each in members(value)), None)
    if isinstance(sample, dict):
        return "rows" if isinstance(values[0], list) else "parts"
    if isinstance(sample, bool):
        return "truth"
    if re.fullmatch(r"-?\d+(\.\d+)?%?", str(sample)):
        return "number"
    return None if sample is None else "date" if re.match(DAY, sample) else "text"


def members(value):
    return value if isinstance(value, list) else [] if value in (None, "", {}) else [value]


def number(value):
    return float(str(value).removesuffix("%"))


def plain_test(name, shape, symbol, text):
    """What `name symbol text` says of a shown value, or None if it says nothing."""
    compare, is_number = ORDERINGS.get(symbol, operator.eq), re.fullmatch(r"-?[\d.]+%?", text)
    if text == "none":
        nothing = (
            (0, "0%")
            if name in ("priority", "requests", "progress") or name.endswith("_count") or shape == "truth"
            else ()
        )
        return lambda value: not members(value) or value in nothing
    if symbol == "~":
        return {
            "text": lambda value: any(text.lower() in each.lower() for each in members(value)),
            **dict.fromkeys(("rows", "parts"), lambda value: any(text.lower() in each for each in texts(value))),
        }.get(shape)
    if shape == "rows" and is_number:
        return lambda value: compare(len(value), number(text))
    if shape == "number" and is_number:
        is_in_no_range = (None, 0) if name == "priority" and symbol != "=" else (None,)
        return lambda value: value not in is_in_no_range and compare(number(value), number(text))
    if shape == "date" and re.fullmatch(DAY, text):
        return lambda value: value is not None and compare(value[:10], text)
    return symbol == "=" and {
        "truth": text in TRUTHS and (lambda value: value is TRUTHS[text]),
        "text": lambda value: text.lower() in [each.lower() for each in members(value)],
        "rows": lambda value: "body" not in str(value) and text.lower() in texts(value),
    }.get(shape)


def texts(value):
    return [
        row[key].lower()
        for row in members(value)
        for key in (["body"] if "body" in row else TEXTS_OF_A_ROW)
        if key in row
    ]


def own_comparisons(shape, values):
    """Those that must be understood: with values that the field holds, and the operators that suit them."""
    held = sorted({str(each) for value in values for each in members(value)})
    if shape in ("number", "date", "rows"):
        bounds = {"number": held, "date": [each[:10] for each in held], "rows": ["1"]}[shape]
        return [(symbol, bounds[len(bounds) // 2]) for symbol in ("=", *ORDERINGS)]
    return [("=", text.lower() if shape == "truth" else text) for text in held[:: len(held) // 3 + 1]] * (
        shape in ("text", "truth")
    )


def other_comparisons(values):
    inside = [each for value in values for each in (texts(value) if "{" in str(value) else members(value))]
    parts = {*OF_ANY_TYPE, *(text for each in inside[:1] for text in re.findall("[a-z]{3}", str(each))[:1])}
    whole = [("=", each) for each in inside[:1] if isinstance(each, str) and not re.match(DAY, each)]
    return [(symbol, text) for text in sorted(parts) for symbol in ("=", "~", "<", ">=")] + whole


def understood(linear, kind, text):
    """The condition and the meanings of its names, or None if it is refused."""
    try:
        condition = parse_condition(kind, text).condition
        linear.read(*(meanings := Meanings(linear, condition, narrows=False)).reads)
        meanings.resolve()
    except LqlError as error:
        if error.exit_code not in (2, 3):
            raise
        return None
    return meanings.settled(condition), meanings


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        pytest.param(kind, field, id=f"{kind.name}-{name}")
        for kind in KINDS.values()
        for name, field in kind.fields.items()
    ],
)
def test_a_comparison_is_refused_or_selects_what_it_says(linear, kind, field):
    with clock.using(clock.Clock(UTC)):
        same = [each for each in kind.fields.values() if each.key == field.key]
        linear.read(everything := reads.listing(kind, kind.selection(same)))
        shown = {node["id"]: field.shown(node) for node in everything.nodes}
        assert shown
        values = list(shown.values())
        shape, asked_of_linear = shape_of(values), []
        own = [("=", "none"), *own_comparisons(shape, values)]
        for symbol, text in dict.fromkeys([*own, *(other_comparisons(values) if shape else ())]):
            written = f"{field.name} {symbol} {quote(text)}"
            if not (found := understood(linear, kind, written)):
                assert (symbol, text) not in own, f"{written} is refused"
                continue
            condition, meanings = found
            test = plain_test(field.name, shape, symbol, text)
            assert test, f"{written} means nothing"
            wanted = {uuid for uuid, value in shown.items() if test(value)}
            assert {node["id"] for node in everything.nodes if meanings.holds(condition, node)} == wanted, written
            if (symbol, text) in own:
                found = read_matches(linear, Source(kind), parse_condition(kind, written).condition, ("id",))
                assert {node["id"] for node in found.nodes} == wanted, written
            for negated in (False, True):
                clause, is_exact = filters.translate(condition, meanings.comparisons, negated=negated)
                expected = shown.keys() - wanted if negated else wanted
                assert clause or not is_exact or expected == shown.keys(), written
                if clause:
                    read = reads.listing(kind, ("id",), clause, page=len(shown))
                    asked_of_linear.append((f"{'not ' * negated}{written}", read, is_exact, expected))
        linear.read(*(read for _, read, _, _ in asked_of_linear))
    for written, read, is_exact, expected in asked_of_linear:
        selected = {node["id"] for node in read.nodes}
        assert selected == expected if is_exact else selected >= expected, written


@pytest.mark.parametrize(("field", "other_side"), [("blocks", "blocked-by"), ("blocked_by", "blocks")])
def test_a_closed_issue_leaves_the_condition_as_it_leaves_the_column(lql, field, other_side):
    other = lql.json(f"create Other --team PROD --force --{other_side} PROD-6").data["id"]
    line = ("list", "--fields", f"id,{field}", "--where")
    assert lql.json(*line, f"{field} = {other}").data == [{"id": "PROD-6", field: [other]}]
    lql(f"close {other}").ok()
    run = lql(*line, f"{field} = {other}", "--format", "ids")
    assert (run.out, f"{other} is closed" in run.err) == ("", True)
    assert {"id": "PROD-6", field: []} in lql.json(*line, f"{field} is none").data
    assert lql.json(*line, f"relations = {other}").ids == ["PROD-6"]


@pytest.mark.parametrize("wanted", ["2027-02-01", "2027-02-01T00:00", "2027-01-31T19:00:00-05:00"])
def test_a_written_moment_is_sent_and_verified_as_an_instant(wanted):
    field = Moment("snoozed", "snoozedUntilAt")
    with clock.using(clock.Clock(UTC)):
        assert field.to_input(wanted) == {"snoozedUntilAt": "2027-02-01T00:00:00.000Z"}
        assert field.agrees(wanted, "2027-02-01T00:00:00.000Z")
        assert not field.agrees(wanted, "2027-02-01T00:00:01.000Z")
        assert not field.agrees(wanted, None)
        assert field.agrees(None, None)


def test_a_field_may_be_written_only_by_an_update_or_only_by_a_create(monkeypatch):
    monkeypatch.setattr(Kind, "declared", {})
    early, late = TITLE.but(name="early"), TITLE.but(name="late")
    fields = [Field("id"), Field("early", option=early, create_only=True), Field("late", option=late, update_only=True)]
    kind = Kind("thing", "thing", fields)
    assert (kind.create_options, kind.options) == ((early,), (late,))
