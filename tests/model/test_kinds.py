"""Every declared field works, so that adding one needs no test of the plumbing."""

import json

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.linear.query_builder import render
from lql.model.issue import ISSUE, TEAM
from lql.model.kinds.reactions import ISSUE_REACTION
from tests.laws.cases import example_of, sample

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


WRITABLE = [
    pytest.param(command, field, id=f"{command.name}-{field.name}")
    for command in CATALOG.commands()
    if command.kind and command.writes and command.name.split()[-1] in ("create", "update")
    for field in command.kind.fields.values()
    if field.option and field.option.name in {option.name for option in command.one_of or command.own_options}
]


def line_writing(command, field):
    """The command's example with this field in place of its other changes, and the field's value.

    A create keeps the flags that place the object, except for a rival of this field.
    """
    option, fields = field.option, command.kind.fields
    value = True if option.is_switch else sample(command, option)
    assert value, f"give {option.flag} a value in SAMPLES"
    request = interpret(example_of(command), CATALOG)
    dropped = [option, *command.one_of, *filter(None, (fields[name].option for name in field.affects))]
    if command.name.endswith("create"):
        placing = [*command.required, *(each.option for each in command.kind.scope_fields), TEAM]
        dropped += [TEAM] * (field.name == "group")  # the group gives the team
        kept = request.options.only(*filter(None, placing))
    else:
        kept = request.options.only(*command.required, *command.options)
    words = request.words(kept.without(*dropped).given)
    return [*words, option.flag, *[value] * (not option.is_switch)], value


def read(server, kind, field, uuid):
    """The field as the workspace holds it, read by a query of the test's own."""
    query = f"query($id:String!){{{kind.root}(id:$id){{{render(field.select)}}}}}"
    return field.shown(server.gql(query, id=uuid)[kind.root])


def holds(shown, value):
    if isinstance(shown, bool):
        return shown is (value in (True, "on"))
    return str(value) in map(str, shown if isinstance(shown, list) else [shown])


@pytest.mark.parametrize(("command", "field"), WRITABLE)
def test_every_writable_field_is_stored_and_an_update_of_it_is_undone(lql, server, command, field):
    kind = command.kind
    line, value = line_writing(command, field)
    if field.name == "group":
        lql(f"{command.name.rpartition(' ')[0]} create {value} --is-group").ok()
    if not lql.json(*line, "--dry-run").data["changes"]:  # the example's object has that value already
        lql(*line[:-1], "off" if value == "on" else "none").ok()
    uuid = written_uuid(server, kind, lambda: lql.json(*line).data)
    assert holds(read(server, kind, field, uuid), value)
    if command.name.endswith("update") and (field is not kind.body or field.can_clear):
        lql("undo", lql.json("log").data[0]["op"]).ok()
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


@pytest.mark.parametrize(
    ("sent", "stored", "agrees"),
    [
        ("eyes", "eyes", True),
        ("+1", "thumbsup", True),
        ("\N{UNICORN FACE}", "unicorn_face", True),
        ("eyes", "tada", False),
        ("\N{UNICORN FACE}", "tada", False),
        ("eyes", None, False),
    ],
)
def test_a_stored_emoji_agrees_only_if_it_is_known_to_be_the_one_sent(sent, stored, agrees):
    assert ISSUE_REACTION.fields["emoji"].agrees(sent, stored) is agrees
