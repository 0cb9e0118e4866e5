"""Every declared field works, so that adding one needs no test of the plumbing."""

import json
import shlex

import pytest

from lql.catalog import CATALOG
from lql.linear.query_builder import render
from lql.model.issue import ISSUE

READS = [command for command in CATALOG.commands() if command.kind and not command.writes]


@pytest.mark.parametrize("command", READS, ids=lambda command: command.name)
def test_every_field_can_be_shown(lql, server, command):
    line = command.examples[0].removeprefix("lql ").removesuffix(" --body").partition(" --save")[0]
    if command.name == "views":
        server.gql('mutation{customViewCreate(input:{name:"Mine",filterData:{}}){success}}')
        line = "views"
    elif command.name == "initiative updates":
        lql("initiative post 'Enterprise readiness' Fine").ok()
    data = lql.json(f"{line} --fields {','.join(command.kind.fields)}").data
    shown = [name for name in (data[0] if isinstance(data, list) else data) if name != "checksum"]
    assert shown == list(command.kind.fields)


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


# For each kind: the words of its commands, an object to change, and what a create needs besides a name.
PLACES = {
    "issue": ("", "PROD-43", "--team PROD --force"),
    "project": ("project", "Observability", "--team ENG"),
    "milestone": ("milestone", "Beta --project Tokamak", "--project Tokamak"),
    "document": ("document", "'Session design'", "--project Tokamak"),
    "epic": ("epic", "'Enterprise readiness'", "--team PROD"),
    "initiative": ("initiative", "'Enterprise readiness'", ""),
    "label": ("labels", "Feature", ""),
    "project_label": ("project labels", "Internal", ""),
}
# A value for each flag, by its name or else by its placeholder. A new flag with neither fails until it has one.
SAMPLES = {
    "TEXT": "Sample",
    "DATE": "2031-02-01",
    "USER": "alex.kim",
    "AGENT": "scout",
    "ID": "PROD-42",
    "HEX": "#123456",
    "N": "3",
    "name": "Sample",
    "team": "ENG",
    "state": "In Review",
    "status": "Planned",
    "label": "Large",
    "project": "Billing Portal",
    "milestone": "Launch",
    "cycle": "3",
    "priority": "1",
    "subscriber": "bob",
    "template": "Bug report",
    "initiative": "Enterprise readiness",
    "group": "Kind",
    "project.label": "Internal",
    "project.team": "PROD",
}
ONLY_SAY_WHERE = ("milestone update project", "project update teams")
WRITABLE = [
    pytest.param(command, field, id=f"{command.name}-{field.name}")
    for command in CATALOG.commands()
    if command.kind and command.writes and command.name.split()[-1] in ("create", "update")
    for field in command.kind.fields.values()
    if field.option
    and not (
        command.name.endswith("update") and (field.create_only or f"{command.name} {field.name}" in ONLY_SAY_WHERE)
    )
]


def flag_and_value(kind, field):
    option = field.option
    if option.is_switch:
        return [option.flag], True
    value = next(SAMPLES[key] for key in (f"{kind.name}.{option.name}", option.name, option.metavar) if key in SAMPLES)
    return [option.flag, value], value


def read(server, kind, field, uuid):
    """The field as the workspace holds it, read by a query of the test's own."""
    query = f"query($id:String!){{{kind.root}(id:$id){{{render(field.select)}}}}}"
    return field.shown(server.gql(query, id=uuid)[kind.root])


def holds(shown, value):
    return str(value) in map(str, shown if isinstance(shown, list) else [shown])


@pytest.mark.parametrize(("command", "field"), WRITABLE)
def test_every_writable_field_is_stored_and_an_update_of_it_is_undone(lql, server, command, field):
    kind = command.kind
    noun, existing, needed = PLACES[kind.name]
    flag, value = flag_and_value(kind, field)
    if field.name == "group":
        lql(f"{noun} create Kind --is-group").ok()
    if command.name.endswith("create"):
        title = [] if field.option.name == command.positional[0].name else ["New one"]
        rival = flag[0] in needed or (kind.name, field.name) == ("document", "issue")
        line = [*command.name.split(), *title, *([] if rival else needed.split()), *flag]
    else:
        line = [*command.name.split(), *shlex.split(existing), *flag]
    uuid = written_uuid(server, kind, lambda: lql.json(*line).data)
    assert holds(read(server, kind, field, uuid), value)
    if command.name.endswith("update") and (field is not kind.body or field.can_clear):
        lql("undo", "1" if field.name != "group" else "2").ok()
        assert not holds(read(server, kind, field, uuid), value)


def written_uuid(server, kind, write):
    """Run the write, and return the id of the first object of the kind that it names in a mutation."""
    server.forget()
    assert write()["verified"] is True
    sent = json.dumps(
        [each["variables"] for each in server.stats["operations"] if each["query"].startswith("mutation")]
    )
    every = server.gql(f"{{{kind.plural}(first:250){{nodes{{id}}}}}}")[kind.plural]["nodes"]
    return min((node["id"] for node in every if node["id"] in sent), key=sent.index)
