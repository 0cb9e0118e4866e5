import json

import pytest

from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.objects.selecting import expect_option, written_conditions


def holds(lql, server, *conditions):
    """What a write and `verify` both make of the conditions."""
    flags = [f"--expect={condition}" for condition in conditions]
    server.forget()
    checked, written = lql("verify", "PROD-42", *flags), lql("update", "PROD-42", "--comment", "Hi", *flags)
    assert (checked.code, written.code, server.stats["mutations"]) in ((0, 0, 1), (7, 6, 0)), written.err
    return checked.code == 0


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("state=Todo", True),
        ("state != Done", True),
        ("state != Todo", False),
        ("priority >= high", True),
        ("priority < high or assignee = bob", False),
        ("state_type=unstarted and not archived", True),
        ("label=Bug", True),
        ("label=Bug,Feature", False),
        ("label in (Bug, Feature)", True),
        ("comments = 0", False),
        ("updated < 2020-01-01", False),
        ("id = PROD-42 and blocked_by != ENG-1", True),
        ("team = ENG and project = Tokamak", False),
    ],
)
def test_any_condition_may_be_expected(lql, server, condition, truth):
    assert holds(lql, server, condition) is truth


@pytest.mark.parametrize("title", ["Search and replace", "Wrong or not blocked", "a = b, (c", 'It\'s "x"'])
def test_the_value_of_a_pair_is_taken_as_it_is(lql, server, title):
    assert not holds(lql, server, f"title={title}")
    server.set("PROD-42", title=title)
    assert holds(lql, server, f"title={title}")


def test_a_pair_means_what_a_write_of_that_value_did(lql, server):
    lql("project update Tokamak --name 'Search and rescue'").ok()
    lql("update", "PROD-42", "--project", "Search and rescue", "--due", "+2d", "-d", "+ __one__\n+ two").ok()
    assert server.issue("PROD-42")["description"] != "+ __one__\n+ two"
    assert holds(lql, server, "project=Search and rescue", "due=+2d", "description=+ __one__\n+ two")
    assert not holds(lql, server, "due=+3d")


def test_a_timestamp_is_expected_to_the_instant(lql, server):
    server.set("PROD-42", priority=2)
    seen = lql.json("view PROD-42 --fields updated_at").data["updated_at"]
    assert holds(lql, server, f"updated_at={seen}")
    server.set("PROD-42", priority=3)
    assert not holds(lql, server, f"updated_at={seen}")


@pytest.mark.parametrize(
    "condition",
    ['{"sortOrder": {"gt": 0}}', "is:issue", "state = Todo order by due", "assignee=", "colour=red", "comments = bob"],
)
def test_what_cannot_be_judged_is_refused(lql, server, condition):
    assert lql("update", "PROD-42", "--priority", "4", "--expect", condition).code == 2
    assert server.stats["requests"] == 0


def test_a_misspelt_name_is_corrected_in_the_expectation(lql, server):
    hint = lql("update PROD-42 --state Done --expect 'state != Backlgo'").error["hint"]
    assert "--state Done --expect 'state != Backlog'" in hint


def test_every_field_can_be_expected_and_is_checked_again_by_a_retry(lql, server):
    shown = lql.json(f"view PROD-42 --fields {','.join(ISSUE.fields)}").data
    flags = [f"--expect={name} is {'not ' * bool(shown[name])}none" for name in ISSUE.fields]
    server.fault("rate_limit", seconds=900, match="mutation", times=2)
    first, second = (lql.json("update", "PROD-42", "--estimate", n, *flags).error["op"] for n in (1, 2))
    lql("retry", first).ok()
    assert lql("retry", second).code == 6


def test_an_expectation_beside_a_condition_selects_nothing(lql):
    expect = expect_option(ISSUE)
    assert written_conditions(ISSUE, Options().adding(expect, expect.parse("state=Todo"))) == []
    run = lql.json("update --where 'id in (PROD-42, PROD-43)' --estimate 1 --expect state=Todo")
    assert ["error" in row for row in json.loads(run.out)["data"]] == [False, True]
