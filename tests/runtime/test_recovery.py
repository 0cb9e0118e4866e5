"""After a failed write: drafts, `lql retry`, and running the same line again."""

import json
from pathlib import Path

import pytest

from tests.writes.scenes import REPORT, failing, named, unheard, unplanned, unsent, written

LONG = f'{REPORT}\n\nIt\'s "quoted", costs $5, and ends in año.'


def draft(error):
    return Path(error["draft"]).read_text(encoding="utf-8")


@pytest.mark.parametrize("source", [("-d", LONG), ("-d", "-"), ("--description-file", "-"), ()])
def test_a_misspelt_label_keeps_the_text_and_its_hint_makes_the_issue(lql, server, source):
    error = lql.json(
        "create", "New", "--team", "PROD", "--label", "Bugg", *source, input=LONG * (LONG not in source)
    ).error
    assert (draft(error), "op" in error) == (LONG, False)
    assert REPORT not in error["hint"]
    lql.follow(error["hint"]).ok()
    assert [(issue["description"], issue["labels"]) for issue in server.titled("New")] == [(LONG, {"Bug"})]


@pytest.mark.parametrize(
    ("words", "env", "code"),
    [
        (("comment", "PROD-42"), {"LINEAR_API_KEY": None}, 3),
        (("comment", "PROD-42"), {"LINEAR_API_KEY": "wrong"}, 3),
        (("comment", "PROD-42", LONG), {"LQL_CONFIG": "missing.toml"}, 3),
        (("comment", "PROD-42"), {"LQL_CONFIG": "missing.toml"}, 3),
        (("comment", "PROD-999"), {}, 1),
        (("comment", "PROD-42", "--no-such-flag"), {}, 2),
        (("comment", "PROD-42", "--jq", "((("), {}, 2),
        (("create", "New", "--team", "PROD", "--priority", "soonish"), {}, 2),
        (("update", "PROD-42", "--summarise", LONG), {}, 2),
        (("update", "PROD-42", "--append", "-", "--expect", "state=Done"), {}, 6),
        (("update", "PROD-42", "--old", "nowhere", "--new", LONG), {}, 6),
        (("project", "post", "Nowhere"), {}, 2),
    ],
)
def test_any_failure_keeps_the_text(lql, server, words, env, code):
    run = lql.json(*words, input=LONG * (LONG not in words), env=env)
    assert run.code == code
    assert LONG in draft(run.error)
    assert server.stats["mutations"] == 0


def test_a_draft_that_was_edited_is_not_overwritten(lql):
    first = Path(lql.json("comment", "PROD-999", LONG).error["draft"])
    assert lql.json("comment", "PROD-999", LONG).error["draft"] == str(first)
    first.write_text("corrected")
    assert (draft(lql.json("comment", "PROD-999", LONG).error), first.read_text()) == (LONG, "corrected")


@pytest.mark.parametrize("stop", [unplanned, unsent, unheard])
def test_retry_appends_piped_text_once_however_often_it_runs(lql, server, stop):
    before = server.issue("PROD-42")["description"]
    error = stop(lql, server, "update PROD-42 --append -", input=LONG)
    assert (draft(error), error["retryable"], error["retry_after_seconds"]) == (LONG, True, 900)
    assert lql.json("retry", error["op"], "--dry-run").data["dry_run"] is True
    assert server.stats["mutations"] == 0
    receipts = [lql.follow(error["hint"]).toon for _ in range(3)]
    assert {(receipt["verified"], receipt["op"]) for receipt in receipts} == {(True, error["op"])}
    assert server.issue("PROD-42")["description"] == f"{before}\n\n{LONG}"


def test_an_append_that_was_never_sent_is_made_to_the_text_as_it_is_now(lql, server):
    op = unsent(lql, server, "update", "PROD-42", "--append", LONG)["op"]
    server.set("PROD-42", description="Theirs")
    lql("retry", op).ok()
    assert server.issue("PROD-42")["description"] == f"Theirs\n\n{LONG}"


def test_retry_never_overwrites_a_teammate(lql, server):
    op = unheard(lql, server, "update", "PROD-42", "--append", LONG)["op"]
    server.set("PROD-42", description="Theirs")
    for _ in range(2):
        run = lql.json("retry", op)
        assert (run.code, draft(run.error), server.stats["mutations"]) == (6, LONG, 0)
        assert "+Theirs" in run.error["diff"]


