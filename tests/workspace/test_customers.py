"""Customers and releases, which a workspace may lack."""

import json
import re

import pytest


def shown(lql, issue, field):
    return lql.json(f"view {issue} --fields {field}").data[field]


def test_issues_are_selected_and_sorted_by_who_asked(lql):
    lql("update PROD-42 --customer acme").ok()
    new = lql.json("create Wanted --team PROD --customer Acme,Initech").data["id"]
    assert lql.json("list --customer Initech").ids == [new]
    assert lql.json("list --sort customer_count --limit 2").ids == [new, "PROD-42"]
    assert lql.json("list --where 'customer = Acme and customer != Initech'").ids == ["PROD-42"]
    assert set(lql.json("list --all").ids) - set(lql.json("list --all --customer none").ids) == {new, "PROD-42"}


def test_a_customer_asks_once(lql):
    lql("update PROD-42 --customer Acme").ok()
    assert lql.json("update PROD-42 --customer Acme").data["changes"] == []
    assert lql.json("customer view Acme").data["requests"] == 1


def test_a_removed_request_comes_back_with_its_words(lql, server):
    acme = lql.json("customer view Acme --fields uuid").data["uuid"]
    for request in ({"customerId": acme, "body": "Please"}, {"body": "Anonymous"}):
        mutation = "mutation($i:CustomerNeedCreateInput!){customerNeedCreate(input:$i){success}}"
        server.gql(mutation, i={"issueId": "PROD-42", **request})
    op = lql.json("update PROD-42 --remove-customer Acme").data["op"]
    assert shown(lql, "PROD-42", "customers") == []
    lql("undo", op).ok()
    needs = server.gql('{issue(id:"PROD-42"){needs{nodes{body}}}}')["issue"]["needs"]["nodes"]
    assert sorted(need["body"] for need in needs) == ["Anonymous", "Please"]


@pytest.mark.parametrize(
    "changes",
    [
        ["--customer Globex --agent other"],
        ["--customer Globex"],
        ["--customer Globex --agent other", "--remove-customer Globex"],
    ],
)
def test_a_customer_with_a_request_is_not_undone(lql, changes):
    op = lql.json("customer create Globex").data["op"]
    for change in changes:
        lql(f"update PROD-42 {change}").ok()
    assert lql("undo", op).code == 6


def test_a_plan_gives_customers_and_releases_once(lql):
    items = [{"title": "Planned", "customers": ["Acme"], "release": "Spring"}, {"id": "PROD-42", "customer": "Acme"}]
    (lql.cwd / "plan.json").write_text(json.dumps(items))
    for _ in range(2):
        lql("apply plan.json --team PROD").ok()
    assert lql.json("customer view Acme").data["requests"] == 2
    assert [row["title"] for row in lql.json("release view Spring").data["issues"]] == ["Planned"]


def test_a_release_is_named_by_its_version_too(lql):
    lql("release create Summer --pipeline web --version 1.5.0").ok()
    lql("update PROD-42 --release 1.4.0").ok()
    op = lql.json("update PROD-42 --release summer --remove-release Spring").data["op"]
    assert lql.json("list --release 1.5.0").ids == ["PROD-42"]
    lql("undo", op).ok()
    assert shown(lql, "PROD-42", "releases") == ["Spring"]


def test_a_stage_is_that_of_the_releases_own_pipeline(lql, server):
    server.gql('mutation{releasePipelineCreate(input:{name:"Mobile"}){success}}')
    lql("release create Spring --pipeline Mobile --stage Planned").ok()
    assert lql.json("update PROD-42 --release Spring").error["subtype"] == "ambiguous_name"
    lql("release update Spring --pipeline Mobile --stage Canceled").ok()
    stages = {row["pipeline"]: row["stage"] for row in lql.json("release list").data}
    assert stages == {"Mobile": "Canceled", "Web": "In Progress"}


@pytest.mark.parametrize(
    "line",
    [
        "customer list",
        "list --customer none",
        "list --sort customer_count",
        "list --where 'customer_count > 1'",
        "view PROD-42 --with customers",
        "create Wanted --team PROD --customer Acme",
        "release view Spring",
        "list --release none",
        "update PROD-42 --release none",
    ],
)
def test_a_workspace_without_the_feature_says_so(lql, server, line):
    server.fault("no_features", times=-1)
    run, feature = lql.json(line), "releases" if "release" in line else "customers"
    assert (run.code, run.error["message"]) == (3, f"This workspace does not use {feature}.")


def test_everyday_commands_ask_for_neither(lql, server):
    (lql.cwd / "plan.json").write_text('[{"title": "Planned"}]')
    lines = ["list", "view PROD-42", "next --team PROD", "brief", "create New --team PROD", "close PROD-42", "undo 2"]
    for line in [*lines, "export --team PROD", *["apply plan.json --team PROD"] * 2]:
        lql(line).ok()
    assert not re.findall(r"customer|needs|release", " ".join(each["query"] for each in server.stats["operations"]))


@pytest.mark.parametrize(
    "line", ["customer update Acme --domains a.example", "state update Todo --team ENG --type started"]
)
def test_an_update_is_never_pointed_to_a_create(lql, line):
    assert "create" not in lql(line).error["hint"]
