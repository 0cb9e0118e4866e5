"""Editing part of a text, and writing on a condition."""

import pytest

from tests.writes.scenes import named

TASKS = """* [ ] Ship `refresh_session` to example.com
* [ ] Test
* [ ] Test again
  * [X] Nested [one]

```
* [ ] Only an example
```"""


def text(server):
    return server.issue("PROD-42")["description"]


def test_a_replacement_sends_back_only_the_changed_line(lql, server):
    before = text(server)
    receipt = lql.json("update PROD-42 --old '15 minutes' --new 'an hour'").data
    assert text(server) == before.replace("15 minutes", "an hour")
    assert receipt["diff"].splitlines()[1:] == [
        "-2. Wait 15 minutes for the access token to expire.",
        "+2. Wait an hour for the access token to expire.",
    ]
    assert "Steps to reproduce" not in str(receipt)
    assert server.stats["requests"] == 2


def test_a_missing_passage_shows_the_nearest_one(lql, server):
    run = lql.json("update", "PROD-42", "--old", "- [x] Reproduce it locally", "--new", "x")
    assert (run.code, run.error["param"], run.error["nearest"]) == (6, "--old", "* [X] Reproduce it locally")
    assert server.stats["mutations"] == 0


def test_several_matches_are_counted_and_replaced_only_on_request(lql, server):
    before = text(server)
    run = lql.json("update PROD-42 --old token --new ticket")
    assert (run.code, run.error["count"]) == (6, before.count("token"))
    lql("update PROD-42 --old token --new ticket --replace-all").ok()
    assert text(server) == before.replace("token", "ticket")


def test_overlapping_matches_are_ambiguous_too(lql, server):
    server.set("PROD-42", description="aaa")
    assert lql("update PROD-42 --old aa --new b").code == 6


def test_edits_are_all_or_nothing(lql, server):
    assert lql("update PROD-42 --state Done --old Problem --new Fault --old Nowhere --new x --append More").code == 6
    assert server.stats["mutations"] == 0
    lql("update PROD-42 --old Problem --new Fault --old ' locally' --new '' --prepend First --append Last").ok()
    assert text(server).startswith("First\n\n## Fault")
    assert text(server).endswith("30 seconds\n\nLast")
    assert "locally" not in text(server)


@pytest.mark.parametrize("flags", ["--old a", "--new a", "--replace-all", "--old '' --new a", "-d all --append more"])
def test_a_malformed_edit_sends_nothing(lql, server, flags):
    assert lql(f"update PROD-42 {flags}").code == 2
    assert server.stats["requests"] == 0


def test_an_empty_description_can_be_appended_to_and_emptied_again(lql, server):
    server.set("PROD-42", description=None)
    assert "--append" in lql("update PROD-42 --old a --new b").error["hint"]
    lql("update PROD-42 --append Only").ok()
    assert text(server) == "Only"
    lql("update PROD-42 --old Only --new ''").ok()
    assert not text(server)


@pytest.mark.parametrize(
    ("flag", "task", "line"),
    [
        ("--check", "test", "* [X] Test"),
        ("--check", "again", "* [X] Test again"),
        ("--check", "* [ ] Test again", "* [X] Test again"),
        ("--check", "Ship refresh_session to example.com", "* [X] Ship `refresh_session` to "),
        ("--uncheck", "Nested [one]", "  * [ ] Nested "),
    ],
)
def test_a_task_is_named_by_its_words(lql, server, flag, task, line):
    server.set("PROD-42", description=TASKS)
    _, _, added = lql.json("update", "PROD-42", flag, task).data["diff"].splitlines()
    assert added.startswith(f"+{line}")
    assert added[1:] in text(server).splitlines()


@pytest.mark.parametrize(("task", "code"), [("Nested", 0), ("es", 6), ("Only an example", 6), ("*", 6)])
def test_a_ticked_ambiguous_or_fenced_task_is_left_alone(lql, server, task, code):
    server.set("PROD-42", description=TASKS)
    assert lql("update", "PROD-42", "--check", task).code == code
    assert server.stats["mutations"] == 0


def test_a_document_is_edited_like_an_issue(lql, server):
    lql("document update 'Session design' --append '- [ ] Decide'").ok()
    lql("document update 'Session design' --check Decide").ok()
    assert named(server, "documents", "content", title="Session design")[0]["content"].endswith("* [X] Decide")


def test_an_ignored_change_of_formatting_is_not_verified(lql, server):
    server.fault("ignore_field", field="description")
    assert lql("update PROD-42 --old '## Plan' --new '### Plan'").code == 7


@pytest.mark.parametrize(
    ("expectation", "holds"),
    [
        *(("state=todo", True), ("state=Done", False), ("assignee=me", True), ("assignee=none", False)),
        *(("priority=high", True), ("priority=1", False), ("label=Bug", True), ("label=Feature", False)),
        *(("parent=none", True), ("cycle=current", True), ("project=Observability", False), ("archived=false", True)),
    ],
)
def test_expect_makes_a_write_conditional(lql, server, expectation, holds):
    run = lql(f"update PROD-42 --estimate 8 --comment Claimed --expect {expectation}")
    assert (run.code, server.stats["mutations"]) == ((0, 2) if holds else (6, 0)), run.err


def test_in_a_batch_each_issue_meets_its_own_expectation(lql, server):
    assert lql("update PROD-42 PROD-43 --assignee bob --expect assignee=none").code == 6
    assert [server.issue(each)["assignee"] for each in ("PROD-42", "PROD-43")] == ["alice", "bob"]