@pytest.mark.parametrize(
    ("mine", "theirs", "verdict"),
    [("--append Mine", "--append Theirs", "holds"), ("--priority 1", "--priority 2", "superseded")],
    ids=["built upon", "set back"],
)
def test_another_agents_later_write_shows_that_a_lost_one_landed(lql, server, mine, theirs, verdict):
    op = unheard(lql, server, f"update PROD-42 {mine}")["op"]
    lql(f"update PROD-42 {theirs} --agent other").ok()
    held, run = server.issue("PROD-42"), lql("retry", op)
    assert (run.code, server.issue("PROD-42")) == (0, held)
    assert ("has changed since" in run.err) == (verdict == "superseded")
    assert lql.json("verify", op).data[0]["verdict"] == verdict


def test_a_conflict_stops_the_comment_that_goes_with_the_change(lql, server):
    op = unsent(lql, server, "close PROD-42 --comment Fixed")["op"]
    lql("cancel PROD-42").ok()
    assert lql("retry", op).code == 6
    assert "Fixed" not in server.issue("PROD-42")["bodies"]


def test_a_retry_is_as_conditional_as_the_write(lql, server):
    op = unsent(lql, server, "close PROD-42 --expect assignee=me")["op"]
    server.set("PROD-42", assigneeId=None)
    assert (lql("retry", op).error["subtype"], server.issue("PROD-42")["state"]) == ("expectation_failed", "Todo")


def test_a_retry_does_not_remove_a_label_that_has_gone(lql, server):
    op = unsent(lql, server, "update PROD-42 --remove-label Bug --label Large")["op"]
    lql("update PROD-42 --remove-label Bug").ok()
    lql("retry", op).ok()
    assert server.issue("PROD-42")["labels"] == {"backend", "Large"}


def test_a_retry_that_cannot_check_a_finished_write_does_not_lead_to_a_second(lql, server):
    op = written(lql, "comment PROD-43 Deployed")
    error = unplanned(lql, server, "retry", op)
    assert error["op"] == op
    lql.follow(error["hint"]).ok()
    assert server.issue("PROD-43")["bodies"] == ["Deployed"]


@pytest.mark.parametrize("line", ["create New --team PROD", "comment PROD-43 Deployed", "update PROD-43 --priority 1"])
def test_retrying_what_was_undone_is_no_success(lql, server, line):
    lql("undo", written(lql, line)).ok()
    assert (lql("retry 1").code, server.stats["mutations"]) == (6, 2)


def test_a_failed_op_is_not_resent_once_its_line_has_succeeded(lql, server):
    server.fault("success_false")
    op = failing(lql, server, "create New --team PROD")["op"]
    lql("create New --team PROD").ok()
    lql.follow(lql("retry", op).error["hint"]).ok()
    assert len(server.titled("New")) == 1


def test_a_retry_runs_as_in_the_folder_of_the_write(lql, server):
    (lql.cwd / ".lql.toml").write_text('team = "ENG"')
    op = unplanned(lql, server, "create New", env={"LQL_AGENT": "worker"})["op"]
    lql.cwd = lql.home
    assert lql.json("retry", op, "--fields", "id,op").data == {"id": "ENG-11", "op": op}
    assert [row["op"] for row in lql.json("log --agent worker").data] == [op]


def test_a_retry_that_finds_a_misspelling_offers_the_corrected_line(lql, server):
    op = unplanned(lql, server, "create New --team PROD --label Bugg", input=LONG)["op"]
    lql.follow(lql("retry", op).error["hint"]).ok()
    assert [issue["description"] for issue in server.titled("New")] == [LONG]
    assert [row["state"] for row in lql.json("log").data] == ["done", "failed"]


def test_after_an_unknown_outcome_any_spelling_finds_the_first(lql, server):
    error = unheard(lql, server, "create", "New", "--team", "PROD", "-d", LONG)
    assert unplanned(lql, server, "create", "New", "--team", "PROD", "-d", LONG)["op"] == error["op"]
    again = lql.json("issue", "new", "--force", "--body-file", error["draft"], "--team=PROD", "--title", "New")
    assert (again.data["op"], len(server.titled("New"))) == (error["op"], 1)


