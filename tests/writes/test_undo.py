import json

import pytest

from tests.writes.scenes import (
    REPORT,
    BusyClock,
    failing,
    kill_at_mutation,
    named,
    pulled,
    unheard,
    unplanned,
    unsent,
    written,
)

_EVERYTHING = """{
  issues(first:70,includeArchived:true,filter:{number:{in:[4,7,42,43,45,46,47,11,12]}}){nodes{
    id title description priority estimate dueDate archivedAt trashed team{key} state{name} assignee{name} cycle{number}
    project{name} projectMilestone{name} parent{id} labels(first:9){nodes{name}} attachments(first:9){nodes{url title}}
    comments(first:9){nodes{body resolvedAt}} relations(first:9){nodes{type relatedIssue{id}}}}}
  projects(first:9){nodes{name content targetDate lead{name} teams(first:9){nodes{key}}
    projectUpdates(first:9){nodes{body}} projectMilestones(first:9){nodes{name targetDate}}}}
  initiatives(first:9){nodes{name content targetDate projects(first:9){nodes{name}}}}
  documents(first:9){nodes{title content project{name}}}
  comments(first:20){nodes{body}}
  issueLabels(first:30){nodes{name}}
}"""


def everything(server):
    """What the writes below can touch, in an order of its own, less the issues that they made and trashed."""

    def ordered(value):
        if isinstance(value, list):
            return sorted(map(ordered, value), key=repr)
        return {key: ordered(inner) for key, inner in value.items()} if isinstance(value, dict) else value

    data = server.gql(_EVERYTHING)
    data["issues"] = [i for i in data["issues"]["nodes"] if not (i["trashed"] and i["title"].startswith("New"))]
    return ordered(data)


def thread_of(lql):
    return lql.json("comments PROD-42").data[0]["id"]


@pytest.mark.parametrize(
    "line",
    [
        "update PROD-42 --title Other --priority 4 --assignee none --estimate 8 --due 2031-01-31 -d Gone",
        "update PROD-42 --state Backlog",
        "update PROD-43 --cycle current",
        "update PROD-42 --project 'Billing Portal'",
        "update PROD-42 --team ENG",
        "update PROD-11 --team ENG",
        "update PROD-42 --label Large --remove-label Bug",
        "update PROD-42 --set-labels none",
        "update PROD-43 --parent PROD-42 --blocks ENG-4 --comment Linked",
        "update PROD-42 PROD-43 ENG-7 --append More --state Done",
        "update PROD-42 --check 'Take a lock'",
        "close PROD-43 --duplicate-of PROD-42",
        "relate PROD-43 duplicate-of PROD-42",
        "unlink PROD-42 ENG-7",
        "archive PROD-43",
        "delete PROD-42 PROD-43",
        "create New --team PROD --label Bug -d Why --blocks PROD-43",
        "create New --team PROD --duplicate-of PROD-43",
        "apply plan.json --team PROD",
        "comment PROD-42 Deployed",
        "comment reply THREAD Agreed",
        "comment resolve THREAD",
        "attach PROD-43 https://example.com/1",
        "attach PROD-43 plan.json",
        "labels create security --team PROD",
        "project create Stellarator --team PROD -d Why",
        "project update Tokamak --name Torus --append More --lead none --target-date 2031-01-31",
        "project update 'Billing Portal' --set-teams PROD,ENG",
        "project delete Observability",
        "project comment Tokamak Soon",
        "project post Tokamak Beta --health atRisk",
        "milestone create Later --project Tokamak",
        "milestone update Beta --project Tokamak --name Gamma",
        "document create Runbook --project Tokamak -d Steps",
        "document update 'Session design' --issue PROD-42 -d Moved",
        "document delete 'Session design'",
        "epic create Audit --team PROD -d Why",
        "epic update 'Enterprise readiness' --target-date 2031-01-31",
        "epic add 'Enterprise readiness' PROD-43 ENG-4",
        "epic comment 'Enterprise readiness' Soon",
    ],
)
def test_undo_restores_everything_and_is_safe_to_repeat(lql, server, line):
    items = [{"title": "New"}, {"title": "New child", "parent": "New", "blocked_by": ["New", "ENG-4"]}]
    (lql.cwd / "plan.json").write_text(json.dumps(items))
    before = everything(server)
    op = written(lql, line.replace("THREAD", thread_of(lql)) if "THREAD" in line else line)
    assert everything(server) != before
    undoing = written(lql, "undo", op)
    assert everything(server) == before
    mutations = server.stats["mutations"]
    lql("undo", op).ok()
    assert server.stats["mutations"] == mutations
    verdicts = {(row["op"], row["verdict"]) for row in lql.json("verify", op, undoing).data}
    assert verdicts == {(op, "superseded"), (undoing, "holds")}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("archive PROD-43", "unarchive PROD-43"),
        ("archive PROD-43", "delete PROD-43"),
        ("delete PROD-43", "restore PROD-43"),
        ("update PROD-42 --team ENG", "undo 1"),
        ("unlink PROD-42 ENG-7", "undo 1"),
        ("project create Stellarator --team PROD", "undo 1"),
        ("epic create Audit --team PROD", "undo 1"),
        ("attach PROD-43 https://example.com/1", "attach PROD-43 https://example.com/1 --title Renamed"),
    ],
)
def test_undo_goes_back_one_write(lql, server, first, second):
    def state():  # a second archiving has another time
        return json.dumps(everything(server)).replace(server.issue("PROD-43")["archivedAt"] or "never", "archived")

    lql(first).ok()
    before = state()
    lql("undo", written(lql, second)).ok()
    assert state() == before


