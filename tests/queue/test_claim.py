"""Claims: one winner, whatever fails, and an issue that is given back as it was."""

import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import Cli
from tests.writes.scenes import before_request
from tests.writes.simulation import Killed


def machine(server, folder, name):
    (folder / name).mkdir()
    return Cli(folder / name, server.url)


def placed(server, identifier="PROD-43"):
    issue = server.issue(identifier)
    return issue["state"], issue["assignee"]


def holder(lql, identifier="PROD-43"):
    return lql.json(f"view {identifier} --fields claimed_by").data["claimed_by"]


def kill():
    raise Killed


def test_a_claim_starts_the_issue_and_a_release_puts_it_back(lql, server):
    was = placed(server)
    receipt = lql.json("claim PROD-43 --agent api").data
    assert (receipt["verified"], receipt["claimed_by"], placed(server)) == (True, "api", ("In Progress", "alice"))
    assert holder(lql) == "api"
    lql("release PROD-43 --agent api --comment 'Needs a decision'").ok()
    assert (placed(server), holder(lql)) == (was, None)
    assert [body.split("\n")[0] for body in server.issue("PROD-43")["bodies"]] == [
        "Claimed by `api`.",
        "Needs a decision",
        "Released by `api`.",
    ]


def test_only_the_holder_may_claim_again_or_release(lql, server):
    lines = ["claim a", "claim a", "claim b", "release b", "release a", "release a", "claim b", "release a"]
    codes = [lql(line.replace(" ", " PROD-43 --agent ")).code for line in lines]
    assert (codes, len(server.issue("PROD-43")["bodies"])) == ([0, 0, 6, 6, 0, 0, 0, 6], 3)


def test_a_loser_is_told_who_holds_it_and_changes_nothing(lql, server, tmp_path):
    rival = machine(server, tmp_path, "rival")
    before_request(lql, server, 2, lambda: rival("claim PROD-43 --agent quick").ok())
    error = lql.json("claim PROD-43 --agent slow").error
    assert (error["subtype"], error["claimed_by"], "claimed_at" in error) == ("claimed", "quick", True)
    assert ["slow" in body for body in server.issue("PROD-43")["bodies"]] == [False]


