"""Every declared field works, so that adding one needs no test of the plumbing."""

import pytest

from lql.commands.catalog import CATALOG
from lql.model.issue import ISSUE

READS = [command for command in CATALOG.commands() if command.kind and not command.writes]


@pytest.mark.parametrize("command", READS, ids=lambda command: command.name)
def test_every_field_can_be_shown(lql, command):
    line = command.examples[0].removeprefix("lql ").removesuffix(" --body")
    data = lql.json(f"{line} --fields {','.join(command.kind.fields)}").data
    assert list(data[0] if isinstance(data, list) else data) == list(command.kind.fields)


@pytest.mark.parametrize("field", ["priority", "completed", "estimate", "title", "state", "assignee"])
def test_a_search_is_sorted_as_a_list_is(lql, field):
    shown = "state_type" if field == "state" else field
    found = lql.json(f"search e --all --sort {field} --fields id,{shown}").data
    listed = [
        row for row in lql.json(f"list --state all --all --sort {field} --fields id,{shown}").data if row in found
    ]
    assert len(listed) == len(found) > 20
    assert [row[shown] for row in found] == [row[shown] for row in listed]


@pytest.mark.parametrize("option", [option for option in ISSUE.filters if option.metavar in ("DATE", "WHEN")], ids=str)
def test_every_date_filter_divides_the_issues(lql, option):
    field = option.name.partition("-")[0]
    days = sorted(filter(None, (row[field] for row in lql.json(f"list --state all --all --fields {field}").data)))
    middle = days[len(days) // 2]
    holds = {"": middle.__eq__, "-after": middle.__le__, "-before": middle.__gt__}[option.name.removeprefix(field)]
    assert lql.json(f"list --state all --count {option.flag} {middle}").data["count"] == sum(map(holds, days)) > 0


@pytest.mark.parametrize(
    ("noun", "place", "flags"),
    [
        ("project", "--team PROD", "--status Planned --lead bob --priority 2 --start-date 2031-01-01 --summary S"),
        ("milestone", "--project Tokamak", ""),
        ("epic", "--team PROD", "--status Active --summary S"),
    ],
)
def test_every_writable_field_is_stored_by_create_and_by_update(lql, noun, place, flags):
    flags += " --target-date 2031-02-01 --description D"
    lql(f"{noun} create One {place} {flags}").ok()
    lql(f"{noun} create Two {place}").ok()
    assert len(lql.json(f"{noun} update Two {flags}").data["changes"]) >= flags.count("--")
    one, two = (lql.json(f"{noun} view {name}").data for name in ("One", "Two"))
    assert {key for key in one if one[key] != two[key]} <= {"id", "name", "title", "url", "projects"}