def test_an_edited_comment_and_a_pushed_text_come_back(lql, server):
    lql("comment PROD-43 First").ok()
    lql("undo", written(lql, "comment", "edit", server.issue("PROD-43")["comments"][0]["id"], "Second")).ok()
    before, path = server.issue("PROD-43"), pulled(lql, "PROD-43")
    path.write_text(REPORT)
    lql("undo", written(lql, "push", path)).ok()
    assert (server.issue("PROD-43"), before["bodies"]) == (before, ["First"])


@pytest.mark.parametrize(
    ("line", "since"),
    [
        ("update PROD-42 --priority 4", "update PROD-42 --priority 1"),
        ("update PROD-42 --append Mine", "update PROD-42 --append Theirs"),
        ("update PROD-42 PROD-43 --priority 4", "update PROD-42 --priority 1"),
        ("update PROD-42 --state Backlog", "update PROD-42 --cycle next"),
        ("create New --team PROD", "start PROD-45"),
        ("archive PROD-43", "delete PROD-43"),
        ("labels create security", "update PROD-43 --label security"),
        ("labels create Risk --is-group", "labels create Severe --group Risk"),
        ("milestone create Later --project Tokamak", "update PROD-42 --milestone Later"),
        ("comment PROD-43 Why?", "comment reply COMMENT Because"),
        ("comment PROD-43 Why?", "comment edit COMMENT How?"),
    ],
)
def test_undo_refuses_to_erase_later_work(lql, server, line, since):
    op = written(lql, line)
    comments = server.issue("PROD-43")["comments"]
    lql(since.replace("COMMENT", comments[0]["id"]) if comments else since).ok()
    server.forget()
    run = lql("undo", op)
    assert (run.code, server.stats["mutations"]) == (6, 0)
    lql.follow(run.error["hint"]).ok()


def test_a_moves_receipt_leaves_out_the_state_that_kept_its_name(lql):
    for line in ("update PROD-42 --team ENG", "undo 1"):
        assert [change["field"] for change in lql.json(line).data["changes"]] == ["id", "team", "labels", "cycle"]


@pytest.mark.parametrize(
    ("line", "back"),
    [
        ("update PROD-43 --label Bug", "update PROD-43 --remove-label Bug"),
        ("update PROD-42 --remove-label Bug", "update PROD-42 --label Bug"),
        ("update PROD-42 --priority 4", "update PROD-42 --priority 1"),
        ("archive PROD-43", "unarchive PROD-43"),
        ("project update Tokamak --priority 4", "project update Tokamak --priority 1"),
    ],
)
def test_a_later_write_of_the_same_value_is_kept_until_it_is_undone(lql, server, line, back):
    before = everything(server)
    for write in (f"{line} --agent a", f"{back} --agent b", f"{line} --agent b"):
        lql(write).ok()
    server.forget()
    run = lql("undo 1 --agent a")
    assert (run.code, server.stats["mutations"]) == (6, 0)
    assert "op 3" in run.error["message"]
    for op in (3, 2, 1):
        lql("undo", op).ok()
    assert everything(server) == before


def test_later_writes_of_another_member_are_no_obstacle(lql, server):
    before = everything(server)
    for change in ("--label Bug", "--label Large", "--remove-label Large"):
        lql(f"update PROD-43 {change}").ok()
    lql("undo 1").ok()
    assert everything(server) == before


def test_a_change_to_another_field_is_kept(lql, server):
    op = written(lql, "update PROD-42 --priority 4")
    server.set("PROD-42", title="Theirs")
    lql("undo", op).ok()
    assert [server.issue("PROD-42")[name] for name in ("priority", "title")] == [2, "Theirs"]