def test_another_agents_identical_line_is_its_own_write(lql, server):
    unheard(lql, server, "comment PROD-43 LGTM", reads=0, env={"LQL_AGENT": "one"})
    lql("comment PROD-43 LGTM", env={"LQL_AGENT": "two"}).ok()
    assert server.issue("PROD-43")["bodies"] == ["LGTM"] * 2


@pytest.mark.parametrize(
    "line",
    [
        "labels delete frontend",
        "project update Tokamak --name Torus",
        "update PROD-43 --assignee me --expect assignee=none",
    ],
)
def test_a_line_is_not_tripped_by_what_its_own_first_run_did(lql, server, line):
    op = unheard(lql, server, line, reads=2 if "delete" in line else 1)["op"]
    receipt = lql.json(line).data
    assert (receipt["op"], receipt["verified"], server.stats["mutations"]) == (op, True, 0)


@pytest.mark.parametrize("way", ["retry 1", "update PROD-43 --append More --comment Why"])
def test_only_the_refused_part_of_a_write_is_sent_again(lql, server, way):
    server.fault("success_false", match="issueUpdate")
    error = failing(lql, server, "update PROD-43 --append More --comment Why")
    assert (error["id"], error["hint"], len(error["changes"])) == ("PROD-43", "lql retry 1", 1)
    lql(way).ok()
    assert (server.issue("PROD-43")["description"].count("More"), server.issue("PROD-43")["bodies"]) == (1, ["Why"])


def test_a_batch_that_linear_partly_refused_is_completed_by_the_same_line(lql, server):
    server.gql('mutation{issueArchive(id:"PROD-43"){success}}')
    line = "update PROD-42 PROD-43 PROD-44 --append More"
    error = lql.json(line).error
    assert (error["id"], error["op"]) == (["PROD-42", "PROD-44"], 1)
    lql("unarchive PROD-43").ok()
    lql(line).ok()
    assert [server.issue(f"PROD-{n}")["description"].count("More") for n in (42, 43, 44)] == [1, 1, 1]


def test_a_create_whose_relation_is_refused_names_the_issue_and_is_not_repeated(lql, server):
    lql("archive PROD-43").ok()
    for _ in range(2):
        error = lql.json("create New --team PROD --blocks PROD-43").error
        assert (error["id"], error["op"], bool(error["changes"])) == ("PROD-45", 2, True)
        assert "lql create" not in error["hint"]
    assert len(server.titled("New")) == 1


def test_a_mangled_create_can_be_undone_and_made_afresh(lql, server):
    server.fault("truncate_text")
    lql("undo", failing(lql, server, "comment", "PROD-43", REPORT)["op"]).ok()
    lql("comment", "PROD-43", REPORT).ok()
    assert server.issue("PROD-43")["bodies"] == [REPORT]


def test_a_refused_epic_leaves_nothing_and_is_not_revived_by_retry(lql, server):
    server.fault("success_false", match="initiativeToProjectCreate")
    line = "epic create Audit --team PROD"
    assert failing(lql, server, line)["hint"] == "Run it again."
    assert lql("retry 1").error["subtype"] == "not_reversible"
    assert named(server, "initiatives", "id", name="Audit") + named(server, "projects", "id", name="Audit") == []
    lql(line).ok()
    assert len(named(server, "initiatives", "id", name="Audit")) == 1


@pytest.mark.parametrize("flags", ["--jq 'error(\"no\")'", "--fields description,creator"])
def test_a_failure_after_the_commit_says_that_the_write_stands(lql, server, flags):
    server.fault("rate_limit", match="query", seconds=900, skip=1)
    error = lql.json(f"create New --team PROD {flags}").error
    assert (error["id"], error["op"], bool(error["changes"])) == ("PROD-45", 1, True)
    assert error["hint"].endswith("lql log 1")


def test_a_plan_edited_after_an_unknown_outcome_is_applied_as_it_now_is(lql, server):
    plan = lql.cwd / "plan.json"
    plan.write_text(json.dumps([{"title": "One"}]))
    unheard(lql, server, "apply plan.json --team PROD")
    plan.write_text(json.dumps([{"title": "One"}, {"title": "Two"}]))
    lql("apply plan.json --team PROD").ok()
    assert (len(server.titled("One")), len(server.titled("Two"))) == (1, 1)


