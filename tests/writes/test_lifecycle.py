"""What a line does when the journal has an earlier run of it, or of something like it."""

import pytest

from tests.writes.scenes import failing, unheard, unplanned, unsent, written

MUTATION = 'mutation{issueUpdate(id:"PROD-43",input:{priority:1}){success}}'
NEW = "PROD-45"
"""The issue that `create` makes next. Until then, a batch that names it fails in part."""


def times(server, identifier, text="Noted"):
    issue = server.issue(identifier)
    return (issue["description"] or "").count(text) + issue["bodies"].count(text)


def partly_failed(lql, line):
    assert lql(line).code == 1
    lql("create New --team PROD --priority 2 --agent other").ok()


def states(lql):
    return [row["state"] for row in reversed(lql.json("log").data)]


@pytest.mark.parametrize("flag", ["--append", "--comment"])
def test_a_batch_that_is_run_again_adds_only_where_it_could_not(lql, server, flag):
    line = f"update PROD-42 {NEW} {flag} Noted"
    partly_failed(lql, line)
    assert "finishing it, not repeating it" in lql(line).ok().err
    assert (times(server, "PROD-42"), times(server, NEW)) == (1, 1)


def test_a_batch_that_cannot_be_planned_again_still_reports_its_first_run(lql, server):
    line = f"update PROD-42 {NEW} --append Noted"
    partly_failed(lql, line)
    server.fault("rate_limit", seconds=900)
    error = lql.json(line).error
    assert (error["op"], error["id"], times(server, "PROD-42")) == (1, ["PROD-42"], 1)


@pytest.mark.parametrize("flag", ["--append", "--comment"])
def test_part_of_a_write_that_fell_short_is_not_repeated_by_another_line(lql, server, flag):
    partly_failed(lql, f"update PROD-42 {NEW} {flag} Noted")
    assert "op 1 has already done part of this" in lql(f"update PROD-42 PROD-43 {flag} Noted").ok().err
    assert (times(server, "PROD-42"), times(server, "PROD-43")) == (1, 1)


@pytest.mark.parametrize("flag", ["--append", "--comment"])
@pytest.mark.parametrize("also", ["PROD-43", "PROD-999"])
def test_part_of_a_write_in_doubt_is_not_repeated_by_another_line(lql, server, flag, also):
    unheard(lql, server, f"update PROD-42 {flag} Noted")
    error = lql(f"update PROD-42 {also} {flag} Noted").error
    assert (error["subtype"], error["hint"].endswith("lql retry 1")) == ("already_exists", True)
    assert times(server, "PROD-42") == 1


def test_an_edit_of_what_a_write_in_doubt_added_is_no_repeat(lql, server):
    unheard(lql, server, "update PROD-43 --append Noted")
    lql("update PROD-43 --old Noted --new Mended --append More").ok()
    assert (times(server, "PROD-43"), times(server, "PROD-43", "Mended")) == (0, 1)


@pytest.mark.parametrize("expectation", ["", "--expect priority=2"])
def test_a_batch_and_the_run_that_completes_it_have_one_undo(lql, server, expectation):
    line = f"update PROD-42 {NEW} --priority 4 {expectation}"
    partly_failed(lql, line)
    assert written(lql, line) == 1
    lql("undo 1").ok()
    assert [server.issue(each)["priority"] for each in ("PROD-42", NEW)] == [2, 2]


def test_a_second_run_that_changes_an_object_again_keeps_its_own_prior_values(lql, server):
    line = f"update PROD-42 {NEW} --priority 4"
    partly_failed(lql, line)
    server.set("PROD-42", priority=1)
    op = written(lql, line)
    assert server.issue("PROD-42")["priority"] == 4
    lql("undo", op).ok()
    assert server.issue("PROD-42")["priority"] == 1


def test_a_line_whose_first_run_cannot_be_read_back_stays_in_doubt(lql, server):
    unheard(lql, server, "update PROD-43 --priority 1")
    assert unplanned(lql, server, "update PROD-43 --priority 1")["subtype"] == "outcome_unknown"


def test_a_write_in_doubt_ends_when_its_line_is_run_with_another_file(lql, server):
    (lql.cwd / "a.txt").write_text("A draft")
    server.fault("drop_before", match="attachmentCreate")
    server.fault("rate_limit", match="attachment", seconds=900)
    assert failing(lql, server, "attach PROD-43 a.txt")["subtype"] == "outcome_unknown"
    (lql.cwd / "a.txt").write_text("The last word")
    lql("attach PROD-43 a.txt").ok()
    assert states(lql) == ["failed", "done"]


def test_a_waiting_line_that_turns_out_to_be_an_earlier_write_waits_no_longer(lql, server):
    unheard(lql, server, "comment PROD-43 Noted", reads=0)
    unplanned(lql, server, "update PROD-43 --comment Noted")
    assert written(lql, "update PROD-43 --comment Noted") == 1
    assert (states(lql), lql("retry 2").code, times(server, "PROD-43")) == (["done", "failed"], 2, 1)


def test_a_failed_write_is_not_retried_once_its_line_has_been_run_again(lql, server):
    server.fault("success_false")
    failing(lql, server, "comment PROD-43 Noted")
    written(lql, "comment PROD-43 Noted")
    error = lql("retry 1").error
    assert (error["subtype"], error["hint"], times(server, "PROD-43")) == ("not_reversible", "lql retry 2", 1)


def test_the_retry_of_a_write_with_no_plan_confirms_the_later_run_of_its_line(lql, server):
    line = "update PROD-43 --append Noted --expect priority=1"
    unplanned(lql, server, line)
    assert lql(line).code == 6
    server.set("PROD-43", priority=1)
    assert (written(lql, line), written(lql, "retry 1"), times(server, "PROD-43")) == (2, 2, 1)


def test_a_retry_does_not_repeat_an_edit_that_another_agent_has_made_since(lql, server):
    unplanned(lql, server, "update PROD-43 --append Noted --agent a")
    lql("update PROD-43 --append Noted --agent b").ok()
    assert ("made the same edit" in lql("retry 1").error["message"], times(server, "PROD-43")) == (True, 1)


def test_a_later_write_that_never_landed_does_not_stop_a_retry(lql, server):
    unplanned(lql, server, "update PROD-43 --priority 1")
    unsent(lql, server, "update PROD-43 --priority 4")
    lql("retry 1").ok()
    assert server.issue("PROD-43")["priority"] == 1


def test_a_write_that_is_stopped_between_its_plan_and_its_request_can_be_retried(lql, server):
    server.fault("rate_limit", seconds=3)
    server.fault("rate_limit", seconds=900, skip=1)
    lql.follow(failing(lql, server, "update PROD-43 --priority 1")["hint"]).ok()
    assert server.issue("PROD-43")["priority"] == 1


def test_a_raw_mutation_that_never_ran_has_failed_and_is_not_retried_even_as_a_rehearsal(lql, server):
    error = unsent(lql, server, "raw", MUTATION)
    assert (error["subtype"], states(lql)) == ("rate_limited", ["failed"])
    assert {lql(line).error["subtype"] for line in ("retry 1", "retry 1 --dry-run")} == {"not_reversible"}