def test_a_teammates_change_before_a_late_retry_is_neither_claimed_nor_undone(lql, server):
    op = unheard(lql, server, "update PROD-42 --state Backlog")["op"]
    server.set("PROD-42", title="Theirs")
    assert [change["field"] for change in lql.json("retry", op).data["changes"]] == ["state", "cycle"]
    lql("undo", op).ok()
    assert [server.issue("PROD-42")[name] for name in ("state", "cycle", "title")] == ["Todo", 3, "Theirs"]


def test_undo_brings_back_a_text_that_linear_cut_short(lql, server):
    before = server.issue("PROD-42")
    server.fault("truncate_text")
    hint = failing(lql, server, "update PROD-42 --append More")["hint"]
    lql.follow(hint[hint.index("lql undo") :]).ok()
    assert server.issue("PROD-42") == before


@pytest.mark.parametrize("stop", [unplanned, unsent, unheard])
def test_undo_withdraws_an_unfinished_write_without_sending_it(lql, server, stop):
    before = server.issue("PROD-42")
    op = stop(lql, server, "update PROD-42 --append More")["op"]
    assert lql("undo", op, "--dry-run").code == 2
    lql("undo", op).ok()
    assert (server.issue("PROD-42"), server.stats["mutations"]) == (before, int(stop is unheard))
    assert {row["state"] for row in lql.json("log").data} == {"done" if stop is unheard else "failed"}


@pytest.mark.parametrize(
    "line",
    [
        "labels delete frontend",
        "milestone delete Launch --project Tokamak",
        """raw 'mutation { issueArchive(id: "PROD-43") { success } }'""",
    ],
)
def test_a_write_with_no_inverse_says_so(lql, line):
    lql(line).ok()
    run = lql("undo 1")
    assert (run.code, run.error["subtype"]) == (2, "not_reversible")
    assert "no inverse" in run.error["message"]


def test_undo_needs_an_op_and_can_be_rehearsed(lql, server):
    op = written(lql, "project create Stellarator --team PROD")
    assert (lql("undo").code, lql("undo 99").code) == (2, 1)
    assert lql.json("undo", op, "--dry-run").data["changes"] == [{"field": "trashed", "before": False, "after": True}]
    assert named(server, "projects", "id", name="Stellarator")


def test_an_undo_is_verified_like_any_write(lql, server):
    op = written(lql, "update PROD-42 --priority 4")
    server.fault("ignore_field", field="priority")
    assert lql("undo", op).code == 7


def test_a_new_issue_that_someone_has_described_is_not_trashed(lql, server):
    made = lql.json("create Bare --team PROD").data
    server.set(made["id"], description="A teammate's work")
    assert lql("undo", made["op"]).code == 6


def test_undoing_many_bare_issues_takes_no_more_requests_than_undoing_two(lql, server):
    def requests_to_undo(count):
        (lql.cwd / "plan.json").write_text(json.dumps([{"title": f"Bare {n} of {count}"} for n in range(count)]))
        op = lql.json("apply plan.json --team PROD").data[0]["op"]
        server.forget()
        assert lql("undo", op).code == 0
        return server.stats["requests"]

    assert requests_to_undo(10) == requests_to_undo(2)


def test_a_label_that_only_an_archived_issue_has_is_in_use(lql):
    op = written(lql, "labels create security")
    lql("update PROD-43 --label security").ok()
    lql("archive PROD-43").ok()
    assert lql("undo", op).code == 6


def test_undoing_a_status_update_does_not_read_as_archiving_its_project(lql):
    receipt = lql.json("undo", written(lql, "project post Tokamak Fine")).data
    assert (receipt["id"], [change["field"] for change in receipt["changes"]]) == (
        "Tokamak",
        ["status_update.archived"],
    )


@pytest.mark.parametrize(
    ("create", "comment"),
    [
        ("create New --team PROD", "comment PROD-45 Findings"),
        ("create New --team PROD", "attach PROD-45 https://example.com"),
        ("create New --team PROD", "update ENG-4 --blocked-by PROD-45"),
        ("create New --team PROD", "update ENG-4 --duplicate-of PROD-45"),
        ("create New --team PROD --blocks PROD-43", "update ENG-4 --blocks PROD-45"),
        ("project create New --team PROD", "project comment New Findings"),
        ("project create New --team PROD", "project post New Findings"),
        ("initiative create New", "initiative post New Findings"),
        ("initiative create New", "initiative comment New Findings"),
    ],
)
@pytest.mark.parametrize(("commenter", "code"), [("a", 0), ("b", 6)])
def test_another_agents_comment_is_kept_though_both_use_one_key(lql, create, comment, commenter, code):
    lql(f"{create} --agent a").ok()
    lql(f"{comment} --agent {commenter}").ok()
    assert lql("undo 1 --agent a").code == code