def test_of_eight_racers_with_no_name_one_wins(server, tmp_path):
    machines = [machine(server, tmp_path, f"m{n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda lql: lql("claim PROD-43").code, machines))
    assert sorted(codes) == [0] + [6] * 7


@pytest.mark.parametrize("line", ["update PROD-43 --assignee bob", "update PROD-43 --delegate scout", "close PROD-43"])
def test_an_issue_that_is_closed_or_someone_elses_is_refused(lql, server, line):
    lql(line).ok()
    assert [lql(f"claim PROD-43 --agent a {flag}").code for flag in ("", "--take-over")] == [6, 6]
    assert server.issue("PROD-43")["bodies"] == []


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_a_claim_that_is_killed_at_any_request_is_finished_by_running_it_again(lql, server, number, after):
    before_request(lql, server, number, kill, after=after)
    with pytest.raises(Killed):
        lql("claim PROD-43 --agent a")
    lql("claim PROD-43 --agent a").ok()
    assert (placed(server), len(server.issue("PROD-43")["bodies"])) == (("In Progress", "alice"), 1)


@pytest.mark.parametrize("number", range(2, 8))
def test_a_release_that_is_killed_is_finished_by_running_it_again(lql, server, number):
    was, line = placed(server), "release PROD-43 --agent a --comment 'Over to you'"
    lql("claim PROD-43 --agent a").ok()
    before_request(lql, server, number, kill, after=True)
    try:
        lql(line).ok()
    except Killed:
        lql(line).ok()
    assert (placed(server), len(server.issue("PROD-43")["bodies"])) == (was, 3)


def test_an_interrupted_claim_holds_against_others(lql, server, tmp_path):
    before_request(lql, server, 2, kill, after=True)
    with pytest.raises(Killed):
        lql("claim PROD-43 --agent a")
    assert machine(server, tmp_path, "rival")("claim PROD-43 --agent b").code == 6


def test_a_lost_reply_does_not_cost_the_claim(lql, server):
    server.fault("drop_after", match="commentCreate")
    assert lql.json("claim PROD-43 --agent a").data["verified"] is True
    assert len(server.issue("PROD-43")["bodies"]) == 1


def test_deleting_the_comment_frees_the_issue_though_its_id_stays_taken(lql, server):
    lql("claim PROD-43 --agent a").ok()
    server.gql("mutation($id:String!){commentDelete(id:$id){success}}", id=server.issue("PROD-43")["comments"][0]["id"])
    assert [lql(f"claim PROD-43 --agent {name}").code for name in "bc"] == [0, 6]
    assert holder(lql) == "b"


def test_a_take_over_names_both_and_verify_finds_the_lost_claim(lql, server):
    was = placed(server)
    lql("claim PROD-43 --agent a").ok()
    assert lql("verify --agent a").code == 0
    lql("claim PROD-43 --agent b --take-over").ok()
    assert "by `b` from `a`" in server.issue("PROD-43")["bodies"][-1]
    assert (lql("verify --agent a").code, lql("release PROD-43 --agent a").code) == (7, 6)
    lql("release PROD-43 --agent b").ok()
    assert (placed(server), lql("verify --agent b").code) == (was, 0)


def test_a_retry_does_not_finish_a_claim_that_was_taken_over(lql, server):
    server.fault("rate_limit", match="issueUpdate", seconds=900)
    op = lql.json("claim PROD-43 --agent a").error["op"]
    lql("claim PROD-43 --agent b --take-over").ok()
    lql("release PROD-43 --agent b").ok()
    was = placed(server)
    assert (lql("retry", op).code, placed(server)) == (6, was)


def test_a_claim_is_released_and_not_undone(lql):
    op = lql.json("claim PROD-43 --agent a").data["op"]
    assert "lql release PROD-43" in lql("undo", op).error["hint"]


@pytest.mark.parametrize("line", ["close PROD-43", "update PROD-43 --assignee bob", "delete PROD-43"])
def test_disturbing_a_held_issue_refuses_an_agent_and_warns_a_person(lql, server, line):
    lql("claim PROD-43 --agent a").ok()
    assert "held by" not in lql(f"{line} --agent a --dry-run").ok().err
    assert (lql(f"{line} --agent b").code, placed(server)) == (6, ("In Progress", "alice"))
    assert "held by a" in lql(line).ok().err


def test_closing_says_what_now_has_no_open_blocker(lql):
    lql("update ENG-1 --state Todo --blocks PROD-43").ok()
    lql("update ENG-2 --state Todo --blocks PROD-43").ok()
    assert "blocked by ENG-" in lql("start PROD-43").ok().err
    assert lql.json("close ENG-1").data["unblocked"] == []
    assert lql("cancel ENG-2").toon["unblocked"] == ["PROD-43"]


def test_next_moves_on_when_it_loses(lql, server, tmp_path):
    first, second = lql.json("next --limit 2").ids
    rival = machine(server, tmp_path, "rival")
    before_request(lql, server, 4, lambda: rival(f"claim {first} --agent quick").ok())
    issue = lql.json("next --claim --agent slow").data
    assert (issue["id"], issue["claimed_by"], issue["state"], "description" in issue) == (
        second,
        "slow",
        "In Progress",
        True,
    )


def test_next_that_was_killed_gives_the_same_issue_again(lql, server):
    first = lql.json("next").data["id"]
    before_request(lql, server, 6, kill, after=True)
    with pytest.raises(Killed):
        lql("next --claim --agent a")
    assert [lql.json("next --claim --agent a").data["id"] == first for _ in range(2)] == [True, False]


@pytest.fixture
def git(lql):
    def run(*words):
        command = ["git", "-C", lql.cwd, "-c", "user.name=A", "-c", "user.email=a@example.com", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    run("init", "-q", "-b", "main")
    (lql.cwd / "file").write_text("one")
    run("add", ".")
    run("commit", "-qm", "Start")
    return run


def test_from_the_queue_to_a_branch_to_a_closed_issue(lql, server, git):
    (lql.cwd / "file").write_text("edited")
    issue = lql.json("next --claim --branch --agent a").data
    assert (git("branch", "--show-current"), (lql.cwd / "file").read_text()) == (issue["branch"], "edited")
    assert lql("close").code == 2
    lql("comment . Fixed").ok()
    lql("close . --agent a").ok()
    assert server.issue(issue["id"])["state"] == "Done"


def test_nothing_is_written_if_git_would_lose_a_change(lql, server, git):
    git("switch", "-qc", lql.json("view PROD-43 --fields branch").data["branch"])
    (lql.cwd / "file").write_text("two")
    git("commit", "-qam", "Work")
    git("switch", "-q", "main")
    (lql.cwd / "file").write_text("uncommitted")
    errors = [lql(f"{verb} PROD-43 --branch").error["subtype"] for verb in ("start", "claim")]
    assert (errors, server.stats["mutations"]) == (["cannot_branch"] * 2, 0)


_DRAIN = """
import json, sys, lql
taken = []
while True:
    try:
        issue = lql.run(["next", "--claim", "--team", "PROD", "--label", "Large", "--fields", "id"])
    except lql.LqlError as error:
        if not error.retryable:
            raise
        continue
    if issue["id"] is None:
        break
    taken.append(issue["id"])
print(json.dumps(taken))
"""


@pytest.mark.slow
def test_sixteen_processes_drain_a_queue_under_faults(lql, server, tmp_path):
    lql("update --where 'label = Large' --remove-label Large").ok()
    plan = [{"title": f"Job {n}", "state": "Todo", "labels": ["Large"], "priority": n % 4 + 1} for n in range(100)]
    queue = lql.json("apply - --team PROD", input=json.dumps(plan)).ids
    kinds = ("drop_before", "drop_after", "http_before", "http_after")
    for n in range(60):
        server.fault(kinds[n % 4], match=("commentCreate", "issueUpdate", "query")[n % 3], skip=n // 3 + 1)
    processes = []
    for n in range(16):
        own = machine(server, tmp_path, f"m{n}")
        env = own.env | {"LQL_AGENT": f"agent-{n}"}
        processes.append(subprocess.Popen([sys.executable, "-c", _DRAIN], env=env, cwd=own.cwd, stdout=subprocess.PIPE))
    taken = {f"agent-{n}": json.loads(process.communicate(timeout=300)[0]) for n, process in enumerate(processes)}
    server.forget()
    assert Counter(issue for issues in taken.values() for issue in issues) == Counter(queue)
    shown = lql.json("list --label Large --all --fields id,claimed_by,comment_count").data
    assert all(row["id"] in taken[row["claimed_by"]] and row["comment_count"] == 0 for row in shown)


def test_an_agent_with_no_name_is_told_how_to_give_its_issue_back(lql, server):
    claimed = lql("claim PROD-43 --fields id").ok()
    assert f"--agent {holder(lql, 'PROD-43')}" in claimed.err
    lql.follow(lql("undo 1").error["hint"]).ok()
    assert placed(server) == ("Backlog", None)
    assert lql("undo 2").error["hint"].startswith("lql claim PROD-43 --agent agent-")


def test_the_record_of_a_claim_is_not_the_latest_comment(lql, server):
    lql("claim PROD-43 --agent a").ok()
    assert lql("comment delete PROD-43 mine --agent b").code == 1
    lql("release PROD-43 --agent a --comment Tpyo").ok()
    lql("comment edit PROD-43 mine Typo --agent a").ok()
    assert [body.split()[0] for body in server.issue("PROD-43")["bodies"]] == ["Claimed", "Typo", "Released"]


@pytest.mark.parametrize(
    "line", ["apply plan.json", "relate PROD-44 duplicate-of PROD-43", "delete PROD-42", "undo 1", "close PROD-44"]
)
def test_every_way_of_ending_another_agents_claim_is_noticed(lql, line):
    (lql.cwd / "plan.json").write_text('[{"id": "PROD-44", "state": "Done"}]')
    lql("start PROD-44 --assignee me --agent b").ok()
    lql("claim PROD-44 --agent a").ok()
    assert "held by" not in lql(f"{line} --agent a --dry-run").ok().err
    assert lql(f"{line} --agent b").error["claimed_by"] == "a"
    assert "PROD-44 is held by a" in lql(line).ok().err


def test_verify_sees_a_claim_end_in_a_field_that_it_did_not_set(lql, server):
    lql("claim PROD-42 --agent a").ok()  # it is assigned already
    assert lql("verify --agent a").code == 0
    server.set("PROD-42", assigneeId=None)
    assert lql("verify --agent a").code == 7


def test_a_release_after_a_move_gives_the_new_teams_state_of_that_type(lql, server):
    lql("claim PROD-43 --agent a").ok()
    moved = lql.json("update PROD-43 --team ENG --agent a").data["id"]
    lql("release", moved, "--agent", "a").ok()
    assert placed(server, moved) == ("Backlog", None)


def test_a_dot_is_the_branchs_issue_in_the_journal_and_in_reactions(lql, git):
    lql("start PROD-43 --branch").ok()
    assert lql.json("react . eyes").data["id"] == "PROD-43"
    assert len(lql.json("log .").data) == 2
    lql("verify . --expect state=started").ok()


def test_an_ignored_file_in_the_way_stops_the_claim_before_it_is_written(lql, server, git):
    git("switch", "-qc", lql("branch PROD-43").out.strip())
    (lql.cwd / ".env").write_text("theirs")
    git("add", ".env")
    git("commit", "-qm", "Settings")
    git("switch", "-q", "main")
    (lql.cwd / ".gitignore").write_text(".env")
    (lql.cwd / ".env").write_text("mine")
    assert ".env" in lql("claim PROD-43 --agent a --branch").error["message"]
    assert placed(server) == ("Backlog", None)


def test_of_two_take_overs_that_race_one_wins(lql, server, tmp_path):
    lql("claim PROD-43 --agent dead").ok()
    rival = machine(server, tmp_path, "rival")
    before_request(lql, server, 2, lambda: rival("claim PROD-43 --take-over --agent b").ok())
    assert lql("claim PROD-43 --take-over --agent c").code == 6
    assert holder(lql) == "b"


def test_a_release_whose_reply_is_lost_stands_though_another_has_claimed_since(lql, server, tmp_path):
    lql("claim PROD-43 --agent a").ok()
    rival = machine(server, tmp_path, "rival")
    server.fault("drop_after", match="mutation")
    before_request(lql, server, 3, lambda: rival("claim PROD-43 --agent b").ok())
    lql("release PROD-43 --agent a --comment Why").ok()
    assert (holder(lql), server.issue("PROD-43")["bodies"].count("Why")) == ("b", 1)
    assert lql("release PROD-43 --agent a").code == 6


def test_a_release_that_is_refused_says_why(lql):
    assert "No agent holds" in lql("release PROD-43 --agent b").error["message"]
    lql("claim PROD-43 --agent a").ok()
    assert lql.json("release PROD-43 --agent b").error["claimed_by"] == "a"
    assert "has no name" in lql("release PROD-43").error["message"]


@pytest.mark.parametrize(("line", "said"), [("archive PROD-43", "is archived"), ("delete PROD-43", "is in the trash")])
def test_an_issue_that_is_put_away_is_not_claimed(lql, line, said):
    lql(line).ok()
    error = lql("claim PROD-43 --agent a").error
    assert (error["subtype"], said in error["message"]) == ("claimed", True)


def test_the_holder_is_named_though_it_works_under_another_users_key(lql):
    lql("claim PROD-43 --agent a", env={"LINEAR_API_KEY": "lin_api_user_bob"}).ok()
    assert lql.json("claim PROD-43 --agent b").error["claimed_by"] == "a"


def test_the_winners_record_is_not_taken_for_the_losers(lql, server, tmp_path):
    rival = machine(server, tmp_path, "rival")
    before_request(lql, server, 2, lambda: rival("claim PROD-43 --agent quick").ok())
    assert (lql("claim PROD-43 --agent slow").code, lql.json("log 1").data["state"]) == (6, "failed")
    assert lql.json("log 1").data["changes"] == []


def test_a_record_that_cannot_be_read_gets_time_to_appear_before_it_counts_as_deleted(lql, server):
    lql("claim PROD-43 --agent a").ok()
    server.gql("mutation($id:String!){commentDelete(id:$id){success}}", id=server.issue("PROD-43")["comments"][0]["id"])
    lql.clock.sleep(100)  # by then, the first claim is no longer waited for
    lql("claim PROD-43 --agent b").ok()
    assert lql.clock.skipped == 101


def test_a_retry_says_that_its_claim_is_lost_though_the_issue_looks_as_wanted(lql, server):
    server.fault("rate_limit", match="issueUpdate", seconds=900)
    op = lql.json("claim PROD-43 --agent a").error["op"]
    lql("claim PROD-43 --agent b --take-over").ok()
    assert lql("retry", op).error["subtype"] == "claimed"


@pytest.mark.parametrize("theirs", ["claim PROD-43 --agent b", "release PROD-43 --agent a"])
def test_a_release_whose_issue_was_free_before_its_record_has_its_receipt(lql, server, tmp_path, theirs):
    rival = machine(server, tmp_path, "rival")
    lql("claim PROD-43 --agent a").ok()
    before_request(lql, server, 2, lambda: rival(theirs).ok(), after=True)
    assert "state" in [change["field"] for change in lql.json("release PROD-43 --agent a").data["changes"]]


def test_a_release_that_crosses_a_take_over_says_who_must_claim_again(lql, server, tmp_path):
    rival = machine(server, tmp_path, "rival")
    lql("claim PROD-43 --agent a").ok()
    before_request(lql, server, 2, lambda: rival("claim PROD-43 --agent b --take-over").ok())
    assert "b must claim it again" in lql("release PROD-43 --agent a").error["hint"]


def test_one_call_claims_one_issue(lql, server):
    assert (lql("next --claim --agent a --limit 2").code, server.stats["mutations"]) == (2, 0)


def test_a_claim_that_has_ended_does_not_come_back(lql):
    for line in ("claim PROD-43 --agent a", "close PROD-43 --agent a", "reopen PROD-43", "start PROD-43"):
        lql(line).ok()
    assert (holder(lql), "held by" in lql("close PROD-43 --agent b --dry-run").ok().err) == (None, False)
    lql("claim PROD-43 --agent b").ok()
    for number in range(12):
        lql(f"update PROD-43 --title Take{number}").ok()
    assert holder(lql) == "b"


def test_parallel_calls_under_one_name_get_different_issues(lql, server):
    server.reset(latency_ms=20, data=False)
    with ThreadPoolExecutor(3) as pool:
        taken = set(pool.map(lambda _: lql.json("next --claim --agent a").data["id"], range(3)))
    assert len(taken) == 3


@pytest.mark.parametrize("line", ["next --claim", "claim PROD-43"])
def test_an_agent_with_no_name_takes_over_its_interrupted_claim(lql, server, line):
    server.fault("rate_limit", match="issueUpdate", seconds=900)
    op = lql.json(line).error["op"]
    receipt = lql.json(line).data
    held = lql.json("list --where 'claimed_by is not none' --fields id,claimed_by").data
    assert held == [{"id": receipt["id"], "claimed_by": receipt["claimed_by"]}]
    assert lql("retry", op).code == 6  # had it been another agent's, that one is told


def test_agents_with_no_name_in_one_folder_do_not_take_over_a_claim_under_way(lql, server):
    server.reset(latency_ms=20, data=False)

    def claim(number):
        time.sleep(number * 0.04)
        return lql("claim PROD-43").code

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(claim, range(6))) == [0] + [6] * 5


def test_a_release_that_is_resent_leaves_an_issue_that_a_person_has_taken(lql, server):
    lql("claim PROD-42 --agent a").ok()
    server.fault("rate_limit", match="mutation", seconds=900)
    op = lql.json("release PROD-42 --agent a").error["op"]
    lql("update PROD-42 --assignee bob").ok()
    assert (lql("retry", op).code, placed(server, "PROD-42")) == (6, ("In Progress", "bob"))


@pytest.mark.parametrize(("line", "closed"), [("close .", "PROD-42"), ("close --where 'parent = .'", "PROD-44")])
def test_after_a_rate_limit_the_hint_closes_the_issue_of_the_branch(lql, server, git, line, closed):
    lql("start PROD-42 --branch").ok()
    server.fault("rate_limit", seconds=900)
    error = lql.json(line).error
    lql.follow(error["hint"]).ok()
    assert ("op" in error, placed(server, closed)[0]) == (False, "Done")


def test_a_branch_is_for_one_issue_and_a_dot_in_a_condition_says_which(lql, git):
    assert "is for one issue" in lql("start PROD-43 PROD-42 --branch").error["message"]
    lql("start PROD-42 --branch").ok()
    assert ". is PROD-42" in lql("list --where 'parent = .'").ok().err


STUCK = [("ignore_field", {"field": "assigneeId"}), ("ignore_field", {"field": "stateId"}), ("refuse", {})]


@pytest.mark.parametrize("by_retry", [False, True])
@pytest.mark.parametrize(("fault", "options"), STUCK)
def test_a_claim_that_cannot_be_finished_is_given_back(lql, server, fault, options, by_retry):
    was, line = placed(server), "claim PROD-43 --agent a"
    if by_retry:
        server.fault("rate_limit", match="issueUpdate", seconds=900)
        line = f"retry {lql.json(line).error['op']}"
    server.fault(fault, match="issueUpdate", **options)
    assert "was given back" in lql(line).error["message"]
    assert (placed(server), holder(lql)) == (was, None)
    assert [lql(f"claim PROD-43 --agent {name}").code for name in "ab"] == [0, 6]
    assert placed(server) == ("In Progress", "alice")


def test_next_moves_on_from_an_issue_that_cannot_be_claimed(lql, server):
    _, second = lql.json("next --limit 2").ids
    server.fault("refuse", match="issueUpdate")
    assert lql.json("next --claim --agent a").data["id"] == second


@pytest.mark.parametrize("before", ["view PROD-43", "update PROD-43 --state Todo"])
@pytest.mark.parametrize("ending", ["--state Backlog --assignee none", "--state Todo", "--assignee none"])
def test_a_claim_ends_though_its_history_is_merged(lql, server, before, ending):
    server.fault("merge_history", match="mutation", times=-1)
    lql(before).ok()
    lql("claim PROD-43 --agent a").ok()
    assert holder(lql) == "a"
    lql(f"update PROD-43 {ending}").ok()
    assert holder(lql) is None


def test_a_claim_holds_though_it_is_merged_with_the_release_before_it(lql, server):
    lql("claim PROD-43 --agent a").ok()
    lql("release PROD-43 --agent a").ok()
    server.fault("merge_history", match="mutation", times=-1)
    assert [lql(f"claim PROD-43 --agent {name}").code for name in "bc"] == [0, 6]