@pytest.mark.parametrize("match", ["fileUpload", "upload"])
@pytest.mark.parametrize("kind", ["drop_before", "drop_after", "http_after"])
def test_a_broken_transfer_attaches_nothing_until_it_is_retried(lql, server, match, kind):
    (lql.cwd / "trace.txt").write_text("a trace")
    server.fault(kind, match=match)
    error = failing(lql, server, "attach PROD-43 trace.txt")
    assert server.issue("PROD-43")["attachments"] == []
    for _ in range(2):
        lql.follow(error["hint"]).ok()
    assert len(server.issue("PROD-43")["attachments"]) == 1


def test_a_batch_cut_off_between_requests_is_finished_once(lql, server):
    issues = [f"PROD-{number}" for number in range(4, 45)]
    server.fault("rate_limit", match="mutation", seconds=900, skip=1)
    error = failing(lql, server, "update", *issues, "--append", "More")
    assert len(error["id"]) == 35
    lql.follow(error["hint"]).ok()
    assert server.stats["mutations"] == 6


def test_a_raw_mutation_is_never_sent_again(lql, server):
    server.fault("drop_after")
    error = failing(lql, server, "raw", 'mutation { issueArchive(id: "PROD-43") { success } }')
    assert (error["type"], lql("retry", error["op"]).code, server.stats["requests"]) == ("unverified", 2, 0)


def test_a_create_of_unknown_outcome_is_found_again_under_another_spelling(lql, server):
    server.fault("drop_after", match="mutation")
    server.fault("rate_limit", match="query", skip=1, seconds=900)
    assert lql("create Once --team PROD --label Bug --assignee me --blocks PROD-1").code == 7
    lql("create Once --team product --label bug --assignee alice --blocks prod-1").ok()
    assert len(server.titled("Once")) == 1


@pytest.mark.parametrize("stop", [unplanned, unsent])
@pytest.mark.parametrize(
    ("line", "since"),
    [
        ("update PROD-42 -d First", "update PROD-42 -d Second"),
        ("update PROD-42 --priority 4", "update PROD-42 PROD-43 --priority 1"),
        ("create Twin --team ENG -d Why", "create Twin --team ENG -d Why --priority 2"),
        ("comment PROD-42 Shipped", "close PROD-42 --comment Shipped"),
        ("project update Tokamak -d First", "project update Tokamak --append Second"),
    ],
)
def test_a_failed_write_is_not_retried_over_a_newer_one(lql, server, stop, line, since):
    op = stop(lql, server, line)["op"]
    lql(since).ok()
    server.forget()
    assert [lql("retry", op).code for _ in range(2)] == [6, 6]
    assert server.stats["mutations"] == 0
    assert lql.json("log", op).data["state"] == "failed"


def test_a_write_that_never_read_does_not_replace_a_text_that_changed_on_another_machine(lql, server):
    op = unplanned(lql, server, "update PROD-42 -d Mine")["op"]
    server.set("PROD-42", description="Theirs")
    error = lql.json("retry", op).error
    assert (error["subtype"], draft(error)) == ("changed_since", "Mine")
    assert server.issue("PROD-42")["description"] == "Theirs"


def test_writes_that_waited_out_a_rate_limit_are_retried_in_order(lql, server):
    lql("comment PROD-43 Broken").ok()
    comment = server.issue("PROD-43")["comments"][0]["id"]
    lines = ["update PROD-42 -d Mine", "start PROD-42", "close PROD-42", "update PROD-42 --append More"]
    lines += [f"comment edit {comment} Mended", "milestone update Beta --project Tokamak -d Soon"]
    for op in [unplanned(lql, server, line)["op"] for line in lines]:
        lql("retry", op).ok()
    assert [server.issue("PROD-42")[name] for name in ("state", "description")] == ["Done", "Mine\n\nMore"]


def test_an_append_is_known_by_its_passage_whatever_was_added_since(lql, server):
    op = unheard(lql, server, "update PROD-42 --append Mine")["op"]
    server.set("PROD-42", description=server.issue("PROD-42")["description"] + "\n\nTheirs")
    assert lql.json("retry", op).data["verified"] is True
    assert server.issue("PROD-42")["description"].count("Mine") == 1
