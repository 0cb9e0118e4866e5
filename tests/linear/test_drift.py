"""Fields that Linear has dropped, or that the key may not read."""

import json

import pytest

from lql.host.http import Response

FAULTS = {"drop_field": "out_of_date", "forbid_field": "forbidden"}
EVERYDAY = (
    "list --team PROD --label Bug",
    "view PROD-42",
    "update PROD-42 --priority 4 --label Feature",
    "create New --team PROD --label Bug",
)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "field",
    ["IssueLabel.groupType", "IssueLabel.retiredBy", "Issue.estimate", "Issue.labels", "Issue.history", "Cycle.number"],
)
def test_a_command_goes_on_without_a_field_that_it_does_not_need(lql, server, fault, field):
    server.fault(fault, field=field, times=-1)
    lines = [line.split(" --label")[0] if field == "Issue.labels" else line for line in EVERYDAY]
    said = "".join(lql(line).ok().err for line in lines)
    assert (server.issue("PROD-42")["priority"], len(server.titled("New"))) == (4, 1)
    assert field in said or fault == "forbid_field"


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "line", ["list --fields id,estimate", "view PROD-42 --jq .estimate", "export", "update PROD-42 --estimate 8"]
)
def test_a_command_that_needs_the_field_says_why_it_cannot_have_it(lql, server, fault, line):
    server.fault(fault, field="Issue.estimate", times=-1)
    assert (lql(line).error["subtype"], server.stats["mutations"]) == (FAULTS[fault], 0)


def test_a_view_leaves_the_field_out_rather_than_call_it_empty(lql, server):
    server.fault("drop_field", field="Issue.assignee", times=-1)
    assert "assignee" not in lql.json("view PROD-42").data


@pytest.mark.parametrize("fault", FAULTS)
def test_a_create_that_cannot_be_checked_is_not_made_twice(lql, server, fault):
    server.fault(fault, field="Issue.estimate", times=-1)
    assert [lql("create New --team PROD --estimate 3").code != 0 for _ in range(2)] == [True, True]
    assert len(server.titled("New")) == 1


def refusing(lql, server, word, message, type_):
    send = server.transport(lql.clock)
    refusal = json.dumps({"errors": [{"message": message, "extensions": {"type": type_}}]}).encode()
    lql.transport = lambda *request: Response(400, {}, refusal) if word in request[-1] else send(*request)


def test_a_missing_scope_names_what_to_leave_out(lql, server):
    refusing(lql, server, b"initiative", "Invalid scope: `initiative:read` or `initiative:write` required", "forbidden")
    lql("project view Tokamak").ok()
    lql("comment PROD-42 Hi").ok()
    assert lql("initiative list").error["subtype"] == "forbidden"


def test_a_dropped_argument_is_not_blamed_on_the_caller(lql, server):
    refusing(lql, server, b"sort", 'Unknown argument "sort" on field "Query.issues".', "graphql error")
    assert lql("list").error["hint"] == "lql upgrade"


@pytest.mark.parametrize("line", ["raw '{viewer{colour}}'", """list --where '{"colour": {"eq": 1}}'"""])
def test_what_the_caller_wrote_is_still_the_callers(lql, server, line):
    assert lql(line).code == 2
    server.forget()  # it is no valid document