def test_a_write_that_changed_nothing_is_only_withdrawn(lql, server):
    server.fault("success_false")
    op = failing(lql, server, "update PROD-43 --priority 1")["op"]
    assert (lql.json("undo", op).data, server.stats["mutations"]) == ({"op": op, "withdrawn": True, "changes": []}, 0)


def test_a_change_to_what_has_been_deleted_since_is_not_undone(lql):
    op = written(lql, "labels update Feature --name Wish")
    lql("labels delete Wish").ok()
    assert lql("undo", op).error["subtype"] == "changed_since"


def test_undo_waits_for_a_write_in_doubt_and_takes_it_back(lql, server):
    lql.clock = BusyClock(kill_at_mutation(lql, server, "update PROD-43 --priority 1"))
    assert lql.json("undo 1").data["changes"] == [{"field": "priority", "before": 1, "after": 3}]


def test_undo_ends_a_write_in_doubt_that_never_lands(lql, server):
    kill_at_mutation(lql, server, "update PROD-43 --priority 1")
    assert (lql.json("undo 1").data["withdrawn"], lql.json("log 1").data["state"]) == (True, "failed")


@pytest.mark.parametrize(
    ("fault", "options"),
    [
        ("rate_limit", {"seconds": 900, "times": -1}),
        ("rate_limit", {"seconds": 900, "match": "mutation"}),
        ("success_false", {"times": -1}),
        ("success_false", {"match": "issueUpdate"}),
        ("ignore_field", {"field": "priority"}),
    ],
    ids=["unplanned", "unsent", "refused", "partly refused", "unverified"],
)
def test_a_withdrawn_write_is_not_retried_but_its_line_runs_afresh(lql, server, fault, options):
    line, before = "update PROD-43 --title Renamed --priority 1 --comment Why", server.issue("PROD-43")
    server.fault(fault, **options)
    failing(lql, server, line)
    for _ in range(2):
        lql("undo 1").ok()
        runs = [lql("retry 1 --dry-run"), lql("retry 1")]
        assert [(run.code, "withdrawn" in run.error["message"]) for run in runs] == [(6, True)] * 2
        assert server.issue("PROD-43") == before
    lql(line).ok()
    assert [server.issue("PROD-43")[name] for name in ("title", "priority", "bodies")] == ["Renamed", 1, ["Why"]]


@pytest.mark.parametrize(
    ("first", "theirs"),
    [
        ("--team ENG", "--label infra"),
        ("--project Tokamak", "--milestone Beta"),
        ("--state Todo", "--cycle current"),
    ],
)
def test_an_undo_takes_along_nothing_that_was_added_since(lql, server, first, theirs):
    lql("update PROD-43 --project none").ok()
    done = lql.json(f"update PROD-43 {first}").data
    lql(f"update {done['id']} {theirs} --agent other").ok()
    before = server.issue(done["id"])
    assert (lql("undo", done["op"]).code, server.issue(done["id"])) == (6, before)


def test_a_relation_can_be_put_back_more_than_once(lql, server):
    lql("relate PROD-43 blocks PROD-7").ok()
    for line in ("unlink PROD-43 PROD-7", "undo 2", "undo 3", "undo 2"):
        lql(line).ok()
    assert ("blocks", "PROD-7") in server.issue("PROD-43")["relations"]


def test_a_link_is_not_written_blind(lql, server):
    server.fault("forbid_field", field="Issue.attachments", times=-1)
    assert (lql("update PROD-42 --link https://example.com/a").code, server.stats["mutations"]) == (3, 0)


def test_an_undo_names_a_side_effect_that_was_never_read(lql, server):
    server.fault("forbid_field", field="Issue.cycle", times=-1)
    lql("update PROD-42 --state Backlog").ok()
    server.forget()
    assert "the cycle of PROD-42 could not be read" in lql("undo 1").ok().err


@pytest.mark.parametrize("last", ["undo 2", "undo --agent a --since 1h"])
@pytest.mark.parametrize("second", ["--unrelate PROD-41", "--related-to PROD-41"])
def test_an_undo_finds_the_relation_that_a_later_undo_has_made_anew(lql, server, second, last):
    lql("relate PROD-43 blocked-by PROD-41").ok()
    before = server.issue("PROD-41")["relations"], server.issue("PROD-43")["relations"]
    for line in ("update PROD-43 --blocks PROD-41", f"update PROD-43 {second}", "undo 3", last):
        lql(f"{line} --agent a").ok()
    assert (server.issue("PROD-41")["relations"], server.issue("PROD-43")["relations"]) == before
