import json

import pytest

from tests.writes.scenes import failing, unheard, unplanned, unsent, written

WORKER = {"LQL_AGENT": "worker"}


def verdicts(lql, line, code=0, **options):
    run = lql.json(f"verify {line}", **options)
    assert run.code == code, run.err
    return [row["verdict"] for row in json.loads(run.out)["data"]]


def test_an_agents_writes_hold_and_nobody_elses_are_counted(lql, server):
    for line in ("create New --team PROD -d '- a'", "comment PROD-42 Done", "unlink PROD-42 ENG-7", "delete PROD-43"):
        lql(line, env=WORKER).ok()
    lql("update PROD-44 --priority 1").ok()
    server.set("PROD-44", priority=2)
    server.set("PROD-45", priority=2)
    assert verdicts(lql, "--agent worker") == verdicts(lql, "", env=WORKER) == ["holds"] * 4
    assert verdicts(lql, "--since 1h", 7) == ["holds"] * 4 + ["differs"]


def test_a_later_recorded_write_supersedes_and_anything_else_differs(lql, server):
    lql("update PROD-42 --priority 4 --title Mine", env=WORKER).ok()
    lql("update PROD-42 --priority 1").ok()
    (row,) = lql.json("verify 1").data
    assert (row["verdict"], row["detail"]) == ("superseded", "priority by op 2")
    server.set("PROD-42", title="Theirs")
    run = lql.json("verify PROD-42")
    assert (run.code, [row["detail"] for row in json.loads(run.out)["data"]]) == (7, ["title is Theirs", None])


def test_an_earlier_write_explains_nothing(lql, server):
    lql("update PROD-42 --priority 1").ok()
    op = written(lql, "update PROD-42 --priority 4")
    server.set("PROD-42", priority=1)
    assert verdicts(lql, op, 7) == ["differs"]


def test_writes_are_ordered_by_when_they_landed(lql, server):
    server.fault("success_false", match="commentCreate")
    op = failing(lql, server, "update PROD-42 --priority 4 --comment Lowered")["op"]
    lql("update PROD-42 --priority 1").ok()
    lql("retry", op).ok()
    assert verdicts(lql, op) == ["superseded"]


@pytest.mark.parametrize(
    ("line", "teammate"),
    [
        ("create New --team PROD", 'issueDelete(id:"PROD-45")'),
        ("update PROD-43 --append Mine", 'issueUpdate(id:"PROD-43",input:{description:"Theirs"})'),
        ("update PROD-43 --label Bug", 'issueUpdate(id:"PROD-43",input:{labelIds:[]})'),
        ("archive PROD-43", 'issueUnarchive(id:"PROD-43")'),
        ("comment PROD-43 Mine", 'commentDelete(id:"COMMENT")'),
        ("comment PROD-43 Mine", 'commentUpdate(id:"COMMENT",input:{body:"Theirs"})'),
    ],
)
def test_what_was_changed_outside_differs(lql, server, line, teammate):
    op = written(lql, line)
    comments = server.issue("PROD-43")["comments"]
    server.gql(f"mutation{{{teammate.replace('COMMENT', comments[0]['id'] if comments else '')}{{success}}}}")
    assert verdicts(lql, op, 7) == ["differs"]


@pytest.mark.parametrize("stop", [unplanned, unsent, unheard])
def test_an_unfinished_write_fails_the_check_until_it_is_retried(lql, server, stop):
    op = stop(lql, server, "update PROD-42 --append More", env=WORKER)["op"]
    assert (verdicts(lql, "--agent worker", 7), server.stats["mutations"]) == (["unfinished"], 0)
    lql("retry", op).ok()
    assert verdicts(lql, "--agent worker") == ["holds"]


def test_an_agent_that_wrote_nothing_fails_the_check(lql, server):
    lql("update PROD-42 --state Todo", env=WORKER).ok()
    lql("update PROD-42 --state Done --dry-run", env=WORKER).ok()
    assert verdicts(lql, "--agent worker", 7) == []
    server.fault("success_false")
    failing(lql, server, "update PROD-42 --state Done", env=WORKER)
    assert verdicts(lql, "--agent worker", 7) == ["failed"]


def test_a_raw_mutation_is_not_said_to_hold(lql):
    lql("raw", 'mutation { issueArchive(id: "PROD-43") { success } }').ok()
    assert verdicts(lql, 1) == ["unverifiable"]


def test_fifty_issues_are_checked_by_id_in_one_request(lql, server):
    issues = [*(f"PROD-{number}" for number in range(5, 45)), *(f"ENG-{number}" for number in range(1, 11))]
    op = written(lql, "update", *issues, "--append", "More")
    server.forget()
    assert verdicts(lql, op) == ["holds"] * 50
    assert [set(operation["fields"]) for operation in server.stats["operations"]] == [{"issue"}]


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("--expect state=Todo --expect assignee=me --contains 'two tabs' --absent TBD", True),
        ("--expect state=Done", False),
        ("--expect due=none --expect label=Feature", False),
        ("--contains 'Take a lock around refresh_session'", True),
        ("--contains='- [x] Reproduce it locally'", True),
        ("--contains='- [x] Accept the previous token'", False),
        ("--absent 'around refresh_session'", False),
        ("--contains Deployed", False),
        ("--contains Deployed --comments", True),
    ],
)
def test_a_claim_is_checked_in_one_request(lql, server, claim, holds):
    server.gql('mutation{commentCreate(input:{issueId:"PROD-42",body:"Deployed"}){success}}')
    run = lql.json(f"verify PROD-42 {claim}")
    assert (run.code, server.stats["requests"]) == (0 if holds else 7, 1)
    assert all(row["holds"] for row in json.loads(run.out)["data"]) is holds


@pytest.mark.parametrize(
    ("line", "code"),
    [
        *(("", 2), ("99", 1), ("PROD-999 --absent x", 1), ("--contains x", 2), ("17 --contains x", 2)),
        *(("PROD-42 --expect colour=red", 2), ("PROD-42 --comments", 2), ("PROD-42 --contains x --since 1h", 2)),
    ],
)
def test_a_check_that_makes_no_sense_never_passes(lql, line, code):
    assert lql(f"verify {line}").code == code


def test_an_issue_is_not_judged_by_the_rest_of_its_batch(lql, server):
    lql("update PROD-42 PROD-43 ENG-7 --estimate 5 --comment Sized").ok()
    server.set("PROD-43", estimate=1)
    assert lql.json("verify PROD-42 ENG-7").ids == ["PROD-42", "ENG-7"]
    assert lql("verify PROD-43").code == 7
